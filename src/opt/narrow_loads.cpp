// The builder loads whole vectors, so that their components share one load. Where only one
// component is used, this pass extends the access chain instead, which saves the extract.
#include <utility>
#include <vector>

#include "analysis/pressure.h"
#include "ir/properties.h"
#include "ir/rearrange.h"
#include "opt/passes.h"

namespace shale::opt {

using namespace ir;

bool narrow_loads(const Context& context, Function& function) {
  Module& module = context.module;
  std::vector<u32> uses;
  std::vector<Value> replacements;
  for (u32 at = 0; at < function.size(); ++at) {
    Inst& extract = function.insts[at];
    if (extract.op != Op::CompositeExtract || !extract[0].is_local()) continue;
    Inst& load = function.insts[extract[0].index()];
    if (load.op != Op::Load || load.count != 1 || !load[0].is_local() ||
        !module.types[load.type].is_numbers() || !is_pure(module, function, load))
      continue;
    if (uses.empty()) uses = analysis::count_uses(function);
    if (uses[extract[0].index()] != 1 || uses[load[0].index()] != 1) continue;
    Inst& chain = function.insts[load[0].index()];
    if (chain.op != Op::AccessChain) continue;
    const Type pointer = module.types[chain.type];
    LayoutId layout = pointer.layout();
    ValueVector operands(chain.operands());
    for (const Value index : extract.operands().subspan(1)) {
      operands.push_back(module.int32(index.index()));
      layout = module.layouts.part(layout, index.index());
    }
    chain.first_operand = function.operand_arena.copy<Value>(operands).data();
    chain.count = operands.size();
    chain.type = module.types.pointer(pointer.storage(), extract.type, layout);
    load.type = extract.type;
    replacements.resize(function.size());
    replacements[at] = std::exchange(extract, Inst())[0];
  }
  if (!replacements.empty()) replace_uses(function, replacements);
  return !replacements.empty();
}

}  // namespace shale::opt
