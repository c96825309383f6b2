#pragma once

#include "job/job_file.h"

namespace shale::jobs {

// As four normalized channels of 8 or 16 bits, with the numbers that the file holds: no colour
// space is applied. Throws FileError.
Resource decode_png(std::string_view bytes);

// The first layer and level, in 8 bits. One channel gives grey.
std::string encode_png(const Resource& image);

}  // namespace shale::jobs
