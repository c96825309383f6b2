// The methods of textures and typed buffers.
#include <algorithm>

#include "base/name_table.h"
#include "front/hlsl/builtins/intrinsics.h"

namespace shale::hlsl {
namespace {

using ir::TypeId;
using spv::Dim;
using spv::ImageOperands;

// What a method takes besides its position, in the order of its arguments. The low bits of a
// gather's are its component.
constexpr u32 kCompare = 1 << 2, kBias = 1 << 3, kLevel = 1 << 4, kGradients = 1 << 5,
              kClamp = 1 << 6, kLevelZero = 1 << 7, kGather = 1 << 8, kFourOffsets = 1 << 9;

u32 axes_of(const ObjectInfo& object) {
  return object.dim == Dim::Dim3D || object.dim == Dim::Cube     ? 3
         : object.dim == Dim::Dim1D || object.dim == Dim::Buffer ? 1
                                                                 : 2;
}
u32 coordinates_of(const ObjectInfo& object) {
  return axes_of(object) + (object.has(trait::kArrayed) ? 1 : 0);
}
bool has_levels(const ObjectInfo& object) {
  return !object.has(trait::kWritable | trait::kMultisampled) && object.dim != Dim::Buffer &&
         object.dim != Dim::SubpassData;
}

Value image_at(Emitter& e, Value pointer) {
  const Value loaded = e.load(pointer);
  const ir::Type type = e.shape_of(loaded);
  return type.is(ir::TypeKind::SampledImage) ? e.op(Op::Image, type.element, {loaded}) : loaded;
}

// The two are the same pointer for a texture with its own sampler.
Value sampled_image_at(Emitter& e, Value image_pointer, Value sampler_pointer) {
  if (image_pointer == sampler_pointer) return e.load(image_pointer);
  const Value image = image_at(e, image_pointer);
  return e.op(Op::SampledImage, e.module.types.sampled_image(e.type_of(image)),
              {image, e.load(sampler_pointer)});
}

// What SPIR-V reads, as the `type` that HLSL gives.
Value from_channels(Emitter& e, Value channels, const Type* type) {
  return is_stored_as_words(type) ? e.bitcast(e.components(channels, 0, type->size() * 2), type->ir)
                                  : e.convert(e.components(channels, 0, type->size()), type->ir);
}

TypedExpr as_texel(Context& context, const TypedExpr& read, const Type* type) {
  if (read.type == type) return read;
  return context.expand(type, read.loc, {read}, Does::Vary,
                        [=](Emitter& e, Values in) { return from_channels(e, in[0], type); });
}

// Collects an image instruction. Its operands are given in the order of the method's arguments.
class Sampling {
 public:
  explicit Sampling(const Call& call)
      : call_(call), context_(call.context), object_(*call.object.type->object) {
    operands_.push_back(context_.resources.pointer_to(call.object));
  }

  bool has_more() const { return next_ < call_.arguments.size(); }
  const TypedExpr& take() {
    if (!has_more())
      context_.fail(call_.loc, "'{}' of '{}' needs more than {} arguments", call_.name,
                    object_.name, next_);
    return call_.arguments[next_++];
  }
  u8 add(const TypedExpr& term) {
    operands_.push_back(term);
    return static_cast<u8>(operands_.size() - 1);
  }
  u8 take(Base base, u32 size = 1) {
    return add(convert(context_, take(), context_.types.scalar_or_vector(base, size)));
  }

  void take_sampler(std::optional<bool> compares) {
    if (object_.has(trait::kCombined)) return;
    TypedExpr sampler = take();
    if (sampler.type->is(ObjectKind::HeapEntry))
      sampler = convert(context_, sampler,
                        type_named(context_, compares.value_or(false) ? "SamplerComparisonState"
                                                                      : "SamplerState"));
    if (!sampler.type->is(ObjectKind::Sampler) ||
        sampler.type->object->has(trait::kCompares) !=
            compares.value_or(sampler.type->object->has(trait::kCompares))) {
      context_.fail(sampler.loc, "'{}' takes a {}, not '{}'", call_.name,
                    compares.value_or(false) ? "SamplerComparisonState" : "SamplerState",
                    name_of(sampler.type));
    }
    at.sampler = context_.resources.are_combined(call_.object, sampler)
                     ? 0
                     : add(context_.resources.pointer_to(sampler));
  }

  void take_offset() {
    if (has_more() && object_.dim != Dim::Cube && object_.dim != Dim::Buffer)
      at.offset = take(Base::Int, axes_of(object_));
  }

  // `emit` takes the operands, the type of the result and whether that has a status.
  template <class Emit>
  TypedExpr finish(const Type* read, const Type* result, Emit emit) {
    const bool is_sparse = has_more();
    if (next_ + 1 < call_.arguments.size())
      context_.fail(call_.arguments[next_ + 1].loc, "'{}' of '{}' has too many arguments",
                    call_.name, object_.name);
    const Type* made = is_sparse ? context_.pair_of(ir::kUint, read->ir) : read;
    const TypedExpr value = context_.expand(
        made, call_.loc, operands_, Does::Vary,
        [=, where = at](Emitter& e, Values in) { return emit(e, where, in, is_sparse); });
    if (!is_sparse) return as_texel(context_, value, result);
    const TypedExpr pair = context_.share(value);
    const auto part = [&](const Type* type, u32 index) {
      return context_.expand(type, call_.loc, {pair}, Does::Vary,
                             [=](Emitter& e, Values in) { return e.part(in[0], index); });
    };
    return context_.then(pair, call_.with_output(next_, part(context_.types.uint, 0),
                                                 as_texel(context_, part(read, 1), result)));
  }

  // Positions among the operands; 0 for none.
  struct Positions {
    u8 sampler = 0, position = 0, compare = 0, bias = 0, level = 0, gradients = 0, offset = 0,
       sample = 0, clamp = 0;
    bool has_four_offsets = false;
  } at;

 private:
  const Call& call_;
  Context& context_;
  const ObjectInfo& object_;
  TypedExprVector operands_;
  size_t next_ = 0;
};

void add_image_operands(Emitter& e, const Sampling::Positions& at, Values in,
                        ValueVector& operands) {
  const u32 mask_at = operands.size();
  u32 mask = 0;
  operands.push_back({});
  const auto add = [&](u8 position, ImageOperands bit) {
    if (position == 0) return;
    mask |= raw(bit);
    operands.push_back(in[position]);
  };
  add(at.bias, ImageOperands::Bias);
  add(at.level, ImageOperands::Lod);
  add(at.gradients, ImageOperands::Grad);
  if (at.gradients != 0) operands.push_back(in[at.gradients + 1]);
  add(at.offset, at.has_four_offsets                   ? ImageOperands::ConstOffsets
                 : e.module.is_constant(in[at.offset]) ? ImageOperands::ConstOffset
                                                       : ImageOperands::Offset);
  add(at.sample, ImageOperands::Sample);
  add(at.clamp, ImageOperands::MinLod);
  operands[mask_at] = Value::literal(mask);
  if (mask == 0) operands.pop_back();
}

Op sampling_code(u32 how, bool is_sparse) {
  constexpr Op kCodes[][2][2] = {
      {{Op::ImageSampleImplicitLod, Op::ImageSparseSampleImplicitLod},
       {Op::ImageSampleDrefImplicitLod, Op::ImageSparseSampleDrefImplicitLod}},
      {{Op::ImageSampleExplicitLod, Op::ImageSparseSampleExplicitLod},
       {Op::ImageSampleDrefExplicitLod, Op::ImageSparseSampleDrefExplicitLod}},
      {{Op::ImageGather, Op::ImageSparseGather}, {Op::ImageDrefGather, Op::ImageSparseDrefGather}}};
  const u32 kind = (how & kGather) != 0                              ? 2
                   : (how & (kLevel | kLevelZero | kGradients)) != 0 ? 1
                                                                     : 0;
  return kCodes[kind][(how & kCompare) != 0 ? 1 : 0][is_sparse ? 1 : 0];
}

Value emit_sample(Emitter& e, const Sampling::Positions& at, Values in, u32 how, bool is_sparse) {
  ValueVector operands{sampled_image_at(e, in[0], in[at.sampler]), in[at.position]};
  if (at.compare != 0) operands.push_back(in[at.compare]);
  if (at.compare == 0 && (how & kGather) != 0) operands.push_back(e.module.int32(how & 3));
  add_image_operands(e, at, in, operands);
  return e.op(sampling_code(how, is_sparse), e.expr.type, operands);
}

// SPIR-V takes four offsets only as constants. Others need a gather each.
Value emit_four_gathers(Emitter& e, Sampling::Positions at, Values in, u32 how, bool is_sparse) {
  const Values offsets = in.subspan(at.offset, 4);
  if (std::ranges::all_of(offsets, [&](Value offset) { return e.module.is_constant(offset); })) {
    ValueVector with_array(in);
    with_array[at.offset] = e.compose(e.module.array_type(e.type_of(offsets[0]), 4), offsets);
    return emit_sample(e, at, with_array, how, is_sparse);
  }
  at.has_four_offsets = false;
  ValueVector texels;
  Value status;
  for (u32 i = 0; i < 4; ++i, ++at.offset) {
    const Value gathered = emit_sample(e, at, in, how, is_sparse);
    texels.push_back(e.part(is_sparse ? e.part(gathered, 1) : gathered, i));
    if (!is_sparse) continue;
    const Value code = e.part(gathered, 0);
    status = status ? e.select(e.op(Op::ImageSparseTexelsResident, ir::kBool, {code}), status, code)
                    : code;
  }
  const Value all = e.compose(ir::numeric_type(e.shape_of(texels[0]).scalar, 4), texels);
  return is_sparse ? e.compose(e.expr.type, {status, all}) : all;
}

TypedExpr sample(const Call& call) {
  Context& context = call.context;
  const ObjectInfo& object = *call.object.type->object;
  const Type* texel = call.object.type->element;
  const u32 how = call.row->detail;
  const auto takes = [&](u32 what) { return (how & what) != 0; };
  if (takes(kGather) && takes(kCompare) && takes(3))
    return call.refused_if_reached(
        context.types.vector(texel->base, 4),
        formatted("Vulkan compares only the red channel, so it has no '{}'", call.name));
  if (bit_width(scalar_of(texel->base)) == 64)
    context.fail(call.loc, "a texture of '{}' cannot be sampled; use Load", name_of(texel));
  if (!takes(kGather) && !is_float(texel->base) && (takes(kCompare) || context.options.model < 67))
    context.fail(call.loc, "a texture of '{}' cannot be sampled before shader model 6.7; use Load",
                 name_of(texel));
  Sampling access(call);
  access.take_sampler(takes(kCompare));
  access.at.position = access.take(Base::Float, coordinates_of(object));
  if (takes(kCompare)) access.at.compare = access.take(Base::Float);
  if (takes(kBias)) access.at.bias = access.take(Base::Float);
  if (takes(kLevel)) access.at.level = access.take(Base::Float);
  if (takes(kLevelZero))
    access.at.level =
        access.add(context.constant(context.module.zero(ir::kFloat), context.types.real, call.loc));
  if (takes(kGradients)) {
    access.at.gradients = access.take(Base::Float, axes_of(object));
    access.take(Base::Float, axes_of(object));
  }
  access.take_offset();
  const size_t before_offsets = (object.has(trait::kCombined) ? 1 : 2) + (takes(kCompare) ? 1 : 0);
  access.at.has_four_offsets =
      takes(kFourOffsets) && access.at.offset != 0 && call.arguments.size() >= before_offsets + 4;
  for (u32 i = 0; access.at.has_four_offsets && i < 3; ++i) access.take(Base::Int, 2);
  if (takes(kClamp) && access.has_more()) access.at.clamp = access.take(Base::Float);
  const bool gives_one = takes(kCompare) && !takes(kGather);
  const Type* result = gives_one        ? context.types.real
                       : takes(kGather) ? context.types.vector(texel->base, 4)
                                        : texel;
  return access.finish(gives_one ? result : context.types.vector(sampled_base(texel), 4), result,
                       [=](Emitter& e, const Sampling::Positions& at, Values in, bool is_sparse) {
                         return (at.has_four_offsets ? emit_four_gathers(e, at, in, how, is_sparse)
                                                     : emit_sample(e, at, in, how, is_sparse));
                       });
}

Value emit_read(Emitter& e, const Sampling::Positions& at, Values in, TypeId type, bool is_sparse) {
  ValueVector operands{image_at(e, in[0]), in[at.position]};
  add_image_operands(e, at, in, operands);
  const bool is_storage = e.shape_of(operands[0]).image().storage;
  return e.op(is_storage  ? (is_sparse ? Op::ImageSparseRead : Op::ImageRead)
              : is_sparse ? Op::ImageSparseFetch
                          : Op::ImageFetch,
              type, operands);
}

TypedExpr load(const Call& call) {
  Context& context = call.context;
  const ObjectInfo& object = *call.object.type->object;
  const u32 size = coordinates_of(object);
  const bool ends_with_level = has_levels(object);
  Sampling access(call);
  access.at.position =
      object.dim == Dim::SubpassData
          ? access.add(context.constant(context.module.zero(ir::numeric_type(Scalar::I32, 2)),
                                        context.types.vector(Base::Int, 2), call.loc))
          : access.take(Base::Int, size + (ends_with_level ? 1 : 0));
  if (object.has(trait::kMultisampled)) access.at.sample = access.take(Base::Int);
  if (object.dim == Dim::SubpassData)
    call.expect(access.at.sample != 0 ? 1 : 0, access.at.sample != 0 ? 1 : 0);
  if (!object.has(trait::kWritable)) access.take_offset();
  const Type* texel = call.object.type->element;
  return access.finish(context.types.vector(sampled_base(texel), 4), texel,
                       [=](Emitter& e, Sampling::Positions at, Values given, bool is_sparse) {
                         ValueVector in(given);
                         if (ends_with_level) {
                           at.level = static_cast<u8>(in.size());
                           in.push_back(e.part(given[at.position], size));
                           in[at.position] = e.components(given[at.position], 0, size);
                         }
                         return emit_read(e, at, in, e.expr.type, is_sparse);
                       });
}

TypedExpr level_of_detail(const Call& call) {
  Sampling access(call);
  access.take_sampler(std::nullopt);
  access.at.position = access.take(Base::Float, axes_of(*call.object.type->object));
  if (access.has_more()) call.expect(1, 1);
  const u32 which = call.row->detail;
  const Type* real = call.context.types.real;
  return access.finish(real, real, [=](Emitter& e, const Sampling::Positions& at, Values in, bool) {
    return e.part(e.op(Op::ImageQueryLod, ir::numeric_type(Scalar::F32, 2),
                       {sampled_image_at(e, in[0], in[at.sampler]), in[at.position]}),
                  which);
  });
}

TypedExpr dimensions(const Call& call) {
  Context& context = call.context;
  const ObjectInfo& object = *call.object.type->object;
  const u32 sizes = coordinates_of(object) - (object.dim == Dim::Cube ? 1 : 0);
  const bool is_multisampled = object.has(trait::kMultisampled), is_mipped = has_levels(object);
  const bool takes_level = is_mipped && call.arguments.size() == sizes + 2;
  const u32 count = sizes + (takes_level || is_multisampled ? 1 : 0);
  if (!takes_level) call.expect(count, count);
  const TypedExpr all = context.share(context.expand(
      context.types.vector(Base::Uint, count), call.loc,
      {context.resources.pointer_to(call.object),
       takes_level ? call.as(0, Base::Uint) : context.uint(0)},
      Does::Vary, [=](Emitter& e, Values in) {
        const Value image = image_at(e, in[0]);
        const TypeId type = ir::numeric_type(Scalar::U32, sizes);
        const Value size = is_mipped ? e.op(Op::ImageQuerySizeLod, type, {image, in[1]})
                                     : e.op(Op::ImageQuerySize, type, {image});
        if (count == sizes) return size;
        return e.compose(e.expr.type,
                         {size, e.op(is_multisampled ? Op::ImageQuerySamples : Op::ImageQueryLevels,
                                     ir::kUint, {image})});
      }));
  TypedExpr rest = context.nothing(call.loc);
  for (u32 i = count; i-- > 0;)
    rest = call.with_output(i + (takes_level ? 1 : 0),
                            subscript(context, all, context.uint(i), call.loc), rest);
  return context.then(all, rest);
}

// The standard positions, in sixteenths of a pixel from its centre. Those of n samples start at n.
constexpr signed char kSamplePositions[][2] = {
    {0, 0},  {0, 0},   {4, 4},   {-4, -4}, {-2, -6}, {6, -2},  {-6, 2}, {2, 6},
    {1, -3}, {-1, 3},  {5, 1},   {-3, -5}, {-5, 5},  {-7, -1}, {3, 7},  {7, -7},
    {1, 1},  {-1, -3}, {-3, 2},  {4, -1},  {-5, -2}, {2, 5},   {5, 3},  {3, -5},
    {-2, 6}, {0, -7},  {-4, -6}, {-6, 4},  {-8, 0},  {7, -4},  {6, 7},  {-7, -8}};

TypedExpr sample_position(const Call& call) {
  Context& context = call.context;
  const Type* pair = context.types.vector(Base::Float, 2);
  const Type* table = context.types.array(pair, size32(kSamplePositions));
  ValueVector positions;
  for (const auto& [x, y] : kSamplePositions) {
    const auto sixteenths = [&](int n) {
      return context.module.scalar(Scalar::F32, encode_float(n / 16.0, Scalar::F32));
    };
    positions.push_back(context.module.composite(pair->ir, {sixteenths(x), sixteenths(y)}));
  }
  const TypedExpr index = context.expand(
      context.types.uint, call.loc,
      {context.resources.pointer_to(call.object), call.as(0, Base::Uint)}, Does::Vary,
      [](Emitter& e, Values in) {
        const Value count = e.op(Op::ImageQuerySamples, ir::kUint, {image_at(e, in[0])});
        const Value is_known =
            e.op(Op::LogicalAnd, {e.op(Op::ULessThan, ir::kBool, {in[1], count}),
                                  e.op(Op::ULessThanEqual, ir::kBool, {count, e.uint(16)})});
        return e.select(is_known, e.op(Op::IAdd, {count, in[1]}), e.uint(0));
      });
  return subscript(
      context, context.constant(context.module.composite(table->ir, positions), table, call.loc),
      index, call.loc);
}

constexpr u32 kChannel = kGather | kFourOffsets;

constexpr Intrinsic kTextureRows[] = {
    {"Sample", 1, 5, sample, Op::Nop, kClamp},
    {"SampleBias", 2, 6, sample, Op::Nop, kBias | kClamp},
    {"SampleLevel", 2, 5, sample, Op::Nop, kLevel},
    {"SampleGrad", 3, 7, sample, Op::Nop, kGradients | kClamp},
    {"SampleCmp", 2, 6, sample, Op::Nop, kCompare | kClamp},
    {"SampleCmpBias", 3, 7, sample, Op::Nop, kCompare | kBias | kClamp},
    {"SampleCmpGrad", 4, 8, sample, Op::Nop, kCompare | kGradients | kClamp},
    {"SampleCmpLevel", 3, 6, sample, Op::Nop, kCompare | kLevel},
    {"SampleCmpLevelZero", 2, 5, sample, Op::Nop, kCompare | kLevelZero},
    {"Gather", 1, 4, sample, Op::Nop, kGather},
    {"GatherRed", 1, 7, sample, Op::Nop, kChannel},
    {"GatherGreen", 1, 7, sample, Op::Nop, kChannel | 1},
    {"GatherBlue", 1, 7, sample, Op::Nop, kChannel | 2},
    {"GatherAlpha", 1, 7, sample, Op::Nop, kChannel | 3},
    {"GatherCmp", 2, 5, sample, Op::Nop, kGather | kCompare},
    {"GatherCmpRed", 2, 8, sample, Op::Nop, kChannel | kCompare},
    {"GatherCmpGreen", 2, 8, sample, Op::Nop, kChannel | kCompare | 1},
    {"GatherCmpBlue", 2, 8, sample, Op::Nop, kChannel | kCompare | 2},
    {"GatherCmpAlpha", 2, 8, sample, Op::Nop, kChannel | kCompare | 3},
    {"CalculateLevelOfDetail", 1, 2, level_of_detail, Op::Nop, 0},
    {"CalculateLevelOfDetailUnclamped", 1, 2, level_of_detail, Op::Nop, 1},
    {"Load", 1, 4, load},
    {"SubpassLoad", 0, 1, load},
    {"GetDimensions", 1, 5, dimensions},
    {"GetSamplePosition", 1, 1, sample_position},
};
constexpr NameTable kTextureTable(kTextureRows);

}  // namespace

const Intrinsic* find_texture_method(const ObjectInfo& object, std::string_view name) {
  const Intrinsic* row = kTextureTable.find(name);
  if (row == nullptr || (object.dim == Dim::SubpassData) != (name == "SubpassLoad")) return nullptr;
  if (row->check == load) return object.dim != Dim::Cube ? row : nullptr;
  if (row->check == sample_position) return object.has(trait::kMultisampled) ? row : nullptr;
  if (row->check == dimensions) return row;
  const bool fits =
      ((row->detail & kGather) == 0 || object.dim == Dim::Dim2D || object.dim == Dim::Cube) &&
      ((row->detail & kCompare) == 0 || object.dim != Dim::Dim3D);
  return fits && has_levels(object) ? row : nullptr;
}

TypedExpr texel_of(Context& context, const TypedExpr& image, const TypedExpr& position,
                   const TypedExpr* level, Loc loc) {
  const ObjectInfo& object = *image.type->object;
  if (object.dim == Dim::Cube || object.dim == Dim::SubpassData)
    context.fail(loc, "'{}' cannot be indexed", object.name);
  Types& types = context.types;
  TypedExprVector operands{
      context.resources.pointer_to(image),
      convert(context, position, types.scalar_or_vector(Base::Uint, coordinates_of(object)))};
  Sampling::Positions at;
  at.position = 1;
  if (has_levels(object) || object.has(trait::kMultisampled)) {
    operands.push_back(level != nullptr ? convert(context, *level, types.uint) : context.uint(0));
    (has_levels(object) ? at.level : at.sample) = 2;
  }
  const Type* type = image.type->element;
  const Scalar sampled = scalar_of(sampled_base(type));
  const auto read = [=](Emitter& e, Values in) {
    return from_channels(e, emit_read(e, at, in, ir::numeric_type(sampled, 4), false), type);
  };
  if (!object.has(trait::kWritable))
    return {context.expand(type, loc, operands, Does::Vary, read).node, type, loc,
            Access::ReadOnly};
  const TypedExpr place = context.expand_place(
      ExprKind::Expanded, type, loc, operands, read, [=](Emitter& e, Values in, Value value) {
        // An image may have more channels than its declaration says, and Vulkan wants them all.
        ValueVector channels{is_stored_as_words(type)
                                 ? e.bitcast(value, ir::numeric_type(sampled, type->size() * 2))
                                 : e.convert(value, e.like(value, sampled))};
        for (u32 i = e.shape_of(channels[0]).count; i < 4; ++i)
          channels.push_back(e.component(channels[0], 0));
        ValueVector all{image_at(e, in[0]), in[1],
                        e.compose(ir::numeric_type(sampled, 4), channels)};
        add_image_operands(e, at, in, all);
        e.effect(Op::ImageWrite, all);
        return Value();
      });
  place.node->op = Op::ImageRead;
  return place;
}

}  // namespace shale::hlsl
