// The macros that the preprocessor computes itself: C's, and those that Clang adds.
#include <charconv>

#include "front/common/pp/expander.h"

namespace shale::pp {

Token Expander::string_token(std::string_view text, const Token& place) {
  std::string quoted = "\"";
  for (const char c : text) (quoted += c == '"' || c == '\\' ? "\\" : "") += c;
  return {TokenKind::String, place.loc, place.after_space,
          environment_.names.intern_copy(quoted + '"')};
}

bool Expander::expand_builtin(const Macro& macro, Token& name) {
  using enum Macro::Kind;
  const SourceManager& sources = environment_.sources;
  switch (macro.kind) {
    case Line: {
      // In a macro whose call spans several lines, __LINE__ is the last of those lines.
      const bool is_in_call = call_end_ != Loc::None && SourceManager::in_macro(name.loc);
      name = number_token(sources.position(is_in_call ? call_end_ : name.loc).line, name);
      return false;
    }
    case FileNumber: {
      const std::string_view path = sources.position(name.loc).path;
      u32 value = 0;
      std::from_chars(path.data(), path.data() + path.size(), value);
      name = number_token(value, name);
      return false;
    }
    case FileName: name = string_token(sources.position(name.loc).path, name); return false;
    case BaseFile: name = string_token(sources.file(0).path, name); return false;
    // The date and time are fixed, so that builds are reproducible.
    case Date: name = string_token("Jan  1 1970", name); return false;
    case Time: name = string_token("00:00:00", name); return false;
    case Counter: name = number_token(counter_++, name); return false;
    case IncludeLevel: name = number_token(source_.include_level(), name); return false;
    default: return expand_operator(macro, name);
  }
}

// Expands a built-in macro that takes an argument, such as `_Pragma` or `__has_include`. The result
// means the same as that of `start_expansion`.
bool Expander::expand_operator(const Macro& macro, Token& name) {
  // A _Pragma in a macro's argument takes effect only once the argument is substituted.
  if (macro.kind == Macro::Kind::Pragma && list_depth_ != 0) return false;
  const std::string_view word = environment_.names.text(macro.name);
  if (!take().is(TokenKind::LeftParen)) {
    environment_.diagnostics.error({name.loc, DiagnosticId::Preprocessor},
                                   "expected '(' after '{}'", word);
    return true;
  }
  Arguments arguments{new_buffer()};
  if (!read_arguments(macro, name, arguments)) return true;
  const std::span<const Token> written = arguments[0];
  if (macro.kind == Macro::Kind::HasFeature) {
    const bool has = written.size() == 1 && environment_.dialect.has_feature(
                                                word, spelling(written[0], environment_.names));
    name = number_token(has ? 1 : 0, name);
    return false;
  }
  Tokens expanded;
  // The tokens of a header name in angle brackets, such as <a/b.h>, are not expanded.
  const bool is_angled = !written.empty() && written[0].is(TokenKind::Less);
  if (!is_angled) expand_list(written, expanded);
  std::string text;
  for (const Token& token : is_angled ? written : std::span<const Token>(expanded))
    text += spelling(token, environment_.names);
  const bool is_string = expanded.size() == 1 && expanded[0].is(TokenKind::String);
  if (macro.kind == Macro::Kind::Pragma) {
    is_string ? source_.pragma(text, name.loc)
              : environment_.diagnostics.error({name.loc, DiagnosticId::Preprocessor},
                                               "_Pragma takes one string");
    return true;
  }
  const bool is_header = is_string || (text.starts_with('<') && text.ends_with('>'));
  if (!is_header)
    environment_.diagnostics.error({name.loc, DiagnosticId::Preprocessor},
                                   "{} takes \"file\" or <file>", word);
  name = number_token(is_header && source_.has_include(text, name.loc) ? 1 : 0, name);
  return false;
}

}  // namespace shale::pp
