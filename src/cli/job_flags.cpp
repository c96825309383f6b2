#include "cli/job_flags.h"

#include <algorithm>
#include <bit>

#include "cli/data_syntax.h"

namespace shale::cli {

std::vector<std::string_view> JobFlags::names() {
  return {"--buffer",
          "--texture",
          "--sampler",
          "--set",
          "--entry",
          "--groups",
          "--size",
          "--wave-size",
          "--max-steps",
          "--format",
          "--allow-undefined-math"};
}

bool JobFlags::parse(FlagReader& flags) {
  const Choice<std::vector<Assignment>*> lists[] = {
      {"--buffer", &buffers}, {"--texture", &textures}, {"--sampler", &samplers}, {"--set", &sets}};
  for (const auto& [flag, list] : lists) {
    if (!flags.has_value(flag)) continue;
    const size_t equals = flags.value.find('=');
    if (equals == 0 || equals >= flags.value.size() - 1)
      throw UsageError{formatted("{} takes NAME=VALUE, not '{}'", flag, flags.value)};
    list->push_back(
        {std::string(flags.value.substr(0, equals)), std::string(flags.value.substr(equals + 1))});
    return true;
  }
  if (flags.has_value("--entry")) {
    entries.emplace_back(flags.value);
  } else if (flags.has_value("--groups")) {
    groups = parse_triple(flags.value, flags.flag, 0);
    if (std::ranges::max(*groups) > INT32_MAX ||
        1.0 * (*groups)[0] * (*groups)[1] * (*groups)[2] > 0x1p48)
      throw UsageError{"--groups asks for more work groups than can be run"};
  } else if (flags.has_value("--size")) {
    constexpr u32 kMostSide = 16384;
    size = parse_triple(flags.value, flags.flag);
    if (std::ranges::max(*size) > kMostSide || (*size)[2] != 1)
      throw UsageError{
          formatted("--size takes a width and a height of up to {}, such as 512x512", kMostSide)};
  } else if (flags.has_value("--wave-size")) {
    wave_size = whole_number<u32>(flags.value).value_or(0);
    if (!std::has_single_bit(*wave_size) || *wave_size < exec::kLeastWaveSize ||
        *wave_size > exec::kMostWaveSize)
      throw UsageError{
          formatted("--wave-size takes 4, 8, 16, 32, 64 or 128, not '{}'", flags.value)};
  } else if (flags.has_value("--max-steps")) {
    step_limit = number_value<u64>(flags, 1);
  } else if (flags.has_value("--format")) {
    json = choose<bool>(flags.flag, flags.value, {{"text", false}, {"json", true}});
  } else {
    return flags.set("--allow-undefined-math", allows_undefined_math, true);
  }
  return true;
}

void take_specializations(JobFlags& flags, std::span<const exec::Stage> stages,
                          exec::Specializations& specializations) {
  std::erase_if(flags.sets, [&](const Assignment& set) {
    bool is_taken = false;
    for (const exec::Stage& stage : stages) {
      for (const exec::SpecConstant& constant : exec::spec_constants_of(*stage.module)) {
        if (constant.name != set.name && std::to_string(constant.id) != set.name) continue;
        specializations[constant.id] = parse_value(set.value, constant.scalar);
        is_taken = true;
      }
    }
    return is_taken;
  });
}

}  // namespace shale::cli
