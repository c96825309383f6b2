#pragma once

#include "options/arguments.h"

namespace shale::cli {

// DXC's flags for the language and for its mapping to Vulkan, which every command takes.
// Tells whether it took the word.
bool parse_hlsl_flag(FlagReader& flags, driver::Request& options);
// Whether the flag asks for a change to the module that is only made when the source is HLSL.
bool shapes_hlsl_module(std::string_view flag);
// Once all are read. Throws UsageError.
void check_hlsl_flags(const hlsl::Options& options, const target::VulkanSettings& vulkan);

bool is_identifier(std::string_view text);

}  // namespace shale::cli
