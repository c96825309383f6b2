#pragma once

#include <memory>

#include "diff/plan.h"
#include "diff/values.h"

namespace shale::diff {

// One generated job, with what is needed to change it a little.
struct Trial {
  // A scalar that is not bulk data.
  struct Parameter {
    u32 resource;
    u32 offset;
    Scalar scalar;
  };

  std::shared_ptr<const Plan> plan;
  Style style{};
  exec::Job job;
  std::vector<std::vector<const View*>> views;  // by resource; none for texels
  std::vector<Parameter> parameters;
  std::vector<std::shared_ptr<View>> referenced_views;
};

// `data_bytes` is the size of a runtime array.
Trial generate(const std::shared_ptr<const Plan>& plan, ValueSource& values, const Style& style,
               u32 data_bytes);

// Changes a few parameters, the contents of a resource, or the size of the job.
void mutate(Trial& trial, ValueSource& values);

// Gives `trial` the parameters of `other`, where the two have the same.
void inherit(Trial& trial, const Trial& other);

}  // namespace shale::diff
