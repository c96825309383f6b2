#pragma once

#include <span>
#include <string_view>

#include "ir/types.h"
#include "source/source_manager.h"

// The typed tree: a checked program, as a front end hands it to lowering. Every implicit conversion
// is an explicit node, and nothing here depends on the source language. The nodes live in the front
// end's arena. Lowering only reads them, so one tree can be lowered many times, on any thread.
namespace shale::tree {

enum class Precision : u8 { None, Low, Medium, High };

constexpr bool is_relaxed(Precision precision) {
  return precision == Precision::Low || precision == Precision::Medium;
}

// How an argument reaches a parameter. Out and InOut copy; Reference passes the argument's address.
enum class Passing : u8 { In, Out, InOut, Reference };

// A global, a local or a parameter.
struct Variable {
  std::string_view name;
  ir::TypeId type = ir::TypeId::None;
  Loc loc = Loc::None;
  Precision precision = Precision::None;
  Passing passing = Passing::In;  // parameters only
  bool is_global = false;
  bool precise = false;
  bool needs_memory = false;  // it is assigned after its initializer, or its address is taken
  // Only the checkers use these two. Lowering ignores them.
  bool used = false;        // checked code refers to this global, so its initializer is needed
  bool is_written = false;  // some expression assigns to it, or passes it as an output
  // Globals only: where the variable lives, unless the front end's lower::Host overrides it.
  ir::Value value;   // the IR variable
  ir::Value member;  // if this global was packed into the block `value`, its member index
};

struct Function;
struct Expr;

// Base class of the record in which a front end says which intrinsic a node stands for. Lowering
// does not look inside, and hands the node back to the front end's lower::Host.
struct IntrinsicNode {};

// Each comment gives the operands in parentheses, and the fields of Expr that the kind uses. A
// "place" is an expression that can be assigned to (an lvalue).
enum class ExprKind : u8 {
  Error,        // stands for an expression whose error has been reported
  Constant,     // `value`: a constant, a specialization constant, a literal, a string or a type
  Variable,     // `variable`
  Member,       // (struct) `index`
  Index,        // (composite, index)
  Swizzle,      // (vector) `index` holds two bits for each component
  Dereference,  // (pointer)
  AddressOf,    // (place)
  Operation,    // (operands) `op`; arithmetic on a matrix is done column by column
  Convert,      // (scalar, vector or matrix) to the same shape with another scalar type
  Splat,        // (scalar) copied into every component
  Construct,    // (parts) a vector or matrix filled from their components; extra ones are dropped
  Reshape,      // (scalar or matrix) to a matrix; missing elements come from the identity matrix
  Equal,        // (a, b) of any type; `op` is All for == and Any for !=
  Assign,       // (place, value)
  Update,       // (place, operand, new value) such as +=; the new value uses a Current node
  Current,      // the old value of the place that the innermost Update assigns
  Shared,       // (value) evaluated at its first use; later uses of this node reuse the result
  Conditional,  // (condition, if true, if false)
  And,          // (a, b) with short-circuit evaluation
  Or,           // (a, b) with short-circuit evaluation
  Sequence,     // (a, b) the comma operator
  Call,         // (arguments) `function`. An Out or InOut argument is a place, which is copied and
                // converted, or an AddressOf, which is passed as it is.
  FunctionOperand,  // `function`, as an operand of an instruction that calls it
  DeviceScope,      // the default scope of atomics and barriers, which depends on the memory model
  Intrinsic,        // (operands) `intrinsic`: an operation that only its front end knows
  View,             // (place) `intrinsic`: the place seen as another type, or a bit-field of it
};

namespace expr_flag {
constexpr u8 kHasEffects = 1 << 0;
constexpr u8 kHasCall = 1 << 1;  // a call, or anything else that may end the invocation
constexpr u8 kVaries = 1 << 2;   // it depends on more than constants and specialization constants
// A node has each of these flags if any of its operands has it.
constexpr u8 kInherited = kHasEffects | kHasCall | kVaries;
constexpr u8 kGivesOldValue = 1 << 3;  // on an Update: it is a postfix ++ or --
constexpr u8 kPrecise = 1 << 4;        // on a place: it was declared `precise`
constexpr u8 kIsPlace = 1 << 5;        // on an Intrinsic or a View: it can be assigned to
}  // namespace expr_flag

struct Expr {
  bool is(ExprKind other) const { return kind == other; }
  bool has(u8 flag_mask) const { return (flags & flag_mask) != 0; }
  // The pointers to the operands are stored right after the node.
  std::span<Expr*> operands() { return {reinterpret_cast<Expr**>(this + 1), count}; }
  std::span<const Expr* const> operands() const {
    return {reinterpret_cast<const Expr* const*>(this + 1), count};
  }
  Expr& operator[](size_t at) { return *operands()[at]; }
  const Expr& operator[](size_t at) const { return *operands()[at]; }
  // The component of its operand that a Swizzle puts at position `at`.
  u32 component(u32 at) const { return index >> at * 2 & 3; }

  ExprKind kind = ExprKind::Error;
  Precision precision = Precision::None;
  u8 flags = 0;     // expr_flag
  u8 ir_flags = 0;  // ir::flag
  Op op = Op::Nop;
  u16 memory = 0;  // ir::memory: the qualifiers of a place
  u16 depth = 0;   // how deep lowering must recurse
  u16 count = 0;   // of operands
  ir::TypeId type = ir::TypeId::None;
  Loc loc = Loc::None;
  ir::Value value;
  union {
    u32 index;
    Variable* variable = nullptr;
    Function* function;
    const IntrinsicNode* intrinsic;
  };
};

// Whether lowering follows the first operand of this kind in a loop instead of by recursion. A
// chain such as a + b + c + ... then adds nothing to `depth`, and may be of any length.
constexpr bool chains_left(ExprKind kind) {
  return kind == ExprKind::Operation || kind == ExprKind::And || kind == ExprKind::Or ||
         kind == ExprKind::Sequence;
}

// Each comment gives the fields of Stmt that the kind uses.
enum class StmtKind : u8 {
  Block,     // { `body` }
  Declare,   // `variable` = `expr`; the initializer may be null
  Evaluate,  // `expr`;
  If,        // if (`expr`) `body` else `other`
  Loop,      // each iteration runs `other`, tests `expr`, runs `body`, then evaluates `step`
  DoLoop,    // each iteration runs `body`, then tests `expr`
  Switch,    // switch (`expr`); `body` is a list of Cases
  Case,      // `literals` are the labels of `body`
  Break,
  Continue,
  Return,  // `expr`, or null
};

struct Stmt {
  StmtKind kind = StmtKind::Block;
  // On a Case, true if one of its labels is `default`. On a Switch, true if the HLSL checker
  // assumes that some case always runs.
  bool is_default = false;
  Loc loc = Loc::None;
  Stmt* next = nullptr;
  Stmt* body = nullptr;
  Stmt* other = nullptr;
  Expr* expr = nullptr;
  Expr* step = nullptr;
  Variable* variable = nullptr;
  // On If, Switch and the loops: the SPIR-V selection or loop control mask, then its operands.
  std::span<const ir::Value> literals;
};

struct StmtList {
  void append(Stmt* stmt) { (first == nullptr ? first : last->next) = stmt, last = stmt; }

  Stmt* first = nullptr;
  Stmt* last = nullptr;
};

struct Function {
  std::string_view name;
  Loc loc = Loc::None;
  ir::TypeId result = ir::TypeId::Void;
  Precision precision = Precision::None;  // of the result
  bool precise = false;                   // the result was declared `precise`
  bool must_inline = false;
  u32 control = 0;  // spv::FunctionControl
  std::span<Variable*> parameters;
  Stmt* body = nullptr;
};

}  // namespace shale::tree
