// What the intrinsics share.
#include "front/hlsl/builtins/intrinsics.h"

namespace shale::hlsl {

void Call::expect(size_t least, size_t most) const {
  if (arguments.size() >= least && arguments.size() <= most) return;
  context.fail(loc, "'{}' takes {}{} argument{}, not {}", name, least,
               least == most ? "" : formatted(" to {}", most), most == 1 ? "" : "s",
               arguments.size());
}

TypedExpr Call::refused_if_reached(const Type* type, const std::string& message) const {
  return context.expand(type->plain, loc, {}, Does::Write,
                        [text = context.keep(message)](Emitter& e, Values) -> Value {
                          e.context.fail(e.expr.loc, "{}", text);
                        });
}

TypedExpr Call::with_output(size_t at, const TypedExpr& value, const TypedExpr& result) const {
  require_writable(context, arguments[at], name);
  return context.then(assign(context, arguments[at], value), result);
}

const Intrinsic* find_intrinsic(std::string_view name, bool in_vk) {
  if (in_vk) return find_vk(name);
  for (const auto find : {find_math, find_bits, find_wave, find_atomic, find_stage, find_ray}) {
    if (const Intrinsic* found = find(name)) return found;
  }
  return nullptr;
}

TypedExpr call_intrinsic(const Call& call) {
  call.expect(call.row->least, call.row->most);
  const TypedExpr result = call.row->check(call);
  const bool is_place =
      call.object.node != nullptr && call.object.type->is(ObjectKind::BufferPointer);
  return {result.node, result.type, call.loc, is_place ? result.access : Access::Value};
}

TypedExpr call_method(Call& call) {
  const ObjectInfo& object = *call.object.type->object;
  switch (object.kind) {
    case ObjectKind::Image: call.row = find_texture_method(object, call.name); break;
    case ObjectKind::Structured:
    case ObjectKind::Bytes: call.row = find_buffer_method(object, call.name); break;
    case ObjectKind::RayQuery: call.row = find_ray_query_method(call.name); break;
    default: call.row = find_other_method(object, call.name);
  }
  if (call.row == nullptr)
    call.context.fail(call.loc, "'{}' has no method '{}'", object.name, call.name);
  return call_intrinsic(call);
}

TypedExprVector unify(const Call& call, TypedExprs arguments, Domain domain) {
  Context& context = call.context;
  TypedExprVector terms;
  const Type* type = nullptr;
  for (const TypedExpr& argument : arguments) {
    terms.push_back(arithmetic(context, argument, call.name));
    const Type *before = type, *next = terms.back().type;
    type = before == nullptr
               ? next
               : common_shape(context, before, next, common_base(before->base, next->base));
    if (before != nullptr && before->is(Kind::Matrix) && next->is(Kind::Matrix) && type == nullptr)
      type = context.types.matrix(common_base(before->base, next->base),
                                  std::min(before->rows, next->rows),
                                  std::min(before->columns, next->columns));
    const auto are = [&](Kind first, Kind second) {
      return before != nullptr && before->is(first) && next->is(second);
    };
    if (type == nullptr || are(Kind::Matrix, Kind::Vector) || are(Kind::Vector, Kind::Matrix))
      context.fail(argument.loc, "'{}' cannot combine '{}' and '{}'", call.name, name_of(before),
                   name_of(next));
  }
  Base base = underlying(type->base);
  if (is_literal(base)) {
    base = Base::Int;
    for (const TypedExpr& term : terms)
      base = common_base(base, concrete(context, term).type->base);
  }
  if (domain >= Domain::Float &&
      (!is_float(base) || (base == Base::Double && domain == Domain::Float)))
    base = Base::Float;
  if (domain == Domain::Integer && is_float(base))
    context.fail(call.loc, "'{}' takes integers, not '{}'", call.name, name_of(type));
  if (domain != Domain::Any && base == Base::Bool) base = Base::Int;
  for (TypedExpr& term : terms) term = convert(context, term, context.types.with_base(type, base));
  return terms;
}

Op for_base(Op real, Base base) {
  constexpr Op kRows[][3] = {
      {Op::FAdd, Op::IAdd, Op::IAdd},
      {Op::FMul, Op::IMul, Op::IMul},
      {Op::GlslNMin, Op::GlslSMin, Op::GlslUMin},
      {Op::GlslNMax, Op::GlslSMax, Op::GlslUMax},
      {Op::GlslFMin, Op::GlslSMin, Op::GlslUMin},
      {Op::GlslFMax, Op::GlslSMax, Op::GlslUMax},
      {Op::GlslFAbs, Op::GlslSAbs, Op::CopyObject},
      {Op::GroupNonUniformFAdd, Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd},
      {Op::GroupNonUniformFMul, Op::GroupNonUniformIMul, Op::GroupNonUniformIMul},
      {Op::GroupNonUniformFMin, Op::GroupNonUniformSMin, Op::GroupNonUniformUMin},
      {Op::GroupNonUniformFMax, Op::GroupNonUniformSMax, Op::GroupNonUniformUMax},
      {Op::AtomicFAddEXT, Op::AtomicIAdd, Op::AtomicIAdd},
      {Op::AtomicFMinEXT, Op::AtomicSMin, Op::AtomicUMin},
      {Op::AtomicFMaxEXT, Op::AtomicSMax, Op::AtomicUMax}};
  for (const auto& row : kRows) {
    if (row[0] == real) return row[is_float(base) ? 0 : is_signed(scalar_of(base)) ? 1 : 2];
  }
  return real;
}

}  // namespace shale::hlsl
