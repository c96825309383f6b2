// Rewrites a switch that has fallthrough. SPIRV-Cross copies a case into each case that falls
// through to it, which separates lanes that should run it together. So the switch only computes the
// number of the first case to run, and a sequence of ifs then runs the cases:
//
//   switch (x) {                 switch (x) { case 7: first = 0; break; default: first = 1; }
//     case 7: a();               if (first <= 0) a();
//     default: b();              b();
//   }
#include <map>

#include "ir/copier.h"
#include "legalize/source/for_source.h"
#include "opt/passes.h"

namespace shale::legalize::source {
namespace {

using namespace ir;

class CaseUnchainer {
 public:
  CaseUnchainer(Module& module, const Function& source)
      : module_(module),
        source_(source),
        result_(source.blank()),
        builder_(module, result_, Builder::Mode::AsWritten),
        copier_(builder_, source) {
    for (const Inst& each : source.insts) {
      if (each.op == Op::Fallthrough) chains_[each[0].index()] = {};
    }
  }

  Function rewrite() {
    for (u32 at = 0; at < source_.size();) at = step(at);
    return std::move(result_);
  }

 private:
  struct Chain {
    Value first;    // the number of the case that the selector chooses
    u32 next = 0;   // the number of the next case to be copied
    Label guard{};  // the If around the current case
  };

  const Inst& inst(u32 at) const { return source_.insts[at]; }

  u32 open(u32 at, Chain& chain) {
    const Label finder = builder_.begin_switch(copier_[inst(at)[0]], inst(at)[1].index());
    i32 number = 0;
    for (u32 entry = inst(at).link(); inst(entry).op == Op::Case; entry = inst(entry).link()) {
      builder_.begin_case(inst(entry).operands().first(edge_prefix(inst(entry))),
                          inst(entry).has(flag::kDefault));
      builder_.exit(finder, {module_.int32(number++)});
    }
    chain.first = builder_.end()[0];
    copier_.bind_label(at, builder_.begin_block());
    return inst(at).link();
  }

  u32 enter_case(u32 at, Chain& chain) {
    ValueVector values = copier_[Values(edge_values(inst(at)))];
    if (chain.next != 0) {
      copier_.leave_region();
      builder_.begin_else();
      builder_.exit(chain.guard, values);
      values = ValueVector(builder_.end());
    }
    if (inst(inst(at).link()).op == Op::Case) {
      chain.guard = builder_.begin_if(
          builder_.emit(Op::SLessThanEqual, kBool, {chain.first, module_.int32(chain.next)}));
    }
    ++chain.next;
    copier_.enter_region(at);
    return copier_.bind_params(at, values);
  }

  u32 step(u32 at) {
    const Op op = inst(at).op;
    if (op != Op::Switch && op != Op::Case && op != Op::Fallthrough) return copier_.copy(at);
    const auto chain = chains_.find(op == Op::Switch ? at
                                    : op == Op::Case ? inst(source_.end_of(at)).link()
                                                     : inst(at)[0].index());
    if (chain == chains_.end()) return copier_.copy(at);
    builder_.set_loc(inst(at).loc);
    if (op == Op::Switch) return open(at, chain->second);
    if (op == Op::Case) return enter_case(at, chain->second);
    builder_.exit(chain->second.guard, copier_[Values(edge_values(inst(at)))]);
    return copier_.after(at);
  }

  Module& module_;
  const Function& source_;
  Function result_;
  Builder builder_;
  Copier copier_;
  std::map<u32, Chain> chains_;  // by Switch
};

}  // namespace

bool unchain_cases(const opt::Context& context, Function& function) {
  if (!opt::contains(function, Op::Fallthrough)) return false;
  function = CaseUnchainer(context.module, function).rewrite();
  return true;
}

}  // namespace shale::legalize::source
