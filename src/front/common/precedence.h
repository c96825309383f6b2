// Parses a run of binary operators by precedence climbing.
#pragma once

#include "front/common/pp/token.h"

namespace shale::front {

// Starting from the parsed operand `left`, consumes the binary operators that bind at least as
// tightly as `least_precedence`, and leaves the result in `left`. In `a + b * c - d`, the loop
// takes `+` and `b`, sees that `*` binds more tightly, and recurses to build `b * c` before the
// sum.
//
// - `precedence()` gives pp::binary_precedence of the next token, or 0 to end the expression.
// - `take_operator()` steps over that token and returns it.
// - `parse_operand()` parses a unary expression.
// - `combine(op, left, right)` checks one operation and returns its result.
template <class Operand, class Precedence, class TakeOperator, class ParseOperand, class Combine>
void parse_binary_operators(Operand& left, int least_precedence, Precedence precedence,
                            TakeOperator take_operator, ParseOperand parse_operand,
                            Combine combine) {
  for (int current = precedence(); current >= least_precedence; current = precedence()) {
    const pp::Token op = take_operator();
    Operand right = parse_operand();
    if (precedence() > current)
      parse_binary_operators(right, current + 1, precedence, take_operator, parse_operand, combine);
    left = combine(op, left, right);
  }
}

}  // namespace shale::front
