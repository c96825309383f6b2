#pragma once

#include "job/job_file.h"

// The words of a job file, for reading and for writing. A value's first word is the one written.
namespace shale::jobs {

template <class T>
struct Word {
  const char* text;
  T value;
};

struct DataFormat {
  bool operator==(const DataFormat&) const = default;
  Scalar scalar;
  bool normalized = false;
};

constexpr Word<DataFormat> kFormats[] = {
    {"Bool", {Scalar::Bool}},         {"Int8", {Scalar::I8}},
    {"UInt8", {Scalar::U8}},          {"Int16", {Scalar::I16}},
    {"UInt16", {Scalar::U16}},        {"Int32", {Scalar::I32}},
    {"UInt32", {Scalar::U32}},        {"Int64", {Scalar::I64}},
    {"UInt64", {Scalar::U64}},        {"Float16", {Scalar::F16}},
    {"Float32", {Scalar::F32}},       {"Float64", {Scalar::F64}},
    {"UNorm8", {Scalar::U8, true}},   {"SNorm8", {Scalar::I8, true}},
    {"UNorm16", {Scalar::U16, true}}, {"SNorm16", {Scalar::I16, true}},
    {"Hex8", {Scalar::U8}},           {"Hex16", {Scalar::U16}},
    {"Hex32", {Scalar::U32}},         {"Hex64", {Scalar::U64}},
    {"Depth32", {Scalar::F32}}};

// Halves are written as their bits, and bools as numbers.
constexpr Scalar written_as(Scalar scalar) {
  return scalar == Scalar::F16 ? Scalar::U16 : scalar == Scalar::Bool ? Scalar::U32 : scalar;
}

constexpr Word<spv::ExecutionModel> kStageWords[] = {
    {"Compute", spv::ExecutionModel::GLCompute},
    {"Vertex", spv::ExecutionModel::Vertex},
    {"Hull", spv::ExecutionModel::TessellationControl},
    {"Domain", spv::ExecutionModel::TessellationEvaluation},
    {"Geometry", spv::ExecutionModel::Geometry},
    {"Pixel", spv::ExecutionModel::Fragment}};
constexpr Word<Rule> kRules[] = {{"BufferExact", Rule::Exact},
                                 {"BufferFloatULP", Rule::Ulps},
                                 {"BufferFloatEpsilon", Rule::Epsilon}};
constexpr Word<bool> kFilters[] = {{"Nearest", false}, {"Linear", true}};
constexpr Word<bool> kTruths[] = {{"false", false}, {"true", true}, {"False", false},
                                  {"True", true},   {"0", false},   {"1", true}};
constexpr Word<exec::Wrap> kWraps[] = {{"Repeat", exec::Wrap::Repeat},
                                       {"Mirror", exec::Wrap::Mirror},
                                       {"Clamp", exec::Wrap::Clamp},
                                       {"Border", exec::Wrap::Border},
                                       {"MirrorOnce", exec::Wrap::MirrorOnce}};
constexpr Word<exec::Comparison> kComparisons[] = {{"Never", exec::Comparison::Never},
                                                   {"Less", exec::Comparison::Less},
                                                   {"Equal", exec::Comparison::Equal},
                                                   {"LessEqual", exec::Comparison::LessEqual},
                                                   {"Greater", exec::Comparison::Greater},
                                                   {"NotEqual", exec::Comparison::NotEqual},
                                                   {"GreaterEqual", exec::Comparison::GreaterEqual},
                                                   {"Always", exec::Comparison::Always}};

// The shader says what a resource is, so the class only tells apart those that have one binding.
enum class Kind : u8 { Data, Sampler, Combined, PushConstants, Uniform };
struct ResourceKind {
  Kind kind;
  exec::BindingClass binding_class;
};
constexpr Word<ResourceKind> kKinds[] = {
    {"RWStructuredBuffer", {Kind::Data, exec::BindingClass::Buffer}},
    {"StructuredBuffer", {Kind::Data, exec::BindingClass::ReadOnlyBuffer}},
    {"RWByteAddressBuffer", {Kind::Data, exec::BindingClass::Buffer}},
    {"ByteAddressBuffer", {Kind::Data, exec::BindingClass::ReadOnlyBuffer}},
    {"ConstantBuffer", {Kind::Data, exec::BindingClass::Constants}},
    {"Texture2D", {Kind::Data, exec::BindingClass::Texture}},
    {"RWTexture2D", {Kind::Data, exec::BindingClass::Image}},
    {"Buffer", {Kind::Data, exec::BindingClass::Texture}},
    {"RWBuffer", {Kind::Data, exec::BindingClass::Image}},
    {"Sampler", {Kind::Sampler, exec::BindingClass::Sampler}},
    {"SamplerComparison", {Kind::Sampler, exec::BindingClass::Sampler}},
    {"SampledTexture2D", {Kind::Combined, exec::BindingClass::Texture}},
    {"PushConstants", {Kind::PushConstants, exec::BindingClass::Any}},
    {"Uniform", {Kind::Uniform, exec::BindingClass::Any}}};

}  // namespace shale::jobs
