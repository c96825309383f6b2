#include "front/hlsl/interface/glslang_order.h"

#include <algorithm>

namespace shale::hlsl {

void sort_as_glslang_does(const ir::Module& module, std::vector<Resource*>& resources) {
  std::vector<bool> is_used(module.global_count());
  for (const ir::Function& function : module.functions) {
    for (const ir::Inst& inst : function.insts) {
      for (const ir::Value operand : inst.operands()) {
        if (operand.is_global()) is_used[operand.index()] = true;
      }
    }
  }
  std::vector<Resource*> sorted;
  std::vector<bool> is_placed(module.global_count());
  const auto place = [&](Resource* resource) {
    if (resource->variable && is_placed[resource->variable.index()]) return;
    if (resource->variable) is_placed[resource->variable.index()] = true;
    sorted.push_back(resource);
  };
  for (Resource* resource : resources) {
    place(resource);
    if (resource->counter != nullptr) place(resource->counter);
  }
  std::stable_partition(sorted.begin(), sorted.end(), [&](const Resource* resource) {
    return resource->is_reached || (resource->variable && is_used[resource->variable.index()]);
  });
  resources = std::move(sorted);
}

}  // namespace shale::hlsl
