#include "driver/compile.h"

#include <algorithm>
#include <utility>

#include "driver/back_end.h"
#include "driver/glsl_rules.h"
#include "driver/glsl_translation.h"
#include "front/glsl/linkage.h"
#include "front/hlsl/front_end.h"
#include "ir/builder.h"
#include "legalize/vulkan/interface.h"
#include "os/deep_stack.h"

namespace shale::driver {
namespace {

// One attempt to compile a source.
class Compilation {
 public:
  Compilation(const std::string& path, const Request& request, glsl::Options glsl_options)
      : path_(path),
        request_(request),
        glsl_(std::move(glsl_options)),
        hlsl_(request.input.hlsl),
        diagnostics_(sources_, path, request.reporting.warnings, request.reporting.warning_flags,
                     request.reporting.flag_for),
        dialect_(glsl_, names_, diagnostics_),
        hlsl_dialect_(hlsl_, names_, request.target.spirv_minor.value_or(0)) {
    hlsl_.for_optimizer = glsl_.for_optimizer = request.optimization.enabled;
    glsl_.may_raise_spirv_version = !request.target.spirv_minor;
    hlsl_.names_values = glsl_.names_values;
    hlsl_.names = glsl_.names = keeps_names(request) || request.optimization.passes.remarks;
  }

  const glsl::Dialect& dialect() const { return dialect_; }

  Result run(FileContents source, bool is_compiled_again = false) {
    result_.was_compiled_again = is_compiled_again;
    try {
      pp::Dialect& dialect = is_hlsl() ? static_cast<pp::Dialect&>(hlsl_dialect_) : dialect_;
      pp::Output tokens =
          pp::preprocess({sources_, names_, diagnostics_, dialect}, request_.input.preprocessor,
                         path_, std::move(source), result_.included_paths);
      if (request_.output.product == Product::PreprocessedText) {
        result_.text =
            pp::print(tokens, sources_, names_, dialect.line_directive_numbers_own_line());
      } else if (diagnostics_.error_count() == 0 &&
                 !(request_.input.is_known && !is_compiled_again &&
                   request_.input.is_known(tokens, names_))) {
        const Diagnostics::Mark start = diagnostics_.mark();
        on_enough_stack([&] { compile_for_target(tokens); },
                        [&] { diagnostics_.return_to(start); });
      }
    } catch (
        const CompileStopped&) {  // NOLINT(bugprone-empty-catch): the cause is in the diagnostics
    }
    result_.succeeded = diagnostics_.error_count() == 0;
    result_.diagnostics = diagnostics_.take();
    return std::move(result_);
  }

 private:
  bool is_hlsl() const { return request_.input.language == Language::Hlsl; }

  // The SPIR-V version to try first. Source output starts at 1.4, where OpSelect can choose between
  // whole vectors; 1.6 would change what `discard` means.
  u32 first_minor() const {
    return request_.output.product == Product::Source ? 4 : request_.target.spirv_minor.value_or(0);
  }

  void prepare_for_source() {
    glsl_.keep_unused_bindings = glsl_.keep_unused_inputs = request_.output.emission.is_glsl();
    if (!request_.output.emission.is_glsl()) return;
    result_.glsl_form = glsl_form_for(request_, dialect_);
    result_.glsl_form->input_options = glsl_;
    glsl_.target = result_.glsl_form->target;
    glsl_.names_values = true;
  }

  // If the user named no SPIR-V version and the writer finds that the shader needs a later one, the
  // tokens are compiled again for that version.
  void compile_for_target(const pp::Output& tokens) {
    const Diagnostics::Mark from_preprocessor = diagnostics_.mark();
    if (request_.output.product == Product::Source && !is_hlsl()) prepare_for_source();
    for (u32 minor = first_minor();;) {
      try {
        return compile_tokens(tokens, minor);
      } catch (const ir::FunctionTooLarge& error) {
        report_too_large(diagnostics_, error.loc);
      } catch (const spirv::WriteError& error) {
        if ((request_.target.spirv_minor && request_.output.product != Product::Source) ||
            error.needed_minor <= minor)
          report_write_error(diagnostics_, error);
        minor = target::earliest_vulkan_with(error.needed_minor).spirv_minor;
        diagnostics_.return_to(from_preprocessor);
      }
    }
  }

  void translate_glsl(const pp::Output& tokens, ir::Module& module) {
    GlslTranslation translation =
        driver::translate_glsl(tokens, dialect_, glsl_, request_, names_, diagnostics_, module);
    result_.linkage = translation.linkage;
    if (result_.glsl_form) result_.glsl_form->from_source = std::move(translation.source);
  }

  void translate_hlsl(const pp::Output& tokens, ir::Module& module) {
    target::VulkanSettings vulkan = request_.target.vulkan;
    // HLSL output has explicit offsets, which must be those that Direct3D gives the source.
    if (request_.output.product == Product::Source &&
        request_.output.emission.kind == SourceKind::Hlsl &&
        vulkan.layout == target::LayoutChoice::Vulkan)
      vulkan.layout = target::LayoutChoice::Direct3d;
    // As in DXC, `discard` demotes to a helper invocation only if the target is known to support
    // demotion.
    hlsl_.discard_demotes =
        module.spirv_minor >= 6 || vulkan.lists_extension("SPV_EXT_demote_to_helper_invocation");
    module.vulkan_memory_model = vulkan.uses_vulkan_memory_model;

    const std::shared_ptr<const hlsl::CheckedSource> checked =
        hlsl::check_shader(tokens, hlsl_, {hlsl_.entry_choice()}, names_, diagnostics_, module);
    if (checked == nullptr) return;
    hlsl::lower_shader(*checked, 0, hlsl_, diagnostics_, module);
    if (diagnostics_.error_count() == 0)
      legalize::vulkan::assign_interface(module, vulkan, diagnostics_);
  }

  void compile_tokens(const pp::Output& tokens, u32 spirv_minor) {
    ir::Module& module = *(unit_->module = std::make_unique<ir::Module>());
    module.spirv_minor = spirv_minor;
    Specializer specializer(request_.input.specializations, module, diagnostics_);
    hlsl_.specialize = glsl_.specialize = specializer.hook();
    is_hlsl() ? translate_hlsl(tokens, module) : translate_glsl(tokens, module);
    if (diagnostics_.error_count() != 0 || request_.output.product == Product::Verdict) return;
    specializer.finish();
    if (is_hlsl())
      return run_back_end(unit_, request_, diagnostics_, spv::SourceLanguage::HLSL,
                          hlsl_.model * 10, result_);
    const glsl::Version version = dialect_.version();
    if (dialect_.rules() == glsl::Rules::OpenGl) unit_->api = version.es ? "OpenGL ES" : "OpenGL";
    run_back_end(unit_, request_, diagnostics_,
                 version.es ? spv::SourceLanguage::ESSL : spv::SourceLanguage::GLSL, version.number,
                 result_);
  }

  const std::string& path_;
  const Request& request_;
  glsl::Options glsl_;
  hlsl::Options hlsl_;
  std::shared_ptr<Unit> unit_ = std::make_shared<Unit>();
  SourceManager& sources_ = unit_->sources;
  Interner& names_ = unit_->names;
  Diagnostics diagnostics_;
  glsl::Dialect dialect_;
  hlsl::Dialect hlsl_dialect_;
  Result result_;
};

// The line of the main file at which the first error arose. An error with no line counts as last.
u32 progress_of(const Result& result) {
  const auto error =
      std::ranges::find(result.diagnostics, Severity::Error,
                        [](const Diagnostic& each) { return each.message.severity; });
  const u32 line =
      error->included_from.empty() ? error->message.line : error->included_from[0].line;
  return line == 0 ? UINT32_MAX : line;
}

}  // namespace

// A GLSL shader may be compiled several times, under different rules; see glsl_rules.h. If every
// attempt fails, the messages are those of the attempt whose first error came latest.
Result compile(const std::string& path, FileContents source, const Request& request) {
  std::optional<glsl::Options> glsl_options = first_glsl_attempt(request);
  if (!request.input.guesses_rules || request.input.language != Language::Glsl)
    return Compilation(path, request, *glsl_options).run(std::move(source));
  std::optional<Result> best;
  std::vector<std::string> all_included;
  while (glsl_options) {
    Compilation compilation(path, request, *glsl_options);
    Result result = compilation.run(source.copy(), best.has_value());
    if (result.succeeded) return result;
    for (std::string& included : result.included_paths) {
      if (std::ranges::count(all_included, included) == 0)
        all_included.push_back(std::move(included));
    }
    if (!best || progress_of(result) > progress_of(*best)) best = std::move(result);
    glsl_options = next_glsl_attempt(request, *glsl_options, compilation.dialect());
  }
  best->included_paths = std::move(all_included);
  return std::move(*best);
}

std::shared_ptr<const glsl::Linkage> empty_linkage() { return std::make_shared<glsl::Linkage>(); }

}  // namespace shale::driver
