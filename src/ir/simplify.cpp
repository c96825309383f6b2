#include "ir/simplify.h"

#include <algorithm>

#include "ir/fold.h"

namespace shale::ir {
namespace {

class Simplifier {
 public:
  Simplifier(Builder& builder, TypeId type, u16 flags)
      : builder_(builder), module_(builder.module()), type_(type), flags_(flags) {}

  Value run(Op op, Values in) {
    switch (op) {
      case Op::CompositeExtract: return extract(in[0], in.subspan(1));
      case Op::CompositeInsert: return insert(in);
      case Op::CompositeConstruct: return construct(in);
      case Op::VectorShuffle: return shuffle(in);
      case Op::VectorExtractDynamic:
        return indexes(in[1], in[0]) ? builder_.extract(in[0], index_of(in[1])) : Value();
      case Op::VectorInsertDynamic:
        return indexes(in[2], in[0])
                   ? emit(Op::CompositeInsert, {in[1], in[0], Value::literal(index_of(in[2]))})
                   : Value();
      case Op::Load: return load(in[0]);
      case Op::Select: return select(in[0], in[1], in[2]);
      case Op::CopyObject: return (flags_ & flag::kNonUniform) == 0 ? in[0] : Value();
      case Op::Bitcast: {
        const Inst* inner = made_by(in[0], Op::Bitcast);
        return inner != nullptr ? same_type((*inner)[0]) : Value();
      }
      case Op::LogicalNot:
      case Op::Not:
      case Op::SNegate: {
        const Inst* inner = made_by(in[0], op);
        return inner != nullptr ? same_type((*inner)[0]) : Value();
      }
      default:
        return in.size() == 2 && (in[0].is_global() || in[1].is_global())
                   ? identity(op, in[0], in[1])
                   : Value();
    }
  }

 private:
  struct Source {
    Value vector;
    u32 index;
  };

  Value emit(Op op, Values operands) { return builder_.emit(op, type_, operands, flags_); }
  Type type_of(Value value) const { return module_.types[builder_.type_of(value)]; }
  Value same_type(Value value) const { return builder_.type_of(value) == type_ ? value : Value(); }
  u32 index_of(Value constant) const { return static_cast<u32>(module_[constant].bits); }
  bool indexes(Value index, Value vector) const {
    return module_.is(index, GlobalKind::Scalar) && module_[index].bits < type_of(vector).count;
  }

  // The pointer lasts until something is emitted.
  const Inst* made_by(Value value, Op op) const {
    return value.is_local() && builder_.function()[value].op == op ? &builder_.function()[value]
                                                                   : nullptr;
  }

  // Whether every component of `value` is the constant `bits`, cut to its width.
  bool is_all(Value value, u64 bits) const {
    if (module_.is(value, GlobalKind::Scalar))
      return module_[value].bits == truncate_bits(bits, type_of(value).scalar);
    return module_.is(value, GlobalKind::Composite) &&
           std::ranges::all_of(module_[value].operands(),
                               [&](Value part) { return is_all(part, bits); });
  }

  Value identity(Op op, Value a, Value b) const {
    constexpr u64 kOnes = ~u64{0};
    const auto neutral = [&](u64 bits) {
      return is_all(b, bits) ? same_type(a) : is_all(a, bits) ? same_type(b) : Value();
    };
    const auto neutral_or_absorbing = [&](u64 neutral_bits, u64 absorbing) {
      return is_all(b, absorbing)   ? same_type(b)
             : is_all(a, absorbing) ? same_type(a)
                                    : neutral(neutral_bits);
    };
    switch (op) {
      case Op::IAdd:
      case Op::BitwiseXor:
      case Op::LogicalNotEqual: return neutral(0);
      case Op::LogicalEqual: return neutral(1);
      case Op::IMul: return neutral_or_absorbing(1, 0);
      case Op::BitwiseAnd:
      case Op::LogicalAnd: return neutral_or_absorbing(kOnes, 0);
      case Op::BitwiseOr:
      case Op::LogicalOr: return neutral_or_absorbing(0, kOnes);
      case Op::ISub:
      case Op::ShiftLeftLogical:
      case Op::ShiftRightLogical:
      case Op::ShiftRightArithmetic: return is_all(b, 0) ? same_type(a) : Value();
      case Op::UDiv:
      case Op::SDiv: return is_all(b, 1) ? same_type(a) : Value();
      default: return {};
    }
  }

  Value select(Value condition, Value yes, Value no) {
    if (yes == no || is_all(condition, 1) || module_.is(no, GlobalKind::Undef)) return yes;
    if (is_all(condition, 0) || module_.is(yes, GlobalKind::Undef)) return no;
    if (const Inst* negated = made_by(condition, Op::LogicalNot))
      return emit(Op::Select, {(*negated)[0], no, yes});
    if (type_ != builder_.type_of(condition)) return {};
    if (is_all(no, 0)) return emit(Op::LogicalAnd, {condition, yes});
    return is_all(yes, 1) ? emit(Op::LogicalOr, {condition, no}) : Value();
  }

  Value load(Value pointer) {
    Value value = constant_table(module_, builder_.function(), pointer);
    if (const Inst* chain = made_by(pointer, Op::AccessChain); value && chain != nullptr) {
      for (const Value index : chain->operands().subspan(1)) {
        if (!module_.is(index, GlobalKind::Scalar)) return {};
        value = constant_part(module_, value, module_[index].bits);
      }
    }
    return value;
  }

  // Looks through whatever put the composite together.
  Value extract(Value whole, Values path) {
    constexpr int kMostSteps = 32;
    const Value original = whole;
    ValueVector indices(path);
    u32 first = 0;
    for (int step = 0; step < kMostSteps && first < indices.size(); ++step) {
      u32 index = module_.number_of(indices[first]);
      if (const Value part = constant_part(module_, whole, index)) {
        whole = part;
        ++first;
      } else if (const Inst* built = made_by(whole, Op::CompositeConstruct)) {
        const Type type = type_of(whole);
        if (index >= type.count) break;
        if (built->count == type.count) {
          whole = (*built)[index];
          ++first;
          continue;
        }
        const Value* operand = built->first_operand;
        for (; index >= type_of(*operand).count; ++operand) index -= type_of(*operand).count;
        whole = *operand;
        indices[first] = Value::literal(index);
        if (type_of(whole).is(TypeKind::Scalar)) ++first;
      } else if (const Inst* shuffled = made_by(whole, Op::VectorShuffle)) {
        const Source source = shuffle_source(shuffled->operands(), index);
        whole = source.vector;
        indices[first] = Value::literal(source.index);
      } else if (const Inst* inserted = made_by(whole, Op::CompositeInsert)) {
        const std::span<Value> where = inserted->operands().subspan(2);
        const auto [ours, theirs] =
            std::mismatch(indices.begin() + first, indices.end(), where.begin(), where.end());
        if (theirs != where.end() && ours == indices.end()) break;
        whole = (*inserted)[theirs == where.end() ? 0 : 1];
        if (theirs == where.end()) first += size32(where);
      } else {
        break;
      }
    }
    if (first == indices.size()) return whole;
    if (whole == original) return {};
    ValueVector operands{whole};
    operands.append(std::span(indices).subspan(first));
    return emit(Op::CompositeExtract, operands);
  }

  // A vector or matrix that is filled in part by part becomes one construction.
  Value insert(Values in) {
    const Type type = module_.types[type_];
    const Inst* built = made_by(in[1], Op::CompositeConstruct);
    const bool known = built != nullptr
                           ? built->count == type.count
                           : module_.is_constant(in[1]) || module_.is(in[1], GlobalKind::Undef);
    if (!known || in.size() != 3 || !type.is_numbers()) return {};
    ValueVector parts;
    for (u32 i = 0; i < type.count; ++i)
      parts.push_back(i == in[2].index() ? in[0] : builder_.extract(in[1], i));
    return emit(Op::CompositeConstruct, parts);
  }

  Value construct(Values parts) {
    if (std::ranges::all_of(parts, [&](Value part) { return module_.is(part, GlobalKind::Undef); }))
      return module_.undef(type_);
    const bool is_vector = module_.types[type_].is(TypeKind::Vector);
    if (parts.size() != module_.types[type_].count) return {};
    SmallVector<Source> sources;
    for (const Value part : parts) {
      const Inst* taken = made_by(part, Op::CompositeExtract);
      if (taken == nullptr || taken->count != 2) return {};
      const Source source{(*taken)[0], module_.number_of((*taken)[1])};
      const bool in_place =
          source.index == sources.size() && (sources.empty() || source.vector == sources[0].vector);
      if (is_vector ? !type_of(source.vector).is(TypeKind::Vector) : !in_place) return {};
      sources.push_back(source);
    }
    return is_vector ? gather(sources) : same_type(sources[0].vector);
  }

  Source shuffle_source(Values operands, u32 component) const {
    const u32 index = operands[2 + component].index(), first_size = type_of(operands[0]).count;
    return index < first_size ? Source{operands[0], index}
                              : Source{operands[1], index - first_size};
  }

  // One shuffle that gives these components, if they come from at most two vectors.
  Value gather(std::span<const Source> sources) {
    const Value first = sources[0].vector;
    ValueVector operands{first, first};
    for (const Source& source : sources) {
      if (source.vector != first && operands[1] == first) operands[1] = source.vector;
      if (source.vector != first && source.vector != operands[1]) return {};
      operands.push_back(
          Value::literal(source.index + (source.vector == first ? 0 : type_of(first).count)));
    }
    return emit(Op::VectorShuffle, operands);
  }

  Value shuffle(Values in) {
    SmallVector<Source> sources;
    bool through_shuffle = false, all_built = true, in_place = true;
    for (u32 i = 0; i + 2 < in.size(); ++i) {
      Source source = shuffle_source(in, i);
      if (const Inst* inner = made_by(source.vector, Op::VectorShuffle)) {
        source = shuffle_source(inner->operands(), source.index);
        through_shuffle = true;
      }
      const Inst* built = made_by(source.vector, Op::CompositeConstruct);
      all_built =
          all_built &&
          (built != nullptr ? built->count == type_of(source.vector).count &&
                                  made_by((*built)[source.index], Op::CompositeExtract) == nullptr
                            : module_.is_constant(source.vector) ||
                                  module_.is(source.vector, GlobalKind::Undef));
      sources.push_back(source);
      in_place = in_place && source.index == i && source.vector == sources[0].vector;
    }
    if (in_place && same_type(sources[0].vector)) return sources[0].vector;
    if (!all_built) return through_shuffle ? gather(sources) : Value();
    ValueVector parts;
    for (const Source& source : sources)
      parts.push_back(builder_.extract(source.vector, source.index));
    return emit(Op::CompositeConstruct, parts);
  }

  Builder& builder_;
  Module& module_;
  TypeId type_;
  u16 flags_;
};

}  // namespace

Value constant_table(const Module& module, const Function& function, Value pointer) {
  if (pointer.is_local() && function[pointer].op == Op::AccessChain) pointer = function[pointer][0];
  if (!module.is(pointer, GlobalKind::Variable)) return {};
  const Declaration& variable = module.declaration_of(pointer);
  return (variable.memory & memory::kReadOnly) != 0 ? variable.initializer : Value();
}

Value simplify(Builder& builder, Op op, TypeId type, Values operands, u16 flags) {
  if (op == Op::Undef) return builder.module().undef(type);
  if (operands.empty() || op == Op::AccessChain ||
      (flags & (flag::kSaturate | flag::kDecorated)) != 0)
    return {};
  if (operands[0].is_global()) {
    if (const Value constant = fold_constants(builder.module(), op, type, operands))
      return constant;
  }
  return Simplifier(builder, type, flags).run(op, operands);
}

}  // namespace shale::ir
