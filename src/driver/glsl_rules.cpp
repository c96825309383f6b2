#include "driver/glsl_rules.h"

namespace shale::driver {
namespace {

using glsl::Rules;
using glsl::Target;
using glsl::Version;

constexpr Version kFirstEs{100, true}, kFirstDesktop{110};

bool writes_glsl_for_opengl(const Request& options) {
  return options.output.product == Product::Source && options.output.emission.is_glsl() &&
         options.target.api != Api::Vulkan;
}

Version version_to_write(Emission emission, Version own) {
  if (emission.version != 0) {
    Version wanted = *glsl::find_version(emission.version, "");
    wanted.compatibility = own.compatibility && !wanted.es && wanted.number >= 150;
    return wanted;
  }
  if (own.es || emission.kind == SourceKind::Glsl) return own;
  return {static_cast<u16>(own.number < 130 ? 100 : own.number < 400 ? 300 : 320), true};
}

}  // namespace

glsl::Options first_reading(const Request& options) {
  glsl::Options reading = options.input.glsl;
  if (options.input.guesses_rules) {
    reading.rules = writes_glsl_for_opengl(options) ? Rules::OpenGl : Rules::Both;
    if (!reading.default_version) reading.default_version = kFirstEs;
  }
  if (options.target.api == Api::OpenGl && options.output.product != Product::Source) {
    reading.rules = Rules::OpenGl;
    reading.target = Target::OpenGl;
  }
  if (reading.rules != Rules::Vulkan && !reading.default_version)
    reading.default_version = kFirstEs;
  // With a target named, checking says whether the shader suits that one.
  if (options.target.api != Api::Unnamed) reading.only_checks = false;
  reading.warns_of_lost_initializers = options.output.product != Product::Ir;
  if (options.output.product == Product::Verdict) reading.target = Target::Nothing;
  return reading;
}

std::optional<glsl::Options> next_reading(const Request& options, glsl::Options last,
                                          const glsl::Dialect& dialect) {
  if (dialect.version_loc() == Loc::None && !last.forced_version) {
    last.warns_of_desktop_reading =
        dialect.asks_about_es() || (options.output.product == Product::Source &&
                                    options.output.emission.kind == SourceKind::Essl);
    if (std::exchange(last.default_version, kFirstDesktop) != kFirstDesktop) return last;
    return std::nullopt;
  }
  if (!dialect.version().suits_vulkan() || last.target == Target::OpenGl ||
      last.rules != first_reading(options).rules)
    return std::nullopt;
  last.rules = last.rules == Rules::OpenGl ? Rules::Both : Rules::OpenGl;
  return last;
}

GlslForm glsl_form_for(const Request& options, const glsl::Dialect& dialect) {
  GlslForm form;
  form.version = version_to_write(options.output.emission, dialect.version());
  form.is_from_opengl = dialect.rules() == Rules::OpenGl;
  const bool is_own = form.version == dialect.version();
  if (options.target.api == Api::Vulkan ||
      (options.target.api == Api::Unnamed && !form.is_from_opengl && is_own)) {
    form.target = Target::Vulkan;
    form.is_from_opengl = false;
    if (options.output.emission.version == 0 && !form.version.suits_vulkan())
      form.version = form.version.es ? Version{310, true} : Version{450};
  } else if (form.is_from_opengl && is_own) {
    form.target = Target::SameGlsl;
    form.states_version = dialect.version_loc() != Loc::None ||
                          options.output.emission.version != 0 || options.input.glsl.forced_version;
  }
  return form;
}

GlslForm glsl_form_for(const Request& options) {
  GlslForm form;
  form.version = version_to_write(options.output.emission, {450});
  if (options.target.api == Api::Vulkan) form.target = Target::Vulkan;
  return form;
}

}  // namespace shale::driver
