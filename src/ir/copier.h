#pragma once

#include <span>

#include "ir/builder.h"

// The usual way to write a pass: copy a function, and replace some instructions on the way.
namespace shale::ir {

// Copies a function into a builder one instruction at a time, so that a pass need only handle the
// instructions that it cares about:
//
//   for (u32 at = 0; at < source.size();) at = mine(at) ? copier.after(at) : copier.copy(at);
//
// For a branch on a constant it copies only the arm that is taken. It skips unreachable code.
class Copier {
 public:
  Copier(Builder& builder, const Function& source)
      : builder_(builder), source_(source), size_(source.size()), map_(size_ + 1, Value()) {
    map_.back() = Value::local(0);
  }

  const Function& source() const { return source_; }
  // Gives the value in the new function that stands for `old`.
  Value operator[](Value old) const {
    const bool replaced = !globals_.empty() && old.is_global() && old.index() < globals_.size() &&
                          globals_[old.index()];
    return replaced ? globals_[old.index()] : old.remap(map_.data(), size_);
  }
  ValueVector operator[](Values old) const {
    ValueVector values;
    translate(old, values.extend(size32(old)));
    return values;
  }

  void bind(u32 inst, Value value) { map_[inst] = value; }
  // Binds the Params of the join at `marker` to `values`, and returns the index after the last
  // Param.
  u32 bind_params(u32 marker, Values values);
  // Sets replacements for globals, by index. The caller keeps the array alive.
  void replace_globals(std::span<const Value> globals) { globals_ = globals; }
  // Redirects the jumps that target the source construct at `opener` to `label`.
  void bind_label(u32 opener, Label label) { map_[opener] = Value::literal(raw(label)); }
  Label label_of(Value opener) const { return Label{map_[opener.index()].index()}; }

  // `copy` copies an instruction, and `after` skips one that the pass has handled. Both return the
  // index of the next instruction to visit.
  u32 copy(u32 at) {
    const Inst& inst = source_.insts[at];
    if (has_role(inst.op, role::kMarker | role::kTerminator | role::kNop))
      return inst.op == Op::Nop ? at + 1 : copy_control(at);
    map_[at] = has_role(inst.op, role::kPureArithmetic) && inst.count == 2 ? copy_binary(inst)
                                                                           : copy_operation(inst);
    return at + 1;
  }
  u32 after(u32 at) const {
    if (builder_.reachable()) return at + 1;
    return regions_.empty() ? source_.size() : source_.insts[regions_.back().marker].link();
  }

  // For a pass that copies the region that starts at `marker` without its markers.
  void enter_region(u32 marker) { regions_.push_back({marker, false}); }
  void leave_region() { regions_.pop_back(); }

 private:
  struct Region {
    u32 marker;
    bool chosen;  // the taken arm of a constant branch, which is copied as a plain block
  };

  void translate(Values old, Value* out) const {
    for (const Value value : old) *out++ = (*this)[value];
  }
  Value copy_binary(const Inst& inst);
  Value copy_operation(const Inst& inst);
  u32 copy_control(u32 at);
  u32 copy_edge(u32 at);
  u32 open_branch(u32 at);
  u32 find_case(u32 at, u32 selector) const;
  u32 after_join(u32 marker, Values values) { return after(bind_params(marker, values) - 1); }

  Builder& builder_;
  const Function& source_;
  u32 size_;
  SmallVector<Value, 32> map_;
  std::span<const Value> globals_;
  SmallVector<Region> regions_;
};

}  // namespace shale::ir
