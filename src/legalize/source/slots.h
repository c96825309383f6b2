// Gives resources their slots in the binding model of the language that is written.
#pragma once

#include "legalize/source/settings.h"
#include "opt/context.h"

namespace shale::legalize::source {

// Changes Binding and DescriptorSet decorations so that no two resources share a slot by accident.
// It warns of each resource that moves in OpenGL or Direct3D, and fails if one does not fit.
void assign_slots(const opt::Context& context, const Settings& settings);

// Removes the bindings and locations that shale chose and the shader did not state. An OpenGL
// application looks those variables up by name, or gives them numbers of its own.
void drop_assigned_numbers(ir::Module& module, const Settings& settings);

}  // namespace shale::legalize::source
