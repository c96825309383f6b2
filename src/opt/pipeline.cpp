#include "opt/pipeline.h"

#include <algorithm>

#include "analysis/call_graph.h"
#include "analysis/precise.h"
#include "ir/marks.h"
#include "ir/memory_model.h"
#include "opt/nonuniform.h"
#include "opt/passes.h"

namespace shale::opt {

namespace {

// Any static use of such an input counts, even one that the optimizer removes.
void keep_per_sample_inputs(ir::Module& module) {
  for (ir::EntryPoint& entry : module.entry_points) {
    if (entry.model != spv::ExecutionModel::Fragment) continue;
    const bool is_alone = module.entry_points.size() == 1;
    const std::vector<bool> used =
        is_alone ? std::vector<bool>() : analysis::globals_used_by(module, entry);
    for (ir::Declaration& input : module.declarations) {
      if (!ir::runs_per_sample(module, input) || (!is_alone && !used[input.value.index()]))
        continue;
      input.keep = true;
      if (!is_alone) entry.interface.push_back(input.value);
    }
  }
}

// Inline SPIR-V can ask for these modes too.
void note_unusual_floats(ir::Module& module) {
  for (const ir::EntryPoint& entry : module.entry_points) {
    for (const ir::ExecutionMode& mode : entry.modes) {
      if ((mode.kind != spv::ExecutionMode::DenormFlushToZero &&
           mode.kind != spv::ExecutionMode::RoundingModeRTZ) ||
          mode.operands.empty() || !mode.operands[0].is_literal())
        continue;
      const u32 width = module.number_of(mode.operands[0]);
      module.unusual_floats |= ir::holds::scalar(width == 16   ? Scalar::F16
                                                 : width == 32 ? Scalar::F32
                                                               : Scalar::F64);
    }
  }
}

// These members of gl_PerVertex need their capabilities only if the shader refers to them, and a
// reference that the optimizer removes still counts.
void keep_distance_capabilities(ir::Module& module) {
  for (const ir::Function& function : module.functions) {
    for (const ir::Inst& inst : function.insts) {
      if (inst.op != Op::AccessChain || !module.is(inst[0], ir::GlobalKind::Variable)) continue;
      const ir::Type pointer = module.types[module[inst[0]].type];
      if (pointer.storage() != spv::StorageClass::Output) continue;
      ir::TypeId type = pointer.element;
      u32 member_at = 1;
      for (; module.types[type].is_array(); ++member_at) type = module.types[type].element;
      if (member_at >= inst.count || !module.types[type].is(ir::TypeKind::Struct)) continue;
      const ir::Member& member = module.types.struct_of(type).members[module[inst[member_at]].bits];
      for (const ir::Decoration& decoration : member.decorations) {
        if (decoration.kind != spv::Decoration::BuiltIn) continue;
        const spv::BuiltIn kind{module.number_of(decoration.operands[0])};
        if (kind == spv::BuiltIn::ClipDistance)
          module.capabilities.push_back(raw(spv::Capability::ClipDistance));
        if (kind == spv::BuiltIn::CullDistance)
          module.capabilities.push_back(raw(spv::Capability::CullDistance));
      }
    }
  }
}

bool has_per_vertex_outputs(const ir::EntryPoint& entry) {
  return entry.model != spv::ExecutionModel::Fragment &&
         entry.model != spv::ExecutionModel::GLCompute;
}

}  // namespace

std::span<const std::string_view> pass_names() {
  static constexpr std::string_view kNames[] = {
      "inline", "unchain",   "outputs",  "select",   "promote",       "split",     "constants",
      "unroll", "copies",    "ranges",   "untangle", "memory",        "dead-code", "share",
      "hoist",  "recompute", "schedule", "narrow",   "legalize-exits"};
  return kNames;
}

void run_pipeline(const Context& given, bool optimize, const PassObserver& observer,
                  const std::function<bool()>& resolve) {
  Context context = given;
  ir::Module& module = context.module;
  const bool is_from_source = !module.requirements_are_complete;
  if (is_from_source) keep_per_sample_inputs(module);
  if (is_from_source && optimize && !module.for_source &&
      std::ranges::any_of(module.entry_points, has_per_vertex_outputs))
    keep_distance_capabilities(module);
  note_unusual_floats(module);
  module.has_coherent_memory = ir::declares_coherent_memory(module);
  const bool may_index_descriptors = has_descriptor_arrays(module);
  context.keeps_marked_constants = optimize && may_index_descriptors;
  if (optimize && context.options.fast_math) analysis::protect_from_fast_math(module);
  optimize ? inline_calls(context) : inline_required_calls(module);
  if (observer) observer("inline");

  const std::vector<u32> functions = analysis::callees_first(module);
  const auto run = [&](std::string_view name, bool (*pass)(const Context&, ir::Function&)) {
    bool changed = false;
    for (const u32 function : functions)
      changed = pass(context, module.functions[function]) || changed;
    if (observer) observer(name);
    return changed;
  };
  if (module.for_source) run("unchain", unchain_cases);
  const auto follow_memory_model = [&] {
    if (!module.vulkan_memory_model || !is_from_source) return;
    for (const u32 function : functions)
      ir::add_operands_of_resources(module, module.functions[function]);
  };
  if (!optimize) {
    if (may_index_descriptors && is_from_source) place_nonuniform_marks(module, functions);
    run("legalize-exits", legalize_exits);
    return follow_memory_model();
  }

  // Promoting an index can make the array that it indexes promotable.
  const auto promote = [&] {
    if (run("promote", promote_variables)) run("promote", promote_variables);
    if (run("split", split_variables)) run("promote", promote_variables);
  };
  const auto tidy = [&] {
    run("memory", forward_memory);
    run("dead-code", remove_dead_code);
  };
  const std::optional<DriverHabits>& habits = context.options.as_driver;
  if (habits) run("outputs", hold_outputs_in_variables);
  promote();
  if (std::exchange(context.keeps_marked_constants, false)) {
    place_nonuniform_marks(module, functions);
    bool has_folded = false;
    for (const u32 function : functions)
      has_folded = fold_marked_constants(context, module.functions[function]) || has_folded;
    if (has_folded) promote();
  }
  if (run("constants", propagate_constants)) tidy();
  // The bound of one loop can lie in an array that unrolling another takes apart.
  for (int round = 0; round < (habits ? 4 : 2) &&
                      run("unroll", round == 0 || habits ? unroll_loops : unroll_uncovered_loops);
       ++round)
    promote();
  run("copies", replace_copies);
  run("dead-code", remove_dead_code);
  if (resolve) resolve();
  if (habits && run("select", select_elements)) {
    run("dead-code", remove_dead_code);
    promote();
  }
  // The cost model's constants are fitted to code that still has what this removes.
  if (!habits) run("ranges", apply_ranges);
  const bool was_untangled = run("untangle", untangle_blocks);
  if (run("memory", forward_memory) || was_untangled || resolve || habits)
    run("dead-code", remove_dead_code);
  // No pass from here on makes an exit that SPIR-V lacks.
  if (run("legalize-exits", legalize_exits)) {
    run("promote", promote_variables);
    run("constants", propagate_constants);
    run("dead-code", remove_dead_code);
    run("untangle", untangle_blocks);
    tidy();
  }
  if (context.options.for_size && run("share", share_values)) tidy();
  run("hoist", hoist_invariants);
  if (!habits || !habits->keeps_order) {
    if (!context.options.for_size) run("recompute", recompute_offsets);
    run("schedule", schedule);
  }
  for (const u32 function : functions) explain_leftovers(context, module.functions[function]);
  run("narrow", narrow_loads);
  follow_memory_model();
}

}  // namespace shale::opt
