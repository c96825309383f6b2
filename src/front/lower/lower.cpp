#include "front/lower/lower.h"

#include "analysis/precise.h"
#include "front/lower/function_lowerer.h"
#include "front/lower/kept_methods.h"
#include "ir/fold.h"

namespace shale::lower {

namespace {

// A fast path for operations and conversions on integer scalars, which are common in tables and
// array sizes. Returns no value for any other expression.
ir::Value fold_directly(ir::Module& module, const tree::Expr& expr) {
  const auto is_plain_integer = [&](ir::TypeId id) {
    const ir::Type type = module.types[id];
    return type.is(ir::TypeKind::Scalar) && is_integer(type.scalar) &&
           !type.has(module.storage_only);
  };
  if (expr.count == 0 || expr.count > 2 || !is_plain_integer(expr.type) ||
      !is_plain_integer(expr[0].type))
    return {};
  const Op op = expr.is(tree::ExprKind::Operation)             ? expr.op
                : !expr.is(tree::ExprKind::Convert)            ? Op::Nop
                : is_signed(module.types[expr[0].type].scalar) ? Op::SConvert
                                                               : Op::UConvert;
  const ir::Value operands[] = {expr[0].value, expr[expr.count - 1].value};
  return ir::has_role(op, ir::role::kPureArithmetic)
             ? ir::fold_constants(module, op, expr.type, std::span(operands, expr.count),
                                  ir::Folding::Expression)
             : ir::Value();
}

}  // namespace

u32 ProgramState::index_of(const tree::Function& function) {
  const u64 key = key_of(&function);
  if (const u32* known = result.indices_.find(key)) return *known;
  module.functions.emplace_back();
  functions.push_back(&function);
  return result.indices_[key] = size32(module.functions) - 1;
}

Storage ProgramState::storage_of(const tree::Variable& global) {
  Storage& storage = result.storage_[key_of(&global)];
  if (!storage.variable)
    storage = host != nullptr ? host->storage_of(global) : Storage{global.value, global.member};
  return storage;
}

Result lower_program(ir::Module& module, List<const tree::Function*> entries,
                     const tree::Stmt* prologue, const Options& options, Host* host) {
  ProgramState program(module, options, host);
  for (const tree::Function* entry : entries) program.index_of(*entry);
  std::vector<bool> is_plain_method;  // it must be inlined only because of its object
  // The list grows as calls are lowered.
  for (size_t i = 0; i < program.functions.size(); ++i) {
    const tree::Function& function = *program.functions[i];
    ir::Function& out = module.functions[program.index_of(function)];
    out.name = function.name;
    out.result = function.result;
    out.control = function.control;
    const bool is_always_inlined =
        function.must_inline ||
        (options.by_reference != nullptr && options.by_reference->has_argument_of(function));
    const auto references =
        std::ranges::count_if(function.parameters, [&](const tree::Variable* parameter) {
          return program.passing_of(*parameter) == tree::Passing::Reference;
        });
    out.must_inline = is_always_inlined || references != 0;
    if (options.keeps_methods)
      is_plain_method.push_back(!is_always_inlined && references == 1 &&
                                function.parameters[0]->name == "this");
    out.insts.reserve(64);
    FunctionLowerer(program, out, ir::Builder::Mode::AsWritten)
        .lower_function(function, i == 0 ? prologue : nullptr);
  }
  if (options.keeps_methods) keep_methods_of_locals(module, is_plain_method);
  if (program.has_precise || options.all_precise || options.has_precise)
    analysis::spread_precise(module, options.all_precise);
  if (!program.qualified_images.empty())
    ir::qualify_resources(module, std::move(program.qualified_images));
  return std::move(program.result);
}

struct ConstantEvaluator::State {
  State(ir::Module& module, Host* host) : program(module, {}, host) {}

  ProgramState program;
  ir::Function scratch;  // receives the instructions of an expression that does not fold
  FunctionLowerer lowerer{program, scratch, ir::Builder::Mode::ConstantExpression};
};

ConstantEvaluator::ConstantEvaluator(ir::Module& module, Host* host)
    : state_(std::make_unique<State>(module, host)) {}
ConstantEvaluator::~ConstantEvaluator() = default;

ir::Value ConstantEvaluator::evaluate(const tree::Expr& expr) {
  if (const ir::Value folded = fold_directly(state_->program.module, expr)) return folded;
  const ir::Value value = state_->lowerer.value_of(expr);
  state_->scratch.insts.clear();
  return state_->program.module.is_constant_or_specialized(value) ? value : ir::Value();
}

}  // namespace shale::lower
