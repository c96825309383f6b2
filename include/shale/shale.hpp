// shale's interface for C++17. It only calls shale.h, so it suits any compiler and standard
// library. It also compiles with exceptions turned off.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shale/shale.h"

namespace shale {
inline namespace v1 {

struct File {
  std::string path;  // names the file in messages; equal paths must mean the same file
  std::string text;
};

// Answers an `#include`, or gives nothing if there is no such file. With an includer, no file is
// read from disk. An exception that it throws is thrown again by compile() or reflect().
using Includer = std::function<std::optional<File>(const std::string& name,
                                                   const std::string& includer, bool is_angled)>;

// The views and pointers that a result gives stay valid until the result and all its copies are
// destroyed.
class Result {
 public:
  explicit Result(shale_result* result) : result_(result, shale_free) {}

  explicit operator bool() const { return shale_succeeded(result_.get()) != 0; }

  std::string_view output() const {
    std::size_t size = 0;
    const void* bytes = shale_output(result_.get(), &size);
    return {static_cast<const char*>(bytes), size};
  }
  std::vector<std::uint32_t> words() const {
    std::vector<std::uint32_t> all(output().size() / sizeof(std::uint32_t));
    output().copy(reinterpret_cast<char*>(all.data()), all.size() * sizeof(std::uint32_t));
    return all;
  }

  std::string_view messages() const { return shale_messages(result_.get()); }
  std::vector<shale_diagnostic> diagnostics() const {
    std::vector<shale_diagnostic> all;
    while (const shale_diagnostic* next = shale_diagnostic_at(result_.get(), all.size()))
      all.push_back(*next);
    return all;
  }
  std::vector<std::string> included_paths() const {
    std::vector<std::string> all;
    while (const char* next = shale_included_path_at(result_.get(), all.size()))
      all.emplace_back(next);
    return all;
  }

  // For the functions of the C interface.
  const shale_result* get() const { return result_.get(); }

 private:
  std::shared_ptr<shale_result> result_;
};

namespace detail {

// Adapts an Includer to the C callback, through which no exception may pass.
struct Inclusion {
  static int answer(void* user, const char* name, const char* includer, int is_angled,
                    shale_file* found) {
    Inclusion& self = *static_cast<Inclusion*>(user);
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
      self.file = self.include(name, includer, is_angled != 0);
    } catch (...) {
      self.thrown = std::current_exception();
      return 0;
    }
#else
    self.file = self.include(name, includer, is_angled != 0);
#endif
    if (self.file)
      *found = {self.file->path.c_str(), self.file->text.data(), self.file->text.size()};
    return self.file ? 1 : 0;
  }

  const Includer& include;
  std::optional<File> file;
  std::exception_ptr thrown;
};

inline Result call(decltype(shale_compile)* function, const std::string& path,
                   std::string_view source, const std::vector<std::string>& flags,
                   const Includer& include) {
  std::vector<const char*> pointers;
  pointers.reserve(flags.size());
  for (const std::string& flag : flags) pointers.push_back(flag.c_str());
  Inclusion inclusion{include, {}, {}};
  Result result(function(path.c_str(), source.data(), source.size(), pointers.data(),
                         pointers.size(), include ? Inclusion::answer : nullptr, &inclusion));
  if (inclusion.thrown) std::rethrow_exception(inclusion.thrown);
  return result;
}

}  // namespace detail

// Compiles `source`. `path` is never opened, but gives the language and the stage. `flags` are
// those of `shale compile`, or an argument list of DXC or glslc, as shale_compile() describes.
inline Result compile(const std::string& path, std::string_view source,
                      const std::vector<std::string>& flags = {}, const Includer& include = {}) {
  return detail::call(shale_compile, path, source, flags, include);
}

// Like compile(), but the output is the JSON of `shale reflect`.
inline Result reflect(const std::string& path, std::string_view source,
                      const std::vector<std::string>& flags = {}, const Includer& include = {}) {
  return detail::call(shale_reflect, path, source, flags, include);
}

}  // namespace v1
}  // namespace shale
