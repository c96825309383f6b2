#pragma once

#include <iterator>
#include <sstream>

#include "driver/spirv_input.h"
#include "options/parse.h"
#include "spirv/binary.h"
#include "support/expectations.h"

// Helpers for tests that compile many small shaders from tables. For speed they neither verify the
// IR nor start other processes.
namespace shale::test::sweep {

// Replaces each `hole` in `text` by `with`.
inline std::string fill(std::string text, std::string_view hole, std::string_view with) {
  for (size_t at = 0; (at = text.find(hole, at)) != std::string::npos; at += with.size())
    text.replace(at, hole.size(), with);
  return text;
}

// Compiles as `shale compile` does, or as `shale dxc` for a name that ends in .hlsl, and validates
// the module. `flags` are separated by spaces. Any message fails the test, and the result is then
// empty.
inline Words build(const std::string& path, const std::string& source, const std::string& flags) {
  std::istringstream line(flags + ' ' + path);
  const Flags words{std::istream_iterator<std::string>(line), {}};
  const std::vector<std::string_view> arguments(words.begin(), words.end());
  const options::Invocation invocation = options::parse(
      path.ends_with(".hlsl") ? options::Command::Dxc : options::Command::Compile, arguments);
  driver::Request request = options::request_for(invocation, invocation.inputs[0]);
  request.validation.is_skipped = true;  // the input is always an earlier output
  driver::Result result = driver::compile_any(path, {source, {}, 0}, request);
  if (result.succeeded) result.diagnostics = driver::validate_output(path, result, request);
  std::string messages;
  for (const Diagnostic& each : result.diagnostics) messages += render(each, false);
  EXPECT_EQ(messages, "") << flags;
  return messages.empty() ? result.words : Words();
}

inline Words optimize(const Words& module, const std::string& flags = "-O") {
  return module.empty() ? module : build("input.spv", bytes_of(module), flags);
}

// The instructions of a module, or none if there is no module.
class Listing {
 public:
  explicit Listing(Words words) : words_(std::move(words)) {
    if (!words_.empty()) binary_.emplace(words_);
  }

  std::span<const spirv::Instruction> all() const {
    return binary_ ? binary_->instructions() : std::span<const spirv::Instruction>();
  }
  const spirv::Instruction& operator[](u32 id) const { return *binary_.value().find(id); }
  size_t count(Op op) const {
    return static_cast<size_t>(std::ranges::count(all(), op, &spirv::Instruction::op));
  }
  bool declares(spv::Capability capability) const {
    return std::ranges::any_of(all(), [&](const spirv::Instruction& inst) {
      return inst.op == Op::Capability && inst[0] == raw(capability);
    });
  }
  // Whether `id` has the decoration. Without an `id`, any object or member may have it.
  bool has(spv::Decoration kind, u32 id = 0) const {
    return std::ranges::any_of(all(), [&](const spirv::Instruction& inst) {
      return (inst.op == Op::Decorate && inst[1] == raw(kind) && (id == 0 || inst[0] == id)) ||
             (inst.op == Op::MemberDecorate && inst[2] == raw(kind) && id == 0);
    });
  }
  // Gives the id of the built-in variable, or 0.
  u32 built_in(spv::BuiltIn kind) const {
    for (const spirv::Instruction& inst : all()) {
      if (inst.op == Op::Decorate && inst[1] == raw(spv::Decoration::BuiltIn) &&
          inst[2] == raw(kind))
        return inst[0];
    }
    return 0;
  }
  // Gives the storage class of a pointer, and an invalid class for any other value.
  spv::StorageClass storage_of(u32 id) const {
    const spirv::Instruction& type = (*this)[(*this)[id].type];
    return spv::StorageClass{type.op == Op::TypePointer ? type[0] : ~u32{0}};
  }

 private:
  Words words_;
  std::optional<spirv::Binary> binary_;
};

}  // namespace shale::test::sweep
