#pragma once

#include <compare>
#include <optional>

#include "front/hlsl/check/expr_factory.h"

// How well one function fits the arguments of a call, by DXC's rules.
namespace shale::hlsl {

// The overload with the lowest cost wins. The fields are compared in order.
struct CallCost {
  auto operator<=>(const CallCost&) const = default;

  bool writes_to_rvalue = false;  // a free function's `out` argument is not writable
  u64 score = 0;                  // as DXC computes it
  u64 conversions = 0;            // a finer measure, which decides calls that DXC finds ambiguous
};

// Gives nothing if the function cannot take the arguments.
std::optional<CallCost> cost_of_call(const ExprFactory& exprs, const Function& function,
                                     TypedExprs arguments);

}  // namespace shale::hlsl
