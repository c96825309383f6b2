#pragma once

#include <array>
#include <optional>
#include <string>

#include "front/glsl/language.h"
#include "front/pp/preprocess.h"
#include "ir/module.h"

namespace shale::glsl {

enum class ResourceKind : u8 { Sampler, Texture, Image, UniformBuffer, StorageBuffer };
constexpr u32 kResourceKindCount = 5;

struct Options {
  std::optional<Stage> stage;    // else from `#pragma shader_stage`
  bool stage_is_forced = false;  // even over the pragma
  std::optional<Version> forced_version;
  std::string entry_point = "main";  // what `main` is called in the module
  bool assign_bindings = false;
  bool assign_locations = false;
  bool keep_unused_bindings = false;
  bool combine_samplers = false;  // every texture is a combined image sampler, and samplers go
  bool for_optimizer = false;
  bool names = false;
  // Added to bindings, and where the search for a free one starts. By stage, then by kind.
  std::array<std::array<u32, kResourceKindCount>, std::size(kStages)> binding_bases{};
};

// GLSL's part of preprocessing: #version, the predefined macros and the reserved names.
class Dialect final : public pp::Dialect {
 public:
  Dialect(const Options& options, const Interner& names, Diagnostics& diagnostics);

  bool accepts_directive(std::span<const pp::Token> line, bool is_first) override;
  std::optional<u32> predefined(std::string_view name) override;
  bool may_be_predefined(std::string_view name) const override;
  const char* why_reserved(std::string_view name) const override;
  bool undefined_name_is_zero() const override { return !version_.es; }
  bool line_numbers_itself() const override {
    return !version_.es && version_.number < 330 && version_.number != 0;
  }

  Version version() const { return version_; }
  Loc version_loc() const { return version_loc_; }
  std::optional<Stage> stage() const { return stage_; }

 private:
  void read_version(std::span<const pp::Token> line, bool is_first);
  void read_stage(std::span<const pp::Token> line);

  const Options& options_;
  const Interner& names_;
  Diagnostics& diagnostics_;
  Version version_;
  Loc version_loc_ = Loc::None;
  std::optional<Stage> stage_;
  bool stage_from_pragma_ = false;
  bool may_define_extensions_ = false;  // a header can implement one with GL_EXT_spirv_intrinsics
};

// Checks a preprocessed shader and, if there is no error, lowers it into `module`.
// The module's names point into `names` and the source text.
void translate(const pp::Output& source, const Dialect& dialect, const Options& options,
               Interner& names, Diagnostics& diagnostics, ir::Module& module);

}  // namespace shale::glsl
