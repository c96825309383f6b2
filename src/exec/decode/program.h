#pragma once

#include <array>
#include <list>
#include <string>
#include <vector>

#include "base/attributes.h"
#include "eval/kernels.h"
#include "exec/interface.h"

// An entry point, decoded into steps that a wave runs in lockstep.
//
// A cell holds one 32-bit word for each lane. A value is a list of cells, so taking a composite
// apart or putting one together costs no step. There is no stack of masks: each join has a mask of
// the lanes that wait there, and joins are visited in the order of the code.
namespace shale::exec {

// The high word of a pointer. The low word is an offset in bytes, or else a cell.
namespace address {
constexpr u32 kCells = 0;         // Function, Private, Input and Output variables
constexpr u32 kElementBits = 16;  // which of an array of descriptors
constexpr u32 kMostElements = (1 << kElementBits) - 1;
constexpr u32 kShared = 0x7FFF << kElementBits;
constexpr u32 kBadIndex =
    1U << 31;  // with the number of an DynamicIndex; the low word is its value
// Handles are these too.
constexpr u32 of_descriptor(u32 index) { return (index + 1) << kElementBits; }
// What buffer references hold.
constexpr u32 of_resource(u32 index) { return index + 1; }
}  // namespace address

enum class StepKind : u8 {
  Lane,      // one component of an operation
  Move,      // cell `a` to `to`
  Undefine,  // `a` cells from `to`
  Jump,      // to the join `to`
  Branch,    // lanes whose `a` is false go to the join `to`
  Join,      // takes the lanes that wait at `to`
  Repeat,    // back to the step `to`
  Call,      // of the step `to`
  Return,
  Kill,
  Probe,      // notes that `a` is true in some lane, at its site; or false, at the next site
  Operation,  // anything else; `to` is its number
};

struct Step {
  StepKind kind;
  u32 site = 0;
  u32 to = 0, a = 0, b = 0, c = 0;
  u32 skip = 0;  // where to go when no lane is left; of a Lane, the number of its LaneOperation
  eval::Kernel kernel = nullptr;
};

// Where one scalar is.
struct ScalarCells {
  u32 low = 0, high = 0;
  Scalar scalar = Scalar::None;
};

struct LaneOperation {
  Op op;
  ScalarCells result;
  u32 count;
  std::array<ScalarCells, 4> operands;
};

struct Operand {
  u32 size() const { return size32(cells) / words_of(scalar); }
  SHALE_ALWAYS_INLINE ScalarCells operator[](size_t index) const {
    const size_t first = index * words_of(scalar);
    return {cells.at(first), cells.at(first + words_of(scalar) - 1), scalar};
  }

  ir::TypeId type = ir::TypeId::None;
  Scalar scalar = Scalar::U32;  // U64 for a pointer, U32 for a mixture
  std::vector<u32> cells;
  u32 literal = 0;
};

// One step of an access chain that is not known beforehand.
struct DynamicIndex {
  ScalarCells value;
  u32 stride;
  u32 bound;  // 0 if only the memory's size limits it
  bool selects_descriptor;
  std::string array;  // for messages
};

enum class OperationKind : u8 {
  Whole,
  Pair,
  Conversion,
  DynamicComponent,
  Address,
  Memory,
  Atomic,
  Image,
  Derivative,
  Interpolation,
  Subgroup,
  Matrix,
  Control,
  Printf,
  Trace
};

struct Operation {
  OperationKind kind;
  const ir::Inst* inst;
  Operand result;
  std::vector<Operand> operands;
  std::vector<Field> fields = {};        // of a load or a store, from its pointer
  u32 first_index = 0, index_count = 0;  // of an Address
  u32 offset = 0;                        // likewise
  std::vector<std::pair<u32, u32>> cases =
      {};                 // labels and their joins, sorted; `offset` is the default
  std::string text = {};  // what is accessed; a format; a traced path
};

// Where a step comes from, and where undefined values are born.
struct Site {
  Loc loc;
  Op op;
  std::string_view name;
  u32 weight = 0;  // of the site of a Join or a Branch: the instructions that follow it
};

struct Program {
  const Specialized* constants = nullptr;
  const Interface* interface = nullptr;
  std::vector<Step> steps;
  u32 first_step = 0;
  std::vector<Site> sites;
  // The instructions from the start of a function, or after a marker, up to the next such place.
  struct Region {
    u32 site, function, start;
  };
  std::vector<Region> regions;
  // A Select, with a site for each of its outcomes: `site` for true, and the next for false.
  struct Choice {
    u32 site, function, inst;
  };
  std::vector<Choice> choices;  // only with Extras::probes
  std::vector<LaneOperation> lane_operations;
  std::vector<Operation> operations;
  std::vector<DynamicIndex> indices;
  std::list<ir::Inst> decoded_raw_insts;  // what raw instructions stand for
  u32 join_count = 0;
  u32 cell_count = 0;
  std::vector<std::pair<u32, u32>> constant_cells;  // and their values

  // By input and by output of the interface.
  std::vector<u32> input_cells, input_sites, output_cells;

  struct SharedVariable {
    u32 offset, size, site;
    bool is_zeroed;
  };
  std::vector<SharedVariable> shared;
  u32 shared_size = 0;
  bool shared_has_layout = false;

  bool depends_on_order = false;  // of work groups or pixels, through its atomics
  bool has_quad_groups = false;   // a compute shader whose derivatives are over 2x2 invocations
  bool origin_is_lower_left = false, centre_is_integer = false;
};

// Steps that only some runs need.
struct Extras {
  bool traces = false;
  bool probes = false;
};

// `constants` and `interface` must outlive the program. Throws Refusal.
Program decode(const Specialized& constants, const ir::EntryPoint& entry,
               const Interface& interface, Extras extras);

}  // namespace shale::exec
