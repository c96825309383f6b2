#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "opt/context.h"

namespace shale::opt {

// Called with a pass's name each time it has run.
using PassObserver = std::function<void(std::string_view pass)>;

// Takes lowered IR to what the writer accepts. `resolve` is a front end's own pass, which needs the
// optimizer to have inlined, unrolled and folded first.
void run_pipeline(const Context& context, bool optimize, const PassObserver& observer,
                  const std::function<bool()>& resolve = {});

std::span<const std::string_view> pass_names();

}  // namespace shale::opt
