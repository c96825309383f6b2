#pragma once

#include "compare/inputs.h"

// The values of built-in inputs. A run has only a few invocations, so it stands for a small part of
// a real dispatch, draw or picture.
namespace shale::compare {

// Whether a job gives this built-in input of a draw as an attribute.
bool is_given_by_attribute(jobs::Slot slot);

// Chooses where the trial lies in the whole: at its start, or else anywhere. Fills the attributes
// of the built-in inputs.
void choose_position(Trial& trial, ValueSource& values, bool is_far_from_origin);

}  // namespace shale::compare
