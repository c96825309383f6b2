// SPIR-V as input: forms that shale itself never writes, and modules that are broken.
#include <cstring>

#include "driver/spirv_input.h"
#include "support/running.h"

namespace shale::test {
namespace {

// A compute shader of four invocations with `uint dst[]`. `body` continues the block %entry, where
// %id is the invocation's index and %out points to dst[%id].
std::string module_text(const std::string& body, const std::string& annotations = "",
                        const std::string& declarations = "",
                        const std::string& capabilities = "") {
  return formatted(R"(OpCapability Shader
{}
OpMemoryModel {} GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 4 1 1
OpName %dst "dst"
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpMemberDecorate %block 0 Offset 0
OpDecorate %block BufferBlock
OpDecorate %dst DescriptorSet 0
OpDecorate %dst Binding 0
{}
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%words = OpTypeRuntimeArray %uint
%block = OpTypeStruct %words
%to_block = OpTypePointer Uniform %block
%to_word = OpTypePointer Uniform %uint
%to_input = OpTypePointer Input %uint
%dst = OpVariable %to_block Uniform
%index = OpVariable %to_input Input
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%u3 = OpConstant %uint 3
%u10 = OpConstant %uint 10
{}
%main = OpFunction %void None %action
%entry = OpLabel
%id = OpLoad %uint %index
%out = OpAccessChain %to_word %dst %u0 %id
{}
OpReturn
OpFunctionEnd
)",
                   capabilities,
                   capabilities.find("PhysicalStorage") != std::string::npos
                       ? "PhysicalStorageBuffer64"
                       : "Logical",
                   annotations, declarations, body);
}

class Reader : public Running {
 protected:
  // Runs the module as it is and after shale has rewritten it, with and without the optimizer. The
  // optimized module also runs on the device.
  void expect_dst(const std::string& text, const std::string& expected,
                  const std::string& flags = "") const {
    folder.write("a.spvasm", text);
    output_of("compile a.spvasm -O0 --validate --verify-ir -o plain.spv");
    output_of("compile a.spvasm --validate --verify-ir --verify -o small.spv");
    for (const char* input : {"a.spvasm", "plain.spv", "small.spv", "small.spv --device"})
      EXPECT_THAT(output_of(formatted("run {} --buffer 0.0=uint[4] {}", input, flags)),
                  HasSubstr("uint): " + expected + '\n'))
          << input;
  }
};

TEST_F(Reader, UndeclaredJoinsAndExitsFromInsideAnIf) {
  expect_dst(module_text(R"(%low = OpULessThan %bool %id %u2
    OpSelectionMerge %end None
    OpBranchConditional %low %a %b
    %a = OpLabel
    %first = OpIEqual %bool %id %u0
    OpBranchConditional %first %end %join
    %b = OpLabel
    %ten = OpIMul %uint %id %u10
    OpBranch %join
    %join = OpLabel
    %x = OpPhi %uint %u1 %a %ten %b
    %y = OpIAdd %uint %x %u1
    OpBranch %end
    %end = OpLabel
    %z = OpPhi %uint %u3 %a %y %join
    OpStore %out %z)"),
             "3 2 21 31");
}

TEST_F(Reader, FallthroughWithPhisInAnyOrderOfBlocks) {
  expect_dst(module_text(R"(OpSelectionMerge %end None
    OpSwitch %id %other 1 %one 0 %zero 3 %end
    %other = OpLabel
    OpBranch %end
    %one = OpLabel
    %once = OpIEqual %bool %id %u1
    OpBranchConditional %once %zero %end
    %zero = OpLabel
    %x = OpPhi %uint %u1 %entry %u2 %one
    %y = OpIMul %uint %x %u10
    OpBranch %end
    %end = OpLabel
    %z = OpPhi %uint %u3 %entry %y %zero %u0 %one %u2 %other
    OpStore %out %z)"),
             "10 20 2 3");
}

TEST_F(Reader, ContinueConstructsThatBranchAndValuesThatOutliveTheirLoop) {
  expect_dst(module_text(R"(OpBranch %head
    %head = OpLabel
    %i = OpPhi %uint %u0 %entry %next %back
    %a = OpPhi %uint %u1 %entry %b %back
    %b = OpPhi %uint %u2 %entry %a %back
    %here = OpAccessChain %to_word %dst %u0 %i
    OpLoopMerge %end %step None
    OpBranch %step
    %step = OpLabel
    %odd = OpIEqual %bool %i %u1
    OpSelectionMerge %back None
    OpBranchConditional %odd %nothing %back
    %nothing = OpLabel
    OpBranch %back
    %back = OpLabel
    %next = OpIAdd %uint %i %u1
    %more = OpULessThan %bool %i %id
    OpBranchConditional %more %head %end
    %end = OpLabel
    %tens = OpIMul %uint %a %u10
    %z = OpIAdd %uint %tens %next
    OpStore %here %z)"),
             "11 22 13 24");
}

TEST_F(Reader, ALoopOfOneBlockAndASwitchOn64Bits) {
  expect_dst(
      module_text(R"(OpBranch %loop
    %loop = OpLabel
    %i = OpPhi %uint %id %entry %next %loop
    %next = OpIAdd %uint %i %u3
    %more = OpULessThan %bool %next %u10
    OpLoopMerge %after %loop None
    OpBranchConditional %more %loop %after
    %after = OpLabel
    %wide = OpUConvert %ulong %next
    %high = OpShiftLeftLogical %ulong %wide %u32
    OpSelectionMerge %end None
    OpSwitch %high %end 0xC00000000 %twelve 0 %twelve
    %twelve = OpLabel
    OpBranch %end
    %end = OpLabel
    %z = OpPhi %uint %next %after %u1 %twelve
    OpStore %out %z)",
                  "", "%ulong = OpTypeInt 64 0\n%u32 = OpConstant %uint 32", "OpCapability Int64"),
      "1 10 11 1");
}

TEST_F(Reader, PointersIntoMemoryStepByTheirStride) {
  expect_dst(
      module_text(R"(%slot = OpAccessChain %to_pushed %push %u0
    %base = OpLoad %to_far %slot
    %at = OpPtrAccessChain %to_far %base %id
    %z = OpLoad %uint %at Aligned 4
    OpStore %out %z)",
                  "OpDecorate %to_far ArrayStride 8\nOpDecorate %pushed Block\nOpMemberDecorate "
                  "%pushed 0 Offset 0",
                  "%to_far = OpTypePointer PhysicalStorageBuffer %uint\n%pushed = OpTypeStruct "
                  "%to_far\n%to_push = OpTypePointer PushConstant %pushed\n%to_pushed = "
                  "OpTypePointer PushConstant %to_far\n%push = OpVariable %to_push PushConstant",
                  "OpCapability PhysicalStorageBufferAddresses\nOpExtension "
                  "\"SPV_KHR_physical_storage_buffer\""),
      "1 3 5 7", "--buffer data=uint:1,2,3,4,5,6,7 --set push._0=&data");
}

TEST_F(Reader, KeepsUnfamiliarDecorationsAndDropsDebugInstructions) {
  const std::string text =
      module_text(R"(%note = OpExtInst %void %extra 5 %id %text
    %real = OpConvertUToF %float %id
    %sum = OpFAdd %float %real %real
    %z = OpConvertFToU %uint %sum
    OpStore %out %z)",
                  R"(OpDecorateString %dst UserSemantic "mine"
    OpDecorate %group NoContraction
    %group = OpDecorationGroup
    OpGroupDecorate %group %sum)",
                  "",
                  "OpExtension \"SPV_GOOGLE_decorate_string\"\nOpExtension "
                  "\"SPV_GOOGLE_hlsl_functionality1\"\nOpExtension "
                  "\"SPV_KHR_non_semantic_info\"\n%extra = OpExtInstImport \"NonSemantic.Mine\"");
  expect_dst(std::string(text).insert(text.find("OpName"), "%text = OpString \"x\"\n"), "0 2 4 6");
  const std::string written = output_of("compile a.spvasm -S -o-");
  EXPECT_THAT(written, HasSubstr("UserSemantic \"mine\""));
  EXPECT_THAT(written, HasSubstr("NoContraction"));
}

TEST_F(Reader, FoldsNoFloatsThatAModeRoundsAnotherWay) {
  std::string text = module_text(
      "%third = OpFDiv %float %one %three\n%z = OpBitcast %uint %third\nOpStore %out %z", "",
      "%one = OpConstant %float 1\n%three = OpConstant %float 3",
      "OpCapability RoundingModeRTZ\nOpExtension \"SPV_KHR_float_controls\"");
  folder.write("a.spvasm", text);
  EXPECT_THAT(output_of("compile a.spvasm -S -o-"), Not(HasSubstr("OpFDiv")));
  folder.write("a.spvasm",
               text.insert(text.find("OpName"), "OpExecutionMode %main RoundingModeRTZ 32\n"));
  EXPECT_THAT(output_of("compile a.spvasm -S -o- --validate"), HasSubstr("OpFDiv"));
  expect_messages("run a.spvasm --buffer dst=uint[4]", 2, {"RoundingModeRTZ cannot be run"});
}

TEST_F(Reader, AnUndefinedValueIsReportedOnlyOnThePathThatTakesIt) {
  const auto text = [](const char* last) {
    return module_text(formatted(R"(%low = OpULessThan %bool %id %u2
      OpSelectionMerge %end None
      OpBranchConditional %low %then %end
      %then = OpLabel
      OpBranch %end
      %end = OpLabel
      %x = OpPhi %uint %u1 %then %nothing %entry
      %z = OpSelect %uint %low {}
      OpStore %out %z)",
                                 last),
                       "", "%nothing = OpUndef %uint");
  };
  expect_dst(text("%x %u2"), "1 1 2 2");
  EXPECT_THAT(output_of("run a.spvasm --buffer dst=uint[4] --trace 3"),
              HasSubstr("    %x = undefined\n"));
  folder.write("a.spvasm", text("%u2 %x"));
  expect_messages(
      "run a.spvasm --buffer dst=uint[4]", 1,
      {"is stored to 'dst' (lane 2", "OpStore %out %z", "born here", "%nothing = OpUndef %uint"});
}

TEST_F(Reader, EachEntryPointKeepsItsOwnInterface) {
  folder.write("both.spvasm", R"(OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %vs "vs" %position %attribute
    OpEntryPoint Fragment %ps "ps" %colour %unused
    OpEntryPoint Fragment %ps "again" %colour
    OpExecutionMode %ps OriginUpperLeft
    OpDecorate %position BuiltIn Position
    OpDecorate %attribute Location 0
    OpDecorate %colour Location 0
    OpDecorate %unused Location 0
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %in = OpTypePointer Input %vec4
    %out = OpTypePointer Output %vec4
    %half = OpConstant %float 0.5
    %grey = OpConstantComposite %vec4 %half %half %half %half
    %position = OpVariable %out Output
    %attribute = OpVariable %in Input
    %colour = OpVariable %out Output
    %unused = OpVariable %in Input
    %vs = OpFunction %void None %action
    %a = OpLabel
    OpCopyMemory %position %attribute
    OpReturn
    OpFunctionEnd
    %ps = OpFunction %void None %action
    %b = OpLabel
    OpStore %colour %grey
    OpReturn
    OpFunctionEnd)");
  for (const char* target : {"", "--target-env=vulkan1.3"}) {
    const std::string written =
        output_of(formatted("compile both.spvasm -S -o- --validate --verify {}", target));
    EXPECT_THAT(written,
                ::testing::ContainsRegex(
                    "\"vs\" %[0-9]+ %[0-9]+\n.*\"ps\" %[0-9]+ %[0-9]+\n.*\"again\" %[0-9]+\n"));
    EXPECT_EQ(count(written, "OriginUpperLeft"), 1U);
  }
  EXPECT_THAT(output_of("run both.spvasm --entry vs --entry ps --size 1x1 --buffer "
                        "0=-1,-1,0,1,3,-1,0,1,-1,3,0,1"),
              HasSubstr(": 0.5 0.5 0.5 0.5"));
  expect_messages("run both.spvasm --size 1x1", 2, {"'vs', 'ps', 'again'; choose with --entry"});
  EXPECT_EQ(count(output_of("diff both.spvasm both.spvasm --runs 5"), "no difference"), 3U);
}

TEST_F(Reader, TakesModulesForOpenGl) {
  folder.write("a.spvasm", module_text("%z = OpLoad %uint %loose\nOpStore %out %z",
                                       "OpDecorate %loose Location 3",
                                       "%to_loose = OpTypePointer UniformConstant %uint\n%loose = "
                                       "OpVariable %to_loose UniformConstant"));
  output_of("compile a.spvasm --validate --verify -o a.spv");
  EXPECT_THAT(output_of("run a.spv --buffer 0.0=uint[4] --buffer uniform.3=uint:8"),
              HasSubstr("8 8 8 8"));
  expect_messages("check a.spvasm --target-env=vulkan1.0", 1, {"UniformConstant"});
}

TEST_F(Reader, AModuleStaysOneForOpenGlWhenWhatShowedItIsDropped) {
  std::string text = module_text("OpStore %out %id", "OpDecorate %block GLSLPacked");
  const std::string_view only_vulkan_needs = "OpDecorate %dst Binding 0";
  folder.write("a.spvasm", text.erase(text.find(only_vulkan_needs), only_vulkan_needs.size()));
  EXPECT_THAT(output_of("compile a.spvasm --validate --verify -S -o -"),
              ::testing::Not(HasSubstr("GLSLPacked")));
}

TEST_F(Reader, ExplainsATypeFaultWithNamesAndLines) {
  const std::string text = module_text("OpLine %file 2 0\n%z = OpLoad %float %out");
  folder.write("a.spvasm",
               std::string(text).insert(text.find("OpName"),
                                        "%file = OpString \"source.comp\"\nOpSource GLSL 450 %file "
                                        "\"// first\n  float z = dst[id];\"\n"));
  expect_messages("check a.spvasm", 1,
                  {"source.comp:2:3: error:", "'float'", "'%out' (Uniform pointer to uint)",
                   "float z = dst[id];", "a.spvasm:", "%z = OpLoad %float %out"});
  folder.write("a.spv", bytes_of(assemble(module_text("OpStore %dst %id"), "vulkan1.0")));
  expect_messages("compile a.spv", 1, {"'dst'", "OpStore %dst"});
  folder.write("a.spvasm", module_text("%z = OpLod %uint %out"));
  expect_messages("check a.spvasm", 1, {"a.spvasm:36:", "OpLod"});
}

TEST_F(Reader, SourceLinesSurviveInModulesWithDebugInformation) {
  write_compute("a.comp", "void main() {\nuint x;\ndst[0] = x; }");
  output_of("compile a.comp -O0 -g -o a.spv");
  output_of("compile a.spv -O0 -g --validate -o b.spv");
  for (const char* module : {"a.spv", "b.spv"})
    expect_messages(formatted("run {} --buffer dst=uint[1]", module), 1,
                    {"a.comp:3:", "dst[0] = x; }", "'x' has not"});
}

// Only the pointer %chosen is decorated, and it has no index that could carry the mark.
TEST_F(Reader, KeepsNonUniformOnAPointerFromAPhiACallOrALoad) {
  const char* branch = R"(OpSelectionMerge %end None
    OpBranchConditional %is_first %then %end
    %then = OpLabel
    OpBranch %end
    %end = OpLabel)";
  const std::string phi =
      formatted("{}\n%buffer = OpPhi %to_B %first %then %second %start", branch);
  const std::pair<std::string, const char*> cases[] = {
      {formatted("{}\n%chosen = OpPhi %to_uint %word %then %other %start", branch), "%chosen"},
      {"%chosen = OpFunctionCall %to_uint %pick %index", "%chosen"},
      {"OpStore %holder %own\n%chosen = OpLoad %to_uint %holder", "%chosen"},
      {phi + "\n%chosen = OpAccessChain %to_uint %buffer %zero", "%chosen"},
      {phi + "\n%chosen = OpAccessChain %to_uint %buffer %zero", "%buffer"},
      // The call's result is used outside the construct that makes it.
      {R"(OpSelectionMerge %end None
          OpBranchConditional %is_first %then %leave
          %then = OpLabel
          %chosen = OpFunctionCall %to_uint %pick %index
          OpBranch %end
          %leave = OpLabel
          OpReturn
          %end = OpLabel)",
       "%chosen"}};
  for (const auto& [body, marked] : cases) {
    folder.write("a.spvasm", formatted(R"(OpCapability Shader
      OpCapability VariablePointers
      OpCapability ShaderNonUniform
      OpCapability StorageBufferArrayNonUniformIndexing
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %lane %all
      OpExecutionMode %main LocalSize 4 1 1
      OpDecorate %lane BuiltIn LocalInvocationIndex
      OpDecorate %all DescriptorSet 0
      OpDecorate %all Binding 0
      OpDecorate %B Block
      OpMemberDecorate %B 0 Offset 0
      OpDecorate {} NonUniform
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %bool = OpTypeBool
      %uint = OpTypeInt 32 0
      %zero = OpConstant %uint 0
      %one = OpConstant %uint 1
      %four = OpConstant %uint 4
      %B = OpTypeStruct %uint
      %Bs = OpTypeArray %B %four
      %to_input = OpTypePointer Input %uint
      %to_Bs = OpTypePointer StorageBuffer %Bs
      %to_B = OpTypePointer StorageBuffer %B
      %to_uint = OpTypePointer StorageBuffer %uint
      %to_pointer = OpTypePointer Function %to_uint
      %picker = OpTypeFunction %to_uint %uint
      %lane = OpVariable %to_input Input
      %all = OpVariable %to_Bs StorageBuffer
      %pick = OpFunction %to_uint None %picker
      %which = OpFunctionParameter %uint
      %pick_start = OpLabel
      %picked = OpAccessChain %to_uint %all %which %zero
      OpReturnValue %picked
      OpFunctionEnd
      %main = OpFunction %void None %action
      %start = OpLabel
      %holder = OpVariable %to_pointer Function
      %index = OpLoad %uint %lane
      %is_first = OpIEqual %bool %index %zero
      %first = OpAccessChain %to_B %all %zero
      %second = OpAccessChain %to_B %all %one
      %word = OpAccessChain %to_uint %first %zero
      %other = OpAccessChain %to_uint %second %zero
      %own = OpAccessChain %to_uint %all %index %zero
      {}
      OpStore %chosen %four
      OpReturn
      OpFunctionEnd)",
                                       marked, body));
    for (const char* level : {"-O0", "-O"}) {
      const std::string text = output_of(
          formatted("compile a.spvasm --target-env=vulkan1.2 --validate -S -o- {}", level));
      const size_t pointer = text.rfind("OpStore ") + std::strlen("OpStore ");
      EXPECT_THAT(text,
                  HasSubstr(formatted("OpDecorate {} NonUniform",
                                      text.substr(pointer, text.find(' ', pointer) - pointer))))
          << level << '\n'
          << body;
    }
  }
}

TEST(ReadErrors, TellAnInvalidModuleFromAnUnsupportedOne) {
  const auto id_of = [](const std::string& text) {
    driver::Request request;
    request.input.language = driver::Language::Spirv;
    request.validation.is_skipped = text.find("Linkage") != std::string::npos;
    const std::string bytes = bytes_of(assemble(text, "vulkan1.0"));
    return driver::compile_any("a.spv", {bytes, {}, 0}, request).diagnostics.at(0).id;
  };
  EXPECT_EQ(id_of(module_text("OpStore %dst %id")), DiagnosticId::InvalidModule);
  EXPECT_EQ(id_of(module_text("", "", "", "OpCapability Linkage")), DiagnosticId::Unsupported);
}

TEST_F(Reader, TakesEitherByteOrder) {
  Words words = assemble(module_text("OpStore %out %id"), "vulkan1.0");
  folder.write("little.spv", bytes_of(words));
  for (u32& word : words) word = byte_swapped(word);
  folder.write("big.spv", bytes_of(words));
  EXPECT_EQ(output_of("compile big.spv -o-"), output_of("compile little.spv -o-"));
  EXPECT_THAT(output_of("run big.spv --buffer dst=uint[4]"), HasSubstr("0 1 2 3"));
}

TEST(BrokenModules, GetAMessageOrAreStillValid) {
  const std::string whole = bytes_of(valid_module(
      "a.comp",
      compute_shader(R"(struct S { uint a[2]; vec2 b; }; layout(binding = 3) uniform sampler2D t;
    void main() { S s = S(uint[](1u, src[0]), vec2(1)); for (uint i = 0u; i < src[1]; i++) { switch (i) { case 1u: s.a[i]++; default: put(textureLod(t, s.b.yx, 0.0).x); } } put(s.a[1]); })"),
      {"-O0"}));
  driver::Request request;
  request.input.language = driver::Language::Spirv;
  request.optimization.enabled = true;
  for (size_t size = 0; size < whole.size(); size += 7) {
    const driver::Result result =
        driver::compile_any("a.spv", {whole.substr(0, size), {}, 0}, request);
    ASSERT_FALSE(result.succeeded) << size;
    EXPECT_NE(result.diagnostics.at(0).message.text, "");
  }
  for (size_t at = 4; at < whole.size(); at += 2) {
    std::string changed = whole;
    changed[at] = static_cast<char>(changed[at] + (at % 8 < 4 ? 1 : -1));
    const driver::Result result = driver::compile_any("a.spv", {changed, {}, 0}, request);
    EXPECT_EQ(result.succeeded ? driver::validate_output("a.spv", result, request).size() + 1
                               : result.diagnostics.size(),
              1U)
        << at;
  }
}

}  // namespace
}  // namespace shale::test
