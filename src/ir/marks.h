#pragma once

#include <vector>

#include "ir/module.h"

// The one place that says whether memory is coherent or volatile. The qualifiers belong to the
// resource: its variable and the members of its block. An access adds only what the resource does
// not know, as flag::kVolatile or as operands: the qualifiers of a parameter or a buffer reference,
// and all of them in a module that was read with the Vulkan memory model.
namespace shale::ir {

// Where a pointer or an image comes from: a variable, or else the first value that hides one.
Value resource_of(const Module& module, const Function& function, Value pointer_or_image);

// The ir::memory qualifiers of what a pointer or an image leads to. A resource that is not known
// counts as coherent, if the module has any that is.
u16 memory_qualifiers(const Module& module, const Function& function, Value pointer_or_image);

// An image or a pointer that some function takes to be coherent or volatile.
struct QualifiedValue {
  u32 function;
  Value value;
  u16 qualifiers;
};

// Gives those qualifiers to each variable that the values can come from, also by way of parameters.
// Inlining leaves nothing else to decorate.
void qualify_resources(Module& module, std::vector<QualifiedValue> pending);

// For Module::has_coherent_memory.
bool declares_coherent_memory(const Module& module);

// Whether a read or a store must happen exactly as often as it is written, since another invocation
// or the host may be at the other end.
bool is_volatile(const Module& module, const Function& function, const Inst& access);

// Whether it is volatile, or otherwise takes part in the Vulkan memory model.
bool is_ordered(const Module& module, const Function& function, const Inst& access);

// Whether an input makes a fragment shader run once a sample, just by being there.
bool runs_per_sample(const Module& module, const Declaration& input);

}  // namespace shale::ir
