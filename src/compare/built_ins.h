#pragma once

#include "compare/inputs.h"

// Chooses the values of built-in inputs. A run has only a few invocations, so it represents a small
// part of a real dispatch, draw or framebuffer.
namespace shale::compare {

// Whether generated jobs supply this built-in input as a vertex attribute.
bool is_given_by_attribute(jobs::Slot slot);

// Places the trial within the full dispatch or draw: at the origin, or anywhere if
// `is_far_from_origin`. Also fills the attributes that supply built-in inputs.
void choose_position(Trial& trial, ValueSource& values, bool is_far_from_origin);

}  // namespace shale::compare
