#pragma once

#include "front/common/pp/preprocess.h"
#include "front/glsl/check/declarations.h"
#include "os/deep_stack.h"

namespace shale::glsl {

// Recursive descent. It checks each construct as soon as it has read it, as GLSL allows.
class Parser {
 public:
  Parser(Context& context, const pp::Output& source);

  void parse_shader();

 private:
  using Token = pp::Token;
  using TokenKind = pp::TokenKind;

  // Reported already; the parser resumes at the next statement.
  struct SyntaxError {};

  class Nested {
   public:
    explicit Nested(Parser& parser) : depth_(parser.depth_) {
      if (depth_ > kShallowDepth) parser.check_depth();
      ++depth_;
    }
    ~Nested() { --depth_; }
    Nested(const Nested&) = delete;

   private:
    u32& depth_;
  };

  // Raises a count for as long as it lives.
  class Counted {
   public:
    explicit Counted(u32& count) : count_(++count) {}
    ~Counted() { --count_; }
    Counted(const Counted&) = delete;

   private:
    u32& count_;
  };

  class Scope {
   public:
    explicit Scope(Context& context) : context_(context) { context.scopes.open(); }
    ~Scope();
    Scope(const Scope&) = delete;

   private:
    Context& context_;
  };

  struct Attributes {
    u32 selection = 0;
    u32 function = 0;
    u32 loop = 0;
    std::array<u32, 9> loop_operands{};  // by the position of their bit
    std::optional<u32> wait_queues;
  };

  // parser.cpp: tokens, recovery and directives.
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
  Word word(const Token& token) {
    const Keyword meaning = keyword(token);
    return meaning <= Keyword::Reserved ? Word{meaning} : context_.scopes[token.name].word;
  }
  Keyword keyword() { return keyword(*token_); }
  Keyword keyword(const Token& token) {
    if (!token.is(TokenKind::Identifier)) return Keyword::None;
    const NameInfo& info = context_.scopes[token.name];
    return info.settled_in == extension_changes_ ? info.keyword : settle_keyword(token.name);
  }
  Keyword settle_keyword(Name name);
  // Steps over a keyword, and checks that this stage has it.
  Word take_keyword();
  const Token& expect_identifier(std::string_view what) {
    if (!at(TokenKind::Identifier) || keyword() != Keyword::None) expected(what);
    return *token_++;
  }
  [[gnu::cold]] void check_depth();
  [[noreturn]] void missing(TokenKind kind);
  [[noreturn]] void expected(std::string_view what);
  void record_declaration(const Token* start, size_t known_names);
  void recover(const Token* statement_start);
  void run_directives() {
    if (directive_ != directives_end_ && tokens_ + directive_->position <= token_)
      run_pending_directives();
  }
  void run_pending_directives();
  void run_extension(std::span<const Token> line);
  void run_pragma(std::span<const Token> line);

  // parse_expressions.cpp
  Expr* parse_expression();
  Expr* parse_assignment();
  Expr* parse_conditional();
  Expr* parse_choice(Expr* condition);
  Expr* parse_binary(int lowest_precedence);
  Expr* parse_operators(Expr* left, int lowest_precedence);
  Expr* parse_unary();
  Expr* parse_prefixed();
  Expr* parse_postfix(Expr* expr);
  Expr* parse_primary();
  Expr* parse_call();
  Expr* parse_cast();
  void parse_arguments(ExprVector& arguments, bool takes_functions = false);
  Expr* parse_initializer(TypeId type);
  Expr* parse_initializer_list(TypeId type);

  // parse_statements.cpp
  void parse_statements(StmtList& out);
  void parse_statement(StmtList& out);
  tree::Stmt* parse_body(bool opens_scope);
  void parse_simple_statement(StmtList& out);
  void parse_if(StmtList& out, const Attributes& attributes);
  void parse_loop(StmtList& out, const Attributes& attributes);
  void parse_loop_condition(tree::Stmt& loop);
  void parse_switch(StmtList& out, const Attributes& attributes);
  void parse_case_label(TypeId selector, ir::ValueVector& labels, tree::Stmt& entry,
                        FlatMap<bool>& seen);
  void parse_jump(StmtList& out);
  void parse_return(tree::Stmt& stmt);

  // parse_attributes.cpp
  void parse_attributes(Attributes& attributes);
  void apply_attribute(Attributes& attributes, const Token& name, Exprs arguments);
  std::span<const ir::Value> loop_controls(const Attributes& attributes);

  // parse_declarations.cpp
  bool at_type();
  bool at_declaration();
  void parse_declaration(StmtList& out);
  void parse_after_qualifiers(const Qualifiers& qualifiers);
  void parse_block(const Qualifiers& qualifiers);
  void parse_function(const Qualifiers& qualifiers, Declarator declarator, Attributes attributes);
  void parse_function_body(Function& function, std::span<const Name> parameter_names);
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

  // parse_qualifiers.cpp
  Qualifiers parse_qualifiers() {
    Qualifiers qualifiers;
    qualifiers.loc = token_->loc;
    if (starts_qualifier(keyword())) parse_qualifiers(qualifiers);
    return qualifiers;
  }
  void parse_qualifiers(Qualifiers& qualifiers);
  void add_qualifier(Qualifiers& qualifiers, Word word, Loc loc);
  void parse_layout(LayoutSet& layout);

  // parse_raw_spirv.cpp: GL_EXT_spirv_intrinsics.
  struct RawArguments {
    ir::Value set;
    std::optional<u32> id;
    ExprVector positional;
  };
  RawArguments parse_raw_arguments();
  void parse_requirement(bool is_extension);
  ir::ValueVector raw_operands(Exprs arguments, RawOperands form);
  u32 raw_number(const RawArguments& arguments, Loc loc);
  void parse_raw_qualifier(Qualifiers& qualifiers, Word word, Loc loc);
  void parse_raw_execution_mode();
  TypeId parse_raw_type();

  Context& context_;
  const Token* tokens_;
  const Token* token_;
  const pp::Directive* directive_;
  const pp::Directive* directives_end_;
  const Token* resumes_here_ = nullptr;
  bool has_read_function_ = false;
  u32 extension_changes_ = 1;
  u32 depth_ = 0;
  u32 loops_ = 0;
  u32 breakables_ = 0;
  u32 usual_loop_hint_ = 0;               // by `#pragma optionNV(unroll ...)`
  std::optional<u32> next_unroll_count_;  // by `#pragma unroll`; 0 for all iterations
};

}  // namespace shale::glsl
