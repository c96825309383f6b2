#pragma once

#include <utility>
#include <vector>

#include "front/common/nesting.h"
#include "front/hlsl/check/calls.h"
#include "front/hlsl/check/variables.h"
#include "front/hlsl/parse/cursor.h"

namespace shale::hlsl {

class SwitchBuilder;

// A recursive-descent parser for HLSL. It builds no syntax tree: it hands each construct to the
// checker at once, and asks the symbol table whether a name is a type. It skips templates, default
// arguments and the bodies of methods, and reads them when the checker asks (see DeferredParser).
//
// After an error in an expression, parsing continues with an Error node for that expression. After
// any other error, Abandoned unwinds to the enclosing statement or declaration, which is skipped.
class Parser final : Cursor, DeferredParser {
 public:
  Parser(const pp::Output& source, ExprFactory& exprs, SymbolTable& symbols,
         CurrentFunction& function, CheckedShader& shader);

  void parse_shader();
  // Checks the bodies that could not be checked at their calls, such as the body of a template that
  // was defined only later. Covers the functions reachable from `roots` or from the statics.
  void complete_reached_bodies(List<const Function*> roots);

 private:
  // The attributes, modifiers and type that precede the names in a declaration. The type is null
  // for `auto`.
  struct Specifiers : Declared {
    bool defines_type = false;
  };
  // The context of the current token. A Replay starts with the default values.
  struct State {
    bool in_template_arguments = false;     // so a `>` ends an expression
    bool in_pattern = false;                // template parameters stand for themselves
    bool in_instance = false;               // the tokens belong to a template
    bool is_unevaluated = false;            // in `sizeof` or `__decltype`
    const Declared* initialized = nullptr;  // the local whose initializer is being parsed
    bool can_break = false, can_continue = false, in_switch = false;
    Scope* member_bindings = nullptr;  // in a member that is defined outside of its struct template
  };

  // Moves the parser to the token `at`, in `scope` and outside of any function. The destructor
  // restores the previous position and state.
  class Replay {
   public:
    Replay(Parser& parser, u32 at, Scope* scope);

   private:
    front::Nested nested_;
    ScopedValue<Position> position_;
    ScopedValue<State> state_;
    ScopedValue<Scope*> scope_;
    ScopedValue<Function*> function_;
  };

  [[nodiscard]] front::Nested nest() { return {nesting_, loc()}; }
  // Inside of brackets, a `>` is an operator again.
  [[nodiscard]] ScopedValue<bool> leave_template_arguments() {
    return {state_.in_template_arguments, false};
  }

  // Parses one statement or declaration, and skips the rest of it after an error.
  template <class Parse>
  void with_recovery(Parse parse) {
    const u32 start = here_.at;
    try {
      parse();
    } catch (const Abandoned&) {
      if (exprs_.reporter.is_in_trial()) throw;
      recover(start);
    }
  }
  // Runs the check of one operation. If an operand is an Error node or the check fails, the result
  // is an Error node. `check` must not consume tokens.
  template <class Check, class... Operands>
  TypedExpr checked(Check check, const Operands&... operands) {
    if ((is_error(operands) || ...)) return exprs_.error();
    try {
      return check();
    } catch (const Abandoned&) {
      if (exprs_.reporter.is_in_trial()) throw;
      return exprs_.error();
    }
  }
  // Throws Abandoned if `term` is an Error node. Use it where parsing cannot continue without the
  // value, such as the size of an array.
  static TypedExpr required(const TypedExpr& term) {
    if (is_error(term)) throw Abandoned{};
    return term;
  }
  // Throws Abandoned if any of the types depends on a template parameter. That happens only in a
  // pattern, whose parts are parsed as trials, so the part becomes Unknown.
  static void require_independent(TypeList types);

  // In parser.cpp.
  void recover(u32 start);
  void parse_declarations_in_braces();
  void parse_outer_declaration();
  bool names_effect_state();
  void skip_effect_state();
  void parse_namespace();
  void parse_using();
  void parse_static_assert();

  // In parse_types.cpp.
  const Attribute* parse_attributes(const Attribute* others = nullptr);
  const Attribute* parse_attribute(const Attribute* others);
  bool is_modifier() {
    return word() == Word::Modifier || (word() == Word::Contextual && is_contextual_modifier());
  }
  bool is_contextual_modifier();
  u32 parse_modifiers() {
    u32 modifiers = 0;
    for (; is_modifier(); advance()) modifiers |= modifier_bits(token());
    return modifiers;
  }
  Order default_matrix_order() const;
  bool may_start_type();
  bool starts_declaration();
  Specifiers parse_specifiers(const Attribute* attributes);
  const Type* parse_named_type(Specifiers& specifiers);
  const Type* parse_dimensions(const Type* element);
  // For an alias or a template argument: the type keeps its `const`, and a struct may stay pending.
  const Type* parse_qualified_type(const Attribute** attributes = nullptr);
  const Type* parse_type() { return templates_.completed(parse_qualified_type()); }
  // Parses a qualified type, if one comes next and `ends` accepts the token after it. Otherwise
  // consumes nothing and gives null.
  const Type* try_type(bool (*ends)(TokenKind));

  // In parse_names.cpp.
  Name parse_operator_name();
  Name parse_name_or_operator() {
    return word() == Word::Operator ? parse_operator_name() : expect_name();
  }
  Named parse_name();
  Named parse_known_name();
  void parse_rest_of_type(Named& named);
  const Type* parse_template_id(Named& named, Template& generic);
  const Type* parse_object_type(Named& named);
  const Type* parse_defined_type(const Named& named);
  Symbol* parse_decltype();
  Scope* scope_named(const Named& named);

  // In parse_records.cpp.
  const Type* parse_struct(Specifiers& specifiers);
  Record* try_qualified_struct();
  void parse_struct_definition(Record& record);
  bool mentions_parameters(u32 first, u32 end);
  void parse_field(Record& record, const Declared& declared);
  const Type* parse_enum(Specifiers& specifiers);
  void parse_buffer(const Attribute* attributes);

  // In parse_declarations.cpp. `out` is null outside of a function.
  void parse_declaration(const Attribute* attributes, tree::StmtList* out);
  Scope* parse_declared_name(Declared& declared);
  void parse_declarator_rest(Declared& declared);
  bool is_bit_field_width(const Declared& declared);
  void parse_semantics(Declared& declared);
  void parse_register(Declared& declared);
  void parse_pack_offset(Declared& declared);
  TypedExpr parse_initializer(Declared& declared);
  void parse_list(TypedExprVector& items);
  // Whether this is `template <> int Box<int>::member ...`, which replaces one instance's member.
  bool specializes_member() const {
    return state_.member_bindings != nullptr && !state_.member_bindings->binds_parameters;
  }
  void parse_variable(Declared declared, Scope* qualifier, tree::StmtList* out);

  // In parse_functions.cpp.
  Parameter parse_parameter();
  Function& parse_signature(Declared declared);
  void parse_function(const Declared& declared, Scope* qualifier);
  void parse_body(Function& function);

  // In parse_templates.cpp.
  void parse_template(const Attribute* attributes);
  void parse_slots(Template& generic);
  void skip_slot_type();
  u32 find_template_name(Template& generic);
  void find_template_home(Template& generic, u32 first);
  Declared parse_template_specifiers(const Template& generic);
  void parse_explicit_function(const Template& generic);
  TypeVector parse_template_arguments();
  const Type* parse_template_argument();

  // In parse_deferred.cpp.
  Loc current_loc() const override { return loc(); }
  void parse_deferred_body(Function& function) override;
  TypedExpr parse_default_argument(const Function& function, size_t position) override;
  void parse_patterns(Template& generic, Scope* parameters) override;
  const Type* parse_slot_type(const Template::Slot& slot, Scope* bindings) override;
  const Type* parse_slot_default(const Template::Slot& slot, Scope* bindings,
                                 bool is_dependent) override;
  TypeVector parse_specialized_arguments(const Template& special, Scope* bindings) override;
  bool has_struct_body(const Template& generic) override;
  void parse_struct_body(Record& record, const Template* pattern) override;
  void parse_member_instance(const Template& member, Scope* bindings) override;
  Symbol* parse_alias_instance(const Template& generic, Scope* bindings,
                               bool is_dependent) override;
  TypedExpr parse_variable_instance(const Template& generic, Scope* bindings) override;
  Function& parse_function_instance(const Template& generic, Scope* bindings) override;

  // In parse_expressions.cpp. Each may give an Error node.
  TypedExpr parse_expression();
  TypedExpr parse_assignment();
  TypedExpr parse_conditional();
  TypedExpr parse_conditional_arms(const TypedExpr& test);
  void parse_operators(TypedExpr& left);
  TypedExpr parse_unary();
  TypedExpr parse_other_unary();
  TypedExpr parse_cast(const Type* type, Loc at);
  TypedExpr parse_sizeof();
  TypedExpr call_operator(std::string_view symbol, const TypedExpr& object, TypedExprs arguments,
                          Loc at);

  // In parse_postfix.cpp. Each may give an Error node.
  TypedExpr parse_postfix(TypedExpr term);
  TypedExpr parse_index();
  TypedExprVector parse_arguments();
  TypedExpr parse_call(const Named& named, const TypedExpr& object);
  TypedExpr parse_constructor(const Type* type, Loc at);
  bool names_base(const Record& record);
  TypedExpr parse_member(const TypedExpr& given);
  TypedExpr parse_primary();
  TypedExpr parse_number();
  TypedExpr parse_named_value();
  TypedExpr value_of_undeclared(const Named& named);

  // In parse_statements.cpp.
  void parse_statement(tree::StmtList& out);
  void parse_statement_after(const Attribute* attributes, tree::StmtList& out);
  void parse_statements(tree::StmtList& out);
  Stmt* parse_substatement();
  Stmt* parse_branch(bool never_runs);
  TypedExpr parse_test(tree::StmtList& out);
  Expr* as_condition(const TypedExpr& test);
  void parse_if(const Attribute* attributes, tree::StmtList& out);
  void parse_loop(const Attribute* attributes, tree::StmtList& out);
  void parse_return(tree::StmtList& out);

  // In parse_switch.cpp.
  void parse_switch(tree::StmtList& out);
  bool opens_block_with_label();
  void parse_labels(SwitchBuilder& builder);

  CurrentFunction& function_;
  CheckedShader& shader_;
  UndeclaredNames undeclared_{exprs_, symbols_};
  Instantiator templates_{exprs_, symbols_, *this};
  VariableChecker variables_{exprs_, symbols_, function_, shader_};
  CallChecker calls_{exprs_, symbols_, function_, undeclared_, templates_, *this, shader_};

  State state_;
  front::NestingDepth nesting_{exprs_.diagnostics};
  // Caches the template argument list that was parsed last.
  struct {
    u32 start = 0;
    Scope* scope = nullptr;
    Position end;
    TypeVector types;
  } last_arguments_;
  // The last access to a member of a struct, which `__decltype` treats specially.
  struct {
    const Symbol* symbol = nullptr;
    const Expr* node = nullptr;
  } last_member_;
  std::vector<std::pair<u32, Order>> matrix_orders_;    // the token of each `#pragma pack_matrix`
  std::vector<std::pair<Value, const Type*>> numbers_;  // a cache of literals, by their spelling
  std::vector<Function*> waiting_methods_;      // their bodies are checked once their struct ends
  std::vector<const Function*> type_definers_;  // the functions with vk::ext_type_def
};

}  // namespace shale::hlsl
