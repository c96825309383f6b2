#include "output/formats.h"

namespace shale::output {
namespace {

// Which characters of a path are special to make depends on the path's position in the rule.
enum class RulePart : u8 { Target, FirstPrerequisite, Prerequisite };

std::string escaped_in_rule(std::string_view path, RulePart part) {
  if (path.find_first_of("\r\n") != std::string_view::npos || path.ends_with('\\'))
    throw options::UsageError{
        "a path with a line break or a final backslash cannot be written in a dependency file"};
  const std::string_view special = part == RulePart::Target ? " \t#:%" : " \t#:|";
  std::string out;
  size_t backslashes = 0;
  for (const char c : path) {
    if (special.find(c) != std::string_view::npos) out.append(backslashes + 1, '\\');
    // A `;` is escaped twice, because make looks for the start of a recipe both before and after it
    // expands the line.
    if (c == ';') out.append(3 * backslashes + 3, '\\');
    if (c == '$') out += '$';
    backslashes = c == '\\' ? backslashes + 1 : 0;
    // A backslash cannot keep make from taking `=` for an assignment, but a function call can.
    out += c == '=' && part != RulePart::Prerequisite ? "$(strip =)" : std::string(1, c);
  }
  return out;
}

std::string words_as_glslc_text(std::span<const u32> words, bool has_braces) {
  std::string out = has_braces ? "{" : "";
  for (size_t i = 0; i < words.size(); ++i)
    out += formatted("{}{:#010x}", i == 0 ? "" : i % 4 == 0 ? ",\n" : ",", words[i]);
  return out + (has_braces ? "}\n" : "\n");
}

std::string words_as_glslang_text(std::span<const u32> words, std::string_view variable) {
  std::string out =
      variable.empty() ? "" : formatted("#pragma once\nconst uint32_t {}[] = {{\n", variable);
  for (size_t i = 0; i < words.size(); ++i)
    out += formatted("{}{:#010x}", i == 0 ? "\t" : i % 8 == 0 ? ",\n\t" : ",", words[i]);
  return out + (variable.empty() ? "\n" : "\n};\n");
}

}  // namespace

std::string escaped_for_make(std::string_view path) {
  return escaped_in_rule(path, RulePart::Target);
}

std::string make_rule(std::string_view target, std::string_view source,
                      std::span<const std::string> included_paths) {
  std::string rule =
      formatted("{}: {}", target, escaped_in_rule(source, RulePart::FirstPrerequisite));
  for (const std::string& path : included_paths)
    (rule += ' ') += escaped_in_rule(path, RulePart::Prerequisite);
  return rule + '\n';
}

std::string words_as_text(std::span<const u32> words, options::WordFormat format,
                          std::string_view variable) {
  return format == options::WordFormat::Hexadecimal
             ? words_as_glslang_text(words, variable)
             : words_as_glslc_text(words, format == options::WordFormat::CInitializer);
}

std::string bytes_as_c_array(std::string_view bytes, std::string_view variable) {
  std::string out = formatted("const unsigned char {}[] = {{", variable);
  for (size_t i = 0; i < bytes.size(); ++i)
    out += formatted("{}{:#04x},", i % 16 == 0 ? "\n  " : " ", static_cast<u8>(bytes[i]));
  return out + "\n};\n";
}

}  // namespace shale::output
