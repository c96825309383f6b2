// The short passes of for_source.h.
#include <algorithm>

#include "analysis/call_graph.h"
#include "ir/copier.h"
#include "ir/marks.h"
#include "legalize/source/for_source.h"

namespace shale::legalize::source {
namespace {

using namespace ir;

// Copies the function, but calls `rewrite` for each instruction that `wanted` accepts.
template <class Wanted, class Rewrite>
void rewrite_instructions(Module& module, Function& function, Wanted wanted, Rewrite rewrite) {
  if (std::ranges::none_of(function.insts, wanted)) return;
  Function result = function.blank();
  Builder builder(module, result, Builder::Mode::AsWritten);
  Copier copier(builder, function);
  for (u32 at = 0; at < function.size();) {
    if (!wanted(function.insts[at])) {
      at = copier.copy(at);
      continue;
    }
    builder.set_loc(function.insts[at].loc);
    rewrite(builder, copier, at);
    at = copier.after(at);
  }
  function = std::move(result);
}

}  // namespace

void zero_variables(Module& module) {
  const auto can_be_zero = [&](TypeId pointer) {
    return !module.types[module.types[pointer].element].has(holds::kOpaque | holds::kRuntimeArray);
  };
  for (Declaration& variable : module.declarations) {
    const TypeId id = module[variable.value].type;
    const Type pointer = module.types[id];
    if (pointer.is(TypeKind::Pointer) && pointer.storage() == spv::StorageClass::Private &&
        !variable.initializer && can_be_zero(id))
      variable.initializer = module.zero(pointer.element);
  }
  for (Function& function : module.functions) {
    for (Inst& inst : function.insts) {
      if (inst.op == Op::ReturnValue && module.is(inst[0], GlobalKind::Undef))
        inst.operands()[0] = module.zero(function.result);
    }
    rewrite_instructions(
        module, function,
        [&](const Inst& inst) { return inst.op == Op::Variable && can_be_zero(inst.type); },
        [&](Builder& builder, Copier& copier, u32 at) {
          copier.copy(at);
          const Inst& next = function.insts[at + 1];
          if (next.op != Op::Store || next[0] != Value::local(at))
            builder.store(copier[Value::local(at)],
                          module.zero(module.types[function.insts[at].type].element));
        });
  }
}

void match_shift_widths(Module& module, Function& function) {
  const auto scalar_of = [&](Value value) {
    return module.types[module.type_of(function, value)].scalar;
  };
  rewrite_instructions(
      module, function,
      [&](const Inst& inst) {
        return (inst.op == Op::ShiftLeftLogical || inst.op == Op::ShiftRightLogical ||
                inst.op == Op::ShiftRightArithmetic) &&
               bit_width(scalar_of(inst[0])) != bit_width(scalar_of(inst[1]));
      },
      [&](Builder& builder, Copier& copier, u32 at) {
        const Inst& shift = function.insts[at];
        const TypeId amount_type =
            module.types.with_scalar(shift.type, with_sign(scalar_of(shift[0]), false));
        const Value amount = builder.emit(Op::UConvert, amount_type, {copier[shift[1]]});
        copier.bind(at,
                    builder.emit(shift.op, shift.type, {copier[shift[0]], amount}, shift.flags));
      });
}

void make_ray_queries_global(Module& module, Function& function) {
  rewrite_instructions(
      module, function,
      [&](const Inst& inst) {
        return inst.op == Op::Variable &&
               module.types.without_arrays(module.types[inst.type].element) == TypeId::RayQuery;
      },
      [&](Builder&, Copier& copier, u32 at) {
        const TypeId pointer = module.types.pointer(spv::StorageClass::Private,
                                                    module.types[function.insts[at].type].element);
        copier.bind(at, module.add_variable(pointer, "").value);
      });
}

void replace_out_of_range_indices(Module& module, Function& function) {
  for (Inst& chain : function.insts) {
    if (chain.op != Op::AccessChain) continue;
    TypeId id = module.types[module.type_of(function, chain[0])].element;
    for (Value& operand : chain.operands().subspan(1)) {
      const Type type = module.types[id];
      const i64 index = module.is(operand, GlobalKind::Scalar) ? module.integer_of(operand) : 0;
      const bool has_count = !type.is(TypeKind::RuntimeArray) &&
                             !type.is(TypeKind::CooperativeMatrix) &&
                             (!type.is_array() || module.is_constant(type.length()));
      if (index < 0 || (has_count && index >= type.count)) operand = module.int32(0);
      id = module.types.part(id, type.is(TypeKind::Struct) ? static_cast<u32>(index) : 0);
    }
  }
}

void use_per_sample_inputs(Module& module) {
  for (const EntryPoint& entry : module.entry_points) {
    const std::vector<bool> used = analysis::globals_used_by(module, entry);
    ValueVector inputs;
    for (const Declaration& variable : module.declarations) {
      const bool is_in_entry = module.entry_points.size() == 1
                                   ? variable.keep
                                   : std::ranges::count(entry.interface, variable.value) != 0;
      if (is_in_entry && !used[variable.value.index()] && runs_per_sample(module, variable))
        inputs.push_back(variable.value);
    }
    if (inputs.empty() || entry.model != spv::ExecutionModel::Fragment) continue;
    Function& function = module.functions[entry.function];
    Function result = function.blank();
    Builder builder(module, result, Builder::Mode::AsWritten);
    Copier copier(builder, function);
    for (const Value input : inputs) builder.load(input);
    for (u32 at = 0; at < function.size();) at = copier.copy(at);
    function = std::move(result);
  }
}

}  // namespace shale::legalize::source
