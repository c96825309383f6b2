#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bridge/vulkan/device.h"
#include "compare/diff.h"
#include "driver/compile.h"
#include "job/job_file.h"

// Connects the compiler to the executor, to a device and to job files.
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

// Returns the entry points of a result that was compiled for Product::Ir.
std::vector<Runnable> runnables_of(const std::string& path, const Result& result);
// Returns the entry points of a SPIR-V module. Throws jobs::Refusal if it is not valid.
std::vector<Runnable> read_runnables(const std::string& path, std::span<const u32> words,
                                     Api api = Api::Unnamed);

// These turn a finding of the executor or of compare/ into a diagnostic that quotes the shader's
// source.
Diagnostic diagnostic_of(const exec::Report& report, const Runnable& shader);
Diagnostic diagnostic_of(const jobs::Refusal& refusal, const Runnable& shader);
// `heading` starts the message. It does not include `doubt.cause`, which the caller reports.
Diagnostic diagnostic_of(const compare::Doubt& doubt, const std::string& heading,
                         const Runnable& shader);

// Prepares a shader for a device. `words` is its SPIR-V.
device::Shader device_shader(const Runnable& shader, std::vector<u32> words,
                             const jobs::Specializations& specializations);
// Runs the job on a device. A fragment shader that comes alone gets a pass-through vertex shader.
void run_on_device(device::Device& device, jobs::Job& job, std::vector<device::Shader> shaders);

// Makes a job file that the first shader passes and the second fails.
jobs::JobFile job_file_of(const compare::Difference& difference, const Runnable& first, u64 ulps);

struct Verification {
  std::vector<Diagnostic> diagnostics;
  std::optional<jobs::JobFile> job;
};
// Compares the compiler's output with the unoptimized source, by running both. A difference is an
// error that names the first pass to show it. A shader that cannot be compared gets a warning.
Verification verify(const std::string& path, const FileContents& source, const Request& request,
                    const Result& made);

}  // namespace shale::driver
