#pragma once

#include <deque>

#include "exec/decode/program.h"
#include "source/settings.h"

// Runs shaders without a GPU, and reports what in them is undefined.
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
  u64 needed_bytes = 0;     // of a buffer that would have been large enough
  u32 needed_elements = 0;  // of an array of resources, likewise
};

struct TraceEvent {
  u32 stage;
  Loc loc;
  std::string name;   // of what was assigned, if it has one
  std::string value;  // empty if the line was only reached
};

constexpr u64 kDefaultStepLimit = 200'000'000;

struct Settings {
  u64 step_limit = kDefaultStepLimit;  // for each wave
  u32 threads = 1;
  // Operations outside of their domain, such as sqrt(-1), give the usual result and no report.
  bool allows_undefined_math = false;
  // Undefined values that leave the shader are marked, not reported; the first report ends the run.
  bool compares = false;
  bool reverses = false;  // the order of groups, waves and lanes, on which no result may depend
  std::optional<Triple> traced;  // a global invocation, a pixel or a vertex
  bool ignores_reports = false;  // a comparing run goes on past them
  SettingSpeller flag_for = unnamed_setting;
};

struct Outcome {
  bool has_fault() const;

  std::vector<Report> reports;
  std::string printed;
  std::vector<TraceEvent> trace;
  bool trace_is_cut = false;
  bool has_undefined_math = false;  // some operation was outside of its domain
  u64 lost_stores = 0;              // a checksum of the values that were stored out of bounds
  u64 steps = 0, longest_wave = 0;
  std::vector<bool> reached;                // by site of the last stage
  std::vector<std::vector<u32>> undefined;  // by resource and byte; empty if none is
};

// A compute shader; or a vertex shader, a fragment shader or both, in that order.
class Pipeline {
 public:
  // Throws Refusal.
  Pipeline(std::span<const Stage> stages, const Specializations& specializations, u32 wave_size,
           Extras extras = {});

  // The job's own specializations and wave size are not looked at. Throws Refusal.
  Outcome run(Job& job, const Settings& settings) const;

  const Program& last() const { return programs_.back(); }

 private:
  std::deque<Specialized> constants_;
  std::deque<Interface> interfaces_;
  std::vector<Program> programs_;
};

}  // namespace shale::exec
