#pragma once

#include <string_view>

#include "base/integers.h"

namespace shale {

// The kind of a diagnostic. Tools match on its name, which stays when the wording changes. A
// warning that flags can select goes by its own name instead.
enum class DiagnosticId : u8 {
  Semantic,  // breaks a rule of the language, and is of no narrower kind
  Preprocessor,
  MissingInclude,
  Syntax,
  Undeclared,
  Redefinition,
  TypeMismatch,
  NoMatchingCall,
  NeedsExtension,  // or another version of the language
  EntryPoint,      // the entry point or its stage cannot be found
  Interface,       // bindings, locations, layouts and links between stages
  InvalidModule,   // of SPIR-V
  Target,          // valid, but the target cannot express it
  Unsupported,     // may be valid, but shale lacks it
  Limit,
  Usage,  // wrong flags, or a file that cannot be read or written
};

std::string_view name_of(DiagnosticId id);

}  // namespace shale
