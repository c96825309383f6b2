// The interface of a compiled module, as plain data that outlives the compile.
//
// describe.h makes it from the IR. json.h prints it, and api/reflection.cpp offers it to C.
// Most fields describe the SPIR-V that was written. Those named `hlsl` and `semantics` add what an
// HLSL source said.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/interface.h"
#include "target/stage.h"

namespace shale::reflect {

// An array length or a workgroup size, which may depend on specialization constants.
struct Count {
  bool is_specialized() const { return spirv_id != 0; }

  u32 value = 0;     // when every specialization constant has its default
  u32 spirv_id = 0;  // of the specialization constant, or 0 if the count is fixed
  // The SpecId that sets the count. A count that is computed from constants has none.
  std::optional<u32> constant_id = {};
};

// A type as HLSL spells it. For an array, all but `spelling` describe the innermost element.
struct HlslType {
  std::string spelling;   // such as "min16float4x3[2]"
  std::string base_name;  // of the component or the struct, such as "min16float"
  ir::SourceType::Kind kind = ir::SourceType::Kind::None;
  u32 rows = 1, columns = 1;  // a vector is one row
  bool is_row_major = false;  // in HLSL's sense, which is the opposite of SPIR-V's
};

// The scalars of a constant, as bits, in the order of its type's parts. A matrix goes by columns.
using Scalars = std::vector<u64>;

struct Type;

struct Member {
  std::string name;
  const Type* type = nullptr;
  std::optional<u32> offset;  // in its buffer's struct, or else for transform feedback
  std::optional<u32> location;
  std::optional<spv::BuiltIn> built_in;
  u16 qualifiers = 0;   // ir::memory bits
  Scalars initializer;  // empty if it has none
  std::optional<HlslType> hlsl;
};

enum class TypeKind : u8 {
  Other,  // reflection cannot describe it
  Scalar,
  Vector,
  Matrix,
  Array,
  Struct,
  Reference,  // a buffer's device address
  Image,
  Sampler,
  CombinedImageSampler,
  AccelerationStructure,
};

// A type with its layout. A struct that is used with two layouts is two Types, as in SPIR-V.
struct Type {
  bool is(TypeKind other) const { return kind == other; }
  const Type& without_arrays() const {
    return is(TypeKind::Array) ? element->without_arrays() : *this;
  }

  TypeKind kind = TypeKind::Other;
  std::string name;  // a struct's own name, or GLSL's name; empty for an array or a reference
  u32 spirv_id = 0;
  bool has_layout = false;  // it lies in a buffer, where a bool is stored as a uint
  // The size in bytes, up to the end of the last scalar. It is 0 for an array or a struct with no
  // layout, and for an array with no length.
  u64 size = 0;

  Scalar scalar = Scalar::None;  // of a component, or an image's sampled type
  u32 rows = 1, columns = 1;     // a vector is one column
  u32 stride = 0;                // between the elements of an array, or the vectors of a matrix
  bool is_row_major = false;

  const Type* element = nullptr;  // of an array, or what a reference points to
  Count length;                   // of an array; 0 if it has none
  std::vector<Member> members;
  bool is_block = false;

  ir::ImageShape image;
  bool compares = false;  // a sampler for depth comparisons, alone or combined with its image

  const Type* undescribed = nullptr;  // a part of kind Other, not counting what references reach
};

enum class VariableKind : u8 {
  Sampler,
  CombinedImageSampler,
  SampledImage,
  StorageImage,
  UniformTexelBuffer,
  StorageTexelBuffer,
  UniformBuffer,
  StorageBuffer,
  InputAttachment,
  AccelerationStructure,
  PushConstants,
  ShaderRecord,
  LooseUniform,   // only in a module for OpenGL
  AtomicCounter,  // only in a module for OpenGL
  Input,
  Output,
};

struct HlslResource {
  std::string spelling;  // such as "RWStructuredBuffer<Particle>"
  ir::ResourceKind kind = ir::ResourceKind::CBuffer;
  bool is_heap = false;     // it is the view of a descriptor heap as one type of resource
  char register_class = 0;  // b, t, s or u; 0 if it takes no register
  std::optional<u32> register_number;  // if the source states one
  u32 space = 0;
  std::optional<HlslType> element;  // the texel, or the element of a structured buffer
};

struct Semantic {
  std::string name;  // without its index
  u32 index = 0;
  bool is_system_value = false;
  std::string variable;  // the parameter, field or function that has the semantic
  HlslType type;         // for one vertex
};

// A resource, an input or an output, as one entry point sees it.
struct Variable {
  // Whether it is a sampler for depth comparisons, alone or combined with its image.
  bool is_comparison() const {
    return type->without_arrays().compares || has_comparison_sampler ||
           (hlsl && hlsl->kind == ir::ResourceKind::ComparisonSampler);
  }

  VariableKind kind = VariableKind::Input;
  std::string name;  // empty for a block with no instance name
  const Type* type = nullptr;
  u32 spirv_id = 0;
  std::optional<u32> set, binding, input_attachment_index;
  std::optional<u32> location, component, index, offset;
  std::optional<spv::BuiltIn> built_in;
  u16 qualifiers = 0;   // ir::memory bits; a storage buffer adds those all members share
  Scalars initializer;  // of a loose uniform; empty if it has none

  bool is_used = false;            // by the entry point's final code
  std::vector<bool> used_members;  // of a block

  // An HLSL buffer can need further variables: a counter, or a view of it as 64-bit integers.
  u32 counter_id = 0;  // the spirv_id of this buffer's counter, or 0
  // For such a further variable: its buffer, even if that is unused and so has a spirv_id of 0.
  std::shared_ptr<const Variable> owner;
  bool has_comparison_sampler = false;  // an HLSL texture, combined with a SamplerComparisonState
  std::optional<HlslResource> hlsl;
  std::vector<Semantic> semantics;  // several where they share a built-in, as clip distances do
};

struct EntryPoint {
  std::string name;
  std::string hlsl_function;  // its name in an HLSL source, which a flag may have changed
  Stage stage = Stage::Vertex;
  spv::ExecutionModel model = spv::ExecutionModel::Vertex;
  std::optional<std::array<Count, 3>> workgroup_size;
  std::vector<Variable> variables;  // in the order of their declarations
};

struct SpecializationConstant {
  std::string name;
  u32 constant_id = 0;
  u32 spirv_id = 0;
  const Type* type = nullptr;
  u64 default_bits = 0;
};

// Its parts point to each other, so it can be moved but not copied.
struct Reflection {
  Reflection() = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): moving a deque allocates
  Reflection(Reflection&&) = default;
  Reflection& operator=(Reflection&&) = default;

  spv::SourceLanguage language = spv::SourceLanguage::Unknown;
  std::vector<EntryPoint> entry_points;  // in the module's order
  std::vector<SpecializationConstant> constants;
  std::vector<const Type*> declared_types;  // all that the module declares, sorted by id
  std::deque<Type> types;                   // owns every Type
};

// The bytes that one scalar takes in a buffer.
inline u64 stored_size(Scalar scalar) {
  return scalar == Scalar::Bool ? 4 : (bit_width(scalar) + 7) / 8;
}

// The bytes that a buffer must have for this block, not counting an array with no length. Unlike
// Type::size, it includes the padding after the last element of an array or a matrix.
u64 declared_size(const Type& type);

// How many descriptors an array of any dimension has: 1 for no array, and 0 if it has no length.
u32 descriptor_count(const Type& type);

// Gives the bytes of a constant. If the type has a layout, they follow its offsets and strides,
// with zeros in the gaps. Otherwise the scalars are packed, as glUniform takes them.
std::vector<u8> bytes_of(const Type& type, const Scalars& scalars);

}  // namespace shale::reflect
