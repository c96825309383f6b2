#pragma once

#include <array>
#include <initializer_list>

#include "ops/ops.h"

// Classifies operations with one table lookup, because passes ask this of every instruction.
namespace shale::ir {

namespace role {
// Markers open a construct, divide it into regions, or end it.
constexpr u16 kOpens = 1 << 0, kDivides = 1 << 1, kEnds = 1 << 2, kParam = 1 << 3;
constexpr u16 kJumps = 1 << 4, kKills = 1 << 5, kReturns = 1 << 6, kUnreachable = 1 << 7;
constexpr u16 kNop = 1 << 8;
constexpr u16 kAccess = 1 << 9;  // it uses a pointer, its first operand, without letting it escape
constexpr u16 kPureArithmetic = 1 << 10;  // it is pure, and no operand is a pointer
constexpr u16 kCommutes = 1 << 11;
// It takes derivatives. A derivative may reuse an identical earlier one that all lanes executed. No
// other convergent operation may.
constexpr u16 kDerivatives = 1 << 12;
// Each component of the result depends only on the same component of each vector operand, and an
// undefined component does no harm to the others.
constexpr u16 kComponentwise = 1 << 13;
constexpr u16 kMarker = kOpens | kDivides | kEnds;
constexpr u16 kTerminator = kJumps | kKills | kReturns | kUnreachable;
}  // namespace role

inline constexpr std::array<u16, kOpCount> kRoles = [] {
  using enum Op;
  using namespace role;
  std::array<u16, kOpCount> roles{};
  const auto give = [&](u16 role, std::initializer_list<Op> ops) {
    for (const Op op : ops) roles[raw(op)] |= role;
  };
  const auto give_range = [&](u16 role, Op first, Op last) {
    for (u32 op = raw(first); op <= raw(last); ++op) roles[op] |= role;
  };
  give(kOpens, {Block, If, Loop, Switch});
  give(kDivides, {Else, Continuing, Case});
  give(kEnds, {End});
  give(kParam, {Param});
  give(kJumps, {Exit, Continue, Repeat, Fallthrough});
  give(kKills, {Kill, TerminateInvocation, IgnoreIntersectionKHR, TerminateRayKHR, EmitMeshTasksEXT,
                AbortKHR});
  give(kReturns, {Return, ReturnValue});
  give(kUnreachable, {Unreachable});
  give(kNop, {Nop});
  give(kAccess, {AccessChain, Load, Store});
  give(kPureArithmetic,
       {VectorExtractDynamic, VectorInsertDynamic, VectorShuffle, CompositeExtract, GlslFma});
  give_range(kPureArithmetic, ConvertFToU, QuantizeToF16);
  give_range(kPureArithmetic, SNegate, LogicalNot);
  give_range(kPureArithmetic, IEqual, BitCount);
  give_range(kPureArithmetic, GlslRound, GlslMatrixInverse);
  give_range(kPureArithmetic, GlslFMin, GlslSmoothStep);
  give(kCommutes, {IAdd,
                   IMul,
                   FAdd,
                   FMul,
                   Dot,
                   BitwiseAnd,
                   BitwiseOr,
                   BitwiseXor,
                   LogicalAnd,
                   LogicalOr,
                   LogicalEqual,
                   LogicalNotEqual,
                   IEqual,
                   INotEqual,
                   FOrdEqual,
                   FOrdNotEqual,
                   FUnordNotEqual,
                   GlslSMin,
                   GlslSMax,
                   GlslUMin,
                   GlslUMax});
  give_range(kDerivatives, DPdx, FwidthCoarse);
  give(kDerivatives, {ImageQueryLod, ImageSampleImplicitLod, ImageSampleDrefImplicitLod,
                      ImageSampleProjImplicitLod, ImageSampleProjDrefImplicitLod,
                      ImageSparseSampleImplicitLod, ImageSparseSampleDrefImplicitLod});
  give(kComponentwise,
       {FAdd,      FSub,       FMul,        FDiv,        FNegate,   VectorTimesScalar,
        IAdd,      ISub,       IMul,        BitwiseAnd,  BitwiseOr, BitwiseXor,
        Select,    FConvert,   ConvertSToF, ConvertUToF, GlslFAbs,  GlslFloor,
        GlslFract, GlslSqrt,   GlslPow,     GlslFMin,    GlslFMax,  GlslNMin,
        GlslNMax,  GlslFClamp, GlslFMix,    GlslFma});
  return roles;
}();

constexpr bool has_role(Op op, u16 any_of) { return (kRoles[raw(op)] & any_of) != 0; }

constexpr bool opens_construct(Op op) { return has_role(op, role::kOpens); }
constexpr bool divides_construct(Op op) { return has_role(op, role::kDivides); }
constexpr bool is_marker(Op op) { return has_role(op, role::kMarker); }
constexpr bool is_jump(Op op) { return has_role(op, role::kJumps); }
// Terminators that end the invocation.
constexpr bool is_kill(Op op) { return has_role(op, role::kKills); }
constexpr bool is_return(Op op) { return has_role(op, role::kReturns); }
constexpr bool is_terminator(Op op) { return has_role(op, role::kTerminator); }
constexpr bool is_commutative(Op op) { return has_role(op, role::kCommutes); }
constexpr bool takes_derivatives(Op op) { return has_role(op, role::kDerivatives); }

}  // namespace shale::ir
