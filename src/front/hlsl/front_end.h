// The HLSL front end, in two steps. `check_shader` parses and checks a whole text, and
// `lower_shader` makes the IR of some of its entry points.
//
// The IR says what the shader means and leaves its interface to the target: resources have
// registers but no bindings, stage variables have semantics but no locations, and buffers have no
// offsets. Those facts are in the module's ir::Interface.
#pragma once

#include <memory>

#include "front/hlsl/parse/dialect.h"
#include "ir/module.h"

namespace shale::hlsl {

// The result of `check_shader`. It is immutable, and refers to the source, the Interner and the
// module, which must outlive it.
struct CheckedSource;

// Returns null after an error. The shader's types and constants go into `module`, which must be
// empty. Each of `choices` is a set of entry points that can be lowered later. The choices are
// needed this early because a template's body is checked only if an entry point reaches it.
std::shared_ptr<const CheckedSource> check_shader(const pp::Output& source, const Options& options,
                                                  List<EntryChoice> choices, Interner& names,
                                                  Diagnostics& diagnostics, ir::Module& module);

// Lowers the entry points of `choices[choice]`, and throws CompileStopped on an error. The language
// settings in `options` must be those that were given to `check_shader`.
//
// If the source is lowered only once, `module` is the one that was given to `check_shader`.
// Otherwise each lowering needs its own `copy_for_lowering` of that module, and the lowerings may
// run on different threads.
void lower_shader(const CheckedSource& checked, size_t choice, const Options& options,
                  Diagnostics& diagnostics, ir::Module& module);

// The copy refers to `checked_module`, which must outlive it.
ir::Module copy_for_lowering(const ir::Module& checked_module);

}  // namespace shale::hlsl
