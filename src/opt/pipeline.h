#pragma once

#include <span>
#include <string_view>

namespace shale::driver {
std::span<const std::string_view> pass_names();
}

namespace shale::opt {
using driver::pass_names;
}
