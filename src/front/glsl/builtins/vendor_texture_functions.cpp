// AMD's fragment masks and explicit vertices, NVIDIA's footprints and Qualcomm's image processing.
#include <algorithm>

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
  VendorCall(Context& context, std::string_view name, Op op, Exprs arguments, Loc loc)
      : context_(context),
        name_(name),
        op_(op),
        loc_(loc),
        arguments_(arguments),
        call_(context, name, arguments_, loc) {}

  Expr* fetch_fragment() {
    const Type type = context_.type_of(first());
    const bool is_combined = type.is(TypeKind::SampledImage);
    const Type image = is_combined ? context_.types[type.element] : type;
    if (!image.is(TypeKind::Image) || !image.image().multisampled) return call_.refuse();
    const bool is_subpass = image.image().dim == Dim::SubpassData;
    if (!is_combined && !is_subpass) return call_.refuse();
    const TypeId place = vector_of(Scalar::I32, size_count(image.image()));
    ExprVector operands{
        is_combined ? context_.operation(Op::Image, type.element, loc_, {first()}) : first(),
        is_subpass ? context_.constant(context_.module.zero(place), loc_) : call_.take(place)};
    if (op_ == Op::FragmentMaskFetchAMD) return finish(ir::kUint, operands);
    operands.push_back(call_.take(ir::kUint));
    return finish(vector_of(context_.types[image.element].scalar, 4), operands);
  }

  Expr* interpolate_at_vertex() {
    Expr* vertex = call_.take(ir::kUint);
    if (!context_.type_of(first()).is_scalar_or_vector()) return call_.refuse();
    if (!call_.finish()) return context_.error_expr;
    const bool is_swizzled = first()->is(ExprKind::Swizzle);
    Expr* input = is_swizzled ? &(*first())[0] : first();
    if (!is_explicit_input(input))
      return context_.fail(
          input->loc, "the first argument of '{}' must be an __explicitInterpAMD input", name_);
    if (!context_.is_constant(vertex) || context_.module.integer_of(vertex->value) > 2)
      return context_.fail(vertex->loc, "the vertex must be the constant 0, 1 or 2");
    constexpr std::string_view kSet = "SPV_AMD_shader_explicit_vertex_parameter";
    constexpr u32 kInterpolateAtVertex = 1;
    context_.module.extensions.push_back(kSet);
    Expr* value = context_.operation(
        op_, input->type, loc_,
        {context_.constant(context_.module.string(kSet), loc_),
         context_.literal(kInterpolateAtVertex), address_of(context_, input), vertex});
    if (!is_swizzled) return value;
    SmallVector<u32, 4> which;
    for (u32 i = 0; i < context_.type_of(first()).count; ++i)
      which.push_back(first()->component(i));
    return components(context_, value, which);
  }

  Expr* footprint() {
    const bool is_flat = first()->type == sampler(Dim::Dim2D);
    const bool has_level = says("Lod"), has_gradients = says("Grad");
    if (!is_flat && (first()->type != sampler(Dim::Dim3D) || has_gradients)) return call_.refuse();
    const TypeId type = declare_footprint_type(
        context_, is_flat ? "gl_TextureFootprint2DNV" : "gl_TextureFootprint3DNV");
    // The output is a place, and so cannot be shared as the other arguments are.
    const auto take = [&](TypeId parameter) {
      Expr* argument = call_.take(parameter);
      if (argument != nullptr) evaluated_.push_back(argument = context_.shared(argument));
      return argument;
    };
    Expr* coordinate = take(vector_of(Scalar::F32, is_flat ? 2 : 3));
    Expr* level = has_level ? take(ir::kFloat) : nullptr;
    Expr* along_x = has_gradients ? take(kPoint) : nullptr;
    Expr* along_y = has_gradients ? take(kPoint) : nullptr;
    Expr* clamp = says("Clamp") ? take(ir::kFloat) : nullptr;
    Expr* granularity = take(ir::kInt);
    Expr* coarse = take(ir::kBool);
    Expr* output = call_.take_output(type);
    Expr* bias =
        !has_level && !has_gradients && call_.remaining() != 0 ? take(ir::kFloat) : nullptr;
    if (!call_.finish()) return context_.error_expr;
    if (!has_level && !has_gradients) {
      if (!context_.require(always().in(stages::kFrag | stages::kWorkgroup), loc_, name_))
        return context_.error_expr;
      note_derivative(context_, loc_);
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
    if (mask != 0) operands.push_back(context_.literal(mask));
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
  bool says(std::string_view part) const { return name_.find(part) != std::string_view::npos; }

  TypeId sampler(Dim dim, bool is_arrayed = false) {
    ir::ImageShape shape;
    shape.dim = dim;
    shape.arrayed = is_arrayed;
    return context_.types.sampled_image(context_.types.image(Scalar::F32, shape));
  }

  Expr* finish(TypeId type, Exprs operands) {
    if (!call_.finish()) return context_.error_expr;
    Expr* result = context_.operation(op_, type, loc_, operands);
    result->precision = type == ir::kUint ? Precision::High : first()->precision;
    return result;
  }

  bool is_explicit_input(Expr* place) const {
    bool is_explicit = false;
    for (; place->is(ExprKind::Member) || place->is(ExprKind::Index); place = &(*place)[0]) {
      if (place->is(ExprKind::Member) &&
          context_.fields_of((*place)[0].type)[place->index].qualifiers.has(
              qualifier::kExplicitInterpolation))
        is_explicit = true;
    }
    if (!place->is(ExprKind::Variable)) return false;
    const Qualifiers& qualifiers = variable_of(*place).qualifiers;
    return qualifiers.storage == Storage::In &&
           (is_explicit || qualifiers.has(qualifier::kExplicitInterpolation));
  }

  // The operation gives the function's result and the footprint's members in one struct.
  Expr* split_footprint(Exprs operands, Expr* output) {
    TypeId& whole = context_.pair_types[pair_key(raw(ir::kBool), raw(output->type))];
    if (whole == TypeId::None) {
      whole = context_.types.add_struct("ResType");
      std::vector<ir::Member> members = context_.types.struct_of(output->type).members;
      members.insert(members.begin(), {"single_level", ir::kBool, 0, {}});
      context_.types.struct_of(whole).members = std::move(members);
      context_.types.complete_struct(whole);
    }
    const TypeId type = whole;
    Expr* result = context_.shared(context_.operation(op_, type, loc_, operands));
    result->precision = Precision::High;
    const auto part = [&](u32 i) {
      return context_.operation(Op::CompositeExtract, context_.types.part(type, i), loc_,
                                {result, context_.literal(i)});
    };
    ExprVector members;
    for (u32 i = 1; i < context_.types[type].count; ++i) members.push_back(part(i));
    evaluated_.push_back(result);
    evaluated_.push_back(assign(context_, pp::TokenKind::Assign, output,
                                construct(context_, output->type, members, loc_), loc_));
    return after_evaluating(context_, evaluated_, part(0));
  }

  Context& context_;
  std::string_view name_;
  Op op_;
  Loc loc_;
  Exprs arguments_;
  ExpectedCall call_;
  ExprVector evaluated_;  // before the result, in this order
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

TypeId declare_footprint_type(Context& context, std::string_view name) {
  const u32 dimensions = name == "gl_TextureFootprint2DNV"   ? 2
                         : name == "gl_TextureFootprint3DNV" ? 3
                                                             : 0;
  if (dimensions == 0 || !context.language.has(NV_shader_texture_footprint)) return TypeId::None;
  if (const Symbol* known = context.scopes.find(context.names.intern(name))) return known->type;
  const std::pair<std::string_view, u32> members[] = {
      {"anchor", dimensions}, {"offset", dimensions}, {"mask", 2}, {"lod", 1}, {"granularity", 1}};
  std::vector<Field> fields;
  for (const auto& [member, size] : members) {
    Field& field = fields.emplace_back();
    field.name = context.names.intern(member);
    field.type = ir::numeric_type(Scalar::U32, size);
    field.qualifiers.precision = Precision::High;
  }
  Symbol& symbol = *context.arena.make<Symbol>();
  symbol.kind = Symbol::Kind::Type;
  symbol.type = declare_built_in_struct(context, name, context.arena.copy<Field>(fields));
  context.scopes.add_global(context.names.intern(name), &symbol);
  return symbol.type;
}

Expr* call_vendor_texture_function(Context& context, std::string_view name, Exprs arguments,
                                   Loc loc) {
  const auto* row = std::ranges::find(lookups::kRows, name, &lookups::Row::name);
  if (row == std::end(lookups::kRows)) return nullptr;
  if (!context.require(with(row->extension).in(row->stage_set), loc, name))
    return context.error_expr;
  if (arguments.empty()) return ExpectedCall(context, name, arguments, loc).refuse();
  lookups::VendorCall call(context, name, row->op, arguments, loc);
  return (call.*row->check)();
}

}  // namespace shale::glsl
