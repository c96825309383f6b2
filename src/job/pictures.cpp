#include "job/pictures.h"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/text.h"
#include "job/numbers.h"

namespace shale::jobs {
namespace {

// libpng's simplified reader converts between colour spaces, and a texture's numbers must not
// change. So this class uses the full API.
class PngReader {
 public:
  explicit PngReader(std::string_view bytes) : rest_(bytes) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Resource read() {
    constexpr u32 kMostSide = 1 << 14;
    png_set_user_limits(png_, kMostSide, kMostSide);
    png_set_read_fn(png_, this, take);
    png_read_png(png_, info_,
                 PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_GRAY_TO_RGB | PNG_TRANSFORM_SWAP_ENDIAN,
                 nullptr);
    Resource image{{},
                   {png_get_bit_depth(png_, info_) == 16 ? Scalar::U16 : Scalar::U8, 4, true},
                   {},
                   {png_get_image_width(png_, info_), png_get_image_height(png_, info_), 1}};
    const size_t size = image.format.size(), given = size / 4 * png_get_channels(png_, info_);
    image.bytes.assign(size * image.size[0] * image.size[1], 0xFF);
    for (size_t y = 0; y < image.size[1]; ++y) {
      for (size_t x = 0; x < image.size[0]; ++x)
        std::copy_n(png_get_rows(png_, info_)[y] + x * given, given,
                    &image.bytes[(y * image.size[0] + x) * size]);
    }
    return image;
  }

 private:
  static void fail(png_structp /*png*/, const char* message) {
    throw FileError{formatted("this is not a PNG picture that can be read: {}", message)};
  }
  static void take(png_structp png, png_bytep out, size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (rest.copy(reinterpret_cast<char*>(out), count) != count) fail(png, "it is cut short");
    rest.remove_prefix(count);
  }

  std::string_view rest_;
  png_structp png_ =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](png_structp, const char*) {});
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

Resource decode_png(std::string_view bytes) { return PngReader(bytes).read(); }

std::string encode_png(const Resource& image) {
  if (image.tile != Triple{})
    throw FileError{formatted("'{}' repeats a Tile, and makes no picture", image.name)};
  const Format format = image.format;
  std::vector<u8> pixels(size_t{image.size[0]} * image.size[1] * 4);
  for (size_t i = 0; i < pixels.size(); ++i) {
    const u32 channel = format.channels == 1 && i % 4 != 3 ? 0 : i % 4;
    const double value =
        read_real(&image.bytes[i / 4 * format.size() * image.samples], format, channel) *
        (format.is_real() || channel >= format.channels ? 255 : 1);
    pixels[i] = std::isnan(value) ? 0 : static_cast<u8>(std::lrint(std::clamp(value, 0.0, 255.0)));
  }
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = image.size[0];
  header.height = image.size[1];
  header.format = PNG_FORMAT_RGBA;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    throw FileError{header.message};
  bytes.resize(size);
  return bytes;
}

}  // namespace shale::jobs
