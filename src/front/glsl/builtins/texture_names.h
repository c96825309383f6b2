// Turns the name of a texture function into its set of features: `textureProjLod` is kProj | kLod.
#pragma once

#include <optional>
#include <string_view>

#include "front/glsl/check/expr_builder.h"

namespace shale::glsl::texture {

enum Feature : u16 {
  kPlain = 0,
  kProj = 1,
  kLod = 2,
  kGrad = 4,
  kOffset = 8,
  kOffsets = 16,
  kFetch = 32,
  kGather = 64,
  kClamp = 128,
  kSparse = 256,
  kSize = 512,
  kLevels = 1024,
  kSamples = 2048,
  kQueryLod = 4096,
};

constexpr Availability kAnyOffsets = since(400, 320, ARB_gpu_shader5, EXT_gpu_shader5);
constexpr u16 kDerivativeStages = stages::kFrag | stages::kWorkgroup;

// Which four texels a gather reads, as OpImageGatherQCOM numbers the modes.
enum class GatherMode : u8 { Row, Diamond, Horizontal, Vertical };

struct Row {
  std::string_view name;
  u32 features;
  Availability availability = kGlsl130;
  std::optional<ir::ImageShape> shape = {};  // the sampler that a pre-130 name takes
  bool widens_comparison = false;            // shadow2D and the like give a vec4
  std::optional<GatherMode> gather_mode = {};
};

// Gives nullopt if `name` is not a texture function.
std::optional<Row> find_row(const Language& language, std::string_view name);

}  // namespace shale::glsl::texture
