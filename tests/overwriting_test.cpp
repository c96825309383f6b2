// No command destroys a file that is not its own earlier output, or leaves a stale one.
#include <nlohmann/json.hpp>

#include "support/running.h"

namespace shale::test {
namespace {

class Overwriting : public Running {
 protected:
  static constexpr const char* kShader =
      "#version 450\n#include \"h.h\"\nlayout(location = 0) out float o;\n"
      "#ifndef A\n#define A 0\n#endif\nvoid main() { o = V + A; }\n";
  static constexpr const char* kHeader = "#define V 10.0\n";

  Overwriting() {
    folder.write("a.frag", kShader);
    folder.write("b.frag", kShader);
    folder.write("h.h", kHeader);
    folder.write("m.yaml",
                 "version: 1\noutput: out\nshaders: [{source: a.frag, axes: {A: [0, 1]}}]");
  }

  void expect_refused(const std::string& arguments, const char* cause = "would destroy a source") {
    expect_messages(arguments, 2, {cause});
    EXPECT_EQ(folder.read("a.frag") + folder.read("b.frag") + folder.read("h.h"),
              std::string(kShader) + kShader + kHeader)
        << arguments;
  }

  int shell(const std::string& line) const {
    return bench::run_process({"/bin/sh", "-c", line}, folder.path("")).exit_code;
  }
};

TEST_F(Overwriting, NoOutputReplacesAFileThatWasRead) {
  folder.write("other.frag",
               "#version 450\nlayout(location = 0) out float o; void main() { o = 1; }");
  ASSERT_EQ(shell("ln -s h.h link"), 0);
  for (const char* command :
       {"compile a.frag -o ", "compile a.frag -E -o ", "compile a.frag -MD -o x.spv -MF ",
        "compile a.frag --emit=glsl -o ", "reflect a.frag -o ", "run a.frag --size 2x2 -o ",
        "diff a.frag other.frag -o ", "analyze a.frag --html ", "analyze a.frag -o "}) {
    for (const char* target : {"h.h", "./a.frag", "link"})
      expect_refused(std::string(command) + target);
  }
  EXPECT_FALSE(folder.has("x.spv"));
  folder.write("p.hlsl", "float4 main() : SV_Target { return 1; }");
  folder.write("flags", "-spirv -T ps_6_0");
  expect_refused("dxc @flags p.hlsl -Fo flags");
}

TEST_F(Overwriting, AFlagWithoutItsValueDoesNotTakeTheFirstShaderOfAGlob) {
  for (const char* command :
       {"analyze --html", "analyze -o", "compile -o", "glslc -S -o", "compile -MD -MF",
        "run --size 2x2 -o", "reflect -o", "compile --emit=glsl -o", "compile -E -o"})
    expect_refused(std::string(command) + " a.frag b.frag");
  output_of("compile a.frag b.frag");
  expect_refused("analyze --html a.frag.spv b.frag.spv");
}

TEST_F(Overwriting, AnOutputWithAShadersNameCanBeMadeAgain) {
  for (const char* flags : {"", " -S", " -mfmt=c", " -E", " --emit=glsl"}) {
    for (int round = 0; round < 2; ++round)
      output_of(std::string("compile a.frag -o out.frag") + flags);
    ASSERT_EQ(shell("rm out.frag"), 0);
  }
}

TEST_F(Overwriting, TwoOutputsCannotShareAPath) {
  expect_refused("compile a.frag -MD -MF x.spv -o ./x.spv", "two outputs");
  expect_refused("analyze a.frag --html x.spv -o x.spv", "two outputs");
  EXPECT_FALSE(folder.has("x.spv"));
  output_of("compile a.frag -MD -MF /dev/null -o /dev/null");
  folder.write("jobs", "a.frag -o x.spv\nb.frag -o ./x.spv");
  expect_refused("build --jobs jobs", "two jobs would both write");
  folder.write("jobs", "a.frag -o shale-out/index.json");
  expect_refused("build --jobs jobs", "two outputs");
}

TEST_F(Overwriting, AJobNeverReplacesTheSourceOfAnother) {
  folder.write("plain.frag", "#version 450\nvoid main() {}");
  for (const char* jobs :
       {"a.frag -o b.frag\nb.frag -o b.spv", "a.frag --emit=glsl -o b.frag\nb.frag",
        "plain.frag --emit=glsl -o h.h\nb.frag", "plain.frag -S -o jobs"}) {
    folder.write("jobs", jobs);
    expect_refused("build --jobs jobs --threads 1");
    EXPECT_EQ(folder.read("jobs"), jobs);
  }
  folder.write("jobs", "a.frag --emit=glsl -o b.frag\nb.frag");
  expect_refused("build --jobs jobs --shard 0/2");
  folder.write("jobs", "a.frag -o new.spv\nnew.spv -o again.spv");
  expect_refused("build --jobs jobs --threads 1", "one job's output and another's source");
}

TEST_F(Overwriting, AJobFollowsItsSourceAndItsResponseFile) {
  folder.write("p.hlsl", "float4 main() : SV_Target { return V; }");
  folder.write("jobs", "dxc @flags p.hlsl -Fo p.spv");
  for (const std::string value : {"1", "2"}) {
    folder.write("flags", "-spirv -T ps_6_0 -DV=" + value);
    output_of("build --jobs jobs");
    EXPECT_TRUE(folder.read("p.spv") == output_of("dxc @flags p.hlsl -Fo -")) << value;
  }
}

TEST_F(Overwriting, ShardsOfDifferentSourcesDoNotMerge) {
  output_of("build m.yaml --shard 0/2");
  folder.write("h.h", "#define V 20.0\n");
  output_of("build m.yaml --shard 1/2");
  expect_messages("build m.yaml --merge 2", 2, {"'h.h' has changed since shard 0/2"});
  ASSERT_EQ(shell("mv h.h away.h"), 0);
  expect_messages("build m.yaml --merge 2", 2, {"different versions of 'h.h'"});
  folder.write("h.h", "#define V 20.0\r\n");
  output_of("build m.yaml --shard 0/2");
  output_of("build m.yaml --merge 2");
}

TEST_F(Overwriting, ShardFilesOfVersionOneStillMerge) {
  output_of("build m.yaml -o whole");
  for (const std::string index : {"0", "1"}) {
    output_of("build m.yaml --shard " + index + "/2");
    const std::string name = "out/shard-" + index + "-of-2.json";
    const nlohmann::json shard = nlohmann::json::parse(folder.read(name));
    // The digest is what the first release wrote for this manifest.
    folder.write(name, nlohmann::json{{"version", 1},
                                      {"origin", "da99e4b352cc7b98517b92462938c3f3"},
                                      {"permutations", shard["permutations"]}}
                           .dump());
  }
  expect_messages("build m.yaml --merge 2", 0, {"does not record its sources"});
  EXPECT_EQ(folder.read("out/index.json"), folder.read("whole/index.json"));
}

TEST_F(Overwriting, ADamagedIndexIsRebuiltAndAForeignOneIsKept) {
  output_of("build m.yaml");
  const std::string index = folder.read("out/index.json");
  for (const std::string& damaged :
       {std::string(100, '\0'), index.substr(0, 9), index.substr(0, 60)}) {
    folder.write("out/index.json", damaged);
    output_of("build m.yaml");
    EXPECT_EQ(folder.read("out/index.json"), index);
  }
  folder.write("out/index.json", "{\"mine\": 1}");
  expect_messages("build m.yaml", 2, {"move or delete it"});
  EXPECT_EQ(folder.read("out/index.json"), "{\"mine\": 1}");
}

// make is the oracle: the output is up to date until its source or its header changes.
TEST_F(Overwriting, MakeReadsEveryPathOfARuleAsText) {
  for (const char c : std::string_view("=;|%:#$ *")) {
    const std::string name = formatted("a{}b", c);
    folder.write(name + ".h", kHeader);
    folder.write(name + ".frag", "#version 450\n#include \"" + name + ".h\"\nvoid main() {}");
    ASSERT_EQ(folder.shale({"compile", name + ".frag", "-MD", "-MF", "rule"}).exit_code, 0);
    folder.write("Makefile", "include rule\n%.spv:\n\t@echo\n");
    // make never picks a target with a percent sign as its default goal.
    const std::string ask = c == '%' ? "make -rq a%b.frag.spv" : "make -rq";
    for (const char* ending : {".frag", ".h"}) {
      EXPECT_EQ(
          shell("touch -d 2001-01-01 a?b.frag a?b.h && touch -d 2002-01-01 a?b.frag.spv && " + ask),
          0)
          << name;
      EXPECT_EQ(shell(formatted("touch '{}{}' && {}", name, ending, ask)), 1) << name << ending;
    }
    ASSERT_EQ(shell("rm a?b.*"), 0);
  }
}

}  // namespace
}  // namespace shale::test
