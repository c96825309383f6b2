#include "options/values.h"

#include <algorithm>
#include <cctype>

#include "target/target.h"

namespace shale::options {
namespace {

constexpr u32 kNewestSpirvMinor = std::end(target::kVulkanVersions)[-1].spirv_minor;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

}  // namespace

void refuse_value(std::string_view flag, std::string_view given, std::string_view allowed) {
  throw UsageError{formatted("'{}' is not a value of {}, which takes: {}", given, flag, allowed)};
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; at <= text.size();) {
    const size_t end = std::min(text.find(separator, at), text.size());
    parts.push_back(trimmed(text.substr(at, end - at)));
    at = end + 1;
  }
  return parts;
}

Triple parse_triple(std::string_view flag, std::string_view text, u32 least, u32 omitted) {
  const std::string lowered = lower_case(text);
  const std::vector<std::string_view> parts =
      split(lowered, lowered.find(',') != std::string::npos ? ',' : 'x');
  Triple triple{omitted, omitted, omitted};
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::optional<u32> number = whole_number<u32>(parts[i]);
    if (i == triple.size() || !number || *number < least)
      throw UsageError{formatted(
          "{} takes one to three whole numbers from {} up, such as 8,8,1 or 512x512, not '{}'",
          flag, least, text)};
    triple[i] = *number;
  }
  return triple;
}

glsl::Version parse_glsl_version(std::string_view flag, std::string_view text) {
  const std::string_view profile = text.substr(std::min<size_t>(3, text.size()));
  const u16 number = whole_number<u16>(text.substr(0, 3)).value_or(0);
  if (const std::optional<glsl::Version> version =
          glsl::find_version(number, profile == "core" && number < 150 ? "" : profile))
    return *version;
  throw UsageError{
      formatted("'{}' is not a value of {}, which takes a version such as 450, 450core or 310es",
                text, flag)};
}

u32 parse_vulkan_version(std::string_view flag, std::string_view text,
                         std::string_view other_names) {
  if (const target::VulkanVersion* version = target::find_vulkan(text)) return version->spirv_minor;
  std::string names;
  for (const target::VulkanVersion& version : target::kVulkanVersions)
    (names += version.name) += ", ";
  refuse_value(flag, text, names += other_names);
}

std::optional<u32> spirv_minor_named(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  text.remove_prefix(prefix.size());
  const std::optional<u32> minor =
      text.size() == 3 && text.starts_with("1.") ? whole_number<u32>(text.substr(2)) : std::nullopt;
  return minor <= kNewestSpirvMinor ? minor : std::nullopt;
}

u32 parse_spirv_version(std::string_view flag, std::string_view prefix, std::string_view text) {
  if (const std::optional<u32> minor = spirv_minor_named(prefix, text)) return *minor;
  refuse_value(flag, text, formatted("{0}1.0 to {0}1.{1}", prefix, kNewestSpirvMinor));
}

}  // namespace shale::options
