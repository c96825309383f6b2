// The keywords that qualify a declaration.
#include <string_view>

#include "base/name_table.h"
#include "front/glsl/check/qualifiers.h"
#include "front/glsl/parse/word_rows.h"

namespace shale::glsl {
namespace {

using namespace stages;
namespace memory = ir::memory;

constexpr Availability kBuffers = since(430, 310, ARB_shader_storage_buffer_object);
constexpr Availability kShared = since(140, 310).in(kWorkgroup);
constexpr Availability kSample =
    since(400, 320, ARB_gpu_shader5, OES_shader_multisample_interpolation);
constexpr Availability kPatch =
    since(400, 320, ARB_tessellation_shader, EXT_tessellation_shader).in(kTesc | kTese);
constexpr Availability kPrecise = since(400, 320, ARB_gpu_shader5, EXT_gpu_shader5);
constexpr Availability kScopes = with(KHR_memory_scope_semantics), kRays = with(EXT_ray_tracing);
constexpr Availability kPayload = kRays.in(kRgen | kRchit | kRmiss),
                       kPayloadIn = kRays.in(kRahit | kRchit | kRmiss);
constexpr Availability kHitAttribute = kRays.in(kHit);
constexpr Availability kCallable = kRays.in(kRgen | kRchit | kRmiss | kRcall),
                       kCallableIn = kRays.in(kRcall);
constexpr Availability kTaskPayload = with(EXT_mesh_shader).in(kTask | kMesh),
                       kPerPrimitive = with(EXT_mesh_shader).in(kMesh | kFrag);
constexpr Availability kPerVertex = with(EXT_fragment_shader_barycentric).in(kFrag),
                       kNvPerVertex = with(NV_fragment_shader_barycentric).in(kFrag),
                       kAmdPerVertex =
                           with(AMD_shader_explicit_vertex_parameter).in(kBeforeRaster | kFrag);
constexpr Availability kHitObjects =
                           with(EXT_shader_invocation_reorder).in(kRgen | kRchit | kRmiss),
                       kNvHitObjects =
                           with(NV_shader_invocation_reorder).in(kRgen | kRchit | kRmiss);
constexpr Availability kTileImageStorage =
                           with(EXT_shader_tile_image).in(kFrag).only(variant::kVulkan),
                       kPixelLocal = with(EXT_shader_pixel_local_storage).in(kFrag);
constexpr Availability kNonUniform = with(EXT_nonuniform_qualifier),
                       kNontemporal = with(EXT_nontemporal_keyword);
constexpr Availability kVarying = always().only(variant::kLegacy), kAttribute = kVarying.in(kVert);
constexpr Availability kInvariant = since(120, 100), kCentroid = since(120, 300, EXT_gpu_shader4),
                       kNoPerspective = since(130, kNever, EXT_gpu_shader4,
                                              NV_shader_noperspective_interpolation);
constexpr Availability kLayouts =
    since(140, 300, ARB_explicit_attrib_location, ARB_explicit_uniform_location,
          ARB_fragment_coord_conventions, ARB_conservative_depth, ARB_separate_shader_objects,
          ARB_shader_atomic_counters, ARB_shader_image_load_store, ARB_shading_language_420pack,
          ARB_uniform_buffer_object, EXT_separate_shader_objects,
          EXT_shader_framebuffer_fetch_non_coherent);

constexpr WordRow kQualifierWords[] = {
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
    row("hitObjectAttributeEXT", Keyword::Storage, Storage::HitObjectAttributeEXT, &kHitObjects),
    row("hitObjectAttributeNV", Keyword::Storage, Storage::HitObjectAttributeNV, &kNvHitObjects),
    row("resourceheap", Keyword::Storage, Storage::ResourceHeap, &kStructuredHeaps),
    row("samplerheap", Keyword::Storage, Storage::SamplerHeap, &kStructuredHeaps),
    row("tileImageEXT", Keyword::Storage, Storage::TileImage, &kTileImageStorage),
    row("__pixel_localEXT", Keyword::Storage, Storage::PixelLocal, &kPixelLocal),
    row("__pixel_local_inEXT", Keyword::Storage, Storage::PixelLocalIn, &kPixelLocal),
    row("__pixel_local_outEXT", Keyword::Storage, Storage::PixelLocalOut, &kPixelLocal),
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
    row("pervertexNV", Keyword::Flag, qualifier::kPerVertex, &kNvPerVertex),
    row("__explicitInterpAMD", Keyword::Flag, qualifier::kExplicitInterpolation, &kAmdPerVertex),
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
};
constexpr NameTable kQualifierTable(kQualifierWords);

}  // namespace

const WordRow* find_qualifier_word(std::string_view text) { return kQualifierTable.find(text); }

}  // namespace shale::glsl
