// Answers questions about the SPIR-V module that is being written as source.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <tuple>

#include "spirv/binary.h"

namespace shale::cross {

class ModuleIndex {
 public:
  static constexpr u32 kNoMember = ~u32{0};

  // `entry()` is the first entry point called `entry_name`, or else the module's first.
  ModuleIndex(std::span<const u32> words, std::string_view entry_name);

  const spirv::Binary& binary() const { return binary_; }
  const std::vector<spirv::Instruction>& instructions() const { return binary_.instructions(); }
  const spirv::Instruction& operator[](u32 id) const { return binary_.definition(id, *entry_); }

  const spirv::Instruction& entry() const { return *entry_; }
  spv::ExecutionModel model() const { return spv::ExecutionModel{entry()[0]}; }
  bool has(spv::Capability capability) const;

  // The decoration's first operand, or 0 if it has none.
  std::optional<u32> decoration(u32 id, spv::Decoration kind, u32 member = kNoMember) const;
  // Whether the variable, or a member of its block, has the decoration.
  bool is_decorated(const spirv::Instruction& variable, spv::Decoration kind) const;

  spv::StorageClass storage_of(u32 pointer) const;
  // The type that a variable holds, without its arrays.
  const spirv::Instruction& element_type(const spirv::Instruction& variable) const;
  // Follows access chains, loads and copies back to where they start, which is usually a variable.
  const spirv::Instruction& root_of(u32 id) const;
  // The bits of `id`, if it is a one-word OpConstant.
  std::optional<u32> constant(u32 id) const;

 private:
  spirv::Binary binary_;
  const spirv::Instruction* entry_ = nullptr;
  std::map<std::tuple<u32, u32, spv::Decoration>, u32> decorations_;
};

// Calls `visit` with each id among the instruction's operands.
void visit_ids(const spirv::Instruction& inst, const std::function<void(u32)>& visit);

}  // namespace shale::cross
