// The pipelines for SPIR-V, source output and the executor are at the end of this file. The cost
// model's is in analysis_pipeline.cpp.
#include "driver/pipelines.h"

#include <utility>

#include "analysis/call_graph.h"
#include "analysis/precise.h"
#include "driver/pass_list.h"
#include "ir/memory_model.h"
#include "legalize/source/for_source.h"
#include "legalize/vulkan/legalize.h"
#include "opt/nonuniform.h"
#include "opt/remove_obstacles.h"

namespace shale::driver {
namespace steps {
namespace {

// Some steps are only for GLSL and HLSL. A module that was read from SPIR-V already states its
// interface, its capabilities and its NonUniform decorations.
bool is_from_source(const PassState& state) {
  return !state.context.module.requirements_are_complete;
}

bool prepare(PassState& state) {
  if (is_from_source(state)) opt::keep_per_sample_inputs(state.context.module);
  opt::note_module_facts(state.context.module);
  return false;
}

bool keep_capabilities(PassState& state) {
  if (is_from_source(state)) opt::keep_distance_capabilities(state.context.module);
  return false;
}

// Keeps the optimizer from losing the non-uniform marks on constants, and from applying fast math
// to precise or invariant results.
bool protect_marks(PassState& state) {
  opt::Context& context = state.context;
  context.keeps_marked_constants = opt::has_descriptor_arrays(context.module);
  if (context.options.fast_math) analysis::protect_from_fast_math(context.module);
  return false;
}

bool inline_calls(PassState& state) {
  opt::inline_calls(state.context);
  state.functions = analysis::callees_first(state.context.module);
  return true;
}

bool inline_required_calls(PassState& state) {
  opt::inline_required_calls(state.context.module);
  state.functions = analysis::callees_first(state.context.module);
  return true;
}

bool place_marks(PassState& state) {
  ir::Module& module = state.context.module;
  if (is_from_source(state) && opt::has_descriptor_arrays(module))
    opt::place_nonuniform_marks(module, state.functions);
  return false;
}

// Returns whether a constant with a non-uniform mark was folded, which may let more variables be
// promoted.
bool place_and_fold_marks(PassState& state) {
  if (!std::exchange(state.context.keeps_marked_constants, false)) return false;
  opt::place_nonuniform_marks(state.context.module, state.functions);
  return on_each_function<opt::fold_marked_constants>(state);
}

bool legalize_hlsl(PassState& state, ir::Builder::Settings settings) {
  opt::mark_divergent_handles(state.context.module);
  legalize::vulkan::legalize_code(state.context.module, settings, state.context.diagnostics);
  return true;
}

bool remove_obstacles(PassState& state) {
  opt::remove_obstacles(state.context.module, state.context.diagnostics,
                        legalize::vulkan::find_obstacles);
  state.functions = analysis::callees_first(state.context.module);
  return false;
}

bool explain_missed(PassState& state) {
  for (const u32 function : state.functions)
    opt::explain_missed(state.context, state.context.module.functions[function]);
  return false;
}

bool follow_memory_model(PassState& state) {
  ir::Module& module = state.context.module;
  if (!module.vulkan_memory_model || !is_from_source(state)) return false;
  for (const u32 function : state.functions)
    ir::add_operands_of_resources(module, module.functions[function]);
  return false;
}

bool is_hlsl(PassState& state) { return state.is_hlsl; }
bool is_for_size(PassState& state) { return state.context.options.for_size; }

constexpr Step kPrepare{{}, prepare};
constexpr Step kKeepCapabilities{{}, keep_capabilities};
constexpr Step kPlaceMarks{{}, place_marks};
constexpr Step kFollowMemoryModel{{}, follow_memory_model};
constexpr Step kUnchain{"unchain", on_each_function<legalize::source::unchain_cases>};
constexpr Step kLegalizeExitsForSource{"legalize-exits",
                                       on_each_function<opt::legalize_exits_for_source>};

constexpr Step kInline[] = {{{}, protect_marks}, {"inline", inline_calls}};
constexpr Step kInlineRequired{"inline", inline_required_calls};

constexpr Step kLegalizeOptimizedHlsl[] = {
    {"legalize", [](PassState& state) { return legalize_hlsl(state, state.context.optimizing()); }},
};
constexpr Step kLegalizeUnoptimizedHlsl[] = {
    {{}, remove_obstacles},
    {"legalize",
     [](PassState& state) { return legalize_hlsl(state, ir::Builder::Mode::AsWritten); }},
};

// A loop's bound may be stored in an array that can be promoted only after another loop is
// unrolled, so unrolling runs a second time.
constexpr Step kAfterUnrolling[] = {
    all(kToSsa),
    {"unroll", on_each_function<opt::unroll_loops_again>, kToSsa},
};

constexpr Step kSimplify[] = {
    all(kToSsa),
    when(place_and_fold_marks, kToSsa),
    if_changed(kConstants, kTidy),
    {"unroll", on_each_function<opt::unroll_loops>, kAfterUnrolling},
    kCopies,
    kDeadCode,
    when(is_hlsl, kLegalizeOptimizedHlsl),
    {"ranges", on_each_function<opt::apply_ranges>},
    all(kCleanUp),
};

constexpr Step kShare[] = {{"share", on_each_function<opt::share_values>, kTidy}};

constexpr Step kFinish[] = {
    when(is_for_size, kShare), kHoist,  kLowerPressure,
    {{}, explain_missed},      kNarrow, kFollowMemoryModel,
};

// clang-format off
constexpr Step kOptimizedSpirv[] = {
    kPrepare,
    kKeepCapabilities,
    all(kInline),
    all(kSimplify),
    if_changed(kLegalizeExits, kAfterLegalizingExits),
    all(kFinish),
};

constexpr Step kOptimizedSource[] = {
    kPrepare,
    all(kInline),
    kUnchain,
    all(kSimplify),
    if_changed(kLegalizeExitsForSource, kAfterLegalizingExits),
    all(kFinish),
};

constexpr Step kUnoptimizedSpirv[] = {
    kPrepare,
    kInlineRequired,
    when(is_hlsl, kLegalizeUnoptimizedHlsl),
    kPlaceMarks,
    kLegalizeExits,
    kFollowMemoryModel,
};

constexpr Step kUnoptimizedSource[] = {
    kPrepare,
    kInlineRequired,
    when(is_hlsl, kLegalizeUnoptimizedHlsl),
    kUnchain,
    kPlaceMarks,
    kLegalizeExitsForSource,
    kFollowMemoryModel,
};

// The executor needs neither legal exits nor non-uniform marks. It has no optimized pipeline of its
// own: it runs optimized code only to check the optimizer, and so uses kOptimizedSpirv.
constexpr Step kUnoptimizedForExecutor[] = {
    kInlineRequired,
    when(is_hlsl, kLegalizeUnoptimizedHlsl),
};
// clang-format on

Steps pipeline_for(const Request& request) {
  const bool optimizes = request.optimization.enabled;
  if (request.output.product == Product::Source)
    return optimizes ? Steps(kOptimizedSource) : Steps(kUnoptimizedSource);
  if (optimizes) return kOptimizedSpirv;
  return request.output.product == Product::Ir ? Steps(kUnoptimizedForExecutor)
                                               : Steps(kUnoptimizedSpirv);
}

}  // namespace
}  // namespace steps

void run_pipeline(const opt::Context& context, const Request& request) {
  PassState state{context, request.debug.observe_ir, request.input.language == Language::Hlsl};
  run_steps(steps::pipeline_for(request), state);
}

std::span<const std::string_view> pass_names() {
  static constexpr std::string_view kNames[] = {
      "inline", "unchain", "outputs",   "select",   "promote",  "split",         "constants",
      "unroll", "copies",  "legalize",  "ranges",   "untangle", "memory",        "dead-code",
      "share",  "hoist",   "recompute", "schedule", "narrow",   "legalize-exits"};
  return kNames;
}

}  // namespace shale::driver
