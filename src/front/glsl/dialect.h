// GLSL's part of preprocessing: #version, the predefined macros and the reserved names.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "front/common/pp/preprocess.h"
#include "front/glsl/options.h"

namespace shale::glsl {

class Dialect final : public pp::Dialect {
 public:
  Dialect(const Options& options, const Interner& names, Diagnostics& diagnostics);

  bool accepts_directive(std::span<const pp::Token> line, bool is_first) override;
  std::optional<u32> predefined(std::string_view name) override;
  bool may_be_predefined(std::string_view name) const override;
  const char* why_reserved(std::string_view name) const override;
  bool undefined_name_is_zero() const override { return !version_.es; }
  bool is_glsl_es() const override { return version_.es && rules() == Rules::OpenGl; }
  bool tolerates_nonportable() const override {
    return options_.tolerates_nonportable && !version_.es && rules() == Rules::OpenGl;
  }
  bool rejects_extra_tokens() const override {
    return is_glsl_es() || (!options_.tolerates_nonportable && rules() == Rules::OpenGl);
  }
  bool line_directive_numbers_own_line() const override {
    return !version_.es && version_.number < 330 && version_.number != 0;
  }

  Version version() const { return version_; }
  Rules rules() const {
    return options_.rules == Rules::Both && !version_.suits_vulkan() ? Rules::OpenGl
                                                                     : options_.rules;
  }
  // The place of the #version line, or Loc::None if the shader has none.
  Loc version_loc() const { return version_loc_; }
  std::optional<Stage> stage() const { return stage_; }
  // Whether any #extension line names this extension, even to disable it.
  bool names(Extension extension) const { return named_extensions_.has(extension); }
  // Whether the shader tested or expanded the macro GL_ES.
  bool asks_about_es() const { return asks_about_es_; }

 private:
  void read_version(std::span<const pp::Token> line, bool is_first);
  void read_stage(std::span<const pp::Token> line);
  bool advertises(Extension extension, std::string_view spelling) const;

  const Options& options_;
  const Interner& names_;
  Diagnostics& diagnostics_;
  Version version_;
  Loc version_loc_ = Loc::None;
  std::optional<Stage> stage_;
  bool stage_from_pragma_ = false;
  bool asks_about_es_ = false;
  ExtensionSet named_extensions_;
};

}  // namespace shale::glsl
