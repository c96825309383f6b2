// Decodes control flow, and frees each value's cells after its last use.
#include <algorithm>
#include <utility>
#include <vector>

#include "exec/decode/decoder.h"

namespace shale::exec {

using namespace ir;

FunctionDecoder::FunctionDecoder(ProgramDecoder& decoder, u32 index)
    : decoder_(decoder),
      program_(decoder.program),
      constants_(decoder.constants),
      module_(constants_.module()),
      types_(module_.types),
      pool_(decoder.cells),
      index_(index),
      function_(module_.functions[index]),
      self_(decoder.callees[index]),
      structure_(function_),
      values_(function_.size()),
      last_use_(function_.size()),
      dying_(function_.size()),
      component_strides_(function_.size()) {}

// A value that is defined before a loop and used inside of it stays live until the loop ends.
void FunctionDecoder::find_last_uses() {
  std::vector<u32> loops;
  for (u32 at = 0; at < function_.size(); ++at) {
    const Inst& inst = function_.insts[at];
    if (inst.op == Op::End && !loops.empty() && loops.back() == inst.link()) loops.pop_back();
    const auto use = [&](Value value) {
      if (!value.is_local()) return;
      const auto outermost = std::ranges::upper_bound(loops, value.index());
      last_use_[value.index()] = std::max(
          last_use_[value.index()], outermost == loops.end() ? at : function_.end_of(*outermost));
    };
    last_use_[at] = inst.op == Op::Param && function_.insts[structure_.join_of(at)].op == Op::Loop
                        ? function_.end_of(structure_.join_of(at))
                        : at;
    for (const Value operand : inst.operands()) {
      use(operand);
      if (!decoder_.traces || !operand.is_local() || function_[operand].op != Op::AccessChain)
        continue;
      for (const Value index : function_[operand].operands()) use(index);
    }
    if (inst.op == Op::Loop) loops.push_back(at);
  }
  for (u32 at = 0; at < function_.size(); ++at) dying_[last_use_[at]].push_back(at);
}

void FunctionDecoder::decode() {
  find_last_uses();
  pool_.start_function();
  first_join_ = std::exchange(program_.join_count, program_.join_count + function_.size() + 1);
  self_.first_step = size32(program_.steps);
  self_.result = pool_.temporaries(constants_.size(function_.result));
  skipping_.emplace_back();
  // The function starts with a Branch that every lane takes, so that coverage counts its first
  // region like the others.
  site_ = decoder_.add_site(Loc::None, Op::Function);
  add_region(0);
  add_skipping_step({StepKind::Branch, site_, first_join_, pool_.constant(1)});
  for (; at_ < function_.size(); ++at_) {
    const Inst& inst = function_.insts[at_];
    if (inst.op == Op::Nop) continue;
    site_ = decoder_.add_site(inst.loc, inst.op);
    try {
      decode_instruction(inst);
    } catch (Refusal& refusal) {
      refusal.loc = inst.loc;
      throw;
    }
    for (; !scratch_.empty(); scratch_.pop_back()) {
      for (const u32 cell : scratch_.back()) pool_.release(cell);
    }
    for (const u32 value : dying_[at_]) retire(value);
  }
  for (const u32 step : skipping_.back()) program_.steps[step].skip = size32(program_.steps);
  add_step({StepKind::Return, site_, first_join_ + function_.size()});
}

void FunctionDecoder::decode_instruction(const Inst& inst) {
  if (is_marker(inst.op) || is_terminator(inst.op) || inst.op == Op::Call) copy_borrowed_cells();
  if (divides_construct(inst.op) || inst.op == Op::End) return start_region();
  if (inst.op == Op::Param) return;
  const bool is_bookkeeping = is_jump(inst.op) || inst.op == Op::Variable ||
                              inst.op == Op::FunctionParameter || inst.op == Op::Block ||
                              inst.op == Op::Undef;
  if (!is_bookkeeping) ++program_.sites[program_.regions.back().site].weight;
  if (decoder_.traces && !is_bookkeeping) {
    add({OperationKind::Trace, &inst, {}, {}});
  }
  if (opens_construct(inst.op)) return open_construct(inst);
  switch (inst.op) {
    case Op::FunctionParameter: {
      const Cells cells = pool_.temporaries(constants_.size(inst.type));
      self_.parameters.insert(self_.parameters.end(), cells.begin(), cells.end());
      return define(cells);
    }
    case Op::Repeat:
      pass_values(inst, inst[0].index());
      return add_step({StepKind::Repeat, site_, loop_tops_.back()});
    case Op::Exit:
    case Op::Continue:
    case Op::Fallthrough:
      pass_values(inst, structure_.join_of(at_));
      return add_step({StepKind::Jump, site_, first_join_ + structure_.join_of(at_)});
    case Op::ReturnValue: move(self_.result, cells_of(inst[0])); [[fallthrough]];
    case Op::Return: return add_step({StepKind::Jump, site_, first_join_ + function_.size()});
    case Op::Kill:
    case Op::TerminateInvocation: return add_step({StepKind::Kill, site_});
    case Op::Call: return decode_call(inst);
    default: return decode_value(inst);
  }
}

// The Params of all the construct's joins get their cells here, because an edge writes them before
// the decoder reaches the join.
void FunctionDecoder::open_construct(const Inst& inst) {
  for (u32 marker = at_;; marker = function_.insts[marker].link()) {
    for (u32 param = marker + 1; param < function_.size() && function_.insts[param].op == Op::Param;
         ++param)
      values_[param] = pool_.temporaries(constants_.size(function_.insts[param].type));
    if (function_.insts[marker].op == Op::End) break;
  }
  skipping_.emplace_back();
  if (inst.op == Op::Switch) return decode_switch(inst);
  if (inst.op == Op::If) {
    add_region(at_ + 1);
    add_skipping_step(
        {StepKind::Branch, site_, first_join_ + inst.link(), cells_of(inst[0]).at(0)});
  }
  if (inst.op != Op::Loop) return;
  pass_values(inst, at_);
  loop_tops_.push_back(size32(program_.steps));
}

void FunctionDecoder::decode_switch(const Inst& inst) {
  std::vector<std::pair<u32, u32>> cases;
  u32 otherwise = 0;
  for (u32 marker = inst.link(); function_.insts[marker].op == Op::Case;
       marker = function_.insts[marker].link()) {
    const Inst& entry = function_.insts[marker];
    pass_values(entry, marker);
    if (entry.has(flag::kDefault)) otherwise = first_join_ + marker;
    for (const Value label : entry.operands().first(edge_prefix(entry)))
      cases.emplace_back(module_.number_of(label), first_join_ + marker);
  }
  std::ranges::sort(cases);
  Operand selector = operand_of(inst[0]);
  add({OperationKind::Control,
       &inst,
       {},
       {std::move(selector)},
       {},
       0,
       0,
       otherwise,
       std::move(cases)});
}

void FunctionDecoder::add_region(u32 start) { program_.regions.push_back({site_, index_, start}); }

void FunctionDecoder::start_region() {
  for (const u32 step : skipping_.back()) program_.steps[step].skip = size32(program_.steps);
  skipping_.back().clear();
  const Inst& marker = function_.insts[at_];
  if (marker.op == Op::End) skipping_.pop_back();
  if (marker.op == Op::End && function_.insts[marker.link()].op == Op::Loop) loop_tops_.pop_back();
  add_region(at_ + 1);
  add_skipping_step({StepKind::Join, site_, first_join_ + at_});
}

// Copies an edge's values to the Params of its join. This is a parallel copy: on a back edge, a
// source may be a Param that is also overwritten.
void FunctionDecoder::pass_values(const Inst& edge, u32 join) {
  Cells to, from;
  for (const Value value : edge_values(edge)) {
    const Cells& cells = cells_of(value);
    from.insert(from.end(), cells.begin(), cells.end());
    ++join;
    to.insert(to.end(), values_[join].begin(), values_[join].end());
  }
  FlatMap<bool> is_overwritten;
  for (size_t i = 0; edge.op == Op::Repeat && i < to.size(); ++i) {
    if (is_overwritten.find(from[i]) != nullptr) {
      const Cells saved = scratch(1);
      move(saved, {std::exchange(from[i], saved[0])});
    }
    if (to[i] != from[i]) is_overwritten[to[i]] = true;
  }
  move(to, from);
}

void FunctionDecoder::decode_call(const Inst& inst) {
  const ProgramDecoder::Callee& callee = decoder_.callees[inst[0].index()];
  Cells arguments;
  for (const Value argument : inst.operands().subspan(1)) {
    const Cells& cells = cells_of(argument);
    arguments.insert(arguments.end(), cells.begin(), cells.end());
  }
  move(callee.parameters, arguments);
  add_skipping_step({StepKind::Call, site_, callee.first_step});
  const Cells result = scratch(size32(callee.result));
  move(result, callee.result);
  define(result);
}

void FunctionDecoder::add_step(Step step) {
  constexpr size_t kMostSteps = 16'000'000;
  if (program_.steps.size() == kMostSteps)
    throw Refusal::limit("the shader is too large to be run");
  program_.steps.push_back(step);
}

void FunctionDecoder::add_skipping_step(Step step) {
  skipping_.back().push_back(size32(program_.steps));
  add_step(step);
}

void FunctionDecoder::move(const Cells& to, const Cells& from) {
  if (to.size() != from.size())
    throw Refusal{"a value does not have the size of its specialized type"};
  for (size_t i = 0; i < to.size(); ++i) {
    if (to[i] != from[i]) add_step({StepKind::Move, site_, to[i], from[i]});
  }
}

void FunctionDecoder::define(Cells cells) {
  if (cells.size() != constants_.size(function_.insts[at_].type))
    throw Refusal{"a value does not have the size of its specialized type"};
  for (const u32 cell : cells) pool_.hold(cell);
  if (std::ranges::any_of(cells, [&](u32 cell) { return pool_.is_variable(cell); }))
    borrowing_.push_back(at_);
  values_[at_] = std::move(cells);
}

void FunctionDecoder::retire(u32 value) {
  for (const u32 cell : std::exchange(values_[value], {})) pool_.release(cell);
}

// A load takes no step: its result borrows the variable's own cells. Before something can change
// the cells in this range, the live values that borrow them get copies.
void FunctionDecoder::copy_borrowed_cells(u32 first_cell, u32 count) {
  std::erase_if(borrowing_, [&](u32 value) {
    bool still_borrows = false;
    for (u32& cell : values_[value]) {
      if (!pool_.is_variable(cell)) continue;
      if (cell - first_cell >= count) {
        still_borrows = true;
        continue;
      }
      const Cells copy = pool_.temporaries(1);
      move(copy, {cell});
      pool_.release(std::exchange(cell, copy[0]));
    }
    return !still_borrows;
  });
}

Cells FunctionDecoder::scratch(u32 count) {
  return scratch_.emplace_back(pool_.temporaries(count));
}

const Cells& FunctionDecoder::cells_of(Value value) {
  if (value.is_local()) return values_[value.index()];
  const Global& global = module_[value];
  Cells cells;
  if (global.kind == GlobalKind::Variable) {
    const u64 address = decoder_.addresses[value.index()];
    cells = {pool_.constant(static_cast<u32>(address)),
             pool_.constant(static_cast<u32>(address >> 32))};
  } else if (const auto& words = constants_.words(value)) {
    for (const u32 word : *words) cells.push_back(pool_.constant(word));
  } else if (global.kind != GlobalKind::TypeName) {
    cells = scratch(constants_.size(global.type));
    const u32 site =
        decoder_.add_site(program_.sites[site_].loc,
                          global.kind == GlobalKind::Undef ? Op::Undef : Op::SpecConstantOp);
    for (const u32 cell : cells) add_step({StepKind::Undefine, site, cell, 1});
  }
  for (const u32 cell : cells) pool_.hold(cell);
  return scratch_.emplace_back(std::move(cells));
}

}  // namespace shale::exec
