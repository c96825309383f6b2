#include "source/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/limits.h"
#include "os/system.h"
#include "source/input_log.h"
#include "source/source_manager.h"

namespace shale {
namespace {

int read_all(int descriptor, FileContents& contents) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return errno;
  if (i64{status.st_size} > i64{limits::kSourceBytes}) return EFBIG;
  contents.identity = system::identity_of(descriptor);
  std::string& bytes = contents.bytes;
  bytes.resize(static_cast<size_t>(status.st_size) + SourceManager::kTextPadding);
  for (size_t size = 0; size <= limits::kSourceBytes;) {
    if (size == bytes.size()) bytes.resize(size * 2);
    const ssize_t count = read(descriptor, &bytes[size], static_cast<u32>(bytes.size() - size));
    if (count < 0 && errno != EINTR) return errno;
    if (count == 0) {
      bytes.resize(size);
      return 0;
    }
    if (count > 0) size += static_cast<size_t>(count);
  }
  return EFBIG;
}

int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(),
                                static_cast<u32>(std::min<size_t>(bytes.size(), INT32_MAX)));
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return 0;
}

}  // namespace

int write_in_place(const std::string& path, std::string_view bytes) {
  const int descriptor = system::open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  if (descriptor < 0) return errno;
  const int error = write_all(descriptor, bytes);
  return close(descriptor) != 0 && error == 0 ? errno : error;
}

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
  FileContents contents;
  const int descriptor = system::open_file(path, O_RDONLY);
  if (descriptor < 0) {
    contents.error = errno;
    return contents;
  }
  contents.error = read_all(descriptor, contents);
  close(descriptor);
  return contents;
}

int write_file(const std::string& path, std::string_view bytes) {
  // Renaming over a link or a device such as /dev/null would destroy it.
  if (path == "-" || system::is_special(path)) return write_in_place(path, bytes);
  const std::string temporary = path + ".tmp" + std::to_string(system::thread_number());
  int error = write_in_place(temporary, bytes);
  if (error == 0) error = system::replace_file(temporary, path);
  if (error != 0) unlink(temporary.c_str());
  return error;
}

std::string identity_of_plain_file(const std::string& path) {
  struct stat status {};
  if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  const int descriptor = system::open_file(path, O_RDONLY);
  if (descriptor < 0) return "";
  std::string identity = system::identity_of(descriptor);
  close(descriptor);
  return identity;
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
