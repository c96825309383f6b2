#include "front/hlsl/check/references.h"

#include <map>
#include <vector>

#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {
namespace {

struct PlaceArgument {
  const Expr* call;
  u32 position;
};

// A swizzle of several components has no address.
bool has_address(const ir::Module& module, const Expr& place) {
  return !place.is(ExprKind::Swizzle) || module.types[place.type].count == 1;
}

bool is_shared_memory(const ir::Module& module, const Expr& root) {
  return root.is(ExprKind::Dereference) ||
         (root.is(ExprKind::Variable) && !is_private_to_invocation(module, *root.variable));
}

}  // namespace

void pass_shared_memory_by_reference(const CheckedShader& shader, const ir::Module& module,
                                     List<const Expr*> entry_calls,
                                     lower::ByReference& by_reference) {
  std::vector<PlaceArgument> worklist;
  // For each parameter that is not passed by value, the call arguments that forward it.
  std::multimap<const tree::Variable*, PlaceArgument> passed_on;
  const auto classify_arguments = [&](const Expr* call) {
    for (u32 i = 0; i < call->count; ++i) {
      const Expr& argument = (*call)[i];
      if (by_reference.passing_of(*call->function->parameters[i]) == tree::Passing::In ||
          !has_address(module, argument))
        continue;
      const Expr& root = root_of(argument);
      if (is_shared_memory(module, root)) {
        worklist.push_back({call, i});
      } else if (root.is(ExprKind::Variable) &&
                 by_reference.passing_of(*root.variable) != tree::Passing::In) {
        passed_on.emplace(root.variable, PlaceArgument{call, i});
      }
    }
  };
  for (const Expr* call : shader.calls_with_places) classify_arguments(call);
  for (const Expr* call : entry_calls) classify_arguments(call);
  while (!worklist.empty()) {
    const auto [call, position] = worklist.back();
    worklist.pop_back();
    by_reference.add_argument(*call, position);
    const auto [first, last] = passed_on.equal_range(call->function->parameters[position]);
    for (auto each = first; each != last; ++each) worklist.push_back(each->second);
    passed_on.erase(first, last);
  }
}

}  // namespace shale::hlsl
