#include "exec/decode/supported.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/text.h"
#include "job/numbers.h"
#include "ops/enumerant_name.h"

namespace shale::exec {
namespace {

struct KindRange {
  Op first, last;
  OperationKind kind;
};

// The ranges follow SPIR-V's numbering. They contain no unassigned opcodes, so a future instruction
// cannot fall into one.
constexpr KindRange kKindRanges[] = {
    {Op::AtomicLoad, Op::AtomicCompareExchange, OperationKind::Atomic},
    {Op::AtomicIIncrement, Op::AtomicXor, OperationKind::Atomic},
    {Op::AtomicFMinEXT, Op::AtomicFMaxEXT, OperationKind::Atomic},
    {Op::AtomicFAddEXT, Op::AtomicFAddEXT, OperationKind::Atomic},
    {Op::ImageTexelPointer, Op::ImageTexelPointer, OperationKind::Image},
    {Op::ImageSampleImplicitLod, Op::ImageWrite, OperationKind::Image},
    {Op::ImageQuerySizeLod, Op::ImageQuerySamples, OperationKind::Image},
    {Op::ImageSparseSampleImplicitLod, Op::ImageSparseDrefGather, OperationKind::Image},
    {Op::ImageSparseRead, Op::ImageSparseRead, OperationKind::Image},
    {Op::DPdx, Op::FwidthCoarse, OperationKind::Derivative},
    {Op::GlslInterpolateAtCentroid, Op::GlslInterpolateAtOffset, OperationKind::Interpolation},
    {Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap, OperationKind::Subgroup},
    {Op::SubgroupBallotKHR, Op::SubgroupFirstInvocationKHR, OperationKind::Subgroup},
    {Op::SubgroupAllKHR, Op::SubgroupReadInvocationKHR, OperationKind::Subgroup},
    {Op::GroupNonUniformQuadAllKHR, Op::GroupNonUniformQuadAnyKHR, OperationKind::Subgroup},
    {Op::CooperativeMatrixLoadKHR, Op::CooperativeMatrixMulAddKHR, OperationKind::Matrix},
    {Op::VectorExtractDynamic, Op::VectorInsertDynamic, OperationKind::DynamicComponent},
    {Op::ArrayLength, Op::ArrayLength, OperationKind::Memory},
    {Op::Unreachable, Op::Unreachable, OperationKind::Control},
    {Op::ControlBarrier, Op::ControlBarrier, OperationKind::Control},
    {Op::DemoteToHelperInvocation, Op::IsHelperInvocationEXT, OperationKind::Control}};

}  // namespace

std::optional<OperationKind> operation_kind_of(const ir::Inst& inst) {
  if (inst.op == Op::FConvert && inst.has(ir::flag::kSaturate | ir::flag::kDecorated))
    return OperationKind::Conversion;
  for (const auto& [first, last, kind] : kKindRanges) {
    if (inst.op >= first && inst.op <= last) return kind;
  }
  return std::nullopt;
}

void check_image_operands(const ir::Module& module, const ir::Inst& inst) {
  using enum spv::ImageOperands;
  const auto given = std::ranges::find_if(inst.operands(), &ir::Value::is_literal);
  if (given == inst.operands().end()) return;
  const u32 mask = module.number_of(*given);
  const std::string_view name = grammar_of(inst.op).name();
  if (mask >= raw(Offsets) * 2)
    throw Refusal{formatted("Op{} cannot be run with the image operands {:#x}", name, mask)};
  if (name.ends_with("Gather") && (mask & (raw(Bias) | raw(Lod))) != 0)
    throw Refusal{"a gather with a bias or a level cannot be run"};
}

void check_execution_mode(spv::ExecutionMode mode) {
  // Prefixes of the names of the modes that the executor implements, or trivially satisfies.
  constexpr std::string_view kKnown[] = {"LocalSize",
                                         "Origin",
                                         "PixelCenterInteger",
                                         "DerivativeGroup",
                                         "Depth",
                                         "StencilRef",
                                         "EarlyFragmentTests",
                                         "EarlyAndLateFragmentTests",
                                         "PostDepthCoverage",
                                         "Xfb",
                                         "PixelInterlock",
                                         "SampleInterlock",
                                         "ShadingRateInterlock",
                                         "DenormPreserve",
                                         "SignedZeroInfNanPreserve",
                                         "RoundingModeRTE",
                                         "FPFastMathDefault",
                                         "SubgroupUniformControlFlow",
                                         "MaximallyReconverges",
                                         "QuadDerivatives",
                                         "RequireFullQuads"};
  const std::string name = enumerant_name(spv::OperandKind::ExecutionMode, raw(mode));
  if (std::ranges::none_of(kKnown, [&](std::string_view known) { return name.starts_with(known); }))
    throw Refusal{formatted("the execution mode {} cannot be run", name)};
}

}  // namespace shale::exec
