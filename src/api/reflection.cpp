// The functions of shale/reflection.h, and the conversion to its structs.
#include "api/reflection.h"

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "api/result.h"

namespace shale::api {
namespace {

using reflect::TypeKind;
using reflect::VariableKind;

static_assert(SHALE_TYPE_OTHER == raw(TypeKind::Other) &&
              SHALE_TYPE_SCALAR == raw(TypeKind::Scalar) &&
              SHALE_TYPE_STRUCT == raw(TypeKind::Struct) &&
              SHALE_TYPE_IMAGE == raw(TypeKind::Image) &&
              SHALE_TYPE_ACCELERATION_STRUCTURE == raw(TypeKind::AccelerationStructure));

u32 or_none(std::optional<u32> number) { return number.value_or(SHALE_NONE); }
u32 or_none(std::optional<spv::BuiltIn> built_in) { return built_in ? raw(*built_in) : SHALE_NONE; }

u32 constant_id_of(const reflect::Count& count) {
  return count.constant_id.value_or(count.is_specialized() ? SHALE_COMPUTED : SHALE_NONE);
}

int c_value_of(Scalar scalar) {
  return scalar == Scalar::None     ? SHALE_SCALAR_NONE
         : scalar == Scalar::Bool   ? SHALE_SCALAR_BOOL
         : is_signed(scalar)        ? SHALE_SCALAR_INT
         : is_unsigned(scalar)      ? SHALE_SCALAR_UINT
         : is_storage_float(scalar) ? SHALE_SCALAR_ENCODED_FLOAT
                                    : SHALE_SCALAR_FLOAT;
}

u32 c_value_of(Stage stage) {
  switch (stage) {
    case Stage::Vertex: return SHALE_STAGE_VERTEX;
    case Stage::TessControl: return SHALE_STAGE_TESSELLATION_CONTROL;
    case Stage::TessEvaluation: return SHALE_STAGE_TESSELLATION_EVALUATION;
    case Stage::Geometry: return SHALE_STAGE_GEOMETRY;
    case Stage::Fragment: return SHALE_STAGE_FRAGMENT;
    case Stage::Compute: return SHALE_STAGE_COMPUTE;
    case Stage::RayGeneration: return SHALE_STAGE_RAY_GENERATION;
    case Stage::Intersection: return SHALE_STAGE_INTERSECTION;
    case Stage::AnyHit: return SHALE_STAGE_ANY_HIT;
    case Stage::ClosestHit: return SHALE_STAGE_CLOSEST_HIT;
    case Stage::Miss: return SHALE_STAGE_MISS;
    case Stage::Callable: return SHALE_STAGE_CALLABLE;
    case Stage::Task: return SHALE_STAGE_TASK;
    default: return SHALE_STAGE_MESH;
  }
}

int c_value_of(VariableKind kind) {
  switch (kind) {
    case VariableKind::Sampler: return SHALE_DESCRIPTOR_SAMPLER;
    case VariableKind::CombinedImageSampler: return SHALE_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    case VariableKind::SampledImage: return SHALE_DESCRIPTOR_SAMPLED_IMAGE;
    case VariableKind::StorageImage: return SHALE_DESCRIPTOR_STORAGE_IMAGE;
    case VariableKind::UniformTexelBuffer: return SHALE_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    case VariableKind::StorageTexelBuffer: return SHALE_DESCRIPTOR_STORAGE_TEXEL_BUFFER;
    case VariableKind::UniformBuffer: return SHALE_DESCRIPTOR_UNIFORM_BUFFER;
    case VariableKind::StorageBuffer: return SHALE_DESCRIPTOR_STORAGE_BUFFER;
    case VariableKind::InputAttachment: return SHALE_DESCRIPTOR_INPUT_ATTACHMENT;
    case VariableKind::AccelerationStructure: return SHALE_DESCRIPTOR_ACCELERATION_STRUCTURE;
    case VariableKind::LooseUniform: return SHALE_DESCRIPTOR_LOOSE_UNIFORM;
    case VariableKind::AtomicCounter: return SHALE_DESCRIPTOR_ATOMIC_COUNTER;
    default: return SHALE_DESCRIPTOR_NONE;
  }
}

int c_value_of(ir::ResourceKind kind) {
  using enum ir::ResourceKind;
  switch (kind) {
    case TBuffer:
    case TextureBuffer: return SHALE_HLSL_TBUFFER;
    case Texture: return SHALE_HLSL_TEXTURE;
    case TypedBuffer: return SHALE_HLSL_TYPED_BUFFER;
    case StructuredBuffer: return SHALE_HLSL_STRUCTURED_BUFFER;
    case AppendBuffer: return SHALE_HLSL_APPEND_BUFFER;
    case ConsumeBuffer: return SHALE_HLSL_CONSUME_BUFFER;
    case ByteAddressBuffer: return SHALE_HLSL_BYTE_ADDRESS_BUFFER;
    case Sampler:
    case ComparisonSampler: return SHALE_HLSL_SAMPLER;
    case SubpassInput: return SHALE_HLSL_SUBPASS_INPUT;
    case AccelerationStructure: return SHALE_HLSL_ACCELERATION_STRUCTURE;
    default: return SHALE_HLSL_CBUFFER;
  }
}

int c_value_of(ir::SourceType::Kind kind) {
  using Kind = ir::SourceType::Kind;
  return kind == Kind::Scalar || kind == Kind::Enum ? SHALE_TYPE_SCALAR
         : kind == Kind::Vector                     ? SHALE_TYPE_VECTOR
         : kind == Kind::Matrix                     ? SHALE_TYPE_MATRIX
         : kind == Kind::Struct                     ? SHALE_TYPE_STRUCT
                                                    : SHALE_TYPE_OTHER;
}

// Owns the C structs of one reflection.
class CReflection {
 public:
  explicit CReflection(std::shared_ptr<const reflect::Reflection> source)
      : source_(std::move(source)) {
    // Types refer to each other, so all are allocated before any is filled in.
    for (const reflect::Type& type : source_->types) types_[&type] = &make<shale_type>();
    for (const reflect::Type& type : source_->types) fill(*types_.at(&type), type);
    root.entry_point_count = source_->entry_points.size();
    root.entry_points = list_of<shale_entry_point>(source_->entry_points);
    root.constant_count = source_->constants.size();
    root.constants = list_of<shale_specialization_constant>(source_->constants);
  }

  shale_reflection root{};

 private:
  // Allocates a zeroed object that lives as long as this CReflection.
  template <class T>
  T& make() {
    auto object = std::make_shared<T>();
    owned_.push_back(object);
    return *object;
  }

  template <class C, class Source>
  C* convert(const Source& source) {
    C& result = make<C>();
    fill(result, source);
    return &result;
  }

  template <class C, class Source>
  const C* const* list_of(const std::vector<Source>& sources) {
    if (sources.empty()) return nullptr;
    auto& list = make<std::vector<const C*>>();
    list.reserve(sources.size());
    for (const Source& source : sources) list.push_back(convert<C>(source));
    return list.data();
  }

  std::pair<const u8*, size_t> keep(std::vector<u8> bytes) {
    if (bytes.empty()) return {};
    const std::vector<u8>& kept = make<std::vector<u8>>() = std::move(bytes);
    return {kept.data(), kept.size()};
  }

  const u8* used_members_of(const reflect::Variable& variable) {
    if (variable.used_members.empty()) return nullptr;
    auto& flags = make<std::vector<u8>>();
    flags.assign(variable.used_members.begin(), variable.used_members.end());
    return flags.data();
  }

  static const char* name_of(const reflect::Variable& variable) {
    const reflect::Type& type = variable.type->without_arrays();
    return (variable.name.empty() && type.is_block ? type.name : variable.name).c_str();
  }

  void fill(shale_type& c, const reflect::Type& type) {
    c.kind = raw(type.kind);
    c.name = type.name.c_str();
    c.size = type.size;
    c.scalar = c_value_of(type.scalar);
    c.scalar_bits = type.scalar == Scalar::Bool ? 32 : bit_width(type.scalar);
    c.rows = type.rows;
    c.columns = type.columns;
    c.stride = type.stride;
    c.is_row_major = type.is_row_major;
    if (type.element != nullptr) c.element = types_.at(type.element);
    c.length = type.length.value;
    c.length_constant_id = constant_id_of(type.length);
    c.member_count = type.members.size();
    c.members = list_of<shale_member>(type.members);
    c.dimension = static_cast<int>(type.image.dim);
    c.is_arrayed = type.image.arrayed;
    c.is_multisampled = type.image.multisampled;
    c.format = raw(type.image.format);
  }

  void fill(shale_member& c, const reflect::Member& member) {
    c.name = member.name.c_str();
    c.type = types_.at(member.type);
    c.offset = or_none(member.offset);
    c.location = or_none(member.location);
    c.built_in = or_none(member.built_in);
    std::tie(c.initializer, c.initializer_size) =
        keep(reflect::bytes_of(*member.type, member.initializer));
    if (member.hlsl) c.hlsl = convert<shale_hlsl_type>(*member.hlsl);
  }

  static void fill(shale_hlsl_type& c, const reflect::HlslType& type) {
    c = {type.spelling.c_str(), type.base_name.c_str(), c_value_of(type.kind), type.rows,
         type.columns,          type.is_row_major};
  }

  void fill(shale_hlsl_resource& c, const reflect::HlslResource& resource) {
    c.spelling = resource.spelling.c_str();
    c.kind = c_value_of(resource.kind);
    c.register_class = resource.register_class;
    c.register_number = or_none(resource.register_number);
    c.space = resource.space;
    if (resource.element) c.element = convert<shale_hlsl_type>(*resource.element);
    c.is_heap = resource.is_heap;
  }

  void fill(shale_resource& c, const reflect::Variable& variable) {
    const reflect::Type& one = variable.type->without_arrays();
    c.name = name_of(variable);
    c.descriptor_type = c_value_of(variable.kind);
    c.set = or_none(variable.set);
    c.binding = or_none(variable.binding);
    c.count = reflect::descriptor_count(*variable.type);
    c.type = types_.at(&one);
    if (variable.type != &one) c.array_type = types_.at(variable.type);
    if (one.is_block) c.block_size = reflect::declared_size(one);
    c.is_used = variable.is_used;
    c.used_members = used_members_of(variable);
    c.is_read_only = (variable.qualifiers & ir::memory::kReadOnly) != 0;
    c.is_write_only = (variable.qualifiers & ir::memory::kWriteOnly) != 0;
    c.is_comparison = variable.is_comparison();
    c.input_attachment_index = or_none(variable.input_attachment_index);
    c.spirv_id = variable.spirv_id;
    c.location = or_none(variable.location);
    c.offset = or_none(variable.offset);
    std::tie(c.initializer, c.initializer_size) =
        keep(reflect::bytes_of(*variable.type, variable.initializer));
    if (variable.hlsl) c.hlsl = convert<shale_hlsl_resource>(*variable.hlsl);
  }

  void fill(shale_semantic& c, const reflect::Semantic& semantic) {
    c = {semantic.name.c_str(), semantic.index, semantic.is_system_value, semantic.variable.c_str(),
         convert<shale_hlsl_type>(semantic.type)};
  }

  void fill(shale_stage_variable& c, const reflect::Variable& variable) {
    c.name = name_of(variable);
    c.type = types_.at(variable.type);
    c.location = or_none(variable.location);
    c.component = variable.component.value_or(0);
    c.index = variable.index.value_or(0);
    c.built_in = or_none(variable.built_in);
    c.is_used = variable.is_used;
    c.used_members = used_members_of(variable);
    c.spirv_id = variable.spirv_id;
    c.semantic_count = variable.semantics.size();
    c.semantics = list_of<shale_semantic>(variable.semantics);
  }

  void fill(shale_entry_point& c, const reflect::EntryPoint& entry) {
    c.name = entry.name.c_str();
    c.hlsl_function = entry.hlsl_function.c_str();
    c.stage = c_value_of(entry.stage);
    for (size_t axis = 0; axis < 3; ++axis) {
      const reflect::Count size =
          entry.workgroup_size ? (*entry.workgroup_size)[axis] : reflect::Count();
      c.workgroup_size[axis] = size.value;
      c.workgroup_size_constant_ids[axis] = constant_id_of(size);
    }
    auto& inputs = make<std::vector<const shale_stage_variable*>>();
    auto& outputs = make<std::vector<const shale_stage_variable*>>();
    auto& resources = make<std::vector<const shale_resource*>>();
    std::map<u32, shale_resource*> by_id;
    for (const reflect::Variable& variable : entry.variables) {
      if (variable.kind == VariableKind::Input || variable.kind == VariableKind::Output) {
        (variable.kind == VariableKind::Input ? inputs : outputs)
            .push_back(convert<shale_stage_variable>(variable));
        continue;
      }
      const shale_resource* resource = by_id[variable.spirv_id] = convert<shale_resource>(variable);
      if (resource->descriptor_type != SHALE_DESCRIPTOR_NONE) {
        resources.push_back(resource);
        continue;
      }
      // A module may have several push constant blocks or shader records, but an entry point uses
      // at most one of each.
      const shale_resource*& only =
          variable.kind == VariableKind::PushConstants ? c.push_constants : c.shader_record;
      if (only == nullptr || variable.is_used) only = resource;
    }
    const auto resource_with = [&](u32 id) { return by_id.contains(id) ? by_id.at(id) : nullptr; };
    for (const reflect::Variable& variable : entry.variables) {
      if (shale_resource* resource = resource_with(variable.spirv_id)) {
        resource->counter = resource_with(variable.counter_id);
        if (!variable.owner) continue;
        resource->owner = resource_with(variable.owner->spirv_id);
        if (resource->owner != nullptr) continue;
        shale_resource* unlisted = convert<shale_resource>(*variable.owner);
        unlisted->counter = resource_with(variable.owner->counter_id);
        resource->owner = unlisted;
      }
    }
    c.resource_count = resources.size();
    c.resources = resources.data();
    c.input_count = inputs.size();
    c.inputs = inputs.data();
    c.output_count = outputs.size();
    c.outputs = outputs.data();
  }

  void fill(shale_specialization_constant& c, const reflect::SpecializationConstant& constant) {
    c = {constant.name.c_str(), constant.constant_id, types_.at(constant.type),
         constant.default_bits, constant.spirv_id};
  }

  std::shared_ptr<const reflect::Reflection> source_;
  std::map<const reflect::Type*, shale_type*> types_;
  std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace

std::shared_ptr<const shale_reflection> c_reflection_of(
    std::shared_ptr<const reflect::Reflection> source) {
  const auto owner = std::make_shared<CReflection>(std::move(source));
  return {owner, &owner->root};
}

}  // namespace shale::api

shale_result* shale_compile_with_reflection(const char* path, const void* source, size_t size,
                                            const char* const* flags, size_t flag_count,
                                            shale_include_fn include, void* user) {
  return shale::api::answer({shale::options::Command::Compile, path, source, size, flags,
                             flag_count, include, user, true});
}

const shale_reflection* shale_get_reflection(const shale_result* result) {
  return result != nullptr ? result->reflection.get() : nullptr;
}
