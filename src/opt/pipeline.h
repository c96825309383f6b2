#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "ir/module.h"

namespace shale::opt {

// Called with a pass's name each time it has run.
using PassObserver = std::function<void(std::string_view pass)>;

// Takes lowered IR to what the writer accepts.
void run_pipeline(ir::Module& module, bool optimize, const PassObserver& observer);

std::span<const std::string_view> pass_names();

}  // namespace shale::opt
