#include "bridge/spirv_cross/webgl_limits.h"

#include <algorithm>

#include "analysis/call_graph.h"
#include "ir/properties.h"

namespace shale::cross {
namespace {

class WebGlCheck {
 public:
  WebGlCheck(const ir::Module& module, const ir::Function& function)
      : module_(module), function_(function), stores_(function.size()), is_index_(function.size()) {
    for (const ir::Inst& inst : function.insts) {
      if (inst.op == Op::Store && inst[0].is_local()) ++stores_[inst[0].index()];
    }
  }

  bool passes() {
    for (u32 at = 0; at < function_.size(); ++at) {
      const ir::Inst& inst = function_.insts[at];
      if (inst.op == Op::Loop && !find_counter(at)) return false;
      if (inst.op == Op::AccessChain && !may_have_any_index(inst[0]) &&
          !are_indices(inst.operands().subspan(1)))
        return false;
      if ((inst.op == Op::VectorExtractDynamic || inst.op == Op::VectorInsertDynamic) &&
          !are_indices(inst.operands().last(1)))
        return false;
      if (inst.op == Op::Load || (!ir::is_marker(inst.op) && inst.op != Op::Variable &&
                                  inst.count != 0 && traits(inst.op).effect == Effect::Pure))
        is_index_[at] = are_indices(inst.operands());
    }
    return true;
  }

 private:
  bool are_indices(ir::Values values) const {
    return std::ranges::all_of(values, [&](ir::Value value) {
      return value.is_local() ? is_index_[value.index()]
                              : value.is_literal() || module_.is_constant(value);
    });
  }

  bool may_have_any_index(ir::Value variable) const {
    const ir::Type pointer = module_.types[module_.type_of(function_, variable)];
    return module_.entry_points[0].model == spv::ExecutionModel::Vertex &&
           pointer.storage() == spv::StorageClass::UniformConstant &&
           !module_.types[pointer.element].has(ir::holds::kDescriptor);
  }

  // Looks for `for (counter = constant; counter < constant; counter += constant)`.
  bool find_counter(u32 loop) {
    const u32 continuing = function_.insts[loop].link();
    if (loop < 2 || function_.insts[continuing].link() != continuing + 5) return false;
    const ir::Inst &start = function_.insts[loop - 1], &step = function_.insts[continuing + 3];
    if (start.op != Op::Store || step.op != Op::Store || start[0] != step[0] ||
        start[0] != ir::Value::local(loop - 2) || !module_.is_constant(start[1]) ||
        stores_[loop - 2] != 2)
      return false;
    const auto reads_counter_with_constant = [&](u32 load) {
      const ir::Inst& use = function_.insts[load + 1];
      return function_.insts[load].op == Op::Load && function_.insts[load][0] == start[0] &&
             use.count == 2 && use[0] == ir::Value::local(load) && module_.is_constant(use[1]);
    };
    is_index_[loop - 2] = true;
    return reads_counter_with_constant(loop + 1) && function_.insts[loop + 3].op == Op::If &&
           reads_counter_with_constant(continuing + 1);
  }

  const ir::Module& module_;
  const ir::Function& function_;
  std::vector<u32> stores_;     // by variable
  std::vector<bool> is_index_;  // a value that is allowed as an index, or a loop counter
};

}  // namespace

bool is_within_webgl1_limits(const ir::Module& module) {
  return std::ranges::all_of(analysis::callees_first(module), [&](u32 index) {
    return WebGlCheck(module, module.functions[index]).passes();
  });
}

}  // namespace shale::cross
