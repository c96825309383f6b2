// Checks calls, and chooses among the overloads of a name: the shader's own and the built-in ones.
#include <algorithm>
#include <bit>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "front/common/overloads.h"
#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {
namespace {

using builtins::Overload;
using tree::Passing;
using Chooser = front::OverloadChooser<u32, Rank>;
namespace expr_flag = tree::expr_flag;

Rank rank_for(const TypeTable& types, TypeId argument, TypeId parameter, Passing passing,
              bool is_lenient) {
  if (passing == Passing::Out) return conversion_rank(types, parameter, argument);
  const Rank rank = conversion_rank(types, argument, parameter, is_lenient);
  return passing == Passing::In || rank == kExact ? rank : kNoMatch;
}

Passing passing_of(const Overload& overload, u32 index) {
  return Overload::has(overload.out_mask, index)         ? Passing::Out
         : Overload::has(overload.reference_mask, index) ? Passing::Reference
                                                         : Passing::In;
}

class CallChecker {
 public:
  CallChecker(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
              CurrentFunction& current, Name name, Exprs arguments, SourceRange extent)
      : builder_(builder),
        symbols_(symbols),
        shader_(shader),
        current_(current),
        name_(builder.env.text(name)),
        arguments_(arguments),
        extent_(extent) {
    SpellingCache& info = symbols.cache(name);
    const Symbol* symbol = symbols.find(name);
    if (!std::exchange(info.function_looked_up, true))
      info.built_in_function = find_built_in_function(name_);
    if (info.built_in_function != nullptr) overloads_ = overloads_of(*info.built_in_function);
    for (Function* function = symbol != nullptr ? symbol->functions : nullptr; function != nullptr;
         function = function->next_overload) {
      functions_.push_back(function);
    }
  }

  // Takes an exact match if there is one, and otherwise the best overload by conversion rank. If
  // none is viable, it retries with long vectors, then with the conversions that desktop drivers
  // tolerate, and last tries the built-in functions that have no fixed signature.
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
      if (env_.tolerates_desktop_drivers() && !std::exchange(is_lenient_, true)) return check();
      if (Expr* result = call_generic_built_in()) return result;
    }
    return explain_failure(chooser.viable());
  }

 private:
  // Tries the built-in functions that have no fixed signatures. Gives null if none has this name.
  Expr* call_generic_built_in() {
    if (Expr* result = call_texture_function(builder_, shader_, name_, arguments_, loc_))
      return result;
    if (Expr* result = call_image_function(builder_, name_, arguments_, loc_)) return result;
    if (Expr* result = call_attachment_function(builder_, name_, arguments_, loc_)) return result;
    if (Expr* result =
            call_vendor_texture_function(builder_, symbols_, shader_, name_, arguments_, loc_))
      return result;
    if (Expr* result = call_yuv_function(builder_, symbols_, name_, arguments_, loc_))
      return result;
    if (Expr* result = call_counter_function(builder_, name_, arguments_, loc_)) return result;
    return call_special_function(builder_, current_, name_, arguments_, loc_);
  }

  template <class TypeOf>
  bool is_exact(u32 count, TypeOf parameter) const {
    if (count != arguments_.size()) return false;
    for (u32 i = 0; i < count; ++i) {
      if (parameter(i) != arguments_[i]->type) return false;
    }
    return true;
  }

  // Looks for a long vector among the arguments. A signature for 4-component vectors then stands
  // for vectors of that length.
  bool find_long_vector() {
    constexpr std::string_view kOnCooperativeVectors[] = {"fma", "exp", "log",   "tanh", "atan",
                                                          "min", "max", "clamp", "step"};
    const auto found = std::ranges::find_if(arguments_, [&](const Expr* argument) {
      const Type type = types_.of(argument);
      return type.is(TypeKind::LongVector) ||
             (type.is(TypeKind::CooperativeVector) &&
              std::ranges::count(kOnCooperativeVectors, name_) != 0);
    });
    if (found != arguments_.end()) long_vector_ = (*found)->type;
    return found != arguments_.end();
  }
  TypeId parameter(const Overload& overload, u32 i) const {
    return type_in_call(types_, overload, i, long_vector_);
  }
  bool suits_long_vector(const Overload& overload) const {
    const auto first = static_cast<u32>(std::countr_zero(overload.any_length_mask));
    return first < overload.count && ir::vector_size(overload.parameter(first)) == 4;
  }

  bool is_available(const Overload& overload) const {
    return env_.has(availability_of(overload)) &&
           (long_vector_ == TypeId::None || suits_long_vector(overload));
  }
  Rank rank(const Overload& overload, u32 i) const {
    return rank_for(types_, arguments_[i]->type, parameter(overload, i), passing_of(overload, i),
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
          return if_viable(rank_for(types_, arguments_[i]->type, function->parameters[i]->type,
                                    function->parameters[i]->passing, is_lenient_));
        });
      }
      ++candidate;
    }
    for (const Overload& overload : overloads_) {
      if (overload.count == arguments_.size() && is_available(overload) && !is_redefined(overload))
        chooser.consider(candidate, [&](u32 i) { return if_viable(rank(overload, i)); });
      ++candidate;
    }
    return chooser;
  }

  // Whether the shader has its own function with the signature of this built-in overload.
  bool is_redefined(const Overload& overload) const {
    return std::any_of(functions_.begin(), functions_.end(), [&](const Function* function) {
      return std::ranges::equal(
          function->parameters, std::span(overload.parameters, overload.count), {},
          [](const tree::Variable* parameter) { return raw(parameter->type); });
    });
  }

  Expr* prepare(Expr* argument, TypeId type, Passing passing) {
    if (is_lenient_ && passing == Passing::In) may_convert(builder_, argument, type);
    if (passing == Passing::In)
      return builder_.require_readable(*argument) ? convert(builder_, argument, type)
                                                  : builder_.poison();
    if (passing == Passing::Reference) return argument;
    const bool usable = require_writable(types_, argument) &&
                        (passing == Passing::Out || builder_.require_readable(*argument));
    return usable ? argument : builder_.poison();
  }

  Expr* call_overload(const Overload& overload) {
    ExprVector prepared;
    for (u32 i = 0; i < overload.count; ++i) {
      prepared.push_back(prepare(arguments_[i], parameter(overload, i), passing_of(overload, i)));
      if (failed(prepared[i]) || !types_.require_arithmetic(prepared[i]->type, loc_))
        return builder_.poison();
      if (Overload::has(overload.constant_mask, i) && !prepared[i]->is(ExprKind::Constant)) {
        return builder_.fail(prepared[i]->loc,
                             "this argument of '{}' must be a constant expression", name_);
      }
    }
    return call_built_in(builder_, symbols_, shader_, current_, name_, overload, long_vector_,
                         prepared, loc_);
  }

  Expr* call_function(Function& function) {
    ExprVector prepared;
    for (u32 i = 0; i < arguments_.size(); ++i) {
      const Variable& parameter = function.parameter(i);
      prepared.push_back(prepare(arguments_[i], parameter.type, parameter.passing));
      if (failed(prepared[i]) || (parameter.passing == Passing::Reference &&
                                  !check_reference(parameter, arguments_[i], function)))
        return builder_.poison();
    }
    if (function.instruction != nullptr) return call_instruction(function, prepared);
    current_.note_call(function, loc_);
    Expr* result = builder_.make(ExprKind::Call, function.result, loc_, prepared);
    result->function = &function;
    result->flags |= expr_flag::kInherited;
    result->precision = function.precision;
    if (function.returns_nonuniform) result->ir_flags = ir::flag::kNonUniform;
    return result;
  }

  bool check_reference(const Variable& parameter, Expr* argument, const Function& function) {
    const TypeId element = types_.without_arrays(parameter.type);
    if ((types_[element].is(TypeKind::Image) ||
         module_.types.is_extension_type(element, Op::TypeTensorARM)) &&
        (argument->memory & ~parameter.qualifiers.memory & ~ir::memory::kRestrict) != 0) {
      env_.error(argument->loc, "this argument has a memory qualifier that the parameter lacks");
      env_.diagnostics.note(parameter.loc, "the parameter is here");
      return false;
    }
    if (function.instruction != nullptr && !parameter.qualifiers.has(qualifier::kByReference))
      return true;
    if (root_of(argument->op == Op::CopyObject ? &(*argument)[0] : argument) != nullptr)
      return !failed(address_of(builder_, argument));
    env_.error(argument->loc, "{}",
               argument->op == Op::SampledImage
                   ? "a sampler constructor must stand in the texture function that uses it"
                   : "this argument must be a variable");
    return false;
  }

  Expr* call_instruction(const Function& function, Exprs prepared) {
    const RawInstruction& instruction = *function.instruction;
    ExprVector operands;
    if (instruction.set) operands.push_back(builder_.constant(instruction.set, loc_));
    operands.push_back(builder_.literal(instruction.number));
    for (u32 i = 0; i < prepared.size(); ++i) {
      const Variable& parameter = function.parameter(i);
      Expr* operand = prepared[i];
      if (parameter.qualifiers.has(qualifier::kLiteral)) {
        if (!builder_.is_constant(operand) || !types_.of(operand).is(TypeKind::Scalar))
          return builder_.fail(operand->loc, "a spirv_literal argument must be a constant scalar");
        operand = builder_.literal(static_cast<u32>(module_[operand->value].bits));
      } else if (parameter.qualifiers.has(qualifier::kByReference) ||
                 parameter.passing == Passing::Out || parameter.passing == Passing::InOut) {
        operand = address_of(builder_, operand);
      }
      operands.push_back(operand);
    }
    return builder_.operation(instruction.set ? Op::RawExtended : Op::Raw, function.result, loc_,
                              operands);
  }

  Expr* explain_failure(std::span<const u32> tied) {
    if (functions_.empty() && overloads_.empty()) return undeclared();
    for (const Overload& overload : overloads_) {
      bool fits = tied.empty() && overload.count == arguments_.size();
      for (u32 i = 0; fits && i < overload.count; ++i) fits = rank(overload, i) != kNoMatch;
      if (fits && !env_.require(availability_of(overload), loc_, name_)) return builder_.poison();
    }
    const std::string described = describe_call(types_, name_, arguments_);
    if (!tied.empty()) {
      env_.error({loc_, DiagnosticId::NoMatchingCall, extent_}, "the call '{}' is ambiguous",
                 described);
      note_candidates(tied);
      return builder_.poison();
    }
    env_.error({loc_, DiagnosticId::NoMatchingCall, extent_}, "no overload matches the call '{}'",
               described);
    std::vector<u32> candidates;
    for (u32 i = 0; i < functions_.size() + overloads_.size(); ++i) {
      if (i < functions_.size() || is_usable(overloads_[i - functions_.size()]))
        candidates.push_back(i);
    }
    std::ranges::stable_sort(candidates, std::greater(),
                             [&](u32 candidate) { return similarity_to_call(candidate); });
    note_candidates(candidates);
    return builder_.poison();
  }

  bool is_usable(const Overload& overload) const {
    return overload.count == 0 || !types_[overload.parameter(0)].has(module_.storage_only);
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

  // How closely a candidate resembles the call. The error lists the closest candidates first.
  u32 similarity_to_call(u32 candidate) const {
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
        listed += (listed.empty() ? "" : ", ") + types_.name_of(type);
      env_.diagnostics.note(candidate < functions_.size() ? functions_[candidate]->loc : Loc::None,
                            "candidate: {}({})", name_, listed);
    }
    if (candidates.size() > kMostShown)
      env_.diagnostics.note(Loc::None, "and {} more", candidates.size() - kMostShown);
  }

  Expr* undeclared() {
    if (const Word word = classify(name_, module_.types, env_);
        word.availability != nullptr && !env_.has(*word.availability)) {
      env_.require(*word.availability, loc_, name_);
      return builder_.poison();
    }
    SpellingSuggestion suggestion(name_);
    symbols_.for_each_visible([&](Name other, const Symbol& symbol) {
      if (symbol.kind == Symbol::Kind::Functions || symbol.kind == Symbol::Kind::Type)
        suggestion.offer(env_.text(other));
    });
    suggest_built_in_functions(suggestion);
    suggest_texture_functions(suggestion);
    env_.error({loc_, DiagnosticId::Undeclared}, "there is no function '{}'{}", name_,
               suggestion.hint());
    env_.fix_spelling(loc_, suggestion);
    return builder_.poison();
  }

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  TypeTable& types_ = builder_.types;
  ir::Module& module_ = builder_.module;
  SymbolTable& symbols_;
  ShaderInterface& shader_;
  CurrentFunction& current_;
  std::string_view name_;
  Exprs arguments_;
  SourceRange extent_;
  Loc loc_ = extent_.first;
  SmallVector<Function*> functions_;
  std::span<const Overload> overloads_;
  bool is_lenient_ = false;
  TypeId long_vector_ = TypeId::None;
};

}  // namespace

Expr* function_operand(ExprBuilder& builder, Function& first_overload, Loc loc) {
  Expr* operand = builder.make(ExprKind::FunctionOperand, TypeId::Void, loc, {});
  operand->function = &first_overload;
  operand->flags = expr_flag::kVaries;
  return operand;
}

std::string describe_call(const TypeTable& types, std::string_view name, Exprs arguments) {
  constexpr size_t kMostShown = 16;
  std::string listed;
  for (const Expr* argument : arguments.first(std::min(arguments.size(), kMostShown)))
    listed += (listed.empty() ? "" : ", ") + types.name_of(argument->type);
  return formatted("{}({}{})", name, listed, arguments.size() > kMostShown ? ", ..." : "");
}

Expr* call(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
           CurrentFunction& current, Name name, Exprs arguments, SourceRange extent) {
  const Loc loc = extent.first;
  const Symbol* symbol = symbols.find(name);
  if (std::ranges::any_of(arguments, failed) ||
      (symbol != nullptr && symbol->kind == Symbol::Kind::Invalid))
    return builder.poison();
  if (arguments.size() > limits::kParameters)
    return builder.fail({loc, DiagnosticId::Limit}, "a call can have at most {} arguments",
                        limits::kParameters);
  if (symbol == nullptr || symbol->kind == Symbol::Kind::Functions)
    return CallChecker(builder, symbols, shader, current, name, arguments, extent).check();
  builder.env.error(loc, "'{}' is not a function here", builder.env.text(name));
  if (symbol->loc != Loc::None) builder.env.diagnostics.note(symbol->loc, "it is declared here");
  return builder.poison();
}

}  // namespace shale::glsl
