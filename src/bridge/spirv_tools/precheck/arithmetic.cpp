// Checks the operand and result types of arithmetic operations.
#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

using enum Op;

class Signature {
 public:
  Signature(State& state, const Type& result, std::span<const u32> in)
      : state_(state), result_(result), in_(in) {}

  bool check(Op op) {
    switch (op) {
      case FNegate:
      case GlslRound:
      case GlslRoundEven:
      case GlslTrunc:
      case GlslFAbs:
      case GlslFSign:
      case GlslFloor:
      case GlslCeil:
      case GlslFract:
      case GlslSqrt:
      case GlslInverseSqrt:
      case GlslNormalize: return floats(1);
      case FAdd:
      case FSub:
      case FMul:
      case FDiv: return result_.is(TypeCooperativeMatrixKHR) ? alike(2) : floats(2);
      case FRem:
      case FMod:
      case GlslFMin:
      case GlslFMax:
      case GlslNMin:
      case GlslNMax:
      case GlslStep:
      case GlslReflect: return floats(2);
      case GlslFClamp:
      case GlslNClamp:
      case GlslFMix:
      case GlslSmoothStep:
      case GlslFma:
      case GlslFaceForward: return floats(3);
      case GlslRadians:
      case GlslDegrees:
      case GlslSin:
      case GlslCos:
      case GlslTan:
      case GlslAsin:
      case GlslAcos:
      case GlslAtan:
      case GlslSinh:
      case GlslCosh:
      case GlslTanh:
      case GlslExp:
      case GlslLog:
      case GlslExp2:
      case GlslLog2: return floats(1) && result_.width <= 32;
      case GlslAtan2:
      case GlslPow: return floats(2) && result_.width <= 32;
      case GlslCross: return floats(2) && result_.size == 3;
      case DPdx:
      case DPdy:
      case Fwidth:
      case DPdxFine:
      case DPdyFine:
      case DPdxCoarse:
      case DPdyCoarse: return floats(1) && result_.width == 32 && state_.is_in(stages::kFragment);
      case SNegate:
      case Not:
      case GlslSAbs:
      case GlslSSign: return integers(1);
      case IAdd:
      case ISub:
      case IMul:
      case SDiv:
      case SRem:
      case SMod:
      case BitwiseAnd:
      case BitwiseOr:
      case BitwiseXor:
      case GlslUMin:
      case GlslSMin:
      case GlslUMax:
      case GlslSMax: return integers(2);
      case GlslUClamp:
      case GlslSClamp: return integers(3);
      case BitCount:
      case GlslFindILsb:
      case GlslFindSMsb:
      case GlslFindUMsb: return integers(1) && result_.width == 32;
      case UDiv:
      case UMod: return alike(2) && result_.is(Number::Unsigned);
      case ShiftLeftLogical:
      case ShiftRightLogical:
      case ShiftRightArithmetic:
        return takes(2) && result_.is_integer() && at(0).is_integer(result_.size, result_.width) &&
               at(1).is_integer() && at(1).size == result_.size;
      case BitReverse: return bit_field(1, 0);
      case BitFieldSExtract:
      case BitFieldUExtract: return bit_field(1, 2);
      case BitFieldInsert: return bit_field(2, 2);
      case LogicalNot: return alike(1) && result_.is(Number::Bool);
      case LogicalEqual:
      case LogicalNotEqual:
      case LogicalOr:
      case LogicalAnd: return alike(2) && result_.is(Number::Bool);
      case Any:
      case All: return takes(1) && result_.is(TypeBool) && at(0).is(Number::Bool) && at(0).size > 1;
      case IsNan:
      case IsInf: return compares(1) && at(0).is(Number::Float);
      case Select:
        return takes(3) && result_.size != 0 && is_result(1) && is_result(2) &&
               at(0).is(Number::Bool) &&
               (at(0).size == result_.size || (at(0).size == 1 && state_.minor >= 4));
      case ConvertFToU:
        return converts() && result_.is(Number::Unsigned) && at(0).is(Number::Float);
      case ConvertFToS: return converts() && result_.is_integer() && at(0).is(Number::Float);
      case ConvertSToF:
      case ConvertUToF: return converts() && result_.is(Number::Float) && at(0).is_integer();
      case UConvert:
      case SConvert:
      case FConvert: return resizes(op);
      case Bitcast:
        return takes(1) && !result_.has(holds::kNoValue) && result_.size * result_.width != 0 &&
               at(0).size * at(0).width == result_.size * result_.width;
      default:
        if (op >= IEqual && op <= SLessThanEqual)
          return compares(2) && at(0).is_integer() && at(1).is_integer(at(0).size, at(0).width);
        if (op >= FOrdEqual && op <= FUnordGreaterThanEqual)
          return compares(2) && at(0).is(Number::Float) && &at(0) == &at(1);
        return !result_.has(holds::kNoValue) && check_mixed(op);
    }
  }

 private:
  // Operations whose operands differ in type or shape from the result.
  bool check_mixed(Op op) {
    switch (op) {
      case Dot: return at(0).size > 1 && measures(2);
      case GlslLength: return measures(1);
      case GlslDistance: return measures(2);
      case GlslRefract:
        return takes(3) && result_.is(Number::Float) && is_result(0) && is_result(1) &&
               at(2).id == result_.element;
      case VectorTimesScalar:
        return takes(2) && result_.is(Number::Float) && result_.size > 1 && is_result(0) &&
               at(1).id == result_.element;
      case MatrixTimesScalar:
        return takes(2) && is_result(0) &&
               (result_.is(TypeMatrix) || result_.is(TypeCooperativeMatrixKHR)) &&
               at(1).id == column(result_).element;
      case MatrixTimesVector:
        return takes(2) && at(0).is(TypeMatrix) && at(0).element == result_.id &&
               at(1).is_float(at(0).count, result_.width);
      case VectorTimesMatrix:
        return takes(2) && at(1).is(TypeMatrix) && at(1).element == at(0).id &&
               result_.is_float(at(1).count, at(0).width);
      case MatrixTimesMatrix:
        return takes(2) && result_.is(TypeMatrix) && at(0).is(TypeMatrix) && at(1).is(TypeMatrix) &&
               at(0).element == result_.element && at(1).count == result_.count &&
               column(at(1)).is_float(at(0).count, result_.width);
      case Transpose:
        return takes(1) && result_.is(TypeMatrix) && at(0).is(TypeMatrix) &&
               column(at(0)).is_float(result_.count, result_.width) &&
               column(result_).size == at(0).count;
      case GlslMatrixInverse:
        return alike(1) && result_.is(TypeMatrix) && column(result_).size == result_.count;
      case IAddCarry:
      case ISubBorrow:
      case UMulExtended:
        return takes(2) && result_.is(TypeStruct) && result_.count == 2 &&
               at(0).is(Number::Unsigned) && &at(0) == &at(1) &&
               std::ranges::count(result_.source->operands, at(0).id) == 2;
      case GlslPackHalf2x16: return takes(1) && result_.is_integer(1, 32) && at(0).is_float(2, 32);
      case GlslUnpackHalf2x16:
        return takes(1) && result_.is_float(2, 32) && at(0).is_integer(1, 32);
      case SDot:
        return takes(3) && result_.is_integer(1, 32) && at(0).is_integer(1, 32) &&
               &at(0) == &at(1) && in_[2] == 0 &&
               state_.has(Capability::DotProductInput4x8BitPacked);
      case FDot2MixAcc32VALVE:
        return takes(3) && result_.is_float(1, 32) && at(0).is_float(2, 16) && &at(0) == &at(1) &&
               is_result(2);
      default: return false;
    }
  }

  bool takes(size_t count) const { return in_.size() == count; }
  const Type& at(size_t index) const {
    need(index < in_.size());
    return state_.value(in_[index]);
  }
  const Type& column(const Type& matrix) const { return state_.type(matrix.element); }
  bool is_result(size_t index) const { return &at(index) == &result_; }

  // Whether there are `count` operands, all of the result's type.
  bool alike(size_t count) const {
    return takes(count) &&
           std::ranges::all_of(in_, [&](u32 id) { return &state_.value(id) == &result_; });
  }
  bool floats(size_t count) const { return result_.is(Number::Float) && alike(count); }
  // Signed and unsigned integers may be mixed.
  bool integers(size_t count) const {
    return takes(count) && result_.is_integer() && std::ranges::all_of(in_, [&](u32 id) {
             return state_.value(id).is_integer(result_.size, result_.width);
           });
  }
  bool compares(size_t count) const {
    return takes(count) && result_.is(Number::Bool) && at(0).size == result_.size;
  }
  bool converts() const {
    return takes(1) && at(0).size == result_.size && !result_.has(holds::kNoValue);
  }
  // Whether `count` float operands of one type give a scalar, as in Dot, Length and Distance.
  bool measures(size_t count) const {
    return takes(count) && at(0).is(Number::Float) && at(0).element == result_.id &&
           &at(0) == &at(count - 1);
  }
  bool bit_field(size_t values, size_t positions) const {
    bool fits = takes(values + positions) && result_.is_integer() && result_.width == 32;
    for (size_t i = 0; fits && i < in_.size(); ++i)
      fits = i < values ? is_result(i) : at(i).is_integer(1, 32);
    return fits;
  }

  // A conversion of width is the only arithmetic allowed on a storage-only 8-bit or 16-bit type.
  bool resizes(Op op) const {
    if (!takes(1)) return false;
    const Type& from = state_.any_operand(in_[0]);
    if (result_.is(TypeCooperativeMatrixKHR))
      return op == FConvert && from.is(TypeCooperativeMatrixKHR) &&
             from.element != result_.element &&
             std::ranges::equal(from.source->operands.subspan(1),
                                result_.source->operands.subspan(1));
    const bool fits =
        op == FConvert ? from.is(Number::Float) && result_.is(Number::Float)
                       : from.is_integer() &&
                             (op == SConvert ? result_.is_integer() : result_.is(Number::Unsigned));
    return fits && from.size == result_.size && from.width != result_.width;
  }

  State& state_;
  const Type& result_;
  std::span<const u32> in_;
};

}  // namespace

bool check_arithmetic(State& state, Op op, const Type& result, std::span<const u32> in) {
  return Signature(state, result, in).check(op);
}

}  // namespace shale::precheck
