// OpenGL's atomic counters: their offsets, and their functions.
#include <string_view>

#include "base/name_table.h"
#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

struct CounterRow {
  std::string_view name;
  Op op;
  u32 operands;
};

constexpr CounterRow kCounterRows[] = {
    {"atomicCounter", Op::AtomicLoad, 0},
    {"atomicCounterIncrement", Op::AtomicIIncrement, 0},
    {"atomicCounterDecrement", Op::AtomicIDecrement, 0},
    {"atomicCounterAdd", Op::AtomicIAdd, 1},
    {"atomicCounterSubtract", Op::AtomicISub, 1},
    {"atomicCounterMin", Op::AtomicUMin, 1},
    {"atomicCounterMax", Op::AtomicUMax, 1},
    {"atomicCounterAnd", Op::AtomicAnd, 1},
    {"atomicCounterOr", Op::AtomicOr, 1},
    {"atomicCounterXor", Op::AtomicXor, 1},
    {"atomicCounterExchange", Op::AtomicExchange, 1},
    {"atomicCounterCompSwap", Op::AtomicCompareExchange, 2},
};
constexpr NameTable kCounterTable(kCounterRows);

constexpr u32 kMostBufferBytes = 1 << 16;

}  // namespace

void place_counter(const TypeTable& types, ShaderInterface& shader, Qualifiers& qualifiers,
                   TypeId type, Loc loc) {
  LayoutSet& layout = *types.env.arena.make<LayoutSet>() = *qualifiers.layout;
  qualifiers.layout = &layout;
  allow_layout(types.env, layout, keys(Key::Binding, Key::Offset), "an atomic counter");
  if (!layout.has(Key::Binding))
    types.env.error(loc, "an atomic counter needs 'layout(binding = N)'");
  if (is_relaxed(qualifiers.precision)) types.env.error(loc, "an atomic counter must be highp");
  const u32 offset = layout.get(Key::Offset, shader.next_counter_offset(layout[Key::Binding]));
  const u64 end = offset + (type == TypeId::None ? 0 : u64{types[type].leaves} * kCounterBytes);
  if (offset % kCounterBytes != 0 || end > kMostBufferBytes)
    return types.env.error({loc, DiagnosticId::Interface},
                           "a counter's offset must be a multiple of {}, and under {}",
                           kCounterBytes, kMostBufferBytes);
  layout.set(Key::Offset, offset);
  shader.set_next_counter_offset(layout[Key::Binding], static_cast<u32>(end));
  for (const Variable* other : shader.globals()) {
    const LayoutSet& others = *other->qualifiers.layout;
    if (is_counter(types[types.without_arrays(other->type)]) && end != offset &&
        others[Key::Binding] == layout[Key::Binding] && others[Key::Offset] < end &&
        offset < others[Key::Offset] + types[other->type].leaves * kCounterBytes)
      types.env.error({loc, DiagnosticId::Interface}, "this counter overlaps '{}'", other->name);
  }
}

Expr* call_counter_function(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc) {
  const bool has_vendor = name.ends_with("ARB");
  const CounterRow* row = kCounterTable.find(name.substr(0, name.size() - (has_vendor ? 3 : 0)));
  if (row == nullptr || (has_vendor && row->operands == 0)) return nullptr;
  if (!builder.env.require(row->operands == 0 ? kAtomicCounters
                           : has_vendor       ? with(ARB_shader_atomic_counter_ops)
                                              : since(460, kNever),
                           loc, name))
    return builder.poison();
  ExpectedCall call(builder, name, arguments, loc);
  if (arguments.empty() || !is_counter(builder.types.of(arguments[0]))) return call.refuse();
  ExprVector data;
  for (u32 i = 0; i < row->operands; ++i) data.push_back(call.take(ir::kUint));
  if (!call.finish()) return builder.poison();
  Expr* counter = address_of(builder, arguments[0]);
  if (row->op != Op::AtomicIIncrement && row->op != Op::AtomicIDecrement)
    return atomic(builder, row->op, ir::kUint, counter, data, loc);
  Expr* before = builder.operation(
      row->op, ir::kUint, loc,
      {counter, builder.make(ExprKind::DeviceScope, ir::kUint, loc, {}), builder.uint_constant(0)});
  // atomicCounterDecrement is the only one of these functions that gives the new value.
  return row->op == Op::AtomicIDecrement
             ? builder.operation(Op::ISub, ir::kUint, loc, {before, builder.uint_constant(1)})
             : before;
}

}  // namespace shale::glsl
