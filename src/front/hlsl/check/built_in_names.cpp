#include "front/hlsl/check/built_in_names.h"

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/name_table.h"
#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/builtins/intrinsics.h"
#include "front/hlsl/check/records.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

using namespace trait;
using enum ObjectKind;
using spv::Dim;

constexpr u16 kOrderedView = kWritable | kOrdered, kSampled = kCombined | kInVk;

constexpr ObjectInfo kObjects[] = {
    {"Texture1D", Image, 0, Dim::Dim1D},
    {"Texture1DArray", Image, kArrayed, Dim::Dim1D},
    {"Texture2D", Image},
    {"Texture2DArray", Image, kArrayed},
    {"Texture2DMS", Image, kMultisampled},
    {"Texture2DMSArray", Image, kMultisampled | kArrayed},
    {"Texture3D", Image, 0, Dim::Dim3D},
    {"TextureCube", Image, 0, Dim::Cube},
    {"TextureCubeArray", Image, kArrayed, Dim::Cube},
    {"Buffer", Image, 0, Dim::Buffer},
    {"RWTexture1D", Image, kWritable, Dim::Dim1D},
    {"RWTexture1DArray", Image, kWritable | kArrayed, Dim::Dim1D},
    {"RWTexture2D", Image, kWritable},
    {"RWTexture2DArray", Image, kWritable | kArrayed},
    {"RWTexture2DMS", Image, kWritable | kMultisampled},
    {"RWTexture2DMSArray", Image, kWritable | kMultisampled | kArrayed},
    {"RWTexture3D", Image, kWritable, Dim::Dim3D},
    {"RWBuffer", Image, kWritable, Dim::Buffer},
    {"RasterizerOrderedTexture1D", Image, kOrderedView, Dim::Dim1D},
    {"RasterizerOrderedTexture1DArray", Image, kOrderedView | kArrayed, Dim::Dim1D},
    {"RasterizerOrderedTexture2D", Image, kOrderedView},
    {"RasterizerOrderedTexture2DArray", Image, kOrderedView | kArrayed},
    {"RasterizerOrderedTexture3D", Image, kOrderedView, Dim::Dim3D},
    {"RasterizerOrderedBuffer", Image, kOrderedView, Dim::Buffer},
    {"SubpassInput", Image, 0, Dim::SubpassData},
    {"SubpassInputMS", Image, kMultisampled, Dim::SubpassData},
    {"SampledTexture1D", Image, kSampled, Dim::Dim1D},
    {"SampledTexture1DArray", Image, kSampled | kArrayed, Dim::Dim1D},
    {"SampledTexture2D", Image, kSampled},
    {"SampledTexture2DArray", Image, kSampled | kArrayed},
    {"SampledTexture2DMS", Image, kSampled | kMultisampled},
    {"SampledTexture2DMSArray", Image, kSampled | kMultisampled | kArrayed},
    {"SampledTexture3D", Image, kSampled, Dim::Dim3D},
    {"SampledTextureCUBE", Image, kSampled, Dim::Cube},
    {"SampledTextureCUBEArray", Image, kSampled | kArrayed, Dim::Cube},
    {"SamplerState", Sampler},
    {"SamplerComparisonState", Sampler, kCompares},
    {"StructuredBuffer", Structured},
    {"RWStructuredBuffer", Structured, kWritable},
    {"RasterizerOrderedStructuredBuffer", Structured, kOrderedView},
    {"AppendStructuredBuffer", Structured, kWritable | kAppends},
    {"ConsumeStructuredBuffer", Structured, kWritable | kConsumes},
    {"ByteAddressBuffer", Bytes},
    {"RWByteAddressBuffer", Bytes, kWritable},
    {"RasterizerOrderedByteAddressBuffer", Bytes, kOrderedView},
    {"ConstantBuffer", Constants},
    {"TextureBuffer", Constants, kInStorage},
    {"RaytracingAccelerationStructure", AccelerationStructure},
    {"RayQuery", RayQuery},
    {"InputPatch", InputPatch},
    {"OutputPatch", OutputPatch},
    {"PointStream", Stream},
    {"LineStream", Stream},
    {"TriangleStream", Stream},
    {"ResourceDescriptorHeap", Heap},
    {"SamplerDescriptorHeap", Heap, kForSamplers},
    {"vector", Vector},
    {"matrix", Matrix},
    {"BufferPointer", BufferPointer, kInVk},
    {"SpirvType", Spirv, kInVk | kSized},
    {"SpirvOpaqueType", Spirv, kInVk},
    {"ext_type", Spirv, kInVk | kDefinedByCall},
    {"Literal", Literal, kInVk},
    {"integral_constant", IntegralConstant, kInVk},
    {"ext_result_id", ResultId, kInVk},
};
constexpr NameTable kObjectTable(kObjects);
constexpr ObjectInfo kHeapEntries[] = {
    {"an entry of ResourceDescriptorHeap", HeapEntry},
    {"an entry of SamplerDescriptorHeap", HeapEntry, kForSamplers}};

struct NamedNumber {
  std::string_view name;
  u32 value;
  bool in_vk = false;
};

constexpr NamedNumber kNumbers[] = {{"RAY_FLAG_NONE", 0},
                                    {"RAY_FLAG_FORCE_OPAQUE", 1},
                                    {"RAY_FLAG_FORCE_NON_OPAQUE", 2},
                                    {"RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", 4},
                                    {"RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", 8},
                                    {"RAY_FLAG_CULL_BACK_FACING_TRIANGLES", 0x10},
                                    {"RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", 0x20},
                                    {"RAY_FLAG_CULL_OPAQUE", 0x40},
                                    {"RAY_FLAG_CULL_NON_OPAQUE", 0x80},
                                    {"RAY_FLAG_SKIP_TRIANGLES", 0x100},
                                    {"RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200},
                                    {"COMMITTED_NOTHING", 0},
                                    {"COMMITTED_TRIANGLE_HIT", 1},
                                    {"COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 2},
                                    {"CANDIDATE_NON_OPAQUE_TRIANGLE", 0},
                                    {"CANDIDATE_PROCEDURAL_PRIMITIVE", 1},
                                    {"HIT_KIND_NONE", 0},
                                    {"HIT_KIND_TRIANGLE_FRONT_FACE", 0xFE},
                                    {"HIT_KIND_TRIANGLE_BACK_FACE", 0xFF},
                                    {"UAV_MEMORY", 1},
                                    {"GROUP_SHARED_MEMORY", 2},
                                    {"ALL_MEMORY", 15},
                                    {"GROUP_SYNC", 1},
                                    {"GROUP_SCOPE", 2},
                                    {"DEVICE_SCOPE", 4},
                                    {"CrossDeviceScope", 0, true},
                                    {"DeviceScope", 1, true},
                                    {"WorkgroupScope", 2, true},
                                    {"SubgroupScope", 3, true},
                                    {"InvocationScope", 4, true},
                                    {"QueueFamilyScope", 5, true}};
constexpr NameTable kNumberTable(kNumbers);

struct ScalarName {
  std::string_view name;
  std::optional<Base> base;  // without 16-bit types, where some names do not exist
  Base native;               // with 16-bit types
};

constexpr ScalarName kScalars[] = {{"float", Base::Float, Base::Float},
                                   {"int", Base::Int, Base::Int},
                                   {"uint", Base::Uint, Base::Uint},
                                   {"bool", Base::Bool, Base::Bool},
                                   {"half", Base::Half, Base::Float16},
                                   {"double", Base::Double, Base::Double},
                                   {"dword", Base::Uint, Base::Uint},
                                   {"min16float", Base::Min16Float, Base::NativeMin16Float},
                                   {"min10float", Base::Min10Float, Base::NativeMin10Float},
                                   {"min16int", Base::Min16Int, Base::NativeMin16Int},
                                   {"min12int", Base::Min12Int, Base::NativeMin12Int},
                                   {"min16uint", Base::Min16Uint, Base::NativeMin16Uint},
                                   {"float16_t", std::nullopt, Base::Float16},
                                   {"float32_t", Base::Float, Base::Float},
                                   {"float64_t", Base::Double, Base::Double},
                                   {"int16_t", std::nullopt, Base::Int16},
                                   {"int32_t", Base::Int, Base::Int},
                                   {"int64_t", Base::Int64, Base::Int64},
                                   {"uint16_t", std::nullopt, Base::Uint16},
                                   {"uint32_t", Base::Uint, Base::Uint},
                                   {"uint64_t", Base::Uint64, Base::Uint64},
                                   {"int8_t4_packed", Base::PackedInt8, Base::PackedInt8},
                                   {"uint8_t4_packed", Base::PackedUint8, Base::PackedUint8}};
constexpr NameTable kScalarTable(kScalars);

// Gives the type with a name such as float, uint2 or half3x4, or else null.
const Type* numeric_named(ExprFactory& exprs, std::string_view name) {
  const auto digit = [&](size_t from_end) {
    const char c = name.size() > from_end ? name[name.size() - from_end] : '\0';
    return c >= '1' && c <= '4' ? static_cast<u32>(c - '0') : 0;
  };
  const u32 columns = digit(1),
            rows = columns != 0 && digit(3) != 0 && name[name.size() - 2] == 'x' ? digit(3) : 0;
  const ScalarName* scalar = kScalarTable.find(name.substr(0, name.size() - (rows != 0      ? 3
                                                                             : columns != 0 ? 1
                                                                                            : 0)));
  if (scalar == nullptr || (!scalar->base && !exprs.options.native_16bit)) return nullptr;
  const Base base = exprs.options.native_16bit ? scalar->native : *scalar->base;
  return rows != 0      ? exprs.types.matrix(base, rows, columns)
         : columns != 0 ? exprs.types.vector(base, columns)
                        : exprs.types.scalar(base);
}

// Makes a built-in struct. Each field is given by its name and its number of floats.
const Type* struct_of(ExprFactory& exprs, SymbolTable& symbols, std::string_view name,
                      List<std::pair<const char*, u32>> floats) {
  const auto outside = symbols.enter(symbols.built_ins());
  Record& record = symbols.open_scope_of(exprs.types.add_record(name, Kind::Struct));
  for (const auto& [field_name, size] : floats) {
    Field& field = record.fields.emplace_back();
    field.name = symbols.intern(field_name);
    field.type = exprs.types.scalar_or_vector(Base::Float, size);
    Symbol* symbol = symbols.declare(record.scope, field.name, Loc::None, Symbol::Is::Field);
    symbol->type = record.type;
    symbol->field = size32(record.fields) - 1;
  }
  complete_struct(exprs, record);
  return record.type;
}

const Type* other_type_named(ExprFactory& exprs, SymbolTable& symbols, std::string_view name) {
  if (name == "RayDesc")
    return struct_of(exprs, symbols, name,
                     {{"Origin", 3}, {"TMin", 1}, {"Direction", 3}, {"TMax", 1}});
  if (name == "BuiltInTriangleIntersectionAttributes")
    return struct_of(exprs, symbols, name, {{"barycentrics", 2}});
  if (name == "RAY_FLAG" || name == "COMMITTED_STATUS" || name == "CANDIDATE_TYPE")
    return exprs.types.uint;
  if (name == "sampler") return type_named(symbols, "SamplerState");
  if (name == "void") return exprs.types.void_type;
  return name == "string" ? exprs.types.string : nullptr;
}

const Type* make_object(ExprFactory& exprs, const ObjectInfo& object, ir::TypeId id,
                        const Type* element = nullptr, TypeList arguments = {}, i64 number = 0) {
  Type type;
  type.kind = Kind::Object;
  type.object = &object;
  type.ir = id;
  type.element = element;
  type.arguments = arguments;
  type.number = number;
  return exprs.types.intern(type);
}

// Reads the arguments of a built-in template, and reports those of the wrong kind.
class Arguments {
 public:
  Arguments(ExprFactory& exprs, const ObjectInfo& object, TypeList given, Loc loc)
      : exprs_(exprs), object_(object), given_(given), loc_(loc) {}

  void expect(size_t least, size_t most) const {
    if (given_.size() < least || given_.size() > most)
      exprs_.fail(loc_, "'{}' cannot take {} template argument{}", object_.name, given_.size(),
                  given_.size() == 1 ? "" : "s");
  }
  const Type* type(size_t at, const Type* otherwise = nullptr) const {
    if (at >= given_.size()) return otherwise;
    if (given_[at]->is(Kind::Constant) || given_[at]->is(Kind::Template) ||
        given_[at]->is(Kind::Void))
      exprs_.fail(loc_, "argument {} of '{}' must be a type with values", at + 1, object_.name);
    return given_[at];
  }
  u32 number(size_t at, u32 otherwise, i64 least, i64 most) const {
    if (at >= given_.size()) return otherwise;
    if (!given_[at]->is(Kind::Constant) || given_[at]->number < least || given_[at]->number > most)
      exprs_.fail(loc_, "argument {} of '{}' must be a number from {} to {}", at + 1, object_.name,
                  least, most);
    return given_[at]->length();
  }
  Base base() const {
    const Type* scalar = type(0, exprs_.types.real);
    if (!scalar->is(Kind::Scalar))
      exprs_.fail(loc_, "a {} is made of scalars, not of '{}'", object_.name, name_of(scalar));
    return scalar->base;
  }

 private:
  ExprFactory& exprs_;
  const ObjectInfo& object_;
  TypeList given_;
  Loc loc_;
};

}  // namespace

const Type* object_type(ExprFactory& exprs, const ObjectInfo& object, TypeList given, Loc loc) {
  Types& types = exprs.types;
  const Arguments arguments(exprs, object, given, loc);
  const auto with_number = [&](ir::TypeId id, const Type* element, u32 number) {
    return make_object(exprs, object, id, element, {element, types.constant(types.integer, number)},
                       number);
  };
  switch (object.kind) {
    case Vector:
      arguments.expect(0, 2);
      return types.vector(arguments.base(), arguments.number(1, 4, 1, 4));
    case Matrix:
      arguments.expect(0, 3);
      return types.matrix(arguments.base(), arguments.number(1, 4, 1, 4),
                          arguments.number(2, 4, 1, 4));
    case Image: {
      const bool counts_samples = object.has(kMultisampled) && object.dim != Dim::SubpassData;
      arguments.expect(0, counts_samples ? 2 : 1);
      const Type* texel = arguments.type(0, types.vector(Base::Float, 4))->plain;
      if (!texel->is_numeric() || texel->is(Kind::Matrix) ||
          texel->size() * bit_width(scalar_of(texel->base)) > 128)
        exprs.fail(loc,
                   "the texels of '{}' must be scalars or vectors of up to 16 bytes; '{}' is not",
                   object.name, name_of(texel));
      // The sample count has no effect on the module, and DXC takes any number.
      return counts_samples
                 ? with_number(ir::kUint, texel, arguments.number(1, 0, INT32_MIN, UINT32_MAX))
                 : make_object(exprs, object, ir::kUint, texel, {texel});
    }
    case Constants:
    case Structured:
    case Stream:
      arguments.expect(1, 1);
      if (object.kind == Constants && !given[0]->is(Kind::Struct))
        exprs.fail(loc, "'{}' takes a struct, not '{}'", object.name, name_of(given[0]));
      if (holds_resource(arguments.type(0)))
        exprs.fail(loc, "'{}' cannot hold a resource", object.name);
      return make_object(exprs, object, ir::kUint, given[0], given);
    case RayQuery: {
      arguments.expect(1, 2);
      const u32 flags = arguments.number(0, 0, 0, UINT32_MAX);
      return make_object(exprs, object, ir::kUint, nullptr, {types.constant(types.integer, flags)},
                         flags);
    }
    case InputPatch:
    case OutputPatch: {
      arguments.expect(2, 2);
      const u32 count = arguments.number(1, 0, 1, 32);
      return with_number(types.array(arguments.type(0), count)->ir, given[0]->plain, count);
    }
    case BufferPointer: {
      arguments.expect(1, 2);
      const u32 alignment = arguments.number(1, 0, 0, UINT32_MAX);
      if (alignment != 0 && !std::has_single_bit(alignment))
        exprs.fail(loc, "an alignment must be a power of two");
      return with_number(exprs.resources.buffer_pointer_to(arguments.type(0), alignment, loc),
                         given[0], alignment);
    }
    case Spirv: {
      // The first arguments are the opcode and, for a SpirvType, its size and alignment.
      const size_t fixed = object.has(kSized) ? 3 : 1;
      arguments.expect(fixed, limits::kParameters);
      TypeVector kept(given);
      for (u32 i = 0; i < fixed; ++i)
        kept[i] = types.constant(types.uint, arguments.number(i, 0, 0, UINT32_MAX));
      return make_object(
          exprs, object,
          raw_type(exprs, arguments.number(0, 0, 0, 0xFFFF), given.subspan(fixed), loc), nullptr,
          kept);
    }
    case IntegralConstant: {
      arguments.expect(2, 2);
      if (!given[0]->is_arithmetic() || !given[1]->is(Kind::Constant))
        exprs.fail(loc, "'integral_constant' takes a type and a number");
      Type constant = *types.constant(given[0], given[1]->number);
      constant.object = &object;
      constant.plain = nullptr;
      return types.intern(constant);
    }
    case Literal:
      arguments.expect(1, 1);
      return make_object(exprs, object, ir::TypeId::None, nullptr, given,
                         arguments.number(0, 0, 0, UINT32_MAX));
    case ResultId: arguments.expect(1, 1); return arguments.type(0);
    default: arguments.expect(0, 0); return make_object(exprs, object, ir::kUint);
  }
}

Symbol* declare_built_in(ExprFactory& exprs, SymbolTable& symbols, Scope* in, Name name) {
  const std::string_view text = exprs.text(name);
  const bool in_vk = in == symbols.vk();
  if (const Type* type = in_vk ? nullptr : numeric_named(exprs, text))
    return symbols.declare_type(in, name, Loc::None, type);
  if (const Intrinsic* intrinsic = find_intrinsic(text, in_vk)) {
    Symbol* symbol = symbols.declare(in, name, Loc::None, Symbol::Is::Intrinsic);
    symbol->intrinsic = intrinsic;
    return symbol;
  }
  if (const ObjectInfo* object = kObjectTable.find(text);
      object != nullptr && (object->has(kInVk) == in_vk || object->dim == Dim::SubpassData)) {
    if (object->kind == Heap) {
      const Type* entry =
          make_object(exprs, kHeapEntries[object->has(kForSamplers) ? 1 : 0], ir::kUint);
      return symbols.declare_value(
          in, name,
          exprs.constant(exprs.module.uint32(0), make_object(exprs, *object, ir::kUint, entry),
                         Loc::None));
    }
    if (object->kind == Sampler || object->kind == Bytes || object->kind == AccelerationStructure)
      return symbols.declare_type(in, name, Loc::None, object_type(exprs, *object, {}, Loc::None));
    Symbol* symbol = symbols.declare(in, name, Loc::None, Symbol::Is::Generic);
    symbol->object = object;
    return symbol;
  }
  if (const NamedNumber* number = kNumberTable.find(text);
      number != nullptr && number->in_vk == in_vk)
    return symbols.declare_value(in, name, exprs.uint(number->value));
  const Type* type = in_vk ? nullptr : other_type_named(exprs, symbols, text);
  return type != nullptr ? symbols.declare_type(in, name, Loc::None, type) : nullptr;
}

const ObjectInfo& object_named(std::string_view name) { return *kObjectTable.find(name); }

const Type* type_named(SymbolTable& symbols, std::string_view built_in) {
  return symbols.find_in(symbols.built_ins(), symbols.intern(built_in))->type;
}

}  // namespace shale::hlsl
