#include "front/hlsl/check/records.h"

#include <algorithm>
#include <utility>

namespace shale::hlsl {

Record& declare_struct(Types& types, SymbolTable& symbols, Name name, Loc loc, bool defines) {
  const Symbol* old = symbols.find_own(symbols.current(), name);
  if (old != nullptr && old->is == Symbol::Is::Type && old->type->is(Kind::Struct)) {
    Record& earlier = *old->type->record;
    if (!defines || !(earlier.is_complete || earlier.is_being_defined)) return earlier;
  }
  Record& record = symbols.open_scope_of(
      types.add_record(name == Name::None ? kAnonymous : symbols.text(name), Kind::Struct));
  symbols.declare_type(symbols.current(), name, loc, record.type);
  return record;
}

void add_base(Reporter& reporter, SymbolTable& symbols, Record& record, const Type* base, Loc loc,
              bool is_dependent) {
  if (!base->is(Kind::Struct) || !base->record->is_complete)
    reporter.fail(loc, "a base must be a struct that is already defined, and '{}' is not",
                  name_of(base));
  Scope* members = base->record->scope;
  symbols.import(record.scope, members, is_dependent);
  // C++'s injected class name: the derived struct can name its base without qualifiers.
  if (const Name name = symbols.intern(base->record->name);
      symbols.find_own(members, name) == nullptr)
    symbols.declare_type(members, name, loc, base);
  if (base->record->is_interface) return;
  if (record.base != nullptr)
    reporter.fail(loc, "a struct may have only one base that is not an interface");
  record.base = base;
  Field& field = record.fields.emplace_back();
  field.loc = loc;
  field.type = base;
}

void add_field(ExprFactory& exprs, SymbolTable& symbols, Record& record, const Declared& declared,
               const TypedExpr& width) {
  const Type* type = declared.type;
  if (declared.has(modifier::kUniform | modifier::kExtern | modifier::kGroupShared | modifier::kIn |
                   modifier::kOut))
    exprs.fail(declared.loc, "a field cannot be uniform, extern, groupshared, in or out");
  if (type->is_unsized() || type->is(Kind::String))
    exprs.fail(declared.loc, "a field cannot be '{}', which has no size", name_of(type));
  Field field{declared};
  field.starts_member = std::exchange(record.after_zero_width_field, false);
  if (width.node != nullptr) {
    const u32 bits = exprs.unsigned_value(width, "the width of a bit-field");
    if (exprs.options.version < 2021)
      exprs.fail({width.loc, DiagnosticId::NeedsExtension}, "HLSL has bit-fields only since 2021");
    if (!type->is_arithmetic() || type->is(Kind::Vector) || type->is(Kind::Matrix) ||
        is_float(type->base))
      exprs.fail(declared.loc, "a bit-field must be an integer, not '{}'", name_of(type));
    record.after_zero_width_field = bits == 0 && declared.name == Name::None;
    if (record.after_zero_width_field) return;
    if (bits == 0 || bits > (type->base == Base::Bool ? 32U : bit_width(scalar_of(type->base))))
      exprs.fail(width.loc, "a bit-field of '{}' cannot have {} bits", name_of(type), bits);
    field.bits = type->base == Base::Bool ? u8{0} : static_cast<u8>(bits);
  }
  Symbol* symbol = symbols.declare(record.scope, field.name, field.loc, Symbol::Is::Field);
  symbol->type = record.type;
  symbol->field = size32(record.fields);
  constexpr size_t kUsualFields = 8;
  record.fields.reserve(kUsualFields);
  record.fields.push_back(field);
}

void add_anonymous_member(SymbolTable& symbols, Record& record, const Declared& declared) {
  const auto declare_fields = [&](const auto& self, const Record& inner) -> void {
    for (u32 i = 0; i < inner.fields.size(); ++i) {
      const Field& field = inner.fields[i];
      if (field.name == Name::None && field.type->is(Kind::Struct)) self(self, *field.type->record);
      Symbol* symbol = symbols.declare(record.scope, field.name, field.loc, Symbol::Is::Field);
      symbol->type = inner.type;
      symbol->field = i;
    }
  };
  declare_fields(declare_fields, *declared.type->record);
  record.fields.push_back({declared});
}

void complete_struct(ExprFactory& exprs, Record& record) {
  ir::Module& module = exprs.module;
  std::vector<ir::Member>& members = module.types.struct_of(record.type->ir).members;
  members.clear();
  members.reserve(record.fields.size());
  record.leaves = 0;
  const Field* before = nullptr;
  for (Field& field : record.fields) {
    // A bit-field is packed into the previous bit-field's member if both have the same type and
    // there is room.
    const bool packs = field.bits != 0 && !field.starts_member && before != nullptr &&
                       before->bits != 0 && before->type->ir == field.type->ir &&
                       before->first_bit + before->bits + field.bits <=
                           static_cast<int>(bit_width(scalar_of(field.type->base)));
    const Type* leaf = field.type->without_arrays();
    if (packs) {
      field.first_bit = static_cast<u8>(before->first_bit + before->bits);
    } else {
      members.push_back({exprs.text(field.name), field.type->ir, 0, {}});
      if (leaf->is_numeric() && is_min_precision(leaf->base))
        members.back().decorations.push_back({spv::Decoration::RelaxedPrecision, {}});
    }
    field.member = size32(members) - 1;
    before = &field;
    if (field.bits != 0 || (leaf->is(Kind::Struct) && leaf->record->has_bit_fields))
      record.has_bit_fields = true;
    if (leaf->is(Kind::Struct) && leaf->record->has_methods) record.has_methods = true;
    if (field.has(modifier::kPrecise) ||
        (leaf->is(Kind::Struct) && leaf->record->has_precise_fields))
      record.has_precise_fields = true;
    record.leaves += leaf_count(field.type);
    for (const Type* type : leaf->is(Kind::Struct) ? TypeList(leaf->record->leaf_types)
                                                   : TypeList(std::span(&leaf, 1))) {
      if (std::ranges::count(record.leaf_types, type) == 0) record.leaf_types.push_back(type);
    }
  }
  module.types.complete_struct(record.type->ir);
  record.is_complete = true;
  const ir::Type made = module.types[record.type->ir];
  if (made.count > limits::kStructMembers || made.depth > limits::kTypeDepth) {
    exprs.diagnostics.fatal({record.fields.back().loc, DiagnosticId::Limit},
                            "a struct may have {} members and be {} deep", limits::kStructMembers,
                            limits::kTypeDepth);
  }
}

Record& declare_enum(ExprFactory& exprs, SymbolTable& symbols, Name name, Loc loc,
                     const Type* stated, bool is_scoped, bool defines) {
  const Type* integer = stated != nullptr ? stated : exprs.types.integer;
  if (!integer->is(Kind::Scalar) || is_float(integer->base))
    exprs.fail(loc, "an enum is made of integers, not of '{}'", name_of(integer));
  const Symbol* old = symbols.find_own(symbols.current(), name);
  const bool is_declared = old != nullptr && old->is == Symbol::Is::Type &&
                           old->type->is(Kind::Enum) && old->type->base == integer->base &&
                           !(old->type->record->is_complete && defines);
  Record& record =
      is_declared ? *old->type->record
                  : symbols.open_scope_of(exprs.types.add_record(
                        name == Name::None ? "enum" : exprs.text(name), Kind::Enum, integer->base));
  record.is_scoped = is_scoped;
  symbols.declare_type(symbols.current(), name, loc, record.type);
  return record;
}

EnumBuilder::EnumBuilder(ExprFactory& exprs, SymbolTable& symbols, Record& record,
                         bool has_stated_type)
    : exprs_(exprs), symbols_(symbols), record_(record) {
  record.is_complete = true;
  record.is_never_negative = !record.is_scoped && !has_stated_type;
}

void EnumBuilder::add(Name name, Loc loc, const TypedExpr& value) {
  if (value.node != nullptr) next_ = static_cast<u64>(exprs_.integer_value(value, "an enumerator"));
  const auto number = static_cast<i64>(next_++);
  if (number < 0) record_.is_never_negative = false;
  const TypedExpr constant = exprs_.integer(number, exprs_.types.scalar(record_.type->base), loc);
  enumerators_.push_back(symbols_.declare_value(record_.scope, name, constant));
  if (!record_.is_scoped) enumerators_.push_back(symbols_.declare_value(outer_, name, constant));
}

void EnumBuilder::finish() {
  for (Symbol* enumerator : enumerators_) enumerator->value.type = record_.type;
}

}  // namespace shale::hlsl
