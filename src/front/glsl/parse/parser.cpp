#include "front/glsl/parse/parser.h"

#include <algorithm>

#include "front/glsl/check/directives.h"

namespace shale::glsl {

Parser::Parser(const pp::Output& source, Environment& env, ExprBuilder& builder,
               SymbolTable& symbols, ShaderInterface& shader, CurrentFunction& current)
    : env_(env),
      builder_(builder),
      symbols_(symbols),
      shader_(shader),
      current_(current),
      tokens_(source.tokens.data()),
      token_(tokens_),
      directive_(source.directives.data()),
      directives_end_(directive_ + source.directives.size()),
      syntax_errors_({tokens_, source.tokens.size()}, env.names, env.diagnostics, "GLSL") {}

std::vector<GlobalDeclaration> Parser::parse_shader() {
  std::vector<GlobalDeclaration> declarations;
  for (apply_directives(); !at(TokenKind::End); apply_directives()) {
    const Token* start = token_;
    try {
      if (accept(TokenKind::Semicolon)) {
        env_.require_in_opengl(since(0, kNever), start->loc, "a ';' that ends nothing");
        continue;
      }
      const size_t earlier_names = symbols_.declared().size();
      StmtList no_statements;  // the checker gives a global's initializer to `shader_`
      const bool is_function = parse_declaration(no_statements);
      if (!is_function && env_.options.target == Target::SameGlsl)
        declarations.push_back(describe_declaration(start, earlier_names));
    } catch (const front::Abandoned&) {
      recover(start);
      accept(TokenKind::RightBrace);
    }
  }
  return declarations;
}

GlobalDeclaration Parser::describe_declaration(const Token* start, size_t earlier_names) {
  const std::span<const Token> tokens(start, token_);
  const std::span<const Name> names = symbols_.declared().subspan(earlier_names);
  const bool has_storage = std::ranges::any_of(tokens, [&](const Token& token) {
    const Word each = word(token);
    return each.keyword == Keyword::Varying ||
           (each.keyword == Keyword::Storage && each.value != raw(Storage::Shared));
  });
  return {tokens, {names.begin(), names.end()}, has_storage || names.empty()};
}

Keyword Parser::look_up_keyword(Name name) {
  SpellingCache& cache = symbols_.cache(name);
  Word& known = cache.word;
  if (known.keyword == Keyword::Unclassified)
    known = classify(env_.text(name), types_.module.types, env_);
  const bool is_available = known.availability == nullptr ||
                            env_.has_in_some_stage(*known.availability) ||
                            (known.keyword == Keyword::Varying && env_.tolerates_desktop_drivers());
  cache.keyword_generation = extension_generation_;
  return cache.keyword = is_available        ? known.keyword
                         : known.is_reserved ? Keyword::Reserved
                                             : Keyword::None;
}

Word Parser::take_keyword() {
  const Word taken = word(*token_);
  if (taken.availability != nullptr)
    env_.require_or_warn(*taken.availability, token_->loc, env_.text(token_->name),
                         taken.keyword == Keyword::Varying ? "write 'in' or 'out'" : "");
  advance();
  return taken;
}

void Parser::skip_void_list() {
  const Word first = word(*token_);
  if (first.keyword == Keyword::Type && TypeId{first.value} == TypeId::Void &&
      peek().is(TokenKind::RightParen))
    advance();
}

void Parser::missing(TokenKind kind) {
  if (keyword() == Keyword::Reserved) expected(pp::punctuator(kind));
  syntax_errors_.report_missing(position(), kind);
  throw front::Abandoned{};
}

void Parser::expected(std::string_view what) {
  if (keyword() != Keyword::Reserved) {
    syntax_errors_.report_expected(position(), what);
    throw front::Abandoned{};
  }
  const std::string_view found = env_.text(token_->name);
  if (const Availability* feature = symbols_.cache(token_->name).word.availability) {
    env_.error({token_->loc, DiagnosticId::NeedsExtension}, "'{}' {}", found,
               env_.explain(*feature));
  } else if (found == "subroutine" && env_.is(variant::kOpenGl) && !env_.version.es) {
    env_.error({token_->loc, DiagnosticId::Unsupported}, "'subroutine' is not supported");
  } else {
    env_.error({token_->loc, DiagnosticId::Syntax}, "'{}' is a reserved word", found);
  }
  throw front::Abandoned{};
}

void Parser::recover(const Token* start) {
  token_ =
      tokens_ + syntax_errors_.skip_failed_construct(static_cast<u32>(start - tokens_), position());
}

void Parser::apply_pending_directives() {
  for (; directive_ != directives_end_ && tokens_ + directive_->position <= token_; ++directive_) {
    const std::string_view name = env_.text(directive_->line[0].name);
    if (name == "extension") {
      apply_extension(env_, types_, directive_->line, directive_->position == 0);
      ++extension_generation_;
    } else if (name == "pragma") {
      apply_pragma(env_, types_.module, shader_.stage(), loop_pragmas_, directive_->line);
    }
  }
}

}  // namespace shale::glsl
