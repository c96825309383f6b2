#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "exec/interface.h"

// Random values for the inputs that `diff` tries.
namespace shale::compare {

// Gives the same numbers for a seed on every platform, which the standard distributions do not. To
// keep that so, never draw two numbers in the arguments of one call or the operands of one
// operator: compilers evaluate those in different orders.
class Random {
 public:
  explicit Random(u64 seed) : state_(seed) {}

  u64 next() { return hash_mix(hash_mix(0, state_ += 0x9E3779B97F4A7C15), 0); }
  u32 below(size_t count) { return static_cast<u32>((next() >> 32) * count >> 32); }
  bool one_in(u32 count) { return below(count) == 0; }
  double fraction() { return static_cast<double>(next() >> 40) * 0x1p-24; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  u64 state_;
};

// The distributions that one run draws from. Sizes, strides and counts are more likely to fit
// together if they all come from the same one.
struct Style {
  enum class Integers : u8 { Same, Bits, Small, UpToSame, Powers, Constants, Edges, Any };
  enum class Floats : u8 { Unit, Signed, Wide, Steps, Constants, Magnitudes, Edges, Sizes };

  Integers parameters, data;
  Floats parameter_floats, data_floats;
  // The value that `Same` always gives, and the scale of `UpToSame`, `Powers` and `Sizes`.
  u32 same;
};

// Chooses random scalars, some of them from the constants found in the shaders.
class ValueSource {
 public:
  ValueSource(u64 seed, std::span<const exec::Stage> stages);

  // The first few styles are fixed: they are the ones that most often run without a fault.
  Style next_style();
  Style any_style();
  // `is_data` is for bulk data: runtime arrays and texels.
  u64 value(Scalar scalar, const Style& style, bool is_data);
  // Returns a coordinate, an index or a size below `end`. It is at most about `usual`, or else near
  // a constant of the shaders or a number that the user has pinned.
  u32 coordinate(u32 usual, u32 end);
  void add_pinned(double number);

  Random random;

 private:
  u64 integer(Scalar scalar, Style::Integers distribution, u32 same);
  double real(Style::Floats distribution, u32 same);

  std::vector<i64> integers_{0, 1};
  std::vector<double> floats_{0, 1};
  std::vector<double> pinned_;
  u32 styles_ = 0;
};

}  // namespace shale::compare
