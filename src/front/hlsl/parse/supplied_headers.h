#pragma once

#include <optional>
#include <string_view>

namespace shale::hlsl {

// Gives shale's own version of a header that DXC ships, such as "vk/spirv.h", or nothing if there
// is no header of that name.
std::optional<std::string_view> supplied_header_text(std::string_view name);

}  // namespace shale::hlsl
