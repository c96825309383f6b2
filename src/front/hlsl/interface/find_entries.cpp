// Which functions are entry points, and of which stages.
#include <algorithm>

#include "front/hlsl/interface/entry_point.h"

namespace shale::hlsl {
namespace {

// In the order of Stage.
constexpr std::string_view kStageNames[] = {
    "vertex",  "hull",          "domain",        "geometry", "pixel",
    "compute", "raygeneration", "intersection",  "anyhit",   "closesthit",
    "miss",    "callable",      "amplification", "mesh"};

bool has(const Function& function, std::string_view attribute) {
  return function.declared.attribute(attribute) != nullptr;
}

bool has_semantic(const Declared& declared, std::string_view prefix) {
  if (!declared.semantic.empty()) return lower_case(declared.semantic).starts_with(prefix);
  return declared.type->is(Kind::Struct) &&
         std::ranges::any_of(declared.type->record->fields,
                             [&](const Field& field) { return has_semantic(field, prefix); });
}

bool writes(const Function& function, std::string_view prefix) {
  return has_semantic(function.declared, prefix) ||
         std::ranges::any_of(function.inputs, [&](const Parameter& parameter) {
           return parameter.has(modifier::kOut) && has_semantic(parameter, prefix);
         });
}

std::optional<Stage> marked_stage(Context& context, const Function& function) {
  const Attribute* given = function.declared.attribute("shader");
  if (given == nullptr) return std::nullopt;
  const std::string_view name = context.string_in(*given);
  if (name == "node") context.fail(given->loc, "work graphs are not supported");
  const auto* found = std::ranges::find(kStageNames, name);
  if (found == std::end(kStageNames)) context.fail(given->loc, "'{}' is not a stage", name);
  return static_cast<Stage>(found - kStageNames);
}

std::optional<Stage> evident_stage(const Function& function) {
  if (has(function, "numthreads"))
    return has(function, "outputtopology") ? Stage::Mesh
           : function.dispatches_mesh      ? Stage::Task
                                           : Stage::Compute;
  if (has(function, "maxvertexcount")) return Stage::Geometry;
  if (has(function, "patchconstantfunc")) return Stage::TessControl;
  if (has(function, "domain")) return Stage::TessEvaluation;
  if (has(function, "earlydepthstencil") || writes(function, "sv_target") ||
      writes(function, "sv_depth"))
    return Stage::Fragment;
  return writes(function, "sv_position") ? std::optional(Stage::Vertex) : std::nullopt;
}

template <class Test>
std::vector<Function*> defined_functions(const Context& context, Test test) {
  std::vector<Function*> found;
  for (Function* function : context.functions) {
    if (function->owner == nullptr && !function->is_instance &&
        function->state != Function::Body::None && test(*function))
      found.push_back(function);
  }
  return found;
}

std::vector<Function*> named(const Context& context, std::string_view name) {
  std::vector<Function*> found =
      defined_functions(context, [&](const Function& function) { return function.name == name; });
  const auto is_nested = [&](const Function* function) {
    return function->scope != context.globals;
  };
  if (!std::ranges::all_of(found, is_nested)) std::erase_if(found, is_nested);
  return found;
}

std::vector<Function*> entry_functions(Context& context) {
  const Options& options = context.options;
  const std::string name = options.entry.empty() ? "main" : options.entry;
  std::vector<Function*> found =
      options.is_library ? std::vector<Function*>() : named(context, name);
  if (found.size() > 1)
    context.fail(found[1]->loc, "the entry point '{}' cannot be overloaded", name);
  if (!found.empty()) return found;
  if (options.is_library || (options.entry.empty() && !options.stage)) {
    found = defined_functions(context,
                              [](const Function& function) { return has(function, "shader"); });
    if (!found.empty()) return found;
    if (options.is_library)
      context.fail(Loc::None,
                   "a library needs a function marked [shader(\"...\")]; exported functions are "
                   "not supported");
  }
  found = defined_functions(context, [&](const Function& function) {
    const std::optional<Stage> stage =
        has(function, "shader") ? marked_stage(context, function) : evident_stage(function);
    return stage && stage == options.stage.value_or(*stage);
  });
  if (found.size() == 1 && options.entry.empty()) return found;
  std::string names;
  for (const Function* function : found)
    names += formatted("{}'{}'", names.empty() ? ": " : ", ", function->name);
  context.fail(Loc::None, "the shader has no function '{}'; name the entry point with -E{}", name,
               names);
}

}  // namespace

const Attribute& required_attribute(Context& context, const Entry& entry, std::string_view name) {
  const Attribute* given = entry.function->declared.attribute(name);
  if (given == nullptr)
    context.fail(entry.function->loc, "the {} shader '{}' needs the attribute [{}(...)]",
                 kStageNames[raw(entry.stage)], entry.function->name, name);
  return *given;
}

std::vector<Entry> find_entries(Context& context) {
  std::vector<Entry> entries;
  for (Function* function : entry_functions(context)) {
    std::optional<Stage> stage = context.options.stage;
    if (!stage) stage = marked_stage(context, *function);
    if (!stage) stage = evident_stage(*function);
    if (!stage)
      context.fail(function->loc, "cannot tell the stage of '{}'; pass a profile such as -T ps_6_0",
                   function->name);
    Entry& entry = entries.emplace_back(Entry{function, *stage});
    if (stage != Stage::TessControl) continue;
    const Attribute& patch = required_attribute(context, entry, "patchconstantfunc");
    const std::vector<Function*> found = named(context, context.string_in(patch));
    if (found.empty())
      context.fail(patch.loc, "the shader has no function '{}'", context.string_in(patch));
    entry.patch_function = found.back();
  }
  return entries;
}

}  // namespace shale::hlsl
