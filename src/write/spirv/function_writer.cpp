// Turns the IR's structured constructs into SPIR-V blocks, and the Params of joins into phis:
//
//   %3 = If %c, #0              OpSelectionMerge %end None
//     %4 = ...                  OpBranchConditional %c %then %end
//     Exit %3, %4               %then = OpLabel
//   Else                        %4 = ...
//     Exit %3, %a               OpBranch %end
//   End                         %end = OpLabel
//   %5 = Param                  %5 = OpPhi %4 %then %a %before
//
// Throughout, `at` is the index of an instruction, and a method that returns u32 and takes `at`
// returns the index to continue from.
#include "write/spirv/function_writer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/structure.h"
#include "base/limits.h"

namespace shale::spirv {
namespace {

using namespace ir;
using analysis::Structure;

class FunctionWriter {
 public:
  FunctionWriter(const WriterState& state, const Function& function)
      : state_(state),
        module_(state.module),
        declarations_(state.declarations),
        code_(state.code),
        function_(function),
        sources_(state.options.debug_sources),
        structure_(function),
        instructions_(state, function),
        labels_(function.size()),
        sources_of_edges_(function.size()) {}

  void write(u32 id) {
    u32 at = write_signature(id);
    start_block(declarations_.new_id());
    write_variables();
    while (at < function_.size()) at = write_next(at);
    code_.add(Op::FunctionEnd, {});
  }

 private:
  static constexpr u32 kNoLoop = ~u32{0};

  u32 word(Value value) { return instructions_.word(value); }
  u32 label(u32 marker) {
    return labels_[marker] != 0 ? labels_[marker] : labels_[marker] = declarations_.new_id();
  }

  void start_block(u32 id) {
    code_.add(Op::Label, {block_ = id});
    line_ = {};
    can_be_continuing_ = false;
    instructions_.start_block();
  }

  // Records that the edge at `at` leaves the current block, and returns the label of its target.
  u32 take_edge(u32 at) {
    sources_of_edges_[at] = block_;
    return label(structure_.join_of(at));
  }

  // Writes a parameter or a local variable.
  void define_named(u32 at, List<u32> operands) {
    const Inst& inst = function_.insts[at];
    const Type type = module_.types[inst.type];
    const u32 type_id = declarations_.type(inst.type), id = instructions_.define(at);
    code_.add(inst.op, {type_id, id}, operands);
    if (inst.count != 0) declarations_.name(id, module_.text_of(inst[0]));
    const bool holds_value =
        type.is(TypeKind::Pointer) && type.storage() == spv::StorageClass::Function;
    const TypeId held = holds_value ? type.element : inst.type;
    declarations_.decorate_reference_holder(
        id, held, holds_value ? spv::Decoration::AliasedPointer : spv::Decoration::Aliased);
    state_.requirements.add_arithmetic(module_.types[held].holds);
  }

  u32 write_signature(u32 id) {
    Words types{declarations_.type(function_.result)};
    state_.requirements.add_arithmetic(module_.types[function_.result].holds);
    u32 count = 0;
    for (; function_.insts[count].op == Op::FunctionParameter; ++count)
      types.push_back(declarations_.type(function_.insts[count].type));
    code_.add(Op::Function, {types[0], id, function_.control, declarations_.function_type(types)});
    declarations_.name(id, function_.name);
    for (u32 at = 0; at < count; ++at) define_named(at, {});
    return count;
  }

  void write_variables() {
    for (u32 at = 0; at < function_.size(); ++at) {
      if (function_.insts[at].op == Op::Variable)
        define_named(at, {raw(spv::StorageClass::Function)});
    }
  }

  void write_line(Loc loc) {
    if (sources_ == nullptr || loc == Loc::None) return;
    const Position position = sources_->position(loc);
    if (position.line == line_.line && position.path == line_.path) return;
    line_ = position;
    code_.add(Op::Line, {declarations_.string(position.path), position.line, position.column});
  }

  u32 write_next(u32 at) {
    const Inst& inst = function_.insts[at];
    if (inst.op == Op::Nop) return at + 1;
    state_.loc = inst.loc;
    if (!has_role(inst.op, role::kMarker | role::kTerminator)) {
      if (inst.op != Op::Variable) write_line(inst.loc);
      if (inst.op == Op::Call) can_be_continuing_ = false;
      instructions_.write(at);
      return at + 1;
    }
    if (inst.op == Op::End) --depth_;
    if (divides_construct(inst.op) || inst.op == Op::End) return start_region(at);
    write_line(inst.loc);
    if (open_header_ != kNoLoop && !is_bare_branch(at)) start_body();
    if (inst.op == Op::Continue && continues_in_place(at)) return join_continuing(at);
    if (opens_construct(inst.op) && ++depth_ > limits::kControlFlowDepth) {
      throw WriteError{"control flow is nested deeper than the 1023 levels that SPIR-V allows",
                       DiagnosticId::Limit};
    }
    switch (inst.op) {
      case Op::If: return write_if(at);
      case Op::Loop: return write_loop(at);
      case Op::Switch: write_switch(at); break;
      case Op::Block: {
        const u32 inside = declarations_.new_id();
        code_.add(Op::SelectionMerge, {label(inst.link()), 0});
        code_.add(Op::Switch, {word(module_.uint32(0)), inside});
        start_block(inside);
        break;
      }
      case Op::Repeat: complete_loop_phis(at); [[fallthrough]];
      case Op::Exit:
      case Op::Continue:
      case Op::Fallthrough: code_.add(Op::Branch, {take_edge(at)}); break;
      default: instructions_.write(at); break;
    }
    return at + 1;
  }

  u32 start_region(u32 marker) {
    const bool was_skipped =
        function_.insts[marker].op == Op::Else && sources_of_edges_[marker + 1] != 0;
    if (was_skipped) return marker + 2;
    start_block(label(marker));
    can_be_continuing_ = marker == bare_end_;
    const u32 count = function_.param_count(marker);
    for (u32 i = 0; i < count; ++i) write_phi(marker, i);
    return marker + 1 + count;
  }

  // If the same value arrives on every edge, it dominates the join and no phi is needed.
  void write_phi(u32 join, u32 index) {
    Words incoming;
    u32 last = 0;
    bool differ = false;
    for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
         edge = structure_.previous_edge(edge)) {
      const u32 value = word(edge_values(function_.insts[edge])[index]);
      differ = differ || (last != 0 && value != last);
      incoming.append({{last = value, sources_of_edges_[edge]}});
    }
    const u32 param = join + 1 + index;
    if (!differ) return instructions_.bind(param, last);
    add_phi(param, incoming);
  }

  void add_phi(u32 param, List<u32> incoming) {
    const TypeId type = function_.insts[param].type;
    state_.requirements.add_arithmetic(module_.types[type].holds);
    code_.add(Op::Phi, {declarations_.type(type), instructions_.define(param)}, incoming);
  }

  bool only_jumps(u32 arm) const { return is_jump(function_.insts[arm + 1].op); }
  bool is_empty(u32 arm) const {
    return only_jumps(arm) && structure_.join_of(arm + 1) == function_.end_of(arm);
  }
  // Whether this is like `if (c) break;`: one arm only jumps away, and the other is empty. Such a
  // branch needs no OpSelectionMerge.
  bool is_bare_branch(u32 at) const {
    if (function_.insts[at].op != Op::If) return false;
    const u32 otherwise = function_.insts[at].link();
    return only_jumps(at) && only_jumps(otherwise) && is_empty(at) != is_empty(otherwise);
  }

  // An empty arm gets no block. The branch goes straight to the merge block.
  u32 write_if(u32 at) {
    const Inst& inst = function_.insts[at];
    const u32 otherwise = inst.link(), end = function_.insts[otherwise].link();
    const u32 condition = word(inst[0]);
    if (is_bare_branch(at)) {
      if (open_header_ != kNoLoop) close_header();
      code_.add(Op::BranchConditional, {condition, take_edge(at + 1), take_edge(otherwise + 1)});
      return bare_end_ = end;
    }
    code_.add(Op::SelectionMerge, {label(end), inst[1].index()});
    const bool skip_else = is_empty(otherwise), skip_then = is_empty(at) && !skip_else;
    const u32 then_label = skip_then ? take_edge(at + 1) : declarations_.new_id();
    code_.add(Op::BranchConditional,
              {condition, then_label, skip_else ? take_edge(otherwise + 1) : label(otherwise)});
    if (skip_then) return otherwise;
    start_block(then_label);
    return at + 1;
  }

  void write_switch(u32 at) {
    const Inst& inst = function_.insts[at];
    Words operands{word(inst[0]), 0};
    u32 marker = inst.link();
    for (; function_.insts[marker].op == Op::Case; marker = function_.insts[marker].link()) {
      const Inst& entry = function_.insts[marker];
      const u32 target = take_edge(marker);
      if (entry.has(flag::kDefault)) operands[1] = target;
      for (const Value value : entry.operands().first(edge_prefix(entry)))
        operands.append({{word(value), target}});
    }
    code_.add(Op::SelectionMerge, {label(marker), inst[1].index()});
    code_.add(Op::Switch, operands);
  }

  u32 write_loop(u32 at) {
    const Inst& inst = function_.insts[at];
    const u32 before = block_;
    code_.add(Op::Branch, {label(at)});
    start_block(label(at));
    sources_of_edges_[at] = size32(code_.words);  // for complete_loop_phis
    u32 next = at + 1;
    for (const Value first : edge_values(inst)) add_phi(next++, {word(first), before, 0, 0});
    open_header_ = at;
    return next;
  }

  // Writes the OpLoopMerge that write_loop left pending. It is delayed so that the header block
  // can hold the loop's first instructions and its exit test.
  void close_header() {
    const u32 loop = std::exchange(open_header_, kNoLoop);
    const Inst& inst = function_.insts[loop];
    // The count after a plain Unroll control is only for shale's optimizer. SPIR-V has no such
    // operand.
    const bool has_count = word(inst[0]) == raw(spv::LoopControl::Unroll);
    Words controls;
    for (const Value control : inst.operands().first(has_count ? 1 : edge_prefix(inst)))
      controls.push_back(word(control));
    if (const u32 mask = word(inst[0])) state_.requirements.add(spv::LoopControl{mask});
    sources_of_edges_[inst.link()] = size32(code_.words) + 2;  // for join_continuing
    code_.add(Op::LoopMerge, {label(function_.end_of(loop)), label(inst.link())}, controls);
  }

  void start_body() {
    close_header();
    const u32 body = declarations_.new_id();
    code_.add(Op::Branch, {body});
    start_block(body);
    can_be_continuing_ = true;
  }

  // Whether the last block of the loop body can itself be the continue target. It can if the
  // Continue at `at` is the only edge to the Continuing region.
  bool continues_in_place(u32 at) const {
    return can_be_continuing_ && !state_.options.for_source && structure_.join_of(at) == at + 1 &&
           structure_.previous_edge(at) == Structure::kNone;
  }

  // Makes the current block the continue target that the OpLoopMerge names.
  u32 join_continuing(u32 at) {
    code_.words[sources_of_edges_[at + 1]] = block_;
    u32 param = at + 2;
    for (const Value value : edge_values(function_.insts[at]))
      instructions_.bind(param++, word(value));
    return param;
  }

  // Fills in the operands for the back edge, which write_loop left as 0.
  void complete_loop_phis(u32 repeat) {
    constexpr u32 kPhiWords = 7;
    u32 phi_end = sources_of_edges_[structure_.join_of(repeat)];
    for (const Value value : edge_values(function_.insts[repeat])) {
      phi_end += kPhiWords;
      code_.words[phi_end - 2] = word(value);
      code_.words[phi_end - 1] = block_;
    }
  }

  const WriterState& state_;
  Module& module_;
  Declarations& declarations_;
  Section& code_;
  const Function& function_;
  const SourceManager* sources_;
  Structure structure_;
  InstructionWriter instructions_;
  std::vector<u32> labels_;  // by marker
  // For an edge, the block that it leaves. For a Loop or a Continuing, the offset in `code_` of
  // the words that must be patched later.
  std::vector<u32> sources_of_edges_;
  u32 block_ = 0;
  u32 depth_ = 0;
  u32 open_header_ = kNoLoop;       // a loop whose OpLoopMerge is still to come
  u32 bare_end_ = 0;                // the End of the last If that was a bare branch
  bool can_be_continuing_ = false;  // the current block is not a merge block and has no call
  Position line_;
};

}  // namespace

void write_function(const WriterState& state, u32 index) {
  FunctionWriter(state, state.module.functions[index]).write(state.function_ids[index]);
}

}  // namespace shale::spirv
