#include <filesystem>

#include "support/flag_table.h"

namespace shale::test {
namespace {

class DxcFlags : public FlagTable {
 protected:
  DxcFlags() {
    folder.write("all.hlsl", kHlslOfEachClass);
    folder.write("inc/outer.hlsli", "#include \"inner.hlsli\"\n");
    folder.write("inc/inner.hlsli", "RWStructuredBuffer<uint> results;\n");
    folder.write("a.hlsl",
                 "#include \"outer.hlsli\"\n[numthreads(1, 1, 1)] void start() { results[0] = "
                 "COUNT + __HLSL_VERSION; }\n");
    folder.write("v.hlsl", R"(struct Item { float first; float2 second; };
      StructuredBuffer<Item> items;
      cbuffer Constants { float2x2 turn; float weights[2]; };
      float4 main(uint vertex : SV_VertexID) : SV_Position {
        return float4(mul(turn, items[vertex].second.xy), max(weights[1], 2), 1);
      })");
  }

  const std::string pixel = "dxc -spirv -T ps_6_2 all.hlsl -Fo -",
                    vertex = "dxc -spirv -T vs_6_2 v.hlsl -Fo -",
                    compute = "dxc -spirv -T cs_6_0 -E start -I inc -D COUNT a.hlsl";
};

TEST_F(DxcFlags, AFlagAndItsValueMayBeOneArgument) {
  const Flags joined{"-T cs_6_0", "-HV 2018", "-E  start", "-D COUNT=3", "-I inc", "a.hlsl"};
  const auto with = [&](Flags flags) {
    flags.insert(flags.end(), joined.begin(), joined.end());
    const bench::Finished run = folder.shale(flags);
    EXPECT_EQ(run.error, "");
    return run.out;
  };
  EXPECT_THAT(with({"dxc", "-spirv", "", "-D", "", "-I", ""}), HasSubstr(" 2021\n"));
  EXPECT_THAT(with({"compile", "-S", "-o -"}), HasSubstr(" 2021\n"));
  const std::string line = R"(-spirv "-T cs_6_0" "/E start" "-D COUNT=4" "-I inc" a.hlsl)";
  folder.write("flags.rsp", line);
  EXPECT_THAT(output_of("dxc @flags.rsp"), HasSubstr(" 2025\n"));
  folder.write("jobs.txt", "dxc " + line + " \"-Fo job.spv\"\n");
  EXPECT_EQ(shale("build --jobs jobs.txt -o out").exit_code, 0);
  EXPECT_EQ(folder.read("job.spv"), output_of("dxc @flags.rsp -Fo -"));
}

TEST_F(DxcFlags, ChangeTheModule) {
  expect_effects(vertex,
                 {{"-fvk-invert-y", "OpFNegate"},
                  {"-fvk-support-nonzero-base-vertex", "BaseVertex"},
                  {"-Zpr", "ColMajor"},
                  {"-Gis", "SignedZeroInfNanPreserve 32.*NoContraction"},
                  {"-fspv-target-env=vulkan1.3 -fspv-use-vulkan-memory-model", "Logical Vulkan"},
                  {"-denorm FTZ", "DenormFlushToZero"},
                  {"-ffinite-math-only", "FMax"},
                  {"-fvk-use-scalar-layout", "ArrayStride 4\n"},
                  {"-fvk-use-dx-layout", "ArrayStride 12"},
                  {"-fspv-entrypoint-name=other", "\"other\""},
                  {"-fspv-reflect", "\"SV_VertexID\""},
                  {"-fspv-enable-maximal-reconvergence", "MaximallyReconvergesKHR"},
                  {"-auto-binding-space 3", "DescriptorSet 3"},
                  {"-Zi", "OpLine"},
                  {"-fspv-debug=line", "OpLine"}});
  expect_bindings(pixel, {{"-fvk-t-shift 10 0", {1, 4, 5, 6, 7, 12, 13}},
                          {"-fvk-u-shift 10 all", {1, 2, 3, 6, 7, 14, 15}},
                          {"-fvk-s-shift 10 1 -fvk-b-shift 10 0", {1, 2, 3, 4, 5, 7, 16}}});
  expect_no_effect(vertex + " -fvk-use-dx-layout", "-fvk-use-scalar-layout");
  expect_messages(vertex + " -fvk-use-dx-layout -fvk-use-gl-layout", 2, {"does not go with"});
  expect_messages(vertex + " -fspv-max-id 10", 1, {"ids"});
}

TEST_F(DxcFlags, SomeCannotChangeTheModule) {
  expect_no_effect(
      pixel,
      "-nologo -Vd -Ges -Gfa -Zsb -Zs -all_resources_bound -res_may_alias -pack-prefix-stable "
      "-Qstrip_priv -Qstrip_rootsignature -Qstrip_debug -Qstrip_reflect -enable-lifetime-markers "
      "-opt-disable gvn -opt-select a b -rootsig-define SIGNATURE -force-rootsig-ver rootsig_1_1 "
      "-validator-version 1.7 -encoding UTF8 -fspv-use-emulated-heap -Wall -Wextra -Wno-shadow "
      "-setrootsignature file -ferror-limit=5 -fspv-max-id 3FFFFF");
  expect_no_effect(pixel, "-Oconfig=--ccp,--loop-unroll");
  expect_no_effect(pixel, "-Zi -Qembed_debug -Qstrip_debug -fspv-reflect -Qstrip_reflect");
  expect_no_effect(pixel, "-default-linkage external -exports main -precise-output SV_Target");
  EXPECT_EQ(output_of("dxc stray -spirv -T ps_6_2 all.hlsl -Fo -"), output_of(pixel));
  expect_messages("dxc v.hlsl -spirv -T ps_6_2 all.hlsl", 2, {"takes one file"});
  expect_no_effect(pixel, "-Zi -fspv-debug=tool");
  expect_no_effect(pixel, "-no-such-flag -Qunused-arguments");
}

TEST_F(DxcFlags, RefusesByName) {
  expect_refusals(
      pixel, 2,
      {"-Gec", "-Fre file", "-Frs file", "-Fsh file", "-fcgl", "-ignore-line-directives",
       "-dumpbin", "-ftime-trace=file", "-verify", "-encoding wide",
       "-fspv-debug=vulkan-with-source", "-fspv-use-descriptor-heap", "-Werror=shadow",
       "-Oconfig=--ccp,--relax-float-ops", "-Gec -Qunused-arguments"});
}

TEST_F(DxcFlags, DebugInformationGoesToItsOwnFile) {
  const std::string plain = output_of(compute + " -Fo -"),
                    debug = output_of(compute + " -Zi -Fo -");
  ASSERT_NE(plain, debug);
  output_of(compute + " -Zi -Qstrip_debug -Fo a.spv -Fd a.pdb");
  EXPECT_EQ(folder.read("a.spv"), plain);
  EXPECT_EQ(folder.read("a.pdb"), debug);
  output_of(compute + " -Zi -Fo b.spv -Fd inc/");
  EXPECT_EQ(folder.read("b.spv"), debug);
  EXPECT_EQ(folder.read("inc/b.spv.debug.spv"), debug);
}

TEST_F(DxcFlags, MessagesAndIncludesGoWhereTheyAreAskedFor) {
  const bench::Finished failed = shale(compute + " -Dresults -Fe log -fdiagnostics-format=msvc");
  EXPECT_EQ(std::pair(failed.exit_code, failed.error), std::pair(1, std::string()));
  EXPECT_THAT(folder.read("log"), HasSubstr("inc/inner.hlsli(1,"));
  EXPECT_EQ(output_of(compute + " -Fo a.spv -Fe log -H"),
            "; Opening file [./inc/outer.hlsli], stack top [0]\n"
            "; Opening file [./inc/inner.hlsli], stack top [1]\n");
  EXPECT_EQ(folder.read("log"), "");
}

TEST_F(DxcFlags, NoOutputReplacesASourceOrAnotherOutput) {
  for (const char* flags : {" -Fe inc/inner.hlsli", " -Fd a.hlsl", " -Fe a.spv", " -Fd a.spv"})
    EXPECT_EQ(shale(compute + " -Fo a.spv" + flags).exit_code, 2) << flags;
  EXPECT_THAT(folder.read("inc/inner.hlsli"), HasSubstr("results"));
  EXPECT_THAT(folder.read("a.hlsl"), HasSubstr("start"));
  folder.write("kept.spv", "module");
  output_of(compute + " -P -Fo kept.spv");
  EXPECT_EQ(folder.read("kept.spv"), "module");
  EXPECT_THAT(folder.read("a.i"), HasSubstr("results[0] = 1 + 2021"));
}

TEST_F(DxcFlags, InlineSpirvIsValidatedFromAnyInput) {
  folder.write("warns.hlsl", "float2 main(float4 v : V) : SV_Target { return v; }");
  const auto write_add = [&](const char* name, const char* type) {
    folder.write(name, formatted("[[vk::ext_instruction(129)]] float add(float a, {0} b);\n"
                                 "float main(float a : A, nointerpolation {0} b : B) : SV_Target "
                                 "{{ return add(a, b); }}",
                                 type));
  };
  write_add("good.hlsl", "float");
  write_add("bad.hlsl", "int");
  const bench::Finished run = shale("compile warns.hlsl good.hlsl bad.hlsl");
  EXPECT_EQ(std::pair(run.exit_code, count(run.error, "warning:")), std::pair(1, size_t{1}));
  EXPECT_TRUE(folder.has("warns.spv") && folder.has("good.spv") && !folder.has("bad.spv"));
  output_of("dxc -spirv -T ps_6_0 bad.hlsl -Vd");

  const auto piped = [&](const std::string& program, const char* name) {
    return bench::run_process(
        {"/bin/sh", "-c", R"(cat "$1" | "$0" dxc -spirv -T ps_6_0 -)", program, name},
        folder.path(""));
  };
  EXPECT_THAT(piped(shale_path(), "good.hlsl").out, HasSubstr("OpFAdd"));
  EXPECT_THAT(piped(shale_path(), "bad.hlsl").error, HasSubstr("FAdd"));
  std::filesystem::copy_file(shale_path(), folder.path("alone"));
  EXPECT_THAT(piped(folder.path("alone"), "good.hlsl").error,
              HasSubstr("warning: the inline SPIR-V was not validated"));
}

TEST_F(DxcFlags, TheLastOptimizationLevelWins) {
  folder.write("loop.hlsl", R"(float4 main(float4 v : V) : SV_Target {
    if (v.x > 0) v = sin(v * 3) + v.y; else v = sin(v * 3) * v.z;
    return v; })");
  const std::string command = "dxc -spirv -T ps_6_0 loop.hlsl ";
  ASSERT_NE(output_of(command + "-Os"), output_of(command + "-O3"));
  for (const std::string last : {"-O", "-O1", "-O3", "-O0", "-Od"})
    EXPECT_EQ(output_of(formatted("{}-Os {}", command, last)), output_of(command + last)) << last;
  EXPECT_EQ(output_of(command + "-O3 -Os"), output_of(command + "-Os"));
}

}  // namespace
}  // namespace shale::test
