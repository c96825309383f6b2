// shale-bench-executor: compares the executor's speed with lavapipe's, on compute shaders that
// mostly do arithmetic.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "driver/running.h"

namespace shale::bench {
namespace {

constexpr u32 kGroups = 256, kInvocations = kGroups * 64, kRepeats = 3;

struct Kernel {
  const char* title;
  const char* step;  // changes `v`, `h` or both
};

constexpr Kernel kKernels[] = {
    {"vector multiply and add",
     "v = v * vec4(0.99, 0.98, 0.97, 0.96) + v.yzwx * 0.01 + dot(v, vec4(0.001));"},
    {"integer hash", "h ^= h >> 16; h *= 0x7FEB352Du; h ^= h >> 15; h *= 0x846CA68Bu; h += i;"},
    {"divergent orbit",
     "v.xy = vec2(v.x * v.x - v.y * v.y, 2.0 * v.x * v.y) + v.zw * 0.2; if (dot(v.xy, v.xy) > 4.0) "
     "{ v.xy *= 0.1; h++; }"},
    {"sin, exp, sqrt and normalize",
     "v.xyz = normalize(v.yzx + sin(v.w) + 1.5); v.w = sqrt(exp(v.x) + abs(v.w));"}};

driver::Result compile(const Kernel& kernel, driver::Product product) {
  driver::Request request;
  request.output.product = product;
  request.input.glsl.stage = Stage::Compute;
  return driver::compile("kernel.comp",
                         {formatted(R"(#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Results {{ float results[]; }};
    void main() {{
      uint h = gl_GlobalInvocationID.x;
      vec4 v = fract(float(h) * vec4(0.013, 0.027, 0.041, 0.059));
      for (uint i = 0u; i < 1000u; i++) {{ {} }}
      results[gl_GlobalInvocationID.x] = v.x + v.y + v.z + v.w + float(h & 255u);
    }})",
                                    kernel.step),
                          {},
                          0},
                         request);
}

double seconds_on_executor(const exec::Pipeline& pipeline, jobs::Job job, u32 threads) {
  exec::Settings settings;
  settings.threads = threads;
  std::chrono::duration<double> least = std::chrono::hours(1);
  for (u32 i = 0; i < kRepeats; ++i) {
    const auto start = std::chrono::steady_clock::now();
    if (pipeline.run(job, settings).has_fault())
      throw jobs::Refusal{"the executor reports a fault"};
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  return least.count();
}

void run() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
  setenv("VK_ICD_FILENAMES", LAVAPIPE_PATH, 1);
  setenv("LP_NUM_THREADS", "1", 1);
  // NOLINTEND(concurrency-mt-unsafe)
  device::Device lavapipe;
  const u32 cores = std::thread::hardware_concurrency();
  std::puts(formatted("{}, one thread\n{:<30}{:>12}{:>12}{:>8}{:>24}", lavapipe.name(), "kernel",
                      "lavapipe ms", "executor ms", "ratio",
                      formatted("speed-up on {} threads", cores))
                .c_str());
  jobs::Job job;
  job.groups = {kGroups, 1, 1};
  job.bindings.push_back(
      {0, 0, "", {job.add({"results", {}, std::vector<u8>(kInvocations * sizeof(float))})}, {}});
  for (const Kernel& kernel : kKernels) {
    const driver::Runnable shader =
        driver::runnables_of("kernel.comp", compile(kernel, driver::Product::Ir))[0];
    const exec::Stage stage = shader.stage();
    const exec::Pipeline pipeline({&stage, 1}, {}, jobs::kDefaultWaveSize);
    const device::Shader compiled =
        driver::device_shader(shader, compile(kernel, driver::Product::Binary).words, {});
    // The first dispatch also compiles the shader, so a later dispatch is timed.
    double theirs = lavapipe.run(job, {&compiled, 1}, 2);
    for (u32 i = 1; i < kRepeats; ++i)
      theirs = std::min(theirs, lavapipe.run(job, {&compiled, 1}, 2));
    const double ours = seconds_on_executor(pipeline, job, 1);
    std::puts(formatted("{:<30}{:>12.1f}{:>12.1f}{:>8.1f}{:>24.2f}", kernel.title, theirs * 1e3,
                        ours * 1e3, ours / theirs, ours / seconds_on_executor(pipeline, job, cores))
                  .c_str());
  }
}

}  // namespace
}  // namespace shale::bench

int main() try { shale::bench::run(); } catch (const shale::jobs::Refusal& refusal) {
  std::fprintf(stderr, "shale-bench-executor: %s\n", refusal.message.c_str());
  return 2;
}
