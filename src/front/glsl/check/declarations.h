// Checks a declaration and enters its names. The parser calls these as it reads.
#pragma once

#include <span>
#include <string_view>

#include "front/common/call_graph.h"
#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"
#include "front/glsl/check/symbol_table.h"

namespace shale::glsl {

constexpr u32 kCounterBytes = 4;  // the size of an atomic_uint

// The sizes of an array, outermost first. The entry for an empty `[]` is a null Value.
using ArraySizes = SmallVector<ir::Value, 4>;

// One declared name, with its complete type.
struct Declarator {
  Name name = Name::None;
  Loc loc = Loc::None;
  TypeId type = TypeId::None;
};

// `qualifiers name { fields } instance[sizes];`
struct Block {
  Qualifiers qualifiers;
  Name name = Name::None;
  Loc loc = Loc::None;
  std::span<Field> fields;
  Name instance = Name::None;
  ArraySizes sizes;
};

// Qualifiers, in qualifier_rules.cpp.

// Each of these reports a qualifier that is not `allowed`. `place` completes the message "cannot be
// used on ...".
void allow_layout(const Environment& env, const LayoutSet& layout, KeySet allowed,
                  std::string_view place);
void allow_flags(const Environment& env, const Qualifiers& qualifiers, u16 allowed,
                 std::string_view place);
void allow_decorations(const Environment& env, const LayoutSet& layout,
                       List<spv::Decoration> allowed, std::string_view place);
// Gives a declaration the default precision if it states none, or reports that there is no default.
void resolve_precision(TypeTable& types, SymbolTable& symbols, Qualifiers& qualifiers, TypeId type,
                       Loc loc);
// `precision highp float;`
void set_default_precision(TypeTable& types, SymbolTable& symbols, TypeId type, Precision precision,
                           Loc loc);
// Reports a name that begins with "gl_".
void check_user_name(const Environment& env, Name name, Loc loc);

// Types as they are written, in type_specifiers.cpp.

// Vulkan has no rectangle textures, so for that target this turns them into 2D textures.
TypeId type_for_target(TypeTable& types, TypeId written);
void report_unknown_type(const Environment& env, const SymbolTable& symbols, Name name, Loc loc);
// Checks what stands between the brackets of an array. After an error it still gives a valid size.
ir::Value array_size(ExprBuilder& builder, const Expr* expr);
TypeId with_sizes(TypeTable& types, TypeId element, const ArraySizes& sizes, Loc loc);
// Gives an image, or an array of images, the format in `layout`.
TypeId with_format(TypeTable& types, TypeId type, const LayoutSet& layout);

// Inputs, outputs and resources, in interface/interface_rules.cpp.

// Checks an input or an output, which may be a variable or a member of a block.
void check_stage_interface(const TypeTable& types, const Qualifiers& qualifiers, TypeId type,
                           Loc loc);
inline bool inputs_can_be_invariant(const Language& language) {
  return !language.version.is_at_least(kNever, 300) &&
         !(language.is_opengl() && language.in(stages::kVert));
}
// Checks the format of a storage image.
void check_image(const TypeTable& types, const Qualifiers& qualifiers, TypeId image, Loc loc);
// Checks a uniform variable, or a uniform or buffer block.
void check_resource(const TypeTable& types, ShaderInterface& shader, Qualifiers& qualifiers,
                    TypeId type, Loc loc);
// The type of the components that a shader reads from the image format in `layout`.
Scalar scalar_of_format(const LayoutSet& layout);
// Gives an output the current default `stream` and `xfb_buffer`.
void inherit_output_defaults(const Environment& env, const ShaderInterface& shader,
                             Qualifiers& qualifiers);

// Whether a uniform or buffer variable is bound by the application, rather than given a value.
inline bool is_resource(const TypeTable& types, const Variable& variable) {
  return variable.is_block || types[variable.type].has(ir::holds::kDescriptor | ir::holds::kRaw);
}

// Gives an atomic counter its offset; in interface/counters.cpp. `type` is None for a declaration
// with no name, such as `layout(binding = 0, offset = 8) uniform atomic_uint;`, which only sets the
// offset of the next counter.
void place_counter(const TypeTable& types, ShaderInterface& shader, Qualifiers& qualifiers,
                   TypeId type, Loc loc);

// Variables, in variables.cpp.

// `initializer` may be null. The declaration of a local is appended to `out`.
void declare_variable(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                      const Qualifiers& qualifiers, Declarator declarator, Expr* initializer,
                      StmtList& out);
// Checks a declaration that has a type and no declarator, such as `struct S { ... };`.
void check_empty_declaration(const TypeTable& types, ShaderInterface& shader, Qualifiers qualifiers,
                             TypeId type);
// Adds a variable to the shader's globals, without declaring its name.
Variable* add_global(const Environment& env, ShaderInterface& shader, const Qualifiers& qualifiers,
                     std::string_view name, TypeId type, Loc loc);
// Makes the specialization constant that `layout` asks for, with `initial` as its default.
Expr* make_specialized(ExprBuilder& builder, ShaderInterface& shader, const LayoutSet& layout,
                       Name name, const Expr* initial);

// Declarations of a name that exists already, in interface/redeclarations.cpp. The first two give
// false if the declaration turns out not to be a redeclaration.

// `layout(depth_greater) out float gl_FragDepth;`
bool redeclare_built_in(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                        const Qualifiers& qualifiers, Declarator declarator,
                        const Expr* initializer);
// `float a[]; float a[4];`
bool size_earlier_array(const TypeTable& types, const SymbolTable& symbols,
                        const Qualifiers& qualifiers, Declarator declarator);
// `invariant x;` and `precise x;`
void add_qualifiers(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                    const Qualifiers& qualifiers, Name name, Loc loc);

// Structs and blocks, in interface/blocks.cpp.

TypeId declare_struct(TypeTable& types, SymbolTable& symbols, Name name, Loc loc,
                      std::span<Field> fields);
// Makes the type; the caller declares its name.
TypeId declare_built_in_struct(TypeTable& types, SymbolTable& symbols, std::string_view name,
                               std::span<Field> fields);
void declare_block(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                   Block block);
// `buffer { ... }` as the type of a member of a heap block.
TypeId declare_nameless_block(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                              const Qualifiers& qualifiers, std::span<Field> fields);
// The forward declaration `layout(buffer_reference) buffer Name;`.
TypeId declare_reference(TypeTable& types, SymbolTable& symbols, Name name, Loc loc);

// Functions, in functions.cpp.

Variable* make_parameter(TypeTable& types, SymbolTable& symbols, Qualifiers qualifiers,
                         Declarator declarator);
// If an earlier declaration has the same parameter types, this gives that function.
Function* declare_function(TypeTable& types, SymbolTable& symbols, Qualifiers qualifiers,
                           Declarator declarator, std::span<tree::Variable* const> parameters,
                           bool is_definition);
// Reports recursion anywhere, and each function with no body that `entry` can reach. `entry` is
// null for a shader that is only checked.
void check_calls(const Environment& env, const front::CallGraph& calls,
                 std::span<const Function* const> forward_callees, const Function* entry);

}  // namespace shale::glsl
