#include <set>
#include <spirv_cross/spirv_reflect.hpp>

#include "bridge/spirv_cross/compiling.h"
#include "bridge/spirv_cross/constant_json.h"
#include "bridge/spirv_cross/interface_only.h"

namespace shale::cross {
namespace {

using namespace spirv_cross;
using Json = nlohmann::ordered_json;

// By variable, the instructions that name it in the functions that the entry point reaches.
using Accesses = std::map<u32, std::vector<const spirv::Instruction*>>;

Accesses accesses_of(const ModuleIndex& module) {
  Accesses accesses;
  std::set<u32> reached{module.entry()[1]};
  for (std::vector<u32> work{module.entry()[1]}; !work.empty();) {
    const spirv::Instruction* inst = &module[work.back()];
    work.pop_back();
    for (; inst->op != Op::FunctionEnd; ++inst) {
      visit_ids(*inst, [&](u32 id) {
        const spirv::Instruction* operand = module.binary().find(id);
        if (operand == nullptr) return;
        if (operand->op == Op::Variable) accesses[id].push_back(inst);
        if (operand->op == Op::Function && reached.insert(id).second) work.push_back(id);
      });
    }
  }
  return accesses;
}

class Reflector final : public CompilerReflection {
 public:
  Reflector(std::vector<u32> words, const ModuleIndex& module, const InterfaceOnly& interface,
            const ir::Module& source)
      : CompilerReflection(std::move(words)),
        module_(module),
        interface_(interface),
        source_(source),
        accesses_(accesses_of(module)) {}

  std::string write() {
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
    correct_entry_points(document);
    mark_uses(document);
    add_initializers(document);
    add_loose_uniforms(document);
    return document.dump(4) + '\n';
  }

 private:
  static std::string escaped(const std::string& name) {
    const std::string quoted = Json(name).dump(-1, ' ', false, Json::error_handler_t::replace);
    return quoted.substr(1, quoted.size() - 2);
  }

  std::string type_to_glsl(const SPIRType& type, u32 id = 0) override {
    const SPIRType& numbers = get_type(type.self);
    const auto found = interface_.encoded_floats.find(numbers.vecsize > 1 ? u32{numbers.parent_type}
                                                                          : u32{type.self});
    if (found == interface_.encoded_floats.end()) return CompilerReflection::type_to_glsl(type, id);
    return numbers.vecsize > 1 ? formatted("{}{}", found->second.vector, numbers.vecsize)
                               : std::string(found->second.scalar);
  }

  // SPIRV-Cross knows neither task and mesh shaders nor a workgroup size that is given by ids.
  void correct_entry_points(Json& document) {
    std::vector<const SPIREntryPoint*> entries;
    entries.reserve(ir.entry_points.size());
    for (const auto& [id, entry] : ir.entry_points) entries.push_back(&entry);
    std::ranges::sort(entries, {},
                      [](const auto* each) { return std::tie(each->model, each->name); });
    for (size_t i = 0; i < entries.size(); ++i) {
      const SPIREntryPoint& entry = *entries[i];
      Json& described = document.at("entryPoints").at(i);
      const bool is_task =
          entry.model == ::spv::ExecutionModelTaskEXT || entry.model == ::spv::ExecutionModelTaskNV;
      const bool is_mesh =
          entry.model == ::spv::ExecutionModelMeshEXT || entry.model == ::spv::ExecutionModelMeshNV;
      if (is_task || is_mesh) described["mode"] = is_task ? "task" : "mesh";
      if (is_task || is_mesh || entry.model == ::spv::ExecutionModelGLCompute)
        describe_workgroup_size(entry.workgroup_size, described);
    }
  }

  void describe_workgroup_size(const SPIREntryPoint::WorkgroupSize& size, Json& entry) const {
    const u32 literals[] = {size.x, size.y, size.z}, ids[] = {size.id_x, size.id_y, size.id_z};
    for (u32 axis = 0; axis < 3; ++axis) {
      const u32 id = size.constant != 0 ? module_[size.constant][axis] : ids[axis];
      if (id != 0 && module_[id].op == Op::SpecConstantOp)
        throw Refusal{"its workgroup size is computed from specialization constants"};
      const std::optional<u32> spec_id = module_.decoration(id, spv::Decoration::SpecId);
      entry["workgroup_size"][axis] = spec_id   ? *spec_id
                                      : id != 0 ? module_[id][0]
                                                : literals[axis];
      entry["workgroup_size_is_spec_constant_id"][axis] = spec_id.has_value();
    }
  }

  void mark_uses(Json& document) {
    const ShaderResources all = get_shader_resources();
    const std::pair<const char*, const spirv_cross::SmallVector<Resource>*> lists[] = {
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
        entry["used"] = accesses_.contains(resource.id);
        if (entry.contains("block_size") || resources == &all.push_constant_buffers)
          entry["used_members"] = used_members(resource);
      }
    }
  }

  Json used_members(const Resource& block) {
    const SPIRType& type = get_type(block.type_id);
    std::vector<bool> used(type.member_types.size());
    const size_t member_index = 1 + type.array.size();
    const auto accesses = accesses_.find(block.id);
    for (size_t i = 0; accesses != accesses_.end() && i < accesses->second.size(); ++i) {
      const spirv::Instruction& access = *accesses->second[i];
      if (access.op == Op::AccessChain && access.operands.size() > member_index) {
        used.at(module_[access[member_index]][0]) = true;
      } else if (access.op != Op::ArrayLength) {
        used.assign(used.size(), true);
      }
    }
    Json names = Json::array();
    for (u32 i = 0; i < used.size(); ++i) {
      const std::string& name = get_member_name(block.base_type_id, i);
      if (used[i]) names.push_back(unescaped(name.empty() ? formatted("_m{}", i) : name));
    }
    return names;
  }

  static Json unescaped(const std::string& name) { return Json::parse('"' + name + '"'); }

  // SPIR-V has no initializers in a block, so the application must store these itself.
  void add_initializers(Json& document) const {
    for (const ir::Declaration& variable : source_.declarations) {
      const ir::Type pointer = source_.types[source_[variable.value].type];
      if (!pointer.is(ir::TypeKind::Pointer) || pointer.storage() != spv::StorageClass::Uniform ||
          !document.contains("ubos"))
        continue;
      const ir::Struct& block =
          source_.types.struct_of(source_.types.without_arrays(pointer.element));
      for (size_t i = 0; i < block.members.size(); ++i) {
        if (!block.members[i].initializer) continue;
        for (const Json& buffer : document["ubos"]) {
          Json& type = document.at("types").at(buffer.at("type").get<std::string>());
          if (type.at("name") == std::string(block.name))
            type.at("members").at(i)["initializer"] =
                constant_as_json(source_, block.members[i].initializer);
        }
      }
    }
  }

  void add_initializer(Json& uniform) const {
    for (const ir::Declaration& variable : source_.declarations) {
      if (variable.initializer && uniform.at("name") == std::string(variable.name) &&
          source_.types[source_[variable.value].type].storage() ==
              spv::StorageClass::UniformConstant)
        uniform["initializer"] = constant_as_json(source_, variable.initializer);
    }
  }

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
      entry["used"] = accesses_.contains(id);
      if (module_[id].operands.size() > 1) add_initializer(entry);
    });
  }

  const ModuleIndex& module_;
  const InterfaceOnly& interface_;
  const ir::Module& source_;
  const Accesses accesses_;
};

}  // namespace

std::string reflect(const Module& module, const ir::Module& source) {
  const ModuleIndex index(module.words, module.entry);
  const InterfaceOnly interface = interface_of(index, module.words);
  return run_writer<Reflector>(interface.words, index, interface, source);
}

}  // namespace shale::cross
