#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/buffer.h"
#include "ir/roles.h"
#include "ir/types.h"
#include "source/source_manager.h"

// A function is in SSA form with structured control flow. It is stored as one flat list, in which
// marker instructions divide each construct into regions:
//
//   Block ... End
//   If cond, control ... Else ... End
//   Loop controls, values ... Continuing ... End
//   Switch selector, control  Case labels, values ... Case ... End
//
// Every region ends in one terminator:
//
//   Exit construct, values       to the End of an enclosing construct (an If only from its arms)
//   Continue loop, values        to the Continuing of an enclosing loop
//   Repeat loop, values          from the end of Continuing to the top of the loop
//   Fallthrough switch, values   from the end of a case to the next one
//   Return, ReturnValue, Kill, Unreachable and similar
//
// Loop, Continuing, Case and End are joins. Param instructions, which take the place of phis,
// follow a join and receive the values of whichever edge arrives. Loop and Case are also edges
// themselves: they carry the values with which control enters from before the construct.
//
// A value is visible from its instruction to the end of its region. A loop's own Params are visible
// in Continuing too. A switch has exactly one default case, and only Repeat leaves Continuing.
//
// Other operations are SPIR-V's, with these differences:
// - A Variable may stand anywhere, and its contents are undefined each time it is reached. The
//   operand of a Variable or a FunctionParameter, if there is one, is its name.
// - `Call function, arguments` names its callee by an index into Module::functions.
// - `Raw opcode, operands` and `RawExtended set, number, operands` are only passed through.
// - `PtrAccessChain pointer, element, stride` takes no further indices. PtrDiff has a stride too.
// - `Handle variable, companion, index` turns a resource into a uint that can be copied freely.
//   `HandleTarget handle, 0 or 1` gives the pointer to the resource or to its companion, such as a
//   buffer's counter. Legalization must remove both before the module is written.
namespace shale::ir {

namespace flag {
constexpr u16 kPrecise = 1 << 0;
constexpr u16 kRelaxed = 1 << 1;     // RelaxedPrecision
constexpr u16 kNonUniform = 1 << 2;  // on a CopyObject or a parameter; see opt/nonuniform.h
constexpr u16 kVolatile = 1 << 3;    // on an access, whatever its resource; see ir/marks.h
constexpr u16 kDefault = 1 << 4;     // on a Case
constexpr u16 kSaturate = 1 << 5;    // on a conversion to an 8-bit float
constexpr u16 kPinned = 1 << 6;      // on a Variable or a Loop; see opt/remove_obstacles.cpp
// The high byte is the number of a set of further decorations; see Module::decorations_of.
constexpr u16 kDecorationShift = 8;
constexpr u16 kDecorated = 0xFF << kDecorationShift;
}  // namespace flag

struct Inst {
  std::span<Value> operands() const { return {first_operand, count}; }
  Value operator[](size_t index) const { return first_operand[index]; }
  bool has(u16 flag_mask) const { return (flags & flag_mask) != 0; }

  // A marker has no type, and uses the field for the index of its construct's next marker. End
  // links back to the opener.
  u32 link() const { return raw(type); }
  void set_link(u32 index) { type = TypeId{index}; }

  Value* first_operand = nullptr;
  u32 count = 0;
  TypeId type = TypeId::Void;
  Loc loc = Loc::None;
  Op op = Op::Nop;
  u16 flags = 0;
};

// Counts the operands of an edge that come before the values which it passes.
inline u32 edge_prefix(const Inst& edge) {
  if (is_jump(edge.op)) return 1;
  u32 count = 0;
  while (count < edge.count && edge[count].is_literal()) ++count;
  return count;
}

inline std::span<Value> edge_values(const Inst& edge) {
  return edge.operands().subspan(edge_prefix(edge));
}

struct Function {
  const Inst& operator[](Value local) const { return insts[local.index()]; }
  u32 size() const { return insts.size(); }

  // Counts the Params of the join at `marker`.
  u32 param_count(u32 marker) const {
    u32 at = marker + 1;
    while (at < size() && insts[at].op == Op::Param) ++at;
    return at - marker - 1;
  }

  u32 end_of(u32 marker) const {
    while (insts[marker].op != Op::End) marker = insts[marker].link();
    return marker;
  }

  // Gives a copy that shares this function's operands, which must not be changed through the copy.
  Function view() const { return {name, result, control, must_inline, insts, {}}; }
  // Gives a function with the same name and attributes, and no instructions.
  Function blank() const { return {name, result, control, must_inline, {}, {}}; }

  std::string_view name;
  TypeId result = TypeId::Void;
  u32 control = 0;           // spv::FunctionControl
  bool must_inline = false;  // it has a parameter or result that SPIR-V cannot pass
  Buffer<Inst> insts;        // its FunctionParameters come first
  Arena operand_arena;
  std::vector<std::string_view> value_names = {};  // by instruction; passes drop them
};

}  // namespace shale::ir
