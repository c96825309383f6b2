#include "front/hlsl/interface/mesh_outputs.h"

#include <algorithm>
#include <bit>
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
    // These two are for a value that is computed from the word of bit-fields at this place.
    const StageTree* cleared = nullptr;  // the bit-field that has been masked out of the word
    bool is_assigned = false;            // the word has its new bits, and the output is written
  };

  std::optional<Place> place_of(const Frame& frame, Value operand) const {
    if (operand.is_literal()) return std::nullopt;
    const Value copied = frame.copier[operand];
    if (copied.is_literal()) return places_[copied.index()];
    const auto output = std::ranges::find(outputs_, copied, &MeshOutput::placeholder);
    return output != outputs_.end() ? std::optional(Place{output->tree, {}}) : std::nullopt;
  }

  static const Field& field_of(const StageTree& part) {
    return static_cast<const Field&>(*part.declared);
  }

  // The field of `tree` that is stored in the IR member `member` and starts at `first_bit`.
  static const StageTree& field_at(const StageTree& tree, u64 member, u64 first_bit = 0) {
    return **std::ranges::find_if(tree.parts, [&](const StageTree* part) {
      const Field& field = field_of(*part);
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
    return tree != place.tree && field_of(*tree).bits != 0 ? tree : nullptr;
  }

  [[noreturn]] void refuse_read(Loc loc) const {
    exprs_.fail(loc, "a mesh shader cannot read its outputs; keep the value in a variable");
  }

  // A bool bit-field is a whole word, so any instruction can have the word's load as an operand.
  void refuse_loaded_outputs(const Frame& frame, const ir::Inst& inst) const {
    for (const Value operand : inst.operands()) {
      if (operand.is_local() && frame.copier.source()[operand].op == Op::Load &&
          place_of(frame, operand))
        refuse_read(inst.loc);
    }
  }

  Value add_place(const Place& place) {
    places_.push_back(place);
    return Value::literal(size32(places_) - 1);
  }

  void step(Frame& frame) {
    const ir::Inst& inst = frame.copier.source().insts[frame.at];
    builder_.set_loc(inst.loc);
    if (ir::is_marker(inst.op) || ir::is_jump(inst.op) || ir::is_return(inst.op) ||
        inst.op == Op::Call)
      refuse_loaded_outputs(frame, inst);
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
      return add_place(*place);
    }
    if (place && bit_field_at(*place, 0) != nullptr) {
      if (const std::optional<Value> result = assign_bit_field(frame, inst, *place)) return *result;
    }
    if (!place || inst.op != Op::Store || place_of(frame, inst[1])) refuse_read(inst.loc);
    const Value value = frame.copier[inst[1]];
    if (!place->path.empty()) {
      store(*place->tree, place->path[0], Values(place->path).subspan(1), value);
      return {};
    }
    for (u32 i = 0; i < place->tree->vertices; ++i)
      write_stage(e_, *place->tree, e_.uint(i), e_.part(value, i));
    return {};
  }

  // Assigning to a bit-field loads its word, inserts the bits and stores the word. The insertion is
  // a BitFieldInsert in a 32-bit word, and `word & ~mask | bits` in any other (see write_bits).
  // Each bit-field is a separate output, so the insertion becomes a store, and the rest is dropped.
  // Gives nothing if `inst` is no step of such an assignment.
  std::optional<Value> assign_bit_field(const Frame& frame, const ir::Inst& inst, Place word) {
    Value bits;  // the new value at its position in the word
    const StageTree* output = word.cleared;
    switch (inst.op) {
      case Op::Load: return frame.copier[inst[0]];
      case Op::Store: {
        const std::optional<Place> stored = place_of(frame, inst[1]);
        return stored && stored->is_assigned ? std::optional(Value()) : std::nullopt;
      }
      case Op::BitwiseAnd:
        if (!module_.is(inst[1], ir::GlobalKind::Scalar)) return std::nullopt;
        word.cleared = bit_field_at(word, std::countr_one(module_[inst[1]].bits));
        return add_place(word);
      case Op::BitwiseOr:
        if (output == nullptr) return std::nullopt;
        bits = frame.copier[inst[1]];
        break;
      case Op::BitFieldInsert:
        output = bit_field_at(word, module_[inst[2]].bits);
        bits = e_.write_bits(module_.zero(inst.type), field_of(*output), frame.copier[inst[1]]);
        break;
      default: return std::nullopt;
    }
    write_stage(e_, *output, word.path[0], e_.read_bits(bits, field_of(*output)));
    word.is_assigned = true;
    return add_place(word);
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
