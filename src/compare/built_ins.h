#pragma once

#include "compare/inputs.h"

// Chooses the values of built-in inputs. A run has only a few invocations, so it stands for a small
// part of a real dispatch, draw or picture.
namespace shale::compare {

// Whether generated jobs supply this built-in input as a vertex attribute.
bool is_given_by_attribute(jobs::Slot slot);

// Chooses which part of the whole the trial is: the very start, or with `is_far_from_origin` any
// part. It also fills the attributes of the built-in inputs.
void choose_position(Trial& trial, ValueSource& values, bool is_far_from_origin);

}  // namespace shale::compare
