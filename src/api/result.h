// The object behind the C interface's `shale_result`. It owns all that the accessors point to.
#pragma once

#include <vector>

#pragma GCC visibility push(default)
#include "shale/shale.h"
#pragma GCC visibility pop

#include "api/calling.h"

struct shale_result {
  shale::api::Outcome outcome;
  std::vector<shale_diagnostic> diagnostics;
};
