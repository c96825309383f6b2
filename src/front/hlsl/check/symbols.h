#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/interner.h"
#include "front/common/tree.h"
#include "front/hlsl/check/types.h"

// The entities that a name can stand for: values, fields, structs, functions and templates.
//
// A field whose name ends in `_at` is an index into the tokens. The parser skips templates, default
// arguments and the bodies of methods, and comes back to those tokens later.
namespace shale::hlsl {

// Whether an expression is an rvalue, a const lvalue or a modifiable lvalue. An lvalue is called a
// "place" here.
enum class Access : u8 { Value, ReadOnly, Writable };

// A checked expression: a tree node, with its HLSL type and its access. The type never has a matrix
// order (see Type::plain). A null node means "no expression", such as an absent initializer.
struct TypedExpr {
  tree::Expr* node = nullptr;
  const Type* type = nullptr;
  Loc loc = Loc::None;
  Access access = Access::Value;
};
using TypedExprs = List<TypedExpr>;
using TypedExprVector = SmallVector<TypedExpr, 4>;

// A bit for each keyword that can qualify a declaration.
namespace modifier {
constexpr u32 kStatic = 1 << 0, kConst = 1 << 1, kUniform = 1 << 2, kExtern = 1 << 3,
              kGroupShared = 1 << 4, kIn = 1 << 5, kOut = 1 << 6, kPrecise = 1 << 7,
              kRowMajor = 1 << 8, kColumnMajor = 1 << 9, kFlat = 1 << 10, kNoPerspective = 1 << 11,
              kCentroid = 1 << 12, kSample = 1 << 13, kLinear = 1 << 14, kCoherent = 1 << 15,
              kPoint = 1 << 16, kLine = 1 << 17, kTriangle = 1 << 18, kLineAdj = 1 << 19,
              kTriangleAdj = 1 << 20, kVertices = 1 << 21, kIndices = 1 << 22,
              kPrimitives = 1 << 23, kPayload = 1 << 24, kExport = 1 << 25, kTypedef = 1 << 26,
              kUnsigned = 1 << 27;
constexpr u32 kUnorm = 1 << 28, kSnorm = 1 << 29;
constexpr u32 kReference = 1 << 30;  // has no keyword; the type came from __decltype
constexpr u32 kNormalized = kUnorm | kSnorm;
constexpr u32 kInterpolation = kFlat | kNoPerspective | kCentroid | kSample | kLinear;
constexpr u32 kPrimitiveKind = kPoint | kLine | kTriangle | kLineAdj | kTriangleAdj;
constexpr u32 kMeshOutput = kVertices | kIndices | kPrimitives;
}  // namespace modifier

// One entry of a linked list of attributes, such as `[numthreads(8, 8, 1)]`.
struct Attribute {
  std::string_view name;  // in lower case, with its "vk::" if it has one
  Loc loc = Loc::None;
  std::span<const TypedExpr> arguments;
  const Attribute* next = nullptr;
};

inline const Attribute* find_attribute(const Attribute* list, std::string_view name) {
  while (list != nullptr && list->name != name) list = list->next;
  return list;
}

// What a declaration says about a variable, a field, a parameter or a function's result.
struct Declared {
  bool has(u32 modifier_mask) const { return (modifiers & modifier_mask) != 0; }
  const Attribute* attribute(std::string_view wanted) const {
    return find_attribute(attributes, wanted);
  }

  Name name = Name::None;
  Loc loc = Loc::None;
  const Type* type = nullptr;
  u32 modifiers = 0;
  const Attribute* attributes = nullptr;
  std::string_view semantic;
  std::optional<Register> place;  // from `register(...)`
  std::optional<u32> offset;      // from `packoffset(...)`, in bytes
};

// A base struct is stored as the first field, with no name. An anonymous struct member has no name
// either. An unnamed bit-field is a field too, because in DXC it consumes a value of an initializer
// list.
struct Field : Declared {
  u32 member = 0;  // its index in the IR struct; adjacent bit-fields share one
  u8 first_bit = 0;
  u8 bits = 0;                 // 0 unless it is a bit-field
  bool starts_member = false;  // it follows a zero-width bit-field
};

// A scope does not store its names. They are in the SymbolTable, keyed by the scope's `id`.
struct Scope {
  struct Import {
    Scope* scope;
    Import* next;
    bool is_dependent_base;  // a base that depends on a template's parameters
  };

  Scope* parent = nullptr;
  Import* imports = nullptr;  // bases, anonymous members, and `using namespace`
  Record* record = nullptr;   // the innermost struct that this scope belongs to or is inside of
  u64 name_filter = 0;        // a Bloom filter: bit `name % 64` is set for each name declared here
  u32 id = 0;
  u32 depth = 0;  // greater than its parent's
  bool is_namespace = false;
  bool binds_parameters = false;   // it holds the arguments of a template
  bool is_being_searched = false;  // stops a lookup from following a cycle of imports
};

constexpr std::string_view kAnonymous = "anon";  // the name of a struct that has none

// A struct, an interface or an enum.
struct Record {
  std::string_view name;
  const Type* type = nullptr;
  const Type* base = nullptr;
  Scope* scope = nullptr;  // null for a struct that the compiler makes, such as a cbuffer's
  std::vector<Field> fields;
  std::vector<const Type*>
      leaf_types;  // the distinct types left after flattening arrays and structs
  u64 leaves = 0;  // see leaf_count

  // For an instance of a template.
  Template* generic = nullptr;
  std::span<const Type* const> arguments;
  const Template* pattern = nullptr;  // the primary template or specialization that defined it

  u32 definition_at = 0;    // for a struct that is nested in a template
  bool is_pending = false;  // its definition is parsed only once its contents are needed
  bool is_being_defined = false;
  bool is_complete = false;
  bool is_interface = false;
  bool after_zero_width_field = false;  // the next field cannot share a member with the last one

  // These three are also true if they hold for a nested struct.
  bool has_precise_fields = false;
  bool has_methods = false;  // static methods do not count
  bool has_bit_fields = false;

  bool is_scoped = false;          // an `enum class`
  bool is_never_negative = false;  // an enum whose bit-fields are not sign-extended
};

struct Parameter : Declared {
  tree::Variable variable;
  u32 default_at = 0;  // 0 if it has no default argument
};

struct Function : tree::Function {
  enum class Body : u8 { None, Waiting, BeingChecked, Checked };

  // Whether the function is outside of every namespace and struct. The file scope's parent is the
  // scope of the built-ins, which has no parent.
  bool is_at_file_scope() const { return scope->parent->parent == nullptr; }

  Declared declared;  // `declared.type` is the return type
  std::span<Parameter> inputs;
  tree::Variable* self = nullptr;  // `this`, in a method that is not static
  Record* owner = nullptr;         // the struct of a method
  Scope* scope = nullptr;          // encloses the body
  Scope* default_scope = nullptr;  // encloses the default arguments
  Template* generic = nullptr;     // the function template that this is an instance of
  std::span<const Type* const> template_arguments;
  Body state = Body::None;
  u32 body_at = 0;
  bool is_const = false;
  bool is_instance = false;        // it comes from a template, so it is checked only if called
  bool is_specialized = false;     // an explicit specialization replaces the template's body
  bool has_pending_types = false;  // its signature has a struct that is not defined yet
  bool uses_waves = false;         // directly or through calls
  bool dispatches_mesh = false;
};

struct Symbol;

// A template is kept as a range of tokens, which the parser reads again for each instance.
struct Template {
  // A Member is a member of a struct template that is defined outside of that struct.
  enum class Form : u8 { Function, Struct, Variable, Alias, Member };
  // One template parameter.
  struct Slot {
    Name name = Name::None;
    u32 type_at = 0;     // the type of a non-type parameter, or else 0
    u32 default_at = 0;  // 0 if it has no default
    bool takes_template = false;
  };
  struct Instance {
    std::span<const Type* const> arguments;
    Symbol* symbol;  // null if substituting the arguments failed
  };

  Form form = Form::Function;
  Name name = Name::None;
  std::string_view spelling;
  Loc loc = Loc::None;
  Scope* home = nullptr;   // where its name is declared
  Scope* scope = nullptr;  // encloses its parameters
  std::vector<Slot> slots;
  u32 start = 0;    // the first token after `template <...>`
  u32 name_at = 0;  // the last token of its name; for a Member, the name of its struct
  const Attribute* attributes = nullptr;  // those before the word `template`
  Template* definition = nullptr;         // of a struct template that is first only declared
  Template* owner = nullptr;              // the struct template of a Member
  bool is_defined = false;
  bool is_out_of_line = false;  // its name is qualified, so it is declared elsewhere
  bool has_patterns = false;    // `patterns` has been filled
  // What deduction matches arguments against: a function's parameter types, or a specialization's
  // template arguments.
  std::vector<const Type*> patterns;
  std::vector<Template*> specializations;
  std::vector<Template*> members;  // the Member templates of a struct
  std::vector<Instance> instances;
  HashIndex instance_index{4};
  std::vector<Instance> explicit_functions;  // the explicit specializations of a function template
};

struct Intrinsic;

// One declaration of a name.
struct Symbol {
  // A Generic is a built-in template, such as Texture2D.
  enum class Is : u8 { Value, Field, Type, Namespace, Function, Template, Generic, Intrinsic };

  bool is_template(Template::Form form) const {
    return is == Is::Template && generic->form == form;
  }

  Is is = Is::Value;
  Loc loc = Loc::None;
  u32 position = 0;  // for a symbol of a namespace, the first token at which it is visible
  Scope* home = nullptr;
  Symbol* overload = nullptr;  // the previous function or function template of this name
  TypedExpr value;
  union {
    const Type* type = nullptr;  // for a Field, its struct
    Scope* scope;
    Function* function;
    Template* generic;
    const ObjectInfo* object;
    const Intrinsic* intrinsic;
  };
  u32 field = 0;                          // an index into the struct's fields
  const Attribute* attributes = nullptr;  // of a typedef
};

// Gives the field that a Field symbol stands for.
inline const Field& field_named(const Symbol& symbol) {
  return symbol.type->record->fields[symbol.field];
}

}  // namespace shale::hlsl
