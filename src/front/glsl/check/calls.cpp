// Chooses among the overloads of a name, the shader's and the built-in ones together.
#include <algorithm>
#include <bit>

#include "base/limits.h"
#include "front/common/overloads.h"
#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

using builtins::Overload;
using tree::Passing;
using Chooser = front::OverloadChooser<u32, Rank>;
namespace expr_flag = tree::expr_flag;

Rank rank_for(const Context& context, TypeId argument, TypeId parameter, Passing passing,
              bool is_lenient) {
  if (passing == Passing::Out) return conversion_rank(context, parameter, argument);
  const Rank rank = conversion_rank(context, argument, parameter, is_lenient);
  return passing == Passing::In || rank == kExact ? rank : kNoMatch;
}

Passing passing_of(const Overload& overload, u32 index) {
  return Overload::has(overload.out_mask, index)         ? Passing::Out
         : Overload::has(overload.reference_mask, index) ? Passing::Reference
                                                         : Passing::In;
}

class CallChecker {
 public:
  CallChecker(Context& context, Name name, Exprs arguments, Loc loc)
      : context_(context), name_(context.text(name)), arguments_(arguments), loc_(loc) {
    NameInfo& info = context.scopes[name];
    if (!std::exchange(info.function_looked_up, true))
      info.built_in_function = find_built_in_function(name_);
    if (info.built_in_function != nullptr) overloads_ = overloads_of(*info.built_in_function);
    for (Function* function = info.symbol != nullptr ? info.symbol->functions : nullptr;
         function != nullptr; function = function->next_overload) {
      functions_.push_back(function);
    }
  }

  Expr* check() {
    for (Function* function : functions_) {
      if (is_exact(size32(function->parameters),
                   [&](u32 i) { return function->parameters[i]->type; }))
        return call_function(*function);
    }
    for (const Overload& overload : overloads_) {
      if (is_exact(overload.count, [&](u32 i) { return overload.parameter(i); }) &&
          is_available(overload))
        return call_overload(overload);
    }
    const Chooser chooser = rank_candidates();
    if (const SmallVector<u32> best = chooser.best(); best.size() == 1) {
      return best[0] < functions_.size() ? call_function(*functions_[best[0]])
                                         : call_overload(overloads_[best[0] - functions_.size()]);
    }
    if (chooser.viable().empty()) {
      if (long_vector_ == TypeId::None && find_long_vector()) return check();
      if (context_.forgives() && !std::exchange(is_lenient_, true)) return check();
      for (const auto family : {call_texture_function, call_image_function, call_counter_function,
                                call_special_function}) {
        if (Expr* result = family(context_, name_, arguments_, loc_)) return result;
      }
    }
    return explain_failure(chooser.viable());
  }

 private:
  template <class TypeOf>
  bool is_exact(u32 count, TypeOf parameter) const {
    if (count != arguments_.size()) return false;
    for (u32 i = 0; i < count; ++i) {
      if (parameter(i) != arguments_[i]->type) return false;
    }
    return true;
  }

  // The rows for vectors of four also serve for the first long vector among the arguments.
  bool find_long_vector() {
    constexpr std::string_view kOnCooperativeVectors[] = {"fma", "exp", "log",   "tanh", "atan",
                                                          "min", "max", "clamp", "step"};
    const auto found = std::ranges::find_if(arguments_, [&](const Expr* argument) {
      const Type type = context_.type_of(argument);
      return type.is(TypeKind::LongVector) ||
             (type.is(TypeKind::CooperativeVector) &&
              std::ranges::count(kOnCooperativeVectors, name_) != 0);
    });
    if (found != arguments_.end()) long_vector_ = (*found)->type;
    return found != arguments_.end();
  }
  TypeId parameter(const Overload& overload, u32 i) const {
    return type_in_call(context_, overload, i, long_vector_);
  }
  bool suits_long_vector(const Overload& overload) const {
    const auto first = static_cast<u32>(std::countr_zero(overload.any_length_mask));
    return first < overload.count && ir::vector_size(overload.parameter(first)) == 4;
  }

  bool is_available(const Overload& overload) const {
    return context_.language.has(availability_of(overload)) &&
           (long_vector_ == TypeId::None || suits_long_vector(overload));
  }
  Rank rank(const Overload& overload, u32 i) const {
    return rank_for(context_, arguments_[i]->type, parameter(overload, i), passing_of(overload, i),
                    is_lenient_);
  }

  static std::optional<Rank> if_viable(Rank rank) {
    return rank == kNoMatch ? std::nullopt : std::optional(rank);
  }

  Chooser rank_candidates() const {
    Chooser chooser(size32(arguments_));
    u32 candidate = 0;
    for (const Function* function : functions_) {
      if (function->parameters.size() == arguments_.size()) {
        chooser.consider(candidate, [&](u32 i) {
          return if_viable(rank_for(context_, arguments_[i]->type, function->parameters[i]->type,
                                    function->parameters[i]->passing, is_lenient_));
        });
      }
      ++candidate;
    }
    for (const Overload& overload : overloads_) {
      if (overload.count == arguments_.size() && is_available(overload) && !is_replaced(overload))
        chooser.consider(candidate, [&](u32 i) { return if_viable(rank(overload, i)); });
      ++candidate;
    }
    return chooser;
  }

  // Whether the shader has its own function with this signature.
  bool is_replaced(const Overload& overload) const {
    return std::any_of(functions_.begin(), functions_.end(), [&](const Function* function) {
      return std::ranges::equal(
          function->parameters, std::span(overload.parameters, overload.count), {},
          [](const tree::Variable* parameter) { return raw(parameter->type); });
    });
  }

  Expr* prepare(Expr* argument, TypeId type, Passing passing) {
    if (is_lenient_ && passing == Passing::In) may_convert(context_, argument, type);
    if (passing == Passing::In)
      return context_.require_readable(*argument) ? convert(context_, argument, type)
                                                  : context_.error_expr;
    if (passing == Passing::Reference) return argument;
    const bool usable = require_writable(context_, argument) &&
                        (passing == Passing::Out || context_.require_readable(*argument));
    return usable ? argument : context_.error_expr;
  }

  Expr* call_overload(const Overload& overload) {
    ExprVector prepared;
    for (u32 i = 0; i < overload.count; ++i) {
      prepared.push_back(prepare(arguments_[i], parameter(overload, i), passing_of(overload, i)));
      if (failed(prepared[i]) || !context_.require_arithmetic(prepared[i]->type, loc_))
        return context_.error_expr;
      if (Overload::has(overload.constant_mask, i) && !prepared[i]->is(ExprKind::Constant)) {
        return context_.fail(prepared[i]->loc,
                             "this argument of '{}' must be a constant expression", name_);
      }
    }
    return call_built_in(context_, name_, overload, long_vector_, prepared, loc_);
  }

  Expr* call_function(Function& function) {
    ExprVector prepared;
    for (u32 i = 0; i < arguments_.size(); ++i) {
      const Variable& parameter = function.parameter(i);
      prepared.push_back(prepare(arguments_[i], parameter.type, parameter.passing));
      if (failed(prepared[i]) || (parameter.passing == Passing::Reference &&
                                  !check_reference(parameter, arguments_[i], function)))
        return context_.error_expr;
    }
    if (function.instruction != nullptr) return call_instruction(function, prepared);
    note_call(context_, function, loc_);
    Expr* result = context_.make(ExprKind::Call, function.result, loc_, prepared);
    result->function = &function;
    result->flags |= expr_flag::kInherited;
    result->precision = function.precision;
    if (function.returns_nonuniform) result->ir_flags = ir::flag::kNonUniform;
    return result;
  }

  bool check_reference(const Variable& parameter, Expr* argument, const Function& function) {
    const TypeId element = context_.types.without_arrays(parameter.type);
    if ((context_.types[element].is(TypeKind::Image) ||
         context_.types.is_extension_type(element, Op::TypeTensorARM)) &&
        (argument->memory & ~parameter.qualifiers.memory & ~ir::memory::kRestrict) != 0) {
      context_.fail(argument->loc, "this argument has a memory qualifier that the parameter lacks");
      context_.diagnostics.note(parameter.loc, "the parameter is here");
      return false;
    }
    if (function.instruction != nullptr && !parameter.qualifiers.has(qualifier::kByReference))
      return true;
    if (root_of(argument->op == Op::CopyObject ? &(*argument)[0] : argument) != nullptr)
      return !failed(address_of(context_, argument));
    context_.fail(argument->loc, "{}",
                  argument->op == Op::SampledImage
                      ? "a sampler constructor must stand in the texture function that uses it"
                      : "this argument must be a variable");
    return false;
  }

  Expr* call_instruction(const Function& function, Exprs prepared) {
    const RawInstruction& instruction = *function.instruction;
    ExprVector operands;
    if (instruction.set) operands.push_back(context_.constant(instruction.set, loc_));
    operands.push_back(context_.literal(instruction.number));
    for (u32 i = 0; i < prepared.size(); ++i) {
      const Variable& parameter = function.parameter(i);
      Expr* operand = prepared[i];
      if (parameter.qualifiers.has(qualifier::kLiteral)) {
        if (!context_.is_constant(operand) || !context_.type_of(operand).is(TypeKind::Scalar))
          return context_.fail(operand->loc, "a spirv_literal argument must be a constant scalar");
        operand = context_.literal(static_cast<u32>(context_.module[operand->value].bits));
      } else if (parameter.qualifiers.has(qualifier::kByReference) ||
                 parameter.passing == Passing::Out || parameter.passing == Passing::InOut) {
        operand = address_of(context_, operand);
      }
      operands.push_back(operand);
    }
    return context_.operation(instruction.set ? Op::RawExtended : Op::Raw, function.result, loc_,
                              operands);
  }

  Expr* explain_failure(std::span<const u32> tied) {
    if (functions_.empty() && overloads_.empty()) return undeclared();
    for (const Overload& overload : overloads_) {
      bool fits = tied.empty() && overload.count == arguments_.size();
      for (u32 i = 0; fits && i < overload.count; ++i) fits = rank(overload, i) != kNoMatch;
      if (fits && !context_.require(availability_of(overload), loc_, name_))
        return context_.error_expr;
    }
    const std::string described = describe_call(context_, name_, arguments_);
    if (!tied.empty()) {
      context_.fail(loc_, "the call '{}' is ambiguous", described);
      note_candidates(tied);
      return context_.error_expr;
    }
    context_.fail(loc_, "no overload matches the call '{}'", described);
    std::vector<u32> candidates;
    for (u32 i = 0; i < functions_.size() + overloads_.size(); ++i) {
      if (i < functions_.size() || is_usable(overloads_[i - functions_.size()]))
        candidates.push_back(i);
    }
    std::ranges::stable_sort(candidates, std::greater(),
                             [&](u32 candidate) { return likeness(candidate); });
    note_candidates(candidates);
    return context_.error_expr;
  }

  bool is_usable(const Overload& overload) const {
    return overload.count == 0 ||
           !context_.types[overload.parameter(0)].has(context_.module.storage_only);
  }

  SmallVector<TypeId> parameters_of(u32 candidate) const {
    SmallVector<TypeId> types;
    if (candidate < functions_.size()) {
      for (const tree::Variable* parameter : functions_[candidate]->parameters)
        types.push_back(parameter->type);
    } else {
      const Overload& overload = overloads_[candidate - functions_.size()];
      for (u32 i = 0; i < overload.count; ++i) types.push_back(overload.parameter(i));
    }
    return types;
  }

  u32 likeness(u32 candidate) const {
    const SmallVector<TypeId> parameters = parameters_of(candidate);
    u32 score = parameters.size() == arguments_.size() ? 2 : 0;
    for (u32 i = 0; i < std::min(parameters.size(), size32(arguments_)); ++i)
      score += parameters[i] == arguments_[i]->type ? 1 : 0;
    return score;
  }

  void note_candidates(std::span<const u32> candidates) {
    constexpr size_t kMostShown = 5;
    for (const u32 candidate : candidates.first(std::min(candidates.size(), kMostShown))) {
      std::string listed;
      for (const TypeId type : parameters_of(candidate))
        listed += (listed.empty() ? "" : ", ") + context_.name_of(type);
      context_.diagnostics.note(
          candidate < functions_.size() ? functions_[candidate]->loc : Loc::None,
          "candidate: {}({})", name_, listed);
    }
    if (candidates.size() > kMostShown)
      context_.diagnostics.note(Loc::None, "and {} more", candidates.size() - kMostShown);
  }

  Expr* undeclared() {
    if (const Word word = classify(name_, context_.types, context_.language);
        word.availability != nullptr && !context_.language.has(*word.availability)) {
      context_.require(*word.availability, loc_, name_);
      return context_.error_expr;
    }
    SpellingSuggestion suggestion(name_);
    for (u32 i = 0; i < context_.names.size(); ++i) {
      const Symbol* symbol = context_.scopes.find(Name{i});
      const bool is_callable = symbol != nullptr && (symbol->kind == Symbol::Kind::Functions ||
                                                     symbol->kind == Symbol::Kind::Type);
      if (is_callable) suggestion.offer(context_.text(Name{i}));
    }
    suggest_built_in_functions(suggestion);
    suggest_texture_functions(suggestion);
    return context_.fail(loc_, "there is no function '{}'{}", name_, suggestion.hint());
  }

  Context& context_;
  std::string_view name_;
  Exprs arguments_;
  Loc loc_;
  SmallVector<Function*> functions_;
  std::span<const Overload> overloads_;
  bool is_lenient_ = false;
  TypeId long_vector_ = TypeId::None;
};

}  // namespace

void note_call(Context& context, Function& callee, Loc loc) {
  CallSite*& calls = context.function != nullptr ? context.function->calls : context.global_calls;
  calls = &(*context.arena.make<CallSite>() = {&callee, loc, calls});
}

std::string describe_call(const Context& context, std::string_view name, Exprs arguments) {
  constexpr size_t kMostShown = 16;
  std::string listed;
  for (const Expr* argument : arguments.first(std::min(arguments.size(), kMostShown)))
    listed += (listed.empty() ? "" : ", ") + context.name_of(argument->type);
  return formatted("{}({}{})", name, listed, arguments.size() > kMostShown ? ", ..." : "");
}

Expr* call(Context& context, Name name, Exprs arguments, Loc loc) {
  const Symbol* symbol = context.scopes.find(name);
  if (std::ranges::any_of(arguments, failed) ||
      (symbol != nullptr && symbol->kind == Symbol::Kind::Invalid))
    return context.error_expr;
  if (arguments.size() > limits::kParameters)
    return context.fail(loc, "a call can have at most {} arguments", limits::kParameters);
  if (symbol == nullptr || symbol->kind == Symbol::Kind::Functions)
    return CallChecker(context, name, arguments, loc).check();
  context.fail(loc, "'{}' is not a function here", context.text(name));
  if (symbol->loc != Loc::None) context.diagnostics.note(symbol->loc, "it is declared here");
  return context.error_expr;
}

}  // namespace shale::glsl
