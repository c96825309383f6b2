#include "bridge/spirv_cross/interface_only.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "bridge/spirv_cross/expressible.h"

namespace shale::cross {
namespace {

std::optional<InterfaceOnly::FloatNames> names_of(spv::FPEncoding encoding) {
  switch (encoding) {
    case spv::FPEncoding::BFloat16KHR: return {{"bfloat16_t", "bf16vec"}};
    case spv::FPEncoding::Float8E4M3EXT: return {{"floate4m3_t", "fe4m3vec"}};
    case spv::FPEncoding::Float8E5M2EXT: return {{"floate5m2_t", "fe5m2vec"}};
    default: return std::nullopt;
  }
}

class InterfaceCopier {
 public:
  InterfaceCopier(const ModuleIndex& module, std::span<const u32> words)
      : module_(module), next_id_(words[3]) {
    constexpr size_t kHeaderWords = 5;
    result_.words.assign(words.begin(), words.begin() + kHeaderWords);
  }

  InterfaceOnly copy() {
    const auto code = std::ranges::find(module_.instructions(), Op::Function, &Inst::op);
    const std::span<const Inst> globals(module_.instructions().begin(), code);
    for (const Inst& inst : globals) find_if_unknown(inst);
    std::set<u32> entries;
    for (const Inst& inst : globals) {
      if (inst.op == Op::EntryPoint) entries.insert(inst[1]);
      copy_global(inst);
    }
    for (const u32 id : entries) {
      add(Op::Function, module_[id], module_[id].operands);
      add(Op::Label, {}, std::array{next_id_++});
      add(Op::Return, {}, {});
      add(Op::FunctionEnd, {}, {});
    }
    result_.words[3] = next_id_;
    return std::move(result_);
  }

 private:
  using Inst = spirv::Instruction;

  static bool is_known(const Inst& inst) {
    if (inst.op == Op::TypeFloat && inst.operands.size() > 1)
      return names_of(spv::FPEncoding{inst[1]}).has_value();
    if (inst.op == Op::TypeVector) return inst[1] <= 4;
    return inst.op != Op::ExtInst && can_express(Target::VulkanGlsl, inst.op);
  }

  void find_if_unknown(const Inst& inst) {
    if (inst.result == 0) return;
    const Inst* cause = is_known(inst) ? nullptr : &inst;
    const auto depend_on = [&](u32 id) {
      if (const auto found = unknown_.find(id); found != unknown_.end()) cause = found->second;
    };
    depend_on(inst.type);
    if (inst.op == Op::SpecConstantOp) std::ranges::for_each(inst.operands.subspan(1), depend_on);
    if (inst.op != Op::Variable) visit_ids(inst, depend_on);
    if (cause == nullptr) return;
    unknown_[inst.result] = cause;
    const bool is_push_constant =
        inst.op == Op::Variable && inst[0] == raw(spv::StorageClass::PushConstant);
    if (is_push_constant || module_.decoration(inst.result, spv::Decoration::Binding) ||
        module_.decoration(inst.result, spv::Decoration::Location))
      throw Refusal{
          formatted("its interface uses {}, which reflection cannot describe", describe(*cause))};
  }

  static std::string describe(const Inst& inst) {
    if (inst.op == Op::Raw) return formatted("the operation with the opcode {}", inst.opcode);
    if (inst.op == Op::TypeVector) return "a vector of more than 4 components";
    if (inst.op == Op::TypeFloat)
      return "the floating-point encoding " + enumerant_name(spv::OperandKind::FPEncoding, inst[1]);
    return formatted("Op{}", grammar_of(inst.op).name());
  }

  void copy_global(const Inst& inst) {
    if (!is_known(inst) || unknown_.contains(inst.result) || inst.op == Op::Line ||
        inst.op == Op::NoLine)
      return;
    if (inst.op == Op::TypeFloat && inst.operands.size() > 1) {
      result_.encoded_floats[inst.result] = *names_of(spv::FPEncoding{inst[1]});
      return add(Op::TypeInt, inst, std::array{inst[0], 0U});
    }
    add(inst.op, inst, inst.op == Op::Variable ? inst.operands.first(1) : inst.operands);
  }

  // With the type and the result of `like`, if it has them.
  void add(Op op, const Inst& like, std::span<const u32> operands) {
    std::vector<u32>& words = result_.words;
    const size_t start = words.size();
    words.push_back(traits(op).number);
    if (like.type != 0) words.push_back(like.type);
    if (like.result != 0) words.push_back(like.result);
    words.insert(words.end(), operands.begin(), operands.end());
    words[start] |= static_cast<u32>(words.size() - start) << 16;
  }

  const ModuleIndex& module_;
  u32 next_id_;
  InterfaceOnly result_;
  std::map<u32, const Inst*> unknown_;  // by id: the instruction that SPIRV-Cross does not know
};

}  // namespace

InterfaceOnly interface_of(const ModuleIndex& module, std::span<const u32> words) {
  return InterfaceCopier(module, words).copy();
}

}  // namespace shale::cross
