#include "source/diagnostics.h"

namespace shale {
namespace {

bool continues_character(char c) { return (static_cast<u8>(c) & 0xC0) == 0x80; }

// Replaces control characters, so that a shader cannot send escape sequences to the terminal.
void append_printable(std::string& out, std::string_view text) {
  for (const char c : text) out += (static_cast<u8>(c) < ' ' && c != '\t') || c == '\x7F' ? '?' : c;
}

void append_excerpt(std::string& out, const Message& message, bool colour) {
  const std::string_view line = message.excerpt;
  out += formatted("{:5} | ", message.line);
  append_printable(out, line);
  out += formatted("\n{:{}} | ", "", std::max<size_t>(5, std::to_string(message.line).size()));
  for (const char c : line.substr(0, message.caret)) {
    if (!continues_character(c)) out += c == '\t' ? '\t' : ' ';
  }
  out += colour ? "\x1B[1;32m^\x1B[0m\n" : "^\n";
}

void append_message(std::string& out, const Message& message, bool colour, PlaceFormat format,
                    std::string_view warning_name = {}) {
  constexpr const char* kColours[] = {"\x1B[1;36m", "\x1B[1;35m", "\x1B[1;31m", "\x1B[1;34m"};
  if (colour) out += "\x1B[1m";
  append_printable(out, message.path);
  if (message.column != 0)
    out += format == PlaceFormat::Msvc ? formatted("({},{})", message.line, message.column)
           : format == PlaceFormat::Vi ? formatted(" +{}:{}", message.line, message.column)
                                       : formatted(":{}:{}", message.line, message.column);
  out += message.path.empty() ? "  " : ": ";
  if (colour) out += kColours[raw(message.severity)];
  out += formatted("{}: ", severity_name(message.severity));
  if (colour) out += "\x1B[0m";
  append_printable(out, message.text);
  if (!warning_name.empty()) out += formatted(" [-W{}]", warning_name);
  out += '\n';
  if (!message.excerpt.empty()) append_excerpt(out, message, colour);
}

}  // namespace

const char* severity_name(Severity severity) {
  constexpr const char* kNames[] = {"note", "warning", "error", "remark"};
  return kNames[raw(severity)];
}

std::string render(const Diagnostic& diagnostic, bool colour, PlaceFormat format) {
  std::string out;
  for (const Message& include : diagnostic.included_from) {
    out += "In file included from ";
    append_printable(out, include.path);
    out += formatted(":{}:\n", include.line);
  }
  append_message(out, diagnostic.message, colour, format, diagnostic.warning_name);
  for (const Message& note : diagnostic.notes) append_message(out, note, colour, format);
  return out;
}

}  // namespace shale
