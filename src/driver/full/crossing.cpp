#include "driver/full/crossing.h"

#include "cross/cross.h"
#include "spirv/binary.h"

namespace shale::driver {
namespace {

using glsl::Target;

cross::GlslOptions options_of(const GlslForm& form) {
  cross::GlslOptions options;
  options.version = form.version.number;
  options.es = form.version.es;
  options.compatibility = form.version.compatibility;
  options.for_vulkan = form.target == Target::Vulkan;
  options.keeps_interface_names = form.is_from_opengl;
  options.states_version = form.states_version;
  for (const std::string& line : form.kept.directives) {
    if (form.target == Target::SameGlsl || !line.starts_with("#extension"))
      options.directives.push_back(line);
  }
  if (form.target != Target::SameGlsl) return options;
  options.has_highp = form.kept.mentions_highp;
  options.declarations = form.kept.declarations;
  options.declared_names = form.kept.declared_names;
  return options;
}

std::optional<Stage> stage_of(std::span<const u32> words, std::string_view name) {
  const spirv::Binary binary(words);
  std::optional<Stage> found;
  for (const spirv::Instruction& inst : binary.instructions()) {
    if (inst.op != Op::EntryPoint || (found && inst.string(2) != name)) continue;
    const StageInfo* stage =
        std::ranges::find(kStages, spv::ExecutionModel{inst[0]}, &StageInfo::model);
    if (stage != std::end(kStages)) found = stage_named(stage->name);
  }
  return found;
}

// SPIRV-Cross does not know all that a version lacks, so what it writes is checked.
std::string write_glsl(const std::string& path, const cross::Module& module, GlslForm& form) {
  if (form.target == Target::Vulkan && !form.version.suits_vulkan())
    throw cross::Refusal{"GLSL for Vulkan needs version 140 or later, or 310 es or later"};
  std::string text = cross::write_glsl(module, options_of(form));
  form.stage = stage_of(module.words, module.entry);
  Options options;
  options.product = Product::Verdict;
  const Result checked = read_written_glsl(path, text, form, options);
  for (const Diagnostic& each : checked.diagnostics) {
    if (each.message.severity == Severity::Error)
      throw cross::Refusal{
          formatted("the code would have '{}', where {}",
                    each.message.excerpt.substr(std::min(
                        each.message.excerpt.find_first_not_of(' '), each.message.excerpt.size())),
                    each.message.text)};
  }
  return text;
}

}  // namespace

Result read_written_glsl(const std::string& path, const std::string& text, const GlslForm& form,
                         Options options) {
  options.language = Language::Glsl;
  options.glsl.stage = form.stage;
  options.glsl.rules = form.target == Target::Vulkan ? glsl::Rules::Vulkan : glsl::Rules::OpenGl;
  options.glsl.default_version = form.version;
  options.glsl.assign_bindings = options.glsl.assign_locations = true;
  if (options.product == Product::Verdict) options.spirv_minor = 6;
  return compile(path + " (output)", {text, {}, 0}, options);
}

void cross_compile(const std::string& path, const Options& options, Result& result) {
  const cross::Module module{result.words, options.glsl.entry_point};
  const Emission emission = options.emission;
  try {
    result.text = options.product == Product::Reflection ? cross::reflect(module)
                  : emission.is_glsl()               ? write_glsl(path, module, *result.glsl_form)
                  : emission.kind == SourceKind::Msl ? cross::write_msl(module, emission.version)
                                                     : cross::write_hlsl(module, emission.version);
  } catch (const cross::Refusal& refusal) {
    const std::string task = options.product == Product::Reflection ? "reflected"
                             : emission.is_glsl()
                                 ? "written as GLSL " + result.glsl_form->version.text()
                             : emission.kind == SourceKind::Msl ? "written as MSL"
                                                                : "written as HLSL";
    result.succeeded = false;
    result.diagnostics.push_back({{Severity::Error,
                                   formatted("the shader cannot be {}: {}", task, refusal.message),
                                   path,
                                   0,
                                   0,
                                   {}},
                                  {},
                                  {}});
  }
  result.words.clear();
}

}  // namespace shale::driver
