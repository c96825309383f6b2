// Parses the names of sampler, texture and image types, such as `usampler2DMSArray`, and spells
// them.
#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "front/glsl/parse/word_rows.h"

namespace shale::glsl {
namespace {

using ir::TypeId;

constexpr Availability kImages64 = with(EXT_shader_image_int64);
constexpr Availability kDesktop = since(0, kNever);
constexpr Availability kBufferTextures = since(140, 320, EXT_texture_buffer, EXT_gpu_shader4);
constexpr Availability kCubeArrays =
    since(400, 320, ARB_texture_cube_map_array, EXT_texture_cube_map_array);
constexpr Availability kMultisample = since(150, 310, ARB_texture_multisample);
constexpr Availability kMultisampleArrays =
    since(150, 320, ARB_texture_multisample, OES_texture_storage_multisample_2d_array);
constexpr Availability kExternalImages =
    with(OES_EGL_image_external, OES_EGL_image_external_essl3).only(variant::kOpenGl);
constexpr Availability kYuvImages = with(EXT_YUV_target).only(variant::kOpenGl),
                       kAttachments =
                           with(EXT_shader_tile_image).in(stages::kFrag).only(variant::kVulkan),
                       kPixelLocalPlanes = with(ANGLE_shader_pixel_local_storage).in(stages::kFrag);
constexpr std::string_view kYuvSampler = "__samplerExternal2DY2YEXT";
constexpr Availability kRectangles = since(140, kNever, ARB_texture_rectangle),
                       kVolumes = since(0, 300, OES_texture_3D),
                       kShadows = since(0, 300, EXT_shadow_samplers),
                       kLayers = since(130, 300, EXT_texture_array),
                       kLayers1D = since(130, kNever, EXT_texture_array),
                       kDesktopIntegers = since(130, kNever, EXT_gpu_shader4),
                       kDesktopImages = since(420, kNever, ARB_shader_image_load_store);

constexpr std::pair<std::string_view, spv::Dim> kDimensions[] = {
    {"1D", spv::Dim::Dim1D}, {"2DRect", spv::Dim::Rect}, {"2D", spv::Dim::Dim2D},
    {"3D", spv::Dim::Dim3D}, {"Cube", spv::Dim::Cube},   {"Buffer", spv::Dim::Buffer}};

SHALE_ALWAYS_INLINE inline bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

const Availability* image_availability(ir::ImageShape shape, Scalar sampled) {
  using spv::Dim;
  if (bit_width(sampled) == 64) return &kImages64;
  if (shape.dim == Dim::SubpassData) return nullptr;
  if (shape.dim == Dim::Dim1D || shape.dim == Dim::Rect || (shape.storage && shape.multisampled))
    return shape.storage            ? &kDesktopImages
           : sampled != Scalar::F32 ? &kDesktopIntegers
           : shape.dim == Dim::Rect ? &kRectangles
           : shape.arrayed          ? &kLayers1D
                                    : &kDesktop;
  if (shape.dim == Dim::Buffer) return &kBufferTextures;
  if (shape.dim == Dim::Cube && shape.arrayed) return &kCubeArrays;
  if (shape.multisampled) return shape.arrayed ? &kMultisampleArrays : &kMultisample;
  if (shape.storage) return &kImages;
  if (sampled != Scalar::F32 || (shape.dim == Dim::Cube && shape.depth)) return &kFullIntegers;
  return shape.arrayed             ? &kLayers
         : shape.depth             ? &kShadows
         : shape.dim == Dim::Dim3D ? &kVolumes
                                   : nullptr;
}

std::optional<Word> classify_image(std::string_view text, ir::Types& types, bool is_opengl) {
  using spv::Dim;
  if (text.size() < std::string_view("image1D").size() ||
      (text[0] != 'i' && text[0] != 'u' && text[0] != 's' && text[0] != 't' && text[0] != 'a' &&
       text[0] != 'p'))
    return std::nullopt;
  const Scalar sampled = text.starts_with("image") ? Scalar::F32
                         : take(text, "i64")       ? Scalar::I64
                         : take(text, "u64")       ? Scalar::U64
                         : take(text, "i")         ? Scalar::I32
                         : take(text, "u")         ? Scalar::U32
                                                   : Scalar::F32;
  ir::ImageShape shape;
  if (bit_width(sampled) == 32 && (text == "attachmentEXT" || text == "pixelLocalANGLE")) {
    shape.storage = true;
    shape.pixel_local = text[0] == 'p';
    if (!shape.pixel_local) shape.dim = Dim::TileImageDataEXT;
    return Word{Keyword::Type, raw(types.image(sampled, shape)),
                shape.pixel_local ? &kPixelLocalPlanes : &kAttachments};
  }
  const bool combined = take(text, "sampler");
  if (!combined && take(text, "subpassInput")) {
    shape.dim = Dim::SubpassData;
    shape.storage = true;
  } else {
    shape.storage = !combined && take(text, "image");
    if (!combined && !shape.storage && !take(text, "texture")) return std::nullopt;
    const auto* dimension = std::ranges::find_if(
        kDimensions, [&](const auto& entry) { return take(text, entry.first); });
    if (dimension == std::end(kDimensions)) return std::nullopt;
    shape.dim = dimension->second;
  }
  shape.multisampled =
      (shape.dim == Dim::Dim2D || shape.dim == Dim::SubpassData) && take(text, "MS");
  shape.arrayed = (shape.dim == Dim::Dim1D || shape.dim == Dim::Dim2D || shape.dim == Dim::Cube) &&
                  take(text, "Array");
  shape.depth = combined && sampled == Scalar::F32 && !shape.multisampled &&
                shape.dim != Dim::Dim3D && shape.dim != Dim::Buffer && take(text, "Shadow");
  if (!text.empty() ||
      (bit_width(sampled) == 64 && (!shape.storage || shape.dim == Dim::SubpassData)))
    return std::nullopt;
  const TypeId image = types.image(sampled, shape);
  const bool is_separate = shape.dim == Dim::SubpassData || (!combined && !shape.storage);
  return Word{Keyword::Type, raw(combined ? types.sampled_image(image) : image),
              is_separate && is_opengl ? &kVulkanOnly : image_availability(shape, sampled)};
}

}  // namespace

Word classify_opaque_type(std::string_view text, ir::Types& types, bool is_opengl) {
  if (text == "atomic_uint") return {Keyword::Type, raw(counter_type(types)), &kAtomicCounters};
  if (text != "samplerExternalOES" && text != kYuvSampler)
    return classify_image(text, types, is_opengl).value_or(Word{Keyword::None});
  ir::ImageShape shape;
  shape.external = true;
  shape.yuv = text == kYuvSampler;
  return {Keyword::Type, raw(types.sampled_image(types.image(Scalar::F32, shape))),
          shape.yuv ? &kYuvImages : &kExternalImages};
}

std::string image_name(const ir::Types& types, ir::Type image, bool combined) {
  ir::ImageShape shape = image.image();
  if (shape.was_rectangle) shape.dim = spv::Dim::Rect;
  if (shape.yuv) return std::string(kYuvSampler);
  if (shape.external) return shape.storage ? "atomic_uint" : "samplerExternalOES";
  std::string name(vector_prefix(types[image.element].scalar));
  if (shape.pixel_local) return name + "pixelLocalANGLE";
  if (shape.dim == spv::Dim::TileImageDataEXT) return name + "attachmentEXT";
  if (shape.dim == spv::Dim::SubpassData) {
    name += "subpassInput";
  } else {
    name += combined ? "sampler" : shape.storage ? "image" : "texture";
    name += std::ranges::find_if(kDimensions, [&](const auto& entry) {
              return entry.second == shape.dim;
            })->first;
  }
  return name + (shape.multisampled ? "MS" : "") + (shape.arrayed ? "Array" : "") +
         (shape.depth ? "Shadow" : "");
}

}  // namespace shale::glsl
