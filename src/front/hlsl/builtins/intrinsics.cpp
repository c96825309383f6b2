// Finds the table row for a call, and lists the signatures after an invalid call.
#include "base/text.h"
#include "front/hlsl/builtins/tables.h"

namespace shale::hlsl {
namespace {

std::span<const IntrinsicTable* const> function_tables(bool in_vk) {
  static constexpr const IntrinsicTable* kGlobal[] = {&kMathFunctions,  &kBitFunctions,
                                                      &kWaveFunctions,  &kAtomicFunctions,
                                                      &kStageFunctions, &kRayFunctions};
  static constexpr const IntrinsicTable* kInVk[] = {&kVkFunctions};
  if (in_vk) return kInVk;
  return kGlobal;
}

const IntrinsicTable* method_table(const ObjectInfo& object) {
  switch (object.kind) {
    case ObjectKind::Image: return &kTextureMethods;
    case ObjectKind::Structured: return &kStructuredBufferMethods;
    case ObjectKind::Bytes: return &kByteBufferMethods;
    case ObjectKind::RayQuery: return &kRayQueryMethods;
    case ObjectKind::Stream: return &kStreamMethods;
    case ObjectKind::BufferPointer: return &kBufferPointerMethods;
    default: return nullptr;
  }
}

bool is_offered(const Intrinsic& row, const Type* object) {
  return row.is_offered_by == nullptr || row.is_offered_by(*object->object);
}

// In these functions, `first` is the first row of the name, and `object` is null for a function.
std::vector<const Intrinsic*> overloads_from(const Intrinsic* first, const Type* object) {
  std::vector<const Intrinsic*> overloads;
  for (const Intrinsic* row = first; row->name == first->name; ++row) {
    if (is_offered(*row, object)) overloads.push_back(row);
  }
  return overloads;
}

Arity arity_for(const Intrinsic& row, const Type* object) {
  return arity_of(row.prototype, object != nullptr ? object->object : nullptr);
}

[[noreturn]] void refuse_argument_count(const Call& call, const Intrinsic* first,
                                        const Type* object) {
  std::string counts, previous;
  for (const Intrinsic* row : overloads_from(first, object)) {
    const Arity arity = arity_for(*row, object);
    const std::string range = row->prototype.is_variadic && call.arguments.size() < arity.least
                                  ? formatted("{} or more", arity.least)
                              : arity.least == arity.most
                                  ? std::to_string(arity.least)
                                  : formatted("{} to {}", arity.least, arity.most);
    if (range == previous) continue;
    if (!counts.empty()) counts += " or ";
    counts += range;
    previous = range;
  }
  call.exprs.fail({call.loc, DiagnosticId::NoMatchingCall}, "'{}'{} takes {} argument{}, not {}",
                  call.name, object != nullptr ? formatted(" of '{}'", object->object->name) : "",
                  counts, counts == "1" ? "" : "s", call.arguments.size());
}

void note_signatures(const Call& call, const Intrinsic* first, const Type* object) {
  const std::vector<const Intrinsic*> overloads = overloads_from(first, object);
  for (const Intrinsic* row : overloads) {
    const std::string legend = row == overloads.back() ? legend_for(row->prototype) : "";
    call.exprs.diagnostics.note(
        call.loc, "{} is '{}'{}{}", overloads.size() == 1 ? "the signature" : "one signature",
        signature_for(row->signature, object), legend.empty() ? "" : ", where ", legend);
  }
}

// Overloads are selected by the number of arguments alone. Overloads that take the same number
// share a check function, which looks at the types.
TypedExpr check_overloads(Call call, const Intrinsic* first, const Type* object) {
  const u32 errors = call.exprs.diagnostics.error_count();
  try {
    call.row = first;
    while (!is_offered(*call.row, object) ||
           !arity_for(*call.row, object).allows(call.arguments.size())) {
      if ((++call.row)->name != first->name) refuse_argument_count(call, first, object);
    }
    const TypedExpr result = call.row->check(call);
    const bool is_place = object != nullptr && object->is(ObjectKind::BufferPointer);
    return {result.node, result.type, call.loc, is_place ? result.access : Access::Value};
  } catch (const Abandoned&) {
    if (call.exprs.diagnostics.error_count() != errors) note_signatures(call, first, object);
    throw;
  }
}

[[noreturn]] void refuse_method(const Call& call, const ObjectInfo& object) {
  SpellingSuggestion suggestion(call.name);
  for (const Intrinsic* row : methods_of(object)) suggestion.offer(row->name);
  const u32 errors = call.exprs.diagnostics.error_count();
  try {
    call.exprs.fail({call.loc, DiagnosticId::Undeclared}, "'{}' has no method '{}'{}", object.name,
                    call.name, suggestion.hint());
  } catch (const Abandoned&) {
    if (call.exprs.diagnostics.error_count() != errors && !suggestion.best().empty())
      call.exprs.diagnostics.fix_by_replacing({call.loc, call.loc}, suggestion.best());
    throw;
  }
}

}  // namespace

const Intrinsic* find_intrinsic(std::string_view name, bool in_vk) {
  for (const IntrinsicTable* table : function_tables(in_vk)) {
    if (const Intrinsic* found = table->find(name)) return found;
  }
  return nullptr;
}

std::vector<const Intrinsic*> all_intrinsics(bool in_vk) {
  std::vector<const Intrinsic*> all;
  for (const IntrinsicTable* table : function_tables(in_vk)) {
    for (const Intrinsic& row : table->rows) all.push_back(&row);
  }
  return all;
}

std::vector<const Intrinsic*> methods_of(const ObjectInfo& object) {
  std::vector<const Intrinsic*> methods;
  if (const IntrinsicTable* table = method_table(object)) {
    for (const Intrinsic& row : table->rows) {
      if (row.is_offered_by == nullptr || row.is_offered_by(object)) methods.push_back(&row);
    }
  }
  return methods;
}

TypedExpr call_intrinsic(const Call& call) { return check_overloads(call, call.row, nullptr); }

TypedExpr call_method(const Call& call) {
  const Type* object = call.object.type;
  const IntrinsicTable* table = method_table(*object->object);
  const Intrinsic* first = table != nullptr ? table->find(call.name) : nullptr;
  // The tables are ordered so that an object with any overload of a method also has the first one.
  if (first == nullptr || !is_offered(*first, object)) refuse_method(call, *object->object);
  return check_overloads(call, first, object);
}

}  // namespace shale::hlsl
