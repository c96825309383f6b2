// Mark-and-sweep dead code elimination. It marks the instructions with side effects and all that
// they depend on, and then compacts the function in place. A construct is live if anything in it
// is, and then its exits are live too. Vectors are marked component by component.
//
// The marking walks from the last instruction to the first, so an operand is normally still ahead
// of the cursor. Only what is marked behind the cursor, such as a loop's back edge, needs a work
// list.
#include <cstring>
#include <utility>
#include <vector>

#include "analysis/structure.h"
#include "ir/marks.h"
#include "ir/properties.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Structure;

constexpr u8 kWhole = 0xF;

class DeadCode {
 public:
  DeadCode(const Context& context, Function& function)
      : context_(context),
        module_(context.module),
        function_(function),
        structure_(function),
        size_(function.size()),
        live_(size_ + 1),
        next_store_(size_, Structure::kNone) {}

  bool run() {
    for (cursor_ = size_; cursor_-- != 0;) {
      const Inst& inst = function_.insts[cursor_];
      if (!has_role(inst.op, role::kPureArithmetic) && is_root(cursor_)) live_[cursor_] = kWhole;
      if (live_[cursor_] != 0) mark_needs<true>(cursor_);
      while (!pending_.empty()) {
        const u32 at = pending_.back();
        pending_.pop_back();
        mark_needs<false>(at);
      }
    }
    if (std::memchr(live_.data(), 0, size_) != nullptr) sweep();
    return function_.size() != size_;
  }

 private:
  bool is_root(u32 at) {
    using namespace role;
    const Inst& inst = function_.insts[at];
    if (inst.op == Op::Store) return !waits_for_variable(at);
    if (inst.op == Op::Variable) return inst.has(flag::kPinned);
    if (inst.op == Op::End)
      return structure_.last_edge(at) == Structure::kNone;  // the construct never finishes
    if (inst.op == Op::Unreachable) return structure_.parent(at) == Structure::kNone;
    if (has_role(inst.op, kMarker | kJumps | kParam | kNop)) return false;
    const Effect effect = traits(inst.op).effect;
    if (effect != Effect::Reads || live_[at] != 0) return effect == Effect::Writes;
    if (inst.op == Op::Load) keep_wait_on_shared_memory(at);
    return is_volatile(module_, function_, inst);
  }

  // Shared memory is always coherent, so a loop that reads it may be waiting for another lane.
  // Keeping the loop keeps its exits, and so the loads that they depend on.
  void keep_wait_on_shared_memory(u32 load) {
    const spv::StorageClass storage =
        module_.types[module_.type_of(function_, function_.insts[load][0])].storage();
    if (storage != spv::StorageClass::Workgroup &&
        storage != spv::StorageClass::TaskPayloadWorkgroupEXT)
      return;
    u32 opener = structure_.parent(load);
    while (opener != Structure::kNone && function_.insts[opener].op != Op::Loop)
      opener = structure_.parent(opener);
    mark(opener);
  }

  // A store to a local variable is live only if the variable is. If the variable is not live yet,
  // this adds the store to its waiting list and returns true.
  bool waits_for_variable(u32 store) {
    const Value root = root_of(function_, function_.insts[store][0]);
    if (!root.is_local() || function_[root].op != Op::Variable || live_[root.index()] != 0)
      return false;
    next_store_[store] = std::exchange(next_store_[root.index()], store);
    return true;
  }

  void mark(u32 at, u32 components = kWhole) {
    if (at >= size_ || (components & ~live_[at]) == 0) return;
    live_[at] |= static_cast<u8>(components);
    if (at >= cursor_) pending_.push_back(at);
  }
  // The operands of the instruction at the cursor are still to be visited, so they need no work
  // list.
  template <bool kAtCursor>
  void mark(Value value, u32 components = kWhole) {
    kAtCursor ? void(live_[value.row(size_)] |= static_cast<u8>(components))
              : mark(value.row(size_), components);
  }
  void mark_edges_to(u32 join) {
    for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
         edge = structure_.previous_edge(edge))
      mark(edge);
  }

  u32 width_of(Value value) const { return vector_size(module_.type_of(function_, value)); }

  // Marks only the operand components that the live components need. Returns false if the operation
  // does not allow that.
  template <bool kAtCursor>
  bool mark_components(u32 at) {
    const Inst& inst = function_.insts[at];
    if (inst.op == Op::CompositeExtract && width_of(inst[0]) != 0) {
      mark<kAtCursor>(inst[0], 1U << inst[1].index());
      return true;
    }
    const u32 width = vector_size(inst.type);
    if (width < 2) return false;
    // A long vector has more components than a mask has bits.
    if (inst.op == Op::VectorShuffle && (width_of(inst[0]) == 0 || width_of(inst[1]) == 0))
      return false;
    u32 wanted = live_[at] & ((1U << width) - 1);
    if (inst.op == Op::CompositeInsert) {
      const u32 replaced = 1U << inst[2].index();
      if ((wanted & replaced) != 0) mark<kAtCursor>(inst[0]);
      mark<kAtCursor>(inst[1], wanted & ~replaced);
      return true;
    }
    if (inst.op == Op::VectorShuffle) {
      u32 chosen = 0;
      for (u32 i = 0; i < width; ++i) chosen |= (wanted >> i & 1) << inst[2 + i].index();
      wanted = chosen;
    } else if (has_role(inst.op, role::kComponentwise)) {
      for (const Value operand : inst.operands())
        mark<kAtCursor>(operand, width_of(operand) == 1 ? kWhole : wanted);
      return true;
    } else if (inst.op != Op::CompositeConstruct) {
      return false;
    }
    for (const Value source : inst.operands()) {
      if (source.is_literal()) break;
      if (width_of(source) == 0) return false;
      mark<kAtCursor>(source, wanted & ((1U << width_of(source)) - 1));
      wanted >>= width_of(source);
    }
    return true;
  }

  template <bool kAtCursor>
  void mark_needs(u32 at) {
    const Inst& inst = function_.insts[at];
    mark<kAtCursor>(Value::local(structure_.parent(at)));
    if (has_role(inst.op, role::kMarker | role::kJumps | role::kParam) || inst.op == Op::Variable)
      return mark_indirect_needs(at);
    if (mark_components<kAtCursor>(at)) return;
    for (const Value operand : inst.operands()) mark<kAtCursor>(operand);
  }

  // Marks the dependencies that are not operands: the edges of joins, and the stores to variables.
  void mark_indirect_needs(u32 at) {
    const Inst& inst = function_.insts[at];
    if (inst.op == Op::Param) {
      const u32 join = structure_.join_of(at);
      for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
           edge = structure_.previous_edge(edge)) {
        mark<false>(edge_values(function_.insts[edge])[at - join - 1], live_[at]);
      }
    } else if (opens_construct(inst.op)) {
      if (inst.op == Op::If || inst.op == Op::Switch) mark<false>(inst[0]);
      mark_edges_to(at);
      for (u32 marker = at; function_.insts[marker].op != Op::End;) {
        marker = function_.insts[marker].link();
        live_[marker] = kWhole;
        mark_edges_to(marker);
      }
    } else if (inst.op == Op::Variable) {
      for (u32 store = next_store_[at]; store != Structure::kNone; store = next_store_[store])
        mark(store);
    }
  }

  void drop_dead_values(Inst& edge, u32 join) const {
    u32 kept = edge_prefix(edge), param = join;
    for (const Value value : edge_values(edge)) {
      if (live_[++param] != 0) edge.first_operand[kept++] = value;
    }
    edge.count = kept;
  }

  void sweep() {
    // The new index of each instruction. For a dead one it holds the type, as a literal, because a
    // dead component may still be named by a live vector and then becomes undefined.
    SmallVector<Value> table;
    Value* const moved_to = table.extend(size_ + 1);
    moved_to[size_] = Value::local(0);
    u32 size = 0;
    for (u32 at = 0; at < size_; ++at) {
      if (live_[at] == 0) examine_dead(at);
      moved_to[at] =
          live_[at] != 0 ? Value::local(size++) : Value::literal(raw(function_.insts[at].type));
    }
    for (u32 at = 0; at < size_; ++at) {
      if (live_[at] == 0) continue;
      Inst inst = function_.insts[at];
      if (has_role(inst.op, role::kMarker | role::kJumps)) {
        if (structure_.join_of(at) != Structure::kNone)
          drop_dead_values(inst, structure_.join_of(at));
        if (is_marker(inst.op)) inst.set_link(moved_to[inst.link()].index());
      }
      for (Value& operand : inst.operands()) {
        const Value moved = moved_to[operand.row(size_)];
        operand = moved.is_literal() ? module_.undef(TypeId{moved.index()})
                                     : operand.remap(moved_to, size_);
      }
      function_.insts[moved_to[at].index()] = inst;
    }
    function_.insts.truncate(size);
  }

  void examine_dead(u32 at) {
    const Inst& inst = function_.insts[at];
    const u32 parent = structure_.parent(at);
    if (parent != Structure::kNone && live_[parent] == 0) return;
    if (inst.op == Op::Unreachable) live_[at] = kWhole;
    if (inst.op == Op::Loop)
      context_.done(inst.loc, "dead-code",
                    [] { return "this loop was removed, because nothing reads its result"; });
  }

  const Context& context_;
  Module& module_;
  Function& function_;
  Structure structure_;
  u32 size_, cursor_ = 0;
  std::vector<u8> live_;         // a bit for each component
  std::vector<u32> next_store_;  // links each variable to the stores that wait for it
  SmallVector<u32, 64> pending_;
};

}  // namespace

bool remove_dead_code(const Context& context, Function& function) {
  return DeadCode(context, function).run();
}

}  // namespace shale::opt
