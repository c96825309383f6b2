#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "exec/run_state.h"
#include "exec/wave/control_flow.h"
#include "exec/wave/undefined.h"

// Reports of undefined behaviour, each with its place in the source and its lane.
namespace shale::exec {

// The optional fields of a `Report`.
struct ReportDetails {
  std::optional<Report::Note> note = {};
  u64 needed_bytes = 0;
  u32 needed_elements = 0;
};

// Reports the faults of one wave, at the site that the wave is running. A fault is reported once
// for each place in the source, and not at all in a helper invocation. When shaders are compared, a
// report throws RunStopped.
class FaultReporter {
 public:
  // `positions` has the global invocation id, the pixel or the vertex of each lane.
  FaultReporter(const Run& run, u32 stage, ThreadResults& results, const ControlFlow& flow,
                std::span<const Triple> positions);

  // Site 0 means that the shader has ended.
  void set_site(u32 site) { site_ = site; }
  u32 site() const { return site_; }

  // The origin for an undefined value that the current operation produces.
  Origin undefined_here(Cause cause) const { return origin_at(site_, cause); }
  // The origin for a result of `op` that has this status. It is 0 if the result counts as defined.
  Origin origin_for(eval::Status status, Op op) {
    return status == eval::Status::Defined ? 0 : outside_domain(op);
  }

  // `message` is called only if the report is new.
  void report(Fault fault, u32 lane, const std::function<std::string()>& message,
              ReportDetails details = {});
  // Reports a use of an undefined value, unless `origin` is 0. `use` completes the message "an
  // undefined value ...".
  void check_defined(Origin origin, u32 lane, std::string_view use, std::string_view name = {});
  // Reports a fault after which the run cannot go on, and throws RunStopped.
  [[noreturn]] void stop(Fault fault, u32 lane, const std::string& message,
                         std::optional<Report::Note> note = {});
  // Throws Refusal, for an operation that turns out not to be supported.
  [[noreturn]] void refuse(std::string message) const;

  // Such as "lane 3, pixel (7, 1)".
  std::string describe_lane(u32 lane) const;

 private:
  Origin outside_domain(Op op);
  void add(u32 site, Fault fault, u32 lane, const std::function<std::string()>& message,
           ReportDetails details);
  std::string describe_cause(Origin origin) const;

  const Run& run_;
  u32 stage_;
  const Program& program_;
  ThreadResults& results_;
  const ControlFlow& flow_;
  std::span<const Triple> positions_;
  u32 site_ = 0;
};

}  // namespace shale::exec
