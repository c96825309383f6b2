// The formats of images whose texels are read or written without a sampler.
#include <algorithm>
#include <optional>

#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

using spv::ImageFormat;

// In the order of SPIR-V's formats.
constexpr std::string_view kFormatNames[] = {
    "unknown", "rgba32f",    "rgba16f",     "r32f",      "rgba8",    "rgba8snorm", "rg32f",
    "rg16f",   "r11g11b10f", "r16f",        "rgba16",    "rgb10a2",  "rg16",       "rg8",
    "r16",     "r8",         "rgba16snorm", "rg16snorm", "rg8snorm", "r16snorm",   "r8snorm",
    "rgba32i", "rgba16i",    "rgba8i",      "r32i",      "rg32i",    "rg16i",      "rg8i",
    "r16i",    "r8i",        "rgba32ui",    "rgba16ui",  "rgba8ui",  "r32ui",      "rgb10a2ui",
    "rg32ui",  "rg16ui",     "rg8ui",       "r16ui",     "r8ui",     "r64ui",      "r64i"};

std::optional<ImageFormat> format_named(std::string_view name) {
  const auto* found = std::ranges::find(kFormatNames, name);
  if (found == std::end(kFormatNames)) return std::nullopt;
  return ImageFormat{static_cast<u32>(found - kFormatNames)};
}

Base sampled_base_of(ImageFormat format) {
  return format == ImageFormat::R64i       ? Base::Int64
         : format == ImageFormat::R64ui    ? Base::Uint64
         : format >= ImageFormat::Rgba32ui ? Base::Uint
         : format >= ImageFormat::Rgba32i  ? Base::Int
                                           : Base::Float;
}

}  // namespace

bool is_stored_as_words(const Type* texel) {
  return texel->base == Base::Double ||
         (bit_width(scalar_of(texel->base)) == 64 && texel->size() > 1);
}

Base sampled_base(const Type* texel) {
  const Base base = texel->base;
  if (is_stored_as_words(texel)) return Base::Uint;
  if (base == Base::Int64 || base == Base::Uint64) return base;
  return is_float(base) ? Base::Float : is_signed(scalar_of(base)) ? Base::Int : Base::Uint;
}

spv::ImageFormat image_format(ExprFactory& exprs, const Type* image, const Declared& declared) {
  const Type* texel = image->element;
  const Base sampled = sampled_base(texel);
  if (const Attribute* given = declared.attribute("vk::image_format")) {
    const std::string_view name = exprs.string_in(*given);
    const std::optional<ImageFormat> format = format_named(lower_case(name));
    if (!format) exprs.fail(given->loc, "'{}' is not an image format", name);
    if (*format != ImageFormat::Unknown && sampled_base_of(*format) != sampled)
      exprs.fail({given->loc, DiagnosticId::TypeMismatch}, "the format '{}' does not hold '{}'",
                 name, name_of(texel));
    return *format;
  }
  const bool has_format =
      image->object->has(trait::kWritable) || image->object->dim == spv::Dim::Buffer;
  if (!has_format || exprs.options.unknown_image_formats || texel->size() == 3)
    return ImageFormat::Unknown;
  if (is_stored_as_words(texel))
    return texel->size() == 1 ? ImageFormat::Rg32ui : ImageFormat::Rgba32ui;
  // As in DXC, `half` and the minimum precisions imply 16 bits even where they are stored as 32.
  const u32 bits = texel->base == Base::Bool   ? 32
                   : texel->base == Base::Half ? 16
                                               : std::max<u32>(info(texel->base).bits, 16);
  return format_named(formatted("{}{}{}", std::string_view("rgba").substr(0, texel->size()), bits,
                                is_float(sampled)               ? "f"
                                : is_signed(scalar_of(sampled)) ? "i"
                                                                : "ui"))
      .value_or(ImageFormat::Unknown);
}

}  // namespace shale::hlsl
