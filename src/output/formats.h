// Formats the text outputs that derive from a compile's result: make rules, and modules as C
// source.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "options/invocation.h"

namespace shale::output {

// The path, escaped as the target of a make rule. Throws UsageError.
std::string escaped_for_make(std::string_view path);

// `target` is written as it is given, and the paths are escaped. Throws UsageError.
std::string make_rule(std::string_view target, std::string_view source,
                      std::span<const std::string> included_paths);

// Writes a module in one of the text formats. In glslang's format, `variable` names a C array; if
// it is empty, only the numbers are written.
std::string words_as_text(std::span<const u32> words, options::WordFormat format,
                          std::string_view variable);

// Writes a module as DXC's -Fh does.
std::string bytes_as_c_array(std::string_view bytes, std::string_view variable);

inline std::string_view bytes_of(std::span<const u32> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace shale::output
