#pragma once

#include <vector>

#include "exec/wave/fault_reporter.h"

// The shared memory of a work group, and the detection of races on it.
//
// Two accesses race if different invocations make them, one of them changes the value, they are not
// both atomic, and no barrier lies between them. Running in lockstep does not count as
// synchronization. Each barrier advances a clock, and each entry of the memory remembers when and
// by whom it was last accessed.
namespace shale::exec {

class SharedMemory {
 public:
  struct Access {
    u32 wave, lane;
    bool is_atomic;
  };

  SharedMemory(const Program& program, u32 wave_count);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  Memory& memory() { return memory_; }
  // Gives the variables the state that they have when a work group starts.
  void reset();

  void pass_group_barrier() { last_group_barrier_ = ++clock_; }
  // Orders the accesses of one wave's lanes with each other.
  void pass_wave_barrier(u32 wave) { last_wave_barriers_[wave] = ++clock_; }

  // These report a race with an earlier access. `entry` is an index into `memory().origins`.
  void record_read(u32 entry, Access access, FaultReporter& reporter);
  // `changes` is false if the write stores the value that is already there, which is not a race.
  void record_write(u32 entry, Access access, bool changes, FaultReporter& reporter);

 private:
  struct Stamp {
    u32 time = 0;  // 0 if there has been no access
    u32 site = 0;
    u16 invocation = 0;
    bool is_atomic = false;
  };
  struct History {
    Stamp write, reads[2];
  };

  Stamp stamp_of(Access access, u32 site) const;
  u32 wave_of(const Stamp& stamp) const { return stamp.invocation >> wave_shift_; }
  bool is_ordered(const Stamp& earlier, const Stamp& later) const;
  bool races(const Stamp& earlier, const Stamp& later) const;
  void report_race(u32 entry, u32 lane, const char* verb, const Stamp& earlier,
                   const char* earlier_verb, FaultReporter& reporter) const;

  const Program& program_;
  int wave_shift_;  // log2 of the wave size
  std::vector<u8> bytes_;
  Memory memory_;
  std::vector<History> history_;
  u32 clock_ = 1;
  u32 last_group_barrier_ = 1;
  std::vector<u32> last_wave_barriers_;
};

}  // namespace shale::exec
