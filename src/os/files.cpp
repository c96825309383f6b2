#include "os/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>

#ifdef _WIN32
#include <sys/utime.h>
#include <windows.h>
#endif

namespace shale::os {
namespace {

constexpr u64 kNanoseconds = 1'000'000'000;

// Duplicates the descriptor of standard input or output, so that the caller can close it like any
// other.
int standard_stream(int flags) { return dup(flags == O_RDONLY ? STDIN_FILENO : STDOUT_FILENO); }

#ifdef _WIN32

int open_file(const std::string& path, int flags) {
  if (path != "-") return open(path.c_str(), flags | O_BINARY | O_NOINHERIT, 0666);
  const int descriptor = standard_stream(flags);
  if (descriptor >= 0) setmode(descriptor, O_BINARY);
  return descriptor;
}

// Windows leaves the inode number of `stat` at 0.
std::string identity_of(int descriptor, const struct stat& /*status*/) {
  BY_HANDLE_FILE_INFORMATION file{};
  if (!GetFileInformationByHandle(reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)), &file))
    return "";
  return std::to_string(file.dwVolumeSerialNumber) + ':' +
         std::to_string(u64{file.nFileIndexHigh} << 32 | file.nFileIndexLow);
}

FileStatus describe(const struct stat& status) {
  const auto size = static_cast<u64>(status.st_size);
  return {size, size, static_cast<u64>(status.st_mtime) * kNanoseconds};
}

#else

int open_file(const std::string& path, int flags) {
  return path == "-" ? standard_stream(flags) : open(path.c_str(), flags | O_CLOEXEC, 0666);
}

std::string identity_of(int /*descriptor*/, const struct stat& status) {
  return std::to_string(status.st_dev) + ':' + std::to_string(status.st_ino);
}

FileStatus describe(const struct stat& status) {
  constexpr u64 kBlockBytes = 512;
#ifdef __APPLE__
  const timespec time = status.st_mtimespec;
#else
  const timespec time = status.st_mtim;
#endif
  return {static_cast<u64>(status.st_size), static_cast<u64>(status.st_blocks) * kBlockBytes,
          static_cast<u64>(time.tv_sec) * kNanoseconds + static_cast<u64>(time.tv_nsec)};
}

#endif

// The size from `fstat` is only a first guess, since a pipe has none.
int read_all(int descriptor, size_t most_bytes, size_t spare_bytes, FileBytes& file) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return errno;
  if (static_cast<u64>(status.st_size) > most_bytes) return EFBIG;
  file.identity = identity_of(descriptor, status);
  std::string& bytes = file.bytes;
  bytes.resize(static_cast<size_t>(status.st_size) + std::max<size_t>(spare_bytes, 1));
  for (size_t size = 0; size <= most_bytes;) {
    if (size == bytes.size()) bytes.resize(size * 2);
    const auto count = read(descriptor, &bytes[size], static_cast<u32>(bytes.size() - size));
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
    const auto count = write(descriptor, bytes.data(),
                             static_cast<u32>(std::min<size_t>(bytes.size(), INT32_MAX)));
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return 0;
}

}  // namespace

FileBytes read_whole_file(const std::string& path, size_t most_bytes, size_t spare_bytes) {
  FileBytes file;
  const int descriptor = open_file(path, O_RDONLY);
  if (descriptor < 0) {
    file.error = errno;
    return file;
  }
  file.error = read_all(descriptor, most_bytes, spare_bytes, file);
  close(descriptor);
  return file;
}

int write_whole_file(const std::string& path, std::string_view bytes) {
  const int descriptor = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  if (descriptor < 0) return errno;
  const int error = write_all(descriptor, bytes);
  return close(descriptor) != 0 && error == 0 ? errno : error;
}

#ifdef _WIN32

int replace_file(const std::string& from, const std::string& to) {
  return MoveFileExA(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) ? 0 : EACCES;
}

void touch(const std::string& path) { _utime(path.c_str(), nullptr); }

bool is_special(const std::string& path) {
  const DWORD attributes = GetFileAttributesA(path.c_str());
  return stricmp(path.c_str(), "nul") == 0 ||
         (attributes != INVALID_FILE_ATTRIBUTES &&
          (attributes & (FILE_ATTRIBUTE_REPARSE_POINT | FILE_ATTRIBUTE_DIRECTORY)) != 0);
}

#else

int replace_file(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

void touch(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

bool is_special(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
}

#endif

void remove_file(const std::string& path) { unlink(path.c_str()); }

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string identity_of_regular_file(const std::string& path) {
  struct stat status {};
  if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  const int descriptor = open_file(path, O_RDONLY);
  if (descriptor < 0) return "";
  std::string identity = identity_of(descriptor, status);
  close(descriptor);
  return identity;
}

std::optional<FileStatus> status_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return describe(status);
}

bool is_standard_error_a_terminal() { return isatty(STDERR_FILENO) != 0; }

bool refill_standard_input(std::string_view bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  return file && write_all(fileno(file.get()), bytes) == 0 &&
         lseek(fileno(file.get()), 0, SEEK_SET) == 0 && dup2(fileno(file.get()), STDIN_FILENO) >= 0;
}

}  // namespace shale::os
