// The GLSL front end. `check` turns tokens into a typed tree, and `lower` turns the tree into IR:
//
//   const auto shader = glsl::check(tokens, dialect, options, names, diagnostics, module);
//   if (shader && shader->main != nullptr) glsl::lower(*shader, diagnostics, module);
//
// After `lower`, resources have only the set and binding that the source states, in
// `module.interface`. legalize/vulkan/glsl_bindings.h assigns the rest.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/arena.h"
#include "front/glsl/check/symbols.h"
#include "front/glsl/dialect.h"
#include "front/lower/lower.h"
#include "ir/module.h"

namespace shale::glsl {

// SPIR-V has no samplers in structs, so a uniform struct that holds one is split into a variable
// for each leaf. A UniformPart is a node in the tree of its members. Arrays have no nodes:
// `lights[i].shadow_map` becomes `lights.shadow_map[i]`.
struct UniformPart {
  ir::Value variable;         // of a leaf
  ir::Value member;           // the leaf's member index, if `variable` is a block
  u32 first_element = 0;      // of an atomic counter, in the buffer that it shares with others
  bool is_flattened = false;  // the arrays around the leaf have become a single array
  std::vector<UniformPart> members;
};

struct SplitUniform {
  ir::Value whole;  // the variable that lowered code refers to
  UniformPart parts;
};

// The parts of the shader's text that GLSL output copies.
struct SourceDeclarations {
  std::vector<std::string> directives;      // the #extension and #pragma lines
  std::string declarations;                 // the interface's declarations, as written
  std::vector<std::string> declared_names;  // the global names in `declarations`
  bool mentions_highp = false;
};

// How a resource relates to the stages that were linked before this one.
struct ResourceLink {
  std::optional<u32> earlier_binding;  // of the resource with the same name and type
  // If no earlier stage has a resource of this name, the index of the new entry in
  // `Linkage::resources`. The caller must store the assigned binding in that entry.
  std::optional<u32> new_entry;
};

struct CheckedResource {
  const Variable* variable;
  ResourceLink link;
};

// All that the checker found. Its types, constants and variables are in the module that `check`
// filled, and its names point into the interner.
struct CheckedShader {
  Arena arena;                     // holds the tree
  const Function* main = nullptr;  // null for Target::Nothing, which leaves the rest unset too
  const tree::Stmt* initializers = nullptr;  // run before main
  ir::EntryPoint entry;
  std::vector<const Variable*> globals;
  std::vector<CheckedResource> resources;  // in the order of `module.interface->resources`
  StructFields fields;
  std::vector<SplitUniform> split_uniforms;
  lower::Options lowering;
  // The shader follows OpenGL's rules, or has loose uniforms or atomic counters. Each kind of
  // resource then counts its bindings from 0.
  bool is_written_for_opengl = false;
  bool has_descriptor_sets = false;        // the rules or the target are Vulkan's
  std::shared_ptr<const Linkage> linkage;  // the options' linkage with this stage added
  SourceDeclarations source;               // only if the target is GLSL for OpenGL
};

// Parses and checks a preprocessed shader, and adds its types, constants and global variables to
// `module`. Gives null if it reported an error.
std::unique_ptr<const CheckedShader> check(const pp::Output& source, const Dialect& dialect,
                                           const Options& options, Interner& names,
                                           Diagnostics& diagnostics, ir::Module& module);

// Adds the functions, the entry point and the list of resources to the module that `check` filled,
// or to a copy of it.
void lower(const CheckedShader& shader, Diagnostics& diagnostics, ir::Module& module);

// Redirects each access to a split uniform to the variable of its leaf. Calls that take opaque
// types must have been inlined, so that every access shows its whole path.
void rewrite_split_uniform_accesses(ir::Module& module, std::span<const SplitUniform> uniforms);

}  // namespace shale::glsl
