#include "cli/dxc.h"

#include <unistd.h>

#include <algorithm>

#include "base/limits.h"
#include "cli/hlsl_flags.h"
#include "cli/optimizer_flags.h"
#include "cli/outputs.h"

namespace shale::cli {
namespace {

// They are hints, or concern DXIL, or ask for what shale does anyway.
constexpr std::string_view kWithoutEffect[] = {"-nologo",
                                               "-Vd",
                                               "-Ges",
                                               "-Gfa",
                                               "-Gfp",
                                               "-Zsb",
                                               "-Zss",
                                               "-Qembed_debug",
                                               "-all-resources-bound",
                                               "-all_resources_bound",
                                               "-flegacy-resource-reservation",
                                               "-enable-payload-qualifiers",
                                               "-disable-payload-qualifiers",
                                               "-export-shaders-only",
                                               "-fspv-reduce-load-size",
                                               "-fspv-fix-func-call-arguments",
                                               "-fdiagnostics-show-option",
                                               "-fno-diagnostics-show-option",
                                               "-Qunused-arguments"};
constexpr std::string_view kUnsupported[] = {"-Gec",
                                             "-Fd",
                                             "-Fre",
                                             "-Frs",
                                             "-Fsh",
                                             "-Fe",
                                             "-Qstrip_reflect",
                                             "-Qstrip_debug",
                                             "-Qstrip_priv",
                                             "-Qstrip_rootsignature",
                                             "-Oconfig",
                                             "-pack-optimized",
                                             "-pack-prefix-stable",
                                             "-fcgl",
                                             "-res-may-alias",
                                             "-ignore-line-directives",
                                             "-exports",
                                             "-default-linkage",
                                             "-dumpbin",
                                             "-metal",
                                             "-fspv-use-descriptor-heap",
                                             "-fspv-print-all",
                                             "-ast-dump",
                                             "-H",
                                             "-Vi"};

// Quotes group, and a backslash escapes a quote; any other is part of a Windows path.
void split_words(std::string_view text, const std::string& path, std::vector<std::string>& words) {
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && text.substr(i + 1).starts_with('"')) {
      words.back() += text[++i];
    } else if (c == quote || (quote == 0 && (c == '"' || (c == '\'' && words.back().empty())))) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw UsageError{formatted("a quote is not closed in '{}'", path)};
}

void expand_response_files(std::string_view word, u32 depth, std::vector<std::string>& words) {
  if (word.empty()) return;
  if (!word.starts_with('@')) return void(words.emplace_back(word));
  const std::string path(word.substr(1));
  if (depth == limits::kResponseFileDepth)
    throw UsageError{formatted("the response file '{}' names itself", path)};
  FileContents file = read_file(path);
  const char* why = file.error != 0 ? nullptr : why_not_source_text(file.bytes);
  if (file.error != 0 || why != nullptr)
    throw UsageError{formatted("cannot read the response file '{}': {}", path,
                               why != nullptr ? why : describe_file_error(file.error))};
  std::vector<std::string> inner;
  SourceManager texts;
  split_words(texts.store_text(std::move(file.bytes)), path, inner);
  for (const std::string& each : inner) expand_response_files(each, depth + 1, words);
}

class DxcParser : FlagReader {
 public:
  explicit DxcParser(std::span<const std::string_view> arguments) : FlagReader(arguments) {
    options_.optimize = options_.keeps_names = true;
    options_.api = driver::Api::Vulkan;
    options_.target_flag = "-fspv-target-env";
    options_.hlsl.entry = "main";
  }

  Request parse() {
    while (next()) {
      const std::string given(word);
      // A path from the root looks like a flag, so a file that exists comes first.
      const bool may_be_path = given.starts_with('/');
      const std::string with_dash = may_be_path ? '-' + given.substr(1) : given;
      word = with_dash;
      const bool is_flag = given != "-" && word.starts_with('-') &&
                           (!may_be_path || access(given.c_str(), F_OK) != 0);
      if (is_flag && parse_flag()) continue;
      if (is_flag && !may_be_path) throw UsageError{formatted("unknown flag '{}'", given)};
      request_.inputs.push_back({given, {}, {}, driver::Language::Hlsl});
    }
    if (!request_.wants_help && !request_.wants_version) finish();
    return std::move(request_);
  }

 private:
  bool parse_flag() {
    if (std::ranges::count(kUnsupported, word.substr(0, word.find('='))) != 0)
      throw UsageError{formatted("DXC's {} is not supported", word)};
    if (std::ranges::count(kWithoutEffect, word) != 0 || parse_output_flag() ||
        parse_report_flag() || parse_hlsl_flag(*this, options_) ||
        parse_optimizer_flag(*this, request_))
      return true;
    if (has_value("-E", true)) {
      options_.hlsl.entry = value;
    } else if (has_value("-D", true)) {
      if (value.starts_with('-') || value.starts_with('='))
        throw UsageError{"-D needs the name of a macro"};
      options_.preprocessor.macros.emplace_back(value);
    } else if (has_value("-I", true)) {
      options_.preprocessor.include_directories.emplace_back(value);
    } else if (has_value("-fspv-debug")) {
      if (value.starts_with("vulkan") || value.starts_with("rich"))
        throw UsageError{
            formatted("-fspv-debug={} is not supported; -Zi gives source text and lines", value)};
      options_.debug_info |= choose<bool>(
          flag, value, {{"file", true}, {"source", true}, {"line", true}, {"tool", false}});
    } else if (has_value("-fspv-max-id")) {
      options_.id_bound = whole_number<u32>(value);
      if (!options_.id_bound) throw UsageError{"-fspv-max-id takes a number"};
    } else {
      return set("-spirv", wants_spirv_, true) || set("-Zi", options_.debug_info, true) ||
             has_value("-encoding") || has_value("-validator-version") ||
             has_value("-select-validator") || word.starts_with("-W");
    }
    return true;
  }

  bool parse_output_flag() {
    if (has_value("-Fo", true) || has_value("-Fi", true)) {
      request_.output = value;
    } else if (has_value("-Fh", true)) {
      request_.header_path = value;
    } else if (has_value("-Fc", true)) {
      request_.listing_path = value;
    } else if (has_value("-Vn", true)) {
      if (!is_identifier(value))
        throw UsageError{formatted("-Vn takes the name of a C variable, not '{}'", value)};
      request_.header_variable = value;
    } else if (has_value("-MF", true)) {
      request_.dependency_path = value;
    } else {
      return set("-P", options_.product, driver::Product::PreprocessedText) ||
             set("-M", request_.dependencies, Dependencies::Only) ||
             set("-MD", request_.dependencies, Dependencies::Also);
    }
    return true;
  }

  bool parse_report_flag() {
    if (word == "-WX" || word == "-Werror") {
      if (options_.warnings != WarningPolicy::Ignore) options_.warnings = WarningPolicy::MakeErrors;
      return true;
    }
    return set("-no-warnings", options_.warnings, WarningPolicy::Ignore) ||
           set("-fcolor-diagnostics", request_.colour, true) ||
           set("-fno-color-diagnostics", request_.colour, false) ||
           set("--validate", request_.validates, true) ||
           set("--verify", request_.verifies, true) ||
           set("--version", request_.wants_version, true) ||
           set("--help", request_.wants_help, true) || set("-help", request_.wants_help, true) ||
           set("-?", request_.wants_help, true);
  }

  void finish() {
    std::vector<Input>& inputs = request_.inputs;
    const bool preprocesses = options_.product == driver::Product::PreprocessedText;
    // The older form is `-P OUTPUT INPUT`.
    if (preprocesses && inputs.size() == 2 && request_.output.empty()) {
      request_.output = inputs[0].path;
      inputs.erase(inputs.begin());
    }
    if (inputs.size() > 1)
      throw UsageError{formatted("'shale dxc' takes one file, but is given '{}' and '{}'",
                                 inputs[0].path, inputs[1].path)};
    if (inputs.empty()) return;
    const std::string stem = inputs[0].path.substr(0, inputs[0].path.rfind('.'));
    if (preprocesses && request_.output.empty()) request_.output = stem + ".i";
    if (!request_.dependency_path.empty())
      request_.dependencies =
          request_.dependencies == Dependencies::Only ? Dependencies::Only : Dependencies::Also;
    if (request_.dependencies == Dependencies::Also && request_.dependency_path.empty())
      request_.dependency_path = stem + ".d";
    if (request_.dependencies != Dependencies::None) {
      const std::string& product =
          !request_.output.empty() ? request_.output : request_.header_path;
      request_.dependency_target = escaped_for_make(product.empty() ? inputs[0].path : product);
    }
    if (request_.dependencies == Dependencies::Only) request_.output.clear();
    if (preprocesses || request_.dependencies == Dependencies::Only) return;
    if (!wants_spirv_) throw UsageError{"DXIL is not supported; pass -spirv"};
    if (!options_.hlsl.stage && !options_.hlsl.is_library)
      throw UsageError{"a profile is missing; pass one such as -T ps_6_0"};
    check_hlsl_flags(options_.hlsl);
    if (request_.header_variable.empty())
      request_.header_variable =
          "g_" + (is_identifier(options_.hlsl.entry) ? options_.hlsl.entry : "main");
    request_.writes_binary = !request_.output.empty();
    if (!request_.writes_binary && request_.header_path.empty() && request_.listing_path.empty())
      request_.listing_path = "-";
  }

  Request request_;
  driver::Options& options_ = request_.options;
  bool wants_spirv_ = false;
};

}  // namespace

Request parse_dxc_arguments(std::span<const std::string_view> arguments) {
  std::vector<std::string> words;
  for (const std::string_view argument : arguments) expand_response_files(argument, 0, words);
  const std::vector<std::string_view> views(words.begin(), words.end());
  return DxcParser(views).parse();
}

}  // namespace shale::cli
