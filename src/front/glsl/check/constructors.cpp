#include "base/limits.h"
#include "front/glsl/builtins/long_vectors.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"
#include "front/glsl/check/parameterized_types.h"

namespace shale::glsl {
namespace {

namespace holds = ir::holds;

constexpr TypeId kUint64 = ir::numeric_type(Scalar::U64), kUint2 = ir::numeric_type(Scalar::U32, 2);

Expr* cannot_construct(Context& context, TypeId type, Exprs arguments, Loc loc) {
  return context.fail(loc, "there is no constructor '{}'",
                      describe_call(context, context.name_of(type), arguments));
}

Expr* reference_to_integer(Context& context, TypeId type, Expr* reference, Loc loc) {
  if (type == kUint64) return address_in(context, reference, type);
  if (type != kUint2) return cannot_construct(context, type, {reference}, loc);
  context.require(with(EXT_buffer_reference_uvec2), loc, "converting a reference to 'uvec2'");
  return context.operation(Op::Bitcast, type, loc, {reference});
}

Expr* construct_numbers(Context& context, TypeId id, Exprs arguments, Loc loc) {
  const Type type = context.types[id], first = context.type_of(arguments[0]);
  if (arguments.size() == 1 && first.is(TypeKind::Pointer))
    return reference_to_integer(context, id, arguments[0], loc);
  const u32 wanted = context.types.component_count(id);
  u32 given = 0;
  for (const Expr* argument : arguments) {
    const Type part = context.type_of(argument);
    if (part.is(TypeKind::LongVector))
      return construct_from_long_vectors(context, id, arguments, loc);
    if (!part.is_numbers()) return cannot_construct(context, id, arguments, loc);
    if (given >= wanted)
      return context.fail(argument->loc,
                          "'{}' has {} component{}, so this argument is one too many",
                          context.name_of(id), wanted, wanted == 1 ? "" : "s");
    if (type.is(TypeKind::Matrix) && part.is(TypeKind::Matrix))
      context.require_or_forgive(since(120, 100), loc, "a matrix made from a matrix",
                                 "give its columns");
    if (type.is(TypeKind::Matrix) && part.is(TypeKind::Matrix) && arguments.size() > 1)
      return context.fail(argument->loc,
                          "a matrix that is made from a matrix takes no other argument");
    given += context.types.component_count(argument->type);
  }
  if (arguments.size() == 1 && first.kind == type.kind && first.count == type.count &&
      context.types.rows(id) == context.types.rows(arguments[0]->type)) {
    // Even with no change of type, the result is not a place.
    return context.make_folded(ExprKind::Convert, id, loc, arguments);
  }
  if (!context.require_arithmetic(id, loc)) return context.error_expr;
  if (arguments.size() == 1 && type.is(TypeKind::Matrix) && !first.is(TypeKind::Vector))
    return context.make_folded(ExprKind::Reshape, id, loc, arguments);
  if (given == 1) return splat(context, convert(context, arguments[0], type.element), id);
  if (given < wanted)
    return context.fail(loc, "'{}' needs {} components, and is given {}", context.name_of(id),
                        wanted, given);
  ExprVector parts(arguments);
  for (Expr*& part : parts) {
    if (context.is_constant(part) && !context.type_of(part).is(TypeKind::Matrix))
      part = convert(context, part, context.types.with_scalar(part->type, type.scalar));
  }
  return context.make_folded(ExprKind::Construct, id, loc, parts);
}

// Sizes that are left out come from the arguments.
TypeId complete_array_type(Context& context, TypeId id, TypeId first_argument, u32 count) {
  const Type type = context.types[id], argument = context.types[first_argument];
  TypeId element = type.element;
  if (context.types[element].has(holds::kRuntimeArray) && context.types[element].is_array() &&
      argument.is(TypeKind::Array)) {
    element = complete_array_type(context, element, argument.element, argument.count);
  }
  return type.is(TypeKind::Array) ? context.module.array_type(element, type.length())
                                  : context.module.array_type(element, count);
}

Expr* construct_parts(Context& context, TypeId id, Exprs arguments, Loc loc) {
  if (context.types[id].is_array())
    id = complete_array_type(context, id, arguments[0]->type, size32(arguments));
  const Type type = context.types[id];
  if (type.has(holds::kOpaque | holds::kRuntimeArray))
    return context.fail(loc, "'{}' cannot be constructed", context.name_of(id));
  if (type.is(TypeKind::Array) && !context.module.is_constant(type.length()))
    return context.fail(loc, "an array sized by a specialization constant cannot be initialized");
  if (!context.require_arithmetic(id, loc)) return context.error_expr;
  if (type.count != arguments.size())
    return context.fail(loc, "'{}' has {} parts, and is given {}", context.name_of(id), type.count,
                        arguments.size());
  ExprVector parts;
  for (Expr* argument : arguments) {
    parts.push_back(
        convert_implicitly(context, argument, context.types.part(id, parts.size()), "this part"));
    if (failed(parts.back())) return context.error_expr;
  }
  return context.operation(Op::CompositeConstruct, id, loc, parts);
}

Expr* construct_sampled_image(Context& context, TypeId id, Exprs arguments, Loc loc) {
  const Type image = context.types[context.types[id].element];
  ir::ImageShape shape = image.image();
  shape.depth = false;
  const TypeId texture = context.types.image(context.types[image.element].scalar, shape);
  if (arguments.size() != 2 ||
      arguments[0]->type !=
          (context.options.combine_samplers ? context.types.sampled_image(texture) : texture) ||
      !context.type_of(arguments[1]).is(TypeKind::Sampler)) {
    cannot_construct(context, id, arguments, loc);
    context.diagnostics.note(Loc::None, "it takes a '{}' and a 'sampler' or 'samplerShadow'",
                             context.name_of(texture));
    return context.error_expr;
  }
  // A shadow sampler's own type is not needed: the sampling operation decides on comparison.
  Expr* result = context.options.combine_samplers
                     ? context.make(ExprKind::Shared, id, loc, {arguments[0]})
                     : context.operation(Op::SampledImage, id, loc, arguments);
  result->precision = arguments[0]->precision;
  return result;
}

Expr* construct_from_address(Context& context, TypeId id, Expr* address, Loc loc) {
  if (id == TypeId::AccelerationStructure) {
    return address->type == kUint64 || address->type == kUint2
               ? context.operation(Op::ConvertUToAccelerationStructureKHR, id, loc, {address})
               : nullptr;
  }
  if (address->type == kUint2)
    context.require(with(EXT_buffer_reference_uvec2), loc, "converting 'uvec2' to a reference");
  if (address->type == kUint2 || context.type_of(address).is(TypeKind::Pointer)) {
    return context.operation(address->type == id ? Op::CopyObject : Op::Bitcast, id, loc,
                             {address});
  }
  if (conversion_rank(context, address->type, kUint64) == kNoMatch) return nullptr;
  return context.operation(Op::ConvertUToPtr, id, loc, {convert(context, address, kUint64)});
}

Expr* construct_cooperative(Context& context, TypeId id, Expr* argument, Loc loc) {
  const Type from = context.type_of(argument);
  if (from.is(TypeKind::Scalar))
    return context.operation(Op::CompositeConstruct, id, loc,
                             {convert(context, argument, context.types[id].element)});
  if (!from.is(TypeKind::CooperativeMatrix)) return nullptr;
  return convert_cooperative_matrix(context, id, argument, 0, loc);
}

bool check_narrow_floats(Context& context, TypeId id, Exprs arguments) {
  const Scalar to = context.types[id].scalar;
  for (const Expr* argument : arguments) {
    const Scalar from = context.type_of(argument).scalar;
    if (is_microscaling(to) && from != to && !context.is_constant(argument)) {
      context.fail(argument->loc, "only a constant converts to '{}'", context.name_of(id));
      return false;
    }
    if (std::min(from, to) == Scalar::Bool && is_storage_float(std::max(from, to)))
      report_breach(context, argument->loc, "this type does not convert to or from 'bool'",
                    "convert by way of 'float'");
  }
  return true;
}

bool check_arguments(Context& context, TypeId type, Exprs arguments, Loc loc) {
  if (type == TypeId::None || std::ranges::any_of(arguments, failed)) return false;
  if (arguments.empty()) context.fail(loc, "a constructor needs an argument");
  if (arguments.size() > limits::kConstituents)
    context.fail(loc, "SPIR-V allows at most {} elements here", limits::kConstituents);
  return !arguments.empty() && arguments.size() <= limits::kConstituents;
}

}  // namespace

Expr* address_in(Context& context, Expr* reference, TypeId integer) {
  while (reference->op == Op::Bitcast && context.type_of(&(*reference)[0]).is(TypeKind::Pointer))
    reference = &(*reference)[0];
  if (reference->op == Op::ConvertUToPtr)
    return context.make_folded(ExprKind::Convert, integer, reference->loc, reference->operands());
  return convert(
      context, context.operation(Op::ConvertPtrToU, kUint64, reference->loc, {reference}), integer);
}

Expr* construct(Context& context, TypeId id, Exprs arguments, Loc loc) {
  if (!check_arguments(context, id, arguments, loc) || !check_narrow_floats(context, id, arguments))
    return context.error_expr;
  const Type type = context.types[id];
  if (Expr* handle = has_handles(context) ? convert_handle(context, id, arguments, loc) : nullptr)
    return handle;
  if (type.is_long_vector()) return construct_long_vector(context, id, arguments, loc);
  if (type.is_numbers()) return construct_numbers(context, id, arguments, loc);
  if (type.is_aggregate()) return construct_parts(context, id, arguments, loc);
  if (type.is(TypeKind::SampledImage)) return construct_sampled_image(context, id, arguments, loc);
  Expr* result = nullptr;
  if (arguments.size() == 1 && type.is(TypeKind::CooperativeMatrix))
    result = construct_cooperative(context, id, arguments[0], loc);
  if (arguments.size() == 1 && (type.is(TypeKind::Pointer) || id == TypeId::AccelerationStructure))
    result = construct_from_address(context, id, arguments[0], loc);
  return result != nullptr ? result : cannot_construct(context, id, arguments, loc);
}

Expr* construct_from_list(Context& context, TypeId id, Exprs items, Loc loc) {
  if (!check_arguments(context, id, items, loc)) return context.error_expr;
  const Type type = context.types[id];
  if (type.is_aggregate() || type.is(TypeKind::Vector) || type.is(TypeKind::Matrix) ||
      (type.is_long_vector() && type.count != 0))
    return construct_parts(context, id, items, loc);
  return context.fail(loc, "'{}' cannot be initialized by a list", context.name_of(id));
}

}  // namespace shale::glsl
