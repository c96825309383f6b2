#pragma once

#include <array>

#include "exec/image.h"

// The rasterizer.
namespace shale::exec {

using ClipPosition = std::array<double, 4>;

// One triangle on the screen. Its edge functions use homogeneous coordinates, so it needs no
// clipping: the tests at each pixel reject any part that is behind the eye.
class Triangle {
 public:
  Triangle(const std::array<ClipPosition, 3>& corners, const Job& job);

  struct Point {
    bool is_covered;
    Vector perspective, linear;  // barycentric coordinates
    double depth, inverse_w;
  };
  // Evaluates the triangle at the centre of a pixel, which it need not cover.
  Point at(u32 x, u32 y) const;

  // Whether its corners run counter-clockwise on the screen.
  bool faces_front() const { return faces_front_; }

  // The bounding box in pixels. `right` and `bottom` are exclusive.
  u32 left = 0, top = 0, right = 0, bottom = 0;

 private:
  std::array<ClipPosition, 3> corners_;
  std::array<Vector, 3> edges_{};
  Vector scales_{};  // turns an edge function into a corner's weight divided by w
  bool faces_front_ = true;
};

}  // namespace shale::exec
