#include "output/overwriting.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "driver/stage_names.h"
#include "options/usage_error.h"
#include "os/files.h"
#include "source/files.h"
#include "source/input_log.h"

namespace shale::output {
namespace {

bool has_ending(const std::string& path, std::initializer_list<std::string_view> endings) {
  const std::string name = lower_case(path);
  return std::ranges::any_of(endings, [&](std::string_view end) { return name.ends_with(end); });
}

// A file with a shader's name may be an earlier output, as with `-o out/a.frag`, so its contents
// must decide. SPIR-V, PNG, assembly, lists of numbers, JSON and HTML each start with a character
// that source cannot start with.
bool starts_as_source(std::string_view bytes) {
  const size_t first = bytes.find_first_not_of(" \t\r\n");
  constexpr std::string_view kOtherStarts = "\x03\x89;0{<";
  return first != std::string_view::npos &&
         kOtherStarts.find(bytes[first]) == std::string_view::npos;
}

// Whether the file seems to be a shader that an output of this kind should not replace.
bool holds_shader(const std::string& path, OutputKind kind) {
  if (kind == OutputKind::Source) return false;
  const bool is_module = kind == OutputKind::Other && has_ending(path, {".spv", ".spvasm"});
  const bool is_source = driver::stage_of_file(path) ||
                         has_ending(path, {".glsl", ".hlsl", ".hlsli", ".fx", ".fxh"}) ||
                         (kind == OutputKind::Module && has_ending(path, {".h", ".inc"}));
  if ((!is_module && !is_source) || os::identity_of_regular_file(path).empty()) return false;
  const std::string bytes = read_old_output(path).bytes;
  return is_module ? !bytes.empty() : starts_as_source(bytes);
}

}  // namespace

void check_replaceable(const std::string& path, OutputKind kind) {
  if (input_log::has(path))
    throw options::UsageError{formatted("writing '{}' would destroy a source file", path)};
  if (holds_shader(path, kind))
    throw options::UsageError{formatted(
        "writing '{}' would destroy a source file; if a flag lacks its value, give it one, and if "
        "this file is not needed, delete it",
        path)};
}

std::string canonical_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path found =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  // If the path cannot be resolved, writing to it will fail too, and report the reason.
  return error ? path : found.string();
}

void check_distinct(const std::string& first, const std::string& second) {
  if (first == "-" || second == "-" || canonical_path(first) != canonical_path(second)) return;
  std::error_code error;
  if (std::filesystem::is_other(first, error)) return;  // such as /dev/null
  throw options::UsageError{formatted("two outputs would both be written to '{}'", second)};
}

}  // namespace shale::output
