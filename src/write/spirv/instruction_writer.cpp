#include "write/spirv/instruction_writer.h"

namespace shale::spirv {

using namespace ir;

InstructionWriter::InstructionWriter(const WriterState& state, const Function& function)
    : module_(state.module),
      options_(state.options),
      requirements_(state.requirements),
      declarations_(state.declarations),
      code_(state.code),
      function_ids_(state.function_ids),
      function_(function),
      ids_(function.size()) {
  find_nonuniform_values();
}

void InstructionWriter::annotate(u32 at) {
  const Inst& inst = function_.insts[at];
  const Type type = module_.types[inst.type];
  const u32 id = ids_[at];
  if (!function_.value_names.empty() && !function_.value_names[at].empty())
    declarations_.name(id, function_.value_names[at]);
  if (inst.has(flag::kPrecise)) declarations_.decorate(id, spv::Decoration::NoContraction);
  if (inst.has(flag::kRelaxed)) declarations_.decorate(id, spv::Decoration::RelaxedPrecision);
  if (inst.has(flag::kSaturate))
    declarations_.decorate(id, spv::Decoration::SaturatedToLargestFloat8NormalConversionEXT);
  for (const Decoration& decoration : module_.decorations_of(inst))
    declarations_.decorate({id}, decoration);
  if (is_nonuniform(Value::local(at)) &&
      (inst.op == Op::CopyObject || type.is(TypeKind::Pointer) || type.has(holds::kDescriptor))) {
    declarations_.decorate(id, spv::Decoration::NonUniform);
  }
}

void InstructionWriter::start_block() {
  for (; !sampled_images_.empty(); sampled_images_.pop_back()) ids_[sampled_images_.back()] = 0;
  splats_ = {};
}

Words InstructionWriter::words(Values values) {
  Words result;
  u32* out = result.extend(size32(values));
  for (const Value value : values) *out++ = word(value);
  return result;
}

// Writes a helper instruction that has no counterpart in the IR, and returns its id.
u32 InstructionWriter::add(Op op, u32 type, List<u32> operands) {
  const u32 id = declarations_.new_id();
  code_.add(op, {type, id}, operands);
  return id;
}

void InstructionWriter::write(u32 at) {
  const Inst& inst = function_.insts[at];
  const Values operands = inst.operands();
  if (has_role(inst.op, role::kPureArithmetic) && inst.op != Op::Dot) {
    requirements_.add(inst.op);
    require_for_narrow_types(inst);
    return write_plain(at, inst.op, words(operands));
  }
  require_for(inst);
  switch (inst.op) {
    case Op::Variable:      // written at the top of the function
    case Op::SampledImage:  // written in each block that uses it
      return;
    case Op::AccessChain: return write_access_chain(at);
    case Op::PtrDiff:
    case Op::PtrAccessChain: return write_pointer_step(at);
    case Op::ImageTexelPointer: return write_texel_pointer(at);
    case Op::Load: return write_load(at);
    case Op::Store: return write_store(at);
    case Op::Image:
      return declarations_.is_bare_buffer(type_id_of(inst[0]))
                 ? bind(at, word(inst[0]))
                 : write_plain(at, inst.op, words(operands));
    case Op::ImageSampleWeightedQCOM:
    case Op::ImageBlockMatchSADQCOM:
    case Op::ImageBlockMatchSSDQCOM:
    case Op::ImageBlockMatchWindowSADQCOM:
    case Op::ImageBlockMatchWindowSSDQCOM:
    case Op::ImageBlockMatchGatherSADQCOM:
    case Op::ImageBlockMatchGatherSSDQCOM:
      decorate_processed_images(inst);
      return write_plain(at, inst.op, words(operands));
    case Op::Select: return write_select(at);
    case Op::Raw:
    case Op::RawExtended: return write_raw(at);
    case Op::CooperativeVectorLoadNV: return write_with_memory_operands(at, 2);
    case Op::CooperativeVectorStoreNV:
    case Op::CooperativeMatrixLoadKHR: return write_with_memory_operands(at, 3);
    case Op::CooperativeMatrixStoreKHR: return write_with_memory_operands(at, 4);
    case Op::CooperativeMatrixLoadTensorNV:
    case Op::CooperativeMatrixStoreTensorNV: return write_tensor_transfer(at);
    case Op::CompositeConstruct: {
      const Type type = module_.types[inst.type];
      const bool replicates = type.is_long_vector() && type.count == 0;
      if (replicates) requirements_.add(Op::CompositeConstructReplicateEXT);
      return write_plain(at, replicates ? Op::CompositeConstructReplicateEXT : inst.op,
                         words(operands));
    }
    case Op::Bitcast:
      // A long vector and a cooperative one of the same shape can be one type in SPIR-V.
      if (module_.types[inst.type].is_long_vector() &&
          declarations_.type(inst.type) == declarations_.type(type_id_of(inst[0])))
        return bind(at, word(inst[0]));
      return write_plain(at, inst.op, words(operands));
    case Op::Call: {
      Words all = words(operands);
      all[0] = function_ids_[all[0]];
      return write_plain(at, Op::FunctionCall, all);
    }
    case Op::CopyObject:
      // A copy of an image or a sampler only marks it as non-uniform, and find_nonuniform_values
      // has moved that mark to the original.
      if (module_.types[inst.type].has(holds::kDescriptor)) return;
      [[fallthrough]];
    default: return write_plain(at, inst.op, words(operands));
  }
}

void InstructionWriter::write_plain(u32 at, Op op, List<u32> operands) {
  const OpTraits& about = traits(op);
  if (!about.has_result) return code_.add(op, operands);
  const u32 type = declarations_.type(function_.insts[at].type);
  if (about.origin == OpOrigin::Core) return code_.add(op, {type, define(at)}, operands);
  const u32 id = define(at);
  if (glsl_set_ == 0) glsl_set_ = declarations_.instruction_set("GLSL.std.450");
  code_.add(Op::ExtInst, {type, id, glsl_set_, about.number}, operands);
}

// The first operand is a pointer, and any memory operands follow the `fixed` ones.
void InstructionWriter::write_with_memory_operands(u32 at, u32 fixed) {
  const Inst& inst = function_.insts[at];
  fixed = std::min(fixed, inst.count);
  Words all = words(inst.operands().first(fixed));
  all.append(memory_operands(inst[0], inst.operands().subspan(fixed)));
  write_plain(at, inst.op, all);
}

// A tensor load or store always has memory operands, because its addressing operands follow them.
void InstructionWriter::write_tensor_transfer(u32 at) {
  constexpr u32 kFixed = 3;
  const Inst& inst = function_.insts[at];
  const Values rest = inst.operands().subspan(kFixed);
  const size_t memory_count = rest[1].is_literal() ? 1 : 2;  // a mask, and perhaps a scope
  Words all = words(inst.operands().first(kFixed));
  all.append(memory_operands(inst[0], rest.first(memory_count)));
  all.append(words(rest.subspan(memory_count)));
  requirements_.add(spv::TensorAddressingOperands{word(rest[memory_count])});
  write_plain(at, inst.op, all);
}

void InstructionWriter::write_raw(u32 at) {
  const Inst& inst = function_.insts[at];
  Words operands = words(inst.operands().subspan(1));
  if (const auto known = inst.op == Op::Raw ? find_op(OpOrigin::Core, word(inst[0])) : std::nullopt)
    requirements_.add(*known);
  if (inst.op == Op::RawExtended) {
    code_.add(Op::ExtInst,
              {declarations_.type(inst.type), define(at),
               declarations_.instruction_set(module_.text_of(inst[0]))},
              operands);
  } else if (inst.type == TypeId::Void) {
    code_.add_opcode(word(inst[0]), operands);
  } else {
    code_.add_opcode(word(inst[0]), {declarations_.type(inst.type), define(at)}, operands);
  }
}

// Before SPIR-V 1.4, selecting between vectors needs a condition for each component.
void InstructionWriter::write_select(u32 at) {
  const Inst& inst = function_.insts[at];
  Words operands = words(inst.operands());
  const Type type = module_.types[inst.type];
  if (options_.spirv_minor < 4 && type.is(TypeKind::Vector) && type_id_of(inst[0]) == kBool) {
    Splat& splat = splats_[type.count - 1];
    if (splat.condition != operands[0])
      splat = {operands[0], add(Op::CompositeConstruct,
                                declarations_.type(numeric_type(Scalar::Bool, type.count)),
                                Words(type.count, operands[0]))};
    operands[0] = splat.id;
  }
  write_plain(at, Op::Select, operands);
}

// SPIR-V requires OpSampledImage to be in the block that uses its result, so it is written at the
// first use in each block.
u32 InstructionWriter::write_sampled_image(u32 at) {
  const Inst& inst = function_.insts[at];
  if (inst.op == Op::CopyObject) return word(inst[0]);
  if (inst.op != Op::SampledImage)
    throw WriteError{"internal error: a value is used before it is defined",
                     DiagnosticId::Unsupported};
  if (declarations_.is_bare_buffer(inst.type)) return word(inst[0]);
  write_plain(at, Op::SampledImage, words(inst.operands()));
  sampled_images_.push_back(at);
  return ids_[at];
}

}  // namespace shale::spirv
