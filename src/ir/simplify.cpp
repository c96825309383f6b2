// The simplifications that depend on types or on memory, which a rule in rule_table.cpp cannot
// express.
#include "ir/simplify.h"

#include <algorithm>
#include <span>

#include "ir/builder.h"
#include "ir/fold.h"
#include "ir/properties.h"
#include "ir/rules.h"

namespace shale::ir {
namespace {

// These operations accept signed and unsigned operands alike, so a cast between the two is
// needless.
bool ignores_operand_signs(Op op) {
  return op == Op::IAdd || op == Op::ISub || op == Op::IMul || op == Op::ConvertSToF ||
         op == Op::ConvertUToF || op == Op::AccessChain ||
         (op >= Op::IEqual && op <= Op::SLessThanEqual) ||
         (op >= Op::ShiftRightLogical && op <= Op::Not);
}

class Simplifier {
 public:
  Simplifier(Builder& builder, TypeId type, u16 flags)
      : builder_(builder), module_(builder.module()), type_(type), flags_(flags) {}

  Value run(Op op, Values in) {
    switch (op) {
      case Op::CompositeExtract:
      case Op::CompositeInsert:
      case Op::CompositeConstruct:
      case Op::VectorShuffle:
        if (op == Op::VectorShuffle &&
            (vector_size(type_) == 0 || !is_short_vector(in[0]) || !is_short_vector(in[1])))
          return {};
        return op != Op::CompositeExtract && module_.types[type_].is(TypeKind::Vector)
                   ? simplify_vector(builder_, op, type_, in, flags_)
                   : simplify_composite(builder_, op, type_, in, flags_);
      case Op::VectorExtractDynamic:
        return indexes(in[1], in[0]) ? builder_.extract(in[0], index_of(in[1])) : Value();
      case Op::VectorInsertDynamic:
        return indexes(in[2], in[0])
                   ? emit(Op::CompositeInsert, {in[1], in[0], Value::literal(index_of(in[2]))})
                   : Value();
      case Op::Load: return in.size() == 1 ? load(in[0]) : Value();
      case Op::Select: return select(builder_.decided(in[0]), in[1], in[2]);
      case Op::CopyObject: {
        const Inst* inner = builder_.made_by(in[0], op);
        return (flags_ & flag::kNonUniform) == 0 ||
                       (inner != nullptr && inner->has(flag::kNonUniform))
                   ? in[0]
                   : Value();
      }
      case Op::Bitcast: return bitcast(in[0]);
      case Op::FConvert:
      case Op::SConvert:
      case Op::UConvert: return convert(op, in[0]);
      case Op::VectorTimesScalar: return scale(in[0], in[1]);
      default: return arithmetic(op, in);
    }
  }

 private:
  Value emit(Op op, Values operands) { return builder_.emit(op, type_, operands, flags_); }
  Type type_of(Value value) const { return module_.types[builder_.type_of(value)]; }
  bool is_short_vector(Value value) const { return vector_size(builder_.type_of(value)) != 0; }
  u32 index_of(Value constant) const { return static_cast<u32>(module_[constant].bits); }
  bool indexes(Value index, Value vector) const {
    return module_.is(index, GlobalKind::Scalar) && module_[index].bits < type_of(vector).count;
  }
  bool is_all(Value bools, bool truth) const {
    return splat_bits(module_, bools) == (truth ? 1 : 0);
  }

  Value arithmetic(Op op, Values in) {
    if (builder_.settings().for_size && ignores_operand_signs(op)) {
      if (const Value direct = without_sign_casts(op, in)) return direct;
    }
    const std::span<const rules::Rule> candidates = rules::rooted_at(op);
    if (candidates.empty() || vector_size(type_) == 0 ||
        (module_.floats_with_modes != 0 && type_of(in[0]).has(module_.floats_with_modes)) ||
        (in[0].is_global() &&
         std::ranges::all_of(in, [&](Value operand) { return module_.is_constant(operand); })))
      return {};
    if (const Value simpler = rules::apply(candidates, builder_, type_, in, flags_)) return simpler;
    for (u32 side = 0; op == Op::FMul && side < 2; ++side) {
      const Inst* splat = builder_.made_by(in[side], Op::CompositeConstruct);
      if (splat != nullptr && splat->count == module_.types[type_].count &&
          std::ranges::count(splat->operands(), (*splat)[0]) == splat->count)
        return emit(Op::VectorTimesScalar, {in[1 - side], (*splat)[0]});
    }
    return {};
  }

  Value without_sign_casts(Op op, Values in) {
    ValueVector operands(in);
    for (Value& operand : operands) {
      const Inst* cast = builder_.made_by(operand, Op::Bitcast);
      if (cast != nullptr && is_integer(type_of(operand).scalar) &&
          is_integer(type_of((*cast)[0]).scalar) &&
          type_of(operand).count == type_of((*cast)[0]).count)
        operand = (*cast)[0];
    }
    return std::ranges::equal(operands, in) ? Value() : emit(op, operands);
  }

  // A vector times a constant becomes an FMul, so that the rules for FMul apply.
  Value scale(Value vector, Value factor) {
    return module_.is_constant(factor) ? emit(Op::FMul, {vector, builder_.splat(type_, factor)})
                                       : Value();
  }

  Value bitcast(Value value) {
    if (builder_.type_of(value) == type_) return value;
    const Inst* inner = builder_.made_by(value, Op::Bitcast);
    if (inner == nullptr) return {};
    const Value first = (*inner)[0];
    const bool has_numbers = type_of(first).is_numbers() && module_.types[type_].is_numbers();
    return builder_.type_of(first) == type_ ? first
           : has_numbers                    ? emit(Op::Bitcast, {first})
                                            : Value();
  }

  // Widening is exact, so a conversion of a widened value can start from the narrow one.
  Value convert(Op op, Value value) {
    const Inst* inner = builder_.made_by(value, op);
    if (inner == nullptr || inner->flags != 0) return {};
    const Value first = (*inner)[0];
    const Type narrow = type_of(first);
    if (!narrow.is_scalar_or_vector() || is_storage_float(narrow.scalar) ||
        module_.floats_with_modes != 0 ||
        bit_width(narrow.scalar) > bit_width(type_of(value).scalar))
      return {};
    if (builder_.type_of(first) == type_) return first;
    return op != Op::FConvert && bit_width(narrow.scalar) != bit_width(module_.types[type_].scalar)
               ? emit(op, {first})
               : Value();
  }

  Value select(Value condition, Value yes, Value no) {
    if (yes == no || is_all(condition, true) || module_.is(no, GlobalKind::Undef)) return yes;
    if (is_all(condition, false) || module_.is(yes, GlobalKind::Undef)) return no;
    if (const Inst* negated = builder_.made_by(condition, Op::LogicalNot))
      return emit(Op::Select, {(*negated)[0], no, yes});
    if (const Inst* inner = builder_.made_by(yes, Op::Select);
        inner != nullptr && (*inner)[0] == condition)
      return emit(Op::Select, {condition, (*inner)[1], no});
    if (const Inst* inner = builder_.made_by(no, Op::Select);
        inner != nullptr && (*inner)[0] == condition)
      return emit(Op::Select, {condition, yes, (*inner)[2]});
    if (type_ != builder_.type_of(condition)) return {};
    if (is_all(no, false) || no == condition) return emit(Op::LogicalAnd, {condition, yes});
    if (is_all(yes, true) || yes == condition) return emit(Op::LogicalOr, {condition, no});
    return is_all(yes, false) && is_all(no, true) ? emit(Op::LogicalNot, {condition}) : Value();
  }

  Value load(Value pointer) {
    const Function& function = builder_.function();
    const Values path = path_of(function, pointer);
    Value value = constant_table(module_, function, pointer);
    if (!value) return path.empty() ? Value() : load_whole_vector(root_of(function, pointer), path);
    for (const Value index : path) {
      if (!module_.is(index, GlobalKind::Scalar)) return {};
      value = constant_part(module_, value, module_[index].bits);
    }
    return value;
  }

  // Turns a load of one component into a load of the whole vector and an extract, so that all reads
  // of the vector share one load. opt::narrow_loads undoes this if only one component is used.
  Value load_whole_vector(Value root, Values path) {
    const Type loaded = module_.types[type_], pointer = type_of(root);
    if (!loaded.is(TypeKind::Scalar) || bit_width(loaded.scalar) != 32 ||
        !module_.is(path.back(), GlobalKind::Scalar))
      return {};
    const Values to_vector = path.first(path.size() - 1);
    TypeId whole = pointer.element;
    LayoutId layout = pointer.layout();
    for (const Value index : to_vector) {
      if (module_.layouts[layout].row_major) return {};
      const u32 member = module_.types[whole].is(TypeKind::Struct) ? index_of(index) : 0;
      whole = module_.types.part(whole, member);
      layout = module_.layouts.part(layout, member);
    }
    if (!module_.types[whole].is(TypeKind::Vector) || module_.layouts[layout].is_spread ||
        module_[path.back()].bits >= module_.types[whole].count)
      return {};
    const u32 component = index_of(path.back());
    return emit(
        Op::CompositeExtract,
        {builder_.load(builder_.access_chain(root, to_vector), flags_), Value::literal(component)});
  }

  Builder& builder_;
  Module& module_;
  TypeId type_;
  u16 flags_;
};

// Turns an operation on specialization constants into an OpSpecConstantOp, which the driver
// evaluates once when it builds the pipeline. A division needs a constant divisor, because a branch
// may be guarding against zero.
Value as_specialization_constant(Module& module, Op op, TypeId id, Values operands) {
  const auto is_word = [&](TypeId type) { return type == kInt || type == kUint || type == kBool; };
  bool is_specialized = false;
  for (const Value operand : operands) {
    if (!module.is_constant_or_specialized(operand) || !is_word(module[operand].type)) return {};
    is_specialized = is_specialized || !module.is_constant(operand);
  }
  const bool divides = op >= Op::UDiv && op <= Op::FMod;
  const bool is_safe =
      !divides || (module.is_constant(operands[1]) && module.integer_of(operands[1]) > 0);
  return is_specialized && is_safe && is_word(id) ? fold_specialized(module, op, id, operands)
                                                  : Value();
}

}  // namespace

Value simplify(Builder& builder, Op op, TypeId type, Values operands, u16 flags) {
  Module& module = builder.module();
  if (op == Op::Undef) return module.undef(type);
  if (operands.empty() || (op == Op::AccessChain && !builder.settings().for_size) ||
      (flags & (flag::kSaturate | flag::kDecorated)) != 0)
    return {};
  const bool may_fold =
      operands[0].is_global() && !operands.back().is_local() && op != Op::AccessChain;
  if (may_fold) {
    if ((flags & flag::kNonUniform) != 0 && builder.settings().keeps_marked_constants) return {};
    if (const Value constant = fold_constants(module, op, type, operands)) return constant;
  }
  const Value simpler = Simplifier(builder, type, flags).run(op, operands);
  return simpler || !may_fold ? simpler : as_specialization_constant(module, op, type, operands);
}

}  // namespace shale::ir
