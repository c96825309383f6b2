#include "front/lower/lower.h"

#include "analysis/precise.h"
#include "front/lower/function_lowerer.h"
#include "ir/fold.h"

namespace shale::lower {

namespace {

// Tables and array sizes are full of these, and each is one instruction.
ir::Value fold_directly(ir::Module& module, tree::Expr& expr) {
  const auto is_whole = [&](ir::TypeId id) {
    const ir::Type type = module.types[id];
    return type.is(ir::TypeKind::Scalar) && is_integer(type.scalar) &&
           !type.has(module.storage_only);
  };
  if (expr.count == 0 || expr.count > 2 || !is_whole(expr.type) || !is_whole(expr[0].type))
    return {};
  const Op op = expr.is(tree::ExprKind::Operation)             ? expr.op
                : !expr.is(tree::ExprKind::Convert)            ? Op::Nop
                : is_signed(module.types[expr[0].type].scalar) ? Op::SConvert
                                                               : Op::UConvert;
  const ir::Value operands[] = {expr[0].value, expr[expr.count - 1].value};
  return ir::has_role(op, ir::role::kOnNumbers)
             ? ir::fold_constants(module, op, expr.type, std::span(operands, expr.count),
                                  ir::Folding::Expression)
             : ir::Value();
}

}  // namespace

u32 ProgramState::index_of(tree::Function& function) {
  if (function.index == tree::Function::kNotLowered) {
    function.index = size32(module.functions);
    module.functions.emplace_back();
    functions.push_back(&function);
  }
  return function.index;
}

void lower_program(ir::Module& module, List<tree::Function*> entries, tree::Stmt* prologue,
                   const Options& options) {
  ProgramState program(module, options);
  for (tree::Function* entry : entries) program.index_of(*entry);
  for (size_t i = 0; i < program.functions.size(); ++i) {
    tree::Function& function = *program.functions[i];
    ir::Function& out = module.functions[function.index];
    out.name = function.name;
    out.result = function.result;
    out.control = function.control;
    out.must_inline = function.must_inline ||
                      std::ranges::any_of(function.parameters, [](const tree::Variable* parameter) {
                        return parameter->passing == tree::Passing::Reference;
                      });
    out.insts.reserve(64);
    FunctionLowerer(program, out, ir::Builder::Mode::AsWritten)
        .lower_function(function, i == 0 ? prologue : nullptr);
  }
  if (program.has_precise || options.all_precise || options.has_precise)
    analysis::spread_precise(module, options.all_precise);
  if (!program.qualified_images.empty())
    ir::qualify_resources(module, std::move(program.qualified_images));
}

struct ConstantEvaluator::State {
  explicit State(ir::Module& module) : program(module, {}) {}

  ProgramState program;
  ir::Function scratch;  // takes what turns out not to be constant
  FunctionLowerer lowerer{program, scratch, ir::Builder::Mode::ConstantExpression};
};

ConstantEvaluator::ConstantEvaluator(ir::Module& module)
    : state_(std::make_unique<State>(module)) {}
ConstantEvaluator::~ConstantEvaluator() = default;

ir::Value ConstantEvaluator::evaluate(tree::Expr& expr) {
  if (const ir::Value folded = fold_directly(state_->program.module, expr)) return folded;
  const ir::Value value = state_->lowerer.value_of(expr);
  state_->scratch.insts.clear();
  return state_->program.module.is_constant_or_specialized(value) ? value : ir::Value();
}

}  // namespace shale::lower
