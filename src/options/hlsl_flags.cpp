#include "options/hlsl_flags.h"

#include <algorithm>
#include <cctype>

namespace shale::cli {
namespace {

u32 number_for(std::string_view flag, std::string_view text) {
  const std::optional<u32> number = whole_number<u32>(text);
  if (!number)
    throw UsageError{formatted("{} takes a number that is not negative, not '{}'", flag, text)};
  return *number;
}

target::Binding take_binding(FlagReader& flags, std::string_view flag) {
  const u32 number = number_for(flag, flags.take(flag));
  return {number_for(flag, flags.take(flag)), number};
}

bool parse_language_flag(FlagReader& flags, hlsl::Options& options) {
  if (flags.has_value("-T", true)) {
    if (flags.value.starts_with("fx_") || flags.value.starts_with("rootsig_"))
      throw UsageError{"effects and root signatures are not supported"};
    if (!hlsl::set_profile(options, flags.value))
      throw UsageError{
          formatted("'{}' is not a profile such as ps_6_0; the stages are vs, ps, cs, hs, ds, gs, "
                    "ms, as and lib",
                    flags.value)};
  } else if (flags.has_value("-HV", true)) {
    options.version = choose<u32>(
        flags.flag, flags.value,
        {{"2016", 2016}, {"2017", 2017}, {"2018", 2018}, {"2021", 2021}, {"202x", 2029}});
  } else if (flags.has_value("-denorm") || flags.has_value("-denorm", true)) {
    options.denormals =
        choose<std::optional<spv::ExecutionMode>>(flags.flag, lower_case(flags.value),
                                                  {{"any", std::nullopt},
                                                   {"preserve", spv::ExecutionMode::DenormPreserve},
                                                   {"ftz", spv::ExecutionMode::DenormFlushToZero}});
  } else {
    return flags.set("-enable-16bit-types", options.native_16bit, true) ||
           flags.set("-Zpr", options.row_major, true) ||
           flags.set("-Zpc", options.row_major, false) ||
           flags.set("-Gis", options.all_precise, true) ||
           flags.set("-ffinite-math-only", options.finite_math, true) ||
           flags.set("-fno-finite-math-only", options.finite_math, false) ||
           flags.set("-flegacy-macro-expansion", options.expands_before_pasting, true);
  }
  return true;
}

// As in DXC, the scalar layout gives way to either of the others, in any order.
bool parse_layout_flag(std::string_view word, target::LayoutChoice& layout) {
  using target::LayoutChoice;
  if (word == "-fvk-use-scalar-layout") {
    if (layout == LayoutChoice::Vulkan) layout = LayoutChoice::Scalar;
    return true;
  }
  if (word != "-fvk-use-dx-layout" && word != "-fvk-use-gl-layout") return false;
  const LayoutChoice wanted =
      word == "-fvk-use-dx-layout" ? LayoutChoice::Direct3d : LayoutChoice::OpenGl;
  if (layout != wanted && layout != LayoutChoice::Vulkan && layout != LayoutChoice::Scalar)
    throw UsageError{"-fvk-use-dx-layout does not go with -fvk-use-gl-layout"};
  layout = wanted;
  return true;
}

bool parse_binding_flag(FlagReader& flags, hlsl::Options& options, target::VulkanSettings& vulkan) {
  const std::string_view word = flags.word;
  if (word == "-fvk-b-shift" || word == "-fvk-t-shift" || word == "-fvk-s-shift" ||
      word == "-fvk-u-shift") {
    const u32 amount = number_for(word, flags.take(word));
    const std::string_view space = flags.take(word);
    vulkan.shifts.push_back({word[5],
                             amount,
                             space == "all" ? std::nullopt : std::optional(number_for(word, space)),
                             {}});
  } else if (word == "-fvk-bind-register" || word == "-vkbr") {
    const std::string place = lower_case(flags.take(word));
    if (place.find_first_of("btsu") != 0)
      throw UsageError{formatted("{} starts with a register such as t0, not '{}'", word, place)};
    const target::Register from{place[0], number_for(word, place.substr(1)),
                                number_for(word, flags.take(word))};
    vulkan.remaps.push_back({from, take_binding(flags, word)});
  } else if (word == "-fvk-bind-globals") {
    vulkan.globals = take_binding(flags, word);
  } else if (word == "-fvk-bind-resource-heap") {
    vulkan.resource_heap = take_binding(flags, word);
  } else if (word == "-fvk-bind-sampler-heap") {
    vulkan.sampler_heap = take_binding(flags, word);
  } else if (word == "-fvk-bind-counter-heap") {
    vulkan.counter_heap = take_binding(flags, word);
  } else if (flags.has_value("-auto-binding-space")) {
    vulkan.default_space = number_for(flags.flag, flags.value);
  } else {
    return flags.set("-fvk-auto-shift-bindings", vulkan.shifts_implicit_bindings, true) ||
           flags.set("-fspv-flatten-resource-arrays", options.flattens_resource_arrays, true) ||
           flags.set("-fspv-use-unknown-image-format", options.unknown_image_formats, true) ||
           flags.set("-fspv-preserve-bindings", vulkan.keeps_bindings, true) ||
           flags.set("-fspv-use-legacy-buffer-matrix-order", options.raw_matrices_by_row, true) ||
           parse_layout_flag(flags.word, vulkan.layout);
  }
  return true;
}

bool parse_stage_flag(FlagReader& flags, hlsl::Options& options, target::VulkanSettings& vulkan) {
  if (flags.has_value("-fvk-stage-io-order")) {
    vulkan.sorts_locations =
        choose<bool>(flags.flag, flags.value, {{"decl", false}, {"alpha", true}});
  } else if (flags.has_value("-fspv-entrypoint-name")) {
    options.module_entry = flags.value;
  } else {
    return flags.set("-fvk-invert-y", vulkan.inverts_y, true) ||
           flags.set("-pack-optimized", vulkan.packs_locations, true) ||
           flags.set("-pack_optimized", vulkan.packs_locations, true) ||
           flags.set("-fvk-use-dx-position-w", vulkan.inverts_w, true) ||
           flags.set("-fvk-support-nonzero-base-instance", vulkan.subtracts_base_instance, true) ||
           flags.set("-fvk-support-nonzero-base-vertex", vulkan.subtracts_base_vertex, true) ||
           flags.set("-fspv-preserve-interface", vulkan.keeps_interface, true) ||
           flags.set("-fspv-enable-maximal-reconvergence", options.reconverges, true) ||
           flags.set("-fspv-use-vulkan-memory-model", vulkan.uses_vulkan_memory_model, true) ||
           flags.set("-fspv-reflect", vulkan.reflects, true);
  }
  return true;
}

bool parse_target_flag(FlagReader& flags, driver::Request& options) {
  if (flags.has_value("-fspv-target-env")) {
    options.target.api = driver::Api::Vulkan;
    options.target.spirv_minor = choose<u32>(flags.flag, flags.value,
                                             {{"vulkan1.0", 0},
                                              {"vulkan1.1", 3},
                                              {"vulkan1.1spirv1.4", 4},
                                              {"vulkan1.2", 5},
                                              {"universal1.5", 5},
                                              {"vulkan1.3", 6},
                                              {"vulkan1.4", 6}});
  } else if (flags.has_value("-fspv-extension")) {
    if (flags.value != "KHR" && !flags.value.starts_with("SPV_"))
      throw UsageError{formatted("'{}' is not the name of a SPIR-V extension", flags.value)};
    options.target.vulkan.extensions.emplace_back(flags.value);
  } else {
    return flags.set("-Od", options.optimization.enabled, false) ||
           flags.set("-O1", options.optimization.enabled, true) ||
           flags.set("-O2", options.optimization.enabled, true) ||
           flags.set("-O3", options.optimization.enabled, true);
  }
  return true;
}

}  // namespace

bool parse_hlsl_flag(FlagReader& flags, driver::Request& options) {
  return parse_language_flag(flags, options.input.hlsl) ||
         parse_binding_flag(flags, options.input.hlsl, options.target.vulkan) ||
         parse_stage_flag(flags, options.input.hlsl, options.target.vulkan) ||
         parse_target_flag(flags, options);
}

bool shapes_hlsl_module(std::string_view flag) {
  constexpr std::string_view kStarts[] = {"-fvk-", "-fspv-", "-vkbr", "-denorm",
                                          "-Gis",  "-Zpr",   "-pack", "-auto-binding-space"};
  return flag != "-fspv-target-env" && std::ranges::any_of(kStarts, [&](std::string_view start) {
           return flag.starts_with(start);
         });
}

void check_hlsl_flags(const hlsl::Options& options, const target::VulkanSettings& vulkan) {
  if (options.native_16bit && (options.model < 62 || options.version < 2018))
    throw UsageError{"-enable-16bit-types needs shader model 6.2 and HLSL 2018, or later ones"};
  if (!vulkan.remaps.empty() && !vulkan.shifts.empty())
    throw UsageError{"-fvk-bind-register does not go with the flags that shift bindings"};
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

}  // namespace shale::cli
