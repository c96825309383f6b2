#pragma once

#include "job/job_file.h"

// The keywords of a job file, shared by the reader and the writer. If several keywords mean the
// same, the writer uses the first.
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

// Returns the type in which a job file spells a scalar: halves as their bits, and bools as numbers.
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
constexpr Word<Wrap> kWraps[] = {{"Repeat", Wrap::Repeat},
                                 {"Mirror", Wrap::Mirror},
                                 {"Clamp", Wrap::Clamp},
                                 {"Border", Wrap::Border},
                                 {"MirrorOnce", Wrap::MirrorOnce}};
constexpr Word<Comparison> kComparisons[] = {{"Never", Comparison::Never},
                                             {"Less", Comparison::Less},
                                             {"Equal", Comparison::Equal},
                                             {"LessEqual", Comparison::LessEqual},
                                             {"Greater", Comparison::Greater},
                                             {"NotEqual", Comparison::NotEqual},
                                             {"GreaterEqual", Comparison::GreaterEqual},
                                             {"Always", Comparison::Always}};

// A resource's type comes from the shader. The job file's `Kind` only distinguishes resources that
// share a binding.
enum class Kind : u8 { Data, Sampler, Combined, PushConstants, Uniform };
struct ResourceKind {
  Kind kind;
  BindingClass binding_class;
};
constexpr Word<ResourceKind> kKinds[] = {
    {"RWStructuredBuffer", {Kind::Data, BindingClass::Buffer}},
    {"StructuredBuffer", {Kind::Data, BindingClass::ReadOnlyBuffer}},
    {"RWByteAddressBuffer", {Kind::Data, BindingClass::Buffer}},
    {"ByteAddressBuffer", {Kind::Data, BindingClass::ReadOnlyBuffer}},
    {"ConstantBuffer", {Kind::Data, BindingClass::Constants}},
    {"Texture2D", {Kind::Data, BindingClass::Texture}},
    {"RWTexture2D", {Kind::Data, BindingClass::Image}},
    {"Buffer", {Kind::Data, BindingClass::Texture}},
    {"RWBuffer", {Kind::Data, BindingClass::Image}},
    {"Sampler", {Kind::Sampler, BindingClass::Sampler}},
    {"SamplerComparison", {Kind::Sampler, BindingClass::Sampler}},
    {"SampledTexture2D", {Kind::Combined, BindingClass::Texture}},
    {"PushConstants", {Kind::PushConstants, BindingClass::Any}},
    {"Uniform", {Kind::Uniform, BindingClass::Any}}};

}  // namespace shale::jobs
