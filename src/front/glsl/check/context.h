#pragma once

#include <string>
#include <vector>

#include "front/glsl/check/symbols.h"
#include "front/glsl/front_end.h"
#include "front/lower/lower.h"

namespace shale::glsl {

using ir::Type;
using ir::TypeId;
using ir::TypeKind;
using tree::Expr;
using tree::ExprKind;
using tree::Precision;
using tree::StmtList;
using Exprs = List<Expr*>;
using ExprVector = SmallVector<Expr*>;

// What the shader says about its stage as a whole.
struct StageLayout {
  LayoutSet in, out, uniform, buffer, shared;
  std::array<u32, 4> xfb_strides{};  // as declared; 0 for none
  std::vector<ir::ExecutionMode> modes;
  ir::Value workgroup_size;          // once it has been used
  Loc first_derivative = Loc::None;  // in a stage that needs derivative groups
  u32 interlock_calls = 0;
  bool all_invariant = false;
};

struct DefaultPrecision {
  TypeId type;
  Precision precision;
  u32 scope;
};

// Anything at global scope but a function.
struct GlobalDeclaration {
  std::span<const pp::Token> tokens;
  std::vector<Name> names;
  bool is_interface;  // an application or another stage can tell whether it is there
};

// The state of checking one shader. A check that fails reports why and gives `error_expr`; given
// that, a check fails again in silence.
class Context {
 public:
  Context(const Options& chosen, Language start, Interner& interner, Diagnostics& sink,
          ir::Module& target);

  template <class... Args>
  Expr* fail(Loc loc, fmt::format_string<Args...> pattern, Args&&... arguments) {
    diagnostics.error(loc, pattern, std::forward<Args>(arguments)...);
    return error_expr;
  }
  bool require(const Availability& feature, Loc loc, std::string_view what) {
    return language.has(feature) || report_missing(feature, loc, what, "");
  }
  // Whether a value of this type may be computed with, and not only moved.
  bool require_arithmetic(TypeId type, Loc loc) {
    if (!types[type].has(module.storage_only)) return true;
    report_storage_only(type, loc);
    return false;
  }
  bool require_readable(Expr& expr) {
    return (expr.memory == 0 && expr.type < TypeId::FirstInterned) || check_readable(expr);
  }
  bool forgives() const { return options.forgives && language.is_opengl() && !language.version.es; }
  // Like `require`, for what desktop drivers let pass.
  bool require_or_forgive(const Availability& feature, Loc loc, std::string_view what,
                          std::string_view fix) {
    if (language.has(feature)) return true;
    return report_missing(feature, loc, what,
                          forgives() && language.in(feature.stage_set) ? fix : "");
  }
  // For a rule that Vulkan's compilers do not hold shaders to.
  bool require_in_opengl(const Availability& feature, Loc loc, std::string_view what) {
    return !language.is_opengl() || require(feature, loc, what);
  }

  std::string name_of(TypeId type) const { return type_name(types, type); }
  std::string_view text(Name name) const { return names.text(name); }
  Type type_of(const Expr* expr) const { return types[expr->type]; }
  // A store of a whole struct also gives its precise members their values.
  bool is_precise(const Qualifiers& qualifiers, TypeId type) const {
    return qualifiers.has(qualifier::kPrecise) ||
           structs_with_precise_members.find(raw(types.without_arrays(type))) != nullptr;
  }
  std::span<Field> fields_of(TypeId structure) const { return *struct_fields.find(raw(structure)); }

  Expr* make(ExprKind kind, TypeId type, Loc loc, Exprs operands) {
    auto* expr = new (arena.allocate(sizeof(Expr) + operands.size_bytes())) Expr();
    expr->kind = kind;
    expr->type = type;
    expr->loc = loc;
    return operands.empty() ? expr : link_operands(expr, operands);
  }
  // The same, but a Constant if it can be.
  Expr* make_folded(ExprKind kind, TypeId type, Loc loc, Exprs operands) {
    return fold(make(kind, type, loc, operands));
  }
  Expr* operation(Op op, TypeId type, Loc loc, Exprs operands);
  Expr* fold(Expr* expr);
  Expr* constant(ir::Value value, Loc loc) {
    Expr* expr =
        make(ExprKind::Constant, value.is_literal() ? ir::kUint : module[value].type, loc, {});
    expr->value = value;
    return expr;
  }
  Expr* uint_constant(u32 value) { return constant(module.uint32(value), Loc::None); }
  Expr* literal(u32 value) { return constant(module.literal(value), Loc::None); }
  // For an expression that is to be used more than once.
  Expr* shared(Expr* expr) {
    return expr->is(ExprKind::Constant) ? expr
                                        : make(ExprKind::Shared, expr->type, expr->loc, {expr});
  }
  tree::Stmt* make_stmt(tree::StmtKind kind, Loc loc);

  bool is_constant(const Expr* expr) const {
    return expr->is(ExprKind::Constant) && module.is_constant(expr->value);
  }
  // Reports what is not a constant integer; specialization constants are not.
  std::optional<i64> integer_value(const Expr* expr, std::string_view what);

  // Reports a clash in the current scope, and gives a symbol even so.
  Symbol* declare(Name name, Loc loc, Symbol::Kind kind);
  void set_extension(Extension extension, bool on);

  const Options& options;
  Language language;
  Interner& names;
  Diagnostics& diagnostics;
  ir::Module& module;
  ir::Types& types;
  Arena arena;
  Scopes scopes;
  Expr* const error_expr = arena.make<Expr>();

  FlatMap<std::span<Field>> struct_fields;
  FlatMap<bool> structs_with_precise_members;  // at any depth
  FlatMap<u32> field_positions;                // by struct and name, plus one
  FlatMap<bool> block_names;                   // by storage and name
  std::vector<Variable*> globals;
  std::vector<Function*> functions;
  Function* function = nullptr;  // whose body is being checked
  u32 branches = 0;              // the ifs, loops and switches around the statement at hand
  bool has_returned = false;     // the function has a return statement before it
  StmtList global_initializers;
  CallSite* global_calls = nullptr;  // in those initializers
  StageLayout stage;
  std::vector<DefaultPrecision> default_precisions;
  FlatMap<bool> constant_ids;
  FlatMap<TypeId> pair_types;
  std::pair<TypeId, TypeId> last_forgiven;  // conversion, in the statement at hand
  bool has_opengl_uniforms = false;
  bool promotes_indices = false;                       // by `#pragma promote_uint32_indices`
  FlatMap<u32> next_counter_offsets;                   // by binding
  std::vector<GlobalDeclaration> global_declarations;  // only for Target::SameGlsl
  std::shared_ptr<Linkage> linkage;                    // if one is asked for
  Translation translation;

 private:
  bool check_readable(Expr& expr);
  Expr* link_operands(Expr* expr, Exprs operands);
  // With a `fix` it only warns, and gives true.
  [[gnu::cold]] bool report_missing(const Availability& feature, Loc loc, std::string_view what,
                                    std::string_view fix);
  [[gnu::cold]] void report_storage_only(TypeId type, Loc loc);

  lower::ConstantEvaluator evaluator_;
};

inline bool failed(const Expr* expr) { return expr->type == TypeId::None; }

}  // namespace shale::glsl
