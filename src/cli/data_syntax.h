#pragma once

#include <string>
#include <string_view>

#include "job/job.h"
#include "options/values.h"

// The syntax of data in the flags of `run` and `diff`. Bad input throws UsageError.
namespace shale::cli {

using options::split;
using options::UsageError;

u64 parse_value(std::string_view text, Scalar scalar);

std::string read_or_refuse(const std::string& path);

// Parses `TYPE:1,2,3`, `TYPE[64]`, `TYPE[8x8]:1,2`, `@FILE`, `TYPE:@FILE` or, for an image, the
// path of a PNG file. Data with no type gets the format `implied`. Only an image keeps its
// dimensions.
jobs::Resource parse_data(std::string_view text, jobs::Format implied, bool is_image);

// Returns a format's name as `parse_data` accepts it.
std::string type_text(jobs::Format format);

}  // namespace shale::cli
