#include "front/lower/lower.h"

#include "front/lower/function_lowerer.h"
#include "front/lower/precise.h"

namespace shale::lower {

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
    out.insts.reserve(32);
    FunctionLowerer(program, out, ir::Builder::Mode::AsWritten)
        .lower_function(function, i == 0 ? prologue : nullptr);
  }
  if (program.has_precise || options.all_precise || options.has_precise)
    spread_precise(module, options.all_precise);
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
  const ir::Value value = state_->lowerer.value_of(expr);
  state_->scratch.insts.clear();
  return state_->program.module.is_constant_or_specialized(value) ? value : ir::Value();
}

}  // namespace shale::lower
