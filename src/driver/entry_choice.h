// Picks one entry point of a module, for the outputs that can describe only one: source text and
// the JSON reflection.
#pragma once

#include <optional>
#include <string>

#include "driver/request.h"

namespace shale::driver {

// The index of the module's only entry point, or else of the first one that has the requested name.
inline std::optional<u32> chosen_entry_point(const ir::Module& module, const Request& request) {
  for (u32 i = 0; i < module.entry_points.size(); ++i) {
    if (module.entry_points.size() == 1 ||
        module.entry_points[i].name == request.input.glsl.entry_point)
      return i;
  }
  return std::nullopt;
}

// What to tell the user if chosen_entry_point finds none.
inline std::string ask_for_entry_point(const ir::Module& module, const Request& request) {
  std::string names;
  for (const ir::EntryPoint& entry : module.entry_points)
    names += formatted("{}'{}'", names.empty() ? "" : ", ", entry.name);
  return formatted("the module has the entry points {}; choose one with {}", names,
                   request.reporting.flag_for(Setting::EntryPoint));
}

}  // namespace shale::driver
