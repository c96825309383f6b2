// Scalarizes accesses to inputs, outputs, uniforms, buffers, the stack and images.
#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "cost/scalarizer.h"
#include "ir/properties.h"

namespace shale::cost {

using namespace ir;
using spv::StorageClass;

namespace {

constexpr u32 kVectorBytes = 16, kScalarLoadBytes = 64;

bool is_shared_by_wave(spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  return built_in == WorkgroupId || built_in == NumWorkgroups || built_in == SubgroupId ||
         built_in == NumSubgroups || built_in == SubgroupSize || built_in == ViewIndex ||
         built_in == DrawIndex || built_in == BaseVertex || built_in == BaseInstance;
}

}  // namespace

u64 Scalarizer::bytes_of(TypeId id) const {
  const Type type = types_[id];
  if (type.is_numbers())
    return u64{types_.component_count(id)} *
           (type.scalar == Scalar::Bool ? 4 : (bit_width(type.scalar) + 7) / 8);
  if (type.is_array()) return type.count * bytes_of(type.element);
  u64 bytes = type.is(TypeKind::Struct) ? 0 : 8;
  for (u32 i = 0; type.is(TypeKind::Struct) && i < type.count; ++i)
    bytes += bytes_of(types_.part(id, i));
  return bytes;
}

void Scalarizer::step_into(Place& place, u32 index) const {
  const TypeId whole = place.type;
  const Layout& layout = module_.layouts[place.layout];
  place.type = types_.part(whole, index);
  if (!types_[whole].is(TypeKind::Struct)) {
    place.offset +=
        index * (layout.stride != 0 && !layout.row_major ? layout.stride : bytes_of(place.type));
  } else if (!layout.fields.empty()) {
    place.offset += layout.fields[index].offset;
  } else {
    for (u32 i = 0; i < index; ++i) place.offset += bytes_of(types_.part(whole, i));
    if (place.member == nullptr) place.member = &types_.struct_of(whole).members[index];
  }
  place.layout = module_.layouts.part(place.layout, index);
}

Scalarizer::Place Scalarizer::place_of(Value pointer) {
  const Value root = root_of(function_, pointer);
  const Type root_type = type_of(root);
  Place place{root, root_type.storage(), root_type.element, root_type.layout()};
  const u32 bits = builder_.bits();
  builder_.set_bits(32);
  Values path = path_of(function_, pointer);
  if (root.is_local() && function_[root].op != Op::Variable) {
    place.handle = lanes(root);
  } else if (place.storage == StorageClass::Uniform ||
             place.storage == StorageClass::StorageBuffer ||
             types_[place.type].has(holds::kDescriptor)) {
    Lanes element;
    for (; types_[place.type].is_array() && !path.empty(); path = path.subspan(1)) {
      element.append(lanes(path[0]));
      place.type = types_[place.type].element;
      place.layout = module_.layouts.part(place.layout, 0);
    }
    place.handle = {builder_.node(Mop::Descriptor, element, root.bits(), builder_.new_group(), 32)};
  }
  for (const Value step : path) {
    Lanes index = lanes(step);
    double known = builder_.value_of(index[0]).value_or(0);
    // The constant of `a[i + 1]` goes into the offset, so that neighbouring elements share one
    // address.
    if (const Node& sum = builder_[index[0]]; sum.op == Mop::IAdd && sum.detail == 0) {
      const std::span<const Ref> terms = graph_.operands(sum);
      known = std::max(builder_.value_of(terms[1]).value_or(0), 0.0);
      if (known != 0) index = {terms[0]};
    }
    if (!builder_.value_of(index[0])) {
      Place next = place;
      step_into(next, 1);
      index =
          builder_.map(Mop::IMul, index, number(static_cast<double>(next.offset - place.offset)));
      place.varying = place.varying.empty() ? index : builder_.map(Mop::IAdd, place.varying, index);
    }
    step_into(place, static_cast<u32>(static_cast<i64>(known)));
  }
  builder_.set_bits(bits);
  return place;
}

void Scalarizer::for_each_vector(const Place& place, const Visit& visit) const {
  const Type type = types_[place.type];
  if (!type.is_aggregate() && !type.is(TypeKind::Matrix)) {
    const u32 count = count_of(place.type);
    return visit(place, count, static_cast<u32>(bytes_of(place.type)) / count);
  }
  for (u32 i = 0; i < type.count; ++i) {
    Place part = place;
    step_into(part, i);
    for_each_vector(part, visit);
  }
}

std::optional<u32> Scalarizer::decoration_of(const Place& place, spv::Decoration kind) const {
  const Decoration* found =
      place.root.is_global() ? module_.declaration_of(place.root).find(kind) : nullptr;
  for (size_t i = 0; place.member != nullptr && i < place.member->decorations.size(); ++i) {
    if (place.member->decorations[i].kind == kind) found = &place.member->decorations[i];
  }
  if (found == nullptr) return std::nullopt;
  return found->operands.empty() ? 0 : found->operands[0].index();
}

void Scalarizer::note_storage(const Place& place) {
  const bool is_own =
      place.storage == StorageClass::Function || place.storage == StorageClass::Private;
  if ((!is_own && place.storage != StorageClass::Workgroup) || !place.handle.empty()) return;
  const auto bytes = static_cast<u32>(bytes_of(type_of(place.root).element));
  const u32 origin = place.root.is_local() ? place.root.index() : at_;
  if (!std::exchange(noted_[place.root.bits()], true)) {
    if (is_own) graph_.stack.push_back({origin, bytes, kNone});
    if (!is_own) graph_.shared_bytes += bytes;
  }
  for (StackVariable& variable : graph_.stack) {
    if (variable.origin == origin && variable.indexed_at == kNone && !place.varying.empty())
      variable.indexed_at = at_;
  }
}

Lanes Scalarizer::results(Mop op, const Lanes& operands, u32 count, u64 detail) {
  Lanes result;
  const u32 group = builder_.new_group();
  if (info(op).nature == Nature::Effect) ++effects_;
  if (count == 0) builder_.node(op, operands, detail, group, 0);
  for (u32 i = 0; i < count; ++i)
    result.push_back(
        builder_.node(op, operands, pair_key(i, static_cast<u32>(detail)), group, builder_.bits()));
  return result;
}

Lanes Scalarizer::load_input(const Place& place, u32 count) {
  const std::optional<u32> built_in = decoration_of(place, spv::Decoration::BuiltIn);
  const Mop op = built_in                                      ? Mop::BuiltIn
                 : stage_ == spv::ExecutionModel::Vertex       ? Mop::Attribute
                 : decoration_of(place, spv::Decoration::Flat) ? Mop::FlatVarying
                                                               : Mop::Varying;
  const u64 variable = pair_key(place.root.index(), 0);
  builder_.set_bits(
      bits_of(place.type, decoration_of(place, spv::Decoration::RelaxedPrecision).has_value()));
  const u32 group = builder_.group_for(variable + place.offset / kVectorBytes);
  Lanes result;
  for (u32 i = 0; i < count; ++i) {
    // The lowest bit is set if the input is uniform across a wave.
    const u64 detail = variable + (place.offset + bytes_of(place.type) / count * i) * 2 +
                       (built_in && is_shared_by_wave(spv::BuiltIn{*built_in}) ? 1 : 0);
    result.push_back(place.varying.empty()
                         ? builder_.input(op, detail, group)
                         : builder_.node(op, place.varying, detail, group, builder_.bits()));
  }
  return result;
}

Lanes Scalarizer::load(const Inst& inst, const Place& whole) {
  const bool is_fixed = is_read_only(module_, function_, inst[0]) && !inst.has(flag::kVolatile);
  const bool is_buffer = whole.storage == StorageClass::StorageBuffer ||
                         whole.storage == StorageClass::PhysicalStorageBuffer ||
                         (whole.storage == StorageClass::Uniform && !is_fixed);
  if (!is_fixed) note_storage(whole);
  if (types_[whole.type].has(holds::kDescriptor)) return {count_of(whole.type), whole.handle[0]};
  const Mop op = !is_fixed                             ? Mop::Load
                 : is_buffer || !whole.varying.empty() ? Mop::LoadUniform
                                                       : Mop::Uniform;
  Lanes address = whole.handle, result;
  address.append(whole.varying);
  u64 key = whole.root.bits();
  for (const Ref part : address) key = hash_mix(key, part.node);
  if (op == Mop::Load) key = hash_mix(key, effects_);
  const u32 window =
      op == Mop::Uniform && architecture_.has_scalar_unit ? kScalarLoadBytes : kVectorBytes;
  count_of(whole.type);
  for_each_vector(whole, [&](const Place& place, u32 count, u32 bytes) {
    if (place.storage == StorageClass::Input) return result.append(load_input(place, count));
    builder_.set_bits(bits_of(place.type, false));
    for (u32 i = 0; i < count; ++i) {
      const u64 offset = place.offset + u64{i} * bytes;
      result.push_back(builder_.node(op, address, hash_mix(key, offset),
                                     builder_.group_for(hash_mix(key, offset / window)),
                                     builder_.bits()));
    }
  });
  return result;
}

void Scalarizer::store(const Place& whole, const Lanes& values) {
  note_storage(whole);
  ++effects_;
  const bool is_output = whole.storage == StorageClass::Output;
  const Mop op = !is_output                                ? Mop::Store
                 : stage_ == spv::ExecutionModel::Fragment ? Mop::Colour
                                                           : Mop::Output;
  graph_.has_side_effects |= !whole.handle.empty();
  const Ref* next = values.begin();
  for_each_vector(whole, [&](const Place& place, u32 count, u32 /*bytes*/) {
    const std::optional<u32> built_in =
        is_output ? decoration_of(place, spv::Decoration::BuiltIn) : std::nullopt;
    graph_.writes_depth |= built_in == raw(spv::BuiltIn::FragDepth);
    graph_.modifies_coverage |= built_in == raw(spv::BuiltIn::SampleMask);
    builder_.set_bits(bits_of(place.type, false));
    const u32 group = builder_.new_group();
    for (u32 i = 0; i < count; ++i, ++next) {
      if (*next == builder_.undefined()) continue;
      Lanes operands = place.handle;
      operands.append(place.varying);
      // A store takes no modifiers and reads only work registers, so any other source needs a move.
      const Mop source = builder_[*next].op;
      const bool moves = !next->is_plain() || source == Mop::Constant || source == Mop::Uniform;
      operands.push_back(moves ? builder_.node(Mop::Move, {*next}, hash_mix(at_, place.offset + i),
                                               builder_.group_for(hash_mix(group, 1)),
                                               builder_.bits())
                               : *next);
      builder_.node(op, operands, built_in ? 1 : 0, group, 0);
    }
  });
}

Lanes Scalarizer::image(const Inst& inst) {
  const Op op = inst.op;
  const Type handle = type_of(inst[0]);
  const ImageShape shape =
      (handle.is(TypeKind::SampledImage) ? types_[handle.element] : handle).image();
  const Lanes operands = lanes(inst.operands());
  const u32 count = count_of(inst.type);
  if (op >= Op::ImageQueryFormat && op <= Op::ImageQuerySamples && op != Op::ImageQueryLod)
    return results(Mop::Query, operands, count, raw(op));
  if (op == Op::ImageWrite) {
    graph_.has_side_effects = true;
    return results(Mop::Store, operands, 0, 0);
  }
  const bool is_attachment = shape.dim == spv::Dim::SubpassData;
  graph_.reads_colour |= is_attachment;
  if (shape.storage && !is_attachment) return results(Mop::Load, operands, count, 0);
  const Lanes result =
      results(takes_derivatives(op) ? Mop::Sample : Mop::Texture, operands, count, raw(op));
  const bool filters_depth = shape.dim == spv::Dim::Dim3D && op != Op::ImageFetch;
  for (const Ref ref : result) builder_.weigh(ref, filters_depth ? 2 : 1);
  return result;
}

std::optional<Lanes> Scalarizer::memory(const Inst& inst) {
  const Op op = inst.op;
  switch (op) {
    case Op::Variable: return number(at_);
    case Op::AccessChain: return Lanes();
    case Op::Load: return load(inst, place_of(inst[0]));
    case Op::Store: {
      const Lanes value = lanes(inst[1]);
      store(place_of(inst[0]), value);
      return Lanes();
    }
    case Op::PtrAccessChain: {
      const Lanes offset =
          builder_.map(Mop::IMul, lanes(inst[1]), number(module_.number_of(inst[2])));
      return builder_.map(Mop::IAdd, lanes(inst[0]), offset);
    }
    case Op::ArrayLength: return results(Mop::Query, place_of(inst[0]).handle, 1, raw(op));
    case Op::Image: return lanes(inst[0]);
    case Op::SampledImage:
      return Lanes{
          builder_.node(Mop::Descriptor, lanes(inst.operands()), 0, builder_.new_group(), 32)};
    case Op::ImageTexelPointer: return results(Mop::Query, lanes(inst.operands()), 1, raw(op));
    case Op::ImageSparseTexelsResident:
      return builder_.map(Mop::ICompare, lanes(inst[0]), number(0));
    case Op::GlslInterpolateAtCentroid:
    case Op::GlslInterpolateAtSample:
    case Op::GlslInterpolateAtOffset:
      return results(Mop::Varying, lanes(inst.operands().subspan(1)), count_of(inst.type),
                     u64{at_} * 2);
    case Op::GlslModf:
    case Op::GlslFrexp: {
      const Lanes value = lanes(inst[0]), whole = builder_.map(Mop::Round, value, raw(op));
      store(place_of(inst[1]), whole);
      return add(value, negated(whole));
    }
    default: break;
  }
  if ((op >= Op::AtomicLoad && op <= Op::AtomicXor) || op == Op::AtomicFAddEXT ||
      op == Op::AtomicFMinEXT || op == Op::AtomicFMaxEXT) {
    const Place place = place_of(inst[0]);
    note_storage(place);
    graph_.has_side_effects |= !place.handle.empty();
    Lanes operands = place.handle;
    operands.append(place.varying);
    operands.append(lanes(inst.operands().subspan(3)));
    return results(Mop::Atomic, operands, count_of(inst.type), 0);
  }
  if (inst.count != 0 && !inst[0].is_literal() &&
      (type_of(inst[0]).is(TypeKind::Image) || type_of(inst[0]).is(TypeKind::SampledImage)))
    return image(inst);
  return std::nullopt;
}

}  // namespace shale::cost
