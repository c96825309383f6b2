// Checks the order of the sections, and the sections that come before the types.
#include "bridge/spirv_tools/precheck/precheck.h"

#include <tuple>

#include "bridge/spirv_tools/precheck/state.h"
#include "spirv/extension_versions.h"

namespace shale::precheck {
namespace {

using enum spv::Capability;
using spv::Decoration;

constexpr Capability kCapabilities[] = {Shader,
                                        Matrix,
                                        Float16,
                                        Float64,
                                        Int8,
                                        Int16,
                                        Int64,
                                        ImageQuery,
                                        DerivativeControl,
                                        SampledCubeArray,
                                        StorageImageExtendedFormats,
                                        StorageImageReadWithoutFormat,
                                        StorageImageWriteWithoutFormat,
                                        StorageBuffer16BitAccess,
                                        StorageBuffer8BitAccess,
                                        GroupNonUniform,
                                        GroupNonUniformVote,
                                        GroupNonUniformArithmetic,
                                        GroupNonUniformBallot,
                                        GroupNonUniformShuffle,
                                        GroupNonUniformQuad,
                                        VulkanMemoryModel,
                                        CooperativeMatrixKHR,
                                        DotProduct,
                                        DotProductInput4x8BitPacked,
                                        DotProductFloat16AccFloat32VALVE,
                                        ClipDistance,
                                        CullDistance,
                                        InputAttachment,
                                        MultiView,
                                        MultiViewport,
                                        Geometry,
                                        Tessellation,
                                        RayTracingKHR};
constexpr std::string_view kExtensions[] = {"SPV_KHR_16bit_storage",
                                            "SPV_KHR_8bit_storage",
                                            "SPV_KHR_cooperative_matrix",
                                            "SPV_KHR_integer_dot_product",
                                            "SPV_KHR_multiview",
                                            "SPV_KHR_ray_tracing",
                                            "SPV_VALVE_mixed_float_dot_product"};

constexpr Marks kWithNumber =
    marks_of(Decoration::SpecId, Decoration::ArrayStride, Decoration::MatrixStride,
             Decoration::BuiltIn, Decoration::Location, Decoration::Binding,
             Decoration::DescriptorSet, Decoration::Offset, Decoration::InputAttachmentIndex);
constexpr Marks kKeptNumber =
    marks_of(Decoration::ArrayStride, Decoration::BuiltIn, Decoration::Location);

auto place_of(const MemberMark& mark) { return std::tuple(mark.target, mark.member); }

class Sections {
 public:
  explicit Sections(const spirv::Binary& binary) : state_(binary), rest_(binary.instructions()) {}

  void check() {
    while (take(Op::Capability)) add_capability(*inst_);
    while (take(Op::Extension)) state_.extensions.push_back(last_string(0));
    check_features();
    if (take(Op::ExtInstImport)) {
      need(last_string(0) == "GLSL.std.450");
      state_.define(*inst_, State::Is::Other);
      state_.glsl_set = inst_->result;
    }
    check_memory_model();
    const u32 entry = take_entry_point();
    check_debug_information();
    while (take(Op::Decorate) || take(Op::MemberDecorate)) add_decoration(*inst_);
    if (!std::ranges::is_sorted(state_.member_marks, {}, place_of))
      std::ranges::sort(state_.member_marks, {}, place_of);
    check_declarations();
    check_functions(state_, variables_, rest_, entry);
  }

 private:
  bool take(Op op) {
    need(!rest_.empty());
    if (rest_[0].op != op) return false;
    inst_ = rest_.data();
    rest_ = rest_.subspan(1);
    return true;
  }

  std::string_view last_string(size_t first) const {
    const std::string_view text = inst_->string(first);
    need_operands(*inst_, first + spirv::words_in(text));
    return text;
  }

  void add_capability(const Instruction& inst) {
    need_operands(inst, 1);
    state_.capabilities.push_back(inst[0]);
  }

  void check_features() {
    for (const std::string_view name : state_.extensions)
      need(std::ranges::count(kExtensions, name) != 0 &&
           spirv::earliest_minor_for(name) <= state_.minor);
    // Each capability appends the ones that it implies.
    for (size_t i = 0; i < state_.capabilities.size(); ++i) {
      const u32 number = state_.capabilities[i];
      need(std::ranges::count(kCapabilities, Capability{number}) != 0);
      const GrammarEntry* entry = find_enumerant(spv::OperandKind::Capability, number);
      need(entry != nullptr &&
           (entry->minor_version <= state_.minor || state_.has_extension(entry->extension())));
      for (const u16 implied : entry->capabilities()) {
        if (!state_.has(Capability{implied})) state_.capabilities.push_back(implied);
      }
    }
    need(state_.has(Shader) &&
         (!state_.has(CooperativeMatrixKHR) || state_.has(VulkanMemoryModel)));
  }

  void check_memory_model() {
    need(take(Op::MemoryModel));
    need_operands(*inst_, 2);
    state_.vulkan_memory_model = state_.has(VulkanMemoryModel);
    need((*inst_)[0] == raw(spv::AddressingModel::Logical) &&
         (*inst_)[1] == raw(state_.vulkan_memory_model ? spv::MemoryModel::Vulkan
                                                       : spv::MemoryModel::GLSL450));
  }

  u32 take_entry_point() {
    need(take(Op::EntryPoint));
    const Instruction& entry = *inst_;
    while (take(Op::ExecutionMode)) continue;
    check_entry_point(state_, entry, {&entry + 1, rest_.data()});
    return entry[1];
  }

  void check_debug_information() {
    if (take(Op::Source))
      need(inst_->operands.size() == 2 && (*inst_)[0] <= raw(spv::SourceLanguage::HLSL));
    while (take(Op::SourceExtension)) last_string(0);
    while (take(Op::Name) || take(Op::MemberName)) {
      const Instruction& target = state_.binary.definition((*inst_)[0], *inst_);
      last_string(inst_->op == Op::Name ? 1 : 2);
      need(inst_->op == Op::Name ||
           (target.op == Op::TypeStruct && (*inst_)[1] < target.operands.size()));
    }
  }

  // Only records the decoration. Whether its target may have it is checked at the target's
  // definition.
  void add_decoration(const Instruction& inst) {
    const Instruction& target = state_.binary.definition(inst[0], inst);
    const size_t at = inst.op == Op::Decorate ? 1 : 2;
    need(inst[at] < 64);
    const Marks mark = marks_of(inst[at]);
    need_operands(inst, at + ((mark & kWithNumber) != 0 ? 2 : 1));
    need(!state_.vulkan_memory_model || Decoration{inst[at]} != Decoration::Coherent);
    if (inst.op == Op::MemberDecorate) {
      need(target.op == Op::TypeStruct && inst[1] < target.operands.size());
      return state_.member_marks.push_back(
          {inst[0], inst[1], Decoration{inst[2]}, inst.operands.back()});
    }
    State::Id& id = state_.at(inst[0]);
    need((id.marks & ((mark & kKeptNumber) != 0 ? kKeptNumber : mark)) == 0 &&
         id.is == State::Is::Unseen);
    id.marks |= mark;
    if ((mark & kKeptNumber) != 0) id.number = inst[2];
  }

  void check_declarations() {
    FlatMap<bool> declared_types;
    for (; !rest_.empty() && rest_[0].op != Op::Function; rest_ = rest_.subspan(1)) {
      const Instruction& inst = rest_[0];
      if (inst.op == Op::Variable) {
        variables_.check(inst, false);
      } else if (inst.type == 0) {
        check_type(state_, inst, declared_types);
      } else {
        check_constant(state_, inst);
        if ((state_.at(inst.result).marks & marks_of(Decoration::BuiltIn)) != 0)
          variables_.check_workgroup_size(inst);
      }
    }
    // A block of built-ins is checked at its variable, so each such block must have a variable.
    for (const Type& type : state_.types)
      need(!type.is(Op::TypeStruct) || !type.has(holds::kBuiltIns) || state_.at(type.id).is_listed);
  }

  State state_;
  Variables variables_{state_};
  std::span<const Instruction> rest_;
  const Instruction* inst_ = nullptr;  // the instruction that was read last
};

}  // namespace

void State::need_enabled(const GrammarEntry* entry) const {
  need(entry != nullptr);
  const std::span<const u16> enablers = entry->capabilities();
  need(enablers.empty() ||
       std::ranges::any_of(enablers, [&](u16 each) { return has(Capability{each}); }));
  const bool comes_with_capability =
      entry->minor_version == GrammarEntry::kNotInCore && !enablers.empty();
  need(entry->minor_version <= minor || comes_with_capability || has_extension(entry->extension()));
}

std::span<const MemberMark> State::marks_of_member(u32 structure, u32 member) const {
  const auto first =
      std::ranges::lower_bound(member_marks, std::tuple(structure, member), {}, place_of);
  return {first, std::find_if(first, member_marks.end(), [&](const MemberMark& mark) {
            return mark.target != structure || mark.member != member;
          })};
}

bool is_plainly_valid(const spirv::Binary& binary, u32 newest_minor) try {
  // A module with so few ids cannot exceed any of SPIR-V's limits on counts.
  constexpr u32 kMostIds = 65'535;
  need(binary.minor_version() <= newest_minor && binary.id_bound() <= kMostIds);
  Sections(binary).check();
  return true;
} catch (const Doubt&) {
  return false;
} catch (const spirv::ReadError&) {
  return false;
}

}  // namespace shale::precheck
