#include "front/common/pp/macros.h"

#include <algorithm>

namespace shale::pp {
namespace {

bool same_definition(const Macro& a, const Macro& b) {
  const auto same_token = [](const Token& x, const Token& y) {
    return x.kind == y.kind && x.name == y.name && x.after_space == y.after_space;
  };
  return a.kind == b.kind && a.parameter_count == b.parameter_count && a.variadic == b.variadic &&
         std::ranges::equal(a.body, b.body, same_token) &&
         std::equal(a.parameters, a.parameters + a.parameter_count, b.parameters);
}

std::optional<Macro::Kind> builtin_kind(std::string_view name, const Dialect& dialect) {
  using enum Macro::Kind;
  static constexpr std::pair<std::string_view, Macro::Kind> kClangMacros[] = {
      {"__FILE__", FileName},
      {"__BASE_FILE__", BaseFile},
      {"__DATE__", Date},
      {"__TIME__", Time},
      {"__COUNTER__", Counter},
      {"__INCLUDE_LEVEL__", IncludeLevel},
      {"_Pragma", Pragma},
      {"__has_include", HasInclude},
      {"__has_feature", HasFeature},
      {"__has_extension", HasFeature},
      {"__has_builtin", HasFeature},
      {"__has_attribute", HasFeature},
      {"__has_cpp_attribute", HasFeature},
      {"__has_declspec_attribute", HasFeature},
      {"__has_warning", HasFeature}};
  if (!name.starts_with('_')) return std::nullopt;
  if (name == "__LINE__") return Line;
  if (!dialect.follows_clang())
    return name == "__FILE__" ? std::optional(FileNumber) : std::nullopt;
  for (const auto& [known, kind] : kClangMacros) {
    if (name == known) return kind;
  }
  return std::nullopt;
}

}  // namespace

MacroTable::MacroTable(const Environment& environment)
    : environment_(environment), entries_(256, &not_looked_up_) {}

Macro* MacroTable::find_predefined(Name name) {
  if (raw(name) >= entries_.size())
    entries_.resize(size_t{environment_.names.size()} * 2, &not_looked_up_);
  entries_[raw(name)] = nullptr;
  const std::string_view text = environment_.names.text(name);
  Macro macro;
  if (const std::optional<Macro::Kind> kind = builtin_kind(text, environment_.dialect)) {
    macro.kind = *kind;
    macro.parameter_count = *kind >= Macro::Kind::Pragma ? 1 : 0;
  } else if (!environment_.dialect.may_be_predefined(text)) {
    return nullptr;
  } else if (const std::optional<u32> value = environment_.dialect.predefined(text)) {
    const Token number{TokenKind::Number, Loc::None, false,
                       environment_.names.intern_copy(std::to_string(*value))};
    macro.body = arena_.copy<Token>({&number, 1});
  } else {
    return nullptr;
  }
  macro.name = name;
  return entries_[raw(name)] = &(*arena_.make<Macro>() = macro);
}

bool MacroTable::check_name(std::span<const Token> line, Loc loc) {
  if (line.empty() || !line[0].is(TokenKind::Identifier)) {
    environment_.diagnostics.error({line.empty() ? loc : line[0].loc, DiagnosticId::Preprocessor},
                                   "expected the name of a macro");
    return false;
  }
  const std::string_view name = environment_.names.text(line[0].name);
  const char* reason =
      name == "defined" ? "it is an operator" : environment_.dialect.why_reserved(name);
  if (reason != nullptr)
    environment_.diagnostics.error({line[0].loc, DiagnosticId::Preprocessor},
                                   "'{}' cannot be defined or undefined: {}", name, reason);
  return reason == nullptr;
}

bool MacroTable::read_parameters(std::span<Token>& rest, Macro& macro) {
  macro.kind = Macro::Kind::Function;
  size_t at = 1;
  const auto is = [&](TokenKind kind) { return at < rest.size() && rest[at].is(kind); };
  const auto fail = [&](const char* message) {
    environment_.diagnostics.error(
        {rest[std::min(at, rest.size() - 1)].loc, DiagnosticId::Preprocessor}, "{}", message);
    return false;
  };
  while (!is(TokenKind::RightParen)) {
    if (at != 1 && (macro.variadic || !is(TokenKind::Comma)))
      return fail("expected ')' after the macro's parameters");
    if (at != 1) ++at;
    macro.variadic = is(TokenKind::Ellipsis);
    if (!macro.variadic && !is(TokenKind::Identifier))
      return fail("expected the name of a macro parameter");
    const Name name = macro.variadic ? environment_.names.intern("__VA_ARGS__") : rest[at].name;
    if (std::ranges::find(parameters_, name) != parameters_.end())
      return fail("the macro already has a parameter of this name");
    if (parameters_.size() == 1024) return fail("a macro can have at most 1024 parameters");
    parameters_.push_back(name);
    ++at;
    // In GNU's `rest...`, the name `rest` takes the place of __VA_ARGS__.
    if (!macro.variadic && is(TokenKind::Ellipsis) && environment_.dialect.follows_clang()) {
      macro.variadic = true;
      ++at;
    }
  }
  macro.parameter_count = size32(parameters_);
  macro.parameters = arena_.copy<Name>(parameters_).data();
  rest = rest.subspan(at + 1);
  return true;
}

// Checks the uses of `#` and `##`, and replaces each parameter's name with its position.
bool MacroTable::check_body(std::span<Token> body, Macro& macro) {
  for (Token& token : body) {
    if ((token.is(TokenKind::Hash) || token.is(TokenKind::HashHash)) &&
        environment_.dialect.is_glsl_es()) {
      environment_.diagnostics.error({token.loc, DiagnosticId::Preprocessor},
                                     "GLSL ES has no '{}' in macros", punctuator(token.kind));
      return false;
    }
    macro.pastes = macro.pastes || token.is(TokenKind::HashHash);
    const auto parameter = token.is(TokenKind::Identifier)
                               ? std::ranges::find(parameters_, token.name)
                               : parameters_.end();
    if (parameter == parameters_.end()) continue;
    token.kind = TokenKind::Parameter;
    token.name = Name{static_cast<u32>(parameter - parameters_.begin())};
  }
  if (!macro.pastes ||
      (!body.front().is(TokenKind::HashHash) && !body.back().is(TokenKind::HashHash)))
    return true;
  environment_.diagnostics.error({macro.loc, DiagnosticId::Preprocessor},
                                 "'##' cannot be at either end of a macro's body");
  return false;
}

void MacroTable::report_redefinition(const Macro& old, const Macro& macro) {
  Diagnostics& diagnostics = environment_.diagnostics;
  const std::string fault =
      formatted("macro '{}' is redefined differently", environment_.names.text(macro.name));
  if (environment_.dialect.follows_clang()) {
    const bool is_built_in = old.kind > Macro::Kind::Function;
    diagnostics.named_warning(is_built_in ? "builtin-macro-redefined" : "macro-redefined",
                              macro.loc, "{}", fault);
  } else if (environment_.dialect.tolerates_nonportable()) {
    diagnostics.portability(macro.loc, fault, "put an #undef before it");
  } else {
    diagnostics.error({macro.loc, DiagnosticId::Redefinition}, "{}", fault);
  }
  if (old.loc != Loc::None) diagnostics.note(old.loc, "the earlier definition is here");
}

void MacroTable::define(std::span<Token> line, Loc loc) {
  if (!check_name(line, loc)) return;
  Macro macro;
  macro.name = line[0].name;
  macro.loc = line[0].loc;
  std::span<Token> body = line.subspan(1);
  parameters_.clear();
  const bool has_parameters =
      !body.empty() && body[0].is(TokenKind::LeftParen) && !body[0].after_space;
  if ((has_parameters && !read_parameters(body, macro)) || !check_body(body, macro)) return;
  if (!body.empty()) body[0].after_space = false;
  macro.body = arena_.copy<Token>(body);

  if (const Macro* old = find(macro.name); old != nullptr && !same_definition(*old, macro))
    report_redefinition(*old, macro);
  entries_[raw(macro.name)] = &(*arena_.make<Macro>() = macro);
}

void MacroTable::undefine(std::span<const Token> line, Loc loc) {
  if (!check_name(line, loc)) return;
  if (line.size() > 1) {
    environment_.dialect.follows_clang()
        ? environment_.diagnostics.named_warning("extra-tokens", line[1].loc,
                                                 "unexpected text after #undef")
        : environment_.diagnostics.error({line[1].loc, DiagnosticId::Preprocessor},
                                         "unexpected text after #undef");
  }
  if (find(line[0].name) != nullptr) entries_[raw(line[0].name)] = nullptr;
}

}  // namespace shale::pp
