// The methods of textures and typed buffers. Each signature lists every parameter that some kind of
// texture has; has_parameter in prototype.h says which of them a given kind leaves out.
#include "front/hlsl/builtins/emit/textures.h"
#include "front/hlsl/builtins/tables.h"
#include "front/hlsl/check/built_in_names.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

using spv::Dim;

constexpr IntrinsicOp kTexelFromChannels{"T texel_from_channels(R channels)", Effects::Varies,
                                         emit::texel_from_channels},
    kPartOfPair{"T part_of_pair(R pair)", Effects::Varies, emit::part_of_pair},
    kReadOnlyTexel{"T texel(image, position, [level_or_sample])", Effects::Varies,
                   emit::read_texel};

// Collects the operands of a method that samples or loads, and makes its node.
class ImageOperation {
 public:
  explicit ImageOperation(const Call& call) : call_(call), exprs_(call.exprs) {
    operands_.push_back(exprs_.resources.pointer_to(call.object));
  }

  // Returns the operand's position.
  u8 add(const TypedExpr& operand) {
    operands_.push_back(operand);
    return static_cast<u8>(operands_.size() - 1);
  }

  // Converts each argument as the signature says, and notes which operand it is.
  void add_arguments() {
    size_t next = 0;
    for (const ParameterPattern& parameter : call_.row->prototype.parameters()) {
      if (!has_parameter(call_.object.type->object, parameter)) continue;
      if (next == call_.arguments.size()) break;
      add_argument(next++, parameter);
    }
  }

  // `read` is the instruction's result type, and `result` is the method's.
  TypedExpr finish(const Type* read, const Type* result) {
    if (!at.is_sparse) return as_texel(node_for(call_, read, operands_, at), result);
    const TypedExpr pair =
        exprs_.share(node_for(call_, exprs_.types.pair_of(ir::kUint, read->ir), operands_, at));
    const auto part = [&](const Type* type, u32 index) {
      return intrinsic_node(exprs_, kPartOfPair, type, call_.loc, {pair}, index);
    };
    return exprs_.then(pair,
                       with_output(call_, call_.arguments.size() - 1, part(exprs_.types.uint, 0),
                                   as_texel(part(read, 1), result)));
  }

  emit::ImageAccess at;

 private:
  void add_argument(size_t index, const ParameterPattern& parameter) {
    if (parameter.role == TextureRole::Sampler)
      return add_sampler(call_.arguments[index], parameter.type.word);
    if (parameter.role == TextureRole::Status) {
      at.is_sparse = true;
      return;
    }
    const u8 position = add(call_.as(index, type_for(call_, parameter.type)));
    switch (parameter.role) {
      case TextureRole::Location: at.position = position; break;
      case TextureRole::Compare: at.compare = position; break;
      case TextureRole::Bias: at.bias = position; break;
      case TextureRole::Level: at.level = position; break;
      case TextureRole::Sample: at.sample = position; break;
      case TextureRole::Clamp: at.clamp = position; break;
      case TextureRole::Gradient:
        if (at.gradients == 0) at.gradients = position;
        break;
      case TextureRole::Offset:
        at.has_four_offsets = at.offset != 0;
        if (at.offset == 0) at.offset = position;
        break;
      default: break;
    }
  }

  void add_sampler(TypedExpr sampler, TypeWord wanted) {
    const bool compares = wanted == TypeWord::SamplerComparisonState;
    const std::string_view name = compares ? "SamplerComparisonState" : "SamplerState";
    if (sampler.type->is(ObjectKind::HeapEntry))
      sampler = convert(exprs_, sampler, type_named(call_.symbols, name));
    if (!sampler.type->is(ObjectKind::Sampler) ||
        (wanted != TypeWord::AnySampler && sampler.type->object->has(trait::kCompares) != compares))
      exprs_.fail({sampler.loc, DiagnosticId::TypeMismatch}, "'{}' takes a {}, not '{}'",
                  call_.name, name, name_of(sampler.type));
    if (!exprs_.resources.are_combined(call_.object, sampler))
      at.sampler = add(exprs_.resources.pointer_to(sampler));
  }

  TypedExpr as_texel(const TypedExpr& channels, const Type* type) {
    if (channels.type == type) return channels;
    return intrinsic_node(exprs_, kTexelFromChannels, type, channels.loc, {channels});
  }

  const Call& call_;
  ExprFactory& exprs_;
  TypedExprVector operands_;
};

const Type* channels_of(const Call& call) {
  return call.exprs.types.vector(sampled_base(call.object.type->element), 4);
}

void refuse_wide_texels(const Call& call) {
  const Type* texel = call.object.type->element;
  if (bit_width(scalar_of(texel->base)) == 64)
    call.exprs.fail({call.loc, DiagnosticId::TypeMismatch},
                    "a texture of '{}' cannot be sampled; use Load", name_of(texel));
}

// The `detail` of SampleCmpLevelZero.
constexpr u32 kAtLevelZero = 1;

TypedExpr check_sample(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const Type* texel = call.object.type->element;
  const bool compares = call.row->prototype.result.word != TypeWord::Element;
  refuse_wide_texels(call);
  if (!is_float(texel->base) && compares)
    exprs.fail({call.loc, DiagnosticId::TypeMismatch},
               "a texture of '{}' cannot be sampled with a comparison; use Load", name_of(texel));
  if (!is_float(texel->base) && exprs.options.model < 67)
    exprs.fail({call.loc, DiagnosticId::NeedsExtension},
               "a texture of '{}' cannot be sampled before shader model 6.7; use Load",
               name_of(texel));
  ImageOperation operation(call);
  operation.add_arguments();
  if (call.row->detail == kAtLevelZero)
    operation.at.level =
        operation.add(exprs.constant(exprs.module.zero(ir::kFloat), exprs.types.real, call.loc));
  const Type* result = result_type(call);
  return operation.finish(compares ? result : channels_of(call), result);
}

TypedExpr check_gather(const Call& call) {
  refuse_wide_texels(call);
  ImageOperation operation(call);
  operation.add_arguments();
  const TypedExpr gathered = operation.finish(channels_of(call), result_type(call));
  if (call.row->detail == 0 || operation.at.compare == 0) return gathered;
  return refused_if_reached(
      call, gathered.type,
      formatted("Vulkan compares only the red channel, so it has no '{}'", call.name));
}

TypedExpr check_load_texel(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const ObjectInfo& object = *call.object.type->object;
  ImageOperation operation(call);
  if (object.dim == Dim::SubpassData) {
    // The position in a subpass input is relative to the fragment.
    const Type* int2 = exprs.types.vector(Base::Int, 2);
    operation.at.position =
        operation.add(exprs.constant(exprs.module.zero(int2->ir), int2, call.loc));
  }
  operation.at.position_ends_with_level = has_levels(object);
  operation.add_arguments();
  return operation.finish(channels_of(call), result_type(call));
}

TypedExpr check_level_of_detail(const Call& call) {
  ImageOperation operation(call);
  operation.add_arguments();
  return operation.finish(call.exprs.types.real, call.exprs.types.real);
}

TypedExpr check_texture_dimensions(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const ObjectInfo& object = *call.object.type->object;
  const u32 first_output = call.row->prototype.has(TextureRole::Level) ? 1 : 0;
  const u32 outputs = size32(call.arguments) - first_output;
  const bool ends_with_count = first_output == 1 || object.has(trait::kMultisampled);
  const TypedExpr all = exprs.share(
      node_for(call, exprs.types.vector(Base::Uint, outputs),
               {exprs.resources.pointer_to(call.object),
                first_output == 1 ? call.as(0, Base::Uint) : exprs.uint(0)},
               emit::SizeQuery{outputs - (ends_with_count ? 1 : 0), has_levels(object)}));
  TypedExpr rest = exprs.nothing(call.loc);
  for (u32 i = outputs; i-- > 0;)
    rest =
        with_output(call, first_output + i, subscript(exprs, all, exprs.uint(i), call.loc), rest);
  return exprs.then(all, rest);
}

// The standard sample positions, in sixteenths of a pixel from its centre. Those of a texture with
// n samples start at index n.
constexpr signed char kSamplePositions[][2] = {
    {0, 0},  {0, 0},   {4, 4},   {-4, -4}, {-2, -6}, {6, -2},  {-6, 2}, {2, 6},
    {1, -3}, {-1, 3},  {5, 1},   {-3, -5}, {-5, 5},  {-7, -1}, {3, 7},  {7, -7},
    {1, 1},  {-1, -3}, {-3, 2},  {4, -1},  {-5, -2}, {2, 5},   {5, 3},  {3, -5},
    {-2, 6}, {0, -7},  {-4, -6}, {-6, 4},  {-8, 0},  {7, -4},  {6, 7},  {-7, -8}};

TypedExpr check_sample_position(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const Type* pair = result_type(call);
  const Type* table = exprs.types.array(pair, size32(kSamplePositions));
  const auto sixteenths = [&](int n) {
    return exprs.module.scalar(Scalar::F32, encode_float(n / 16.0, Scalar::F32));
  };
  ValueVector positions;
  for (const auto& [x, y] : kSamplePositions)
    positions.push_back(exprs.module.composite(pair->ir, {sixteenths(x), sixteenths(y)}));
  const TypedExpr index = node_for(
      call, exprs.types.uint, {exprs.resources.pointer_to(call.object), call.as(0, Base::Uint)});
  return subscript(exprs,
                   exprs.constant(exprs.module.composite(table->ir, positions), table, call.loc),
                   index, call.loc);
}

bool is_subpass_input(const ObjectInfo& image) { return image.dim == Dim::SubpassData; }
bool has_dimensions(const ObjectInfo& image) { return !is_subpass_input(image); }
bool has_texel_positions(const ObjectInfo& image) {
  return image.dim != Dim::Cube && !is_subpass_input(image);
}
bool has_sample_positions(const ObjectInfo& image) {
  return image.has(trait::kMultisampled) && !is_subpass_input(image);
}
// A texture can be sampled if and only if it has mip levels.
bool can_compare(const ObjectInfo& image) { return has_levels(image) && image.dim != Dim::Dim3D; }
bool can_gather_at_offsets(const ObjectInfo& image) {
  return has_levels(image) && image.dim == Dim::Dim2D;
}
bool can_gather(const ObjectInfo& image) {
  return can_gather_at_offsets(image) || (has_levels(image) && image.dim == Dim::Cube);
}

constexpr Intrinsic sampling(std::string_view signature, u32 detail = 0) {
  const Intrinsic row(signature, Effects::Varies, check_sample, emit::sample, Op::Nop, detail);
  return row.only_if(row.prototype.has(TextureRole::Compare) ? can_compare : has_levels);
}

constexpr Intrinsic gathering(std::string_view signature, u32 channel,
                              Intrinsic::Filter filter = can_gather) {
  return Intrinsic(signature, Effects::Varies, check_gather, emit::gather, Op::Nop, channel)
      .only_if(filter);
}

constexpr Intrinsic level_query(std::string_view signature, u32 component) {
  return Intrinsic(signature, Effects::Varies, check_level_of_detail, emit::level_of_detail,
                   Op::Nop, component)
      .only_if(has_levels);
}

constexpr Intrinsic texel_load(std::string_view signature, Intrinsic::Filter filter) {
  return Intrinsic(signature, Effects::Varies, check_load_texel, emit::load_texel).only_if(filter);
}

constexpr Intrinsic size_query(std::string_view signature, Intrinsic::Filter filter) {
  return Intrinsic(signature, Effects::Varies, check_texture_dimensions, emit::image_dimensions)
      .only_if(filter);
}

// A gather with one offset for all four texels, and its overload with an offset for each.
#define SHALE_GATHERS(start, channel)                                                           \
  gathering("Component4 " start ", [intA offset, out uint status])", channel),                  \
      gathering("Component4 " start                                                             \
                ", int2 offset1, int2 offset2, int2 offset3, int2 offset4, [out uint status])", \
                channel, can_gather_at_offsets)

constexpr Intrinsic kTextureRows[] = {
    sampling("Element Sample(SamplerState sampler, floatC location, "
             "[intA offset, float clamp, out uint status])"),
    sampling("Element SampleBias(SamplerState sampler, floatC location, float bias, "
             "[intA offset, float clamp, out uint status])"),
    sampling("Element SampleLevel(SamplerState sampler, floatC location, float level, "
             "[intA offset, out uint status])"),
    sampling("Element SampleGrad(SamplerState sampler, floatC location, floatA ddx, "
             "floatA ddy, [intA offset, float clamp, out uint status])"),
    sampling("float SampleCmp(SamplerComparisonState sampler, floatC location, float compare, "
             "[intA offset, float clamp, out uint status])"),
    sampling("float SampleCmpBias(SamplerComparisonState sampler, floatC location, "
             "float compare, float bias, [intA offset, float clamp, out uint status])"),
    sampling("float SampleCmpGrad(SamplerComparisonState sampler, floatC location, "
             "float compare, floatA ddx, floatA ddy, "
             "[intA offset, float clamp, out uint status])"),
    sampling("float SampleCmpLevel(SamplerComparisonState sampler, floatC location, "
             "float compare, float level, [intA offset, out uint status])"),
    sampling("float SampleCmpLevelZero(SamplerComparisonState sampler, floatC location, "
             "float compare, [intA offset, out uint status])",
             kAtLevelZero),

    gathering(
        "Component4 Gather(SamplerState sampler, floatC location, [intA offset, out uint status])",
        0),
    SHALE_GATHERS("GatherRed(SamplerState sampler, floatC location", 0),
    SHALE_GATHERS("GatherGreen(SamplerState sampler, floatC location", 1),
    SHALE_GATHERS("GatherBlue(SamplerState sampler, floatC location", 2),
    SHALE_GATHERS("GatherAlpha(SamplerState sampler, floatC location", 3),
    gathering("Component4 GatherCmp(SamplerComparisonState sampler, floatC location, "
              "float compare, [intA offset, out uint status])",
              0),
    SHALE_GATHERS("GatherCmpRed(SamplerComparisonState sampler, floatC location, float compare", 0),
    SHALE_GATHERS("GatherCmpGreen(SamplerComparisonState sampler, floatC location, float compare",
                  1),
    SHALE_GATHERS("GatherCmpBlue(SamplerComparisonState sampler, floatC location, float compare",
                  2),
    SHALE_GATHERS("GatherCmpAlpha(SamplerComparisonState sampler, floatC location, float compare",
                  3),

    level_query("float CalculateLevelOfDetail(Sampler sampler, floatA location)", 0),
    level_query("float CalculateLevelOfDetailUnclamped(Sampler sampler, floatA location)", 1),
    texel_load("Element Load(intL location, int sample, [intA offset, out uint status])",
               has_texel_positions),
    texel_load("Element SubpassLoad(int sample)", is_subpass_input),
    size_query("void GetDimensions(out uint width, out uint height, out uint depth, "
               "out uint elements, out uint samples)",
               has_dimensions),
    size_query("void GetDimensions(uint level, out uint width, out uint height, out uint depth, "
               "out uint elements, out uint levels)",
               has_levels),
    Intrinsic("float2 GetSamplePosition(uint sample)", Effects::Varies, check_sample_position,
              emit::sample_position_index)
        .only_if(has_sample_positions),
    {},
};

#undef SHALE_GATHERS

}  // namespace

constexpr IntrinsicTable kTextureMethods = table_of<kTextureRows>();

constexpr IntrinsicOp kWritableTexel{"T texel(image, position, [sample])", Effects::Varies,
                                     emit::read_texel, emit::write_texel};

TypedExpr texel_of(ExprFactory& exprs, const TypedExpr& image, const TypedExpr& position,
                   const TypedExpr* level, Loc loc) {
  const ObjectInfo& object = *image.type->object;
  if (!has_texel_positions(object))
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'{}' cannot be indexed", object.name);
  Types& types = exprs.types;
  TypedExprVector operands{
      exprs.resources.pointer_to(image),
      convert(exprs, position, types.scalar_or_vector(Base::Uint, size_named('C', &object)))};
  emit::ImageAccess at;
  at.position = 1;
  if (has_levels(object) || object.has(trait::kMultisampled)) {
    operands.push_back(level != nullptr ? convert(exprs, *level, types.uint) : exprs.uint(0));
    (has_levels(object) ? at.level : at.sample) = 2;
  }
  const Type* type = image.type->element;
  if (object.has(trait::kWritable))
    return intrinsic_place(exprs, kWritableTexel, type, loc, operands, at);
  return {intrinsic_node(exprs, kReadOnlyTexel, type, loc, operands, at).node, type, loc,
          Access::ReadOnly};
}

}  // namespace shale::hlsl
