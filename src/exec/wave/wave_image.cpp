// Image instructions: their operands, and what is undefined about them.
#include "base/text.h"
#include "exec/wave/wave.h"
#include "job/numbers.h"

namespace shale::exec {

struct Wave::ImageOperands {
  explicit ImageOperands(const Operation& operation) : coordinate(&operation.operands.at(1)) {
    using enum spv::ImageOperands;
    const std::string_view name = grammar_of(operation.inst->op).name();
    const auto says = [&](const char* word) { return name.find(word) != std::string_view::npos; };
    is_projective = says("Proj");
    gathers = says("Gather");
    is_implicit = says("Implicit") || says("QueryLod");
    samples = gathers || is_implicit || says("Explicit");
    first_result = says("Sparse") ? 1 : 0;
    const Operand *next = operation.operands.data() + 2,
                  *end = operation.operands.data() + operation.operands.size();
    if (next != end && next->type != ir::TypeId::None)
      (says("Dref") ? reference : says("Pointer") ? sample : extra) = next++;
    const u32 mask = next != end ? (next++)->literal : 0;
    const auto take = [&](spv::ImageOperands bit, const Operand*& operand) {
      if ((mask & raw(bit)) != 0 && next != end) operand = next++;
    };
    take(Bias, bias);
    take(Lod, lod);
    take(Grad, gradients[0]);
    take(Grad, gradients[1]);
    take(ConstOffset, offset);
    take(Offset, offset);
    take(ConstOffsets, offsets);
    take(Sample, sample);
    take(MinLod, least_lod);
    if (next != end) next = end - 1;
    take(Offsets, offsets);
  }

  const Operand* coordinate;
  const Operand* extra = nullptr;  // what is written, or the component to gather
  const Operand *reference = nullptr, *bias = nullptr, *lod = nullptr, *offset = nullptr,
                *offsets = nullptr, *sample = nullptr, *least_lod = nullptr;
  const Operand* gradients[2] = {};
  bool is_projective, gathers, is_implicit, samples;
  u32 first_result;  // after the residency code
  Operand colour;    // the result without it
};

Wave::Texture Wave::texture_of(const Operand& handle, u32 lane) const {
  const u32 word = cell(handle.cells[0])[lane], index = (word >> address::kElementBits) - 1;
  const std::vector<Descriptor>& descriptors = program_.interface->descriptors;
  if (index >= descriptors.size() || !descriptors[index].is_image()) return {};
  return {memory_at(word), &descriptors[index]};
}

void Wave::run_image(const Operation& operation) {
  const Op op = operation.inst->op;
  const ir::Types& types = program_.constants->module().types;
  const bool is_query = op == Op::ImageQuerySize || op == Op::ImageQuerySizeLod ||
                        op == Op::ImageQueryLevels || op == Op::ImageQuerySamples;
  std::optional<ImageOperands> operands;
  if (!is_query) {
    const std::vector<u32>& cells = operation.result.cells;
    operands.emplace(operation).colour = operation.result;
    if (operands->first_result != 0)
      operands->colour = {ir::TypeId::None,
                          types[types.part(operation.result.type, 1)].scalar,
                          {cells.begin() + 1, cells.end()}};
  }
  // This one takes a pointer to the image, whose high word is the handle.
  const Operand handle = op == Op::ImageTexelPointer
                             ? Operand{{}, Scalar::U32, {operation.operands[0].cells[1]}}
                             : operation.operands[0];
  steps_ += u64{lane_count(active_)} * 8;
  for (const u32 lane : active_lanes()) {
    const Texture texture = texture_of(handle, lane);
    const Origin origin = origin_of(handle, lane);
    fill(operation.result, lane,
         origin != 0                 ? origin
         : texture.memory == nullptr ? born(Cause::OutOfBounds)
                                     : 0);
    if (origin != 0 || texture.memory == nullptr) continue;
    is_query            ? query_image(operation, texture, lane)
    : operands->samples ? sample_image(operation, *operands, texture, lane)
                        : access_texel(operation, *operands, texture, lane);
  }
}

void Wave::query_image(const Operation& operation, Texture texture, u32 lane) {
  const Resource& image = *texture.memory->resource;
  const ir::ImageShape shape = texture.descriptor->shape;
  const Operand& result = operation.result;
  if (operation.inst->op == Op::ImageQueryLevels) return set(result[0], lane, {image.levels});
  if (operation.inst->op == Op::ImageQuerySamples) return set(result[0], lane, {image.samples});
  Datum level = operation.operands.size() > 1 ? get(operation.operands[1][0], lane) : Datum{};
  if (level.origin == 0 && level.bits >= image.levels) level.origin = born(Cause::OutsideImage);
  Triple size = ImageView(image, shape).size(static_cast<u32>(level.bits));
  if (shape.dim == spv::Dim::Cube) size[2] /= 6;
  for (u32 i = 0; i < result.size(); ++i)
    set(result[i], lane, {size.at(shape.arrayed && i + 1 == result.size() ? 2 : i), level.origin});
}

void Wave::access_texel(const Operation& operation, const ImageOperands& operands, Texture texture,
                        u32 lane) {
  Memory& memory = *texture.memory;
  const Format format = memory.resource->format;
  const ir::ImageShape shape = texture.descriptor->shape;
  const ImageView view(*memory.resource, shape);
  Origin origin = 0;
  const auto number = [&](const Operand* operand, u32 index) {
    if (operand == nullptr || index >= operand->size()) return 0U;
    const Datum datum = get((*operand)[index], lane);
    if (origin == 0) origin = datum.origin;
    return static_cast<u32>(sign_extend(datum.bits, operand->scalar));
  };
  Texel texel{};
  for (u32 axis = 0; axis < view.dimensions(); ++axis)
    texel[axis] =
        static_cast<i32>(number(operands.coordinate, axis) + number(operands.offset, axis) +
                         (shape.dim == spv::Dim::SubpassData ? places[lane][axis] : 0));
  if (shape.arrayed && shape.dim != spv::Dim::Cube)
    texel[2] = static_cast<i32>(number(operands.coordinate, view.dimensions()));
  const u32 level = number(operands.lod, 0);
  const std::optional<u64> offset = view.locate(texel, level, number(operands.sample, 0));

  const Op op = operation.inst->op;
  const bool only_reads = op != Op::ImageWrite && op != Op::ImageTexelPointer;
  if (origin != 0)
    return op == Op::ImageWrite ? observe(origin, lane, "is used as a coordinate")
                                : fill(operation.result, lane, origin);
  if (!offset && (shape.dim == spv::Dim::Buffer || !only_reads)) {
    const Triple size = view.size(0);
    const bool is_discarded = op == Op::ImageWrite && shape.dim != spv::Dim::Buffer;
    report(
        is_discarded ? Fault::DiscardedWrite : Fault::OutOfBounds, lane,
        [&] {
          const std::string name = texture.descriptor->label();
          if (shape.dim == spv::Dim::Buffer)
            return formatted("texel {} is out of bounds of '{}', which has {}", texel[0], name,
                             size[0]);
          return formatted("texel ({}, {}, {}) is out of bounds of '{}', which is {}x{}x{}{}",
                           texel[0], texel[1], texel[2], name, size[0], size[1], size[2],
                           is_discarded ? ", so the write is discarded" : "");
        },
        {},
        shape.dim == spv::Dim::Buffer && texel[0] >= 0 ? (texel[0] + u64{1}) * format.size() : 0);
  }
  if (!offset)
    return fill(operation.result, lane,
                run_.job.robust_images && only_reads ? 0 : born(Cause::OutsideImage));
  if (op == Op::ImageTexelPointer)
    return set(operation.result[0], lane,
               {pair_key(cell(operation.operands[0].cells[1])[lane], static_cast<u32>(*offset))});

  u8* bytes = memory.bytes->data() + *offset;
  const u32 size = stored_size(format.scalar);
  for (u32 i = 0; only_reads && i < operands.colour.size(); ++i) {
    const bool is_marked = !memory.origins.empty() && i < format.channels;
    set(operands.colour[i], lane,
        {read_channel(bytes, format, i, operands.colour.scalar),
         is_marked ? memory.origins[*offset + u64{i} * size] : 0});
  }
  for (u32 i = 0; !only_reads && !has_lane(helpers_, lane) &&
                  i < std::min(format.channels, operands.extra->size());
       ++i) {
    const Datum datum = get((*operands.extra)[i], lane);
    write_channel(bytes, format, i, operands.extra->scalar, datum.bits);
    if (datum.origin != 0 || !memory.origins.empty())
      mark(operation, memory, *offset + u64{i} * size, size, lane, datum.origin);
  }
}

Vector Wave::coordinate_of(const ImageOperands& operands, u32 dimensions, u32 lane,
                           Origin& origin) const {
  const auto real = [&](u32 index) {
    const Datum datum = get((*operands.coordinate)[index], lane);
    if (origin == 0) origin = datum.origin;
    return decode_float(datum.bits, operands.coordinate->scalar);
  };
  Vector coordinate{};
  for (u32 axis = 0; axis < dimensions; ++axis)
    coordinate[axis] =
        operands.is_projective ? static_cast<float>(real(axis) / real(dimensions)) : real(axis);
  return coordinate;
}

void Wave::sample_image(const Operation& operation, const ImageOperands& operands, Texture texture,
                        u32 lane) {
  const u32 sampler_index =
      (cell(operation.operands[0].cells.back())[lane] >> address::kElementBits) - 1;
  const Sampler* sampler = sampler_index < run_.bound[stage_].size()
                               ? run_.bound[stage_][sampler_index].sampler
                               : nullptr;
  if (sampler == nullptr) return fill(operation.result, lane, born(Cause::OutOfBounds));
  const ImageView view(*texture.memory->resource, texture.descriptor->shape);
  const u32 dimensions = view.dimensions();
  const bool is_query = operation.inst->op == Op::ImageQueryLod;
  Origin origin = 0, lod_origin = 0;
  const auto value = [&](const Operand* operand, u32 index, Origin& into) {
    if (operand == nullptr || index >= operand->size()) return 0.0;
    const Datum datum = get((*operand)[index], lane);
    if (into == 0) into = datum.origin;
    return is_float(operand->scalar)
               ? decode_float(datum.bits, operand->scalar)
               : static_cast<double>(static_cast<i32>(sign_extend(datum.bits, operand->scalar)));
  };
  Lookup lookup{coordinate_of(operands, dimensions, lane, origin),
                0,
                value(operands.lod, 0, lod_origin),
                operands.least_lod != nullptr ? value(operands.least_lod, 0, lod_origin) : -1e9,
                {},
                {}};
  if (texture.descriptor->shape.arrayed && !is_query)
    lookup.layer = value(operands.coordinate, dimensions, origin);
  if (operands.reference != nullptr)
    lookup.reference = static_cast<float>(
        value(operands.reference, 0, origin) /
        (operands.is_projective ? value(operands.coordinate, dimensions, origin) : 1));
  for (u32 axis = 0; axis < dimensions; ++axis)
    lookup.offset[axis] = static_cast<i32>(value(operands.offset, axis, origin));

  if (operands.is_implicit || operands.gradients[0] != nullptr) {
    const u32 corner = lane & ~3U;
    if (operands.is_implicit && (active_ >> corner & 7) != 7)
      lod_origin = born(Cause::MissingNeighbour);
    std::array<Vector, 2> slopes{};
    for (u32 side = 0; side < 2 && lod_origin == 0; ++side) {
      const Vector from =
          operands.is_implicit ? coordinate_of(operands, dimensions, corner, lod_origin) : Vector{};
      const Vector to = operands.is_implicit
                            ? coordinate_of(operands, dimensions, corner + 1 + side, lod_origin)
                            : Vector{};
      for (u32 axis = 0; axis < dimensions; ++axis)
        slopes[side][axis] =
            to[axis] - from[axis] + value(operands.gradients[side], axis, lod_origin);
    }
    lookup.lod =
        view.lod_for(lookup.coordinate, slopes[0], slopes[1]) + value(operands.bias, 0, lod_origin);
  }
  if (origin == 0 && (is_query || view.depends_on_lod(*sampler))) origin = lod_origin;

  Colour colour{view.level_for(*sampler, lookup.lod), lookup.lod + sampler->bias};
  const auto channel = static_cast<u32>(static_cast<i32>(value(operands.extra, 0, origin)));
  if (!is_query)
    colour =
        operands.gathers ? view.gather(*sampler, lookup, channel) : view.sample(*sampler, lookup);
  // With four offsets, each gives the first texel of its own square.
  for (u32 i = 0; operands.offsets != nullptr && i < 4; ++i) {
    lookup.offset = {static_cast<i32>(value(operands.offsets, i * 2, origin)),
                     static_cast<i32>(value(operands.offsets, i * 2 + 1, origin)), 0};
    colour[i] = view.gather(*sampler, lookup, channel)[3];
  }
  const Operand& result = operands.colour;
  for (u32 i = 0; i < result.size(); ++i)
    set(result[i], lane,
        {is_float(result.scalar)
             ? encode_float(colour.at(i), result.scalar)
             : truncate_bits(static_cast<u64>(static_cast<i64>(colour.at(i))), result.scalar),
         origin});
}

}  // namespace shale::exec
