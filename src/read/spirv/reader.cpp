// Reads the part of a module before its functions: capabilities, constants, variables and entry
// points. Then it reads each function that an entry point reaches.
#include "read/spirv/reader.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/call_graph.h"
#include "base/limits.h"
#include "base/text.h"
#include "ir/fold.h"
#include "ir/marks.h"
#include "ir/properties.h"
#include "ir/verify.h"
#include "read/spirv/instruction_reader.h"

namespace shale::spirv {
namespace {

using namespace ir;
using spv::Capability;
using spv::StorageClass;

class ModuleReader {
 public:
  ModuleReader(ReadState& state, const SpecializeHook& specialize)
      : state_(state), module_(state.module), specialize_(specialize) {}

  void read() {
    module_.spirv_minor = state_.binary.minor_version();
    module_.requirements_are_complete = true;
    module_.storage_only = holds::kNarrow;
    for (const Instruction& inst : state_.binary.instructions()) {
      if (inst.op == Op::Function) break;
      read_global(inst);
    }
    state_.finish_types();
    for (const Instruction* inst : declared_) finish_declaration(*inst);
    for (const Instruction* inst : entries_) read_entry_point(*inst);
    if (entries_.empty()) throw ReadError{"the module has no entry point"};
    for (size_t i = 0; i < state_.functions.size(); ++i)
      read_function(state_, *state_.functions[i], module_.functions.emplace_back());
    refuse_recursion();
    if (const std::string fault = verify(module_); !fault.empty())
      throw ReadError{"the module is ill-formed or unsupported: " + fault,
                      DiagnosticId::Unsupported};
    if (!module_.decoration_sets.empty()) keep_qualifiers_of_parameters();
    if (state_.has_volatile_reference_variable) make_reference_accesses_volatile();
  }

 private:
  void read_global(const Instruction& inst) {
    switch (inst.op) {
      case Op::Name:
      case Op::MemberName:
      case Op::Decorate:
      case Op::MemberDecorate: return;
      case Op::Raw:
        inst.unsupported(formatted(
            "opcode {} is newer than the SPIRV-Headers that shale was built with", inst.opcode));
      case Op::Capability: return read_capability(inst);
      case Op::Extension: return module_.extensions.push_back(state_.keep(inst.string(0)));
      case Op::MemoryModel:
        module_.vulkan_memory_model = spv::MemoryModel{inst[1]} == spv::MemoryModel::Vulkan;
        return;
      case Op::EntryPoint: return entries_.push_back(&inst);
      case Op::ExecutionMode:
      case Op::ExecutionModeId: return modes_.push_back(&inst);
      case Op::String:
      case Op::ExtInstImport:
        return state_.bind_global(inst.result, module_.string(inst.string(0)));
      case Op::Variable:
      case Op::UntypedVariableKHR: return read_variable(inst);
      case Op::Undef:
        return state_.bind_global(inst.result, module_.undef(state_.type(inst.type, inst)));
      default: break;
    }
    const std::string_view name = grammar_of(inst.op).name();
    if (name.starts_with("Type")) return state_.read_type(inst);
    if (name.find("Constant") != std::string_view::npos && inst.type != 0) {
      const Value value = make_constant(inst, state_.type(inst.type, inst));
      if (state_.annotations.number(inst.result, spv::Decoration::BuiltIn) ==
          raw(spv::BuiltIn::WorkgroupSize))
        built_in_size_ = value;
      return state_.bind_global(inst.result, value);
    }
    const bool is_annotation = name.find("Decorat") != std::string_view::npos ||
                               name.ends_with("Name") || name.starts_with("Source") ||
                               name.ends_with("Line") || name.starts_with("ExtInst") ||
                               inst.op == Op::ModuleProcessed || inst.op == Op::Nop;
    if (!is_annotation) inst.unsupported(formatted("Op{} is not supported", name));
  }

  void read_capability(const Instruction& inst) {
    const Capability capability{inst[0]};
    if (capability == Capability::Kernel || capability == Capability::Addresses)
      inst.unsupported("this module is for OpenCL; shale reads Vulkan's and OpenGL's");
    if (capability == Capability::Linkage)
      inst.unsupported("a module that still has to be linked is not supported");
    if (capability == Capability::Int8) module_.storage_only &= ~holds::kInt8;
    if (capability == Capability::Int16) module_.storage_only &= ~holds::kInt16;
    if (capability == Capability::Float16) module_.storage_only &= ~holds::kFloat16;
    module_.capabilities.push_back(inst[0]);
  }

  Value make_scalar(const Instruction& inst, TypeId type) {
    if (!module_.types[type].is(TypeKind::Scalar)) inst.fail("this constant must be a scalar");
    const Scalar scalar = module_.types[type].scalar;
    if (scalar == Scalar::Bool)
      return module_.boolean(inst.op == Op::ConstantTrue || inst.op == Op::SpecConstantTrue);
    return module_.scalar(scalar, inst[0] | (bit_width(scalar) == 64 ? u64{inst[1]} << 32 : 0));
  }

  Value make_constant(const Instruction& inst, TypeId type) {
    switch (inst.op) {
      case Op::ConstantTrue:
      case Op::ConstantFalse:
      case Op::Constant: return make_scalar(inst, type);
      case Op::ConstantNull: return module_.zero(type);
      case Op::SpecConstantTrue:
      case Op::SpecConstantFalse:
      case Op::SpecConstant: {
        Value value = make_scalar(inst, type);
        if (specialize_ && state_.annotations.has(inst.result, spv::Decoration::SpecId) &&
            specialize_(state_.annotations.number(inst.result, spv::Decoration::SpecId),
                        state_.name(inst.result), value))
          return value;
        declared_.push_back(&inst);
        return module_.add_spec_constant(value, state_.name(inst.result)).value;
      }
      case Op::SpecConstantOp: {
        const std::optional<Op> op = find_op(OpOrigin::Core, inst[0]);
        if (!op) inst.unsupported("this operation on specialization constants is not supported");
        return make_operation(
            *op, type, state_.global_operands(grammar_of(*op), inst.operands.subspan(1), inst),
            inst);
      }
      default: break;
    }
    ValueVector operands = state_.global_operands(grammar_of(inst.op), inst.operands, inst);
    const std::string_view name = grammar_of(inst.op).name();
    if (name.ends_with("CompositeReplicateEXT")) {
      operands = replicated(module_, type, operands[0], inst);
    } else if (!name.ends_with("Composite")) {
      return module_.spec_operation(inst.op, type, operands, {});
    }
    return make_operation(Op::CompositeConstruct, type, operands, inst);
  }

  // Folds an operation on plain constants, or else makes a specialization constant of it.
  Value make_operation(Op op, TypeId type, ValueVector operands, const Instruction& inst) {
    bool fixed = true, known = true;
    ValueVector defaults;
    for (Value& operand : operands) {
      // The evaluator cannot take undefined operands or components, so they become zero.
      if (module_.is(operand, GlobalKind::Undef)) operand = module_.zero(module_[operand].type);
      if (op == Op::VectorShuffle && operand.is_wide_literal()) operand = Value::literal(0);
      defaults.push_back(operand.is_literal() ? operand : module_.unspecialized(operand));
      fixed = fixed && (operand.is_literal() || module_.is_constant(operand));
      known = known && defaults.back();
    }
    if (const char* fault = verify_operation(module_, op, type, operands)) inst.fail(fault);
    if (fixed && op == Op::CompositeConstruct) return module_.composite(type, operands);
    // The default value is never written out, so it may have a type that allows no constants.
    const u32 storage_only = std::exchange(module_.storage_only, 0);
    const Value unspecialized =
        known ? fold_constants(module_, op, type, defaults, Folding::Default) : Value();
    module_.storage_only = storage_only;
    if (fixed && unspecialized && !module_.types[type].has(storage_only)) return unspecialized;
    return module_.spec_operation(op, type, operands, unspecialized);
  }

  void read_variable(const Instruction& inst) {
    const TypeId type = state_.type(inst.type, inst);
    const bool untyped = inst.op != Op::Variable;
    if (!module_.types[type].is(untyped ? TypeKind::Raw : TypeKind::Pointer))
      inst.fail("a variable must have a pointer type");
    Declaration& variable = module_.add_variable(type, state_.name(inst.result));
    size_t next = 1;
    if (untyped && next < inst.operands.size())
      variable.data_type = state_.global(inst[next++], inst);
    if (next < inst.operands.size()) variable.initializer = state_.global(inst[next], inst);
    state_.bind_global(inst.result, variable.value);
    declared_.push_back(&inst);
  }

  // Resources and specialization constants are kept even if unused, since the application sets
  // them.
  void finish_declaration(const Instruction& inst) {
    Declaration& declaration = module_.declaration_of(state_.global(inst.result, inst));
    state_.read_decorations(inst.result, Annotations::kWhole, declaration.memory,
                            declaration.decorations);
    declaration.keep =
        declaration.has(spv::Decoration::SpecId) || declaration.has(spv::Decoration::Binding);
    if (inst.op != Op::Variable) return;
    const StorageClass storage{inst[0]};
    if (storage == StorageClass::Output) state_.keep_feedback_offsets(inst);
    if (storage == StorageClass::UniformConstant ||
        (storage == StorageClass::PushConstant && entries_.size() == 1))
      declaration.keep = true;
  }

  // The listed variables, other than Private ones, are kept even if unused: an unused input can
  // still make a shader run once per sample.
  void read_entry_point(const Instruction& inst) {
    EntryPoint entry{spv::ExecutionModel{inst[0]},
                     state_.keep(inst.string(2)),
                     state_.function_index(inst[1], inst),
                     {},
                     {}};
    for (const u32 id : inst.operands.subspan(2 + words_in(entry.name))) {
      const Value variable = state_.global(id, inst);
      if (!module_.is(variable, GlobalKind::Variable))
        inst.fail("an entry point may list only variables");
      if (StorageClass{state_.binary.definition(id, inst)[0]} == StorageClass::Private) continue;
      module_.declaration_of(variable).keep = true;
      entry.interface.push_back(variable);
    }
    for (const Instruction* mode : modes_) {
      if ((*mode)[0] == inst[1]) read_mode(*mode, entry);
    }
    const bool has_groups = entry.workgroup_size || entry.model == spv::ExecutionModel::GLCompute;
    if (built_in_size_ && has_groups) {
      entry.workgroup_size = built_in_size_;
      entry.size_is_built_in = true;
    }
    module_.entry_points.push_back(std::move(entry));
  }

  void read_mode(const Instruction& inst, EntryPoint& entry) {
    const spv::ExecutionMode kind{inst[1]};
    ValueVector operands;
    for (const u32 word : inst.operands.subspan(2))
      operands.push_back(inst.op == Op::ExecutionModeId ? state_.global(word, inst)
                                                        : module_.literal(word));
    entry.modes.push_back({kind, module_.keep(operands)});
    if (kind != spv::ExecutionMode::LocalSize && kind != spv::ExecutionMode::LocalSizeId) return;
    for (Value& operand : operands) {
      if (operand.is_literal()) operand = module_.uint32(module_.number_of(operand));
    }
    entry.workgroup_size =
        module_.spec_operation(Op::CompositeConstruct, numeric_type(Scalar::U32, 3), operands, {});
  }

  u16 qualifiers_of(const Inst& parameter) const {
    u16 qualifiers = 0;
    for (const Decoration& decoration : module_.decorations_of(parameter)) {
      if (decoration.kind == spv::Decoration::Coherent) qualifiers |= memory::kCoherent;
      if (decoration.kind == spv::Decoration::Volatile) qualifiers |= memory::kVolatile;
    }
    return qualifiers;
  }

  // An access through a buffer reference always has a memory access mask, for its alignment.
  void make_volatile(Inst& access) {
    if (const u32 mask_at = access.op == Op::Load ? 1 : 2; access.count > mask_at)
      access.operands()[mask_at] =
          module_.literal(module_.number_of(access[mask_at]) | raw(spv::MemoryAccess::Volatile));
  }

  // For a volatile or coherent buffer reference, glslang decorates the local variable that holds
  // the address, although it means the memory at that address. An address can travel through
  // integers and calls, so every access through a reference is made volatile.
  void make_reference_accesses_volatile() {
    for (Function& function : module_.functions) {
      for (Inst& inst : function.insts) {
        if ((inst.op == Op::Load || inst.op == Op::Store) &&
            module_.types[module_.type_of(function, inst[0])].storage() ==
                StorageClass::PhysicalStorageBuffer)
          make_volatile(inst);
      }
    }
  }

  // A parameter can be Coherent or Volatile when its argument is not, and inlining would lose that.
  // So the qualifiers are copied to the resources that the argument can come from. A buffer
  // reference has no variable behind it, so its accesses are made volatile instead.
  void keep_qualifiers_of_parameters() {
    std::vector<QualifiedValue> qualified;
    for (u32 index = 0; index < module_.functions.size(); ++index) {
      Function& function = module_.functions[index];
      for (Inst& inst : function.insts) {
        if (inst.op != Op::Load && inst.op != Op::Store) continue;
        const Value root = root_of(function, inst[0]);
        if (!root.is_local() || function[root].op != Op::FunctionParameter) continue;
        const u16 qualifiers = qualifiers_of(function[root]);
        if (qualifiers == 0) continue;
        if (module_.types[function[root].type].storage() != StorageClass::PhysicalStorageBuffer) {
          qualified.push_back({index, root, qualifiers});
        } else {
          make_volatile(inst);
        }
      }
    }
    qualify_resources(module_, std::move(qualified));
  }

  void refuse_recursion() const {
    std::vector<bool> finished(module_.functions.size());
    const auto is_unfinished = [&](Value operand) {
      return module_.is(operand, GlobalKind::Function) && !finished[module_[operand].bits];
    };
    for (const u32 index : analysis::callees_first(module_)) {
      for (const Inst& inst : module_.functions[index].insts) {
        if (inst.op == Op::Call ? !finished[inst[0].index()]
                                : module_.has_function_operands &&
                                      std::ranges::any_of(inst.operands(), is_unfinished))
          state_.functions[index]->fail("this function calls itself, which a shader may not do");
      }
      finished[index] = true;
    }
  }

  ReadState& state_;
  Module& module_;
  const SpecializeHook& specialize_;
  std::vector<const Instruction*> entries_, modes_, declared_;
  Value built_in_size_;
};

}  // namespace

ValueVector replicated(const Module& module, TypeId id, Value part, const Instruction& inst) {
  const Type type = module.types[id];
  if (type.count > limits::kConstituents || type.has(holds::kSpecializedLength))
    inst.unsupported(
        "replicating a value into an array this long, or of a specialized length, is not "
        "supported");
  return {std::max(type.count, 1U), part};
}

void read_module(const Binary& binary, std::span<const Loc> locations, Module& module,
                 const SpecializeHook& specialize) {
  ReadState state(binary, locations, module);
  ModuleReader(state, specialize).read();
}

}  // namespace shale::spirv
