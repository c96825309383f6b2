#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "exec/wave/arithmetic.h"
#include "exec/wave/memory_operations.h"
#include "exec/wave/requests.h"

// The interpreter's main loop.
namespace shale::exec {

// Invocations that run one program in lockstep. A wave steps through the program, and passes each
// operation to the class or function that implements it. To use one, set each lane's position and
// inputs, call `start`, and call `resume` until it returns WaveFinished. A wave can then be started
// again.
class Wave {
 public:
  Wave(Run& run, u32 stage, ThreadResults& results, GroupMembership group = {});
  Wave(const Wave&) = delete;
  Wave& operator=(const Wave&) = delete;

  // A lane's global invocation id, pixel or vertex.
  Triple& position(u32 lane) { return positions_[lane]; }
  Triple position(u32 lane) const { return positions_[lane]; }
  Registers& registers() { return registers_; }
  const Registers& registers() const { return registers_; }
  FaultReporter& reporter() { return reporter_; }

  void start(LaneMask lanes, LaneMask helpers = {});
  // Runs until the wave needs its scheduler. Throws RunStopped or Refusal.
  WaveRequest resume();
  // The lanes whose outputs count, once the wave has finished.
  LaneMask survivors() const { return flow_.survivors(); }

 private:
  void run_lane_step(const Step& step);
  void check_condition(ScalarCells condition, std::string_view use);
  void check_step_limit();
  std::optional<WaveRequest> run_operation(const Operation& operation);
  std::optional<WaveRequest> run_control(const Operation& operation);
  void run_switch(const Operation& operation);
  void demote();
  void trace(const Operation& operation);

  const Settings& settings_;
  u32 stage_;
  bool is_last_stage_;
  const Program& program_;
  ThreadResults& results_;
  std::vector<Triple> positions_;

  ControlFlow flow_;
  Registers registers_;
  FaultReporter reporter_;
  AddressSpace space_;
  Arithmetic arithmetic_;
  MemoryOperations memory_;

  u32 next_step_ = 0;
  u64 steps_ = 0;  // a measure of the work done since the start
  u32 atomics_this_turn_ = 0;
  LaneMask traced_;
};

}  // namespace shale::exec
