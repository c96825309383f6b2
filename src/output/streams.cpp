#include "output/streams.h"

#include <cstdio>

#include "base/text.h"
#include "options/usage_error.h"
#include "source/files.h"

namespace shale::output {

void print(std::string_view text) {
  if (const int error = write_file("-", text))
    throw options::UsageError{
        formatted("cannot write to standard output: {}", describe_file_error(error))};
}

void write_error_stream(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace shale::output
