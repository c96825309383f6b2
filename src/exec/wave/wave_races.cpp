// Two accesses to shared memory race if they are by different invocations, one changes it, they
// are not both atomic, and no barrier lies between them. Running in lockstep orders nothing.
#include "base/text.h"
#include "exec/wave/wave.h"

namespace shale::exec {

bool Wave::is_ordered(const Access& earlier, u32 invocation) const {
  return earlier.time < group_->last_barrier || earlier.invocation == invocation ||
         (earlier.time < last_barrier_ && wave_of(earlier.invocation) == number_);
}

void Wave::report_race(u32 offset, u32 lane, bool writes, const Access& earlier, const char* verb) {
  const auto variable = std::ranges::find_if(
      program_.shared, [&](const auto& each) { return offset - each.offset < each.size; });
  const std::string_view name =
      variable != program_.shared.end() ? program_.sites[variable->site].name : "";
  report(
      Fault::Race, lane,
      [&] {
        return formatted(
            "a race on shared memory: this {} {}, which another invocation {} with no barrier "
            "between",
            writes ? "writes" : "reads", name.empty() ? "a value" : formatted("'{}'", name), verb);
      },
      Report::Note{program_.sites[earlier.site].loc,
                   formatted("local invocation {} {} it here", earlier.invocation, verb)});
}

void Wave::check_race(Memory& memory, u32 entry, u32 lane, bool writes, bool is_atomic,
                      bool changes) {
  Memory::History& history = memory.history[entry];
  const Access ours{group_->clock, site_, static_cast<u16>(number_ * size_ + lane), is_atomic};
  const auto check = [&](const Access& earlier, const char* verb) {
    if (is_ordered(earlier, ours.invocation) || (earlier.is_atomic && is_atomic)) return;
    report_race(entry << memory.shift, lane, writes, earlier, verb);
  };
  if (!writes || changes) check(history.write, "wrote");
  if (writes) {
    if (changes) {
      for (const Access& read : history.reads) check(read, "read");
    }
    if (changes || is_ordered(history.write, ours.invocation)) history.write = ours;
    return;
  }
  // Two readers are enough if they are of different waves wherever there are such.
  auto& [first, second] = history.reads;
  if (first.time < group_->last_barrier || first.invocation == ours.invocation) {
    first = ours;
  } else if (second.time < group_->last_barrier ||
             wave_of(second.invocation) == wave_of(first.invocation)) {
    second = ours;
  }
}

}  // namespace shale::exec
