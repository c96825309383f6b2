#include "front/hlsl/check/references.h"

#include <map>

#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {
namespace {

struct PlaceArgument {
  Expr* call;
  u32 position;
};

// Several components of a vector have no address of their own.
bool has_address(const Context& context, const Expr& place) {
  return !place.is(ExprKind::Swizzle) || context.module.types[place.type].count == 1;
}

bool is_shared_memory(const ir::Module& module, const Expr& root) {
  if (root.is(ExprKind::Dereference)) return true;
  return root.is(ExprKind::Variable) && root.variable->is_global && root.variable->value &&
         module.types[module[root.variable->value].type].storage() != spv::StorageClass::Private;
}

}  // namespace

void pass_shared_memory_by_reference(Context& context) {
  std::vector<PlaceArgument> shared;
  std::multimap<const tree::Variable*, PlaceArgument> passed_on;  // by the caller's parameter
  for (Expr* call : context.calls_with_places) {
    for (u32 i = 0; i < call->count; ++i) {
      Expr& argument = (*call)[i];
      if (call->function->parameters[i]->passing == tree::Passing::In ||
          !has_address(context, argument))
        continue;
      const Expr& root = root_of({&argument});
      if (is_shared_memory(context.module, root)) {
        shared.push_back({call, i});
      } else if (root.is(ExprKind::Variable) && root.variable->passing != tree::Passing::In) {
        passed_on.emplace(root.variable, PlaceArgument{call, i});
      }
    }
  }
  while (!shared.empty()) {
    const auto [call, position] = shared.back();
    shared.pop_back();
    Expr*& argument = call->operands()[position];
    argument = context.address_of({argument, nullptr, argument->loc}).node;
    // SPIR-V's parameters have one storage class, and take only whole variables.
    call->function->must_inline = true;
    const auto [first, last] = passed_on.equal_range(call->function->parameters[position]);
    for (auto each = first; each != last; ++each) shared.push_back(each->second);
    passed_on.erase(first, last);
  }
}

}  // namespace shale::hlsl
