#include "driver/back_end.h"

#include "opt/passes.h"
#include "opt/pipeline.h"
#include "spirv/disassembler.h"

namespace shale::driver {
namespace {

void prefer_numbers_to_nan(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    for (ir::Inst& inst : function.insts) {
      if (inst.op == Op::GlslFMin) inst.op = Op::GlslNMin;
      if (inst.op == Op::GlslFMax) inst.op = Op::GlslNMax;
      if (inst.op == Op::GlslFClamp) inst.op = Op::GlslNClamp;
    }
  }
}

}  // namespace

void run_back_end(const std::shared_ptr<Unit>& unit, const Options& options,
                  spv::SourceLanguage language, u32 language_version, Result& result) {
  ir::Module& module = *unit->module;
  if (options.nan_clamp) prefer_numbers_to_nan(module);
  opt::PassObserver observer;
  if (options.observe_ir)
    observer = [&](std::string_view pass) { options.observe_ir(pass, module); };
  if (observer) observer("lower");
  if (options.product == Product::Ir) {
    options.optimize ? opt::run_pipeline(module, true, observer)
                     : opt::inline_calls(module, opt::Inlining::Required);
    result.unit = unit;
    return;
  }
  opt::run_pipeline(module, options.optimize, observer);
  result.words = spirv::write_module(
      module, {keeps_names(options), options.debug_info ? &unit->sources : nullptr, language,
               language_version});
  if (options.product == Product::Assembly) result.text = spirv::disassemble(result.words);
}

void report_too_large(Diagnostics& diagnostics, Loc loc) {
  diagnostics.fatal(loc, "a function grows past {} instructions here",
                    limits::kFunctionInstructions);
}

}  // namespace shale::driver
