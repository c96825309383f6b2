// The keywords other than qualifiers and image types. The names of vectors and matrices are parsed
// instead of listed.
#include "front/glsl/parse/words.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>

#include "base/name_table.h"
#include "base/text.h"
#include "front/glsl/check/qualifiers.h"
#include "front/glsl/parse/word_rows.h"

namespace shale::glsl {
namespace {

using namespace stages;
using ir::TypeId;
using ir::TypeKind;

constexpr Availability kInt8Types =
    with(EXT_shader_explicit_arithmetic_types_int8, EXT_shader_8bit_storage);
constexpr Availability kInt16Types =
    with(EXT_shader_explicit_arithmetic_types_int16, EXT_shader_16bit_storage);
constexpr Availability kFloat16Types =
    with(EXT_shader_explicit_arithmetic_types_float16, EXT_shader_16bit_storage);
constexpr Availability kInt32Names = with(EXT_shader_explicit_arithmetic_types_int32);
constexpr Availability kFloat32Names = with(EXT_shader_explicit_arithmetic_types_float32);
constexpr Availability kFloat64Names = with(EXT_shader_explicit_arithmetic_types_float64);
constexpr Availability kBFloat16 = with(EXT_bfloat16), kE4M3 = with(EXT_float_e4m3),
                       kE5M2 = with(EXT_float_e5m2), kE2M1 = with(EXT_float_e2m1),
                       kE3M2 = with(EXT_float_e3m2), kE2M3 = with(EXT_float_e2m3),
                       kUE8M0 = with(EXT_float_ue8m0), kMXInt8 = with(EXT_float_mxint8);
constexpr Availability kAnyHit = with(EXT_ray_tracing).in(kRahit);
constexpr Availability kAcceleration = with(EXT_ray_tracing, EXT_ray_query),
                       kRayQuery = with(EXT_ray_query);
constexpr Availability kDemote = with(EXT_demote_to_helper_invocation).in(kFrag),
                       kTerminate = with(EXT_terminate_invocation).in(kFrag);
constexpr Availability kFragment = always().in(kFrag);
constexpr Availability kHitObjectNV = with(NV_shader_invocation_reorder),
                       kHitObjectEXT = with(EXT_shader_invocation_reorder);
constexpr Availability kCooperativeVectors = with(NV_cooperative_vector),
                       kLongVectors = with(EXT_long_vector), kTensors = with(ARM_tensors),
                       kTensorAddressing = with(NV_cooperative_matrix2);
constexpr Availability kCooperative = with(KHR_cooperative_matrix),
                       kRaw = with(EXT_spirv_intrinsics);

constexpr WordRow kKeywords[] = {
    row("void", Keyword::Type, TypeId::Void),
    row("sampler", Keyword::Type, TypeId::Sampler, &kVulkanOnly),
    row("samplerShadow", Keyword::Type, TypeId::ShadowSampler, &kVulkanOnly),
    row("accelerationStructureEXT", Keyword::Type, TypeId::AccelerationStructure, &kAcceleration),
    row("rayQueryEXT", Keyword::Type, TypeId::RayQuery, &kRayQuery),
    row("hitObjectNV", Keyword::Type, TypeId::HitObjectNV, &kHitObjectNV),
    row("hitObjectEXT", Keyword::Type, TypeId::HitObjectEXT, &kHitObjectEXT),
    row("struct", Keyword::Struct),
    row("coopmat", Keyword::Parameterized, Parameterized::CooperativeMatrix, &kCooperative),
    row("coopvecNV", Keyword::Parameterized, Parameterized::CooperativeVector,
        &kCooperativeVectors),
    row("vector", Keyword::Parameterized, Parameterized::LongVector, &kLongVectors),
    row("tensorARM", Keyword::Parameterized, Parameterized::Tensor, &kTensors),
    row("tensorLayoutNV", Keyword::Parameterized, Parameterized::TensorLayout, &kTensorAddressing),
    row("tensorViewNV", Keyword::Parameterized, Parameterized::TensorView, &kTensorAddressing),
    row("spirv_type", Keyword::SpirvType, 0, &kRaw),
    row("spirv_by_reference", Keyword::Flag, qualifier::kByReference, &kRaw),
    row("spirv_literal", Keyword::Flag, qualifier::kLiteral, &kRaw),
    row("spirv_decorate", Keyword::SpirvDecorate, kRawLiterals, &kRaw),
    row("spirv_decorate_id", Keyword::SpirvDecorate, kRawIds, &kRaw),
    row("spirv_decorate_string", Keyword::SpirvDecorate, kRawStrings, &kRaw),
    row("spirv_storage_class", Keyword::SpirvStorageClass, 0, &kRaw),
    row("spirv_instruction", Keyword::SpirvInstruction, 0, &kRaw),
    row("spirv_execution_mode", Keyword::SpirvExecutionMode, kRawLiterals, &kRaw),
    row("spirv_execution_mode_id", Keyword::SpirvExecutionMode, kRawIds, &kRaw),
    row("true", Keyword::Boolean, 1),
    row("false", Keyword::Boolean, 0),
    row("precision", Keyword::Precision, 0, &kPrecisions),
    row("if", Keyword::If),
    row("else", Keyword::Else),
    row("switch", Keyword::Switch, 0, &kGlsl130),
    row("case", Keyword::Case, 0, &kGlsl130),
    row("default", Keyword::Default, 0, &kGlsl130),
    row("for", Keyword::For),
    row("while", Keyword::While),
    row("do", Keyword::Do),
    row("break", Keyword::Break),
    row("continue", Keyword::Continue),
    row("return", Keyword::Return),
    row("discard", Keyword::Discard, 0, &kFragment),
    row("demote", Keyword::Terminator, Op::DemoteToHelperInvocation, &kDemote),
    row("terminateInvocation", Keyword::Terminator, Op::TerminateInvocation, &kTerminate),
    row("ignoreIntersectionEXT", Keyword::Terminator, Op::IgnoreIntersectionKHR, &kAnyHit),
    row("terminateRayEXT", Keyword::Terminator, Op::TerminateRayKHR, &kAnyHit),
};
constexpr NameTable kKeywordTable(kKeywords);

struct NumberFamily {
  std::string_view name;
  std::string_view prefix;  // of its vectors and matrices
  Scalar scalar;
  const Availability* availability = nullptr;
};

// Messages use the first name that is listed for a scalar type.
constexpr NumberFamily kFamilies[] = {
    {"float", "", Scalar::F32},
    {"int", "i", Scalar::I32},
    {"uint", "u", Scalar::U32, &kFullIntegers},
    {"bool", "b", Scalar::Bool},
    {"double", "d", Scalar::F64, &kDoubleTypes},
    {"float16_t", "f16", Scalar::F16, &kFloat16Types},
    {"int8_t", "i8", Scalar::I8, &kInt8Types},
    {"uint8_t", "u8", Scalar::U8, &kInt8Types},
    {"int16_t", "i16", Scalar::I16, &kInt16Types},
    {"uint16_t", "u16", Scalar::U16, &kInt16Types},
    {"int64_t", "i64", Scalar::I64, &kInt64Types},
    {"uint64_t", "u64", Scalar::U64, &kInt64Types},
    {"int32_t", "i32", Scalar::I32, &kInt32Names},
    {"uint32_t", "u32", Scalar::U32, &kInt32Names},
    {"float32_t", "f32", Scalar::F32, &kFloat32Names},
    {"float64_t", "f64", Scalar::F64, &kFloat64Names},
    {"bfloat16_t", "bf16", Scalar::BF16, &kBFloat16},
    {"floate4m3_t", "fe4m3", Scalar::E4M3, &kE4M3},
    {"floate5m2_t", "fe5m2", Scalar::E5M2, &kE5M2},
    {"floate2m1_t", "fe2m1", Scalar::E2M1, &kE2M1},
    {"floate3m2_t", "fe3m2", Scalar::E3M2, &kE3M2},
    {"floate2m3_t", "fe2m3", Scalar::E2M3, &kE2M3},
    {"floatue8m0_t", "fue8m0", Scalar::UE8M0, &kUE8M0},
    {"floatmxint8_t", "fmxint8", Scalar::MXInt8, &kMXInt8},
};
constexpr NameTable kScalarTable(kFamilies);

const NumberFamily* family_with_prefix(std::string_view prefix) {
  const auto* found = std::ranges::find(kFamilies, prefix, &NumberFamily::prefix);
  return found == std::end(kFamilies) ? nullptr : found;
}

const NumberFamily& family_of(Scalar scalar) {
  return *std::ranges::find(kFamilies, scalar, &NumberFamily::scalar);
}

std::optional<Word> classify_vector_or_matrix(std::string_view text) {
  const auto is_size = [](char c) { return c >= '2' && c <= '4'; };
  if (text.size() < 4 || !is_size(text.back())) return std::nullopt;
  const auto rows = static_cast<u32>(text.back() - '0');
  const bool has_two_sizes =
      text.size() > 5 && text[text.size() - 2] == 'x' && is_size(text[text.size() - 3]);
  const u32 columns = has_two_sizes ? static_cast<u32>(text[text.size() - 3] - '0') : rows;
  text.remove_suffix(has_two_sizes ? 3 : 1);
  const bool is_matrix = text.ends_with("mat");
  if (!is_matrix && (has_two_sizes || !text.ends_with("vec"))) return std::nullopt;
  const NumberFamily* family = family_with_prefix(text.substr(0, text.size() - 3));
  if (family == nullptr ||
      (is_matrix && (!is_float(family->scalar) || is_storage_float(family->scalar))))
    return std::nullopt;
  const TypeId type = is_matrix ? ir::matrix_type(family->scalar, columns, rows)
                                : ir::numeric_type(family->scalar, rows);
  return Word{
      Keyword::Type, raw(type),
      has_two_sizes && family->availability == nullptr ? &kArrayValues : family->availability};
}

Word meaning_of(std::string_view text, ir::Types& types, bool is_opengl) {
  if (const WordRow* keyword = kKeywordTable.find(text)) return keyword->word;
  if (const NumberFamily* family = kScalarTable.find(text))
    return {Keyword::Type, raw(ir::numeric_type(family->scalar)), family->availability};
  if (const std::optional<Word> word = classify_vector_or_matrix(text)) return *word;
  if (const WordRow* qualifier = find_qualifier_word(text)) return qualifier->word;
  return classify_opaque_type(text, types, is_opengl);
}

}  // namespace

Word classify(std::string_view text, ir::Types& types, const Language& language) {
  if (text.empty() || text[0] < '_') return {Keyword::None};
  Word word = meaning_of(text, types, language.is_opengl());
  if (word.keyword != Keyword::None && word.availability == nullptr) return word;
  word.is_reserved = is_reserved(text, word, types, language);
  if (word.is_reserved && word.keyword == Keyword::None) word.keyword = Keyword::Reserved;
  return word;
}

std::string_view vector_prefix(Scalar scalar) { return family_of(scalar).prefix; }

TypeId counter_type(ir::Types& types) {
  ir::ImageShape shape;
  shape.external = shape.storage = true;
  return types.image(Scalar::U32, shape);
}

std::string type_name(const ir::Types& types, TypeId id) {
  std::string sizes;
  for (; types[id].is_array(); id = types[id].element)
    sizes += types[id].is(TypeKind::Array) ? formatted("[{}]", types[id].count) : "[]";
  const ir::Type type = types[id];
  switch (type.kind) {
    case TypeKind::Scalar: return formatted("{}{}", family_of(type.scalar).name, sizes);
    case TypeKind::Vector:
      return formatted("{}vec{}{}", family_of(type.scalar).prefix, type.count, sizes);
    case TypeKind::Matrix:
      return formatted("{}mat{}{}{}", family_of(type.scalar).prefix, type.count,
                       type.count == types.rows(id) ? "" : formatted("x{}", types.rows(id)), sizes);
    case TypeKind::Struct:
      return formatted(
          "{}{}", types.struct_of(id).name.empty() ? "struct" : types.struct_of(id).name, sizes);
    case TypeKind::Pointer: return type_name(types, type.element) + sizes;
    case TypeKind::Image: return image_name(types, type, false) + sizes;
    case TypeKind::SampledImage: return image_name(types, types[type.element], true) + sizes;
    case TypeKind::CooperativeMatrix:
      return formatted("coopmat<{}, ...>{}", type_name(types, type.element), sizes);
    case TypeKind::LongVector:
    case TypeKind::CooperativeVector:
      return formatted("{}<{}, {}>{}", type.is(TypeKind::LongVector) ? "vector" : "coopvecNV",
                       type_name(types, type.element),
                       type.count != 0 ? std::to_string(type.count) : "...", sizes);
    case TypeKind::Raw:
      if (types.is_extension_type(id, Op::TypeTensorARM)) return "tensorARM<...>" + sizes;
      if (types.is_extension_type(id, Op::TypeTensorLayoutNV)) return "tensorLayoutNV<...>" + sizes;
      if (types.is_extension_type(id, Op::TypeTensorViewNV)) return "tensorViewNV<...>" + sizes;
      return formatted("spirv_type(id = {}){}", type.count, sizes);
    case TypeKind::String: return "string";
    case TypeKind::None: return "<error>";
    default:
      return formatted(
          "{}{}",
          std::ranges::find_if(kKeywords,
                               [&](const WordRow& entry) { return entry.word.value == raw(id); })
              ->name,
          sizes);
  }
}

}  // namespace shale::glsl
