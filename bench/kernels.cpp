// shale-bench-kernels GLSLC KERNEL...: compiles each kernel with shale -O and glslc -O, and times
// both modules on the Vulkan device. kernels/common.glsl says what a kernel is given.
#include <algorithm>
#include <cstdio>
#include <random>

#include "driver/running.h"
#include "job/numbers.h"
#include "process.h"
#include "spirv/binary.h"

namespace shale::bench {
namespace {

constexpr u32 kGroups = 1024, kSourceFloats = 1 << 20, kResultFloats = 1 << 22, kRounds = 7;

jobs::Job make_job() {
  std::mt19937 random(1);
  std::vector<double> source(kSourceFloats);
  for (double& value : source) value = static_cast<double>(random() >> 8) * 0x1p-24;
  jobs::Job job;
  job.groups = {kGroups, 1, 1};
  job.bindings.push_back(
      {0, 0, "", {job.add({"source", {}, jobs::pack(source, Scalar::F32)})}, {}});
  job.bindings.push_back(
      {0, 1, "", {job.add({"result", {}, std::vector<u8>(kResultFloats * sizeof(float))})}, {}});
  return job;
}

struct Side {
  Side(const std::vector<u32>& words, jobs::Job given)
      : shader(driver::device_shader(driver::read_runnables("module", words)[0], words, {})),
        job(std::move(given)) {}

  device::Shader shader;
  jobs::Job job;
  double seconds = 1e9;
};

// Prints the times of shale's and glslc's module, and tells whether they give the same bits.
bool compare(device::Device& device, const char* glslc, const std::string& path,
             const jobs::Job& job) {
  driver::Request request;
  request.optimization.enabled = true;
  request.input.glsl.stage = Stage::Compute;
  const driver::Result compiled = driver::compile(path, read_file(path), request);
  const Finished peer = run_process({glslc, "-O", path, "-o", "-"});
  if (!compiled.succeeded || peer.exit_code != 0)
    throw jobs::Refusal{formatted("'{}' does not compile", path)};
  Side ours(compiled.words, job), theirs(spirv::words_from_bytes(peer.out), job);
  for (u32 round = 0; round < kRounds; ++round) {
    for (Side* side : {&ours, &theirs})
      side->seconds = std::min(side->seconds, device.run(side->job, {&side->shader, 1}, 2));
  }
  const std::vector<u8>& values = ours.job.resources[1].bytes;
  const bool agree = values == theirs.job.resources[1].bytes && values != job.resources[1].bytes;
  std::puts(formatted("{:<24}{:>10.2f}{:>10.2f}{:>15.3f}  {}", path.substr(path.rfind('/') + 1),
                      ours.seconds * 1e3, theirs.seconds * 1e3, theirs.seconds / ours.seconds,
                      agree ? "the same" : "DIFFERENT")
                .c_str());
  return agree;
}

}  // namespace
}  // namespace shale::bench

int main(int argc, char** argv) try {
  using namespace shale;
  if (argc < 3) throw jobs::Refusal{"give the path of glslc, then the kernels"};
  device::Device device;
  std::puts(formatted("{}\n{:<24}{:>10}{:>10}{:>15}  values", device.name(), "kernel", "shale ms",
                      "glslc ms", "glslc / shale")
                .c_str());
  const jobs::Job job = bench::make_job();
  bool agree = true;
  for (int i = 2; i < argc; ++i) agree = bench::compare(device, argv[1], argv[i], job) && agree;
  return agree ? 0 : 1;
} catch (const shale::jobs::Refusal& refusal) {
  std::fprintf(stderr, "shale-bench-kernels: %s\n", refusal.message.c_str());
  return 2;
} catch (const shale::spirv::ReadError& error) {
  std::fprintf(stderr, "shale-bench-kernels: %s\n", error.message.c_str());
  return 2;
}
