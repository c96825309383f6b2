#include "os/dynamic_library.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace shale::os {

void* find_library_function(const char* library, const char* function) {
#ifdef _WIN32
  const HMODULE handle = LoadLibraryA(library);
  return handle != nullptr ? reinterpret_cast<void*>(GetProcAddress(handle, function)) : nullptr;
#else
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  return handle != nullptr ? dlsym(handle, function) : nullptr;
#endif
}

}  // namespace shale::os
