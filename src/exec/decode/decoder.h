#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/structure.h"
#include "exec/decode/program.h"

// The internals of the decoder, which translates IR into the steps of program.h.
namespace shale::exec {

using Cells = std::vector<u32>;

// The register allocator. A temporary cell is reused once no value holds it.
class CellPool {
 public:
  explicit CellPool(Program& program) : program_(program) {}

  // Allocates consecutive cells that are never freed, and returns the first.
  u32 add_variable(u32 count);
  u32 constant(u32 value);
  Cells temporaries(u32 count);

  void hold(u32 cell) { ++cells_[cell].holders; }
  void release(u32 cell);
  // Functions share no temporaries, because a caller's are live during its calls.
  void start_function() { free_.clear(); }

  bool is_variable(u32 cell) const { return cells_[cell].kind == Kind::Variable; }
  std::optional<u32> value_of(u32 cell) const {
    return cells_[cell].kind == Kind::Constant ? std::optional(cells_[cell].value) : std::nullopt;
  }

 private:
  enum class Kind : u8 { Variable, Constant, Temporary };
  struct Cell {
    Kind kind;
    u32 value = 0;
    u32 holders = 0;
  };
  u32 add(Kind kind, u32 count);

  Program& program_;
  std::vector<Cell> cells_;
  std::vector<u32> free_;
  FlatMap<u32> constants_;
};

// The state that the decoders of all functions share.
struct ProgramDecoder {
  struct Callee {
    u32 first_step = 0;
    Cells parameters, result;
  };

  u32 add_site(Loc loc, Op op, std::string_view name = {});

  const Specialized& constants;
  Program& program;
  bool traces, probes;
  CellPool cells{program};
  std::vector<u64> addresses = {};  // of variables, indexed by global
  std::vector<Callee> callees = {};
};

class FunctionDecoder {
 public:
  FunctionDecoder(ProgramDecoder& decoder, u32 index);
  void decode();

 private:
  // Lifetimes and control flow; in decode_function.cpp.
  void find_last_uses();
  void decode_instruction(const ir::Inst& inst);
  void open_construct(const ir::Inst& inst);
  void decode_switch(const ir::Inst& inst);
  void start_region();
  void add_region(u32 start);
  void pass_values(const ir::Inst& edge, u32 join);
  void decode_call(const ir::Inst& inst);
  void add_step(Step step);
  void add_skipping_step(Step step);
  void move(const Cells& to, const Cells& from);
  void define(Cells cells);
  void retire(u32 value);
  void copy_borrowed_cells(u32 first_cell = 0, u32 count = ~u32{0});
  Cells scratch(u32 count);
  const Cells& cells_of(ir::Value value);

  // Values; in decode_values.cpp.
  void decode_value(const ir::Inst& inst);
  void decode_raw(const ir::Inst& inst);
  bool decode_composite(const ir::Inst& inst);
  bool decode_products(const ir::Inst& inst);
  void decode_by_component(const ir::Inst& inst);
  void add_probes(const Operand& condition);
  void add_lane_step(Op op, ScalarCells result, List<ScalarCells> operands);
  Operand operand_of(ir::Value value);
  Operand new_operand(ir::TypeId type);
  Operation& add(Operation operation);
  // Adds an operation that has the instruction's own operands and result.
  Operation& add_operation(OperationKind kind, const ir::Inst& inst);

  // Memory; in decode_memory.cpp.
  void decode_variable(const ir::Inst& inst);
  void decode_access_chain(const ir::Inst& inst);
  void decode_pointer_step(const ir::Inst& inst);
  void decode_pointer_difference(const ir::Inst& inst);
  u32 pointer_stride(const ir::Inst& inst) const;
  void decode_load(const ir::Inst& inst);
  void store(ir::Value pointer, const Cells& value);
  void describe_access(Operation& access, ir::Value pointer);
  // The first cell that `pointer` points to, if that is known at decode time.
  std::optional<u32> known_cell(ir::Value pointer);
  bool is_in_cells(ir::Value pointer) const;
  std::string name_of(ir::Value pointer, std::vector<Operand>* indices);

  ir::TypeId type_id_of(ir::Value value) const { return module_.type_of(function_, value); }
  ir::Type type_of(ir::Value value) const { return types_[type_id_of(value)]; }

  ProgramDecoder& decoder_;
  Program& program_;
  const Specialized& constants_;
  const ir::Module& module_;
  const ir::Types& types_;
  CellPool& pool_;
  u32 index_;
  const ir::Function& function_;
  ProgramDecoder::Callee& self_;
  analysis::Structure structure_;

  u32 at_ = 0;
  u32 site_ = 0;
  u32 first_join_ = 0;  // a marker's join is this plus the marker's index
  std::vector<Cells> values_;
  std::vector<u32> last_use_;
  std::vector<std::vector<u32>> dying_;  // by instruction: the values last used there
  std::vector<u32> borrowing_;           // loaded values that may still borrow a variable's cells
  // For a pointer to a column of a row-major matrix, the bytes between its components.
  std::vector<u32> component_strides_;
  std::deque<Cells> scratch_;  // cells that are freed after the current instruction
  // For each open region, the steps whose `skip` must be backpatched with the end of the region.
  std::vector<std::vector<u32>> skipping_;
  std::vector<u32> loop_tops_;
};

}  // namespace shale::exec
