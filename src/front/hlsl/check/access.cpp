// Members, swizzles and subscripts.
#include <algorithm>
#include <array>
#include <string>

#include "front/hlsl/builtins/intrinsics.h"
#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/builtins/operator_ops.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

namespace expr_flag = tree::expr_flag;

constexpr Access without_writing(Access access) { return std::min(access, Access::ReadOnly); }

// A Member, Index or Swizzle node. It inherits the access, the memory qualifiers, and the precise
// and non-uniform flags of its first operand.
TypedExpr part_of(ExprFactory& exprs, ExprKind kind, const Type* type, Loc loc, TypedExprs operands,
                  u32 index = 0) {
  TypedExpr part = exprs.make(kind, type->plain, loc, operands);
  part.node->index = index;
  part.node->memory = operands[0].node->memory;
  if (operands[0].node->has(expr_flag::kPrecise)) part.node->flags |= expr_flag::kPrecise;
  part.node->ir_flags = operands[0].node->ir_flags & ir::flag::kNonUniform;
  part.access = operands[0].access;
  return exprs.fold(part);
}

// If `whole` is a CompositeConstruct, as a global struct of resources is, gives its operand at
// `index`. Otherwise gives null.
Expr* constructor_operand(const TypedExpr& whole, u32 index) {
  Expr& node = *whole.node;
  const bool is_listed = node.is(ExprKind::Operation) && node.op == Op::CompositeConstruct &&
                         !node.has(expr_flag::kHasEffects);
  return is_listed ? &node[index] : nullptr;
}

TypedExpr vector_swizzle(ExprFactory& exprs, const TypedExpr& given, std::string_view letters,
                         Loc loc) {
  const TypedExpr whole = is_constant(given) ? given : concrete(exprs, given);
  const std::string_view set =
      std::string_view("rgba").find(letters[0]) != std::string_view::npos ? "rgba" : "xyzw";
  u32 packed = 0, seen = 0;
  bool repeats = false;
  for (u32 i = 0; i < letters.size(); ++i) {
    const size_t component = set.find(letters[i]);
    if (component >= whole.type->size() || i >= 4)
      exprs.fail(loc, "'{}' has no components '{}'", name_of(whole.type), letters);
    packed |= static_cast<u32>(component) << i * 2;
    repeats = repeats || (seen >> component & 1) != 0;
    seen |= 1U << component;
  }
  const Type* type = exprs.types.scalar_or_vector(whole.type->base, size32(letters));
  if (whole.type->size() == 1)
    return letters.size() == 1 ? TypedExpr{whole.node, type, loc, whole.access}
                               : cast(exprs, whole, type, loc);
  TypedExpr result = part_of(exprs, ExprKind::Swizzle, type, loc, {whole}, packed);
  if (repeats) result.access = without_writing(result.access);
  return result;
}

TypedExpr element_of(ExprFactory& exprs, const TypedExpr& matrix, u32 row, u32 column, Loc loc) {
  const TypedExpr line = subscript(exprs, matrix, exprs.uint(row), loc);
  return subscript(exprs, line, exprs.uint(column), loc);
}

// As in `m._m00_m12`, which counts from zero, or `m._11_23`, which counts from one.
TypedExpr matrix_swizzle(ExprFactory& exprs, const TypedExpr& whole, std::string_view text,
                         Loc loc) {
  const Type* matrix = whole.type;
  const bool from_zero = text.starts_with("_m");
  const size_t width = from_zero ? 4 : 3;
  std::array<u8, 4> rows{}, columns{};
  const auto count = static_cast<u32>(text.size() / width);
  u32 seen = 0;
  bool repeats = false, is_valid = text.size() % width == 0 && count <= 4;
  for (u32 i = 0; is_valid && i < count; ++i) {
    const std::string_view one = text.substr(i * width, width);
    rows[i] = static_cast<u8>(one[width - 2] - (from_zero ? '0' : '1'));
    columns[i] = static_cast<u8>(one[width - 1] - (from_zero ? '0' : '1'));
    is_valid = one.starts_with(from_zero ? "_m" : "_") && rows[i] < matrix->rows &&
               columns[i] < matrix->columns;
    const u32 bit = is_valid ? 1U << (rows[i] * 4 + columns[i]) : 0;
    repeats = repeats || (seen & bit) != 0;
    seen |= bit;
  }
  if (!is_valid) exprs.fail(loc, "'{}' has no elements '{}'", name_of(matrix), text);
  if (count == 1) return element_of(exprs, whole, rows[0], columns[0], loc);
  const Type* type = exprs.types.vector(matrix->base, count);
  const MatrixSwizzle elements{matrix, rows, columns};
  if (whole.access != Access::Writable || repeats || root_of(whole).has(expr_flag::kIsPlace))
    return intrinsic_node(exprs, kMatrixSwizzle, type, loc, {whole}, elements);
  // Each element is stored by itself, since another invocation may be writing the other elements.
  return intrinsic_place(exprs, kMatrixSwizzlePlace, type, loc, {exprs.address_of(whole)},
                         elements);
}

// Converts an index to int or uint, and checks a constant one against `bound`, unless that is 0.
TypedExpr index_for(ExprFactory& exprs, const TypedExpr& given, u32 bound, const Type* whole) {
  if (!given.type->is_arithmetic() || given.type->size() != 1)
    exprs.fail({given.loc, DiagnosticId::TypeMismatch}, "an index must be a scalar, not '{}'",
               name_of(given.type));
  const Base base = given.type->base;
  const bool is_signed_index = is_signed(scalar_of(base));
  const TypedExpr index =
      cast(exprs, given, is_signed_index ? exprs.types.integer : exprs.types.uint, given.loc);
  if (!is_constant(index) || bound == 0) return index;
  const i64 value = exprs.module.integer_of(index.node->value);
  if (value >= 0 && value < bound) return index;
  const std::string message = formatted("the index {} is outside of '{}'", value, name_of(whole));
  if (!whole->is(Kind::Array)) exprs.fail(given.loc, "{}", message);
  // As in DXC, an out-of-bounds array index is allowed in code that cannot run, such as `if (kCount
  // > 2) sum += weights[2];`.
  exprs.note_index_out_of_bounds();
  return error_if_reached(exprs, index.type, given.loc, DiagnosticId::Semantic, message,
                          Effects::Varies);
}

// Whether `inner` is a base or an anonymous member of `outer`, at any depth, or `outer` itself.
bool contains_unnamed(const Type* outer, const Type* inner) {
  return outer == inner || std::ranges::any_of(outer->record->fields, [&](const Field& field) {
           return field.name == Name::None && field.type->is(Kind::Struct) &&
                  contains_unnamed(field.type, inner);
         });
}

}  // namespace

const Expr& root_of(const Expr& place) {
  const Expr* at = &place;
  while (at->is(ExprKind::Member) || at->is(ExprKind::Index) || at->is(ExprKind::Swizzle))
    at = &(*at)[0];
  return *at;
}

bool is_private_to_invocation(const ir::Module& module, const tree::Variable& variable) {
  // The variable of a constant buffer has no IR variable until it is lowered.
  return !variable.is_global ||
         (variable.value &&
          module.types[module[variable.value].type].storage() == spv::StorageClass::Private);
}

void require_writable(ExprFactory& exprs, const TypedExpr& place, std::string_view what) {
  if (place.access != Access::Writable) {
    exprs.fail(place.loc, "'{}' cannot change this, because it is {}", what,
               place.access == Access::Value ? "a value and not a variable" : "read-only");
  }
  // Writing through a View, or through the address of a matrix swizzle, writes the underlying
  // variable.
  const Expr* root = &root_of(place);
  while (root->is(ExprKind::View) ||
         (root->has(expr_flag::kIsPlace) && root->count != 0 && (*root)[0].is(ExprKind::AddressOf)))
    root = &root_of(root->is(ExprKind::View) ? (*root)[0] : (*root)[0][0]);
  if (!root->is(ExprKind::Variable)) return;
  root->variable->needs_memory = true;
  root->variable->is_written = true;
}

TypedExpr dereference(ExprFactory& exprs, const TypedExpr& pointer, const Type* type,
                      Access access) {
  TypedExpr place = exprs.make(ExprKind::Dereference, type->plain, pointer.loc, {pointer});
  place.node->flags |= expr_flag::kVaries;
  place.node->memory = pointer.node->memory;
  place.access = access;
  return place;
}

TypedExpr field_of(ExprFactory& exprs, const TypedExpr& whole, const Field& field, Loc loc) {
  if (Expr* given = constructor_operand(whole, field.member))
    return {given, field.type->plain, loc, whole.access};
  exprs.resources.note_if_coherent(field);
  TypedExpr part = part_of(exprs, ExprKind::Member, field.type, loc, {whole}, field.member);
  if (field.has(modifier::kPrecise)) part.node->flags |= expr_flag::kPrecise;
  if (field.has(modifier::kConst)) part.access = without_writing(part.access);
  if (field.bits == 0) return part;
  return intrinsic_view(exprs, kBitField, part.type, loc, part, &field);
}

TypedExpr as_base(ExprFactory& exprs, const TypedExpr& whole, const Type* base) {
  if (whole.type == base) return whole;
  for (const Field& field : whole.type->record->fields) {
    if (field.name == Name::None && field.type->is(Kind::Struct) &&
        contains_unnamed(field.type, base))
      return as_base(exprs, field_of(exprs, whole, field, whole.loc), base);
  }
  return {};
}

TypedExpr field_of_object(ExprFactory& exprs, const TypedExpr& whole, const Symbol& field,
                          Loc loc) {
  const TypedExpr owner = as_base(exprs, whole, field.type);
  return owner.node != nullptr ? field_of(exprs, owner, field_named(field), loc) : owner;
}

TypedExpr accessed_object(ExprFactory& exprs, const TypedExpr& term) {
  return term.type->is(ObjectKind::Constants) ? exprs.resources.contents_of(term)
                                              : as_place(exprs, term);
}

TypedExpr first_components(ExprFactory& exprs, const TypedExpr& vector, u32 count, Loc loc) {
  return vector_swizzle(exprs, vector, std::string_view("xyzw", count), loc);
}

TypedExpr member(ExprFactory& exprs, SymbolTable& symbols, const TypedExpr& whole, Name name,
                 Loc loc) {
  const Type* type = whole.type;
  const std::string_view text = exprs.text(name);
  if (type->is(Kind::Matrix)) return matrix_swizzle(exprs, whole, text, loc);
  if (type->is_numeric()) return vector_swizzle(exprs, whole, text, loc);
  if (text == "Length" &&
      (type->is_patch() || (type->is(Kind::Array) && exprs.options.version == 2016)))
    return exprs.uint(type->length());
  if (!type->is(Kind::Struct))
    exprs.fail({loc, DiagnosticId::Undeclared}, "'{}' has no member '{}'", name_of(type), text);
  const Symbol* symbol = symbols.find_in(type->record->scope, name);
  if (symbol == nullptr) {
    if (exprs.reporter.is_in_trial()) throw Abandoned{};
    const SpellingSuggestion suggestion = symbols.suggest(name, type->record->scope);
    exprs.diagnostics.error({loc, DiagnosticId::Undeclared}, "'{}' has no member '{}'{}",
                            name_of(type), text, suggestion.hint());
    if (!suggestion.best().empty())
      exprs.diagnostics.fix_by_replacing({loc, loc}, suggestion.best());
    throw Abandoned{};
  }
  if (symbol->is == Symbol::Is::Value) return exprs.use(symbol->value, loc);
  if (symbol->is != Symbol::Is::Field)
    exprs.fail(loc, "'{}' is not a value; is a call missing?", text);
  const TypedExpr part = field_of_object(exprs, whole, *symbol, loc);
  if (part.node == nullptr) exprs.fail(loc, "'{}' is a field of another struct", text);
  return part;
}

TypedExpr subscript(ExprFactory& exprs, const TypedExpr& whole, const TypedExpr& given, Loc loc) {
  const Type* type = whole.type;
  Types& types = exprs.types;
  if (type->is(ObjectKind::Image)) return texel_of(exprs, whole, given, nullptr, loc);
  if (type->is(ObjectKind::Structured))
    return structured_element(exprs, whole, index_for(exprs, given, 0, type), loc);
  if (type->is(ObjectKind::Heap)) {
    const TypedExpr index = convert(exprs, given, types.uint);
    return {index.node, type->element, loc};
  }
  if (type->is(Kind::Array) || type->is_patch()) {
    const TypedExpr index = index_for(exprs, given, type->length(), type);
    if (type->without_arrays()->is_resource()) {
      if (const TypedExpr element = exprs.resources.element_of(whole, index, loc);
          element.node != nullptr)
        return element;
    }
    if (is_constant(index)) {
      if (Expr* part =
              constructor_operand(whole, static_cast<u32>(exprs.module[index.node->value].bits)))
        return {part, type->element->plain, loc, whole.access};
    }
    return part_of(exprs, ExprKind::Index, type->element, loc, {whole, index});
  }
  if (!type->is(Kind::Vector) && !type->is(Kind::Matrix))
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'{}' cannot be indexed", name_of(type));
  const u32 bound = type->is(Kind::Matrix) ? type->rows : type->columns;
  const TypedExpr index = index_for(exprs, given, bound, type);
  const TypedExpr numbers =
      is_constant(index) && is_constant(whole) ? whole : concrete(exprs, whole);
  const Base base = numbers.type->base;
  const Type* part =
      type->is(Kind::Matrix) ? types.vector(base, type->columns) : types.scalar(base);
  if (bound != 1) return part_of(exprs, ExprKind::Index, part, loc, {numbers, index});
  // The IR has no vector of one component and no matrix of one row, so there is nothing to index.
  const TypedExpr only{numbers.node, part, loc, whole.access};
  return index.node->has(expr_flag::kHasEffects) ? exprs.then(index, only) : only;
}

}  // namespace shale::hlsl
