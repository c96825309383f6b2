// Simplifies a vector that is assembled in several steps. It traces each component to its source,
// and then looks for one instruction that gathers them all. For example, inserting `b.x` and `b.y`
// into the first two components of `a` is one VectorShuffle of `a` and `b`.
#include <algorithm>

#include "ir/builder.h"
#include "ir/fold.h"
#include "ir/simplify.h"

namespace shale::ir {
namespace {

// The source of one component: a scalar value, a component of a vector, or both if an extract
// exists.
struct Lane {
  Value scalar, vector;
  u32 index = 0;
};
using Lanes = SmallVector<Lane, 4>;

class Assembler {
 public:
  Assembler(Builder& builder, TypeId type, u16 flags)
      : builder_(builder), module_(builder.module()), type_(type), flags_(flags) {}

  Value run(Op op, Values operands) {
    for (u32 i = 0; i < module_.types[type_].count; ++i)
      lanes_.push_back(trace(op, operands, i, 0));
    if (const Value whole = existing_value()) return whole;
    if (const Value built = construct(0)) return built;
    if (const Value changed = insert()) return changed;
    if (const Value shuffled = shuffle()) return shuffled;
    const bool grows_chain =
        op == Op::CompositeInsert && builder_.made_by(operands[1], op) != nullptr;
    return grows_chain ? construct(1) : Value();
  }

 private:
  u32 size_of(Value value) const { return module_.types[builder_.type_of(value)].count; }
  bool is_free(const Lane& lane) const { return module_.is(lane.scalar, GlobalKind::Undef); }
  Value emit(Op op, Values operands) { return builder_.emit_numbered(op, type_, operands, flags_); }

  Lane trace(Op op, Values operands, u32 index, u32 depth) {
    if (op == Op::CompositeInsert)
      return operands[2].index() == index ? of_scalar(operands[0])
                                          : of_vector(operands[1], index, depth);
    if (op == Op::VectorShuffle) index = operands[2 + index].index();
    const Value* source = operands.data();
    for (; index >= size_of(*source); ++source) index -= size_of(*source);
    return size_of(*source) == 1 ? of_scalar(*source) : of_vector(*source, index, depth);
  }

  Lane of_scalar(Value scalar) const {
    const Inst* taken = builder_.made_by(scalar, Op::CompositeExtract);
    if (taken == nullptr || !module_.types[builder_.type_of((*taken)[0])].is(TypeKind::Vector))
      return {scalar, {}};
    return {scalar, (*taken)[0], (*taken)[1].index()};
  }

  Lane of_vector(Value vector, u32 index, u32 depth) {
    constexpr u32 kDeepest = 8;
    if (const Value part = constant_part(module_, vector, index)) return {part, {}};
    if (vector.is_local() && depth < kDeepest) {
      const Inst& inst = builder_.function()[vector];
      if (inst.op == Op::CompositeInsert || inst.op == Op::CompositeConstruct ||
          inst.op == Op::VectorShuffle)
        return trace(inst.op, inst.operands(), index, depth + 1);
    }
    return {{}, vector, index};
  }

  // Whether the lanes from `first` on hold all of `vector`, in order. Component `except` is
  // ignored.
  bool holds_whole(Value vector, u32 first, u32 except = ~0U) const {
    if (!vector || first + size_of(vector) > lanes_.size()) return false;
    for (u32 i = 0; i < size_of(vector); ++i) {
      const Lane& lane = lanes_[first + i];
      if (i != except && !is_free(lane) && (lane.vector != vector || lane.index != i)) return false;
    }
    return true;
  }

  // Gives an existing vector, a constant or an undefined value, if the result needs no instruction.
  Value existing_value() {
    ValueVector constants;
    for (const Lane& lane : lanes_) {
      if (lane.vector && builder_.type_of(lane.vector) == type_ && holds_whole(lane.vector, 0))
        return lane.vector;
      if (is_free(lane) || module_.is_constant(lane.scalar)) constants.push_back(constant_of(lane));
    }
    if (constants.size() != lanes_.size()) return {};
    return std::ranges::all_of(lanes_, [&](const Lane& lane) { return is_free(lane); })
               ? module_.undef(type_)
               : module_.composite(type_, constants);
  }

  Value constant_of(const Lane& lane) {
    return module_.is_constant(lane.scalar) ? lane.scalar
                                            : module_.zero(module_.types[type_].element);
  }

  // Constructs the result from whole vectors and scalars, adding at most `extracts` extracts. An
  // insert or a shuffle is preferred if it makes existing extracts needless.
  Value construct(u32 extracts) {
    Lanes parts;
    u32 missing = 0, taken = 0;
    for (u32 i = 0; i < lanes_.size(); ++i) {
      Lane lane = lanes_[i];
      if (holds_whole(lane.vector, i)) {
        i += size_of(lane.vector) - 1;
        lane = {lane.vector, {}};
      }
      missing += lane.scalar ? 0 : 1;
      taken += lane.vector ? 1 : 0;
      parts.push_back(lane);
    }
    if (missing > extracts) return {};
    if (taken != 0 && extracts == 0) {
      if (const Value direct = insert()) return direct;
      if (const Value direct = shuffle()) return direct;
    }
    ValueVector operands;
    for (const Lane& part : parts)
      operands.push_back(part.scalar ? part.scalar : builder_.extract(part.vector, part.index));
    return emit(Op::CompositeConstruct, operands);
  }

  Value insert() {
    for (u32 i = 0; i < lanes_.size(); ++i) {
      if (lanes_[i].vector || is_free(lanes_[i])) continue;
      for (const Lane& other : lanes_) {
        if (other.vector && builder_.type_of(other.vector) == type_ &&
            holds_whole(other.vector, 0, i))
          return emit(Op::CompositeInsert, {lanes_[i].scalar, other.vector, Value::literal(i)});
      }
      break;
    }
    return {};
  }

  // Shuffles the result from at most two vectors. The constant components count as one vector.
  Value shuffle() {
    ValueVector constants;
    for (const Lane& lane : lanes_) constants.push_back(constant_of(lane));
    ValueVector operands{Value(), Value()};
    for (u32 i = 0; i < lanes_.size(); ++i) {
      Lane lane = lanes_[i];
      if (module_.is_constant(lane.scalar)) lane = {{}, module_.composite(type_, constants), i};
      if (is_free(lane)) {
        operands.push_back(Value::literal(0));
        continue;
      }
      const u32 side = !operands[0] || operands[0] == lane.vector ? 0 : 1;
      if (!lane.vector || (operands[side] && operands[side] != lane.vector)) return {};
      operands[side] = lane.vector;
      operands.push_back(Value::literal(lane.index + (side == 0 ? 0 : size_of(operands[0]))));
    }
    if (!operands[1]) operands[1] = operands[0];
    return emit(Op::VectorShuffle, operands);
  }

  Builder& builder_;
  Module& module_;
  TypeId type_;
  u16 flags_;
  Lanes lanes_;
};

}  // namespace

Value simplify_vector(Builder& builder, Op op, TypeId type, Values operands, u16 flags) {
  return Assembler(builder, type, flags).run(op, operands);
}

}  // namespace shale::ir
