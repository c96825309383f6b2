// The interface of a shader as its source states it: resources, stage variables and their types.
//
// A front end records these facts and decides nothing from them. A target's legalization turns
// them into decorations, offsets and built-in variables, and leaves the records in place for
// reflection. For example,
//
//   Texture2D<float4> albedo : register(t3, space1);
//
// is lowered to a variable with no decorations and a Resource with the register t3 of space 1.
// legalize/vulkan then gives the variable set 1 and binding 3.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/types.h"
#include "source/source_manager.h"
#include "target/register.h"

namespace shale::ir {

enum class SourceTypeId : u32 { None };

// One member of a struct. Bit-fields that share a word are one member, named after the first.
struct SourceMember {
  std::string_view name;  // empty for a base struct
  SourceTypeId type = SourceTypeId::None;
  Loc loc = Loc::None;
  std::optional<u32> offset;     // in bytes, from packoffset or register(c...)
  std::optional<u32> vk_offset;  // from vk::offset
};

// A type in the source's own terms. Unlike an IR type it tells float1 from float, half from
// min16float, and row_major from column_major. A struct's members match its IR type's one to one.
struct SourceType {
  enum class Kind : u8 {
    None,
    Scalar,
    Enum,
    Vector,
    Matrix,
    Array,
    Struct,
    Opaque,  // has only a size and an alignment: a buffer pointer, or a type of inline SPIR-V
  };

  bool is(Kind other) const { return kind == other; }
  bool is_numbers() const { return kind >= Kind::Scalar && kind <= Kind::Matrix; }
  // Whether this is a matrix in the IR too. One with a single row or column is a vector or a scalar
  // there.
  bool has_rows() const { return rows > 1 && columns > 1; }
  u32 component_count() const { return u32{rows} * columns; }

  Kind kind = Kind::None;
  Scalar scalar = Scalar::None;  // how a component is stored, so F32 for a 32-bit min16float
  u8 rows = 1, columns = 1;      // a vector is one row
  bool row_major = false;        // in the source's sense, which is the opposite of SPIR-V's
  std::string_view name;         // of the component, as in "min16float", or of the struct or enum
  SourceTypeId element = SourceTypeId::None;  // of an array
  u32 length = 0;                             // of an array
  u32 size = 0, alignment = 0;                // of an opaque type, in bytes
  std::vector<SourceMember> members;
};

// What a declaration's `vk::` attributes say, or a GLSL layout qualifier with the same meaning.
struct VulkanAttributes {
  std::optional<u32> binding, set, counter_binding, input_attachment_index;
  bool is_combined_image_sampler = false;
};

enum class ResourceKind : u8 {
  CBuffer,         // cbuffer, and $Globals
  TBuffer,         // tbuffer
  ConstantBuffer,  // ConstantBuffer<T>
  TextureBuffer,   // TextureBuffer<T>
  Texture,         // of any dimension, which the variable's IR type gives
  TypedBuffer,     // Buffer<T>
  StructuredBuffer,
  AppendBuffer,
  ConsumeBuffer,
  ByteAddressBuffer,
  Sampler,
  ComparisonSampler,
  SubpassInput,
  AccelerationStructure,
  PushConstants,  // takes no register
  ShaderRecord,   // takes no register
};

enum class Normalization : u8 { None, Unorm, Snorm };

// Something that the application binds.
struct Resource {
  enum class Origin : u8 {
    Declared,
    Globals,       // the buffer that collects the uniforms outside of any cbuffer
    ResourceHeap,  // the entries of ResourceDescriptorHeap that the shader reads as this type
    SamplerHeap,
  };

  bool is_heap() const { return origin >= Origin::ResourceHeap; }

  std::string_view name;
  Loc loc = Loc::None;
  Origin origin = Origin::Declared;
  ResourceKind kind = ResourceKind::CBuffer;
  std::string_view type_name;  // without template arguments, as in "RWTexture2D" or "cbuffer"
  // The texel, the element of a structured buffer, or the struct of a block.
  SourceTypeId element = SourceTypeId::None;
  Normalization normalization = Normalization::None;  // of the texel
  u32 sample_count = 0;                               // 0 unless a multisampled type states it
  bool is_rasterizer_ordered = false;

  char register_class = 0;  // b, t, s or u, by its kind; u means that the shader may write it
  std::optional<target::Register> stated_register;
  VulkanAttributes vk;

  std::vector<u32> dimensions;  // of an array, outermost first; 0 for no size
  // A global struct of resources, or a flattened array, is split into several Resources, which
  // follow each other and take consecutive registers.
  enum class Part : u8 { Whole, First, Later } part = Part::Whole;

  Value variable;  // an array of several dimensions is flattened to one
  // The variable for the hidden counter of a structured buffer, if the shader needs it.
  Value counter;
  // A byte address buffer seen as 64-bit integers, if the shader has atomics of that width.
  Value wide_alias;
  bool is_reached = false;  // lowered code uses it; not tracked for a cbuffer or a tbuffer
};

// A buffer's contents, whose offsets the target has yet to choose. Until then `layout` and the
// layouts of all pointers into the buffer are placeholders; see ir/buffer_placement.h.
struct BufferContents {
  enum class Usage : u8 { Constants, TextureBuffer, Storage };
  enum class Form : u8 {
    Members,   // the block is the struct `type`
    Globals,   // the same, but members with no offset go after all those that have one
    Elements,  // the block's only member is an array of `type` with no size
    Single,    // the block's only member is a `type`
  };

  TypeId block = TypeId::None;
  LayoutId layout = LayoutId::None;
  SourceTypeId type = SourceTypeId::None;
  Usage usage = Usage::Storage;
  Form form = Form::Members;
  Loc loc = Loc::None;
  // The target of a buffer pointer. Unless the source states an alignment, the layout gives it.
  bool is_addressed = false;
};

// Stands for the distance between the elements of a structured buffer, until the target has chosen
// the layout and replaces it with a constant.
struct StridePlaceholder {
  Value value;
  SourceTypeId element = SourceTypeId::None;
  Loc loc = Loc::None;
};

enum class SystemValue : u8 {
  None,
  Position,
  Target,
  DispatchThreadId,
  GroupId,
  GroupThreadId,
  GroupIndex,
  VertexId,
  InstanceId,
  StartVertexLocation,
  StartInstanceLocation,
  ClipDistance,
  CullDistance,
  Depth,
  DepthGreaterEqual,
  DepthLessEqual,
  IsFrontFace,
  OutputControlPointId,
  GsInstanceId,
  DomainLocation,
  PrimitiveId,
  TessFactor,
  InsideTessFactor,
  SampleIndex,
  StencilRef,
  Barycentrics,
  RenderTargetArrayIndex,
  ViewportArrayIndex,
  Coverage,
  InnerCoverage,
  ViewId,
  ShadingRate,
  CullPrimitive,
  PrimitiveIndices,  // a mesh shader's `out indices`, which has no semantic
  // Only vk::builtin can name these.
  PointSize,
  HelperInvocation,
  DrawIndex,
  DeviceIndex,
};

// As in `TEXCOORD3`.
struct Semantic {
  // Gives the name with its index. An index of 0 appears only if the source wrote it.
  std::string text() const;

  std::string_view written;  // as in the source; later fields of a struct have a higher `index`
  std::string_view name;
  u32 index = 0;
};

// The interpolation modifiers of a stage variable, with those that it inherits from its struct.
struct Interpolation {
  bool is_flat = false;
  bool is_noperspective = false;
  bool is_centroid = false;
  bool is_per_sample = false;
  bool operator==(const Interpolation&) const = default;
};

// One input or output. Structs are taken apart, so each of their fields is a StageVariable.
struct StageVariable {
  std::string_view name;  // of the parameter or the field
  Loc loc = Loc::None;
  Semantic semantic;
  // Also None if an SV_ semantic is an ordinary value here, such as SV_Position on a vertex input.
  SystemValue system_value = SystemValue::None;
  SourceTypeId type = SourceTypeId::None;  // for one vertex
  u32 vertices = 0;  // the variable is an array with this many vertices or primitives; 0 if not
  Interpolation interpolation;
  std::optional<u32> stream;  // of a geometry shader that has several
  bool is_patch_constant = false;
  bool is_per_primitive = false;
  bool is_read_per_vertex = false;  // by GetAttributeAtVertex, so `vertices` is 3
  bool is_precise = false;
  bool is_out_parameter = false;  // the parameter itself, and not a field of it

  std::optional<u32> vk_location, vk_index;
  Loc vk_index_loc = Loc::None;
  bool has_vk_builtin = false;
  std::vector<Decoration> vk_decorations;  // from inline SPIR-V

  // The IR variable. It has the source's type until legalization, which may replace it with a
  // built-in. Several StageVariables may then share one built-in, as the clip distances do.
  Value variable;
};

struct EntryInterface {
  std::string_view function_name;   // in the source, whatever the module calls the entry point
  std::string_view root_signature;  // the text of [RootSignature("...")], unparsed
  std::vector<StageVariable> inputs, outputs;
};

struct Interface {
  enum class Language : u8 { Glsl, Hlsl };

  explicit Interface(Language source) : language(source) {}

  const SourceType& operator[](SourceTypeId id) const { return types[raw(id)]; }
  SourceTypeId add(SourceType type);
  SourceTypeId without_arrays(SourceTypeId id) const;
  // The type as the source would write it, such as "float4x3[2]".
  std::string spelling_of(SourceTypeId id) const;

  Language language;
  bool is_all_precise = false;       // code that a target adds must be precise too
  std::vector<SourceType> types{1};  // by SourceTypeId
  std::vector<Resource> resources;   // in the order of their declarations
  std::vector<BufferContents> buffers;
  LayoutId placeholder_layout = LayoutId::None;  // for pointers into buffers not yet laid out
  std::vector<StridePlaceholder> strides;
  std::vector<EntryInterface> entry_points;  // parallel to the module's
};

}  // namespace shale::ir
