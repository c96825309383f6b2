#include "analysis/alias.h"

#include <algorithm>

namespace shale::analysis {
namespace {

using namespace ir;

// An index as `base + offset`. A constant index has no base.
struct Sum {
  Value base;
  u64 offset = 0;
};

Sum as_sum(const Module& module, const Function& function, Value index, bool by_offsets) {
  if (module.is(index, GlobalKind::Scalar)) return {{}, module[index].bits};
  if (by_offsets && index.is_local() && function[index].op == Op::IAdd) {
    const Inst& sum = function[index];
    for (u32 side = 0; side < 2; ++side) {
      if (module.is(sum[side], GlobalKind::Scalar)) return {sum[1 - side], module[sum[side]].bits};
    }
  }
  return {index};
}

// The application may bind the same buffer to several elements of such an array.
bool is_array_of_buffers(const Module& module, Value root) {
  if (!root.is_global()) return false;
  const Type pointer = module.types[module[root].type];
  return pointer.storage() == spv::StorageClass::StorageBuffer &&
         module.types[pointer.element].is_array();
}

}  // namespace

Overlap overlap(const Module& module, const Function& function, const Place& a, const Place& b,
                bool by_offsets) {
  if (a.root != b.root) return Overlap::Maybe;
  bool is_certain = true;
  for (size_t i = 0; i < std::min(a.path.size(), b.path.size()); ++i) {
    if (a.path[i] == b.path[i]) continue;
    const Sum first = as_sum(module, function, a.path[i], by_offsets),
              second = as_sum(module, function, b.path[i], by_offsets);
    if (first.base == second.base && first.offset == second.offset) continue;
    if (i == 0 && is_array_of_buffers(module, a.root)) return Overlap::Maybe;
    if (first.base == second.base) return Overlap::Disjoint;
    is_certain = false;
  }
  return !is_certain                      ? Overlap::Maybe
         : a.path.size() == b.path.size() ? Overlap::Equal
         : a.path.size() < b.path.size()  ? Overlap::Contains
                                          : Overlap::Within;
}

std::vector<bool> escaping_variables(const Function& function) {
  std::vector<bool> escapes(function.size());
  for (const Inst& inst : function.insts) {
    if (has_role(inst.op, role::kPureArithmetic) || inst.op == Op::AccessChain ||
        inst.op == Op::Load)
      continue;
    for (const Value operand : inst.operands().subspan(inst.op == Op::Store ? 1 : 0)) {
      const Value root = root_of(function, operand);
      if (root.is_local() && function[root].op == Op::Variable) escapes[root.index()] = true;
    }
  }
  return escapes;
}

}  // namespace shale::analysis
