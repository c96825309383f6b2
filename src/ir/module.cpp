#include "ir/module.h"

#include <algorithm>
#include <cmath>

#include "ir/rearrange.h"

namespace shale::ir {

const Decoration* Declaration::find(spv::Decoration kind) const {
  const auto found = std::find_if(decorations.begin(), decorations.end(),
                                  [&](const Decoration& d) { return d.kind == kind; });
  return found == decorations.end() ? nullptr : &*found;
}

// NOLINTNEXTLINE(bugprone-copy-constructor-init): a Function is copied only by `copy_of`
FunctionList::FunctionList(const FunctionList& other) : std::deque<Function>() {
  for (const Function& function : other) push_back(copy_of(function));
}

Module::Module() { reserve_globals(128); }
Module::Module(const Module&) = default;
Module Module::copy() const { return *this; }

void Module::reserve_globals(u32 count) {
  index_.reserve(count);
  globals_.reserve(count);
  constant_classes_.reserve(count);
}

Value Module::intern_scalar(TypeId type, u64 bits) {
  return recent_scalars_[recent_slot(type, bits)] =
             intern({GlobalKind::Scalar, Op::Nop, type, 0, {}, bits});
}

u8 Module::classify_constant(const Global& global) const {
  if (global.kind > GlobalKind::Null) return 0;
  if (global.kind != GlobalKind::Scalar) {
    u8 shared = vector_size(global.type) != 0 ? 0xFF : 0;
    for (const Value part : global.operands().first(std::min(global.count, 4U)))
      shared &= constant_classes(part);
    return shared | ConstantClass::kAny;
  }
  const Scalar scalar = types[global.type].scalar;
  const u64 bits = global.bits;
  if (!is_float(scalar))
    return ConstantClass::kAny | (bits == 0 ? ConstantClass::kZero : 0) |
           (bits == 1 ? ConstantClass::kOne : 0) |
           (bits == truncate_bits(~u64{0}, scalar) ? ConstantClass::kMinusOne : 0);
  const double real = decode_float(bits, scalar);
  return ConstantClass::kAny | (bits == 0    ? ConstantClass::kZero
                                : real == 1  ? ConstantClass::kOne
                                : real == -1 ? ConstantClass::kMinusOne
                                             : ConstantClass::kOtherFloat);
}

Value Module::intern(Global global) {
  u64 hash =
      hash_mix(hash_mix(0, pair_key(raw(global.type), raw(global.kind) << 16 | raw(global.op))),
               global.bits);
  for (const Value operand : global.operands()) hash = hash_mix(hash, operand.bits());
  const u32 at = index_.find_or_add(hash, global_count(), [&](u32 i) {
    const Global& old = globals_[i];
    return old.kind == global.kind && old.type == global.type && old.bits == global.bits &&
           old.op == global.op && old.unspecialized == global.unspecialized &&
           std::ranges::equal(old.operands(), global.operands());
  });
  if (at == global_count()) {
    global.first_operand = keep(global.operands()).data();
    globals_.push_back(global);
    constant_classes_.push_back(classify_constant(global));
  }
  return Value::global(at);
}

Value Module::composite(TypeId type, Values parts) {
  const bool has_doubles =
      std::ranges::any_of(parts, [&](Value part) { return (*this)[part].op == Op::FConvert; });
  return intern({GlobalKind::Composite,
                 has_doubles ? Op::FConvert : Op::Nop,
                 type,
                 size32(parts),
                 {},
                 0,
                 parts.data()});
}

// A value that overflows or underflows a float is rounded at once, as it would be at run time.
Value Module::float_near(double value) {
  const u64 bits = encode_float(value, Scalar::F32);
  const auto single = static_cast<float>(decode_float(bits, Scalar::F32));
  if (single == value || !std::isnormal(single)) return scalar(Scalar::F32, bits);
  return intern({GlobalKind::Scalar, Op::FConvert, kFloat, 0,
                 scalar(Scalar::F64, encode_float(value, Scalar::F64)), bits});
}

Value Module::without_doubles(Value constant) {
  const Global global = (*this)[constant];
  if (global.kind == GlobalKind::Scalar) return scalar(Scalar::F32, global.bits);
  ValueVector parts;
  for (const Value part : global.operands()) parts.push_back(rounded(part));
  return composite(global.type, parts);
}

Value Module::number(TypeId id, i32 value) {
  const Type type = types[id];
  if (!type.is(TypeKind::Scalar))
    return composite(id, ValueVector(std::max(type.count, 1U), number(type.element, value)));
  return scalar(type.scalar,
                is_float(type.scalar) ? encode_float(value, type.scalar) : static_cast<u64>(value));
}

Value Module::zero(TypeId type) {
  return types[type].is_numbers() ? number(type, 0)
                                  : intern({GlobalKind::Null, Op::Nop, type, 0, {}});
}

Value Module::string(std::string_view text) {
  const u32 at = string_index_.find_or_add(std::hash<std::string_view>()(text), size32(strings_),
                                           [&](u32 i) { return strings_[i] == text; });
  if (at == strings_.size()) strings_.push_back(arena_.copy_text(text));
  return intern({GlobalKind::String, Op::Nop, TypeId::String, 0, {}, at});
}

i64 Module::integer_of(Value constant) const {
  const Global& global = (*this)[constant];
  const Scalar scalar = types[global.type].scalar;
  return is_signed(scalar) ? sign_extend(global.bits, scalar) : static_cast<i64>(global.bits);
}

TypeId Module::array_type(TypeId element, Value length) {
  const Value known = unspecialized(length);
  const u32 count = known ? static_cast<u32>(integer_of(known)) : 1;
  return is_constant(length) ? array_type(element, count)
                             : types.array(element, length, count, true);
}

Declaration& Module::declare(GlobalKind kind, TypeId type, Value unspecialized,
                             std::string_view name) {
  globals_.push_back({kind, Op::Nop, type, 0, unspecialized, declarations.size()});
  constant_classes_.push_back(0);
  Declaration& declaration = declarations.emplace_back();
  declaration.value = Value::global(global_count() - 1);
  declaration.name = name;
  return declaration;
}

Declaration& Module::add_variable(TypeId pointer_type, std::string_view name) {
  return declare(GlobalKind::Variable, pointer_type, {}, name);
}

Declaration& Module::add_spec_constant(Value default_value, std::string_view name) {
  return declare(GlobalKind::SpecScalar, (*this)[default_value].type, default_value, name);
}

}  // namespace shale::ir
