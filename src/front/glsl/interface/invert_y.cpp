// Negates gl_Position.y wherever a vertex leaves the shader, however the shader wrote it.
#include <algorithm>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/interface/interface.h"
#include "ir/copier.h"

namespace shale::glsl {
namespace {

struct PositionOutput {
  ir::Value block;
  ir::Value member;
};

std::optional<PositionOutput> find_written_position(Context& context) {
  for (const Variable* global : context.globals) {
    if (global->qualifiers.storage != Storage::Out || !global->is_block || !global->written)
      continue;
    const std::span<Field> fields = context.fields_of(context.types.without_arrays(global->type));
    for (u32 i = 0; i < fields.size(); ++i) {
      if (fields[i].built_in != nullptr && fields[i].built_in->built_in == spv::BuiltIn::Position)
        return PositionOutput{global->value, context.module.int32(i)};
    }
  }
  return std::nullopt;
}

void negate_y_before(ir::Module& module, ir::Function& function, PositionOutput position,
                     List<Op> ops) {
  const auto hands_on = [&](const ir::Inst& inst) { return std::ranges::count(ops, inst.op) != 0; };
  if (std::ranges::none_of(function.insts, hands_on)) return;
  ir::Function result = function.blank();
  ir::Builder builder(module, result, ir::Builder::Mode::AsWritten);
  ir::Copier copier(builder, function);
  for (u32 at = 0; at < function.size();) {
    const ir::Inst& inst = function.insts[at];
    if (!hands_on(inst)) {
      at = copier.copy(at);
      continue;
    }
    builder.set_loc(inst.loc);
    const ir::Value place = builder.access_chain(position.block, {position.member});
    const ir::Value given = builder.load(place);
    const ir::Value y = builder.emit(Op::FNegate, ir::kFloat, {builder.extract(given, 1)});
    builder.store(place, builder.emit(Op::CompositeInsert, builder.type_of(given),
                                      {y, given, ir::Value::literal(1)}));
    at = copier.copy(at);
    // Outputs are undefined now, yet shaders change a part of the position and emit it again.
    if (inst.op != Op::Return) builder.store(place, given);
  }
  function = std::move(result);
}

}  // namespace

void invert_y(Context& context, u32 entry_function) {
  ir::Module& module = context.module;
  const std::optional<PositionOutput> position = find_written_position(context);
  if (position && context.language.in(stages::kVert | stages::kTese))
    negate_y_before(module, module.functions[entry_function], *position, {Op::Return});
  if (!position || !context.language.in(stages::kGeom)) return;
  for (ir::Function& function : module.functions)
    negate_y_before(module, function, *position, {Op::EmitVertex, Op::EmitStreamVertex});
}

}  // namespace shale::glsl
