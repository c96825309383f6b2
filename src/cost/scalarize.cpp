// Scalarizes control flow, composites and wave operations.
#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "cost/scalarizer.h"

namespace shale::cost {

using namespace ir;

Scalarizer::Scalarizer(const Module& module, const Function& function, spv::ExecutionModel stage,
                       const Architecture& architecture)
    : module_(module),
      types_(module.types),
      function_(function),
      stage_(stage),
      architecture_(architecture),
      values_(function.size()) {
  graph_.nodes.reserve(size_t{function.size()} * 3);
  graph_.refs.reserve(size_t{function.size()} * 6);
}

void Scalarizer::refuse(std::string_view what) const {
  throw Refusal{formatted("the model has no price for {}", what), function_.insts[at_].loc};
}

u32 Scalarizer::count_of(TypeId id) const {
  constexpr u64 kMostScalars = 1 << 20;
  const Type type = types_[id];
  if (type.has(holds::kLongVector)) refuse("long and cooperative vectors");
  if (type.is(TypeKind::Raw)) refuse("this type");
  if (type.has(holds::kCooperativeMatrix | holds::kRayQuery | holds::kRaw))
    refuse(type.has(holds::kRaw)        ? "this type"
           : type.has(holds::kRayQuery) ? "ray queries"
                                        : "cooperative matrices");
  if (type.is_numbers()) return types_.component_count(id);
  if (!type.is_aggregate()) return id == TypeId::Void ? 0 : 1;
  u64 count = type.is_array() ? u64{type.count} * count_of(type.element) : 0;
  for (u32 i = 0; !type.is_array() && i < type.count; ++i) count += count_of(types_.part(id, i));
  if (count > kMostScalars) refuse("a value this large");
  return static_cast<u32>(count);
}

u32 Scalarizer::bits_of(TypeId id, bool is_relaxed) const {
  const Type type = types_[id];
  if (!type.is_numbers()) return type.is(TypeKind::Pointer) ? 64 : 32;
  if (type.scalar == Scalar::F64 && architecture_.family != Family::Rdna)
    refuse("doubles on Mali, which has none");
  if (type.scalar == Scalar::F32 && is_relaxed && architecture_.narrows_relaxed) return 16;
  return type.scalar == Scalar::Bool ? 1 : std::max(bit_width(type.scalar), 16U);
}

Lanes Scalarizer::lanes(Value value) {
  if (value.is_local() && function_[value].op == Op::AccessChain) {
    const Place place = place_of(value);
    Lanes address = place.handle.empty() ? number(0) : place.handle;
    if (!place.varying.empty()) address = builder_.map(Mop::IAdd, address, place.varying);
    return builder_.map(Mop::IAdd, address, number(static_cast<double>(place.offset)));
  }
  if (value.is_local())
    return Lanes(
        std::span(pool_).subspan(values_[value.index()].first, values_[value.index()].second));
  if (value.is_literal()) return {};
  if (const Value usual = module_.unspecialized(value)) value = usual;
  const Global& global = module_[value];
  if (global.kind == GlobalKind::Composite) return lanes(global.operands());
  if (global.kind != GlobalKind::Scalar)
    return {count_of(global.type),
            global.kind == GlobalKind::Undef ? builder_.undefined() : builder_.constant(0)};
  const Scalar scalar = types_[global.type].scalar;
  return number(is_float(scalar)         ? decode_float(global.bits, scalar)
                : scalar == Scalar::Bool ? static_cast<double>(global.bits)
                                         : static_cast<double>(sign_extend(global.bits, scalar)));
}

Lanes Scalarizer::lanes(Values values) {
  Lanes all;
  for (const Value value : values) all.append(lanes(value));
  return all;
}

u32 Scalarizer::add_edge(u32 from, Values values) {
  const Lanes arguments = lanes(values);
  graph_.edges.push_back({from, kNone, {arguments.begin(), arguments.end()}});
  return size32(graph_.edges) - 1;
}

void Scalarizer::join(u32 dominator, std::span<const u32> edges, std::vector<Ref> deciders) {
  const u32 block = builder_.add_block(dominator, loop_);
  for (const u32 edge : edges) graph_.edges[edge].to = block;
  graph_.blocks[block].edges_in.assign(edges.begin(), edges.end());
  graph_.blocks[block].deciders = std::move(deciders);
}

void Scalarizer::branch(const Inst& inst) {
  const Lanes selector = lanes(inst[0]);
  const auto add_branch = [&](const Lanes& condition) {
    builder_.node(Mop::Branch, condition, 0, builder_.new_group(), 0);
  };
  open_.back().condition = selector[0];
  if (inst.op == Op::If) return add_branch(selector);
  for (u32 entry = inst.link(); function_.insts[entry].op == Op::Case;
       entry = function_.insts[entry].link()) {
    const Inst& labels = function_.insts[entry];
    for (const Value label : labels.operands().first(edge_prefix(labels)))
      add_branch(
          builder_.map(Mop::ICompare, selector, number(module_.number_of(label)), raw(Op::IEqual)));
  }
}

void Scalarizer::jump(const Inst& inst) {
  const u32 edge = add_edge(builder_.block(), edge_values(inst));
  std::vector<Ref> deciders;
  auto target = open_.rbegin();
  for (;; ++target) {
    if (target->condition) deciders.push_back(*target->condition);
    if (target->opener == inst[0].index()) break;
  }
  if (inst.op == Op::Repeat) {
    const u32 header = graph_.edges[edge].to = graph_.loops[loop_].header;
    return graph_.blocks[header].edges_in.push_back(edge);
  }
  (inst.op == Op::Exit ? target->exits : target->to_next_region).push_back(edge);
  std::vector<Ref>& all =
      inst.op == Op::Exit ? target->exit_deciders : target->next_region_deciders;
  all.insert(all.end(), deciders.begin(), deciders.end());
}

void Scalarizer::control(const Inst& inst) {
  if (is_jump(inst.op)) return jump(inst);
  if (is_terminator(inst.op)) {
    if (is_kill(inst.op)) {
      builder_.node(Mop::Discard, {}, 0, builder_.new_group(), 0);
      graph_.modifies_coverage = true;
    }
    if (inst.op != Op::Unreachable) returns_.push_back(add_edge(builder_.block(), {}));
    return;
  }
  if (opens_construct(inst.op)) {
    open_.push_back({at_, builder_.block()});
    if (inst.op == Op::If || inst.op == Op::Switch) branch(inst);
  } else {
    builder_.close_region();
  }
  Construct& construct = open_.back();
  if (inst.op == Op::End) {
    if (function_.insts[construct.opener].op == Op::Loop) {
      graph_.loops[loop_].last = builder_.block();
      loop_ = graph_.loops[loop_].parent;
    }
    join(construct.head, construct.exits, std::move(construct.exit_deciders));
    return open_.pop_back();
  }
  const Values entering =
      inst.op == Op::Loop || inst.op == Op::Case ? Values(edge_values(inst)) : Values();
  if (inst.op != Op::Continuing && inst.op != Op::Switch)
    construct.to_next_region.push_back(add_edge(construct.head, entering));
  builder_.open_region();
  if (inst.op == Op::Switch) return;
  if (inst.op == Op::Loop) {
    graph_.loops.push_back({builder_.block() + 1, 0, loop_, at_});
    loop_ = size32(graph_.loops) - 1;
  }
  join(inst.op == Op::Continuing ? graph_.loops[loop_].header : construct.head,
       std::exchange(construct.to_next_region, {}),
       std::exchange(construct.next_region_deciders, {}));
}

std::optional<Lanes> Scalarizer::composite(const Inst& inst) {
  const auto offset_in = [&](Value whole, Values path) {
    u32 offset = 0;
    TypeId type = module_.type_of(function_, whole);
    for (const Value step : path) {
      const u32 index = module_.number_of(step);
      const bool is_struct = types_[type].is(TypeKind::Struct);
      for (u32 i = 0; is_struct && i < index; ++i) offset += count_of(types_.part(type, i));
      type = types_.part(type, index);
      if (!is_struct) offset += index * count_of(type);
    }
    return offset;
  };
  const auto is_at = [&](Value index, u32 lane) {
    return builder_.map(Mop::ICompare, lanes(index), number(lane), raw(Op::IEqual));
  };
  Lanes result;
  switch (inst.op) {
    case Op::Param:
      for (u32 i = count_of(inst.type); i != 0; --i) {
        result.push_back(builder_.node(Mop::Param, {}, is_float(types_[inst.type].scalar) ? 1 : 0,
                                       0, builder_.bits()));
        graph_.blocks.back().parameters.push_back(result.back().node);
      }
      return result;
    case Op::Undef: return Lanes(count_of(inst.type), builder_.undefined());
    case Op::CopyObject:
    case Op::CopyLogical:
    case Op::ExpectKHR: return lanes(inst[0]);
    case Op::CompositeConstruct: return lanes(inst.operands());
    case Op::CompositeExtract:
      return slice(lanes(inst[0]), offset_in(inst[0], inst.operands().subspan(1)),
                   count_of(inst.type));
    case Op::CompositeInsert:
      result = lanes(inst[1]);
      std::ranges::copy(lanes(inst[0]),
                        result.begin() + offset_in(inst[1], inst.operands().subspan(2)));
      return result;
    case Op::VectorShuffle: {
      const Lanes both = lanes(inst.operands().first(2));
      for (const Value lane : inst.operands().subspan(2))
        result.push_back(module_.number_of(lane) < both.size() ? both[lane.index()]
                                                               : builder_.undefined());
      return result;
    }
    case Op::Transpose: {
      const Lanes matrix = lanes(inst[0]);
      const u32 columns = types_[inst.type].count, rows = types_.rows(inst.type);
      for (u32 i = 0; i < matrix.size(); ++i)
        result.push_back(matrix[i % rows * columns + i / rows]);
      return result;
    }
    case Op::VectorExtractDynamic:
      for (const Ref ref : lanes(inst[0]))
        result.push_back(result.empty()
                             ? ref
                             : select(is_at(inst[1], result.size()), {ref}, {result.back()})[0]);
      return Lanes{result.back()};
    case Op::VectorInsertDynamic:
      for (const Ref ref : lanes(inst[0]))
        result.push_back(select(is_at(inst[2], result.size()), lanes(inst[1]), {ref})[0]);
      return result;
    default: return std::nullopt;
  }
}

std::optional<Lanes> Scalarizer::across_lanes(const Inst& inst) {
  const Op op = inst.op;
  if (op >= Op::DPdx && op <= Op::FwidthCoarse) {
    const Lanes value = lanes(inst[0]);
    Lanes first = builder_.map(Mop::Derivative, value);
    if (op != Op::Fwidth && op != Op::FwidthFine && op != Op::FwidthCoarse) return first;
    return add(first, builder_.map(Mop::Derivative, value));
  }
  if (op == Op::ControlBarrier || op == Op::MemoryBarrier ||
      op == Op::BeginInvocationInterlockEXT || op == Op::EndInvocationInterlockEXT)
    return results(Mop::Barrier, {}, 0, 0);
  if (op == Op::DemoteToHelperInvocation) {
    graph_.modifies_coverage = true;
    return results(Mop::Discard, {}, 0, 0);
  }
  if (op == Op::IsHelperInvocationEXT || op == Op::ReadClockKHR)
    return results(Mop::CrossLane, {}, count_of(inst.type), 0);
  if (traits(op).effect != Effect::Convergent) return std::nullopt;
  const std::string_view name = grammar_of(op).name();
  const bool has_scope = name.find("GroupNonUniform") != std::string_view::npos;
  if (!has_scope && name.find("Subgroup") == std::string_view::npos) return std::nullopt;
  const Lanes operands = lanes(inst.operands().subspan(has_scope && inst.count != 0 ? 1 : 0));
  const bool reduces = op >= Op::GroupNonUniformIAdd && op <= Op::GroupNonUniformLogicalXor;
  const bool is_shared = (op >= Op::GroupNonUniformAll && op <= Op::GroupNonUniformBallot) ||
                         (reduces && inst[1].index() == 0);
  const Mop kind = reduces ? Mop::Reduce : is_shared ? Mop::Vote : Mop::CrossLane;
  if (op == Op::GroupNonUniformBallot || operands.empty())
    return results(kind, operands, count_of(inst.type), is_shared ? 1 : 0);
  Lanes result;
  const u32 count = count_of(inst.type);
  for (u32 i = 0; i < count; ++i)
    result.append(
        results(kind, {operands[std::min(i, operands.size() - 1)], operands[operands.size() - 1]},
                1, is_shared ? 1 : 0));
  return result;
}

// Drivers drop non-semantic instructions, such as debugPrintfEXT.
bool Scalarizer::is_non_semantic(const Inst& inst) const {
  return inst.op == Op::RawExtended && module_.text_of(inst[0]).starts_with("NonSemantic.");
}

// Whether `inst` is a Continue that ends its loop's body and is the only way into Continuing.
bool Scalarizer::falls_into_continuing(const Inst& inst) const {
  return inst.op == Op::Continue && function_[inst[0]].link() == at_ + 1 &&
         open_.back().to_next_region.empty();
}

// Continues the current block into the loop's Continuing region, because a driver merges the two.
// This leaves `at_` at the marker's last Param.
void Scalarizer::enter_continuing(const Inst& jump) {
  ++at_;
  for (const Value value : edge_values(jump)) {
    const Lanes passed = lanes(value);
    ++at_;
    set_value(passed);
  }
}

void Scalarizer::set_value(const Lanes& lanes) {
  values_[at_] = {size32(pool_), lanes.size()};
  pool_.insert(pool_.end(), lanes.begin(), lanes.end());
}

Graph Scalarizer::run() {
  for (; at_ < function_.size(); ++at_) {
    const Inst& inst = function_.insts[at_];
    if (inst.op == Op::Nop || is_non_semantic(inst)) continue;
    if (is_marker(inst.op) || is_terminator(inst.op)) {
      builder_.start(at_, 32, false);
      falls_into_continuing(inst) ? enter_continuing(inst) : control(inst);
      continue;
    }
    builder_.start(at_, bits_of(inst.type, inst.has(flag::kRelaxed)), inst.has(flag::kPrecise));
    std::optional<Lanes> result = composite(inst);
    if (!result) result = memory(inst);
    if (!result) result = across_lanes(inst);
    if (!result) result = math(inst);
    if (!result)
      refuse(inst.op == Op::Call ? "a call that is too large to inline"
             : traits(inst.op).origin == OpOrigin::Ir
                 ? "an instruction that shale only passes through"
                 : formatted("the operation {}", grammar_of(inst.op).name()));
    set_value(*result);
  }
  join(0, returns_, {});
  return std::move(graph_);
}

Graph scalarize(const Module& module, const Function& function, spv::ExecutionModel stage,
                const Architecture& architecture) {
  return Scalarizer(module, function, stage, architecture).run();
}

}  // namespace shale::cost
