#include "front/hlsl/check/declared_types.h"

#include <bit>

#include "front/hlsl/check/deduction.h"

namespace shale::hlsl {

const Type* with_qualifiers(Types& types, const Type* type, u32 modifiers) {
  if ((modifiers & modifier::kConst) != 0) type = types.with_const(type);
  return (modifiers & modifier::kReference) != 0 ? types.reference_to(type) : type;
}

u32 qualifiers_of(const Type* type) {
  if (type->is(Kind::Reference)) return modifier::kReference | qualifiers_of(type->element);
  return type->unqualified() != type ? modifier::kConst : 0;
}

const Type* with_modifiers(ExprFactory& exprs, const Type* type, u32 modifiers, Order default_order,
                           Loc loc) {
  using namespace modifier;
  const Type* leaf = type->without_arrays();
  if (type->is_dependent()) return type;
  if ((modifiers & kUnsigned) != 0) {
    const Base base = type->base;
    if (!type->is_numeric() || !is_integer(base) || base == Base::Min12Int ||
        base == Base::NativeMin12Int)
      exprs.fail(loc, "'{}' cannot be unsigned", name_of(type));
    if (is_signed(scalar_of(base))) type = exprs.types.with_base(type, unsigned_of(base));
  }
  if ((modifiers & kNormalized) != 0 && !(leaf->is_numeric() && is_float(leaf->base)))
    exprs.fail(loc, "unorm and snorm are for floats, not for '{}'", name_of(type));
  const u32 order = modifiers & (kRowMajor | kColumnMajor);
  if (order == 0)
    return leaf->is(Kind::Matrix) && leaf->order == Order::Default
               ? exprs.types.with_order(type, default_order)
               : type;
  if (!std::has_single_bit(order))
    exprs.fail(loc, "a matrix cannot be both row_major and column_major");
  if (!leaf->is(Kind::Matrix))
    exprs.fail(loc, "row_major and column_major are for matrices, not for '{}'", name_of(type));
  return exprs.types.with_order(type, order == kRowMajor ? Order::RowMajor : Order::ColumnMajor);
}

const Type* array_of(ExprFactory& exprs, const Type* element, const Type* length, Loc loc) {
  if (element->is_dependent() || length->is_dependent())
    return pattern_of(exprs.types, nullptr, nullptr, {element, length});
  if (element->is(Kind::Void) || element->is(Kind::String) || element->is_unsized() ||
      (element->is(Kind::Struct) && !element->record->is_complete))
    exprs.fail(loc, "an array cannot hold '{}', which has no size", name_of(element));
  if (exprs.module.types[element->ir].depth >= limits::kTypeDepth)
    exprs.fail({loc, DiagnosticId::Limit}, "a type may be {} deep", limits::kTypeDepth);
  return exprs.types.array(element, length->length());
}

void require_storable(ExprFactory& exprs, const Declared& declared) {
  const Type* type = declared.type;
  if (type->is(Kind::Void) || type->is(ObjectKind::Heap) || type->is(ObjectKind::HeapEntry) ||
      type->is(Kind::Constant) || type->is(Kind::Template))
    exprs.fail(declared.loc, "a variable cannot be '{}'", name_of(type));
  if (type->is(Kind::Struct) && (!type->record->is_complete || type->record->is_interface))
    exprs.fail(declared.loc, "a variable cannot be '{}', which is {}", name_of(type),
               type->record->is_interface ? "an interface" : "not defined yet");
}

}  // namespace shale::hlsl
