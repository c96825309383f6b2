#include "front/hlsl/builtins/emit/textures.h"

#include <algorithm>

#include "front/hlsl/interface/resources.h"

namespace shale::hlsl::emit {
namespace {

using ir::TypeId;
using spv::ImageOperands;

// Loads the image, without the sampler that it may be combined with.
Value image_at(Emitter& e, Value pointer) {
  const Value loaded = e.load(pointer);
  const ir::Type type = e.shape_of(loaded);
  return type.is(ir::TypeKind::SampledImage) ? e.op(Op::Image, type.element, {loaded}) : loaded;
}

// The two pointers are the same for an image that is combined with its sampler.
Value sampled_image_at(Emitter& e, Value image_pointer, Value sampler_pointer) {
  if (image_pointer == sampler_pointer) return e.load(image_pointer);
  const Value image = image_at(e, image_pointer);
  return e.op(Op::SampledImage, e.module.types.sampled_image(e.type_of(image)),
              {image, e.load(sampler_pointer)});
}

// Appends SPIR-V's mask of image operands, and the operands in the order of its bits.
void add_image_operands(Emitter& e, const ImageAccess& at, Values in, ValueVector& operands) {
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

Op sampling_instruction(const ImageAccess& at, bool gathers) {
  // By the kind of access, then whether it compares, then whether it is sparse.
  constexpr Op kCodes[][2][2] = {
      {{Op::ImageSampleImplicitLod, Op::ImageSparseSampleImplicitLod},
       {Op::ImageSampleDrefImplicitLod, Op::ImageSparseSampleDrefImplicitLod}},
      {{Op::ImageSampleExplicitLod, Op::ImageSparseSampleExplicitLod},
       {Op::ImageSampleDrefExplicitLod, Op::ImageSparseSampleDrefExplicitLod}},
      {{Op::ImageGather, Op::ImageSparseGather}, {Op::ImageDrefGather, Op::ImageSparseDrefGather}}};
  const u32 kind = gathers ? 2 : at.level != 0 || at.gradients != 0 ? 1 : 0;
  return kCodes[kind][at.compare != 0 ? 1 : 0][at.is_sparse ? 1 : 0];
}

Value sample_or_gather(Emitter& e, const ImageAccess& at, Values in, bool gathers) {
  ValueVector operands{sampled_image_at(e, in[0], in[at.sampler]), in[at.position]};
  if (at.compare != 0) operands.push_back(in[at.compare]);
  if (at.compare == 0 && gathers) operands.push_back(e.module.int32(e.row().detail));
  add_image_operands(e, at, in, operands);
  return e.op(sampling_instruction(at, gathers), e.expr.type, operands);
}

// SPIR-V takes four offsets only as constants. For other offsets, component i comes from a separate
// gather at offset i. The residency code is that of the last non-resident gather, if there is one.
Value gather_at_each_offset(Emitter& e, ImageAccess at, Values in) {
  at.has_four_offsets = false;
  ValueVector texels;
  Value status;
  for (u32 i = 0; i < 4; ++i, ++at.offset) {
    const Value gathered = sample_or_gather(e, at, in, true);
    texels.push_back(e.part(at.is_sparse ? e.part(gathered, 1) : gathered, i));
    if (!at.is_sparse) continue;
    const Value code = e.part(gathered, 0);
    status = status ? e.select(e.op(Op::ImageSparseTexelsResident, ir::kBool, {code}), status, code)
                    : code;
  }
  const Value all = e.compose(ir::numeric_type(e.shape_of(texels[0]).scalar, 4), texels);
  return at.is_sparse ? e.compose(e.expr.type, {status, all}) : all;
}

Value read_channels(Emitter& e, const ImageAccess& at, Values in, TypeId type) {
  ValueVector operands{image_at(e, in[0]), in[at.position]};
  add_image_operands(e, at, in, operands);
  const bool is_storage = e.shape_of(operands[0]).image().storage;
  return e.op(is_storage     ? (at.is_sparse ? Op::ImageSparseRead : Op::ImageRead)
              : at.is_sparse ? Op::ImageSparseFetch
                             : Op::ImageFetch,
              type, operands);
}

}  // namespace

Value sample(Emitter& e, Values in) {
  return sample_or_gather(e, e.data<ImageAccess>(), in, false);
}

Value gather(Emitter& e, Values in) {
  const auto& at = e.data<ImageAccess>();
  if (!at.has_four_offsets) return sample_or_gather(e, at, in, true);
  const Values offsets = in.subspan(at.offset, 4);
  if (!std::ranges::all_of(offsets, [&](Value offset) { return e.module.is_constant(offset); }))
    return gather_at_each_offset(e, at, in);
  ValueVector with_array(in);
  with_array[at.offset] = e.compose(e.module.array_type(e.type_of(offsets[0]), 4), offsets);
  return sample_or_gather(e, at, with_array, true);
}

Value load_texel(Emitter& e, Values in) {
  ImageAccess at = e.data<ImageAccess>();
  ValueVector operands(in);
  if (at.position_ends_with_level) {
    const u32 coordinates = e.shape_of(in[at.position]).count - 1;
    at.level = static_cast<u8>(operands.size());
    operands.push_back(e.part(in[at.position], coordinates));
    operands[at.position] = e.components(in[at.position], 0, coordinates);
  }
  return read_channels(e, at, operands, e.expr.type);
}

Value level_of_detail(Emitter& e, Values in) {
  const auto& at = e.data<ImageAccess>();
  return e.part(e.op(Op::ImageQueryLod, ir::numeric_type(Scalar::F32, 2),
                     {sampled_image_at(e, in[0], in[at.sampler]), in[at.position]}),
                e.row().detail);
}

Value texel_from_channels(Emitter& e, Values in) {
  const Type* type = e.type();
  return is_stored_as_words(type) ? e.bitcast(e.components(in[0], 0, type->size() * 2), type->ir)
                                  : e.convert(e.components(in[0], 0, type->size()), type->ir);
}

Value read_texel(Emitter& e, Values in) {
  const TypeId channels = ir::numeric_type(scalar_of(sampled_base(e.type())), 4);
  return texel_from_channels(e, {read_channels(e, e.data<ImageAccess>(), in, channels)});
}

Value write_texel(Emitter& e, Values in, Value value) {
  const Type* type = e.type();
  const Scalar sampled = scalar_of(sampled_base(type));
  ValueVector channels{is_stored_as_words(type)
                           ? e.bitcast(value, ir::numeric_type(sampled, type->size() * 2))
                           : e.convert(value, e.like(value, sampled))};
  // The bound image may have more channels than the declaration says, and Vulkan requires a value
  // for each of them.
  for (u32 i = e.shape_of(channels[0]).count; i < 4; ++i)
    channels.push_back(e.component(channels[0], 0));
  ValueVector operands{image_at(e, in[0]), in[1],
                       e.compose(ir::numeric_type(sampled, 4), channels)};
  add_image_operands(e, e.data<ImageAccess>(), in, operands);
  e.effect(Op::ImageWrite, operands);
  return {};
}

Value part_of_pair(Emitter& e, Values in) { return e.part(in[0], e.data<u32>()); }

Value image_dimensions(Emitter& e, Values in) {
  const auto& query = e.data<SizeQuery>();
  const Value image = image_at(e, in[0]);
  const TypeId type = ir::numeric_type(Scalar::U32, query.sizes);
  const Value size = query.has_levels ? e.op(Op::ImageQuerySizeLod, type, {image, in[1]})
                                      : e.op(Op::ImageQuerySize, type, {image});
  if (e.type()->size() == query.sizes) return size;
  const Op count = query.has_levels ? Op::ImageQueryLevels : Op::ImageQuerySamples;
  return e.compose(e.expr.type, {size, e.op(count, ir::kUint, {image})});
}

Value sample_position_index(Emitter& e, Values in) {
  const Value count = e.op(Op::ImageQuerySamples, ir::kUint, {image_at(e, in[0])});
  const Value is_known =
      e.op(Op::LogicalAnd, {e.op(Op::ULessThan, ir::kBool, {in[1], count}),
                            e.op(Op::ULessThanEqual, ir::kBool, {count, e.uint(16)})});
  return e.select(is_known, e.op(Op::IAdd, {count, in[1]}), e.uint(0));
}

}  // namespace shale::hlsl::emit
