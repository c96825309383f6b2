#include "front/hlsl/interface/interpolant_table.h"

#include "front/lower/lower.h"

namespace shale::hlsl {

u32 InterpolantTable::index_of(const Declared& declared) {
  if (const u32* known = indices_.find(lower::key_of(&declared))) return *known;
  entries_.emplace_back();
  return indices_[lower::key_of(&declared)] = size32(entries_) - 1;
}

// Follows the chain of arguments from a parameter to the input behind it. The steps are bounded,
// because recursion among unreachable functions can make the chain a cycle.
u32 InterpolantTable::origin_of(u32 index) const {
  for (size_t steps = 0; steps < entries_.size(); ++steps) {
    const Entry& entry = entries_[index];
    if (!entry.argument || entry.is_ambiguous) break;
    index = *entry.argument;
  }
  return index;
}

void InterpolantTable::note_call(const Declared& parameter, const Declared* argument) {
  std::optional<u32> given;
  if (argument != nullptr) given = index_of(*argument);
  const u32 index = index_of(parameter);
  Entry& entry = entries_[index];
  if (!given || (entry.argument && entry.argument != given)) entry.is_ambiguous = true;
  entry.argument = given;
}

void InterpolantTable::note_read_per_vertex(const Declared& declared) {
  const u32 index = index_of(declared);
  entries_[index].input.is_read_per_vertex = true;
}

void InterpolantTable::finish_calls() {
  for (u32 i = 0; i < entries_.size(); ++i) {
    if (entries_[i].input.is_read_per_vertex)
      entries_[origin_of(i)].input.is_read_per_vertex = true;
  }
}

bool InterpolantTable::is_read_per_vertex(const Declared& input) const {
  const u32* index = indices_.find(lower::key_of(&input));
  return index != nullptr && entries_[*index].input.is_read_per_vertex;
}

void InterpolantTable::set_variable(const Declared& input, ir::Value variable) {
  const u32 index = index_of(input);
  Entry& entry = entries_[index];
  entry.is_ambiguous = static_cast<bool>(entry.input.variable);
  entry.input.variable = variable;
}

InterpolantTable::Input InterpolantTable::input_behind(const Declared& declared) const {
  const u32* index = indices_.find(lower::key_of(&declared));
  if (index == nullptr) return {};
  const Entry& origin = entries_[origin_of(*index)];
  return origin.is_ambiguous ? Input() : origin.input;
}

}  // namespace shale::hlsl
