// The format extends that of `spirv-cross --reflect`, so that its readers keep working. That is why
// types are keyed by their SPIR-V ids, and why the dimensions of an array go innermost first.
#include "reflect/json.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string_view>
#include <tuple>

#include "base/text.h"
#include "reflect/describe.h"

namespace shale::reflect {
namespace {

using Json = nlohmann::ordered_json;

std::string key_of(const Type& type) { return formatted("_{}", type.spirv_id); }

std::string name_of(const Member& member, size_t index) {
  return member.name.empty() ? formatted("_m{}", index) : member.name;
}

// The name of a type, looking through arrays and references.
std::string base_name_of(const Type& type) {
  const Type* base = &type;
  while (base->element != nullptr) base = base->element;
  if (base->is(TypeKind::AccelerationStructure)) return "accelerationStructureNV";
  return base->name.empty() ? key_of(*base) : base->name;
}

// A key of "types", or the name of a type that has no entry there.
std::string type_field_of(const Type& type) {
  if (type.is(TypeKind::Reference)) return key_of(*type.element);
  const Type& base = type.without_arrays();
  return base.is(TypeKind::Struct) || base.is(TypeKind::Reference) ? key_of(base)
                                                                   : base_name_of(base);
}

std::string name_of(spv::BuiltIn built_in) {
  const GrammarEntry* entry = find_enumerant(spv::OperandKind::BuiltIn, raw(built_in));
  return entry != nullptr ? std::string(entry->name()) : std::to_string(raw(built_in));
}

// GLSL's name: Rgba8Snorm is rgba8_snorm.
std::string name_of(spv::ImageFormat format) {
  if (format == spv::ImageFormat::Rgb10a2ui) return "rgb10_a2ui";
  const GrammarEntry* entry = find_enumerant(spv::OperandKind::ImageFormat, raw(format));
  if (entry == nullptr) return std::to_string(raw(format));
  std::string name;
  for (const char c : entry->name()) {
    if (c >= 'A' && c <= 'Z' && !name.empty()) name += '_';
    name += c;
  }
  return lower_case(name);
}

// JSON has no infinity or NaN, so those are the strings "inf", "-inf" and "nan".
Json scalar_as_json(u64 bits, Scalar scalar, bool with_fewest_digits) {
  if (scalar == Scalar::Bool) return bits != 0;
  if (is_signed(scalar)) return sign_extend(bits, scalar);
  if (is_unsigned(scalar)) return bits;
  const double value = decode_float(bits, scalar);
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  if (scalar == Scalar::F64 || !with_fewest_digits) return value;
  // Round-trip through the shortest float text, to print 0.1 and not 0.10000000149011612.
  return Json::parse(formatted("{}", static_cast<float>(value))).get<double>();
}

// A vector, a matrix or an array is a list of its parts, and a struct is an object.
Json constant_as_json(const Type& type, Scalars::const_iterator& next) {
  if (type.is(TypeKind::Scalar)) return scalar_as_json(*next++, type.scalar, true);
  Json parts;
  for (const Member& member : type.members)
    parts[member.name] = constant_as_json(*member.type, next);
  for (u32 i = 0; i < type.length.value; ++i)
    parts.push_back(constant_as_json(*type.element, next));
  for (u32 column = 0; type.scalar != Scalar::None && column < type.columns; ++column) {
    Json& components = type.is(TypeKind::Matrix) ? parts.emplace_back() : parts;
    for (u32 row = 0; row < type.rows; ++row)
      components.push_back(scalar_as_json(*next++, type.scalar, true));
  }
  return parts;
}

void add_initializer(Json& json, const Type& type, const Scalars& initializer) {
  auto next = initializer.begin();
  if (!initializer.empty()) json["initializer"] = constant_as_json(type, next);
}

void add_number(Json& json, const char* key, std::optional<u32> number) {
  if (number) json[key] = *number;
}

void add_flag(Json& json, const char* key, bool is_set) {
  if (is_set) json[key] = true;
}

// A specialized length is given as the id of its constant.
void add_dimensions(Json& json, const Type& type) {
  if (!type.is(TypeKind::Array)) return;
  add_dimensions(json, *type.element);
  json["array"].push_back(type.length.is_specialized() ? type.length.spirv_id : type.length.value);
  json["array_size_is_literal"].push_back(!type.length.is_specialized());
}

Json hlsl_type_as_json(const HlslType& type) {
  Json json = {{"type", type.spelling}};
  if (type.kind == ir::SourceType::Kind::Matrix)
    json["matrix_order"] = type.is_row_major ? "row_major" : "column_major";
  return json;
}

Json member_as_json(const Member& member, size_t index) {
  const Type &type = *member.type, &base = type.without_arrays();
  Json json = {{"name", name_of(member, index)}, {"type", type_field_of(type)}};
  add_dimensions(json, type);
  add_number(json, "location", member.location);
  add_number(json, "offset", member.offset);
  if (type.is(TypeKind::Array) && type.stride != 0) json["array_stride"] = type.stride;
  if (base.is(TypeKind::Matrix) && base.has_layout) json["matrix_stride"] = base.stride;
  add_flag(json, "row_major", base.is_row_major);
  add_flag(json, "physical_pointer", type.is(TypeKind::Reference));
  add_initializer(json, type, member.initializer);
  if (member.built_in) json["built_in"] = name_of(*member.built_in);
  if (member.hlsl) json["hlsl"] = hlsl_type_as_json(*member.hlsl);
  return json;
}

Json type_as_json(const Type& type) {
  Json json = {{"name", base_name_of(type)}};
  if (type.element != nullptr) {
    add_dimensions(json, type);
    json["type"] = key_of(*type.element);
    add_flag(json, "physical_pointer", type.is(TypeKind::Reference));
    if (type.is(TypeKind::Array)) json["array_stride"] = type.stride;
    return json;
  }
  Json& members = json["members"] = Json::array();
  for (size_t i = 0; i < type.members.size(); ++i)
    members.push_back(member_as_json(type.members[i], i));
  return json;
}

// Lists every struct, then the other types that references point to, and the references that are
// array elements.
Json types_as_json(const Reflection& reflection) {
  std::vector<const Type*> listed;
  for (const Type* type : reflection.declared_types) {
    if (type->is(TypeKind::Struct)) listed.push_back(type);
  }
  for (const Type* type : reflection.declared_types) {
    if (type->is(TypeKind::Reference) ||
        (type->is(TypeKind::Array) && type->element->is(TypeKind::Reference)))
      listed.push_back(type->element);
  }
  // Appended directly, since inserting a key searches all the earlier ones.
  Json::object_t types;
  types.reserve(listed.size());
  std::set<u32> ids;
  for (const Type* type : listed) {
    if (ids.insert(type->spirv_id).second) types.emplace_back(key_of(*type), type_as_json(*type));
  }
  return types;
}

Json entry_point_as_json(const EntryPoint& entry) {
  Json json = {{"name", entry.name}, {"mode", info(entry.stage).extension}};
  for (size_t axis = 0; entry.workgroup_size && axis < entry.workgroup_size->size(); ++axis) {
    const Count& size = (*entry.workgroup_size)[axis];
    if (size.is_specialized() && !size.constant_id)
      throw CannotDescribe{"its workgroup size is computed from specialization constants"};
    json["workgroup_size"].push_back(size.constant_id.value_or(size.value));
    json["workgroup_size_is_spec_constant_id"].push_back(size.constant_id.has_value());
  }
  if (!entry.hlsl_function.empty()) json["hlsl"] = {{"function", entry.hlsl_function}};
  return json;
}

Json specialization_as_json(const SpecializationConstant& constant) {
  return {{"name", constant.name},
          {"id", constant.constant_id},
          {"type", constant.type->name},
          {"variable_id", constant.spirv_id},
          {"default_value", scalar_as_json(constant.default_bits, constant.type->scalar, false)}};
}

bool is_built_in(const Variable& variable) {
  return variable.built_in ||
         std::ranges::any_of(variable.type->without_arrays().members,
                             [](const Member& member) { return member.built_in.has_value(); });
}

constexpr std::string_view kLists[] = {"subpass_inputs",
                                       "inputs",
                                       "outputs",
                                       "textures",
                                       "separate_images",
                                       "separate_samplers",
                                       "images",
                                       "ssbos",
                                       "ubos",
                                       "push_constants",
                                       "counters",
                                       "acceleration_structures",
                                       "uniforms",
                                       "shader_record_buffers",
                                       "built_in_inputs",
                                       "built_in_outputs"};

// Which of kLists the variable goes into.
std::string_view list_of(const Variable& variable) {
  switch (variable.kind) {
    case VariableKind::Sampler: return "separate_samplers";
    case VariableKind::CombinedImageSampler:
    case VariableKind::SampledImage:
    case VariableKind::UniformTexelBuffer:
      return variable.type->without_arrays().is(TypeKind::Image) ? "separate_images" : "textures";
    case VariableKind::StorageImage:
    case VariableKind::StorageTexelBuffer: return "images";
    case VariableKind::UniformBuffer: return "ubos";
    case VariableKind::StorageBuffer: return "ssbos";
    case VariableKind::InputAttachment: return "subpass_inputs";
    case VariableKind::AccelerationStructure: return "acceleration_structures";
    case VariableKind::PushConstants: return "push_constants";
    case VariableKind::ShaderRecord: return "shader_record_buffers";
    case VariableKind::LooseUniform: return "uniforms";
    case VariableKind::AtomicCounter: return "counters";
    case VariableKind::Input: return is_built_in(variable) ? "built_in_inputs" : "inputs";
    default: return is_built_in(variable) ? "built_in_outputs" : "outputs";
  }
}

// Prints the variables of one entry point.
class VariablePrinter {
 public:
  VariablePrinter(const Reflection& reflection, const EntryPoint& entry) {
    std::set<const Type*> buffer_types;
    bool buffers_share_a_type = false;
    for (const Variable& variable : entry.variables) {
      by_id_[variable.spirv_id] = &variable;
      if (variable.kind == VariableKind::StorageBuffer &&
          !buffer_types.insert(&variable.type->without_arrays()).second)
        buffers_share_a_type = true;
    }
    // GLSL gives each storage buffer its own block type, so a shared type suggests HLSL.
    const bool is_glsl = reflection.language == spv::SourceLanguage::GLSL ||
                         reflection.language == spv::SourceLanguage::ESSL;
    names_buffers_by_variable_ =
        reflection.language == spv::SourceLanguage::HLSL || (!is_glsl && buffers_share_a_type);
  }

  void add_lists(Json& document) const {
    for (const std::string_view list : kLists) {
      Json entries;
      for (const auto& [id, variable] : by_id_) {
        if (list_of(*variable) == list) entries.push_back(print(*variable));
      }
      if (!entries.empty()) document[std::string(list)] = std::move(entries);
    }
  }

 private:
  // A block is reported under its type's name, except for push constants and HLSL's storage
  // buffers.
  std::string name_of_variable(const Variable& variable) const {
    const Type& type = variable.type->without_arrays();
    const bool is_named_by_block =
        type.is_block && variable.kind != VariableKind::PushConstants &&
        !(variable.kind == VariableKind::StorageBuffer && names_buffers_by_variable_);
    if (is_named_by_block && !type.name.empty()) return type.name;
    if (!variable.name.empty()) return variable.name;
    return formatted("{}_{}", is_named_by_block ? key_of(type) : "", variable.spirv_id);
  }

  Json print(const Variable& variable) const {
    const Type& type = variable.type->without_arrays();
    const bool is_buffer = type.is_block && type.has_layout;
    Json json = {{"type", variable.kind == VariableKind::AtomicCounter ? "atomic_uint"
                                                                       : type_field_of(type)},
                 {"name", name_of_variable(variable)}};
    add_flag(json, "writeonly", (variable.qualifiers & ir::memory::kWriteOnly) != 0);
    add_flag(json, "readonly", (variable.qualifiers & ir::memory::kReadOnly) != 0);
    add_flag(json, "restrict", (variable.qualifiers & ir::memory::kRestrict) != 0);
    add_flag(json, "coherent", (variable.qualifiers & ir::memory::kCoherent) != 0);
    add_flag(json, "volatile", (variable.qualifiers & ir::memory::kVolatile) != 0);
    add_dimensions(json, *variable.type);
    if (is_buffer) json["block_size"] = declared_size(type);
    add_flag(json, "push_constant", variable.kind == VariableKind::PushConstants);
    if (variable.kind == VariableKind::LooseUniform) json["location"] = 0;
    add_number(json, "location", variable.location);
    add_number(json, "component", variable.component);
    add_number(json, "index", variable.index);
    if (variable.kind != VariableKind::PushConstants) add_number(json, "set", variable.set);
    add_number(json, "binding", variable.binding);
    add_number(json, "input_attachment_index", variable.input_attachment_index);
    add_number(json, "offset", variable.offset);
    if (type.image.storage && type.image.format != spv::ImageFormat::Unknown)
      json["format"] = name_of(type.image.format);
    if (variable.built_in) json["built_in"] = name_of(*variable.built_in);
    add_flag(json, "comparison", variable.is_comparison());
    json["used"] = variable.is_used;
    if (type.is_block) json["used_members"] = used_members(variable);
    add_initializer(json, *variable.type, variable.initializer);
    add_link(json, "counter", variable.counter_id);
    if (variable.owner) json["owner"] = name_of_variable(*variable.owner);
    add_hlsl(json, variable);
    return json;
  }

  static Json used_members(const Variable& block) {
    Json names = Json::array();
    for (size_t i = 0; i < block.used_members.size(); ++i) {
      if (block.used_members[i])
        names.push_back(name_of(block.type->without_arrays().members[i], i));
    }
    return names;
  }

  void add_link(Json& json, const char* key, u32 id) const {
    if (const auto other = by_id_.find(id); other != by_id_.end())
      json[key] = name_of_variable(*other->second);
  }

  static void add_hlsl(Json& json, const Variable& variable) {
    for (const Semantic& semantic : variable.semantics) {
      Json& each = json["semantics"].emplace_back();
      each = {{"name", semantic.name}, {"index", semantic.index}, {"variable", semantic.variable}};
      each.update(hlsl_type_as_json(semantic.type));
      add_flag(each, "system_value", semantic.is_system_value);
    }
    if (!variable.hlsl) return;
    const HlslResource& resource = *variable.hlsl;
    Json& hlsl = json["hlsl"] = {{"name", variable.name}, {"type", resource.spelling}};
    add_flag(hlsl, "heap", resource.is_heap);
    if (resource.register_class == 0 || resource.is_heap) return;
    hlsl["register_class"] = std::string(1, resource.register_class);
    add_number(hlsl, "register", resource.register_number);
    hlsl["space"] = resource.space;
  }

  std::map<u32, const Variable*> by_id_;
  bool names_buffers_by_variable_ = false;
};

}  // namespace

std::string to_json(const Reflection& reflection, const EntryPoint& entry) {
  std::vector<const EntryPoint*> entries;
  entries.reserve(reflection.entry_points.size());
  for (const EntryPoint& each : reflection.entry_points) entries.push_back(&each);
  std::ranges::stable_sort(
      entries, {}, [](const EntryPoint* each) { return std::tie(each->model, each->name); });
  std::vector<SpecializationConstant> constants = reflection.constants;
  std::ranges::sort(constants, {}, &SpecializationConstant::spirv_id);

  Json document = {{"version", 1}};
  // Reserve first, because an ordered object copies its values whenever it grows.
  document.get_ref<Json::object_t&>().reserve(std::size(kLists) + 4);
  for (const EntryPoint* each : entries)
    document["entryPoints"].push_back(entry_point_as_json(*each));
  if (Json types = types_as_json(reflection); !types.empty()) document["types"] = std::move(types);
  VariablePrinter(reflection, entry).add_lists(document);
  for (const SpecializationConstant& constant : constants)
    document["specialization_constants"].push_back(specialization_as_json(constant));
  return document.dump(4, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace shale::reflect
