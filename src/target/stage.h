#pragma once

#include <optional>
#include <string_view>

#include "ops/ops.h"

namespace shale {

enum class Stage : u8 {
  Vertex,
  TessControl,
  TessEvaluation,
  Geometry,
  Fragment,
  Compute,
  RayGeneration,
  Intersection,
  AnyHit,
  ClosestHit,
  Miss,
  Callable,
  Task,
  Mesh,
};

struct StageInfo {
  std::string_view extension;  // the file extension, without the dot
  std::string_view name;       // in flags and pragmas
  std::string_view description;
  spv::ExecutionModel model;
};

constexpr StageInfo kStages[] = {
    {"vert", "vertex", "vertex", spv::ExecutionModel::Vertex},
    {"tesc", "tesscontrol", "tessellation control", spv::ExecutionModel::TessellationControl},
    {"tese", "tesseval", "tessellation evaluation", spv::ExecutionModel::TessellationEvaluation},
    {"geom", "geometry", "geometry", spv::ExecutionModel::Geometry},
    {"frag", "fragment", "fragment", spv::ExecutionModel::Fragment},
    {"comp", "compute", "compute", spv::ExecutionModel::GLCompute},
    {"rgen", "raygen", "ray generation", spv::ExecutionModel::RayGenerationKHR},
    {"rint", "intersect", "intersection", spv::ExecutionModel::IntersectionKHR},
    {"rahit", "anyhit", "any-hit", spv::ExecutionModel::AnyHitKHR},
    {"rchit", "closest", "closest-hit", spv::ExecutionModel::ClosestHitKHR},
    {"rmiss", "miss", "miss", spv::ExecutionModel::MissKHR},
    {"rcall", "callable", "callable", spv::ExecutionModel::CallableKHR},
    {"task", "task", "task", spv::ExecutionModel::TaskEXT},
    {"mesh", "mesh", "mesh", spv::ExecutionModel::MeshEXT},
};

constexpr const StageInfo& info(Stage stage) { return kStages[raw(stage)]; }

constexpr std::optional<Stage> stage_named(std::string_view name) {
  for (u32 i = 0; i < size32(kStages); ++i) {
    if (kStages[i].extension == name || kStages[i].name == name) return static_cast<Stage>(i);
  }
  return std::nullopt;
}

// Bit masks of stages. The single stages are named after their file extensions.
namespace stages {
constexpr u16 of(Stage stage) { return static_cast<u16>(1U << raw(stage)); }
constexpr u16 kVert = of(Stage::Vertex), kTesc = of(Stage::TessControl),
              kTese = of(Stage::TessEvaluation), kGeom = of(Stage::Geometry),
              kFrag = of(Stage::Fragment), kComp = of(Stage::Compute),
              kRgen = of(Stage::RayGeneration), kRint = of(Stage::Intersection),
              kRahit = of(Stage::AnyHit), kRchit = of(Stage::ClosestHit), kRmiss = of(Stage::Miss),
              kRcall = of(Stage::Callable), kTask = of(Stage::Task), kMesh = of(Stage::Mesh);
constexpr u16 kBeforeRaster = kVert | kTesc | kTese | kGeom;
constexpr u16 kWorkgroup = kComp | kTask | kMesh;
constexpr u16 kHit = kRint | kRahit | kRchit;
constexpr u16 kRay = kHit | kRgen | kRmiss | kRcall;
constexpr u16 kAll = kBeforeRaster | kFrag | kWorkgroup | kRay;
}  // namespace stages

}  // namespace shale
