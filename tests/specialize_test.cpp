// Freezing specialization constants at compile time.
#include "support/expectations.h"
#include "support/hlsl.h"

namespace shale::test {
namespace {

const std::string& source() {
  static const std::string text = compute_shader(R"(layout(local_size_x_id = 9) in;
    layout(constant_id = 0) const int COUNT = 2;
    layout(constant_id = 1) const bool NEGATE = false;
    layout(constant_id = 2) const float SCALE = 1.0;
    void main() {
      int cells[COUNT * 2];
      for (int i = 0; i < cells.length(); i++) cells[i] = int(src[0]) + i;
      put(NEGATE ? -cells[COUNT * 2 - 1] : cells[0]); put(SCALE); put(gl_WorkGroupSize.x);
    })");
  return text;
}

TEST(Specialize, FreezesByNameOrIdFromSourceAndFromSpirv) {
  const std::string module = bytes_of(compile_with_glslc({source()})[0]);
  for (const char* level : {"-O0", "-O"}) {
    const Flags flags{level,          "--specialize", "COUNT=3", "--specialize=1=true",
                      "--specialize", "9=1"};
    for (const Words& frozen :
         {valid_module("a.comp", source(), flags), valid_module("a.spv", module, flags)}) {
      const Dispatch dispatch{{10}, 3, {{0, 1}, {2, bits(0.5F)}}};
      EXPECT_EQ(run_on_device(frozen, dispatch), Words({minus(15), bits(0.5F), 1}));
    }
  }
  const std::string code = assembly("a.spv", module, {"--specialize", "COUNT=3"});
  EXPECT_EQ(count(code, "OpLoopMerge") + count(code, " Function\n"), 0);
  expect_hlsl("[[vk::constant_id(4)]] const uint K = 1;", "put(K);", {}, {255},
              {"--specialize", "K=0xff"});
}

TEST(Specialize, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"CONUT=1",
       "no specialization constant 'CONUT'; the shader has 'COUNT' (0), 'NEGATE' (1), 'SCALE' (2), "
       "9"},
      {"COUNT=1.5", "takes a signed integer of 32 bits"},
      {"COUNT=3000000000", "takes a signed integer of 32 bits"},
      {"NEGATE=yes", "takes true or false"},
      {"COUNT=0", "size"}};
  for (const auto& [given, message] : cases) {
    const Compiled compiled = compile("a.comp", source(), {"--specialize", given});
    EXPECT_FALSE(compiled.succeeded);
    EXPECT_THAT(compiled.messages, HasSubstr(message));
  }
}

TEST(Specialize, RefusesToFreezeHalfOfAnId) {
  const std::string text = compute_shader(
      "layout(local_size_x_id = 0) in; layout(constant_id = 0) const uint SIZE = 1u; void main() { "
      "put(SIZE); }");
  EXPECT_THAT(compile("a.comp", text, {"--specialize", "SIZE=4"}).messages,
              HasSubstr("--specialize 0=VALUE"));
  EXPECT_THAT(assembly("a.comp", text, {"--specialize", "0=4"}), HasSubstr("LocalSize 4 1 1"));
}

TEST(Specialize, RefusesAnEmptyArrayOrGroupInSpirv) {
  const std::string module = bytes_of(compile_with_glslc({source()})[0]);
  EXPECT_THAT(compile("a.spv", module, {"--specialize", "COUNT=0"}).messages, HasSubstr("length"));
  EXPECT_THAT(compile("a.spv", module, {"--specialize", "9=0"}).messages, HasSubstr("work group"));
  EXPECT_THAT(compile("a.comp", source(), {"--specialize", "9=0"}).messages,
              HasSubstr("work group"));
}

}  // namespace
}  // namespace shale::test
