#pragma once

#include <array>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/hash.h"
#include "eval/scalar.h"
#include "ir/value.h"

// The IR's types, and the table that interns them.
namespace shale::ir {

// Types are interned, so equal ids mean equal types. Structs are nominal. The numeric types have
// fixed ids, which lets constant tables name them.
enum class TypeId : u32 {
  None,
  Void,
  FirstVector,
  FirstMatrix = FirstVector + kScalarCount * 4,
  String = FirstMatrix + 27,
  AccelerationStructure,
  RayQuery,
  HitObjectNV,
  HitObjectEXT,
  Sampler,
  ShadowSampler,
  FirstInterned,
};

// `size` is 1 to 4; 1 gives the scalar.
constexpr TypeId numeric_type(Scalar scalar, u32 size = 1) {
  return TypeId{raw(TypeId::FirstVector) + raw(scalar) * 4 + size - 1};
}

// Gives a vector's component count, 1 for a scalar, and 0 for any other type.
constexpr u32 vector_size(TypeId id) {
  const u32 number = raw(id) - raw(TypeId::FirstVector);
  return number < kScalarCount * 4 ? number % 4 + 1 : 0;
}

constexpr TypeId matrix_type(Scalar scalar, u32 columns, u32 rows) {
  return TypeId{raw(TypeId::FirstMatrix) + (raw(scalar) - raw(Scalar::F16)) * 9 +
                (columns - 2) * 3 + rows - 2};
}

constexpr TypeId kBool = numeric_type(Scalar::Bool);
constexpr TypeId kInt = numeric_type(Scalar::I32);
constexpr TypeId kUint = numeric_type(Scalar::U32);
constexpr TypeId kFloat = numeric_type(Scalar::F32);

// Where the parts of a value lie in memory. Only a pointer has one; see layout.h.
enum class LayoutId : u32 { None };

enum class TypeKind : u8 {
  None,
  Void,
  Scalar,
  Vector,
  Matrix,
  Array,
  RuntimeArray,
  Struct,
  Pointer,
  Image,
  Sampler,
  SampledImage,
  AccelerationStructure,
  RayQuery,  // or a hit object; neither can be copied out of its variable
  CooperativeMatrix,
  LongVector,         // of any length; `count` is 0 if that is a specialization constant
  CooperativeVector,  // a long vector under GL_NV_cooperative_vector's rules
  String,
  Raw,  // given by the shader as an opcode and operands
};

// The bits of Type::holds, which say what a type is or contains at any depth. There is one low bit
// for each Scalar.
namespace holds {
constexpr u32 scalar(Scalar s) { return u32{1} << raw(s); }
constexpr u32 kInt8 = scalar(Scalar::I8) | scalar(Scalar::U8);
constexpr u32 kInt16 = scalar(Scalar::I16) | scalar(Scalar::U16);
constexpr u32 kFloat16 = scalar(Scalar::F16);
constexpr u32 kNarrow = kInt8 | kInt16 | kFloat16;
constexpr u32 kAnyInteger = scalar(Scalar::F16) - scalar(Scalar::I8);
constexpr u32 kSubByte = scalar(Scalar::E2M1) | scalar(Scalar::E3M2) | scalar(Scalar::E2M3);
constexpr u32 kDescriptor = 1 << 21;  // an image, a sampler, a tensor or an acceleration structure
constexpr u32 kRayQuery = 1 << 22;
constexpr u32 kPointer = 1 << 23;
constexpr u32 kRuntimeArray = 1 << 24;
constexpr u32 kSpecializedLength = 1 << 25;
// Also set for the other types that have no memory layout: cooperative vectors, tensor layouts and
// tensor views.
constexpr u32 kCooperativeMatrix = 1 << 26;
constexpr u32 kRaw = 1 << 27;
constexpr u32 kMatrix = 1 << 28;
constexpr u32 kLongVector = 1 << 29;  // or a cooperative one
constexpr u32 kSpecializedVector = 1 << 30;
static_assert(scalar(Scalar::None) < kDescriptor);
constexpr u32 kOpaque = kDescriptor | kRayQuery;
}  // namespace holds

struct ImageShape {
  spv::Dim dim = spv::Dim::Dim2D;
  bool depth = false;
  bool arrayed = false;
  bool multisampled = false;
  bool storage = false;  // used without a sampler
  spv::ImageFormat format = spv::ImageFormat::Unknown;
  // Each of these makes a distinct type in GLSL, but an ordinary 2D image in SPIR-V.
  bool external = false;
  bool was_rectangle = false;
  bool yuv = false;
  bool pixel_local = false;
};

struct Type {
  bool is(TypeKind other) const { return kind == other; }
  bool is_scalar_or_vector() const { return is(TypeKind::Scalar) || is(TypeKind::Vector); }
  bool is_numbers() const { return is_scalar_or_vector() || is(TypeKind::Matrix); }
  bool is_long_vector() const {
    return is(TypeKind::LongVector) || is(TypeKind::CooperativeVector);
  }
  bool is_array() const { return is(TypeKind::Array) || is(TypeKind::RuntimeArray); }
  bool is_aggregate() const { return is_array() || is(TypeKind::Struct); }
  bool has(u32 holds_mask) const { return (holds & holds_mask) != 0; }

  spv::StorageClass storage() const { return spv::StorageClass{count}; }  // of a pointer
  LayoutId layout() const { return LayoutId{detail}; }                    // of a pointer
  Value length() const { return Value::global(detail); }  // of an array or a long vector
  ImageShape image() const;

  TypeKind kind = TypeKind::None;
  Scalar scalar = Scalar::None;  // of numbers, long vectors and cooperative matrices
  u16 depth = 0;                 // how deeply arrays and structs nest
  u32 count = 0;                 // components, columns, members, or elements before specialization
  TypeId element = TypeId::None;
  u32 detail = 0;  // depends on `kind`; see the accessors above and in Types
  u32 holds = 0;
  u32 leaves = 1;  // how many parts are neither struct nor array; saturates
};

struct Member {
  std::string_view name;
  TypeId type = TypeId::None;
  u16 memory = 0;  // ir::memory qualifiers
  std::vector<Decoration> decorations;
  Value initializer = {};  // of an OpenGL uniform that was put into a block
};

struct Struct {
  std::string_view name;
  std::vector<Member> members;
  bool is_block = false;
  u32 reference_alignment = 0;  // the alignment of a buffer reference to it
};

class Types {
 public:
  Types();

  // This returns a copy, because adding a type would invalidate a reference.
  Type operator[](TypeId id) const { return types_[raw(id)]; }
  u32 size() const { return size32(types_); }

  // `length` is a constant or a specialization constant, whose default is `count`.
  TypeId array(TypeId element, Value length, u32 count, bool specialized);
  TypeId runtime_array(TypeId element) { return intern(TypeKind::RuntimeArray, 0, element, 0); }
  TypeId pointer(spv::StorageClass storage, TypeId pointee, LayoutId layout = LayoutId::None) {
    return intern(TypeKind::Pointer, raw(storage), pointee, raw(layout));
  }
  TypeId image(Scalar sampled, ImageShape shape);
  TypeId sampled_image(TypeId image) { return intern(TypeKind::SampledImage, 0, image, 0); }
  // `parameters` are scope, rows, columns and use.
  TypeId cooperative_matrix(TypeId component, Values parameters);
  // `kind` is LongVector or CooperativeVector.
  TypeId long_vector(TypeKind kind, Scalar component, Value length, u32 count) {
    return intern(kind, count, numeric_type(component), length.index());
  }
  // Gives a Raw type that shale understands. Passes treat it as `holds` says, and not as unknown.
  TypeId extension_type(Op op, Values operands, u32 holds);
  bool is_extension_type(TypeId id, Op op) const {
    return types_[raw(id)].is(TypeKind::Raw) && types_[raw(id)].count == traits(op).number;
  }
  // A raw type with decorations is not interned: each call makes a distinct type.
  TypeId raw_type(u32 opcode, Values operands, std::vector<Decoration> decorations = {});
  std::span<const Decoration> raw_decorations(TypeId id) const;
  std::span<const Value> parameters(TypeId id) const { return lists_[types_[raw(id)].detail]; }

  // Call `complete_struct` after changing the members' types.
  TypeId add_struct(std::string_view name);
  void complete_struct(TypeId id);
  Struct& struct_of(TypeId id) { return structs_[types_[raw(id)].detail]; }
  const Struct& struct_of(TypeId id) const { return structs_[types_[raw(id)].detail]; }

  // The type of member, element, column or component `index`.
  TypeId part(TypeId id, u32 index) const {
    const Type& type = types_[raw(id)];
    return type.is(TypeKind::Struct) ? structs_[type.detail].members[index].type : type.element;
  }
  TypeId without_arrays(TypeId id) const;
  // Gives the scalar, vector or matrix type of the same shape with another component type.
  TypeId with_scalar(TypeId id, Scalar scalar) const;
  // Like `with_scalar`, but also for long vectors and cooperative matrices.
  TypeId with_component(TypeId id, Scalar scalar);
  u32 rows(TypeId id) const {
    const Type& type = types_[raw(id)];
    return type.is(TypeKind::Matrix) ? types_[raw(type.element)].count : type.count;
  }
  u32 component_count(TypeId numbers) const {
    const Type& type = types_[raw(numbers)];
    return type.is(TypeKind::Matrix) ? type.count * rows(numbers) : type.count;
  }

 private:
  TypeId intern(TypeKind kind, u32 count, TypeId element, u32 detail);
  u32 intern_list(Values values);

  Buffer<Type> types_;
  HashIndex index_{256};
  std::deque<Struct> structs_;
  std::vector<std::vector<Value>> lists_;
  std::vector<std::pair<TypeId, std::vector<Decoration>>> raw_decorations_;
};

}  // namespace shale::ir
