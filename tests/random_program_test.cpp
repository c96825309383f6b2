// Random programs must give the same values however they are compiled and wherever they run.
// SHALE_RANDOM_PROGRAMS and SHALE_RANDOM_SEED set how many programs each shard runs, and the first
// seed.
#include "support/random_program.h"

#include <cstdio>
#include <cstdlib>
#include <random>

#include "analysis/call_graph.h"
#include "driver/running.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "opt/remove_obstacles.h"
#include "support/expectations.h"

namespace shale::test {
namespace {

constexpr u32 kShards = 4;

u32 from_environment(const char* name, u32 otherwise) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return text != nullptr ? static_cast<u32>(std::stoul(text)) : otherwise;
}

Dispatch dispatch_for(u32 seed) {
  Dispatch dispatch{Words(kRandomProgramInputs),
                    size_t{kRandomProgramLanes} * kRandomProgramOutputsPerLane,
                    {{0, seed % 4}}};
  std::mt19937 random(seed);
  for (u32& word : dispatch.input)
    word = static_cast<u32>(random() % (random() % 2 == 0 ? 8 : 1000));
  return dispatch;
}

class RandomPrograms : public ::testing::TestWithParam<u32> {
 protected:
  static u32 seed_of(u32 index) {
    return from_environment("SHALE_RANDOM_SEED", 0) + index * kShards + GetParam();
  }
};

// The source's values on the executor must equal those of shale's and glslc's modules on the
// executor, and those of glslc's module on the device.
TEST_P(RandomPrograms, AgreeOnTheExecutorAndWithGlslcOnTheDevice) {
  constexpr u32 kBatch = 50;
  const u32 programs = from_environment("SHALE_RANDOM_PROGRAMS", 75);
  u32 second_tries = 0;
  for (u32 first = 0; first < programs; first += kBatch) {
    std::vector<std::string> sources;
    for (u32 i = first; i < std::min(first + kBatch, programs); ++i)
      sources.push_back(random_program(seed_of(i), driver_reconverges()));
    const std::vector<Words> peers = compile_with_glslc(sources);
    for (u32 i = 0; i < sources.size(); ++i) {
      SCOPED_TRACE(formatted("seed {}:\n{}", seed_of(first + i), sources[i]));
      const Dispatch dispatch = dispatch_for(seed_of(first + i));
      const driver::Result plain = compile_plainly(sources[i], driver::Product::Ir, false),
                           optimized = compile_plainly(sources[i], driver::Product::Binary, true);
      ASSERT_TRUE(plain.succeeded && optimized.succeeded && !peers[i].empty());
      const Words values =
          run_on_executor(driver::runnables_of("random.comp", plain)[0].stage(), dispatch);
      EXPECT_EQ(run_on_executor(optimized.words, dispatch), values);
      EXPECT_EQ(run_on_executor(peers[i], dispatch), values);
      const Words on_device = run_on_device(peers[i], dispatch);
      if (on_device == values) continue;
      // For a few valid modules from glslc, lavapipe drops every store. In that case it must give
      // the right values for shale's module instead.
      EXPECT_EQ(on_device, Words(values.size()));
      EXPECT_EQ(run_on_device(optimized.words, dispatch), values);
      std::puts(
          formatted("seed {}: the device stores nothing for glslc's module", seed_of(first + i))
              .c_str());
      ++second_tries;
    }
  }
  EXPECT_LE(second_tries * 25, programs + 25);
}

// This needs neither glslc nor a device, so it is the one to run on very many programs.
TEST_P(RandomPrograms, KeepTheirValuesAtEveryLevel) {
  for (u32 i = 0; i < from_environment("SHALE_RANDOM_PROGRAMS", 150); ++i) {
    const std::string source = random_program(seed_of(i), true);
    SCOPED_TRACE(formatted("seed {}:\n{}", seed_of(i), source));
    const Dispatch dispatch = dispatch_for(seed_of(i));
    const driver::Result plain = compile_plainly(source, driver::Product::Ir, false);
    ASSERT_TRUE(plain.succeeded);
    const Words values = run_on_executor(driver::runnables_of("random.comp", plain)[0].stage(),
                                         dispatch, kRandomProgramLanes);
    for (const bool for_size : {false, true}) {
      const driver::Result optimized =
          compile_plainly(source, driver::Product::Binary, true, for_size);
      ASSERT_TRUE(optimized.succeeded);
      Words given;
      ASSERT_NO_THROW(given = run_on_executor(optimized.words, dispatch, kRandomProgramLanes))
          << for_size;
      ASSERT_EQ(given, values) << for_size;
    }
  }
}

// An artificial ObstacleFinder. It demands a constant dividend in every UMod, but tolerates three
// exceptions. This makes remove_obstacles try every SliceWidth and stop at arbitrary points.
std::vector<analysis::Obstacle> find_varying_dividends(ir::Module& module) {
  std::vector<analysis::Obstacle> found;
  for (const u32 index : analysis::callees_first(module)) {
    const ir::Function& function = module.functions[index];
    for (u32 at = 0; at < function.size(); ++at) {
      const ir::Inst& inst = function.insts[at];
      if (inst.op == Op::UMod && inst[0].is_local()) found.push_back({index, at, inst[0]});
    }
  }
  constexpr size_t kTolerated = 3;
  found.resize(found.size() - std::min(found.size(), kTolerated));
  return found;
}

TEST_P(RandomPrograms, KeepTheirValuesWhenOnlyASliceIsOptimized) {
  u32 changed = 0;
  const u32 programs = from_environment("SHALE_RANDOM_PROGRAMS", 25);
  for (u32 i = 0; i < programs; ++i) {
    const std::string source = random_program(seed_of(i), true);
    SCOPED_TRACE(formatted("seed {}:\n{}", seed_of(i), source));
    const driver::Result plain = compile_plainly(source, driver::Product::Ir, false);
    ASSERT_TRUE(plain.succeeded);
    const auto values = [&] {
      return run_on_executor(driver::runnables_of("random.comp", plain)[0].stage(),
                             dispatch_for(seed_of(i)), kRandomProgramLanes);
    };
    const Words before = values();
    ir::Module& module = *plain.unit->module;
    const std::string text = ir::print(module);
    Diagnostics diagnostics(plain.unit->sources, "random.comp", WarningPolicy::Report);
    opt::remove_obstacles(module, diagnostics, find_varying_dividends);
    ASSERT_EQ(ir::verify(module), "");
    ASSERT_EQ(values(), before);
    changed += ir::print(module) != text ? 1 : 0;
  }
  EXPECT_GT(changed * 4, programs);
}

TEST_P(RandomPrograms, KeepTheirValuesWhenWrittenAsGlsl) {
  for (u32 i = 0; i < from_environment("SHALE_RANDOM_PROGRAMS", 40); ++i) {
    const std::string source = random_program(seed_of(i), true);
    const Compiled written = compile("random.comp", source,
                                     {"--emit=glsl", "-w", std::array{"-O", "-Os", "-O0"}[i % 3]});
    SCOPED_TRACE(formatted("seed {}:\n{}\n{}", seed_of(i), source, written.text));
    ASSERT_EQ(written.messages + written.ir_faults, "");
    const auto values_of = [&](const std::string& text) {
      const driver::Result plain = compile_plainly(text, driver::Product::Ir, false);
      return run_on_executor(driver::runnables_of("random.comp", plain).at(0).stage(),
                             dispatch_for(seed_of(i)), kRandomProgramLanes);
    };
    ASSERT_EQ(values_of(written.text), values_of(source));
  }
}

// This verifies the IR after every pass, and also optimizes a module that was read back.
TEST_P(RandomPrograms, AgreeOnTheDeviceAtBothLevelsAndWhenReadBack) {
  for (u32 i = 0; i < 10; ++i) {
    const std::string source = random_program(seed_of(i), driver_reconverges());
    SCOPED_TRACE(formatted("seed {}:\n{}", seed_of(i), source));
    const Words plain = valid_module("random.comp", source, {"-O0"}),
                optimized = valid_module("random.comp", source, {"-O", "-w"});
    const Words again =
        valid_module("random.spv", bytes_of(compile_with_glslc({source})[0]), {"-Os"});
    ASSERT_FALSE(plain.empty() || optimized.empty() || again.empty());
    const Dispatch dispatch = dispatch_for(seed_of(i));
    const Words values = run_on_device(plain, dispatch);
    EXPECT_EQ(run_on_device(optimized, dispatch), values);
    EXPECT_EQ(run_on_device(again, dispatch), values);
  }
}

INSTANTIATE_TEST_SUITE_P(Shard, RandomPrograms, ::testing::Range(0U, kShards));

}  // namespace
}  // namespace shale::test
