#pragma once

#include <deque>
#include <vector>

#include "exec/wave/wave.h"

// The scheduler for stages whose invocations form work groups.
namespace shale::exec {

// The waves of one work group and their shared memory. The waves take turns on one thread: each
// runs until it finishes, yields or reaches a barrier, and a barrier opens when all the waves wait
// at it.
class WorkGroup {
 public:
  WorkGroup(Run& run, u32 stage, ThreadResults& results, u32 wave_count);

  u32 wave_count() const { return size32(waves_); }
  Wave& wave(u32 index) { return waves_[index]; }

  // Resets shared memory and runs the waves, which must have been started, to their end. A barrier
  // that not every invocation reaches is reported, and throws RunStopped.
  void run();

 private:
  void run_until_all_wait();
  // Returns false if no wave is at a barrier, which means that all have finished.
  bool open_barrier();
  [[noreturn]] void report_divergence(size_t wave, u32 lane, Report::Note note);

  const Program& program_;
  bool reverses_;
  SharedMemory shared_memory_;
  std::deque<Wave> waves_;
  std::vector<WaveRequest> requests_;  // each wave's latest request
};

}  // namespace shale::exec
