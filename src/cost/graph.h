#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cost/core.h"
#include "ir/module.h"

// The first form of the cost model's machine IR: SSA over scalars, in basic blocks. Nodes that were
// made together share a group, and become one instruction if the core can do that.
namespace shale::cost {

// Thrown for a shader that the model cannot price.
struct Refusal {
  std::string message;
  Loc loc = Loc::None;
};

constexpr u32 kNone = ~u32{0};

// A machine operation.
enum class Mop : u8 {
#define OPERATION(name, ...) name,
#include "cost/operations.def"
#undef OPERATION
};

// How an operation may be packed, shared and moved.
enum class Nature : u8 {
  Given,    // a constant or a block parameter, which needs no instruction
  Packed,   // arithmetic that one instruction can do for several components
  Single,   // other arithmetic
  Read,     // reads memory that never changes
  Ordered,  // keeps its place between effects, but is removed if unused
  Effect,
};
// The unit other than arithmetic that an operation occupies.
enum class Port : u8 { None, Memory, Varying, Texture };

struct Operation {
  bool is_arithmetic() const { return nature == Nature::Packed || nature == Nature::Single; }
  std::string_view recipe(Family family, bool is_scalar) const {
    return is_scalar ? scalar_recipe : recipes[raw(family)];
  }

  Nature nature;
  Port port;
  std::string_view recipes[4], scalar_recipe;
};

inline constexpr Operation kOperations[] = {
#define OPERATION(name, nature, port, a, b, c, d, scalar) \
  {Nature::nature, Port::port, {a, b, c, d}, scalar},
#include "cost/operations.def"
#undef OPERATION
};
constexpr const Operation& info(Mop op) { return kOperations[raw(op)]; }

// How uniform a value is: the widest scope over which it is the same.
enum class Level : u8 { Constant, Draw, Wave, Lane };

// An operand, with the negate and absolute modifiers that every core applies for free.
struct Ref {
  static Ref to(u32 node) { return {node & ((1U << 30) - 1), 0, 0}; }
  Ref negated() const { return {node, is_negated == 0 ? 1U : 0U, is_absolute}; }
  Ref absolute() const { return {node, 0, 1}; }
  bool is_plain() const { return is_negated == 0 && is_absolute == 0; }
  bool operator==(const Ref&) const = default;

  u32 node : 30;
  u32 is_negated : 1;
  u32 is_absolute : 1;
};

struct Node {
  Mop op;
  u8 bits;         // the width that it computes in
  u8 result_bits;  // 1 for a boolean, 0 for no result
  Level level = Level::Constant;
  bool is_precise = false;
  bool is_live = false;
  u8 weight = 1;  // a multiple of its port's usual cost
  u32 block = 0, group = 0;
  u32 first_operand = 0, operand_count = 0;
  u32 origin = 0;  // the IR instruction that it comes from
  u64 detail = 0;  // a constant's value as a double, or a key that tells similar nodes apart
};

struct Edge {
  u32 from, to;
  std::vector<Ref> arguments = {};  // by parameter
};

struct Block {
  u32 dominator = 0;
  u32 loop = kNone;  // the innermost loop around it
  std::vector<u32> parameters = {}, edges_in = {};
  std::vector<Ref> deciders = {};  // the conditions that choose among the incoming edges
};

struct Loop {
  u32 header, last;  // its first and last block; all between them belong to it
  u32 parent;
  u32 origin;
};

struct StackVariable {
  u32 origin;  // the Variable
  u32 bytes;
  u32 indexed_at;  // an access whose varying index keeps it on the stack
};

// Blocks are in source order, and the last block is the only exit.
struct Graph {
  std::span<Ref> operands(const Node& node) {
    return {&refs[node.first_operand], node.operand_count};
  }
  std::span<const Ref> operands(const Node& node) const {
    return {&refs[node.first_operand], node.operand_count};
  }

  std::vector<Node> nodes;
  std::vector<Ref> refs{Ref{}};
  std::vector<Block> blocks;
  std::vector<Edge> edges;
  std::vector<Loop> loops;
  std::vector<StackVariable> stack;
  u32 shared_bytes = 0;
  bool has_side_effects = false, modifies_coverage = false, writes_depth = false,
       reads_colour = false;
};

// Translates a function without calls into a graph. Throws Refusal.
Graph scalarize(const ir::Module& module, const ir::Function& function, spv::ExecutionModel stage,
                const Architecture& architecture);

// Finds each node's level, fuses what the core does in one instruction, and marks what is live.
void simplify(Graph& graph, const Architecture& architecture, bool hoists_uniforms);

}  // namespace shale::cost
