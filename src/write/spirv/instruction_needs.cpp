// Finds the capabilities, versions and decorations that an instruction needs because of its
// operands. The grammar gives only those that follow from the opcode.
#include <algorithm>

#include "analysis/structure.h"
#include "analysis/value_flow.h"
#include "base/text.h"
#include "write/spirv/instruction_writer.h"
#include "write/spirv/write_error.h"

namespace shale::spirv {

using namespace ir;
using spv::Capability;

namespace {

bool is_scope(const Module& module, Value scope, spv::Scope wanted) {
  const Value known = module.unspecialized(scope);
  return known && module[known].bits == raw(wanted);
}

// Before SPIR-V 1.3, only compute and tessellation control shaders may have control barriers.
bool has_work_groups(const Module& module) {
  return std::ranges::any_of(module.entry_points, [](const EntryPoint& entry) {
    return entry.model == spv::ExecutionModel::GLCompute ||
           entry.model == spv::ExecutionModel::TessellationControl;
  });
}

}  // namespace

// Spreads the non-uniform marks. A mark flows forwards to every value computed from a marked one.
// From a marked image or sampler it also flows backwards, as far as the access chain that chose it.
void InstructionWriter::find_nonuniform_values() {
  if (std::ranges::none_of(function_.insts,
                           [](const Inst& inst) { return inst.has(flag::kNonUniform); }))
    return;
  nonuniform_.resize(function_.size());
  const analysis::Structure structure(function_);
  for (u32 at = 0; at < function_.size(); ++at) {
    const Inst& inst = function_.insts[at];
    if (const u32 join = structure.join_of(at);
        inst.op != Op::Param && join != analysis::Structure::kNone) {
      u32 param = join;
      for (const Value value : edge_values(inst)) {
        if (nonuniform_[++param] || !is_nonuniform(value)) continue;
        nonuniform_[param] = true;
        at = std::min(at, join);  // on a back edge, visit the loop again
      }
    }
    if (is_marker(inst.op) || is_jump(inst.op) || analysis::broadcasts(inst.op)) continue;
    const bool is_marked =
        inst.has(flag::kNonUniform) ||
        std::ranges::any_of(inst.operands(), [&](Value v) { return is_nonuniform(v); });
    if (is_marked) nonuniform_[at] = true;
    if (!inst.has(flag::kNonUniform) || !module_.types[inst.type].has(holds::kDescriptor)) continue;
    for (ValueVector sources(inst.operands()); !sources.empty();) {
      const Value source = sources.back();
      sources.pop_back();
      if (!source.is_local()) continue;
      nonuniform_[source.index()] = true;
      if (function_[source].op != Op::AccessChain) sources.append(function_[source].operands());
    }
  }
}

void InstructionWriter::require_for(const Inst& inst) {
  const OpTraits& about = traits(inst.op);
  requirements_.add(inst.op);
  require_for_narrow_types(inst);
  if (module_.requirements_are_complete) return;
  if (about.first_enum != spv::OperandKind::LiteralInteger &&
      about.first_enum != spv::OperandKind::MemoryAccess && inst.op != Op::Variable) {
    const auto literal =
        std::ranges::find_if(inst.operands(), [](Value v) { return v.is_literal(); });
    const bool given = literal != inst.operands().end();
    if (about.first_enum == spv::OperandKind::GroupOperation &&
        inst.op != Op::GroupNonUniformBallotBitCount) {
      const spv::GroupOperation operation{word(*literal)};
      // AMD's group operations need only the capability that the grammar gives.
      if (grammar_of(inst.op).name().starts_with("GroupNonUniform"))
        requirements_.add(operation == spv::GroupOperation::ClusteredReduce
                              ? Capability::GroupNonUniformClustered
                          : operation < spv::GroupOperation::ClusteredReduce
                              ? Capability::GroupNonUniformArithmetic
                              : Capability::GroupNonUniformPartitionedNV);
    } else if (about.first_enum == spv::OperandKind::PackedVectorFormat) {
      const Type vector = type_of(inst[0]);
      requirements_.add(given ? Capability::DotProductInput4x8BitPacked
                        : vector.has(holds::kInt8) && vector.count == 4
                            ? Capability::DotProductInput4x8Bit
                            : Capability::DotProductInputAll);
    } else if (given) {
      requirements_.add(about.first_enum, word(*literal));
    }
  }
  switch (inst.op) {
    case Op::AccessChain: return require_for_access(inst);
    case Op::Load:
    case Op::SetMeshOutputsEXT: return check_for_mesh_shader(inst);
    case Op::Dot:
      if (module_.types[inst.type].scalar == Scalar::BF16)
        requirements_.add(Capability::BFloat16DotProductKHR);
      return;
    case Op::ImageRead:
    case Op::ImageSparseRead:
    case Op::ImageWrite: {
      const ImageShape shape = type_of(inst[0]).image();
      if (shape.format == spv::ImageFormat::Unknown && shape.dim != spv::Dim::SubpassData) {
        requirements_.add(inst.op == Op::ImageWrite ? Capability::StorageImageWriteWithoutFormat
                                                    : Capability::StorageImageReadWithoutFormat);
      }
      constexpr u32 kScoped =
          raw(spv::ImageOperands::MakeTexelAvailable) | raw(spv::ImageOperands::MakeTexelVisible);
      const u32 mask_at = inst.op == Op::ImageWrite ? 3 : 2;
      if (inst.count > mask_at && (word(inst[mask_at]) & kScoped) != 0)
        require_for_scope(inst.operands().back());
      return;
    }
    case Op::MemoryBarrier: return require_for_scope(inst[0]);
    case Op::ControlBarrier:
    case Op::ControlBarrierArriveEXT:
    case Op::ControlBarrierWaitEXT:
      if (is_scope(module_, inst[0], spv::Scope::Subgroup))
        requirements_.need_version(3, "a barrier for the subgroup");
      if (!has_work_groups(module_)) requirements_.need_version(3, "a barrier in this stage");
      return require_for_scope(inst[1]);
    case Op::GroupNonUniformBroadcast:
    case Op::GroupNonUniformQuadBroadcast:
      if (inst[2].is_local()) requirements_.need_version(5, "a broadcast from a varying lane");
      return;
    case Op::AtomicFAddEXT:
    case Op::AtomicFMinEXT:
    case Op::AtomicFMaxEXT: return require_for_atomic(inst);
    default:
      if (inst.op >= Op::AtomicLoad && inst.op <= Op::AtomicXor) require_for_atomic(inst);
  }
}

// These rules are checked on the final code. The optimizer can turn a count into a constant, and
// the front end cannot see a read of an output that happens through a copy or a call.
void InstructionWriter::check_for_mesh_shader(const Inst& inst) {
  const EntryPoint& entry = module_.entry_points[0];
  if (module_.entry_points.size() != 1 || entry.model != spv::ExecutionModel::MeshEXT) return;
  if (inst.op == Op::Load && type_of(inst[0]).storage() == spv::StorageClass::Output)
    throw WriteError{"a mesh shader cannot read its outputs; keep the value in a variable",
                     DiagnosticId::Semantic};
  if (inst.op == Op::Load) return;
  for (const ExecutionMode& mode : entry.modes) {
    const bool of_vertices = mode.kind == spv::ExecutionMode::OutputVertices;
    if (!of_vertices && mode.kind != spv::ExecutionMode::OutputPrimitivesEXT) continue;
    const Value count = inst[of_vertices ? 0 : 1];
    const u32 most = module_.number_of(mode.operands[0]);
    if (module_.is(count, GlobalKind::Scalar) && module_[count].bits > most)
      throw WriteError{
          formatted("this asks for {} {}, but the shader declares at most {}", module_[count].bits,
                    of_vertices ? "vertices" : "primitives", most),
          DiagnosticId::Semantic};
  }
}

// Storage capabilities allow loading, storing and converting 8- and 16-bit values. Any other use
// needs Int8, Int16 or Float16.
void InstructionWriter::require_for_narrow_types(const Inst& inst) {
  switch (inst.op) {
    case Op::AccessChain:
      for (const Value index : inst.operands().subspan(1))
        requirements_.add_arithmetic(type_of(index).holds);
      return;
    case Op::FConvert:
    case Op::SConvert:
    case Op::UConvert:
    case Op::ArrayLength: return;
    case Op::Load:
    case Op::Store: {
      const Type moved = module_.types[type_of(inst[0]).element];
      if (moved.is_aggregate()) requirements_.add_arithmetic(moved.holds);
      return;
    }
    default:
      requirements_.add_arithmetic(module_.types[inst.type].holds);
      if (!requirements_.could_add_arithmetic()) return;
      for (const Value operand : inst.operands()) {
        if (operand.is_local()) requirements_.add_arithmetic(type_of(operand).holds);
      }
  }
}

void InstructionWriter::require_for_scope(Value scope) {
  if (is_scope(module_, scope, spv::Scope::Subgroup))
    requirements_.need_version(3, "the subgroup scope");
  if (module_.vulkan_memory_model && is_scope(module_, scope, spv::Scope::Device))
    requirements_.add(Capability::VulkanMemoryModelDeviceScope);
}

void InstructionWriter::require_for_atomic(const Inst& inst) {
  require_for_scope(inst[1]);
  const Type changed = module_.types[type_of(inst[0]).element];
  if (changed.is(TypeKind::Vector)) return requirements_.add(Capability::AtomicFloat16VectorNV);
  const Scalar scalar = changed.scalar;
  const auto by_format = [&](Capability f16, Capability f32, Capability f64) {
    requirements_.add(scalar == Scalar::F16 ? f16 : scalar == Scalar::F32 ? f32 : f64);
  };
  if (inst.op == Op::AtomicFAddEXT) {
    requirements_.add_extension("SPV_EXT_shader_atomic_float_add");
    by_format(Capability::AtomicFloat16AddEXT, Capability::AtomicFloat32AddEXT,
              Capability::AtomicFloat64AddEXT);
  } else if (inst.op == Op::AtomicFMinEXT || inst.op == Op::AtomicFMaxEXT) {
    by_format(Capability::AtomicFloat16MinMaxEXT, Capability::AtomicFloat32MinMaxEXT,
              Capability::AtomicFloat64MinMaxEXT);
  } else if (is_integer(scalar) && bit_width(scalar) == 64) {
    requirements_.add(Capability::Int64Atomics);
  }
}

// Adds the capabilities for a built-in member of a block, or for indexing an array of descriptors.
void InstructionWriter::require_for_access(const Inst& chain) {
  using spv::StorageClass;
  const Type pointer = type_of(chain[0]);
  const StorageClass storage = pointer.storage();
  if (storage == StorageClass::Function) return;
  const TypeId element_id = module_.types.without_arrays(pointer.element);
  Type element = module_.types[element_id];
  const bool arrayed = element_id != pointer.element;

  if (storage == StorageClass::Input || storage == StorageClass::Output) {
    const u32 member_at = arrayed ? 2 : 1;
    if (!element.is(TypeKind::Struct) || chain.count <= member_at ||
        module_.types[pointer.element].depth > element.depth + 1)
      return;
    for (const Decoration& decoration :
         module_.types.struct_of(element_id).members[module_[chain[member_at]].bits].decorations) {
      if (decoration.kind == spv::Decoration::BuiltIn)
        requirements_.add_built_in(spv::BuiltIn{word(decoration.operands[0])});
    }
    return;
  }
  if (!arrayed || !chain[1].is_local() || heap_of(chain[0]) != nullptr) return;

  const bool nonuniform =
      is_nonuniform(chain[1]) ||
      (holds_descriptors(storage) &&
       is_nonuniform(Value::local(static_cast<u32>(&chain - function_.insts.data()))));
  const auto indexing = [&](Capability if_nonuniform, Capability if_dynamic = Capability::Shader) {
    requirements_.add(nonuniform ? if_nonuniform : if_dynamic);
  };
  if (element.is(TypeKind::SampledImage)) element = module_.types[element.element];
  if (storage == StorageClass::Uniform)
    return indexing(Capability::UniformBufferArrayNonUniformIndexing);
  if (storage == StorageClass::StorageBuffer)
    return indexing(Capability::StorageBufferArrayNonUniformIndexing);
  if (element.is(TypeKind::Sampler))
    return indexing(Capability::SampledImageArrayNonUniformIndexing);
  if (element.is(TypeKind::Raw) && element.count == traits(Op::TypeTensorARM).number)
    return indexing(Capability::StorageTensorArrayNonUniformIndexingARM,
                    Capability::StorageTensorArrayDynamicIndexingARM);
  if (!element.is(TypeKind::Image)) return;
  const ImageShape shape = element.image();
  if (shape.dim == spv::Dim::SubpassData) {
    indexing(Capability::InputAttachmentArrayNonUniformIndexing,
             Capability::InputAttachmentArrayDynamicIndexing);
  } else if (shape.dim != spv::Dim::Buffer) {
    indexing(shape.storage ? Capability::StorageImageArrayNonUniformIndexing
                           : Capability::SampledImageArrayNonUniformIndexing);
  } else if (shape.storage) {
    indexing(Capability::StorageTexelBufferArrayNonUniformIndexing,
             Capability::StorageTexelBufferArrayDynamicIndexing);
  } else {
    indexing(Capability::UniformTexelBufferArrayNonUniformIndexing,
             Capability::UniformTexelBufferArrayDynamicIndexing);
  }
}

}  // namespace shale::spirv
