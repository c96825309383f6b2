#include "cli/job_flags.h"

#include <algorithm>
#include <string>

#include "cli/data_syntax.h"

namespace shale::cli {

void take_specializations(JobFlags& flags, std::span<const exec::Stage> stages,
                          jobs::Specializations& specializations) {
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
