// Payne and Hanek's method. An angle is an integer M times 2^E, and we need angle * 2/pi modulo 4.
// The leading bits of 2/pi only add multiples of 4 to that product, so M is multiplied with a short
// window of the bits that follow. For an angle near 2^1000, the window starts near bit 950.
#include "eval/angle_reduction.h"

#include <array>
#include <bit>

namespace shale::eval {
namespace {

// The bits of 2/pi after the binary point, from Machin's formula pi/4 = 4 atan(1/5) - atan(1/239).
constexpr u32 kTwoOverPi[] = {
    0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041, 0xFE5163AB, 0xDEBBC561,
    0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E, 0xE88235F5, 0x2EBB4484,
    0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B, 0x1FF897FF, 0xDE05980F,
    0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D, 0x7527BAC7, 0xEBE5F17B,
    0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046, 0xFC7B6BAB, 0xF0CFBC20};

// Returns the 32 bits of 2/pi that start `first` bits after the point. Bits before the point are 0.
u32 bits_of_two_over_pi(int first) {
  const auto word = [](int index) { return index < 0 ? u64{0} : u64{kTwoOverPi[index]}; };
  const int index = first >> 5;
  return static_cast<u32>((word(index) << 32 | word(index + 1)) >> (32 - (first & 31)));
}

}  // namespace

ReducedAngle<DoubleDouble> reduce_angle_exactly(double angle) {
  if (angle <= kHalfPi.high / 2) return {0, angle};
  const u64 bits = std::bit_cast<u64>(angle), implicit_one = u64{1} << 52;
  const u64 significand = (bits & (implicit_one - 1)) | implicit_one;
  const int exponent = static_cast<int>(bits >> 52) - 1075;

  // The product, most significant word first, with two bits before the binary point.
  constexpr int kWords = 7;
  std::array<u32, kWords> product{};
  for (int half = 0; half < 2; ++half) {
    const u64 factor = static_cast<u32>(significand >> half * 32);
    u64 carry = 0;
    for (int i = kWords - 1 - half; i >= 0; --i) {
      carry += factor * bits_of_two_over_pi(exponent - 2 + (i + half) * 32) + product[i];
      product[i] = static_cast<u32>(carry);
      carry >>= 32;
    }
  }

  // The fraction is read as a signed number, which rounds to the nearest quadrant.
  const u32 quadrant = (product[0] + (1U << 29)) >> 30;
  double weight = 0x1p-30;
  DoubleDouble fraction = static_cast<i32>(product[0] - (quadrant << 30)) * weight;
  for (int i = 1; i < kWords; ++i) {
    weight *= 0x1p-32;
    fraction = fraction + product[i] * weight;
  }
  return {quadrant, fraction * kHalfPi};
}

}  // namespace shale::eval
