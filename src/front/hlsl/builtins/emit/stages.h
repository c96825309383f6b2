#pragma once

#include <string_view>

#include "front/hlsl/builtins/emitter.h"
#include "source/diagnostic_ids.h"

// The IR for the intrinsics that belong to one stage, for ray tracing, and for inline SPIR-V. A
// list in parentheses gives a node's operands, and "the data" is its NodeData.
namespace shale::hlsl::emit {

// Loads the built-in input whose spv::BuiltIn is the row's `detail`.
Lowerer system_value;
// (condition). The data is the Op that discards.
Lowerer discard_if;

// (x, y, z, payload). The data is a bool: true if the payload is the address of a groupshared
// variable that serves as the task payload, and false if it is a value to be copied there.
Lowerer dispatch_mesh;
// A barrier on the workgroup and its shared memory.
Lowerer wait_for_group;
// (stream, vertex) appends a vertex, and (stream) ends the strip.
Lowerer write_to_stream;

// The first operand of these two is the payload, and their result is its value after the call.
Lowerer trace_ray, call_shader;
Lowerer report_hit;
// (query, acceleration structure, flags, mask, ray)
Lowerer trace_ray_inline;
// (handle of a query)
Lowerer pointer_to_ray_query;

// The data for declaring the ray queries of one variable.
struct RayQueries {
  std::string_view name;
  ir::TypeId storage_type = ir::TypeId::None;  // one query, or an array of them
  bool is_static = false;
};
// Declares the queries, and gives a value of the variable's type that holds their handles.
Lowerer new_ray_queries;

// The data is the ir::ExecutionMode.
Lowerer execution_mode;
// The data is the Op, Raw or RawExtended, and the operands are that instruction's.
Lowerer raw_instruction;
// The data is the ir::TypeId of the matrix.
Lowerer cooperative_matrix_length;

// The data of a node that reports an error if it is lowered.
struct DeferredError {
  DiagnosticId id;
  std::string_view message;
};
Lowerer deferred_error;

}  // namespace shale::hlsl::emit
