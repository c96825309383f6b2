#include "front/hlsl/builtins/emitter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "front/lower/numbers.h"
#include "ir/fold.h"

namespace shale::hlsl {

using ir::TypeId;
using ir::TypeKind;

Emitter::Emitter(const Options& chosen, ir::Builder& target, const tree::Expr& node,
                 Lowering* shader)
    : options(chosen), builder(target), module(target.module()), expr(node), lowering_(shader) {}

Value IntrinsicLowerer::read(ir::Builder& builder, const tree::Expr& expr, Values operands) {
  Emitter emitter(options_, builder, expr, lowering_);
  return emitter.row().lower(emitter, operands);
}

Value IntrinsicLowerer::write(ir::Builder& builder, const tree::Expr& expr, Values operands,
                              Value value) {
  Emitter emitter(options_, builder, expr, lowering_);
  return emitter.row().assign(emitter, operands, value);
}

Value Emitter::read_view(const tree::Expr& view, Value viewed) {
  return IntrinsicLowerer(options, lowering_).read(builder, view, {viewed});
}

Value Emitter::write_view(const tree::Expr& view, Value viewed, Value value) {
  return IntrinsicLowerer(options, lowering_).write(builder, view, {viewed}, value);
}

const Type* Emitter::vector_type(Base base, u32 size) {
  static constexpr auto kVectors = [] {
    std::array<Type, std::size(kBases) * 4> all{};
    for (u32 i = 0; i < all.size(); ++i) {
      all[i].base = Base{static_cast<u8>(i / 4)};
      all[i].columns = static_cast<u8>(i % 4 + 1);
      all[i].kind = all[i].columns == 1 ? Kind::Scalar : Kind::Vector;
      all[i].ir = ir::numeric_type(scalar_of(all[i].base), all[i].columns);
    }
    return all;
  }();
  return &kVectors[raw(base) * 4U + size - 1];
}

Value Emitter::op(Op code, TypeId type, Values operands) {
  if (traits(code).effect == Effect::Pure) {
    const bool is_required = builder.mode() == ir::Builder::Mode::ConstantExpression;
    if (const Value constant = ir::fold_constants(
            module, code, type, operands, is_required ? ir::Folding::Default : ir::Folding::Exact))
      return constant;
  }
  const bool is_relaxed = relaxed && bit_width(module.types[type].scalar) == 32;
  return builder.emit(code, type, operands, is_relaxed ? ir::flag::kRelaxed : 0);
}

void Emitter::leave_if(Value condition, Op code, Values operands) {
  only_if(condition, [&] {
    ir::is_terminator(code) ? builder.terminate(code, operands) : effect(code, operands);
  });
}

// Under the Vulkan memory model, the Device scope would need the vulkanMemoryModelDeviceScope
// feature.
Value Emitter::device_scope() {
  return uint(raw(module.vulkan_memory_model ? spv::Scope::QueueFamily : spv::Scope::Device));
}

Value Emitter::barrier_semantics(u32 memory) {
  using enum spv::MemorySemantics;
  if (memory == 0) return uint(0);
  return uint(memory | raw(AcquireRelease) |
              (module.vulkan_memory_model ? raw(MakeAvailable) | raw(MakeVisible) : 0));
}

Value Emitter::number(TypeId type, double value) {
  const Scalar scalar = module.types[type].scalar;
  return splat(type,
               module.scalar(scalar, is_float(scalar) ? encode_float(value, scalar)
                                                      : static_cast<u64>(static_cast<i64>(value))));
}

Value Emitter::splat(TypeId id, Value scalar) {
  const ir::Type type = module.types[id];
  return type.is(TypeKind::Scalar)
             ? scalar
             : compose(id, ValueVector(type.count, splat(type.element, scalar)));
}

Value Emitter::part(Value whole, u32 index) {
  const Value constant = ir::constant_part(module, whole, index);
  return constant ? constant : builder.extract(whole, index);
}

Value Emitter::components(Value vector, u32 first, u32 count) {
  const ir::Type type = shape_of(vector);
  if (count == type.count) return vector;
  if (count == 1) return part(vector, first);
  ValueVector operands{vector, vector};
  for (u32 i = 0; i < count; ++i) operands.push_back(Value::literal(first + i));
  return op(Op::VectorShuffle, ir::numeric_type(type.scalar, count), operands);
}

Value Emitter::compose(TypeId type, Values parts) {
  if (parts.empty()) return module.zero(type);
  return parts.size() == 1 && type_of(parts[0]) == type ? parts[0]
                                                        : op(Op::CompositeConstruct, type, parts);
}

Value convert_constant(ir::Module& module, Value constant, Scalar to) {
  const Scalar from = module.types[module[constant].type].scalar;
  const u64 bits = module[constant].bits;
  if (!is_float(from)) {
    const i64 whole = module.integer_of(constant);
    if (!is_float(to))
      return module.scalar(to, to == Scalar::Bool ? u64{whole != 0} : static_cast<u64>(whole));
    // Rounds once: going through a double would round a 64-bit integer twice.
    const auto nearest = [&](auto integer) {
      return to == Scalar::F32 ? double{static_cast<float>(integer)} : static_cast<double>(integer);
    };
    return module.scalar(to, encode_float(is_signed(from) ? nearest(whole) : nearest(bits), to));
  }
  const double real = decode_float(bits, from);
  if (is_float(to)) return module.scalar(to, encode_float(real, to));
  if (to == Scalar::Bool) return module.boolean(real != 0);
  const u32 magnitude = bit_width(to) - (is_signed(to) ? 1 : 0);
  const double bound = std::ldexp(1.0, static_cast<int>(magnitude));
  const u64 largest = ~u64{0} >> (64 - magnitude);
  if (real >= bound) return module.scalar(to, largest);
  if (real >= 0) return module.scalar(to, static_cast<u64>(real));
  if (std::isnan(real) || !is_signed(to)) return module.scalar(to, 0);
  return module.scalar(to, real <= -bound ? ~largest : static_cast<u64>(static_cast<i64>(real)));
}

Op instruction_for(Op op, Scalar scalar) {
  // For floats, signed integers and unsigned integers.
  static constexpr Op kVariants[][3] = {
      {Op::FAdd, Op::IAdd, Op::IAdd},
      {Op::FMul, Op::IMul, Op::IMul},
      {Op::GlslNMin, Op::GlslSMin, Op::GlslUMin},
      {Op::GlslNMax, Op::GlslSMax, Op::GlslUMax},
      {Op::GlslFMin, Op::GlslSMin, Op::GlslUMin},
      {Op::GlslFMax, Op::GlslSMax, Op::GlslUMax},
      {Op::GlslFAbs, Op::GlslSAbs, Op::CopyObject},
      {Op::GroupNonUniformFAdd, Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd},
      {Op::GroupNonUniformFMul, Op::GroupNonUniformIMul, Op::GroupNonUniformIMul},
      {Op::GroupNonUniformFMin, Op::GroupNonUniformSMin, Op::GroupNonUniformUMin},
      {Op::GroupNonUniformFMax, Op::GroupNonUniformSMax, Op::GroupNonUniformUMax},
      {Op::AtomicFAddEXT, Op::AtomicIAdd, Op::AtomicIAdd},
      {Op::AtomicFMinEXT, Op::AtomicSMin, Op::AtomicUMin},
      {Op::AtomicFMaxEXT, Op::AtomicSMax, Op::AtomicUMax}};
  if (is_float(scalar)) return op;
  for (const auto& variants : kVariants) {
    if (variants[0] == op) return variants[is_signed(scalar) ? 1 : 2];
  }
  return op;
}

Value Emitter::convert(Value value, TypeId id) {
  if (type_of(value) == id) return value;
  const ir::Type type = module.types[id];
  const bool is_constant = module.is_constant(value);
  if (type.is(TypeKind::Scalar) && is_constant) return convert_constant(module, value, type.scalar);
  if (type.is_scalar_or_vector() && !is_constant) return lower::convert(builder, value, id);
  ValueVector parts;
  for (u32 i = 0; i < type.count; ++i) parts.push_back(convert(part(value, i), type.element));
  return compose(id, parts);
}

ValueVector Emitter::row_of(Values operands, u32 row) {
  ValueVector rows;
  for (const Value operand : operands)
    rows.push_back(shape_of(operand).is_scalar_or_vector() ? operand : part(operand, row));
  return rows;
}

Value Emitter::numbers(const Type* type, Values scalars) {
  if (!type->has_rows()) return compose(type->ir, scalars);
  ValueVector rows;
  for (size_t i = 0; i < type->rows; ++i)
    rows.push_back(
        compose(module.types[type->ir].element, scalars.subspan(i * type->columns, type->columns)));
  return compose(type->ir, rows);
}

Value Emitter::read_field(Value whole, const Field& field) {
  const Value member = part(whole, field.member);
  return field.bits == 0 ? member : read_bits(member, field);
}

// Vulkan has the bit-field instructions only for 32 bits, so other widths use shifts.
Value Emitter::read_bits(Value word, const Field& field) {
  const Scalar scalar = shape_of(word).scalar;
  if (scalar == Scalar::Bool) return word;
  const bool extends_sign =
      is_signed(scalar) && !(field.type->is(Kind::Enum) && field.type->record->is_never_negative);
  if (bit_width(scalar) == 32)
    return op(extends_sign ? Op::BitFieldSExtract : Op::BitFieldUExtract,
              {word, uint(field.first_bit), uint(field.bits)});
  const u32 spare = bit_width(scalar) - field.bits;
  return op(extends_sign ? Op::ShiftRightArithmetic : Op::ShiftRightLogical,
            {op(Op::ShiftLeftLogical, {word, uint(spare - field.first_bit)}), uint(spare)});
}

Value Emitter::write_bits(Value word, const Field& field, Value value) {
  const Scalar scalar = shape_of(word).scalar;
  if (scalar == Scalar::Bool) return value;
  if (bit_width(scalar) == 32)
    return op(Op::BitFieldInsert, {word, value, uint(field.first_bit), uint(field.bits)});
  const u64 mask = ~u64{0} >> (64 - field.bits) << field.first_bit;
  const Value moved = op(Op::ShiftLeftLogical, {value, uint(field.first_bit)});
  return op(Op::BitwiseOr, {op(Op::BitwiseAnd, {word, module.scalar(scalar, ~mask)}),
                            op(Op::BitwiseAnd, {moved, module.scalar(scalar, mask)})});
}

Value Emitter::structure(const Type* type, Values fields) {
  ValueVector members;
  for (u32 i = 0; i < fields.size(); ++i) {
    const Field& field = type->record->fields[i];
    if (field.member == members.size())
      members.push_back(field.bits == 0 ? fields[i] : module.zero(field.type->ir));
    if (field.bits != 0) members.back() = write_bits(members.back(), field, fields[i]);
  }
  return compose(type->ir, members);
}

// Flattens pieces into the leaves of another type, as `float4 v[2] = {float3(...), 1, other}` does.
// A piece is split only if it is larger than the next part of the result, so `other` stays whole.
class Emitter::Refiller {
 public:
  Refiller(Emitter& emitter, List<Piece> pieces, bool repeats)
      : e_(emitter), waiting_(pieces.rbegin(), pieces.rend()), repeats_(repeats) {}

  Value take(const Type* type) {
    const u64 wanted = leaf_count(type);
    if (wanted == 0) return e_.module.zero(type->ir);
    if (repeats_ && !type->is_aggregate())
      return e_.splat(type->ir,
                      e_.convert(waiting_[0].value, ir::numeric_type(scalar_of(type->base))));
    if (repeats_ && type->is(Kind::Array))
      return e_.compose(type->ir, ValueVector(type->length(), take(type->element)));
    while (!repeats_) {
      const Piece next = waiting_.back();
      const bool is_alike =
          next.type->is_arithmetic() && type->is_arithmetic() &&
          next.type->size() == type->size() &&
          (next.type->rows == type->rows || !(type->has_rows() || next.type->has_rows()));
      if (is_alike || (!type->is_numeric() && next.type->plain == type->plain)) {
        waiting_.pop_back();
        return e_.convert(next.value, type->ir);
      }
      const u64 offered = leaf_count(next.type);
      if (offered != 0 && offered <= wanted && (type->is_aggregate() || wanted > 1)) break;
      split();
    }
    ValueVector parts;
    if (type->is(Kind::Struct)) {
      for (const Field& field : type->record->fields) parts.push_back(take(field.type));
      return e_.structure(type, parts);
    }
    const auto [part, count] = parts_of(type);
    for (u32 i = 0; i < count; ++i) parts.push_back(take(part));
    return e_.compose(type->ir, parts);
  }

 private:
  static std::pair<const Type*, u32> parts_of(const Type* type) {
    if (type->is(Kind::Array)) return {type->element, type->length()};
    if (type->has_rows()) return {vector_type(type->base, type->columns), type->rows};
    return {vector_type(type->base, 1), type->size()};
  }

  void split() {
    const Piece whole = waiting_.back();
    waiting_.pop_back();
    const auto before = static_cast<std::ptrdiff_t>(waiting_.size());
    if (whole.type->is(Kind::Struct)) {
      for (const Field& field : whole.type->record->fields)
        waiting_.push_back({e_.read_field(whole.value, field), field.type});
    } else {
      const auto [part, count] = parts_of(whole.type);
      for (u32 i = 0; i < count; ++i) waiting_.push_back({e_.part(whole.value, i), part});
    }
    std::reverse(waiting_.begin() + before, waiting_.end());
  }

  Emitter& e_;
  std::vector<Piece> waiting_;  // in reverse order, so the next piece is at the back
  bool repeats_;
};

Value Emitter::refill(const Type* type, List<Piece> pieces, bool repeats) {
  return Refiller(*this, pieces, repeats).take(type);
}

}  // namespace shale::hlsl
