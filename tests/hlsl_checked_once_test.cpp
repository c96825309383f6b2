// HLSL that is parsed and checked once can be lowered several times, even by concurrent threads.
#include <iterator>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "driver/back_end.h"
#include "front/hlsl/front_end.h"
#include "legalize/vulkan/interface.h"
#include "support/expectations.h"

namespace shale::test {
namespace {

// Each entry point makes lowering add something that must not leak into the others: a buffer's
// counter, a heap, built-in variables, a payload that makes `bump` take a reference, or inline
// SPIR-V.
constexpr const char* kSharedHeader = R"(
cbuffer Frame : register(b0) { float4x4 view; float exposure; };
float4 tint;
Texture2D albedo : register(t1);
SamplerState smooth : register(s2);
RWStructuredBuffer<uint> counts : register(u3);
groupshared uint total;
static float scale = exposure * 2;

template <class T> T late(T x);
template <class T> T square(T x) { return late(x) * x; }
struct Bits { uint low : 4; uint high : 28; uint sum() { return low + high; } };
struct Varying { float4 at : SV_Position; float2 uv : UV; nointerpolation uint id : ID; };
struct Payload { float t; };
void bump(inout float x) { x += square(scale); }
float4 read(Texture2D t, float2 uv) { return t.Sample(smooth, uv); }
[[vk::ext_capability(/* ShaderClockKHR */ 5055), vk::ext_extension("SPV_KHR_shader_clock")]]
[[vk::ext_instruction(/* OpReadClockKHR */ 5056)]] uint2 clock(uint scope);

Varying place(float3 at : POSITION, uint id : SV_VertexID) {
  Varying result = {mul(view, float4(at, 1)), at.xy, id};
  bump(result.uv.x);
  return result;
}
float4 shade(Varying input) : SV_Target {
  Texture2D other = ResourceDescriptorHeap[NonUniformResourceIndex(input.id)];
  clip(EvaluateAttributeCentroid(input.uv).x);
  return read(albedo, input.uv) * read(other, square(input.uv)) * tint;
}
[numthreads(64, 1, 1)] void tally(uint i : SV_GroupIndex) {
  Bits bits = (Bits)counts[i];
  InterlockedAdd(total, bits.sum() + WaveGetLaneIndex() + clock(3).x);
  counts[counts.IncrementCounter()] = total;
}
[shader("miss")] void sky(inout Payload payload) { bump(payload.t); }
[maxvertexcount(1)] void copy(point Varying input[1], inout PointStream<Varying> points) {
  points.Append(input[0]);
}
template <class T> T late(T x) { return x + 1; }
)";

constexpr const char* kEntryNames[] = {"place", "shade", "tally", "sky", "copy"};

driver::Request request_for_header(bool optimizes) {
  driver::Request request;
  request.input.language = driver::Language::Hlsl;
  request.target.spirv_minor = 5;
  request.optimization.enabled = request.input.hlsl.for_optimizer = optimizes;
  request.input.hlsl.names = driver::keeps_names(request);
  return request;
}

Words compile_on_its_own(driver::Request request, const char* entry) {
  request.input.hlsl.entry = entry;
  return driver::compile("shared.hlsli", {kSharedHeader, {}, 0}, request).words;
}

class CheckedHeader {
 public:
  explicit CheckedHeader(const driver::Request& request) : request_(request) {
    Diagnostics diagnostics(sources_, "shared.hlsli", WarningPolicy::MakeErrors);
    module_.spirv_minor = request.target.spirv_minor.value_or(0);
    hlsl::Dialect dialect(request.input.hlsl, names_, module_.spirv_minor);
    std::vector<std::string> included;
    const pp::Output tokens = pp::preprocess({sources_, names_, diagnostics, dialect}, {},
                                             "shared.hlsli", {kSharedHeader, {}, 0}, included);
    std::vector<hlsl::EntryChoice> choices(std::size(kEntryNames));
    for (size_t i = 0; i < choices.size(); ++i) choices[i].name = kEntryNames[i];
    checked_ =
        hlsl::check_shader(tokens, request.input.hlsl, choices, names_, diagnostics, module_);
  }

  bool is_valid() const { return checked_ != nullptr; }

  // The tokens, the parser and the checker are gone by now.
  Words compile(size_t entry) const {
    Diagnostics diagnostics(sources_, "shared.hlsli", WarningPolicy::MakeErrors);
    const auto unit = std::make_shared<driver::Unit>();
    unit->module = std::make_unique<ir::Module>(hlsl::copy_for_lowering(module_));
    const hlsl::Options& options = request_.input.hlsl;
    hlsl::lower_shader(*checked_, entry, options, diagnostics, *unit->module);
    legalize::vulkan::assign_interface(*unit->module, request_.target.vulkan, diagnostics);
    driver::Result result;
    driver::run_back_end(unit, request_, diagnostics, spv::SourceLanguage::HLSL, options.model * 10,
                         result);
    return result.words;
  }

 private:
  const driver::Request& request_;
  SourceManager sources_;
  Interner names_;
  ir::Module module_;
  std::shared_ptr<const hlsl::CheckedSource> checked_;
};

TEST(HlslCheckedOnce, TwoThreadsLowerDifferentShadersAndGetTheUsualBytes) {
  constexpr size_t kCount = std::size(kEntryNames);
  for (const bool optimizes : {false, true}) {
    const driver::Request request = request_for_header(optimizes);
    const CheckedHeader header(request);
    ASSERT_TRUE(header.is_valid());
    // Each thread lowers every entry point, in opposite orders, so that anything which one lowering
    // left behind would reach another.
    std::vector<Words> forwards(kCount), backwards(kCount);
    std::thread first([&] {
      for (size_t i = 0; i < kCount; ++i) forwards[i] = header.compile(i);
    });
    std::thread second([&] {
      for (size_t i = kCount; i-- > 0;) backwards[i] = header.compile(i);
    });
    first.join();
    second.join();
    for (size_t i = 0; i < kCount; ++i) {
      SCOPED_TRACE(formatted("{}, optimized: {}", kEntryNames[i], optimizes));
      const Words expected = compile_on_its_own(request, kEntryNames[i]);
      ASSERT_FALSE(expected.empty());
      EXPECT_EQ(forwards[i], expected);
      EXPECT_EQ(backwards[i], expected);
    }
  }
}

}  // namespace
}  // namespace shale::test
