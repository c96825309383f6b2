#include "exec/wave/images.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "eval/nan.h"
#include "exec/image.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

bool queries_dimensions(Op op) {
  return op == Op::ImageQuerySize || op == Op::ImageQuerySizeLod || op == Op::ImageQueryLevels ||
         op == Op::ImageQuerySamples;
}

// The operands of an instruction that has a coordinate, by their role. One that is absent is null.
struct ImageArguments {
  ImageArguments() = default;
  ImageArguments(const Operation& operation, const ir::Types& types)
      : coordinate(&operation.operands.at(1)), colour(operation.result) {
    using enum spv::ImageOperands;
    const std::string_view name = grammar_of(operation.inst->op).name();
    const auto name_has = [&](const char* word) {
      return name.find(word) != std::string_view::npos;
    };
    is_projective = name_has("Proj");
    gathers = name_has("Gather");
    has_implicit_lod = name_has("Implicit") || name_has("QueryLod");
    uses_sampler = gathers || has_implicit_lod || name_has("Explicit");
    if (name_has("Sparse")) {
      colour.scalar = types[types.part(colour.type, 1)].scalar;
      colour.cells.erase(colour.cells.begin());
    }
    const Operand *next = operation.operands.data() + 2,
                  *end = operation.operands.data() + operation.operands.size();
    if (next != end && next->type != ir::TypeId::None)
      (name_has("Dref")      ? reference
       : name_has("Pointer") ? sample
       : gathers             ? component
                             : texel) = next++;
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
    take(MinLod, min_lod);
    // Memory scopes may come in between. The executor does not need those.
    if (next != end) next = end - 1;
    take(Offsets, offsets);
  }

  const Operand* coordinate = nullptr;
  const Operand* texel = nullptr;      // the value to write
  const Operand* component = nullptr;  // the channel to gather
  const Operand *reference = nullptr, *bias = nullptr, *lod = nullptr, *offset = nullptr,
                *offsets = nullptr, *sample = nullptr, *min_lod = nullptr;
  const Operand* gradients[2] = {};
  bool is_projective = false, gathers = false, has_implicit_lod = false, uses_sampler = false;
  Operand colour;  // the result, without a sparse operation's residency code
};

// Reads operands of one lane, and remembers the first undefined one. An absent operand reads as 0.
struct ArgumentReader {
  u64 bits(const Operand* operand, u32 index) {
    if (operand == nullptr || index >= operand->size()) return 0;
    const TrackedValue value = registers.get((*operand)[index], lane);
    origin = first_origin(origin, value.origin);
    return value.bits;
  }
  i32 integer(const Operand* operand, u32 index = 0) {
    return operand == nullptr
               ? 0
               : static_cast<i32>(sign_extend(bits(operand, index), operand->scalar));
  }
  double real(const Operand* operand, u32 index = 0) {
    if (operand == nullptr || !is_float(operand->scalar)) return integer(operand, index);
    return decode_float(bits(operand, index), operand->scalar);
  }

  const Registers& registers;
  u32 lane;
  Origin origin = 0;
};

class ImageOperation {
 public:
  ImageOperation(const Operation& operation, const ir::Types& types, const ControlFlow& flow,
                 Registers& registers, AddressSpace& space, FaultReporter& reporter)
      : operation_(operation),
        op_(operation.inst->op),
        arguments_(queries_dimensions(op_) ? ImageArguments() : ImageArguments(operation, types)),
        flow_(flow),
        registers_(registers),
        space_(space),
        reporter_(reporter) {}

  void run(u32 lane, Triple position) {
    // ImageTexelPointer takes a pointer to the image, and the high word of that is the handle.
    const Operand& image_operand = operation_.operands[0];
    const u32 handle =
        registers_.words(image_operand.cells[op_ == Op::ImageTexelPointer ? 1 : 0])[lane];
    const AddressSpace::Image image = space_.image_at(handle);
    Origin origin = registers_.origin_of(image_operand, lane);
    if (origin == 0 && image.memory == nullptr)
      origin = reporter_.undefined_here(Cause::OutOfBounds);
    registers_.clear(operation_.result, lane, origin);
    if (origin != 0) return;
    const ImageView view(*image.memory->resource, image.descriptor->shape);
    if (queries_dimensions(op_)) return query(image, view, lane);
    if (arguments_.uses_sampler) return sample(view, image.descriptor->shape.arrayed, lane);
    access_texel(image, view, handle, lane, position);
  }

 private:
  void query(AddressSpace::Image image, const ImageView& view, u32 lane) {
    const Resource& resource = *image.memory->resource;
    const ir::ImageShape shape = image.descriptor->shape;
    const Operand& result = operation_.result;
    if (op_ == Op::ImageQueryLevels) return registers_.set(result[0], lane, {resource.levels});
    if (op_ == Op::ImageQuerySamples) return registers_.set(result[0], lane, {resource.samples});
    TrackedValue level;
    if (operation_.operands.size() > 1) level = registers_.get(operation_.operands[1][0], lane);
    if (level.origin == 0 && level.bits >= resource.levels)
      level.origin = reporter_.undefined_here(Cause::OutsideImage);
    Triple size = view.size(static_cast<u32>(level.bits));
    if (shape.dim == spv::Dim::Cube) size[2] /= 6;
    for (u32 i = 0; i < result.size(); ++i) {
      const bool is_layer_count = shape.arrayed && i + 1 == result.size();
      registers_.set(result[i], lane, {size.at(is_layer_count ? 2 : i), level.origin});
    }
  }

  void access_texel(AddressSpace::Image image, const ImageView& view, u32 handle, u32 lane,
                    Triple position) {
    const ir::ImageShape shape = image.descriptor->shape;
    ArgumentReader read{registers_, lane};
    Texel texel{};
    for (u32 axis = 0; axis < view.dimensions(); ++axis) {
      auto sum = static_cast<u32>(read.integer(arguments_.coordinate, axis));
      sum += static_cast<u32>(read.integer(arguments_.offset, axis));
      texel[axis] =
          static_cast<i32>(shape.dim == spv::Dim::SubpassData ? sum + position[axis] : sum);
    }
    if (shape.arrayed && shape.dim != spv::Dim::Cube)
      texel[2] = read.integer(arguments_.coordinate, view.dimensions());
    const auto level = static_cast<u32>(read.integer(arguments_.lod));
    const std::optional<u64> offset =
        view.locate(texel, level, static_cast<u32>(read.integer(arguments_.sample)));

    if (read.origin != 0) {
      if (op_ == Op::ImageWrite)
        reporter_.check_defined(read.origin, lane, "is used as a coordinate");
      registers_.clear(operation_.result, lane, read.origin);
    } else if (!offset) {
      const bool only_reads = op_ != Op::ImageWrite && op_ != Op::ImageTexelPointer;
      if (shape.dim == spv::Dim::Buffer || !only_reads) report_outside(image, view, texel, lane);
      const bool gives_zero = only_reads && space_.has_robust_images();
      registers_.clear(operation_.result, lane,
                       gives_zero ? 0 : reporter_.undefined_here(Cause::OutsideImage));
    } else if (op_ == Op::ImageTexelPointer) {
      registers_.set(operation_.result[0], lane, {pair_key(handle, static_cast<u32>(*offset))});
    } else if (op_ == Op::ImageWrite) {
      write_texel(*image.memory, *offset, lane);
    } else {
      read_texel(*image.memory, *offset, lane);
    }
  }

  void report_outside(AddressSpace::Image image, const ImageView& view, Texel texel, u32 lane) {
    const bool is_buffer = image.descriptor->is_texel_buffer(),
               is_discarded = op_ == Op::ImageWrite && !is_buffer;
    const auto message = [&] {
      const std::string name = image.descriptor->label();
      const Triple size = view.size(0);
      if (is_buffer)
        return formatted("texel {} is out of bounds of '{}', which has {}", texel[0], name,
                         size[0]);
      return formatted("texel ({}, {}, {}) is out of bounds of '{}', which is {}x{}x{}{}", texel[0],
                       texel[1], texel[2], name, size[0], size[1], size[2],
                       is_discarded ? ", so the write is discarded" : "");
    };
    const u64 needed_bytes = is_buffer && texel[0] >= 0
                                 ? (texel[0] + u64{1}) * image.memory->resource->format.size()
                                 : 0;
    reporter_.report(is_discarded ? Fault::DiscardedWrite : Fault::OutOfBounds, lane, message,
                     {{}, needed_bytes});
  }

  void read_texel(const Memory& memory, u64 offset, u32 lane) {
    const Format format = memory.resource->format;
    const Operand& colour = arguments_.colour;
    for (u32 i = 0; i < colour.size(); ++i) {
      const bool is_tracked = !memory.origins.empty() && i < format.channels;
      registers_.set(
          colour[i], lane,
          {read_channel(memory.bytes->data() + offset, format, i, colour.scalar),
           is_tracked ? memory.origins[offset + u64{i} * stored_size(format.scalar)] : 0});
    }
  }

  void write_texel(Memory& memory, u64 offset, u32 lane) {
    if (flow_.helpers().has(lane)) return;
    const Format format = memory.resource->format;
    const Operand& texel = *arguments_.texel;
    const u32 size = stored_size(format.scalar);
    for (u32 i = 0; i < std::min(format.channels, texel.size()); ++i) {
      const TrackedValue value = registers_.get(texel[i], lane);
      write_channel(memory.bytes->data() + offset, format, i, texel.scalar, value.bits);
      space_.track_store(operation_, memory, offset + u64{i} * size, size, lane, value.origin);
    }
  }

  // Divides by the coordinate's last component, if the instruction is projective.
  double projected(ArgumentReader& read, double value, u32 dimensions) const {
    if (!arguments_.is_projective) return value;
    return static_cast<float>(value / read.real(arguments_.coordinate, dimensions));
  }

  Vector coordinate_of(ArgumentReader& read, u32 dimensions) const {
    Vector coordinate{};
    for (u32 axis = 0; axis < dimensions; ++axis)
      coordinate[axis] = projected(read, read.real(arguments_.coordinate, axis), dimensions);
    return coordinate;
  }

  // Returns how the coordinate changes from one pixel to the next, along x and along y.
  std::array<Vector, 2> gradients_of(ArgumentReader& read, u32 dimensions) const {
    const u32 corner = read.lane & ~3U;
    const LaneMask needed = LaneMask::quad_of(corner) & ~LaneMask::of(corner + 3);
    if (arguments_.has_implicit_lod && (needed & ~flow_.active()).any())
      read.origin = reporter_.undefined_here(Cause::MissingNeighbour);
    const auto coordinate_in = [&](u32 lane) {
      ArgumentReader neighbour{registers_, lane};
      const Vector coordinate = coordinate_of(neighbour, dimensions);
      read.origin = first_origin(read.origin, neighbour.origin);
      return coordinate;
    };
    std::array<Vector, 2> gradients{};
    for (u32 side = 0; side < 2 && read.origin == 0; ++side) {
      if (arguments_.has_implicit_lod) {
        const Vector from = coordinate_in(corner), to = coordinate_in(corner + 1 + side);
        for (u32 axis = 0; axis < dimensions; ++axis) gradients[side][axis] = to[axis] - from[axis];
      } else {
        for (u32 axis = 0; axis < dimensions; ++axis)
          gradients[side][axis] = read.real(arguments_.gradients[side], axis);
      }
    }
    return gradients;
  }

  void sample(const ImageView& view, bool is_arrayed, u32 lane) {
    const Sampler* sampler =
        space_.sampler_at(registers_.words(operation_.operands[0].cells.back())[lane]);
    if (sampler == nullptr)
      return registers_.clear(operation_.result, lane,
                              reporter_.undefined_here(Cause::OutOfBounds));
    const u32 dimensions = view.dimensions();
    const bool is_lod_query = op_ == Op::ImageQueryLod;
    // An undefined level of detail is harmless if the image has one level and the minification and
    // magnification filters are the same, so its origin is tracked separately.
    ArgumentReader read{registers_, lane}, read_for_lod{registers_, lane};

    Lookup lookup;
    lookup.coordinate = coordinate_of(read, dimensions);
    lookup.lod = read_for_lod.real(arguments_.lod);
    lookup.min_lod = arguments_.min_lod != nullptr ? read_for_lod.real(arguments_.min_lod) : -1e9;
    if (is_arrayed && !is_lod_query) lookup.layer = read.real(arguments_.coordinate, dimensions);
    if (arguments_.reference != nullptr)
      lookup.reference = projected(read, read.real(arguments_.reference), dimensions);
    for (u32 axis = 0; axis < dimensions; ++axis)
      lookup.offset[axis] = read.integer(arguments_.offset, axis);
    if (arguments_.has_implicit_lod || arguments_.gradients[0] != nullptr) {
      const auto [along_x, along_y] = gradients_of(read_for_lod, dimensions);
      lookup.lod =
          view.lod_for(lookup.coordinate, along_x, along_y) + read_for_lod.real(arguments_.bias);
    }
    if (is_lod_query || view.depends_on_lod(*sampler))
      read.origin = first_origin(read.origin, read_for_lod.origin);

    const Colour colour =
        is_lod_query ? Colour{view.level_for(*sampler, lookup.lod), lookup.lod + sampler->bias}
        : arguments_.gathers ? gather(view, *sampler, lookup, read)
                             : view.sample(*sampler, lookup);
    const Operand& result = arguments_.colour;
    for (u32 i = 0; i < result.size(); ++i) {
      const u64 bits =
          is_float(result.scalar)
              ? eval::encode_canonical(colour.at(i), result.scalar)
              : truncate_bits(static_cast<u64>(static_cast<i64>(colour.at(i))), result.scalar);
      registers_.set(result[i], lane, {bits, read.origin});
    }
  }

  Colour gather(const ImageView& view, const Sampler& sampler, Lookup lookup,
                ArgumentReader& read) const {
    const auto channel = static_cast<u32>(read.integer(arguments_.component));
    if (arguments_.offsets == nullptr) return view.gather(sampler, lookup, channel);
    // Each of the four offsets selects a square of 2x2 texels, and gives its top left one.
    Colour colour{};
    for (u32 i = 0; i < 4; ++i) {
      lookup.offset = {read.integer(arguments_.offsets, i * 2),
                       read.integer(arguments_.offsets, i * 2 + 1), 0};
      colour[i] = view.gather(sampler, lookup, channel)[3];
    }
    return colour;
  }

  const Operation& operation_;
  Op op_;
  ImageArguments arguments_;
  const ControlFlow& flow_;
  Registers& registers_;
  AddressSpace& space_;
  FaultReporter& reporter_;
};

}  // namespace

void run_image_operation(const Operation& operation, const ir::Types& types,
                         const ControlFlow& flow, std::span<const Triple> positions,
                         Registers& registers, AddressSpace& space, FaultReporter& reporter) {
  ImageOperation prepared(operation, types, flow, registers, space, reporter);
  for (const u32 lane : flow.active_lanes()) prepared.run(lane, positions[lane]);
}

}  // namespace shale::exec
