// The cost model, on shaders whose cost can be counted by hand.
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cost/code.h"
#include "driver/analysis.h"
#include "support/random_program.h"
#include "support/running.h"

namespace shale::test {
namespace {

using nlohmann::json;

class Analyze : public Running {
 protected:
  // `text` starts at line 1.
  void write_fragment(const std::string& text, const std::string& name = "a.frag") const {
    folder.write(name,
                 "#version 310 es\nprecision highp float;\nuniform highp sampler2D image;\nin vec2 "
                 "uv;\nout vec4 colour;\n#line 1\n" +
                     text);
  }
  json shader(const std::string& arguments) const {
    return json::parse(output_of("analyze --verify-ir --format json " + arguments))["shaders"][0];
  }
  json variant(const std::string& arguments) const { return shader(arguments)["variants"][0]; }

  static json property(const json& owner, const std::string& name) {
    for (const json& each : owner["properties"]) {
      if (each["name"] == name) return each["value"];
    }
    throw std::runtime_error("no property " + name);
  }
  static json on(const json& variant, const json& counts, const std::string& pipe) {
    const json& pipes = variant["performance"]["pipelines"];
    return counts.at(std::find(pipes.begin(), pipes.end(), pipe) - pipes.begin());
  }
  static json cycles(const json& variant, const std::string& pipe,
                     const std::string& path = "total") {
    return on(variant, variant["performance"][path + "_cycles"]["cycle_count"], pipe);
  }
  // The number of instructions that `body` runs on the FMA pipe of Mali-G78.
  double fma_count(const std::string& body, const std::string& head = "") const {
    write_fragment(head + "void main() { vec4 a = texture(image, uv), b = texture(image, uv.yx);" +
                   body + "}");
    const json result = variant("a.frag --core G78");
    double sum = 0;
    for (const json& line : result["explanation"]["lines"])
      sum += on(result, line["cycles"], "arith_fma").get<double>();
    const cost::Core& core = *cost::find_core("G78");
    return std::round(sum * core.instructions_per_cycle /
                      core.fit(spv::ExecutionModel::Fragment, target::Api::Vulkan).scale);
  }
};

TEST_F(Analyze, SamplesAndVaryingsCostWhatEachCoreTakes) {
  write_fragment(
      "in mediump vec4 tint; void main() { colour = texture(image, uv) * texture(image, uv) * "
      "texture(image, uv.yx) * tint; }");
  for (const auto& [core, texture, varying] : {std::tuple("Mali-G52", 1.0, 0.5),
                                               {"g78", 0.5, 0.5},
                                               {"G710", 0.25, 0.25},
                                               {"G720", 0.25, 0.125}}) {
    const json result = variant(std::string("a.frag --core ") + core);
    EXPECT_EQ(cycles(result, "texture"), texture) << core;
    EXPECT_EQ(cycles(result, "varying"), varying) << core;
  }
  const json midgard = variant("a.frag --core T880");
  EXPECT_EQ(cycles(midgard, "texture"), 2);
  EXPECT_EQ(cycles(midgard, "load_store"), 2);
}

TEST_F(Analyze, SelectionFusesPacksAndHoists) {
  EXPECT_EQ(fma_count("colour = a * b;"), 4);
  EXPECT_EQ(fma_count("colour = clamp(a * -abs(b) + a, 0.0, 1.0);"), 4);
  EXPECT_EQ(fma_count("colour = vec4((a * b).x);"), 1);
  EXPECT_EQ(fma_count("colour = vec4(dot(a, b));"), 4);
  EXPECT_EQ(fma_count("mediump vec4 x = a, y = b; colour = x * y;"), 2);
  EXPECT_EQ(fma_count("colour = (m * n) * (a + b);", "uniform mat4 m, n;"), 20);
}

TEST_F(Analyze, PathsFollowBranchesAndCountLoops) {
  const auto texture_paths = [&](const std::string& body) {
    write_fragment("uniform int n; void main() { vec4 a = uv.xyxy;" + body + "colour = a; }");
    const json result = variant("a.frag --core T880");
    return json{cycles(result, "texture"), cycles(result, "texture", "shortest_path"),
                cycles(result, "texture", "longest_path")};
  };
  const std::string once = "a = texture(image, a.xy);";
  EXPECT_EQ(texture_paths("if (a.x > 0.0) {" + once + once + "} else a = texture(image, a.yx);"),
            json({3, 1, 2}));
  EXPECT_EQ(texture_paths("for (int i = 0; i < 50; ++i)" + once), json({1, 50, 50}));
  EXPECT_EQ(texture_paths("int i = 0; do {" + once + "} while (++i < 9);"), json({1, 9, 9}));
  EXPECT_EQ(texture_paths("for (int i = 0; i < 5; ++i) for (int j = 0; j < 7; ++j)" + once),
            json({1, 35, 35}));
  EXPECT_EQ(texture_paths("for (int i = 0; i < 50; ++i) {" + once + "if (a.x > 1.0) break; }"),
            json({1, 1, 50}));
  EXPECT_EQ(texture_paths("for (int i = 0; i < n; ++i) {" + once + once + "}"),
            json({2, 0, nullptr}));
  const json result = variant("a.frag --core T880"), loop = result["explanation"]["loops"][0];
  EXPECT_EQ(loop["repeats"], nullptr);
  EXPECT_EQ(on(result, loop["iteration"], "texture"), 2);
}

TEST_F(Analyze, LinesAndFunctionsAreChargedThroughInlining) {
  write_fragment(R"(vec4 tap(vec2 at) { return texture(image, at); }
    vec4 pair(vec2 at) { return tap(at) + tap(at.yx); }
    void main() {
      colour = pair(uv * 2.0);
      colour += tap(uv) + texture(image, uv * 3.0);
    })");
  const json result = variant("a.frag --core T880");
  using Costs = std::map<json, std::pair<double, double>>;
  Costs lines, functions;
  for (const json& each : result["explanation"]["lines"])
    lines[each["line"]] = {on(result, each["cycles"], "texture"),
                           on(result, each["in_calls"], "texture")};
  for (const json& each : result["explanation"]["functions"])
    functions[each["name"]] = {on(result, each["cycles"], "texture"),
                               on(result, each["with_calls"], "texture")};
  EXPECT_EQ(lines, (Costs{{1, {3, 0}}, {2, {0, 2}}, {4, {0, 2}}, {5, {1, 1}}}));
  EXPECT_EQ(functions, (Costs{{"tap", {3, 3}}, {"pair", {0, 2}}, {"main", {1, 4}}}));
}

TEST_F(Analyze, ThePeakIsNamedAndTheOrderOfTheSourceCanSpill) {
  std::string fetches, sum = "colour = vec4(0)";
  for (int i = 0; i < 12; ++i) {
    fetches += formatted("vec4 v{} = textureLod(image, uv, {}.0);\n", i, i);
    sum += formatted(" + v{}", i);
  }
  write_fragment("void main() {\n" + fetches + sum + ";\n}");
  const json report = shader("a.frag --core T880 --schedule=source"),
             &result = report["variants"][0], &peak = result["explanation"]["peak"];
  EXPECT_EQ(peak["bytes"], 12 * 16);
  EXPECT_EQ(peak["line"], 13);
  EXPECT_EQ(peak["live"][4],
            json({{"name", "v4"}, {"bytes", 16}, {"file", "a.frag"}, {"line", 6}}));
  EXPECT_EQ(property(result, "work_registers_used"), 8);
  EXPECT_EQ(property(result, "thread_occupancy"), 50);
  EXPECT_GE(property(result, "stack_spill_bytes"), 4 * 16);
  EXPECT_GE(cycles(result, "load_store"), 8);
  EXPECT_EQ(result["explanation"]["occupancy_step"],
            json({{"work_registers", 4}, {"occupancy", 100}}));
  EXPECT_EQ(report["in_shales_order"]["stack_bytes"], 0);
  EXPECT_EQ(report["in_shales_order"]["work_registers"], 3);
  EXPECT_THAT(output_of("analyze a.frag --core T880 --schedule=source"),
              HasSubstr("16 bytes  'v4', from line 6"));
}

TEST_F(Analyze, AVertexShaderHasTwoVariantsFromBifrostOn) {
  folder.write(
      "a.vert",
      "attribute vec4 p, q, r; varying vec4 v; void main() { gl_Position = p; v = q * r; }");
  const json variants = shader("a.vert --core G78")["variants"];
  EXPECT_EQ(variants[0]["name"], "Position");
  EXPECT_EQ(cycles(variants[0], "load_store"), 2);
  EXPECT_EQ(variants[1]["name"], "Varying");
  EXPECT_EQ(cycles(variants[1], "load_store"), 3);
  EXPECT_EQ(shader("a.vert --core T880")["variants"].size(), 1);
}

TEST_F(Analyze, AmdRunsUniformWorkOnTheScalarUnit) {
  const auto arithmetic = [&](const std::string& source) {
    write_compute("a.comp", "layout(local_size_x = 64) in; void main() { uint x = " + source +
                                "; x = x * x ^ 5u; dst[id] = x * x; }");
    return cycles(variant("a.comp --core navi21"), "arithmetic").get<double>();
  };
  // Per lane, the two multiplications run at a quarter rate. If x is uniform they move to the
  // scalar unit, which leaves only an address and a move.
  EXPECT_EQ(arithmetic("gl_LocalInvocationID.x"), 8);
  EXPECT_LE(arithmetic("gl_WorkGroupID.x"), 2);
}

TEST_F(Analyze, FollowingTheAdviceGivesWhatItSays) {
  const std::string rest =
      " vec4 tint; in mediump vec4 other; void main() { colour = tint * other; }";
  write_fragment("in" + rest);
  write_fragment("in mediump" + rest, "b.frag");
  const json report = shader("a.frag --advice");
  const auto advice = std::find_if(report["advice"].begin(), report["advice"].end(),
                                   [](const json& each) { return each["line"] == 1; });
  ASSERT_NE(advice, report["advice"].end());
  EXPECT_THAT((*advice)["change"], HasSubstr("'tint' mediump"));
  EXPECT_EQ((*advice)["result"], shader("b.frag")["summary"]);
  EXPECT_EQ(shader("b.frag --advice")["advice"], json::array());
}

TEST_F(Analyze, ALargeShaderGetsAllItsAdviceOnlyWhenAsked) {
  write_fragment(R"(void main() { vec4 sum = texture(image, uv);
    #pragma unroll
    for (int i = 0; i < 200; ++i) sum = sum * sum.yzwx + float(i);
    colour = sum; })");
  const std::string quick = output_of("analyze a.frag"),
                    thorough = output_of("analyze a.frag --advice");
  EXPECT_EQ(count(quick, "mediump"), 1);
  EXPECT_THAT(quick, HasSubstr("--advice does"));
  EXPECT_THAT(thorough, HasSubstr("declare 'sum' mediump"));
  EXPECT_THAT(thorough, Not(HasSubstr("--advice does")));
}

TEST_F(Analyze, AdviceDependsOnTheCore) {
  const auto kinds = [&](const std::string& core) {
    std::set<std::string> found;
    const json report = shader("a.frag --advice --core " + core);
    for (const json& each : report["advice"]) found.insert(each["kind"].get<std::string>());
    found.erase("mediump");
    return found;
  };
  write_fragment("uniform mat4 m, n; void main() { colour = m * n * uv.xyxy; }");
  EXPECT_THAT(kinds("T880"), ::testing::ElementsAre("uniform"));
  EXPECT_THAT(kinds("G78"), ::testing::IsEmpty());
  write_fragment(
      "void main() { float w[3] = float[](uv.x, uv.y, 1.0);\ncolour = vec4(w[int(uv.x)]); }");
  EXPECT_THAT(kinds("G78"), ::testing::ElementsAre("array"));
  EXPECT_EQ(variant("a.frag")["explanation"]["arrays"],
            json::array({{{"name", "w"}, {"bytes", 12}, {"file", "a.frag"}, {"line", 2}}}));
  EXPECT_EQ(property(variant("a.frag --core navi21"), "stack_alloca_bytes"), 0);
}

TEST_F(Analyze, EveryLanguageGivesTheSameFigures) {
  write_fragment("void main() { colour = texture(image, uv) * uv.x; }");
  folder.write("a.hlsl",
               "Texture2D image; SamplerState s; float4 main(float2 uv : UV) : SV_Target { return "
               "image.Sample(s, uv) * uv.x; }");
  output_of("compile a.frag -o a.spv");
  const json wanted = variant("a.frag")["performance"];
  EXPECT_EQ(variant("a.hlsl")["performance"], wanted);
  EXPECT_EQ(variant("a.spv")["performance"], wanted);
}

TEST_F(Analyze, SourceCostsTheSameAsItsCompiledModule) {
  write_compute("bounded.comp", R"(layout(local_size_x = 64) in;
    void main() { uint i = gl_LocalInvocationIndex; dst[i] = i % 100u + i / 700u + i % 300u; })");
  write_compute("loops.comp", R"(uint mixed(uint x) { return x * x ^ x >> 3; }
    void main() {
      uint sum = 0u, table[4] = uint[](dst[0], dst[1], dst[2], dst[3]);
      for (uint i = 0u; i < 8u; ++i) sum = mixed(sum) + dst[i];
      for (uint i = 0u; i < dst[4]; ++i) sum += mixed(table[sum & 3u]);
      dst[0] = sum;
    })");
  write_fragment(R"(uniform int n; void main() {
    colour = vec4(0);
    for (int i = 0; i < n; ++i) colour += texture(image, uv * float(i)) * sin(colour.x); })");
  for (const std::string file : {"bounded.comp", "loops.comp", "a.frag"}) {
    for (const char* level : {"-O", "-Os"}) {
      output_of(formatted("compile {} {} -o out.spv", level, file));
      for (const char* core : {"T880", "G78", "navi21"}) {
        const json source = shader(formatted("{} {} --core {}", level, file, core)),
                   module = shader(formatted("{} out.spv --core {}", level, core));
        EXPECT_EQ(source["summary"], module["summary"]) << file << level << core;
        EXPECT_EQ(source["variants"][0]["performance"], module["variants"][0]["performance"])
            << file << level << core;
      }
    }
  }
}

TEST_F(Analyze, WhatHasNoPriceIsRefused) {
  write_compute("a.comp", "void main() { dst[0] = uint(double(dst[1]) * 1.1lf); }");
  expect_messages("analyze a.comp", 1, {"a.comp:1:", "doubles on Mali"});
  output_of("analyze a.comp --core navi21");
  folder.write(
      "a.geom",
      "#version 450\nlayout(points) in; layout(points, max_vertices = 1) out; void main() {}");
  expect_messages("analyze a.geom", 1, {"only vertex, fragment and compute"});
  expect_messages("analyze a.comp --core G99", 2, {"'G99' is not a core", "Mali-G78"});
  EXPECT_THAT(output_of("analyze --list"), ::testing::ContainsRegex("Mali-G720 [^\n]*not checked"));
}

TEST_F(Analyze, AgainstShowsTheChange) {
  write_fragment("void main() { colour = texture(image, uv) + texture(image, uv.yx); }");
  write_fragment("void main() { colour = texture(image, uv); }", "b.frag");
  EXPECT_THAT(output_of("analyze a.frag --against b.frag --core T880"),
              ::testing::ContainsRegex("texture +1 +2 +\\+100.0%"));
  EXPECT_EQ(shader("a.frag --against b.frag")["against"], shader("b.frag"));
}

TEST_F(Analyze, ABaselineIsAGate) {
  const auto write_taps = [&](const std::string& name, int taps) {
    write_fragment(formatted("void main() {{ vec4 a = uv.xyxy; for (int i = 0; i < {}; ++i) a = "
                             "texture(image, a.xy); colour = a; }}",
                             taps),
                   name);
  };
  const std::string gate = "analyze --core T880 --baseline costs.json ";
  write_taps("a.frag", 100);
  write_taps("b.frag", 100);
  expect_messages(gate + "a.frag", 2, {"--update makes one"});
  output_of(gate + "--update a.frag b.frag");
  write_taps("a.frag", 110);
  const bench::Finished worse = shale(gate + "./a.frag b.frag");
  EXPECT_EQ(worse.exit_code, 1);
  EXPECT_THAT(worse.out, ::testing::ContainsRegex(
                             "WORSE: ./a.frag on Mali-T880: cycles .*\n1 worse, 0 better"));
  output_of(gate + "--margin 11 a.frag b.frag");

  const std::string before = folder.read("costs.json");
  folder.write("broken.frag", "oops");
  expect_messages(gate + "--update a.frag broken.frag", 1, {"broken.frag"});
  EXPECT_EQ(folder.read("costs.json"), before);
  output_of(gate + "--update a.frag");
  EXPECT_THAT(output_of(gate + "a.frag b.frag"), HasSubstr("0 new and 2 within"));
}

TEST_F(Analyze, ReadsBaselinesOfVersion1AndNothingElse) {
  write_fragment("void main() { colour = texture(image, uv); }");
  folder.write("old.json",
               "\xEF\xBB\xBF{\r\n\"version\": 1, \"shaders\": {\"a.frag\": {\"Mali-G78\": "
               "{\"cycles\": 9.5, \"stack_bytes\": 0, \"work_registers\": 64}}}}");
  EXPECT_THAT(output_of("analyze a.frag --baseline old.json"),
              HasSubstr("better: a.frag on Mali-G78: cycles 9.50 -> 0.250"));
  for (const auto& [text, cause] :
       {std::pair(R"({"version": 2, "shaders": {}})", "its version is 2"),
        {"<<<<<<< ours", "line 1"},
        {R"({"version": 1, "shaders": {"a.frag": 3}})", "must have numbers"}}) {
    folder.write("other.json", text);
    expect_messages("analyze a.frag --baseline other.json --update", 2, {"other.json", cause});
    EXPECT_EQ(folder.read("other.json"), text);
  }
}

TEST_F(Analyze, RadvAnswersWithoutAGpu) {
  write_fragment("void main() { colour = texture(image, uv) * uv.x; }");
  const bench::Finished run = bench::run_process(
      {"/usr/bin/env", "-u", "VK_ICD_FILENAMES", "-u", "VK_DRIVER_FILES", shale_path(), "analyze",
       "--driver", "--core", "navi21", "--format=json", folder.path("a.frag")});
  ASSERT_EQ(run.exit_code, 0) << run.error;
  const json report = json::parse(run.out)["shaders"][0];
  EXPECT_NEAR(property(report["variants"][0], "instructions"),
              report["measured"]["statistics"]["Instructions"], 6);
  EXPECT_THAT(report["measured"]["listings"]["Assembly"], HasSubstr("image_sample"));
}

TEST_F(Analyze, ThePageWorksInABrowserAndKeepsSourceAsText) {
  if (bench::run_process({"/usr/bin/env", "chromium", "--version"}).exit_code != 0)
    GTEST_SKIP() << "it needs chromium";
  const std::string name = "<i>&.frag";
  write_fragment(
      "// </script><!-- <img src=x onerror=\"document.title='broken'\"> @DATA@\n"
      "void main() { for (int i = 0; i < 1; ++i) colour = texture(image, uv); }",
      name);
  output_of("analyze " + name + " --core G78 --html a.html");
  folder.write("b.html", folder.read("a.html") + R"(<script>
    const texture = () => [...document.querySelectorAll(".pipe")].pop().textContent, seen = [texture()];
    [...document.querySelectorAll("#cores button")].find(each => each.textContent === "Mali-T880").click();
    seen.push(texture(), document.querySelectorAll("#cores button").length, document.images.length);
    document.body.append(seen.join("|"));
    </script>)");
  Flags command{"/usr/bin/env",
                "chromium",
                "--headless",
                "--disable-gpu",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--user-data-dir=" + folder.path("profile"),
                "--dump-dom",
                "file://" + folder.path("b.html")};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  const std::string page = bench::run_process(command).out;
  EXPECT_THAT(page, HasSubstr("texture0.250|texture1|9|0"));
  EXPECT_THAT(page, HasSubstr("<title>&lt;i&gt;&amp;.frag</title>"));
  EXPECT_THAT(page, HasSubstr("<td>// &lt;/script&gt;&lt;!-- &lt;img src=x"));
  EXPECT_THAT(page, ::testing::ContainsRegex(
                        "<tr id=\"f0l8\" style=\"background[^\n]*<td>this loop was unrolled"));
}

TEST_F(Analyze, MaliReservesFewerRegistersUnderVulkan) {
  folder.write("gl.frag",
               "#version 300 es\nin highp vec4 a; out highp vec4 c; void main() { c = a * a; }");
  folder.write("vk.frag",
               "#version 450\nlayout(location = 0) in vec4 a; layout(location = 0) out vec4 c; "
               "void main() { c = a * a; }");
  for (const std::string core : {"Mali-G78", "Mali-G720"}) {
    EXPECT_EQ(property(variant("gl.frag --core " + core), "work_registers_used"), 19);
    EXPECT_EQ(property(variant("vk.frag --core " + core), "work_registers_used"), 8);
  }
}

// The cores are given few registers, so that most programs spill.
TEST(AssignmentChecker, PassesRandomProgramsOnEachKindOfCore) {
  u32 spilling = 0;
  for (const auto& [name, registers] :
       {std::pair("T880", 4U), {"G52", 26U}, {"G78", 24U}, {"navi21", 12U}}) {
    const cost::Core& real = *cost::find_core(name);
    cost::Architecture small = real.architecture;
    small.most_registers = registers;
    const cost::Core core{real.name, "", small, real.fitted_as, 1, 1, 1, 1, real.issue, 512, 8, 16};
    driver::Request options;
    options.input.glsl.stage = Stage::Compute;
    for (u32 seed = 0; seed < 60; ++seed) {
      const std::string source = random_program(seed, true);
      driver::AnalysisOptions wanted;
      wanted.core = &core;
      wanted.checks_assignment = true;
      wanted.keeps_order = seed % 2 == 0;
      const driver::Analysis analysis = driver::analyze(
          "a.comp",
          [&](const driver::Request& own) {
            return driver::compile("a.comp", {source, {}, 0}, own);
          },
          options, wanted);
      ASSERT_TRUE(analysis.unit) << name << ' ' << seed
                                 << render(analysis.diagnostics.back(), false);
      spilling += analysis.variants[0].estimate.spill_bytes != 0 ? 1 : 0;
    }
  }
  EXPECT_GT(spilling, 120);
}

TEST(AssignmentChecker, FindsARegisterThatALoopOverwrites) {
  cost::Graph graph;
  graph.edges = {{0, 1}, {1, 1}};
  cost::Code code{graph};
  code.registers = {{.origin = 0, .block = 0, .halves = 2, .place = 0},
                    {.origin = 0, .block = 1, .halves = 2, .place = 2}};
  code.copies.resize(2);
  code.blocks = {
      {{{.op = cost::Mop::Varying, .def_count = 1}}, {}, {0}, {}, {}},
      {{{.op = cost::Mop::Rcp, .first_def = 1, .def_count = 1, .use_count = 1}}, {}, {1}, {}, {}}};
  EXPECT_EQ(check_assignment(code, 4), "");
  EXPECT_EQ(check_assignment(code, 3), "r1 lies outside of the registers");
  code.registers[1].place = 1;
  EXPECT_EQ(check_assignment(code, 4), "r0 is read where it may be overwritten");
}

}  // namespace
}  // namespace shale::test
