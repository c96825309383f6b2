#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/decode/program.h"
#include "source/settings.h"

// The executor: an interpreter that runs shaders without a GPU, and reports their undefined
// behaviour.
namespace shale::exec {

enum class Fault : u8 {
  UndefinedValue,
  OutOfBounds,
  DivergentBarrier,
  Race,
  Unreachable,
  StepLimit,
  DiscardedWrite
};

// One fault that a run found.
struct Report {
  struct Note {
    Loc loc;
    std::string text;
  };
  bool is_warning() const { return fault == Fault::DiscardedWrite; }

  Fault fault;
  u32 stage;
  Loc loc;
  std::string text;
  std::optional<Note> note;
  // For an access past the end of a buffer, the size that would have been enough.
  u64 needed_bytes = 0;
  // For an access past the end of an array of resources, the length that would have been enough.
  u32 needed_elements = 0;
};

// One line that the traced invocation reached, or one value that it computed there.
struct TraceEvent {
  u32 stage;
  Loc loc;
  std::string name;   // the variable that was assigned, if any
  std::string value;  // empty if the line was only reached
};

constexpr u64 kDefaultStepLimit = 200'000'000;

struct Settings {
  u64 step_limit = kDefaultStepLimit;  // applies to each wave on its own
  u32 threads = 1;
  // Operations outside of their domain, such as sqrt(-1), give the usual result and no report.
  bool allows_undefined_math = false;
  // Set when two shaders are compared. An undefined value that leaves the shader is then marked in
  // `Outcome::undefined` instead of being reported, and the first report ends the run.
  bool compares = false;
  // Runs groups, waves and lanes in reverse order, which must not change any result.
  bool reverses = false;
  std::optional<Triple> traced;  // the invocation, pixel or vertex to trace
  bool ignores_reports = false;  // with `compares`, the run goes on after a report
  SettingSpeller flag_for = unnamed_setting;
};

// What a run gives, apart from the changes to the job's resources.
struct Outcome {
  bool has_fault() const;

  std::vector<Report> reports;
  std::string printed;
  std::vector<TraceEvent> trace;
  bool trace_is_cut = false;
  bool has_undefined_math = false;  // some operation was outside of its domain
  u64 lost_stores = 0;              // a checksum of the values that were stored out of bounds
  u64 steps = 0, longest_wave = 0;
  std::vector<bool> reached;  // coverage, indexed by the last stage's sites
  // Indexed by resource, then by byte; an entry is nonzero if that byte is undefined. A resource's
  // vector may be empty if all its bytes are defined.
  std::vector<std::vector<u32>> undefined;
};

// Shaders that are decoded and ready to run: one compute shader, or else a vertex shader, a
// fragment shader, or both in that order.
class Pipeline {
 public:
  // Throws Refusal if a shader uses something that the executor does not support.
  Pipeline(std::span<const Stage> stages, const Specializations& specializations, u32 wave_size,
           Extras extras = {});

  // Runs the job, and changes its resources in place. The specializations and the wave size are
  // those given to the constructor, not the job's. Throws Refusal if the job does not fit.
  Outcome run(Job& job, const Settings& settings) const;

  const Program& last() const { return programs_.back(); }

 private:
  std::deque<Specialized> constants_;
  std::deque<Interface> interfaces_;
  std::vector<Program> programs_;
};

}  // namespace shale::exec
