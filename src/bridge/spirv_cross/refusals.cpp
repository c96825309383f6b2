// Checks a module against the lists of expressible.cpp. Some listed features are written correctly
// only under further conditions, which are checked here too.
#include <algorithm>
#include <bit>

#include "base/text.h"
#include "bridge/spirv_cross/expressible.h"
#include "ops/enumerant_name.h"

namespace shale::cross {
namespace {

class ExpressibilityCheck {
 public:
  ExpressibilityCheck(const ModuleIndex& module, Target target)
      : module_(module), target_(target) {}

  void run() const {
    check_enumerant(spv::OperandKind::ExecutionModel, module_.entry()[0]);
    // abortEXT is checked first. Its message is made of 8-bit integers, and an error about those
    // would puzzle a user who wrote none.
    if (std::ranges::count(module_.instructions(), Op::AbortKHR, &spirv::Instruction::op) != 0)
      refuse("abortEXT");
    for (const spirv::Instruction& inst : module_.instructions()) {
      if (inst.op == Op::EntryPoint || inst.op == Op::Extension) continue;
      check_lists(inst);
      check_common_conditions(inst);
      if (target_ == Target::Msl) check_msl_conditions(inst);
      if (target_ == Target::Hlsl) check_hlsl_conditions(inst);
    }
    // Extensions are checked last, because an error that names the feature is more helpful than one
    // that names its extension.
    for (const spirv::Instruction& inst : module_.instructions()) {
      if (inst.op == Op::Extension && !can_express_extension(target_, inst.string(0)))
        refuse(formatted("the extension {}", inst.string(0)));
    }
  }

 private:
  using Inst = spirv::Instruction;
  using Decoration = spv::Decoration;
  using Storage = spv::StorageClass;

  [[noreturn]] static void refuse(std::string_view what) {
    throw Refusal{formatted("it uses {}, which is not supported for this target", what)};
  }

  static std::string_view noun_for(spv::OperandKind kind) {
    switch (kind) {
      case spv::OperandKind::Capability: return "capability";
      case spv::OperandKind::ExecutionModel: return "stage";
      case spv::OperandKind::ExecutionMode: return "execution mode";
      case spv::OperandKind::Decoration: return "decoration";
      case spv::OperandKind::BuiltIn: return "built-in";
      case spv::OperandKind::StorageClass: return "storage class";
      case spv::OperandKind::ImageOperands: return "image operand";
      case spv::OperandKind::MemoryAccess: return "memory operand";
      default: return "operand";
    }
  }

  void check_enumerant(spv::OperandKind kind, u32 value) const {
    if (!can_express(target_, kind, value))
      refuse(formatted("the {} {}", noun_for(kind), enumerant_name(kind, value)));
  }

  // Whether `inst` decorates a variable whose declaration is copied from the input's text.
  bool is_in_own_declarations(const Inst& inst) const {
    if (target_ != Target::OwnGlsl || inst.op != Op::Decorate) return false;
    const Inst& variable = module_[inst[0]];
    return variable.op == Op::Variable &&
           (Storage{variable[0]} == Storage::Input || Storage{variable[0]} == Storage::Output ||
            Storage{variable[0]} == Storage::UniformConstant);
  }

  // In the source languages shared memory is always coherent, so operands that say so can be
  // dropped.
  bool accesses_shared_memory(const Inst& inst) const {
    return (inst.op == Op::Load || inst.op == Op::Store) &&
           module_.storage_of(inst[0]) == Storage::Workgroup;
  }

  void check_lists(const Inst& inst) const {
    if (inst.op == Op::Raw) refuse(formatted("the operation with the opcode {}", inst.opcode));
    if (!can_express(target_, inst.op))
      refuse(formatted("the operation Op{}", grammar_of(inst.op).name()));
    if (inst.op == Op::ExtInstImport && !can_express_instruction_set(target_, inst.string(0)))
      refuse(formatted("the instructions of {}", inst.string(0)));
    const bool is_mode = inst.op == Op::ExecutionMode || inst.op == Op::ExecutionModeId;
    if ((is_mode && inst[0] != module_.entry()[1]) || is_in_own_declarations(inst)) return;
    spirv::visit_operands(grammar_of(inst.op), inst.operands, [&](spv::OperandKind kind, u32 word) {
      if (!is_bit_mask(kind)) return check_enumerant(kind, word);
      if (kind == spv::OperandKind::MemoryAccess && accesses_shared_memory(inst))
        word &= raw(spv::MemoryAccess::Volatile);
      for (; word != 0; word &= word - 1) check_enumerant(kind, word & (0 - word));
    });
  }

  void check_common_conditions(const Inst& inst) const {
    if (inst.op == Op::TypeFloat && inst.operands.size() > 1)
      refuse(formatted("the floating-point encoding {}",
                       enumerant_name(spv::OperandKind::FPEncoding, inst[1])));
    if (inst.op == Op::TypeVector && inst[1] > 4) refuse("a vector of more than 4 components");
    if (inst.op == Op::Variable && Storage{inst[0]} == Storage::Workgroup &&
        inst.operands.size() > 1 && target_ != Target::VulkanGlsl && target_ != Target::OwnGlsl)
      refuse("an initializer for shared memory");
    if (inst.op == Op::MemberDecorate && inst[2] == raw(Decoration::Offset) &&
        is_empty_struct(module_[inst[0]][inst[1]]))
      refuse("an empty struct in a buffer");  // SPIRV-Cross would give it a size
    if (inst.op == Op::CopyLogical && holds_reference(inst.type))
      refuse("OpCopyLogical on buffer references");  // SPIRV-Cross would copy what they refer to
    if (grammar_of(inst.op).name().starts_with("Atomic")) check_atomic_is_relaxed(inst);
  }

  bool holds_reference(u32 id) const {
    const Inst& type = module_[id];
    if (type.op == Op::TypeArray) return holds_reference(type[0]);
    return type.op == Op::TypePointer ||
           (type.op == Op::TypeStruct &&
            std::ranges::any_of(type.operands, [&](u32 part) { return holds_reference(part); }));
  }

  bool is_empty_struct(u32 id) const {
    const Inst& type = module_[id];
    return type.op == Op::TypeArray ? is_empty_struct(type[0])
                                    : type.op == Op::TypeStruct && type.operands.empty();
  }

  void check_atomic_is_relaxed(const Inst& atomic) const {
    using enum spv::MemorySemantics;
    constexpr u32 kOrdering = raw(Acquire) | raw(Release) | raw(AcquireRelease) |
                              raw(SequentiallyConsistent) | raw(Volatile);
    spirv::visit_operands(
        grammar_of(atomic.op), atomic.operands, [&](spv::OperandKind kind, u32 id) {
          if (kind == spv::OperandKind::IdMemorySemantics &&
              (module_.constant(id).value_or(kOrdering) & kOrdering) != 0)
            refuse("an atomic operation with acquire, release or volatile semantics");
        });
  }

  bool is_built_in(u32 id, u32 member, spv::BuiltIn built_in) const {
    return module_.decoration(id, Decoration::BuiltIn, member) == raw(built_in);
  }

  void check_msl_conditions(const Inst& inst) const {
    // Metal's instance counts from the draw's base instance, and OpenGL's counts from zero.
    if (inst.op == Op::Decorate && inst[1] == raw(Decoration::BuiltIn) &&
        inst[2] == raw(spv::BuiltIn::InstanceId) && module_.model() == spv::ExecutionModel::Vertex)
      refuse("gl_InstanceID in a module for OpenGL");
    if ((inst.op == Op::MemoryBarrier || inst.op == Op::ControlBarrier) &&
        module_.model() != spv::ExecutionModel::GLCompute && !has_interlock())
      refuse("a barrier outside a compute shader");
    if (inst.op == Op::ImageRead && !has_interlock()) {
      const u32 image = module_.root_of(inst[0]).result;
      if (module_.decoration(image, Decoration::Coherent) ||
          module_.decoration(image, Decoration::Volatile))
        refuse("a load from a coherent or volatile image");
    }
    if (inst.op == Op::RayQueryInitializeKHR) check_ray_query_is_plain(inst);
    if (inst.op != Op::Store || module_.model() != spv::ExecutionModel::Vertex) return;
    const auto [id, member] = decorated_target(inst[0]);
    if (module_.decoration(id, Decoration::Invariant, member) &&
        !is_built_in(id, member, spv::BuiltIn::Position))
      refuse("'invariant' on an output other than the position");
  }

  // SPIRV-Cross drops the ray flags and the cull mask. Dropping TerminateOnFirstHit is harmless,
  // because the closest hit is also a valid first hit.
  void check_ray_query_is_plain(const Inst& query) const {
    constexpr u32 kHarmless =
        raw(spv::RayFlags::TerminateOnFirstHitKHR) | raw(spv::RayFlags::SkipClosestHitShaderKHR);
    if ((module_.constant(query[2]).value_or(~0U) & ~kHarmless) != 0)
      refuse("a ray query with flags for opacity or culling");
    if ((module_.constant(query[3]).value_or(0) & 0xFF) != 0xFF)
      refuse("a ray query with a cull mask");
  }

  bool has_interlock() const {
    return module_.has(spv::Capability::FragmentShaderPixelInterlockEXT) ||
           module_.has(spv::Capability::FragmentShaderSampleInterlockEXT);
  }

  // Where the decorations of a pointer's target are: on its variable, or on a member of a struct.
  std::pair<u32, u32> decorated_target(u32 pointer) const {
    const Inst &access = module_[pointer], &root = module_.root_of(pointer);
    if (root.op == Op::Variable && access.op == Op::AccessChain) {
      const Inst& block = module_.element_type(root);
      const size_t index = module_[root.type][1] == block.result ? 1 : 2;
      if (block.op == Op::TypeStruct && access.operands.size() > index)
        return {block.result, module_.constant(access[index]).value_or(0)};
    }
    return {root.result, ModuleIndex::kNoMember};
  }

  void check_hlsl_conditions(const Inst& inst) const {
    if (inst.op == Op::Variable && module_.is_decorated(inst, Decoration::Volatile) &&
        !module_.is_decorated(inst, Decoration::BuiltIn))
      refuse("volatile memory");
    if (inst.op == Op::Store && module_.constant(inst[1]) != std::bit_cast<u32>(1.0F)) {
      const auto [id, member] = decorated_target(inst[0]);
      if (is_built_in(id, member, spv::BuiltIn::PointSize)) refuse("a point size other than 1");
    }
    if (inst.op == Op::ImageSampleDrefImplicitLod || inst.op == Op::ImageSampleDrefExplicitLod ||
        inst.op == Op::ImageSampleProjDrefImplicitLod ||
        inst.op == Op::ImageSampleProjDrefExplicitLod)
      check_comparison_is_at_level_zero(inst);
    // SPIRV-Cross gives the clamped level of detail for both components of OpImageQueryLod, so only
    // the first may be used.
    if (inst.op != Op::CompositeExtract || inst[1] != 0) {
      visit_ids(inst, [&](u32 id) {
        const Inst* operand = module_.binary().find(id);
        if (inst.op != Op::Decorate && inst.op != Op::Name && operand != nullptr &&
            operand->op == Op::ImageQueryLod)
          refuse("the unclamped level of detail");
      });
    }
  }

  // SPIRV-Cross knows only SampleCmp and SampleCmpLevelZero.
  void check_comparison_is_at_level_zero(const Inst& sample) const {
    constexpr size_t kMask = 3;
    const u32 mask = sample.operands.size() > kMask ? sample[kMask] : 0;
    const auto has = [&](spv::ImageOperands operand) { return (mask & raw(operand)) != 0; };
    const auto is_zero = [&](u32 id) {
      const Inst& value = module_[id];
      return value.op == Op::ConstantComposite
                 ? std::ranges::all_of(value.operands,
                                       [&](u32 part) { return module_.constant(part) == 0U; })
                 : module_.constant(id) == 0U;
    };
    if ((has(spv::ImageOperands::Bias) || has(spv::ImageOperands::Lod)) &&
        !is_zero(sample[kMask + 1]))
      refuse("a depth comparison with a bias, or at a level of detail other than 0");
    if (has(spv::ImageOperands::Grad) &&
        !(is_zero(sample[kMask + 1]) && is_zero(sample[kMask + 2])))
      refuse("a depth comparison with gradients");
  }

  const ModuleIndex& module_;
  Target target_;
};

}  // namespace

void check_expressible(const ModuleIndex& module, Target target) {
  ExpressibilityCheck(module, target).run();
}

}  // namespace shale::cross
