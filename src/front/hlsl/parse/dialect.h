#pragma once

#include "front/common/pp/preprocess.h"
#include "front/hlsl/options.h"

namespace shale::hlsl {

// What the shared preprocessor does differently for HLSL: it follows Clang's rules, as DXC does,
// and has DXC's predefined macros, pragmas and headers.
class Dialect final : public pp::Dialect {
 public:
  Dialect(const Options& options, const Interner& names, u32 spirv_minor)
      : options_(options), names_(names), spirv_minor_(spirv_minor) {}

  bool accepts_directive(std::span<const pp::Token> line, bool is_first) override;
  std::optional<u32> predefined(std::string_view name) override;
  bool may_be_predefined(std::string_view name) const override { return name.starts_with("__"); }
  const char* why_reserved(std::string_view /*name*/) const override { return nullptr; }
  bool undefined_name_is_zero() const override { return true; }
  bool line_directive_numbers_own_line() const override { return false; }
  bool follows_clang() const override { return true; }
  bool has_feature(std::string_view test, std::string_view name) const override;
  void read_pragma(std::span<const pp::Token> line, Diagnostics& diagnostics) override;
  bool expands_before_pasting() const override { return options_.expands_before_pasting; }
  std::optional<std::string_view> supplied_header(std::string_view name) const override;

 private:
  const Options& options_;
  const Interner& names_;
  u32 spirv_minor_;
};

}  // namespace shale::hlsl
