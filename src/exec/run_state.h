#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "exec/executor.h"

// The state of one run of a pipeline, and how its work is spread over threads.
namespace shale::exec {

// A resource of the job, or a work group's shared memory, with a record of which bytes are
// undefined.
struct Memory {
  bool is_shared() const { return resource == nullptr; }

  std::vector<u8>* bytes = nullptr;
  const Resource* resource = nullptr;
  // Entry `offset >> shift` is the Origin (see exec/wave/undefined.h) of the byte at `offset`. The
  // vector is empty while every byte is defined.
  std::vector<u32> origins = {};
  u32 shift = 0;
};

// What all threads of a run share.
struct Run {
  struct BoundDescriptor {
    std::vector<Memory*> memories;  // one for each element of an array
    const Sampler* sampler = nullptr;
  };

  // Binds the job's resources to the programs' descriptors. Throws Refusal if they do not fit.
  Run(Job& job, const Settings& settings, std::span<const Program> programs);

  Job& job;
  const Settings& settings;
  std::span<const Program> programs;
  std::vector<Memory> memories;                           // indexed by resource
  std::vector<std::vector<BoundDescriptor>> descriptors;  // indexed by stage, then by descriptor
  std::mutex atomics;
  Outcome outcome;
};

// What one thread has found. Work is handed out in numbered units, such as work groups. Reports and
// text are tagged with their unit and merged in that order, so that the outcome does not depend on
// the number of threads.
struct ThreadResults {
  template <class T>
  using ByUnit = std::vector<std::pair<u64, T>>;

  u64 unit = 0;                            // the unit that is running
  ByUnit<std::pair<u64, Report>> reports;  // each with a key made of its location and fault
  FlatMap<bool> reported;                  // the keys in `reports`
  ByUnit<std::string> printed;
  ByUnit<TraceEvent> trace;
  // The rest are this thread's share of the same fields of `Outcome`.
  bool trace_is_cut = false;
  bool has_undefined_math = false;
  u64 lost_stores = 0;
  u64 steps = 0, longest_wave = 0;
  std::vector<u8> reached;
};

// Thrown once a run cannot go on. Its cause has been reported.
struct RunStopped {};

using Worker = std::function<void(u64 unit)>;

// Runs `count` units of one stage, and adds their results to the outcome. Each thread calls
// `make_worker` once, and then calls that worker for each unit that it takes. Returns false if the
// run was stopped.
bool run_units(Run& run, u32 stage, u64 count,
               const std::function<Worker(ThreadResults&)>& make_worker);

}  // namespace shale::exec
