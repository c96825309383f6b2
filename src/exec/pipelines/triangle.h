#pragma once

#include "exec/image.h"

namespace shale::exec {

using ClipPosition = std::array<double, 4>;

// One triangle on the screen. Its edge functions are homogeneous, so it needs no clipping: where
// it passes behind the eye, the tests at each pixel leave out the same part.
class Triangle {
 public:
  Triangle(const std::array<ClipPosition, 3>& corners, const Job& job);

  struct Point {
    bool is_covered;
    Vector perspective, linear;  // the weights of the corners
    double depth, inverse_w;
  };
  // At the centre of a pixel, which may be outside.
  Point at(u32 x, u32 y) const;

  // Counter-clockwise on the screen, as Vulkan has it.
  bool faces_front() const { return faces_front_; }

  // It covers no pixel outside of these.
  u32 left = 0, top = 0, right = 0, bottom = 0;

 private:
  std::array<ClipPosition, 3> corners_;
  std::array<Vector, 3> edges_{};
  Vector scales_{};  // from an edge function to its corner's weight over w
  bool faces_front_ = true;
};

}  // namespace shale::exec
