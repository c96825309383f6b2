#include "analysis/slice.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "analysis/call_graph.h"
#include "analysis/structure.h"
#include "analysis/value_flow.h"
#include "ir/properties.h"

namespace shale::analysis {
namespace {

using namespace ir;

class Slicer {
 public:
  Slicer(const Module& module, SliceWidth width)
      : module_(module),
        width_(width),
        order_(callees_first(module)),
        facts_(module.functions.size()),
        slice_{std::vector<std::vector<bool>>(module.functions.size()),
               std::vector<bool>(module.functions.size()),
               std::vector<bool>(module.global_count())} {}

  Slice take_everything() {
    for (const u32 index : order_) {
      slice_.insts[index].assign(module_.functions[index].size(), true);
      slice_.inlined[index] = true;
    }
    slice_.globals.flip();
    return std::move(slice_);
  }

  Slice take_slice(std::span<const Obstacle> obstacles) {
    list_calls_and_accesses();
    if (width_ == SliceWidth::Narrow) find_run_time_values();
    if (width_ == SliceWidth::Wide) add_users_of_dead(obstacles);
    for (const Obstacle& obstacle : obstacles) {
      if (obstacle.value) {
        include(obstacle.function, obstacle.inst);
        need({obstacle.function, obstacle.value, Need::Origin});
      } else {
        need({obstacle.function, Value::local(obstacle.inst), Need::Execution});
      }
    }
    while (!pending_.empty()) {
      const Item item = pending_.back();
      pending_.pop_back();
      item.need == Need::Execution ? trace_execution(item.function, item.value.index())
                                   : trace_value(item);
    }
    for (u32 index = 0; index < slice_.inlined.size(); ++index) {
      for (const Site call : facts_[index].calls) {
        if (slice_.inlined[index]) include(call.function, call.at);
      }
    }
    return std::move(slice_);
  }

 private:
  // What must become known about an instruction.
  enum class Need : u8 {
    Origin,     // where its value was copied from
    Constant,   // its value; for the opener of a construct, the path that is taken through it
    Execution,  // whether it runs at all
  };
  struct Item {
    u32 function;
    Value value;
    Need need;
  };
  struct Site {
    u32 function, at;
  };
  struct FunctionFacts {
    std::vector<Site> calls;  // the calls to this function
    std::vector<u32> returns_and_kills;
    std::optional<Structure> structure;
    std::vector<u8> needs;  // by instruction: a bit for each Need that was traced
    bool has_traced_entry = false;
  };

  // Gives a module-wide key for a variable or a pointer parameter.
  static u64 key_of(u32 function, Value root) {
    return pair_key(root.is_local() ? function + 1 : 0, root.index());
  }

  bool is_writable_private(Value root) const {
    if (!module_.is(root, GlobalKind::Variable)) return false;
    const Type pointer = module_.types[module_[root].type];
    return pointer.is(TypeKind::Pointer) && pointer.storage() == spv::StorageClass::Private &&
           (module_.declaration_of(root).memory & memory::kReadOnly) == 0;
  }

  bool is_promotable_pointer(const Function& function, Value root) const {
    return root.is_local() ? (function[root].op == Op::Variable ||
                              function[root].op == Op::FunctionParameter) &&
                                 module_.types[function[root].type].is(TypeKind::Pointer)
                           : is_writable_private(root);
  }

  void list_calls_and_accesses() {
    for (const u32 index : order_) {
      const Function& function = module_.functions[index];
      for (u32 at = 0; at < function.size(); ++at) {
        const Inst& inst = function.insts[at];
        if (inst.op == Op::Call) facts_[inst[0].index()].calls.push_back({index, at});
        if (is_return(inst.op) || is_kill(inst.op)) facts_[index].returns_and_kills.push_back(at);
        if (has_role(inst.op, role::kPureArithmetic | role::kMarker | role::kJumps)) continue;
        for (const Value operand : inst.operands()) {
          const Value root = root_of(function, operand);
          if (is_promotable_pointer(function, root))
            accesses_[key_of(index, root)].push_back({index, at});
        }
      }
    }
  }

  bool reads_run_time_data(const Function& function, const Inst& inst) const {
    if (inst.op != Op::Load) return is_source_of_divergence(module_, function, inst);
    const spv::StorageClass storage = module_.types[module_.type_of(function, inst[0])].storage();
    return storage != spv::StorageClass::Function && storage != spv::StorageClass::Private;
  }

  void find_run_time_values() {
    run_time_values_.emplace(module_, order_, ValueFlow::Kind::Data);
    for (const u32 index : order_) {
      const Function& function = module_.functions[index];
      for (u32 at = 0; at < function.size(); ++at) {
        if (reads_run_time_data(function, function.insts[at]))
          run_time_values_->spread_from(index, at);
      }
    }
  }

  // An instruction is also dead if nothing uses its result. That becomes visible only after the
  // variables and calls that the result flows through are promoted and inlined.
  void add_users_of_dead(std::span<const Obstacle> obstacles) {
    ValueFlow users(module_, order_, ValueFlow::Kind::Data);
    for (const Obstacle& obstacle : obstacles) {
      if (!obstacle.value) users.spread_from(obstacle.function, obstacle.inst);
    }
    for (const u32 index : order_) {
      const Function& function = module_.functions[index];
      for (u32 at = 0; at < function.size(); ++at) {
        if (!users.has_reached(index, Value::local(at))) continue;
        include(index, at);
        const Inst& inst = function.insts[at];
        if (inst.op == Op::Call) slice_.inlined[inst[0].index()] = true;
        if (inst.op == Op::FunctionParameter) slice_.inlined[index] = true;
      }
    }
  }

  const Structure& structure_of(u32 function) {
    std::optional<Structure>& structure = facts_[function].structure;
    return structure ? *structure : structure.emplace(module_.functions[function]);
  }

  void include(u32 function, u32 at) {
    slice_.insts[function].resize(module_.functions[function].size());
    slice_.insts[function][at] = true;
  }

  // Whether a value that must be a constant depends on run-time data. Logical operations, Selects
  // and Params are exempt, because they can fold even if one operand varies.
  bool cannot_become_constant(const Item& item) const {
    const Op op = module_.functions[item.function][item.value].op;
    return item.need == Need::Constant && run_time_values_ &&
           run_time_values_->has_reached(item.function, item.value) && op != Op::LogicalAnd &&
           op != Op::LogicalOr && op != Op::LogicalNot && op != Op::Select && op != Op::Param;
  }

  void need(const Item& item) {
    if (!item.value.is_local() || cannot_become_constant(item)) return;
    std::vector<u8>& needs = facts_[item.function].needs;
    needs.resize(module_.functions[item.function].size());
    const auto bit = static_cast<u8>(1U << raw(item.need));
    if ((needs[item.value.index()] & bit) != 0) return;
    needs[item.value.index()] |= bit;
    include(item.function, item.value.index());
    pending_.push_back(item);
  }

  void need_all(u32 function, Values values, Need kind) {
    for (const Value value : values) need({function, value, kind});
  }

  // Requires a constant path through each construct around `at` that opens at or after `first`.
  void need_path_to(u32 function, u32 at, u32 first, bool skips_loops = false) {
    const Structure& structure = structure_of(function);
    for (u32 opener = structure.parent(at); opener != Structure::kNone && opener >= first;
         opener = structure.parent(opener)) {
      if (!skips_loops || module_.functions[function].insts[opener].op != Op::Loop)
        need({function, Value::local(opener), Need::Constant});
    }
  }

  // Code is seldom dead only because of a loop's bounds, so the narrow slice leaves loops out.
  void trace_execution(u32 function, u32 at) {
    const bool skips_loops = width_ == SliceWidth::Narrow;
    need_path_to(function, at, 0, skips_loops);
    FunctionFacts& facts = facts_[function];
    if (std::exchange(facts.has_traced_entry, true)) return;
    for (const u32 exit : facts.returns_and_kills) need_path_to(function, exit, 0, skips_loops);
    for (const Site call : facts.calls)
      need({call.function, Value::local(call.at), Need::Execution});
  }

  void trace_construct(u32 function, u32 opener) {
    const Function& code = module_.functions[function];
    const Structure& structure = structure_of(function);
    const Inst& inst = code.insts[opener];
    if (inst.op == Op::If || inst.op == Op::Switch) need({function, inst[0], Need::Constant});
    for (u32 marker = opener; code.insts[marker].op != Op::End;) {
      marker = code.insts[marker].link();
      for (u32 edge = structure.last_edge(marker); edge != Structure::kNone;
           edge = structure.previous_edge(edge))
        need_path_to(function, edge, opener + 1);
    }
  }

  void trace_param(const Item& item) {
    const Function& code = module_.functions[item.function];
    const Structure& structure = structure_of(item.function);
    const u32 at = item.value.index(), join = structure.join_of(at);
    need({item.function, Value::local(structure.parent(at)), Need::Constant});
    for (u32 edge = structure.last_edge(join); edge != Structure::kNone;
         edge = structure.previous_edge(edge))
      need({item.function, edge_values(code.insts[edge])[at - join - 1], item.need});
  }

  void trace_call_result(u32 callee, Need kind) {
    slice_.inlined[callee] = true;
    for (const u32 at : facts_[callee].returns_and_kills) {
      need_all(callee, module_.functions[callee].insts[at].operands(), kind);
      need_path_to(callee, at, 0);
    }
  }

  void inline_into_entry_points(u32 function) {
    for (std::vector<u32> callees{function}; !callees.empty();) {
      const u32 callee = callees.back();
      callees.pop_back();
      if (!inlined_to_entry_.insert(callee).second) continue;
      slice_.inlined[callee] = true;
      for (const Site call : facts_[callee].calls) callees.push_back(call.function);
    }
  }

  // A variable can be promoted once every index into it is a constant and no call takes its
  // address.
  void trace_variable(u32 function, Value root, Need kind) {
    const auto accesses = accesses_.find(key_of(function, root));
    if (accesses == accesses_.end()) return;
    for (const Site site : accesses->second) {
      const Inst& inst = module_.functions[site.function].insts[site.at];
      if (!root.is_local()) inline_into_entry_points(site.function);
      if (inst.op == Op::Call) slice_.inlined[inst[0].index()] = true;
      if (inst.op == Op::AccessChain)
        need_all(site.function, inst.operands().subspan(1), Need::Constant);
      if (inst.op != Op::Store) continue;
      need({site.function, inst[1], kind});
      need_path_to(site.function, site.at, root.is_local() ? root.index() : 0);
    }
  }

  void trace_value(const Item& item) {
    const u32 function = item.function;
    const Inst& inst = module_.functions[function][item.value];
    if (opens_construct(inst.op)) return trace_construct(function, item.value.index());
    switch (inst.op) {
      case Op::Handle: return;  // its index may vary
      case Op::Param: return trace_param(item);
      case Op::Call: return trace_call_result(inst[0].index(), item.need);
      case Op::Variable: return trace_variable(function, item.value, item.need);
      case Op::FunctionParameter:
        slice_.inlined[function] = true;
        for (const Site call : facts_[function].calls) {
          const Inst& caller = module_.functions[call.function].insts[call.at];
          need({call.function, caller[1 + item.value.index()], item.need});
        }
        return trace_variable(function, item.value, item.need);
      case Op::Load:
      case Op::AccessChain:
        if (is_writable_private(inst[0]) && !slice_.globals[inst[0].index()]) {
          slice_.globals[inst[0].index()] = true;
          trace_variable(function, inst[0], item.need);
        }
        need({function, inst[0], item.need});
        return need_all(function, inst.operands().subspan(1), Need::Constant);
      case Op::Select:
        need({function, inst[0], Need::Constant});
        return need_all(function, inst.operands().subspan(1), item.need);
      case Op::IAdd:  // it may add an index to a handle
        need({function, inst[0], item.need});
        return need({function, inst[1], Need::Constant});
      case Op::CopyObject:
      case Op::CompositeConstruct:
      case Op::CompositeExtract:
      case Op::CompositeInsert:
      case Op::VectorShuffle: return need_all(function, inst.operands(), item.need);
      default:
        if (traits(inst.op).effect == Effect::Pure)
          need_all(function, inst.operands(), Need::Constant);
    }
  }

  const Module& module_;
  SliceWidth width_;
  std::vector<u32> order_;
  std::vector<FunctionFacts> facts_;
  std::map<u64, std::vector<Site>> accesses_;  // by `key_of` a variable
  std::set<u32> inlined_to_entry_;
  std::optional<ValueFlow> run_time_values_;
  std::vector<Item> pending_;
  Slice slice_;
};

}  // namespace

Slice slice_of(const Module& module, std::span<const Obstacle> obstacles, SliceWidth width) {
  Slicer slicer(module, width);
  return width == SliceWidth::Everything ? slicer.take_everything() : slicer.take_slice(obstacles);
}

}  // namespace shale::analysis
