#include <filesystem>
#include <nlohmann/json.hpp>

#include "support/running.h"

namespace shale::test {
namespace {

using nlohmann::json;
namespace fs = std::filesystem;

class Build : public Running {
 protected:
  Build() {
    folder.write("p/late/gain.h", "#define BASE 2.0\n");
    folder.write("p/a.frag", R"(#version 450
      #include "gain.h"
      layout(location = 0) out vec4 colour;
      #ifndef FOG
      #define FOG 0
      #endif
      void main() { colour = vec4(BASE * GAIN, FOG, 0, 1); })");
    folder.write("p/b.hlsl",
                 "float4 red() : SV_Target { return 1; } float4 other() : SV_Target { return 0; }");
    folder.write("p/shaders.yaml", R"(version: 1
output: out
flags: [-Iearly, -Ilate]
shaders:
  - source: a.frag
    axes: {GAIN: [1, 2, 3], FOG: [null, 0, 1], IDLE: [x, y]}
    exclude: [{GAIN: 3, FOG: 1}]
  - {source: b.hlsl, entry: red, name: "\"red\" */ ??/ \\"}
)");
  }

  std::string build(const std::string& flags = "") const {
    return output_of("build p/shaders.yaml " + flags);
  }

  void expect_bytes_of_single_compiles(const std::string& out = "p/out") const {
    const json index = json::parse(folder.read(out + "/index.json"));
    EXPECT_EQ(index["version"], 1);
    ASSERT_EQ(index["permutations"].size(), 17);
    for (const json& each : index["permutations"]) {
      std::string arguments =
          each["shader"] == "a.frag" ? "p/a.frag -Ip/early -Ip/late" : "p/b.hlsl -fentry-point=red";
      for (const auto& define : each["defines"].items())
        arguments += " -D" + define.key() + '=' + define.value().get<std::string>();
      EXPECT_TRUE(folder.read(out + '/' + each["output"].get<std::string>()) ==
                  output_of("compile -o- " + arguments))
          << arguments;
    }
  }

  std::map<std::string, std::string> files_in(const std::string& name) const {
    std::map<std::string, std::string> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.path(name))) {
      if (entry.is_regular_file()) files[entry.path().filename()] = read_file(entry.path()).bytes;
    }
    return files;
  }

  bench::Finished script(const std::string& text) const {
    return bench::run_process({"/bin/bash", "-ec", "cd \"$1\"; shale=$2; " + text, "bash",
                               folder.path(""), shale_path()});
  }
};

// From the second compile that reads a file, a thread reuses that file's cached tokens.
TEST_F(Build, CachedTokensFollowTheMacrosOfEachPermutation) {
  folder.write("p/late/gain.h",
               "#if GAIN == 1\r\n#define BASE(x) (x + \\\r\n 1.0)\r\n#elif GAIN == 2\r\n"
               "#  ifdef FOG /* \r\n#else */\r\n#define BASE(x) x\r\n#  else\r\n#define BASE(x) "
               "7.0\r\n#  end\\\r\nif\r\n"
               "#else\r\nfloat BASE(float x) { return -x; }\r\n#endif\r\n"
               "#ifndef AGAIN\r\n#define AGAIN\r\nconst float kFirst = 0.25;\r\n#endif\r\n");
  folder.write("p/a.frag", R"(#version 450
    #include "gain.h"
    layout(location = 0) out vec4 colour;
    #ifndef FOG
    const int FOG = 5;
    #endif
    void main() { colour = vec4(BA\
SE
      (kFirst +
    #if GAIN > 1
       GAIN
    #else
       __LINE__
    #endif
      ) * 2.0, FOG, 1e+1, .5); })");
  EXPECT_THAT(build("--threads 1"), HasSubstr(" 0 failed; 9 distinct"));
  expect_bytes_of_single_compiles();
}

TEST_F(Build, DoesEachPieceOfWorkOnce) {
  const std::string summary = build("--threads 1");
  EXPECT_THAT(
      summary,
      HasSubstr("6 compiled, 11 the same after preprocessing, 0 cached, 0 failed; 6 distinct"));
  EXPECT_THAT(summary, HasSubstr("never changed an output of a.frag: IDLE\n"));
  expect_bytes_of_single_compiles();
  EXPECT_THAT(build(), HasSubstr("0 compiled, 0 the same after preprocessing, 17 cached"));
  build("--threads 16 -o other");
  EXPECT_TRUE(files_in("other") == files_in("p/out"));
}

TEST_F(Build, AnyNumberOfThreadsGivesTheSameFiles) {
  build("--threads 1 -o one --reflect");
  build("--threads 16 --reflect");
  expect_bytes_of_single_compiles();
  EXPECT_TRUE(files_in("one") == files_in("p/out"));
}

TEST_F(Build, ADxcJobNeedNotNameItsOutput) {
  folder.write("jobs.txt", "dxc -spirv -T ps_6_0 -E red p/b.hlsl\n");
  output_of("build --jobs jobs.txt -o out");
  const std::string name = json::parse(folder.read("out/index.json"))["permutations"][0]["output"];
  EXPECT_TRUE(folder.read("out/" + name) ==
              output_of("dxc -spirv -T ps_6_0 -E red p/b.hlsl -Fo -"));
}

TEST_F(Build, SeesAChangedHeaderAndOneThatHidesIt) {
  build();
  for (const auto& [path, text] :
       {std::pair("p/late/gain.h", "#define BASE 3.0"), {"p/early/gain.h", "#define BASE 5.0"}}) {
    folder.write(path, text);
    EXPECT_THAT(build(), HasSubstr(" 1 cached"));
    expect_bytes_of_single_compiles();
    EXPECT_EQ(files_in("p/out").size(), 6 + 1);
  }
}

TEST_F(Build, ADamagedCacheEntryIsAMiss) {
  build();
  const auto whole = files_in("p/out");
  for (const std::string place : {"p/out/cache/", "p/out/"}) {
    for (size_t eighths = 0; eighths <= 8; ++eighths) {
      for (auto [name, bytes] : files_in(place)) {
        bytes[(bytes.size() - 1) * eighths / 8] ^= 1;
        if (name != "index.json") folder.write(place + name, bytes);
      }
      EXPECT_THAT(build("--threads 1"), HasSubstr(place == "p/out/" ? "0 compiled" : "6 compiled"));
      EXPECT_TRUE(files_in("p/out") == whole);
    }
  }
}

TEST_F(Build, TheCacheHoldsEqualOutputsOnceAndOutlivesTheirHolder) {
  folder.write("p/copy.frag", folder.read("p/a.frag"));
  folder.write("jobs.txt", "p/a.frag -Ip/late -DGAIN=1\np/copy.frag -Ip/late -DGAIN=1\n");
  const std::string command = "build --jobs jobs.txt -o out --threads 1",
                    module = output_of("compile -o- p/copy.frag -Ip/late -DGAIN=1");
  output_of(command);
  EXPECT_EQ(std::ranges::count_if(
                files_in("out/cache"),
                [&](const auto& file) { return file.second.find(module) != std::string::npos; }),
            1);
  script("rm out/*.spv");
  EXPECT_THAT(output_of(command), HasSubstr(" 2 cached"));

  folder.write("p/a.frag", "#version 450\nvoid main() {}");
  script("rm out/*.spv");
  output_of(command);
  const std::string name = json::parse(folder.read("out/index.json"))["permutations"][1]["output"];
  EXPECT_TRUE(folder.read("out/" + name) == module);
  EXPECT_THAT(output_of(command), HasSubstr(" 2 cached"));
}

// A limit on the size of files stops the first long write halfway. Its signal ends the process, as
// `kill -9` would. If the signal is ignored, the write fails instead, as on a full disk.
TEST_F(Build, AKillOrAFullDiskLeavesNothingWrong) {
  for (const char* handling : {"-", "''"}) {
    for (const int bytes : {1, 100, 300, 700}) {
      script("rm -rf p/out");
      const bench::Finished cut = script(
          formatted("trap {} XFSZ; prlimit --core=0 --fsize={} \"$shale\" build p/shaders.yaml",
                    handling, bytes));
      EXPECT_NE(cut.exit_code, 0) << bytes;
      EXPECT_FALSE(folder.has("p/out/index.json"));
      const auto left = files_in("p/out");
      build();
      for (const auto& [name, before] : left)
        EXPECT_TRUE(!name.ends_with(".spv") || folder.read("p/out/" + name) == before) << name;
      expect_bytes_of_single_compiles();
    }
  }
}

TEST_F(Build, TheCacheKeepsToItsLimitAndToItsOwnFiles) {
  folder.write("cache/notes.txt", "mine");
  std::string jobs;
  for (int i = 0; i < 400; ++i) jobs += formatted("p/a.frag -Ip/late -DGAIN={}\n", i);
  folder.write("jobs.txt", jobs);
  for (const char* cache : {"cache", "new"}) {
    output_of(formatted("build --jobs jobs.txt --cache {} --cache-limit 1", cache));
    EXPECT_THAT(std::stoi(script(formatted("du -kc {}/*.entry | tail -1", cache)).out),
                ::testing::AllOf(::testing::Le(1024), ::testing::Gt(512)));
  }
  EXPECT_EQ(folder.read("cache/notes.txt"), "mine");
}

TEST_F(Build, ACommonErrorIsShownOnceAndLeavesTheIndex) {
  build();
  const std::string index = folder.read("p/out/index.json");
  folder.write("p/late/gain.h", "#if GAIN == 2\n#error no\n#endif\n#define BASE 2.0");
  const bench::Finished run = shale("build p/shaders.yaml --keep-going");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(count(run.error, "error:"), 1);
  EXPECT_THAT(run.error, HasSubstr("in 6 permutations, first in a.frag; all have GAIN=2\n"));
  EXPECT_THAT(shale("build p/shaders.yaml --threads 1").out, HasSubstr(" 1 failed"));
  EXPECT_EQ(folder.read("p/out/index.json"), index);
}

TEST_F(Build, AHeaderHoldsTheWordsAndNamesStayText) {
  build("--header all-shaders.h --reflect");
  const json last = json::parse(folder.read("p/out/index.json"))["permutations"].back();
  EXPECT_EQ(json::parse(folder.read(
                "p/out/" + last["reflection"].get<std::string>()))["entryPoints"][0]["name"],
            "red");
  folder.write("main.c", R"(#include <stdio.h>
    #include "all-shaders.h"
    int main(void) {
      const struct all_shaders_permutation* last = &all_shaders_index[16];
      printf("%s|%s|", all_shaders_index[2].defines, last->shader);
      return fwrite(last->words, 1, last->bytes, stdout) != last->bytes;
    })");
  EXPECT_TRUE(script("cc -std=c99 -Werror main.c; ./a.out").out ==
              "GAIN=1 FOG=0 IDLE=x|\"red\" */ ?\?/ \\|" +
                  output_of("compile -o- p/b.hlsl -fentry-point=red"));
  expect_messages("build p/shaders.yaml --header p/late/gain.h", 2, {"gain.h", "not replaced"});
}

TEST_F(Build, ShardsMergeToTheBytesOfOneBuild) {
  build("-o whole --header whole/a.h");
  build("--shard 0/3 --cache c0");
  build("--shard 2/3 --cache c2");
  expect_messages("build p/shaders.yaml --merge 3", 2, {"shard 1/3 has not been built"});
  build("--shard 1/3 --cache c1");
  build("--merge 3 --header p/out/a.h");
  EXPECT_TRUE(files_in("p/out") == files_in("whole"));
}

TEST_F(Build, JobsWriteWhereTheySay) {
  folder.write("jobs.txt",
               "\xEF\xBB\xBF# shale jobs 1\r\nglslc p/a.frag -Ip/late -DGAIN=1 -o 'a b.spv' "
               "-MD\r\n\r\ndxc -spirv -T ps_6_0 -E red p/b.hlsl -Fo b.spv\r\n");
  for (int round = 0; round < 2; ++round) {
    output_of("build --jobs jobs.txt");
    EXPECT_TRUE(folder.read("a b.spv") == output_of("glslc p/a.frag -Ip/late -DGAIN=1 -o-"));
    EXPECT_TRUE(folder.read("b.spv") == output_of("dxc -spirv -T ps_6_0 -E red p/b.hlsl -Fo -"));
    EXPECT_EQ(folder.read("a b.spv.d"), "a\\ b.spv: p/a.frag p/late/gain.h\n");
    script("rm *.spv *.d");
  }
  folder.write("jobs.txt",
               "p/a.frag -Ip/late -DGAIN=1 -o a.spv\np/a.frag -Ip/late -DGAIN=2 -o a.spv");
  expect_messages("build --jobs jobs.txt", 2, {"two jobs would both write 'a.spv'"});
}

TEST_F(Build, QuotesCanHoldAnyPartOfAWord) {
  folder.write("jobs.txt", "\tp/a.frag\t-I'p'/\"late\" -DGAIN=\"1 \"+' 2' -o it\"'\"s''.spv");
  output_of("build --jobs jobs.txt");
  EXPECT_TRUE(folder.read("it's.spv") == output_of("compile p/a.frag -Ip/late -DGAIN=1+2 -o-"));
  folder.write("jobs.txt", "p/a.frag -o 'a.spv");
  expect_messages("build --jobs jobs.txt", 2, {"jobs.txt:1: a quote is never closed"});
}

TEST_F(Build, AnErrorInTheManifestHasALocation) {
  for (const auto& [text, message] :
       {std::pair("version: 2", "m.yaml:1:10: this shale reads only"),
        {"shaders: []", "needs 'version: 1'"},
        {"version: 1\nshaders:\n- sorce: a",
         "3:3: 'sorce' is not a key here; did you mean 'source'?"},
        {"version: 1\nshaders:\n- {source: a, axes: {A: [1]}, exclude: [{A: 2}]}",
         "does not have this value"},
        {"version: 1\nshaders: [{source: a}, {source: a}]", "two shaders are named 'a'"},
        {"version: 1\nshaders:\n\t- source: a", "this has tabs"}}) {
    folder.write("m.yaml", text);
    expect_messages("build m.yaml", 2, {message});
  }
}

TEST_F(Build, WatchingRebuildsOnSave) {
  const bench::Finished run =
      script(R"sh(coproc watcher { exec timeout 60 "$shale" build p/shaders.yaml --watch; }
    await() { while read -r line <&"${watcher[0]}"; do [[ $line != watching* ]] || return 0; done; return 1; }
    await; echo '#define BASE 7.0' >new.h; mv new.h p/late/gain.h; await; kill "$watcher_PID")sh");
  EXPECT_EQ(run.exit_code, 0) << run.error;
  expect_bytes_of_single_compiles();
}

}  // namespace
}  // namespace shale::test
