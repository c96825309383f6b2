#include "exec/image.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "eval/elementary.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

// A face of a cube: the axes that its s and t coordinates run along, and their directions.
struct Face {
  u32 s_axis, t_axis;
  double s_sign, t_sign;
};
constexpr Face kFaces[] = {{2, 1, -1, -1}, {2, 1, 1, -1}, {0, 2, 1, 1},
                           {0, 2, 1, -1},  {0, 1, 1, -1}, {0, 1, -1, -1}};

u32 face_of(const Vector& direction) {
  const double x = std::fabs(direction[0]), y = std::fabs(direction[1]),
               z = std::fabs(direction[2]);
  const u32 axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
  return axis * 2 + (direction[axis] < 0 ? 1 : 0);
}

Vector on_face(const Vector& direction, u32 face) {
  const Face& axes = kFaces[face];
  const double major = std::fabs(direction[face / 2]);
  return {0.5 * axes.s_sign * direction[axes.s_axis] / major + 0.5,
          0.5 * axes.t_sign * direction[axes.t_axis] / major + 0.5, 0};
}

// A shader may pass any coordinate, so huge ones and NaN are mapped to something that fits an int.
double bounded(double position) {
  return std::isnan(position) ? 0 : std::clamp(position, -0x1p30, 0x1p30);
}

i32 wrapped(i32 at, i32 size, Wrap wrap) {
  const auto modulo = [](i32 a, i32 b) { return (a % b + b) % b; };
  const auto mirror = [](i32 a) { return a >= 0 ? a : -1 - a; };
  switch (wrap) {
    case Wrap::Repeat: return modulo(at, size);
    case Wrap::Mirror: return size - 1 - mirror(modulo(at, 2 * size) - size);
    case Wrap::Clamp: return std::clamp(at, 0, size - 1);
    case Wrap::MirrorOnce: return std::min(mirror(at), size - 1);
    default: return at;
  }
}

bool passes(Comparison comparison, double reference, double depth) {
  // In Vulkan's numbering of comparisons, bits 0, 1 and 2 stand for less, equal and greater.
  const u32 outcome = reference < depth ? 1 : reference == depth ? 2 : reference > depth ? 4 : 0;
  return (raw(comparison) & outcome) != 0 ||
         (outcome == 0 && (comparison == Comparison::NotEqual || comparison == Comparison::Always));
}

void add_weighted(Colour& sum, const Colour& colour, double weight) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += colour[i] * weight;
}

u64 level_bytes(const Resource& image, Triple size) {
  const auto [width, height, depth] = stored_extent(image, size);
  return u64{width} * height * depth * image.samples * image.format.size();
}

}  // namespace

Triple stored_extent(const Resource& image, Triple size) {
  for (size_t axis = 0; image.tile[0] != 0 && axis < 3; ++axis)
    size[axis] = std::min(size[axis], image.tile[axis]);
  return size;
}

Triple level_size(const Resource& image, u32 level, bool is_volume) {
  const auto halved = [&](u32 size) { return std::max(size >> std::min(level, 31U), 1U); };
  return {halved(image.size[0]), halved(image.size[1]),
          is_volume ? halved(image.size[2]) : image.size[2]};
}

u64 image_bytes(const Resource& image, bool is_volume) {
  u64 bytes = 0;
  for (u32 level = 0; level < image.levels; ++level)
    bytes += level_bytes(image, level_size(image, level, is_volume));
  return bytes;
}

u32 full_level_count(Triple size, bool is_volume) {
  return static_cast<u32>(std::bit_width(std::max({size[0], size[1], is_volume ? size[2] : 1})));
}

void make_mips(Resource& image, bool is_volume) {
  image.levels = full_level_count(image.size, is_volume);
  image.bytes.resize(image_bytes(image, is_volume));
  const ImageView view(image, {is_volume ? spv::Dim::Dim3D : spv::Dim::Dim2D});
  for (u32 level = 1; level < image.levels; ++level) {
    const Triple size = view.size(level), stored = stored_extent(image, size);
    for (u32 i = 0; i < stored[0] * stored[1] * stored[2]; ++i) {
      const Texel at{static_cast<i32>(i % stored[0]), static_cast<i32>(i / stored[0] % stored[1]),
                     static_cast<i32>(i / stored[0] / stored[1])};
      const Lookup centre{
          {(at[0] + 0.5) / size[0], (at[1] + 0.5) / size[1], (at[2] + 0.5) / size[2]},
          static_cast<double>(at[2]),
          level - 1.0,
          0,
          {},
          {}};
      const Colour colour = view.sample({}, centre);
      for (u32 channel = 0; channel < image.format.channels; ++channel) {
        const bool is_real = image.format.is_real();
        write_channel(&image.bytes[*view.locate(at, level, 0)], image.format, channel,
                      is_real ? Scalar::F64 : Scalar::I64,
                      is_real ? encode_float(colour[channel], Scalar::F64)
                              : static_cast<u64>(std::llrint(colour[channel])));
      }
    }
  }
}

ImageView::ImageView(const Resource& image, ir::ImageShape shape)
    : image_(image),
      dim_(shape.dim),
      dimensions_(dim_ == spv::Dim::Dim1D || dim_ == spv::Dim::Buffer ? 1
                  : dim_ == spv::Dim::Dim3D || is_cube()              ? 3
                                                                      : 2) {}

Triple ImageView::size(u32 level) const {
  if (dim_ == spv::Dim::Buffer)
    return {static_cast<u32>(image_.bytes.size() / image_.format.size()), 1, 1};
  return level_size(image_, level, dim_ == spv::Dim::Dim3D);
}

std::optional<u64> ImageView::locate(Texel texel, u32 level, u32 sample) const {
  if (level >= image_.levels || sample >= image_.samples) return std::nullopt;
  const Triple extent = size(level), stored = stored_extent(image_, extent);
  u64 index = 0;
  for (size_t axis = 3; axis-- != 0;) {
    const auto at = static_cast<u32>(texel[axis]);
    if (at >= extent[axis]) return std::nullopt;
    index = index * stored[axis] + (at < stored[axis] ? at : at % stored[axis]);
  }
  u64 offset = (index * image_.samples + sample) * image_.format.size();
  for (u32 above = 0; above < level; ++above) offset += level_bytes(image_, size(above));
  return offset;
}

double ImageView::lod_for(const Vector& coordinate, const Vector& dx, const Vector& dy) const {
  const auto squared_length = [&](Vector step) {
    if (is_cube()) {
      const u32 face = face_of(coordinate);
      const double major = coordinate[face / 2], change = step[face / 2];
      const auto along = [&](u32 axis) {
        return 0.5 * (step[axis] * major - coordinate[axis] * change) / (major * major);
      };
      step = {along(kFaces[face].s_axis), along(kFaces[face].t_axis), 0};
    }
    double sum = 0;
    for (u32 axis = 0; axis < dimensions_; ++axis)
      sum += step[axis] * step[axis] * image_.size[axis] * image_.size[axis];
    return sum;
  };
  return 0.5 * eval::approximate_log2(std::max(squared_length(dx), squared_length(dy)));
}

double ImageView::level_for(const Sampler& sampler, double lod) const {
  const double level =
      std::clamp(std::min<double>(std::max<double>(bounded(lod + sampler.bias), sampler.min_lod),
                                  sampler.max_lod),
                 0.0, image_.levels - 1.0);
  return sampler.mip_linear ? level : std::ceil(level + 0.5) - 1;
}

ImageView::Site ImageView::site_of(const Lookup& lookup, u32 level) const {
  const Triple extent = size(level);
  const u32 face = is_cube() ? face_of(lookup.coordinate) : 0, faces = is_cube() ? 6 : 1;
  Vector position = is_cube() ? on_face(lookup.coordinate, face) : lookup.coordinate;
  for (size_t axis = 0; axis < 3; ++axis)
    position[axis] =
        bounded(position[axis] * (dim_ == spv::Dim::Rect ? 1 : extent[axis]) + lookup.offset[axis]);
  const u32 last_layer = extent[2] / faces - 1;
  return {
      position,
      static_cast<i32>(
          std::clamp<double>(std::nearbyint(bounded(lookup.layer)), 0, last_layer) * faces + face)};
}

Colour ImageView::read(Texel texel, u32 level, const Sampler& sampler, const Lookup& lookup) const {
  const Triple extent = size(level);
  for (u32 axis = 0; axis < dimensions_ && !is_cube(); ++axis)
    texel[axis] = wrapped(texel[axis], static_cast<i32>(extent[axis]), sampler.wrap);
  const std::optional<u64> offset = locate(texel, level, 0);
  if (!offset && is_cube()) return read_across_faces(texel, level, sampler, lookup);
  Colour colour{0, 0, 0, image_.format.channels < 4 ? 1.0 : 0.0};
  for (u32 channel = 0; offset && channel < image_.format.channels; ++channel)
    colour[channel] = read_real(&image_.bytes[*offset], image_.format, channel);
  if (lookup.reference)
    colour[0] = passes(sampler.comparison,
                       image_.format.normalized ? std::clamp(*lookup.reference, 0.0, 1.0)
                                                : *lookup.reference,
                       colour[0])
                    ? 1
                    : 0;
  return colour;
}

// Reads a texel that is off its cube face. Past an edge it is on the neighbouring face. Past a
// corner it is the mean of the three texels that meet there.
Colour ImageView::read_across_faces(Texel texel, u32 level, const Sampler& sampler,
                                    const Lookup& lookup) const {
  const auto side = static_cast<i32>(size(level)[0]);
  const auto inside = [&](double at) {
    return static_cast<i32>(std::clamp<double>(at, 0, side - 1));
  };
  const i32 x = inside(texel[0]), y = inside(texel[1]);
  if (x != texel[0] && y != texel[1]) {
    Colour mean{};
    for (const Texel each :
         {Texel{x, y, texel[2]}, {texel[0], y, texel[2]}, {x, texel[1], texel[2]}})
      add_weighted(mean, read(each, level, sampler, lookup), 1.0 / 3);
    return mean;
  }
  const auto face = static_cast<u32>(texel[2] % 6);
  const auto centre = [&](i32 at) {
    return std::clamp((2.0 * at + 1) / side - 1, -1 - 0x1p-20, 1 + 0x1p-20);
  };
  Vector direction{};
  direction[face / 2] = face % 2 == 0 ? 1 : -1;
  direction[kFaces[face].s_axis] = kFaces[face].s_sign * centre(texel[0]);
  direction[kFaces[face].t_axis] = kFaces[face].t_sign * centre(texel[1]);
  const u32 next = face_of(direction);
  const Vector there = on_face(direction, next);
  return read(
      {inside(there[0] * side), inside(there[1] * side), texel[2] / 6 * 6 + static_cast<i32>(next)},
      level, sampler, lookup);
}

Colour ImageView::filter(const Sampler& sampler, const Lookup& lookup, u32 level,
                         bool linear) const {
  const Site site = site_of(lookup, level);
  const u32 axes = is_cube() ? 2 : dimensions_;
  Texel first{0, 0, site.layer};
  Vector fraction{};
  for (u32 axis = 0; axis < axes; ++axis) {
    const double position = linear      ? site.position[axis] - 0.5
                            : is_cube() ? std::clamp(site.position[axis], 0.0, size(level)[0] - 1.0)
                                        : site.position[axis];
    first[axis] = static_cast<i32>(std::floor(position));
    fraction[axis] = position - first[axis];
  }
  if (!linear) return read(first, level, sampler, lookup);
  Colour sum{};
  for (u32 corner = 0; corner < 1U << axes; ++corner) {
    Texel texel = first;
    double weight = 1;
    for (u32 axis = 0; axis < axes; ++axis) {
      texel[axis] += static_cast<i32>(corner >> axis & 1);
      weight *= (corner >> axis & 1) != 0 ? fraction[axis] : 1 - fraction[axis];
    }
    if (weight != 0) add_weighted(sum, read(texel, level, sampler, lookup), weight);
  }
  return sum;
}

Colour ImageView::sample(const Sampler& sampler, const Lookup& lookup) const {
  const double lod = std::max(lookup.lod, lookup.min_lod - sampler.bias);
  const bool magnifies =
      std::min<double>(std::max<double>(lod + sampler.bias, sampler.min_lod), sampler.max_lod) <= 0;
  const bool linear =
      image_.format.is_real() && (magnifies ? sampler.mag_linear : sampler.min_linear);
  const double level = level_for(sampler, lod),
               fraction = image_.format.is_real() ? level - std::floor(level) : 0;
  const Colour near = filter(sampler, lookup, static_cast<u32>(level), linear);
  if (fraction == 0) return near;
  Colour sum{};
  add_weighted(sum, near, 1 - fraction);
  add_weighted(sum, filter(sampler, lookup, static_cast<u32>(level) + 1, linear), fraction);
  return sum;
}

Colour ImageView::gather(const Sampler& sampler, const Lookup& lookup, u32 channel) const {
  const Site site = site_of(lookup, 0);
  const auto x = static_cast<i32>(std::floor(site.position[0] - 0.5)),
             y = static_cast<i32>(std::floor(site.position[1] - 0.5));
  const auto at = [&](i32 dx, i32 dy) {
    return read({x + dx, y + dy, site.layer}, 0, sampler, lookup)[channel % 4];
  };
  return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
}

}  // namespace shale::exec
