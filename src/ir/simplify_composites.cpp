// Simplifies extracts from any composite, and the construction of composites other than vectors.
#include <algorithm>
#include <span>

#include "ir/builder.h"
#include "ir/fold.h"
#include "ir/properties.h"
#include "ir/simplify.h"

namespace shale::ir {
namespace {

class Composites {
 public:
  Composites(Builder& builder, TypeId type, u16 flags)
      : builder_(builder), module_(builder.module()), type_(type), flags_(flags) {}

  // Looks through the constructs, shuffles, inserts and loads that made `whole`.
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
      } else if (const Inst* built = builder_.made_by(whole, Op::CompositeConstruct)) {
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
      } else if (const Inst* shuffled = builder_.made_by(whole, Op::VectorShuffle)) {
        const u32 chosen = (*shuffled)[2 + index].index(), size = type_of((*shuffled)[0]).count;
        whole = (*shuffled)[chosen < size ? 0 : 1];
        indices[first] = Value::literal(chosen < size ? chosen : chosen - size);
      } else if (const Inst* inserted = builder_.made_by(whole, Op::CompositeInsert)) {
        const std::span<Value> where = inserted->operands().subspan(2);
        const auto [ours, theirs] =
            std::mismatch(indices.begin() + first, indices.end(), where.begin(), where.end());
        if (theirs != where.end() && ours == indices.end()) break;
        whole = (*inserted)[theirs == where.end() ? 0 : 1];
        if (theirs == where.end()) first += size32(where);
      } else if (const Value loaded = load_part(whole, index)) {
        whole = loaded;
        ++first;
      } else {
        break;
      }
    }
    if (first == indices.size()) return whole;
    if (whole == original) return {};
    ValueVector operands{whole};
    operands.append(std::span(indices).subspan(first));
    return builder_.emit(Op::CompositeExtract, type_, operands, flags_);
  }

  // A matrix that is filled in column by column becomes one construction.
  Value insert(Values in) {
    const Type type = module_.types[type_];
    const bool known = builder_.made_by(in[1], Op::CompositeConstruct) != nullptr ||
                       module_.is_constant(in[1]) || module_.is(in[1], GlobalKind::Undef);
    if (!known || in.size() != 3 || !type.is(TypeKind::Matrix)) return {};
    ValueVector parts;
    for (u32 i = 0; i < type.count; ++i)
      parts.push_back(i == in[2].index() ? in[0] : builder_.extract(in[1], i));
    return builder_.emit(Op::CompositeConstruct, type_, parts, flags_);
  }

  // A construction from all the parts of one composite, in order, is that composite.
  Value construct(Values parts) {
    if (std::ranges::all_of(parts, [&](Value part) { return module_.is(part, GlobalKind::Undef); }))
      return module_.undef(type_);
    if (parts.size() != module_.types[type_].count) return {};
    Value whole;
    for (u32 i = 0; i < parts.size(); ++i) {
      const Inst* taken = builder_.made_by(parts[i], Op::CompositeExtract);
      if (taken == nullptr || taken->count != 2 || module_.number_of((*taken)[1]) != i ||
          (i != 0 && (*taken)[0] != whole))
        return {};
      whole = (*taken)[0];
    }
    return builder_.type_of(whole) == type_ ? whole : Value();
  }

 private:
  Type type_of(Value value) const { return module_.types[builder_.type_of(value)]; }

  // An extract from a load of a read-only struct or array becomes a load of just that part.
  Value load_part(Value whole, u32 index) {
    const Inst* load = builder_.made_by(whole, Op::Load);
    if (load == nullptr || load->count != 1 || !type_of(whole).is_aggregate() ||
        type_of(whole).has(holds::kDescriptor) || !is_pure(module_, builder_.function(), *load))
      return {};
    return builder_.load(builder_.access_chain((*load)[0], {module_.int32(index)}));
  }

  Builder& builder_;
  Module& module_;
  TypeId type_;
  u16 flags_;
};

}  // namespace

Value simplify_composite(Builder& builder, Op op, TypeId type, Values operands, u16 flags) {
  Composites composites(builder, type, flags);
  return op == Op::CompositeExtract  ? composites.extract(operands[0], operands.subspan(1))
         : op == Op::CompositeInsert ? composites.insert(operands)
                                     : composites.construct(operands);
}

}  // namespace shale::ir
