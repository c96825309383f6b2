// The types and the state that the checks of the precheck share; see precheck.h.
#pragma once

#include <algorithm>
#include <vector>

#include "base/attributes.h"
#include "base/hash.h"
#include "base/small_vector.h"
#include "spirv/binary.h"

namespace shale::precheck {

using spirv::Instruction;
using spv::Capability;
using spv::ExecutionModel;
using spv::StorageClass;

// Thrown when the precheck cannot prove the module valid, and leaves the decision to SPIRV-Tools.
struct Doubt {};

[[noreturn]] SHALE_COLD SHALE_NOINLINE inline void doubt() { throw Doubt{}; }
inline void need(bool holds) {
  if (!holds) doubt();
}
// Bounds a workgroup dimension, so that the product of three cannot wrap around to 0.
inline bool is_usual_count(u32 count) { return count != 0 && count <= 1024; }
inline void need_operands(const Instruction& inst, size_t count) {
  need(inst.operands.size() == count);
}

template <class T>
bool is_one_of(T value, std::initializer_list<T> options) {
  return std::ranges::find(options, value) != options.end();
}

// A set of the decorations that the precheck recognizes, with a bit for each.
using Marks = u64;
template <class... Kinds>
constexpr Marks marks_of(Kinds... kinds) {
  return (Marks{0} | ... | (Marks{1} << raw(kinds)));
}

// A set of the stages that the precheck recognizes, with a bit for each, in the order of their
// execution models.
using Stages = u32;
namespace stages {
constexpr Stages kVertex = 1 << 0, kControl = 1 << 1, kEvaluation = 1 << 2, kGeometry = 1 << 3;
constexpr Stages kFragment = 1 << 4, kCompute = 1 << 5;
constexpr Stages kRayGeneration = 1 << 6, kIntersection = 1 << 7, kAnyHit = 1 << 8;
constexpr Stages kClosestHit = 1 << 9, kMiss = 1 << 10, kCallable = 1 << 11;
constexpr Stages kTessellation = kControl | kEvaluation;
constexpr Stages kOnHit = kIntersection | kAnyHit | kClosestHit, kOnRay = kOnHit | kMiss;
constexpr Stages kTracing = kRayGeneration | kClosestHit | kMiss;
constexpr Stages kRays = kRayGeneration | kOnRay | kCallable;
}  // namespace stages

// Flags for what a type is or contains.
namespace holds {
constexpr u16 kBool = 1 << 0, kNarrow = 1 << 1;
constexpr u16 kStoredOnly = 1 << 2;  // 8 or 16 bits wide, without the capability for arithmetic
constexpr u16 kOpaque = 1 << 3, kRuntimeArray = 1 << 4, kBuiltIns = 1 << 5;
constexpr u16 kBlock = 1 << 6, kLayout = 1 << 7, kCooperative = 1 << 8;
constexpr u16 kNoData = 1 << 9;  // void, a function or a pointer
constexpr u16 kNoValue = kStoredOnly | kOpaque | kRuntimeArray | kBuiltIns | kNoData;
}  // namespace holds

enum class Number : u8 { None, Bool, Float, Signed, Unsigned };

struct Type {
  bool has(u16 mask) const { return (holds & mask) != 0; }
  bool is(Op other) const { return op == other; }
  // These tests are true only of scalars and vectors.
  bool is(Number wanted) const { return number == wanted && size != 0; }
  bool is_integer() const { return number >= Number::Signed && size != 0; }
  bool is_integer(u32 components, u32 bits) const {
    return is_integer() && size == components && width == bits;
  }
  bool is_float(u32 components, u32 bits) const {
    return is(Number::Float) && size == components && width == bits;
  }
  bool is_array() const { return is(Op::TypeArray) || is(Op::TypeRuntimeArray); }
  bool is_unsigned(u32 components) const {
    return is_integer(components, 32) && number == Number::Unsigned;
  }
  StorageClass storage() const { return StorageClass{count}; }

  const Instruction* source = nullptr;
  u32 id = 0;
  u32 element = 0;  // a scalar is its own element
  u32 count = 0;    // number of parts, or 0 if not constant; for a pointer, its storage class
  u32 bytes = 0, alignment = 0;  // of a struct, if its layout is complete and valid
  Op op = Op::Nop;
  u16 holds = 0;
  Number number = Number::None;
  u8 width = 0;
  u8 size = 0;  // components: 1 for a scalar, and 0 if neither scalar nor vector
  u8 depth = 0;
};

// One OpMemberDecorate.
struct MemberMark {
  u32 target, member;
  spv::Decoration kind;
  u32 number;
};

// The state that all checks of one module share. A check throws Doubt if it cannot prove validity.
class State {
 public:
  enum class Is : u8 { Unseen, Type, Other, Constant, Specialized, Variable, Local };
  struct Id {
    Marks marks = 0;
    u32 number = 0;  // the operand of its BuiltIn, Location or ArrayStride
    u32 type = 0;    // index into `types`: the type that it declares, or its value's type
    u32 block = 0;   // the block that defines a local value, or that a label names
    Is is = Is::Unseen;
    // Whether it is in the entry point's interface. For the type of a block of built-ins, whether
    // a variable has that type.
    bool is_listed = false;
    bool is_in_buffer_block = false;  // a pointer into a BufferBlock, so it is Uniform but writable
  };

  explicit State(const spirv::Binary& source)
      : binary(source), minor(source.minor_version()), ids(source.id_bound()) {
    types.reserve(64);
  }

  Id& at(u32 id) {
    need(id < ids.size());
    return ids[id];
  }
  // Declaring another type invalidates the reference.
  const Type& type(u32 id) {
    need(at(id).is == Is::Type);
    return types[ids[id].type];
  }
  Id& define(const Instruction& inst, Is is, Marks allowed = 0) {
    Id& id = ids[inst.result];
    need(id.is == Is::Unseen && (id.marks & ~allowed) == 0 && binary.find(inst.result) == &inst);
    id.is = is;
    id.block = block;
    if (inst.type != 0) id.type = (type(inst.type), ids[inst.type].type);
    return id;
  }

  // Checks that the definition of `id` dominates the current block, and returns its type.
  const Type& any_operand(u32 id) {
    const Id& known = at(id);
    need(known.is == Is::Local      ? dominates_here(known.block)
         : known.is == Is::Variable ? known.is_listed
                                    : known.is >= Is::Constant);
    return types[known.type];
  }
  const Type& value(u32 id) {
    const Type& found = any_operand(id);
    need(!found.has(holds::kNoValue));
    return found;
  }
  bool is_constant(u32 id) { return at(id).is == Is::Constant || at(id).is == Is::Specialized; }
  // The value of `id`, which must be a 32-bit integer constant and not a specialization constant.
  u32 literal(u32 id) {
    need(value(id).is_integer(1, 32) && binary.find(id)->op == Op::Constant);
    return (*binary.find(id))[0];
  }
  const Type& part(const Type& whole, u32 index) {
    need(whole.element != 0 || whole.is(Op::TypeStruct));
    need(whole.size != 1 && !whole.has(holds::kNoData) &&
         (!whole.has(holds::kOpaque) || whole.is_array()));
    return type(whole.is(Op::TypeStruct) ? (*whole.source)[index] : whole.element);
  }

  bool is_in(Stages options) const { return (stage & options) != 0; }
  bool has(Capability capability) const {
    return std::ranges::count(capabilities, raw(capability)) != 0;
  }
  bool has_extension(std::string_view name) const {
    return std::ranges::count(extensions, name) != 0;
  }
  void need_enabled(const GrammarEntry* entry) const;
  template <class Enum>
  void need_enabled(Enum value) const {
    need_enabled(find_enumerant(kind_of(value), raw(value)));
  }
  std::span<const MemberMark> marks_of_member(u32 structure, u32 member) const;

  const spirv::Binary& binary;
  u32 minor;
  Stages stage = 0;
  bool vulkan_memory_model = false, replaces_depth = false;
  u32 glsl_set = 0;
  std::vector<Id> ids;
  std::vector<Type> types;
  SmallVector<u32, 16> capabilities;
  SmallVector<std::string_view> extensions;
  std::vector<MemberMark> member_marks;  // sorted by target and member

  // Blocks are numbered through the whole module.
  struct Block {
    u32 dominator = 0, depth = 0;
    u32 region = 0;  // the construct that the block must belong to
    u32 edges = 0;
    u32 phi_sources = 0;
  };
  bool dominates_here(u32 other) const {
    const u32 depth = blocks[other].depth;
    return depth < dominators.size() && dominators[depth] == other;
  }
  std::vector<Block> blocks{1};
  std::vector<u32> dominators;  // the current block's, from the entry block down to itself
  u32 block = 0;
};

// In entry_point.cpp.
void check_entry_point(State& state, const Instruction& entry, std::span<const Instruction> modes);

// In types.cpp.
void check_type(State& state, const Instruction& inst, FlatMap<bool>& declared);
void check_constant(State& state, const Instruction& inst);

// In stage_variables.cpp.
class StageVariables {
 public:
  explicit StageVariables(State& state) : state_(state) {}
  // Returns the decorations that the variable may have.
  Marks check(const Type& pointee, bool is_output, const State::Id& id);

 private:
  struct Side {
    u64 locations = 0;
    SmallVector<u32> built_ins;
    bool has_block = false;
  };

  bool is_arrayed(bool is_output) const;
  // Returns the decorations that the built-in requires.
  Marks check_built_in(u32 number, const Type& type, bool is_output, bool is_member);
  void check_built_in_block(const Type& block, bool is_output);

  State& state_;
  Side sides_[2];  // the inputs, then the outputs
};

// In variables.cpp.
class Variables {
 public:
  explicit Variables(State& state) : state_(state) {}
  void check(const Instruction& inst, bool is_in_function);
  void check_workgroup_size(const Instruction& constant);

 private:
  Marks check_resource(const Type& pointee, StorageClass storage, State::Id& id);
  void need_first_in(StorageClass storage);

  State& state_;
  StageVariables stage_variables_{state_};
  SmallVector<StorageClass> filled_;  // single-variable storage classes that are already in use
  bool has_workgroup_size_ = false;
};

// In flow.cpp. `rest` starts at the first OpFunction.
void check_functions(State& state, Variables& variables, std::span<const Instruction> rest,
                     u32 entry);

// Each of these returns false for an operation that it does not cover. `in` holds the operands.
bool check_arithmetic(State& state, Op op, const Type& result, std::span<const u32> in);
bool check_composite(State& state, Op op, const Type& result, std::span<const u32> in);
bool check_memory(State& state, const Instruction& inst);
bool check_image(State& state, const Instruction& inst);
bool check_group(State& state, const Instruction& inst);
bool check_ray(State& state, const Instruction& inst);

// In rays.cpp. `ray_data` throws Doubt unless `storage` is a ray tracing storage class that the
// stage can read.
struct RayData {
  StorageClass storage;
  Stages readers, writers;
  bool holds_one_variable;
};
const RayData& ray_data(const State& state, StorageClass storage);

// In memory.cpp.
void check_memory_scope(State& state, u32 id);
void check_memory_operands(State& state, const Type& pointer, std::span<const u32> in, bool writes);

}  // namespace shale::precheck
