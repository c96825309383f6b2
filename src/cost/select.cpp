// Instruction selection: decides where each value lives, and packs the nodes of a group into
// instructions.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "cost/code.h"

namespace shale::cost {
namespace {

class Selector {
 public:
  Selector(const Graph& graph, const Architecture& architecture, bool hoists_uniforms)
      : graph_(graph),
        architecture_(architecture),
        hoists_(hoists_uniforms),
        code_{graph},
        homes_(graph.nodes.size()),
        registers_(graph.nodes.size(), kNone) {}

  Code run() {
    code_.blocks.resize(graph_.blocks.size());
    code_.registers.reserve(graph_.nodes.size());
    code_.use_pool.reserve(graph_.refs.size());
    find_homes();
    for (u32 block = 0; block < graph_.blocks.size(); ++block) {
      for (const u32 node : graph_.blocks[block].parameters) {
        if (define(node, kNone)) code_.blocks[block].parameters.push_back(registers_[node]);
      }
    }
    form_bundles();
    for (u32 index = 0; index < graph_.edges.size(); ++index) add_copies(index);
    return std::move(code_);
  }

 private:
  // Where a node's value is.
  enum class Home : u8 { Nowhere, UniformRegister, ScalarRegister, WorkRegister };

  bool is_scalar(const Node& node) const {
    if (!architecture_.has_scalar_unit || node.level == Level::Lane) return false;
    if (node.op == Mop::Param) return node.detail == 0;
    if (node.op == Mop::BuiltIn || node.op == Mop::Vote) return true;
    if (info(node.op).scalar_recipe.empty()) return false;
    return !info(node.op).is_arithmetic() ||
           std::ranges::none_of(graph_.operands(node),
                                [&](Ref ref) { return homes_[ref.node] == Home::WorkRegister; });
  }

  Home home_of(const Node& node) const {
    if (!node.is_live || node.level == Level::Constant) return Home::Nowhere;
    if (node.level == Level::Draw && hoists_ && info(node.op).is_arithmetic())
      return Home::UniformRegister;
    if (architecture_.has_scalar_unit)
      return is_scalar(node) ? Home::ScalarRegister : Home::WorkRegister;
    if (node.op == Mop::Descriptor) return Home::Nowhere;
    return node.op == Mop::Uniform || (node.op == Mop::Query && node.level == Level::Draw)
               ? Home::UniformRegister
               : Home::WorkRegister;
  }

  // Uniforms and constants get uniform registers in the order of first use. Once those run out, a
  // uniform is loaded into a work register.
  void find_homes() {
    const u32 capacity = architecture_.uniform_registers * architecture_.register_bytes / 2;
    FlatMap<bool> is_counted;
    const auto count = [&](Ref ref) {
      const Node& node = graph_.nodes[ref.node];
      const bool is_constant =
          node.level == Level::Constant && node.detail != 0 && !architecture_.has_vectors;
      if (capacity == 0 || (homes_[ref.node] != Home::UniformRegister && !is_constant)) return;
      bool& known = is_counted[node.op == Mop::Uniform ? node.detail : ref.node];
      if (known) return;
      known = code_.uniform_halves + 2 <= capacity;
      if (known) code_.uniform_halves += 2;
      if (!known && node.op == Mop::Uniform) homes_[ref.node] = Home::WorkRegister;
    };
    for (u32 at = 0; at < graph_.nodes.size(); ++at) {
      const Node& node = graph_.nodes[at];
      homes_[at] = home_of(node);
      code_.has_uniform_computation |=
          node.is_live && node.level == Level::Draw && info(node.op).is_arithmetic();
      if (homes_[at] != Home::WorkRegister) continue;
      for (const Ref operand : graph_.operands(node)) count(operand);
    }
    for (const Edge& edge : graph_.edges) std::ranges::for_each(edge.arguments, count);
  }

  bool define(u32 at, u32 siblings) {
    const Node& node = graph_.nodes[at];
    const bool is_mask = node.result_bits == 1 && architecture_.has_scalar_unit;
    if (homes_[at] != Home::WorkRegister || node.result_bits == 0 || is_mask ||
        node.op == Mop::Descriptor)
      return false;
    registers_[at] = size32(code_.registers);
    const u32 bits = node.result_bits == 1 ? node.bits : node.result_bits;
    code_.registers.push_back({.origin = node.origin,
                               .block = node.block,
                               .halves = static_cast<u8>(std::max(bits / 16, 1U)),
                               .siblings = siblings == kNone ? registers_[at] : siblings});
    return true;
  }

  u32 most_lanes(const Node& node, bool is_scalar) const {
    constexpr u32 kVectorBits = 128, kScalarLoadLanes = 16;
    const Operation& operation = info(node.op);
    const u32 vector = kVectorBits / std::max<u32>(node.bits, 16),
              pair = node.bits == 16 && !is_scalar ? 2 : 1;
    if (operation.nature == Nature::Single) return 1;
    if (operation.nature == Nature::Packed || node.op == Mop::Derivative) {
      if (architecture_.has_vectors) return vector;
      const bool is_packed_on_amd = node.op <= Mop::FMinMax || node.op == Mop::IAdd ||
                                    node.op == Mop::IMul || node.op == Mop::Shift;
      return !architecture_.has_scalar_unit || is_packed_on_amd ? pair : 1;
    }
    if (operation.port == Port::Varying && architecture_.has_scalar_unit) return 1;
    return is_scalar || operation.port == Port::Texture ? kScalarLoadLanes : std::max(vector, 4U);
  }

  // Links the nodes of each instruction through `next`. A store or an arithmetic instruction takes
  // the position of its last node, because its operands may be computed in between. Any other
  // instruction takes the position of its first node.
  void form_bundles() {
    struct Open {
      u32 first = kNone, last = 0, count = 0;
    };
    std::vector<Open> open;
    std::vector<u32> next(graph_.nodes.size(), kNone), head_at(graph_.nodes.size(), kNone);
    for (u32 at = 0; at < graph_.nodes.size(); ++at) {
      const Node& node = graph_.nodes[at];
      if (homes_[at] < Home::ScalarRegister || node.op == Mop::Param) continue;
      if (open.size() <= node.group) open.resize(size_t{node.group} * 2 + 1);
      Open& bundle = open[node.group];
      const Node* first = bundle.first == kNone ? nullptr : &graph_.nodes[bundle.first];
      if (first == nullptr || first->op != node.op || first->block != node.block ||
          first->bits != node.bits || homes_[bundle.first] != homes_[at] ||
          bundle.count == most_lanes(node, homes_[at] == Home::ScalarRegister)) {
        bundle = {head_at[at] = at, at, 1};
        continue;
      }
      if (info(node.op).nature == Nature::Effect || info(node.op).is_arithmetic())
        head_at[at] = std::exchange(head_at[bundle.last], kNone);
      next[std::exchange(bundle.last, at)] = at;
      ++bundle.count;
    }
    std::vector<u32> last_user(graph_.nodes.size(), kNone);
    for (const u32 head : head_at) {
      if (head != kNone) add_instruction(head, next, last_user);
    }
    for (CodeBlock& block : code_.blocks) {
      const auto is_work = [](const Instr& instr) { return instr.op != Mop::Branch; };
      if (!std::ranges::is_partitioned(block.instrs, is_work))
        std::stable_partition(block.instrs.begin(), block.instrs.end(), is_work);
    }
  }

  void add_instruction(u32 head, std::span<const u32> next, std::vector<u32>& last_user) {
    const Node& node = graph_.nodes[head];
    const bool is_loaded = node.op == Mop::Uniform && homes_[head] == Home::WorkRegister;
    Instr instr{.op = is_loaded ? Mop::LoadUniform : node.op,
                .bits = node.bits,
                .lanes = 0,
                .weight = node.weight,
                .is_scalar = homes_[head] == Home::ScalarRegister,
                .is_uniform = node.level == Level::Draw && info(node.op).is_arithmetic(),
                .is_built_in = node.op == Mop::Output && node.detail != 0,
                .origin = node.origin,
                .first_def = size32(code_.registers),
                .first_use = size32(code_.use_pool)};
    for (u32 at = head; at != kNone; at = next[at], ++instr.lanes) {
      for (const Ref operand : graph_.operands(graph_.nodes[at])) {
        if (registers_[operand.node] != kNone &&
            std::exchange(last_user[operand.node], head) != head)
          code_.use_pool.push_back(registers_[operand.node]);
      }
      if (define(at, instr.first_def)) ++instr.def_count;
    }
    instr.use_count = size32(code_.use_pool) - instr.first_use;
    if (instr.use_count == 0) instr.first_use = 0;
    code_.blocks[node.block].instrs.push_back(instr);
  }

  void add_copies(u32 index) {
    const Edge& edge = graph_.edges[index];
    code_.blocks[edge.from].edges_out.push_back(index);
    std::vector<Copy>& copies = code_.copies.emplace_back();
    for (size_t i = 0; i < edge.arguments.size(); ++i) {
      const u32 to = registers_[graph_.blocks[edge.to].parameters[i]];
      if (to != kNone)
        copies.push_back(
            {to, edge.arguments[i].node == 0 ? kUndefined : registers_[edge.arguments[i].node]});
    }
  }

  const Graph& graph_;
  const Architecture& architecture_;
  bool hoists_;
  Code code_;
  std::vector<Home> homes_;
  std::vector<u32> registers_;  // by node
};

}  // namespace

Code select_instructions(const Graph& graph, const Architecture& architecture,
                         bool hoists_uniforms) {
  return Selector(graph, architecture, hoists_uniforms).run();
}

}  // namespace shale::cost
