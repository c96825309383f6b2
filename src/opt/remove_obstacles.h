#pragma once

#include <vector>

#include "analysis/obstacle.h"
#include "ir/module.h"
#include "source/diagnostics.h"

// Optimizes only as much of an unoptimized module as its target's rules demand, so that all other
// functions and local variables are still there for a debugger.
namespace shale::opt {

using ObstacleFinder = std::vector<analysis::Obstacle> (*)(ir::Module& module);

// Inlines, promotes, unrolls and folds what the obstacles depend on, until `find` finds none. An
// obstacle that the whole optimizer would not remove stays, for legalization to report.
void remove_obstacles(ir::Module& module, Diagnostics& diagnostics, ObstacleFinder find);

}  // namespace shale::opt
