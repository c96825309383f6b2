#pragma once

#include <string>

#include "support/expectations.h"

namespace shale::test {

// Runs `body` as a compute shader of one thread, at -Od and -O3, on the device and on the executor.
// The shader reads `input` from the buffer `src`, and must write `expected` to `dst`. It can call
// `put(x)`, which appends the bits of a scalar or a vector to `dst`. `globals` precedes the entry
// point; if `body` is empty, `globals` must define `main` itself.
void expect_hlsl(const std::string& globals, const std::string& body, const Words& input,
                 const Words& expected, const Flags& flags = {});

// Checks that the module is valid at -Od and at -O3, and gives the assembly at -Od with names in
// place of ids. `flags` are separated by spaces.
std::string hlsl_assembly(const std::string& source, const std::string& flags);
// Checks that the shader is refused, and gives the messages.
std::string hlsl_error(const std::string& source, const std::string& flags = "-T ps_6_6");

}  // namespace shale::test
