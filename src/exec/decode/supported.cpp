#include "exec/decode/supported.h"

#include <algorithm>

#include "base/text.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

struct FamilyRange {
  Op first, last;
  Family family;
};

// The ranges are in SPIR-V's own order, and have no room for later additions.
constexpr FamilyRange kFamilies[] = {
    {Op::AtomicLoad, Op::AtomicCompareExchange, Family::Atomic},
    {Op::AtomicIIncrement, Op::AtomicXor, Family::Atomic},
    {Op::AtomicFMinEXT, Op::AtomicFMaxEXT, Family::Atomic},
    {Op::AtomicFAddEXT, Op::AtomicFAddEXT, Family::Atomic},
    {Op::ImageTexelPointer, Op::ImageTexelPointer, Family::Image},
    {Op::ImageSampleImplicitLod, Op::ImageWrite, Family::Image},
    {Op::ImageQuerySizeLod, Op::ImageQuerySamples, Family::Image},
    {Op::ImageSparseSampleImplicitLod, Op::ImageSparseDrefGather, Family::Image},
    {Op::ImageSparseRead, Op::ImageSparseRead, Family::Image},
    {Op::DPdx, Op::FwidthCoarse, Family::Derivative},
    {Op::GlslInterpolateAtCentroid, Op::GlslInterpolateAtOffset, Family::Derivative},
    {Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap, Family::Subgroup},
    {Op::SubgroupBallotKHR, Op::SubgroupFirstInvocationKHR, Family::Subgroup},
    {Op::SubgroupAllKHR, Op::SubgroupReadInvocationKHR, Family::Subgroup},
    {Op::GroupNonUniformQuadAllKHR, Op::GroupNonUniformQuadAnyKHR, Family::Subgroup},
    {Op::CooperativeMatrixLoadKHR, Op::CooperativeMatrixMulAddKHR, Family::Matrix},
    {Op::VectorExtractDynamic, Op::VectorInsertDynamic, Family::Component},
    {Op::ArrayLength, Op::ArrayLength, Family::Memory},
    {Op::Unreachable, Op::Unreachable, Family::Control},
    {Op::ControlBarrier, Op::ControlBarrier, Family::Control},
    {Op::DemoteToHelperInvocation, Op::IsHelperInvocationEXT, Family::Control}};

}  // namespace

std::optional<Family> family_of(const ir::Inst& inst) {
  if (inst.op == Op::FConvert && inst.has(ir::flag::kSaturate | ir::flag::kDecorated))
    return Family::Conversion;
  for (const auto& [first, last, family] : kFamilies) {
    if (inst.op >= first && inst.op <= last) return family;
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
  // The executor either follows these, or runs in a way that satisfies them anyway.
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
  const std::string name = enumerant_text(spv::OperandKind::ExecutionMode, raw(mode));
  if (std::ranges::none_of(kKnown, [&](std::string_view known) { return name.starts_with(known); }))
    throw Refusal{formatted("the execution mode {} cannot be run", name)};
}

}  // namespace shale::exec
