#pragma once

#include <string_view>

#include "base/integers.h"

namespace shale {

// The kind of a diagnostic. Tools match on its name, which stays when the wording changes. A
// warning that has a -W name is identified by that name instead.
enum class DiagnosticId : u8 {
  Semantic,  // breaks a rule of the language, and no more specific id fits
  Preprocessor,
  MissingInclude,
  Syntax,
  Undeclared,
  Redefinition,
  TypeMismatch,
  NoMatchingCall,
  NeedsExtension,  // needs an extension, or another version of the language
  EntryPoint,      // the entry point or its stage cannot be found
  Interface,       // bindings, locations, layouts and links between stages
  InvalidModule,   // the SPIR-V module is not valid
  Target,          // valid, but the target cannot express it
  Unsupported,     // may be valid, but shale does not implement it
  Limit,
  Usage,  // wrong flags, or a file that cannot be read or written
};

std::string_view name_of(DiagnosticId id);

}  // namespace shale
