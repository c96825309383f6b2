// GL_EXT_spirv_intrinsics: instructions, types, decorations and modes that are given by number.
#pragma once

#include <optional>
#include <string_view>

#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"

namespace shale::glsl {

// What stands between the parentheses of a keyword such as `spirv_instruction`.
struct RawArguments {
  ir::Value set;  // the name of an extended instruction set
  std::optional<u32> id;
  ExprVector positional;
};

// Takes one item of `extensions = [...]` or of `capabilities = [...]`.
void add_raw_requirement(ExprBuilder& builder, bool is_extension, const Expr* item);
// Takes `id = N` or `set = "..."`.
void set_raw_argument(const ExprBuilder& builder, RawArguments& arguments, std::string_view name,
                      const Expr* value, Loc loc);

// For spirv_instruction, spirv_storage_class and spirv_decorate. This function and the next throw
// front::Abandoned if the number of the enumerant is missing.
void add_raw_qualifier(ExprBuilder& builder, Qualifiers& qualifiers, Word word,
                       const RawArguments& arguments, Loc loc);
void add_raw_execution_mode(ExprBuilder& builder, ShaderInterface& shader, RawOperands form,
                            const RawArguments& arguments, Loc loc);
// Gives None after an error.
TypeId make_raw_type(TypeTable& types, const RawArguments& arguments, Loc loc);

}  // namespace shale::glsl
