// Keywords, and the regular spellings of the built-in types.
#include "front/glsl/words.h"

#include <algorithm>
#include <optional>

#include "base/name_table.h"
#include "base/text.h"
#include "front/glsl/qualifiers.h"

namespace shale::glsl {
namespace {

using namespace stages;
using ir::TypeId;
using ir::TypeKind;
namespace memory = ir::memory;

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
                       kE5M2 = with(EXT_float_e5m2), kE2M1 = with(EXT_float_e2m1);
constexpr Availability kBuffers = since(430, 310, ARB_shader_storage_buffer_object);
constexpr Availability kShared = always().in(kWorkgroup);
constexpr Availability kImages =
    since(420, 310, ARB_shader_image_load_store, ARB_shader_storage_buffer_object);
constexpr Availability kImages64 = with(EXT_shader_image_int64);
constexpr Availability kDesktop = since(0, kNever);
constexpr Availability kBufferTextures = since(0, 320, EXT_texture_buffer);
constexpr Availability kCubeArrays =
    since(400, 320, ARB_texture_cube_map_array, EXT_texture_cube_map_array);
constexpr Availability kMultisample = since(150, 310, ARB_texture_multisample);
constexpr Availability kMultisampleArrays =
    since(150, 320, ARB_texture_multisample, OES_texture_storage_multisample_2d_array);
constexpr Availability kSample =
    since(400, 320, ARB_gpu_shader5, OES_shader_multisample_interpolation);
constexpr Availability kPatch =
    since(400, 320, ARB_tessellation_shader, EXT_tessellation_shader).in(kTesc | kTese);
constexpr Availability kPrecise = since(400, 320, ARB_gpu_shader5, EXT_gpu_shader5);
constexpr Availability kScopes = with(KHR_memory_scope_semantics), kRays = with(EXT_ray_tracing);
constexpr Availability kPayload = kRays.in(kRgen | kRchit | kRmiss),
                       kPayloadIn = kRays.in(kRahit | kRchit | kRmiss);
constexpr Availability kHitAttribute = kRays.in(kHit), kAnyHit = kRays.in(kRahit);
constexpr Availability kCallable = kRays.in(kRgen | kRchit | kRmiss | kRcall),
                       kCallableIn = kRays.in(kRcall);
constexpr Availability kAcceleration = with(EXT_ray_tracing, EXT_ray_query),
                       kRayQuery = with(EXT_ray_query);
constexpr Availability kTaskPayload = with(EXT_mesh_shader).in(kTask | kMesh),
                       kPerPrimitive = with(EXT_mesh_shader).in(kMesh | kFrag);
constexpr Availability kPerVertex = with(EXT_fragment_shader_barycentric).in(kFrag);
constexpr Availability kNonUniform = with(EXT_nonuniform_qualifier),
                       kNontemporal = with(EXT_nontemporal_keyword);
constexpr Availability kDemote = with(EXT_demote_to_helper_invocation).in(kFrag),
                       kTerminate = with(EXT_terminate_invocation).in(kFrag);
constexpr Availability kFragment = always().in(kFrag), kAttribute = kDesktop.in(kVert);
constexpr Availability kCooperative = with(KHR_cooperative_matrix),
                       kRaw = with(EXT_spirv_intrinsics);

struct Row {
  std::string_view name;
  Word word;
};

template <class Value = u32>
constexpr Row row(std::string_view name, Keyword keyword, Value value = {},
                  const Availability* availability = nullptr) {
  return {name, {keyword, raw(value), availability}};
}
constexpr Row reserved(std::string_view name) { return row(name, Keyword::Reserved); }

constexpr Row kKeywords[] = {
    row("void", Keyword::Type, TypeId::Void),
    row("sampler", Keyword::Type, TypeId::Sampler),
    row("samplerShadow", Keyword::Type, TypeId::ShadowSampler),
    row("accelerationStructureEXT", Keyword::Type, TypeId::AccelerationStructure, &kAcceleration),
    row("rayQueryEXT", Keyword::Type, TypeId::RayQuery, &kRayQuery),
    row("struct", Keyword::Struct),
    row("coopmat", Keyword::CooperativeMatrix, 0, &kCooperative),
    row("in", Keyword::Storage, Storage::In),
    row("out", Keyword::Storage, Storage::Out),
    row("inout", Keyword::Storage, Storage::InOut),
    row("uniform", Keyword::Storage, Storage::Uniform),
    row("buffer", Keyword::Storage, Storage::Buffer, &kBuffers),
    row("shared", Keyword::Storage, Storage::Shared, &kShared),
    row("rayPayloadEXT", Keyword::Storage, Storage::RayPayload, &kPayload),
    row("rayPayloadInEXT", Keyword::Storage, Storage::RayPayloadIn, &kPayloadIn),
    row("hitAttributeEXT", Keyword::Storage, Storage::HitAttribute, &kHitAttribute),
    row("callableDataEXT", Keyword::Storage, Storage::CallableData, &kCallable),
    row("callableDataInEXT", Keyword::Storage, Storage::CallableDataIn, &kCallableIn),
    row("taskPayloadSharedEXT", Keyword::Storage, Storage::TaskPayload, &kTaskPayload),
    row("attribute", Keyword::Varying, Storage::In, &kAttribute),
    row("varying", Keyword::Varying, Storage::Out, &kDesktop),
    row("const", Keyword::Flag, qualifier::kConst),
    row("flat", Keyword::Flag, qualifier::kFlat),
    row("smooth", Keyword::Flag, qualifier::kSmooth),
    row("noperspective", Keyword::Flag, qualifier::kNoPerspective, &kDesktop),
    row("centroid", Keyword::Flag, qualifier::kCentroid),
    row("sample", Keyword::Flag, qualifier::kSample, &kSample),
    row("patch", Keyword::Flag, qualifier::kPatch, &kPatch),
    row("invariant", Keyword::Flag, qualifier::kInvariant),
    row("precise", Keyword::Flag, qualifier::kPrecise, &kPrecise),
    row("perprimitiveEXT", Keyword::Flag, qualifier::kPerPrimitive, &kPerPrimitive),
    row("pervertexEXT", Keyword::Flag, qualifier::kPerVertex, &kPerVertex),
    row("nonuniformEXT", Keyword::Flag, qualifier::kNonUniform, &kNonUniform),
    row("coherent", Keyword::Memory, memory::kCoherent, &kImages),
    row("volatile", Keyword::Memory, memory::kVolatile, &kImages),
    row("restrict", Keyword::Memory, memory::kRestrict, &kImages),
    row("readonly", Keyword::Memory, memory::kReadOnly, &kImages),
    row("writeonly", Keyword::Memory, memory::kWriteOnly, &kImages),
    row("devicecoherent", Keyword::Memory, memory::kDeviceCoherent, &kScopes),
    row("queuefamilycoherent", Keyword::Memory, memory::kQueueFamilyCoherent, &kScopes),
    row("workgroupcoherent", Keyword::Memory, memory::kWorkgroupCoherent, &kScopes),
    row("subgroupcoherent", Keyword::Memory, memory::kSubgroupCoherent, &kScopes),
    row("shadercallcoherent", Keyword::Memory, memory::kShaderCallCoherent, &kRays),
    row("nonprivate", Keyword::Memory, memory::kNonPrivate, &kScopes),
    row("nontemporal", Keyword::Memory, memory::kNontemporal, &kNontemporal),
    row("lowp", Keyword::PrecisionQualifier, tree::Precision::Low),
    row("mediump", Keyword::PrecisionQualifier, tree::Precision::Medium),
    row("highp", Keyword::PrecisionQualifier, tree::Precision::High),
    row("layout", Keyword::Layout),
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
    row("precision", Keyword::Precision),
    row("if", Keyword::If),
    row("else", Keyword::Else),
    row("switch", Keyword::Switch),
    row("case", Keyword::Case),
    row("default", Keyword::Default),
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
    // The first two are keywords of OpenGL only.
    reserved("atomic_uint"),
    reserved("subroutine"),
    reserved("common"),
    reserved("partition"),
    reserved("active"),
    reserved("asm"),
    reserved("class"),
    reserved("union"),
    reserved("enum"),
    reserved("typedef"),
    reserved("template"),
    reserved("this"),
    reserved("resource"),
    reserved("goto"),
    reserved("inline"),
    reserved("noinline"),
    reserved("public"),
    reserved("static"),
    reserved("extern"),
    reserved("external"),
    reserved("interface"),
    reserved("long"),
    reserved("short"),
    reserved("half"),
    reserved("fixed"),
    reserved("unsigned"),
    reserved("superp"),
    reserved("input"),
    reserved("output"),
    reserved("hvec2"),
    reserved("hvec3"),
    reserved("hvec4"),
    reserved("fvec2"),
    reserved("fvec3"),
    reserved("fvec4"),
    reserved("filter"),
    reserved("sizeof"),
    reserved("cast"),
    reserved("namespace"),
    reserved("using"),
    reserved("sampler3DRect"),
};
constexpr NameTable kKeywordTable(kKeywords);

struct NumberFamily {
  std::string_view name;
  std::string_view prefix;  // of its vectors and matrices
  Scalar scalar;
  const Availability* availability = nullptr;
};

// The first for each scalar is what messages call it.
constexpr NumberFamily kFamilies[] = {
    {"float", "", Scalar::F32},
    {"int", "i", Scalar::I32},
    {"uint", "u", Scalar::U32},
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
};
constexpr NameTable kScalarTable(kFamilies);

constexpr std::pair<std::string_view, spv::Dim> kDimensions[] = {
    {"1D", spv::Dim::Dim1D}, {"2DRect", spv::Dim::Rect}, {"2D", spv::Dim::Dim2D},
    {"3D", spv::Dim::Dim3D}, {"Cube", spv::Dim::Cube},   {"Buffer", spv::Dim::Buffer}};

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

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
  return Word{Keyword::Type, raw(type), family->availability};
}

const Availability* image_availability(ir::ImageShape shape, Scalar sampled) {
  if (bit_width(sampled) == 64) return &kImages64;
  if (shape.dim == spv::Dim::SubpassData) return nullptr;
  if (shape.dim == spv::Dim::Dim1D || shape.dim == spv::Dim::Rect ||
      (shape.storage && shape.multisampled))
    return &kDesktop;
  if (shape.dim == spv::Dim::Buffer) return &kBufferTextures;
  if (shape.dim == spv::Dim::Cube && shape.arrayed) return &kCubeArrays;
  if (shape.multisampled) return shape.arrayed ? &kMultisampleArrays : &kMultisample;
  return shape.storage ? &kImages : nullptr;
}

std::optional<Word> classify_image(std::string_view text, ir::Types& types) {
  using spv::Dim;
  const Scalar sampled = text.starts_with("image") ? Scalar::F32
                         : take(text, "i64")       ? Scalar::I64
                         : take(text, "u64")       ? Scalar::U64
                         : take(text, "i")         ? Scalar::I32
                         : take(text, "u")         ? Scalar::U32
                                                   : Scalar::F32;
  ir::ImageShape shape;
  const bool combined = take(text, "sampler");
  if (!combined && take(text, "subpassInput")) {
    shape.dim = Dim::SubpassData;
    shape.storage = true;
  } else {
    shape.storage = !combined && take(text, "image");
    if (!combined && !shape.storage && !take(text, "texture")) return std::nullopt;
    const auto* dimension = std::ranges::find_if(
        kDimensions, [&](const auto& entry) { return take(text, entry.first); });
    if (dimension == std::end(kDimensions)) return std::nullopt;
    shape.dim = dimension->second;
  }
  shape.multisampled =
      (shape.dim == Dim::Dim2D || shape.dim == Dim::SubpassData) && take(text, "MS");
  shape.arrayed = (shape.dim == Dim::Dim1D || shape.dim == Dim::Dim2D || shape.dim == Dim::Cube) &&
                  take(text, "Array");
  shape.depth = combined && sampled == Scalar::F32 && !shape.multisampled &&
                shape.dim != Dim::Dim3D && shape.dim != Dim::Buffer && take(text, "Shadow");
  if (!text.empty() ||
      (bit_width(sampled) == 64 && (!shape.storage || shape.dim == Dim::SubpassData)))
    return std::nullopt;
  const TypeId image = types.image(sampled, shape);
  return Word{Keyword::Type, raw(combined ? types.sampled_image(image) : image),
              image_availability(shape, sampled)};
}

std::string image_name(const ir::Types& types, ir::Type image, bool combined) {
  const ir::ImageShape shape = image.image();
  std::string name(family_of(types[image.element].scalar).prefix);
  if (shape.dim == spv::Dim::SubpassData) {
    name += "subpassInput";
  } else {
    name += combined ? "sampler" : shape.storage ? "image" : "texture";
    name += std::ranges::find_if(kDimensions, [&](const auto& entry) {
              return entry.second == shape.dim;
            })->first;
  }
  return name + (shape.multisampled ? "MS" : "") + (shape.arrayed ? "Array" : "") +
         (shape.depth ? "Shadow" : "");
}

}  // namespace

Word classify(std::string_view text, ir::Types& types) {
  if (const Row* keyword = kKeywordTable.find(text)) return keyword->word;
  if (const NumberFamily* family = kScalarTable.find(text))
    return {Keyword::Type, raw(ir::numeric_type(family->scalar)), family->availability};
  if (const std::optional<Word> word = classify_vector_or_matrix(text)) return *word;
  return classify_image(text, types).value_or(Word{Keyword::None});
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
    case TypeKind::Raw: return formatted("spirv_type(id = {}){}", type.count, sizes);
    case TypeKind::String: return "string";
    case TypeKind::None: return "<error>";
    default:
      return formatted("{}{}",
                       std::ranges::find_if(
                           kKeywords, [&](const Row& entry) { return entry.word.value == raw(id); })
                           ->name,
                       sizes);
  }
}

}  // namespace shale::glsl
