#include "front/hlsl/check/deduction.h"

#include <algorithm>

namespace shale::hlsl {
namespace {

// If `actual` is an instance of the template that `pattern` names, gives its arguments. An array
// counts as a template of its element and its length.
TypeVector arguments_of(Types& types, const Type* pattern, const Type* actual) {
  const auto number = [&](u32 value) { return types.constant(types.integer, value); };
  if (pattern->element != nullptr) return TypeVector(actual->record->arguments);
  if (pattern->generic != nullptr) {
    while (actual != nullptr && actual->is(Kind::Struct) &&
           actual->record->generic != pattern->generic)
      actual = actual->record->base;
    return actual != nullptr && actual->is(Kind::Struct) ? TypeVector(actual->record->arguments)
                                                         : TypeVector();
  }
  if (pattern->object == nullptr) {
    const Type* array = actual->is(Kind::Const) ? actual->element : actual;
    if (!array->is(Kind::Array)) return {};
    return {array != actual ? types.with_const(array->element) : array->element,
            number(array->length())};
  }
  if (pattern->object->kind == ObjectKind::Vector && actual->is(Kind::Vector))
    return {types.scalar(actual->base), number(actual->columns)};
  if (pattern->object->kind == ObjectKind::Matrix && actual->is(Kind::Matrix))
    return {types.scalar(actual->base), number(actual->rows), number(actual->columns)};
  if (actual->object != pattern->object) return {};
  return actual->is(Kind::Constant)
             ? TypeVector{actual->element, types.constant(actual->element, actual->number)}
             : TypeVector(actual->arguments);
}

// Measures how much of a pattern is spelled out. Replacing a parameter by anything else raises it.
u32 fixed_parts(const Type* type) {
  constexpr u32 kPart = 2, kMost = 1 << 12;
  switch (type->kind) {
    case Kind::Parameter: return 0;
    case Kind::Unknown: return 1;
    case Kind::Const:
    case Kind::ConstPattern: return kPart + fixed_parts(type->element);
    case Kind::Vector: return 3 * kPart;
    case Kind::Matrix: return 4 * kPart;
    case Kind::Array: return 2 * kPart + fixed_parts(type->element);
    case Kind::Constant: return type->object != nullptr ? 3 * kPart : kPart;
    default: break;
  }
  u32 count = type->is(Kind::Pattern) && type->element != nullptr ? 1 : kPart;
  for (const Type* argument : type->record != nullptr ? type->record->arguments : type->arguments) {
    if (count < kMost) count += fixed_parts(argument);
  }
  return count;
}

}  // namespace

bool are_same_argument(const Type* a, const Type* b) {
  return a->plain == b->plain || (a->is(Kind::Constant) && b->is(Kind::Constant) &&
                                  a->number == b->number && a->object == b->object);
}

const Type* unknown_type(Types& types) {
  Type type;
  type.kind = Kind::Unknown;
  return types.intern(type);
}

const Type* parameter_type(Types& types, const Template& generic, size_t position) {
  Type type;
  type.kind = Kind::Parameter;
  type.number = static_cast<i64>(position);
  if (generic.slots[position].takes_template) type.element = types.void_type;
  return types.intern(type);
}

const Type* pattern_of(Types& types, const ObjectInfo* object, Template* generic,
                       TypeList arguments) {
  Type type;
  type.kind = Kind::Pattern;
  type.object = object;
  type.generic = generic;
  type.arguments = arguments;
  return types.intern(type);
}

const Type* pattern_of_parameter(Types& types, const Type* parameter, TypeList arguments) {
  Type type;
  type.kind = Kind::Pattern;
  type.element = parameter;
  type.arguments = arguments;
  return types.intern(type);
}

const Type* template_as_argument(Types& types, Template& generic) {
  Type type;
  type.kind = Kind::Template;
  type.generic = &generic;
  return types.intern(type);
}

bool any_is_dependent(TypeList types) { return std::ranges::any_of(types, &Type::is_dependent); }

bool has_parameter_from(const Type* pattern, size_t first) {
  if (pattern == nullptr || !pattern->is_dependent()) return false;
  if (pattern->is(Kind::Parameter)) return pattern->length() >= first;
  return has_parameter_from(pattern->element, first) ||
         std::ranges::any_of(pattern->arguments,
                             [&](const Type* part) { return has_parameter_from(part, first); });
}

bool deduce(Types& types, const Type* pattern, const Type* actual, TypeVector& parameters,
            size_t given) {
  if (pattern->is(Kind::Unknown)) return true;
  if (pattern->is(Kind::Parameter)) {
    const Type*& known = parameters[pattern->length()];
    if (known == nullptr) known = actual->plain;
    return pattern->length() < given || are_same_argument(known, actual);
  }
  if (pattern->is(Kind::ConstPattern))
    return actual->is(Kind::Const) &&
           deduce(types, pattern->element, actual->element, parameters, given);
  if (!pattern->is(Kind::Pattern)) return are_same_argument(pattern, actual);
  if (pattern->element != nullptr) {
    Template* generic = actual->is(Kind::Struct) ? actual->record->generic : nullptr;
    if (generic == nullptr ||
        !deduce(types, pattern->element, template_as_argument(types, *generic), parameters, given))
      return false;
  }
  const TypeVector arguments = arguments_of(types, pattern, actual);
  if (arguments.size() < pattern->arguments.size()) return false;
  for (size_t i = 0; i < pattern->arguments.size(); ++i) {
    if (!deduce(types, pattern->arguments[i], arguments[i], parameters, given)) return false;
  }
  return true;
}

int specificity(const Template& generic) {
  constexpr int kExplicit = 1 << 27;
  if (generic.slots.empty()) return kExplicit;
  u32 count = 0;
  for (const Type* pattern : generic.patterns) count += fixed_parts(pattern);
  return static_cast<int>(std::min(count, 1U << 20)) * 64 - static_cast<int>(generic.slots.size());
}

}  // namespace shale::hlsl
