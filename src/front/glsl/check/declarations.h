#pragma once

#include "front/glsl/check/context.h"

// Checks a declaration and enters its names. The parser calls these as it reads.
namespace shale::glsl {

constexpr u32 kCounterBytes = 4;  // of an atomic_uint

// Outermost first; none for `[]`.
using ArraySizes = SmallVector<ir::Value, 4>;

struct Declarator {
  Name name = Name::None;
  Loc loc = Loc::None;
  TypeId type = TypeId::None;
};

struct Block {
  Qualifiers qualifiers;
  Name name = Name::None;
  Loc loc = Loc::None;
  std::span<Field> fields;
  Name instance = Name::None;
  ArraySizes sizes;
};

// qualifier_rules.cpp. `place` completes "cannot be used on ...".
void allow_layout(Context& context, const LayoutSet& layout, KeySet allowed,
                  std::string_view place);
void allow_flags(Context& context, const Qualifiers& qualifiers, u16 allowed,
                 std::string_view place);
// Fills in the default precision, or reports that there is none.
void resolve_precision(Context& context, Qualifiers& qualifiers, TypeId type, Loc loc);
void set_default_precision(Context& context, TypeId type, Precision precision, Loc loc);
void check_user_name(Context& context, Name name, Loc loc);
// Reports a breach of a rule that some compilers let pass: with a warning, if shale may forgive.
void report_breach(Context& context, Loc loc, std::string_view fault, std::string_view fix);
// For a feature that SPIR-V cannot carry. Tells whether the shader is only checked, or stays in its
// own GLSL.
bool require_own_source(Context& context, Loc loc, std::string_view what);
// Allows Key::Decoration only with one of these values.
void allow_decorations(Context& context, const LayoutSet& layout, List<spv::Decoration> allowed,
                       std::string_view place);

// interface_rules.cpp. For a variable or a block member.
void check_stage_interface(Context& context, const Qualifiers& qualifiers, TypeId type, Loc loc);
inline bool inputs_can_be_invariant(const Language& language) {
  return !language.version.is_at_least(kNever, 300) &&
         !(language.is_opengl() && language.in(stages::kVert));
}
void check_image(Context& context, const Qualifiers& qualifiers, TypeId image, Loc loc);
void check_resource(Context& context, Qualifiers& qualifiers, TypeId type, Loc loc);
// The type of the values that an image or a pixel local member of this layout's format holds.
Scalar scalar_of_format(const LayoutSet& layout);
// Gives an output the stream and buffer that are current.
void inherit_output_defaults(Context& context, Qualifiers& qualifiers);

// Whether it is bound, rather than given a value.
inline bool is_resource(const Context& context, const Variable& variable) {
  return variable.is_block ||
         context.types[variable.type].has(ir::holds::kDescriptor | ir::holds::kRaw);
}

// counters.cpp. Gives it its offset. With no type it only moves the next one's.
void place_counter(Context& context, Qualifiers& qualifiers, TypeId type, Loc loc);

// variables.cpp
TypeId with_sizes(Context& context, TypeId element, const ArraySizes& sizes, Loc loc);
// For an image, or an array of them.
TypeId with_format(Context& context, TypeId type, const LayoutSet& layout);
void declare_variable(Context& context, const Qualifiers& qualifiers, Declarator declarator,
                      Expr* initializer, StmtList& out);
// Such as `struct S { ... };`.
void declare_nothing(Context& context, Qualifiers qualifiers, TypeId type);
Variable* add_global(Context& context, const Qualifiers& qualifiers, std::string_view name,
                     TypeId type, Loc loc);
// The specialization constant that `layout` asks for, with `initial` as its default.
Expr* make_specialized(Context& context, const LayoutSet& layout, Name name, const Expr* initial);

// redeclarations.cpp. The first two tell whether the declaration was of their kind.
bool redeclare_built_in(Context& context, const Qualifiers& qualifiers, Declarator declarator,
                        const Expr* initializer);
// `float a[]; float a[4];`
bool size_earlier_array(Context& context, const Qualifiers& qualifiers, Declarator declarator);
// `invariant x;` and `precise x;`
void add_qualifiers(Context& context, const Qualifiers& qualifiers, Name name, Loc loc);

// blocks.cpp
TypeId declare_struct(Context& context, Name name, Loc loc, std::span<Field> fields);
TypeId declare_built_in_struct(Context& context, std::string_view name, std::span<Field> fields);
void declare_block(Context& context, Block block);
// `buffer { ... }` as the type of a member of a heap block.
TypeId declare_nameless_block(Context& context, const Qualifiers& qualifiers,
                              std::span<Field> fields);
// `layout(buffer_reference) buffer Name;`
TypeId declare_reference(Context& context, Name name, Loc loc);

// functions.cpp
Variable* make_parameter(Context& context, Qualifiers qualifiers, Declarator declarator);
Function* declare_function(Context& context, Qualifiers qualifiers, Declarator declarator,
                           std::span<tree::Variable* const> parameters, bool is_definition);
// Reports recursion, and calls that `entry`, if there is one, can reach of functions with no body.
void check_calls(Context& context, Function* entry);

}  // namespace shale::glsl
