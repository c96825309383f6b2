#include "support/dispatch.h"

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "driver/running.h"
#include "job/numbers.h"

namespace shale::test {
namespace {

constexpr u32 kBufferWords = 4096, kPushWords = 32, kOutput = 1;

jobs::Job job_of(const Dispatch& dispatch) {
  jobs::Job job;
  const auto add = [&](Words words, u32 count) {
    words.resize(count);
    const auto* bytes = reinterpret_cast<const u8*>(words.data());
    return job.add({"", {}, {bytes, bytes + count * sizeof(u32)}});
  };
  for (u32 binding = 0; binding < 3; ++binding)
    job.bindings.push_back(
        {0, binding, "", {add(binding == kOutput ? Words() : dispatch.input, kBufferWords)}, {}});
  job.bindings.push_back({jobs::kPushConstantSet, 0, "", {add(dispatch.input, kPushWords)}, {}});
  job.references = {{0, (kBufferWords - 2) * 4, 0}, {2, (kBufferWords - 2) * 4, 0}};
  const double texels[] = {0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23, 30, 31, 32, 33};
  job.bindings.push_back(
      {0, 3, "", {job.add({"", {Scalar::F32}, jobs::pack(texels, Scalar::F32), {4, 4, 1}})}, 0});
  job.samplers.push_back({"", false, false, false, jobs::Wrap::Repeat});
  job.specializations = dispatch.specializations;
  return job;
}

Words output_of(const jobs::Job& job, const Dispatch& dispatch) {
  Words words(dispatch.output_size);
  std::memcpy(words.data(), job.resources[kOutput].bytes.data(), words.size() * sizeof(u32));
  return words;
}

}  // namespace

void choose_driver() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
  setenv("VK_ICD_FILENAMES", LAVAPIPE_PATH, 0);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
  // Without this Mesa makes a folder, and crashes if another test has just made it.
  setenv("XDG_RUNTIME_DIR", std::filesystem::temp_directory_path().c_str(), 0);
  // NOLINTEND(concurrency-mt-unsafe)
}

// The device is created once and never destroyed.
device::Device& device() {
  choose_driver();
  static auto* const instance = new device::Device();
  return *instance;
}

bool driver_reconverges() { return device().has_extension("VK_KHR_shader_maximal_reconvergence"); }

Words run_on_device(const Words& module, const Dispatch& dispatch) try {
  jobs::Job job = job_of(dispatch);
  driver::run_on_device(device(), job,
                        {driver::device_shader(driver::read_runnables("module", module)[0], module,
                                               job.specializations)});
  return output_of(job, dispatch);
} catch (const jobs::Refusal& refusal) {
  throw std::runtime_error(refusal.message);
}

Words run_on_executor(const Words& module, const Dispatch& dispatch, u32 lanes) try {
  return run_on_executor(driver::read_runnables("module", module)[0].stage(), dispatch, lanes);
} catch (const jobs::Refusal& refusal) {
  throw std::runtime_error(refusal.message);
}

Words run_on_executor(exec::Stage stage, const Dispatch& dispatch, u32 lanes) {
  jobs::Job job = job_of(dispatch);
  const exec::Outcome outcome =
      exec::Pipeline({&stage, 1}, job.specializations, lanes != 0 ? lanes : device().wave_size())
          .run(job, {});
  if (!outcome.reports.empty()) throw std::runtime_error(outcome.reports[0].text);
  return output_of(job, dispatch);
}

}  // namespace shale::test
