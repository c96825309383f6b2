#include "support/flag_table.h"

namespace shale::test {
namespace {

class SpirvOptFlags : public FlagTable {
 protected:
  SpirvOptFlags() {
    folder.write("a.frag", R"(#version 450
      layout(binding = 1) uniform sampler2D never_used;
      layout(binding = 2) uniform sampler2D used_in_dead_code;
      layout(location = 3) in float unused_input;
      layout(constant_id = 4) const int UNUSED = 1;
      layout(constant_id = 5) const int LEVEL = 2;
      layout(location = 0) out vec4 colour;
      bool never() { return false; }
      void main() { colour = never() ? texture(used_in_dead_code, vec2(0)) : vec4(LEVEL); })");
    output_of("glslc -fpreserve-bindings a.frag -o in.spv");
  }

  const std::string command = "spirv-opt in.spv -o -";
};

TEST_F(SpirvOptFlags, OnePassLeavesTheInterfaceAlone) {
  const std::vector<u32> constants = numbers_of("SpecId", command);
  for (const char* pass : {"--ccp", "--merge-blocks", "--eliminate-dead-branches", "--loop-unroll",
                           "--inline-entry-points-exhaustive", "--scalar-replacement=0",
                           "--eliminate-dead-functions", "--strip-debug"}) {
    const std::string with_pass = command + ' ' + pass;
    EXPECT_EQ(numbers_of("Binding", with_pass), (std::vector<u32>{1, 2})) << pass;
    EXPECT_EQ(numbers_of("Location", with_pass), (std::vector<u32>{0, 3})) << pass;
    EXPECT_EQ(numbers_of("SpecId", with_pass), constants) << pass;
  }
}

TEST_F(SpirvOptFlags, RemovesTheSameBindingsAsSpirvOpt) {
  expect_bindings(command, {{"-O", {}},
                            {"-Os --ccp", {}},
                            {"-O --preserve-bindings", {1, 2}},
                            {"--eliminate-dead-code-aggressive", {2}},
                            {"--eliminate-dead-code-aggressive --preserve-bindings", {1, 2}},
                            {"--ccp --remove-unused-interface-variables", {1, 2}}});
  // From SPIR-V 1.4 on, an entry point lists its bindings too.
  output_of("glslc -fpreserve-bindings --target-env=vulkan1.2 a.frag -o later.spv");
  expect_bindings("spirv-opt later.spv -o - -O", {{"--preserve-interface", {1, 2}}, {"", {}}});
}

TEST_F(SpirvOptFlags, PassesComeFromAFileAndInOrder) {
  folder.write("passes",
               "# "
               "--graphics-robust-access\r\n--set-spec-const-default-value=5:21\r\n\r\n--freeze-"
               "spec-const -O");
  expect_effects(command, {{"-Oconfig=passes", "OpConstant %[a-z0-9_]+ 21(\\.0)?\n"}});
  expect_no_effect(command + " --freeze-spec-const", "--set-spec-const-default-value 5:21");
  expect_no_effect(command, "--max-id-bound=5000000 --wrap-opkill --relax-block-layout");
  expect_messages(command + " -Oconfig=none", 2, {"cannot read the flags in 'none'"});
}

TEST_F(SpirvOptFlags, RefusesByName) {
  expect_refusals(
      command, 2,
      {"--descriptor-scalar-replacement", "--eliminate-dead-members", "--convert-relaxed-to-half",
       "--upgrade-memory-model", "--trim-capabilities", "--switch-descriptorset=0:1",
       "--loop-fusion 4", "--relax-struct-store", "--resolve-binding-conflicts", "--print-all"});
}

}  // namespace
}  // namespace shale::test
