#include "front/hlsl/parse/supplied_headers.h"

namespace shale::hlsl {
namespace {

// The include guards have DXC's names, so that a project can mix its own copies of some of these
// headers with the supplied ones.
constexpr std::string_view kSpirvNames = R"hlsl(#ifndef _HLSL_VK_SPIRV_H_
#define _HLSL_VK_SPIRV_H_
namespace vk {

enum Scope {
  ScopeCrossDevice, ScopeDevice, ScopeWorkgroup, ScopeSubgroup, ScopeInvocation, ScopeQueueFamily,
  ScopeShaderCallKHR,
  ScopeQueueFamilyKHR = ScopeQueueFamily,
  ScopeMax = 0x7fffffff
};

enum StorageClass { StorageClassWorkgroup = 4 };

enum MemoryAccessMask {
  MemoryAccessMaskNone,
  MemoryAccessVolatileMask = 1 << 0,
  MemoryAccessAlignedMask = 1 << 1,
  MemoryAccessNontemporalMask = 1 << 2,
  MemoryAccessMakePointerAvailableMask = 1 << 3,
  MemoryAccessMakePointerVisibleMask = 1 << 4,
  MemoryAccessNonPrivatePointerMask = 1 << 5,
  MemoryAccessAliasScopeINTELMaskMask = 1 << 16,
  MemoryAccessNoAliasINTELMaskMask = 1 << 17,
  MemoryAccessMakePointerAvailableKHRMask = MemoryAccessMakePointerAvailableMask,
  MemoryAccessMakePointerVisibleKHRMask = MemoryAccessMakePointerVisibleMask,
  MemoryAccessNonPrivatePointerKHRMask = MemoryAccessNonPrivatePointerMask
};

enum CooperativeMatrixUse {
  CooperativeMatrixUseMatrixAKHR, CooperativeMatrixUseMatrixBKHR,
  CooperativeMatrixUseMatrixAccumulatorKHR,
  CooperativeMatrixUseMax = 0x7fffffff
};

enum CooperativeMatrixLayout {
  CooperativeMatrixLayoutRowMajorKHR, CooperativeMatrixLayoutColumnMajorKHR,
  CooperativeMatrixLayoutRowBlockedInterleavedARM = 4202,
  CooperativeMatrixLayoutColumnBlockedInterleavedARM,
  CooperativeMatrixLayoutMax = 0x7fffffff
};

enum CooperativeMatrixOperandsMask {
  CooperativeMatrixOperandsMaskNone,
  CooperativeMatrixOperandsMatrixASignedComponentsKHRMask = 1 << 0,
  CooperativeMatrixOperandsMatrixBSignedComponentsKHRMask = 1 << 1,
  CooperativeMatrixOperandsMatrixCSignedComponentsKHRMask = 1 << 2,
  CooperativeMatrixOperandsMatrixResultSignedComponentsKHRMask = 1 << 3,
  CooperativeMatrixOperandsSaturatingAccumulationKHRMask = 1 << 4
};

template <class T>
using WorkgroupSpirvPointer =
    const SpirvOpaqueType</* OpTypePointer */ 32,
                          Literal<integral_constant<uint, StorageClassWorkgroup> >, T>;

template <class T>
[[vk::ext_instruction(/* OpCopyObject */ 83)]]
WorkgroupSpirvPointer<T> GetGroupSharedAddress([[vk::ext_reference]] T variable);

}
#endif
)hlsl";

constexpr std::string_view kOpcodeSelector = R"hlsl(#ifndef _HLSL_VK_KHR_OPCODE_SELECTOR_H_
#define _HLSL_VK_KHR_OPCODE_SELECTOR_H_
namespace vk {
namespace util {
namespace detail {

enum Opcode {
  CopyObject = 83,
  ConvertFToU = 109, ConvertFToS, ConvertSToF, ConvertUToF, UConvert, SConvert, FConvert,
  Bitcast = 124,
  SNegate = 126, FNegate, IAdd, FAdd, ISub, FSub, IMul, FMul, UDiv, SDiv, FDiv
};

template <uint opcode, class Result, class T>
[[vk::ext_instruction(opcode)]] Result apply(T operand);
template <uint opcode, class T>
[[vk::ext_instruction(opcode)]] T combine(T left, T right);

template <class T>
struct Number {
  static const bool isFloat = T(0.5f) != T(0);
  static const bool isSigned = T(-1) < T(0);
};

}

// The operands are scalars, vectors or cooperative matrices of Component.
template <class Component>
struct ArithmeticSelector {
  static const bool isFloat = detail::Number<Component>::isFloat;
  static const bool isSigned = detail::Number<Component>::isSigned;

  template <class T> static T Negate(T a) {
    return detail::apply<isFloat ? detail::FNegate : detail::SNegate, T>(a);
  }
  template <class T> static T Add(T a, T b) {
    return detail::combine<isFloat ? detail::FAdd : detail::IAdd>(a, b);
  }
  template <class T> static T Sub(T a, T b) {
    return detail::combine<isFloat ? detail::FSub : detail::ISub>(a, b);
  }
  template <class T> static T Mul(T a, T b) {
    return detail::combine<isFloat ? detail::FMul : detail::IMul>(a, b);
  }
  template <class T> static T Div(T a, T b) {
    return detail::combine<isFloat ? detail::FDiv : isSigned ? detail::SDiv : detail::UDiv>(a, b);
  }
};

// A conversion is one instruction. So, as in DXC, Target decides whether an integer is sign-extended.
template <class Source, class Target>
struct ConversionSelector {
  using From = detail::Number<Source>;
  using To = detail::Number<Target>;
  static const uint opcode =
      From::isFloat != To::isFloat
          ? (To::isFloat ? (From::isSigned ? detail::ConvertSToF : detail::ConvertUToF)
                         : (To::isSigned ? detail::ConvertFToS : detail::ConvertFToU))
      : sizeof(Source) != sizeof(Target)
          ? (To::isFloat ? detail::FConvert : To::isSigned ? detail::SConvert : detail::UConvert)
      : From::isSigned != To::isSigned ? detail::Bitcast : detail::CopyObject;

  template <class Result, class T> static Result Convert(T a) {
    return detail::apply<opcode, Result>(a);
  }
};

}
}
#endif
)hlsl";

constexpr std::string_view kCooperativeMatrix = R"hlsl(#ifndef _HLSL_VK_KHR_COOPERATIVE_MATRIX_H_
#define _HLSL_VK_KHR_COOPERATIVE_MATRIX_H_
#if __SPIRV_MINOR_VERSION__ < 6
#pragma shale cooperative_matrices
#endif
#include <vk/opcode_selector.h>
#include <vk/spirv.h>

// This has no body, because the compiler recognizes it by its name.
template <class Matrix> uint __builtin_spv_CooperativeMatrixLengthKHR();

namespace vk {
namespace khr {
namespace detail {

static const uint makeAvailable =
    MemoryAccessNonPrivatePointerMask | MemoryAccessMakePointerAvailableMask;
static const uint makeVisible =
    MemoryAccessNonPrivatePointerMask | MemoryAccessMakePointerVisibleMask;

template <class Matrix, class T>
[[vk::ext_instruction(/* OpCooperativeMatrixLoadKHR */ 4457)]]
Matrix load([[vk::ext_reference]] T first, uint layout, uint stride,
            [[vk::ext_literal]] uint access);
template <class Matrix, class T>
[[vk::ext_instruction(4457)]]
Matrix load([[vk::ext_reference]] T first, uint layout, uint stride,
            [[vk::ext_literal]] uint access, uint scope);
template <class Matrix, class Pointer>
[[vk::ext_instruction(4457)]]
Matrix loadThrough(Pointer first, uint layout, uint stride, [[vk::ext_literal]] uint access,
                   uint scope);

template <class T, class Matrix>
[[vk::ext_instruction(/* OpCooperativeMatrixStoreKHR */ 4458)]]
void store([[vk::ext_reference]] T first, Matrix value, uint layout, uint stride,
           [[vk::ext_literal]] uint access);
template <class T, class Matrix>
[[vk::ext_instruction(4458)]]
void store([[vk::ext_reference]] T first, Matrix value, uint layout, uint stride,
           [[vk::ext_literal]] uint access, uint scope);
template <class Pointer, class Matrix>
[[vk::ext_instruction(4458)]]
void storeThrough(Pointer first, Matrix value, uint layout, uint stride,
                  [[vk::ext_literal]] uint access, uint scope);

template <class A, class B, class C>
[[vk::ext_instruction(/* OpCooperativeMatrixMulAddKHR */ 4459)]]
C multiplyAdd(A a, B b, C c, [[vk::ext_literal]] uint operands);

template <class Matrix, class T>
[[vk::ext_instruction(/* OpMatrixTimesScalar */ 143)]] Matrix scale(Matrix value, T factor);
template <class Matrix, class T>
[[vk::ext_instruction(/* OpCompositeConstruct */ 80)]] Matrix fill(T value);

template <class T>
using LocalPointer =
    SpirvOpaqueType</* OpTypePointer */ 32, Literal<integral_constant<uint, /* Function */ 7> >, T>;
template <class T, class Matrix>
[[vk::ext_instruction(/* OpAccessChain */ 65)]]
LocalPointer<T> component([[vk::ext_reference]] Matrix whole, uint index);
template <class T>
[[vk::ext_instruction(/* OpLoad */ 61)]] T read(LocalPointer<T> pointer);
template <class T>
[[vk::ext_instruction(/* OpStore */ 62)]] void write(LocalPointer<T> pointer, T value);

}

template <class ComponentType, Scope scope, uint rows, uint columns, CooperativeMatrixUse use>
struct CooperativeMatrix {
  using SpirvMatrixType =
      SpirvOpaqueType</* OpTypeCooperativeMatrixKHR */ 4456, ComponentType,
                      integral_constant<uint, scope>, integral_constant<uint, rows>,
                      integral_constant<uint, columns>, integral_constant<uint, use> >;
  using Arithmetic = util::ArithmeticSelector<ComponentType>;
  static const bool hasSignedIntegerComponentType =
      ComponentType(-1) < ComponentType(0) && ComponentType(0.5f) == ComponentType(0);
  // The four operand bits from MatrixASigned to MatrixResultSigned.
  static const uint signOperands = hasSignedIntegerComponentType ? 0xF : 0;

  [[vk::ext_extension("SPV_KHR_cooperative_matrix")]]
  [[vk::ext_capability(/* CooperativeMatrixKHR */ 6022)]]
  [[vk::ext_capability(/* VulkanMemoryModel */ 5345)]]
  SpirvMatrixType _matrix;

  static CooperativeMatrix wrap(SpirvMatrixType value) {
    CooperativeMatrix wrapped;
    wrapped._matrix = value;
    return wrapped;
  }

  static CooperativeMatrix Splat(ComponentType value) {
    return wrap(detail::fill<SpirvMatrixType>(value));
  }

  static uint GetLength() { return __builtin_spv_CooperativeMatrixLengthKHR<SpirvMatrixType>(); }

  // These work on a local copy, since the object may be in any storage class.
  ComponentType Get(uint index) {
    SpirvMatrixType copy = _matrix;
    return detail::read<ComponentType>(detail::component<ComponentType>(copy, index));
  }
  void Set(ComponentType value, uint index) {
    SpirvMatrixType copy = _matrix;
    detail::write<ComponentType>(detail::component<ComponentType>(copy, index), value);
    _matrix = copy;
  }

  template <class Target>
  CooperativeMatrix<Target, scope, rows, columns, use> cast() {
    using Result = CooperativeMatrix<Target, scope, rows, columns, use>;
    return Result::wrap(util::ConversionSelector<ComponentType, Target>::template Convert<
                        typename Result::SpirvMatrixType>(_matrix));
  }

  CooperativeMatrix negate() { return wrap(Arithmetic::Negate(_matrix)); }
#define SHALE_BY_COMPONENT(symbol, name)                     \
  CooperativeMatrix operator symbol(CooperativeMatrix right) { \
    return wrap(Arithmetic::name(_matrix, right._matrix));     \
  }
  SHALE_BY_COMPONENT(+, Add)
  SHALE_BY_COMPONENT(-, Sub)
  SHALE_BY_COMPONENT(*, Mul)
  SHALE_BY_COMPONENT(/, Div)
#undef SHALE_BY_COMPONENT
  CooperativeMatrix operator*(ComponentType factor) { return wrap(detail::scale(_matrix, factor)); }

// Declares a load or a store twice: with and without a first template argument of memory operands.
#define SHALE_WITH_ACCESS(declaration, body)                          \
  template <uint access, CooperativeMatrixLayout layout, class Type> \
  declaration { body; }                                              \
  template <CooperativeMatrixLayout layout, class Type>              \
  declaration { const uint access = MemoryAccessMaskNone; body; }

  SHALE_WITH_ACCESS(
      static CooperativeMatrix Load(WorkgroupSpirvPointer<Type> data, uint stride),
      return wrap(detail::loadThrough<SpirvMatrixType>(
          data, layout, stride, access | detail::makeVisible, ScopeWorkgroup)))
  SHALE_WITH_ACCESS(
      static CooperativeMatrix Load(StructuredBuffer<Type> data, uint index, uint stride),
      return wrap(detail::load<SpirvMatrixType>(data[index], layout, stride, access)))
  SHALE_WITH_ACCESS(
      static CooperativeMatrix Load(RWStructuredBuffer<Type> data, uint index, uint stride),
      return wrap(detail::load<SpirvMatrixType>(data[index], layout, stride, access)))
  SHALE_WITH_ACCESS(
      static CooperativeMatrix CoherentLoad(globallycoherent RWStructuredBuffer<Type> data,
                                            uint index, uint stride),
      return wrap(detail::load<SpirvMatrixType>(data[index], layout, stride,
                                                access | detail::makeVisible, ScopeQueueFamily)))
  SHALE_WITH_ACCESS(
      void Store(WorkgroupSpirvPointer<Type> data, uint stride),
      detail::storeThrough(data, _matrix, layout, stride, access | detail::makeAvailable,
                           ScopeWorkgroup))
  SHALE_WITH_ACCESS(
      void Store(RWStructuredBuffer<Type> data, uint index, uint stride),
      detail::store(data[index], _matrix, layout, stride, access))
  SHALE_WITH_ACCESS(
      void CoherentStore(globallycoherent RWStructuredBuffer<Type> data, uint index, uint stride),
      detail::store(data[index], _matrix, layout, stride, access | detail::makeAvailable,
                    ScopeQueueFamily))
#undef SHALE_WITH_ACCESS
};

template <class T, Scope scope, uint rows, uint columns>
using CooperativeMatrixA =
    CooperativeMatrix<T, scope, rows, columns, CooperativeMatrixUseMatrixAKHR>;
template <class T, Scope scope, uint rows, uint columns>
using CooperativeMatrixB =
    CooperativeMatrix<T, scope, rows, columns, CooperativeMatrixUseMatrixBKHR>;
template <class T, Scope scope, uint rows, uint columns>
using CooperativeMatrixAccumulator =
    CooperativeMatrix<T, scope, rows, columns, CooperativeMatrixUseMatrixAccumulatorKHR>;

#define SHALE_MULTIPLY_ADD(name, operands)                                                     \
  template <class T, Scope scope, uint rows, uint columns, uint inner>                         \
  CooperativeMatrixAccumulator<T, scope, rows, columns> name(                                  \
      CooperativeMatrixA<T, scope, rows, inner> a, CooperativeMatrixB<T, scope, inner, columns> b, \
      CooperativeMatrixAccumulator<T, scope, rows, columns> c) {                               \
    return c.wrap(detail::multiplyAdd(a._matrix, b._matrix, c._matrix, c.signOperands | operands)); \
  }
SHALE_MULTIPLY_ADD(cooperativeMatrixMultiplyAdd, CooperativeMatrixOperandsMaskNone)
SHALE_MULTIPLY_ADD(cooperativeMatrixSaturatingMultiplyAdd,
                   CooperativeMatrixOperandsSaturatingAccumulationKHRMask)
#undef SHALE_MULTIPLY_ADD

}
}
#endif
)hlsl";

}  // namespace

std::optional<std::string_view> supplied_header_text(std::string_view name) {
  if (name == "vk/spirv.h") return kSpirvNames;
  if (name == "vk/opcode_selector.h") return kOpcodeSelector;
  if (name == "vk/khr/cooperative_matrix.h") return kCooperativeMatrix;
  return std::nullopt;
}

}  // namespace shale::hlsl
