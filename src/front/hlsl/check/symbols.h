#pragma once

#include "base/interner.h"
#include "front/common/tree.h"
#include "front/hlsl/check/types.h"

// What names stand for.
namespace shale::hlsl {

enum class Access : u8 { Value, ReadOnly, Writable };

// A checked expression. Its type is plain.
struct TypedExpr {
  tree::Expr* node = nullptr;
  const Type* type = nullptr;
  Loc loc = Loc::None;
  Access access = Access::Value;
};
using TypedExprs = List<TypedExpr>;
using TypedExprVector = SmallVector<TypedExpr, 4>;

namespace modifier {
constexpr u32 kStatic = 1 << 0, kConst = 1 << 1, kUniform = 1 << 2, kExtern = 1 << 3,
              kGroupShared = 1 << 4, kIn = 1 << 5, kOut = 1 << 6, kPrecise = 1 << 7,
              kRowMajor = 1 << 8, kColumnMajor = 1 << 9, kFlat = 1 << 10, kNoPerspective = 1 << 11,
              kCentroid = 1 << 12, kSample = 1 << 13, kLinear = 1 << 14, kCoherent = 1 << 15,
              kPoint = 1 << 16, kLine = 1 << 17, kTriangle = 1 << 18, kLineAdj = 1 << 19,
              kTriangleAdj = 1 << 20, kVertices = 1 << 21, kIndices = 1 << 22,
              kPrimitives = 1 << 23, kPayload = 1 << 24, kExport = 1 << 25, kTypedef = 1 << 26,
              kUnsigned = 1 << 27, kNormalized = 1 << 28, kHint = 1 << 29, kReference = 1 << 30;
constexpr u32 kInterpolation = kFlat | kNoPerspective | kCentroid | kSample | kLinear;
constexpr u32 kPrimitiveKind = kPoint | kLine | kTriangle | kLineAdj | kTriangleAdj;
constexpr u32 kMeshOutput = kVertices | kIndices | kPrimitives;
}  // namespace modifier

struct Attribute {
  std::string_view name;  // in lower case, with any "vk::"
  Loc loc = Loc::None;
  std::span<const TypedExpr> arguments;
  const Attribute* next = nullptr;
};

// What a declaration says about a variable, a field, a parameter or a function's result.
struct Declared {
  bool has(u32 modifier_mask) const { return (modifiers & modifier_mask) != 0; }
  const Attribute* attribute(std::string_view wanted) const {
    const Attribute* found = attributes;
    while (found != nullptr && found->name != wanted) found = found->next;
    return found;
  }

  Name name = Name::None;
  Loc loc = Loc::None;
  const Type* type = nullptr;
  u32 modifiers = 0;
  const Attribute* attributes = nullptr;
  std::string_view semantic;
  std::optional<Register> place;
  std::optional<u32> offset;  // in bytes
};

// A base comes first, with no name. Bit-fields share members; as in DXC, one with no name still
// takes a value of a list.
struct Field : Declared {
  u32 member = 0;
  u8 first_bit = 0;
  u8 bits = 0;
  bool starts_member = false;  // it follows a bit-field of no width
};

struct Scope {
  struct Import {
    Scope* scope;
    Import* next;
    bool is_dependent_base;
  };

  Scope* parent = nullptr;
  Import* imports = nullptr;  // bases, and namespaces that it uses
  Record* record = nullptr;   // whose members it has, or whose method it is inside of
  u64 name_filter = 0;        // a bit for each of its names, by their low bits
  u32 id = 0;
  u32 depth = 0;  // more than its parent's
  bool is_namespace = false;
  bool binds_parameters = false;  // of a template
  bool is_being_searched = false;
};

constexpr std::string_view kAnonymous = "anon";  // the name of a struct that has none

// A struct, an interface or an enumeration.
struct Record {
  std::string_view name;
  const Type* type = nullptr;
  const Type* base = nullptr;
  Scope* scope = nullptr;
  std::vector<Field> fields;
  std::vector<const Type*> leaf_types;  // each once
  u64 leaves = 0;
  bool has_precise_fields = false;  // at any depth
  Template* generic = nullptr;
  std::span<const Type* const> arguments;
  const Template* pattern = nullptr;  // the template or the specialization that defined it
  const Type* as_words[2] = {};       // the struct as casts see it, without its bit-fields
  u32 definition_at = 0;              // of a struct that is nested in a template
  bool is_pending = false;            // a template defines it once its contents are needed
  bool has_methods = false;           // itself or in a part, and not static
  bool has_bit_fields = false;        // itself or in a part
  bool is_never_negative = false;     // an enum with no stated type, whose bit-fields are unsigned
  bool is_complete = false;
  bool is_being_defined = false;
  bool is_scoped = false;
  bool is_interface = false;
};

struct Parameter : Declared {
  tree::Variable variable;
  u32 default_at = 0;  // the token where its default starts
};

struct Function : tree::Function {
  enum class Body : u8 { None, Waiting, BeingChecked, Checked };
  struct Callee {
    Function* function;
    Loc loc;
    Callee* next;
  };

  Declared declared;  // its type is the result's
  std::span<Parameter> inputs;
  tree::Variable* self = nullptr;  // of a method that is not static
  Record* owner = nullptr;
  Scope* scope = nullptr;          // around its body
  Scope* default_scope = nullptr;  // around its default arguments
  Template* generic = nullptr;
  std::span<const Type* const> template_arguments;
  Body state = Body::None;
  u32 body_at = 0;
  Callee* callees = nullptr;
  bool is_const = false;
  bool is_instance = false;        // of a template, so it is checked only if it is used
  bool is_specialized = false;     // explicitly, so its template's body is not used
  bool has_pending_types = false;  // a struct of its signature was not defined yet
  bool uses_waves = false;
  bool writes_self = false;
  bool dispatches_mesh = false;
  u8 visit = 0;  // by the search for recursion
};

// It is kept as tokens, which are read again for each instance.
struct Template {
  enum class Form : u8 { Function, Struct, Variable, Alias, Member };
  struct Slot {
    Name name = Name::None;
    u32 type_at = 0;  // 0 unless it takes a value
    u32 default_at = 0;
    bool takes_template = false;
  };
  struct Instance {
    std::span<const Type* const> arguments;
    struct Symbol* symbol;  // null if the arguments do not fit
  };

  Form form = Form::Function;
  Name name = Name::None;
  std::string_view spelling;
  Loc loc = Loc::None;
  Scope* home = nullptr;   // that has its name
  Scope* scope = nullptr;  // around its parameters
  std::vector<Slot> slots;
  u32 start = 0;    // after its parameters
  u32 name_at = 0;  // an operator's last token; for a Member, its struct's name
  const Attribute* attributes = nullptr;  // before the word `template`
  Template* definition = nullptr;         // if this only declares a struct
  Template* owner = nullptr;              // of a Member
  bool is_defined = false;
  bool is_out_of_line = false;  // it only gives the body of a function that is declared elsewhere
  bool has_patterns = false;
  std::vector<const Type*> patterns;  // a function's parameters, or a specialization's arguments
  std::vector<Template*> specializations;
  std::vector<Template*> members;  // defined outside of the struct
  std::vector<Instance> instances;
  HashIndex instance_index{4};
  std::vector<Instance> explicit_functions;
};

struct Intrinsic;

struct Symbol {
  enum class Is : u8 { Value, Field, Type, Namespace, Function, Template, Generic, Intrinsic };

  Is is = Is::Value;
  Loc loc = Loc::None;
  u32 position = 0;  // in a namespace, the first token that can see it
  Scope* home = nullptr;
  Symbol* overload = nullptr;  // the next function or function template of this name
  TypedExpr value;
  union {
    const Type* type = nullptr;  // for a Field, its struct
    Scope* scope;
    Function* function;
    Template* generic;
    const ObjectInfo* object;
    const Intrinsic* intrinsic;
  };
  u32 field = 0;
  const Attribute* attributes = nullptr;  // of a typedef
};

}  // namespace shale::hlsl
