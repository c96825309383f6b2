// Checks constructors and initializer lists.
#include <algorithm>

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

Expr* cannot_construct(const ExprBuilder& builder, TypeId type, Exprs arguments, Loc loc) {
  return builder.fail({loc, DiagnosticId::NoMatchingCall}, "there is no constructor '{}'",
                      describe_call(builder.types, builder.types.name_of(type), arguments));
}

Expr* reference_to_integer(ExprBuilder& builder, TypeId type, Expr* reference, Loc loc) {
  if (type == kUint64) return reference_to_address(builder, reference, type);
  if (type != kUint2) return cannot_construct(builder, type, {reference}, loc);
  builder.env.require(with(EXT_buffer_reference_uvec2), loc, "converting a reference to 'uvec2'");
  return builder.operation(Op::Bitcast, type, loc, {reference});
}

Expr* construct_numbers(ExprBuilder& builder, TypeId id, Exprs arguments, Loc loc) {
  const Type type = builder.types[id], first = builder.types.of(arguments[0]);
  if (arguments.size() == 1 && first.is(TypeKind::Pointer))
    return reference_to_integer(builder, id, arguments[0], loc);
  const u32 wanted = builder.types.component_count(id);
  u32 given = 0;
  for (const Expr* argument : arguments) {
    const Type part = builder.types.of(argument);
    if (part.is(TypeKind::LongVector))
      return construct_from_long_vectors(builder, id, arguments, loc);
    if (!part.is_numbers()) return cannot_construct(builder, id, arguments, loc);
    if (given >= wanted)
      return builder.fail(argument->loc,
                          "'{}' has {} component{}, so this argument is one too many",
                          builder.types.name_of(id), wanted, wanted == 1 ? "" : "s");
    if (type.is(TypeKind::Matrix) && part.is(TypeKind::Matrix))
      builder.env.require_or_warn(since(120, 100), loc, "a matrix made from a matrix",
                                  "give its columns");
    if (type.is(TypeKind::Matrix) && part.is(TypeKind::Matrix) && arguments.size() > 1)
      return builder.fail(argument->loc,
                          "a matrix that is made from a matrix takes no other argument");
    given += builder.types.component_count(argument->type);
  }
  if (arguments.size() == 1 && first.kind == type.kind && first.count == type.count &&
      builder.types.rows(id) == builder.types.rows(arguments[0]->type)) {
    // A node is made even if the type stays the same, because `vec2(v)` must not be an lvalue.
    return builder.make_folded(ExprKind::Convert, id, loc, arguments);
  }
  if (!builder.types.require_arithmetic(id, loc)) return builder.poison();
  if (arguments.size() == 1 && type.is(TypeKind::Matrix) && !first.is(TypeKind::Vector))
    return builder.make_folded(ExprKind::Reshape, id, loc, arguments);
  if (given == 1) return splat(builder, convert(builder, arguments[0], type.element), id);
  if (given < wanted)
    return builder.fail(loc, "'{}' needs {} components, and is given {}", builder.types.name_of(id),
                        wanted, given);
  ExprVector parts(arguments);
  for (Expr*& part : parts) {
    if (builder.is_constant(part) && !builder.types.of(part).is(TypeKind::Matrix))
      part = convert(builder, part, builder.module.types.with_scalar(part->type, type.scalar));
  }
  return builder.make_folded(ExprKind::Construct, id, loc, parts);
}

// Fills in the array sizes that the constructor's type leaves out, as in `float[](1, 2)`.
TypeId complete_array_type(TypeTable& types, TypeId id, TypeId first_argument, u32 count) {
  const Type type = types[id], argument = types[first_argument];
  TypeId element = type.element;
  if (types[element].has(holds::kRuntimeArray) && types[element].is_array() &&
      argument.is(TypeKind::Array)) {
    element = complete_array_type(types, element, argument.element, argument.count);
  }
  return type.is(TypeKind::Array) ? types.module.array_type(element, type.length())
                                  : types.module.array_type(element, count);
}

Expr* construct_parts(ExprBuilder& builder, TypeId id, Exprs arguments, Loc loc) {
  if (builder.types[id].is_array())
    id = complete_array_type(builder.types, id, arguments[0]->type, size32(arguments));
  const Type type = builder.types[id];
  if (type.has(holds::kOpaque | holds::kRuntimeArray))
    return builder.fail(loc, "'{}' cannot be constructed", builder.types.name_of(id));
  if (type.is(TypeKind::Array) && !builder.module.is_constant(type.length()))
    return builder.fail(loc, "an array sized by a specialization constant cannot be initialized");
  if (!builder.types.require_arithmetic(id, loc)) return builder.poison();
  if (type.count != arguments.size())
    return builder.fail(loc, "'{}' has {} parts, and is given {}", builder.types.name_of(id),
                        type.count, arguments.size());
  ExprVector parts;
  for (Expr* argument : arguments) {
    parts.push_back(convert_implicitly(builder, argument,
                                       builder.module.types.part(id, parts.size()), "this part"));
    if (failed(parts.back())) return builder.poison();
  }
  return builder.operation(Op::CompositeConstruct, id, loc, parts);
}

Expr* construct_sampled_image(ExprBuilder& builder, TypeId id, Exprs arguments, Loc loc) {
  const Type image = builder.types[builder.types[id].element];
  ir::ImageShape shape = image.image();
  shape.depth = false;
  const TypeId texture = builder.module.types.image(builder.types[image.element].scalar, shape);
  if (arguments.size() != 2 || arguments[0]->type != texture ||
      !builder.types.of(arguments[1]).is(TypeKind::Sampler)) {
    cannot_construct(builder, id, arguments, loc);
    builder.env.diagnostics.note(Loc::None, "it takes a '{}' and a 'sampler' or 'samplerShadow'",
                                 builder.types.name_of(texture));
    return builder.poison();
  }
  Expr* result = builder.operation(Op::SampledImage, id, loc, arguments);
  result->precision = arguments[0]->precision;
  return result;
}

Expr* construct_from_address(ExprBuilder& builder, TypeId id, Expr* address, Loc loc) {
  if (id == TypeId::AccelerationStructure) {
    return address->type == kUint64 || address->type == kUint2
               ? builder.operation(Op::ConvertUToAccelerationStructureKHR, id, loc, {address})
               : nullptr;
  }
  if (address->type == kUint2)
    builder.env.require(with(EXT_buffer_reference_uvec2), loc, "converting 'uvec2' to a reference");
  if (address->type == kUint2 || builder.types.of(address).is(TypeKind::Pointer)) {
    return builder.operation(address->type == id ? Op::CopyObject : Op::Bitcast, id, loc,
                             {address});
  }
  if (conversion_rank(builder.types, address->type, kUint64) == kNoMatch) return nullptr;
  return builder.operation(Op::ConvertUToPtr, id, loc, {convert(builder, address, kUint64)});
}

Expr* construct_cooperative(ExprBuilder& builder, TypeId id, Expr* argument, Loc loc) {
  const Type from = builder.types.of(argument);
  if (from.is(TypeKind::Scalar))
    return builder.operation(Op::CompositeConstruct, id, loc,
                             {convert(builder, argument, builder.types[id].element)});
  if (!from.is(TypeKind::CooperativeMatrix)) return nullptr;
  return convert_cooperative_matrix(builder, id, argument, 0, loc);
}

bool check_narrow_floats(const ExprBuilder& builder, TypeId id, Exprs arguments) {
  const Scalar to = builder.types[id].scalar;
  for (const Expr* argument : arguments) {
    const Scalar from = builder.types.of(argument).scalar;
    if (is_microscaling(to) && from != to && !builder.is_constant(argument)) {
      builder.env.error(argument->loc, "only a constant converts to '{}'",
                        builder.types.name_of(id));
      return false;
    }
    if (std::min(from, to) == Scalar::Bool && is_storage_float(std::max(from, to)))
      builder.env.report_nonportable(argument->loc, "this type does not convert to or from 'bool'",
                                     "convert by way of 'float'");
  }
  return true;
}

bool check_arguments(const Environment& env, TypeId type, Exprs arguments, Loc loc) {
  if (type == TypeId::None || std::ranges::any_of(arguments, failed)) return false;
  if (arguments.empty()) env.error(loc, "a constructor needs an argument");
  if (arguments.size() > limits::kConstituents)
    env.error({loc, DiagnosticId::Limit}, "SPIR-V allows at most {} elements here",
              limits::kConstituents);
  return !arguments.empty() && arguments.size() <= limits::kConstituents;
}

}  // namespace

Expr* reference_to_address(ExprBuilder& builder, Expr* reference, TypeId integer) {
  while (reference->op == Op::Bitcast && builder.types.of(&(*reference)[0]).is(TypeKind::Pointer))
    reference = &(*reference)[0];
  if (reference->op == Op::ConvertUToPtr)
    return builder.make_folded(ExprKind::Convert, integer, reference->loc, reference->operands());
  return convert(
      builder, builder.operation(Op::ConvertPtrToU, kUint64, reference->loc, {reference}), integer);
}

Expr* construct(ExprBuilder& builder, TypeId id, Exprs arguments, Loc loc) {
  if (!check_arguments(builder.env, id, arguments, loc) ||
      !check_narrow_floats(builder, id, arguments))
    return builder.poison();
  const Type type = builder.types[id];
  if (Expr* handle =
          has_handles(builder.env) ? convert_handle(builder, id, arguments, loc) : nullptr)
    return handle;
  if (type.is_long_vector()) return construct_long_vector(builder, id, arguments, loc);
  if (type.is_numbers()) return construct_numbers(builder, id, arguments, loc);
  if (type.is_aggregate()) return construct_parts(builder, id, arguments, loc);
  if (type.is(TypeKind::SampledImage)) return construct_sampled_image(builder, id, arguments, loc);
  Expr* result = nullptr;
  if (arguments.size() == 1 && type.is(TypeKind::CooperativeMatrix))
    result = construct_cooperative(builder, id, arguments[0], loc);
  if (arguments.size() == 1 && (type.is(TypeKind::Pointer) || id == TypeId::AccelerationStructure))
    result = construct_from_address(builder, id, arguments[0], loc);
  return result != nullptr ? result : cannot_construct(builder, id, arguments, loc);
}

Expr* cast(ExprBuilder& builder, TypeId type, Expr* operand, Loc loc) {
  if (builder.types[type].is_aggregate())
    return builder.fail(loc, "there is no cast to an array or a struct; use a constructor");
  return construct(builder, type, {operand}, loc);
}

Expr* null_initializer(ExprBuilder& builder, TypeId id, Loc loc) {
  if (id == TypeId::None ||
      !builder.env.require(with(EXT_null_initializer), loc, "an empty initializer"))
    return builder.poison();
  if (builder.types[id].has(holds::kOpaque | holds::kRuntimeArray | holds::kPointer))
    return builder.fail(loc, "a '{}' has no null value", builder.types.name_of(id));
  return builder.constant(builder.module.zero(id), loc);
}

Expr* construct_from_list(ExprBuilder& builder, TypeId id, Exprs items, Loc loc) {
  if (!check_arguments(builder.env, id, items, loc)) return builder.poison();
  const Type type = builder.types[id];
  if (type.is_aggregate() || type.is(TypeKind::Vector) || type.is(TypeKind::Matrix) ||
      (type.is_long_vector() && type.count != 0))
    return construct_parts(builder, id, items, loc);
  return builder.fail(loc, "'{}' cannot be initialized by a list", builder.types.name_of(id));
}

}  // namespace shale::glsl
