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
constexpr Availability kShared = since(140, 310).in(kWorkgroup);
constexpr Availability kImages =
    since(420, 310, ARB_shader_image_load_store, ARB_shader_storage_buffer_object);
constexpr Availability kImages64 = with(EXT_shader_image_int64);
constexpr Availability kDesktop = since(0, kNever);
constexpr Availability kBufferTextures = since(140, 320, EXT_texture_buffer, EXT_gpu_shader4);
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
constexpr Availability kFragment = always().in(kFrag), kVarying = always().only(realm::kLegacy),
                       kAttribute = kVarying.in(kVert);
constexpr Availability kPrecisions = since(130, 100), kInvariant = since(120, 100),
                       kCentroid = since(120, 300, EXT_gpu_shader4),
                       kNoPerspective = since(130, kNever, EXT_gpu_shader4);
constexpr Availability kLayouts =
    since(140, 300, ARB_explicit_attrib_location, ARB_explicit_uniform_location,
          ARB_fragment_coord_conventions, ARB_conservative_depth, ARB_separate_shader_objects,
          ARB_shader_atomic_counters, ARB_shader_image_load_store, ARB_shading_language_420pack,
          ARB_uniform_buffer_object, EXT_separate_shader_objects,
          EXT_shader_framebuffer_fetch_non_coherent);
constexpr Availability kExternalImages =
    with(OES_EGL_image_external, OES_EGL_image_external_essl3).only(realm::kOpenGl);
constexpr Availability kRectangles = since(140, kNever, ARB_texture_rectangle),
                       kVolumes = since(0, 300, OES_texture_3D),
                       kShadows = since(0, 300, EXT_shadow_samplers),
                       kLayers = since(130, 300, EXT_texture_array),
                       kLayers1D = since(130, kNever, EXT_texture_array),
                       kDesktopIntegers = since(130, kNever, EXT_gpu_shader4),
                       kDesktopImages = since(420, kNever, ARB_shader_image_load_store);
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

constexpr Row kKeywords[] = {
    row("void", Keyword::Type, TypeId::Void),
    row("sampler", Keyword::Type, TypeId::Sampler, &kVulkanOnly),
    row("samplerShadow", Keyword::Type, TypeId::ShadowSampler, &kVulkanOnly),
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
    row("varying", Keyword::Varying, Storage::Out, &kVarying),
    row("const", Keyword::Flag, qualifier::kConst),
    row("flat", Keyword::Flag, qualifier::kFlat, &kFullIntegers),
    row("smooth", Keyword::Flag, qualifier::kSmooth, &kGlsl130),
    row("noperspective", Keyword::Flag, qualifier::kNoPerspective, &kNoPerspective),
    row("centroid", Keyword::Flag, qualifier::kCentroid, &kCentroid),
    row("sample", Keyword::Flag, qualifier::kSample, &kSample),
    row("patch", Keyword::Flag, qualifier::kPatch, &kPatch),
    row("invariant", Keyword::Flag, qualifier::kInvariant, &kInvariant),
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
    row("lowp", Keyword::PrecisionQualifier, tree::Precision::Low, &kPrecisions),
    row("mediump", Keyword::PrecisionQualifier, tree::Precision::Medium, &kPrecisions),
    row("highp", Keyword::PrecisionQualifier, tree::Precision::High, &kPrecisions),
    row("layout", Keyword::Layout, 0, &kLayouts),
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

// The first for each scalar is what messages call it.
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
};
constexpr NameTable kScalarTable(kFamilies);

constexpr std::pair<std::string_view, spv::Dim> kDimensions[] = {
    {"1D", spv::Dim::Dim1D}, {"2DRect", spv::Dim::Rect}, {"2D", spv::Dim::Dim2D},
    {"3D", spv::Dim::Dim3D}, {"Cube", spv::Dim::Cube},   {"Buffer", spv::Dim::Buffer}};

[[gnu::always_inline]] inline bool take(std::string_view& text, std::string_view prefix) {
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
  return Word{
      Keyword::Type, raw(type),
      has_two_sizes && family->availability == nullptr ? &kArrayValues : family->availability};
}

// OpenGL is stricter here than shale has been for Vulkan.
const Availability* image_availability(ir::ImageShape shape, Scalar sampled, bool is_opengl) {
  using spv::Dim;
  if (bit_width(sampled) == 64) return &kImages64;
  if (shape.dim == Dim::SubpassData) return nullptr;
  if (shape.dim == Dim::Dim1D || shape.dim == Dim::Rect || (shape.storage && shape.multisampled))
    return shape.storage && is_opengl        ? &kDesktopImages
           : sampled != Scalar::F32          ? &kDesktopIntegers
           : shape.dim == Dim::Rect          ? &kRectangles
           : shape.arrayed && !shape.storage ? &kLayers1D
                                             : &kDesktop;
  if (shape.dim == Dim::Buffer) return &kBufferTextures;
  if (shape.dim == Dim::Cube && shape.arrayed) return &kCubeArrays;
  if (shape.multisampled) return shape.arrayed ? &kMultisampleArrays : &kMultisample;
  if (shape.storage) return &kImages;
  if (sampled != Scalar::F32 || (shape.dim == Dim::Cube && shape.depth)) return &kFullIntegers;
  return shape.arrayed             ? &kLayers
         : shape.depth             ? &kShadows
         : shape.dim == Dim::Dim3D ? &kVolumes
                                   : nullptr;
}

std::optional<Word> classify_image(std::string_view text, ir::Types& types, bool is_opengl) {
  using spv::Dim;
  if (text.size() < std::string_view("image1D").size() ||
      (text[0] != 'i' && text[0] != 'u' && text[0] != 's' && text[0] != 't'))
    return std::nullopt;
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
  const bool is_separate = shape.dim == Dim::SubpassData || (!combined && !shape.storage);
  return Word{
      Keyword::Type, raw(combined ? types.sampled_image(image) : image),
      is_separate && is_opengl ? &kVulkanOnly : image_availability(shape, sampled, is_opengl)};
}

std::string image_name(const ir::Types& types, ir::Type image, bool combined) {
  ir::ImageShape shape = image.image();
  if (shape.was_rectangle) shape.dim = spv::Dim::Rect;
  if (shape.external) return shape.storage ? "atomic_uint" : "samplerExternalOES";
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

Word meaning_of(std::string_view text, ir::Types& types, bool is_opengl) {
  if (const Row* keyword = kKeywordTable.find(text)) return keyword->word;
  if (const NumberFamily* family = kScalarTable.find(text))
    return {Keyword::Type, raw(ir::numeric_type(family->scalar)), family->availability};
  if (const std::optional<Word> word = classify_vector_or_matrix(text)) return *word;
  if (text == "atomic_uint") return {Keyword::Type, raw(counter_type(types)), &kAtomicCounters};
  if (text != "samplerExternalOES")
    return classify_image(text, types, is_opengl).value_or(Word{Keyword::None});
  ir::ImageShape shape;
  shape.external = true;
  return {Keyword::Type, raw(types.sampled_image(types.image(Scalar::F32, shape))),
          &kExternalImages};
}

}  // namespace

Word classify(std::string_view text, ir::Types& types, const Language& language) {
  if (text.empty() || text[0] < 'a') return {Keyword::None};
  Word word = meaning_of(text, types, language.is_opengl());
  if (word.keyword != Keyword::None && word.availability == nullptr) return word;
  word.is_reserved = is_reserved(text, word, types, language);
  if (word.is_reserved && word.keyword == Keyword::None) word.keyword = Keyword::Reserved;
  return word;
}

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
