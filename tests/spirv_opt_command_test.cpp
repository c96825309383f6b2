#include <filesystem>

#include "spirv/disassembler.h"
#include "support/expectations.h"

namespace shale::test {
namespace {

class SpirvOpt : public ::testing::Test {
 protected:
  SpirvOpt() {
    folder.write("a.frag", R"(#version 450
      #extension GL_EXT_debug_printf : require
      layout(binding = 5) uniform sampler2D unused_image;
      layout(location = 3) in float unused_input;
      layout(location = 4) sample in float per_sample;
      layout(constant_id = 7) const int LEVEL = 2;
      layout(location = 0) out int colour;
      int twice(int x) { return x * 2; }
      void main() { debugPrintfEXT("here"); colour = twice(LEVEL); })");
    EXPECT_EQ(folder.shale({"glslc", "-g", "-fpreserve-bindings", "a.frag", "-o", "in.spv"}).error,
              "");
  }

  std::string after(Flags flags, const std::string& input = "in.spv") const {
    flags.insert(flags.begin(), "spirv-opt");
    flags.insert(flags.end(), {input, "-o", "-"});
    const bench::Finished run = folder.shale(flags);
    EXPECT_EQ(run.error, "");
    EXPECT_EQ(validate(words_of(run.out), "vulkan1.0"), "");
    return run.exit_code == 0 ? spirv::disassemble(words_of(run.out)) : "";
  }

  Folder folder;
};

TEST_F(SpirvOpt, OptimizesOnlyWhenAsked) {
  EXPECT_THAT(after({}), ::testing::AllOf(HasSubstr("OpFunctionCall"), HasSubstr("unused_image")));
  for (const char* flag :
       {"-O", "-Os", "--inline-entry-points-exhaustive", "--scalar-replacement=100"})
    EXPECT_THAT(after({flag, "--target-env=vulkan1.3", "--scalar-block-layout"}),
                Not(HasSubstr("OpFunctionCall")));
}

TEST_F(SpirvOpt, StripsAndPreserves) {
  const auto declares = [&](const Flags& flags, const char* what) {
    return count(after(flags), what) != 0;
  };
  EXPECT_TRUE(declares({"-O"}, "OpName") && declares({"-O"}, "OpLine") &&
              declares({"-O"}, "Location 4"));
  EXPECT_FALSE(declares({"-O"}, "Binding 5") || declares({"-O"}, "Location 3"));
  EXPECT_TRUE(declares({"-O", "--preserve-bindings"}, "Binding 5"));
  EXPECT_TRUE(declares({"-O", "--preserve-interface"}, "Location 3"));
  EXPECT_FALSE(declares({"--strip-debug"}, "OpName") || declares({"--strip-debug"}, "OpLine"));
  EXPECT_TRUE(declares({"-O"}, "DebugPrintf"));
  EXPECT_FALSE(declares({"--strip-nonsemantic"}, "DebugPrintf\"") ||
               declares({"--strip-nonsemantic"}, "non_semantic"));
}

TEST_F(SpirvOpt, SetsAndFreezesConstants) {
  EXPECT_THAT(after({"--set-spec-const-default-value", "7:21 8:1"}),
              ::testing::ContainsRegex("OpSpecConstant %[0-9a-z_]+ 21\n"));
  const std::string frozen =
      after({"--set-spec-const-default-value=7:21", "--freeze-spec-const", "-O"});
  EXPECT_THAT(frozen, ::testing::ContainsRegex("OpConstant %[0-9a-z_]+ 42\n"));
  EXPECT_THAT(frozen, Not(HasSubstr("SpecId")));
}

TEST_F(SpirvOpt, WorksInPlaceAndThroughALink) {
  std::filesystem::create_symlink(shale_path(), folder.path("spirv-opt"));
  EXPECT_EQ(bench::run_process({folder.path("spirv-opt"), "-O", "in.spv", "-o", "in.spv"},
                               folder.path(""))
                .error,
            "");
  EXPECT_THAT(after({}), Not(HasSubstr("OpFunctionCall")));
}

TEST_F(SpirvOpt, RefusesByName) {
  const bench::Finished run =
      folder.shale({"spirv-opt", "--graphics-robust-access", "in.spv", "-o", "out.spv"});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.error, HasSubstr("--graphics-robust-access is not supported"));
  EXPECT_THAT(folder.shale({"spirv-opt", "-O", "in.spv"}).error, HasSubstr("pass -o FILE"));
}

TEST_F(SpirvOpt, LegalizesAResourceInAVariable) {
  const auto write = [&](const std::string& between) {
    folder.write("illegal.spv", bytes_of(assemble(R"(OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint Fragment %main "main" %out %flag
      OpExecutionMode %main OriginUpperLeft
      OpDecorate %out Location 0
      OpDecorate %flag BuiltIn FrontFacing
      OpDecorate %first DescriptorSet 0
      OpDecorate %first Binding 0
      OpDecorate %second DescriptorSet 0
      OpDecorate %second Binding 1
      %void = OpTypeVoid
      %signature = OpTypeFunction %void
      %bool = OpTypeBool
      %int = OpTypeInt 32 1
      %float = OpTypeFloat 32
      %v2int = OpTypeVector %int 2
      %v4 = OpTypeVector %float 4
      %image = OpTypeImage %float 2D 0 0 0 1 Unknown
      %holder = OpTypeStruct %image
      %zero = OpConstant %int 0
      %origin = OpConstantNull %v2int
      %to_image = OpTypePointer UniformConstant %image
      %to_holder = OpTypePointer Function %holder
      %to_held = OpTypePointer Function %image
      %to_v4 = OpTypePointer Output %v4
      %to_bool = OpTypePointer Input %bool
      %first = OpVariable %to_image UniformConstant
      %second = OpVariable %to_image UniformConstant
      %out = OpVariable %to_v4 Output
      %flag = OpVariable %to_bool Input
      %main = OpFunction %void None %signature
      %start = OpLabel
      %local = OpVariable %to_holder Function
      %member = OpAccessChain %to_held %local %zero
      %given = OpLoad %image %first
      OpStore %member %given
      )" + between + R"(
      %held = OpLoad %image %member
      %texel = OpImageFetch %v4 %held %origin Lod %zero
      OpStore %out %texel
      OpReturn
      OpFunctionEnd)",
                                                  "spv1.0")));
  };
  write("");
  EXPECT_THAT(after({"--legalize-hlsl"}, "illegal.spv"), Not(HasSubstr(" Function\n")));
  write(R"(%front = OpLoad %bool %flag
    OpSelectionMerge %join None
    OpBranchConditional %front %change %join
    %change = OpLabel
    %other = OpLoad %image %second
    OpStore %member %other
    OpBranch %join
    %join = OpLabel)");
  EXPECT_EQ(
      folder.shale({"spirv-opt", "--legalize-hlsl", "illegal.spv", "-o", "out.spv"}).exit_code, 1);
  EXPECT_FALSE(folder.has("out.spv"));
}

}  // namespace
}  // namespace shale::test
