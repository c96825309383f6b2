#pragma once

#include <optional>
#include <string_view>

namespace shale::hlsl {

// A header that DXC ships, such as "vk/spirv.h", as shale writes it to the same interface.
std::optional<std::string_view> supplied_header_text(std::string_view name);

}  // namespace shale::hlsl
