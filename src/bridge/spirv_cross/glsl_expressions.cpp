#include "bridge/spirv_cross/glsl_expressions.h"

#include <cmath>

namespace shale::cross {

using namespace spirv_cross;

GlslExpressionWriter::GlslExpressionWriter(std::vector<u32> words, const ModuleIndex& module,
                                           const GlslOptions& wanted)
    : WithTemporaries(std::move(words), module), module_(module), wanted_(wanted) {
  has_relaxed_values_ = std::ranges::any_of(module.instructions(), [](const auto& inst) {
    return (inst.op == Op::Decorate || inst.op == Op::MemberDecorate) &&
           inst[inst.op == Op::Decorate ? 1 : 2] == raw(spv::Decoration::RelaxedPrecision);
  });
  if (wanted.es && wanted.target == Target::OwnGlsl) widen_lowp_reads();
  if (wanted.es && wanted.version == 100) find_loop_index_expressions();
}

void GlslExpressionWriter::emit_instruction(const Instruction& instruction) {
  if (has_relaxed_values_ && backend.requires_relaxed_precision_analysis)
    keep_precision(instruction);
  if (!emit_with_indices_in_place(instruction) && !emit_counter_operation(instruction))
    CompilerGLSL::emit_instruction(instruction);
}

// An array whose length is a specialization constant cannot be assigned as a whole.
void GlslExpressionWriter::emit_store_statement(u32 pointer, u32 value) {
  const SPIRType& type = expression_type(value);
  if (wanted_.target != Target::VulkanGlsl || type.array.empty() || type.array_size_literal.back())
    return CompilerGLSL::emit_store_statement(pointer, value);
  flush_variable_declaration(pointer);
  const std::string index = formatted("_{}_i", pointer);
  statement(formatted("for (int {0} = 0; {0} < int({1}); {0}++) {2}[{0}] = {3}[{0}];", index,
                      to_expression(type.array.back()), to_expression(pointer),
                      to_enclosed_expression(value)));
  register_write(pointer);
}

// In SPIR-V an operation has its own precision, but in GLSL it takes the precision of its operands.
// Where the two differ, SPIRV-Cross copies the operands to variables of the right precision, but
// only for some operations. This does the same for the rest.
void GlslExpressionWriter::keep_precision(const Instruction& instruction) {
  u32* operands = stream_mutable(instruction);
  const auto decided_by = [&](u32 first, u32 count) {
    if (is_relaxed(operands[1])) return;  // more precision than was asked for does no harm
    for (u32 i = first; i < first + count; ++i) {
      if (expression_type(operands[i]).width != 32) return;
    }
    analyze_precision_requirements(operands[0], operands[1], operands + first, count);
  };
  switch (instruction.op) {
    case ::spv::OpTranspose:
    case ::spv::OpNot:
    case ::spv::OpBitcast:
    case ::spv::OpBitReverse:
    case ::spv::OpBitCount:
    case ::spv::OpBitFieldSExtract:
    case ::spv::OpBitFieldUExtract:
    case ::spv::OpShiftLeftLogical:
    case ::spv::OpShiftRightLogical:
    case ::spv::OpShiftRightArithmetic: return decided_by(2, 1);
    case ::spv::OpDot:
    case ::spv::OpBitwiseAnd:
    case ::spv::OpBitwiseOr:
    case ::spv::OpBitwiseXor:
    case ::spv::OpBitFieldInsert: return decided_by(2, 2);
    case ::spv::OpSelect: return decided_by(3, 2);
    case ::spv::OpCompositeExtract: return take_precision_of_member(instruction);
    default: break;
  }
  if (instruction.op >= ::spv::OpIEqual && instruction.op <= ::spv::OpFUnordGreaterThanEqual)
    keep_range_of_comparison(operands + 2);
  // A subgroup operation takes its precision from its data operand.
  const bool is_subgroup_operation = instruction.op >= ::spv::OpGroupNonUniformBroadcast &&
                                     instruction.op <= ::spv::OpGroupNonUniformQuadSwap;
  if (is_subgroup_operation && instruction.length > 3) {
    const bool has_group_operation = instruction.op == ::spv::OpGroupNonUniformBallotBitCount ||
                                     (instruction.op >= ::spv::OpGroupNonUniformIAdd &&
                                      instruction.op <= ::spv::OpGroupNonUniformLogicalXor);
    decided_by(has_group_operation ? 4 : 3, 1);
  }
}

void GlslExpressionWriter::take_precision_of_member(const Instruction& extract) {
  const u32* operands = stream(extract);
  const SPIRType* type = &expression_type(operands[2]);
  for (u32 i = 3; i < extract.length; ++i) {
    const bool is_struct = type->basetype == SPIRType::Struct && type->array.empty();
    if (is_struct &&
        has_member_decoration(type->self, operands[i], ::spv::DecorationRelaxedPrecision))
      set_decoration(operands[1], ::spv::DecorationRelaxedPrecision);
    type = &get_type(is_struct ? type->member_types[operands[i]] : type->parent_type);
  }
}

// A comparison has no precision in SPIR-V. If it has a constant outside the range of mediump, its
// other operand must be made highp.
void GlslExpressionWriter::keep_range_of_comparison(u32* operands) {
  for (u32 side = 0; side < 2; ++side) {
    const SPIRConstant* constant = maybe_get<SPIRConstant>(operands[side]);
    u32& other = operands[1 - side];
    if (constant == nullptr || !is_relaxed(other)) continue;
    const SPIRType& type = get_type(constant->constant_type);
    for (u32 i = 0; i < type.vecsize; ++i) {
      const bool is_float = type.basetype == SPIRType::Float;
      const double size = std::abs(is_float ? double{constant->scalar_f32(0, i)}
                                   : type.basetype == SPIRType::Int
                                       ? static_cast<double>(constant->scalar_i32(0, i))
                                       : static_cast<double>(constant->scalar(0, i)));
      const double largest = type.basetype == SPIRType::Int ? 32767 : is_float ? 65504 : 65535;
      if (size <= largest && (size == 0 || size >= 0x1p-14)) continue;
      other =
          consume_temporary_in_precision_context(expression_type_id(other), other, Options::Highp);
      break;
    }
  }
}

// SPIR-V does not distinguish lowp from mediump, but the input's own declarations do. A value that
// may be lowp is copied to a mediump variable. Otherwise everything computed from it would be lowp
// too.
void GlslExpressionWriter::widen_lowp_reads() {
  const bool declares_lowp = wanted_.declarations.find("lowp") != std::string::npos;
  for (const spirv::Instruction& inst : module_.instructions()) {
    const bool samples = inst.opcode >= ::spv::OpImageSampleImplicitLod &&
                         inst.opcode <= ::spv::OpImageRead;  // samplers are lowp by default
    if (samples) forced_temporaries.insert(inst.result);
    if (!declares_lowp || inst.op != Op::Load) continue;
    const SPIRType& type = get_type(inst.type);
    const spv::StorageClass storage = module_.storage_of(inst[0]);
    if (is_relaxed(inst.result) && type.array.empty() && !type_is_opaque_value(type) &&
        storage != spv::StorageClass::Function && storage != spv::StorageClass::Private)
      forced_temporaries.insert(inst.result);
  }
}

// WebGL 1 requires an index to be an expression of constants and loop counters, and rejects a
// variable that holds such an expression. SPIRV-Cross would put an expression that is used twice
// into a variable. This finds such expressions, so that they can be written out again at each use
// as an index.
void GlslExpressionWriter::find_loop_index_expressions() {
  constexpr u32 kLargestExpression = 64;
  ir.for_each_typed_id<SPIRBlock>([&](u32, const SPIRBlock& block) {
    // A counted loop has one phi, with one entry for each of its two edges.
    if (block.merge == SPIRBlock::MergeLoop && block.phi_variables.size() == 2)
      index_expression_sizes_[block.phi_variables[0].function_variable] = 0;
  });
  for (const spirv::Instruction& inst : module_.instructions()) {
    const bool is_arithmetic =
        inst.op == Op::ExtInst ||
        (inst.opcode >= ::spv::OpConvertFToU && inst.opcode <= ::spv::OpFMod) ||
        (inst.opcode >= ::spv::OpLogicalEqual && inst.opcode <= ::spv::OpFUnordGreaterThanEqual);
    if (!is_arithmetic) continue;
    u32 size = 1;
    for (const u32 operand : inst.operands.subspan(inst.op == Op::ExtInst ? 2 : 0)) {
      if (maybe_get<SPIRConstant>(operand) != nullptr) continue;
      const auto part = index_expression_sizes_.find(operand);
      const bool needs_highp_copy = is_relaxed(operand) && !is_relaxed(inst.result) &&
                                    get_type(inst.type).basetype == SPIRType::Float;
      size += part == index_expression_sizes_.end() || needs_highp_copy ? kLargestExpression
                                                                        : part->second;
    }
    if (size < kLargestExpression) index_expression_sizes_[inst.result] = size;
  }
}

// Returns a copy of the expression that only `user` reads, so that it never becomes a variable.
u32 GlslExpressionWriter::rewrite_in_place(u32 expression, u32 user) {
  const auto size = index_expression_sizes_.find(expression);
  if (size == index_expression_sizes_.end() || size->second == 0) return expression;
  u32& id = rewritten_[{expression, user}];
  if (id == 0) id = ir.increase_bound_by(1);
  const spirv::Instruction& original = module_[expression];
  EmbeddedInstruction copy;
  copy.op = static_cast<u16>(original.opcode);
  copy.ops = {original.type, id};
  for (size_t i = 0; i < original.operands.size(); ++i)
    copy.ops.push_back(original.op == Op::ExtInst && i < 2 ? original[i]
                                                           : rewrite_in_place(original[i], user));
  copy.length = static_cast<u32>(copy.ops.size());
  CompilerGLSL::emit_instruction(copy);
  suppressed_usage_tracking.insert(id);
  return id;
}

bool GlslExpressionWriter::emit_with_indices_in_place(const Instruction& instruction) {
  const bool is_insertion = instruction.op == ::spv::OpVectorInsertDynamic;
  if (index_expression_sizes_.empty() ||
      (instruction.op != ::spv::OpAccessChain && instruction.op != ::spv::OpVectorExtractDynamic &&
       !is_insertion))
    return false;
  const u32* operands = stream(instruction);
  EmbeddedInstruction copy;
  copy.op = instruction.op;
  copy.length = instruction.length;
  for (u32 i = 0; i < instruction.length; ++i)
    copy.ops.push_back(i < (is_insertion ? 4 : 3) ? operands[i]
                                                  : rewrite_in_place(operands[i], operands[1]));
  CompilerGLSL::emit_instruction(copy);
  return true;
}

bool GlslExpressionWriter::emit_counter_operation(const Instruction& instruction) {
  constexpr std::pair<::spv::Op, const char*> kCounterFunctions[] = {
      {::spv::OpAtomicLoad, ""},
      {::spv::OpAtomicIIncrement, "Increment"},
      {::spv::OpAtomicIDecrement, "Decrement"},
      {::spv::OpAtomicIAdd, "Add"},
      {::spv::OpAtomicISub, "Subtract"},
      {::spv::OpAtomicUMin, "Min"},
      {::spv::OpAtomicUMax, "Max"},
      {::spv::OpAtomicAnd, "And"},
      {::spv::OpAtomicOr, "Or"},
      {::spv::OpAtomicXor, "Xor"},
      {::spv::OpAtomicExchange, "Exchange"},
      {::spv::OpAtomicCompareExchange, "CompSwap"}};
  const auto* found = std::ranges::find(kCounterFunctions, instruction.op, [](const auto& row) {
    return static_cast<u32>(row.first);
  });
  const u32* operands = stream(instruction);
  if (found == std::end(kCounterFunctions) ||
      expression_type(operands[2]).storage != ::spv::StorageClassAtomicCounter)
    return false;
  constexpr u32 kWordsWithoutData = 5;
  const bool has_data = instruction.length > kWordsWithoutData;
  if (has_data && options.version < 460)
    require_extension_internal("GL_ARB_shader_atomic_counter_ops");
  std::string call =
      formatted("atomicCounter{}{}({}", found->second,
                has_data && options.version < 460 ? "ARB" : "", to_expression(operands[2]));
  if (found->first == ::spv::OpAtomicCompareExchange) call += ", " + to_expression(operands[7]);
  if (has_data)
    call += ", " + to_expression(operands[found->first == ::spv::OpAtomicCompareExchange ? 6 : 5]);
  // GLSL's decrement returns the new value, but SPIR-V's returns the old value.
  emit_op(operands[0], operands[1],
          call + (found->first == ::spv::OpAtomicIDecrement ? ") + 1u" : ")"), false);
  return true;
}

}  // namespace shale::cross
