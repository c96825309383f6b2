#pragma once

#include <deque>
#include <vector>

#include "front/common/call_graph.h"
#include "front/hlsl/check/symbols.h"
#include "front/hlsl/interface/shader_interface.h"

namespace shale::hlsl {

// The assignment that gives a global variable its first value when the shader starts.
struct StaticInitializer {
  tree::Variable* variable;
  TypedExpr assignment;
};

// Everything that checking an HLSL text produces.
struct CheckedShader {
  CheckedShader(const Interner& interner, ir::Module& module)
      : names(interner), types(module, arena) {}

  const Interner& names;
  Arena arena;  // of the nodes, types, scopes and functions
  Types types;
  std::deque<Template> templates;    // which the types of their instances refer to
  std::vector<Function*> functions;  // in the order of their first declarations
  std::vector<StaticInitializer> statics;
  Function initializer;
  ShaderInterface interface;
  front::CallGraph calls;
  std::vector<tree::Expr*> calls_with_places;  // the calls with an object or an output argument
};

}  // namespace shale::hlsl
