#include "front/glsl/check/inline_spirv.h"

#include "front/common/recovery.h"

namespace shale::glsl {
namespace {

ir::ValueVector raw_operands(TypeTable& types, Exprs arguments, RawOperands form) {
  ir::Module& module = types.module;
  ir::ValueVector operands;
  for (const Expr* argument : arguments) {
    if (failed(argument)) continue;
    if (!argument->is(ExprKind::Constant) ||
        (argument->type == TypeId::String) != (form == kRawStrings)) {
      types.env.error(argument->loc, "this operand must be a {}",
                      form == kRawStrings ? "string" : "constant expression");
    } else if (form == kRawLiterals && module.is(argument->value, ir::GlobalKind::Scalar)) {
      operands.push_back(module.literal(static_cast<u32>(module[argument->value].bits)));
    } else {
      operands.push_back(argument->value);
    }
  }
  return operands;
}

u32 raw_number(const ExprBuilder& builder, const RawArguments& arguments, Loc loc) {
  if (!arguments.positional.empty())
    return static_cast<u32>(
        builder.integer_value(arguments.positional[0], "this number").value_or(0));
  builder.env.error(loc, "expected the number of a SPIR-V enumerant");
  throw front::Abandoned{};
}

}  // namespace

void add_raw_requirement(ExprBuilder& builder, bool is_extension, const Expr* item) {
  if (!is_extension) {
    builder.module.capabilities.push_back(
        static_cast<u32>(builder.integer_value(item, "a capability").value_or(1)));
  } else if (item->type == TypeId::String && item->is(ExprKind::Constant)) {
    builder.module.extensions.push_back(builder.module.text_of(item->value));
  } else {
    builder.env.error(item->loc, "the name of an extension must be a string");
  }
}

void set_raw_argument(const ExprBuilder& builder, RawArguments& arguments, std::string_view name,
                      const Expr* value, Loc loc) {
  if (name == "id") {
    arguments.id = static_cast<u32>(builder.integer_value(value, "'id'").value_or(0));
  } else if (name == "set" && value->type == TypeId::String && value->is(ExprKind::Constant)) {
    arguments.set = value->value;
  } else {
    builder.env.error(
        loc, "expected 'extensions = [...]', 'capabilities = [...]', 'set = \"...\"' or 'id = N'");
  }
}

void add_raw_qualifier(ExprBuilder& builder, Qualifiers& qualifiers, Word word,
                       const RawArguments& arguments, Loc loc) {
  builder.module.has_inline_spirv = true;
  if (word.keyword == Keyword::SpirvInstruction) {
    if (!arguments.id || (!arguments.set && *arguments.id > 0xFFFF))
      builder.env.error(loc, "a spirv_instruction needs an opcode as its 'id'");
    qualifiers.instruction =
        &(*builder.env.arena.make<RawInstruction>() = {arguments.set, arguments.id.value_or(0)});
  } else if (word.keyword == Keyword::SpirvStorageClass) {
    qualifiers.storage = Storage::Raw;
    qualifiers.raw_storage = spv::StorageClass{raw_number(builder, arguments, loc)};
  } else {
    RawDecoration& added = *builder.env.arena.make<RawDecoration>() = {
        {spv::Decoration{raw_number(builder, arguments, loc)}, {}},
        nullptr,
        qualifiers.decorations};
    const Exprs rest = Exprs(arguments.positional).subspan(1);
    if (word.value == kRawIds && rest.size() == 1 && rest[0]->is(ExprKind::Variable) &&
        rest[0]->variable->is_global) {
      added.variable = rest[0]->variable;
    } else {
      added.decoration.operands = builder.module.keep(
          raw_operands(builder.types, rest, static_cast<RawOperands>(word.value)));
    }
    qualifiers.decorations = &added;
  }
}

void add_raw_execution_mode(ExprBuilder& builder, ShaderInterface& shader, RawOperands form,
                            const RawArguments& arguments, Loc loc) {
  builder.module.has_inline_spirv = true;
  const spv::ExecutionMode mode{raw_number(builder, arguments, loc)};
  shader.stage().modes.push_back(
      {mode, builder.module.keep(
                 raw_operands(builder.types, Exprs(arguments.positional).subspan(1), form))});
}

TypeId make_raw_type(TypeTable& types, const RawArguments& arguments, Loc loc) {
  types.module.has_inline_spirv = true;
  if (!arguments.id || *arguments.id > 0xFFFF) {
    types.env.error(loc, "a spirv_type needs an opcode as its 'id'");
    return TypeId::None;
  }
  return types.module.types.raw_type(*arguments.id,
                                     raw_operands(types, arguments.positional, kRawLiterals));
}

}  // namespace shale::glsl
