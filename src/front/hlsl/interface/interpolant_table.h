// Traces parameters back to the inputs of a pixel shader.
//
// GetAttributeAtVertex and EvaluateAttribute* take a value, but must read the input variable that
// the value came from. That works through calls as long as a parameter is always given the same
// input. The checker records the calls, and each lowering adds its variables to a copy of the
// table.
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
    ir::Value variable;  // none if the declaration is not always one and the same input
    bool is_read_per_vertex = false;
  };

  // Notes that a call gives `argument` to `parameter`. It is null if it is no parameter or field.
  void note_call(const Declared& parameter, const Declared* argument);
  // Notes that GetAttributeAtVertex reads it.
  void note_read_per_vertex(const Declared& declared);
  // Passes those notes on to the inputs themselves, once all calls are known.
  void finish_calls();

  bool is_read_per_vertex(const Declared& input) const;
  void set_variable(const Declared& input, ir::Value variable);
  Input input_behind(const Declared& declared) const;

 private:
  struct Entry {
    std::optional<u32> argument;  // the entry that every call gives to this parameter
    bool is_ambiguous = false;    // calls differ, or several inputs have this declaration
    Input input;
  };

  u32 index_of(const Declared& declared);
  u32 origin_of(u32 index) const;

  std::vector<Entry> entries_;
  FlatMap<u32> indices_;  // by the address of the Declared
};

}  // namespace shale::hlsl
