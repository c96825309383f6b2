#include "analysis/structure.h"

#include <cstring>
#include <span>
#include <utility>

namespace shale::analysis {

Structure::Structure(const ir::Function& function)
    : parents_(function.size()), edges_(std::make_unique_for_overwrite<Edges[]>(function.size())) {
  using namespace ir::role;
  std::memset(edges_.get(), 0xFF, function.size() * sizeof(Edges));
  u32 open = kNone, marker = kNone;
  const auto add_edge = [&](u32 edge, u32 join) {
    edges_[edge].join = join;
    edges_[edge].previous = std::exchange(edges_[join].last, edge);
  };
  const std::span<const ir::Inst> insts = function.insts;
  for (u32 at = 0; at < insts.size(); ++at) {
    const ir::Inst& inst = insts[at];
    parents_[at] = open;
    if (!ir::has_role(inst.op, kMarker | kParam | kJumps)) [[likely]]
      continue;
    switch (inst.op) {
      // A Switch is not an edge, so its `previous` field caches the index of its End, which would
      // take a walk over all cases to find.
      case Op::Switch: edges_[at].previous = function.end_of(at); [[fallthrough]];
      case Op::Block:
      case Op::If: open = marker = at; break;
      case Op::Loop: open = at; [[fallthrough]];
      case Op::Case: add_edge(at, at); [[fallthrough]];
      case Op::Continuing: marker = at; break;
      case Op::End:
        marker = at;
        open = parents_[open];
        break;
      case Op::Param:
        edges_[at].join = marker;
        if (function.insts[marker].op == Op::End) parents_[at] = function.insts[marker].link();
        break;
      case Op::Exit: {
        const u32 opener = inst[0].index();
        add_edge(at, function.insts[opener].op == Op::Switch ? edges_[opener].previous
                                                             : function.end_of(opener));
        break;
      }
      case Op::Continue: add_edge(at, function[inst[0]].link()); break;
      case Op::Repeat: add_edge(at, inst[0].index()); break;
      case Op::Fallthrough: add_edge(at, at + 1); break;
      default: break;
    }
  }
}

}  // namespace shale::analysis
