// Lets a front end emit accesses to buffers before any target has chosen their offsets.
//
// The front end declares each buffer with `add_unplaced_buffer`. Pointers into it then have a
// placeholder for their layout. A target's legalization calls `place_buffers` with its rules,
// before any pass that looks at layouts.
#pragma once

#include "ir/interface.h"
#include "ir/layout.h"
#include "ir/module.h"
#include "source/diagnostics.h"

namespace shale::ir {

// Adds a placeholder layout for one buffer. Use it in the buffer's pointer type and in its
// BufferContents.
LayoutId add_unplaced_buffer(Module& module);

// The rule for each BufferContents::Usage.
struct BufferRules {
  LayoutRule constants, texture_buffers, storage;
};

// Gives every buffer its offsets, every pointer into a buffer its layout, and every stride
// placeholder its value. If a buffer cannot be laid out, it reports that and stops the compile.
void place_buffers(Module& module, BufferRules rules, Diagnostics& diagnostics);

}  // namespace shale::ir
