#include "options/binding_flags.h"

#include <algorithm>

namespace shale::cli {
namespace {

using target::BindingClass;
using Base = target::BindingBases::Base;

// As in C: 0x10 is hexadecimal and 010 is octal.
u32 glslc_number(std::string_view flag, std::string_view text, std::string_view usage) {
  const std::optional<u32> number = text.starts_with("0x")  ? whole_number<u32>(text.substr(2), 16)
                                    : text.starts_with('0') ? whole_number<u32>(text, 8)
                                                            : whole_number<u32>(text);
  if (!number) throw UsageError{formatted("{} takes {}, not '{}'", flag, usage, text)};
  return *number;
}

// shale's own commands number HLSL as DXC does, so there a base shifts a class of registers. In
// GLSL they take every opaque type that is neither a sampler nor an image for a texture.
void add_base_for_own_commands(Base base, driver::Request& options) {
  const char letter = base.resources == BindingClass::Sampler         ? 's'
                      : base.resources == BindingClass::UniformBuffer ? 'b'
                      : base.resources == BindingClass::Texture       ? 't'
                                                                      : 'u';
  if (base.resources != BindingClass::StorageBuffer)
    options.target.vulkan.shifts.push_back({letter, base.amount, {}, base.stage});
  options.target.vulkan_glsl.bases.given.push_back(base);
  if (base.resources != BindingClass::Texture) return;
  for (const BindingClass other :
       {BindingClass::CombinedSampler, BindingClass::AccelerationStructure, BindingClass::Other})
    options.target.vulkan_glsl.bases.given.push_back({other, base.amount, base.stage});
}

void add_base(Base base, Invocation& invocation) {
  if (!invocation.follows_glslang) return add_base_for_own_commands(base, invocation.options);
  invocation.options.target.vulkan_glsl.bases.given.push_back(base);
  invocation.options.target.vulkan.bases.given.push_back(base);
}

void use_register_classes(Invocation& invocation) {
  invocation.options.target.vulkan_glsl.bases.by_register_class =
      invocation.options.target.vulkan.bases.by_register_class = invocation.follows_glslang;
}

std::optional<Stage> take_stage(FlagReader& flags) {
  const std::optional<Stage> stage = stage_named(flags.peek());
  if (stage) flags.take(flags.word);
  return stage;
}

// As in "t3".
std::optional<target::Register> register_named(std::string_view text) {
  const std::optional<u32> number = whole_number<u32>(text.substr(text.empty() ? 0 : 1));
  const std::string letter = lower_case(text.substr(0, 1));
  if (!number || letter.find_first_of("btsu") != 0) return std::nullopt;
  return target::Register{letter[0], *number, {}};
}

// One or more of `REGISTER SET BINDING`.
void take_moved_registers(FlagReader& flags, std::optional<Stage> stage,
                          target::VulkanSettings& options) {
  constexpr std::string_view kUsage = "a register such as t0, a set and a binding";
  const std::string_view flag = flags.word;
  do {
    const std::string_view name = flags.take(flag);
    const std::optional<target::Register> from = register_named(name);
    if (!from) throw UsageError{formatted("{} takes {}, not '{}'", flag, kUsage, name)};
    const u32 set = glslc_number(flag, flags.take(flag), kUsage);
    options.moved_registers.push_back(
        {*from, {set, glslc_number(flag, flags.take(flag), kUsage)}, stage});
  } while (register_named(flags.peek()));
}

// `[STAGE] BASE`, or `[STAGE] BASE SET BASE SET ...`.
void take_glslang_shift(FlagReader& flags, BindingClass resources, Invocation& invocation) {
  const std::optional<Stage> stage = take_stage(flags);
  std::vector<u32> numbers;
  while (const std::optional<u32> number = whole_number<u32>(flags.peek())) {
    numbers.push_back(*number);
    flags.take(flags.word);
  }
  if (numbers.size() == 1) return add_base({resources, numbers[0], stage}, invocation);
  if (numbers.empty() || numbers.size() % 2 != 0)
    throw UsageError{formatted(
        "{} takes a number, or pairs of a number and a set; a stage may come first", flags.word)};
  for (size_t i = 0; i < numbers.size(); i += 2)
    add_base({resources, numbers[i], stage, numbers[i + 1]}, invocation);
}

// `[STAGE] SET`, or `STAGE REGISTER SET BINDING ...`.
void take_glslang_set_binding(FlagReader& flags, Invocation& invocation) {
  const std::optional<Stage> stage = take_stage(flags);
  const std::optional<u32> set = whole_number<u32>(flags.peek());
  if (!set) return take_moved_registers(flags, stage, invocation.options.target.vulkan);
  flags.take(flags.word);
  invocation.default_sets.push_back({*set, stage});
}

}  // namespace

bool parse_glslc_binding_flag(FlagReader& flags, Invocation& invocation) {
  constexpr Choice<BindingClass> kBases[] = {
      {"-fsampler-binding-base", BindingClass::Sampler},
      {"-ftexture-binding-base", BindingClass::Texture},
      {"-fimage-binding-base", BindingClass::Image},
      {"-fubo-binding-base", BindingClass::UniformBuffer},
      {"-fcbuffer-binding-base", BindingClass::UniformBuffer},
      {"-fssbo-binding-base", BindingClass::StorageBuffer},
      {"-fuav-binding-base", BindingClass::UnorderedAccess}};
  for (const auto& [name, resources] : kBases) {
    if (!flags.has_value(name)) continue;
    const std::optional<Stage> stage = stage_named(flags.value);
    const u32 amount = glslc_number(name, stage ? flags.take(name) : flags.value,
                                    "a number, or a stage and a number");
    add_base({resources, amount, stage}, invocation);
    return true;
  }
  glsl::Options& glsl = invocation.options.input.glsl;
  if (flags.word == "-fresource-set-binding") {
    take_moved_registers(flags, take_stage(flags), invocation.options.target.vulkan);
  } else if (flags.word == "-fhlsl-iomap") {
    use_register_classes(invocation);
  } else {
    return flags.set("-fauto-bind-uniforms", glsl.assign_bindings, true) ||
           flags.set("-fauto-map-locations", glsl.assign_locations, true) ||
           flags.set("-fauto-combined-image-sampler",
                     invocation.options.target.vulkan_glsl.combine_samplers, true) ||
           flags.set("-fpreserve-bindings", glsl.keep_unused_bindings, true);
  }
  return true;
}

bool parse_glslang_binding_flag(FlagReader& flags, Invocation& invocation) {
  struct Shift {
    std::string_view name, abbreviation;
    BindingClass resources;
  };
  constexpr Shift kShifts[] = {
      {"--shift-sampler-binding", "--ssb", BindingClass::Sampler},
      {"--shift-texture-binding", "--stb", BindingClass::Texture},
      {"--shift-image-binding", "--sib", BindingClass::Image},
      {"--shift-ubo-binding", "--sub", BindingClass::UniformBuffer},
      {"--shift-cbuffer-binding", "--scb", BindingClass::UniformBuffer},
      {"--shift-ssbo-binding", "--sbb", BindingClass::StorageBuffer},
      {"--shift-uav-binding", "--suavb", BindingClass::UnorderedAccess},
      {"--shift-combined-sampler-binding", "--scsb", BindingClass::CombinedSampler},
      {"--shift-as-binding", "--sab", BindingClass::AccelerationStructure}};
  // Each name that ends in "binding" may end in "bindings".
  const std::string_view singular =
      flags.word.substr(0, flags.word.size() - (flags.word.ends_with("bindings") ? 1 : 0));
  for (const Shift& shift : kShifts) {
    if (singular != shift.name && singular != shift.abbreviation) continue;
    take_glslang_shift(flags, shift.resources, invocation);
    return true;
  }
  glsl::Options& glsl = invocation.options.input.glsl;
  if (singular == "--resource-set-binding" || singular == "--rsb") {
    take_glslang_set_binding(flags, invocation);
  } else if (flags.is_any({"--hlsl-iomap", "--hlsl-iomapper", "--hlsl-iomapping"})) {
    use_register_classes(invocation);
  } else if (singular == "--auto-map-binding" || singular == "--amb") {
    glsl.assign_bindings = true;
  } else if (flags.is_any({"--auto-map-locations", "--aml"})) {
    glsl.assign_locations = true;
  } else {
    return flags.set("--auto-sampled-textures",
                     invocation.options.target.vulkan_glsl.combine_samplers, true);
  }
  return true;
}

}  // namespace shale::cli
