// Refuses flags that are each valid, but that contradict each other or cannot act on the inputs.
// Each function throws UsageError.
#pragma once

#include <string_view>

#include "options/invocation.h"

namespace shale::options {

// Checks the flags for HLSL against each other.
void check_hlsl_flags(const driver::Request& request);

// Checks that the flags suit an input in `language`.
void check_language(driver::Language language, const driver::Request& request,
                    std::string_view flag_refused_for_glsl);
void check_language(const Invocation& invocation, const Input& input);

// Checks that -mfmt has a binary module to format.
void check_word_format(const Invocation& invocation);

// Checks the whole command line of `compile`, `check`, `reflect` or a drop-in.
void check_compile_command(const Invocation& invocation);

}  // namespace shale::options
