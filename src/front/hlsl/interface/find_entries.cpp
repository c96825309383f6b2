#include "front/hlsl/interface/find_entries.h"

#include <algorithm>
#include <optional>
#include <string>

namespace shale::hlsl {
namespace {

// The names that [shader("...")] takes, in the order of Stage.
constexpr std::string_view kStageNames[] = {
    "vertex",  "hull",          "domain",        "geometry", "pixel",
    "compute", "raygeneration", "intersection",  "anyhit",   "closesthit",
    "miss",    "callable",      "amplification", "mesh"};

bool has_attribute(const Function& function, std::string_view attribute) {
  return function.declared.attribute(attribute) != nullptr;
}

bool has_semantic(const Declared& declared, std::string_view prefix) {
  if (!declared.semantic.empty()) return lower_case(declared.semantic).starts_with(prefix);
  return declared.type->is(Kind::Struct) &&
         std::ranges::any_of(declared.type->record->fields,
                             [&](const Field& field) { return has_semantic(field, prefix); });
}

bool has_output(const Function& function, std::string_view prefix) {
  return has_semantic(function.declared, prefix) ||
         std::ranges::any_of(function.inputs, [&](const Parameter& parameter) {
           return parameter.has(modifier::kOut) && has_semantic(parameter, prefix);
         });
}

std::optional<Stage> marked_stage(ExprFactory& exprs, const Function& function) {
  const Attribute* given = function.declared.attribute("shader");
  if (given == nullptr) return std::nullopt;
  const std::string_view name = exprs.string_in(*given);
  if (name == "node")
    exprs.fail({given->loc, DiagnosticId::Unsupported}, "work graphs are not supported");
  const auto* found = std::ranges::find(kStageNames, name);
  if (found == std::end(kStageNames))
    exprs.fail({given->loc, DiagnosticId::EntryPoint}, "'{}' is not a stage", name);
  return static_cast<Stage>(found - kStageNames);
}

// The stage that the function's other attributes or its outputs imply.
std::optional<Stage> inferred_stage(const Function& function) {
  if (has_attribute(function, "numthreads"))
    return has_attribute(function, "outputtopology") ? Stage::Mesh
           : function.dispatches_mesh                ? Stage::Task
                                                     : Stage::Compute;
  if (has_attribute(function, "maxvertexcount")) return Stage::Geometry;
  if (has_attribute(function, "patchconstantfunc")) return Stage::TessControl;
  if (has_attribute(function, "domain")) return Stage::TessEvaluation;
  if (has_attribute(function, "earlydepthstencil") || has_output(function, "sv_target") ||
      has_output(function, "sv_depth"))
    return Stage::Fragment;
  return has_output(function, "sv_position") ? std::optional(Stage::Vertex) : std::nullopt;
}

template <class Test>
std::vector<Function*> defined_functions(const CheckedShader& shader, Test test) {
  std::vector<Function*> found;
  for (Function* function : shader.functions) {
    if (function->owner == nullptr && !function->is_instance &&
        function->state != Function::Body::None && test(*function))
      found.push_back(function);
  }
  return found;
}

// A function at file scope hides the functions of the same name in namespaces.
std::vector<Function*> functions_named(const CheckedShader& shader, std::string_view name) {
  std::vector<Function*> found =
      defined_functions(shader, [&](const Function& function) { return function.name == name; });
  const auto is_nested = [](const Function* function) { return !function->is_at_file_scope(); };
  if (!std::ranges::all_of(found, is_nested)) std::erase_if(found, is_nested);
  return found;
}

std::vector<Function*> entry_functions(ExprFactory& exprs, const CheckedShader& shader,
                                       const EntryChoice& choice) {
  const std::string name = choice.name.empty() ? "main" : choice.name;
  std::vector<Function*> found =
      choice.is_library ? std::vector<Function*>() : functions_named(shader, name);
  if (found.size() > 1)
    exprs.fail({found[1]->loc, DiagnosticId::EntryPoint},
               "the entry point '{}' cannot be overloaded", name);
  if (!found.empty()) return found;
  if (choice.is_library || (choice.name.empty() && !choice.stage)) {
    found = defined_functions(
        shader, [](const Function& function) { return has_attribute(function, "shader"); });
    if (!found.empty()) return found;
    if (choice.is_library)
      exprs.fail({Loc::None, DiagnosticId::Unsupported},
                 "a library needs a function marked [shader(\"...\")]; exported functions are "
                 "not supported");
  }
  found = defined_functions(shader, [&](const Function& function) {
    const std::optional<Stage> stage = has_attribute(function, "shader")
                                           ? marked_stage(exprs, function)
                                           : inferred_stage(function);
    return stage && stage == choice.stage.value_or(*stage);
  });
  if (found.size() == 1 && choice.name.empty()) return found;
  std::string names;
  for (Function* function : found)
    names += formatted("{}'{}'", names.empty() ? ": " : ", ", function->name);
  exprs.fail({Loc::None, DiagnosticId::EntryPoint},
             "the shader has no function '{}'; name the entry point with {}{}", name,
             exprs.diagnostics.flag_for(Setting::EntryPoint), names);
}

}  // namespace

const Attribute& required_attribute(ExprFactory& exprs, const Entry& entry, std::string_view name) {
  const Attribute* given = entry.function->declared.attribute(name);
  if (given == nullptr)
    exprs.fail(entry.function->loc, "the {} shader '{}' needs the attribute [{}(...)]",
               kStageNames[raw(entry.stage)], entry.function->name, name);
  return *given;
}

std::vector<Entry> find_entries(ExprFactory& exprs, const CheckedShader& shader,
                                const EntryChoice& choice) {
  std::vector<Entry> entries;
  for (Function* function : entry_functions(exprs, shader, choice)) {
    std::optional<Stage> stage = choice.stage;
    if (!stage) stage = marked_stage(exprs, *function);
    if (!stage) stage = inferred_stage(*function);
    if (!stage)
      exprs.fail({function->loc, DiagnosticId::EntryPoint},
                 "cannot tell the stage of '{}'; pass a profile such as {} ps_6_0", function->name,
                 exprs.diagnostics.flag_for(Setting::Profile));
    Entry& entry = entries.emplace_back(Entry{function, *stage});
    if (stage != Stage::TessControl) continue;
    const Attribute& patch = required_attribute(exprs, entry, "patchconstantfunc");
    const std::vector<Function*> found = functions_named(shader, exprs.string_in(patch));
    if (found.empty())
      exprs.fail({patch.loc, DiagnosticId::Undeclared}, "the shader has no function '{}'",
                 exprs.string_in(patch));
    entry.patch_function = found.back();
  }
  return entries;
}

}  // namespace shale::hlsl
