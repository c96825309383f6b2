#pragma once

#include <optional>

#include "exec/decode/program.h"

// What the executor supports. Each list names what can be run, so that a feature that is added to
// the compiler is refused until the executor has it too.
namespace shale::exec {

// Returns nothing for plain arithmetic, which is the evaluator's to accept, and for an instruction
// that cannot be run.
std::optional<OperationKind> operation_kind_of(const ir::Inst& inst);

// These throw Refusal for what is not supported.
void check_image_operands(const ir::Module& module, const ir::Inst& inst);
void check_execution_mode(spv::ExecutionMode mode);

}  // namespace shale::exec
