#pragma once

#include <span>
#include <string_view>

#include "ir/types.h"
#include "source/source_manager.h"

namespace shale::ir {
class Builder;
}

// A checked program. Every conversion is a node, and nothing here depends on the language.
// The nodes live in their front end's arena.
namespace shale::tree {

enum class Precision : u8 { None, Low, Medium, High };

constexpr bool is_relaxed(Precision precision) {
  return precision == Precision::Low || precision == Precision::Medium;
}

enum class Passing : u8 { In, Out, InOut, Reference };

struct Variable {
  std::string_view name;
  ir::TypeId type = ir::TypeId::None;
  Loc loc = Loc::None;
  Precision precision = Precision::None;
  Passing passing = Passing::In;  // of a parameter
  bool is_global = false;
  bool precise = false;
  bool needs_memory = false;  // it is written after its initializer, or its address is needed
  bool used = false;          // by a function that was lowered
  bool holds_value = false;   // lowering made `value` the contents, not the address
  ir::Value value;            // a global's is set by the front end, a local's by lowering
  ir::Value member;           // its place in the block that `value` is, if it was put into one
};

struct Function;
struct Expr;

// An operation of one language, which writes its own IR once its operands are evaluated.
class Expansion {
 public:
  virtual ir::Value read(ir::Builder& builder, const Expr& expr, ir::Values operands) const = 0;
  // Only for a place. A View gives the new value of its first operand.
  virtual ir::Value write(ir::Builder& builder, const Expr& expr, ir::Values operands,
                          ir::Value value) const = 0;

 protected:
  ~Expansion() = default;
};

enum class ExprKind : u8 {
  Error,        // already reported
  Constant,     // `value`: a constant, a specialization constant, a literal, a string or a type
  Variable,     // `variable`
  Member,       // (struct) `index`
  Index,        // (composite, index)
  Swizzle,      // (vector) `index` has two bits a component
  Dereference,  // (buffer reference)
  AddressOf,    // (place)
  Operation,    // `op` (operands); on a matrix, arithmetic goes column by column
  Convert,      // (numbers) to another scalar type
  Splat,        // (scalar) into every component
  Construct,    // (numbers...) fill a vector or matrix in order, converted, with the rest dropped
  Reshape,      // (scalar or matrix) to a matrix; what it lacks comes from the identity
  Equal,        // (a, b) of any type; `op` is All for ==, Any for !=
  Assign,       // (place, value)
  Update,       // (place, operand, new value): the new value is made from Current and the operand
  Current,      // the value of the place that the innermost Update changes
  Shared,       // (value) evaluated where first met, and then reused
  Conditional,  // (condition, yes, no)
  And,          // (a, b) short-circuit
  Or,           // (a, b) short-circuit
  Sequence,     // (a, b)
  Call,         // `function` (arguments); those for Out and InOut are places, converted both
                // ways, or an AddressOf, which is passed as it is
  FunctionOperand,  // `function`, for an operation that calls it
  DeviceScope,  // the scope of atomics and barriers that name none; it depends on the memory model
  Expanded,     // `expansion` (operands)
  View,         // `expansion` (place): that place seen as another type, or some of its bits
};

namespace expr_flag {
constexpr u8 kHasEffects = 1 << 0;
constexpr u8 kHasCall = 1 << 1;
constexpr u8 kVaries = 1 << 2;  // it depends on more than constants and specialization constants
constexpr u8 kInherited = kHasEffects | kHasCall | kVaries;
constexpr u8 kGivesOldValue = 1 << 3;  // of an Update
constexpr u8 kPrecise = 1 << 4;        // of a place
constexpr u8 kIsPlace = 1 << 5;        // of an Expanded or a View
}  // namespace expr_flag

struct Expr {
  bool is(ExprKind other) const { return kind == other; }
  bool has(u8 flag_mask) const { return (flags & flag_mask) != 0; }
  // They are stored right after the node.
  std::span<Expr*> operands() { return {reinterpret_cast<Expr**>(this + 1), count}; }
  Expr& operator[](size_t at) { return *operands()[at]; }
  u32 component(u32 at) const { return index >> at * 2 & 3; }

  ExprKind kind = ExprKind::Error;
  Precision precision = Precision::None;
  u8 flags = 0;
  u8 ir_flags = 0;  // ir::flag
  Op op = Op::Nop;
  u16 memory = 0;  // ir::memory, of a place
  u16 depth = 0;   // how deep lowering must recurse
  u16 count = 0;
  ir::TypeId type = ir::TypeId::None;
  Loc loc = Loc::None;
  ir::Value value;
  union {
    u32 index;
    Variable* variable = nullptr;
    Function* function;
    const Expansion* expansion;
  };
};

// Lowering walks a chain such as a + b + c + ... in a loop, so it may be of any length.
constexpr bool chains_left(ExprKind kind) {
  return kind == ExprKind::Operation || kind == ExprKind::And || kind == ExprKind::Or ||
         kind == ExprKind::Sequence;
}

enum class StmtKind : u8 {
  Block,     // `body`
  Declare,   // `variable` = `expr`
  Evaluate,  // `expr`
  If,        // `expr`, `body`, `other`
  Loop,      // each time: `other`, the test `expr`, `body`, then `step`
  DoLoop,    // each time: `body`, then the test `expr`
  Switch,    // `expr`; `body` is a list of Cases
  Case,      // `literals` are its labels; `body`
  Break,
  Continue,
  Return,  // `expr`
};

struct Stmt {
  StmtKind kind = StmtKind::Block;
  bool is_default = false;  // of a Case; of a Switch, that some case is taken to run
  Loc loc = Loc::None;
  Stmt* next = nullptr;
  Stmt* body = nullptr;
  Stmt* other = nullptr;
  Expr* expr = nullptr;
  Expr* step = nullptr;
  Variable* variable = nullptr;
  std::span<const ir::Value>
      literals;  // of If, loops and Switch: the control mask and its operands
};

struct StmtList {
  void append(Stmt* stmt) { (first == nullptr ? first : last->next) = stmt, last = stmt; }

  Stmt* first = nullptr;
  Stmt* last = nullptr;
};

struct Function {
  static constexpr u32 kNotLowered = ~u32{0};

  std::string_view name;
  Loc loc = Loc::None;
  ir::TypeId result = ir::TypeId::Void;
  Precision precision = Precision::None;
  bool precise = false;
  bool must_inline = false;
  u32 control = 0;  // spv::FunctionControl
  std::span<Variable*> parameters;
  Stmt* body = nullptr;
  u32 index = kNotLowered;  // in the module
};

}  // namespace shale::tree
