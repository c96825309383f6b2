#include "exec/wave/shared_memory.h"

#include <algorithm>
#include <bit>
#include <string_view>

#include "base/text.h"

namespace shale::exec {

SharedMemory::SharedMemory(const Program& program, u32 wave_count)
    : program_(program),
      wave_shift_(std::countr_zero(program.constants->wave_size())),
      bytes_(program.shared_size),
      last_wave_barriers_(wave_count) {
  memory_.bytes = &bytes_;
  // Without an explicit layout, every scalar starts a word of its own.
  memory_.shift = program.shared_has_layout ? 0 : 2;
  memory_.origins.resize(program.shared_size >> memory_.shift);
  history_.resize(memory_.origins.size());
}

void SharedMemory::reset() {
  std::ranges::fill(bytes_, 0);
  for (const Program::SharedVariable& variable : program_.shared)
    std::fill_n(memory_.origins.begin() + (variable.offset >> memory_.shift),
                variable.size >> memory_.shift,
                variable.is_zeroed ? 0 : origin_at(variable.site, Cause::Unset));
  pass_group_barrier();
}

SharedMemory::Stamp SharedMemory::stamp_of(Access access, u32 site) const {
  return {clock_, site, static_cast<u16>(access.wave << wave_shift_ | access.lane),
          access.is_atomic};
}

bool SharedMemory::is_ordered(const Stamp& earlier, const Stamp& later) const {
  return earlier.time < last_group_barrier_ || earlier.invocation == later.invocation ||
         (wave_of(earlier) == wave_of(later) && earlier.time < last_wave_barriers_[wave_of(later)]);
}

bool SharedMemory::races(const Stamp& earlier, const Stamp& later) const {
  return !is_ordered(earlier, later) && !(earlier.is_atomic && later.is_atomic);
}

void SharedMemory::record_read(u32 entry, Access access, FaultReporter& reporter) {
  History& history = history_[entry];
  const Stamp now = stamp_of(access, reporter.site());
  if (races(history.write, now))
    report_race(entry, access.lane, "reads", history.write, "wrote", reporter);
  // Only two reads are remembered, from different waves if several waves have read. That is enough
  // to detect a race with any later write.
  auto& [first, second] = history.reads;
  if (first.time < last_group_barrier_ || first.invocation == now.invocation) {
    first = now;
  } else if (second.time < last_group_barrier_ || wave_of(second) == wave_of(first)) {
    second = now;
  }
}

void SharedMemory::record_write(u32 entry, Access access, bool changes, FaultReporter& reporter) {
  History& history = history_[entry];
  const Stamp now = stamp_of(access, reporter.site());
  if (changes) {
    if (races(history.write, now))
      report_race(entry, access.lane, "writes", history.write, "wrote", reporter);
    for (const Stamp& read : history.reads) {
      if (races(read, now)) report_race(entry, access.lane, "writes", read, "read", reporter);
    }
  }
  if (changes || is_ordered(history.write, now)) history.write = now;
}

void SharedMemory::report_race(u32 entry, u32 lane, const char* verb, const Stamp& earlier,
                               const char* earlier_verb, FaultReporter& reporter) const {
  const u32 offset = entry << memory_.shift;
  const auto variable = std::ranges::find_if(
      program_.shared, [&](const auto& each) { return offset - each.offset < each.size; });
  const std::string_view name =
      variable != program_.shared.end() ? program_.sites[variable->site].name : "";
  const auto message = [&] {
    return formatted(
        "a race on shared memory: this {} {}, which another invocation {} with no barrier between",
        verb, name.empty() ? "a value" : formatted("'{}'", name), earlier_verb);
  };
  reporter.report(Fault::Race, lane, message,
                  {Report::Note{program_.sites[earlier.site].loc,
                                formatted("local invocation {} {} it here", earlier.invocation,
                                          earlier_verb)}});
}

}  // namespace shale::exec
