#pragma once

#include <span>
#include <vector>

#include "base/interner.h"
#include "front/common/signatures.h"
#include "front/glsl/check/qualifiers.h"
#include "front/glsl/parse/words.h"

namespace shale::glsl {

struct BuiltInVariable;

// How an array declared with `[]` has been indexed, which decides its size.
struct ImplicitSize {
  u32 length = 1;
  bool indexed_at_run_time = false;
};

struct Variable : tree::Variable {
  Qualifiers qualifiers;
  const BuiltInVariable* built_in = nullptr;
  ImplicitSize implicit;
  bool is_block = false;
  bool mentioned = false;
  bool written = false;         // or handed over by reference
  bool from_constants = false;  // a `const` that only specialization keeps from being a constant
  bool is_split = false;        // other variables stand for its parts
  bool is_read_back = false;    // it starts as what the framebuffer holds
  u16 referenced_memory = 0;    // the qualifiers of a buffer reference, for what it leads to
  ir::Value initializer;
  std::optional<u32> opaque_location;  // of a sampler or an image in SPIR-V for OpenGL
  const Variable* whole = nullptr;     // that it is a part of
  Variable* holder = nullptr;          // the block that it was put into
};

inline Variable& variable_of(const tree::Expr& expr) {
  return static_cast<Variable&>(*expr.variable);
}

// A member of a struct or block.
struct Field {
  Name name = Name::None;
  Loc loc = Loc::None;
  ir::TypeId type = ir::TypeId::None;
  Qualifiers qualifiers;
  const BuiltInVariable* built_in = nullptr;
  ImplicitSize implicit;
  bool is_runtime_array = false;
};

struct Function;

struct CallSite {
  Function* callee;
  Loc loc;
  CallSite* next;
};

struct Function : tree::Function {
  const Variable& parameter(u32 index) const {
    return static_cast<const Variable&>(*parameters[index]);
  }

  Function* next_overload = nullptr;
  CallSite* calls = nullptr;
  const RawInstruction* instruction = nullptr;
  bool defined = false;
  bool returns_nonuniform = false;
  u8 visit = 0;  // for the search for recursion
};

// How a name shows its variable, where a built-in has two forms.
enum class View : u8 { Plain, Transposed, Low64Bits };

struct Symbol {
  enum class Kind : u8 { Variable, BlockMember, Constant, Type, Functions, BlockName, Invalid };

  Kind kind = Kind::Invalid;
  tree::Precision precision = tree::Precision::None;  // of a constant
  View view = View::Plain;
  u32 scope = 0;
  Loc loc = Loc::None;
  Symbol* hidden = nullptr;
  u32 member = 0;
  ir::Value constant;
  ir::TypeId type = ir::TypeId::None;
  Variable* variable = nullptr;
  Function* functions = nullptr;
};

// What is known about one spelling.
struct NameInfo {
  Word word;
  Symbol* symbol = nullptr;
  ir::Value number;                 // its value as a literal, once read
  u32 settled_in = 0;               // how many #extension lines `keyword` knows of, plus one
  Keyword keyword = Keyword::None;  // what `word` comes to under those
  bool function_looked_up = false;
  const builtins::FunctionRow* built_in_function = nullptr;
};

// Each name leads straight to its innermost symbol, so a look-up hashes nothing.
class Scopes {
 public:
  explicit Scopes(const Interner& names) : infos_(names.size() + kSpareNames) {}

  NameInfo& operator[](Name name) { return infos_[raw(name)]; }
  Symbol* find(Name name) const { return infos_[raw(name)].symbol; }
  u32 depth() const { return size32(marks_); }
  bool at_global_scope() const { return marks_.empty(); }

  // In the open scopes, in order.
  std::span<const Name> declared() const { return declared_; }

  void open() { marks_.push_back(size32(declared_)); }
  void close() {
    for (; declared_.size() > marks_.back(); declared_.pop_back()) {
      Symbol*& symbol = infos_[raw(declared_.back())].symbol;
      symbol = symbol->hidden;
    }
    marks_.pop_back();
  }

  void add(Name name, Symbol* symbol) {
    symbol->scope = depth();
    symbol->hidden = std::exchange(infos_[raw(name)].symbol, symbol);
    declared_.push_back(name);
  }
  // From any scope, for a name that has no symbol.
  void add_global(Name name, Symbol* symbol) { infos_[raw(name)].symbol = symbol; }

 private:
  static constexpr u32 kSpareNames = 96;  // for the members of built-in blocks and structs

  std::vector<NameInfo> infos_;
  std::vector<Name> declared_;
  std::vector<u32> marks_;
};

}  // namespace shale::glsl
