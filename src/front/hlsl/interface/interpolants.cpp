#include "front/hlsl/interface/interpolants.h"

#include <algorithm>

namespace shale::hlsl {
namespace {

// The declaration of the input that `place` is the whole or a part of, and the way from there.
const Declared* find_input(Context& context, Expr& place, TypedExprVector& path) {
  const Declared* declared = nullptr;
  if (place.is(ExprKind::Variable) && context.function != nullptr) {
    for (const Parameter& parameter : context.function->inputs) {
      if (&parameter.variable == place.variable) declared = &parameter;
    }
  } else if (place.is(ExprKind::Member)) {
    const Declared* whole = find_input(context, place[0], path);
    if (whole != nullptr && whole->type->is(Kind::Struct))
      declared = &*std::ranges::find(whole->type->record->fields, place.index, &Field::member);
  } else if (place.is(ExprKind::Index)) {
    declared = find_input(context, place[0], path);
    path.push_back({&place[1], context.types.uint});
  }
  return declared;
}

// The input that a parameter is always given, or else itself.
Context::Interpolant& origin_of(Context::Interpolant& interpolant) {
  Context::Interpolant* at = &interpolant;
  while (at->source != nullptr && !at->is_ambiguous) at = at->source;
  return *at;
}

// Whether it is a parameter of the entry point, and still holds what the stage gave it.
bool is_unchanged_input(const Context& context, const tree::Variable* variable) {
  return !variable->needs_memory &&
         std::ranges::any_of(context.functions, [&](const Function* function) {
           return std::ranges::any_of(function->inputs, [&](const Parameter& parameter) {
             return &parameter.variable == variable &&
                    std::ranges::count(context.stage_trees, &parameter, &StageTree::declared) != 0;
           });
         });
}

Expr& without_swizzle(const TypedExpr& term) {
  return term.node->is(ExprKind::Swizzle) ? (*term.node)[0] : *term.node;
}

const Type* type_without_swizzle(Context& context, const TypedExpr& term) {
  return term.node->is(ExprKind::Swizzle) ? context.types.internal((*term.node)[0].type)
                                          : term.type;
}

TypedExpr with_swizzle_of(Context& context, const TypedExpr& original, const TypedExpr& whole) {
  if (!original.node->is(ExprKind::Swizzle)) return whole;
  const TypedExpr part = context.make(ExprKind::Swizzle, original.type, whole.loc, {whole});
  part.node->index = original.node->index;
  return part;
}

// `where` is a sample, or an offset in sixteenths of a pixel.
Value interpolate(Emitter& e, Op op, Value pointer, Value where) {
  const ir::TypeId type = e.shape_of(pointer).element;
  if (op == Op::GlslInterpolateAtCentroid) return e.op(op, type, {pointer});
  if (op == Op::GlslInterpolateAtSample) return e.op(op, type, {pointer, where});
  // Direct3D takes only the low four bits of an offset, with their sign.
  constexpr ir::TypeId kPair = ir::numeric_type(Scalar::F32, 2);
  const Value spare = e.number(e.type_of(where), 28);
  const Value offset =
      e.op(Op::ShiftRightArithmetic, {e.op(Op::ShiftLeftLogical, {where, spare}), spare});
  return e.op(op, type,
              {pointer, e.op(Op::FMul, {e.convert(offset, kPair), e.number(kPair, 1.0 / 16)})});
}

}  // namespace

Context::Interpolant& interpolant_of(Context& context, const Declared& input) {
  for (auto& [declared, interpolant] : context.interpolants) {
    if (declared == &input) return interpolant;
  }
  return context.interpolants.emplace_back(&input, Context::Interpolant()).second;
}

void pass_input(Context& context, const TypedExpr& argument, const Declared& parameter) {
  TypedExprVector path;
  const Declared* input = find_input(context, *argument.node, path);
  Context::Interpolant& taken = interpolant_of(context, parameter);
  Context::Interpolant* given =
      input != nullptr && path.empty() && input->type->plain == parameter.type->plain
          ? &interpolant_of(context, *input)
          : nullptr;
  taken.is_ambiguous =
      taken.is_ambiguous || given == nullptr || (taken.source != nullptr && taken.source != given);
  taken.source = given;
}

void settle_interpolants(Context& context) {
  for (auto& [declared, interpolant] : context.interpolants)
    origin_of(interpolant).by_vertex |= interpolant.by_vertex;
}

TypedExpr attribute_at_vertex(const Call& call) {
  Context& context = context_of(call.exprs);
  const TypedExpr& given = call.arguments[0];
  TypedExprVector operands{call.as(1, Base::Uint)};
  const Declared* input =
      given.type->is_numeric() ? find_input(context, without_swizzle(given), operands) : nullptr;
  if (input == nullptr || given.type->base == Base::Bool)
    context.fail(given.loc, "'{}' takes an input of the pixel shader itself, of numbers",
                 call.name);
  if (!input->has(modifier::kFlat))
    context.fail(given.loc, "'{}' takes a nointerpolation input", call.name);
  Context::Interpolant* named = &interpolant_of(context, *input);
  named->by_vertex = true;
  const TypedExpr value = context.expand(
      type_without_swizzle(context, given), call.loc, operands, Does::Vary,
      [=](Emitter& e, Values in) {
        const Context::Interpolant& interpolant = origin_of(*named);
        if (!interpolant.variable || interpolant.is_ambiguous)
          e.context.diagnostics.fatal(e.expr.loc,
                                      "'GetAttributeAtVertex' must name one input of a pixel "
                                      "shader; call it in the entry point");
        return e.load(interpolant.variable, in);
      });
  return with_swizzle_of(context, given, value);
}

TypedExpr evaluate_attribute(const Call& call) {
  Context& context = context_of(call.exprs);
  const TypedExpr& given = call.arguments[0];
  const Op op = call.row->op;
  if (!given.type->is_numeric() || !is_float(given.type->base) ||
      bit_width(scalar_of(given.type->base)) == 64)
    context.fail(given.loc, "'{}' takes an input of the pixel shader, of floats", call.name);
  Expr& place = without_swizzle(given);
  const Type* type = type_without_swizzle(context, given);
  TypedExprVector operands{op == Op::GlslInterpolateAtSample   ? call.as(1, Base::Uint)
                           : op == Op::GlslInterpolateAtOffset ? call.as(1, Base::Int, 2)
                                                               : context.uint(0),
                           {&place, type, given.loc}};
  const Declared* input =
      place.has(tree::expr_flag::kHasEffects) ? nullptr : find_input(context, place, operands);
  Context::Interpolant* named = input != nullptr ? &interpolant_of(context, *input) : nullptr;
  const Expr* root = &root_of(given);
  const TypedExpr value =
      context.expand(type, call.loc, operands, Does::Vary, [=](Emitter& e, Values in) {
        const Values path = in.subspan(2);
        const Context::Interpolant* interpolant = named != nullptr ? &origin_of(*named) : nullptr;
        // An index that varies cannot be followed through a copy, so the field's name must do.
        const bool is_named =
            interpolant != nullptr && interpolant->variable && !interpolant->is_ambiguous &&
            !interpolant->by_vertex &&
            (is_unchanged_input(e.context, root->variable) ||
             !std::ranges::all_of(path, [&](Value index) { return e.module.is_constant(index); }));
        const auto evaluate = [&](Value whole, Value pointer) {
          if (!pointer) {
            pointer = e.builder.variable(e.type_of(whole));
            e.store(pointer, {}, whole);
          }
          return interpolate(e, op, pointer, in[0]);
        };
        const Value pointer =
            is_named ? e.builder.access_chain(interpolant->variable, path) : Value();
        if (!type->has_rows()) return evaluate(in[1], pointer);
        ValueVector rows;
        for (u32 i = 0; i < type->rows; ++i)
          rows.push_back(evaluate(
              e.part(in[1], i), pointer ? e.builder.access_chain(pointer, {e.uint(i)}) : pointer));
        return e.compose(type->ir, rows);
      });
  return with_swizzle_of(context, given, value);
}

}  // namespace shale::hlsl
