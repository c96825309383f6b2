#include <utility>

#include "ir/copier.h"
#include "opt/passes.h"

namespace shale::opt {

void simplify_function(const Context& context, ir::Function& function) {
  ir::Function result = function.blank();
  ir::Builder builder(context.module, result, context.optimizing(), function.size());
  ir::Copier copier(builder, function);
  for (u32 at = 0; at < function.size();) at = copier.copy(at);
  function = std::move(result);
}

}  // namespace shale::opt
