#pragma once

#include "front/hlsl/interface/mesh_outputs.h"
#include "front/hlsl/interface/signature.h"

namespace shale::hlsl {

struct Entry {
  Function* function = nullptr;
  Stage stage = Stage::Vertex;
  Function* patch_function = nullptr;  // of a hull shader
};

// In find_entries.cpp. What the options name, or else what the shader marks.
std::vector<Entry> find_entries(Context& context);

// Gives a function with no parameters, which moves the inputs and outputs around a call of the
// entry.
Function& wrap_entry(Context& context, const Entry& entry, ir::EntryPoint& made,
                     std::vector<MeshOutput>& mesh_outputs);

// In execution_modes.cpp.
void add_execution_modes(Context& context, const Entry& entry, const Signature& inputs,
                         const Signature& outputs, ir::EntryPoint& made);
// Reports that the entry lacks it.
const Attribute& required_attribute(Context& context, const Entry& entry, std::string_view name);

}  // namespace shale::hlsl
