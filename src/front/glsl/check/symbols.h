// GLSL's variables, functions and symbols. The first two extend the tree's types with qualifiers.
#pragma once

#include <optional>
#include <span>

#include "base/hash.h"
#include "base/interner.h"
#include "base/small_vector.h"
#include "front/glsl/check/qualifiers.h"
#include "front/glsl/parse/words.h"

namespace shale::glsl {

using ir::Type;
using ir::TypeId;
using ir::TypeKind;
using tree::Expr;
using tree::ExprKind;
using tree::Precision;
using tree::StmtList;
using Exprs = List<Expr*>;
using ExprVector = SmallVector<Expr*>;

struct BuiltInVariable;

// An array that is declared with `[]` gets its size from the way it is indexed.
struct ImplicitSize {
  u32 length = 1;  // one more than the greatest constant index
  bool indexed_at_run_time = false;
};

struct Variable : tree::Variable {
  Qualifiers qualifiers;
  const BuiltInVariable* built_in = nullptr;
  ImplicitSize implicit;
  bool is_block = false;
  bool is_referenced = false;  // anywhere in the source, even in a function that is never called
  // It is a `const` whose initializer has only constants and specialization constants, but could
  // not be folded.
  bool from_constants = false;
  bool is_split = false;      // a uniform that is replaced by a variable for each of its parts
  bool is_read_back = false;  // framebuffer fetch: it starts with the framebuffer's contents
  u16 referenced_memory = 0;  // the memory qualifiers of what a buffer reference points to
  ir::Value initializer;      // of a global, if it is a constant
  std::optional<u32> opaque_location;         // of a sampler or an image in SPIR-V for OpenGL
  const Variable* split_from = nullptr;       // the split uniform that this is a part of
  const Variable* enclosing_block = nullptr;  // the block that a loose uniform was moved into
};

// The variable that a Variable node names.
inline Variable& variable_of(const Expr& expr) { return static_cast<Variable&>(*expr.variable); }

// A member of a struct or block.
struct Field {
  Name name = Name::None;
  Loc loc = Loc::None;
  TypeId type = TypeId::None;
  Qualifiers qualifiers;
  const BuiltInVariable* built_in = nullptr;
  ImplicitSize implicit;
  bool is_runtime_array = false;  // the last member of a buffer, whose size the application decides
};

// The members of each struct and block, by its TypeId.
using StructFields = FlatMap<std::span<Field>>;

struct Function : tree::Function {
  const Variable& parameter(u32 index) const {
    return static_cast<const Variable&>(*parameters[index]);
  }

  Function* next_overload = nullptr;
  const RawInstruction* instruction = nullptr;  // of a spirv_instruction, which has no body
  bool defined = false;
  bool returns_nonuniform = false;
};

// Some built-ins are another built-in's variable in another form: gl_ObjectToWorld3x4EXT is a
// transposed matrix, and gl_SubGroupEqMaskARB is the low half of a uvec4.
enum class View : u8 { Plain, Transposed, Low64Bits };

// What a name means in one scope.
struct Symbol {
  // A BlockMember is a member of a block that has no instance name. Invalid marks a name whose
  // declaration failed, so that its uses are not reported too.
  enum class Kind : u8 { Variable, BlockMember, Constant, Type, Functions, BlockName, Invalid };

  Kind kind = Kind::Invalid;
  Precision precision = Precision::None;  // of a Constant
  View view = View::Plain;
  u32 scope = 0;  // the depth of its scope
  Loc loc = Loc::None;
  Symbol* hidden = nullptr;  // the symbol of an outer scope that this one shadows
  u32 member = 0;            // a BlockMember's position in `variable`
  ir::Value constant;
  TypeId type = TypeId::None;
  Variable* variable = nullptr;
  Function* functions = nullptr;  // the first overload
};

}  // namespace shale::glsl
