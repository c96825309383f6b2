#pragma once

#include <span>
#include <vector>

#include "base/attributes.h"
#include "base/limits.h"
#include "ir/module.h"
#include "ir/simplify.h"
#include "ir/slots.h"
#include "ir/value_numbers.h"

// Builds a function instruction by instruction, and simplifies it on the way.
namespace shale::ir {

// Names an open construct by its nesting depth.
enum class Label : u32 {};

// Thrown when a function outgrows limits::kFunctionInstructions.
struct FunctionTooLarge {
  Loc loc;
};

// Appends to a function, in order. Every pass writes through a builder, so constant folding, value
// numbering (CSE) and the removal of trivial joins happen in all passes.
//
// After a terminator, nothing may be emitted until the next marker; see `reachable`.
class Builder {
 public:
  enum class Mode : u8 {
    AsWritten,
    ConstantExpression,  // folds to a constant or a specialization constant where it can
    Optimize,
  };

  // The flags affect only what Mode::Optimize simplifies. A pass takes its settings from its
  // caller.
  struct Settings {
    constexpr Settings(Mode chosen) : mode(chosen) {}

    Mode mode;
    bool for_size = false;   // prefer fewer instructions to faster ones
    bool fast_math = false;  // rewrite floats that are not precise as if they were real numbers
    // Keep a non-uniform mark on a constant, because marks have not yet been propagated to the
    // descriptor accesses (opt/nonuniform.h).
    bool keeps_marked_constants = false;
  };

  // `expected` estimates how many instructions will be emitted.
  Builder(Module& module, Function& function, Settings settings, u32 expected = 0)
      : module_(module),
        function_(function),
        settings_(settings),
        value_numbers_(settings.mode == Mode::Optimize ? expected / 4 + 1 : 0) {
    function.insts.reserve(expected);
  }

  Module& module() const { return module_; }
  const Function& function() const { return function_; }
  TypeId type_of(Value value) const { return module_.type_of(function_, value); }
  void set_loc(Loc loc) { loc_ = loc; }
  Mode mode() const { return settings_.mode; }
  const Settings& settings() const { return settings_; }
  bool reachable() const { return reachable_; }

  // Emits any instruction other than a marker or a terminator. When optimizing, the result may be
  // an earlier value or a constant.
  Value emit(Op op, TypeId type, Values operands, u16 flags = 0);

  // Like `emit`, for operands that are already in storage from `allocate_operands`.
  Value emit_allocated(Op op, TypeId type, std::span<Value> operands, u16 flags) {
    if (settings_.mode != Mode::Optimize) return push(op, type, operands, flags);
    if (is_pure(module_, function_, op, operands, flags)) {
      if (const Value simpler = simplify(*this, op, type, operands, flags)) return simpler;
    } else if (!takes_derivatives(op)) {
      return push(op, type, operands, flags);
    }
    return push_numbered(op, type, operands, flags);
  }
  // A faster `emit` for the most common case: two operands and role::kPureArithmetic.
  SHALE_ALWAYS_INLINE Value emit_binary(Op op, TypeId type, Value first, Value second, u16 flags) {
    const std::span<Value> operands = allocate_operands(2);
    operands[0] = first;
    operands[1] = second;
    if (settings_.mode != Mode::Optimize) return push(op, type, operands, flags);
    const Trigger trigger = kTriggers[raw(op)];
    const auto meets = [&](Value operand) {
      return operand.is_local() ? (trigger.producers & Trigger::bit_of(function_[operand].op)) != 0
                                : operand.is_global() && (trigger.constant_classes &
                                                          module_.constant_classes(operand)) != 0;
    };
    if (meets(first) || meets(second) || first == second ||
        (first.is_global() && !second.is_local()) || settings_.for_size) {
      if (const Value simpler = simplify(*this, op, type, operands, flags)) return simpler;
    }
    return push_numbered(op, type, operands, flags);
  }
  std::span<Value> allocate_operands(size_t count) {
    return function_.operand_arena.array<Value>(count);
  }

  // Emits a pure instruction without simplifying it, or reuses an equal one. Only for
  // Mode::Optimize.
  Value emit_numbered(Op op, TypeId type, Values operands, u16 flags) {
    return push_numbered(op, type, copy_operands(operands), flags);
  }
  // Gives the instruction that defines `value` if it is an `op`, else null. Emitting invalidates
  // the pointer.
  const Inst* made_by(Value value, Op op) const {
    return value.is_local() && function_[value].op == op ? &function_[value] : nullptr;
  }
  // Gives a constant if an enclosing branch implies the value of `condition`, else `condition`.
  Value decided(Value condition) const;

  Value variable(TypeId type, u16 flags = 0, Values name = {});
  Value access_chain(Value base, Values indices);
  Value load(Value pointer, u16 flags = 0) {
    return emit(Op::Load, module_.types[type_of(pointer)].element, {pointer}, flags);
  }
  void store(Value pointer, Value value) { emit(Op::Store, TypeId::Void, {pointer, value}); }
  // Gives `value` with a non-uniform mark. For a pointer, the index that chooses its descriptor
  // gets the mark.
  Value mark_nonuniform(Value value);
  Value extract(Value composite, u32 index);
  // Gives a value of `type` that has `scalar` in every component.
  Value splat(TypeId type, Value scalar);

  // These emit markers. A join returns the values that arrive at it, in a list that is valid until
  // the next marker.
  Label begin_block() { return open(Op::Block, {}); }
  Label begin_if(Value condition, u32 control = 0) {
    return open(Op::If, {condition, Value::literal(control)});
  }
  void begin_else();
  Label begin_switch(Value selector, u32 control) {
    return open(Op::Switch, {selector, Value::literal(control)});
  }
  Values begin_case(Values labels_then_values, bool is_default);
  Values begin_loop(Values controls_then_values);
  Values begin_continuing();
  Values end();
  Label innermost() const { return Label{depth_ - 1}; }
  u32 depth() const { return depth_; }

  void exit(Label target, Values values = {}) { jump(Op::Exit, target, values); }
  void continue_loop(Label loop, Values values = {}) { jump(Op::Continue, loop, values); }
  void fall_through(Values values = {}) { jump(Op::Fallthrough, innermost(), values); }
  void repeat(Values values = {});
  // Emits a terminator that is not a jump, such as Return or Kill.
  void terminate(Op op, Values operands = {});

  // The current values of promoted variables. A join also merges the slots that differ between its
  // edges; their Params come after those of the explicitly passed values.
  Slots& slots() { return slots_; }
  // Lists the slots that the next loop may change, so that they become Params of its header.
  void carry_through_loop(std::span<const u32> slots) { carried_.assign(slots); }

 private:
  // The edges that have been seen for one join.
  struct Edges {
    struct Edge {
      u32 inst;
      u32 changes_end;  // where this edge's entries in `changes` end
    };
    SmallVector<Edge, 4> list;
    Slots::Changes changes;
  };
  struct Construct {
    u32 opener = 0;
    u32 last_marker = 0;
    u32 value_numbers = 0;
    Slots::Mark slots;
    Edges exits;
    Edges to_next_region;  // the edges to the next Continuing or Case
    SmallVector<u32> carried;
    u32 params = 0;  // of a loop
  };

  std::span<Value> copy_operands(Values operands) {
    return function_.operand_arena.copy<Value>(operands);
  }
  SHALE_ALWAYS_INLINE Value push(Op op, TypeId type, std::span<Value> operands, u16 flags = 0) {
    const u32 at = function_.size();
    if (at >= limits::kFunctionInstructions) throw_too_large();
    function_.insts.push_back({operands.data(), size32(operands), type, loc_, op, flags});
    return Value::local(at);
  }
  // Commutative operands are not sorted, because their order can decide which multiplication a
  // driver fuses.
  SHALE_ALWAYS_INLINE Value push_numbered(Op op, TypeId type, std::span<Value> operands,
                                          u16 flags) {
    const u32 hash = ValueNumbers::hash(op, type, operands);
    if (const Value known = value_numbers_.find(function_, hash, op, type, flags, operands))
      return known;
    const Value value = push(op, type, operands, flags);
    value_numbers_.add(hash, value);
    return value;
  }
  Value append(Op op, TypeId type, Values operands, u16 flags = 0) {
    return push(op, type, copy_operands(operands), flags);
  }
  [[noreturn]] SHALE_COLD void throw_too_large() const;

  Label open(Op op, Values operands);
  Construct& next_marker(Op op, Values operands, u16 flags = 0);
  void jump(Op op, Label target, Values values);
  u32 build_join_table(const Edges& edges);
  Values join(Edges& edges, u32 first_hidden);
  Values finish_join(Edges& edges);
  bool remove_trivial_block(Construct& block);
  bool has_cheap_arms(const Construct& branch) const;
  bool flatten_if(Construct& branch);

  Module& module_;
  Function& function_;
  Settings settings_;
  Loc loc_ = Loc::None;
  bool reachable_ = true;
  ValueNumbers value_numbers_;
  Slots slots_;
  std::vector<Construct> constructs_;  // entries past `depth_` keep their storage for reuse
  u32 depth_ = 0;
  SmallVector<u32> carried_;

  // Scratch space for one join: a column for each passed value and changed slot, and a row for each
  // edge.
  SmallVector<Value, 32> table_;
  SmallVector<u32, 16> column_slots_;
  std::vector<u32> slot_columns_;
  SmallVector<Value, 16> joined_;
};

}  // namespace shale::ir
