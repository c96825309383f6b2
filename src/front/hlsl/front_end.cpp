#include "front/hlsl/front_end.h"

#include <algorithm>

#include "analysis/call_graph.h"
#include "analysis/precise.h"
#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/check/call_search.h"
#include "front/hlsl/check/references.h"
#include "front/hlsl/interface/entry_point.h"
#include "front/hlsl/interface/interpolants.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

using spv::BuiltIn;
using spv::StorageClass;

void gather_initializers(Context& context) {
  tree::StmtList body;
  for (const auto& [variable, assignment] : context.statics) {
    if (variable->used || (*assignment.node)[1].has(tree::expr_flag::kHasEffects))
      body.append(context.evaluate(assignment));
  }
  Function& initializer = context.initializer;
  initializer.name = "static.initializers";
  initializer.declared.type = context.types.void_type;
  initializer.must_inline = true;
  initializer.body = body.first;
}

void move_to_task_payloads(Context& context) {
  ir::Module& module = context.module;
  for (tree::Variable* payload : context.task_payloads) {
    if (module.types[module[payload->value].type].storage() == StorageClass::Workgroup)
      payload->value = module
                           .add_variable(module.types.pointer(StorageClass::TaskPayloadWorkgroupEXT,
                                                              payload->type),
                                         payload->name)
                           .value;
  }
}

// What Vulkan asks of the built-ins that an entry point reads, whoever made their variables.
void qualify_built_ins(ir::Module& module, const ir::EntryPoint& entry, Stage stage) {
  const bool traces_rays = (stages::of(stage) & stages::kRay) != 0;
  if (stage != Stage::Fragment && !traces_rays) return;
  const std::vector<bool> used = module.entry_points.size() > 1
                                     ? analysis::globals_used_by(module, entry)
                                     : std::vector<bool>();
  for (ir::Declaration& variable : module.declarations) {
    const ir::Decoration* built_in = variable.find(spv::Decoration::BuiltIn);
    if (built_in == nullptr || (!used.empty() && !used[variable.value.index()])) continue;
    const ir::Type pointer = module.types[module[variable.value].type];
    if (pointer.storage() != StorageClass::Input) continue;
    const BuiltIn kind{module.number_of(built_in->operands[0])};
    if (traces_rays ? kind == BuiltIn::SubgroupSize || kind == BuiltIn::SubgroupLocalInvocationId ||
                          (kind >= BuiltIn::SubgroupEqMask && kind <= BuiltIn::SubgroupLtMask) ||
                          (kind == BuiltIn::RayTmaxKHR && stage == Stage::Intersection)
                    : kind == BuiltIn::HelperInvocation && module.spirv_minor >= 6)
      variable.memory |= ir::memory::kVolatile;
    if (!traces_rays && module.types[pointer.element].has(ir::holds::kAnyInteger) &&
        !variable.has(spv::Decoration::Flat))
      variable.decorations.push_back({spv::Decoration::Flat, {}});
  }
}

// As in DXC, inline SPIR-V that asks for the capability turns the model on too.
void choose_memory_model(Context& context) {
  ir::Module& module = context.module;
  module.vulkan_memory_model =
      context.options.uses_vulkan_memory_model ||
      std::ranges::count(module.capabilities, raw(spv::Capability::VulkanMemoryModel)) != 0;
}

void build_entries(Context& context, Parser& parser) {
  const Options& options = context.options;
  ir::Module& module = context.module;
  const std::vector<Entry> entries = find_entries(context);
  std::vector<const Function*> roots;
  for (const Entry& entry : entries) {
    roots.push_back(entry.function);
    if (entry.patch_function != nullptr) roots.push_back(entry.patch_function);
  }
  parser.complete_reached_bodies(roots);
  const front::CallSearch search = search_calls(context.shader, roots, context.diagnostics);
  add_reached_requirements(context, context.shader.interface,
                           [&](const Function& each) { return search.has_reached(each); });
  if (context.diagnostics.error_count() != 0) return;

  choose_memory_model(context);
  settle_interpolants(context);
  gather_initializers(context);
  std::vector<tree::Function*> wrappers;
  std::vector<std::vector<MeshOutput>> mesh_outputs;  // by entry point
  for (const Entry& entry : entries) {
    if (!wrappers.empty()) context.forget_built_ins();
    if (entry.stage == Stage::Geometry && !context.streams.empty())
      context.fail(entry.function->loc, "a library can hold only one geometry shader");
    if (entry.stage == Stage::Task) move_to_task_payloads(context);
    const bool is_renamed = entries.size() == 1 && !options.module_entry.empty();
    ir::EntryPoint made{info(entry.stage).model,
                        is_renamed ? context.keep(options.module_entry) : entry.function->name,
                        size32(wrappers),
                        {},
                        {}};
    wrappers.push_back(&wrap_entry(context, entry, made, mesh_outputs.emplace_back()));
    module.entry_points.push_back(std::move(made));
  }
  lower::ByReference by_reference;
  pass_shared_memory_by_reference(context.shader, module, {}, by_reference);
  context.resources.finish_declarations();
  const bool has_precise_output = std::ranges::any_of(
      context.stage_trees,
      [](const StageTree& tree) { return (tree.modifiers & modifier::kPrecise) != 0; });
  lower::lower_program(module, wrappers, nullptr,
                       {options.for_optimizer && !options.names_values, options.names,
                        options.all_precise, has_precise_output, &by_reference});
  for (size_t i = 0; i < entries.size(); ++i) {
    if (mesh_outputs[i].empty()) continue;
    redirect_mesh_outputs(context, module.functions[wrappers[i]->index], mesh_outputs[i]);
    if (has_precise_output) analysis::spread_precise(module, false);
  }
  choose_memory_model(context);
  context.resources.qualify_memory();
  context.resources.assign_bindings(entries.size() == 1 ? std::optional(entries[0].stage)
                                                        : std::nullopt);
  for (size_t i = 0; i < entries.size(); ++i) {
    ir::EntryPoint& made = module.entry_points[i];
    for (const ir::ExecutionMode& mode : context.modes) {
      const auto is_same = [&](const ir::ExecutionMode& other) {
        return other.kind == mode.kind && std::ranges::equal(other.operands, mode.operands);
      };
      if (std::ranges::none_of(made.modes, is_same)) made.modes.push_back(mode);
    }
    qualify_built_ins(module, made, entries[i].stage);
  }
}

}  // namespace

void translate(const pp::Output& source, const Options& options, Interner& names,
               Diagnostics& diagnostics, ir::Module& module) {
  Context context(options, names, diagnostics, module);
  Parser parser(source, context, context.symbols, context.current, context.shader);
  parser.parse_shader();
  if (diagnostics.error_count() != 0) return;
  try {
    build_entries(context, parser);
  } catch (const Abandoned&) {
    throw CompileStopped{};
  }
}

}  // namespace shale::hlsl
