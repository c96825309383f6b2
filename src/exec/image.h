#pragma once

#include <array>
#include <optional>

#include "exec/interface.h"

// The layout of images in memory, and texture filtering by Vulkan's rules.
namespace shale::exec {

using Texel = std::array<i32, 3>;  // x, y, and the layer or the depth
using Colour = std::array<double, 4>;
using Vector = std::array<double, 3>;

Triple level_size(const Resource& image, u32 level, bool is_volume);
// Returns the extent that is stored for a level of this size: all of the level, unless the image
// repeats a tile.
Triple stored_extent(const Resource& image, Triple size);
u64 image_bytes(const Resource& image, bool is_volume);
// Returns the number of mip levels in a chain that ends at one texel.
u32 full_level_count(Triple size, bool is_volume);
// Generates a full mip chain from the first level.
void make_mips(Resource& image, bool is_volume);

// The arguments of a sampling instruction.
struct Lookup {
  Vector coordinate{};
  double layer = 0;
  double lod = 0;  // before the sampler's bias and limits
  double min_lod = 0;
  Texel offset{};
  std::optional<double> reference;
};

// An image resource, with the dimensionality that the shader declared for it.
class ImageView {
 public:
  ImageView(const Resource& image, ir::ImageShape shape);

  // The number of components in a coordinate, not counting the layer.
  u32 dimensions() const { return dimensions_; }
  Triple size(u32 level) const;
  // Returns the byte offset of a texel, or nothing if it is outside of the image.
  std::optional<u64> locate(Texel texel, u32 level, u32 sample) const;

  // Returns the level of detail for these screen-space derivatives of the coordinate.
  double lod_for(const Vector& coordinate, const Vector& dx, const Vector& dy) const;
  bool depends_on_lod(const Sampler& sampler) const {
    return image_.levels > 1 || sampler.min_linear != sampler.mag_linear;
  }
  // Returns the mip level that the sampler would read, which may lie between two levels.
  double level_for(const Sampler& sampler, double lod) const;

  Colour sample(const Sampler& sampler, const Lookup& lookup) const;
  // Returns one channel of the four texels that a linear filter would mix.
  Colour gather(const Sampler& sampler, const Lookup& lookup, u32 channel) const;

 private:
  struct Site {
    Vector position;  // in texels
    i32 layer;
  };

  bool is_cube() const { return dim_ == spv::Dim::Cube; }
  Site site_of(const Lookup& lookup, u32 level) const;
  Colour read(Texel texel, u32 level, const Sampler& sampler, const Lookup& lookup) const;
  Colour read_across_faces(Texel texel, u32 level, const Sampler& sampler,
                           const Lookup& lookup) const;
  Colour filter(const Sampler& sampler, const Lookup& lookup, u32 level, bool linear) const;

  const Resource& image_;
  spv::Dim dim_;
  u32 dimensions_;
};

}  // namespace shale::exec
