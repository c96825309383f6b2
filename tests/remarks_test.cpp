// The optimizer's remarks about what it did and what it missed.
#include <nlohmann/json.hpp>

#include "support/expectations.h"

namespace shale::test {
namespace {

constexpr const char* kText = R"(layout(binding = 2) uniform U { int n; };
layout(constant_id = 0) const int N = 4;
void main() {
  float aa[33], big[900], sum = 0.0;
  [[unroll]] for (int i = 0; i < n; i++) aa[i] = float(src[i]);
  [[unroll]] for (int i = 0; i < N; i++) put(aa[i]);
  for (int i = 0; i < n; i++) sum += 1.0;
  for (int i = 0; i < 900; i++) big[i] = float(src[i]);
  uint small[3];
  for (int i = 0; i < 3; i++) small[i] = src[i];
  put(big[7] + float(small[2]));
})";

TEST(Remarks, GiveTheCauseAndTheWayOut) {
  const std::string said = compile("a.comp", compute_shader(kText), {"--remarks"}).messages;
  for (const char* expected :
       {"a.comp:4:9: remark: 'aa' stays in memory (132 bytes) because of the index on line 5",
        "a.comp:5:14: remark: this loop was not unrolled, because its bound depends on uniform 'n'",
        "specialization constant 'N'; the driver can unroll it, or freeze that with --specialize",
        "a.comp:7:3: remark: this loop was removed, because nothing reads its result",
        "and the budget is 8192; mark it to be unrolled, or raise --unroll-budget",
        "a.comp:9:8: remark: 'small' needs no memory",
        "a.comp:10:3: remark: this loop was unrolled, because the indices of a local array"})
    EXPECT_EQ(count(said, expected), 1) << expected << '\n' << said;
}

TEST(Remarks, ChangeNoByte) {
  EXPECT_EQ(compile("a.comp", compute_shader(kText), {"--remarks"}).words,
            compile("a.comp", compute_shader(kText), {}).words);
}

TEST(Remarks, ComeAsJson) {
  const Folder folder;
  folder.write("a.comp", compute_shader(kText));
  const bench::Finished run = folder.shale({"glslc", "-O", "--remarks=json", "a.comp"});
  ASSERT_EQ(run.exit_code, 0);
  const nlohmann::json list = nlohmann::json::parse(run.error).at("diagnostics");
  const auto has = [&](int line, const char* topic, const char* outcome) {
    return std::any_of(list.begin(), list.end(), [&](const nlohmann::json& each) {
      return each.at("severity") == "remark" && each.at("line") == line &&
             each.at("topic") == topic && each.at("outcome") == outcome;
    });
  };
  EXPECT_TRUE(has(4, "array", "missed") && has(5, "unroll", "missed") &&
              has(7, "dead-code", "done") && has(10, "unroll", "done"));
  EXPECT_THAT(folder.shale({"glslc", "--remarks", "a.comp"}).error, HasSubstr("pass -O"));
}

TEST(Remarks, AHintThatFailsIsAWarningButNotInTheDropIns) {
  const Folder folder;
  folder.write("a.comp", compute_shader(kText));
  const std::string said = folder.shale({"compile", "a.comp"}).error;
  EXPECT_EQ(count(said, "warning: "), 1);
  EXPECT_THAT(said, HasSubstr("a.comp:5:14: warning: this loop was not unrolled"));
  EXPECT_EQ(folder.shale({"glslc", "-O", "a.comp"}).error, "");
  EXPECT_EQ(folder.shale({"compile", "-Os", "a.comp"}).error, "");
}

}  // namespace
}  // namespace shale::test
