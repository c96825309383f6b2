#pragma once
#include "os/files.h"
#include "os/paths.h"
namespace shale {
namespace system = os;
}
