#include "front/hlsl/overloads.h"

#include <algorithm>

namespace shale::hlsl {
namespace {

// The arguments that `pattern`'s template was given to make `actual`; none if it made no such
// thing.
TypeVector arguments_of(Context& context, const Type* pattern, const Type* actual) {
  Types& types = context.types;
  const auto number = [&](u32 value) { return types.constant(types.integer, value); };
  if (pattern->generic != nullptr) {
    while (actual != nullptr && actual->is(Kind::Struct) &&
           actual->record->generic != pattern->generic)
      actual = actual->record->base;
    return actual != nullptr && actual->is(Kind::Struct) ? TypeVector(actual->record->arguments)
                                                         : TypeVector();
  }
  if (pattern->object == nullptr)
    return actual->is(Kind::Array) ? TypeVector{actual->element, number(actual->length())}
                                   : TypeVector();
  if (pattern->object->kind == ObjectKind::Vector && actual->is(Kind::Vector))
    return {types.scalar(actual->base), number(actual->columns)};
  if (pattern->object->kind == ObjectKind::Matrix && actual->is(Kind::Matrix))
    return {types.scalar(actual->base), number(actual->rows), number(actual->columns)};
  return actual->object == pattern->object ? TypeVector(actual->arguments) : TypeVector();
}

bool are_equal(const Type* a, const Type* b) {
  return a->plain == b->plain ||
         (a->is(Kind::Constant) && b->is(Kind::Constant) && a->number == b->number);
}

int fixed_parts(const Type* pattern) {
  if (pattern->is(Kind::Parameter) || pattern->is(Kind::Unknown))
    return pattern->is(Kind::Unknown) ? 1 : 0;
  if (!pattern->is(Kind::Pattern))
    return pattern->is(Kind::Scalar) || pattern->is(Kind::Constant) ? 2 : 16;
  int count = 2;
  for (const Type* argument : pattern->arguments) count += fixed_parts(argument);
  return count;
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

u64 cost_of_call(const Context& context, const Function& function, Terms arguments) {
  if (arguments.size() > function.inputs.size()) return kNoConversion;
  if (arguments.size() < function.inputs.size() &&
      function.inputs[arguments.size()].default_at == 0)
    return kNoConversion;
  u64 total = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = function.inputs[i];
    const bool is_output = parameter.has(modifier::kOut);
    const u64 in = !is_output || parameter.has(modifier::kIn)
                       ? conversion_cost(context, arguments[i].type, parameter.type)
                       : 0;
    const bool is_base =
        arguments[i].type->is(Kind::Struct) &&
        conversion_cost(context, arguments[i].type, parameter.type) != kNoConversion;
    const u64 out = is_output && !is_base
                        ? conversion_cost(context, parameter.type->plain, arguments[i].type)
                        : 0;
    if (in == kNoConversion || out == kNoConversion) return kNoConversion;
    total += std::max(in, out);
  }
  return total;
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

const Type* pattern_of(Context& context, const ObjectInfo* object, Template* generic,
                       TypeList arguments) {
  Type type;
  type.kind = Kind::Pattern;
  type.object = object;
  type.generic = generic;
  type.arguments = arguments;
  return context.types.intern(type);
}

bool deduce(Context& context, const Type* pattern, const Type* actual, TypeVector& parameters,
            size_t given) {
  if (pattern->is(Kind::Unknown)) return true;
  if (pattern->is(Kind::Parameter)) {
    const Type*& known = parameters[pattern->length()];
    if (known == nullptr) known = actual->plain;
    return pattern->length() < given || are_equal(known, actual);
  }
  if (!pattern->is(Kind::Pattern)) return are_equal(pattern, actual);
  const TypeVector arguments = arguments_of(context, pattern, actual);
  if (arguments.size() < pattern->arguments.size()) return false;
  for (size_t i = 0; i < pattern->arguments.size(); ++i) {
    if (!deduce(context, pattern->arguments[i], arguments[i], parameters, given)) return false;
  }
  return true;
}

int specificity(const Template& generic) {
  int count = 0;
  for (const Type* pattern : generic.patterns) count += fixed_parts(pattern);
  return count * 64 - static_cast<int>(generic.slots.size());
}

}  // namespace shale::hlsl
