#include "front/hlsl/check/attributes.h"

#include <algorithm>
#include <utility>

namespace shale::hlsl {
namespace {

constexpr std::string_view kAttributes[] = {"branch",
                                            "domain",
                                            "earlydepthstencil",
                                            "flatten",
                                            "instance",
                                            "loop",
                                            "maxvertexcount",
                                            "noinline",
                                            "numthreads",
                                            "outputcontrolpoints",
                                            "outputtopology",
                                            "partitioning",
                                            "patchconstantfunc",
                                            "rootsignature",
                                            "shader",
                                            "unroll",
                                            "wavesize",
                                            "waveopsincludehelperlanes",
                                            "vk::aliased_pointer",
                                            "vk::binding",
                                            "vk::builtin",
                                            "vk::combinedimagesampler",
                                            "vk::constant_id",
                                            "vk::counter_binding",
                                            "vk::depth_unchanged",
                                            "vk::early_and_late_tests",
                                            "vk::ext_builtin_input",
                                            "vk::ext_builtin_output",
                                            "vk::ext_capability",
                                            "vk::ext_decorate",
                                            "vk::ext_decorate_id",
                                            "vk::ext_decorate_string",
                                            "vk::ext_extension",
                                            "vk::ext_instruction",
                                            "vk::ext_literal",
                                            "vk::ext_reference",
                                            "vk::ext_storage_class",
                                            "vk::ext_type_def",
                                            "vk::image_format",
                                            "vk::index",
                                            "vk::input_attachment_index",
                                            "vk::location",
                                            "vk::offset",
                                            "vk::post_depth_coverage",
                                            "vk::push_constant",
                                            "vk::shader_record_ext",
                                            "vk::shader_record_nv",
                                            "vk::spvexecutionmode",
                                            "vk::stencil_ref_greater_equal_back",
                                            "vk::stencil_ref_greater_equal_front",
                                            "vk::stencil_ref_less_equal_back",
                                            "vk::stencil_ref_less_equal_front",
                                            "vk::stencil_ref_unchanged_back",
                                            "vk::stencil_ref_unchanged_front"};

// Valid attributes that have no effect on a SPIR-V module.
constexpr std::string_view kIgnoredAttributes[] = {
    "allow_uav_condition", "call",       "clipplanes", "fastopt",      "forcecase",
    "maxtessfactor",       "raypayload", "nodiscard",  "maybe_unused", "fallthrough"};

// A typedef records each of these modifiers as an attribute with the same name.
constexpr std::pair<std::string_view, u32> kAliasModifiers[] = {
    {"globallycoherent", modifier::kCoherent},
    {"unorm", modifier::kUnorm},
    {"snorm", modifier::kSnorm}};

// Gives a list of copies of `added`, followed by `others`.
const Attribute* joined(Arena& arena, const Attribute* added, const Attribute* others) {
  for (; added != nullptr; added = added->next) {
    auto* copy = arena.make<Attribute>();
    *copy = *added;
    copy->next = std::exchange(others, copy);
  }
  return others;
}

}  // namespace

std::string_view recognize_attribute(Reporter& reporter, const std::string& name, Loc loc) {
  const auto* known = std::ranges::find(kAttributes, name);
  if (known != std::end(kAttributes)) return *known;
  if (std::ranges::count(kIgnoredAttributes, name) != 0) return {};
  SpellingSuggestion suggestion(name);
  for (const std::string_view other : kAttributes) suggestion.offer(other);
  reporter.warn(
      "unknown-attributes", loc,
      formatted("the attribute '{}' is unknown, and is ignored{}", name, suggestion.hint()));
  return {};
}

const Attribute* add_attribute(ExprFactory& exprs, std::string_view name, Loc loc,
                               TypedExprs arguments, const Attribute* others) {
  if (name == "numthreads" && arguments.size() != 3)
    exprs.fail(loc, "'numthreads' takes three numbers");
  auto* attribute = exprs.arena.make<Attribute>();
  *attribute = {name, loc, exprs.arena.copy<TypedExpr>(arguments), others};
  return attribute;
}

const Attribute* attributes_of_alias(Arena& arena, const Declared& alias) {
  const Attribute* list = alias.attributes;
  for (const auto& [name, bit] : kAliasModifiers) {
    const Attribute stand_in{name, alias.loc, {}, nullptr};
    if (alias.has(bit)) list = joined(arena, &stand_in, list);
  }
  return list;
}

u32 modifiers_of_alias(const Attribute* of_alias) {
  u32 modifiers = 0;
  for (const auto& [name, bit] : kAliasModifiers) {
    if (find_attribute(of_alias, name) != nullptr) modifiers |= bit;
  }
  return modifiers;
}

void inherit_from_alias(Arena& arena, const Attribute* of_alias, Declared& declared) {
  declared.attributes = joined(arena, of_alias, declared.attributes);
  declared.modifiers |= modifiers_of_alias(of_alias);
}

}  // namespace shale::hlsl
