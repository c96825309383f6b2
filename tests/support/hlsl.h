#pragma once

#include "support/expectations.h"

namespace shale::test {

// Runs `body` in a compute shader of one thread, after `globals`. It has `src`, `dst`, and
// `put(x)`, which appends the bits of scalars and vectors to `dst`. A `main` in `globals` takes its
// place. As expect_values does, at -Od and -O3.
void expect_hlsl(const std::string& globals, const std::string& body, const Words& input,
                 const Words& expected, const Flags& flags = {});

// The assembly, with names for ids, of a module that must be valid at -Od and -O3. `flags` are
// parted by spaces.
std::string hlsl_assembly(const std::string& source, const std::string& flags);
// What is said of a shader that must be refused.
std::string hlsl_error(const std::string& source, const std::string& flags = "-T ps_6_6");

}  // namespace shale::test
