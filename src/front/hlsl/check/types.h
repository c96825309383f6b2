#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "front/common/pair_types.h"
#include "front/hlsl/options.h"
#include "ir/module.h"

// HLSL's types. They keep what IR types lose, such as the difference between `half` and `float`, or
// the kind of a resource. Each also names the IR type of its values.
namespace shale::hlsl {

struct Record;
struct Template;

// HLSL's scalar types, in order of rank. Each unsigned type directly follows its signed one.
//
// - A literal with no suffix is a 64-bit LiteralInt or LiteralFloat, until it is combined with
//   another type.
// - Without 16-bit types, `half` is Half and `min16float` is Min16Float, and both have 32 bits.
//   With 16-bit types, they are Float16 and NativeMin16Float.
// - The NativeMin and Packed types act as their `underlying` types, except that overloads and
//   templates tell them apart.
enum class Base : u8 {
  Bool,
  LiteralInt,
  Min12Int,
  Min16Int,
  Min16Uint,
  NativeMin12Int,
  NativeMin16Int,
  NativeMin16Uint,
  Int16,
  Uint16,
  Int,
  Uint,
  PackedInt8,
  PackedUint8,
  Int64,
  Uint64,
  LiteralFloat,
  Min10Float,
  Min16Float,
  Half,
  NativeMin10Float,
  NativeMin16Float,
  Float16,
  Float,
  Double,
};

struct BaseInfo {
  std::string_view name;
  Scalar scalar;
  u8 bits;  // the width used to rank conversions; 0 for a literal
};

constexpr BaseInfo kBases[] = {{"bool", Scalar::Bool, 1},
                               {"literal int", Scalar::I64, 0},
                               {"min12int", Scalar::I32, 12},
                               {"min16int", Scalar::I32, 16},
                               {"min16uint", Scalar::U32, 16},
                               {"min12int", Scalar::I16, 16},
                               {"min16int", Scalar::I16, 16},
                               {"min16uint", Scalar::U16, 16},
                               {"int16_t", Scalar::I16, 16},
                               {"uint16_t", Scalar::U16, 16},
                               {"int", Scalar::I32, 32},
                               {"uint", Scalar::U32, 32},
                               {"int8_t4_packed", Scalar::U32, 32},
                               {"uint8_t4_packed", Scalar::U32, 32},
                               {"int64_t", Scalar::I64, 64},
                               {"uint64_t", Scalar::U64, 64},
                               {"literal float", Scalar::F64, 0},
                               {"min10float", Scalar::F32, 10},
                               {"min16float", Scalar::F32, 16},
                               {"half", Scalar::F32, 24},
                               {"min10float", Scalar::F16, 16},
                               {"min16float", Scalar::F16, 16},
                               {"half", Scalar::F16, 16},
                               {"float", Scalar::F32, 32},
                               {"double", Scalar::F64, 64}};

constexpr const BaseInfo& info(Base base) { return kBases[raw(base)]; }
constexpr Scalar scalar_of(Base base) { return info(base).scalar; }
constexpr bool is_float(Base base) { return base >= Base::LiteralFloat; }
constexpr bool is_integer(Base base) { return base != Base::Bool && !is_float(base); }
constexpr bool is_literal(Base base) { return info(base).bits == 0; }
// A minimum-precision type that is stored in 32 bits, and marked RelaxedPrecision.
constexpr bool is_min_precision(Base base) {
  return info(base).bits <= 16 && bit_width(scalar_of(base)) == 32;
}
constexpr Base unsigned_of(Base signed_base) { return static_cast<Base>(raw(signed_base) + 1); }
constexpr Base underlying(Base base) {
  switch (base) {
    case Base::NativeMin12Int:
    case Base::NativeMin16Int: return Base::Int16;
    case Base::NativeMin16Uint: return Base::Uint16;
    case Base::PackedInt8:
    case Base::PackedUint8: return Base::Uint;
    case Base::NativeMin10Float:
    case Base::NativeMin16Float: return Base::Float16;
    default: return base;
  }
}
// The functions above would otherwise hide these overloads for Scalar.
using shale::info;
using shale::is_float;
using shale::is_integer;

enum class ObjectKind : u8 {
  // Resources. A value of such a type is a handle, which is traced to its declaration later.
  Image,  // also Buffer and SubpassInput
  Sampler,
  Structured,
  Bytes,      // ByteAddressBuffer
  Constants,  // ConstantBuffer and TextureBuffer
  AccelerationStructure,
  // Objects that are not resources.
  RayQuery,
  InputPatch,
  OutputPatch,
  Stream,
  Heap,
  HeapEntry,  // `ResourceDescriptorHeap[i]`, before it is converted to a resource
  BufferPointer,
  Spirv,  // a type given as inline SPIR-V
  // Built-in templates that only serve to spell other types, such as `vector<float, 3>`.
  Vector,
  Matrix,
  Literal,
  IntegralConstant,
  ResultId,
};

// Flags that distinguish the built-in objects of one ObjectKind.
namespace trait {
constexpr u16 kWritable = 1 << 0;
constexpr u16 kArrayed = 1 << 1;
constexpr u16 kMultisampled = 1 << 2;
constexpr u16 kOrdered = 1 << 3;   // a rasterizer-ordered view
constexpr u16 kCombined = 1 << 4;  // an image with its sampler
constexpr u16 kCompares = 1 << 5;
constexpr u16 kAppends = 1 << 6;
constexpr u16 kConsumes = 1 << 7;
constexpr u16 kInVk = 1 << 8;       // its name is in the namespace vk
constexpr u16 kInStorage = 1 << 9;  // a TextureBuffer
constexpr u16 kSized = 1 << 10;     // a SpirvType
constexpr u16 kForSamplers = 1 << 11;
constexpr u16 kDefinedByCall = 1 << 12;  // a vk::ext_type
}  // namespace trait

// One built-in object or template, such as RWTexture2D.
struct ObjectInfo {
  bool has(u16 mask) const { return (traits & mask) != 0; }

  std::string_view name;
  ObjectKind kind;
  u16 traits = 0;
  spv::Dim dim = spv::Dim::Dim2D;
};

enum class Kind : u8 {
  Void,
  Scalar,
  Vector,
  Matrix,
  Array,
  Struct,
  Enum,
  Object,
  String,
  Internal,  // a value that the source cannot name, such as a pointer; it has only an IR type
  // These occur only as template arguments or in typedefs.
  Constant,   // the value `number` of the type `element`; a vk::integral_constant has `object` too
  Const,      // `const element`
  Reference,  // a reference to `element`; only __decltype makes one
  Template,   // the template `generic`, as an argument of another
  // Dependent types, which occur only in patterns. See deduction.h.
  Parameter,     // the template parameter at position `number`; has `element` if it is a template
  Pattern,       // `object`, `generic`, `element` or an array, applied to `arguments`
  ConstPattern,  // `const element`
  Unknown,       // depends on template parameters, but none can be deduced from it
};

enum class Order : u8 { Default, RowMajor, ColumnMajor };

struct Type;
using TypeList = List<const Type*>;
using TypeVector = SmallVector<const Type*, 4>;

// Types are interned, so equal types have one address. A vector counts as one row.
struct Type {
  bool is(Kind other) const { return kind == other; }
  bool is(ObjectKind other) const { return kind == Kind::Object && object->kind == other; }
  bool is_numeric() const { return kind >= Kind::Scalar && kind <= Kind::Matrix; }
  bool is_arithmetic() const { return is_numeric() || is(Kind::Enum); }
  bool is_aggregate() const { return is(Kind::Array) || is(Kind::Struct); }
  bool is_resource() const { return is(Kind::Object) && object->kind < ObjectKind::RayQuery; }
  bool is_patch() const { return is(ObjectKind::InputPatch) || is(ObjectKind::OutputPatch); }
  bool is_dependent() const { return kind >= Kind::Parameter; }
  bool is_unsized() const { return is(Kind::Array) && number == 0; }
  // Whether it is a matrix of at least 2x2. With one row or one column, a matrix is a vector or a
  // scalar in the IR.
  bool has_rows() const { return rows > 1 && columns > 1; }
  u32 size() const { return u32{rows} * columns; }
  u32 length() const { return static_cast<u32>(number); }
  const Type* without_arrays() const { return is(Kind::Array) ? element->without_arrays() : this; }
  const Type* unqualified() const {
    if (is(Kind::Reference)) return element->unqualified();
    return is(Kind::Const) || is(Kind::ConstPattern) ? element : this;
  }

  Kind kind = Kind::Void;
  Base base = Base::Bool;
  u8 rows = 1, columns = 1;
  Order order = Order::Default;
  ir::TypeId ir = ir::TypeId::Void;
  u32 id = 0;
  u32 nesting = 0;                // how deeply template argument lists nest in it
  i64 number = 0;                 // an array's length, or an object's numeric template argument
  const Type* element = nullptr;  // of an array, a buffer, an image or a patch
  const Type* plain = nullptr;    // the same type with Order::Default; only memory has an order
  const ObjectInfo* object = nullptr;
  Record* record = nullptr;
  Template* generic = nullptr;
  std::span<const Type* const> arguments;
};

// Makes and owns types. The IR types that they name are added to `module`.
class Types {
 public:
  Types(ir::Module& module, Arena& arena);
  // Starts with the types of `earlier`, which is only read and must outlive this table. `module` is
  // the module of `earlier`, or a copy of it.
  Types(const Types& earlier, ir::Module& module, Arena& arena);
  ~Types();

  const Type* numeric(Kind kind, Base base, u32 rows, u32 columns) {
    const Type*& known = numerics_[raw(base)][kind == Kind::Matrix   ? rows * 4 + columns
                                              : kind == Kind::Vector ? columns
                                                                     : 0];
    return known != nullptr ? known : known = make_numeric(kind, base, rows, columns);
  }
  const Type* scalar(Base base) { return numeric(Kind::Scalar, base, 1, 1); }
  const Type* vector(Base base, u32 size) { return numeric(Kind::Vector, base, 1, size); }
  const Type* scalar_or_vector(Base base, u32 size) {
    return size == 1 ? scalar(base) : vector(base, size);
  }
  const Type* matrix(Base base, u32 rows, u32 columns) {
    return numeric(Kind::Matrix, base, rows, columns);
  }
  // The same shape with another scalar. An enum counts as a scalar.
  const Type* with_base(const Type* type, Base base) {
    return numeric(type->is(Kind::Enum) ? Kind::Scalar : type->kind, base, type->rows,
                   type->columns);
  }
  // Sets the order of a matrix or an array of matrices. Any other type is returned unchanged.
  const Type* with_order(const Type* type, Order order);
  // A `length` of 0 makes an array with no size.
  const Type* array(const Type* element, u32 length);
  const Type* constant(const Type* type, i64 value);
  const Type* with_const(const Type* type);
  const Type* reference_to(const Type* type);
  const Type* internal(ir::TypeId id);
  // A struct of two members, which is the result type of some instructions.
  const Type* pair_of(ir::TypeId first, ir::TypeId second) {
    return internal(pairs_.get(module_.types, first, second));
  }
  // Adds a struct or an enum with no fields and no scope yet. `base` is an enum's underlying type.
  Record& add_record(std::string_view name, Kind kind, Base base = Base::Int, u32 nesting = 0);
  // Gives a type with the same IR type, whose fields are the words that hold the bit-fields. With
  // `repeats`, a word is listed once for each bit-field in it.
  const Type* without_bit_fields(const Type* type, bool repeats);
  // Gives the one type that equals `wanted`, and adds it if it is new.
  const Type* intern(Type wanted);

  const Type *void_type, *string, *boolean, *integer, *uint, *real;

 private:
  const Type* make_numeric(Kind kind, Base base, u32 rows, u32 columns);

  ir::Module& module_;
  Arena& arena_;
  std::vector<const Type*> all_;
  HashIndex index_{256};
  std::vector<std::unique_ptr<Record>> records_;
  front::PairTypes pairs_{"Pair"};
  FlatMap<const Type*> word_structs_;                 // the results of without_bit_fields
  const Type* numerics_[std::size(kBases)][21] = {};  // a cache, by base and shape
};

// The spelling for messages.
std::string name_of(const Type* type);
// The number of scalars and objects in the type, as a cast or an initializer list counts them. It
// saturates at 2^32 - 1.
u64 leaf_count(const Type* type);
// Whether `test` accepts any of the types that are left after flattening arrays and structs.
bool holds(const Type* type, bool (*test)(const Type*));
// A mask with the bit `raw(base)` set for each scalar type that `type` contains.
u32 bases_in(const Type* type);
bool holds_bit_field(const Type* type);
inline bool holds_resource(const Type* type) {
  return holds(type, [](const Type* part) { return part->is_resource(); });
}
inline bool holds_object(const Type* type) {
  return holds(type, [](const Type* part) { return !part->is_arithmetic(); });
}

}  // namespace shale::hlsl
