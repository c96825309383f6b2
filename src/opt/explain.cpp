// Writes the remarks about what the optimizer could not do, each with its cause and a remedy.
#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/alias.h"
#include "base/limits.h"
#include "opt/passes.h"
#include "opt/trip_count.h"
#include "opt/unroll_choice.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Structure;
using spv::StorageClass;

u64 bytes_in(const Types& types, TypeId id) {
  const Type type = types[id];
  if (type.is_numbers())
    return u64{types.component_count(id)} *
           (type.scalar == Scalar::Bool ? 4 : bit_width(type.scalar) / 8);
  if (type.is_array()) return type.count * bytes_in(types, type.element);
  u64 sum = 0;
  for (u32 i = 0; type.is(TypeKind::Struct) && i < type.count; ++i)
    sum += bytes_in(types, types.part(id, i));
  return type.is(TypeKind::Pointer) ? 8 : sum;
}

class Explainer {
 public:
  Explainer(const Context& context, const Function& function)
      : context_(context),
        module_(context.module),
        function_(function),
        structure_(function),
        counter_(context.module, function, structure_),
        visited_in_(function.size()) {}

  void run() {
    for (u32 at = 0; at < function_.size(); ++at) {
      const Inst& inst = function_.insts[at];
      if (inst.op == Op::Loop) explain_loop(at);
      if (!context_.options.remarks) continue;
      if (inst.op == Op::Call) explain_call(inst);
      if (inst.op == Op::AccessChain) explain_index(inst);
    }
  }

 private:
  // What keeps a value from being a constant.
  struct Cause {
    std::string what;
    bool is_specialized = false;
    Loc loop = Loc::None;  // the loop, if the value depends only on its counter
  };

  std::string describe_memory(Value pointer) const {
    const analysis::Place place(function_, pointer);
    if (place.root.is_local())
      return function_[place.root].op == Op::Variable
                 ? describe_variable(module_, function_[place.root])
                 : "a value in memory";
    const Type type = module_.types[module_[place.root].type];
    if (!module_.is(place.root, GlobalKind::Variable) || !type.is(TypeKind::Pointer))
      return "a value in memory";
    std::string_view name = module_.declaration_of(place.root).name;
    if (module_.types[type.element].is(TypeKind::Struct) && !place.path.empty())
      name = module_.types.struct_of(type.element).members[module_[place.path[0]].bits].name;
    const char* kind =
        type.storage() == StorageClass::Uniform || type.storage() == StorageClass::UniformConstant
            ? "uniform"
        : type.storage() == StorageClass::PushConstant  ? "push constant"
        : type.storage() == StorageClass::Input         ? "input"
        : type.storage() == StorageClass::StorageBuffer ? "buffer member"
                                                        : "variable";
    return name.empty() ? formatted("a {} with no name", kind) : formatted("{} '{}'", kind, name);
  }

  std::string describe_specialized(Value value) const {
    while (module_[value].kind == GlobalKind::SpecOperation) {
      const Values operands = module_[value].operands();
      const auto next = std::ranges::find_if(
          operands, [&](Value v) { return v.is_global() && !module_.is_constant(v); });
      if (next == operands.end()) break;
      value = *next;
    }
    const bool has_name = module_[value].kind == GlobalKind::SpecScalar &&
                          !module_.declaration_of(value).name.empty();
    return has_name ? formatted("specialization constant '{}'", module_.declaration_of(value).name)
                    : "a specialization constant";
  }

  // Searches breadth first through the operands of `start` for the nearest value that is not
  // constant.
  Cause find_cause(Value start) {
    constexpr size_t kMostSteps = 256;
    Cause cause;
    ++search_;
    std::vector<Value> found{start};
    for (size_t i = 0; i < std::min(found.size(), kMostSteps); ++i) {
      const Value value = found[i];
      if (module_.is_constant_or_specialized(value) && !module_.is_constant(value) &&
          !cause.is_specialized)
        cause = {describe_specialized(value), true};
      if (!value.is_local() || std::exchange(visited_in_[value.index()], search_) == search_)
        continue;
      const Inst& inst = function_[value];
      if (inst.op == Op::Param) {
        const u32 join = structure_.join_of(value.index());
        const Inst& opener = function_.insts[structure_.parent(value.index())];
        if (opener.op == Op::Loop && !cause.is_specialized) cause.loop = opener.loc;
        for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
             edge = structure_.previous_edge(edge)) {
          found.push_back(edge_values(function_.insts[edge])[value.index() - join - 1]);
          const Inst& around =
              function_
                  .insts[edge == join ? structure_.parent(value.index()) : structure_.parent(edge)];
          if (around.op == Op::If || around.op == Op::Switch) found.push_back(around[0]);
        }
      } else if (inst.op == Op::Load) {
        return {describe_memory(inst[0])};
      } else if (traits(inst.op).effect == Effect::Pure &&
                 traits(inst.op).first_enum != spv::OperandKind::ImageOperands) {
        found.insert(found.end(), inst.operands().begin(), inst.operands().end());
      } else {
        return {inst.op == Op::FunctionParameter
                    ? "a parameter"
                    : formatted("a value from line {}", context_.diagnostics.line_of(inst.loc))};
      }
    }
    return cause;
  }

  // Gives the reason, and whether the driver may still be able to follow an unroll hint.
  std::pair<std::string, bool> why_not_unrolled(u32 loop) {
    const Inst& inst = function_.insts[loop];
    if (has_hint(inst, spv::LoopControl::DontUnroll)) return {"it is marked not to be", true};
    const u32 size = function_.end_of(loop) - loop;
    if (const std::optional<u32> trips = counter_.count(loop, limits::kUnrollBudget / 16)) {
      const u64 cost = u64{*trips} * size;
      if (context_.options.for_size) return {"-Os leaves that to the driver", true};
      if (has_hint(inst, spv::LoopControl::Unroll))
        return {formatted("its function would pass the limit of {} instructions",
                          limits::kUnrollBudget),
                false};
      if (cost <= context_.options.unroll_budget)
        return {"no local array would leave memory by that alone; mark it to be unrolled anyway",
                true};
      return {formatted("that takes about {} instructions, and the budget is {}; mark it to be "
                        "unrolled, or raise {}",
                        cost, context_.options.unroll_budget,
                        context_.diagnostics.flag_for(Setting::UnrollBudget)),
              true};
    }
    const SmallVector<ExitTest> tests = exit_tests(function_, structure_, loop);
    if (tests.empty())
      return {"it has no test that every iteration reaches; give it a constant bound", false};
    const Cause cause = find_cause(tests[0].condition);
    if (cause.is_specialized)
      return {formatted("its bound depends on {}; the driver can unroll it, or freeze that with {}",
                        cause.what, context_.diagnostics.flag_for(Setting::Specialize)),
              true};
    if (!cause.what.empty())
      return {formatted("its bound depends on {}; loop to a constant, and break early", cause.what),
              false};
    return {cause.loop != inst.loc
                ? formatted("its bound depends on the loop on line {}; unroll that too",
                            context_.diagnostics.line_of(cause.loop))
                : "it runs too many times",
            false};
  }

  void explain_loop(u32 loop) {
    const Inst& inst = function_.insts[loop];
    const bool must_warn = context_.options.warns_of_hints && context_.follows_unroll_hints() &&
                           has_hint(inst, spv::LoopControl::Unroll);
    if ((!must_warn && !context_.options.remarks) || !explained_loops_.insert(inst.loc).second)
      return;
    const auto [why, is_harmless] = why_not_unrolled(loop);
    const std::string text = "this loop was not unrolled, because " + why;
    if (must_warn && !is_harmless) context_.diagnostics.warning(inst.loc, "{}", text);
    context_.missed(inst.loc, "unroll", [&] { return std::string_view(text); });
  }

  void explain_call(const Inst& call) const {
    const Function& callee = module_.functions[call[0].index()];
    context_.missed(call.loc, "inline", [&] {
      return formatted("'{}' was not inlined, because {}", callee.name,
                       (callee.control & raw(spv::FunctionControl::DontInline)) != 0
                           ? "it is marked not to be"
                       : context_.options.for_size ? "-Os keeps one copy of what is called often"
                                                   : "its caller would grow past the limit");
    });
  }

  void explain_index(const Inst& chain) {
    if (!chain[0].is_local() || function_[chain[0]].op != Op::Variable) return;
    const Inst& variable = function_[chain[0]];
    const TypeId type = module_.types[variable.type].element;
    const Values path = chain.operands().subspan(1);
    const auto index =
        std::ranges::find_if(path, [&](Value each) { return !module_.is_constant(each); });
    const bool is_specialized = module_.types[type].has(holds::kSpecializedLength);
    if ((index == path.end() && !is_specialized) ||
        !explained_variables_.insert(chain[0].index()).second)
      return;
    const Loc place = variable.loc != Loc::None ? variable.loc : chain.loc;
    const std::string subject = describe_variable(module_, variable);
    if (is_specialized) {
      return context_.missed(place, "array", [&] {
        return formatted("{} stays in memory until its length is specialized; freeze that with {}",
                         subject, context_.diagnostics.flag_for(Setting::Specialize));
      });
    }
    const Cause cause = find_cause(*index);
    context_.missed(place, "array", [&] {
      return formatted(
          "{} stays in memory ({} bytes) because of the index on line {}, which depends on {}",
          subject, bytes_in(module_.types, type), context_.diagnostics.line_of(chain.loc),
          cause.what.empty() ? formatted("the loop on line {}; unroll that",
                                         context_.diagnostics.line_of(cause.loop))
                             : cause.what + "; index it by constants only");
    });
    context_.diagnostics.note(chain.loc, "the index is here");
  }

  const Context& context_;
  const Module& module_;
  const Function& function_;
  Structure structure_;
  TripCounter counter_;
  std::vector<u32> visited_in_;
  u32 search_ = 0;
  std::set<Loc> explained_loops_;
  std::set<u32> explained_variables_;
};

}  // namespace

void explain_missed(const Context& context, const Function& function) {
  if (context.options.remarks || (context.options.warns_of_hints && contains(function, Op::Loop)))
    Explainer(context, function).run();
}

}  // namespace shale::opt
