// Describes HLSL's types in the module's interface, where targets and reflection can read them.
#pragma once

#include "base/hash.h"
#include "front/hlsl/check/expr_factory.h"
#include "ir/interface.h"

namespace shale::hlsl {

// Whether the matrix is stored row by row, according to its own modifier or else the options.
bool is_row_major(const Options& options, const Type* matrix);

// The types that have been described so far.
class SourceTypes {
 public:
  // Adds `type` and its parts to the interface, unless they are there already. Fails at `loc` for a
  // type that has no size in memory.
  ir::SourceTypeId describe(ExprFactory& exprs, const Type* type, Loc loc);

 private:
  ir::SourceType make(ExprFactory& exprs, const Type* type, Loc loc);
  std::vector<ir::SourceMember> members_of(ExprFactory& exprs, const Record& record);

  FlatMap<ir::SourceTypeId> known_;  // by Type::id
};

}  // namespace shale::hlsl
