// GLSL's built-in variables, blocks and constants. None is declared until the shader uses it.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"
#include "front/glsl/check/symbol_table.h"

namespace shale::glsl {

// Marks a built-in that SPIR-V lacks, such as gl_FragColor. It becomes an ordinary input or output.
constexpr spv::BuiltIn kNoBuiltIn{~u32{0} >> 1};

struct BuiltInVariable {
  // The built-in block that the variable is a member of: gl_PerVertex, or gl_MeshPerPrimitiveEXT.
  enum class Home : u8 { None, Vertex, Primitive };
  static constexpr u8 kUnsized = 0xFF;

  std::string_view name;
  spv::BuiltIn built_in;
  TypeId type;
  Storage storage;
  Availability availability;
  u8 length = 0;  // of an array; 0 for any other type
  u16 flags = 0;  // from the namespace `qualifier`
  Home home = Home::None;
  View view = View::Plain;
};

// The built-in variable of this name in the current stage, or null.
const BuiltInVariable* find_built_in_variable(const Environment& env, std::string_view name);
// Tells whether the shader's version or extensions have the variable, and reports an error if not.
bool require_built_in(const Environment& env, const BuiltInVariable& variable, Loc loc);
// The BuiltIn that the variable is decorated with, or kNoBuiltIn. A variable also gets kNoBuiltIn
// if GLSL output must keep its name, as for gl_ViewID_OVR.
spv::BuiltIn spirv_name_of(const Environment& env, const BuiltInVariable& variable);
TypeId type_of_built_in(TypeTable& types, const BuiltInVariable& variable);
void suggest_built_in_variables(SpellingSuggestion& suggestion);

// Declares the built-in variable, block or constant `name`. Gives null if there is no such
// built-in.
Symbol* declare_built_in(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                         Name name, Loc loc);

// The instance name that a redeclaration of a built-in block must have, which may be empty. Gives
// nullopt if the stage has no such block.
std::optional<std::string_view> built_in_instance_name(const Environment& env,
                                                       std::string_view block, Storage storage);

// The vendors' variables, in vendor_built_ins.cpp.
std::span<const BuiltInVariable> vendor_variables();
// Declares the vendor's SPIR-V extension if the shader uses the vendor's name for a feature that
// Khronos has since adopted.
void request_vendor_extensions(TypeTable& types, const ShaderInterface& shader);

// The variables that only OpenGL has, in opengl_built_ins.cpp.
std::span<const BuiltInVariable> opengl_variables();
// Adds a uniform such as gl_ModelViewMatrix. Gives null if `name` is not one.
Variable* declare_built_in_uniform(TypeTable& types, SymbolTable& symbols, ShaderInterface& shader,
                                   std::string_view name, Loc loc);
// Declares a struct such as gl_LightSourceParameters. Gives false if `name` is not one.
bool declare_built_in_type(TypeTable& types, SymbolTable& symbols, std::string_view name);
// Whether this is gl_FragData or gl_LastFragData, whose size is the number of draw buffers.
bool is_colour_array(const Variable& variable);
u32 draw_buffer_count(const Environment& env);
// Checks the sizes of the colour arrays and gl_TexCoord, and that the shader writes only one kind
// of colour output.
void check_opengl_outputs(const TypeTable& types, const ShaderInterface& shader);

// The one built-in constant that a shader may redeclare with another value.
constexpr std::string_view kEnableMicromapName = "gl_EnableOpacityMicromapEXT";

// The value of a built-in constant, or no value if `name` is not one. In builtin_constants.cpp.
ir::Value built_in_constant(TypeTable& types, ShaderInterface& shader, std::string_view name,
                            Loc loc);

}  // namespace shale::glsl
