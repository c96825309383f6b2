#include "bridge/spirv_cross/module_index.h"

#include <algorithm>
#include <string>

namespace shale::cross {

ModuleIndex::ModuleIndex(std::span<const u32> words, std::string_view entry_name) : binary_(words) {
  std::vector<const spirv::Instruction*> entries;
  for (const spirv::Instruction& inst : instructions()) {
    if (inst.op == Op::EntryPoint) entries.push_back(&inst);
    if (inst.op != Op::Decorate && inst.op != Op::MemberDecorate) continue;
    const size_t kind = inst.op == Op::Decorate ? 1 : 2;
    decorations_[{inst[0], kind == 1 ? kNoMember : inst[1], spv::Decoration{inst[kind]}}] =
        inst.operands.size() > kind + 1 ? inst[kind + 1] : 0;
  }
  const auto named =
      std::ranges::find(entries, entry_name, [](const auto* each) { return each->string(2); });
  entry_ = named != entries.end() ? *named : entries.at(0);
}

bool ModuleIndex::has(spv::Capability capability) const {
  for (const spirv::Instruction& inst : instructions()) {
    if (inst.op != Op::Capability) break;
    if (inst[0] == raw(capability)) return true;
  }
  return false;
}

std::optional<u32> ModuleIndex::decoration(u32 id, spv::Decoration kind, u32 member) const {
  const auto found = decorations_.find({id, member, kind});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

bool ModuleIndex::is_decorated(const spirv::Instruction& variable, spv::Decoration kind) const {
  const spirv::Instruction& type = element_type(variable);
  for (u32 i = 0; type.op == Op::TypeStruct && i < type.operands.size(); ++i) {
    if (decoration(type.result, kind, i)) return true;
  }
  return decoration(variable.result, kind).has_value();
}

spv::StorageClass ModuleIndex::storage_of(u32 pointer) const {
  return spv::StorageClass{(*this)[(*this)[pointer].type][0]};
}

const spirv::Instruction& ModuleIndex::element_type(const spirv::Instruction& variable) const {
  const spirv::Instruction* type = &(*this)[(*this)[variable.type][1]];
  while (type->op == Op::TypeArray || type->op == Op::TypeRuntimeArray) type = &(*this)[(*type)[0]];
  return *type;
}

const spirv::Instruction& ModuleIndex::root_of(u32 id) const {
  const spirv::Instruction* inst = &(*this)[id];
  while (inst->op == Op::AccessChain || inst->op == Op::Load || inst->op == Op::CopyObject)
    inst = &(*this)[(*inst)[0]];
  return *inst;
}

std::optional<u32> ModuleIndex::constant(u32 id) const {
  const spirv::Instruction& inst = (*this)[id];
  return inst.op == Op::Constant && inst.operands.size() == 1 ? std::optional(inst[0])
                                                              : std::nullopt;
}

void visit_ids(const spirv::Instruction& inst, const std::function<void(u32)>& visit) {
  if (inst.op == Op::Raw) {
    for (const u32 word : inst.operands) visit(word);  // any word may be an id
    return;
  }
  spirv::visit_operands(grammar_of(inst.op), inst.operands, [&](spv::OperandKind kind, u32 word) {
    if (spirv::is_id(kind)) visit(word);
  });
}

}  // namespace shale::cross
