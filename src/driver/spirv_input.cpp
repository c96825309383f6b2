#include "driver/spirv_input.h"

#include "bridge/spirv_tools/precheck/precheck.h"
#include "bridge/spirv_tools/validator.h"
#include "driver/back_end.h"
#include "driver/source_output.h"
#include "ir/builder.h"
#include "os/deep_stack.h"
#include "read/spirv/reader.h"

namespace shale::driver {
namespace {

constexpr u32 kNewestMinor = 6;

// SPIRV-Tools and SPIRV-Cross recurse, and unlike shale's own code they cannot start again on a
// larger stack. So any module that is large enough to nest deeply gets a large stack from the
// start.
void on_stack_for(size_t module_bytes, const std::function<void()>& work) {
  constexpr size_t kShallowBytes = size_t{16} << 10;
  module_bytes < kShallowBytes ? work() : on_deep_stack(work);
}

// The SPIR-V version in the comment that disassemblers put at the top of their text.
std::optional<u32> stated_minor(std::string_view text) {
  constexpr std::string_view kLabel = "; Version: 1.";
  const size_t at = text.substr(0, text.find("Op")).find(kLabel);
  const u32 digit =
      at == std::string_view::npos ? ~0U : static_cast<u32>(text.data()[at + kLabel.size()] - '0');
  return digit <= kNewestMinor ? std::optional(digit) : std::nullopt;
}

class SpirvCompilation {
 public:
  SpirvCompilation(const std::string& path, const Request& request)
      : path_(path),
        request_(request),
        diagnostics_(unit_->sources, path, request.reporting.warnings,
                     request.reporting.warning_flags, request.reporting.flag_for) {}

  // Runs `body`, and turns what it throws into diagnostics.
  Result run(const std::function<void()>& body) {
    try {
      try {
        body();
      } catch (const spirv::ReadError& error) {
        diagnostics_.fatal({place_of(error.instruction), error.id}, "{}", error.message);
      } catch (const spirv::WriteError& error) {
        report_write_error(diagnostics_, error);
      } catch (const ir::FunctionTooLarge& error) {
        report_too_large(diagnostics_, error.loc);
      }
    } catch (
        const CompileStopped&) {  // NOLINT(bugprone-empty-catch): the cause is in the diagnostics
    }
    result_.succeeded = diagnostics_.error_count() == 0;
    result_.diagnostics = diagnostics_.take();
    return std::move(result_);
  }

  void take_words(std::vector<u32> words) {
    words_ = std::move(words);
    binary_.emplace(words_);
    if (binary_->instructions().empty()) throw spirv::ReadError{"the module has no instructions"};
    const Api api =
        request_.target.api == Api::Unnamed ? validator::api_of(*binary_) : request_.target.api;
    environment_ = {
        api, request_.target.api == Api::Unnamed ? std::nullopt : request_.target.spirv_minor,
        request_.input.legalizes_hlsl, request_.validation.skips_layout_checks};
  }

  void take_binary(std::vector<u32> words) {
    take_words(std::move(words));
    if (!request_.validation.is_skipped && !passes_precheck()) validate();
  }

  void validate() {
    on_stack_for(words_.size() * sizeof(u32), [&] {
      if (const std::optional<validator::Fault> fault = validator::validate(words_, environment_))
        refuse(*fault);
    });
  }

  // Assembly text need not state its SPIR-V version, but the rules depend on the version. So this
  // takes the earliest version in which the module is valid.
  void take_assembly(std::string bytes) {
    if (const char* why = why_not_source_text(bytes)) throw spirv::ReadError{why};
    text_ = &unit_->sources.add_file(path_, unit_->sources.store_text(std::move(bytes)), Loc::None);
    std::vector<u32> words;
    if (const std::optional<validator::Fault> fault = validator::assemble(text_->text, words))
      diagnostics_.fatal({fault->has_place && fault->place <= text_->text.size()
                              ? text_->start + static_cast<u32>(fault->place)
                              : Loc::None,
                          DiagnosticId::Syntax},
                         "{}", fault->message);
    take_words(std::move(words));
    const u32 last = environment_.spirv_minor.value_or(kNewestMinor);
    // The stated version is only a comment, and an edit often leaves it too low.
    const u32 first =
        std::max(stated_minor(text_->text).value_or(0), validator::earliest_minor(*binary_));
    std::optional<validator::Fault> first_fault;
    for (u32 minor = std::min(first, last); minor <= last; ++minor) {
      words_[1] = 1U << 16 | minor << 8;
      const std::optional<validator::Fault> fault = validator::validate(words_, environment_);
      if (!fault) return;
      if (!first_fault) first_fault = fault;
    }
    refuse(*first_fault);
  }

  void compile() {
    // The executor's messages quote the assembly text. For other products the text is left out,
    // since it would be embedded in the output as source.
    if (request_.output.product == Product::Ir) {
      find_places();
    } else {
      unit_->sources = {};
      text_ = nullptr;
      locations_.resize(binary_->instructions().size());
      spirv::apply_source_lines(*binary_, unit_->sources, locations_);
    }
    ir::Module& module = *(unit_->module = std::make_unique<ir::Module>());
    Specializer specializer(request_.input.specializations, module, diagnostics_);
    spirv::read_module(*binary_, locations_, module, specializer.hook());
    specializer.finish();
    warn_of_dropped_debug_information();
    result_.was_module_for_opengl = environment_.api == target::Api::OpenGl;
    if (environment_.api == target::Api::Vulkan && !request_.target.keeps_version)
      module.spirv_minor = std::max(module.spirv_minor, environment_.spirv_minor.value_or(0));
    const auto source =
        std::ranges::find(binary_->instructions(), Op::Source, &spirv::Instruction::op);
    const bool has_source = source != binary_->instructions().end();
    run_back_end(unit_, request_, diagnostics_, spv::SourceLanguage{has_source ? (*source)[0] : 0},
                 has_source ? (*source)[1] : 0, result_);
  }

 private:
  bool passes_precheck() const {
    return environment_.api == target::Api::Vulkan &&
           precheck::is_plainly_valid(*binary_, environment_.spirv_minor.value_or(kNewestMinor));
  }

  void warn_of_dropped_debug_information() {
    if (!request_.debug.line_info || request_.output.stripping.names ||
        request_.output.stripping.non_semantic)
      return;
    for (const spirv::Instruction& inst : binary_->instructions()) {
      if (inst.op == Op::MemoryModel) return;
      const std::string_view set = inst.op == Op::ExtInstImport ? inst.string(0) : "";
      if (set.starts_with("NonSemantic.Shader.DebugInfo.") || set == "OpenCL.DebugInfo.100")
        diagnostics_.warning({Loc::None, DiagnosticId::Unsupported},
                             "the module's {} is dropped; only names and OpLine are kept", set);
    }
  }

  // Gives each instruction a location: in the original source if the module has line information,
  // and otherwise in the assembly text. A binary is disassembled for this.
  void find_places() {
    if (std::exchange(has_places_, true)) return;
    SourceManager& sources = unit_->sources;
    if (text_ == nullptr)
      text_ =
          &sources.add_file(path_, sources.store_text(validator::disassemble(words_)), Loc::None);
    listing_ = spirv::scan_assembly(text_->text);
    locations_.assign(binary_->instructions().size(), Loc::None);
    for (size_t i = 0; listing_.lines.size() == locations_.size() && i < locations_.size(); ++i)
      locations_[i] = text_->start + listing_.lines[i].offset;
    in_listing_ = locations_;
    try {
      spirv::apply_source_lines(*binary_, sources, locations_);
    } catch (const spirv::ReadError&) {
      locations_ = in_listing_;  // the debug information is broken too
    }
  }

  Loc place_of(size_t instruction) {
    if (!binary_ || instruction >= binary_->instructions().size()) return Loc::None;
    find_places();
    return locations_[instruction];
  }

  [[noreturn]] void refuse(const validator::Fault& fault) {
    find_places();
    const validator::Explanation explanation = validator::explain(fault, *binary_, listing_);
    const Loc loc = fault.has_place ? place_of(fault.place) : Loc::None;
    diagnostics_.error({loc, DiagnosticId::InvalidModule}, "{}", explanation.message);
    if (loc != Loc::None && loc != in_listing_[fault.place])
      diagnostics_.note(in_listing_[fault.place], "in this instruction");
    for (const auto& [instruction, text] : explanation.notes)
      diagnostics_.note(instruction == fault.place ? Loc::None : place_of(instruction), "{}", text);
    throw CompileStopped{};
  }

  const std::string& path_;
  const Request& request_;
  std::shared_ptr<Unit> unit_ = std::make_shared<Unit>();
  Diagnostics diagnostics_;
  std::vector<u32> words_;
  std::optional<spirv::Binary> binary_;
  validator::Environment environment_;
  const SourceFile* text_ = nullptr;
  spirv::Listing listing_;
  std::vector<Loc> locations_;   // by instruction: the best place that is known
  std::vector<Loc> in_listing_;  // by instruction: its place in the assembly text
  bool has_places_ = false;
  Result result_;
};

Result compile_to_words(const std::string& path, FileContents source, const Request& request) {
  if (is_source(request.input.language)) return compile(path, std::move(source), request);
  Result result;
  const auto attempt = [&] {
    SpirvCompilation compilation(path, request);
    result = compilation.run([&] {
      request.input.language == Language::Spirv
          ? compilation.take_binary(spirv::words_from_bytes(source.bytes))
          : compilation.take_assembly(source.bytes);
      compilation.compile();
    });
  };
  request.input.language == Language::Spirv ? on_enough_stack(attempt, [] {})
                                            : on_stack_for(source.bytes.size(), attempt);
  return result;
}

void validate_inline_spirv(const std::string& path, const Request& request, Result& result) {
  result.needs_validation = false;
  for (Diagnostic& fault : validate_output(path, result, request)) {
    if (fault.message.severity == Severity::Error) {
      result.succeeded = false;
      fault.notes.push_back({Severity::Note,
                             "the module was validated because the shader has inline SPIR-V",
                             {},
                             0,
                             0,
                             {}});
    }
    result.diagnostics.push_back(std::move(fault));
  }
  if (result.succeeded) return;
  result.words.clear();
  result.text.clear();
}

}  // namespace

Result compile_any(const std::string& path, FileContents source, const Request& request) {
  Result result = compile_to_words(path, std::move(source), request);
  if (result.succeeded && result.needs_validation) validate_inline_spirv(path, request, result);
  if (result.succeeded && request.output.product == Product::Source)
    on_stack_for(result.words.size() * sizeof(u32), [&] { cross_compile(path, request, result); });
  return result;
}

std::vector<Diagnostic> validate_output(const std::string& path, const Result& made,
                                        const Request& request) {
  const std::string name = path + " (output)";
  Request strict = request;
  strict.input.legalizes_hlsl = false;
  if (made.was_module_for_opengl && request.target.api == Api::Unnamed) {
    strict.target.api = Api::OpenGl;
    strict.target.spirv_minor.reset();
  }
  SpirvCompilation compilation(name, strict);
  // The output always goes to SPIRV-Tools. The precheck is shale's own code, so it would not be an
  // independent check.
  const auto validate = [&] {
    compilation.take_words(made.words);
    compilation.validate();
  };
  return compilation.run(validate).diagnostics;
}

}  // namespace shale::driver
