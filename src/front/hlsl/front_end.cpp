#include "front/hlsl/front_end.h"

#include <algorithm>
#include <vector>

#include "analysis/precise.h"
#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/check/call_search.h"
#include "front/hlsl/check/references.h"
#include "front/hlsl/interface/entry_point.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

struct CheckedSource {
  CheckedSource(const Interner& names, ir::Module& module) : shader(names, module) {}

  CheckedShader shader;
  std::vector<std::vector<Entry>> entries;  // by choice
};

namespace {

// The parts of the checker that last only while it runs.
struct Checker {
  Checker(CheckedShader& shader, const Options& options, Interner& names, Diagnostics& diagnostics,
          ir::Module& module)
      : reporter(diagnostics),
        resources(exprs, module, shader.interface.resources),
        exprs(options, names, reporter, module, shader.types, shader.arena, resources),
        symbols(names, exprs) {}

  Reporter reporter;
  Resources resources;
  ExprFactory exprs;
  SymbolTable symbols;
  CurrentFunction function;
};

std::vector<const Function*> roots_of(const std::vector<Entry>& entries) {
  std::vector<const Function*> roots;
  for (const Entry& entry : entries) {
    roots.push_back(entry.function);
    if (entry.patch_function != nullptr) roots.push_back(entry.patch_function);
  }
  return roots;
}

// Makes the function that initializes the static variables. Gives null if it would be empty.
tree::Function* make_static_initializer(Lowering& lowering) {
  tree::StmtList body;
  for (const auto& [variable, assignment] : lowering.shader.statics) {
    if (variable->used || (*assignment.node)[1].has(tree::expr_flag::kHasEffects))
      body.append(lowering.exprs.evaluate(assignment));
  }
  if (body.first == nullptr) return nullptr;
  auto* initializer = lowering.exprs.arena.make<tree::Function>();
  initializer->name = "static.initializers";
  initializer->must_inline = true;
  initializer->body = body.first;
  return initializer;
}

std::vector<WrappedEntry> wrap_entries(Lowering& lowering, const std::vector<Entry>& entries) {
  ExprFactory& exprs = lowering.exprs;
  tree::Function* initializer = make_static_initializer(lowering);
  const bool is_renamed = entries.size() == 1 && !exprs.options.module_entry.empty();
  std::vector<WrappedEntry> wrapped;
  for (const Entry& entry : entries) {
    if (entry.stage == Stage::Geometry && !lowering.streams.empty())
      exprs.fail({entry.function->loc, DiagnosticId::Unsupported},
                 "a library can hold only one geometry shader");
    if (entry.stage == Stage::Task) lowering.use_task_payloads();
    const std::string_view name =
        is_renamed ? exprs.keep(exprs.options.module_entry) : entry.function->name;
    wrapped.push_back(wrap_entry(lowering, entry, name, initializer));
  }
  return wrapped;
}

// Adds the execution modes that the code asked for to every entry point that lacks them.
void add_requested_modes(Lowering& lowering) {
  for (ir::EntryPoint& entry : lowering.module.entry_points) {
    for (const ir::ExecutionMode& mode : lowering.modes) {
      const auto is_same = [&](const ir::ExecutionMode& other) {
        return other.kind == mode.kind && std::ranges::equal(other.operands, mode.operands);
      };
      if (std::ranges::none_of(entry.modes, is_same)) entry.modes.push_back(mode);
    }
  }
}

void lower_entries(Lowering& lowering, const std::vector<Entry>& entries) {
  const CheckedShader& shader = lowering.shader;
  const Options& options = lowering.exprs.options;
  ir::Module& module = lowering.module;
  const front::CallSearch reached = search_calls(shader, roots_of(entries), lowering.diagnostics);
  add_reached_requirements(lowering.exprs, shader.interface,
                           [&](const Function& function) { return reached.has_reached(function); });
  if (lowering.diagnostics.error_count() != 0) throw CompileStopped{};

  const std::vector<WrappedEntry> wrapped = wrap_entries(lowering, entries);
  SmallVector<const tree::Function*> wrappers;
  for (const WrappedEntry& entry : wrapped) wrappers.push_back(entry.wrapper);
  pass_shared_memory_by_reference(shader, module, lowering.entry_calls, lowering.by_reference);
  const bool has_precise_output = std::ranges::any_of(
      lowering.stage_trees,
      [](const StageTree& tree) { return (tree.modifiers & modifier::kPrecise) != 0; });
  lower::lower_program(
      module, wrappers, nullptr,
      {options.for_optimizer && !options.names_values, options.names, options.all_precise,
       has_precise_output, &lowering.by_reference, !options.for_optimizer},
      &lowering);
  for (size_t i = 0; i < wrapped.size(); ++i) {
    if (wrapped[i].mesh_outputs.empty()) continue;
    redirect_mesh_outputs(lowering, module.functions[i], wrapped[i].mesh_outputs);
    if (has_precise_output) analysis::spread_precise(module, false);
  }
  add_requested_modes(lowering);
  module.interface->is_all_precise = options.all_precise;
}

}  // namespace

std::shared_ptr<const CheckedSource> check_shader(const pp::Output& source, const Options& options,
                                                  List<EntryChoice> choices, Interner& names,
                                                  Diagnostics& diagnostics, ir::Module& module) {
  module.interface = std::make_shared<ir::Interface>(ir::Interface::Language::Hlsl);
  // An estimate of the number of constants, which saves growing their table several times.
  module.reserve_globals(std::min(size32(source.tokens) / 16, 1U << 12));
  const auto checked = std::make_shared<CheckedSource>(names, module);
  CheckedShader& shader = checked->shader;
  Checker checker(shader, options, names, diagnostics, module);
  Parser parser(source, checker.exprs, checker.symbols, checker.function, shader);
  parser.parse_shader();
  if (diagnostics.error_count() != 0) return nullptr;
  try {
    for (const EntryChoice& choice : choices) {
      checked->entries.push_back(find_entries(checker.exprs, shader, choice));
      parser.complete_reached_bodies(roots_of(checked->entries.back()));
    }
    if (diagnostics.error_count() != 0) return nullptr;
    checker.resources.finish_declarations();
  } catch (const Abandoned&) {
    return nullptr;
  }
  shader.interface.interpolants.finish_calls();
  return checked;
}

void lower_shader(const CheckedSource& checked, size_t choice, const Options& options,
                  Diagnostics& diagnostics, ir::Module& module) {
  try {
    Lowering lowering(checked.shader, options, diagnostics, module);
    lower_entries(lowering, checked.entries[choice]);
  } catch (const Abandoned&) {
    throw CompileStopped{};
  }
}

ir::Module copy_for_lowering(const ir::Module& checked_module) {
  ir::Module copy = checked_module.copy();
  copy.interface = std::make_shared<ir::Interface>(*checked_module.interface);
  return copy;
}

}  // namespace shale::hlsl
