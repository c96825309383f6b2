#include "front/hlsl/builtins/inline_spirv.h"

#include <algorithm>

#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {
namespace {

void add_literal(Context& context, const TypedExpr& given, ValueVector& words) {
  const TypedExpr term = concrete(context, given);
  if (!Context::is_constant(term) || !term.type->is_arithmetic() || term.type->size() != 1)
    context.fail(term.loc, "a SPIR-V literal must be a constant scalar");
  const u64 bits = context.module[term.node->value].bits;
  words.push_back(context.module.literal(static_cast<u32>(bits)));
  if (bit_width(scalar_of(term.type->base)) == 64)
    words.push_back(context.module.literal(static_cast<u32>(bits >> 32)));
}

Value constant_id(Context& context, const TypedExpr& given) {
  const TypedExpr term = concrete(context, given);
  if (!term.node->is(ExprKind::Constant)) context.fail(term.loc, "this operand must be a constant");
  return term.node->value;
}

// An integer or a float that the IR has is that type, so that it can have constants.
ir::TypeId scalar_or_raw_type(ir::Module& module, u32 opcode, Values operands) {
  const bool is_int = opcode == traits(Op::TypeInt).number && operands.size() == 2;
  const bool is_real = opcode == traits(Op::TypeFloat).number && operands.size() == 1;
  if ((is_int || is_real) && std::ranges::all_of(operands, &Value::is_literal)) {
    for (const Scalar scalar :
         {Scalar::I8, Scalar::U8, Scalar::I16, Scalar::U16, Scalar::I32, Scalar::U32, Scalar::I64,
          Scalar::U64, Scalar::F16, Scalar::F32, Scalar::F64}) {
      if (bit_width(scalar) == module.number_of(operands[0]) && is_float(scalar) == is_real &&
          (is_real || is_signed(scalar) == (module.number_of(operands[1]) != 0)))
        return ir::numeric_type(scalar);
    }
  }
  return module.types.raw_type(opcode, operands);
}

bool is_requirement(const Attribute& attribute) {
  return attribute.name == "vk::ext_capability" || attribute.name == "vk::ext_extension";
}

void note_attributes(Context& context, const Attribute* attributes) {
  for (const Attribute* given = attributes; given != nullptr; given = given->next) {
    if (!is_requirement(*given)) continue;
    context.raw_requirements.emplace_back(context.function, given);
    return;
  }
}

void note_fields(Context& context, const Type* type, std::vector<const Type*>& seen) {
  type = type->without_arrays();
  if (!type->is(Kind::Struct) ||
      !holds(type, [](const Type* leaf) { return leaf->is(ObjectKind::Spirv); }) ||
      std::ranges::count(seen, type) != 0)
    return;
  seen.push_back(type);
  for (const Field& field : type->record->fields) {
    note_attributes(context, field.attributes);
    note_fields(context, field.type, seen);
  }
}

// SPIR-V declares constants outside of functions, so these instructions make one. The node is null
// for any other.
TypedExpr raw_constant(Context& context, const Function& function, u32 opcode, TypedExprs arguments,
                       Loc loc) {
  const std::optional<Op> op = find_op(OpOrigin::Core, opcode);
  if (!op || opcode < traits(Op::ConstantTrue).number || opcode > traits(Op::SpecConstantOp).number)
    return {};
  const Type* type = function.declared.type->plain;
  ir::Module& module = context.module;
  const ir::Type shape = module.types[type->ir];
  if (op == Op::ConstantNull) return context.constant(module.zero(type->ir), type, loc);
  if ((op == Op::ConstantTrue || op == Op::ConstantFalse) && type->ir == ir::kBool)
    return context.constant(module.boolean(op == Op::ConstantTrue), type, loc);
  ValueVector operands;
  if (op == Op::Constant && shape.is(ir::TypeKind::Scalar) && type->ir != ir::kBool) {
    for (const TypedExpr& argument : arguments) add_literal(context, argument, operands);
    const u32 width = bit_width(shape.scalar);
    if (operands.size() != (width + 31) / 32)
      context.fail(loc, "a constant of {} bits takes {} words", width, (width + 31) / 32);
    const u64 high = operands.size() > 1 ? u64{module.number_of(operands[1])} << 32 : 0;
    return context.constant(module.scalar(shape.scalar, high | module.number_of(operands[0])), type,
                            loc);
  }
  if (op == Op::ConstantComposite && shape.is(ir::TypeKind::Vector) &&
      arguments.size() == shape.count && std::ranges::all_of(arguments, [&](const TypedExpr& part) {
        return Context::is_constant(part) && part.type->ir == shape.element;
      })) {
    for (const TypedExpr& part : arguments) operands.push_back(part.node->value);
    return context.constant(module.composite(type->ir, operands), type, loc);
  }
  context.fail(loc, "Op{} is not supported for '{}' with these operands", grammar_of(*op).name(),
               name_of(type));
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
  return scalar_or_raw_type(module, opcode, values);
}

const Type* defined_type(Context& context, const ObjectInfo& object, const Function& definer,
                         TypedExprs arguments) {
  const Attribute& definition = *definer.declared.attribute("vk::ext_type_def");
  ValueVector operands;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].node == nullptr) {
      operands.push_back(context.module.type_name(arguments[i].type->ir));
    } else if (definer.inputs[i].attribute("vk::ext_literal") != nullptr) {
      add_literal(context, arguments[i], operands);
    } else {
      operands.push_back(constant_id(context, arguments[i]));
    }
  }
  Type type;
  type.kind = Kind::Object;
  type.object = &object;
  type.number = context.number_in(definition);
  type.ir = scalar_or_raw_type(context.module, context.number_in(definition, 1), operands);
  return context.types.intern(type);
}

void add_raw_decorations(Context& context, const Declared& declared,
                         std::vector<ir::Decoration>& to) {
  for (const Attribute* given = declared.attributes; given != nullptr; given = given->next) {
    if (!given->name.starts_with("vk::ext_decorate")) continue;
    context.module.has_inline_spirv = true;
    const spv::Decoration kind{context.number_in(*given)};
    ValueVector operands;
    for (u32 i = 1; i < given->arguments.size(); ++i) {
      if (given->name.ends_with("_string")) {
        operands.push_back(context.module.string(context.string_in(*given, i)));
      } else if (given->name.ends_with("_id")) {
        operands.push_back(constant_id(context, given->arguments[i]));
      } else {
        // Each is one word, whatever its type.
        ValueVector words;
        add_literal(context, given->arguments[i], words);
        operands.push_back(words[0]);
      }
    }
    to.push_back({kind, context.module.keep(operands)});
  }
}

void decorate_members(Context& context, const Record& record) {
  for (const Field& field : record.fields) {
    // Those of a stage's input or output go on its variable.
    if (field.attributes == nullptr || !field.semantic.empty()) continue;
    std::vector<ir::Decoration> decorations;
    {
      const Changed unused(context.module.has_inline_spirv, false);
      add_raw_decorations(context, field, decorations);
    }
    // SPIR-V has these for variables only.
    std::erase_if(decorations, [](const ir::Decoration& decoration) {
      return decoration.kind == spv::Decoration::AliasedPointer ||
             decoration.kind == spv::Decoration::RestrictPointer;
    });
    std::ranges::copy(
        decorations,
        std::back_inserter(
            context.module.types.struct_of(record.type->ir).members[field.member].decorations));
  }
}

void note_raw_requirements(Context& context, const Declared& declared) {
  note_attributes(context, declared.attributes);
  std::vector<const Type*> seen;
  note_fields(context, declared.type, seen);
  if (!seen.empty() || declared.type->without_arrays()->is(ObjectKind::Spirv))
    note_inline_spirv(context);
}

void note_inline_spirv(Context& context) {
  context.raw_requirements.emplace_back(context.function, nullptr);
}

void add_reached_requirements(Context& context) {
  for (const auto& [function, attributes] : context.raw_requirements) {
    if (function != nullptr && function->visit == 0) continue;
    context.module.has_inline_spirv = true;
    add_raw_requirements(context, attributes);
  }
}

void add_raw_requirements(Context& context, const Attribute* attributes) {
  for (const Attribute* given = attributes; given != nullptr; given = given->next) {
    if (is_requirement(*given)) context.module.has_inline_spirv = true;
    if (given->name == "vk::ext_capability" &&
        context.number_in(*given) == raw(spv::Capability::VulkanMemoryModel))
      context.module.vulkan_memory_model = true;
    if (given->name == "vk::ext_capability")
      context.require(spv::Capability{context.number_in(*given)});
    if (given->name == "vk::ext_extension")
      context.module.extensions.push_back(context.string_in(*given));
  }
}

ir::ExecutionMode raw_mode(Context& context, TypedExprs arguments, bool takes_ids, Loc loc) {
  if (arguments.empty()) context.fail(loc, "the number of an execution mode is missing");
  const u32 kind = context.unsigned_value(arguments[0], "an execution mode");
  if (find_enumerant(spv::OperandKind::ExecutionMode, kind) == nullptr)
    context.fail(arguments[0].loc, "SPIR-V has no execution mode {}", kind);
  context.module.has_inline_spirv = true;
  ValueVector operands;
  for (const TypedExpr& argument : arguments.subspan(1))
    takes_ids ? operands.push_back(constant_id(context, argument))
              : add_literal(context, argument, operands);
  return {spv::ExecutionMode{kind}, context.module.keep(operands)};
}

TypedExpr call_instruction(Context& context, const Function& function, TypedExprs arguments,
                           Loc loc) {
  const Attribute& instruction = *function.declared.attribute("vk::ext_instruction");
  const std::string_view set =
      instruction.arguments.size() > 1 ? context.string_in(instruction, 1) : "";
  note_raw_requirements(context, function.declared);
  if (set.empty()) {
    const TypedExpr constant =
        raw_constant(context, function, context.number_in(instruction), arguments, loc);
    if (constant.node != nullptr) return constant;
  }
  const Type* word = context.types.uint;
  TypedExprVector operands;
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
  const Op op = set.empty() ? Op::Raw : Op::RawExtended;
  return context.expand(function.declared.type->plain, loc, operands, Does::Write,
                        [=](Emitter& e, Values in) {
                          e.module.has_inline_spirv = true;
                          return e.builder.emit(op, e.expr.type, in);
                        });
}

TypedExpr call_without_body(Context& context, const Function& function, Loc loc) {
  if (function.declared.attribute("vk::ext_type_def") != nullptr) {
    note_raw_requirements(context, function.declared);
    return context.nothing(loc);
  }
  // Its operand is a type, which vk::ext_instruction cannot spell.
  if (function.name != "__builtin_spv_CooperativeMatrixLengthKHR" ||
      function.template_arguments.size() != 1)
    return {};
  return context.expand(
      context.types.uint, loc, {}, Does::Vary,
      [matrix = function.template_arguments[0]->unqualified()](Emitter& e, Values) {
        const Value opcode = e.module.literal(traits(Op::CooperativeMatrixLengthKHR).number);
        return e.builder.emit(Op::Raw, ir::kUint, {opcode, e.module.type_name(matrix->ir)});
      });
}

}  // namespace shale::hlsl
