#pragma once

#include <memory>

#include "compare/plan.h"
#include "compare/values.h"

namespace shale::compare {

constexpr u32 kUsualArrayElements = 16;

constexpr u32 kMostSide = 16384;  // of a picture or an image

// How large the things in a job are.
struct Sizes {
  u32 data_bytes = 0;  // of a runtime array
  // Images are as large as real ones, and the invocations lie anywhere in the whole.
  bool is_large = false;
  jobs::Triple picture{1920, 1080, 64};
  bool is_picture_given = false;
  std::optional<std::array<u32, 2>> window = {};  // the pixels that are run; with none, a few
  u32 array_elements = kUsualArrayElements;       // at most, of an array of resources
};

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
  jobs::Job job;
  std::vector<std::vector<const BlockView*>> views;  // by resource; none for texels
  std::vector<Parameter> parameters;
  std::vector<std::shared_ptr<BlockView>> referenced_views;
  Sizes sizes = {};
};

Trial generate(const std::shared_ptr<const Plan>& plan, ValueSource& values, const Style& style,
               const Sizes& sizes);

// Changes a few parameters, the contents of a resource, or the size or the place of the job.
void mutate(Trial& trial, ValueSource& values);

// Gives `trial` the parameters of `other`, where the two have the same.
void inherit(Trial& trial, const Trial& other);

}  // namespace shale::compare
