#include "front/common/pp/expander.h"

#include "base/limits.h"
#include "front/common/pp/lexer.h"
#include "os/deep_stack.h"

namespace shale::pp {

void Expander::count_tokens(size_t count, Loc loc) {
  token_count_ += count;
  if (token_count_ > limits::kTokens) {
    environment_.diagnostics.fatal({environment_.sources.file_loc(loc), DiagnosticId::Limit},
                                   "the source and its macros come to more than {} tokens",
                                   limits::kTokens);
  }
}

Tokens Expander::new_buffer() {
  if (spare_buffers_.empty()) return {};
  Tokens buffer = std::move(spare_buffers_.back());
  spare_buffers_.pop_back();
  buffer.clear();
  return buffer;
}

void Expander::push(Tokens tokens, Macro* macro) {
  const Token* first = tokens.data();
  const Token* end = first + tokens.size();
  contexts_.push_back({first, end, macro, 0, std::move(tokens)});
}

bool Expander::take_pending(Token& token) {
  for (; contexts_.size() > floor_; contexts_.pop_back()) {
    Context& context = contexts_.back();
    if (context.at != context.end) {
      token = *context.at++;
      token.loc = token.loc + context.loc_shift;
      token.after_space = std::exchange(space_pending_, false) || token.after_space;
      return true;
    }
    if (context.macro != nullptr) context.macro->expanding = false;
    if (context.storage.data() != nullptr) spare_buffers_.push_back(std::move(context.storage));
  }
  return false;
}

Token Expander::take() {
  Token token;
  if (!take_pending(token) && list_depth_ == 0) token = source_.next_token();
  return token;
}

// The fast path, for an object-like macro whose body names no other macro.
bool Expander::append_plain_body(const Token& name, Tokens& out) {
  const Macro* macro = name.is(TokenKind::Identifier) ? macros_.find(name.name) : nullptr;
  if (macro == nullptr || macro->kind != Macro::Kind::Object || macro->pastes ||
      macro->body.empty())
    return false;
  for (const Token& token : macro->body) {
    if (token.is(TokenKind::Identifier) && macros_.find(token.name) != nullptr) return false;
  }
  count_tokens(macro->body.size() + 1, name.loc);
  const u32 shift = loc_shift(*macro, name);
  bool after_space = name.after_space;
  for (const Token& token : macro->body)
    out.push_back({token.kind, token.loc + shift,
                   std::exchange(after_space, false) || token.after_space, token.name});
  space_pending_ = false;
  return true;
}

void Expander::expand(Token name, Tokens& out) {
  if (append_plain_body(name, out)) return;
  if (!start_expansion(name)) out.push_back(name);
  scan_pending(out, false);
  call_end_ = Loc::None;
}

void Expander::expand_list(std::span<const Token> tokens, Tokens& out, bool is_condition) {
  if (tokens.empty()) return;
  if (++list_depth_ > limits::kMacroArgumentDepth) {
    environment_.diagnostics.fatal({tokens[0].loc, DiagnosticId::Limit},
                                   "macro arguments are nested more than {} deep",
                                   limits::kMacroArgumentDepth);
  }
  const Loc outer_call_end = call_end_;
  const size_t outer_floor = std::exchange(floor_, contexts_.size());
  contexts_.push_back({tokens.data(), tokens.data() + tokens.size(), nullptr, 0, {}});
  if (list_depth_ == kShallowDepth) {
    constexpr size_t kTokensForAThread = 2000;
    // Moving to a deep stack is costly, so each move is charged to the token limit.
    count_tokens(kTokensForAThread, tokens[0].loc);
    on_deep_stack([&] { scan_pending(out, is_condition); });
  } else {
    scan_pending(out, is_condition);
  }
  floor_ = outer_floor;
  call_end_ = outer_call_end;
  --list_depth_;
}

void Expander::scan_pending(Tokens& out, bool is_condition) {
  for (Token token; take_pending(token);) {
    if (token.is(TokenKind::Identifier)) {
      if (is_condition && environment_.names.text(token.name) == "defined") {
        token = evaluate_defined(token);
      } else if (start_expansion(token)) {
        continue;
      }
    }
    out.push_back(token);
  }
}

Token Expander::number_token(u32 value, const Token& place) {
  return {TokenKind::Number, place.loc, place.after_space,
          environment_.names.intern_copy(std::to_string(value))};
}

Token Expander::evaluate_defined(const Token& keyword) {
  Token name = take();
  const bool parenthesized = name.is(TokenKind::LeftParen);
  if (parenthesized) name = take();
  if (!name.is(TokenKind::Identifier) || (parenthesized && !take().is(TokenKind::RightParen))) {
    environment_.diagnostics.error({keyword.loc, DiagnosticId::Preprocessor},
                                   "expected 'defined NAME' or 'defined(NAME)'");
    return number_token(0, keyword);
  }
  return number_token(macros_.find(name.name) != nullptr ? 1 : 0, keyword);
}

// What to add to a location in the macro's body to get that location in this expansion.
u32 Expander::loc_shift(const Macro& macro, const Token& name) {
  if (macro.body.empty()) return 0;
  const Loc first = macro.body.front().loc;
  if (first == Loc::None) return raw(name.loc);
  const Loc start =
      environment_.sources.add_expansion(first, raw(macro.body.back().loc) - raw(first), name.loc,
                                         environment_.names.text(macro.name));
  if (start == Loc::None) count_tokens(limits::kTokens, name.loc);
  return raw(start) - raw(first);
}

// Pushes the expansion of `name` as a new context. Returns false if the caller should output `name`
// instead: it was not expanded, or it was a built-in macro and now holds the macro's value.
bool Expander::start_expansion(Token& name) {
  Macro* macro = name.never_expands ? nullptr : macros_.find(name.name);
  if (macro == nullptr) return false;
  if (macro->expanding) {
    name.never_expands = true;
    return false;
  }
  if (macro->kind > Macro::Kind::Function) return expand_builtin(*macro, name);
  count_tokens(macro->body.size() + 1, name.loc);
  if (macro->kind == Macro::Kind::Object && !macro->pastes) {
    contexts_.push_back({macro->body.data(),
                         macro->body.data() + macro->body.size(),
                         macro,
                         loc_shift(*macro, name),
                         {}});
  } else {
    Arguments arguments{new_buffer()};
    if (macro->kind == Macro::Kind::Function) {
      const Token next = take();
      if (!next.is(TokenKind::LeftParen)) {
        if (!next.is(TokenKind::End)) arguments.tokens.push_back(next);
        push(std::move(arguments.tokens), nullptr);
        return false;
      }
      if (!read_arguments(*macro, name, arguments)) return true;
    }
    push(substitute(*macro, arguments, name), macro);
    spare_buffers_.push_back(std::move(arguments.tokens));
  }
  macro->expanding = true;
  space_pending_ = name.after_space;
  return true;
}

bool Expander::read_arguments(const Macro& macro, const Token& name, Arguments& arguments) {
  const std::string_view macro_name = environment_.names.text(macro.name);
  for (u32 depth = 1;;) {
    Token token = take();
    if (token.is(TokenKind::End)) {
      environment_.diagnostics.error({name.loc, DiagnosticId::Preprocessor},
                                     "the arguments of macro '{}' are never closed", macro_name);
      return false;
    }
    if (token.is(TokenKind::LeftParen)) ++depth;
    if (token.is(TokenKind::RightParen) && --depth == 0) {
      if (!SourceManager::in_macro(token.loc)) call_end_ = token.loc;
      break;
    }
    const bool in_variadic_part =
        macro.variadic && arguments.bounds.size() == macro.parameter_count;
    if (token.is(TokenKind::Comma) && depth == 1 && !in_variadic_part) {
      arguments.bounds.push_back(size32(arguments.tokens));
      continue;
    }
    if (token.is(TokenKind::Identifier)) {
      const Macro* inner = macros_.find(token.name);
      token.never_expands = token.never_expands || (inner != nullptr && inner->expanding);
    }
    arguments.tokens.push_back(token);
  }
  count_tokens(arguments.tokens.size(), name.loc);
  const u32 given = macro.parameter_count == 0 && arguments.tokens.empty()
                        ? arguments.bounds.size() - 1
                        : arguments.bounds.size();
  arguments.bounds.append({{size32(arguments.tokens), size32(arguments.tokens)}});
  arguments.omits_variadic_part = macro.variadic && (given + 1 == macro.parameter_count ||
                                                     (given == 1 && arguments.tokens.empty()));
  if (given == macro.parameter_count || (macro.variadic && given + 1 == macro.parameter_count))
    return true;
  environment_.diagnostics.error(
      {name.loc, DiagnosticId::Preprocessor}, "macro '{}' takes {} argument{}, but is given {}",
      macro_name, macro.parameter_count, macro.parameter_count == 1 ? "" : "s", given);
  environment_.diagnostics.note(macro.loc, "it is defined here");
  return false;
}

// Gives the macro's body with the arguments substituted and with `#` and `##` applied.
Tokens Expander::substitute(const Macro& macro, const Arguments& arguments, const Token& name) {
  const u32 shift = loc_shift(macro, name);
  const std::span<const Token> body = macro.body;
  const auto is = [&](size_t at, TokenKind kind) { return at < body.size() && body[at].is(kind); };
  // The part of `out` that holds an argument's expansion, which later uses of the argument copy.
  struct Range {
    size_t first = 0;
    size_t end = 0;
    bool known = false;
  };
  SmallVector<Range, 4> expanded(macro.parameter_count, {});
  Tokens out = new_buffer();
  size_t operand_start = 0;  // where in `out` the left operand starts, if a `##` follows
  for (size_t at = 0; at < body.size(); ++at) {
    bool pasted = is(at, TokenKind::HashHash);
    if (pasted) ++at;
    // In GNU's `, ## __VA_ARGS__` nothing is pasted. Without variadic arguments the comma goes.
    if (pasted && macro.variadic && is(at - 2, TokenKind::Comma) && is(at, TokenKind::Parameter) &&
        raw(body[at].name) + 1 == macro.parameter_count) {
      if (arguments.omits_variadic_part) out.pop_back();
      pasted = false;
    }
    Token token = body[at];
    token.loc = token.loc + shift;
    const size_t start = out.size();
    if (token.is(TokenKind::Hash) && is(at + 1, TokenKind::Parameter)) {
      out.push_back(stringize(arguments[raw(body[++at].name)], token));
    } else if (!token.is(TokenKind::Parameter)) {
      out.push_back(token);
    } else if (pasted || is(at + 1, TokenKind::HashHash)) {
      const std::span<const Token> argument = arguments[raw(token.name)];
      environment_.dialect.expands_before_pasting()
          ? expand_list(argument, out)
          : void(std::ranges::copy(argument, std::back_inserter(out)));
    } else if (Range& range = expanded[raw(token.name)]; range.known) {
      for (size_t i = range.first; i < range.end; ++i) out.push_back(out[i]);
    } else {
      expand_list(arguments[raw(token.name)], out);
      range = {start, out.size(), true};
    }
    count_tokens(out.size() - start, name.loc);
    if (out.size() > start) out[start].after_space = token.after_space;
    if (!pasted) operand_start = start;
    if (pasted && operand_start < start && out.size() > start) {
      paste(out[start - 1], out[start]);
      std::shift_left(out.begin() + start, out.end(), 1);
      out.pop_back();
    }
  }
  return out;
}

Token Expander::stringize(std::span<const Token> tokens, Token place) {
  std::string text = "\"";
  for (const Token& token : tokens) {
    if (token.after_space && &token != tokens.data()) text += ' ';
    for (const char c : spelling(token, environment_.names)) {
      if (!token.is(TokenKind::Stray) && (c == '"' || c == '\\')) text += '\\';
      text += c;
    }
  }
  count_tokens(text.size(), place.loc);
  place.kind = TokenKind::String;
  place.name = environment_.names.intern_copy(text + '"');
  return place;
}

void Expander::paste(Token& left, const Token& right) {
  std::string text(spelling(left, environment_.names));
  text += spelling(right, environment_.names);
  const size_t size = text.size();
  if (size > limits::kTokenLength)
    environment_.diagnostics.fatal({left.loc, DiagnosticId::Limit},
                                   "pasting makes a token longer than {} characters",
                                   limits::kTokenLength);
  text.append(SourceManager::kTextPadding, '\0');
  TokenKind kind{};
  if (scan_token(text.data(), kind) != text.data() + size) {
    return environment_.diagnostics.error({left.loc, DiagnosticId::Preprocessor},
                                          "pasting gives '{}', which is not one token",
                                          text.c_str());
  }
  left.kind = kind;
  left.never_expands = false;
  left.name = kind < TokenKind::LeftParen ? environment_.names.intern_copy({text.data(), size})
                                          : Name::None;
}

}  // namespace shale::pp
