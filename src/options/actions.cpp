#include "options/actions.h"

#include "options/values.h"

namespace shale::options {
namespace {

// The preprocessor's list of macros marks an #undef by a leading '-'.
void add_macro(driver::Request& request, std::string_view flag, std::string_view mark,
               std::string_view text) {
  if (text.empty() || text.starts_with('-') || text.starts_with('='))
    throw UsageError{formatted("{} needs the name of a macro", flag)};
  request.input.preprocessor.macros.emplace_back(mark) += text;
}

}  // namespace

void define_macro(driver::Request& request, std::string_view flag, std::string_view definition) {
  add_macro(request, flag, "", definition);
}

void undefine_macro(driver::Request& request, std::string_view flag, std::string_view name) {
  add_macro(request, flag, "-", name);
}

void make_warnings_errors(driver::Request& request) {
  if (request.reporting.warnings != WarningPolicy::Ignore)
    request.reporting.warnings = WarningPolicy::MakeErrors;
}

void set_inverts_y(driver::Request& request, bool is_on) {
  request.target.vulkan_glsl.inverts_y = request.target.vulkan.inverts_y = is_on;
}

void set_keeps_unused_bindings(driver::Request& request, bool is_on) {
  request.input.glsl.keep_unused_bindings = request.target.vulkan.keeps_bindings = is_on;
}

void set_bases_by_register_class(driver::Request& request, bool is_on) {
  request.target.vulkan_glsl.bases.by_register_class =
      request.target.vulkan.bases.by_register_class = is_on;
}

void add_glslang_base(driver::Request& request, target::BindingBases::Base base) {
  request.target.vulkan_glsl.bases.given.push_back(base);
  request.target.vulkan.bases.given.push_back(base);
}

std::optional<target::Register> register_named(std::string_view text) {
  const std::optional<u32> number = whole_number<u32>(text.substr(text.empty() ? 0 : 1));
  const std::string letter = lower_case(text.substr(0, 1));
  if (!number || letter.find_first_of("btsu") != 0) return std::nullopt;
  return target::Register{letter[0], *number, {}};
}

u32 parse_c_number(std::string_view flag, std::string_view text, std::string_view expected) {
  const std::optional<u32> number = text.starts_with("0x")  ? whole_number<u32>(text.substr(2), 16)
                                    : text.starts_with('0') ? whole_number<u32>(text, 8)
                                                            : whole_number<u32>(text);
  if (!number) throw UsageError{formatted("{} takes {}, not '{}'", flag, expected, text)};
  return *number;
}

void move_register(driver::Request& request, std::string_view flag, std::optional<Stage> stage,
                   std::string_view name, std::string_view set, std::string_view binding) {
  constexpr std::string_view kExpected = "a register such as t0, a set and a binding";
  const std::optional<target::Register> from = register_named(name);
  if (!from) throw UsageError{formatted("{} takes {}, not '{}'", flag, kExpected, name)};
  request.target.vulkan.moved_registers.push_back(
      {*from,
       {parse_c_number(flag, set, kExpected), parse_c_number(flag, binding, kExpected)},
       stage});
}

}  // namespace shale::options
