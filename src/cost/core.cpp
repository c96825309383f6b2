#include "cost/core.h"

#include <algorithm>
#include <optional>
#include <string>

#include "base/text.h"

namespace shale::cost {
namespace {

using enum spv::ExecutionModel;

constexpr Architecture kMidgard{.family = Family::Midgard,
                                .has_vectors = true,
                                .narrows_relaxed = true,
                                .register_bytes = 16,
                                .most_registers = 8,
                                .uniform_registers = 16};
constexpr Architecture kBifrost{.family = Family::Bifrost,
                                .narrows_relaxed = true,
                                .hoists_uniforms = true,
                                .splits_vertices = true,
                                .fuses_compares = true,
                                .most_registers = 64,
                                .uniform_registers = 128};
constexpr Architecture kValhall{.family = Family::Valhall,
                                .narrows_relaxed = true,
                                .hoists_uniforms = true,
                                .splits_vertices = true,
                                .fuses_compares = true,
                                .most_registers = 64,
                                .uniform_registers = 128,
                                .unrolled_trips = 32,
                                .unrolled_scalars = 832};
constexpr Architecture kRdna{.family = Family::Rdna,
                             .has_scalar_unit = true,
                             .most_registers = 256,
                             .unrolled_trips = 32,
                             .unrolled_scalars = 832,
                             .selected_array_bytes = 256};

// Mali's cycles are for one thread on one core, and AMD's for 32 lanes on one SIMD.
// clang-format off
constexpr Core kCores[] = {
  {"Mali-T880", "Midgard",            kMidgard, "Mali-T880", 3,   1,     0,        1, Issue::Apart,            8,   4,  2},
  {"Mali-G52",  "Bifrost",            kBifrost, "Mali-G52",  24,  0.5,   1.0 / 8,  2, Issue::Apart,            64,  32, 2},
  {"Mali-G76",  "Bifrost",            kBifrost, "Mali-G76",  24,  0.5,   1.0 / 8,  2, Issue::Apart,            64,  32, 2},
  {"Mali-G78",  "Valhall",            kValhall, "Mali-G78",  64,  0.25,  1.0 / 8,  1, Issue::Apart,            64,  32, 2},
  {"Mali-G710", "Valhall",            kValhall, "Mali-G710", 128, 0.125, 1.0 / 16, 1, Issue::Shared,           64,  32, 2},
  {"Mali-G715", "Valhall",            kValhall, "Mali-G715", 128, 0.125, 1.0 / 32, 1, Issue::SharedWithTwoFma, 64,  32, 2},
  {"Mali-G720", "Arm 5th Generation", kValhall, "Mali-G715", 128, 0.125, 1.0 / 32, 1, Issue::SharedWithTwoFma, 64,  32, 2},
  {"navi21",    "RDNA2",              kRdna,    "navi21",    1,   8,     0,        1, Issue::Apart,            512, 8,  16},
  {"gfx1100",   "RDNA3",              kRdna,    "gfx1100",   1,   8,     0,        1, Issue::Apart,            768, 12, 16},
};
// clang-format on

struct FitRow {
  std::string_view core;
  Api api;
  spv::ExecutionModel stage;
  Fit fit;
};
constexpr FitRow kFits[] = {
#define FIT(core, api, stage, ...) {core, Api::api, stage, {__VA_ARGS__}},
#include "cost/fitted.def"
#undef FIT
};

std::optional<Fit> find_fit(std::string_view core, Api api, spv::ExecutionModel stage) {
  std::optional<Fit> found;
  for (const FitRow& row : kFits) {
    if (row.core != core || row.api != api) continue;
    if (row.stage == stage) return row.fit;
    if (row.stage == Fragment) found = {row.fit.scale, 0, row.fit.reserved_registers, 0};
  }
  return found;
}

}  // namespace

// If the core has no fit for this API, the scale and offset come from its fit for the other API.
// The register counts then come from another core of its family that has a fit for this API.
Fit Core::fit(spv::ExecutionModel stage, Api api) const {
  if (const std::optional<Fit> own = find_fit(fitted_as, api, stage)) return *own;
  Fit fit =
      find_fit(fitted_as, api == Api::Vulkan ? Api::OpenGl : Api::Vulkan, stage).value_or(Fit());
  for (const Core& other : kCores) {
    if (const std::optional<Fit> kin = find_fit(other.name, api, stage);
        kin && is(other.architecture.family))
      return {fit.scale, fit.offset, kin->reserved_registers, kin->least_registers};
  }
  return fit;
}

double Core::occupancy(u32 registers) const {
  const u32 steps = std::max((registers + register_step - 1) / register_step, 1U);
  const u32 waves = std::min(register_file / (steps * register_step), most_waves);
  return 100.0 * waves / most_waves;
}

std::span<const Core> cores() { return kCores; }

const Core* find_core(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const Core& core : kCores) {
    const std::string own = lower_case(core.name);
    if (own == wanted || own == "mali-" + wanted) return &core;
  }
  return nullptr;
}

}  // namespace shale::cost
