#include "os/system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#ifdef _WIN32
#include <windows.h>
#endif

namespace shale::system {

#ifdef _WIN32

int open_file(const std::string& path, int flags) {
  if (path != "-") return open(path.c_str(), flags | O_BINARY | O_NOINHERIT, 0666);
  const int descriptor = dup(flags == O_RDONLY ? STDIN_FILENO : STDOUT_FILENO);
  if (descriptor >= 0) setmode(descriptor, O_BINARY);
  return descriptor;
}

std::string identity_of(int descriptor) {
  BY_HANDLE_FILE_INFORMATION file{};
  if (!GetFileInformationByHandle(reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)), &file))
    return "";
  return std::to_string(file.dwVolumeSerialNumber) + ':' +
         std::to_string(u64{file.nFileIndexHigh} << 32 | file.nFileIndexLow);
}

bool is_special(const std::string& path) {
  const DWORD attributes = GetFileAttributesA(path.c_str());
  return stricmp(path.c_str(), "nul") == 0 ||
         (attributes != INVALID_FILE_ATTRIBUTES &&
          (attributes & (FILE_ATTRIBUTE_REPARSE_POINT | FILE_ATTRIBUTE_DIRECTORY)) != 0);
}

int replace_file(const std::string& from, const std::string& to) {
  return MoveFileExA(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) ? 0 : EACCES;
}

u64 thread_number() { return GetCurrentThreadId(); }

#else

int open_file(const std::string& path, int flags) {
  return path != "-" ? open(path.c_str(), flags | O_CLOEXEC, 0666)
                     : dup(flags == O_RDONLY ? STDIN_FILENO : STDOUT_FILENO);
}

std::string identity_of(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return "";
  return std::to_string(status.st_dev) + ':' + std::to_string(status.st_ino);
}

bool is_special(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
}

int replace_file(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

u64 thread_number() { return static_cast<u64>(gettid()); }

#endif

}  // namespace shale::system
