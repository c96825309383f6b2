// The shader tests of Wine's vkd3d, read as Shader Model 6.
#include <algorithm>
#include <regex>

#include "conformance/vkd3d_scene.h"
#include "driver/spirv_input.h"

namespace shale::test {
namespace {

using std::regex;

struct Section {
  std::string header;
  u32 line;
  Texts lines;  // comments are removed, except from a shader's source
};

std::vector<Section> sections_of(const std::string& text) {
  static const regex kHeader(
      R"(\[((\w+ shader|effect)\b.*|require|test|dsv|input layout|(srv|uav|rtv|vb|sampler) \d+)\]\s*)");
  std::vector<Section> sections;
  u32 number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    std::smatch header;
    if (line.starts_with('[') && std::regex_match(line, header, kHeader)) {
      sections.push_back({header[1], number, {}});
    } else if (!sections.empty()) {
      const bool is_source =
          sections.back().header.find("shader") != std::string::npos && !line.starts_with('%');
      sections.back().lines.push_back(is_source ? line : line.substr(0, line.find('%')));
    }
  }
  return sections;
}

// Evaluates a condition such as "sm<6 & !glsl | vulkan". The name of a back end counts as false.
bool holds(const std::string& condition) {
  const auto term_holds = [](std::string term) {
    std::erase(term, ' ');
    if (!term.starts_with("sm")) return term.starts_with('!');
    return term[2] == '<' ? 6 < std::stod(term.substr(3)) : 6 >= std::stod(term.substr(4));
  };
  return std::ranges::any_of(split(condition, '|'), [&](const std::string& all) {
    return std::ranges::all_of(split(all, '&'), term_holds);
  });
}

std::string validate_here(const Words& module) {
  driver::Result made;
  made.words = module;
  const std::vector<Diagnostic> faults = driver::validate_output("module", made, {});
  return faults.empty() ? "" : faults[0].message.text;
}

class ShaderTest {
 public:
  ShaderTest(std::string name, const std::string& text, Tally& tally, bool on_device)
      : name_(std::move(name)),
        sections_(sections_of(text)),
        tally_(tally),
        scene_(target_size(text, 0, 640), target_size(text, 1, 480), on_device) {}

  void run() {
    for (Section& section : sections_) {
      const Texts words = words_in(section.header);
      const bool is_shader = words.size() > 1 && words[1] == "shader";
      if (words[0] == "require") require(section.lines);
      if (words[0] == "require" || is_skipped_ || words[0] == "effect" ||
          section.header.find("-hex") != std::string::npos)
        continue;
      if (is_shader) {
        compile(section, words[0]);
      } else if (words[0] == "test") {
        if (!is_rejected_) test(section);
      } else {
        std::erase_if(section.lines,
                      [](const std::string& line) { return words_in(line).empty(); });
        scene_.declare(
            words[0],
            words.size() > 1 && words[0] != "input" ? static_cast<u32>(std::stoul(words[1])) : 0,
            section.lines);
      }
    }
  }

 private:
  // The render target's size along one axis. Without a vertex shader or a depth buffer the size
  // changes no pixel, so the target only has to cover the probes.
  static u32 target_size(const std::string& text, size_t axis, u32 usual) {
    if (text.find("[vertex shader") != std::string::npos || text.find("[dsv") != std::string::npos)
      return usual;
    static const regex kPlace(R"(probe[^(\n]*\( *(\d+), *(\d+)(?:, *(\d+), *(\d+))?)");
    u32 most = 8;
    for (std::sregex_iterator at(text.begin(), text.end(), kPlace), end; at != end; ++at)
      most = std::max(most, static_cast<u32>(std::stoul((*at)[axis + ((*at)[3].matched ? 3 : 1)])));
    return std::min(most / 2 * 2 + 2, usual);
  }

  void require(const Texts& lines) {
    flags_.clear();
    minor_ = 0;
    is_skipped_ = false;
    lacking_.clear();
    for (const std::string& line : lines) {
      const auto has = [&](const char* word) { return line.find(word) != std::string::npos; };
      if (has("shader model < ")) is_skipped_ = is_skipped_ || std::stod(words_in(line).at(3)) <= 6;
      if (has("shader model >= 6."))
        minor_ = std::max(minor_, std::stoi(words_in(line).at(3).substr(2)));
      for (const char* fixed_function : {"fog", "clip-planes", "point-size", "depth-bounds"}) {
        if (has(fixed_function)) lacking_ = fixed_function;
      }
      if (has("native-16-bit")) flags_.emplace_back("-enable-16bit-types");
      for (const auto& [option, flag] :
           {std::pair{"column-major", "-Zpc"}, {"row-major", "-Zpr"}, {"backcompat", "-Gec"}}) {
        if (has(option)) flags_.emplace_back(flag);
      }
    }
  }

  void compile(const Section& section, const std::string& stage) {
    static const regex kFailure(R"(\b(?:fail|notimpl)\b(?:\(([^)]*)\))?)");
    is_rejected_ = false;
    for (std::sregex_iterator at(section.header.begin(), section.header.end(), kFailure), end;
         at != end; ++at)
      is_rejected_ = is_rejected_ || !(*at)[1].matched || holds((*at)[1]);
    std::string source(section.line, '\n');
    for (const std::string& line : section.lines) source += line + '\n';
    Flags flags = Scene::binding_flags();
    flags.insert(flags.end(), flags_.begin(), flags_.end());
    flags.insert(flags.end(),
                 {"-T", formatted("{}s_6_{}", stage[0], minor_), "-fspv-target-env=vulkan1.3",
                  "-flegacy-macro-expansion", "-flegacy-resource-reservation"});
    const Compiled compiled = compile_as_dxc(name_, source, flags);
    std::string fault = compiled.succeeded == !is_rejected_ ? compiled.ir_faults
                        : is_rejected_                      ? "it is accepted"
                                                            : compiled.messages;
    if (fault.empty())
      fault = compiled.succeeded ? validate_here(compiled.words)
                                 : rejection_fault(compiled.diagnostics);
    tally_.record(formatted("{}:{}", name_, section.line), fault,
                  is_rejected_ ? "rejects" : "accepts");
    if (!is_rejected_) scene_.set_shader(stage, compiled.words);
  }

  // A command that cannot be run makes the probes after it fail.
  void test(const Section& section) {
    static const regex kPrefix(R"(^\s*(todo|bug|if)\b(?:\(([^)]*)\))?\s*)");
    std::string obstacle;
    u32 number = section.line;
    for (std::string line : section.lines) {
      ++number;
      for (std::smatch prefix; std::regex_search(line, prefix, kPrefix);)
        line = prefix[1] != "if" || holds(prefix[2]) ? prefix.suffix().str() : "";
      const Texts words = words_in(line);
      if (line.starts_with("probe")) {
        const std::string name = formatted("{}:{}", name_, number);
        lacking_.empty()
            ? tally_.record(name, obstacle.empty() ? scene_.probe(line) : obstacle, "probes")
            : tally_.skip(name, "a job has no " + lacking_);
        continue;
      }
      try {
        if (!words.empty() && lacking_.empty()) scene_.perform(words);
      } catch (const jobs::Refusal& refusal) {
        obstacle = refusal.message;
      }
    }
  }

  std::string name_, lacking_;
  std::vector<Section> sections_;
  Tally& tally_;
  Scene scene_;
  Flags flags_;
  int minor_ = 0;
  bool is_skipped_ = false, is_rejected_ = false;
};

}  // namespace

int run_vkd3d(const std::string& suites, const std::string& known_failures, bool on_device) {
  Tally tally(known_failures, on_device);
  const std::string folder = suites + "/vkd3d/";
  for (const Texts& row : read_manifest(folder)) {
    if (tally.lists(row.at(0)))
      tally.skip(row[0], "the whole file is listed");
    else if (row.at(1) != "none")
      ShaderTest(row[0], read_or_throw(folder + row[0]), tally, on_device).run();
  }
  return tally.finish("vkd3d");
}

}  // namespace shale::test
