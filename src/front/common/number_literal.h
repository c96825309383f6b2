// Reads the digits of a C-style number. The language decides what the suffix means.
#pragma once

#include <string_view>

#include "base/integers.h"

namespace shale::front {

// The spellings that only some languages have.
struct NumberSyntax {
  bool binary_integers = false;  // 0b101
  bool hex_floats = false;       // 0x1.8p3
};

struct NumberLiteral {
  enum class Fault : u8 { None, NoDigits, TooLarge };  // TooLarge: an integer beyond 64 bits

  bool is_float = false;
  Fault fault = Fault::None;
  u8 radix = 10;
  u64 integer = 0;
  // Each width holds the value nearest to the digits. Narrowing `as_double` would round twice, and
  // could give another float. Overflow gives infinity, and underflow zero.
  double as_double = 0;
  float as_float = 0;
  std::string_view suffix;  // whatever follows the digits, as it is spelled
};

// For example, "0x1Fu" gives the integer 31 with the suffix "u", and "1e3lf" the float 1000 with
// the suffix "lf". The text must not be empty.
NumberLiteral read_number_literal(std::string_view text, NumberSyntax syntax = {});

}  // namespace shale::front
