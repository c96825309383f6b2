// Checks the attributes of an entry function, such as [numthreads], and turns them into execution
// modes.
#pragma once

#include "front/hlsl/interface/find_entries.h"
#include "front/hlsl/interface/signature.h"

namespace shale::hlsl {

// Some modes follow from the system values in the signatures, as DepthReplacing does from SV_Depth.
void add_execution_modes(Lowering& lowering, const Entry& entry, const Signature& inputs,
                         const Signature& outputs, ir::EntryPoint& made);

}  // namespace shale::hlsl
