// Runs dEQP's shader cases. Each shader compares its own results, and draws white if they are
// right.
#include <algorithm>

#include "conformance/deqp_cases.h"
#include "driver/spirv_input.h"
#include "job/numbers.h"
#include "options/parse.h"

namespace shale::test {
namespace {

using deqp::Case;
using deqp::Value;
using Drawer = std::function<std::vector<u8>(const GlDraw&)>;
using Results = std::map<Stage, driver::Result>;

constexpr u32 kSize = 2;

struct CompileFailure : std::runtime_error {
  explicit CompileFailure(const Diagnostic& error)
      : std::runtime_error(render(error, false)), id(error.id) {}

  DiagnosticId id;
};

// Throws a CompileFailure for the first error.
Results compile_program(const Sources& sources, std::string_view flag, bool links) {
  Results results;
  std::shared_ptr<const glsl::Linkage> linkage = links ? driver::empty_linkage() : nullptr;
  for (const auto& [stage, source] : sources) {
    const std::string path = formatted("shader.{}", info(stage).extension);
    const std::string_view arguments[] = {"--rules=opengl", "--strict", flag, path};
    options::Invocation invocation = options::parse(options::Command::Compile, arguments);
    invocation.request.debug.keeps_names = true;
    invocation.inputs[0].linkage = linkage;
    const driver::Result& result = results[stage] = driver::compile_any(
        path, {source, {}, 0}, options::request_for(invocation, invocation.inputs[0]));
    if (!result.succeeded) throw CompileFailure(*first_cause(result.diagnostics));
    linkage = result.linkage;
  }
  return results;
}

Sources optimized_sources(const Sources& sources) {
  Sources written;
  for (const auto& [stage, result] : compile_program(sources, "--emit=glsl", true))
    written[stage] = result.text;
  return written;
}

// Draws with modules for Vulkan, and finds their uniforms and attributes by name, as an OpenGL
// application would.
class VulkanProgram {
 public:
  explicit VulkanProgram(const Results& results) {
    std::vector<exec::Stage> stages;
    for (const auto& [stage, result] : results) {
      const driver::Runnable& shader =
          runnables_.emplace_back(driver::read_runnables("module", result.words).at(0));
      shaders_.push_back(driver::device_shader(shader, result.words, {}));
      stages.push_back(shader.stage());
    }
    if (stages.size() == 2)
      pipeline_.emplace(stages, jobs::Specializations(), jobs::kDefaultWaveSize);
    has_patches_ = results.contains(Stage::TessControl);
  }

  std::vector<u8> draw(const GlDraw& values) const {
    jobs::Job job;
    job.vertex_count = 3;
    job.width = job.height = values.size;
    job.topology = has_patches_ ? jobs::Topology::Patches : jobs::Topology::Triangles;
    job.patch_size = has_patches_ ? 3 : 0;
    const u32 target = job.add({"target",
                                {Scalar::U8, 4, true},
                                std::vector<u8>(size_t{kSize} * kSize * 4),
                                {kSize, kSize, 1}});
    job.targets.push_back({jobs::slot_at(0), target});
    add_attributes(job, values);
    for (size_t i = 0; i < shaders_.size(); ++i) {
      for (const exec::Descriptor& block : shaders_[i].interface.descriptors)
        set_uniforms(job, *runnables_[i].unit->module, block, values.uniforms);
    }
    exec::Settings settings;
    settings.allows_undefined_math = true;
    pipeline_ ? void(pipeline_->run(job, settings))
              : driver::run_on_device(device(), job, shaders_);
    return job.resources[target].bytes;
  }

 private:
  void add_attributes(jobs::Job& job, const GlDraw& values) const {
    for (const exec::Varying& input : shaders_[0].interface.inputs) {
      if (jobs::built_in_at(input.slot)) continue;
      std::vector<double> numbers{-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1};
      const auto given = values.attributes.find(input.name.substr(0, input.name.find('[')));
      if (input.name != values.position) {
        numbers.assign(size_t{3} * input.format.channels, 0);
        for (size_t i = 0; given != values.attributes.end() && i < numbers.size(); ++i)
          numbers[i] = given->second.at(input.first_word + i % input.format.channels);
      }
      job.add_attribute(input.slot,
                        {input.name, input.format, jobs::pack(numbers, input.format.scalar)});
    }
  }

  static void set_uniforms(jobs::Job& job, const ir::Module& module, const exec::Descriptor& block,
                           const NamedNumbers& uniforms) {
    constexpr size_t kBlockBytes = 1 << 14;
    if (std::ranges::count(job.bindings, block.binding, &jobs::Binding::binding) == 0)
      job.bindings.push_back(
          {0, block.binding, "", {job.add({"", {}, std::vector<u8>(kBlockBytes)})}, {}});
    std::vector<u8>& bytes =
        job.resources[std::ranges::find(job.bindings, block.binding, &jobs::Binding::binding)
                          ->resources[0]]
            .bytes;
    const jobs::Specialized::Fields fields =
        exec::fields_of({module, {}, jobs::kDefaultWaveSize}, block.type, block.layout, "", true)
            .fixed;
    for (const auto& [name, numbers] : uniforms) {
      auto number = numbers.begin();
      for (size_t i = 0; i < fields.list.size(); ++i) {
        const std::string& own = fields.names[i];
        if (own == name || own.starts_with(name + '.') || own.starts_with(name + '['))
          std::ranges::copy(jobs::pack({number++, 1}, fields.list[i].scalar),
                            &bytes.at(fields.list[i].offset));
      }
    }
  }

  std::vector<driver::Runnable> runnables_;
  std::vector<device::Shader> shaders_;
  std::optional<exec::Pipeline> pipeline_;
  bool has_patches_;
};

void check_values(const Case& test, const Drawer& draw) {
  size_t runs = 1;
  for (const Value& value : test.values) runs = std::max(runs, value.runs.size());
  const std::vector<u8> white(size_t{kSize} * kSize * 4, 255);
  GlDraw values{"dEQP_Position", {}, {}, kSize};
  double* expected = nullptr;
  for (size_t run = 0; run < runs; ++run) {
    for (const Value& value : test.values) {
      if (value.role == "input")
        values.attributes[deqp::attribute_name(test, value)] = value.in_run(run);
      if (value.role == "uniform") values.uniforms[value.name] = value.in_run(run);
      if (value.role == "output")
        expected = &(values.uniforms["ref_" + value.name] = value.in_run(run)).back();
    }
    if (draw(values) != white)
      throw std::runtime_error(formatted("run {} gives other values", run));
  }
  if (expected == nullptr) return;
  *expected = std::abs(*expected) < 0.5 ? 1 : 0;
  if (draw(values) == white && std::ranges::any_of(test.sources, [](const auto& each) {
        return each.second.find("ref_") != each.second.rfind("ref_");
      }))
    throw std::runtime_error("it passes with a wrong expectation too");
}

// The bits of `ways` choose what runs as SPIR-V: 1 for -O0, 2 for -O, and 4 for the output of
// --emit=glsl, compiled again. If `ways` is 0, Mesa's OpenGL draws the output of --emit=glsl.
void run_case(const Case& test, u32 ways) {
  if (ways == 0) {
    const GlProgram program(optimized_sources(test.sources), test.is_es);
    if (test.expect == "pass")
      check_values(test, [&](const GlDraw& values) { return program.draw(values); });
    return;
  }
  const auto check = [&](const Sources& sources, std::string_view level) {
    const VulkanProgram program(compile_program(sources, level, true));
    if (test.expect == "pass")
      check_values(test, [&](const GlDraw& values) { return program.draw(values); });
  };
  if ((ways & 1) != 0) check(test.sources, "-O0");
  if ((ways & 2) != 0) check(test.sources, "-O");
  if ((ways & 4) != 0) check(optimized_sources(test.sources), "-O0");
}

std::string fault_of(const std::function<void()>& step) try {
  step();
  return "";
} catch (const jobs::Refusal& refusal) {
  return refusal.message;
} catch (const std::runtime_error& error) {
  return error.what();
}

std::optional<CompileFailure> failure_of(const Sources& sources, bool links) try {
  compile_program(sources, "-O0", links);
  return std::nullopt;
} catch (const CompileFailure& failure) {
  return failure;
}

// Checks a case that must be rejected. Returns an empty string if shale rejects it at the right
// step (compiling or linking) and blames the shader. Otherwise it returns what went wrong.
std::string refusal_fault(const Case& test) {
  std::optional<CompileFailure> failure = failure_of(test.sources, false);
  if (failure && !test.expect.starts_with("compile_")) return failure->what();
  if (!failure && test.expect == "compile_fail") return "it compiles";
  if (!failure) failure = failure_of(test.sources, true);
  if (!failure) return "it links";
  return is_shaders_fault(name_of(failure->id)) ? "" : failure->what();
}

}  // namespace

int run_deqp(const std::string& suites, const std::string& known_failures,
             const std::string& mode) {
  const bool on_opengl = mode == "opengl";
  Tally tally(known_failures, on_opengl);
  u32 turn = 0;
  for (const Texts& row : read_manifest(suites + "/deqp")) {
    const std::string& file = row.at(0);
    for (const Case& test :
         deqp::read_cases(read_or_throw(formatted("{}/deqp/{}", suites, file)))) {
      const bool must_fail = test.expect.ends_with("_fail");

      const u32 ways = on_opengl ? 0 : mode == "quick" ? 1U << turn++ % 3 : 7;
      const std::string fault =
          must_fail ? refusal_fault(test) : fault_of([&] { run_case(test, ways); });
      tally.record(
          formatted("{} {}", file, test.name), fault,
          formatted("{} {}, {}", file.substr(0, file.find('/')), must_fail ? "must-fails" : "runs",
                    test.sources.size() == 2 ? "vertex and fragment" : "more stages"));
    }
  }
  return tally.finish("deqp");
}

}  // namespace shale::test
