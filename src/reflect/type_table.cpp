#include "reflect/type_table.h"

#include <algorithm>
#include <string_view>

#include "base/text.h"
#include "ir/memory_decorations.h"

namespace shale::reflect {
namespace {

struct GlslScalarName {
  char name[16];
  char prefix[8];  // of "vec" and "mat"
};

// In the order of Scalar.
constexpr GlslScalarName kGlslScalarNames[] = {{"bool", "b"},
                                               {"int8_t", "i8"},
                                               {"uint8_t", "u8"},
                                               {"int16_t", "i16"},
                                               {"uint16_t", "u16"},
                                               {"int", "i"},
                                               {"uint", "u"},
                                               {"int64_t", "i64"},
                                               {"uint64_t", "u64"},
                                               {"float16_t", "f16"},
                                               {"float", ""},
                                               {"double", "d"},
                                               {"bfloat16_t", "bf16"},
                                               {"floate4m3_t", "fe4m3"},
                                               {"floate5m2_t", "fe5m2"},
                                               {"floate2m1_t", "fe2m1"},
                                               {"floate3m2_t", "fe3m2"},
                                               {"floate2m3_t", "fe2m3"},
                                               {"floatue8m0_t", "fue8m0"},
                                               {"floatmxint8_t", "fmxint8"}};
static_assert(size32(kGlslScalarNames) == kScalarCount);

std::string glsl_name_of_numbers(const Type& type) {
  const bool is_stored_bool = type.has_layout && type.scalar == Scalar::Bool;
  const GlslScalarName& names = kGlslScalarNames[raw(is_stored_bool ? Scalar::U32 : type.scalar)];
  const std::string_view name = names.name, prefix = names.prefix;
  if (type.is(TypeKind::Scalar)) return std::string(name);
  if (type.is(TypeKind::Vector))
    return type.rows >= 2 && type.rows <= 4 ? formatted("{}vec{}", prefix, type.rows)
                                            : formatted("vector<{}, {}>", name, type.rows);
  return type.rows == type.columns ? formatted("{}mat{}", prefix, type.rows)
                                   : formatted("{}mat{}x{}", prefix, type.columns, type.rows);
}

std::string_view glsl_name_of(spv::Dim dim) {
  switch (dim) {
    case spv::Dim::Dim1D: return "1D";
    case spv::Dim::Dim3D: return "3D";
    case spv::Dim::Cube: return "Cube";
    case spv::Dim::Rect: return "2DRect";
    case spv::Dim::Buffer: return "Buffer";
    default: return "2D";
  }
}

std::string glsl_name_of_image(const Type& type) {
  const ir::ImageShape shape = type.image;
  const std::string_view prefix = !is_integer(type.scalar) ? ""
                                  : bit_width(type.scalar) == 64
                                      ? kGlslScalarNames[raw(type.scalar)].prefix
                                  : is_signed(type.scalar) ? "i"
                                                           : "u";
  const std::string_view samples = shape.multisampled ? "MS" : "";
  if (shape.dim == spv::Dim::SubpassData) return formatted("{}subpassInput{}", prefix, samples);
  const bool is_combined = type.is(TypeKind::CombinedImageSampler);
  const std::string_view noun = shape.storage                                  ? "image"
                                : is_combined || shape.dim == spv::Dim::Buffer ? "sampler"
                                                                               : "texture";
  return formatted("{}{}{}{}{}{}", prefix, noun, glsl_name_of(shape.dim), samples,
                   shape.arrayed ? "Array" : "", type.compares ? "Shadow" : "");
}

void describe_components(Type& result, TypeKind kind, Scalar scalar, u32 count) {
  result.kind = kind;
  result.scalar = scalar;
  result.rows = count;
  result.size = stored_size(scalar) * count;
  result.name = glsl_name_of_numbers(result);
}

void describe_texels(Type& result, TypeKind kind, Scalar scalar, ir::ImageShape shape) {
  result.kind = kind;
  result.scalar = scalar;
  result.image = shape;
  result.compares = kind == TypeKind::CombinedImageSampler && shape.depth;
  result.name = glsl_name_of_image(result);
}

void describe_sampler(Type& result) {
  result.kind = TypeKind::Sampler;
  result.name = "sampler";
}

void describe_acceleration_structure(Type& result) {
  result.kind = TypeKind::AccelerationStructure;
  result.name = "accelerationStructureEXT";
}

// Names a type of kind Other in an error message.
std::string name_of_other(ir::Type type) {
  if (type.is_long_vector()) return "a vector whose length is a specialization constant";
  if (type.is(ir::TypeKind::CooperativeMatrix)) return "OpTypeCooperativeMatrixKHR";
  if (!type.is(ir::TypeKind::Raw)) return "an opaque type";
  const std::optional<Op> op = find_op(OpOrigin::Core, type.count);
  return op ? formatted("Op{}", grammar_of(*op).name())
            : formatted("the operation with the opcode {}", type.count);
}

}  // namespace

std::optional<u32> decorated_number(const ir::Module& module,
                                    std::span<const ir::Decoration> decorations,
                                    spv::Decoration kind) {
  std::optional<u32> number;
  for (const ir::Decoration& decoration : decorations) {
    if (decoration.kind == kind && !decoration.operands.empty() &&
        decoration.operands[0].is_literal())
      number = module.number_of(decoration.operands[0]);
  }
  return number;
}

TypeTable::TypeTable(const ir::Module& module, const spirv::WrittenIds& ids, Reflection& reflection)
    : module_(module), ids_(ids), reflection_(reflection) {
  for (const spirv::WrittenIds::Type& type : ids.types)
    spirv_ids_[pair_key(type.type, type.layout)] = type.id;
  reflection.declared_types.reserve(ids.types.size());
  for (const spirv::WrittenIds::Type& type : ids.types)
    reflection.declared_types.push_back(&of(ir::TypeId{type.type}, ir::LayoutId{type.layout}));
  std::ranges::stable_sort(reflection.declared_types, {}, &Type::spirv_id);
}

Type& TypeTable::of(ir::TypeId id, ir::LayoutId layout) {
  Type& result = describe(id, layout);
  while (!open_references_.empty()) {
    const auto [reference, pointer] = open_references_.back();
    open_references_.pop_back();
    reference->element = &describe(pointer.element, pointer.layout());
  }
  return result;
}

// A layout makes a distinct SPIR-V type only for an aggregate, or for a vector with gaps.
u32 TypeTable::spirv_id_of(ir::TypeId id, ir::LayoutId layout) const {
  const u32* found = spirv_ids_.find(pair_key(raw(id), raw(layout)));
  if (found != nullptr) return *found;
  if (layout == ir::LayoutId::None || module_.types[id].is_aggregate()) return 0;
  if (module_.types[id].scalar == Scalar::Bool) id = module_.types.with_scalar(id, Scalar::U32);
  return spirv_id_of(id, ir::LayoutId::None);
}

Type& TypeTable::describe(ir::TypeId id, ir::LayoutId layout) {
  const u64 key = pair_key(raw(id), raw(layout));
  if (Type* const* known = described_.find(key)) return **known;
  Type& result = reflection_.types.emplace_back();
  described_[key] = &result;
  result.spirv_id = spirv_id_of(id, layout);
  result.has_layout = layout != ir::LayoutId::None;
  const ir::Type type = module_.types[id];
  if (type.is_numbers() || (type.is_long_vector() && type.count != 0)) {
    describe_numbers(result, id, layout);
  } else if (type.is_array()) {
    describe_array(result, type, layout);
  } else if (type.is(ir::TypeKind::Struct)) {
    describe_struct(result, id, layout);
  } else if (type.is(ir::TypeKind::Image) || type.is(ir::TypeKind::SampledImage)) {
    describe_image(result, id);
  } else if (type.is(ir::TypeKind::Sampler)) {
    describe_sampler(result);
    result.compares = id == ir::TypeId::ShadowSampler;
  } else if (type.is(ir::TypeKind::AccelerationStructure)) {
    describe_acceleration_structure(result);
  } else if (type.is(ir::TypeKind::Pointer) &&
             type.storage() == spv::StorageClass::PhysicalStorageBuffer) {
    result.kind = TypeKind::Reference;
    result.size = sizeof(u64);
    open_references_.emplace_back(&result, type);
  } else if (!type.is(ir::TypeKind::Raw) || !describe_inline_spirv(result, id)) {
    result.name = name_of_other(type);
    result.undescribed = &result;
  }
  return result;
}

void TypeTable::describe_numbers(Type& result, ir::TypeId id, ir::LayoutId layout_id) {
  const ir::Type type = module_.types[id];
  const ir::Layout& layout = module_.layouts[layout_id];
  // SPIR-V has no stride for a vector, so the writer declares one with gaps as an array.
  if (type.is(ir::TypeKind::Vector) && layout.is_spread)
    return describe_array(result, type, layout_id);
  if (!type.is(ir::TypeKind::Matrix)) {
    const TypeKind kind = type.is(ir::TypeKind::Scalar) ? TypeKind::Scalar : TypeKind::Vector;
    return describe_components(result, kind, type.scalar, type.count);
  }
  result.kind = TypeKind::Matrix;
  result.scalar = type.scalar;
  result.rows = module_.types.rows(id);
  result.columns = type.count;
  result.is_row_major = layout.row_major;
  result.stride = layout.stride;
  const u32 vectors = layout.row_major ? result.rows : result.columns;
  const u64 vector_size =
      stored_size(type.scalar) * (layout.row_major ? result.columns : result.rows);
  result.size = (result.has_layout ? layout.stride : vector_size) * (vectors - 1) + vector_size;
  result.name = glsl_name_of_numbers(result);
}

void TypeTable::describe_array(Type& result, ir::Type array, ir::LayoutId layout) {
  result.kind = TypeKind::Array;
  result.element = &describe(array.element, module_.layouts.part(layout, 0));
  result.undescribed = result.element->undescribed;
  result.stride = module_.layouts[layout].stride;
  if (array.is(ir::TypeKind::Vector)) result.length.value = array.count;
  if (array.is(ir::TypeKind::Array)) result.length = count_of(array.length());
  if (result.stride != 0 && result.length.value != 0)
    result.size = u64{result.stride} * (result.length.value - 1) + result.element->size;
}

void TypeTable::describe_struct(Type& result, ir::TypeId id, ir::LayoutId layout) {
  const ir::Struct& declared = module_.types.struct_of(id);
  result.kind = TypeKind::Struct;
  result.name = declared.name;
  result.is_block = declared.is_block || module_.layouts[layout].is_block;
  result.members.resize(declared.members.size());
  for (u32 i = 0; i < result.members.size(); ++i) {
    const ir::Member& source = declared.members[i];
    const auto number = [&](spv::Decoration kind) {
      return decorated_number(module_, source.decorations, kind);
    };
    Member& member = result.members[i];
    member.name = source.name;
    member.type = &describe(source.type, module_.layouts.part(layout, i));
    member.offset = number(spv::Decoration::Offset);
    member.location = number(spv::Decoration::Location);
    if (const std::optional<u32> built_in = number(spv::Decoration::BuiltIn))
      member.built_in = spv::BuiltIn{*built_in};
    member.qualifiers = written_qualifiers(source.memory, source.decorations);
    member.initializer = scalars_of(source.initializer);
    if (result.undescribed == nullptr) result.undescribed = member.type->undescribed;
    if (!result.has_layout) continue;
    member.offset = module_.layouts[layout].fields[i].offset;
    result.size = std::max(result.size, *member.offset + member.type->size);
  }
}

void TypeTable::describe_image(Type& result, ir::TypeId id) {
  const bool has_sampler = module_.types[id].is(ir::TypeKind::SampledImage);
  const ir::TypeId image_id = has_sampler ? module_.types[id].element : id;
  const ir::Type image = module_.types[image_id];
  // In SPIR-V 1.6, the writer declares a samplerBuffer as its image alone.
  const bool is_combined =
      has_sampler && result.spirv_id != spirv_id_of(image_id, ir::LayoutId::None);
  describe_texels(result, is_combined ? TypeKind::CombinedImageSampler : TypeKind::Image,
                  module_.types[image.element].scalar, image.image());
}

// Describes an inline SPIR-V type whose opcode and operands spell an ordinary type, such as a
// vector or an image. Returns false for any other type.
bool TypeTable::describe_inline_spirv(Type& result, ir::TypeId id) {
  const std::span<const ir::Value> operands = module_.types.parameters(id);
  const auto number = [&](size_t i) {
    return i < operands.size() && operands[i].is_literal() ? module_.number_of(operands[i]) : 0;
  };
  const Type none;
  const Type& first = !operands.empty() && module_.is(operands[0], ir::GlobalKind::TypeName)
                          ? describe(module_[operands[0]].type, ir::LayoutId::None)
                          : none;
  switch (const Op op = find_op(OpOrigin::Core, module_.types[id].count).value_or(Op::Raw)) {
    case Op::TypeSampler: describe_sampler(result); break;
    case Op::TypeAccelerationStructureKHR: describe_acceleration_structure(result); break;
    case Op::TypeInt:
    case Op::TypeFloat:
      for (u32 i = raw(Scalar::I8); i <= raw(Scalar::F64); ++i) {
        const auto scalar = static_cast<Scalar>(i);
        const bool is_same_kind = op == Op::TypeFloat ? is_float(scalar) && operands.size() == 1
                                  : number(1) != 0    ? is_signed(scalar)
                                                      : is_unsigned(scalar);
        if (is_same_kind && bit_width(scalar) == number(0))
          describe_components(result, TypeKind::Scalar, scalar, 1);
      }
      break;
    case Op::TypeVector:
      if (first.is(TypeKind::Scalar))
        describe_components(result, TypeKind::Vector, first.scalar, number(1));
      break;
    case Op::TypeImage:
      if (first.is(TypeKind::Scalar))
        describe_texels(result, TypeKind::Image, first.scalar,
                        {spv::Dim{number(1)}, number(2) == 1, number(3) != 0, number(4) != 0,
                         number(5) == 2, spv::ImageFormat{number(6)}});
      break;
    case Op::TypeSampledImage:
      if (first.is(TypeKind::Image))
        describe_texels(result, TypeKind::CombinedImageSampler, first.scalar, first.image);
      break;
    default: break;
  }
  return !result.is(TypeKind::Other);
}

Count TypeTable::count_of(ir::Value constant) const {
  const ir::Value value = module_.unspecialized(constant);
  Count count{value ? static_cast<u32>(module_[value].bits) : 0};
  if (module_.is_constant(constant)) return count;
  count.spirv_id = ids_.globals[constant.index()];
  if (module_.is(constant, ir::GlobalKind::SpecScalar))
    count.constant_id = decorated_number(module_, module_.declaration_of(constant).decorations,
                                         spv::Decoration::SpecId);
  return count;
}

// A `constant` that is none, or a null constant, is all zero. Returns false for a type that holds
// something other than numbers.
bool TypeTable::add_scalars(ir::TypeId id, ir::Value constant, Scalars& scalars) const {
  const ir::Type type = module_.types[id];
  if (type.is(ir::TypeKind::Scalar)) {
    scalars.push_back(constant ? module_[constant].bits : 0);
    return true;
  }
  if (!type.is_numbers() && !type.is_long_vector() && !type.is_aggregate()) return false;
  const bool has_parts = module_.is(constant, ir::GlobalKind::Composite);
  for (u32 i = 0; i < type.count; ++i) {
    if (!add_scalars(module_.types.part(id, i),
                     has_parts ? module_[constant].operands()[i] : ir::Value(), scalars))
      return false;
  }
  return true;
}

Scalars TypeTable::scalars_of(ir::Value constant) const {
  const ir::Value value = constant ? module_.unspecialized(constant) : ir::Value();
  Scalars scalars;
  if (value && !add_scalars(module_[value].type, value, scalars)) scalars.clear();
  return scalars;
}

u16 TypeTable::written_qualifiers(u16 memory, std::span<const ir::Decoration> decorations) const {
  u16 written = ir::memory::decorated_qualifiers(module_, memory);
  // Inline SPIR-V gives qualifiers as plain decorations.
  for (const ir::Decoration& decoration : decorations)
    written |= ir::memory::qualifier_of(decoration.kind);
  return written;
}

}  // namespace shale::reflect
