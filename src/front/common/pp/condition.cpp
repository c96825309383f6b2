#include "front/common/pp/condition.h"

#include <charconv>
#include <utility>

#include "base/limits.h"
#include "os/deep_stack.h"

namespace shale::pp {
namespace {

using enum TokenKind;

struct Integer {
  i64 value() const { return static_cast<i64>(bits); }
  u64 bits = 0;
  bool is_unsigned = false;
};

class Evaluator {
 public:
  Evaluator(const Environment& environment, std::span<const Token>& tokens, Loc directive)
      : environment_(environment), tokens_(tokens), last_{End, directive} {}

  i64 run() {
    const Integer result = conditional(true);
    return failed_ ? 0 : result.value();
  }

 private:
  TokenKind peek() const { return tokens_.empty() ? End : tokens_[0].kind; }
  Token take() {
    if (tokens_.empty()) return {End, last_.loc};
    last_ = tokens_[0];
    tokens_ = tokens_.subspan(1);
    return last_;
  }

  Integer fail(Loc loc, const std::string& message, DiagnosticId id = DiagnosticId::Preprocessor) {
    if (!std::exchange(failed_, true)) environment_.diagnostics.error({loc, id}, "{}", message);
    tokens_ = {};
    return {};
  }
  void expect(TokenKind kind) {
    if (!take().is(kind))
      fail(last_.loc, formatted("expected '{}' in this preprocessor expression", punctuator(kind)));
  }

  // `live` is false in an operand that is not evaluated, where a division by zero does no harm.
  Integer conditional(bool live) {
    const Integer condition = binary(1, live);
    if (peek() != Question || environment_.dialect.is_glsl_es()) return condition;
    take();
    if (++depth_ > limits::kSyntaxDepth)
      return fail(last_.loc, "this preprocessor expression is nested too deeply",
                  DiagnosticId::Limit);
    const Integer yes = conditional(live && condition.bits != 0);
    expect(Colon);
    const Integer no = conditional(live && condition.bits == 0);
    --depth_;
    return {condition.bits != 0 ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
  }

  Integer binary(int lowest, bool live) {
    Integer left = unary(live);
    while (binary_precedence(peek()) >= lowest) {
      const Token op = take();
      const bool decided = op.kind == (left.bits != 0 ? OrOr : AndAnd);
      const Integer right = binary(binary_precedence(op.kind) + 1, live && !decided);
      if ((op.is(Slash) || op.is(Percent)) && right.bits == 0) {
        left = live ? fail(op.loc, "division by zero in a preprocessor expression") : Integer{};
      } else {
        left = apply(op.kind, left, right);
      }
    }
    return left;
  }

  static Integer apply(TokenKind op, Integer left, Integer right) {
    const bool is_unsigned = left.is_unsigned || right.is_unsigned;
    const u64 a = left.bits, b = right.bits;
    const bool less = is_unsigned ? a < b : left.value() < right.value();
    const auto truth = [](bool value) { return Integer{value ? 1U : 0U, false}; };
    const auto quotient = [&] {
      return is_unsigned           ? a / b
             : right.value() == -1 ? 0 - a
                                   : static_cast<u64>(left.value() / right.value());
    };
    switch (op) {
      case Plus: return {a + b, is_unsigned};
      case Minus: return {a - b, is_unsigned};
      case Star: return {a * b, is_unsigned};
      case Slash: return {quotient(), is_unsigned};
      case Percent: return {a - quotient() * b, is_unsigned};
      case Ampersand: return {a & b, is_unsigned};
      case Bar: return {a | b, is_unsigned};
      case Caret: return {a ^ b, is_unsigned};
      case ShiftLeft: return {a << b % 64, left.is_unsigned};
      case ShiftRight:
        return {left.is_unsigned ? a >> b % 64 : static_cast<u64>(left.value() >> b % 64),
                left.is_unsigned};
      case Less: return truth(less);
      case LessEqual: return truth(less || a == b);
      case Greater: return truth(!less && a != b);
      case GreaterEqual: return truth(!less);
      case Equal: return truth(a == b);
      case NotEqual: return truth(a != b);
      case AndAnd: return truth(a != 0 && b != 0);
      case OrOr: return truth(a != 0 || b != 0);
      default: return truth((a != 0) != (b != 0));
    }
  }

  Integer unary(bool live) {
    if (++depth_ > limits::kSyntaxDepth)
      return fail(last_.loc, "this preprocessor expression is nested too deeply",
                  DiagnosticId::Limit);
    const Token token = take();
    Integer result;
    if (token.is(Number)) {
      result = number(token);
    } else if (token.is(Identifier)) {
      if (environment_.dialect.follows_clang() && spelling(token, environment_.names) == "true")
        result.bits = 1;
      if (live && !environment_.dialect.undefined_name_is_zero())
        fail(token.loc, formatted("'{}' is not defined", spelling(token, environment_.names)));
    } else if (token.is(LeftParen)) {
      result = conditional(live);
      expect(RightParen);
    } else if (token.is(Plus) || token.is(Minus) || token.is(Tilde) || token.is(Bang)) {
      result = unary(live);
      if (token.is(Minus)) result.bits = 0 - result.bits;
      if (token.is(Tilde)) result.bits = ~result.bits;
      if (token.is(Bang)) result = {result.bits == 0 ? 1U : 0U, false};
    } else {
      fail(token.loc, "expected a value in this preprocessor expression");
    }
    --depth_;
    return result;
  }

  Integer number(const Token& token) {
    const std::string_view text = spelling(token, environment_.names);
    const bool follows_clang = environment_.dialect.follows_clang();
    if (follows_clang && text.starts_with('\''))
      return {static_cast<u64>(static_cast<signed char>(string_contents(text)[0]))};
    const bool hex = text.starts_with("0x") || text.starts_with("0X");
    const bool binary = follows_clang && (text.starts_with("0b") || text.starts_with("0B"));
    Integer result;
    const auto [end, error] = std::from_chars(text.data() + (hex || binary ? 2 : 0),
                                              text.data() + text.size(), result.bits,
                                              hex              ? 16
                                              : binary         ? 2
                                              : text[0] == '0' ? 8
                                                               : 10);
    const std::string_view suffix(end, text.data() + text.size());
    if (error != std::errc() || suffix.find_first_not_of("uUlL") != std::string_view::npos) {
      return fail(token.loc,
                  formatted("'{}' is not an integer, which the preprocessor needs", text));
    }
    result.is_unsigned = suffix.find_first_of("uU") != std::string_view::npos || result.value() < 0;
    return result;
  }

  const Environment& environment_;
  std::span<const Token>& tokens_;
  Token last_;
  u32 depth_ = 0;
  bool failed_ = false;
};

}  // namespace

i64 evaluate_expression(const Environment& environment, std::span<const Token>& tokens,
                        Loc directive) {
  i64 value = 0;
  const auto evaluate = [&] { value = Evaluator(environment, tokens, directive).run(); };
  // Each level of nesting takes at least one token, so a short expression fits the caller's stack.
  tokens.size() <= size_t{kShallowDepth} * 4 ? evaluate() : on_deep_stack(evaluate);
  return value;
}

}  // namespace shale::pp
