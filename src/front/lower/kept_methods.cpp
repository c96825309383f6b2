#include "front/lower/kept_methods.h"

#include <algorithm>

#include "analysis/call_graph.h"

namespace shale::lower {
namespace {

bool can_pass_addresses(const ir::Module& module, const ir::Function& caller,
                        const ir::Inst& call) {
  const ir::Function& callee = module.functions[call[0].index()];
  const auto arguments = call.operands().subspan(1);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ir::Value argument = arguments[i];
    const ir::TypeId type = callee.insts[i].type;
    if (module.type_of(caller, argument) != type) return false;
    if (!module.types[type].is(ir::TypeKind::Pointer) ||
        module.types[type].storage() == spv::StorageClass::PhysicalStorageBuffer)
      continue;
    // SPIR-V assumes that two pointer parameters do not alias.
    if (!argument.is_local() || std::ranges::count(arguments, argument) != 1) return false;
    // Once the caller is inlined, its parameter may stand for any address.
    const Op op = caller[argument].op;
    if (op != Op::Variable && (op != Op::FunctionParameter || caller.must_inline)) return false;
  }
  return true;
}

}  // namespace

void keep_methods_of_locals(ir::Module& module, const std::vector<bool>& is_candidate) {
  std::vector<bool> can_stay = is_candidate;
  // Callers come first, so each function is settled before its own calls are looked at.
  std::vector<u32> order = analysis::callees_first(module);
  std::ranges::reverse(order);
  for (const u32 index : order) {
    ir::Function& function = module.functions[index];
    if (can_stay[index]) function.must_inline = false;
    for (const ir::Inst& inst : function.insts) {
      if (inst.op == Op::Call && can_stay[inst[0].index()])
        can_stay[inst[0].index()] = can_pass_addresses(module, function, inst);
    }
  }
}

}  // namespace shale::lower
