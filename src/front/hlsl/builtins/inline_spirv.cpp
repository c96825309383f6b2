#include "front/hlsl/builtins/inline_spirv.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "front/hlsl/builtins/emit/stages.h"
#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

constexpr IntrinsicOp kRawInstruction{"T ext_instruction(...)", Effects::Writes,
                                      emit::raw_instruction},
    kCooperativeMatrixLength{"uint cooperative_matrix_length()", Effects::Varies,
                             emit::cooperative_matrix_length};

// Appends a constant as SPIR-V literal words: two for 64 bits, and otherwise one.
void add_literal(ExprFactory& exprs, const TypedExpr& given, ValueVector& words) {
  const TypedExpr term = concrete(exprs, given);
  if (!is_constant(term) || !term.type->is_arithmetic() || term.type->size() != 1)
    exprs.fail(term.loc, "a SPIR-V literal must be a constant scalar");
  const u64 bits = exprs.module[term.node->value].bits;
  words.push_back(exprs.module.literal(static_cast<u32>(bits)));
  if (bit_width(scalar_of(term.type->base)) == 64)
    words.push_back(exprs.module.literal(static_cast<u32>(bits >> 32)));
}

Value constant_id(ExprFactory& exprs, const TypedExpr& given) {
  const TypedExpr term = concrete(exprs, given);
  if (!term.node->is(ExprKind::Constant)) exprs.fail(term.loc, "this operand must be a constant");
  return term.node->value;
}

// An OpTypeInt or OpTypeFloat that matches one of the IR's scalar types becomes that type, so that
// it can have constants.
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

// Records the attribute list from its first capability or extension onwards, if it has one.
void note_attributes(const CurrentFunction& function, ShaderInterface& interface,
                     const Attribute* attributes) {
  for (const Attribute* given = attributes; given != nullptr; given = given->next) {
    if (!is_requirement(*given)) continue;
    interface.raw_requirements.emplace_back(function.get(), given);
    return;
  }
}

// Records the requirements of the fields of `type`. Each struct that holds a raw type is visited
// once.
void note_fields(const CurrentFunction& function, ShaderInterface& interface, const Type* type,
                 std::vector<const Type*>& seen) {
  type = type->without_arrays();
  if (!type->is(Kind::Struct) ||
      !holds(type, [](const Type* leaf) { return leaf->is(ObjectKind::Spirv); }) ||
      std::ranges::count(seen, type) != 0)
    return;
  seen.push_back(type);
  for (const Field& field : type->record->fields) {
    note_attributes(function, interface, field.attributes);
    note_fields(function, interface, field.type, seen);
  }
}

// SPIR-V allows the constant instructions, such as OpConstant, only outside of functions, so a call
// of one becomes an IR constant. The result has no node if `opcode` is any other instruction.
TypedExpr raw_constant(ExprFactory& exprs, const Function& function, u32 opcode,
                       TypedExprs arguments, Loc loc) {
  const std::optional<Op> op = find_op(OpOrigin::Core, opcode);
  if (!op || opcode < traits(Op::ConstantTrue).number || opcode > traits(Op::SpecConstantOp).number)
    return {};
  const Type* type = function.declared.type->plain;
  ir::Module& module = exprs.module;
  const ir::Type shape = module.types[type->ir];
  if (op == Op::ConstantNull) return exprs.constant(module.zero(type->ir), type, loc);
  if ((op == Op::ConstantTrue || op == Op::ConstantFalse) && type->ir == ir::kBool)
    return exprs.constant(module.boolean(op == Op::ConstantTrue), type, loc);
  ValueVector operands;
  if (op == Op::Constant && shape.is(ir::TypeKind::Scalar) && type->ir != ir::kBool) {
    for (const TypedExpr& argument : arguments) add_literal(exprs, argument, operands);
    const u32 width = bit_width(shape.scalar);
    if (operands.size() != (width + 31) / 32)
      exprs.fail(loc, "a constant of {} bits takes {} words", width, (width + 31) / 32);
    const u64 high = operands.size() > 1 ? u64{module.number_of(operands[1])} << 32 : 0;
    return exprs.constant(module.scalar(shape.scalar, high | module.number_of(operands[0])), type,
                          loc);
  }
  if (op == Op::ConstantComposite && shape.is(ir::TypeKind::Vector) &&
      arguments.size() == shape.count && std::ranges::all_of(arguments, [&](const TypedExpr& part) {
        return is_constant(part) && part.type->ir == shape.element;
      })) {
    for (const TypedExpr& part : arguments) operands.push_back(part.node->value);
    return exprs.constant(module.composite(type->ir, operands), type, loc);
  }
  exprs.fail({loc, DiagnosticId::Unsupported}, "Op{} is not supported for '{}' with these operands",
             grammar_of(*op).name(), name_of(type));
}

}  // namespace

ir::TypeId raw_type(ExprFactory& exprs, u32 opcode, TypeList operands, Loc loc) {
  ir::Module& module = exprs.module;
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
          module.type_name(module.types[exprs.resources.pointer_type(operand, unnamed)].element));
    } else {
      values.push_back(module.type_name(operand->ir));
    }
  }
  return scalar_or_raw_type(module, opcode, values);
}

const Type* defined_type(ExprFactory& exprs, const ObjectInfo& object, const Function& definer,
                         TypedExprs arguments) {
  const Attribute& definition = *definer.declared.attribute("vk::ext_type_def");
  ValueVector operands;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].node == nullptr) {
      operands.push_back(exprs.module.type_name(arguments[i].type->ir));
    } else if (definer.inputs[i].attribute("vk::ext_literal") != nullptr) {
      add_literal(exprs, arguments[i], operands);
    } else {
      operands.push_back(constant_id(exprs, arguments[i]));
    }
  }
  Type type;
  type.kind = Kind::Object;
  type.object = &object;
  type.number = exprs.number_in(definition);
  type.ir = scalar_or_raw_type(exprs.module, exprs.number_in(definition, 1), operands);
  return exprs.types.intern(type);
}

void add_raw_decorations(ExprFactory& exprs, const Declared& declared,
                         std::vector<ir::Decoration>& to) {
  for (const Attribute* given = declared.attributes; given != nullptr; given = given->next) {
    if (!given->name.starts_with("vk::ext_decorate")) continue;
    exprs.module.has_inline_spirv = true;
    const spv::Decoration kind{exprs.number_in(*given)};
    ValueVector operands;
    for (u32 i = 1; i < given->arguments.size(); ++i) {
      if (given->name.ends_with("_string")) {
        operands.push_back(exprs.module.string(exprs.string_in(*given, i)));
      } else if (given->name.ends_with("_id")) {
        operands.push_back(constant_id(exprs, given->arguments[i]));
      } else {
        // Each operand is one word, even one of a 64-bit type.
        ValueVector words;
        add_literal(exprs, given->arguments[i], words);
        operands.push_back(words[0]);
      }
    }
    to.push_back({kind, exprs.module.keep(operands)});
  }
}

void decorate_members(ExprFactory& exprs, const Record& record) {
  for (const Field& field : record.fields) {
    // A field with a semantic is decorated on its input or output variable instead.
    if (field.attributes == nullptr || !field.semantic.empty()) continue;
    std::vector<ir::Decoration> decorations;
    {
      // The struct may never be used, so decorating it does not count as inline SPIR-V.
      const ScopedValue restored(exprs.module.has_inline_spirv, false);
      add_raw_decorations(exprs, field, decorations);
    }
    // SPIR-V allows these two on variables, but not on members.
    std::erase_if(decorations, [](const ir::Decoration& decoration) {
      return decoration.kind == spv::Decoration::AliasedPointer ||
             decoration.kind == spv::Decoration::RestrictPointer;
    });
    std::ranges::copy(
        decorations,
        std::back_inserter(
            exprs.module.types.struct_of(record.type->ir).members[field.member].decorations));
  }
}

void note_raw_requirements(const CurrentFunction& function, ShaderInterface& interface,
                           const Declared& declared) {
  note_attributes(function, interface, declared.attributes);
  std::vector<const Type*> seen;
  note_fields(function, interface, declared.type, seen);
  if (!seen.empty() || declared.type->without_arrays()->is(ObjectKind::Spirv))
    note_inline_spirv(function, interface);
}

void note_inline_spirv(const CurrentFunction& function, ShaderInterface& interface) {
  interface.raw_requirements.emplace_back(function.get(), nullptr);
}

void add_reached_requirements(ExprFactory& exprs, const ShaderInterface& interface,
                              const std::function<bool(const Function&)>& is_reached) {
  for (const auto& [function, attributes] : interface.raw_requirements) {
    if (function != nullptr && !is_reached(*function)) continue;
    exprs.module.has_inline_spirv = true;
    add_raw_requirements(exprs, attributes);
  }
}

void add_raw_requirements(ExprFactory& exprs, const Attribute* attributes) {
  for (const Attribute* given = attributes; given != nullptr; given = given->next) {
    if (is_requirement(*given)) exprs.module.has_inline_spirv = true;
    if (given->name == "vk::ext_capability" &&
        exprs.number_in(*given) == raw(spv::Capability::VulkanMemoryModel))
      exprs.module.vulkan_memory_model = true;
    if (given->name == "vk::ext_capability")
      exprs.module.capabilities.push_back(exprs.number_in(*given));
    if (given->name == "vk::ext_extension")
      exprs.module.extensions.push_back(exprs.string_in(*given));
  }
}

ir::ExecutionMode raw_mode(ExprFactory& exprs, TypedExprs arguments, bool takes_ids, Loc loc) {
  if (arguments.empty()) exprs.fail(loc, "the number of an execution mode is missing");
  const u32 kind = exprs.unsigned_value(arguments[0], "an execution mode");
  if (find_enumerant(spv::OperandKind::ExecutionMode, kind) == nullptr)
    exprs.fail(arguments[0].loc, "SPIR-V has no execution mode {}", kind);
  exprs.module.has_inline_spirv = true;
  ValueVector operands;
  for (const TypedExpr& argument : arguments.subspan(1))
    takes_ids ? operands.push_back(constant_id(exprs, argument))
              : add_literal(exprs, argument, operands);
  return {spv::ExecutionMode{kind}, exprs.module.keep(operands)};
}

TypedExpr call_instruction(ExprFactory& exprs, const CurrentFunction& function,
                           ShaderInterface& interface, const Function& callee, TypedExprs arguments,
                           Loc loc) {
  const Attribute& instruction = *callee.declared.attribute("vk::ext_instruction");
  const std::string_view set =
      instruction.arguments.size() > 1 ? exprs.string_in(instruction, 1) : "";
  note_raw_requirements(function, interface, callee.declared);
  if (set.empty()) {
    const TypedExpr constant =
        raw_constant(exprs, callee, exprs.number_in(instruction), arguments, loc);
    if (constant.node != nullptr) return constant;
  }
  const Type* word = exprs.types.uint;
  TypedExprVector operands;
  if (!set.empty())
    operands.push_back(exprs.constant(exprs.module.string(set), exprs.types.string, loc));
  operands.push_back(exprs.constant(exprs.module.literal(exprs.number_in(instruction)), word, loc));
  for (u32 i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = callee.inputs[i];
    if (parameter.attribute("vk::ext_literal") != nullptr) {
      ValueVector words;
      add_literal(exprs, arguments[i], words);
      for (const Value literal : words) operands.push_back(exprs.constant(literal, word, loc));
    } else if (parameter.attribute("vk::ext_reference") != nullptr ||
               parameter.has(modifier::kOut)) {
      if (arguments[i].access == Access::Value)
        exprs.fail(arguments[i].loc, "a vk::ext_reference takes a variable of the type '{}'",
                   name_of(parameter.type));
      if (arguments[i].type->is_resource()) {
        operands.push_back(exprs.resources.pointer_to(arguments[i]));
        continue;
      }
      if (arguments[i].access == Access::Writable)
        require_writable(exprs, arguments[i], callee.name);
      operands.push_back(exprs.address_of(arguments[i]));
    } else if (arguments[i].type->is_resource()) {
      operands.push_back(
          dereference(exprs, exprs.resources.pointer_to(arguments[i]), word, Access::Value));
    } else {
      operands.push_back(arguments[i]);
    }
  }
  return intrinsic_node(exprs, kRawInstruction, callee.declared.type->plain, loc, operands,
                        set.empty() ? Op::Raw : Op::RawExtended);
}

TypedExpr call_without_body(ExprFactory& exprs, const CurrentFunction& function,
                            ShaderInterface& interface, const Function& callee, Loc loc) {
  if (callee.declared.attribute("vk::ext_type_def") != nullptr) {
    note_raw_requirements(function, interface, callee.declared);
    return exprs.nothing(loc);
  }
  // DXC's cooperative matrix header needs this built-in, because the instruction's operand is a
  // type, which vk::ext_instruction cannot spell.
  if (callee.name != "__builtin_spv_CooperativeMatrixLengthKHR" ||
      callee.template_arguments.size() != 1)
    return {};
  return intrinsic_node(exprs, kCooperativeMatrixLength, exprs.types.uint, loc, {},
                        callee.template_arguments[0]->unqualified()->ir);
}

}  // namespace shale::hlsl
