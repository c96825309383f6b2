#pragma once

#include <string>
#include <vector>

#include "driver/compile.h"
#include "process.h"
#include "support/dispatch.h"

// Lets tests call shale, glslc, spirv-val and spirv-as.
namespace shale::test {

using Flags = std::vector<std::string>;

struct Compiled : driver::Result {
  std::string messages;   // the diagnostics, as a terminal shows them
  std::string ir_faults;  // from verifying, printing and parsing the IR after every pass
};

// Compiles as `shale compile PATH FLAGS` does, but in this process.
Compiled compile(const std::string& path, const std::string& source, const Flags& flags);

// Compiles as `shale dxc -spirv FLAGS PATH` does. A usage error is returned in the messages.
Compiled compile_as_dxc(const std::string& path, const std::string& source, const Flags& flags);
// Compiles a compute shader, and skips the slow checks of the IR after each pass.
driver::Result compile_plainly(const std::string& source, driver::Product product, bool optimize,
                               bool for_size = false);

// Returns spirv-val's error message, or an empty string if the module is valid.
std::string validate(const Words& module, const std::string& environment = "vulkan1.3");
// The year of spirv-val's release, which tells tests what extensions it knows.
u32 validator_year();

Words assemble(const std::string& text, const std::string& environment);
// Runs `glslc -O0` once for all the sources, since it is slow to start. A shader that fails gives
// an empty module.
std::vector<Words> compile_with_glslc(const std::vector<std::string>& compute_sources);

// The program that the tests run: $SHALE_PROGRAM, or else the one from this build.
const char* shale_path();

// A temporary folder, which is deleted with this object.
class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string path(const std::string& name) const { return root_ + '/' + name; }
  void write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const { return read_file(path(name)).bytes; }
  bool has(const std::string& name) const { return read_file(path(name)).error == 0; }
  // Runs the program in this folder.
  bench::Finished shale(Flags arguments) const;

 private:
  std::string root_;
};

Words words_of(const std::string& bytes);
std::string bytes_of(const Words& words);

}  // namespace shale::test
