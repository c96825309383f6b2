#pragma once

#include "source/settings.h"

namespace shale::cli {

// The flags that messages name: for `shale dxc`, and for the other commands.
std::string_view dxc_flag_for(Setting setting);
std::string_view flag_for(Setting setting);

}  // namespace shale::cli
