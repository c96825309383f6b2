#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "exec/executor.h"

namespace shale::exec {

// Who touched a piece of shared memory last.
struct Access {
  u32 time = 0;  // 0 for never
  u32 site = 0;
  u16 invocation = 0;
  bool is_atomic = false;
};

struct Memory {
  struct History {
    Access write, reads[2];
  };

  std::vector<u8>* bytes = nullptr;
  u32 shift = 0;                 // from an offset to its entry below
  std::vector<u32> origins;      // empty while all is defined
  std::vector<History> history;  // empty unless it is shared memory
  const Resource* resource = nullptr;
};

// The memory of one work group, and the clock by which its barriers order accesses.
struct Group {
  std::vector<u8> bytes;
  Memory memory;
  u32 clock = 1;
  u32 last_barrier = 1;
};

// What the threads of one run share.
struct Run {
  struct Bound {
    std::vector<Memory*> memories;
    const Sampler* sampler = nullptr;
  };

  Run(Job& job, const Settings& settings, std::span<const Program> programs);

  Job& job;
  const Settings& settings;
  std::span<const Program> programs;
  std::vector<Memory> memories;           // by resource
  std::vector<std::vector<Bound>> bound;  // by stage and descriptor
  std::mutex atomics;
  Outcome outcome;
};

// What one thread found. Work comes in units, whose order decides what is kept and shown first.
struct Findings {
  template <class T>
  using ByUnit = std::vector<std::pair<u64, T>>;

  u64 unit = 0;
  ByUnit<std::pair<u64, Report>> reports;  // with a key for its site and kind
  FlatMap<bool> reported;
  ByUnit<std::string> printed;
  ByUnit<TraceEvent> trace;
  bool trace_is_cut = false;
  bool has_undefined_math = false;
  u64 lost_stores = 0;
  u64 steps = 0, longest_wave = 0;
  std::vector<u8> reached;
};

// Thrown once a run cannot go on. Its cause has been reported.
struct RunStopped {};

// Calls `start` once on each thread, then what it gives for each unit, and adds the findings to
// the outcome. Tells whether the run can go on.
using Worker = std::function<void(u64 unit)>;
bool run_units(Run& run, u32 stage, u64 count, const std::function<Worker(Findings&)>& start);

void run_dispatch(Run& run);
void run_draw(Run& run);

}  // namespace shale::exec
