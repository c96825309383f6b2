// Makes the reflection of a module from its IR.
#pragma once

#include <string>

#include "ir/module.h"
#include "reflect/reflection.h"
#include "spirv/written_ids.h"

namespace shale::reflect {

// Thrown for an interface that reflection cannot describe.
struct CannotDescribe {
  std::string reason;
};

// Describes `module` after the writer has written it and filled `ids`. Exactly the variables and
// constants that were written are listed. Throws CannotDescribe.
Reflection describe(const ir::Module& module, const spirv::WrittenIds& ids, u32 spirv_minor,
                    spv::SourceLanguage language);

}  // namespace shale::reflect
