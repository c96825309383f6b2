// The flags for HLSL and for its mapping to Vulkan. Most are DXC's, and shale's own commands and
// `shale glslc` take those too.
#include "options/flags/sections.h"

namespace shale::options {
namespace {

void read_profile(Parser& p) {
  if (p.value.starts_with("fx_") || p.value.starts_with("rootsig_"))
    throw UsageError{"effects and root signatures are not supported"};
  if (!hlsl::set_profile(p.hlsl, p.value))
    throw UsageError{
        formatted("'{}' is not a profile such as ps_6_0; the stages are vs, ps, cs, hs, ds, gs, "
                  "ms, as and lib",
                  p.value)};
}

void read_denormal_mode(Parser& p) {
  p.hlsl.denormals = choose<std::optional<spv::ExecutionMode>>(
      p.flag, lower_case(p.value.substr(p.value.starts_with('=') ? 1 : 0)),
      {{"any", std::nullopt},
       {"preserve", spv::ExecutionMode::DenormPreserve},
       {"ftz", spv::ExecutionMode::DenormFlushToZero}});
}

void enable_16bit_types(Parser& p) { p.hlsl.native_16bit = true; }

constexpr Flag kHlslRows[] = {
    {"-T", joined("PROFILE"), kOwnAndDxc, "the stage and the shader model, such as ps_6_0",
     read_profile, Setting::Profile},
    {"-HV", joined("2016|2017|2018|2021|202x"), kOwnAndDxc, "the version of the language",
     [](Parser& p) {
       p.hlsl.version = choose<u32>(
           p.flag, p.value,
           {{"2016", 2016}, {"2017", 2017}, {"2018", 2018}, {"2021", 2021}, {"202x", 2029}});
     },
     Setting::HlslVersion},
    {"-enable-16bit-types", kNoValue, kOwnAndDxc, "give half and the min16 types 16 bits",
     enable_16bit_types, Setting::Native16BitTypes},
    {"-fhlsl-16bit-types", kNoValue, kOwnAndGlslc, "the same", enable_16bit_types},
    {"--hlsl-enable-16bit-types", kNoValue, kGlslang, "give half and the min16 types 16 bits",
     enable_16bit_types, Setting::Native16BitTypes},
    {"-Zpr", kNoValue, kOwnAndDxc, "store matrices by row",
     [](Parser& p) { p.hlsl.row_major = true; }, ActsOn::Hlsl},
    {"-Zpc", kNoValue, kOwnAndDxc, "store matrices by column, which is the default",
     [](Parser& p) { p.hlsl.row_major = false; }},
    {"-Gis", kNoValue, kOwnAndDxc, "make all arithmetic precise",
     [](Parser& p) { p.hlsl.all_precise = true; }, ActsOn::Hlsl},
    {"-denorm", joined("any|preserve|ftz"), kOwnAndDxc, "what happens to 32-bit denormal floats",
     read_denormal_mode, ActsOn::Hlsl},
    {"-ffinite-math-only", kNoValue, kOwnAndDxc,
     "let min, max and clamp assume that there is no NaN",
     [](Parser& p) { p.hlsl.finite_math = true; }},
    {"-fno-finite-math-only", kNoValue, kOwnAndDxc, "undo -ffinite-math-only",
     [](Parser& p) { p.hlsl.finite_math = false; }},
    {"-flegacy-macro-expansion", kNoValue, kOwnAndDxc,
     "expand the operands of ## before pasting them, as FXC does",
     [](Parser& p) { p.hlsl.expands_before_pasting = true; }},
};

u32 take_number(Parser& p) { return parse_number<u32>(p.flag, p.take()); }

// DXC's flags give the binding first, and then the set.
target::Binding take_binding(Parser& p) {
  const u32 number = take_number(p);
  return {take_number(p), number};
}

template <char Letter>
void take_register_shift(Parser& p) {
  const u32 amount = take_number(p);
  const std::string_view space = p.take();
  p.vulkan.shifts.push_back(
      {Letter,
       amount,
       space == "all" ? std::nullopt : std::optional(parse_number<u32>(p.flag, space)),
       {}});
}

void take_register_binding(Parser& p) {
  const std::string_view name = p.take();
  std::optional<target::Register> from = register_named(name);
  if (!from)
    throw UsageError{formatted("{} starts with a register such as t0, not '{}'", p.flag, name)};
  from->space = take_number(p);
  p.vulkan.remaps.push_back({*from, take_binding(p)});
}

// As in DXC, the Direct3D and OpenGL layouts override the scalar layout, whichever flag comes
// first.
void choose_layout(Parser& p, target::LayoutChoice wanted) {
  using target::LayoutChoice;
  LayoutChoice& layout = p.vulkan.layout;
  if (layout == LayoutChoice::Vulkan || layout == LayoutChoice::Scalar) {
    layout = wanted;
  } else if (wanted != layout && wanted != LayoutChoice::Scalar) {
    throw UsageError{"-fvk-use-dx-layout does not go with -fvk-use-gl-layout"};
  }
}

void use_unknown_formats(Parser& p) { p.hlsl.unknown_image_formats = true; }

// HLSL always has the offsets that this flag asks for.
void ask_for_hlsl_offsets(Parser& p) { p.invocation.flag_refused_for_glsl = p.flag; }

constexpr Flag kHlslBindingRows[] = {
    {"-fvk-b-shift", followed_by("N SPACE"), kOwnAndDxc,
     "add N to the bindings of the b registers, in one space or in 'all'", take_register_shift<'b'>,
     Setting::ShiftB, ActsOn::Hlsl},
    {"-fvk-t-shift", followed_by("N SPACE"), kOwnAndDxc, "the same for the t registers",
     take_register_shift<'t'>, Setting::ShiftT, ActsOn::Hlsl},
    {"-fvk-s-shift", followed_by("N SPACE"), kOwnAndDxc, "the same for the s registers",
     take_register_shift<'s'>, Setting::ShiftS, ActsOn::Hlsl},
    {"-fvk-u-shift", followed_by("N SPACE"), kOwnAndDxc, "the same for the u registers",
     take_register_shift<'u'>, Setting::ShiftU, ActsOn::Hlsl},
    {"-fvk-auto-shift-bindings", kNoValue, kOwnAndDxc, "also shift resources that have no register",
     [](Parser& p) { p.vulkan.shifts_implicit_bindings = true; }, ActsOn::Hlsl},
    {"-auto-binding-space", separate("N"), kOwnAndDxc, "the set of resources that name no space",
     [](Parser& p) { p.vulkan.default_space = parse_number<u32>(p.flag, p.value); }, ActsOn::Hlsl},
    {"-fvk-bind-register -vkbr", followed_by("REGISTER SPACE BINDING SET"), kOwnAndDxc,
     "give the resource in a register, such as t2, this binding and set", take_register_binding,
     Setting::BindRegister, ActsOn::Hlsl},
    {"-fvk-bind-globals", followed_by("BINDING SET"), kOwnAndDxc, "the place of $Globals",
     [](Parser& p) { p.vulkan.globals = take_binding(p); }, Setting::BindGlobals, ActsOn::Hlsl},
    {"-fvk-bind-resource-heap", followed_by("BINDING SET"), kOwnAndDxc,
     "the place of ResourceDescriptorHeap",
     [](Parser& p) { p.vulkan.resource_heap = take_binding(p); }, Setting::BindResourceHeap,
     ActsOn::Hlsl},
    {"-fvk-bind-sampler-heap", followed_by("BINDING SET"), kOwnAndDxc,
     "the place of SamplerDescriptorHeap",
     [](Parser& p) { p.vulkan.sampler_heap = take_binding(p); }, Setting::BindSamplerHeap,
     ActsOn::Hlsl},
    {"-fvk-bind-counter-heap", followed_by("BINDING SET"), kOwnAndDxc,
     "the place of the counters of buffers from the heap",
     [](Parser& p) { p.vulkan.counter_heap = take_binding(p); }, Setting::BindCounterHeap,
     ActsOn::Hlsl},
    {"-fspv-flatten-resource-arrays", kNoValue, kOwnAndDxc,
     "give each element of an array of resources its own binding",
     [](Parser& p) { p.hlsl.flattens_resource_arrays = true; }, ActsOn::Hlsl},
    {"-fspv-preserve-bindings", kNoValue, kOwnAndDxc, "keep resources that are not used",
     [](Parser& p) { p.vulkan.keeps_bindings = true; }, ActsOn::Hlsl},
    {"-fspv-use-unknown-image-format", kNoValue, kOwnAndDxc,
     "do not derive the formats of images from their types", use_unknown_formats, ActsOn::Hlsl},
    {"--no-storage-format --nsf", kNoValue, kGlslang,
     "do not derive the formats of images from their types", use_unknown_formats},

    {"-fvk-use-dx-layout", kNoValue, kOwnAndDxc, "lay buffers out as Direct3D does",
     [](Parser& p) { choose_layout(p, target::LayoutChoice::Direct3d); }, ActsOn::Hlsl},
    {"-fvk-use-gl-layout", kNoValue, kOwnAndDxc, "lay buffers out by std140 and std430",
     [](Parser& p) { choose_layout(p, target::LayoutChoice::OpenGl); }, ActsOn::Hlsl},
    {"-fvk-use-scalar-layout", kNoValue, kOwnAndDxc, "lay buffers out with scalar alignment",
     [](Parser& p) { choose_layout(p, target::LayoutChoice::Scalar); }, ActsOn::Hlsl},
    {"-fspv-use-legacy-buffer-matrix-order", kNoValue, kOwnAndDxc,
     "store matrices in byte address buffers by row",
     [](Parser& p) { p.hlsl.raw_matrices_by_row = true; }, ActsOn::Hlsl},
    {"-fhlsl-offsets", kNoValue, kOwnAndGlslc,
     "has no effect on HLSL, which always has these offsets, and is refused for GLSL",
     ask_for_hlsl_offsets},
    {"--hlsl-offsets", kNoValue, kGlslang,
     "has no effect on HLSL, which always has these offsets, and is refused for GLSL",
     ask_for_hlsl_offsets},
};

void invert_w(Parser& p) { p.vulkan.inverts_w = true; }
void decorate_for_reflection(Parser& p) { p.vulkan.reflects = true; }

constexpr Flag kHlslInterfaceRows[] = {
    {"-fvk-invert-y", kNoValue, kOwnAndDxc, "negate the y of the position",
     [](Parser& p) { p.vulkan.inverts_y = true; }, ActsOn::Hlsl},
    {"-fvk-use-dx-position-w", kNoValue, kOwnAndDxc,
     "give a pixel shader's SV_Position Direct3D's w, the reciprocal of Vulkan's", invert_w,
     ActsOn::Hlsl},
    {"--hlsl-dx-position-w", kNoValue, kGlslang,
     "give a pixel shader's SV_Position Direct3D's w, the reciprocal of Vulkan's", invert_w},
    {"-fvk-support-nonzero-base-instance", kNoValue, kOwnAndDxc,
     "subtract the draw's first instance from SV_InstanceID",
     [](Parser& p) { p.vulkan.subtracts_base_instance = true; }, ActsOn::Hlsl},
    {"-fvk-support-nonzero-base-vertex", kNoValue, kOwnAndDxc,
     "subtract the draw's first vertex from SV_VertexID",
     [](Parser& p) { p.vulkan.subtracts_base_vertex = true; }, ActsOn::Hlsl},
    {"-fvk-stage-io-order", equals("decl|alpha"), kOwnAndDxc,
     "assign locations in the order of declaration, or in that of the semantics",
     [](Parser& p) {
       p.vulkan.sorts_locations = choose<bool>(p.flag, p.value, {{"decl", false}, {"alpha", true}});
     },
     ActsOn::Hlsl},
    {"-pack-optimized -pack_optimized", kNoValue, kOwnAndDxc,
     "let small inputs and outputs share locations",
     [](Parser& p) { p.vulkan.packs_locations = true; }, ActsOn::Hlsl},
    {"-fspv-preserve-interface", kNoValue, kOwnAndDxc, "keep inputs and outputs that are not used",
     [](Parser& p) { p.vulkan.keeps_interface = true; }, ActsOn::Hlsl},
    {"-fspv-entrypoint-name", equals("NAME"), kOwnAndDxc,
     "the name that the entry point gets in the module",
     [](Parser& p) { p.hlsl.module_entry = p.value; }, ActsOn::Hlsl},
    {"-fspv-reflect", kNoValue, kOwnAndDxc, "record semantics and HLSL's types in decorations",
     decorate_for_reflection, ActsOn::Hlsl},
    {"-fhlsl_functionality1", kNoValue, kOwnAndGlslc | kGlslang,
     "record semantics and HLSL's types in decorations", decorate_for_reflection},
    {"-fhlsl-functionality1", kNoValue, kOwnAndGlslc, "the same", decorate_for_reflection},
    {"-Qstrip_reflect", kNoValue, kDxc, "undo -fspv-reflect",
     [](Parser& p) { p.dxc.strips_reflection = true; }},
    {"-fspv-enable-maximal-reconvergence", kNoValue, kOwnAndDxc, "ask for maximal reconvergence",
     [](Parser& p) { p.hlsl.reconverges = true; }, ActsOn::Hlsl},
    {"-fspv-use-vulkan-memory-model", kNoValue, kOwnAndDxc, "use the Vulkan memory model",
     [](Parser& p) { p.vulkan.uses_vulkan_memory_model = true; }, ActsOn::Hlsl},
};

}  // namespace

constinit const FlagSection kHlslFlags{"HLSL", kHlslRows};
constinit const FlagSection kHlslBindingFlags{"HLSL's resources", kHlslBindingRows};
constinit const FlagSection kHlslInterfaceFlags{"HLSL's entry point", kHlslInterfaceRows};

}  // namespace shale::options
