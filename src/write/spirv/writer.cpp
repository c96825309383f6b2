// Writes the header, entry points, execution modes and source text, and joins all sections.
#include "write/spirv/writer.h"

#include <algorithm>
#include <string>
#include <utility>

#include "analysis/call_graph.h"
#include "base/limits.h"
#include "write/spirv/function_writer.h"

namespace shale::spirv {
namespace {

using namespace ir;

class ModuleWriter {
 public:
  ModuleWriter(Module& module, const WriteOptions& options, Loc& loc)
      : module_(module),
        options_(options),
        requirements_(options.spirv_minor, module.entry_points[0].model,
                      module.requirements_are_complete),
        declarations_(module, requirements_, options),
        function_ids_(module.functions.size()),
        loc_(loc) {}

  std::vector<u32> write() {
    if (!module_.requirements_are_complete) {
      requirements_.add(spv::Capability::Shader);
      for (const EntryPoint& entry : module_.entry_points) require_for_model(entry.model);
    }
    for (const u32 capability : module_.capabilities)
      requirements_.add(spv::Capability{capability});
    for (const std::string_view extension : module_.extensions)
      requirements_.add_extension(extension);
    if (module_.requirements_are_complete) requirements_.close();
    write_functions();
    loc_ = Loc::None;
    for (const Declaration& declaration : module_.declarations) {
      if (declaration.keep) declarations_.word(declaration.value);
    }
    // An execution mode names a function, and several entry points may share one function.
    FlatMap<bool> has_modes;
    for (const EntryPoint& entry : module_.entry_points) {
      if (!std::exchange(has_modes[entry.function], true)) write_modes(entry);
    }
    for (const EntryPoint& entry : module_.entry_points) {
      entries_.add_with_string(Op::EntryPoint, {raw(entry.model), function_ids_[entry.function]},
                               entry.name, interface_of(entry));
    }
    if (options_.names) write_sources();
    declarations_.export_global_ids();
    return assemble();
  }

 private:
  void require_for_model(spv::ExecutionModel model) {
    const bool traces_rays =
        model >= spv::ExecutionModel::RayGenerationKHR && model <= spv::ExecutionModel::CallableKHR;
    const bool makes_meshes =
        model == spv::ExecutionModel::MeshEXT || model == spv::ExecutionModel::TaskEXT;
    if ((traces_rays || makes_meshes) && options_.spirv_minor < 4) {
      throw WriteError{"ray tracing, mesh and task shaders need SPIR-V 1.4", DiagnosticId::Target,
                       4};
    }
    traces_rays ? requirements_.add(spv::Capability::RayTracingKHR) : requirements_.add(model);
  }

  void write_functions() {
    std::vector<u32> order = analysis::callees_first(module_);
    std::reverse(order.begin(), order.end());
    size_t instructions = 0;
    for (const u32 index : order) {
      function_ids_[index] = declarations_.new_id();
      instructions += module_.functions[index].size();
    }
    for (const u32 index : analysis::operand_functions(module_))
      declarations_.bind_function(index, function_ids_[index]);
    code_.words.reserve(static_cast<u32>(instructions * 5));
    const WriterState state{module_, options_,      requirements_, declarations_,
                            code_,   function_ids_, loc_};
    for (const u32 index : order) write_function(state, index);
  }

  // The variables that OpEntryPoint lists.
  Words interface_of(const EntryPoint& entry) const {
    const bool is_alone = module_.entry_points.size() == 1;
    std::vector<bool> used;
    if (!is_alone) used = analysis::globals_used_by(module_, entry);
    Words ids;
    for (const auto& [id, variable] : declarations_.interface()) {
      if (is_alone || !variable || used[variable.index()] ||
          std::ranges::count(entry.interface, variable) != 0)
        ids.push_back(id);
    }
    return ids;
  }

  void mark_as_workgroup_size(Value size) {
    if (std::exchange(has_size_built_in_, true)) return;
    declarations_.decorate(declarations_.word(size), spv::Decoration::BuiltIn,
                           {raw(spv::BuiltIn::WorkgroupSize)});
  }

  void write_modes(const EntryPoint& entry) {
    if (entry.size_is_built_in) mark_as_workgroup_size(entry.workgroup_size);
    if (entry.workgroup_size && !module_.requirements_are_complete) write_workgroup_size(entry);
    for (const ExecutionMode& mode : entry.modes) write_mode(entry, mode.kind, mode.operands);
  }

  void write_mode(const EntryPoint& entry, spv::ExecutionMode kind, Values operands) {
    Words words{function_ids_[entry.function], raw(kind)};
    for (const Value operand : operands) words.push_back(declarations_.word(operand));
    const Op op =
        std::ranges::any_of(operands, &Value::is_global) ? Op::ExecutionModeId : Op::ExecutionMode;
    requirements_.add(op);
    requirements_.add(kind);
    modes_.add(op, words);
  }

  void write_workgroup_size(const EntryPoint& entry) {
    const Value size = entry.workgroup_size;
    const bool specialized = !module_.is_constant(size);
    // LocalSizeId needs Vulkan's maintenance4 feature, so it is used only where glslc uses it: for
    // a specialized size, and in GLSL's task and mesh shaders.
    const bool is_glsl_task_or_mesh = options_.language != spv::SourceLanguage::HLSL &&
                                      entry.model != spv::ExecutionModel::GLCompute;
    if (options_.spirv_minor >= 6 && (specialized || is_glsl_task_or_mesh))
      return write_mode(entry, spv::ExecutionMode::LocalSizeId, module_[size].operands());
    ValueVector literals;
    for (const Value part : module_[module_.unspecialized(size)].operands())
      literals.push_back(module_.literal(static_cast<u32>(module_[part].bits)));
    write_mode(entry, spv::ExecutionMode::LocalSize, literals);
    if (specialized) mark_as_workgroup_size(size);
  }

  void write_sources() {
    const SourceManager* sources = options_.debug_sources;
    if (sources == nullptr)
      return sources_.add(Op::Source, {raw(options_.language), options_.language_version});
    FlatMap<bool> written;
    for (u32 i = 0; i < sources->file_count(); ++i) {
      const SourceFile& file = sources->file(i);
      if (file.path.starts_with('<') && file.path != "<stdin>") continue;
      const u32 path = declarations_.string(file.path);
      if (!std::exchange(written[path], true)) write_source(path, file.text);
    }
  }

  // Text that does not fit into one instruction continues in OpSourceContinued.
  void write_source(u32 path, std::string_view source) {
    constexpr size_t kMostBytes = 0xFFF0 * sizeof(u32);
    std::string text(source);
    std::replace(text.begin(), text.end(), '\0', ' ');
    std::string_view rest = text;
    for (bool first = true; first || !rest.empty(); first = false) {
      size_t size = std::min(rest.size(), kMostBytes);
      // Do not split the bytes of a UTF-8 character.
      for (int i = 0; i < 3 && size < rest.size() && (rest[size] & 0xC0) == 0x80; ++i) --size;
      if (first) {
        sources_.add_with_string(Op::Source,
                                 {raw(options_.language), options_.language_version, path},
                                 rest.substr(0, size));
      } else {
        sources_.add_with_string(Op::SourceContinued, {}, rest.substr(0, size));
      }
      rest.remove_prefix(size);
    }
  }

  std::vector<u32> assemble() {
    if (declarations_.id_bound() > limits::kIds)
      throw WriteError{"the module needs more ids than SPIR-V allows", DiagnosticId::Limit};
    const auto memory_model =
        module_.vulkan_memory_model ? spv::MemoryModel::Vulkan : spv::MemoryModel::GLSL450;
    requirements_.add(memory_model);
    const bool physical = requirements_.has(spv::Capability::PhysicalStorageBufferAddresses);
    declarations_.imports.add(Op::MemoryModel,
                              {raw(physical ? spv::AddressingModel::PhysicalStorageBuffer64
                                            : spv::AddressingModel::Logical),
                               raw(memory_model)});

    constexpr u32 kMagic = 0x07230203, kUnregisteredGenerator = 0;
    Section out{{kMagic, 1U << 16 | options_.spirv_minor << 8, kUnregisteredGenerator,
                 declarations_.id_bound(), 0}};
    for (const std::string_view extension : requirements_.write_capabilities(out))
      out.add_with_string(Op::Extension, {},
                          options_.name_extension ? options_.name_extension(extension) : extension);
    const Section* sections[] = {&out,
                                 &declarations_.imports,
                                 &entries_,
                                 &modes_,
                                 &declarations_.strings,
                                 &sources_,
                                 &declarations_.names,
                                 &declarations_.annotations,
                                 &declarations_.body,
                                 &code_};
    size_t size = 0;
    for (const Section* section : sections) size += section->words.size();
    std::vector<u32> words;
    words.reserve(size);
    for (const Section* section : sections)
      words.insert(words.end(), section->words.begin(), section->words.end());
    return words;
  }

  Module& module_;
  const WriteOptions& options_;
  Requirements requirements_;
  Declarations declarations_;
  std::vector<u32> function_ids_;
  Loc& loc_;
  bool has_size_built_in_ = false;
  Section entries_, modes_, sources_, code_;
};

}  // namespace

std::vector<u32> write_module(Module& module, const WriteOptions& options) {
  Loc loc = Loc::None;
  try {
    return ModuleWriter(module, options, loc).write();
  } catch (WriteError& error) {
    error.loc = loc;
    throw;
  }
}

}  // namespace shale::spirv
