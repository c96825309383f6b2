#pragma once

#include <gmock/gmock.h>

#include <bit>

#include "support/tools.h"

namespace shale::test {

using ::testing::HasSubstr;
using ::testing::Not;

inline u32 bits(float value) { return std::bit_cast<u32>(value); }
inline u32 minus(u32 value) { return 0 - value; }
Words floats(std::initializer_list<float> values);

// A compute shader with `uint src[]`, `uint dst[]`, and `put(x)`, which appends a uint, int, bool
// or float to `dst`. `#extension` lines and `layout(local_size...)` may be in `text`.
std::string compute_shader(const std::string& text);

// Compiles, checks the IR and validates. Fails the test and gives nothing if any of that fails.
Words valid_module(const std::string& path, const std::string& source, const Flags& flags);
// The same, as assembly text.
std::string assembly(const std::string& path, const std::string& source, Flags flags = {});
size_t count(const std::string& text, const std::string& part);

// The assembly of compute_shader(text), without warnings.
std::string optimized(const std::string& text, Flags flags = {});

// Compiles compute_shader(text) at each optimization level, for an old and a new Vulkan. Each
// module must write `expected` to `dst`, both on the device and on the executor.
void expect_values(const std::string& text, const Words& input, const Words& expected,
                   const jobs::Specializations& specializations = {});

}  // namespace shale::test
