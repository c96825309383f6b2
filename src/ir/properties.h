#pragma once

#include <optional>

#include "ir/module.h"

// Queries that tell a pass what it may do with an instruction.
namespace shale::ir {

// `root_of` gives the variable or reference that a pointer leads into, and `path_of` the indices
// from there.
inline Value root_of(const Function& function, Value pointer) {
  return pointer.is_local() && function[pointer].op == Op::AccessChain ? function[pointer][0]
                                                                       : pointer;
}
inline Values path_of(const Function& function, Value pointer) {
  return root_of(function, pointer) == pointer ? Values()
                                               : Values(function[pointer].operands().subspan(1));
}

// Whether a storage class holds images, samplers and the like, or OpenGL's loose uniforms.
constexpr bool holds_descriptors(spv::StorageClass storage) {
  return storage == spv::StorageClass::UniformConstant ||
         storage == spv::StorageClass::TileImageEXT ||
         storage == spv::StorageClass::TileAttachmentQCOM;
}

// If `pointer` leads into a variable that is never written, gives its initializer. Else gives none.
Value constant_table(const Module& module, const Function& function, Value pointer);

// Whether the memory behind `pointer` never changes. A volatile built-in input does not qualify.
bool is_read_only(const Module& module, const Function& function, Value pointer);

// Whether an instruction's result depends on its operands alone.
inline bool is_pure(const Module& module, const Function& function, Op op, Values operands,
                    u16 flags) {
  if (op != Op::Load) return traits(op).effect == Effect::Pure;
  return (flags & flag::kVolatile) == 0 && is_read_only(module, function, operands[0]);
}
inline bool is_pure(const Module& module, const Function& function, const Inst& inst) {
  return is_pure(module, function, inst.op, inst.operands(), inst.flags);
}

// Estimates the cost, in scalar operations, of running an instruction on a path that does not need
// it. Gives none if that is unsafe.
std::optional<u32> speculation_cost(const Module& module, const Function& function,
                                    const Inst& inst);

// Gives the value that `condition` must have when `known` has the value `truth`. It recognizes only
// simple cases: equality, negation, and an operand of `&&` or `||`.
std::optional<bool> implied(const Function& function, Value known, bool truth, Value condition);

// Gives the bits of a constant scalar, or of a constant vector whose components are all equal.
std::optional<u64> splat_bits(const Module& module, Value value);

}  // namespace shale::ir
