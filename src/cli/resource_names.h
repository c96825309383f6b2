#pragma once

#include <string_view>

#include "exec/interface.h"

// The names that `--buffer`, `--texture`, `--sampler` and `--set` take.
namespace shale::cli {

// Whether `path` is `name`, or a member or an element of it, as "a.b[2]" is of "a.b".
bool is_within(std::string_view path, std::string_view name);

// Whether the name has a set, a register's letter and a number, such as "0.t1".
bool is_register_name(std::string_view name);

// Whether the module declares something of that name which the entry point does not use.
bool names_unused_variable(std::string_view name, const ir::Module& module,
                           const exec::Interface& used);

}  // namespace shale::cli
