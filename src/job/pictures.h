#pragma once

#include <string>
#include <string_view>

#include "job/job_file.h"

// PNG files, as textures and as results.
namespace shale::jobs {

// Returns four normalized channels of 8 or 16 bits, with the numbers that the file holds: no colour
// space is applied. Throws FileError.
Resource decode_png(std::string_view bytes);

// Encodes the first layer of the first level, with 8 bits for each channel. An image with one
// channel comes out grey.
std::string encode_png(const Resource& image);

}  // namespace shale::jobs
