// Changes to a request that both the flags and libshaderc's setters make. Those that take text
// throw a UsageError that names `flag`.
#pragma once

#include <optional>
#include <string_view>

#include "driver/request.h"

namespace shale::options {

// `definition` is NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE.
void define_macro(driver::Request& request, std::string_view flag, std::string_view definition);
void undefine_macro(driver::Request& request, std::string_view flag, std::string_view name);

// Does nothing if warnings are hidden, since -w wins over -Werror in either order.
void make_warnings_errors(driver::Request& request);

// These set both GLSL's and HLSL's options.
void set_inverts_y(driver::Request& request, bool is_on);
void set_keeps_unused_bindings(driver::Request& request, bool is_on);
void set_bases_by_register_class(driver::Request& request, bool is_on);
void add_glslang_base(driver::Request& request, target::BindingBases::Base base);

// Reads a register such as "t3".
std::optional<target::Register> register_named(std::string_view text);

// Reads a number as glslc does, where 0x10 is hexadecimal and 010 is octal. `expected` says in the
// message what the flag takes.
u32 parse_c_number(std::string_view flag, std::string_view text, std::string_view expected);

// Gives the HLSL resource in a register a set and a binding, in one stage or in all.
void move_register(driver::Request& request, std::string_view flag, std::optional<Stage> stage,
                   std::string_view name, std::string_view set, std::string_view binding);

}  // namespace shale::options
