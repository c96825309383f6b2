#include "driver/glsl_rules.h"

#include <utility>

namespace shale::driver {
namespace {

using glsl::Rules;
using glsl::Target;
using glsl::Version;

constexpr Version kFirstEs{100, true}, kFirstDesktop{110};

bool writes_glsl_for_opengl(const Request& request) {
  return request.output.product == Product::Source && request.output.emission.is_glsl() &&
         request.target.api != Api::Vulkan;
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

glsl::Options first_glsl_attempt(const Request& request) {
  glsl::Options options = request.input.glsl;
  if (request.input.guesses_rules) {
    options.rules = writes_glsl_for_opengl(request) ? Rules::OpenGl : Rules::Both;
    if (!options.default_version) options.default_version = kFirstEs;
  }
  if (request.target.api == Api::OpenGl && request.output.product != Product::Source) {
    options.rules = Rules::OpenGl;
    options.target = Target::OpenGl;
  }
  if (options.rules != Rules::Vulkan && !options.default_version)
    options.default_version = kFirstEs;
  // If the user names an API, `shale check` also reports the features that SPIR-V lacks.
  if (request.target.api != Api::Unnamed) options.only_checks = false;
  options.warns_of_lost_initializers = request.output.product != Product::Ir;
  if (request.output.product == Product::Verdict) options.target = Target::Nothing;
  return options;
}

std::optional<glsl::Options> next_glsl_attempt(const Request& request, glsl::Options last,
                                               const glsl::Dialect& dialect) {
  if (dialect.version_loc() == Loc::None && !last.forced_version) {
    last.warns_of_desktop_fallback =
        dialect.asks_about_es() || (request.output.product == Product::Source &&
                                    request.output.emission.kind == SourceKind::Essl);
    if (std::exchange(last.default_version, kFirstDesktop) != kFirstDesktop) return last;
    return std::nullopt;
  }
  if (!dialect.version().suits_vulkan() || last.target == Target::OpenGl ||
      last.rules != first_glsl_attempt(request).rules)
    return std::nullopt;
  last.rules = last.rules == Rules::OpenGl ? Rules::Both : Rules::OpenGl;
  return last;
}

GlslForm glsl_form_for(const Request& request, const glsl::Dialect& dialect) {
  GlslForm form;
  form.version = version_to_write(request.output.emission, dialect.version());
  form.is_from_opengl = dialect.rules() == Rules::OpenGl;
  const bool is_own = form.version == dialect.version();
  if (request.target.api == Api::Vulkan ||
      (request.target.api == Api::Unnamed && !form.is_from_opengl && is_own)) {
    form.target = Target::Vulkan;
    form.is_from_opengl = false;
    if (request.output.emission.version == 0 && !form.version.suits_vulkan())
      form.version = form.version.es ? Version{310, true} : Version{450};
  } else if (form.is_from_opengl && is_own) {
    form.target = Target::SameGlsl;
    form.states_version = dialect.version_loc() != Loc::None ||
                          request.output.emission.version != 0 || request.input.glsl.forced_version;
  }
  return form;
}

GlslForm glsl_form_for(const Request& request) {
  GlslForm form;
  form.version = version_to_write(request.output.emission, {450});
  if (request.target.api == Api::Vulkan) form.target = Target::Vulkan;
  return form;
}

}  // namespace shale::driver
