#pragma once

#include <array>
#include <optional>

#include "exec/interface.h"

// Texels and their filtering, by Vulkan's rules.
namespace shale::exec {

using Texel = std::array<i32, 3>;  // the last is the layer, unless the image is a volume
using Colour = std::array<double, 4>;
using Vector = std::array<double, 3>;

Triple level_size(const Resource& image, u32 level, bool is_volume);
// The part of a level that is in memory: all of it, unless the image repeats a tile.
Triple stored_extent(const Resource& image, Triple size);
u64 image_bytes(const Resource& image, bool is_volume);
// How many levels lead down to one texel.
u32 full_level_count(Triple size, bool is_volume);
// Replaces all levels but the first by a full chain of averages.
void make_mips(Resource& image, bool is_volume);

struct Lookup {
  Vector coordinate{};
  double layer = 0;
  double lod = 0;  // before the sampler's bias and limits
  double min_lod = 0;
  Texel offset{};
  std::optional<double> reference;
};

// A resource, seen as the shader declared it.
class ImageView {
 public:
  ImageView(const Resource& image, ir::ImageShape shape);

  // Of a coordinate, without the layer.
  u32 dimensions() const { return dimensions_; }
  Triple size(u32 level) const;
  // In bytes from the start; none outside of the image.
  std::optional<u64> locate(Texel texel, u32 level, u32 sample) const;

  // From the change of the coordinate between neighbouring pixels.
  double lod_for(const Vector& coordinate, const Vector& dx, const Vector& dy) const;
  bool depends_on_lod(const Sampler& sampler) const {
    return image_.levels > 1 || sampler.min_linear != sampler.mag_linear;
  }
  // The level that would be read, which may lie between two.
  double level_for(const Sampler& sampler, double lod) const;

  Colour sample(const Sampler& sampler, const Lookup& lookup) const;
  // One channel of the four texels that a linear filter would mix.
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
