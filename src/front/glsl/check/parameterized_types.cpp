#include "front/glsl/check/parameterized_types.h"

#include <algorithm>
#include <string_view>

#include "base/limits.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

// What an error message asks for, in the order of `Parameterized`.
constexpr std::string_view kTypePatterns[] = {
    "coopmat<number type, scope, rows, columns, use>",
    "coopvecNV<number type, length>",
    "vector<scalar type, length>",
    "tensorARM<scalar type, rank>",
    "tensorLayoutNV<1 to 5 dimensions[, clamp mode]>",
    "tensorViewNV<1 to 5 dimensions[, bool[, permutation...]]>"};
constexpr u32 kMostTensorDimensions = 5;

// Makes one parameterized type. Each method gives None if the parameters do not fit.
class ParameterizedType {
 public:
  ParameterizedType(ExprBuilder& builder, TypeId component, Loc loc)
      : builder_(builder),
        component_(component),
        scalar_(builder.types[component].is(TypeKind::Scalar) ? builder.types[component].scalar
                                                              : Scalar::None),
        loc_(loc) {}

  TypeId make(Parameterized kind, Exprs parameters) {
    for (Expr* parameter : parameters) {
      const bool is_flag = kind == Parameterized::TensorView && values_.size() == 1;
      const bool is_integer = parameter->type == ir::kInt || parameter->type == ir::kUint;
      if (!parameter->is(ExprKind::Constant) ||
          (is_flag ? parameter->type != ir::kBool : !is_integer))
        return TypeId::None;
      // Integers are converted to uint, so that `16` and `16u` give the same type.
      values_.push_back(is_integer && builder_.is_constant(parameter)
                            ? convert(builder_, parameter, ir::kUint)->value
                            : parameter->value);
    }
    switch (kind) {
      case Parameterized::CooperativeMatrix: return cooperative_matrix();
      case Parameterized::CooperativeVector:
        return is_number() ? vector(TypeKind::CooperativeVector) : TypeId::None;
      case Parameterized::LongVector: return vector(TypeKind::LongVector);
      case Parameterized::Tensor: return tensor();
      case Parameterized::TensorLayout: return tensor_layout();
      default: return tensor_view();
    }
  }

 private:
  bool is_number() const { return scalar_ != Scalar::None && scalar_ != Scalar::Bool; }
  u32 default_of(u32 index) const {
    const ir::Value value =
        index < values_.size() ? module_.unspecialized(values_[index]) : ir::Value();
    return value ? static_cast<u32>(module_[value].bits) : 0;
  }
  bool has_tensor_dimensions() const {
    return default_of(0) >= 1 && default_of(0) <= kMostTensorDimensions;
  }

  TypeId cooperative_matrix() {
    if (!is_number() || values_.size() != 4) return TypeId::None;
    module_.vulkan_memory_model = true;
    return module_.types.cooperative_matrix(component_, values_);
  }

  TypeId vector(TypeKind kind) {
    if (scalar_ == Scalar::None || values_.size() != 1) return TypeId::None;
    const bool is_fixed = module_.is_constant(values_[0]);
    const u32 count = is_fixed ? default_of(0) : 0;
    if (is_fixed && (count == 0 || count > limits::kConstituents)) {
      env_.error({loc_, DiagnosticId::Limit}, "the length of a vector must be between 1 and {}",
                 limits::kConstituents);
      return component_;
    }
    if (kind == TypeKind::CooperativeVector) module_.vulkan_memory_model = true;
    return kind == TypeKind::LongVector && count >= 2 && count <= 4
               ? ir::numeric_type(scalar_, count)
               : module_.types.long_vector(kind, scalar_, values_[0], count);
  }

  TypeId tensor() {
    if (scalar_ == Scalar::None || is_microscaling(scalar_) || values_.size() != 1 ||
        !module_.is_constant(values_[0]) || default_of(0) == 0 ||
        default_of(0) > limits::kConstituents)
      return TypeId::None;
    if (is_storage_float(scalar_)) {
      env_.require(with(scalar_ == Scalar::BF16   ? ARM_tensors_bfloat16
                        : scalar_ == Scalar::E4M3 ? ARM_tensors_float_e4m3
                                                  : ARM_tensors_float_e5m2),
                   loc_, "a tensor of this type");
    }
    return module_.types.extension_type(
        Op::TypeTensorARM, {module_.type_name(component_), values_[0]}, ir::holds::kDescriptor);
  }

  TypeId tensor_layout() {
    constexpr u32 kLastClampMode = 4;
    if (values_.size() == 1) values_.push_back(module_.uint32(0));
    if (values_.size() != 2 || !has_tensor_dimensions() || default_of(1) > kLastClampMode)
      return TypeId::None;
    return module_.types.extension_type(Op::TypeTensorLayoutNV, values_,
                                        ir::holds::kCooperativeMatrix);
  }

  TypeId tensor_view() {
    constexpr u32 kFirstIndex = 2;
    const u32 dimensions = default_of(0);
    if (!has_tensor_dimensions() || values_.size() > kFirstIndex + dimensions) return TypeId::None;
    if (values_.size() == 1) values_.push_back(module_.boolean(false));
    u32 seen = 0;
    for (u32 i = 0; i < dimensions; ++i) {
      if (values_.size() == kFirstIndex + i) values_.push_back(module_.uint32(i));
      seen |= 1U << std::min(default_of(kFirstIndex + i), dimensions);
    }
    const bool is_fixed =
        std::ranges::all_of(values_, [&](ir::Value value) { return module_.is_constant(value); });
    if (is_fixed && seen != (1U << dimensions) - 1)
      env_.error(loc_, "the permutation of a view must name each of its dimensions once");
    return module_.types.extension_type(Op::TypeTensorViewNV, values_,
                                        ir::holds::kCooperativeMatrix);
  }

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  ir::Module& module_ = builder_.module;
  TypeId component_;
  Scalar scalar_;
  Loc loc_;
  ir::ValueVector values_;
};

}  // namespace

TypeId parameterized_type(ExprBuilder& builder, Parameterized kind, TypeId component,
                          Exprs parameters, Loc loc) {
  if (component == TypeId::None || std::ranges::any_of(parameters, failed)) return TypeId::None;
  const TypeId type = ParameterizedType(builder, component, loc).make(kind, parameters);
  if (type == TypeId::None)
    builder.env.error(loc, "expected '{}' with constant integers", kTypePatterns[raw(kind)]);
  return type;
}

u32 tensor_rank(const TypeTable& types, TypeId type) {
  const u32 position = types.module.types.is_extension_type(type, Op::TypeTensorARM) ? 1 : 0;
  const ir::Value rank = types.module.unspecialized(types.module.types.parameters(type)[position]);
  return rank ? static_cast<u32>(types.module[rank].bits) : 0;
}

}  // namespace shale::glsl
