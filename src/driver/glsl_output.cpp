#include "driver/glsl_output.h"

#include <algorithm>

#include "bridge/spirv_cross/expressible.h"
#include "bridge/spirv_cross/webgl_limits.h"
#include "driver/about_file.h"
#include "driver/source_output.h"
#include "driver/source_settings.h"

namespace shale::driver {
namespace {

constexpr std::string_view kHighpMacro = "GL_FRAGMENT_PRECISION_HIGH";

cross::GlslOptions options_of(const GlslForm& form) {
  cross::GlslOptions options;
  options.target = language_of(form);
  options.version = form.version.number;
  options.es = form.version.es;
  options.compatibility = form.version.compatibility;
  options.is_from_opengl = form.is_from_opengl;
  options.states_version = form.states_version;
  for (const std::string& line : form.from_source.directives) {
    if (form.target == glsl::Target::SameGlsl || !line.starts_with("#extension"))
      options.directives.push_back(line);
  }
  if (form.target != glsl::Target::SameGlsl) return options;
  options.has_highp = form.from_source.mentions_highp;
  options.declarations = form.from_source.declarations;
  options.declared_names = form.from_source.declared_names;
  return options;
}

struct WrittenGlsl {
  std::string text;
  bool suits_webgl1 = true;  // always true for versions other than ES 100
};

bool is_es100(const GlslForm& form) { return form.version.es && form.version.number == 100; }

// Before GLSL 440, SPIRV-Cross leaves out locations that Vulkan needs. Ray tracing needs 460.
u16 first_version_for_vulkan(const cross::Module& module) {
  const cross::ModuleIndex index(module.words, module.entry);
  const bool traces_rays =
      index.has(spv::Capability::RayTracingKHR) || index.has(spv::Capability::RayQueryKHR);
  return traces_rays ? 460 : 440;
}

// SPIRV-Cross may use features that the version lacks, so its text is compiled again to check it.
WrittenGlsl write_and_read_back(const std::string& path, const Request& request, Result& result) {
  GlslForm& form = *result.glsl_form;
  if (form.target == glsl::Target::Vulkan && !form.version.suits_vulkan())
    throw cross::Refusal{"GLSL for Vulkan needs version 140 or later, or 310 es or later"};
  const cross::Module module{result.words, request.input.glsl.entry_point};
  if (form.target == glsl::Target::Vulkan && request.output.emission.version == 0 &&
      !form.version.es)
    form.version.number = std::max(form.version.number, first_version_for_vulkan(module));
  const cross::GlslOptions wanted = options_of(form);
  std::string text = cross::write_glsl(module, wanted);
  form.stage = stage_of(module);
  Request read_back;
  read_back.output.product = Product::Source;  // keeps unused parts of the interface too
  const Result read = read_written_glsl(path, text, form, read_back);
  refuse_on_error(read);
  cross::check_nothing_is_lost(module, read.words, wanted.target, form.is_from_opengl);
  return {std::move(text), !is_es100(form) || cross::is_within_webgl1_limits(*read.unit->module)};
}

// The input shader, kept so that it can be compiled again with a changed request.
class GlslSource {
 public:
  GlslSource(const std::string& path, const Request& given, const SourceManager& sources)
      : request(given), path_(path) {
    request.input.is_known = {};
    request.debug.observe_ir = {};
    for (u32 i = 0; i < sources.file_count(); ++i) {
      const SourceFile& file = sources.file(i);
      if (file.path == path && file.included_at == Loc::None) text_ = file.text;
    }
  }

  Result compile_again() const {
    Result result = compile(path_, {text_, {}, 0}, request);
    result.was_compiled_again = true;
    return result;
  }

  // Simulates a device without highp in fragment shaders. Each use of GL_FRAGMENT_PRECISION_HIGH in
  // the shader and its includes is renamed to a macro that is not defined.
  void undefine_highp_macro() {
    const auto hide = [](std::string& text) {
      for (size_t at = 0; (at = text.find(kHighpMacro, at)) != std::string::npos;)
        text.replace(at, 2, "NO");
    };
    hide(text_);
    pp::Options& preprocessor = request.input.preprocessor;
    preprocessor.cache = nullptr;
    preprocessor.read = [hide, read = preprocessor.read](const std::string& path) {
      FileContents file = read(path);
      if (!file.stored.empty()) file.bytes = std::exchange(file.stored, {});
      hide(file.bytes);
      return file;
    };
    if (!preprocessor.resolve) return;
    preprocessor.resolve = [hide,
                            resolve = preprocessor.resolve](const pp::IncludeRequest& wanted) {
      pp::Included included = resolve(wanted);
      hide(included.text);
      return included;
    };
  }

  // The preprocessed text, without its white space and #line directives.
  std::string tokens() const {
    Request preprocessing = request;
    preprocessing.output.product = Product::PreprocessedText;
    const std::string text = compile(path_, {text_, {}, 0}, preprocessing).text;
    std::string tokens;
    for (size_t at = 0; at < text.size(); ++at) {
      if (text.compare(at, 5, "#line") == 0) at = std::min(text.find('\n', at), text.size() - 1);
      if (text[at] > ' ') tokens += text[at];
    }
    return tokens;
  }

  Request request;

 private:
  const std::string& path_;
  std::string text_;
};

// Whether a shader that was guessed to be OpenGL's uses something that only Vulkan has, such as a
// specialization constant. OpenGL's rules accept some such features, so the guess can be wrong.
bool is_meant_for_vulkan(const Request& request, const Result& result) {
  const GlslForm& form = *result.glsl_form;
  if (!request.input.guesses_rules || request.target.api != Api::Unnamed ||
      form.target != glsl::Target::SameGlsl || !form.version.suits_vulkan())
    return false;
  const cross::ModuleIndex module(result.words, request.input.glsl.entry_point);
  return std::ranges::any_of(module.instructions(), [](const spirv::Instruction& inst) {
    constexpr spv::OperandKind kCapability = spv::OperandKind::Capability;
    return (inst.op == Op::Decorate && inst[1] == raw(spv::Decoration::SpecId)) ||
           (inst.op == Op::Capability &&
            cross::can_express(cross::Target::VulkanGlsl, kCapability, inst[0]) &&
            !cross::can_express(cross::Target::OwnGlsl, kCapability, inst[0]));
  });
}

// If only the optimized code breaks WebGL 1's limits, the unoptimized code takes its place.
std::string write_for_webgl1(const std::string& path, GlslSource source, Result& result) {
  WrittenGlsl written = write_and_read_back(path, source.request, result);
  if (written.suits_webgl1) return std::move(written.text);
  source.request.optimization.enabled = source.request.optimization.passes.remarks = false;
  Result plain = source.compile_again();
  if (!plain.succeeded || !cross::is_within_webgl1_limits(*plain.unit->module))
    return std::move(written.text);
  written = write_and_read_back(path, source.request, plain);
  if (!written.suits_webgl1)
    throw cross::Refusal{
        "the code would break WebGL 1's limits on loops and indices, which the shader keeps to"};
  if (source.request.reporting.warnings != WarningPolicy::Ignore) {
    const bool is_error = source.request.reporting.warnings == WarningPolicy::MakeErrors;
    result.succeeded = !is_error;
    result.diagnostics.push_back(about_file(
        path, is_error ? Severity::Error : Severity::Warning, DiagnosticId::Target,
        "the shader is left unoptimized, to keep to WebGL 1's limits on loops and indices"));
  }
  return std::move(written.text);
}

bool mentions_highp_macro(const SourceManager& sources) {
  for (u32 i = 0; i < sources.file_count(); ++i) {
    if (sources.file(i).text.find(kHighpMacro) != std::string_view::npos) return true;
  }
  return false;
}

// Whether the two versions of the shader differ only in having mediump for highp.
bool only_lowers_precision(const GlslSource& with_highp, const GlslSource& without) {
  constexpr std::string_view kHighp = "highp";
  std::string lowered = with_highp.tokens();
  for (size_t at = 0; (at = lowered.find(kHighp, at)) != std::string::npos;)
    lowered.replace(at, kHighp.size(), "mediump");
  return lowered == without.tokens();
}

// Only the device knows whether it has highp, so the output must test for it as the input did. If
// the test changes more than precision, the output holds both versions of the shader, under #ifdef
// and #else.
std::string with_test_for_highp(const std::string& path, const GlslSource& source, Result& result,
                                std::string text) {
  result.was_compiled_again = true;  // the branches that the preprocessor skipped now matter too
  GlslSource fallback = source;
  fallback.undefine_highp_macro();
  const size_t body = text.starts_with("#version") ? text.find('\n') + 1 : 0;
  if (result.glsl_form->stage == Stage::Fragment && result.glsl_form->from_source.mentions_highp &&
      only_lowers_precision(source, fallback))
    return text.insert(body, formatted("#if defined(GL_ES) && !defined({})\n"
                                       "#define highp mediump\n#endif\n",
                                       kHighpMacro));
  Result other = fallback.compile_again();
  for (std::string& included : other.included_paths) {
    if (std::ranges::count(result.included_paths, included) == 0)
      result.included_paths.push_back(std::move(included));
  }
  const std::string other_text = other.succeeded && is_es100(*other.glsl_form)
                                     ? write_for_webgl1(path, fallback, other).substr(body)
                                     : "#error This shader needs highp.\n";
  if (other_text == text.substr(body)) return text;
  return formatted("{}#ifdef {}\n{}#else\n{}#endif\n", text.substr(0, body), kHighpMacro,
                   text.substr(body), other_text);
}

}  // namespace

void refuse_on_error(const Result& read_back) {
  for (const Diagnostic& each : read_back.diagnostics) {
    const Message& message = each.message;
    if (message.severity != Severity::Error) continue;
    const size_t start = message.excerpt.find_first_not_of(' ');
    throw cross::Refusal{start == std::string::npos
                             ? formatted("in the code that it would have, {}", message.text)
                             : formatted("the code would have '{}', where {}",
                                         message.excerpt.substr(start), message.text)};
  }
}

std::string write_checked_glsl(const std::string& path, const Request& request, Result& result) {
  if (request.input.language != Language::Glsl)
    return write_and_read_back(path, request, result).text;
  GlslSource source(path, request, result.unit->sources);
  if (is_meant_for_vulkan(request, result)) {
    source.request.input.guesses_rules = false;
    source.request.input.glsl.rules = glsl::Rules::Vulkan;
    if (Result for_vulkan = source.compile_again(); for_vulkan.succeeded)
      result = std::move(for_vulkan);
  }
  if (!is_es100(*result.glsl_form)) return write_and_read_back(path, request, result).text;
  std::string text = write_for_webgl1(path, source, result);
  if (result.glsl_form->target != glsl::Target::SameGlsl ||
      !mentions_highp_macro(result.unit->sources))
    return text;
  return with_test_for_highp(path, source, result, std::move(text));
}

}  // namespace shale::driver
