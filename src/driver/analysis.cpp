#include "driver/analysis.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/analysis_pipeline.h"
#include "ir/properties.h"
#include "legalize/source/for_source.h"
#include "opt/passes.h"
#include "opt/trip_count.h"

namespace shale::driver {
namespace {

using namespace ir;
using spv::ExecutionModel;

// Finds the 32-bit floats and the samplers that are not yet mediump.
std::vector<Analysis::Declared> find_mediump_candidates(const Module& module) {
  const auto is_wide = [&](TypeId pointer) {
    const Type type = module.types[pointer].is(TypeKind::Pointer)
                          ? module.types[module.types.without_arrays(module.types[pointer].element)]
                          : module.types[pointer];
    return type.is(TypeKind::SampledImage) || type.is(TypeKind::Image) ||
           (type.is_numbers() && type.scalar == Scalar::F32);
  };
  std::vector<Analysis::Declared> found;
  for (const Declaration& each : module.declarations) {
    if (is_wide(module[each.value].type) && !each.has(spv::Decoration::RelaxedPrecision) &&
        !each.name.starts_with("gl_") && each.loc != Loc::None)
      found.push_back({each.name, each.loc, true});
  }
  for (const Function& function : module.functions) {
    for (const Inst& inst : function.insts) {
      if (inst.op == Op::Variable && inst.count != 0 && !inst.has(flag::kRelaxed) &&
          is_wide(inst.type))
        found.push_back({module.text_of(inst[0]), inst.loc, false});
    }
  }
  return found;
}

bool is_built_in(const Module& module, Value variable) {
  const TypeId type = module.types[module[variable].type].element;
  return module.declaration_of(variable).has(spv::Decoration::BuiltIn) ||
         (module.types[type].is(TypeKind::Struct) &&
          std::ranges::count(module.types.struct_of(type).members[0].decorations,
                             spv::Decoration::BuiltIn, &Decoration::kind) != 0);
}

class Analyzer {
 public:
  Analyzer(Analysis& analysis, const Request& request, const AnalysisOptions& wanted,
           const legalize::source::ValueNames* names)
      : analysis_(analysis),
        request_(request),
        wanted_(wanted),
        unit_(analysis.unit),
        module_(*unit_->module),
        names_(names),
        diagnostics_(analysis.unit->sources, analysis.path, WarningPolicy::Ignore, {},
                     request.reporting.flag_for) {}

  void run() {
    try {
      analysis_.entry = &choose_entry();
      run_gpu_driver();
      Function& function = module_.functions[analysis_.entry->function];
      if (analysis_.entry->model == ExecutionModel::Vertex &&
          wanted_.core->architecture.splits_vertices) {
        add_part("Position", function, true);
        add_part("Varying", function, false);
      } else {
        add_variant("Main", function);
      }
    } catch (const cost::Refusal& refusal) {
      refuse({refusal.loc, DiagnosticId::Unsupported}, refusal.message);
    } catch (const FunctionTooLarge& error) {
      refuse({error.loc, DiagnosticId::Limit},
             formatted("a driver would make it more than {} instructions",
                       limits::kFunctionInstructions));
    }
    std::ranges::move(diagnostics_.take(), std::back_inserter(analysis_.diagnostics));
  }

 private:
  void refuse(DiagnosticSite site, std::string_view why) {
    diagnostics_.error(site, "this shader cannot be analyzed for {}: {}", wanted_.core->name, why);
    analysis_.unit = nullptr;
  }

  // A GPU's driver does not see -Os or -ffast-math, so those settings are not passed on.
  void run_gpu_driver() {
    const opt::Options& compiled_with = request_.optimization.passes;
    const opt::Options options{.unroll_budget = compiled_with.unroll_budget,
                               .keeps_order = compiled_with.keeps_order,
                               .remarks = compiled_with.remarks};
    run_gpu_driver_pipeline({module_, options, diagnostics_, &unit_->sources},
                            {wanted_.core->architecture, wanted_.selected_array},
                            request_.debug.observe_ir);
  }

  const EntryPoint& choose_entry() const {
    const auto& entries = module_.entry_points;
    const auto entry = entries.size() == 1
                           ? entries.begin()
                           : std::ranges::find(entries, wanted_.entry, &EntryPoint::name);
    if (entry == entries.end()) {
      std::string names;
      for (const EntryPoint& each : entries)
        names += formatted("{}'{}'", names.empty() ? "" : ", ", each.name);
      throw cost::Refusal{formatted("it has the entry points {}; choose one with {}", names,
                                    diagnostics_.flag_for(Setting::EntryPoint))};
    }
    if (entry->model != ExecutionModel::Vertex && entry->model != ExecutionModel::Fragment &&
        entry->model != ExecutionModel::GLCompute)
      throw cost::Refusal{"the model has only vertex, fragment and compute shaders"};
    return *entry;
  }

  // Adds one half of a split vertex shader. With `is_position` it writes only the built-in outputs,
  // and otherwise only the varyings.
  void add_part(std::string_view name, const Function& whole, bool is_position) {
    Function part = whole.blank();
    Builder builder(module_, part, Builder::Mode::AsWritten);
    Copier copier(builder, whole);
    bool writes = is_position;
    for (u32 at = 0; at < whole.size();) {
      const Inst& inst = whole.insts[at];
      const Value root = inst.op == Op::Store ? root_of(whole, inst[0]) : Value();
      const bool is_output =
          module_.is(root, GlobalKind::Variable) &&
          module_.types[module_[root].type].storage() == spv::StorageClass::Output;
      const bool is_for_other_half = is_output && is_built_in(module_, root) != is_position;
      writes = writes || (is_output && !is_for_other_half);
      at = is_for_other_half ? at + 1 : copier.copy(at);
    }
    if (!writes) return;
    opt::remove_dead_code({module_, {}, diagnostics_}, part);
    add_variant(name, part);
  }

  void add_variant(std::string_view name, Function& function) {
    constexpr u32 kMostTrips = 1 << 16;
    if (wanted_.core->architecture.narrows_relaxed)
      legalize::source::relax_joins(module_, function);
    std::optional<analysis::Structure> structure;
    std::optional<opt::TripCounter> counter;
    const auto trip_count_of = [&](u32 loop) {
      if (!counter) counter.emplace(module_, function, structure.emplace(function));
      return counter->count(loop, kMostTrips);
    };
    const cost::Settings settings{analysis_.api(),           wanted_.keeps_order,
                                  wanted_.hoists_uniforms,   !analysis_.variants.empty(),
                                  wanted_.checks_assignment, trip_count_of};
    analysis_.variants.push_back(
        {name, cost::estimate(module_, function, *analysis_.entry, *wanted_.core, settings)});
    if (names_ == nullptr) return;
    names_->apply(function, &analysis_.unit->sources);
    explain(analysis_, analysis_.variants.back(), function);
  }

  Analysis& analysis_;
  const Request& request_;
  const AnalysisOptions& wanted_;
  std::shared_ptr<Unit> unit_;
  Module& module_;
  const legalize::source::ValueNames* names_;
  Diagnostics diagnostics_;
};

}  // namespace

Summary Analysis::summary() const {
  Summary result;
  for (const Variant& variant : variants) {
    const cost::Estimate& own = variant.estimate;
    result.cycles += own.typical().most();
    result.occupancy = std::min(result.occupancy, own.occupancy);
    result.work_registers = std::max(result.work_registers, own.work_registers);
    result.stack_bytes = std::max(result.stack_bytes, own.spill_bytes + own.array_bytes);
    result.instructions += own.instructions;
  }
  return result;
}

Analysis analyze(const std::string& path, const Compile& compile, Request request,
                 const AnalysisOptions& wanted) {
  Analysis analysis;
  analysis.path = path;
  analysis.core = wanted.core;
  std::optional<legalize::source::ValueNames> names;
  request.output.product = Product::Ir;
  request.optimization.enabled = request.debug.keeps_names = request.input.glsl.names_values =
      request.input.specializations.freezes_all = true;
  request.debug.traces_calls = true;
  request.optimization.passes.keeps_order = wanted.keeps_order;
  request.input.glsl.is_relaxed = wanted.is_relaxed;
  request.debug.observe_ir = [&, other = request.debug.observe_ir](std::string_view pass,
                                                                   const Module& module) {
    if (other) other(pass, module);
    if (pass != "lower" || !wanted.explains) return;
    names.emplace(module);
    if (request.input.language == Language::Glsl)
      analysis.mediump_candidates = find_mediump_candidates(module);
  };
  Result result = compile(request);
  analysis.diagnostics = std::move(result.diagnostics);
  if (!result.succeeded) return analysis;
  analysis.unit = result.unit;
  Analyzer(analysis, request, wanted, names ? &*names : nullptr).run();
  return analysis;
}

}  // namespace shale::driver
