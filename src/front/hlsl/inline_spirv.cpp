#include "front/hlsl/inline_spirv.h"

#include <algorithm>

#include "front/hlsl/expressions.h"

namespace shale::hlsl {
namespace {

void add_literal(Context& context, const Term& given, ValueVector& words) {
  const Term term = concrete(context, given);
  if (!Context::is_constant(term) || !term.type->is_arithmetic() || term.type->size() != 1)
    context.fail(term.loc, "a SPIR-V literal must be a constant scalar");
  const u64 bits = context.module[term.node->value].bits;
  words.push_back(context.module.literal(static_cast<u32>(bits)));
  if (bit_width(scalar_of(term.type->base)) == 64)
    words.push_back(context.module.literal(static_cast<u32>(bits >> 32)));
}

Value constant_id(Context& context, const Term& given) {
  const Term term = concrete(context, given);
  if (!term.node->is(ExprKind::Constant)) context.fail(term.loc, "this operand must be a constant");
  return term.node->value;
}

}  // namespace

ir::TypeId raw_type(Context& context, u32 opcode, TypeList operands, Loc loc) {
  ir::Module& module = context.module;
  ValueVector values;
  for (const Type* operand : operands) {
    if (operand->is(ObjectKind::Literal)) {
      values.push_back(module.literal(operand->length()));
    } else if (operand->is(Kind::Constant)) {
      values.push_back(
          module.scalar(scalar_of(operand->element->base), static_cast<u64>(operand->number)));
    } else if (operand->is_resource()) {
      Declared unnamed;
      unnamed.loc = loc;
      values.push_back(
          module.type_name(module.types[context.resources.pointer_type(operand, unnamed)].element));
    } else {
      values.push_back(module.type_name(operand->ir));
    }
  }
  return module.types.raw_type(opcode, values);
}

void add_raw_decorations(Context& context, const Declared& declared,
                         std::vector<ir::Decoration>& to) {
  for (const Attribute* given = declared.attributes; given != nullptr; given = given->next) {
    if (!given->name.starts_with("vk::ext_decorate")) continue;
    const spv::Decoration kind{context.number_in(*given)};
    ValueVector operands;
    for (u32 i = 1; i < given->arguments.size(); ++i) {
      if (given->name.ends_with("_string")) {
        operands.push_back(context.module.string(context.string_in(*given, i)));
      } else if (given->name.ends_with("_id")) {
        operands.push_back(constant_id(context, given->arguments[i]));
      } else {
        add_literal(context, given->arguments[i], operands);
      }
    }
    to.push_back({kind, context.module.keep(operands)});
  }
}

void add_raw_requirements(Context& context, const Attribute* attributes) {
  for (const Attribute* given = attributes; given != nullptr; given = given->next) {
    if (given->name == "vk::ext_capability")
      context.require(spv::Capability{context.number_in(*given)});
    if (given->name == "vk::ext_extension")
      context.module.extensions.push_back(context.string_in(*given));
  }
}

ir::ExecutionMode raw_mode(Context& context, Terms arguments, bool takes_ids, Loc loc) {
  if (arguments.empty()) context.fail(loc, "the number of an execution mode is missing");
  const u32 kind = context.unsigned_value(arguments[0], "an execution mode");
  if (find_enumerant(spv::OperandKind::ExecutionMode, kind) == nullptr)
    context.fail(arguments[0].loc, "SPIR-V has no execution mode {}", kind);
  ValueVector operands;
  for (const Term& argument : arguments.subspan(1))
    takes_ids ? operands.push_back(constant_id(context, argument))
              : add_literal(context, argument, operands);
  return {spv::ExecutionMode{kind}, context.module.keep(operands)};
}

Term call_instruction(Context& context, const Function& function, Terms arguments, Loc loc) {
  const Attribute& instruction = *function.declared.attribute("vk::ext_instruction");
  const std::string_view set =
      instruction.arguments.size() > 1 ? context.string_in(instruction, 1) : "";
  const Type* word = context.types.uint;
  TermVector operands;
  if (!set.empty())
    operands.push_back(context.constant(context.module.string(set), context.types.string, loc));
  operands.push_back(
      context.constant(context.module.literal(context.number_in(instruction)), word, loc));
  for (u32 i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = function.inputs[i];
    if (parameter.attribute("vk::ext_literal") != nullptr) {
      ValueVector words;
      add_literal(context, arguments[i], words);
      for (const Value literal : words) operands.push_back(context.constant(literal, word, loc));
    } else if (parameter.attribute("vk::ext_reference") != nullptr ||
               parameter.has(modifier::kOut)) {
      if (arguments[i].access == Access::Value)
        context.fail(arguments[i].loc, "a vk::ext_reference takes a variable of the type '{}'",
                     name_of(parameter.type));
      if (arguments[i].type->is_resource()) {
        operands.push_back(context.resources.pointer_to(arguments[i]));
        continue;
      }
      if (arguments[i].access == Access::Writable)
        require_writable(context, arguments[i], function.name);
      operands.push_back(context.address_of(arguments[i]));
    } else if (arguments[i].type->is_resource()) {
      operands.push_back(
          dereference(context, context.resources.pointer_to(arguments[i]), word, Access::Value));
    } else {
      operands.push_back(arguments[i]);
    }
  }
  const Attribute* attributes = function.declared.attributes;
  const Op op = set.empty() ? Op::Raw : Op::RawExtended;
  return context.expand(function.declared.type->plain, loc, operands, Does::Write,
                        [=](Emitter& e, Values in) {
                          add_raw_requirements(e.context, attributes);
                          return e.builder.emit(op, e.expr.type, in);
                        });
}

}  // namespace shale::hlsl
