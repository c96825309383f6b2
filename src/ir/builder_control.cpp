// How the builder emits constructs, edges and joins. This is where SSA form is made: a join gets a
// Param only for the values on which its edges disagree.
#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "ir/builder.h"

namespace shale::ir {

Label Builder::open(Op op, Values operands) {
  constexpr size_t kUsualDepth = 8;
  if (constructs_.empty()) constructs_.reserve(kUsualDepth);
  if (depth_ == constructs_.size()) constructs_.emplace_back();
  Construct& construct = constructs_[depth_++];
  construct.opener = construct.last_marker = append(op, TypeId::None, operands).index();
  construct.value_numbers = value_numbers_.size();
  construct.slots = slots_.open_construct();
  return innermost();
}

Builder::Construct& Builder::next_marker(Op op, Values operands, u16 flags) {
  Construct& construct = constructs_[depth_ - 1];
  const u32 marker = append(op, TypeId{construct.opener}, operands, flags).index();
  function_.insts[std::exchange(construct.last_marker, marker)].set_link(marker);
  value_numbers_.truncate(construct.value_numbers);
  slots_.next_region(construct.slots);
  reachable_ = true;
  return construct;
}

void Builder::begin_else() { next_marker(Op::Else, {}); }

Values Builder::begin_case(Values labels_then_values, bool is_default) {
  Construct& construct = next_marker(Op::Case, labels_then_values, is_default ? flag::kDefault : 0);
  construct.to_next_region.list.push_back(
      {construct.last_marker, size32(construct.to_next_region.changes)});
  return join(construct.to_next_region, construct.opener);
}

Values Builder::begin_loop(Values controls_then_values) {
  ValueVector operands(controls_then_values);
  for (const u32 slot : carried_) operands.push_back(slots_.get(slot));
  Construct& loop = constructs_[raw(open(Op::Loop, operands))];
  loop.carried = carried_;
  carried_.clear();
  joined_.clear();
  for (const Value first : edge_values(function_.insts.back()))
    joined_.push_back(append(Op::Param, type_of(first), {}));
  loop.params = size32(joined_);
  column_slots_.assign(loop.carried);
  return finish_join(loop.to_next_region);
}

Values Builder::begin_continuing() {
  Construct& loop = next_marker(Op::Continuing, {});
  if (!loop.to_next_region.list.empty())
    return join(loop.to_next_region, loop.opener + 1 + loop.params);
  // The loop never repeats, but SPIR-V still requires a back edge.
  ValueVector operands{Value::local(loop.opener)};
  for (u32 i = 1; i <= loop.params; ++i)
    operands.push_back(module_.undef(function_.insts[loop.opener + i].type));
  terminate(Op::Repeat, operands);
  return {};
}

void Builder::repeat(Values values) {
  const Construct& loop = constructs_[depth_ - 1];
  ValueVector operands{Value::local(loop.opener)};
  operands.append(values);
  for (const u32 slot : loop.carried) operands.push_back(slots_.get(slot));
  terminate(Op::Repeat, operands);
}

void Builder::jump(Op op, Label target, Values values) {
  Construct& construct = constructs_[raw(target)];
  const std::span<Value> operands = allocate_operands(1 + values.size());
  operands[0] = Value::local(construct.opener);
  for (size_t i = 0; i < values.size(); ++i) operands[1 + i] = values[i];
  Edges& edges = op == Op::Exit ? construct.exits : construct.to_next_region;
  slots_.list_changes(construct.slots, edges.changes);
  edges.list.push_back({push(op, TypeId::Void, operands).index(), size32(edges.changes)});
  reachable_ = false;
}

void Builder::terminate(Op op, Values operands) {
  append(op, TypeId::Void, operands);
  reachable_ = false;
}

Values Builder::end() {
  Construct& construct = constructs_[depth_ - 1];
  slots_.close_construct(construct.slots);
  --depth_;
  if (remove_trivial_block(construct) || flatten_if(construct)) return finish_join(construct.exits);
  ++depth_;
  next_marker(Op::End, {});
  slots_.close_construct(construct.slots);
  --depth_;
  if (!construct.exits.list.empty()) return join(construct.exits, construct.opener);
  terminate(Op::Unreachable);
  return {};
}

// Removes the markers of a block that is left only at its end, or never.
bool Builder::remove_trivial_block(Construct& block) {
  const auto& exits = block.exits.list;
  if (function_.insts[block.opener].op != Op::Block) return false;
  if (!exits.empty() && exits[0].inst != function_.size() - 1) return false;
  build_join_table(block.exits);
  joined_.assign(table_);
  reachable_ = !exits.empty();
  if (reachable_) function_.insts.pop_back();
  function_.insts[block.opener] = Inst();
  if (block.opener == function_.size() - 1) function_.insts.pop_back();
  return true;
}

Value Builder::decided(Value condition) const {
  constexpr u32 kFarthest = 16;
  if (settings_.mode != Mode::Optimize || type_of(condition) != kBool ||
      module_.is_constant(condition))
    return condition;
  for (u32 level = depth_; level != 0 && depth_ - level < kFarthest; --level) {
    const Construct& construct = constructs_[level - 1];
    const Inst& opener = function_.insts[construct.opener];
    if (opener.op != Op::If) continue;
    if (const std::optional<bool> truth =
            implied(function_, opener[0], construct.last_marker == construct.opener, condition))
      return module_.boolean(*truth);
  }
  return condition;
}

// Whether running both arms is safe, and costs about as little as the branch.
bool Builder::has_cheap_arms(const Construct& branch) const {
  const u32 control = function_.insts[branch.opener][1].index();
  const u32 budget = (control & raw(spv::SelectionControl::DontFlatten)) != 0 ? 0
                     : (control & raw(spv::SelectionControl::Flatten)) != 0   ? 256
                     : settings_.for_size                                     ? 48
                                                                              : 16;
  if (function_.size() - branch.opener > 4 + budget * 4) return false;
  u32 total = 0;
  for (u32 at = branch.opener + 1; at + 1 < function_.size(); ++at) {
    const Inst& inst = function_.insts[at];
    if (inst.op == Op::Nop || at == branch.last_marker || at + 1 == branch.last_marker) continue;
    const std::optional<u32> cost = speculation_cost(module_, function_, inst);
    total += cost.value_or(0);
    if (!cost || total > budget) return false;
    // Flattening nested branches raises register pressure, so that is left to the driver.
    if (inst.op == Op::Select && control == 0 && !settings_.for_size) return false;
  }
  return true;
}

// If-conversion: replaces an `if` with cheap arms by both arms and a Select for each result.
bool Builder::flatten_if(Construct& branch) {
  const Inst opener = function_.insts[branch.opener];
  if (settings_.mode != Mode::Optimize || opener.op != Op::If || branch.exits.list.size() != 2 ||
      !has_cheap_arms(branch)) {
    return false;
  }
  const size_t columns = build_join_table(branch.exits);
  for (size_t i = 0; i < columns; ++i) {
    const bool differs = table_[i * 2] != table_[i * 2 + 1];
    if (differs && !module_.types[type_of(table_[i * 2])].is_scalar_or_vector()) return false;
  }
  for (const u32 at :
       {branch.opener, branch.last_marker - 1, branch.last_marker, function_.size() - 1})
    function_.insts[at] = Inst();
  for (u32 at = branch.opener; at < branch.last_marker; ++at) {
    const Inst& inst = function_.insts[at];
    if (inst.op != Op::Nop)
      value_numbers_.add(ValueNumbers::hash(inst.op, inst.type, inst.operands()), Value::local(at));
  }
  while (function_.size() > branch.opener && function_.insts.back().op == Op::Nop)
    function_.insts.pop_back();
  reachable_ = true;
  loc_ = opener.loc;
  joined_.clear();
  for (size_t i = 0; i < columns; ++i) {
    joined_.push_back(
        emit(Op::Select, type_of(table_[i * 2]), {opener[0], table_[i * 2], table_[i * 2 + 1]}));
  }
  return true;
}

// Fills `table_` column by column, and returns the number of columns. The slots must hold the
// values that they had at the construct's start.
u32 Builder::build_join_table(const Edges& edges) {
  const size_t rows = edges.list.size();
  column_slots_.clear();
  const size_t passed = rows == 0 ? 0 : edge_values(function_.insts[edges.list[0].inst]).size();
  table_.clear();
  if (passed == 0 && edges.changes.empty()) return 0;
  table_.extend(static_cast<u32>(passed * rows));
  u32 change = 0;
  for (size_t row = 0; row < rows; ++row) {
    const std::span<Value> values = edge_values(function_.insts[edges.list[row].inst]);
    for (size_t i = 0; i < passed; ++i) table_[i * rows + row] = values[i];
    for (; change < edges.list[row].changes_end; ++change) {
      const auto [slot, value] = edges.changes[change];
      if (slot >= slot_columns_.size()) slot_columns_.resize(size_t{slot} * 2 + 1);
      u32& column = slot_columns_[slot];
      if (column >= column_slots_.size() || column_slots_[column] != slot) {
        column = size32(column_slots_);
        column_slots_.push_back(slot);
        std::fill_n(table_.extend(size32(edges.list)), rows, slots_.get(slot));
      }
      table_[(passed + column) * rows + row] = value;
    }
  }
  return static_cast<u32>(passed + column_slots_.size());
}

// Makes a Param for each column of the join table. A column needs none if all edges pass the same
// value and that value is defined before instruction `first_hidden`, so it is still visible.
Values Builder::join(Edges& edges, u32 first_hidden) {
  if (edges.changes.empty() && edge_values(function_.insts[edges.list[0].inst]).empty()) {
    edges.list.clear();
    return {};
  }
  const size_t rows = edges.list.size(), columns = build_join_table(edges);
  SmallVector<u32, 32> kept;
  joined_.clear();
  for (size_t i = 0; i < columns; ++i) {
    Value only = table_[i * rows];
    bool agree = true;
    for (const Value value : std::span(table_).subspan(i * rows + 1, rows - 1)) {
      if (value == only || module_.is(value, GlobalKind::Undef)) continue;
      agree = agree && module_.is(only, GlobalKind::Undef);
      only = value;
    }
    if (!agree || (only.is_local() && only.index() >= first_hidden)) {
      only = append(Op::Param, type_of(only), {});
      kept.push_back(static_cast<u32>(i));
    }
    joined_.push_back(only);
  }
  // If every passed value got a Param and no slot changed, the edges need no rewriting.
  const bool is_unchanged = column_slots_.empty() && kept.size() == columns;
  for (size_t row = 0; row < rows && !is_unchanged; ++row) {
    Inst& edge = function_.insts[edges.list[row].inst];
    const u32 prefix = edge_prefix(edge);
    const std::span<Value> operands = allocate_operands(prefix + kept.size());
    std::copy_n(edge.first_operand, prefix, operands.begin());
    for (u32 i = 0; i < kept.size(); ++i) operands[prefix + i] = table_[kept[i] * rows + row];
    edge.first_operand = operands.data();
    edge.count = size32(operands);
  }
  return finish_join(edges);
}

// Stores the trailing values of `joined_` into their slots, and returns the leading ones, which the
// edges passed explicitly.
Values Builder::finish_join(Edges& edges) {
  const size_t passed = joined_.size() - column_slots_.size();
  for (size_t i = 0; i < column_slots_.size(); ++i)
    slots_.set(column_slots_[i], joined_[passed + i]);
  edges.list.clear();
  edges.changes.clear();
  return std::span(joined_).first(passed);
}

}  // namespace shale::ir
