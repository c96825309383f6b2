#pragma once

#include "front/hlsl/builtins/intrinsics.h"
#include "front/hlsl/check/calls.h"
#include "front/hlsl/parse/cursor.h"
#include "os/deep_stack.h"

namespace shale::hlsl {

// Parses and checks in one pass. Templates, default arguments and the bodies of methods are skipped
// where they stand, and their tokens are read once what they depend on is known.
class Parser : Cursor {
 public:
  Parser(Context& context, const pp::Output& source);

  void parse_shader();
  // Does nothing unless the body is still waiting.
  void check_body(Function& function);

 private:
  using Candidates = SmallVector<Symbol*>;

  // What stands before the names of a declaration.
  struct Specifiers : Declared {
    bool defines_type = false;  // `type` is null for `auto`
  };
  // A name, with what qualifies it.
  struct Named {
    Name name = Name::None;
    Loc loc = Loc::None;
    Scope* qualifier = nullptr;
    Symbol* symbol = nullptr;
    const Type* type = nullptr;  // if it names one; it may be a struct that is still pending
    u32 qualifiers = 0;          // kConst and kReference, of that type
    const Attribute* attributes = nullptr;  // of that type
  };
  // What changes when tokens are read again.
  struct State {
    bool in_template_arguments = false;
    bool in_pattern = false;                // template parameters stand for themselves
    bool in_instance = false;               // of a template
    bool is_unevaluated = false;            // only the type of the expression is wanted
    const Declared* initialized = nullptr;  // the local whose initializer this is
    bool can_break = false, can_continue = false;
    Scope* member_bindings = nullptr;  // of a member that is defined outside of its template
  };

  class Nested {
   public:
    explicit Nested(Parser& parser, u32 weight = 1) : parser_(parser), weight_(weight) {
      if (parser.depth_ > kShallowDepth) parser.check_depth(weight);
      parser.depth_ += weight;
    }
    ~Nested() { parser_.depth_ -= weight_; }
    Nested(const Nested&) = delete;

   private:
    Parser& parser_;
    u32 weight_;
  };

  // Reads from `at` in `scope` for as long as it lasts.
  class Replay {
   public:
    Replay(Parser& parser, u32 at, Scope* scope);

   private:
    Nested nested_;
    Changed<Position> position_;
    Changed<State> state_;
    Changed<Scope*> scope_;
    Changed<Function*> function_;
  };

  // In parser.cpp.
  template <class Parse>
  void with_recovery(Parse parse) {
    const u32 start = here_.at;
    Scope* const scope = context_.symbols.current();
    try {
      parse();
    } catch (const Abandoned&) {
      if (context_.reporter.is_in_trial()) throw;
      context_.symbols.set_current(scope);
      recover(start);
    }
  }
  [[gnu::cold]] void check_depth(u32 added);
  void recover(u32 start);
  [[noreturn]] void undeclared(const Named& named);
  Order order_here() const;
  void parse_until_closing_brace();
  void parse_outer_declaration();
  bool names_effect_state();
  void skip_effect_state();
  void parse_namespace();
  void parse_namespace_alias();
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
    for (; is_modifier(); advance()) modifiers |= modifier_bits();
    return modifiers;
  }
  bool may_start_type();
  bool starts_declaration();
  Specifiers parse_specifiers(const Attribute* attributes);
  const Type* parse_named_type(Specifiers& specifiers);
  const Attribute* attributes_of_alias(const Declared& declared);
  const Type* with_qualifiers(const Type* type, u32 modifiers);
  const Type* with_modifiers(const Type* type, u32 modifiers, Loc loc);
  const Type* parse_dimensions(const Type* element);
  // As an alias or a template's argument: it keeps its `const`, and a struct may stay pending.
  const Type* parse_qualified_type(const Attribute** attributes = nullptr);
  const Type* parse_type() { return completed(parse_qualified_type()); }
  // Null, with nothing taken, unless a qualified type comes and then what `ends` wants.
  const Type* try_type(bool (*ends)(TokenKind));

  // In parse_names.cpp.
  Name parse_operator_name();
  Named parse_name();
  void find_type(Named& named);
  const Type* parse_template_id(Named& named, Template& generic);
  const Type* parse_object_type(const Named& named);
  Symbol* parse_decltype();
  Scope* scope_named(const Named& named);
  const Type* parse_defined_type(const Named& named);

  // In parse_records.cpp.
  const Type* parse_struct(Specifiers& specifiers);
  Record* parse_qualified_struct();
  void define_struct(Record& record);
  bool mentions_parameters(u32 first, u32 end);
  void parse_bases(Record& record);
  void add_field(Record& record, const Declared& declared);
  const Type* parse_enum(Specifiers& specifiers);
  void parse_buffer(const Attribute* attributes);

  // In parse_declarations.cpp.
  void parse_declaration(const Attribute* attributes, tree::StmtList* out);
  Scope* parse_declared_name(Declared& declared);
  void parse_declarator_rest(Declared& declared);
  void parse_semantics(Declared& declared);
  void parse_register(Declared& declared);
  void parse_pack_offset(Declared& declared);
  TypedExpr parse_initializer(Declared& declared);
  void parse_list(TypedExprVector& items);
  // With `template <>`, one instance of a struct gets a member in place of the template's.
  bool specializes_member() const {
    return state_.member_bindings != nullptr && !state_.member_bindings->binds_parameters;
  }
  void parse_variable(Declared declared, Scope* qualifier, tree::StmtList* out);

  // In parse_functions.cpp.
  Parameter parse_parameter();
  Function& parse_signature(const Declared& declared);
  void parse_function(const Declared& declared, Scope* qualifier);
  void complete_signature(Function& function);
  void parse_body(Function& function);

  // In parse_templates.cpp.
  void parse_template(const Attribute* attributes);
  void parse_slots(Template& generic);
  void skip_slot_type();
  u32 find_template_name(Template& generic);
  void find_template_home(Template& generic, u32 first);
  void parse_explicit_function(const Template& generic, Symbol* others);
  void declare_template(Template& generic);
  TypeVector parse_template_arguments();
  const Type* parse_template_argument();
  void read_patterns(Template& generic);

  // In parse_instances.cpp.
  Scope* bind(const Template& generic, TypeVector& arguments, Loc loc);
  const Type* bind_argument(const Template& generic, const Template::Slot& slot,
                            const Type* argument, Scope* bindings, Loc loc);
  Scope* match(Template& special, Template& primary, TypeList arguments);
  const Template& specialization_for(Template& generic, TypeList arguments, Scope*& bindings);
  void count_instance(Loc loc);
  Symbol* instantiate(Template& generic, TypeVector arguments, Loc loc);
  // Without `const`, and defined if it is a struct that a template can define.
  const Type* completed(const Type* type) {
    type = type->unqualified();
    if (type->record != nullptr && type->record->is_pending) define_pending(*type->record);
    return type;
  }
  void define_pending(Record& record);
  void define_instance(Record& record);
  void define_member(const Template& member, Scope* bindings);
  void define_member_of(Template& member, const Record& record);
  Function* instantiate_function(Template& generic, const Call& call);
  Function& read_instance(const Template& generic, Scope* bindings);
  void find_later_body(Function& function);

  // In parse_calls.cpp.
  TypedExprVector parse_arguments();
  TypedExpr parse_call(const Named& named, const TypedExpr& object);
  TypedExpr call_operator(std::string_view symbol, const TypedExpr& object, TypedExprs arguments,
                          Loc loc);
  TypedExpr resolve(const Call& call, const Candidates& candidates);
  TypedExpr call_unevaluated(const Function& function, const Call& call);
  TypedExpr call_function(Function& function, const Call& call);

  // In parse_expressions.cpp.
  TypedExpr parse_expression();
  TypedExpr parse_assignment();
  TypedExpr parse_conditional();
  TypedExpr parse_choice(const TypedExpr& test);
  TypedExpr parse_binary(int least_precedence);
  void parse_operators(TypedExpr& left, int least_precedence);
  TypedExpr parse_unary();
  TypedExpr parse_other_unary();
  TypedExpr parse_sizeof();
  TypedExpr parse_postfix(TypedExpr term);
  TypedExpr parse_index();
  TypedExpr parse_member(const TypedExpr& whole);
  TypedExpr parse_primary();
  TypedExpr parse_number();
  TypedExpr parse_named_value();
  TypedExpr this_object(Loc loc);

  // In parse_statements.cpp.
  void parse_statement(tree::StmtList& out);
  void parse_statement_after(const Attribute* attributes, tree::StmtList& out);
  void parse_statements(tree::StmtList& out);
  Stmt* parse_substatement();
  Stmt* parse_branch(bool never_runs);
  TypedExpr parse_test(tree::StmtList& out);
  void parse_if(const Attribute* attributes, tree::StmtList& out);
  void parse_loop(const Attribute* attributes, tree::StmtList& out);
  Stmt* parse_return();

  // In parse_switch.cpp.
  void parse_switch(tree::StmtList& out);
  bool opens_block_with_label();
  void parse_labels(Stmt& entry, const Type* type, FlatMap<bool>& seen, ValueVector& wide);

  State state_;
  u32 depth_ = 0;
  u32 instances_ = 0;
  struct {
    u32 start = 0;
    Scope* scope = nullptr;
    Position end;
    TypeVector types;
  } last_arguments_;
  struct {
    const Symbol* symbol = nullptr;
    const Expr* node = nullptr;
  } last_member_;                              // of a struct, for __decltype
  std::vector<std::pair<u32, Order>> orders_;  // from each `#pragma pack_matrix` on
  FlatMap<bool> lost_names_;                   // that a faulty declaration may have declared
  std::vector<std::pair<Value, const Type*>> numbers_;  // by name, once read
  std::vector<Function*> waiting_methods_;
  std::vector<const Function*> type_definers_;  // those with vk::ext_type_def
  Scope* buffer_members_ = nullptr;  // of the buffers in namespaces, which the globals import
  bool ends_bit_fields_ = false;     // the last field had no width
  Record* buffer_ = nullptr;         // the cbuffer or tbuffer whose members come now
};

}  // namespace shale::hlsl
