// glslc's and glslang's flags for bindings and locations. DXC's are in hlsl.cpp.
#include <vector>

#include "options/flags/sections.h"

namespace shale::options {
namespace {

using target::BindingClass;
using BindingBase = target::BindingBases::Base;

// shale's own commands number HLSL's resources as DXC does, so in them a binding base shifts one
// register class. In GLSL, the base of textures also covers every opaque type that has no flag.
void add_own_base(driver::Request& request, BindingBase base) {
  const char letter = base.resources == BindingClass::Sampler         ? 's'
                      : base.resources == BindingClass::UniformBuffer ? 'b'
                      : base.resources == BindingClass::Texture       ? 't'
                                                                      : 'u';
  if (base.resources != BindingClass::StorageBuffer)
    request.target.vulkan.shifts.push_back({letter, base.amount, {}, base.stage});
  request.target.vulkan_glsl.bases.given.push_back(base);
  if (base.resources != BindingClass::Texture) return;
  for (const BindingClass other :
       {BindingClass::CombinedSampler, BindingClass::AccelerationStructure, BindingClass::Other})
    request.target.vulkan_glsl.bases.given.push_back({other, base.amount, base.stage});
}

// Reads `[STAGE] BASE`, whose first word is the flag's value.
template <BindingClass Resources>
void read_glslc_base(Parser& p) {
  const std::optional<Stage> stage = stage_named(p.value);
  const u32 amount =
      parse_c_number(p.flag, stage ? p.take() : p.value, "a number, or a stage and a number");
  (p.invocation.follows_glslang() ? add_glslang_base : add_own_base)(p.request,
                                                                     {Resources, amount, stage});
}

std::optional<Stage> take_stage(Parser& p) {
  const std::optional<Stage> stage = stage_named(p.peek());
  if (stage) p.take();
  return stage;
}

// Takes `[STAGE] BASE`, or `[STAGE] BASE SET BASE SET ...`.
void take_glslang_bases(Parser& p, BindingClass resources) {
  const std::optional<Stage> stage = take_stage(p);
  std::vector<u32> numbers;
  while (const std::optional<u32> number = whole_number<u32>(p.peek())) {
    numbers.push_back(*number);
    p.take();
  }
  if (numbers.size() == 1) return add_glslang_base(p.request, {resources, numbers[0], stage});
  if (numbers.empty() || numbers.size() % 2 != 0)
    throw UsageError{formatted(
        "{} takes a number, or pairs of a number and a set; a stage may come first", p.flag)};
  for (size_t i = 0; i < numbers.size(); i += 2)
    add_glslang_base(p.request, {resources, numbers[i], stage, numbers[i + 1]});
}

// Takes `REGISTER SET BINDING` one or more times.
void take_moved_registers(Parser& p, std::optional<Stage> stage) {
  do {
    const std::string_view name = p.take(), set = p.take(), binding = p.take();
    move_register(p.request, p.flag, stage, name, set, binding);
  } while (register_named(p.peek()));
}

// Takes `[STAGE] SET`, or `[STAGE] REGISTER SET BINDING ...`.
void take_glslang_set_binding(Parser& p) {
  const std::optional<Stage> stage = take_stage(p);
  const std::optional<u32> set = whole_number<u32>(p.peek());
  if (!set) return take_moved_registers(p, stage);
  p.take();
  p.invocation.default_sets.push_back({*set, stage});
}

void assign_bindings(Parser& p) { p.glsl.assign_bindings = true; }
void assign_locations(Parser& p) { p.glsl.assign_locations = true; }
void combine_samplers(Parser& p) { p.request.target.vulkan_glsl.combine_samplers = true; }

// The flag matters only to `glslc` and `glslang`. shale's own commands always choose an HLSL
// resource's base by its register class.
void sort_by_register_class(Parser& p) {
  set_bases_by_register_class(p.request, p.invocation.follows_glslang());
}

template <BindingClass Resources>
constexpr Flag glslc_base(std::string_view spellings, std::string_view help) {
  return {spellings, separate("[STAGE] N"),      kOwnAndGlslc,
          help,      read_glslc_base<Resources>, ActsOn::Source};
}

template <BindingClass Resources>
constexpr Flag glslang_base(std::string_view spellings, std::string_view help) {
  return {spellings, followed_by("[STAGE] N [SET]..."), kGlslang, help,
          [](Parser& p) { take_glslang_bases(p, Resources); }};
}

constexpr Flag kBindingRows[] = {
    {"-fauto-bind-uniforms", kNoValue, kOwnAndGlslc,
     "give each used resource without a binding the next free one of its set", assign_bindings,
     Setting::AutomaticBindings},
    {"--auto-map-bindings --auto-map-binding --amb", kNoValue, kGlslang,
     "give each used resource without a binding the next free one of its set", assign_bindings,
     Setting::AutomaticBindings},
    {"-fauto-map-locations", kNoValue, kOwnAndGlslc,
     "give inputs and outputs without a location the next free ones", assign_locations,
     Setting::AutomaticLocations},
    {"--auto-map-locations --aml", kNoValue, kGlslang,
     "give inputs and outputs without a location the next free ones", assign_locations,
     Setting::AutomaticLocations},
    {"-fauto-combined-image-sampler", kNoValue, kOwnAndGlslc,
     "make GLSL's textures combined image samplers, and drop the samplers", combine_samplers,
     ActsOn::Source},
    {"--auto-sampled-textures", kNoValue, kGlslang,
     "make GLSL's textures combined image samplers, and drop the samplers", combine_samplers},
    {"-fpreserve-bindings", kNoValue, kOwnAndGlslc, "keep resources that are not used",
     [](Parser& p) { set_keeps_unused_bindings(p.request, true); }},

    glslc_base<BindingClass::Sampler>("-fsampler-binding-base",
                                      "add N to the bindings of samplers"),
    glslc_base<BindingClass::Texture>("-ftexture-binding-base", "the same for textures"),
    glslc_base<BindingClass::Image>("-fimage-binding-base", "for images"),
    glslc_base<BindingClass::UniformBuffer>("-fubo-binding-base -fcbuffer-binding-base",
                                            "for uniform buffers"),
    glslc_base<BindingClass::StorageBuffer>("-fssbo-binding-base", "for storage buffers"),
    glslc_base<BindingClass::UnorderedAccess>("-fuav-binding-base", "for unordered access views"),
    glslang_base<BindingClass::Sampler>("--shift-sampler-binding --shift-sampler-bindings --ssb",
                                        "add N to the bindings of samplers, in one set or in all"),
    glslang_base<BindingClass::Texture>("--shift-texture-binding --shift-texture-bindings --stb",
                                        "the same for textures"),
    glslang_base<BindingClass::Image>("--shift-image-binding --shift-image-bindings --sib",
                                      "for images"),
    glslang_base<BindingClass::UniformBuffer>(
        "--shift-ubo-binding --shift-ubo-bindings --sub --shift-cbuffer-binding "
        "--shift-cbuffer-bindings --scb",
        "for uniform buffers"),
    glslang_base<BindingClass::StorageBuffer>("--shift-ssbo-binding --shift-ssbo-bindings --sbb",
                                              "for storage buffers"),
    glslang_base<BindingClass::UnorderedAccess>("--shift-uav-binding --shift-uav-bindings --suavb",
                                                "for unordered access views"),
    glslang_base<BindingClass::CombinedSampler>(
        "--shift-combined-sampler-binding --shift-combined-sampler-bindings --scsb",
        "for combined image samplers"),
    glslang_base<BindingClass::AccelerationStructure>(
        "--shift-as-binding --shift-as-bindings --sab", "for acceleration structures"),
    {"-fhlsl-iomap", kNoValue, kOwnAndGlslc,
     "in 'shale glslc', choose each resource's base by its Direct3D register class",
     sort_by_register_class},
    {"--hlsl-iomap --hlsl-iomapper --hlsl-iomapping", kNoValue, kGlslang,
     "choose each resource's base by its Direct3D register class", sort_by_register_class},

    {"-fresource-set-binding", followed_by("[STAGE] REGISTER SET BINDING..."), kOwnAndGlslc,
     "give the HLSL resource in a register, such as t2, this set and binding",
     [](Parser& p) { take_moved_registers(p, take_stage(p)); }},
    {"--resource-set-binding --resource-set-bindings --rsb",
     followed_by("[STAGE] REGISTER SET BINDING..."), kGlslang,
     "give the HLSL resource in a register, such as t2, this set and binding. With only SET, give "
     "that set to all resources that name none",
     take_glslang_set_binding},
};

}  // namespace

constinit const FlagSection kBindingFlags{"Bindings and locations", kBindingRows};

}  // namespace shale::options
