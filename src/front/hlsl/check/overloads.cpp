#include "front/hlsl/check/overloads.h"

#include <algorithm>

#include "front/hlsl/check/calls.h"

namespace shale::hlsl {
namespace {

// The arguments that `pattern`'s template was given to make `actual`; none if it made no such
// thing.
TypeVector arguments_of(ExprFactory& exprs, const Type* pattern, const Type* actual) {
  Types& types = exprs.types;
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

bool are_equal(const Type* a, const Type* b) {
  return a->plain == b->plain || (a->is(Kind::Constant) && b->is(Kind::Constant) &&
                                  a->number == b->number && a->object == b->object);
}

// It grows whenever a parameter is replaced by anything else.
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

// How DXC ranks a conversion, from the least harm to the most.
enum Harm : u8 {
  kSplats,
  kNarrowsCommon,
  kPromotesSource,
  kChangesTargetSign,
  kChangesSourceSign,
  kCastsTarget,
  kCastsSource,
  kTruncates,
};

constexpr u64 score_of(Harm harm) { return u64{1} << 7 * harm; }

bool promotes(Base narrow, Base wide) {
  if (narrow == Base::Bool || is_literal(narrow) || is_float(narrow) != is_float(wide))
    return false;
  if (is_float(narrow))
    return narrow == Base::Float16 ? wide != narrow && wide >= Base::Half : wide > narrow;
  const bool keeps_sign = is_signed(scalar_of(narrow)) == is_signed(scalar_of(wide));
  return info(wide).bits > info(narrow).bits && (keeps_sign || !is_minimal(narrow));
}

u64 score_of_step(Base a, Base b, Harm sign_change, Harm cast) {
  if (a == b) return 0;
  if (a == Base::Bool || b == Base::Bool || is_minimal(a) || is_minimal(b) ||
      is_float(a) != is_float(b))
    return score_of(cast);
  if (is_literal(a) || is_literal(b)) return 0;
  return score_of(info(a).bits == info(b).bits ? sign_change : cast);
}

// DXC scores the way from the source to the type that it has in common with the target, and the way
// from there to the target.
u64 score_of_conversion(const Type* from, const Type* to) {
  to = to->plain;
  if (from == to) return 0;
  if (!from->is_arithmetic() || !to->is_numeric())
    return from->is_aggregate() && leaf_count(to) < leaf_count(from) ? score_of(kTruncates) : 0;
  const u64 shape = from->size() < to->size()   ? score_of(kSplats)
                    : from->size() > to->size() ? score_of(kTruncates)
                                                : 0;
  const Base target = underlying(to->base);
  if (from->is(Kind::Enum))
    return shape + score_of(kCastsSource) + (target == Base::Bool ? score_of(kCastsTarget) : 0);
  const Base source = underlying(from->base), common = common_base(source, target);
  return shape +
         (promotes(common, target)
              ? score_of(kNarrowsCommon)
              : score_of_step(target, common, kChangesTargetSign, kCastsTarget)) +
         (promotes(source, common)
              ? score_of(kPromotesSource)
              : score_of_step(common, source, kChangesSourceSign, kCastsSource));
}

}  // namespace

bool have_same_parameters(const Function& a, const Function& b) {
  return a.is_const == b.is_const &&
         std::ranges::equal(a.inputs, b.inputs, [](const Parameter& x, const Parameter& y) {
           return x.type->plain == y.type->plain &&
                  x.has(modifier::kOut) == y.has(modifier::kOut) &&
                  x.has(modifier::kGroupShared) == y.has(modifier::kGroupShared);
         });
}

bool have_same_signature(const Function& a, const Function& b) {
  return have_same_parameters(a, b) && a.declared.type->plain == b.declared.type->plain;
}

std::optional<CallCost> cost_of_call(const ExprFactory& exprs, const Function& function,
                                     TypedExprs arguments) {
  if (arguments.size() > function.inputs.size()) return std::nullopt;
  if (arguments.size() < function.inputs.size() &&
      function.inputs[arguments.size()].default_at == 0)
    return std::nullopt;
  CallCost total;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = function.inputs[i];
    const Type *given = arguments[i].type, *wanted = parameter.type->plain;
    const bool is_output = parameter.has(modifier::kOut);
    if (is_output && function.owner == nullptr && arguments[i].access != Access::Writable &&
        !given->is(Kind::Object))
      total.lacks_variable = true;
    if (given == wanted) continue;
    const bool goes_in = !is_output || parameter.has(modifier::kIn);
    const bool comes_out = is_output && !(given->is(Kind::Struct) &&
                                          conversion_cost(exprs, given, wanted) != kNoConversion);
    const u64 in = goes_in ? conversion_cost(exprs, given, wanted) : 0;
    const u64 out = comes_out ? conversion_cost(exprs, wanted, given) : 0;
    if (in == kNoConversion || out == kNoConversion) return std::nullopt;
    total.conversions += std::max(in, out);
    total.score += (goes_in ? score_of_conversion(given, wanted) : 0) +
                   (comes_out ? score_of_conversion(wanted, given) : 0);
  }
  return total;
}

Function& specialized(ExprFactory& exprs, Function& function) {
  if (function.generic == nullptr) return function;
  for (const auto& [given, symbol] : function.generic->explicit_functions) {
    Function& special = *symbol->function;
    const bool has_code = special.state != Function::Body::None ||
                          special.declared.attribute("vk::ext_instruction") != nullptr;
    if (!has_code || given.size() > function.template_arguments.size() ||
        !have_same_signature(special, function) ||
        !std::ranges::equal(given, function.template_arguments.first(given.size()), are_equal))
      continue;
    // Outside of its struct, a method does not say again that it is static.
    if (function.self == nullptr && std::exchange(special.self, nullptr) != nullptr)
      list_parameters(context_of(exprs), special);
    return special;
  }
  return function;
}

std::string signature_of(const Function& function) {
  std::string list;
  for (const Parameter& parameter : function.inputs) {
    const char* direction = !parameter.has(modifier::kOut) ? ""
                            : parameter.has(modifier::kIn) ? "inout "
                                                           : "out ";
    list += formatted("{}{}{}", list.empty() ? "" : ", ", direction, name_of(parameter.type));
  }
  return formatted("{}({})", function.name, list);
}

const Type* pattern_of(ExprFactory& exprs, const ObjectInfo* object, Template* generic,
                       TypeList arguments) {
  Type type;
  type.kind = Kind::Pattern;
  type.object = object;
  type.generic = generic;
  type.arguments = arguments;
  return exprs.types.intern(type);
}

const Type* pattern_of_parameter(ExprFactory& exprs, const Type* parameter, TypeList arguments) {
  Type type;
  type.kind = Kind::Pattern;
  type.element = parameter;
  type.arguments = arguments;
  return exprs.types.intern(type);
}

const Type* template_as_argument(ExprFactory& exprs, Template& generic) {
  Type type;
  type.kind = Kind::Template;
  type.generic = &generic;
  return exprs.types.intern(type);
}

bool any_is_dependent(TypeList types) { return std::ranges::any_of(types, &Type::is_dependent); }

bool has_parameter_from(const Type* pattern, size_t first) {
  if (pattern == nullptr || !pattern->is_dependent()) return false;
  if (pattern->is(Kind::Parameter)) return pattern->length() >= first;
  return has_parameter_from(pattern->element, first) ||
         std::ranges::any_of(pattern->arguments,
                             [&](const Type* part) { return has_parameter_from(part, first); });
}

bool deduce(ExprFactory& exprs, const Type* pattern, const Type* actual, TypeVector& parameters,
            size_t given) {
  if (pattern->is(Kind::Unknown)) return true;
  if (pattern->is(Kind::Parameter)) {
    const Type*& known = parameters[pattern->length()];
    if (known == nullptr) known = actual->plain;
    return pattern->length() < given || are_equal(known, actual);
  }
  if (pattern->is(Kind::ConstPattern))
    return actual->is(Kind::Const) &&
           deduce(exprs, pattern->element, actual->element, parameters, given);
  if (!pattern->is(Kind::Pattern)) return are_equal(pattern, actual);
  if (pattern->element != nullptr) {
    Template* generic = actual->is(Kind::Struct) ? actual->record->generic : nullptr;
    if (generic == nullptr ||
        !deduce(exprs, pattern->element, template_as_argument(exprs, *generic), parameters, given))
      return false;
  }
  const TypeVector arguments = arguments_of(exprs, pattern, actual);
  if (arguments.size() < pattern->arguments.size()) return false;
  for (size_t i = 0; i < pattern->arguments.size(); ++i) {
    if (!deduce(exprs, pattern->arguments[i], arguments[i], parameters, given)) return false;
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
