#pragma once

#include "job/job.h"
#include "options/values.h"

// Numbers and files as the flags of `run` spell them. All of this throws UsageError.
namespace shale::cli {

using options::split;
using options::UsageError;

u64 parse_value(std::string_view text, Scalar scalar);

std::string read_or_refuse(const std::string& path);

// `TYPE:1,2,3`, `TYPE[64]`, `TYPE[8x8]:1,2`, `@FILE`, `TYPE:@FILE` or, for an image, a PNG's path.
// Without a type, the data has `implied`. Only an image keeps the size.
jobs::Resource parse_data(std::string_view text, jobs::Format implied, bool is_image);

// As `parse_data` takes it.
std::string type_text(jobs::Format format);

}  // namespace shale::cli
