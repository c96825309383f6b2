#pragma once

#include "analysis/precise.h"

namespace shale::lower {

using analysis::spread_precise;

}  // namespace shale::lower
