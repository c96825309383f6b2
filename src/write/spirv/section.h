// A growing list of encoded SPIR-V instructions.
#pragma once

#include <string_view>

#include "base/attributes.h"
#include "base/small_vector.h"
#include "ops/ops.h"
#include "write/spirv/write_error.h"

namespace shale::spirv {

using Words = SmallVector<u32, 16>;

inline void append_string(Words& words, std::string_view text) {
  u32* first = words.extend(size32(text) / 4 + 1);
  words.back() = 0;
  text.copy(reinterpret_cast<char*>(first), text.size());
}

class Section {
 public:
  // Appends an instruction whose operands are `head` followed by `tail`.
  void add(Op op, List<u32> head, List<u32> tail = {}) {
    add_opcode(traits(op).number, head, tail);
  }

  void add_opcode(u32 opcode, List<u32> head, List<u32> tail = {}) {
    const size_t count = 1 + head.size() + tail.size();
    if (count > 0xFFFF) refuse_length();
    u32* out = words.extend(static_cast<u32>(count));
    *out++ = static_cast<u32>(count) << 16 | opcode;
    for (const u32 word : head) *out++ = word;
    for (const u32 word : tail) *out++ = word;
  }

  void add_with_string(Op op, List<u32> head, std::string_view text, List<u32> tail = {}) {
    Words operands(head);
    append_string(operands, text);
    add(op, operands, tail);
  }

  SmallVector<u32, 64> words;

 private:
  [[noreturn]] SHALE_COLD static void refuse_length() {
    throw WriteError{"an instruction needs more than the 65535 words that SPIR-V allows",
                     DiagnosticId::Limit};
  }
};

}  // namespace shale::spirv
