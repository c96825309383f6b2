// Hides the names of recursive structs from the parser of SPIRV-Cross; compiling.h says why.
#include <set>

#include "bridge/spirv_cross/compiling.h"

namespace shale::cross {

std::map<u32, std::string> take_names_of_recursive_structs(const ModuleIndex& module,
                                                           std::vector<u32>& words) {
  std::set<u32> recursive;  // the types that hold a forward pointer, and so may be recursive
  for (const spirv::Instruction& inst : module.instructions()) {
    if (inst.op == Op::TypeForwardPointer) recursive.insert(inst[0]);
    const bool holds_types = inst.op == Op::TypeStruct || inst.op == Op::TypeArray ||
                             inst.op == Op::TypeRuntimeArray || inst.op == Op::TypePointer;
    if (holds_types &&
        std::ranges::any_of(inst.operands.subspan(inst.op == Op::TypePointer ? 1 : 0),
                            [&](u32 id) { return recursive.contains(id); }))
      recursive.insert(inst.result);
  }
  std::map<u32, std::string> names;
  constexpr size_t kHeaderWords = 5;
  for (size_t at = kHeaderWords; !recursive.empty() && at < words.size(); at += words[at] >> 16) {
    if ((words[at] & 0xFFFF) != ::spv::OpName || !recursive.contains(words[at + 1])) continue;
    names[words[at + 1]] = reinterpret_cast<const char*>(&words[at + 2]);
    words[at + 2] = 0;
  }
  return names;
}

}  // namespace shale::cross
