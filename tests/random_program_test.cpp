// Random programs must give the same values from glslc, from -O0 and from -O.
// SHALE_RANDOM_PROGRAMS and SHALE_RANDOM_SEED set how many each shard runs, and where they start.
#include "support/random_program.h"

#include <cstdlib>
#include <random>

#include "support/expectations.h"

namespace shale::test {
namespace {

constexpr u32 kShards = 4;

u32 from_environment(const char* name, u32 otherwise) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return text != nullptr ? static_cast<u32>(std::stoul(text)) : otherwise;
}

class RandomPrograms : public ::testing::TestWithParam<u32> {};

TEST_P(RandomPrograms, AgreeWithGlslcAtBothLevels) {
  const u32 programs = from_environment("SHALE_RANDOM_PROGRAMS", 10);
  u32 compared_with_peer = 0;
  for (u32 i = 0; i < programs; ++i) {
    const u32 seed = from_environment("SHALE_RANDOM_SEED", 0) + i * kShards + GetParam();
    const std::string source = random_program(seed);
    SCOPED_TRACE(formatted("seed {}:\n{}", seed, source));
    Dispatch dispatch{Words(kRandomProgramInputs),
                      size_t{kRandomProgramLanes} * kRandomProgramOutputsPerLane,
                      {{0, seed % 4}}};
    std::mt19937 random(seed);
    for (u32& word : dispatch.input)
      word = static_cast<u32>(random() % (random() % 2 == 0 ? 8 : 1000));
    const Words plain = valid_module("random.comp", source, {"-O0"}),
                optimized = valid_module("random.comp", source, {"-O"});
    const Words peer = compile_with_glslc(source);
    ASSERT_FALSE(plain.empty() || optimized.empty() || peer.empty());
    const Words values = run_compute(plain, dispatch);
    EXPECT_EQ(run_compute(optimized, dispatch), values);
    try {
      EXPECT_EQ(run_compute(peer, dispatch), values);
      ++compared_with_peer;
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): lavapipe refuses a few
                                           // of glslc's modules
    }
  }
  EXPECT_GT(compared_with_peer * 2, programs);
}

INSTANTIATE_TEST_SUITE_P(Shard, RandomPrograms, ::testing::Range(0U, kShards));

}  // namespace
}  // namespace shale::test
