// Collects the capabilities and extensions that the written instructions need.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/types.h"
#include "write/spirv/section.h"

namespace shale::spirv {

class Requirements {
 public:
  Requirements(u32 spirv_minor, spv::ExecutionModel model, bool was_read)
      : minor_(spirv_minor), model_(model), was_read_(was_read) {}

  // Throws WriteError if the target is earlier than SPIR-V 1.`minor`. It does nothing for SPIR-V
  // input (`was_read`), which was valid in its own version.
  void need_version(u32 minor, std::string_view what) const;

  // Ignores all further additions, because SPIR-V input has declared what it needs. The exception
  // is Int8, Int16 and Float16, because a phi that the optimizer made can newly require them.
  void close() { closed_ = true; }

  void add(spv::Capability capability);
  void add_extension(std::string_view name);
  void add(Op op) {
    if (!std::exchange(seen_ops_[raw(op)], true)) add_entry(grammar_of(op));
  }
  // Adds what an enumerant needs, or what each bit of a mask needs.
  void add(spv::OperandKind kind, u32 value);
  template <class Enum>
  void add(Enum value) {
    add(kind_of(value), raw(value));
  }

  void add_built_in(spv::BuiltIn built_in);
  void add_scalar(Scalar scalar);
  void add_image(ir::ImageShape shape, Scalar sampled);
  // These record where 8- and 16-bit scalars occur, as ir::holds masks: in memory of a storage
  // class, or in arithmetic, which is any use but loading, storing and converting.
  void add_storage(spv::StorageClass storage, u32 holds, bool is_block);
  void add_arithmetic(u32 holds) { arithmetic_ |= holds; }
  // Whether some declared 8- or 16-bit type has not been seen in arithmetic yet.
  bool could_add_arithmetic() const { return (declared_ & ~arithmetic_ & ir::holds::kNarrow) != 0; }

  // Writes the OpCapability instructions and returns the extensions. Call it last.
  std::span<const std::string_view> write_capabilities(Section& out);
  bool has(spv::Capability capability) const;

 private:
  void add_entry(const GrammarEntry& entry);
  void add_version_or_extension(const GrammarEntry& entry);
  void choose_capability(const GrammarEntry& entry);

  u32 minor_;
  spv::ExecutionModel model_;
  bool was_read_;
  std::vector<u32> capabilities_;
  std::vector<std::string_view> extensions_;
  // Entries that any of several capabilities would allow.
  std::vector<const GrammarEntry*> undecided_;
  std::array<bool, kOpCount> seen_ops_{};
  bool closed_ = false;
  // ir::holds masks of the scalar types that were declared, stored, and used in arithmetic.
  u32 declared_ = 0;
  u32 stored_ = 0;
  u32 arithmetic_ = 0;
};

}  // namespace shale::spirv
