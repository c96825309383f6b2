#pragma once

#include "exec/decode/program.h"

// What the executor knows. Each list names what can be run, so that whatever is added to the
// compiler is refused until the executor has learned it.
namespace shale::exec {

// None for arithmetic, which the evaluator decides on, and for what cannot be run.
std::optional<OperationKind> operation_kind_of(const ir::Inst& inst);

// These throw Refusal.
void check_image_operands(const ir::Module& module, const ir::Inst& inst);
void check_execution_mode(spv::ExecutionMode mode);

}  // namespace shale::exec
