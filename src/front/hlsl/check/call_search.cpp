#include "front/hlsl/check/call_search.h"

#include "front/hlsl/check/functions.h"

namespace shale::hlsl {

front::CallSearch search_calls(const CheckedShader& shader, List<const Function*> roots,
                               Diagnostics& diagnostics) {
  const front::CallSearch::Handler require_body = [&](const front::CallSite& call) {
    const auto& callee = static_cast<const Function&>(*call.callee);
    if (callee.state == Function::Body::None)
      diagnostics.error({call.loc, DiagnosticId::Undeclared}, "'{}' is declared but never defined",
                        signature_of(callee));
  };
  const front::CallSearch::Handler report_recursion = [&](const front::CallSite& call) {
    diagnostics.error(call.loc, "'{}' calls itself, and shaders cannot recurse", call.callee->name);
  };
  front::CallSearch search(shader.calls);
  for (const Function* root : roots) search.search_from(root, require_body, report_recursion);
  search.search_from(nullptr, require_body, report_recursion);
  return search;
}

}  // namespace shale::hlsl
