#pragma once

#include <optional>
#include <string>

#include "front/common/pp/preprocess.h"
#include "front/glsl/options.h"
#include "ir/module.h"

namespace shale::glsl {

// GLSL's part of preprocessing: #version, the predefined macros and the reserved names.
class Dialect final : public pp::Dialect {
 public:
  Dialect(const Options& options, const Interner& names, Diagnostics& diagnostics);

  bool accepts_directive(std::span<const pp::Token> line, bool is_first) override;
  std::optional<u32> predefined(std::string_view name) override;
  bool may_be_predefined(std::string_view name) const override;
  const char* why_reserved(std::string_view name) const override;
  bool undefined_name_is_zero() const override { return !version_.es; }
  bool is_narrow() const override { return version_.es && rules() == Rules::OpenGl; }
  bool forgives() const override {
    return options_.forgives && !version_.es && rules() == Rules::OpenGl;
  }
  bool refuses_stray_text() const override {
    return is_narrow() || (!options_.forgives && rules() == Rules::OpenGl);
  }
  bool line_numbers_itself() const override {
    return !version_.es && version_.number < 330 && version_.number != 0;
  }

  Version version() const { return version_; }
  Rules rules() const {
    return options_.rules == Rules::Both && !version_.suits_vulkan() ? Rules::OpenGl
                                                                     : options_.rules;
  }
  // None for a shader with no #version.
  Loc version_loc() const { return version_loc_; }
  std::optional<Stage> stage() const { return stage_; }
  // Whether some #extension line names it.
  bool names(Extension extension) const { return named_extensions_.has(extension); }
  // Whether the shader looked at the macro GL_ES.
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

// A uniform that the target cannot declare whole, as a tree whose leaves it can. Elements of arrays
// have no nodes: their indices go to the leaves.
struct UniformPart {
  ir::Value variable;         // of a leaf
  ir::Value member;           // if that is a block
  u32 first_element = 0;      // of counters that share a buffer
  bool is_flattened = false;  // its arrays of arrays are one array
  std::vector<UniformPart> members;
};

struct SplitUniform {
  ir::Value whole;
  UniformPart parts;
};

struct Translation {
  std::shared_ptr<const Linkage> linkage;
  std::vector<SplitUniform> split_uniforms;
  // For source output.
  std::vector<std::string> directives;      // the #extension and #pragma lines
  std::string declarations;                 // of the interface, as the shader has them
  std::vector<std::string> declared_names;  // by those, at global scope
  bool mentions_highp = false;
};

// Checks a preprocessed shader and, if there is no error, lowers it into `module`.
// The module's names point into `names` and the source text.
Translation translate(const pp::Output& source, const Dialect& dialect, const Options& options,
                      Interner& names, Diagnostics& diagnostics, ir::Module& module);

// Leads each access to its leaf. The calls that take opaque types must have been inlined.
void reach_split_uniforms(ir::Module& module, std::span<const SplitUniform> uniforms);

}  // namespace shale::glsl
