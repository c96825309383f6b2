#pragma once

#include <vector>

#include "ir/module.h"

// The one place that says whether memory is coherent or volatile. These qualifiers belong to the
// resource: to its variable, and to the members of its block. An access carries a qualifier itself,
// as flag::kVolatile or as memory operands, only where the resource cannot: for a parameter, for a
// buffer reference, and in a module that was read with the Vulkan memory model.
namespace shale::ir {

// Traces a pointer or an image back to its variable. If the trace stops early, as at a parameter or
// a Param, it gives the value where it stopped.
Value resource_of(const Module& module, const Function& function, Value pointer_or_image);

// Gives the ir::memory qualifiers of the memory behind a pointer or an image. An unknown resource
// counts as coherent if the module has any coherent memory.
u16 memory_qualifiers(const Module& module, const Function& function, Value pointer_or_image);

// An image or a pointer that a function declares to be coherent or volatile.
struct QualifiedValue {
  u32 function;
  Value value;
  u16 qualifiers;
};

// Adds the qualifiers to every variable that the values can come from, following parameters to
// their callers. After inlining, the variable is the only thing left to decorate.
void qualify_resources(Module& module, std::vector<QualifiedValue> pending);

// Whether any variable or struct member is coherent or volatile; see Module::has_coherent_memory.
bool declares_coherent_memory(const Module& module);

// Whether an access must happen exactly as often as the source says, because another invocation or
// the host may use the same memory meanwhile.
bool is_volatile(const Module& module, const Function& function, const Inst& access);

// Whether a Load or a Store is volatile, or has operands of the Vulkan memory model.
bool is_ordered(const Module& module, const Function& function, const Inst& access);

// Whether merely using this input makes a fragment shader run once per sample.
bool runs_per_sample(const Module& module, const Declaration& input);

}  // namespace shale::ir
