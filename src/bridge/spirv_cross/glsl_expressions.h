// Corrects the GLSL that SPIRV-Cross writes for instructions. GlslWriter in glsl.cpp derives from
// this class and corrects the declarations.
#pragma once

#include <map>
#include <spirv_cross/spirv_glsl.hpp>

#include "bridge/spirv_cross/compiling.h"

namespace shale::cross {

class GlslExpressionWriter : public WithTemporaries<spirv_cross::CompilerGLSL> {
 protected:
  GlslExpressionWriter(std::vector<u32> words, const ModuleIndex& module,
                       const GlslOptions& wanted);

  void emit_instruction(const spirv_cross::Instruction& instruction) override;
  void emit_store_statement(u32 pointer, u32 value) override;

  const ModuleIndex& module_;
  const GlslOptions& wanted_;

 private:
  bool is_relaxed(u32 id) const { return has_decoration(id, ::spv::DecorationRelaxedPrecision); }
  void keep_precision(const spirv_cross::Instruction& instruction);
  void take_precision_of_member(const spirv_cross::Instruction& extract);
  void keep_range_of_comparison(u32* operands);
  void widen_lowp_reads();

  void find_loop_index_expressions();
  u32 rewrite_in_place(u32 expression, u32 user);
  bool emit_with_indices_in_place(const spirv_cross::Instruction& instruction);

  bool emit_counter_operation(const spirv_cross::Instruction& instruction);

  bool has_relaxed_values_ = false;
  // By id: the number of operations in an expression of constants and loop counters.
  std::map<u32, u32> index_expression_sizes_;
  // The ids that `rewrite_in_place` gave its copies, by expression and user. They must stay the
  // same when SPIRV-Cross recompiles the module.
  std::map<std::pair<u32, u32>, u32> rewritten_;
};

}  // namespace shale::cross
