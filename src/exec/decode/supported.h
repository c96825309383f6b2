#pragma once

#include <optional>

#include "exec/decode/program.h"

// What the executor supports. The checks use allow-lists, so a feature that is added to the
// compiler is refused until the executor implements it too.
namespace shale::exec {

// Returns nothing for an instruction that cannot be run, and for plain arithmetic, where the
// evaluator decides what is supported.
std::optional<OperationKind> operation_kind_of(const ir::Inst& inst);

// These throw Refusal for what is not supported.
void check_image_operands(const ir::Module& module, const ir::Inst& inst);
void check_execution_mode(spv::ExecutionMode mode);

}  // namespace shale::exec
