// Checks image instructions.
#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

using spv::Dim;
using enum spv::ImageOperands;

class ImageUse {
 public:
  // `wanted` is the kind of type that the first operand must have.
  ImageUse(State& state, const Instruction& inst, Op wanted) : state_(state), inst_(inst) {
    const Type* given = &state.any_operand(inst[0]);
    need(given->is(wanted));
    if (wanted == Op::TypeSampledImage)
      need(state.binary.find(inst[0])->op == Op::Load || state.at(inst[0]).block == state.block);
    image = wanted == Op::TypeImage ? given : &state.type(given->element);
    need(image->is(Op::TypeImage));
    const Instruction& shape = *image->source;
    dim = Dim{shape[1]};
    need(dim != Dim::SubpassData || inst.op == Op::ImageRead);
    plane = dim == Dim::Dim2D ? 2 : 3;
    layers = shape[3];
    is_storage = shape[5] == 2;
    format = spv::ImageFormat{shape[6]};
  }

  void need_texel(const Type& type) const {
    need(type.size == 4 && type.element == image->element);
  }
  void need_coordinate(bool is_float) const {
    const Type& type = state_.value(inst_[1]);
    need((is_float ? type.is(Number::Float) : type.is_integer() && dim != Dim::Cube) &&
         type.width == 32 && type.size >= plane + layers);
  }

  // Checks and returns the image operands mask at `at`, which may have only the `allowed` bits.
  u32 check_operands(size_t at, u32 allowed, bool level_is_float = true) const {
    if (inst_.operands.size() == at) return 0;
    const u32 mask = inst_[at++];
    need((mask & ~allowed) == 0);
    const auto next = [&]() -> const Type& { return state_.value(inst_[at++]); };
    if ((mask & (raw(Bias) | raw(Lod))) != 0)
      need(level_is_float ? next().is_float(1, 32) : next().is_integer(1, 32));
    if ((mask & raw(Grad)) != 0) need(next().is_float(plane, 32) && next().is_float(plane, 32));
    if ((mask & raw(ConstOffset)) != 0)
      need(dim != Dim::Cube && state_.is_constant(inst_[at]) && next().is_integer(plane, 32));
    need_operands(inst_, at);
    return mask;
  }

  u32 sign_operand() const {
    const Number number = state_.type(image->element).number;
    return state_.minor < 4 || number == Number::Float
               ? 0
               : raw(number == Number::Signed ? SignExtend : ZeroExtend);
  }

  const Type* image = nullptr;
  Dim dim{};
  // The components of a coordinate: `plane` for the position, and `layers` (0 or 1) for the array
  // layer.
  u32 plane = 0, layers = 0;
  bool is_storage = false;
  spv::ImageFormat format{};

 private:
  State& state_;
  const Instruction& inst_;
};

void check_sample(State& state, const Instruction& inst) {
  const ImageUse use(state, inst, Op::TypeSampledImage);
  const bool compares =
      inst.op == Op::ImageSampleDrefImplicitLod || inst.op == Op::ImageSampleDrefExplicitLod;
  const size_t mask_at = compares ? 3 : 2;
  if (compares) {
    need(inst.type == use.image->element && use.dim != Dim::Dim3D &&
         state.value(inst[2]).is_float(1, 32));
  } else {
    use.need_texel(state.type(inst.type));
  }
  use.need_coordinate(true);
  if (inst.op == Op::ImageSampleImplicitLod || inst.op == Op::ImageSampleDrefImplicitLod) {
    need(state.is_in(stages::kFragment));
    use.check_operands(mask_at, raw(Bias) | raw(ConstOffset));
  } else if (inst.op == Op::ImageGather) {
    need(use.dim != Dim::Dim3D && state.literal(inst[2]) < 4);
    use.check_operands(3, raw(ConstOffset));
  } else {
    need(std::has_single_bit(use.check_operands(mask_at, raw(Lod) | raw(Grad) | raw(ConstOffset)) &
                             ~raw(ConstOffset)));
  }
}

void need_origin(State& state, u32 id) {
  need(state.value(id).is_integer(2, 32) && state.binary.find(id)->op == Op::ConstantComposite);
  for (const u32 component : state.binary.find(id)->operands) need(state.literal(component) == 0);
}

void check_texel_access(State& state, const Instruction& inst) {
  const ImageUse use(state, inst, Op::TypeImage);
  const bool writes = inst.op == Op::ImageWrite, fetches = inst.op == Op::ImageFetch;
  use.need_texel(writes ? state.value(inst[2]) : state.type(inst.type));
  need(use.is_storage != fetches);
  if (use.dim == Dim::SubpassData) {
    need_origin(state, inst[1]);
  } else {
    use.need_coordinate(false);
    need(fetches || use.format != spv::ImageFormat::Unknown ||
         state.has(writes ? Capability::StorageImageWriteWithoutFormat
                          : Capability::StorageImageReadWithoutFormat));
  }
  use.check_operands(writes ? 3 : 2,
                     use.sign_operand() | (fetches ? raw(Lod) | raw(ConstOffset) : 0), false);
}

void check_size_query(State& state, const Instruction& inst) {
  const ImageUse use(state, inst, Op::TypeImage);
  need(use.is_storage == (inst.op == Op::ImageQuerySize) &&
       state.type(inst.type).is_integer((use.dim == Dim::Dim3D ? 3 : 2) + use.layers, 32));
  need_operands(inst, use.is_storage ? 1 : 2);
  need(use.is_storage || state.value(inst[1]).is_integer(1, 32));
}

void check_texel_pointer(State& state, const Instruction& inst) {
  need_operands(inst, 3);
  const ImageUse use(state, inst, Op::TypePointer);
  const Type& result = state.type(inst.type);
  need(result.is(Op::TypePointer) && result.storage() == StorageClass::Image &&
       result.element == use.image->element);
  need(is_one_of(use.format, {spv::ImageFormat::R32i, spv::ImageFormat::R32ui}) &&
       state.value(inst[1]).is_integer(use.plane + use.layers, 32) && state.literal(inst[2]) == 0);
}

}  // namespace

bool check_image(State& state, const Instruction& inst) {
  switch (inst.op) {
    case Op::SampledImage: {
      const Type& result = state.type(inst.type);
      return inst.operands.size() == 2 && result.is(Op::TypeSampledImage) &&
             state.any_operand(inst[0]).id == result.element &&
             state.any_operand(inst[1]).is(Op::TypeSampler);
    }
    case Op::Image:
      return inst.operands.size() == 1 &&
             ImageUse(state, inst, Op::TypeSampledImage).image->id == inst.type;
    case Op::ImageSampleImplicitLod:
    case Op::ImageSampleExplicitLod:
    case Op::ImageSampleDrefImplicitLod:
    case Op::ImageSampleDrefExplicitLod:
    case Op::ImageGather: check_sample(state, inst); return true;
    case Op::ImageFetch:
    case Op::ImageRead:
    case Op::ImageWrite: check_texel_access(state, inst); return true;
    case Op::ImageQuerySize:
    case Op::ImageQuerySizeLod: check_size_query(state, inst); return true;
    case Op::ImageTexelPointer: check_texel_pointer(state, inst); return true;
    default: return false;
  }
}

}  // namespace shale::precheck
