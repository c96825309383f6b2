// AMD's fragment masks and explicit vertices, NVIDIA's footprints and Qualcomm's image processing.
#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include "front/glsl/check/call_support.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {
namespace lookups {
namespace {

using spv::Dim;

constexpr TypeId vector_of(Scalar scalar, u32 count) { return ir::numeric_type(scalar, count); }
constexpr TypeId kColour = vector_of(Scalar::F32, 4), kPoint = vector_of(Scalar::F32, 2),
                 kTexelPair = vector_of(Scalar::U32, 2);

class VendorCall {
 public:
  VendorCall(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
             std::string_view name, Op op, Exprs arguments, Loc loc)
      : builder_(builder),
        symbols_(symbols),
        shader_(shader),
        name_(name),
        op_(op),
        loc_(loc),
        arguments_(arguments),
        call_(builder, name, arguments_, loc) {}

  Expr* fetch_fragment() {
    const Type type = types_.of(first());
    const bool is_combined = type.is(TypeKind::SampledImage);
    const Type image = is_combined ? types_[type.element] : type;
    if (!image.is(TypeKind::Image) || !image.image().multisampled) return call_.refuse();
    const bool is_subpass = image.image().dim == Dim::SubpassData;
    if (!is_combined && !is_subpass) return call_.refuse();
    const TypeId place = vector_of(Scalar::I32, size_count(image.image()));
    ExprVector operands{
        is_combined ? builder_.operation(Op::Image, type.element, loc_, {first()}) : first(),
        is_subpass ? builder_.constant(module_.zero(place), loc_) : call_.take(place)};
    if (op_ == Op::FragmentMaskFetchAMD) return finish(ir::kUint, operands);
    operands.push_back(call_.take(ir::kUint));
    return finish(vector_of(types_[image.element].scalar, 4), operands);
  }

  Expr* interpolate_at_vertex() {
    Expr* vertex = call_.take(ir::kUint);
    if (!types_.of(first()).is_scalar_or_vector()) return call_.refuse();
    if (!call_.finish()) return builder_.poison();
    const bool is_swizzled = first()->is(ExprKind::Swizzle);
    Expr* input = is_swizzled ? &(*first())[0] : first();
    if (!is_explicit_input(input))
      return builder_.fail(
          input->loc, "the first argument of '{}' must be an __explicitInterpAMD input", name_);
    if (!builder_.is_constant(vertex) || module_.integer_of(vertex->value) > 2)
      return builder_.fail(vertex->loc, "the vertex must be the constant 0, 1 or 2");
    constexpr std::string_view kSet = "SPV_AMD_shader_explicit_vertex_parameter";
    constexpr u32 kInterpolateAtVertex = 1;
    module_.extensions.push_back(kSet);
    Expr* value = builder_.operation(
        op_, input->type, loc_,
        {builder_.constant(module_.string(kSet), loc_), builder_.literal(kInterpolateAtVertex),
         address_of(builder_, input), vertex});
    if (!is_swizzled) return value;
    SmallVector<u32, 4> which;
    for (u32 i = 0; i < types_.of(first()).count; ++i) which.push_back(first()->component(i));
    return components(builder_, value, which);
  }

  Expr* footprint() {
    const bool is_2d = first()->type == sampler(Dim::Dim2D);
    const bool has_level = name_contains("Lod"), has_gradients = name_contains("Grad");
    if (!is_2d && (first()->type != sampler(Dim::Dim3D) || has_gradients)) return call_.refuse();
    const TypeId type = declare_footprint_type(
        types_, symbols_, is_2d ? "gl_TextureFootprint2DNV" : "gl_TextureFootprint3DNV");
    // Takes an input argument and wraps it so that it is evaluated in the order of the call. The
    // output is an lvalue, and cannot be wrapped.
    const auto take = [&](TypeId parameter) {
      Expr* argument = call_.take(parameter);
      if (argument != nullptr) evaluated_.push_back(argument = builder_.shared(argument));
      return argument;
    };
    Expr* coordinate = take(vector_of(Scalar::F32, is_2d ? 2 : 3));
    Expr* level = has_level ? take(ir::kFloat) : nullptr;
    Expr* along_x = has_gradients ? take(kPoint) : nullptr;
    Expr* along_y = has_gradients ? take(kPoint) : nullptr;
    Expr* clamp = name_contains("Clamp") ? take(ir::kFloat) : nullptr;
    Expr* granularity = take(ir::kInt);
    Expr* coarse = take(ir::kBool);
    Expr* output = call_.take_output(type);
    Expr* bias =
        !has_level && !has_gradients && call_.remaining() != 0 ? take(ir::kFloat) : nullptr;
    if (!call_.finish()) return builder_.poison();
    if (!has_level && !has_gradients) {
      if (!env_.require(always().in(stages::kFrag | stages::kWorkgroup), loc_, name_))
        return builder_.poison();
      note_derivative(env_, shader_, loc_);
    }
    using spv::ImageOperands;
    const std::pair<ImageOperands, Expr*> optional[] = {{ImageOperands::Bias, bias},
                                                        {ImageOperands::Lod, level},
                                                        {ImageOperands::Grad, along_x},
                                                        {ImageOperands::Grad, along_y},
                                                        {ImageOperands::MinLod, clamp}};
    ExprVector operands{first(), coordinate, granularity, coarse};
    u32 mask = 0;
    for (const auto& [bit, operand] : optional) mask |= operand != nullptr ? raw(bit) : 0;
    if (mask != 0) operands.push_back(builder_.literal(mask));
    for (const auto& [bit, operand] : optional) {
      if (operand != nullptr) operands.push_back(operand);
    }
    return split_footprint(operands, output);
  }

  Expr* process_image() {
    if (first()->type != sampler(Dim::Dim2D)) return call_.refuse();
    if (op_ == Op::ImageBoxFilterQCOM)
      return finish(kColour, {first(), call_.take(kPoint), call_.take(kPoint)});
    if (op_ != Op::ImageSampleWeightedQCOM)
      return finish(kColour, {first(), call_.take(kTexelPair), call_.take(first()->type),
                              call_.take(kTexelPair), call_.take(kTexelPair)});
    const TypeId separable = sampler(Dim::Dim1D, true);
    const bool is_separable = arguments_.back()->type == separable;
    return finish(kColour, {first(), call_.take(kPoint),
                            call_.take(is_separable ? separable : sampler(Dim::Dim2D, true))});
  }

 private:
  Expr* first() const { return arguments_[0]; }
  bool name_contains(std::string_view part) const {
    return name_.find(part) != std::string_view::npos;
  }

  TypeId sampler(Dim dim, bool is_arrayed = false) {
    ir::ImageShape shape;
    shape.dim = dim;
    shape.arrayed = is_arrayed;
    return module_.types.sampled_image(module_.types.image(Scalar::F32, shape));
  }

  Expr* finish(TypeId type, Exprs operands) {
    if (!call_.finish()) return builder_.poison();
    Expr* result = builder_.operation(op_, type, loc_, operands);
    result->precision = type == ir::kUint ? Precision::High : first()->precision;
    return result;
  }

  bool is_explicit_input(Expr* place) const {
    bool is_explicit = false;
    for (; place->is(ExprKind::Member) || place->is(ExprKind::Index); place = &(*place)[0]) {
      if (place->is(ExprKind::Member) &&
          types_.fields_of((*place)[0].type)[place->index].qualifiers.has(
              qualifier::kExplicitInterpolation))
        is_explicit = true;
    }
    if (!place->is(ExprKind::Variable)) return false;
    const Qualifiers& qualifiers = variable_of(*place).qualifiers;
    return qualifiers.storage == Storage::In &&
           (is_explicit || qualifiers.has(qualifier::kExplicitInterpolation));
  }

  // The operation gives one struct: the function's bool result, then the footprint's members. This
  // stores the members in `output`, and gives the bool.
  Expr* split_footprint(Exprs operands, Expr* output) {
    const TypeId type = types_.footprint_result(output->type);
    Expr* result = builder_.shared(builder_.operation(op_, type, loc_, operands));
    result->precision = Precision::High;
    const auto part = [&](u32 i) {
      return builder_.operation(Op::CompositeExtract, module_.types.part(type, i), loc_,
                                {result, builder_.literal(i)});
    };
    ExprVector members;
    for (u32 i = 1; i < types_[type].count; ++i) members.push_back(part(i));
    evaluated_.push_back(result);
    evaluated_.push_back(assign(builder_, pp::TokenKind::Assign, output,
                                construct(builder_, output->type, members, loc_), loc_));
    return after_evaluating(builder_, evaluated_, part(0));
  }

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  TypeTable& types_ = builder_.types;
  ir::Module& module_ = builder_.module;
  SymbolTable& symbols_;
  ShaderInterface& shader_;
  std::string_view name_;
  Op op_;
  Loc loc_;
  Exprs arguments_;
  ExpectedCall call_;
  ExprVector evaluated_;  // what must be evaluated before the result, in this order
};

struct Row {
  std::string_view name;
  Expr* (VendorCall::*check)();
  Op op;
  Extension extension;
  u16 stage_set = stages::kAll;
};

constexpr Row footprint(std::string_view name) {
  return {name, &VendorCall::footprint, Op::ImageSampleFootprintNV, NV_shader_texture_footprint};
}
constexpr Row processing(std::string_view name, Op op,
                         Extension extension = QCOM_image_processing) {
  return {name, &VendorCall::process_image, op, extension};
}

constexpr Row kRows[] = {
    {"fragmentMaskFetchAMD", &VendorCall::fetch_fragment, Op::FragmentMaskFetchAMD,
     AMD_shader_fragment_mask},
    {"fragmentFetchAMD", &VendorCall::fetch_fragment, Op::FragmentFetchAMD,
     AMD_shader_fragment_mask},
    {"interpolateAtVertexAMD", &VendorCall::interpolate_at_vertex, Op::RawExtended,
     AMD_shader_explicit_vertex_parameter, stages::kFrag},
    footprint("textureFootprintNV"),
    footprint("textureFootprintClampNV"),
    footprint("textureFootprintLodNV"),
    footprint("textureFootprintGradNV"),
    footprint("textureFootprintGradClampNV"),
    processing("textureWeightedQCOM", Op::ImageSampleWeightedQCOM),
    processing("textureBoxFilterQCOM", Op::ImageBoxFilterQCOM),
    processing("textureBlockMatchSADQCOM", Op::ImageBlockMatchSADQCOM),
    processing("textureBlockMatchSSDQCOM", Op::ImageBlockMatchSSDQCOM),
    processing("textureBlockMatchWindowSADQCOM", Op::ImageBlockMatchWindowSADQCOM,
               QCOM_image_processing2),
    processing("textureBlockMatchWindowSSDQCOM", Op::ImageBlockMatchWindowSSDQCOM,
               QCOM_image_processing2),
    processing("textureBlockMatchGatherSADQCOM", Op::ImageBlockMatchGatherSADQCOM,
               QCOM_image_processing2),
    processing("textureBlockMatchGatherSSDQCOM", Op::ImageBlockMatchGatherSSDQCOM,
               QCOM_image_processing2),
};

}  // namespace
}  // namespace lookups

TypeId declare_footprint_type(TypeTable& types, SymbolTable& symbols, std::string_view name) {
  const u32 dimensions = name == "gl_TextureFootprint2DNV"   ? 2
                         : name == "gl_TextureFootprint3DNV" ? 3
                                                             : 0;
  if (dimensions == 0 || !types.env.has(NV_shader_texture_footprint)) return TypeId::None;
  if (const Symbol* known = symbols.find(types.env.names.intern(name))) return known->type;
  const std::pair<std::string_view, u32> members[] = {
      {"anchor", dimensions}, {"offset", dimensions}, {"mask", 2}, {"lod", 1}, {"granularity", 1}};
  std::vector<Field> fields;
  for (const auto& [member, size] : members) {
    Field& field = fields.emplace_back();
    field.name = types.env.names.intern(member);
    field.type = ir::numeric_type(Scalar::U32, size);
    field.qualifiers.precision = Precision::High;
  }
  const TypeId type =
      declare_built_in_struct(types, symbols, name, types.env.arena.copy<Field>(fields));
  symbols.declare_global(types.env.names.intern(name), Symbol::Kind::Type)->type = type;
  return type;
}

Expr* call_vendor_texture_function(ExprBuilder& builder, SymbolTable& symbols,
                                   ShaderInterface& shader, std::string_view name, Exprs arguments,
                                   Loc loc) {
  const auto* row = std::ranges::find(lookups::kRows, name, &lookups::Row::name);
  if (row == std::end(lookups::kRows)) return nullptr;
  if (!builder.env.require(with(row->extension).in(row->stage_set), loc, name))
    return builder.poison();
  if (arguments.empty()) return ExpectedCall(builder, name, arguments, loc).refuse();
  lookups::VendorCall call(builder, symbols, shader, name, row->op, arguments, loc);
  return (call.*row->check)();
}

}  // namespace shale::glsl
