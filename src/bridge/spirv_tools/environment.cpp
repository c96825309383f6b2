// Infers the API and the SPIR-V version that a module was made for, from what it uses.
#include <algorithm>
#include <utility>

#include "bridge/spirv_tools/validator.h"

namespace shale::validator {
namespace {

using spirv::Binary;
using spirv::Instruction;

bool is_loose_uniform(const Binary& binary, const Instruction& variable) {
  const Instruction* type = binary.find(variable.type);
  if (type == nullptr || type->op != Op::TypePointer ||
      spv::StorageClass{variable[0]} != spv::StorageClass::UniformConstant)
    return false;
  for (u32 inner = (*type)[1];; inner = (*type)[0]) {
    const Instruction* outer = std::exchange(type, binary.find(inner));
    if (type == nullptr || type->position >= outer->position) return false;
    if (type->op != Op::TypeArray) break;
  }
  return (type->op >= Op::TypeBool && type->op <= Op::TypeMatrix) || type->op == Op::TypeStruct;
}

bool is_only_for_opengl(const Binary& binary, const Instruction& inst) {
  switch (inst.op) {
    case Op::Capability: return spv::Capability{inst[0]} == spv::Capability::AtomicStorage;
    case Op::ExecutionMode:
      return spv::ExecutionMode{inst[1]} == spv::ExecutionMode::OriginLowerLeft ||
             spv::ExecutionMode{inst[1]} == spv::ExecutionMode::PixelCenterInteger;
    case Op::Decorate: {
      using enum spv::Decoration;
      const spv::Decoration kind{inst[1]};
      const Instruction* target = binary.find(inst[0]);
      const bool on_uniform = target != nullptr && target->op == Op::Variable &&
                              spv::StorageClass{(*target)[0]} == spv::StorageClass::UniformConstant;
      return kind == GLSLShared || kind == GLSLPacked || (kind == Location && on_uniform) ||
             (kind == BuiltIn && spv::BuiltIn{inst[2]} == spv::BuiltIn::VertexId);
    }
    case Op::TypeImage: return spv::Dim{inst[1]} == spv::Dim::Rect;
    case Op::Variable: return is_loose_uniform(binary, inst);
    default: return false;
  }
}

}  // namespace

Api api_of(const Binary& binary) {
  return std::ranges::any_of(
             binary.instructions(),
             [&](const Instruction& inst) { return is_only_for_opengl(binary, inst); })
             ? Api::OpenGl
             : Api::Vulkan;
}

u32 earliest_minor(const Binary& binary) {
  constexpr u32 kListsEveryVariable = 4;
  std::vector<std::string_view> extensions;
  for (const Instruction& inst : binary.instructions()) {
    if (inst.op == Op::Extension) extensions.push_back(inst.string(0));
  }
  u32 minor = 0;
  const auto need = [&](const GrammarEntry* entry) {
    if (entry != nullptr && entry->minor_version != GrammarEntry::kNotInCore &&
        std::ranges::count(extensions, entry->extension()) == 0)
      minor = std::max<u32>(minor, entry->minor_version);
  };
  for (const Instruction& inst : binary.instructions()) {
    need(&grammar_of(inst.op));
    spirv::visit_operands(grammar_of(inst.op), inst.operands, [&](spv::OperandKind kind, u32 word) {
      for (u32 bits = is_bit_mask(kind) ? word : 0; bits != 0; bits &= bits - 1)
        need(find_enumerant(kind, bits & (0 - bits)));
      if (!is_bit_mask(kind)) need(find_enumerant(kind, word));
      const Instruction* listed =
          inst.op == Op::EntryPoint && spirv::is_id(kind) ? binary.find(word) : nullptr;
      if (listed == nullptr || listed->op != Op::Variable) return;
      const spv::StorageClass storage{(*listed)[0]};
      if (storage != spv::StorageClass::Input && storage != spv::StorageClass::Output)
        minor = std::max(minor, kListsEveryVariable);
    });
  }
  return minor;
}

}  // namespace shale::validator
