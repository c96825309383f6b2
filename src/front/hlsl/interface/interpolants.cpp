#include "front/hlsl/interface/interpolants.h"

#include <algorithm>

#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/check/current_function.h"
#include "front/hlsl/interface/lowering.h"

namespace shale::hlsl {
namespace {

using IndexNodes = SmallVector<Expr*, 4>;

// Gives the parameter, or the field of a parameter, that `place` refers to, or null. If `place` is
// an element of that declaration, its indices are appended to `indices`.
const Declared* find_input(const Function* function, Expr& place, IndexNodes& indices) {
  const Declared* declared = nullptr;
  if (place.is(ExprKind::Variable) && function != nullptr) {
    for (const Parameter& parameter : function->inputs) {
      if (&parameter.variable == place.variable) declared = &parameter;
    }
  } else if (place.is(ExprKind::Member)) {
    const Declared* whole = find_input(function, place[0], indices);
    if (whole != nullptr && whole->type->is(Kind::Struct))
      declared = &*std::ranges::find(whole->type->record->fields, place.index, &Field::member);
  } else if (place.is(ExprKind::Index)) {
    declared = find_input(function, place[0], indices);
    indices.push_back(&place[1]);
  }
  return declared;
}

// Like find_input, for the argument of an intrinsic. The indices are appended to `operands`.
const Declared* find_input_of(const Call& call, Expr& place, TypedExprVector& operands) {
  IndexNodes indices;
  const Declared* input = find_input(call.function.get(), place, indices);
  for (Expr* index : indices) operands.push_back({index, call.exprs.types.uint});
  return input;
}

// These intrinsics read the whole vector, and the argument's swizzle is then applied to the result.
TypedExpr without_swizzle(ExprFactory& exprs, const TypedExpr& term) {
  if (!term.node->is(ExprKind::Swizzle)) return term;
  Expr& whole = (*term.node)[0];
  return {&whole, exprs.types.internal(whole.type), term.loc};
}

TypedExpr with_swizzle_of(ExprFactory& exprs, const TypedExpr& original, const TypedExpr& whole) {
  if (!original.node->is(ExprKind::Swizzle)) return whole;
  const TypedExpr part = exprs.make(ExprKind::Swizzle, original.type, whole.loc, {whole});
  part.node->index = original.node->index;
  return part;
}

Value lower_attribute_at_vertex(Emitter& e, Values in) {
  const Value variable =
      e.lowering().interpolants.input_behind(*e.data<const Declared*>()).variable;
  if (!variable)
    e.lowering().diagnostics.fatal({e.expr.loc, DiagnosticId::Unsupported},
                                   "'GetAttributeAtVertex' must name one input of a pixel shader; "
                                   "call it in the entry point");
  return e.load(variable, in);
}

// `where` is a sample index, or an offset in sixteenths of a pixel.
Value interpolate(Emitter& e, Op op, Value pointer, Value where) {
  const ir::TypeId type = e.shape_of(pointer).element;
  if (op == Op::GlslInterpolateAtCentroid) return e.op(op, type, {pointer});
  if (op == Op::GlslInterpolateAtSample) return e.op(op, type, {pointer, where});
  // Direct3D uses only the low four bits of an offset, sign-extended.
  constexpr ir::TypeId kPair = ir::numeric_type(Scalar::F32, 2);
  const Value spare = e.number(e.type_of(where), 28);
  const Value offset =
      e.op(Op::ShiftRightArithmetic, {e.op(Op::ShiftLeftLogical, {where, spare}), spare});
  return e.op(op, type,
              {pointer, e.op(Op::FMul, {e.convert(offset, kPair), e.number(kPair, 1.0 / 16)})});
}

struct EvaluatedAttribute {
  Op op;
  const Declared* input;       // null if the argument names no parameter
  const tree::Variable* root;  // the variable of that parameter
};

// The pointer into the input variable, or none if the argument's value must be traced instead.
Value pointer_to_attribute(Emitter& e, const EvaluatedAttribute& attribute, Values indices) {
  if (attribute.input == nullptr) return {};
  const Lowering& lowering = e.lowering();
  const auto [variable, is_read_per_vertex] = lowering.interpolants.input_behind(*attribute.input);
  if (!variable || is_read_per_vertex) return {};
  const bool is_unchanged = !attribute.root->needs_memory &&
                            std::ranges::count(lowering.entry_parameters, attribute.root) != 0;
  // A dynamic index cannot be traced through a copy, so then the input is assumed to be unchanged.
  const bool can_be_traced =
      std::ranges::all_of(indices, [&](Value index) { return e.module.is_constant(index); });
  return is_unchanged || !can_be_traced ? e.builder.access_chain(variable, indices) : Value();
}

// If there is no pointer to the input, this evaluates a local copy of the value. Legalization
// traces the copy back to the inputs once calls are inlined.
Value lower_evaluate_attribute(Emitter& e, Values in) {
  const auto& attribute = e.data<EvaluatedAttribute>();
  const auto evaluate = [&](Value whole, Value pointer) {
    if (!pointer) {
      pointer = e.builder.variable(e.type_of(whole));
      e.store(pointer, {}, whole);
    }
    return interpolate(e, attribute.op, pointer, in[0]);
  };
  const Value pointer = pointer_to_attribute(e, attribute, in.subspan(2));
  if (!e.type()->has_rows()) return evaluate(in[1], pointer);
  ValueVector rows;
  for (u32 i = 0; i < e.type()->rows; ++i) {
    const Value row = pointer ? e.builder.access_chain(pointer, {e.uint(i)}) : pointer;
    rows.push_back(evaluate(e.part(in[1], i), row));
  }
  return e.compose(e.type()->ir, rows);
}

constexpr IntrinsicOp kAttributeAtVertex{"T attribute_at_vertex(uint vertex, uint indices...)",
                                         Effects::Varies, lower_attribute_at_vertex};
constexpr IntrinsicOp kEvaluateAttribute{"T evaluate_attribute(W where, T value, uint indices...)",
                                         Effects::Varies, lower_evaluate_attribute};

}  // namespace

void pass_input(ShaderInterface& interface, const Function* caller, const TypedExpr& argument,
                const Declared& parameter) {
  IndexNodes indices;
  const Declared* input = find_input(caller, *argument.node, indices);
  const bool is_whole =
      input != nullptr && indices.empty() && input->type->plain == parameter.type->plain;
  interface.interpolants.note_call(parameter, is_whole ? input : nullptr);
}

TypedExpr attribute_at_vertex(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr& given = call.arguments[0];
  const TypedExpr whole = without_swizzle(exprs, given);
  TypedExprVector operands{call.as(1, Base::Uint)};
  const Declared* input =
      given.type->is_numeric() ? find_input_of(call, *whole.node, operands) : nullptr;
  if (input == nullptr || given.type->base == Base::Bool)
    exprs.fail(given.loc, "'{}' takes an input of the pixel shader itself, of numbers", call.name);
  if (!input->has(modifier::kFlat))
    exprs.fail(given.loc, "'{}' takes a nointerpolation input", call.name);
  call.interface.interpolants.note_read_per_vertex(*input);
  return with_swizzle_of(
      exprs, given,
      intrinsic_node(exprs, kAttributeAtVertex, whole.type, call.loc, operands, input));
}

TypedExpr evaluate_attribute(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr& given = call.arguments[0];
  const Op op = call.row->op;
  if (!given.type->is_numeric() || !is_float(given.type->base) ||
      bit_width(scalar_of(given.type->base)) == 64)
    exprs.fail({given.loc, DiagnosticId::TypeMismatch},
               "'{}' takes an input of the pixel shader, of floats", call.name);
  const TypedExpr whole = without_swizzle(exprs, given);
  TypedExprVector operands{op == Op::GlslInterpolateAtSample   ? call.as(1, Base::Uint)
                           : op == Op::GlslInterpolateAtOffset ? call.as(1, Base::Int, 2)
                                                               : exprs.uint(0),
                           whole};
  const Declared* input = whole.node->has(tree::expr_flag::kHasEffects)
                              ? nullptr
                              : find_input_of(call, *whole.node, operands);
  const EvaluatedAttribute attribute{op, input,
                                     input != nullptr ? root_of(given).variable : nullptr};
  return with_swizzle_of(
      exprs, given,
      intrinsic_node(exprs, kEvaluateAttribute, whole.type, call.loc, operands, attribute));
}

}  // namespace shale::hlsl
