#include "source/files.h"

#include <cerrno>
#include <system_error>

#include "base/limits.h"
#include "os/files.h"
#include "os/process.h"
#include "source/input_log.h"
#include "source/source_manager.h"

namespace shale {

FileContents FileContents::copy() const {
  FileContents result{{}, identity, error};
  result.bytes.reserve(bytes.size() + SourceManager::kTextPadding);
  result.bytes += bytes;
  return result;
}

FileContents read_file(const std::string& path) {
  FileContents contents = read_old_output(path);
  input_log::add(contents.identity);
  return contents;
}

FileContents read_old_output(const std::string& path) {
  os::FileBytes file = os::read_whole_file(path, limits::kSourceBytes, SourceManager::kTextPadding);
  return {std::move(file.bytes), std::move(file.identity), file.error};
}

int write_file(const std::string& path, std::string_view bytes) {
  // Renaming over a link or a device such as /dev/null would destroy it.
  if (path == "-" || os::is_special(path)) return os::write_whole_file(path, bytes);
  const std::string temporary = path + ".tmp" + os::unique_thread_name();
  int error = os::write_whole_file(temporary, bytes);
  if (error == 0) error = os::replace_file(temporary, path);
  if (error != 0) os::remove_file(temporary);
  return error;
}

std::string describe_file_error(int error) {
  return error == EISDIR ? "it is a folder, not a file" : std::generic_category().message(error);
}

const char* why_not_source_text(std::string_view bytes) {
  const bool marked = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (marked || bytes.substr(0, 2).find('\0') != std::string_view::npos) {
    return "the file is UTF-16, UTF-32 or binary; save it as UTF-8";
  }
  return bytes.starts_with("\x03\x02\x23\x07") ? "the file is SPIR-V, not shader source" : nullptr;
}

}  // namespace shale
