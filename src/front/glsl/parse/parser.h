// GLSL's grammar, by recursive descent in one pass. The parser hands each construct to the checker
// as soon as it has read it, which GLSL allows because every name is declared before its use.
#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "front/common/nesting.h"
#include "front/common/pp/preprocess.h"
#include "front/common/recovery.h"
#include "front/glsl/check/attributes.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/inline_spirv.h"
#include "front/glsl/check/qualifier_list.h"
#include "front/glsl/check/statements.h"
#include "front/glsl/interface/source_declarations.h"

namespace shale::glsl {

class Parser {
 public:
  Parser(const pp::Output& source, Environment& env, ExprBuilder& builder, SymbolTable& symbols,
         ShaderInterface& shader, CurrentFunction& current);

  // Parses and checks every declaration. For Target::SameGlsl it returns the declarations other
  // than functions, so that GLSL output can repeat them.
  std::vector<GlobalDeclaration> parse_shader();

 private:
  using Token = pp::Token;
  using TokenKind = pp::TokenKind;

  // Tokens, errors and directives, in parser.cpp.
  u32 position() const { return static_cast<u32>(token_ - tokens_); }
  bool at(TokenKind kind) const { return token_->kind == kind; }
  const Token& advance() { return *std::exchange(token_, token_ + (at(TokenKind::End) ? 0 : 1)); }
  const Token& peek() const { return token_[at(TokenKind::End) ? 0 : 1]; }
  bool accept(TokenKind kind) {
    if (!at(kind)) return false;
    ++token_;
    return true;
  }
  void expect(TokenKind kind) {
    if (!accept(kind)) missing(kind);
  }
  // Steps over the `void` of an empty list, as in `f(void)`.
  void skip_void_list();
  front::Nested nest() { return {nesting_, token_->loc}; }

  // Whether a word is a keyword depends on the extensions that are enabled where it stands.
  Keyword keyword() { return keyword(*token_); }
  Keyword keyword(const Token& token) {
    if (!token.is(TokenKind::Identifier)) return Keyword::None;
    const SpellingCache& cache = symbols_.cache(token.name);
    return cache.keyword_generation == extension_generation_ ? cache.keyword
                                                             : look_up_keyword(token.name);
  }
  Keyword look_up_keyword(Name name);
  Word word(const Token& token) {
    const Keyword meaning = keyword(token);
    return meaning <= Keyword::Reserved ? Word{meaning} : symbols_.cache(token.name).word;
  }
  // Steps over a keyword, and checks that this stage has it.
  Word take_keyword();
  const Token& expect_identifier(std::string_view what) {
    if (!at(TokenKind::Identifier) || keyword() != Keyword::None) expected(what);
    return *token_++;
  }

  // These report a syntax error and throw front::Abandoned.
  [[noreturn]] void missing(TokenKind kind);
  [[noreturn]] void expected(std::string_view what);
  // Moves past the statement or declaration that was abandoned.
  void recover(const Token* start);

  // Applies the #extension and #pragma lines that stand before the current token.
  void apply_directives() {
    if (directive_ != directives_end_ && tokens_ + directive_->position <= token_)
      apply_pending_directives();
  }
  void apply_pending_directives();
  GlobalDeclaration describe_declaration(const Token* start, size_t earlier_names);

  // parse_expressions.cpp
  Expr* parse_expression();
  Expr* parse_assignment();
  Expr* parse_conditional();
  Expr* parse_ternary(Expr* condition);
  Expr* parse_binary(int lowest_precedence);
  Expr* parse_operators(Expr* left, int lowest_precedence);
  Expr* parse_unary();
  Expr* parse_prefixed();
  Expr* parse_postfix(Expr* expr);
  Expr* parse_primary();
  Expr* parse_call();
  Expr* parse_cast();
  // With `takes_functions`, the name of a function is an argument too.
  void parse_arguments(ExprVector& arguments, bool takes_functions = false);
  Expr* parse_initializer(TypeId type);
  Expr* parse_initializer_list(TypeId type);

  // parse_statements.cpp
  void parse_statements(StmtList& out);
  void parse_statement(StmtList& out);
  tree::Stmt* parse_body(bool opens_scope);
  void parse_simple_statement(StmtList& out);
  Expr* parse_condition();
  void parse_if(StmtList& out, const Attributes& attributes);
  void parse_loop(StmtList& out, const Attributes& attributes);
  void parse_loop_condition(tree::Stmt& loop);
  bool at_case_label() { return keyword() == Keyword::Case || keyword() == Keyword::Default; }
  void parse_switch(StmtList& out, const Attributes& attributes);
  void parse_jump(StmtList& out);

  // parse_declarations.cpp
  bool at_type();
  bool at_declaration();
  // Gives true if the declaration was of a function.
  bool parse_declaration(StmtList& out);
  void parse_default_precision();
  void parse_after_qualifiers(const Qualifiers& qualifiers);
  void parse_block(const Qualifiers& qualifiers);
  void parse_function(const Qualifiers& qualifiers, Declarator declarator, Attributes attributes);
  std::span<Field> parse_fields();
  TypeId parse_type();
  TypeId parse_element_type();
  TypeId parse_struct();
  TypeId parse_parameterized_type();
  TypeId parse_array_suffix(TypeId element) {
    return at(TokenKind::LeftBracket) ? parse_dimensions(element) : element;
  }
  TypeId parse_dimensions(TypeId element);
  void parse_array_sizes(ArraySizes& sizes);

  // Qualifiers, attributes and inline SPIR-V, in parse_qualifiers.cpp.
  Qualifiers parse_qualifiers() {
    Qualifiers qualifiers;
    qualifiers.loc = token_->loc;
    if (starts_qualifier(keyword())) parse_qualifiers(qualifiers);
    return qualifiers;
  }
  void parse_qualifiers(Qualifiers& qualifiers);
  void parse_layout(QualifierList& list);
  void parse_attributes(Attributes& attributes);
  RawArguments parse_raw_arguments();

  Environment& env_;
  ExprBuilder& builder_;
  TypeTable& types_ = builder_.types;
  SymbolTable& symbols_;
  ShaderInterface& shader_;
  CurrentFunction& current_;
  LoopPragmas loop_pragmas_;

  const Token* tokens_;
  const Token* token_;
  const pp::Directive* directive_;  // the next to apply
  const pp::Directive* directives_end_;
  front::SyntaxErrors syntax_errors_;
  front::NestingDepth nesting_{env_.diagnostics};
  u32 extension_generation_ = 1;  // bumped by each #extension, to invalidate cached keywords
};

}  // namespace shale::glsl
