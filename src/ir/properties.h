#pragma once

#include <optional>

#include "ir/module.h"

// What may be done with an instruction.
namespace shale::ir {

// The variable or reference that a pointer leads into, and the indices from there.
inline Value root_of(const Function& function, Value pointer) {
  return pointer.is_local() && function[pointer].op == Op::AccessChain ? function[pointer][0]
                                                                       : pointer;
}
inline Values path_of(const Function& function, Value pointer) {
  return root_of(function, pointer) == pointer ? Values()
                                               : Values(function[pointer].operands().subspan(1));
}

// Whether its variables are images, samplers and the like, or OpenGL's loose uniforms.
constexpr bool holds_descriptors(spv::StorageClass storage) {
  return storage == spv::StorageClass::UniformConstant ||
         storage == spv::StorageClass::TileImageEXT ||
         storage == spv::StorageClass::TileAttachmentQCOM;
}

// The initializer of the never-written variable that `pointer` leads into, or none.
Value constant_table(const Module& module, const Function& function, Value pointer);

// Whether nothing can change what it points to. A volatile built-in input can change.
bool is_read_only(const Module& module, const Function& function, Value pointer);

// Whether its result depends on its operands alone.
inline bool is_pure(const Module& module, const Function& function, Op op, Values operands,
                    u16 flags) {
  if (op != Op::Load) return traits(op).effect == Effect::Pure;
  return (flags & flag::kVolatile) == 0 && is_read_only(module, function, operands[0]);
}
inline bool is_pure(const Module& module, const Function& function, const Inst& inst) {
  return is_pure(module, function, inst.op, inst.operands(), inst.flags);
}

// Roughly the scalar operations that it costs to run it where it may not be wanted; none if that
// could do harm.
std::optional<u32> speculation_cost(const Module& module, const Function& function,
                                    const Inst& inst);

// What `condition` must be where `known` is `truth`, if that is plain to see.
std::optional<bool> implied(const Function& function, Value known, bool truth, Value condition);

// What every component of a constant scalar or vector holds, if they agree.
std::optional<u64> splat_bits(const Module& module, Value value);

}  // namespace shale::ir
