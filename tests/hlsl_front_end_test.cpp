// What the HLSL front end hands to a target: an immutable checked shader, and IR with no bindings.
#include "driver/back_end.h"
#include "front/hlsl/front_end.h"
#include "ir/source_layout.h"
#include "legalize/vulkan/interface.h"
#include "support/hlsl.h"

namespace shale::test {
namespace {

class HlslFrontEnd : public ::testing::Test {
 protected:
  void check(const std::string& text, List<hlsl::EntryChoice> choices) {
    hlsl::Dialect dialect(options, names, 0);
    std::vector<std::string> included;
    tokens = pp::preprocess({sources, names, diagnostics, dialect}, {}, "a.hlsl", {text, {}, 0},
                            included);
    checked = hlsl::check_shader(tokens, options, choices, names, diagnostics, module);
    for (const Diagnostic& each : diagnostics.take()) ADD_FAILURE() << render(each, false);
  }

  // Lowers `main` into `module`, and stops before legalization.
  const ir::Interface& lower_main(const std::string& text, Stage stage) {
    check(text, {{"main", stage}});
    if (checked != nullptr) hlsl::lower_shader(*checked, 0, options, diagnostics, module);
    return *module.interface;
  }

  // Compiles one of the chosen entry points from a copy of the checked module.
  Words compile_copy(size_t choice, const driver::Request& request) const {
    Diagnostics own(sources, "a.hlsl", WarningPolicy::Report);
    const auto unit = std::make_shared<driver::Unit>();
    unit->module = std::make_unique<ir::Module>(hlsl::copy_for_lowering(module));
    hlsl::lower_shader(*checked, choice, options, own, *unit->module);
    legalize::vulkan::assign_interface(*unit->module, request.target.vulkan, own);
    driver::Result result;
    driver::run_back_end(unit, request, own, spv::SourceLanguage::HLSL, options.model * 10, result);
    return result.words;
  }

  SourceManager sources;
  Interner names;
  Diagnostics diagnostics{sources, "a.hlsl", WarningPolicy::Report};
  hlsl::Options options;
  pp::Output tokens;
  ir::Module module;
  std::shared_ptr<const hlsl::CheckedSource> checked;
};

TEST_F(HlslFrontEnd, OneCheckServesTargetsWithDifferentLayoutsAndBindings) {
  const std::string text = R"(
    cbuffer Frame : register(b1) { float3 eye; float scale[2]; float4x4 view; };
    RWStructuredBuffer<float4> log;
    groupshared uint total;
    static float bias = eye.x * 2;
    template <class T> T twice(T x) { return x + x; }
    void bump(inout uint x) { ++x; }
    float4 shade(float2 uv : UV, uniform Texture2D image) : SV_Target {
      uint calls = 0;
      bump(calls);
      return twice(image.Load(int3(uv, calls))) * scale[1] + bias;
    }
    [numthreads(8, 1, 1)] void count(int2 id : SV_DispatchThreadID) {
      bump(total);
      log[log.IncrementCounter()] = view[twice(id.y) + total];
    })";
  const hlsl::EntryChoice choices[] = {{"shade", Stage::Fragment}, {"count", Stage::Compute}};
  options.for_optimizer = true;
  check(text, choices);
  ASSERT_NE(checked, nullptr);

  driver::Request requests[2];
  requests[1].target.vulkan.layout = target::LayoutChoice::Direct3d;
  requests[1].target.vulkan.shifts.push_back({'b', 10, {}, {}});
  for (size_t i = 0; i < 2; ++i) {
    driver::Request& request = requests[i];
    request.input.language = driver::Language::Hlsl;
    request.input.hlsl.entry = choices[i].name;
    request.input.hlsl.stage = choices[i].stage;
    request.optimization.enabled = true;
    const Words expected = driver::compile("a.hlsl", {text, {}, 0}, request).words;
    ASSERT_FALSE(expected.empty());
    EXPECT_EQ(compile_copy(i, request), expected);
  }
}

TEST_F(HlslFrontEnd, ResourcesKeepWhatTheSourceSaysAndHaveNoBindings) {
  const ir::Interface& interface = lower_main(R"hlsl(
    RWTexture2D<snorm min16float2> images[2][3] : register(u4, space1);
    [[vk::binding(7, 2)]] SamplerComparisonState shadow;
    AppendStructuredBuffer<half3> points;
    [RootSignature("CBV(b0)," "SRV(t0)")] [numthreads(1, 1, 1)]
    void main() { points.Append(images[1][2][uint2(0, 0)].xyx); })hlsl",
                                              Stage::Compute);
  ASSERT_EQ(interface.resources.size(), 3U);
  const ir::Resource &images = interface.resources[0], &shadow = interface.resources[1],
                     &points = interface.resources[2];
  EXPECT_EQ(images.type_name, "RWTexture2D");
  EXPECT_EQ(interface.spelling_of(images.element), "min16float2");
  EXPECT_EQ(images.normalization, ir::Normalization::Snorm);
  EXPECT_EQ(images.dimensions, (std::vector<u32>{2, 3}));
  EXPECT_EQ(images.register_class, 'u');
  ASSERT_TRUE(images.stated_register);
  EXPECT_EQ(images.stated_register->number, 4U);
  EXPECT_EQ(images.stated_register->space, 1U);
  EXPECT_EQ(shadow.kind, ir::ResourceKind::ComparisonSampler);
  EXPECT_EQ(shadow.vk.binding, 7U);
  EXPECT_EQ(shadow.vk.set, 2U);
  EXPECT_FALSE(shadow.is_reached);
  EXPECT_TRUE(points.is_reached && points.counter);
  EXPECT_EQ(interface.entry_points.at(0).root_signature, "CBV(b0),SRV(t0)");
  for (const ir::Declaration& variable : module.declarations)
    EXPECT_FALSE(variable.has(spv::Decoration::Binding)) << variable.name;
}

TEST_F(HlslFrontEnd, StageVariablesKeepTheirSemanticsAndHaveNoLocationsOrBuiltIns) {
  const ir::Interface& interface = lower_main(R"(
    struct Pair { float2 first; centroid float second; };
    float4 main(noperspective Pair pair : TEXCOORD3, uint front : SV_IsFrontFace) : SV_Target2 {
      return pair.first.x + pair.second + front;
    })",
                                              Stage::Fragment);
  const ir::EntryInterface& entry = interface.entry_points.at(0);
  ASSERT_EQ(entry.inputs.size(), 3U);
  EXPECT_EQ(entry.inputs[0].interpolation, (ir::Interpolation{.is_noperspective = true}));
  EXPECT_EQ(entry.inputs[1].semantic.text(), "TEXCOORD4");
  EXPECT_EQ(entry.inputs[1].interpolation, (ir::Interpolation{.is_centroid = true}));
  EXPECT_EQ(entry.inputs[2].system_value, ir::SystemValue::IsFrontFace);
  EXPECT_EQ(module.types[module[entry.inputs[2].variable].type].element, ir::kUint);
  EXPECT_EQ(entry.outputs.at(0).system_value, ir::SystemValue::Target);
  EXPECT_EQ(entry.outputs.at(0).semantic.index, 2U);
  for (const ir::Declaration& variable : module.declarations)
    EXPECT_TRUE(variable.decorations.empty()) << variable.name;
}

// The expected offsets are those in DXC's listing of this buffer for DXIL.
TEST_F(HlslFrontEnd, Direct3dOffsetsFollowFromTheRecordedTypes) {
  const ir::Interface& interface = lower_main(R"(
    cbuffer C { float a; float2 b[2]; float c; row_major float2x3 d; float e; float3x2 f; half g; };
    float main() : SV_Target { return a; })",
                                              Stage::Fragment);
  ir::Layouts layouts;
  const ir::LayoutId layout =
      ir::SourceLayouts(interface, layouts)
          .of(interface.resources.at(0).element, ir::LayoutRule::Direct3dConstants, Loc::None);
  std::vector<u32> offsets;
  for (const ir::Layout::Field& field : layouts[layout].fields) offsets.push_back(field.offset);
  EXPECT_EQ(offsets, (std::vector<u32>{0, 16, 40, 48, 76, 80, 108}));
}

}  // namespace
}  // namespace shale::test
