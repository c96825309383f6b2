#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "compare/plan.h"
#include "compare/values.h"

// Generates and mutates the jobs that `diff` tries.
namespace shale::compare {

constexpr u32 kUsualArrayElements = 16;

constexpr u32 kMostSide = 16384;  // of a picture or an image

// The sizes of a job's buffers and images, and of the picture (the full framebuffer).
struct Sizes {
  u32 data_bytes = 0;  // of a runtime array
  // If set, images have realistic sizes, and the invocations may lie anywhere in the dispatch or
  // the picture.
  bool is_large = false;
  jobs::Triple picture{1920, 1080, 64};
  bool is_picture_given = false;
  // The size of the part of the picture that is run. By default it is a few pixels.
  std::optional<std::array<u32, 2>> window = {};
  u32 array_elements = kUsualArrayElements;  // the most elements of a resource array
};

// One generated job, with what is needed to mutate it.
struct Trial {
  // A single input, such as a uniform, as opposed to bulk data such as texels.
  struct Parameter {
    u32 resource;
    u32 offset;
    Scalar scalar;
  };

  std::shared_ptr<const Plan> plan;
  Style style{};
  jobs::Job job;
  std::vector<std::vector<const BlockView*>> views;  // for each resource, the blocks that view it
  std::vector<Parameter> parameters;
  std::vector<std::shared_ptr<BlockView>> referenced_views;
  Sizes sizes = {};
};

Trial generate(const std::shared_ptr<const Plan>& plan, ValueSource& values, const Style& style,
               const Sizes& sizes);

// Changes a few parameters, the contents of a resource, or the size or position of the dispatch.
void mutate(Trial& trial, ValueSource& values);

// Copies the position and the parameters of `other` to `trial`, as far as their layouts agree.
void inherit(Trial& trial, const Trial& other);

}  // namespace shale::compare
