#pragma once

#include <deque>
#include <vector>

#include "front/common/call_graph.h"
#include "front/hlsl/check/symbols.h"
#include "front/hlsl/interface/shader_interface.h"

namespace shale::hlsl {

// The assignment that initializes a global variable when the shader starts.
struct StaticInitializer {
  tree::Variable* variable;
  TypedExpr assignment;
};

// Everything that checking an HLSL text produces. It has no pointer to the tokens, the parser or
// the checker. Once checking ends it is only read, so several threads may lower from it at once.
// Its IR types and constants belong to `module`, and its names to the Interner.
struct CheckedShader {
  CheckedShader(const Interner& interner, ir::Module& module)
      : names(interner), types(module, arena) {}

  const Interner& names;
  Arena arena;  // holds the nodes, types, scopes and functions
  Types types;
  std::deque<Template> templates;          // kept because types refer to them for their names
  std::vector<Function*> functions;        // in the order of their first declarations
  std::vector<StaticInitializer> statics;  // in the order in which they must run
  ShaderInterface interface;
  front::CallGraph calls;
  std::vector<tree::Expr*> calls_with_places;  // the calls with an object or an output argument
};

}  // namespace shale::hlsl
