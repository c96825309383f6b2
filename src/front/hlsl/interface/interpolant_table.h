// Traces parameters back to the inputs of a pixel shader.
//
// GetAttributeAtVertex and EvaluateAttribute* take a value, but must read the input variable that
// the value came from. The input can be traced through a call if every call passes the same input
// to that parameter. The checker records the calls, and each lowering adds its variables to its own
// copy of the table.
#pragma once

#include <optional>
#include <vector>

#include "base/hash.h"
#include "front/hlsl/check/symbols.h"

namespace shale::hlsl {

// Each Declared is a parameter or a field.
class InterpolantTable {
 public:
  struct Input {
    ir::Value variable;  // none if the declaration does not always refer to the same input
    bool is_read_per_vertex = false;
  };

  // Records that a call passes `argument` to `parameter`. `argument` is null if the value is
  // neither a parameter nor a field.
  void note_call(const Declared& parameter, const Declared* argument);
  // Records that GetAttributeAtVertex reads `declared`.
  void note_read_per_vertex(const Declared& declared);
  // Propagates those reads back to the entry point's inputs, once all calls are known.
  void finish_calls();

  bool is_read_per_vertex(const Declared& input) const;
  void set_variable(const Declared& input, ir::Value variable);
  Input input_behind(const Declared& declared) const;

 private:
  struct Entry {
    std::optional<u32> argument;  // the entry that every call passes to this parameter
    bool is_ambiguous = false;    // calls differ, or several inputs have this declaration
    Input input;
  };

  u32 index_of(const Declared& declared);
  u32 origin_of(u32 index) const;

  std::vector<Entry> entries_;
  FlatMap<u32> indices_;  // by the address of the Declared
};

}  // namespace shale::hlsl
