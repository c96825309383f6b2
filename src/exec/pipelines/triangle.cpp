#include "exec/pipelines/triangle.h"

#include <algorithm>
#include <cmath>

namespace shale::exec {

Triangle::Triangle(const std::array<ClipPosition, 3>& corners, const Job& job) : corners_(corners) {
  // Corners are snapped to a grid of subpixels. The edge functions are then exact, so triangles
  // that share an edge share no pixel.
  constexpr double kSubpixels = 256;
  const bool is_in_front =
      std::ranges::all_of(corners, [](const ClipPosition& corner) { return corner[3] > 0; });
  std::array<Vector, 3> points{};
  for (size_t i = 0; i < 3; ++i) {
    const auto [x, y, z, w] = corners[i];
    points[i] = {(x + w) * job.width / 2, ((job.y_up ? -y : y) + w) * job.height / 2, w};
    if (is_in_front)
      points[i] = {std::nearbyint(points[i][0] / w * kSubpixels) / kSubpixels,
                   std::nearbyint(points[i][1] / w * kSubpixels) / kSubpixels, 1};
  }
  for (size_t i = 0; i < 3; ++i) {
    const Vector &a = points[(i + 1) % 3], &b = points[(i + 2) % 3];
    edges_[i] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
  }
  const double determinant =
      edges_[0][0] * points[0][0] + edges_[0][1] * points[0][1] + edges_[0][2] * points[0][2];
  if (determinant == 0 || !std::isfinite(determinant)) return;
  faces_front_ = determinant < 0;
  for (size_t i = 0; i < 3; ++i) {
    for (double& coefficient : edges_[i]) coefficient = faces_front_ ? -coefficient : coefficient;
    scales_[i] = 1 / std::fabs(determinant) / (is_in_front ? corners[i][3] : 1);
  }
  right = job.width;
  bottom = job.height;
  if (!is_in_front) return;
  const auto narrow = [&](size_t axis, u32& first, u32& end) {
    const auto [least, most] = std::minmax({points[0][axis], points[1][axis], points[2][axis]});
    first = static_cast<u32>(std::clamp<double>(least, 0, end));
    end = static_cast<u32>(std::clamp<double>(std::ceil(most), 0, end));
  };
  narrow(0, left, right);
  narrow(1, top, bottom);
}

Triangle::Point Triangle::at(u32 x, u32 y) const {
  Point point{true, {}, {}, 0, 0};
  for (size_t i = 0; i < 3; ++i) {
    const auto [a, b, c] = edges_[i];
    const double edge = a * (x + 0.5) + b * (y + 0.5) + c;
    // The top-left fill rule: a pixel centre exactly on an edge is covered only if that is a top or
    // a left edge.
    point.is_covered =
        point.is_covered && (edge > 0 || (edge == 0 && (a > 0 || (a == 0 && b > 0))));
    const double weight = point.perspective[i] = edge * scales_[i];
    point.linear[i] = weight * corners_[i][3];
    point.depth += weight * corners_[i][2];
    point.inverse_w += weight;
  }
  for (double& weight : point.perspective) weight /= point.inverse_w;
  const auto depth = static_cast<float>(point.depth);
  point.is_covered = point.is_covered && depth >= 0 && depth <= 1;
  return point;
}

}  // namespace shale::exec
