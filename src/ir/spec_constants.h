#pragma once

#include <functional>
#include <string_view>

#include "ir/module.h"

// Declares specialization constants, with the values that the user chose for them at compile time.
namespace shale::ir {

// A front end or the reader calls this for each constant that has a SpecId. It may replace `value`,
// the default, and returns true to freeze the constant to that value. The hook is empty if the user
// set no constants.
using SpecializeHook = std::function<bool(u32 id, std::string_view name, Value& value)>;

// Gives a new specialization constant with this SpecId, or the plain constant that `specialize`
// freezes it to. With `keep`, it is written even if nothing uses it.
inline Value declare_spec_constant(Module& module, const SpecializeHook& specialize, u32 id,
                                   Value default_value, std::string_view name, bool keep = false) {
  if (specialize && specialize(id, name, default_value)) return default_value;
  Declaration& constant = module.add_spec_constant(default_value, name);
  constant.decorations.push_back(module.decoration(spv::Decoration::SpecId, id));
  constant.keep = keep;
  return constant.value;
}

}  // namespace shale::ir
