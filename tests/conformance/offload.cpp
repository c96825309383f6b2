// LLVM's offload test suite: HLSL, a pipeline, and the values that it must give.
#include <algorithm>
#include <cmath>
#include <regex>

#include "conformance/suite.h"
#include "job/numbers.h"
#include "job/pictures.h"

namespace shale::test {
namespace {

using jobs::Resource;
using std::regex;

std::string found_in(const std::string& text, const std::string& pattern) {
  std::smatch match;
  return std::regex_search(text, match, regex(pattern)) ? match[1].str() : "";
}

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string number_list(const Resource& buffer, bool is_hex) {
  const Scalar scalar = buffer.format.scalar;
  std::string text;
  for (size_t at = 0; at < buffer.bytes.size(); at += jobs::stored_size(scalar)) {
    const u64 bits = jobs::load_bits(&buffer.bytes[at], scalar);
    text +=
        (at == 0 ? "" : ", ") + (is_hex || scalar == Scalar::F16 ? formatted("0x{:X}", bits)
                                 : is_float(scalar) ? formatted("{:g}", decode_float(bits, scalar))
                                 : scalar == Scalar::Bool ? formatted("{}", bits)
                                                          : jobs::number_text(bits, scalar));
  }
  return text;
}

// The buffers as the suite's own tool prints them after a run.
std::string printed_buffers(const jobs::Job& job, const std::string& pipeline) {
  std::string out;
  std::set<std::string> seen;
  for (const Resource& first : job.resources) {
    const size_t start = pipeline.find("Name: " + first.name + '\n');
    if (start == std::string::npos || !seen.insert(first.name).second) continue;
    const std::string entry = pipeline.substr(start, pipeline.find("Name:", start + 1) - start);
    const std::string format = found_in(entry, R"(Format: *(\w+))");
    out += formatted("- Name: {}\nFormat: {}\n", first.name, format);
    for (const char* key : {"Channels", "Stride", "ArraySize"}) {
      if (const std::string value = found_in(entry, formatted(R"({}: *(\d+))", key));
          !value.empty())
        out += formatted("{}: {}\n", key, value);
    }
    std::string counters, data;
    const bool is_array = std::ranges::count(job.resources, first.name, &Resource::name) > 1;
    for (const Resource& each : job.resources) {
      if (each.name == first.name + ".counter")
        counters += (counters.empty() ? "" : ", ") + number_list(each, false);
      if (each.name == first.name)
        data += formatted("{} [ {} ]", is_array ? "\n-" : "",
                          number_list(each, format.starts_with("Hex")));
    }
    if (!counters.empty())
      out += is_array ? formatted("Counters: [ {} ]\n", counters)
                      : formatted("Counter: {}\n", counters);
    out += "Data:" + data + '\n';
  }
  return out;
}

// Implements the part of LLVM's FileCheck that the suite uses.
std::string file_check(const Texts& lines, const std::string& output) {
  const regex directive(R"(^(?:#|//) *CHECK(?:-(\w+))?: *(.*\S))"), special(R"([\[\]().*+?])"),
      spaces("[ \t]+");
  size_t at = 0, checks = 0;
  Texts forbidden;
  for (const std::string& line : lines) {
    std::smatch parts, match;
    if (!std::regex_search(line, parts, directive)) continue;
    const std::string wanted = std::regex_replace(parts[2].str(), spaces, " "),
                      rest = output.substr(at);
    if (parts[1] == "NOT") {
      forbidden.push_back(wanted);
      continue;
    }
    const size_t open = std::min(wanted.find("{{"), wanted.size()), close = wanted.find("}}");
    std::string pattern = std::regex_replace(wanted.substr(0, open), special, R"(\$&)");
    if (close != std::string::npos)
      pattern += wanted.substr(open + 2, close - open - 2) +
                 std::regex_replace(wanted.substr(close + 2), special, R"(\$&)");
    if (!std::regex_search(rest, match, regex(pattern)))
      return formatted("'{}' is not in: {}", wanted, rest.substr(0, 300));
    const std::string skipped = match.prefix();
    if (parts[1] == "NEXT" && std::ranges::count(skipped, '\n') != 1)
      return formatted("'{}' is not on the next line", wanted);
    for (const std::string& text : std::exchange(forbidden, {})) {
      if (skipped.find(text) != std::string::npos) return formatted("'{}' is found", text);
    }
    at += skipped.size() + static_cast<size_t>(match.length());
    ++checks;
  }
  return checks == 0 ? "the test checks nothing" : "";
}

std::array<double, 3> lab_colour(const Resource& image, size_t texel) {
  constexpr double kToXyz[3][3] = {{0.4124 / 0.9505, 0.3576 / 0.9505, 0.1805 / 0.9505},
                                   {0.2126, 0.7152, 0.0722},
                                   {0.0193 / 1.089, 0.1192 / 1.089, 0.9505 / 1.089}};
  std::array<double, 3> xyz{};
  for (u32 channel = 0; channel < 3; ++channel) {
    const double stored = std::clamp(
        jobs::read_real(&image.bytes[texel * image.format.size()], image.format, channel), 0.0,
        1.0);
    const double linear =
        stored <= 0.04045 ? stored / 12.92 : std::pow((stored + 0.055) / 1.055, 2.4);
    for (u32 i = 0; i < 3; ++i) xyz[i] += kToXyz[i][channel] * linear;
  }
  for (double& part : xyz) part = part > 0.008856 ? std::cbrt(part) : 7.787 * part + 16.0 / 116;
  return {116 * xyz[1] - 16, 500 * (xyz[0] - xyz[1]), 200 * (xyz[1] - xyz[2])};
}

std::string compare_pictures(const Resource& actual, const Resource& golden, double most_percent) {
  if (actual.size != golden.size) return "the picture has another size";
  const size_t texels = size_t{golden.size[0]} * golden.size[1];
  double visible = 0;
  for (size_t i = 0; i < texels; ++i) {
    const auto a = lab_colour(actual, i), b = lab_colour(golden, i);
    if (!(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) <= 2.3))
      visible += 100.0 / static_cast<double>(texels);
  }
  return visible <= most_percent ? "" : formatted("{:.2f}% of the pixels differ", visible);
}

class OffloadTest {
 public:
  OffloadTest(const std::string& folder, const std::string& name) : folder_(folder) {
    std::string text = read_or_throw(folder + '/' + name);
    std::erase(text, '\r');
    lines_ = split(text, '\n');
    std::string* part = nullptr;
    for (const std::string& line : lines_) {
      if (line.starts_with("#--- ") || line.starts_with("//--- ")) {
        part = &parts_[words_in(line).at(1)];
      } else if (line.find(" RUN: ") != std::string::npos) {
        runs_.push_back(std::regex_replace(line, regex(R"(%if Vulkan %\{|%\})"), ""));
      } else if (part != nullptr) {
        *part += line + '\n';
      }
    }
  }

  // The last pipeline of a test is the one that its checks are about.
  std::string fault(const std::string& check, bool on_device) {
    for (const std::string& run : runs_) {
      const Texts words = words_in(run.substr(run.find("RUN:") + 4));
      std::string problem = words.at(0) == "%dxc_target" ? compile(words)
                            : words[0] == "%offloader"   ? offload(words, on_device)
                                                         : "";
      if (words[0] == "imgdiff") {
        const Resource golden = jobs::decode_png(
            read_or_throw(folder_ + "/golden" + words.at(2).substr(words[2].find('/'))));
        problem = compare_pictures(
            file_.job.resources.at(file_.job.targets.at(0).resource), golden,
            std::stod(found_in(parts_.at(base_name(words.at(4))), R"(Val: *([\d.]+))")));
      }
      if (!problem.empty()) return problem;
    }
    if (check == "filecheck") return file_check(lines_, printed_buffers(file_.job, pipeline_));
    return check == "results" && file_.expectations.empty() ? "the test checks nothing" : "";
  }

 private:
  std::string compile(const Texts& words) {
    Flags flags{"-fspv-target-env=vulkan1.3"};
    std::string source, output;
    for (size_t i = 1; i < words.size(); ++i) {
      if (words[i] == "-Fo") {
        output = words.at(++i);
      } else {
        words[i].starts_with("%t") ? void(source = base_name(words[i])) : flags.push_back(words[i]);
      }
    }
    const Compiled compiled = compile_as_dxc(source, parts_.at(source), flags);
    modules_[output] = compiled.words;
    return compiled.succeeded ? compiled.ir_faults : compiled.messages;
  }

  // Applies the defaults of the suite's own runner.
  void complete_job(bool on_device) {
    jobs::Job& job = file_.job;
    for (Resource& resource : job.resources) {
      const bool is_texel_buffer =
          std::regex_search(pipeline_, regex("Name: " + resource.name + R"(\s+Kind: (RW)?Buffer)"));
      if (is_texel_buffer && resource.format.size() == 16 && resource.format.channels == 2)
        resource.format = {Scalar::U32, 4};
    }
    if (!on_device || job.width == 0) return;
    const std::vector<double> far(size_t{job.width} * job.height, 1.0);
    job.depth_buffer = job.add(
        {"depths", {Scalar::F32}, jobs::pack(far, Scalar::F32), {job.width, job.height, 1}});
  }

  std::string offload(const Texts& words, bool on_device) {
    pipeline_ = parts_.at(base_name(*std::ranges::find_if(
        words, [](const std::string& word) { return word.starts_with("%t"); })));
    file_ = jobs::parse_job_file(pipeline_);
    complete_job(on_device);
    std::vector<Words> stages;
    for (const std::string& word : words) {
      if (modules_.contains(word)) stages.push_back(modules_[word]);
    }
    run_job(file_.job, stages, on_device);
    for (const jobs::Expectation& expectation : file_.expectations) {
      if (const std::string problem = jobs::check(file_.job, expectation); !problem.empty())
        return expectation.name + ": " + problem;
    }
    return "";
  }

  std::string folder_, pipeline_;
  Texts lines_, runs_;
  std::map<std::string, std::string> parts_;
  std::map<std::string, Words> modules_;
  jobs::JobFile file_;
};

}  // namespace

int run_offload(const std::string& suites, const std::string& known_failures, bool on_device) {
  Tally tally(known_failures, on_device);
  const std::string folder = suites + "/offload";
  for (const Texts& row : read_manifest(folder)) {
    const std::string &name = row.at(0), &kind = row.at(1), &with_dxc = row.at(4);
    if ((kind != "compute" && kind != "graphics") || with_dxc == "unsupported") continue;
    std::string fault;
    try {
      fault = OffloadTest(folder, name).fault(row.at(2), on_device);
    } catch (const jobs::FileError& error) {
      fault = error.message;
    } catch (const jobs::Refusal& refusal) {
      fault = refusal.message;
    }
    tally.record(name, fault, kind + (with_dxc == "pass" ? " that DXC passes" : " that DXC fails"));
  }
  return tally.finish("offload");
}

}  // namespace shale::test
