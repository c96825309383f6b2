// Checks the types and qualifiers of inputs, outputs and resources.

#include <string_view>

#include "front/glsl/check/declarations.h"
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {
namespace {

using namespace stages;
namespace holds = ir::holds;
using spv::ImageFormat;

const char* why_not_between_stages(const TypeTable& types, const Qualifiers& qualifiers,
                                   TypeId id) {
  constexpr u32 kStorageFloats = holds::scalar(Scalar::None) - holds::scalar(Scalar::BF16);
  constexpr u32 kWide =
      holds::scalar(Scalar::F64) | holds::scalar(Scalar::I64) | holds::scalar(Scalar::U64);
  const Language& language = types.env;
  const Type type = types[id], element = types[types.without_arrays(id)];
  const bool is_input = qualifiers.storage == Storage::In;
  if (language.in(kComp | kTask | kRay) || (is_input && language.in(kMesh)))
    return "this stage has none of its own";
  if (type.has(holds::scalar(Scalar::Bool))) return "it cannot hold a bool";
  if (type.has(opaque_types(types.env) | holds::kCooperativeMatrix | holds::kLongVector |
               kStorageFloats))
    return "it cannot hold this type";
  if (type.has(holds::kPointer))
    return "it cannot hold a buffer reference; pass the address as a uvec2";
  if (qualifiers.has(qualifier::kPatch) && is_input != language.in(kTese))
    return "'patch' is for control outputs and evaluation inputs";
  if (qualifiers.has(qualifier::kPatch) && qualifiers.has(qualifier::kInterpolation))
    return "'patch' takes no interpolation qualifier";
  if (qualifiers.has(qualifier::kPerVertex) && !is_input) return "'pervertexEXT' is for inputs";
  if (is_input && language.in(kVert)) {
    if (element.is(TypeKind::Struct) || (language.version.es && type.is_array()))
      return "a vertex attribute cannot be a struct or, in ES, an array";
    if (qualifiers.has(qualifier::kBetweenStages))
      return "a vertex attribute takes no interpolation or invariance";
  }
  if (is_input && language.in(kFrag) && type.has(holds::kAnyInteger | kWide) &&
      !qualifiers.has(qualifier::kFlat | qualifier::kPerVertex |
                      qualifier::kExplicitInterpolation)) {
    return "an integer or double cannot be interpolated, so it must be 'flat'";
  }
  if (!is_input && language.in(kFrag)) {
    if (!element.is_scalar_or_vector() || type.has(kWide))
      return "a fragment output must be a scalar or vector of at most 32 bits, or an array of them";
    if (qualifiers.has(qualifier::kBetweenStages & ~qualifier::kInvariant))
      return "a fragment output is not interpolated";
  }
  if (language.version.es &&
      (language.in(kVert | kFrag) || (language.is_opengl() && qualifiers.has(qualifier::kPatch))) &&
      type.depth > (qualifiers.has(qualifier::kPerVertex) ? 2 : 1))
    return "in ES it cannot nest arrays or structs";
  if (is_input && qualifiers.has(qualifier::kInvariant) && !inputs_can_be_invariant(language))
    return "only an output can be invariant";
  return nullptr;
}

const char* why_not_in_this_version(const TypeTable& types, const Qualifiers& qualifiers,
                                    TypeId id) {
  const Language& language = types.env;
  const Type type = types[id], element = types[types.without_arrays(id)];
  const bool is_input = qualifiers.storage == Storage::In,
             has_integers = type.has(holds::kAnyInteger);
  if (has_integers && !language.has(kFullIntegers))
    return "before #version 130 and 300 es it can only hold floats";
  if (element.is(TypeKind::Struct) &&
      (!language.version.is_at_least(150, 300) || qualifiers.is_attribute_or_varying))
    return "a varying cannot be a struct";
  if (is_input && language.in(kVert)) {
    if (type.is_array() && !language.version.is_at_least(150, 0))
      return "a vertex attribute can be an array from #version 150 on";
    if (element.scalar == Scalar::F64 &&
        !language.has(since(410, kNever, ARB_vertex_attrib_64bit, NV_gpu_shader5)))
      return "a vertex attribute can hold doubles from #version 410 on";
  }
  if (!is_input && language.in(kVert) && has_integers && !qualifiers.has(qualifier::kFlat) &&
      language.version.number == 300)
    return "an integer cannot be interpolated, so it must be 'flat'";
  if (qualifiers.is_attribute_or_varying && qualifiers.has(qualifier::kInterpolation) &&
      !language.has(EXT_gpu_shader4))
    return "'varying' takes no interpolation qualifier; write 'in' or 'out'";
  if (language.in(kFrag) && !is_input && types[type.element].is_array())
    return "a fragment output cannot be an array of arrays";
  return nullptr;
}

const char* why_not_component(const TypeTable& types, const LayoutSet& layout, TypeId id) {
  const Type element = types[types.without_arrays(id)];
  const u32 width = bit_width(element.scalar) == 64 ? 2 : 1;
  if (!layout.has(Key::Location)) return "needs a location";
  if (!element.is_scalar_or_vector()) return "is for scalars and vectors";
  if (layout[Key::Component] % width != 0) return "must be even for a 64-bit type";
  return u64{layout[Key::Component]} + u64{element.count} * width > 4
             ? "puts this past the four components of its location"
             : nullptr;
}

bool may_be_tile_attachment(const TypeTable& types, Type type) {
  const Type image = type.is(TypeKind::SampledImage) ? types[type.element] : type;
  return image.is(TypeKind::Image) && image.image().dim == spv::Dim::Dim2D;
}

void check_binding(const TypeTable& types, const Qualifiers& qualifiers, TypeId id, Loc loc) {
  const LayoutSet& layout = *qualifiers.layout;
  const Type type = types[id];
  if (type.is_array() && types[type.element].is_array() &&
      (!types.env.is(variant::kOpenGl) ||
       (!type.has(holds::kDescriptor) && types.env.options.target == Target::Vulkan)))
    types.env.error(loc, "Vulkan has no arrays of arrays of resources");
  if (!layout.has(Key::DescriptorHeap)) {
    if (layout.has(Key::DescriptorStride))
      types.env.error(layout.loc, "descriptor_stride needs descriptor_heap");
    const bool is_bound = !layout.has(Key::PushConstant) && !layout.has(Key::ShaderRecord);
    if (is_bound && !layout.has(Key::Binding) && !types.env.options.assign_bindings)
      types.env.error({loc, DiagnosticId::Interface},
                      "this needs 'layout(binding = N)'; or pass {}",
                      types.env.diagnostics.flag_for(Setting::AutomaticBindings));
    return;
  }
  if (layout.has(Key::Binding) || layout.has(Key::Set))
    types.env.error(layout.loc, "what is in a descriptor heap has no set or binding");
  if (!type.is_array())
    types.env.error(loc, "what is in a descriptor heap must be declared as an array");
  if (types[type.element].is(TypeKind::SampledImage))
    types.env.error(loc, "a descriptor heap holds textures and samplers apart");
}

}  // namespace

Scalar scalar_of_format(const LayoutSet& layout) {
  const std::string_view name = layout.spelling(Key::Format);
  const bool wide = name.starts_with("r64");
  return name.ends_with("ui")  ? (wide ? Scalar::U64 : Scalar::U32)
         : name.ends_with('i') ? (wide ? Scalar::I64 : Scalar::I32)
                               : Scalar::F32;
}

void check_image(const TypeTable& types, const Qualifiers& qualifiers, TypeId image, Loc loc) {
  const LayoutSet& layout = *qualifiers.layout;
  const bool write_only = (qualifiers.memory & ir::memory::kWriteOnly) != 0;
  if (!layout.has(Key::Format)) {
    if (!write_only)
      types.env.require(with(EXT_shader_image_load_formatted), loc,
                        "an image that has no format and is not writeonly");
    return;
  }
  if (scalar_of_format(layout) != types[types[image].element].scalar) {
    types.env.error(layout.loc, "format '{}' does not fit a '{}'", layout.spelling(Key::Format),
                    types.name_of(image));
  }
  // The extension for pixel local storage makes some format qualifiers available, but does not
  // allow them on images.
  if (find_layout_row(layout.spelling(Key::Format))->availability.extensions.has(NV_image_formats))
    types.env.require(since(0, kNever, NV_image_formats), layout.loc, layout.spelling(Key::Format));
  const ImageFormat format{layout[Key::Format]};
  const bool is_one_word =
      format == ImageFormat::R32f || format == ImageFormat::R32i || format == ImageFormat::R32ui;
  if (types.env.version.es && !is_one_word && !write_only &&
      (qualifiers.memory & ir::memory::kReadOnly) == 0) {
    types.env.error(loc, "in ES an image of this format must be readonly or writeonly");
  }
}

void check_stage_interface(const TypeTable& types, const Qualifiers& qualifiers, TypeId type,
                           Loc loc) {
  const LayoutSet& layout = *qualifiers.layout;
  const Language& language = types.env;
  const char* reason = why_not_between_stages(types, qualifiers, type);
  if (reason == nullptr && language.is_opengl())
    reason = why_not_in_this_version(types, qualifiers, type);
  if (layout.has(Key::Location) && !language.in(qualifiers.storage == Storage::In ? kVert : kFrag))
    types.env.require_in_opengl(
        since(410, 310, ARB_separate_shader_objects, EXT_separate_shader_objects), layout.loc,
        "a location between stages");
  if (reason != nullptr) {
    types.env.error(loc, "this cannot be an {}: {}",
                    qualifiers.storage == Storage::In ? "input" : "output", reason);
  }
  if (const char* fault =
          layout.has(Key::Component) ? why_not_component(types, layout, type) : nullptr)
    types.env.error(layout.loc, "'component' {}", fault);
  if (layout.has(Key::XfbOffset) && types[type].has(holds::kRuntimeArray))
    types.env.error(loc, "an array with an xfb_offset needs a size");
  if (layout.has(Key::Index) && (!layout.has(Key::Location) || layout[Key::Index] > 1))
    types.env.error(layout.loc, "'index' needs a location, and must be 0 or 1");
  if (types[type].has(holds::kInt8) && (types.module.storage_only & holds::kInt8) != 0)
    types.require_arithmetic(type, loc);
}

void check_resource(const TypeTable& types, ShaderInterface& shader, Qualifiers& qualifiers,
                    TypeId id, Loc loc) {
  constexpr KeySet kAnyResource = keys(Key::Binding, Key::Set, Key::DescriptorHeap,
                                       Key::DescriptorStride, Key::Location, Key::Bindless);
  const TypeId element_id = types.without_arrays(id);
  const Type element = types[element_id];
  const LayoutSet& layout = *qualifiers.layout;
  if (element.is(TypeKind::Struct) && types.struct_of(element_id).is_block)
    return check_binding(types, qualifiers, id, loc);
  if (is_attachment(element))
    return element.image().pixel_local
               ? check_pixel_local_plane(types, shader, qualifiers, id, loc)
               : types.env.error(loc, "a '{}' must be a tileImageEXT or a parameter",
                                 types.name_of(id));
  if (layout.has(Key::Location))
    types.env.require_in_opengl(since(430, 310, ARB_explicit_uniform_location), layout.loc,
                                "a location on a uniform");
  const bool is_loose =
      !element.has(holds::kDescriptor | holds::kRaw) || element.is(TypeKind::Struct);
  if (is_counter(element) || (is_loose && types.env.is(variant::kOpenGl))) {
    shader.note_opengl_uniform();
    if (qualifiers.memory != 0)
      types.env.error(qualifiers.loc, "memory qualifiers are for images and buffers");
    if (!is_loose) return place_counter(types, shader, qualifiers, id, loc);
    if (element.has(holds::kRayQuery | holds::kCooperativeMatrix))
      types.env.error(loc, "a '{}' cannot be a uniform", types.name_of(id));
    return allow_layout(types.env, layout, keys(Key::Location), "a uniform that is in no block");
  }
  if (!element.has(holds::kDescriptor | holds::kRaw))
    return types.env.error(loc, "in Vulkan a uniform that is not opaque must be in a block");
  if (element.is(TypeKind::Struct))
    return types.env.error(
        loc, "in Vulkan a uniform struct cannot hold opaque types; declare them apart");
  check_binding(types, qualifiers, id, loc);
  const bool is_subpass =
      element.is(TypeKind::Image) && element.image().dim == spv::Dim::SubpassData;
  const bool is_image = element.is(TypeKind::Image) && element.image().storage && !is_subpass;
  allow_layout(types.env, layout,
               kAnyResource | (is_image ? keys(Key::Format) : 0) |
                   (may_be_tile_attachment(types, element) ? keys(Key::TileAttachment) : 0) |
                   (is_subpass ? keys(Key::InputAttachment) : 0),
               "this type");
  if (is_image) check_image(types, qualifiers, element_id, loc);
  const bool is_tensor = element.is(TypeKind::Raw) && element.has(holds::kDescriptor);
  if (!is_image && !is_tensor && qualifiers.memory != 0)
    types.env.error(qualifiers.loc, "memory qualifiers are for images and buffers");
  if (is_subpass && types.env.require(always().in(kFrag), loc, "a subpass input") &&
      !layout.has(Key::InputAttachment) &&
      (element_id != id || !types.env.has(EXT_optional_input_attachment_index))) {
    types.env.error(loc, "a subpass input needs 'layout(input_attachment_index = N)'");
  }
}

void inherit_output_defaults(const Environment& env, const ShaderInterface& shader,
                             Qualifiers& qualifiers) {
  const LayoutSet& defaults = shader.stage().out;
  if (qualifiers.storage != Storage::Out ||
      (!defaults.has(Key::Stream) && !defaults.has(Key::XfbBuffer)))
    return;
  LayoutSet& layout = *env.arena.make<LayoutSet>() = *qualifiers.layout;
  for (const Key key : {Key::Stream, Key::XfbBuffer}) {
    if (defaults.has(key) && !layout.has(key)) layout.set(key, defaults[key]);
  }
  qualifiers.layout = &layout;
}

}  // namespace shale::glsl
