// shale-bench-optimizer FOLDER [--every N] [--repeats N]: compares the optimizer's output with that
// of glslc -O, and its speed with spirv-opt's, on the GLSL in the folder's jobs.txt.
#include <spirv-tools/libspirv.h>

#include <cstdio>

#include "command_line.h"
#include "driver/driver_statistics.h"
#include "driver/spirv_input.h"
#include "jobs.h"
#include "options/parse.h"
#include "process.h"
#include "row.h"
#include "spirv/binary.h"
#include "timing.h"

namespace shale::bench {
namespace {

struct DriverFigures {
  double inverse_throughput, registers, pressure, instructions, seconds;
};

// Gives nothing if the driver does not accept the stage or the shader.
std::optional<DriverFigures> compile_with_radv(const std::vector<u32>& module) try {
  const device::Statistics statistics = driver::ask_driver(module, {"", "navi21"});
  const auto figure = [&](std::string_view name) {
    const auto found =
        std::ranges::find(statistics.figures, name, &device::Statistics::Figure::name);
    if (found == statistics.figures.end()) throw jobs::Refusal{};
    return std::max(found->value, 1.0);
  };
  return DriverFigures{figure("Inverse Throughput"), figure("VGPRs"), figure("Pre-Sched VGPRs"),
                       figure("Instructions"), statistics.seconds};
} catch (const jobs::Refusal&) {
  return std::nullopt;
}

using Words = std::vector<u32>;

Words compile(std::vector<std::string> command, const Job& job, const char* level) {
  command.insert(command.end(), job.arguments.begin(), job.arguments.end());
  command.insert(command.end(), {level, "-o", "-"});
  const Finished finished = run_process(command);
  return finished.exit_code == 0 ? spirv::words_from_bytes(finished.out) : Words();
}

double instructions_in_functions(const Words& module) {
  const spirv::Binary binary(module);
  const auto& all = binary.instructions();
  const auto first = std::ranges::find(all, Op::Function, &spirv::Instruction::op);
  return static_cast<double>(std::count_if(first, all.end(), [](const spirv::Instruction& inst) {
    return inst.op != Op::Line && inst.op != Op::NoLine;
  }));
}

driver::Result optimize(const Words& module, bool for_size, bool validates = true) {
  const std::string_view arguments[] = {for_size ? "-Os" : "-O", "module", "-o", "-"};
  const options::Invocation invocation = options::parse(options::Command::SpirvOpt, arguments);
  driver::Request request = options::request_for(invocation, invocation.inputs[0]);
  request.validation.is_skipped = !validates;
  return driver::compile_any(
      "module",
      {{reinterpret_cast<const char*>(module.data()), module.size() * sizeof(u32)}, {}, 0},
      request);
}

bool optimize_with_peer(const Words& module, bool validates) {
  spv_optimizer_t* optimizer = spvOptimizerCreate(SPV_ENV_UNIVERSAL_1_6);
  spvOptimizerRegisterPerformancePasses(optimizer);
  spv_optimizer_options options = spvOptimizerOptionsCreate();
  spvOptimizerOptionsSetRunValidator(options, validates);
  spv_binary result = nullptr;
  const bool succeeded =
      spvOptimizerRun(optimizer, module.data(), module.size(), &result, options) == SPV_SUCCESS;
  spvBinaryDestroy(result);
  spvOptimizerOptionsDestroy(options);
  spvOptimizerDestroy(optimizer);
  return succeeded;
}

class Benchmark {
 public:
  explicit Benchmark(u32 repeats) : repeats_(repeats) {}

  void measure(const Job& job) {
    const Words theirs = compile({GLSLC_PATH}, job, "-O"),
                plain = compile({GLSLC_PATH}, job, "-O0");
    const Words fast = compile({SHALE_PATH, "glslc"}, job, "-O"),
                small = compile({SHALE_PATH, "glslc"}, job, "-Os");
    if (fast.empty() || small.empty())
      throw options::UsageError{formatted("shale fails on line {}", job.line)};
    if (theirs.empty()) return;
    fast_.add(instructions_in_functions(fast), instructions_in_functions(theirs));
    small_.add(instructions_in_functions(small), instructions_in_functions(theirs));
    if (const driver::Result again = optimize(small, true); again.succeeded)
      again_.add(instructions_in_functions(small), instructions_in_functions(again.words));
    for (const bool validates : {true, false}) {
      const std::optional<double> ours =
          least_time(repeats_, [&] { return optimize(plain, false, validates).succeeded; });
      const std::optional<double> peer =
          least_time(repeats_, [&] { return optimize_with_peer(plain, validates); });
      if (ours && peer) (validates ? time_ : unchecked_time_).add(*ours, *peer);
    }
    measure_driver(job, fast, theirs);
  }

  void report() const {
    std::string text = Row::heading("shale against");
    for (const Row* row : {&fast_, &small_, &again_, &time_, &unchecked_time_, &throughput_,
                           &registers_, &pressure_, &machine_, &driver_time_})
      text += row->text();
    std::fputs(
        formatted("{}Over 10% worse by RADV, in inverse throughput or in registers: {} jobs{}\n",
                  text, worse_, worse_lines_)
            .c_str(),
        stdout);
  }

 private:
  void measure_driver(const Job& job, const Words& our_module, const Words& their_module) {
    const std::optional<DriverFigures> theirs = compile_with_radv(their_module);
    if (!theirs) return;
    const std::optional<DriverFigures> ours = compile_with_radv(our_module);
    if (!ours)
      throw options::UsageError{
          formatted("RADV takes glslc's module for line {}, but not shale's", job.line)};
    throughput_.add(ours->inverse_throughput, theirs->inverse_throughput);
    registers_.add(ours->registers, theirs->registers);
    pressure_.add(ours->pressure, theirs->pressure);
    machine_.add(ours->instructions, theirs->instructions);
    driver_time_.add(ours->seconds, theirs->seconds);
    if (ours->inverse_throughput <= theirs->inverse_throughput * 1.1 &&
        ours->registers <= theirs->registers * 1.1)
      return;
    ++worse_;
    worse_lines_ += formatted("\n  line {}: {} against {}, and {} registers against {}", job.line,
                              ours->inverse_throughput, theirs->inverse_throughput, ours->registers,
                              theirs->registers);
  }

  Row fast_{"glslc -O, instructions at -O", "", 1}, small_{"glslc -O, instructions at -Os", "", 1};
  Row again_{"its -Os output optimized again", "", 1}, time_{"spirv-opt -O, warm", "ms", 1e3};
  Row unchecked_time_{"the same, with --skip-validation", "ms", 1e3};
  Row throughput_{"glslc -O, RADV inverse throughput", "k", 1e-3},
      registers_{"glslc -O, RADV vector registers", "", 1};
  Row pressure_{"the same, before scheduling", "", 1};
  Row machine_{"glslc -O, RADV instructions", "", 1},
      driver_time_{"glslc -O, RADV's time to compile", "ms", 1e3};
  u32 repeats_;
  u32 worse_ = 0;
  std::string worse_lines_;
};

}  // namespace
}  // namespace shale::bench

int main(int argc, char** argv) {
  using namespace shale::bench;
  return run_benchmark(argc, argv,
                       "Measures the optimizer's results and speed beside glslc and spirv-opt.",
                       [](const std::vector<Job>& jobs, shale::u32 repeats) {
                         Benchmark benchmark(repeats);
                         for (const Job& job : jobs) {
                           if (!job.is_for_dxc()) benchmark.measure(job);
                         }
                         benchmark.report();
                         return shale::options::kSuccess;
                       });
}
