// The qualifiers of a declaration: storage, flags, memory and layout.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "front/common/tree.h"
#include "front/glsl/language.h"

namespace shale::glsl {

enum class Storage : u8 {
  None,
  In,
  Out,
  InOut,
  Uniform,
  Buffer,
  Shared,
  RayPayload,
  RayPayloadIn,
  HitAttribute,
  CallableData,
  CallableDataIn,
  HitObjectAttributeNV,
  HitObjectAttributeEXT,
  TaskPayload,
  TileImage,
  PixelLocal,
  PixelLocalIn,
  PixelLocalOut,
  ResourceHeap,
  SamplerHeap,
  Raw,  // spirv_storage_class
};

constexpr bool is_ray_data(Storage storage) {
  return storage >= Storage::RayPayload && storage <= Storage::HitObjectAttributeEXT;
}
constexpr bool is_heap(Storage storage) {
  return storage == Storage::ResourceHeap || storage == Storage::SamplerHeap;
}
constexpr bool is_pixel_local(Storage storage) {
  return storage >= Storage::PixelLocal && storage <= Storage::PixelLocalOut;
}

namespace qualifier {
constexpr u16 kConst = 1 << 0;
constexpr u16 kFlat = 1 << 1;
constexpr u16 kSmooth = 1 << 2;
constexpr u16 kNoPerspective = 1 << 3;
constexpr u16 kCentroid = 1 << 4;
constexpr u16 kSample = 1 << 5;
constexpr u16 kPatch = 1 << 6;
constexpr u16 kInvariant = 1 << 7;
constexpr u16 kPerPrimitive = 1 << 8;
constexpr u16 kPerVertex = 1 << 9;
constexpr u16 kPrecise = 1 << 10;
constexpr u16 kNonUniform = 1 << 11;
constexpr u16 kByReference = 1 << 12;
constexpr u16 kLiteral = 1 << 13;
constexpr u16 kExplicitInterpolation = 1 << 14;
constexpr u16 kUnarrayed = 1 << 15;  // a passthrough input that is not declared as an array
constexpr u16 kInterpolation =
    kFlat | kSmooth | kNoPerspective | kPerVertex | kExplicitInterpolation;
constexpr u16 kAuxiliary = kCentroid | kSample | kPatch;
constexpr u16 kBetweenStages = kInterpolation | kAuxiliary | kInvariant | kPerPrimitive;
}  // namespace qualifier

// What a layout qualifier sets. Several qualifiers may set one key to different values, as `std140`
// and `std430` set Packing. Code selects ranges of keys, so their order matters.
enum class Key : u8 {
  Location,
  Component,
  Index,
  Binding,
  Set,
  Offset,
  Align,
  InputAttachment,
  ConstantId,
  PushConstant,
  ShaderRecord,
  Packing,
  RowMajor,
  Format,
  BufferReference,
  ReferenceAlign,
  DescriptorHeap,
  DescriptorStride,
  XfbBuffer,
  XfbOffset,
  XfbStride,
  Stream,
  LocalSizeX,
  LocalSizeY,
  LocalSizeZ,
  LocalSizeXId,
  LocalSizeYId,
  LocalSizeZId,
  Vertices,
  MaxVertices,
  MaxPrimitives,
  Invocations,
  Primitive,
  Spacing,
  Winding,
  PointMode,
  EarlyFragmentTests,
  PostDepthCoverage,
  Interlock,
  DerivativeGroup,
  NumViews,
  TileRateX,
  TileRateY,
  TileRateZ,
  Modes,  // the value has a bit for each entry of kCombinableModes
  PrimitiveCulling,
  DepthMode,
  FrontStencilMode,
  BackStencilMode,
  OriginUpperLeft,
  PixelCenterInteger,
  BlendSupport,
  Noncoherent,
  Decoration,  // the value is a decoration that has no operand
  SecondaryViewOffset,
  Bank,
  MemberOffset,
  TileAttachment,
  Yuv,
  Bindless,
  BufferType,
  DescriptorSize,
  HeapOffset,  // the value is `LayoutSet::heap_offset`
  Count,
};

// The execution modes that have no operand, and that a shader may combine freely.
constexpr spv::ExecutionMode kCombinableModes[] = {
    spv::ExecutionMode::QuadDerivativesKHR,
    spv::ExecutionMode::RequireFullQuadsKHR,
    spv::ExecutionMode::EarlyAndLateFragmentTestsAMD,
    spv::ExecutionMode::NonCoherentColorAttachmentReadEXT,
    spv::ExecutionMode::NonCoherentDepthAttachmentReadEXT,
    spv::ExecutionMode::NonCoherentStencilAttachmentReadEXT,
    spv::ExecutionMode::NonCoherentTileAttachmentReadQCOM};

// Values of Key::Packing from this one on are `shared` and `packed`, whose offsets OpenGL leaves to
// the driver. shale lays them out as std140 or std430.
constexpr u32 kUnspecifiedPacking = 8;

using KeySet = u64;
static_assert(raw(Key::Count) <= 64);

template <class... Keys>
constexpr KeySet keys(Keys... each) {
  return (KeySet{0} | ... | (KeySet{1} << raw(each)));
}

constexpr KeySet keys_between(Key first, Key last) { return keys(last) * 2 - keys(first); }

constexpr Availability kStructuredHeaps =
    with(EXT_structured_descriptor_heap).only(variant::kVulkan);

// One layout qualifier of the language.
struct LayoutRow {
  static constexpr u32 kGiven = ~u32{0};  // as `value`: the shader writes `name = N`

  std::string_view name;
  Key key;
  u32 value;
  Availability availability;
};

// Finds a layout qualifier, ignoring the case of `name`. Gives null if there is none.
const LayoutRow* find_layout_row(std::string_view name);
std::span<const LayoutRow> layout_rows();

// The layout qualifiers of one declaration, as a value for each key that is present.
struct LayoutSet {
  bool has(Key key) const { return (present & keys(key)) != 0; }
  u32 operator[](Key key) const { return values[raw(key)]; }
  u32 get(Key key, u32 otherwise) const { return has(key) ? (*this)[key] : otherwise; }
  void set(Key key, u32 value) {
    present |= keys(key);
    values[raw(key)] = key == Key::Modes ? values[raw(key)] | value : value;
  }
  bool has(spv::Decoration decoration) const {
    return has(Key::Decoration) && (*this)[Key::Decoration] == raw(decoration);
  }
  // The name of the qualifier that gave `key` its value, for messages.
  std::string_view spelling(Key key) const;

  KeySet present = 0;
  Loc loc = Loc::None;
  std::array<u32, raw(Key::Count)> values{};
  tree::Expr* heap_offset = nullptr;
};

inline constexpr LayoutSet kNoLayout;

// A spirv_decorate qualifier, in a linked list with the others of its declaration.
struct RawDecoration {
  ir::Decoration decoration;
  const tree::Variable* variable;  // the operand, if that is a variable
  const RawDecoration* next;
};

// A spirv_instruction qualifier.
struct RawInstruction {
  ir::Value set;
  u32 number = 0;
};

struct Qualifiers {
  bool has(u16 mask) const { return (flags & mask) != 0; }

  Loc loc = Loc::None;
  Storage storage = Storage::None;
  tree::Precision precision = tree::Precision::None;
  bool is_attribute_or_varying = false;  // the storage was written as `attribute` or `varying`
  u16 flags = 0;
  u16 memory = 0;  // from the namespace ir::memory
  spv::StorageClass raw_storage{};
  const LayoutSet* layout = &kNoLayout;
  const RawDecoration* decorations = nullptr;
  const RawInstruction* instruction = nullptr;
};

}  // namespace shale::glsl
