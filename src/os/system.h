#pragma once

#include <string>
#include <string_view>

#include "base/integers.h"

// What differs between POSIX and Windows. A function that gives an int gives an errno value.
namespace shale::system {

#ifdef _WIN32
constexpr bool kIsWindows = true;
#else
constexpr bool kIsWindows = false;
#endif

// As `open`, but for bytes and not for child processes. "-" is a copy of a standard stream.
int open_file(const std::string& path, int flags);
// Equal for every path to the same file.
std::string identity_of(int descriptor);
// Whether something is there that is not a plain file, such as a link or /dev/null.
bool is_special(const std::string& path);
int replace_file(const std::string& from, const std::string& to);
u64 thread_number();

inline std::string_view file_name_of(std::string_view path) {
  return path.substr(path.find_last_of(kIsWindows ? "/\\:" : "/") + 1);
}
// With its last separator.
inline std::string_view folder_of(std::string_view path) {
  return path.substr(0, path.size() - file_name_of(path).size());
}
inline bool is_absolute(std::string_view path) {
  return path.starts_with('/') || (kIsWindows && path.size() > 1 && path[1] == ':');
}

}  // namespace shale::system
