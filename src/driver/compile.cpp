#include "driver/compile.h"

#include "driver/back_end.h"
#include "front/hlsl/front_end.h"
#include "ir/builder.h"

namespace shale::driver {
namespace {

// Vulkan 1.1, 1.2 and 1.3 bring SPIR-V 1.3, 1.5 and 1.6.
u32 minor_of_vulkan_with(u32 minor) { return minor <= 3 ? 3 : std::max(minor, 5U); }

class Compilation {
 public:
  Compilation(const std::string& path, const Options& options)
      : path_(path),
        options_(options),
        glsl_(options.glsl),
        hlsl_(options.hlsl),
        diagnostics_(sources_, path, options.warnings),
        dialect_(glsl_, names_, diagnostics_),
        hlsl_dialect_(hlsl_, names_, options.spirv_minor.value_or(0)) {
    hlsl_.for_optimizer = glsl_.for_optimizer = options.optimize;
    hlsl_.names = glsl_.names = keeps_names(options) || options.optimizer.remarks;
  }

  Result run(FileContents source) {
    try {
      pp::Dialect& dialect = is_hlsl() ? static_cast<pp::Dialect&>(hlsl_dialect_) : dialect_;
      pp::Output tokens = pp::preprocess({sources_, names_, diagnostics_, dialect},
                                         options_.preprocessor, path_, std::move(source));
      result_.included_paths = std::move(tokens.included_paths);
      if (options_.product == Product::PreprocessedText) {
        result_.text = pp::print(tokens, sources_, names_, dialect.line_numbers_itself());
      } else if (diagnostics_.error_count() == 0) {
        compile_for_target(tokens);
      }
    } catch (
        const CompileStopped&) {  // NOLINT(bugprone-empty-catch): the cause is in the diagnostics
    }
    result_.succeeded = diagnostics_.error_count() == 0;
    result_.diagnostics = diagnostics_.take();
    return std::move(result_);
  }

 private:
  bool is_hlsl() const { return options_.language == Language::Hlsl; }

  std::string with_target_flag(std::string message) const {
    const std::string_view usual = Options().target_flag;
    const size_t at = message.find(usual);
    return at == std::string::npos ? message
                                   : message.replace(at, usual.size(), options_.target_flag);
  }

  void compile_for_target(const pp::Output& tokens) {
    const size_t from_preprocessor = diagnostics_.count();
    for (u32 minor = options_.spirv_minor.value_or(0);;) {
      try {
        return compile_tokens(tokens, minor);
      } catch (const ir::FunctionTooLarge& error) {
        report_too_large(diagnostics_, error.loc);
      } catch (const spirv::WriteError& error) {
        if (options_.spirv_minor || error.needed_minor <= minor)
          diagnostics_.fatal(error.loc, "{}", with_target_flag(error.message));
        minor = minor_of_vulkan_with(error.needed_minor);
        diagnostics_.keep_first(from_preprocessor);
      }
    }
  }

  void compile_tokens(const pp::Output& tokens, u32 spirv_minor) {
    ir::Module& module = *(unit_->module = std::make_unique<ir::Module>());
    module.spirv_minor = spirv_minor;
    Specializer specializer(options_.specializations, module, diagnostics_);
    is_hlsl() ? hlsl::translate(tokens, hlsl_, names_, diagnostics_, module)
              : glsl::translate(tokens, dialect_, glsl_, names_, diagnostics_, module);
    if (diagnostics_.error_count() != 0) return;
    specializer.finish();
    if (is_hlsl())
      return run_back_end(unit_, options_, diagnostics_, spv::SourceLanguage::HLSL,
                          hlsl_.model * 10, result_);
    const glsl::Version version = dialect_.version();
    run_back_end(unit_, options_, diagnostics_,
                 version.es ? spv::SourceLanguage::ESSL : spv::SourceLanguage::GLSL, version.number,
                 result_);
  }

  const std::string& path_;
  const Options& options_;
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

}  // namespace

Result compile(const std::string& path, FileContents source, const Options& options) {
  return Compilation(path, options).run(std::move(source));
}

std::optional<Stage> stage_from_path(std::string_view path) {
  std::string name = lower_case(path.substr(path.rfind('/') + 1));
  if (name.ends_with(".glsl") || name.ends_with(".hlsl")) name.resize(name.rfind('.'));
  const size_t dot = name.rfind('.');
  const std::optional<Stage> stage =
      dot == std::string::npos ? std::nullopt : stage_named(name.substr(dot + 1));
  return stage && info(*stage).extension == name.substr(dot + 1) ? stage : std::nullopt;
}

}  // namespace shale::driver
