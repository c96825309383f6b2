// Drivers unroll only loops that look like `for (int i = a; i < b; i += c)`, and WebGL 1 accepts no
// others. SPIRV-Cross writes that form only if the counter is the loop's only phi. So this pass
// moves a counted loop's other loop-carried values, and its results, into variables.
#include <algorithm>
#include <map>

#include "ir/copier.h"
#include "legalize/source/for_source.h"

namespace shale::legalize::source {
namespace {

using namespace ir;

class LoopRewriter {
 public:
  LoopRewriter(Module& module, const Function& source)
      : source_(source),
        result_(source.blank()),
        builder_(module, result_, Builder::Mode::AsWritten),
        copier_(builder_, source),
        variable_of_(source.size()) {}

  Function rewrite() {
    for (u32 at = 0; at < source_.size();) at = step(at);
    return std::move(result_);
  }

 private:
  struct Plan {
    u32 counter;   // its index among the loop's Params
    u32 repeat;    // the index of the Repeat
    u32 test = 0;  // the Exit of a test at the top of the loop, or 0
  };

  const Inst& inst(u32 at) const { return source_.insts[at]; }

  // A loop is counted if its Continuing region only adds a loop-invariant step to one Param.
  std::optional<Plan> plan_for(u32 loop) const {
    const u32 continuing = inst(loop).link(),
              increment = continuing + 1 + source_.param_count(continuing);
    const Op op = inst(increment).op;
    if ((op != Op::IAdd && op != Op::ISub && op != Op::FAdd && op != Op::FSub) ||
        inst(increment + 1).op != Op::Repeat)
      return std::nullopt;
    const std::span<const Value> next = edge_values(inst(increment + 1));
    const auto counter =
        static_cast<u32>(std::ranges::find(next, Value::local(increment)) - next.begin());
    const Value stride = inst(increment)[1];
    if (std::ranges::count(next, Value::local(increment)) != 1 ||
        inst(increment)[0] != Value::local(loop + 1 + counter) ||
        (stride.is_local() && stride.index() > loop))
      return std::nullopt;
    Plan plan{counter, increment + 1};
    u32 first = loop + 1;
    while (!is_marker(inst(first).op)) ++first;
    if (inst(first).op == Op::If) {
      for (const u32 arm : {first + 1, inst(first).link() + 1}) {
        if (inst(arm).op == Op::Exit && inst(arm)[0] == Value::local(loop)) plan.test = arm;
      }
    }
    return plan;
  }

  // Loads the operands that now live in variables. Such a variable is written only when an
  // iteration ends, so it can be loaded again at each use.
  void reload(Values operands) {
    for (const Value operand : operands) {
      if (operand.is_local() && variable_of_[operand.index()])
        copier_.bind(operand.index(), builder_.load(variable_of_[operand.index()]));
    }
  }

  // A parallel copy: all sources are read before any variable is written.
  void assign(Values variables, Values sources) {
    ValueVector values;
    for (u32 i = 0; i < variables.size(); ++i) {
      const bool is_there =
          !variables[i] || builder_.module().is(sources[i], GlobalKind::Undef) ||
          (sources[i].is_local() && variable_of_[sources[i].index()] == variables[i]);
      if (!is_there) reload({sources[i]});
      values.push_back(is_there ? Value() : copier_[sources[i]]);
    }
    for (u32 i = 0; i < variables.size(); ++i) {
      if (values[i]) builder_.store(variables[i], values[i]);
    }
  }

  u32 open(u32 loop, const Plan& plan) {
    const std::span<const Value> first = edge_values(inst(loop));
    Open& state = open_[loop] = {plan, {}, {}};
    for (u32 i = 0; i < first.size(); ++i)
      state.carried.push_back(i == plan.counter ? Value()
                                                : builder_.variable(inst(loop + 1 + i).type));
    assign(state.carried, first);
    for (u32 i = 0; i < first.size(); ++i) variable_of_[loop + 1 + i] = state.carried[i];
    const u32 end = source_.end_of(loop);
    for (u32 i = 0; i < source_.param_count(end); ++i) {
      const Value usual = plan.test != 0 ? edge_values(inst(plan.test))[i] : Value();
      const bool is_inner = usual.is_local() && usual.index() > loop;
      const Value variable = is_inner ? variable_of_[usual.index()] : Value();
      const bool shares = variable && std::ranges::count(state.results, variable) == 0;
      state.results.push_back(shares ? variable : builder_.variable(inst(end + 1 + i).type));
      if (usual && !is_inner) assign({state.results.back()}, {usual});
    }
    ValueVector operands(inst(loop).operands().first(edge_prefix(inst(loop))));
    reload({first[plan.counter]});
    operands.push_back(copier_[first[plan.counter]]);
    copier_.bind(loop + 1 + plan.counter, builder_.begin_loop(operands)[0]);
    copier_.bind_label(loop, builder_.innermost());
    copier_.enter_region(loop);
    return loop + 1 + size32(first);
  }

  struct Open {
    Plan plan;
    ValueVector carried, results;  // the variables for the Params of the Loop, and of its End
  };

  u32 leave(u32 at, const Open& state) {
    const u32 loop = inst(at)[0].index(), continuing = inst(loop).link();
    ValueVector values(edge_values(inst(inst(at).op == Op::Exit ? at : state.plan.repeat)));
    ValueVector variables = inst(at).op == Op::Exit ? state.results : state.carried;
    for (u32 i = 0; i < values.size(); ++i) {
      const bool is_inner = values[i].is_local() && values[i].index() > loop;
      if (at == state.plan.test && !is_inner) variables[i] = {};
      if (variables[i] && inst(at).op == Op::Continue && is_inner && values[i].index() > continuing)
        values[i] = edge_values(inst(at))[values[i].index() - continuing - 1];
    }
    assign(variables, values);
    const Label label = copier_.label_of(inst(at)[0]);
    inst(at).op == Op::Exit ? builder_.exit(label) : builder_.continue_loop(label);
    return copier_.after(at);
  }

  u32 close(u32 loop, const Open& state) {
    const u32 increment = state.plan.repeat - 1, end = source_.end_of(loop);
    builder_.begin_continuing();
    if (builder_.reachable()) {
      reload(inst(increment).operands());
      copier_.copy(increment);
      builder_.repeat({copier_[Value::local(increment)]});
    }
    builder_.end();
    copier_.leave_region();
    for (u32 i = 0; builder_.reachable() && i < state.results.size(); ++i)
      copier_.bind(end + 1 + i, builder_.load(state.results[i]));
    return copier_.after(end + state.results.size());
  }

  u32 step(u32 at) {
    const Inst& here = inst(at);
    builder_.set_loc(here.loc);
    if (const std::optional<Plan> plan = here.op == Op::Loop ? plan_for(at) : std::nullopt)
      return open(at, *plan);
    const u32 loop = is_jump(here.op)            ? here[0].index()
                     : here.op == Op::Continuing ? inst(here.link()).link()
                                                 : 0;
    const auto state =
        is_jump(here.op) || here.op == Op::Continuing ? open_.find(loop) : open_.end();
    if (state != open_.end())
      return here.op == Op::Continuing ? close(loop, state->second) : leave(at, state->second);
    // The values that a Case passes must be loaded before its Switch.
    for (u32 entry = at;
         here.op == Op::Switch && inst(entry = inst(entry).link()).op == Op::Case;) {
      reload(inst(entry).operands());
      case_values_[entry] = copier_[Values(inst(entry).operands())];
    }
    for (u32 i = 0; here.op == Op::Case && i < here.count; ++i) {
      if (here[i].is_local()) copier_.bind(here[i].index(), case_values_[at][i]);
    }
    if (here.op != Op::Case) reload(here.operands());
    return copier_.copy(at);
  }

  const Function& source_;
  Function result_;
  Builder builder_;
  Copier copier_;
  std::vector<Value> variable_of_;  // by instruction: the variable that replaces a Param
  std::map<u32, Open> open_;
  std::map<u32, ValueVector> case_values_;
};

}  // namespace

void make_loops_plain(Module& module, Function& function) {
  if (std::ranges::count(function.insts, Op::Loop, &Inst::op) != 0)
    function = LoopRewriter(module, function).rewrite();
}

}  // namespace shale::legalize::source
