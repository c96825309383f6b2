#include "front/common/pp/lexer.h"

#include <array>
#include <cstring>
#include <string>
#include <tuple>

#include "base/attributes.h"
#include "base/limits.h"
#include "front/common/pp/byte_search.h"
#include "front/common/pp/macros.h"

namespace shale::pp {
namespace {

enum CharClass : u8 { kLetter = 1, kDigit = 2, kBlank = 4, kMayBeSkipped = 8, kOperator = 16 };

constexpr std::array<u8, 256> kClasses = [] {
  std::array<u8, 256> classes{};
  for (u8 c = 'a'; c <= 'z'; ++c) classes[c] = classes[c - 'a' + 'A'] = kLetter;
  for (u8 c = '0'; c <= '9'; ++c) classes[c] = kDigit;
  classes['_'] = kLetter;
  classes[' '] = classes['\t'] = classes['\v'] = classes['\f'] = kBlank;
  classes['/'] = classes['\\'] = kMayBeSkipped;
  for (const char c : std::string_view(".=*/+-&|^<>\\")) classes[static_cast<u8>(c)] |= kOperator;
  return classes;
}();

// The punctuator that a character forms by itself. It may be the start of a longer token instead if
// the next character has one of the CharClass bits in `unless`.
struct SingleCharToken {
  TokenKind kind = TokenKind::End;
  u8 unless = 0;
};

constexpr std::array<SingleCharToken, 256> kSingleCharTokens = [] {
  using enum TokenKind;
  std::array<SingleCharToken, 256> singles{};
  for (u32 i = raw(LeftParen); i <= raw(Ellipsis); ++i) {
    const auto kind = static_cast<TokenKind>(i);
    const std::string_view text = punctuator(kind);
    SingleCharToken& single = singles[static_cast<u8>(text[0])];
    text.size() == 1 ? void(single.kind = kind) : void(single.unless = kOperator);
  }
  singles['.'].unless |= kDigit;
  singles['#'] = {};
  return singles;
}();

bool is(char c, u8 classes) { return (kClasses[static_cast<u8>(c)] & classes) != 0; }
TokenKind single_char_token_at(const char* at) {
  const SingleCharToken single = kSingleCharTokens[static_cast<u8>(*at)];
  return is(at[1], single.unless) ? TokenKind::End : single.kind;
}
// A "splice" is a line continuation: a backslash at the end of a line.
bool is_splice(const char* at) { return at[0] == '\\' && at[1] == '\n'; }

const char* scan_number(const char* at) {
  const bool hex = at[0] == '0' && (at[1] | 0x20) == 'x';
  while (is(*at, kLetter | kDigit) || *at == '.') {
    const bool signed_exponent =
        (at[0] | 0x20) == (hex ? 'p' : 'e') && (at[1] == '+' || at[1] == '-');
    at += signed_exponent ? 2 : 1;
  }
  return at;
}

// The quote that closes the string at `at`, or else the end of its line.
const char* find_string_end(const char* at) {
  for (++at; *at != '"' && *at != '\n' && *at != '\0'; ++at) {
    if (*at == '\\' && at[1] != '\0') ++at;
  }
  return at;
}

// The end of the character literal at `at`, such as 'a' or '\x41'; null if there is none.
const char* end_of_character(const char* at) {
  const bool is_escape = at[1] == '\\';
  const char* last = at + (is_escape ? 2 : 1);
  if (*last == '\n' || *last == '\0' || at[1] == '\'') return nullptr;
  while (is_escape && last < at + 4 && is(last[1], kLetter | kDigit)) ++last;
  return last[1] == '\'' ? last + 2 : nullptr;
}

SHALE_ALWAYS_INLINE inline const char* scan(const char* at, TokenKind& kind) {
  using enum TokenKind;
  if (is(*at, kLetter)) {
    kind = Identifier;
    return find_end_of_word(at);
  }
  kind = single_char_token_at(at);
  if (kind != End) return at + 1;
  if (is(*at, kDigit) || (*at == '.' && is(at[1], kDigit))) {
    kind = Number;
    return scan_number(at);
  }
  const auto take = [&](TokenKind found) {
    kind = found;
    return at + punctuator(found).size();
  };
  const auto or_assign = [&](TokenKind plain, TokenKind assign) {
    return take(at[1] == '=' ? assign : plain);
  };
  const bool doubled = at[1] == at[0];
  switch (*at) {
    case '.': return take(doubled && at[2] == '.' ? Ellipsis : Dot);
    case '#': return take(doubled ? HashHash : Hash);
    case '!': return or_assign(Bang, NotEqual);
    case '=': return or_assign(Assign, Equal);
    case '*': return or_assign(Star, StarAssign);
    case '/': return or_assign(Slash, SlashAssign);
    case '%': return or_assign(Percent, PercentAssign);
    case '+': return doubled ? take(PlusPlus) : or_assign(Plus, PlusAssign);
    case '-': return doubled ? take(MinusMinus) : or_assign(Minus, MinusAssign);
    case '&': return doubled ? take(AndAnd) : or_assign(Ampersand, AmpersandAssign);
    case '|': return doubled ? take(OrOr) : or_assign(Bar, BarAssign);
    case '^': return doubled ? take(XorXor) : or_assign(Caret, CaretAssign);
    case '<':
      return doubled ? take(at[2] == '=' ? ShiftLeftAssign : ShiftLeft)
                     : or_assign(Less, LessEqual);
    case '>':
      return doubled ? take(at[2] == '=' ? ShiftRightAssign : ShiftRight)
                     : or_assign(Greater, GreaterEqual);
    case '"':
      at = find_string_end(at);
      kind = *at == '"' ? String : Stray;
      return kind == String ? at + 1 : at;
    case '\'':
      kind = Number;
      if (const char* end = end_of_character(at)) return end;
      [[fallthrough]];
    default:
      kind = Stray;
      while ((*++at & 0xC0) == 0x80) {
      }
      return at;
  }
}

// The end of the name or number at `at`. Gives null if another kind of token is there, or if a line
// continuation or the length limit needs the slow path.
SHALE_ALWAYS_INLINE inline const char* end_of_spelling(const char* at) {
  if (!is(*at, kLetter | kDigit)) return nullptr;
  const char* end = find_end_of_word(at);
  if (is(*at, kDigit) && is(*end, kOperator)) end = scan_number(at);
  return *end == '\\' || end - at > limits::kTokenLength ? nullptr : end;
}

}  // namespace

const char* scan_token(const char* at, TokenKind& kind) { return scan(at, kind); }

void Lexer::skip_line_comment() {
  do {
    const void* newline = std::memchr(at_ + 1, '\n', static_cast<size_t>(end_ - at_ - 1));
    at_ = newline != nullptr ? static_cast<const char*>(newline) : end_;
  } while (at_ != end_ && at_[-1] == '\\');
}

void Lexer::skip_block_comment() {
  const std::string_view rest(at_ + 2, end_);
  size_t slash = 0;
  do {
    slash = rest.find('/', slash + 1);
    if (slash == std::string_view::npos)
      diagnostics_->fatal({loc(), DiagnosticId::Syntax}, "this comment is never closed");
  } while (rest[slash - 1] != '*');
  at_ = rest.data() + slash + 1;
}

// Skips spaces, comments and line continuations. Returns true if it skipped a space or a comment.
SHALE_ALWAYS_INLINE inline bool Lexer::skip_blanks() {
  for (const char* first = at_;;) {
    const char* at = at_ + (*at_ == ' ' ? 1 : 0);
    if (is(*at, kBlank)) at = find_end_of_blanks(at);
    at_ = at;
    if (!is(*at, kMayBeSkipped)) return at != first;
    if (at[0] == '/' && at[1] == '/') {
      skip_line_comment();
    } else if (at[0] == '/' && at[1] == '*') {
      skip_block_comment();
    } else if (is_splice(at)) {
      if (first == at) first += 2;
      at_ += 2;
    } else {
      return at != first;
    }
  }
}

Token Lexer::next() {
  const bool after_space = skip_blanks();
  const char* first = at_;
  TokenKind kind = TokenKind::End;
  if (first != end_)
    at_ = *first == '\n' ? (kind = TokenKind::Newline, first + 1) : scan(first, kind);
  Token token(kind, loc_of(first), after_space);
  if (kind <= TokenKind::Newline) return token;
  if (is_splice(at_) || kind == TokenKind::String) [[unlikely]] {
    relex_spliced(first, token);
  } else if (kind < TokenKind::LeftParen) {
    if (at_ - first > limits::kTokenLength)
      diagnostics_->fatal({token.loc, DiagnosticId::Limit},
                          "this token is longer than {} characters", limits::kTokenLength);
    token.name = names_->intern_padded({first, at_});
  }
  return token;
}

// The lexer's hot loop: calls `take` with each token until `take` returns false. The position stays
// in a local, so that it can live in a register, and only rare tokens go through `next`.
template <class Take>
SHALE_ALWAYS_INLINE inline void Lexer::read_while(Take take) {
  const char* at = at_;
  for (bool after_space = false, goes_on = true; goes_on;) {
    const bool is_space = *at == ' ';
    at += is_space ? 1 : 0;
    after_space = after_space || is_space;
    const char* first = at;
    if (const TokenKind kind = single_char_token_at(at); kind != TokenKind::End) {
      ++at;
      goes_on = take(Token(kind, loc_of(first), std::exchange(after_space, false)));
    } else if (const char* end = end_of_spelling(at)) {
      at = end;
      goes_on =
          take(Token(is(*first, kDigit) ? TokenKind::Number : TokenKind::Identifier, loc_of(first),
                     std::exchange(after_space, false), names_->intern_padded({first, end})));
    } else if (*at == '\n') {
      ++at;
      goes_on = take(Token(TokenKind::Newline, loc_of(first)));
      if (goes_on) at = find_end_of_blanks(at);
      after_space = true;
    } else {
      at_ = at;
      Token token = next();
      at = at_;
      token.after_space =
          std::exchange(after_space, token.is(TokenKind::Newline)) || token.after_space;
      goes_on = take(token);
    }
  }
  at_ = at;
}

void Lexer::read_line(std::vector<Token>& out) {
  out.clear();
  read_while([&](const Token& token) SHALE_INLINE_LAMBDA {
    if (token.kind <= TokenKind::Newline) return false;
    out.push_back(token);
    return out.size() <= limits::kTokens;
  });
}

template <class Stops>
SHALE_ALWAYS_INLINE inline Token Lexer::read_text(Tokens& out, bool& at_line_start, Stops stops) {
  Token last;
  bool starts_line = at_line_start;
  read_while([&](const Token& token) SHALE_INLINE_LAMBDA {
    if (token.is(TokenKind::Newline)) return starts_line = true;
    if (token.is(TokenKind::End) || (token.is(TokenKind::Hash) && starts_line) || stops(token) ||
        out.size() >= limits::kTokens) {
      last = token;
      return false;
    }
    out.push_back(token);
    starts_line = false;
    return true;
  });
  at_line_start = starts_line;
  return last;
}

Token Lexer::read_plain(Tokens& out, MacroTable& macros, bool& at_line_start) {
  if (cached_ != nullptr && find_cached_run(at_line_start) &&
      out.size() + (run_end_ - run_at_) < limits::kTokens)
    return replay(out, macros, at_line_start);
  return read_text(out, at_line_start, [&](const Token& token) {
    return token.is(TokenKind::Identifier) && macros.find(token.name) != nullptr;
  });
}

// Finds or makes the cached run of tokens at the current offset. A macro call may have consumed
// part of the current run as its arguments, so that part is skipped first.
bool Lexer::find_cached_run(bool at_line_start) {
  const Loc here{static_cast<u32>(at_ - begin_)};
  while (run_at_ != run_end_ && cached_->tokens[run_at_].loc < here) ++run_at_;
  if (run_at_ != run_end_) return true;
  const u64 key = pair_key(raw(here), at_line_start ? 1 : 0);
  if (cached_->runs.find(key) == nullptr) {
    Tokens tokens;
    const Token last =
        Lexer(*this).read_text(tokens, at_line_start, [](const Token&) { return false; });
    tokens.push_back(last);
    if (!cached_names_->add(*cached_, key, tokens, start_)) return false;
  }
  std::tie(run_at_, run_end_) = *cached_->runs.find(key);
  return true;
}

// Does the job of `read_plain` by copying tokens from the current cached run.
Token Lexer::replay(Tokens& out, MacroTable& macros, bool& at_line_start) {
  const Token *first = &cached_->tokens[run_at_], *last = &cached_->tokens[run_end_ - 1],
              *cached = first;
  Token token;
  Token* filled = out.room(run_end_ - run_at_);
  const Name* const names = cached_names_->translated();
  for (const Loc start = start_;; ++cached) {
    // The fast path, for tokens whose names are already translated and known not to be macros.
    for (const std::span entries = macros.entries(); cached != last; ++cached, ++filled) {
      const Name name = names[raw(cached->name)];
      if (raw(name) >= entries.size() || entries[raw(name)] != nullptr) break;
      *filled = *cached;
      filled->name = name;
      filled->loc = start + raw(cached->loc);
    }
    token = *cached;
    token.loc = start + raw(token.loc);
    token.name = cached_names_->translate(token.name);
    // Only an identifier can match a macro's name, so the token's kind needs no test.
    if (cached == last || macros.find(token.name) != nullptr) break;
    *filled++ = token;
  }
  out.end_at(filled);
  run_at_ += static_cast<u32>(cached - first) + 1;
  at_line_start = cached == last;
  at_ = begin_ + raw(cached->loc);
  const char* end = end_of_spelling(at_);
  end != nullptr ? void(at_ = end) : void(next());
  return token;
}

// Scans the token at `first` again with its line continuations removed, since one may fall in the
// middle of a token.
void Lexer::relex_spliced(const char* first, Token& token) {
  const char* limit = token.is(TokenKind::String) ? at_ : end_;
  std::string joined;
  for (const char* at = first;
       at < limit && *at != '\n' && (limit != end_ || joined.size() <= limits::kTokenLength);) {
    if (is_splice(at)) {
      at += 2;
    } else {
      joined += *at++;
    }
  }
  const size_t size = joined.size();
  joined.append(SourceManager::kTextPadding, '\0');
  TokenKind kind{};
  const auto length =
      std::min(size, static_cast<size_t>(scan(joined.data(), kind) - joined.data()));
  token.kind = kind;
  if (token.kind < TokenKind::LeftParen) token.name = names_->intern_copy({joined.data(), length});
  at_ = first;
  for (size_t i = 0; i < length; ++i, ++at_) {
    while (is_splice(at_)) at_ += 2;
  }
}

void Lexer::skip_line() {
  for (bool has_lone_quote = false;;) {
    const char* at = find_any<'\n', '/', '"', '\\'>(at_);
    at_ = at;
    if (at == end_) return;
    if (*at == '\n') {
      ++at_;
      return;
    }
    skip_blanks();
    if (at_ != at) continue;
    // An unmatched quote in skipped text must not hide a comment that opens after it.
    const char* close = *at == '"' && !has_lone_quote ? find_string_end(at) : at;
    has_lone_quote = has_lone_quote || (*at == '"' && *close != '"');
    at_ = (*close == '"' ? close : at) + 1;
  }
}

std::string_view Lexer::take_line() {
  skip_blanks();
  const char* first = at_;
  skip_line();
  const std::string_view line(first, at_);
  return line.substr(0, line.find_last_not_of(" \t\n") + 1);
}

std::string_view Lexer::skip_branch(bool hashes_may_repeat) {
  const u64 from = pair_key(static_cast<u32>(at_ - begin_), hashes_may_repeat ? 1 : 0);
  if (const u32* to = cached_ != nullptr ? cached_->skips.find(from) : nullptr) {
    at_ = begin_ + *to;
    return take_word();
  }
  for (u32 depth = 0; skip_to_directive(); skip_line()) {
    while (hashes_may_repeat && *at_ == '#') ++at_;
    const auto to = static_cast<u32>(at_ - begin_);
    const std::string_view word = take_word();
    if (depth == 0 && (word == "elif" || word == "else" || word == "endif")) {
      if (cached_ != nullptr) cached_->skips[from] = to;
      return word;
    }
    if (word == "if" || word == "ifdef" || word == "ifndef") ++depth;
    if (word == "endif") --depth;
  }
  return {};
}

// Moves from the start of a line to just after the `#` of the next directive; false if there is
// none.
bool Lexer::skip_to_directive() {
  for (; at_ != end_; skip_line()) {
    // Lines without any of these characters have no directive, comment or continuation to skip.
    const char *found = find_any<'#', '/', '"', '\\'>(at_), *before = found;
    while (before != at_ && is(before[-1], kBlank)) --before;
    const bool starts_line = before == at_ || before[-1] == '\n';
    at_ = found;
    if (!starts_line) continue;
    skip_blanks();
    if (*at_ == '#') {
      ++at_;
      return true;
    }
  }
  return false;
}

std::string_view Lexer::take_word() {
  skip_blanks();
  const char *first = at_, *end = find_end_of_word(first);
  at_ = end;
  if (!is_splice(end)) return {first, end};
  // Enough characters to tell the names of the directives apart.
  constexpr size_t kLongest = 8;
  spliced_word_.assign(first, end);
  for (; is_splice(at_) || is(*at_, kLetter | kDigit); at_ += is_splice(at_) ? 2 : 1) {
    if (*at_ != '\\' && spliced_word_.size() < kLongest) spliced_word_ += *at_;
  }
  return spliced_word_;
}

std::string_view Lexer::take_header_name() {
  skip_blanks();
  if (*at_ != '"' && *at_ != '<') return {};
  const std::string_view rest(at_, end_);
  const size_t close = rest.find_first_of(*at_ == '<' ? ">\n" : "\"\n", 1);
  if (close == std::string_view::npos || rest[close] == '\n') return {};
  at_ += close + 1;
  return rest.substr(0, close + 1);
}

}  // namespace shale::pp
