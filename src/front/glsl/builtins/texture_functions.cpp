// Checks calls of the texture functions. Instead of a signature, each name has a set of features
// (texture_names.h), and the sampler's type decides which parameters each feature adds. So
// `textureLodOffset` on a sampler2D takes a vec2, a float for kLod, and an ivec2 for kOffset.
#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/builtins/texture_names.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

using namespace texture;
using spv::Dim;
using spv::ImageOperands;

class TextureCall {
 public:
  TextureCall(ExprBuilder& builder, ShaderInterface& shader, const Row& row, Exprs arguments,
              Loc loc)
      : builder_(builder),
        shader_(shader),
        row_(row),
        loc_(loc),
        arguments_(arguments),
        has_shared_arguments_(!has(kSparse) && share_if_order_matters(builder, arguments_)),
        call_(builder, row.name, arguments_, loc) {}

  Expr* check() {
    if (!read_sampler() || !fits_name() || !fits_shape()) return call_.refuse();
    if (!combined_ && !(shape_.dim == Dim::Buffer && has(kFetch))) {
      env_.require(with(EXT_samplerless_texture_functions), loc_,
                   "a texture function with no sampler");
    }
    Expr* result = has(kSize | kLevels | kSamples | kQueryLod) ? query()
                   : read_arguments()                          ? sample()
                                                               : builder_.poison();
    if (row_.widens_comparison && !failed(result))
      result = construct(builder_, floats(4),
                         {splat(builder_, result, floats(3)),
                          builder_.constant(module_.number(ir::kFloat, 1), loc_)},
                         loc_);
    return has_shared_arguments_ ? after_evaluating(builder_, arguments_, result) : result;
  }

 private:
  bool has(u32 features) const { return (row_.features & features) != 0; }
  static TypeId floats(u32 count) { return ir::numeric_type(Scalar::F32, count); }
  static TypeId ints(u32 count) { return ir::numeric_type(Scalar::I32, count); }
  bool has_levels() const {
    return shape_.dim != Dim::Rect && shape_.dim != Dim::Buffer && !shape_.multisampled;
  }
  bool compares() const { return shape_.depth; }
  bool is_cube_array() const { return shape_.dim == Dim::Cube && shape_.arrayed; }
  bool has_derivatives() const {
    return env_.in(stages::kFrag) || shader_.stage().in.has(Key::DerivativeGroup);
  }

  // With GL_AMD_texture_gather_bias_lod a gather chooses a mip level, as other lookups do.
  bool gathers_by_level() const {
    return has(kGather) && !row_.gather_mode && env_.has(AMD_texture_gather_bias_lod);
  }

  bool read_sampler() {
    if (arguments_.empty()) return false;
    const Type type = types_.of(arguments_[0]);
    combined_ = type.is(TypeKind::SampledImage);
    image_ = combined_ ? type.element : arguments_[0]->type;
    if (!types_[image_].is(TypeKind::Image)) return false;
    shape_ = types_[image_].image();
    if (shape_.was_rectangle) {
      shape_.dim = Dim::Rect;
      arguments_[0] = builder_.shared(arguments_[0]);
    }
    return !shape_.storage && (combined_ || has(kFetch | kSize | kLevels | kSamples));
  }

  bool fits_name() const {
    if (shape_.external && (has(~u32{kProj | kSize | kFetch}) ||
                            (shape_.yuv ? row_.shape.has_value()
                                        : !env_.has(row_.shape ? OES_EGL_image_external
                                                               : OES_EGL_image_external_essl3))))
      return false;
    if (!row_.shape) return true;
    return shape_.dim == row_.shape->dim && shape_.arrayed == row_.shape->arrayed &&
           (has(kSize) || shape_.depth == row_.shape->depth) && !shape_.multisampled &&
           (types_[image_].element == ir::kFloat || env_.has(EXT_gpu_shader4));
  }

  bool fits_shape() const {
    if (has(kSize)) return true;
    if (has(kSamples)) return shape_.multisampled;
    if (has(kLod | kLevels | kQueryLod | kClamp) && !has_levels()) return false;
    if (has(kLevels | kQueryLod)) return true;
    const bool is_filtered = shape_.dim != Dim::Buffer && !shape_.multisampled;
    if (has(kOffset | kOffsets | kProj) && (shape_.dim == Dim::Cube || !is_filtered)) return false;
    if (has(kSparse) && coordinate_count(shape_) == 1) return false;
    if (has(kFetch)) return !compares() && shape_.dim != Dim::Cube;
    if (row_.gather_mode) return shape_.dim == Dim::Dim2D && is_filtered && !compares();
    if (has(kGather) && has(kLod) && compares()) return false;
    if (has(kGather)) return is_filtered && shape_.dim != Dim::Dim1D && shape_.dim != Dim::Dim3D;
    return is_filtered && !(has(kProj) && shape_.arrayed) &&
           !(has(kGrad) && compares() && is_cube_array());
  }

  Expr* image() {
    return combined_ ? builder_.operation(Op::Image, image_, loc_, {arguments_[0]}) : arguments_[0];
  }

  Expr* first_level() { return builder_.constant(module_.int32(0), loc_); }

  // Turns a lookup in a rectangle texture into one in a 2D texture. The rectangle's coordinates
  // count texels, so they are divided by its size; and it has only level 0.
  void adapt_to_2d() {
    if (has(kFetch)) {
      lod_ = first_level();
      return;
    }
    Expr* size = builder_.operation(Op::ImageQuerySizeLod, ints(2), loc_, {image(), first_level()});
    const u32 count = types_.of(coordinate_).count;
    ExprVector divisors{size};
    while (divisors.size() + 1 < count) divisors.push_back(builder_.uint_constant(1));
    Expr* divisor = construct(builder_, floats(count), divisors, loc_);
    divisor->precision = Precision::High;
    coordinate_ = binary(builder_, pp::TokenKind::Slash, coordinate_, divisor, loc_);
    if (!has(kGrad | kGather)) lod_ = builder_.constant(module_.zero(ir::kFloat), loc_);
  }

  Expr* query() {
    Expr* argument = has(kQueryLod)               ? call_.take(floats(coordinate_count(shape_)))
                     : has(kSize) && has_levels() ? call_.take(ir::kInt)
                                                  : nullptr;
    if (!call_.finish()) return builder_.poison();
    if (has(kQueryLod)) note_derivative(env_, shader_, loc_);
    if (shape_.was_rectangle) argument = first_level();
    Expr* result =
        has(kQueryLod)
            ? builder_.operation(Op::ImageQueryLod, floats(2), loc_, {arguments_[0], argument})
        : !has(kSize)
            ? builder_.operation(has(kLevels) ? Op::ImageQueryLevels : Op::ImageQuerySamples,
                                 ir::kInt, loc_, {image()})
        : argument != nullptr
            ? builder_.operation(Op::ImageQuerySizeLod, ints(size_count(shape_)), loc_,
                                 {image(), argument})
            : builder_.operation(Op::ImageQuerySize, ints(size_count(shape_)), loc_, {image()});
    result->precision = Precision::High;
    return result;
  }

  TypeId coordinate_type() const {
    const u32 count = coordinate_count(shape_) + (shape_.arrayed ? 1 : 0);
    if (has(kFetch)) return ints(count);
    if (has(kProj))
      return floats(compares() || (arguments_.size() > 1 && types_.of(arguments_[1]).count == 4)
                        ? 4
                        : count + 1);
    return floats(compares() && !has(kGather) && !is_cube_array() ? std::max(count + 1, 3U)
                                                                  : count);
  }

  TypeId texel_type() const {
    return compares() && !has(kGather)
               ? ir::kFloat
               : module_.types.with_scalar(floats(4), types_[types_[image_].element].scalar);
  }

  bool read_arguments() {
    const u32 dimensions = coordinate_count(shape_);
    coordinate_ = call_.take(coordinate_type());
    if (compares() && (has(kGather) || is_cube_array())) reference_ = call_.take(ir::kFloat);
    if (has(kLod)) lod_ = call_.take(ir::kFloat);
    if (has(kFetch) && has_levels()) lod_ = call_.take(ir::kInt);
    if (has(kFetch) && shape_.multisampled) sample_ = call_.take(ir::kInt);
    for (Expr*& gradient : gradients_)
      gradient = has(kGrad) ? call_.take(floats(dimensions)) : nullptr;
    if (has(kOffset | kOffsets))
      offset_ = call_.take(has(kOffset) ? ints(dimensions) : module_.array_type(ints(2), 4));
    if (has(kClamp)) clamp_ = call_.take(ir::kFloat);
    if (has(kSparse)) texel_ = call_.take_output(texel_type());
    if (has(kGather) && !compares()) component_ = call_.take_optional(ir::kInt);
    if (!has(kLod | kGrad | kFetch) && has_levels() &&
        (has(kGather) ? gathers_by_level() && !compares() && env_.in(stages::kFrag)
                      : env_.in(kDerivativeStages)))
      bias_ = call_.take_optional(ir::kFloat);
    if (!call_.finish()) return false;

    const u32 errors = env_.diagnostics.error_count();
    if (bias_ != nullptr) note_derivative(env_, shader_, loc_);
    const bool is_layered_shadow = compares() && shape_.arrayed && shape_.dim != Dim::Dim1D;
    if ((has(kLod) && compares() && shape_.dim == Dim::Cube) ||
        (is_layered_shadow && (has(kLod) || bias_ != nullptr))) {
      env_.require(with(EXT_texture_shadow_lod), loc_, "a level or bias with this shadow sampler");
    }
    if (is_layered_shadow && row_.features == kOffset && env_.is_opengl())
      env_.require(since(0, kNever, EXT_texture_shadow_lod), loc_,
                   "an offset with this shadow sampler");
    if (has(kGather) && (component_ != nullptr || compares() || shape_.dim == Dim::Rect) &&
        env_.is_opengl())
      env_.require_or_warn(since(400, 310, ARB_gpu_shader5), loc_, "this form of gather",
                           "enable the extension");
    if (component_ != nullptr &&
        static_cast<u64>(
            builder_.integer_value(component_, "the component to gather").value_or(0)) > 3) {
      env_.error(component_->loc, "the component to gather must be 0, 1, 2 or 3");
    }
    if (offset_ != nullptr) check_offset();
    return env_.diagnostics.error_count() == errors;
  }

  void check_offset() {
    constexpr i64 kLeast = -8, kMost = 7;
    if (!offset_->is(ExprKind::Constant)) {
      if (has(kOffsets))
        return env_.error(offset_->loc, "the offsets must be a constant expression");
      env_.require(has(kGather) ? kAnyOffsets : with(EXT_texture_offset_non_const), offset_->loc,
                   "an offset that is not a constant expression");
    } else if (!has(kGather) && builder_.is_constant(offset_)) {
      const ir::Global& offset = module_[offset_->value];
      for (const ir::Value part :
           offset.count == 0 ? std::span<const ir::Value>(&offset_->value, 1) : offset.operands()) {
        const i64 texels = module_.integer_of(part);
        if (texels < kLeast || texels > kMost)
          return env_.error(offset_->loc, "a texel offset must be between {} and {}", kLeast,
                            kMost);
      }
    }
  }

  // GLSL packs the depth reference and the projection's divisor into the coordinate. SPIR-V takes
  // the reference as a separate operand, and wants the divisor right after the last dimension.
  void split_coordinate() {
    const u32 count = types_.of(coordinate_).count, dimensions = coordinate_count(shape_);
    if (compares() && reference_ == nullptr) {
      coordinate_ = builder_.shared(coordinate_);
      reference_ = components(builder_, coordinate_, {has(kProj) ? 2 : count - 1});
    }
    if (!has(kProj) || count == dimensions + 1) return;
    coordinate_ = dimensions == 1 ? components(builder_, coordinate_, {0, 3})
                                  : components(builder_, coordinate_, {0, 1, 3});
  }

  void request(spv::Capability capability) { module_.capabilities.push_back(raw(capability)); }

  Op choose_operation(bool explicit_level) const {
    const bool sparse = has(kSparse);
    if (has(kFetch)) return sparse ? Op::ImageSparseFetch : Op::ImageFetch;
    if (row_.gather_mode) return Op::ImageGatherQCOM;
    if (has(kGather) && compares()) return sparse ? Op::ImageSparseDrefGather : Op::ImageDrefGather;
    if (has(kGather)) return sparse ? Op::ImageSparseGather : Op::ImageGather;
    // SPIR-V numbers its eight sampling operations consecutively by these three bits.
    const u32 variant = (explicit_level ? 1 : 0) + (compares() ? 2 : 0) + (has(kProj) ? 4 : 0);
    return static_cast<Op>(
        raw(sparse ? Op::ImageSparseSampleImplicitLod : Op::ImageSampleImplicitLod) + variant);
  }

  Expr* sample() {
    if (shape_.was_rectangle) adapt_to_2d();
    split_coordinate();
    if (!has(kLod | kGrad | kFetch | kGather) && !has_derivatives())
      lod_ = builder_.constant(module_.zero(ir::kFloat), loc_);
    ExprVector operands{has(kFetch) ? image() : arguments_[0], coordinate_};
    if (compares()) operands.push_back(reference_);
    if (has(kGather) && !compares())
      operands.push_back(component_ != nullptr ? component_
                                               : builder_.constant(module_.int32(0), loc_));

    if (row_.gather_mode)
      operands.push_back(builder_.constant(module_.int32(raw(*row_.gather_mode)), loc_));
    const ImageOperands offset_kind = has(kOffsets) ? ImageOperands::ConstOffsets
                                      : offset_ != nullptr && offset_->is(ExprKind::Constant)
                                          ? ImageOperands::ConstOffset
                                          : ImageOperands::Offset;
    const std::pair<ImageOperands, Expr*> optional[] = {{ImageOperands::Bias, bias_},
                                                        {ImageOperands::Lod, lod_},
                                                        {ImageOperands::Grad, gradients_[0]},
                                                        {ImageOperands::Grad, gradients_[1]},
                                                        {offset_kind, offset_},
                                                        {ImageOperands::Sample, sample_},
                                                        {ImageOperands::MinLod, clamp_}};
    u32 mask = 0;
    for (const auto& [bit, operand] : optional) mask |= operand != nullptr ? raw(bit) : 0;
    if (mask != 0) operands.push_back(builder_.literal(mask));
    for (const auto& [bit, operand] : optional) {
      if (operand != nullptr) operands.push_back(operand);
    }
    Op op = choose_operation(lod_ != nullptr || has(kGrad));
    if (row_.gather_mode)
      request(*row_.gather_mode == GatherMode::Row ? spv::Capability::ImageGatherLinearQCOM
                                                   : spv::Capability::ImageGatherExtendedModesQCOM);
    if (gathers_by_level()) request(spv::Capability::ImageGatherBiasLodAMD);
    if (gathers_by_level() && lod_ == nullptr && has_derivatives()) {
      // This gather takes derivatives, so it must not move into other control flow. The optimizer
      // may move an ordinary gather, but not a raw instruction.
      ExprVector numbered{builder_.literal(traits(op).number)};
      numbered.append(operands);
      operands = numbered;
      op = Op::Raw;
      if (offset_ != nullptr && offset_kind != ImageOperands::ConstOffset)
        request(spv::Capability::ImageGatherExtended);
    }
    if (has(kSparse)) return sparse_operation(builder_, op, texel_, operands, loc_);
    Expr* result = builder_.operation(op, texel_type(), loc_, operands);
    result->precision = arguments_[0]->precision;
    return result;
  }

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  TypeTable& types_ = builder_.types;
  ir::Module& module_ = builder_.module;
  ShaderInterface& shader_;
  const Row& row_;
  Loc loc_;
  ExprVector arguments_;
  bool has_shared_arguments_;  // the arguments have side effects, so they are evaluated first
  ExpectedCall call_;
  bool combined_ = false;
  TypeId image_ = TypeId::None;
  ir::ImageShape shape_;
  Expr *coordinate_ = nullptr, *reference_ = nullptr, *lod_ = nullptr, *sample_ = nullptr,
       *offset_ = nullptr;
  Expr *clamp_ = nullptr, *texel_ = nullptr, *component_ = nullptr, *bias_ = nullptr;
  Expr* gradients_[2] = {};
};

}  // namespace

Expr* call_texture_function(ExprBuilder& builder, ShaderInterface& shader, std::string_view name,
                            Exprs arguments, Loc loc) {
  const std::optional<Row> row = find_row(builder.env, name);
  if (!row) return nullptr;
  const bool is_plain = (row->features & ~(kProj | kLod)) == 0;
  const char* fix = !is_plain     ? ""
                    : !row->shape ? "use the name for this kind of sampler, such as texture2D"
                    : builder.env.is(variant::kLegacy) ? "enable the extension"
                                                       : "use texture() or another of its family";
  return builder.env.require_or_warn(row->availability, loc, name, fix)
             ? TextureCall(builder, shader, *row, arguments, loc).check()
             : builder.poison();
}

}  // namespace shale::glsl
