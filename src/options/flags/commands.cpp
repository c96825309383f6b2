// The flags that belong to `run`, `diff`, `analyze` and `build`.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <filesystem>

#include "options/flags/sections.h"

namespace shale::options {
namespace {

Assignment read_assignment(const Parser& p) {
  const size_t at = p.value.find('=');
  if (at == 0 || at >= p.value.size() - 1)
    throw UsageError{formatted("{} takes NAME=VALUE, not '{}'", p.flag, p.value)};
  return {std::string(p.value.substr(0, at)), std::string(p.value.substr(at + 1))};
}

void read_groups(Parser& p) {
  const Triple groups = parse_triple(p.flag, p.value, 0);
  if (std::ranges::max(groups) > INT32_MAX || 1.0 * groups[0] * groups[1] * groups[2] > 0x1p48)
    throw UsageError{"--groups asks for more work groups than can be run"};
  p.invocation.job.groups = groups;
}

void read_picture_size(Parser& p) {
  constexpr u32 kLongestSide = 16384;
  const Triple size = parse_triple(p.flag, p.value);
  if (std::ranges::max(size) > kLongestSide || size[2] != 1)
    throw UsageError{
        formatted("--size takes a width and a height of up to {}, such as 512x512", kLongestSide)};
  p.invocation.job.size = size;
}

void read_wave_size(Parser& p) {
  const u32 size = whole_number<u32>(p.value).value_or(0);
  if (!std::has_single_bit(size) || size < 4 || size > 128)
    throw UsageError{formatted("--wave-size takes 4, 8, 16, 32, 64 or 128, not '{}'", p.value)};
  p.invocation.job.wave_size = size;
}

void choose_report_format(Parser& p) { p.invocation.json_report = chooses_json(p); }
void name_report_file(Parser& p) { p.invocation.output = p.value; }

constexpr Commands kExecutors = kRun | kDiff;

constexpr Flag kRunningRows[] = {
    {"--buffer", separate("NAME=DATA"), kExecutors,
     "fill a buffer or a vertex input, as with uint:1,2,3 or float[64] or @FILE. NAME may be "
     "SET.BINDING",
     [](Parser& p) { p.invocation.job.buffers.push_back(read_assignment(p)); }, Setting::Buffer},
    {"--texture", separate("NAME=DATA"), kExecutors,
     "fill an image, from a PNG file or as with float4[8x8]:VALUES",
     [](Parser& p) { p.invocation.job.textures.push_back(read_assignment(p)); }, Setting::Texture},
    {"--sampler", separate("NAME=WORDS"), kExecutors,
     "describe a sampler: nearest, linear, mips, repeat, mirror, clamp, border, less, ...",
     [](Parser& p) { p.invocation.job.samplers.push_back(read_assignment(p)); }},
    {"--set", separate("NAME=VALUES"), kExecutors,
     "set a uniform, a push constant, a specialization constant or an input",
     [](Parser& p) { p.invocation.job.sets.push_back(read_assignment(p)); }, Setting::SetValue},
    {"--job", separate("FILE"), kRun, "take the inputs and the expected results from a job file",
     [](Parser& p) { p.invocation.run.job_path = p.value; }},
    {"--entry", separate("NAME"), kExecutors, "the entry point of HLSL or SPIR-V; may be repeated",
     [](Parser& p) { p.invocation.job.entries.emplace_back(p.value); }, Setting::EntryPoint},
    {"--groups", separate("X,Y,Z"), kExecutors, "the number of work groups of a compute shader",
     read_groups, Setting::Groups},
    {"--size", separate("WxH"), kExecutors, "the size of a fragment shader's picture",
     read_picture_size},
    {"--vertices", separate("N"), kRun, "the number of vertices to draw",
     [](Parser& p) { p.invocation.run.vertices = parse_number<u32>(p.flag, p.value); }},
    {"--wave-size", separate("N"), kExecutors, "the lanes of a wave: 4, 8, 16, 32, 64 or 128",
     read_wave_size},
    {"--max-steps", separate("N"), kExecutors, "stop a shader that runs for more steps",
     [](Parser& p) { p.invocation.job.step_limit = parse_number<u64>(p.flag, p.value, 1); },
     Setting::MaxSteps},
    {"--allow-undefined-math", kNoValue, kExecutors,
     "do not report arithmetic whose result is undefined, such as the root of a negative number",
     [](Parser& p) { p.invocation.job.allows_undefined_math = true; }, Setting::AllowUndefinedMath},
    {"--trace", separate("LANE"), kRun,
     "print the lines and the values of one invocation, which is a number or X,Y,Z",
     [](Parser& p) {
       p.invocation.run.traced = parse_triple(p.flag, p.value, 0, 0);
       p.invocation.run.traces_by_number = whole_number<u32>(p.value).has_value();
     }},
    {"--threads", separate("N"), kRun, "the number of threads; by default one for each core",
     [](Parser& p) { p.invocation.run.threads = parse_number<u16>(p.flag, p.value, 1); }},
    {"--device", if_given("NAME"), kRun, "run on a Vulkan device instead",
     [](Parser& p) { p.invocation.run.device = p.value; }},
    {"--ulp", separate("N"), kDiff, "let floats differ by N units in the last place",
     [](Parser& p) { p.invocation.diff.ulps = parse_number<u32>(p.flag, p.value); }},
    {"--runs", separate("N"), kDiff, "the number of sets of inputs to try",
     [](Parser& p) { p.invocation.diff.runs = parse_number<u32>(p.flag, p.value, 1); },
     Setting::Runs},
    {"--seed", separate("N"), kDiff, "the seed of the random inputs",
     [](Parser& p) { p.invocation.diff.seed = parse_number<u64>(p.flag, p.value); }},
    {"--format", separate("text|json"), kExecutors, "the form of the results",
     choose_report_format},
    {"-o", joined("FILE"), kRun, "write the first colour output or written image as a PNG file",
     name_report_file},
    {"-o", joined("FILE"), kDiff, "where to write the job file that shows a difference",
     name_report_file},
};

void read_margin(Parser& p) {
  const std::string_view number =
      p.value.substr(0, p.value.size() - (p.value.ends_with('%') ? 1 : 0));
  double margin = 0;
  if (number.empty() || parse_double(number, margin) != number.size() || !(margin >= 0))
    throw UsageError{formatted("--margin takes a percentage such as 2.5, not '{}'", p.value)};
  p.invocation.analyze.margin = margin;
}

constexpr Flag kAnalyzeRows[] = {
    {"--core -c", separate("NAME"), kAnalyze, "a GPU core; Mali-G78 by default. It may be repeated",
     [](Parser& p) { p.invocation.analyze.cores.emplace_back(p.value); }},
    {"--list", kNoValue, kAnalyze, "list the cores",
     [](Parser& p) { p.invocation.analyze.lists_cores = true; }},
    {"--entry", separate("NAME"), kAnalyze, "the entry point of HLSL or SPIR-V",
     [](Parser& p) { p.invocation.analyze.entry = p.value; }, Setting::EntryPoint},
    {"--format", separate("text|json"), kAnalyze, "the form of the report", choose_report_format},
    {"-o", joined("FILE"), kAnalyze, "where to write the report", name_report_file},
    {"--html", separate("FILE"), kAnalyze, "also write a page with a heat map, for every core",
     [](Parser& p) { p.invocation.analyze.html = p.value; }},
    {"--schedule", equals("shale|source"), kAnalyze,
     "price the instructions in the optimizer's order, or in the author's",
     [](Parser& p) {
       p.invocation.analyze.keeps_source_order =
           choose<bool>(p.flag, p.value, {{"shale", false}, {"source", true}});
     }},
    {"--advice", kNoValue, kAnalyze, "try more changes to the shader, and report those that help",
     [](Parser& p) { p.invocation.analyze.advises = true; }},
    {"--no-advice", kNoValue, kAnalyze, "try none",
     [](Parser& p) { p.invocation.analyze.advises = false; }},
    {"--against", separate("FILE"), kAnalyze, "show the change from that shader to this one",
     [](Parser& p) { p.invocation.analyze.against = p.value; }},
    {"--baseline", separate("FILE"), kAnalyze, "fail if a shader costs more than this file records",
     [](Parser& p) { p.invocation.analyze.baseline = p.value; }},
    {"--margin", separate("PERCENT"), kAnalyze, "how much more it may cost; 2 by default",
     read_margin},
    {"--update", kNoValue, kAnalyze, "write the present costs to the baseline",
     [](Parser& p) { p.invocation.analyze.updates_baseline = true; }},
    {"--driver", if_given("NAME"), kAnalyze, "add a Vulkan driver's own statistics and assembly",
     [](Parser& p) { p.invocation.analyze.device = p.value; }},
};

// A build changes the working directory to its manifest's folder, so the paths of its flags are
// made absolute first.
std::string absolute_value(const Parser& p) {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::absolute(p.value, error);
  if (error) throw UsageError{formatted("cannot find '{}': {}", p.value, error.message())};
  return path.string();
}

u32 positive_value(const Parser& p) { return parse_number<u32>(p.flag, p.value, 1); }

void read_shard(Parser& p) {
  const size_t slash = p.value.find('/');
  const Shard shard{whole_number<u32>(p.value.substr(0, slash)).value_or(UINT32_MAX),
                    whole_number<u32>(p.value.substr(slash + 1)).value_or(0)};
  if (shard.index >= shard.count)
    throw UsageError{formatted("--shard takes I/N with I from 0 to N-1, not '{}'", p.value)};
  p.invocation.build.shard = shard;
}

constexpr Flag kBuildRows[] = {
    {"--jobs", separate("FILE"), kBuild,
     "read a job list, with one compile's arguments on each line, in place of a manifest",
     [](Parser& p) {
       p.invocation.inputs.push_back({std::string(p.value)});
       p.invocation.build.is_job_list = true;
     }},
    {"-o", separate("FOLDER"), kBuild, "where the outputs and their index go; shale-out by default",
     [](Parser& p) { p.invocation.build.output = absolute_value(p); }},
    {"--header", separate("FILE"), kBuild, "also write the outputs as one C header",
     [](Parser& p) { p.invocation.build.header = absolute_value(p); }},
    {"--reflect", kNoValue, kBuild, "also write the reflection of each output",
     [](Parser& p) { p.invocation.build.reflects = true; }},
    {"--threads", separate("N"), kBuild, "the number of threads; by default one for each core",
     [](Parser& p) { p.invocation.build.threads = positive_value(p); }},
    {"--keep-going", kNoValue, kBuild, "go on after a failure",
     [](Parser& p) { p.invocation.build.keeps_going = true; }},
    {"--watch", kNoValue, kBuild, "build again whenever a file that was read changes",
     [](Parser& p) { p.invocation.build.watches = true; }},
    {"--cache", separate("FOLDER"), kBuild, "the cache; by default 'cache' in the output folder",
     [](Parser& p) { p.invocation.build.cache = absolute_value(p); }},
    {"--cache-limit", separate("MEGABYTES"), kBuild, "the size of the cache; 1024 by default",
     [](Parser& p) { p.invocation.build.cache_megabytes = positive_value(p); }},
    {"--shard", separate("I/N"), kBuild, "build every Nth permutation, starting at I, from 0",
     read_shard},
    {"--merge", separate("N"), kBuild, "join the N shards of a build",
     [](Parser& p) { p.invocation.build.shards_to_merge = positive_value(p); }},
};

}  // namespace

constinit const FlagSection kRunningFlags{"Running", kRunningRows};
constinit const FlagSection kAnalyzeFlags{"Analyzing", kAnalyzeRows};
constinit const FlagSection kBuildFlags{"Building", kBuildRows};

}  // namespace shale::options
