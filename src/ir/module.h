#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/function.h"
#include "ir/layout.h"
#include "ir/types.h"

// A module: the types, constants, variables, functions and entry points of a shader. It holds facts
// only. How to optimize or write it is a setting of the pass or the writer.
namespace shale::ir {

struct Interface;

// A global is any value that is not the result of an instruction.
enum class GlobalKind : u8 {
  Scalar,
  Composite,
  Null,  // all zero; not used for scalars, vectors and matrices, which list their zeros
  SpecScalar,
  SpecOperation,  // `op` over constants and specialization constants
  Undef,
  Variable,
  String,
  TypeName,  // a type as an operand; `bits` is its layout
  Function,  // a function as an operand; `bits` is its index
};

struct Global {
  std::span<const Value> operands() const { return {first_operand, count}; }

  GlobalKind kind = GlobalKind::Undef;
  Op op = Op::Nop;
  TypeId type = TypeId::None;
  u32 count = 0;
  // A specialization constant's default value, if known. For a float from `float_near`, the double.
  Value unspecialized;
  u64 bits = 0;  // a scalar's value, or an index into the declarations or the strings
  const Value* first_operand = nullptr;
};

// Bits that classify a constant, so that most peephole rules can be rejected without reading it. A
// vector has the classes that all of its components share.
struct ConstantClass {
  static constexpr u8 kAny = 1 << 0, kZero = 1 << 1, kOne = 1 << 2, kMinusOne = 1 << 3;
  static constexpr u8 kOtherFloat = 1 << 4;  // a float other than +0, 1 and -1
};

// The name, decorations and other attributes of a variable or a specialization constant.
struct Declaration {
  bool has(spv::Decoration kind) const { return find(kind) != nullptr; }
  const Decoration* find(spv::Decoration kind) const;

  Value value;
  std::string_view name;
  std::vector<Decoration> decorations;
  Value initializer;
  u16 memory = 0;                 // ir::memory qualifiers
  bool keep = false;              // written out even when nothing uses it
  bool in_heap = false;           // an array that is a view of a descriptor heap
  u32 heap_stride = 0;            // 0 for the size of one descriptor
  bool binding_assigned = false;  // by shale, not by the shader
  bool binding_stated = false;    // by vk::binding, not derived from a Direct3D register
  bool location_assigned = false;
  bool is_read_back = false;  // an output that starts with the framebuffer's value
  Value data_type;            // of an untyped variable
  Loc loc = Loc::None;
};

struct ExecutionMode {
  spv::ExecutionMode kind;
  std::span<const Value> operands;
};

struct EntryPoint {
  spv::ExecutionModel model = spv::ExecutionModel::Vertex;
  std::string_view name;
  u32 function = 0;
  std::vector<ExecutionMode> modes;
  Value workgroup_size;               // a uvec3, for the stages that have one
  bool size_is_built_in = false;      // it is written as the WorkgroupSize built-in
  std::vector<Value> interface = {};  // variables to list in OpEntryPoint even if unused
};

// A module's functions. Copying the list copies their operands too, since passes edit those in
// place.
struct FunctionList : std::deque<Function> {
  FunctionList() = default;
  FunctionList(const FunctionList& other);
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): moving a deque allocates
  FunctionList(FunctionList&&) = default;
  FunctionList& operator=(FunctionList&&) = default;
};

class Module {
 public:
  Module();
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): moving a deque allocates
  Module(Module&&) = default;
  Module& operator=(Module&&) = default;

  // Gives a module with the same ids that can be changed independently. It points into this one's
  // arena, so this one must outlive it. Several threads may copy one module at the same time.
  Module copy() const;

  const Global& operator[](Value global) const { return globals_[global.index()]; }
  void reserve_globals(u32 count);
  u32 global_count() const { return size32(globals_); }
  bool is(Value value, GlobalKind kind) const {
    return value.is_global() && (*this)[value].kind == kind;
  }
  bool is_constant(Value value) const {
    return value.is_global() && (*this)[value].kind <= GlobalKind::Null;
  }
  bool is_constant_or_specialized(Value value) const {
    return value.is_global() && (*this)[value].kind <= GlobalKind::SpecOperation;
  }
  u8 constant_classes(Value global) const { return constant_classes_[global.index()]; }
  TypeId type_of(const Function& function, Value value) const {
    return value.is_local() ? function[value].type : (*this)[value].type;
  }

  Value scalar(Scalar type, u64 bits) {
    bits = truncate_bits(bits, type);
    const TypeId id = numeric_type(type);
    const Value recent = recent_scalars_[recent_slot(id, bits)];
    return recent && (*this)[recent].bits == bits && (*this)[recent].type == id
               ? recent
               : intern_scalar(id, bits);
  }
  Value boolean(bool value) { return scalar(Scalar::Bool, value ? 1 : 0); }
  Value int32(i64 value) { return scalar(Scalar::I32, static_cast<u64>(value)); }
  Value uint32(u32 value) { return scalar(Scalar::U32, value); }
  // Gives a scalar, vector or matrix constant with `value` in every component.
  Value number(TypeId type, i32 value);
  Value composite(TypeId type, Values parts);
  // Gives the float nearest to `value`. It remembers the double, so that a constant expression is
  // rounded only once. Such a constant, and a composite that contains one, has FConvert as its
  // `op`.
  Value float_near(double value);
  // Gives the same constant without the doubles that `float_near` remembered.
  Value rounded(Value constant) {
    return (*this)[constant].op == Op::FConvert && is_constant(constant) ? without_doubles(constant)
                                                                         : constant;
  }
  Value zero(TypeId type);
  Value undef(TypeId type) { return intern({GlobalKind::Undef, Op::Nop, type, 0, {}}); }
  Value type_name(TypeId type, LayoutId layout = LayoutId::None) {
    return intern({GlobalKind::TypeName, Op::Nop, type, 0, {}, raw(layout)});
  }
  Value function_operand(u32 function) {
    has_function_operands = true;
    return intern({GlobalKind::Function, Op::Nop, TypeId::Void, 0, {}, function});
  }
  Value spec_operation(Op op, TypeId type, Values operands, Value unspecialized) {
    return intern(
        {GlobalKind::SpecOperation, op, type, size32(operands), unspecialized, 0, operands.data()});
  }
  Value string(std::string_view text);
  std::string_view text_of(Value string) const { return strings_[(*this)[string].bits]; }

  // Gives a literal operand for any 32-bit number; `number_of` is the inverse.
  Value literal(u32 number) {
    return number < Value::kIndexMask ? Value::literal(number)
                                      : Value::wide_literal(uint32(number).index());
  }
  u32 number_of(Value literal) const {
    return literal.is_wide_literal() ? static_cast<u32>((*this)[literal].bits) : literal.index();
  }
  // Gives a constant unchanged, and a specialization constant's default. Gives none for any other
  // value.
  Value unspecialized(Value value) const {
    return is_constant(value) ? value : value.is_global() ? (*this)[value].unspecialized : Value();
  }
  // Gives the value of an integer constant, sign-extended if its type is signed.
  i64 integer_of(Value constant) const;

  TypeId array_type(TypeId element, u32 count) {
    return types.array(element, uint32(count), count, false);
  }
  TypeId array_type(TypeId element, Value length);

  Declaration& add_variable(TypeId pointer_type, std::string_view name);
  Declaration& add_spec_constant(Value default_value, std::string_view name);
  Declaration& declaration_of(Value value) { return declarations[(*this)[value].bits]; }
  const Declaration& declaration_of(Value value) const { return declarations[(*this)[value].bits]; }

  // These copy operands or text into the module's arena, so that they live as long as the module.
  std::span<const Value> keep(Values values) { return arena_.copy<Value>(values); }
  std::string_view keep_text(std::string_view text) { return arena_.copy_text(text); }
  Decoration decoration(spv::Decoration kind, u32 number) {
    return {kind, keep({literal(number)})};
  }

  std::span<const Decoration> decorations_of(const Inst& inst) const {
    if (!inst.has(flag::kDecorated)) return {};
    return decoration_sets[(inst.flags >> flag::kDecorationShift) - 1];
  }

  Types types;
  Layouts layouts;
  std::vector<std::vector<Decoration>> decoration_sets;
  std::deque<Declaration> declarations;
  FunctionList functions;
  std::vector<EntryPoint> entry_points;
  // Resources and stage variables in the source's terms (ir/interface.h), or null. A copy of the
  // module shares this object, so give the copy its own before changing it.
  std::shared_ptr<Interface> interface;
  // The capabilities and extensions that the writer cannot infer from the instructions.
  std::vector<u32> capabilities;
  std::vector<std::string_view> extensions;
  // Counts the qualifiers in the source that leave no trace in the IR, so that `diff` can compare
  // them.
  std::map<std::string, u32> source_only_qualifiers;
  bool requirements_are_complete = false;  // read from SPIR-V, so the writer adds none
  u32 spirv_minor = 0;                     // the module is in SPIR-V 1.x
  bool vulkan_memory_model = false;
  bool has_function_operands = false;
  bool has_inline_spirv = false;      // if so, only a validator can tell whether it is valid
  bool has_coherent_memory = true;    // or volatile; assumed until opt::note_module_facts looks
  bool storage_buffer_class = false;  // use the StorageBuffer class even before SPIR-V 1.3
  // The scalar types (ir::holds) that may only be loaded, stored and converted. They have no
  // constants.
  u32 storage_only = 0;
  // The float types (ir::holds) whose rounding or denormals an execution mode changes. They are not
  // folded.
  u32 floats_with_modes = 0;

 private:
  // A copy starts with an empty arena, and keeps pointing into the original's.
  struct UncopiedArena : Arena {
    UncopiedArena() = default;
    UncopiedArena(const UncopiedArena& /*original*/) : Arena() {}
    UncopiedArena(UncopiedArena&&) = default;
    UncopiedArena& operator=(UncopiedArena&&) = default;
  };

  Module(const Module&);

  static constexpr u32 kRecentScalars = 256;
  static u32 recent_slot(TypeId type, u64 bits) {
    return (bits + bits / kRecentScalars + u64{raw(type)} * 37) % kRecentScalars;
  }
  Value intern_scalar(TypeId type, u64 bits);
  Value intern(Global global);
  u8 classify_constant(const Global& global) const;
  Value without_doubles(Value constant);
  Declaration& declare(GlobalKind kind, TypeId type, Value unspecialized, std::string_view name);

  Buffer<Global> globals_;
  Buffer<u8> constant_classes_;  // by global
  HashIndex index_{256};
  std::array<Value, kRecentScalars> recent_scalars_;
  std::vector<std::string_view> strings_;
  HashIndex string_index_;
  UncopiedArena arena_;
};

}  // namespace shale::ir
