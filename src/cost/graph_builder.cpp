#include "cost/graph_builder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <initializer_list>
#include <span>
#include <utility>

#include "base/text.h"

namespace shale::cost {
namespace {

constexpr size_t kMostNodes = 4'000'000;

constexpr bool computes_floats(Mop op) {
  return (op >= Mop::FAdd && op <= Mop::FCompare) || (op >= Mop::Rcp && op <= Mop::SinCos);
}

}  // namespace

GraphBuilder::GraphBuilder(Graph& graph) : graph_(graph) {
  graph.nodes.push_back({.op = Mop::Constant, .bits = 32, .result_bits = 32});
  add_block(0, kNone);
}

Ref GraphBuilder::constant(double value) {
  u32& known = constants_[std::bit_cast<u64>(value)];
  if (known == 0) {
    graph_.nodes.push_back(
        {.op = Mop::Constant, .bits = 32, .result_bits = 32, .detail = std::bit_cast<u64>(value)});
    known = size32(graph_.nodes);
  }
  return Ref::to(known - 1);
}

std::optional<double> GraphBuilder::value_of(Ref ref) const {
  if ((*this)[ref].op != Mop::Constant) return std::nullopt;
  double value = std::bit_cast<double>((*this)[ref].detail);
  if (ref.is_absolute != 0) value = std::abs(value);
  return ref.is_negated != 0 ? -value : value;
}

// Unlike shale's own optimizer, drivers treat floats as real numbers.
std::optional<Ref> GraphBuilder::fold(Mop op, std::span<Ref> operands, u64 detail) {
  if (op == Mop::Select && operands[1] == operands[2]) return operands[1];
  if (op == Mop::Rcp && value_of(operands[0])) return constant(1 / *value_of(operands[0]));
  const bool adds = op == Mop::FAdd || op == Mop::IAdd;
  if ((!adds && op != Mop::FMul && op != Mop::IMul) || detail != 0) return std::nullopt;
  if (value_of(operands[0]) || (!value_of(operands[1]) && operands[0].node > operands[1].node))
    std::swap(operands[0], operands[1]);
  const std::optional<double> first = value_of(operands[0]), second = value_of(operands[1]);
  if (!second || is_precise_) return std::nullopt;
  if (first) return constant(adds ? *first + *second : *first * *second);
  if (*second == 0) return adds ? operands[0] : operands[1];
  if (adds || std::abs(*second) != 1) return std::nullopt;
  return *second == 1 ? operands[0] : operands[0].negated();
}

Ref GraphBuilder::node(Mop op, List<Ref> operands, u64 detail, u32 group, u32 result_bits) {
  const Nature nature = info(op).nature;
  u32* known = nullptr;
  if (nature != Nature::Given && nature <= Nature::Read) {
    u64 hash = hash_mix(hash_mix(raw(op), bits_), detail);
    for (const Ref operand : operands) hash = hash_mix(hash, std::bit_cast<u32>(operand));
    known = &known_[hash];
    if (*known != 0 && is_open_[region_of_block_[graph_.nodes[*known - 1].block]])
      return Ref::to(*known - 1);
  }
  if (graph_.nodes.size() == kMostNodes)
    throw Refusal{formatted("it has more than {} scalar operations", kMostNodes)};
  graph_.nodes.push_back({.op = op,
                          .bits = static_cast<u8>(bits_),
                          .result_bits = static_cast<u8>(result_bits),
                          .is_precise = is_precise_,
                          .block = block(),
                          .group = group,
                          .first_operand = size32(graph_.refs),
                          .operand_count = size32(operands),
                          .origin = origin_,
                          .detail = detail});
  if (operands.empty()) graph_.nodes.back().first_operand = 0;
  graph_.refs.insert(graph_.refs.end(), operands.begin(), operands.end());
  if (known != nullptr) *known = size32(graph_.nodes);
  return Ref::to(size32(graph_.nodes) - 1);
}

Lanes GraphBuilder::narrow(const Lanes& lanes) {
  Lanes result = lanes;
  const u32 group = new_group();
  for (Ref& ref : result) {
    const Node& from = (*this)[ref];
    if (from.result_bits == 32 && from.op != Mop::Constant && from.op != Mop::Uniform)
      ref.node = node(Mop::Narrow, {{ref.node, 0, 0}}, 0, group, 16).node;
  }
  return result;
}

Lanes GraphBuilder::map(Mop op, std::initializer_list<const Lanes*> operands, u64 detail) {
  Lanes narrowed[3];
  SmallVector<const Lanes*, 4> sources;
  u32 count = 0;
  for (const Lanes* lanes : operands) {
    count = std::max(count, lanes->size());
    const bool narrows = bits_ == 16 && computes_floats(op);
    if (narrows) narrowed[sources.size()] = narrow(*lanes);
    sources.push_back(narrows ? &narrowed[sources.size()] : lanes);
  }
  const bool gives_truth = op == Mop::FCompare || op == Mop::ICompare || op == Mop::BoolLogic;
  const u32 group = new_group();
  Lanes result;
  for (u32 lane = 0; lane < count; ++lane) {
    Lanes own;
    for (const Lanes* lanes : sources) own.push_back((*lanes)[lane % lanes->size()]);
    const std::optional<Ref> folded = fold(op, own, detail);
    int exponent = 0;
    const bool shifts =
        op == Mop::IMul && std::frexp(value_of(own[1]).value_or(0), &exponent) == 0.5;
    result.push_back(
        folded ? *folded
               : node(shifts ? Mop::Shift : op, own, detail, group, gives_truth ? 1 : bits_));
  }
  return result;
}

u32 GraphBuilder::group_for(u64 key) {
  u32& group = keyed_groups_[hash_mix(key, block())];
  if (group == 0) group = new_group();
  return group;
}

u32 GraphBuilder::outside_loops(u32 block) const {
  while (graph_.blocks[block].loop != kNone)
    block = graph_.blocks[graph_.loops[graph_.blocks[block].loop].header].dominator;
  return block;
}

Ref GraphBuilder::input(Mop op, u64 detail, u32 group) {
  u32& known = inputs_[detail];
  if (known == 0) known = node(op, {}, detail, group, bits_).node + 1;
  u32& home = graph_.nodes[known - 1].block;
  for (u32 here = block(); here != home;) {
    u32& later = here > home ? here : home;
    later = graph_.blocks[later].dominator;
  }
  home = outside_loops(home);
  return Ref::to(known - 1);
}

u32 GraphBuilder::add_block(u32 dominator, u32 loop) {
  graph_.blocks.push_back({dominator, loop});
  region_of_block_.push_back(regions_.back());
  return block();
}

void GraphBuilder::open_region() {
  regions_.push_back(size32(is_open_));
  is_open_.push_back(true);
}

void GraphBuilder::close_region() {
  is_open_[regions_.back()] = false;
  regions_.pop_back();
}

}  // namespace shale::cost
