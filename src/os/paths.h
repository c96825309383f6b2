#pragma once

#include <string_view>

// Takes paths apart as text. std::filesystem would add to the start-up time of every compile.
namespace shale::os {

#ifdef _WIN32
constexpr bool kIsWindows = true;
#else
constexpr bool kIsWindows = false;
#endif

inline std::string_view file_name_of(std::string_view path) {
  return path.substr(path.find_last_of(kIsWindows ? "/\\:" : "/") + 1);
}

// The folder ends with its separator, and is empty for a bare file name.
inline std::string_view folder_of(std::string_view path) {
  return path.substr(0, path.size() - file_name_of(path).size());
}

inline bool is_absolute(std::string_view path) {
  return path.starts_with('/') || (kIsWindows && path.size() > 1 && path[1] == ':');
}

}  // namespace shale::os
