#include "analysis/structure.h"

namespace shale::analysis {

Structure::Structure(const ir::Function& function) : facts_(function.size()) {
  std::vector<u32> ends(function.size());  // by opener
  u32 open = kNone, marker = kNone;
  const auto add_edge = [&](u32 edge, u32 join) {
    facts_[edge].join = join;
    facts_[edge].previous_edge = std::exchange(facts_[join].last_edge, edge);
  };
  for (u32 at = 0; at < function.size(); ++at) {
    const ir::Inst& inst = function.insts[at];
    facts_[at].parent = open;
    switch (inst.op) {
      case Op::Loop: add_edge(at, at); [[fallthrough]];
      case Op::Block:
      case Op::If:
      case Op::Switch:
        open = marker = at;
        ends[at] = function.end_of(at);
        break;
      case Op::Case: add_edge(at, at); [[fallthrough]];
      case Op::Continuing: marker = at; break;
      case Op::End:
        marker = at;
        open = facts_[open].parent;
        break;
      case Op::Param:
        facts_[at].join = marker;
        if (function.insts[marker].op == Op::End) facts_[at].parent = function.insts[marker].link();
        break;
      case Op::Exit: add_edge(at, ends[inst[0].index()]); break;
      case Op::Continue: add_edge(at, function[inst[0]].link()); break;
      case Op::Repeat: add_edge(at, inst[0].index()); break;
      case Op::Fallthrough: add_edge(at, at + 1); break;
      default: break;
    }
  }
}

}  // namespace shale::analysis
