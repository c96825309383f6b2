// SPIR-V can leave only the innermost loop, or the innermost switch within it, and a block is
// written as a switch. A jump that goes further stores its values, raises a flag and leaves the
// innermost construct. After each construct that it crosses, the flag sends it on.
#include <algorithm>
#include <vector>

#include "ir/copier.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;

// Tracks the loops, switches and blocks around the current instruction.
class Nesting {
 public:
  Nesting(const Function& function, bool blocks_are_loops)
      : function_(function), blocks_are_loops_(blocks_are_loops) {}

  void pass(u32 at) {
    const Inst& inst = function_.insts[at];
    if (opens_construct(inst.op) && inst.op != Op::If) open_.push_back(at);
    if (inst.op == Op::End && !open_.empty() && open_.back() == inst.link()) open_.pop_back();
  }

  u32 innermost() const { return open_.back(); }

  bool can_branch_to(u32 target) const {
    const Op op = function_.insts[target].op;
    if (op != Op::Loop) return op == Op::If || open_.back() == target;
    return target == *std::find_if(open_.rbegin(), open_.rend(), [&](u32 at) {
             const Op around = function_.insts[at].op;
             return around == Op::Loop || (blocks_are_loops_ && around == Op::Block);
           });
  }

 private:
  const Function& function_;
  bool blocks_are_loops_;
  std::vector<u32> open_;
};

class Legalizer {
 public:
  Legalizer(Module& module, const Function& source, bool blocks_are_loops)
      : module_(module), source_(source), blocks_are_loops_(blocks_are_loops) {}

  bool find_far_jumps() {
    Nesting nesting(source_, blocks_are_loops_);
    for (u32 at = 0; at < source_.size(); ++at) {
      const Inst& inst = source_.insts[at];
      if (!has_role(inst.op, role::kMarker | role::kJumps)) continue;
      nesting.pass(at);
      if ((inst.op == Op::Exit || inst.op == Op::Continue) &&
          !nesting.can_branch_to(inst[0].index())) {
        routes_[key(inst.op, inst[0].index())].example = at;
        found_ = true;
      }
    }
    return found_;
  }

  Function rewrite() {
    Function result = source_.blank();
    Builder builder(module_, result, Builder::Mode::AsWritten);
    Copier copier(builder, source_);
    Nesting nesting(source_, blocks_are_loops_);
    builder_ = &builder;
    copier_ = &copier;
    nesting_ = &nesting;
    for (u32 at = 0; at < source_.size();) at = step(at);
    return result;
  }

 private:
  // The flag and the variables shared by all jumps to one join that are nested too deeply to branch
  // there directly.
  struct Route {
    u32 example = 0;  // one of its jumps
    Value flag;
    u32 first_variable = 0;  // in `variables_`, one for each value
  };
  struct Crossing {
    u32 construct;
    u64 route;
  };

  static u64 key(Op op, u32 target) { return pair_key(target, raw(op)); }

  u32 step(u32 at) {
    const Inst& inst = source_.insts[at];
    if ((inst.op == Op::Exit || inst.op == Op::Continue) &&
        !nesting_->can_branch_to(inst[0].index())) {
      const u64 id = key(inst.op, inst[0].index());
      const Route route = *routes_.find(id);
      u32 variable = route.first_variable;
      for (const Value value : edge_values(inst))
        builder_->store(variables_[variable++], (*copier_)[value]);
      builder_->store(route.flag, module_.boolean(true));
      leave_innermost(id);
      return copier_->after(at);
    }
    // A loop's flags are reset at the top of each iteration, so they are declared after its opener.
    if (inst.op == Op::Block || inst.op == Op::Switch) start_routes(at);
    const u32 next = copier_->copy(at);
    nesting_->pass(at);
    if (inst.op == Op::Loop) start_routes(at);
    if (inst.op == Op::End) resume_crossings(inst.link());
    return next;
  }

  void start_routes(u32 target) {
    for (const Op op : {Op::Exit, Op::Continue}) {
      if (routes_.find(key(op, target)) == nullptr) continue;
      Route& route = routes_[key(op, target)];
      route.flag = builder_->variable(kBool);
      builder_->store(route.flag, module_.boolean(false));
      route.first_variable = size32(variables_);
      for (const Value value : edge_values(source_.insts[route.example])) {
        variables_.push_back(builder_->variable(module_.type_of(source_, value)));
      }
    }
  }

  void leave_innermost(u64 route) {
    const u32 construct = nesting_->innermost(), end = source_.end_of(construct);
    ValueVector unused;
    for (u32 i = 1; i <= source_.param_count(end); ++i)
      unused.push_back(module_.undef(source_.insts[end + i].type));
    builder_->exit(copier_->label_of(Value::local(construct)), unused);
    const bool known = std::any_of(crossings_.begin(), crossings_.end(), [&](const Crossing& c) {
      return c.construct == construct && c.route == route;
    });
    if (!known) crossings_.push_back({construct, route});
  }

  void resume_crossings(u32 construct) {
    SmallVector<u64> routes;
    for (; !crossings_.empty() && crossings_.back().construct == construct; crossings_.pop_back())
      routes.push_back(crossings_.back().route);
    for (const u64 id : routes) {
      const Route route = *routes_.find(id);
      const Inst& jump = source_.insts[route.example];
      const Label test = builder_->begin_if(builder_->load(route.flag));
      if (nesting_->can_branch_to(jump[0].index())) {
        ValueVector values;
        for (u32 i = 0; i + 1 < jump.count; ++i)
          values.push_back(builder_->load(variables_[route.first_variable + i]));
        const Label target = copier_->label_of(jump[0]);
        jump.op == Op::Exit ? builder_->exit(target, values)
                            : builder_->continue_loop(target, values);
      } else {
        leave_innermost(id);
      }
      builder_->begin_else();
      builder_->exit(test);
      builder_->end();
    }
  }

  Module& module_;
  const Function& source_;
  bool blocks_are_loops_;
  FlatMap<Route> routes_;
  bool found_ = false;
  std::vector<Value> variables_;
  std::vector<Crossing> crossings_;  // those of inner constructs come last
  Builder* builder_ = nullptr;
  Copier* copier_ = nullptr;
  Nesting* nesting_ = nullptr;
};

bool legalize_far_jumps(Module& module, Function& function, bool blocks_are_loops) {
  Legalizer legalizer(module, function, blocks_are_loops);
  if (!legalizer.find_far_jumps()) return false;
  function = legalizer.rewrite();
  return true;
}

}  // namespace

bool legalize_exits(const Context& context, Function& function) {
  return legalize_far_jumps(context.module, function, false);
}

bool legalize_exits_for_source(const Context& context, Function& function) {
  return legalize_far_jumps(context.module, function, true);
}

}  // namespace shale::opt
