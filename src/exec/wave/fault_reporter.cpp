#include "exec/wave/fault_reporter.h"

#include <utility>

#include "base/text.h"

namespace shale::exec {
namespace {

std::string_view operation_name(Op op) {
  const std::string_view name = grammar_of(op).name();
  return name.starts_with("Glsl") ? name.substr(4) : name;
}

}  // namespace

FaultReporter::FaultReporter(const Run& run, u32 stage, ThreadResults& results,
                             const ControlFlow& flow, std::span<const Triple> positions)
    : run_(run),
      stage_(stage),
      program_(run.programs[stage]),
      results_(results),
      flow_(flow),
      positions_(positions) {}

Origin FaultReporter::outside_domain(Op op) {
  // Round may round a value that ends in .5 either way. Both results are valid, so neither is
  // reported.
  if (op == Op::GlslRound || run_.settings.allows_undefined_math) return 0;
  results_.has_undefined_math = true;
  return undefined_here(Cause::OutsideDomain);
}

void FaultReporter::add(u32 site, Fault fault, u32 lane,
                        const std::function<std::string()>& message, ReportDetails details) {
  // The key is the location, because inlining gives one place in the source many sites.
  const Loc loc = program_.sites[site].loc;
  const u64 key = pair_key(loc != Loc::None ? raw(loc) : ~site, raw(fault));
  if (std::exchange(results_.reported[key], true)) return;
  const Report made{fault,
                    stage_,
                    loc,
                    formatted("{} ({})", message(), describe_lane(lane)),
                    std::move(details.note),
                    details.needed_bytes,
                    details.needed_elements};
  results_.reports.push_back({results_.unit, {key, made}});
  if (run_.settings.compares && !run_.settings.ignores_reports && !made.is_warning())
    throw RunStopped{};
}

void FaultReporter::report(Fault fault, u32 lane, const std::function<std::string()>& message,
                           ReportDetails details) {
  if (!flow_.helpers().has(lane)) add(site_, fault, lane, message, std::move(details));
}

void FaultReporter::stop(Fault fault, u32 lane, const std::string& message,
                         std::optional<Report::Note> note) {
  add(site_, fault, lane, [&] { return message; }, {std::move(note)});
  throw RunStopped{};
}

void FaultReporter::refuse(std::string message) const {
  throw Refusal{std::move(message), program_.sites[site_].loc, stage_};
}

void FaultReporter::check_defined(Origin origin, u32 lane, std::string_view use,
                                  std::string_view name) {
  // A read out of bounds was reported when it happened.
  if (origin == 0 || cause_of(origin) == Cause::OutOfBounds || flow_.helpers().has(lane)) return;
  // Outputs are checked when the shader has ended. There is no source location for that, so the
  // report points at where the undefined value was produced.
  const bool has_ended = site_ == 0;
  const Loc birth = program_.sites[site_of(origin)].loc;
  Report::Note note{
      has_ended ? Loc::None : birth,
      formatted("{}: {}", birth != Loc::None ? "it was born here" : "where it was born",
                describe_cause(origin))};
  const auto message = [&] {
    return name.empty() ? formatted("an undefined value {}", use)
                        : formatted("an undefined value {} '{}'", use, name);
  };
  add(has_ended ? site_of(origin) : site_, Fault::UndefinedValue, lane, message, {std::move(note)});
}

std::string FaultReporter::describe_cause(Origin origin) const {
  const Site& site = program_.sites[site_of(origin)];
  const std::string name = site.name.empty() ? "a variable" : formatted("'{}'", site.name);
  switch (cause_of(origin)) {
    case Cause::Unset:
      if (site.op == Op::SpecConstantOp)
        return "an operation on specialization constants is outside of its domain";
      return site.op == Op::Undef ? "OpUndef, or a value that was never given"
                                  : formatted("{} has not been given a value", name);
    case Cause::OutsideDomain:
      return formatted("{} is undefined for these operands; {} takes the usual result",
                       operation_name(site.op),
                       run_.settings.flag_for(Setting::AllowUndefinedMath));
    case Cause::OutOfBounds: return "a read out of bounds";
    case Cause::OutsideImage: return "the texel or the level is out of bounds of the image";
    case Cause::InactiveLane:
      return formatted("{} reads a lane that is not active", operation_name(site.op));
    case Cause::MissingNeighbour:
      return "a derivative needs the neighbouring invocations, and they did not all come here";
    default: return formatted("the vertex shader leaves {} undefined", name);
  }
}

std::string FaultReporter::describe_lane(u32 lane) const {
  const auto [x, y, z] = positions_[lane];
  const Triple first = run_.job.first;
  switch (program_.interface->model) {
    case spv::ExecutionModel::Vertex: return formatted("lane {}, vertex {}", lane, x);
    case spv::ExecutionModel::Fragment:
      return formatted("lane {}, pixel ({}, {})", lane, first[0] + x, first[1] + y);
    default: return formatted("lane {}, invocation ({}, {}, {})", lane, x, y, z);
  }
}

}  // namespace shale::exec
