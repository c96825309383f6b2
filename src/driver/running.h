#pragma once

#include "bridge/vulkan/device.h"
#include "compare/diff.h"
#include "driver/compile.h"
#include "job/job_file.h"

// What joins the compiler to the executor, to a device and to job files.
namespace shale::driver {

// One entry point of a compiled shader.
struct Runnable {
  exec::Stage stage() const { return {unit->module.get(), entry}; }

  std::string path;
  std::shared_ptr<const Unit> unit;
  const ir::EntryPoint* entry = nullptr;
};

// Compiles like `compile_any`. If the request names no API, it also accepts a SPIR-V module whose
// resources have no descriptor sets, which only OpenGL allows.
Result compile_for_running(const std::string& path, const FileContents& source,
                           const Request& request);

// Each entry point of a result for Product::Ir.
std::vector<Runnable> runnables_of(const std::string& path, const Result& result);
// The same for a valid module. Throws jobs::Refusal if it cannot be read.
std::vector<Runnable> read_runnables(const std::string& path, std::span<const u32> words,
                                     Api api = Api::Unnamed);

// With the source lines of the shader that it is about.
Diagnostic diagnostic_of(const exec::Report& report, const Runnable& shader);
Diagnostic diagnostic_of(const jobs::Refusal& refusal, const Runnable& shader);
// `heading` starts the message. A doubt's cause is a diagnostic of its own.
Diagnostic diagnostic_of(const compare::Doubt& doubt, const std::string& heading,
                         const Runnable& shader);

// `words` is the shader as SPIR-V.
device::Shader device_shader(const Runnable& shader, std::vector<u32> words,
                             const jobs::Specializations& specializations);
// A fragment shader alone is given a vertex shader that passes the attributes on.
void run_on_device(device::Device& device, jobs::Job& job, std::vector<device::Shader> shaders);

// A job that the first shader passes and the second does not.
jobs::JobFile job_file_of(const compare::Difference& difference, const Runnable& first, u64 ulps);

// In verify.cpp. Runs the source against the module that was made of it. A difference is an error
// that names the first pass to show it; what cannot be compared is a warning.
struct Verification {
  std::vector<Diagnostic> diagnostics;
  std::optional<jobs::JobFile> job;
};
Verification verify(const std::string& path, const FileContents& source, const Request& request,
                    const Result& made);

}  // namespace shale::driver
