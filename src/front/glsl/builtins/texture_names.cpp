#include "front/glsl/builtins/texture_names.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/name_table.h"
#include "front/glsl/builtins/builtin_functions.h"

namespace shale::glsl {
namespace texture {
namespace {

constexpr Availability kGathers = since(400, 310, ARB_texture_gather, ARB_gpu_shader5);
constexpr Availability kResidency = with(ARB_sparse_texture2),
                       kClamps = with(ARB_sparse_texture_clamp);

constexpr Availability kGatherLevels = with(AMD_texture_gather_bias_lod);

constexpr Row gather_by(GatherMode mode, std::string_view name, u32 features = 0) {
  return {name, kGather | features, with(QCOM_image_processing3), {}, false, mode};
}

constexpr Row kRows[] = {
    {"texture", 0},
    {"textureProj", kProj},
    {"textureLod", kLod},
    {"textureOffset", kOffset},
    {"textureProjOffset", kProj | kOffset},
    {"textureLodOffset", kLod | kOffset},
    {"textureProjLod", kProj | kLod},
    {"textureProjLodOffset", kProj | kLod | kOffset},
    {"textureGrad", kGrad},
    {"textureGradOffset", kGrad | kOffset},
    {"textureProjGrad", kProj | kGrad},
    {"textureProjGradOffset", kProj | kGrad | kOffset},
    {"texelFetch", kFetch},
    {"texelFetchOffset", kFetch | kOffset},
    {"textureGather", kGather, kGathers},
    {"textureGatherOffset", kGather | kOffset, kGathers},
    {"textureGatherOffsets", kGather | kOffsets, kAnyOffsets},
    {"textureSize", kSize},
    {"textureQueryLevels", kLevels, since(430, kNever, ARB_texture_query_levels)},
    {"textureSamples", kSamples, since(450, kNever, ARB_shader_texture_image_samples)},
    {"textureQueryLod", kQueryLod, since(400, kNever).in(kDerivativeStages)},
    {"textureQueryLOD", kQueryLod, with(ARB_texture_query_lod).in(kDerivativeStages)},
    {"sparseTextureARB", kSparse, kResidency},
    {"sparseTextureLodARB", kSparse | kLod, kResidency},
    {"sparseTextureOffsetARB", kSparse | kOffset, kResidency},
    {"sparseTextureLodOffsetARB", kSparse | kLod | kOffset, kResidency},
    {"sparseTextureGradARB", kSparse | kGrad, kResidency},
    {"sparseTextureGradOffsetARB", kSparse | kGrad | kOffset, kResidency},
    {"sparseTexelFetchARB", kSparse | kFetch, kResidency},
    {"sparseTexelFetchOffsetARB", kSparse | kFetch | kOffset, kResidency},
    {"sparseTextureGatherARB", kSparse | kGather, kResidency},
    {"sparseTextureGatherOffsetARB", kSparse | kGather | kOffset, kResidency},
    {"sparseTextureGatherOffsetsARB", kSparse | kGather | kOffsets, kResidency},
    {"textureClampARB", kClamp, kClamps.in(stages::kFrag)},
    {"textureOffsetClampARB", kOffset | kClamp, kClamps.in(stages::kFrag)},
    {"textureGradClampARB", kGrad | kClamp, kClamps},
    {"textureGradOffsetClampARB", kGrad | kOffset | kClamp, kClamps},
    {"sparseTextureClampARB", kSparse | kClamp, kClamps.in(stages::kFrag)},
    {"sparseTextureOffsetClampARB", kSparse | kOffset | kClamp, kClamps.in(stages::kFrag)},
    {"sparseTextureGradClampARB", kSparse | kGrad | kClamp, kClamps},
    {"sparseTextureGradOffsetClampARB", kSparse | kGrad | kOffset | kClamp, kClamps},
    {"textureGatherLodAMD", kGather | kLod, kGatherLevels},
    {"textureGatherLodOffsetAMD", kGather | kLod | kOffset, kGatherLevels},
    {"textureGatherLodOffsetsAMD", kGather | kLod | kOffsets, kGatherLevels},
    {"sparseTextureGatherLodAMD", kSparse | kGather | kLod, kGatherLevels},
    {"sparseTextureGatherLodOffsetAMD", kSparse | kGather | kLod | kOffset, kGatherLevels},
    {"sparseTextureGatherLodOffsetsAMD", kSparse | kGather | kLod | kOffsets, kGatherLevels},
    gather_by(GatherMode::Row, "textureGather4x1QCOM"),
    gather_by(GatherMode::Row, "textureGather4x1OffsetQCOM", kOffset),
    gather_by(GatherMode::Diamond, "textureGatherDQCOM"),
    gather_by(GatherMode::Diamond, "textureGatherDOffsetQCOM", kOffset),
    gather_by(GatherMode::Horizontal, "textureGatherH2QCOM"),
    gather_by(GatherMode::Horizontal, "textureGatherH2OffsetQCOM", kOffset),
    gather_by(GatherMode::Vertical, "textureGatherV2QCOM"),
    gather_by(GatherMode::Vertical, "textureGatherV2OffsetQCOM", kOffset),
};
constexpr NameTable kTable(kRows);

Availability availability_of(const Language& language, const Row& row, std::string_view vendor) {
  const bool compares = row.shape->depth, has_level = (row.features & kLod) != 0,
             has_gradients = (row.features & kGrad) != 0;
  if (vendor == "ARB") return with(ARB_shader_texture_lod);
  if (vendor == "EXT")
    return compares ? with(EXT_shadow_samplers)
                    : with(EXT_shader_texture_lod).in(has_level ? stages::kFrag : stages::kAll);
  if (has_gradients || (row.features & (kOffset | kFetch | kSize)) != 0 ||
      (compares && row.shape->dim == spv::Dim::Cube))
    return with(EXT_gpu_shader4);
  if (row.shape->arrayed) return with(EXT_texture_array);
  if (has_level && !language.in(stages::kVert))
    return since(130, kNever, ARB_shader_texture_lod, EXT_gpu_shader4);
  return compares ? since(0, kNever) : always();
}

// Parses a name from before GLSL 130, such as texture2DProjLod or shadow2DEXT.
std::optional<Row> read_old_name(const Language& language, std::string_view name) {
  using spv::Dim;
  constexpr std::pair<std::string_view, Dim> kDimensions[] = {
      {"1D", Dim::Dim1D}, {"2DRect", Dim::Rect}, {"2D", Dim::Dim2D},
      {"3D", Dim::Dim3D}, {"Cube", Dim::Cube},   {"Buffer", Dim::Buffer}};
  std::string_view rest = name;
  const auto take = [&](std::string_view part) {
    const bool is_next = rest.starts_with(part);
    if (is_next) rest.remove_prefix(part.size());
    return is_next;
  };
  Row row{name, take("texelFetch") ? kFetch : take("textureSize") ? kSize : kPlain};
  ir::ImageShape& shape = row.shape.emplace();
  shape.depth = row.features == 0 && take("shadow");
  if (row.features == 0 && !shape.depth && !take("texture")) return std::nullopt;
  const auto* dimension =
      std::ranges::find_if(kDimensions, [&](const auto& each) { return take(each.first); });
  if (dimension == std::end(kDimensions)) return std::nullopt;
  shape.dim = dimension->second;
  shape.arrayed = take("Array");
  if (take("Proj")) row.features |= kProj;
  row.features |= take("Lod") ? kLod : take("Grad") ? kGrad : kPlain;
  if (take("Offset")) row.features |= kOffset;
  const bool has_vendor = (rest == "ARB" && (row.features & kGrad) != 0) ||
                          (rest == "EXT" && shape.depth != ((row.features & (kLod | kGrad)) != 0));
  if (!rest.empty() && !has_vendor) return std::nullopt;
  row.availability = availability_of(language, row, rest).only(variant::kOpenGl | variant::kLegacy);
  row.widens_comparison = shape.depth && rest != "EXT";
  return row;
}

}  // namespace

std::optional<Row> find_row(const Language& language, std::string_view name) {
  const Row* row = kTable.find(name);
  return row != nullptr ? *row : read_old_name(language, name);
}

}  // namespace texture

void suggest_texture_functions(SpellingSuggestion& suggestion) {
  for (const texture::Row& row : texture::kRows) suggestion.offer(row.name);
}

}  // namespace shale::glsl
