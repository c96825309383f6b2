#pragma once

#include "exec/executor.h"
#include "options/flag_reader.h"

namespace shale::cli {

struct Assignment {
  std::string name, value;
};

// The flags that `run` and `diff` share.
struct JobFlags {
  bool parse(FlagReader& flags);
  static std::vector<std::string_view> names();

  std::vector<Assignment> buffers, textures, samplers, sets;
  std::vector<std::string> entries;
  std::optional<exec::Triple> groups, size;
  std::optional<u32> wave_size;
  std::optional<u64> step_limit;
  bool allows_undefined_math = false;
  bool json = false;
};

template <class Number>
Number number_value(const FlagReader& flags, Number least = 0) {
  const std::optional<Number> number = whole_number<Number>(flags.value);
  if (!number || *number < least)
    throw UsageError{
        formatted("{} takes a whole number from {} up, not '{}'", flags.flag, least, flags.value)};
  return *number;
}

// These throw UsageError.

// Moves the `--set` flags that name specialization constants into the job.
void take_specializations(JobFlags& flags, std::span<const exec::Stage> stages,
                          exec::Specializations& specializations);

// Binds what the flags give, in place of what the job has there.
void apply_resources(const JobFlags& flags, std::span<const exec::Stage> stages, exec::Job& job);

}  // namespace shale::cli
