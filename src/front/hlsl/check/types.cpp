#include "front/hlsl/check/types.h"

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "base/text.h"
#include "front/hlsl/check/symbols.h"

namespace shale::hlsl {

Types::Types(ir::Module& module, Arena& arena) : module_(module), arena_(arena) {
  void_type = intern({});
  Type text;
  text.kind = Kind::String;
  text.ir = ir::TypeId::String;
  string = intern(text);
  boolean = scalar(Base::Bool);
  integer = scalar(Base::Int);
  uint = scalar(Base::Uint);
  real = scalar(Base::Float);
}

Types::Types(const Types& earlier, ir::Module& module, Arena& arena)
    : void_type(earlier.void_type),
      string(earlier.string),
      boolean(earlier.boolean),
      integer(earlier.integer),
      uint(earlier.uint),
      real(earlier.real),
      module_(module),
      arena_(arena),
      all_(earlier.all_),
      index_(earlier.index_),
      pairs_(earlier.pairs_) {}

Types::~Types() = default;

const Type* Types::intern(Type wanted) {
  u64 hash = hash_mix(raw(wanted.kind) << 8 | raw(wanted.order), raw(wanted.ir));
  hash = hash_mix(hash, static_cast<u64>(wanted.number) * 32 + raw(wanted.base));
  if (wanted.element != nullptr) hash = hash_mix(hash, wanted.element->id);
  hash = hash_mix(hash, reinterpret_cast<uintptr_t>(wanted.generic));
  for (const Type* argument : wanted.arguments) hash = hash_mix(hash, argument->id);
  const auto key = [](const Type& type) {
    return std::tie(type.kind, type.base, type.rows, type.columns, type.order, type.ir, type.number,
                    type.element, type.object, type.record, type.generic);
  };
  wanted.id = index_.find_or_add(hash, size32(all_), [&](u32 i) {
    return key(*all_[i]) == key(wanted) && std::ranges::equal(all_[i]->arguments, wanted.arguments);
  });
  if (wanted.id != all_.size()) return all_[wanted.id];
  Type* type = arena_.make<Type>();
  *type = wanted;
  type->arguments = arena_.copy<const Type*>(wanted.arguments);
  if (type->plain == nullptr) type->plain = type;
  if (type->element != nullptr) type->nesting = type->element->nesting;
  for (const Type* argument : type->arguments)
    type->nesting = std::max(type->nesting, argument->nesting + 1);
  return all_.emplace_back(type);
}

const Type* Types::make_numeric(Kind kind, Base base, u32 rows, u32 columns) {
  Type type;
  type.kind = kind;
  type.base = base;
  type.rows = static_cast<u8>(rows);
  type.columns = static_cast<u8>(columns);
  const Scalar stored = scalar_of(base);
  // An HLSL row is a SPIR-V column, and SPIR-V has matrices only of floats.
  type.ir = !type.has_rows() ? ir::numeric_type(stored, type.size())
            : is_float(base) ? ir::matrix_type(stored, rows, columns)
                             : module_.array_type(ir::numeric_type(stored, columns), rows);
  return intern(type);
}

const Type* Types::with_order(const Type* type, Order order) {
  if (type->is(Kind::Array)) return array(with_order(type->element, order), type->length());
  if (!type->is(Kind::Matrix)) return type;
  Type ordered = *type;
  ordered.order = order;
  return intern(ordered);
}

const Type* Types::array(const Type* element, u32 length) {
  Type type;
  type.kind = Kind::Array;
  type.element = element;
  type.number = length;
  // Only resources form arrays with no size. The value of one is the handle of its first element.
  type.ir = length == 0 ? ir::kUint : module_.array_type(element->ir, length);
  if (element->plain != element) type.plain = array(element->plain, length);
  return intern(type);
}

const Type* Types::constant(const Type* of, i64 value) {
  Type type;
  type.kind = Kind::Constant;
  type.element = of;
  type.number = value;
  return intern(type);
}

const Type* Types::with_const(const Type* of) {
  if (of->unqualified() != of || of->is(Kind::Unknown)) return of;
  Type type;
  type.kind = of->is_dependent() ? Kind::ConstPattern : Kind::Const;
  type.element = of;
  if (of->plain != of) type.plain = with_const(of->plain);
  return intern(type);
}

const Type* Types::reference_to(const Type* of) {
  Type type;
  type.kind = Kind::Reference;
  type.element = of;
  return intern(type);
}

const Type* Types::internal(ir::TypeId id) {
  Type type;
  type.kind = Kind::Internal;
  type.ir = id;
  return intern(type);
}

const Type* Types::without_bit_fields(const Type* type, bool repeats) {
  if (!holds_bit_field(type)) return type;
  if (type->is(Kind::Array))
    return array(without_bit_fields(type->element, repeats), type->length());
  const u64 key = pair_key(type->id, repeats ? 1 : 0);
  if (const Type* const* known = word_structs_.find(key)) return *known;
  Record& words = add_record(type->record->name, Kind::Struct);
  for (Field field : type->record->fields) {
    if (field.first_bit != 0 && !repeats) continue;
    field.first_bit = field.bits = 0;
    field.type = without_bit_fields(field.type, repeats);
    words.fields.push_back(field);
    words.leaves += leaf_count(field.type);
  }
  words.leaf_types = type->record->leaf_types;
  words.is_complete = true;
  Type stored = *words.type;
  stored.ir = type->ir;
  stored.plain = nullptr;
  words.type = intern(stored);
  return word_structs_[key] = words.type;
}

Record& Types::add_record(std::string_view name, Kind kind, Base base, u32 nesting) {
  Record& record = *records_.emplace_back(std::make_unique<Record>());
  record.name = name;
  Type type;
  type.kind = kind;
  type.base = base;
  type.record = &record;
  type.nesting = nesting;
  type.number = static_cast<i64>(all_.size());  // so that enums with one IR type hash differently
  type.ir =
      kind == Kind::Struct ? module_.types.add_struct(name) : ir::numeric_type(scalar_of(base));
  record.type = intern(type);
  return record;
}

namespace {

std::string with_arguments(std::string_view name, TypeList arguments) {
  std::string text(name);
  // The full spelling of `Pair<Pair<T, T>, Pair<T, T>>` doubles with each level, so it is cut off.
  constexpr size_t kLongest = 400;
  for (size_t i = 0; i < arguments.size(); ++i)
    text += (i == 0 ? "<" : ", ") + (text.size() < kLongest ? name_of(arguments[i]) : "...");
  return arguments.empty() ? text : text + '>';
}

}  // namespace

std::string name_of(const Type* type) {
  const std::string_view base = info(type->base).name;
  switch (type->kind) {
    case Kind::Void: return "void";
    case Kind::String: return "string";
    case Kind::Scalar: return std::string(base);
    case Kind::Vector: return formatted("{}{}", base, type->columns);
    case Kind::Matrix: return formatted("{}{}x{}", base, type->rows, type->columns);
    case Kind::Constant: return formatted("{}", type->number);
    case Kind::Const: return "const " + name_of(type->element);
    case Kind::Reference: return name_of(type->element) + '&';
    case Kind::Template: return std::string(type->generic->spelling);
    case Kind::Struct:
    case Kind::Enum: return with_arguments(type->record->name, type->record->arguments);
    case Kind::Object: return with_arguments(type->object->name, type->arguments);
    case Kind::Array: {
      std::string sizes;
      for (; type->is(Kind::Array); type = type->element)
        sizes += type->is_unsized() ? "[]" : formatted("[{}]", type->number);
      return name_of(type) + sizes;
    }
    default: return "a dependent type";
  }
}

u64 leaf_count(const Type* type) {
  constexpr u64 kMost = ~u32{0};
  if (type->is(Kind::Array)) return std::min(leaf_count(type->element) * type->length(), kMost);
  return type->is(Kind::Struct) ? std::min(type->record->leaves, kMost) : type->size();
}

u32 bases_in(const Type* type) {
  type = type->without_arrays();
  if (!type->is(Kind::Struct)) return 1U << raw(type->base);
  u32 bases = 0;
  for (const Type* leaf : type->record->leaf_types) bases |= bases_in(leaf);
  return bases;
}

bool holds_bit_field(const Type* type) {
  type = type->without_arrays();
  return type->is(Kind::Struct) && type->record->has_bit_fields;
}

bool holds(const Type* type, bool (*test)(const Type*)) {
  type = type->without_arrays();
  if (!type->is(Kind::Struct)) return test(type);
  return std::ranges::any_of(type->record->leaf_types, test);
}

}  // namespace shale::hlsl
