#include "front/hlsl/interpolants.h"

#include <algorithm>

namespace shale::hlsl {
namespace {

// The declaration of the input that `place` is the whole or a part of, and the way from there.
const Declared* find_input(Context& context, Expr& place, TermVector& path) {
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

}  // namespace

Context::Interpolant& interpolant_of(Context& context, const Declared& input) {
  for (auto& [declared, interpolant] : context.interpolants) {
    if (declared == &input) return interpolant;
  }
  return context.interpolants.emplace_back(&input, Context::Interpolant()).second;
}

void pass_input(Context& context, const Term& argument, const Declared& parameter) {
  TermVector path;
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

Term read_input(const Call& call) {
  Context& context = call.context;
  const Term& given = call.arguments[0];
  const Op op = call.row->op;
  Expr* place = given.node;
  Expr* swizzle = place->is(ExprKind::Swizzle) ? std::exchange(place, &(*place)[0]) : nullptr;
  TermVector operands{op == Op::Load || op == Op::GlslInterpolateAtSample ? call.as(1, Base::Uint)
                      : op == Op::GlslInterpolateAtOffset                 ? call.as(1, Base::Int, 2)
                                                                          : context.uint(0)};
  const Declared* input =
      given.type->is_numeric() ? find_input(context, *place, operands) : nullptr;
  if (input == nullptr || given.type->base == Base::Bool ||
      (op != Op::Load && (!is_float(given.type->base) || given.type->has_rows())))
    context.fail(given.loc, "'{}' takes an input of the pixel shader itself{}", call.name,
                 op == Op::Load ? ", of numbers" : ", of floats");
  if (op == Op::Load && !input->has(modifier::kFlat))
    context.fail(given.loc, "'{}' takes a nointerpolation input", call.name);
  Context::Interpolant* named = &interpolant_of(context, *input);
  named->by_vertex = named->by_vertex || op == Op::Load;
  const Term value = context.expand(
      swizzle != nullptr ? context.types.internal(place->type) : given.type, call.loc, operands,
      Does::Vary, [=, name = call.name](Emitter& e, Values in) {
        const Context::Interpolant* interpolant = &origin_of(*named);
        if (!interpolant->variable || interpolant->is_ambiguous)
          e.context.diagnostics.fatal(
              e.expr.loc, "'{}' must name one input of a pixel shader; call it in the entry point",
              name);
        ValueVector path(in.subspan(interpolant->by_vertex ? 0 : 1));
        const Value pointer = e.builder.access_chain(interpolant->variable, path);
        if (op == Op::Load) return e.load(pointer);
        if (op == Op::GlslInterpolateAtCentroid) return e.op(op, e.expr.type, {pointer});
        constexpr ir::TypeId kPair = ir::numeric_type(Scalar::F32, 2);
        return e.op(
            op, e.expr.type,
            {pointer, op == Op::GlslInterpolateAtSample
                          ? in[0]
                          : e.op(Op::FMul, {e.convert(in[0], kPair), e.number(kPair, 1.0 / 16)})});
      });
  if (swizzle == nullptr) return value;
  const Term part = context.make(ExprKind::Swizzle, given.type, call.loc, {value});
  part.node->index = swizzle->index;
  return part;
}

}  // namespace shale::hlsl
