// Adds the HLSL source's types, registers and semantics (ir/interface.h) to reflected variables.
#pragma once

#include <deque>
#include <utility>

#include "reflect/type_table.h"

namespace shale::reflect {

// Reflected variables, each with the IR variable that it describes.
class VariableList {
 public:
  Variable& add(ir::Value value) {
    positions_[value.index()] = all_.size();
    return all_.emplace_back(value, Variable()).second;
  }
  // Null if `value` is none, or is not in the list.
  Variable* find(ir::Value value) {
    const size_t* position = value ? positions_.find(value.index()) : nullptr;
    return position != nullptr ? &all_[*position].second : nullptr;
  }
  std::deque<std::pair<ir::Value, Variable>>& all() { return all_; }

 private:
  std::deque<std::pair<ir::Value, Variable>> all_;
  FlatMap<size_t> positions_;
};

// Gives resources their HLSL types, registers and counters, and gives the members of their blocks
// their HLSL types.
void add_hlsl_resources(const ir::Interface& source, TypeTable& types, VariableList& variables);

// Gives the inputs and outputs of one entry point their semantics.
void add_hlsl_semantics(const ir::Interface& source, const ir::EntryInterface& entry,
                        VariableList& variables);

}  // namespace shale::reflect
