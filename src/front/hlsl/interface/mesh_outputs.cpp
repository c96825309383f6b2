#include "front/hlsl/interface/mesh_outputs.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "front/hlsl/interface/stage_io.h"
#include "ir/copier.h"
#include "ir/properties.h"

namespace shale::hlsl {
namespace {

class MeshOutputRedirector {
 public:
  MeshOutputRedirector(Lowering& lowering, const ir::Function& source,
                       std::span<const MeshOutput> outputs)
      : exprs_(lowering.exprs),
        module_(lowering.module),
        outputs_(outputs),
        result_(source.blank()),
        builder_(module_, result_, ir::Builder::Mode::AsWritten),
        e_(exprs_.options, builder_, no_expression_, &lowering) {
    frames_.emplace_back(builder_, source);
  }

  ir::Function run() {
    while (true) {
      Frame& frame = frames_.back();
      if (frame.at < frame.copier.source().size()) {
        step(frame);
      } else if (frames_.size() > 1) {
        finish_call();
      } else {
        return std::move(result_);
      }
    }
  }

 private:
  // A function that is being copied. All but the first are inlined calls.
  struct Frame {
    Frame(ir::Builder& builder, const ir::Function& function) : copier(builder, function) {}
    ir::Copier copier;
    u32 at = 0;
    ir::Label block{};  // the block that the function's returns exit from
  };
  // A pointer into a placeholder. No instruction is emitted for it. Instead the copier maps it to a
  // literal, which is its index in `places_`.
  struct Place {
    const StageTree* tree;
    ValueVector path;  // starts with the vertex or the primitive
  };

  std::optional<Place> place_of(const Frame& frame, Value operand) const {
    if (operand.is_literal()) return std::nullopt;
    const Value copied = frame.copier[operand];
    if (copied.is_literal()) return places_[copied.index()];
    const auto output = std::ranges::find(outputs_, copied, &MeshOutput::placeholder);
    return output != outputs_.end() ? std::optional(Place{output->tree, {}}) : std::nullopt;
  }

  // The field of `tree` that is stored in the IR member `member` and starts at `first_bit`.
  static const StageTree& field_at(const StageTree& tree, u64 member, u64 first_bit = 0) {
    return **std::ranges::find_if(tree.parts, [&](const StageTree* part) {
      const auto& field = static_cast<const Field&>(*part->declared);
      return field.member == member && field.first_bit == first_bit;
    });
  }

  // The bit-field that starts at `first_bit`, or null if the place is not a word of bit-fields.
  const StageTree* bit_field_at(const Place& place, u64 first_bit) const {
    const StageTree* tree = place.tree;
    for (u32 i = 1; i < place.path.size(); ++i) {
      if (tree->is_leaf()) return nullptr;
      tree =
          &field_at(*tree, module_[place.path[i]].bits, i + 1 == place.path.size() ? first_bit : 0);
    }
    return tree != place.tree && static_cast<const Field*>(tree->declared)->bits != 0 ? tree
                                                                                      : nullptr;
  }

  void step(Frame& frame) {
    const ir::Inst& inst = frame.copier.source().insts[frame.at];
    builder_.set_loc(inst.loc);
    if (ir::is_return(inst.op) && frames_.size() > 1) {
      builder_.exit(frame.block, frame.copier[Values(inst.operands())]);
      frame.at = frame.copier.after(frame.at);
    } else if (ir::is_marker(inst.op) || ir::is_jump(inst.op) ||
               std::ranges::none_of(inst.operands(), [&](Value operand) {
                 return place_of(frame, operand).has_value();
               })) {
      frame.at = frame.copier.copy(frame.at);
    } else if (inst.op == Op::Call) {
      begin_call(frame, inst);
    } else {
      frame.copier.bind(frame.at, access(frame, inst));
      ++frame.at;
    }
  }

  void begin_call(const Frame& caller, const ir::Inst& call) {
    if (++inlined_ > limits::kFunctionInstructions) throw ir::FunctionTooLarge{call.loc};
    const ValueVector arguments = caller.copier[Values(call.operands().subspan(1))];
    Frame& callee = frames_.emplace_back(builder_, module_.functions[call[0].index()]);
    callee.block = builder_.begin_block();
    for (const Value argument : arguments) callee.copier.bind(callee.at++, argument);
  }

  void finish_call() {
    frames_.pop_back();
    Frame& caller = frames_.back();
    if (const Values returned = builder_.end(); !returned.empty())
      caller.copier.bind(caller.at, returned[0]);
    caller.at = caller.copier.after(caller.at);
  }

  // Handles an instruction that has a Place among its operands, and returns its result.
  Value access(const Frame& frame, const ir::Inst& inst) {
    std::optional<Place> place = place_of(frame, inst[0]);
    if (place && inst.op == Op::AccessChain) {
      place->path.append(frame.copier[Values(inst.operands().subspan(1))]);
      places_.push_back(*place);
      return Value::literal(size32(places_) - 1);
    }
    // Assigning to a bit-field loads its word, inserts the bits and stores the word. Each bit-field
    // is a separate output, so the insertion becomes a store, and the word's load and store are
    // dropped.
    if (place && bit_field_at(*place, 0) != nullptr) {
      if (inst.op == Op::BitFieldInsert)
        write_stage(e_, *bit_field_at(*place, module_[inst[2]].bits), place->path[0],
                    frame.copier[inst[1]]);
      if (inst.op == Op::Load || inst.op == Op::BitFieldInsert ||
          (inst.op == Op::Store && place_of(frame, inst[1])))
        return frame.copier[inst[0]];
    }
    if (!place || inst.op != Op::Store)
      exprs_.fail(inst.loc, "a mesh shader cannot read its outputs; keep the value in a variable");
    const Value value = frame.copier[inst[1]];
    if (!place->path.empty()) {
      store(*place->tree, place->path[0], Values(place->path).subspan(1), value);
      return {};
    }
    for (u32 i = 0; i < place->tree->vertices; ++i)
      write_stage(e_, *place->tree, e_.uint(i), e_.part(value, i));
    return {};
  }

  void store(const StageTree& tree, Value vertex, Values path, Value value) {
    if (path.empty()) return write_stage(e_, tree, vertex, value);
    if (!tree.is_leaf())
      return store(field_at(tree, module_[path[0]].bits), vertex, path.subspan(1), value);
    write_stage_leaf(e_, tree, vertex, path, value);
  }

  ExprFactory& exprs_;
  ir::Module& module_;
  std::span<const MeshOutput> outputs_;
  ir::Function result_;
  ir::Builder builder_;
  Expr no_expression_;
  Emitter e_;
  std::deque<Frame> frames_;
  std::vector<Place> places_;
  u32 inlined_ = 0;
};

}  // namespace

void redirect_mesh_outputs(Lowering& lowering, ir::Function& function,
                           std::span<const MeshOutput> outputs) {
  function = MeshOutputRedirector(lowering, function, outputs).run();
}

}  // namespace shale::hlsl
