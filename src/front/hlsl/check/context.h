#pragma once

#include <deque>

#include "front/hlsl/builtins/emitter.h"
#include "front/hlsl/interface/resources.h"
#include "front/hlsl/interface/stage_tree.h"
#include "front/lower/lower.h"
#include "source/diagnostics.h"

namespace shale::hlsl {

using tree::Expr;
using tree::ExprKind;
using tree::Stmt;
using tree::StmtKind;

// Thrown once a fault is reported. The parser goes on with the next statement or declaration.
struct Abandoned {};

// What an expansion does besides giving its value.
enum class Does : u8 {
  Nothing = 0,
  Vary = tree::expr_flag::kVaries,
  Write = Vary | tree::expr_flag::kHasEffects,
  Leave = Write | tree::expr_flag::kHasCall,
};

// The state of checking one shader.
class Context {
 public:
  Context(const Options& chosen, Interner& interner, Diagnostics& sink, ir::Module& target);

  template <class... Args>
  [[noreturn]] void fail(Loc loc, fmt::format_string<Args...> pattern, Args&&... arguments) {
    abandon(loc, pattern, fmt::make_format_args(arguments...));
  }
  // `kind` is what follows -Wno-.
  void warn(std::string_view kind, Loc loc, const std::string& text);
  // Whether `attempt` gets through. It reports nothing.
  template <class Attempt>
  bool succeeds(Attempt attempt) {
    ++silence;
    bool passed = true;
    try {
      attempt();
    } catch (const Abandoned&) {
      passed = false;
    }
    --silence;
    return passed;
  }

  std::string_view text(Name name) const { return names.text(name); }
  std::string_view keep(std::string_view text) { return names.text(names.intern_copy(text)); }

  // Scopes; in scopes.cpp.
  Scope* new_scope(Scope* parent);
  void import(Scope* into, Scope* imported, bool is_dependent_base = false);
  Symbol* find_own(const Scope* in, Name name) const {
    if ((in->names >> raw(name) % 64 & 1) == 0) return nullptr;
    Symbol* const* found = symbols_.find(pair_key(in->id, raw(name)));
    return found != nullptr ? *found : nullptr;
  }
  // With what the scope imports. Functions of several scopes are all added to `more`.
  Symbol* find_in(Scope* in, Name name, SmallVector<Symbol*>* more = nullptr);
  // The name as the current token sees it. A template is read late, but it prefers what was
  // declared before it, and what is outside of a dependent base, as in C++.
  Symbol* find(Name name, SmallVector<Symbol*>* more);
  Symbol* find(Name name) {
    const Search* last = raw(name) < searches_.size() ? &searches_[raw(name)] : nullptr;
    return last != nullptr && last->from == scope && last->import_count == import_count_ &&
                   is_visible(last->symbol)
               ? last->symbol
               : find(name, nullptr);
  }
  // Before `::`, variables and functions do not hide a namespace or a type.
  Symbol* find_qualifier(Name name);
  // Drops the overloads that come after the current token, unless all do.
  void keep_visible(SmallVector<Symbol*>& overloads) const;
  // Reports a clash. A function joins the others of its name.
  Symbol* declare(Scope* in, Name name, Loc loc, Symbol::Is is);
  Symbol* declare_value(Scope* in, Name name, const TypedExpr& value);
  Symbol* declare_type(Scope* in, Name name, Loc loc, const Type* type);
  std::string suggestion(Name name, Scope* in);
  Record& add_record(std::string_view name, Kind kind, Base base = Base::Int, u32 nesting = 0);
  void complete(Record& record);

  // Nodes.
  TypedExpr make(ExprKind kind, const Type* type, Loc loc, TypedExprs operands);
  TypedExpr operation(Op op, const Type* type, Loc loc, TypedExprs operands);
  TypedExpr constant(Value value, const Type* type, Loc loc);
  TypedExpr integer(i64 value, const Type* type, Loc loc = Loc::None) {
    return constant(module.scalar(scalar_of(type->base), static_cast<u64>(value)), type, loc);
  }
  TypedExpr uint(u32 value) { return integer(value, types.uint); }
  TypedExpr variable(tree::Variable* variable, const Type* type, Loc loc, Access access);
  // A declaration's value as it is met at `loc`.
  TypedExpr use(const TypedExpr& declared, Loc loc);
  // A Constant if it can be one.
  TypedExpr fold(TypedExpr term) {
    if (!term.node->has(tree::expr_flag::kVaries)) try_to_fold(*term.node);
    return term;
  }
  // For what is used more than once. It must be evaluated first where it dominates the other uses.
  TypedExpr share(const TypedExpr& term) {
    return is_constant(term) ? term : make(ExprKind::Shared, term.type, term.loc, {term});
  }
  TypedExpr then(const TypedExpr& first, const TypedExpr& second) {
    return is_constant(first) ? second
                              : make(ExprKind::Sequence, second.type, second.loc, {first, second});
  }
  TypedExpr nothing(Loc loc) { return constant({}, types.void_type, loc); }
  TypedExpr address_of(const TypedExpr& place);
  // `read` takes an Emitter and the operands' values. It runs only if the code is reached.
  template <class Read>
  TypedExpr expand(const Type* type, Loc loc, TypedExprs operands, Does does, Read read) {
    return attach(make(ExprKind::Expanded, type, loc, operands), does,
                  expansion(read, [](Emitter&, Values, Value) { return Value(); }));
  }
  // `write` also takes the new value.
  template <class Read, class Write>
  TypedExpr expand_place(ExprKind kind, const Type* type, Loc loc, TypedExprs operands, Read read,
                         Write write) {
    TypedExpr place =
        attach(make(kind, type, loc, operands), kind == ExprKind::View ? Does::Nothing : Does::Vary,
               expansion(read, write));
    if (!is_constant(place)) place.node->flags |= tree::expr_flag::kIsPlace;
    place.access = kind == ExprKind::View ? operands[0].access : Access::Writable;
    return place;
  }
  Stmt* statement(StmtKind kind, Loc loc, Expr* expr = nullptr);
  Stmt* evaluate(const TypedExpr& term) {
    return statement(StmtKind::Evaluate, term.loc, term.node);
  }

  static bool is_constant(const TypedExpr& term) {
    return term.node->is(ExprKind::Constant) && !term.node->has(tree::expr_flag::kVaries);
  }
  // These report what is not a constant of that kind.
  i64 integer_value(const TypedExpr& term, std::string_view what);
  u32 unsigned_value(const TypedExpr& term, std::string_view what);
  u32 number_in(const Attribute& attribute, u32 at = 0);
  std::string_view string_in(const Attribute& attribute, u32 at = 0);

  // A variable, made on first use.
  Value built_in(spv::BuiltIn kind, ir::TypeId type,
                 spv::StorageClass storage = spv::StorageClass::Input);
  // Each entry point of a library has its own.
  void forget_built_ins() { built_in_variables_ = {}; }
  // A struct of two members.
  const Type* pair_of(ir::TypeId first, ir::TypeId second);
  void require(spv::Capability capability);

  const Options& options;
  Interner& names;
  Diagnostics& diagnostics;
  ir::Module& module;
  Arena arena;
  Types types{module, arena};
  Resources resources{*this};

  u32 scope_count = 0;
  const u32* position = nullptr;  // of the parser, among the tokens
  Scope* const built_ins = new_scope(nullptr);
  Scope* const vk = new_scope(built_ins);
  Scope* const globals = new_scope(built_ins);
  Scope* scope = globals;
  Function* function = nullptr;  // whose body is being checked
  Function initializer;          // of the statics
  u32 silence = 0;
  u32 wave_uses = 0;              // so far, calls to functions that have some included
  u32 indices_out_of_bounds = 0;  // so far; each is an error once its code is lowered

  struct Static {
    tree::Variable* variable;
    TypedExpr assignment;
  };
  std::vector<Function*> functions;
  std::vector<Static> statics;
  std::vector<Expr*> calls_with_places;  // those with an object or an output argument
  // The attributes of inline SPIR-V that count if the function is reached, or if it is null.
  std::vector<std::pair<const Function*, const Attribute*>> raw_requirements;
  std::vector<ir::ExecutionMode> modes;  // that the code asks for
  std::vector<tree::Variable*> task_payloads;
  FlatMap<ir::LayoutId> layouts;     // by type and packing
  FlatMap<Value> variables_by_type;  // of payloads and attributes, by storage class too

  // What the code needs to know of the stage's inputs and outputs.
  struct Interpolant {
    bool by_vertex = false;
    bool is_ambiguous = false;
    Interpolant* source = nullptr;  // of a parameter
    Value variable;
  };
  std::deque<std::pair<const Declared*, Interpolant>> interpolants;
  std::deque<StageTree> stage_trees;
  std::vector<StageTree*> streams;

 private:
  template <class Read, class Write>
  class Lambdas final : public tree::Expansion {
   public:
    Lambdas(Context& context, Read read, Write write)
        : context_(context), read_(read), write_(write) {}
    Value read(ir::Builder& builder, const Expr& expr, Values operands) const override {
      Emitter emitter(context_, builder, expr);
      return read_(emitter, operands);
    }
    Value write(ir::Builder& builder, const Expr& expr, Values operands,
                Value value) const override {
      Emitter emitter(context_, builder, expr);
      return write_(emitter, operands, value);
    }

   private:
    Context& context_;
    Read read_;
    Write write_;
  };

  template <class Read, class Write>
  const tree::Expansion* expansion(Read read, Write write) {
    using Made = Lambdas<Read, Write>;
    static_assert(std::is_trivially_destructible_v<Made>);
    return new (arena.allocate(sizeof(Made))) Made(*this, read, write);
  }
  bool is_visible(const Symbol* symbol) const {
    return symbol == nullptr ? !has_dependent_bases_ : symbol->position <= *position;
  }
  Symbol* find_outside_dependent_bases(Scope* in, Name name, SmallVector<Symbol*>* more);
  Symbol* find_innermost(Name name, SmallVector<Symbol*>* more);
  Symbol* find_visible(Name name, SmallVector<Symbol*>* more);
  void try_to_fold(Expr& expr);
  TypedExpr attach(TypedExpr term, Does does, const tree::Expansion* made);
  [[noreturn, gnu::cold]] void abandon(Loc loc, fmt::string_view pattern,
                                       fmt::format_args arguments);

  // It holds until the name is declared again or something is imported.
  struct Search {
    Scope* from = nullptr;
    Scope* home = nullptr;
    Symbol* symbol = nullptr;
    u32 import_count = 0;
  };

  FlatMap<Symbol*> symbols_;
  std::vector<Search> searches_;  // by name
  u32 import_count_ = 0;
  bool has_dependent_bases_ = false;
  std::deque<Record> records_;
  FlatMap<Value> built_in_variables_;
  FlatMap<const Type*> pairs_;
  lower::ConstantEvaluator evaluator_{module};
};

// Gives a variable another value for as long as this lasts.
template <class T>
class Changed {
 public:
  Changed(T& variable, std::type_identity_t<T> value)
      : variable_(variable), old_(std::exchange(variable, value)) {}
  ~Changed() { variable_ = old_; }
  Changed(const Changed&) = delete;

 private:
  T& variable_;
  T old_;
};

// In built_in_names.cpp: what a name means before the shader declares it, or null.
Symbol* declare_built_in(Context& context, Scope* in, Name name);
// `object` with its arguments checked and its defaults filled in.
const Type* object_type(Context& context, const ObjectInfo& object, TypeList arguments, Loc loc);
const Type* type_named(Context& context, std::string_view built_in);

}  // namespace shale::hlsl
