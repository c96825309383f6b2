#include <nlohmann/json.hpp>
#include <set>
#include <spirv_cross/spirv_reflect.hpp>

#include "cross/compiling.h"

namespace shale::cross {
namespace {

using namespace spirv_cross;
using Json = nlohmann::ordered_json;

class Reflector final : public CompilerReflection {
 public:
  using CompilerReflection::CompilerReflection;

  Json describe() {
    set_format("json");
    // SPIRV-Cross pastes names into its JSON as they are, and would change those that it finds odd.
    const auto given = ir.meta;
    ir.fixup_reserved_names();
    ir.meta = given;
    for (auto& [id, meta] : ir.meta) {
      meta.decoration.alias = escaped(meta.decoration.alias);
      for (Meta::Decoration& member : meta.members) member.alias = escaped(member.alias);
    }
    for (auto& [id, entry] : ir.entry_points) entry.orig_name = entry.name = escaped(entry.name);
    Json document = {{"version", 1}};
    document.update(Json::parse(compile()));
    active_ = get_active_interface_variables();
    mark_uses(document);
    add_loose_uniforms(document);
    return document;
  }

 private:
  static std::string escaped(const std::string& name) {
    const std::string quoted = Json(name).dump(-1, ' ', false, Json::error_handler_t::replace);
    return quoted.substr(1, quoted.size() - 2);
  }

  void mark_uses(Json& document) {
    const ShaderResources all = get_shader_resources();
    const std::pair<const char*, const SmallVector<Resource>*> lists[] = {
        {"subpass_inputs", &all.subpass_inputs},
        {"inputs", &all.stage_inputs},
        {"outputs", &all.stage_outputs},
        {"textures", &all.sampled_images},
        {"separate_images", &all.separate_images},
        {"separate_samplers", &all.separate_samplers},
        {"images", &all.storage_images},
        {"ssbos", &all.storage_buffers},
        {"ubos", &all.uniform_buffers},
        {"push_constants", &all.push_constant_buffers},
        {"counters", &all.atomic_counters},
        {"acceleration_structures", &all.acceleration_structures}};
    for (const auto& [key, resources] : lists) {
      for (size_t i = 0; i < resources->size(); ++i) {
        const Resource& resource = (*resources)[i];
        Json& entry = document.at(key).at(i);
        entry["used"] = is_accessed(resource.id, [](std::span<const u32>) {});
        if (entry.contains("block_size") || resources == &all.push_constant_buffers)
          entry["used_members"] = used_members(resource);
      }
    }
  }

  // Gives `visit` the indices of each access. An output counts as active even if it is never
  // written.
  bool is_accessed(u32 variable, const std::function<void(std::span<const u32>)>& visit) {
    struct Finder final : OpcodeHandler {
      bool handle(::spv::Op op, const u32* operands, u32 count) override {
        const bool is_chain = op == ::spv::OpAccessChain || op == ::spv::OpInBoundsAccessChain;
        const bool is_direct =
            ((op == ::spv::OpLoad || op == ::spv::OpArrayLength) && operands[2] == variable) ||
            (op == ::spv::OpStore && operands[0] == variable);
        if (!is_direct && (!is_chain || operands[2] != variable)) return true;
        found = true;
        if (op != ::spv::OpArrayLength)
          (*visit)(is_chain ? std::span(operands, count).subspan(3) : std::span<const u32>());
        return true;
      }
      u32 variable = 0;
      const std::function<void(std::span<const u32>)>* visit = nullptr;
      bool found = false;
    } finder;
    finder.variable = variable;
    finder.visit = &visit;
    traverse_all_reachable_opcodes(get<SPIRFunction>(ir.default_entry_point), finder);
    return finder.found ||
           (get_storage_class(variable) != ::spv::StorageClassOutput && active_.contains(variable));
  }

  Json used_members(const Resource& block) {
    const SPIRType& type = get_type(block.type_id);
    std::vector<bool> used(type.member_types.size());
    is_accessed(block.id, [&](std::span<const u32> path) {
      if (path.size() <= type.array.size()) return used.assign(used.size(), true);
      used[get_constant(path[type.array.size()]).scalar()] = true;
    });
    Json names = Json::array();
    for (u32 i = 0; i < used.size(); ++i) {
      const std::string& name = get_member_name(block.base_type_id, i);
      if (used[i]) names.push_back(unescaped(name.empty() ? formatted("_m{}", i) : name));
    }
    return names;
  }

  static Json unescaped(const std::string& name) { return Json::parse('"' + name + '"'); }

  void add_loose_uniforms(Json& document) {
    ir.for_each_typed_id<SPIRVariable>([&](u32 id, const SPIRVariable& variable) {
      const SPIRType& type = get_type(variable.basetype);
      if (variable.storage != ::spv::StorageClassUniformConstant ||
          type_is_opaque_value(get_type(type.self)) ||
          type.basetype == SPIRType::AccelerationStructure)
        return;
      Json& entry = document["uniforms"].emplace_back();
      entry["type"] =
          type.basetype == SPIRType::Struct ? formatted("_{}", u32{type.self}) : type_to_glsl(type);
      entry["name"] = unescaped(get_name(id));
      if (!type.array.empty()) {
        entry["array"] = std::vector<u32>(type.array.begin(), type.array.end());
        entry["array_size_is_literal"] = std::vector<bool>(type.array.size(), true);
      }
      entry["location"] = get_decoration(id, ::spv::DecorationLocation);
      entry["used"] = active_.contains(id);
    });
  }

  std::unordered_set<VariableID> active_;
};

}  // namespace

std::string reflect(const Module& module) {
  return with_compiler<Reflector>(module, [&](Reflector& reflector) {
    choose_entry(reflector, module.entry);
    return reflector.describe().dump(4) + '\n';
  });
}

}  // namespace shale::cross
