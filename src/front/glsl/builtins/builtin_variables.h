#pragma once

#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"
#include "front/glsl/check/symbol_table.h"

namespace shale::glsl {

// For one that SPIR-V lacks, and that becomes an ordinary input or output.
constexpr spv::BuiltIn kNoBuiltIn{~u32{0} >> 1};

struct BuiltInVariable {
  // The built-in block that it is a member of.
  enum class Home : u8 { None, Vertex, Primitive };
  static constexpr u8 kUnsized = 0xFF;

  std::string_view name;
  spv::BuiltIn built_in;
  TypeId type;
  Storage storage;
  Availability availability;
  u8 length = 0;  // 0 if it is no array
  u16 flags = 0;  // qualifier::
  Home home = Home::None;
  View view = View::Plain;
};

// The one of this name for the stage at hand, or null.
const BuiltInVariable* find_built_in_variable(const Environment& env, std::string_view name);
bool require_built_in(const Environment& env, const BuiltInVariable& variable, Loc loc);
// kNoBuiltIn too for one that source output finds by its name.
spv::BuiltIn spirv_name_of(const Environment& env, const BuiltInVariable& variable);
TypeId type_of_built_in(TypeTable& types, const BuiltInVariable& variable);
void suggest_built_in_variables(SpellingSuggestion& suggestion);

// Built-in variables, blocks and constants come into being on first use. Null if `name` is none.
Symbol* declare_built_in(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                         Name name, Loc loc);

// What a built-in block must be called where it is declared again; none if the stage lacks it.
std::optional<std::string_view> built_in_instance_name(const Environment& env,
                                                       std::string_view block, Storage storage);

// vendor_built_ins.cpp
std::span<const BuiltInVariable> vendor_variables();
// Where the shader uses a vendor's name for what Khronos has since adopted, asks for the vendor's
// SPIR-V extension.
void request_vendor_extensions(TypeTable& types, const ShaderInterface& shader);

// opengl_built_ins.cpp
std::span<const BuiltInVariable> opengl_variables();
// Such as gl_ModelViewMatrix. Null if `name` is none.
Variable* declare_built_in_uniform(TypeTable& types, SymbolTable& symbols, ShaderInterface& shader,
                                   std::string_view name, Loc loc);
// Such as gl_LightSourceParameters. Tells whether `name` is one.
bool declare_built_in_type(TypeTable& types, SymbolTable& symbols, std::string_view name);
// gl_FragData and its like, whose size is the number of draw buffers.
bool is_colour_array(const Variable& variable);
u32 draw_buffer_count(const Environment& env);
// The rules on them that need the whole shader.
void check_opengl_outputs(const TypeTable& types, const ShaderInterface& shader);

// A constant that a shader may give another value.
constexpr std::string_view kMicromapSwitch = "gl_EnableOpacityMicromapEXT";

// builtin_constants.cpp. None if there is no such constant.
ir::Value built_in_constant(TypeTable& types, ShaderInterface& shader, std::string_view name,
                            Loc loc);

}  // namespace shale::glsl
