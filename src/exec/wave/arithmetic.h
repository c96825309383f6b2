#pragma once

#include "exec/wave/fault_reporter.h"
#include "exec/wave/registers.h"

// Arithmetic one lane at a time, through the evaluator. This is the slow path, for operations that
// have no kernel and for lanes in which an operand or the result is undefined.
namespace shale::exec {

// Applies a binary operation that is defined for all operands of the type `scalar`.
TrackedValue combine_values(Op op, Scalar scalar, TrackedValue a, TrackedValue b, Scalar result);

class Arithmetic {
 public:
  Arithmetic(const ir::Module& module, Registers& registers, FaultReporter& reporter)
      : module_(module), registers_(registers), reporter_(reporter) {}

  // Computes one component of a component-wise operation.
  void run_scalar(const LaneOperation& operation, LaneMask lanes);
  // For an operation that mixes components, such as a cross product.
  void run_whole(const Operation& operation, const Lanes& lanes);
  // For an operation with two results, such as Frexp.
  void run_pair(const Operation& operation, const Lanes& lanes);
  // For a conversion of floats that has a rounding mode, or saturates.
  void run_conversion(const Operation& operation, const Lanes& lanes);
  // Extracts or inserts a vector's component at an index that is known only at run time.
  void run_dynamic_component(const Operation& operation, const Lanes& lanes);

 private:
  const ir::Module& module_;
  Registers& registers_;
  FaultReporter& reporter_;
};

}  // namespace shale::exec
