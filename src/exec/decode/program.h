#pragma once

#include <array>
#include <list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/attributes.h"
#include "eval/kernels.h"
#include "exec/interface.h"

// An entry point, decoded into steps that a wave runs in lockstep.
//
// A cell is a register: it holds one 32-bit word for each lane. A value is a list of cells, so
// taking a composite apart or putting one together costs no step. A join is a place where control
// flow meets; exec/wave/control_flow.h shows how lanes wait there.
namespace shale::exec {

// The values of a pointer's high word, which says what the pointer points into. The low word is an
// offset in bytes, or for kCells the number of a cell.
namespace address {
constexpr u32 kCells = 0;         // Function, Private, Input and Output variables
constexpr u32 kElementBits = 16;  // the low bits select an element of a descriptor array
constexpr u32 kMostElements = (1 << kElementBits) - 1;
constexpr u32 kShared = 0x7FFF << kElementBits;
// Marks an index that was out of bounds. The other bits are the number of the DynamicIndex, and
// the low word is the index's value.
constexpr u32 kBadIndex = 1U << 31;
// The address of a descriptor. This is also the handle of an image or a sampler.
constexpr u32 of_descriptor(u32 index) { return (index + 1) << kElementBits; }
// The address of a job's resource, as a buffer reference holds it.
constexpr u32 of_resource(u32 index) { return index + 1; }
}  // namespace address

enum class StepKind : u8 {
  Lane,      // computes one component, from the cells `a`, `b` and `c` into `to`
  Move,      // copies the cell `a` to `to`
  Undefine,  // marks `a` cells as undefined, starting at `to`
  Jump,      // sends the active lanes to the join `to`
  Branch,    // sends the lanes whose `a` is false to the join `to`
  Join,      // activates the lanes that wait at the join `to`
  Repeat,    // goes back to the step `to`
  Call,      // calls the function that starts at the step `to`
  Return,
  Kill,
  Probe,      // for coverage: marks `site` if `a` is true in any lane, `site + 1` if false
  Operation,  // runs `Program::operations[to]`
};

struct Step {
  StepKind kind;
  u32 site = 0;
  u32 to = 0, a = 0, b = 0, c = 0;
  // The step to go to when no lane is active. A Lane step keeps its LaneOperation's number here.
  u32 skip = 0;
  eval::Kernel kernel = nullptr;
};

// The cells of one scalar. `high` equals `low` unless the scalar has 64 bits.
struct ScalarCells {
  u32 low = 0, high = 0;
  Scalar scalar = Scalar::None;
};

// A Lane step with all its operand types, for when the evaluator runs it instead of a kernel.
struct LaneOperation {
  Op op;
  ScalarCells result;
  u32 count;
  std::array<ScalarCells, 4> operands;
};

// A value of any type, or a literal. Indexing it gives its scalars.
struct Operand {
  u32 size() const { return size32(cells) / words_of(scalar); }
  SHALE_ALWAYS_INLINE ScalarCells operator[](size_t index) const {
    const size_t first = index * words_of(scalar);
    return {cells.at(first), cells.at(first + words_of(scalar) - 1), scalar};
  }

  ir::TypeId type = ir::TypeId::None;
  Scalar scalar = Scalar::U32;  // U64 for a pointer, U32 for a struct of mixed types
  std::vector<u32> cells;
  u32 literal = 0;
};

// An index of an access chain that is known only at run time.
struct DynamicIndex {
  ScalarCells value;
  u32 stride;
  u32 bound;  // 0 if only the memory's size limits it
  bool selects_descriptor;
  std::string array;  // the array's name, for messages
};

// Selects the code in exec/wave that runs an operation.
enum class OperationKind : u8 {
  // Arithmetic that mixes components.
  Whole,
  // Arithmetic with two results.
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

// An instruction that is too complex for a plain step.
struct Operation {
  OperationKind kind;
  const ir::Inst* inst;
  Operand result;
  std::vector<Operand> operands;
  std::vector<Field> fields = {};        // the scalars that a load or a store accesses
  u32 first_index = 0, index_count = 0;  // an Address's range in `Program::indices`
  // An Address's constant offset, or the join of a Switch's default.
  u32 offset = 0;
  // A Switch's labels, sorted, each with its join.
  std::vector<std::pair<u32, u32>> cases = {};
  std::string text = {};  // the name of what is accessed or traced, or a printf format
};

// The place in the source that a step comes from. An undefined value records the site that produced
// it.
struct Site {
  Loc loc;
  Op op;
  std::string_view name;
  u32 weight = 0;  // if a region starts here, the number of its instructions
};

struct Program {
  const Specialized* constants = nullptr;
  const Interface* interface = nullptr;
  std::vector<Step> steps;
  u32 first_step = 0;
  std::vector<Site> sites;
  // The unit of coverage: the instructions from the start of a function, or from a marker, up to
  // the next marker.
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
  std::list<ir::Inst> decoded_raw_insts;  // inline SPIR-V, as ordinary instructions
  u32 join_count = 0;
  u32 cell_count = 0;
  std::vector<std::pair<u32, u32>> constant_cells;  // each cell with its value

  // These are parallel to the inputs and the outputs of the interface.
  std::vector<u32> input_cells, input_sites, output_cells;

  struct SharedVariable {
    u32 offset, size, site;
    bool is_zeroed;
  };
  std::vector<SharedVariable> shared;
  u32 shared_size = 0;
  bool shared_has_layout = false;

  bool depends_on_order = false;  // atomics may expose the order of work groups or pixels
  bool has_quad_groups = false;   // a compute shader whose derivatives are over 2x2 invocations
  bool origin_is_lower_left = false, centre_is_integer = false;
};

// Optional steps: `traces` for following one invocation, and `probes` for the coverage of Selects.
struct Extras {
  bool traces = false;
  bool probes = false;
};

// `constants` and `interface` must outlive the program. Throws Refusal.
Program decode(const Specialized& constants, const ir::EntryPoint& entry,
               const Interface& interface, Extras extras);

}  // namespace shale::exec
