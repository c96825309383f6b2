#pragma once

#include "front/glsl/check/expr_builder.h"

// What the name of a texture function says.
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

// The four texels of a gather, as OpImageGatherQCOM numbers them.
enum class GatherMode : u8 { Row, Diamond, Horizontal, Vertical };

struct Row {
  std::string_view name;
  u32 features;
  Availability availability = kGlsl130;
  std::optional<ir::ImageShape> shape = {};  // an old name is for one kind of sampler
  bool widens_comparison = false;            // to a vec4
  std::optional<GatherMode> gather_mode = {};
};

// None for other names.
std::optional<Row> find_row(const Language& language, std::string_view name);

}  // namespace shale::glsl::texture
