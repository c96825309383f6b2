#include "driver/reflection.h"

#include "driver/entry_choice.h"
#include "reflect/describe.h"
#include "reflect/json.h"

namespace shale::driver {

void add_reflection(const ir::Module& module, const spirv::WriteOptions& written,
                    const Request& request, Diagnostics& diagnostics, Result& result) try {
  result.reflection = std::make_shared<reflect::Reflection>(
      reflect::describe(module, *written.ids, written.spirv_minor, written.language));
  if (request.output.product != Product::Reflection) return;
  const std::optional<u32> entry = chosen_entry_point(module, request);
  if (!entry)
    diagnostics.fatal({Loc::None, DiagnosticId::EntryPoint}, "the shader cannot be reflected: {}",
                      ask_for_entry_point(module, request));
  result.text = reflect::to_json(*result.reflection, result.reflection->entry_points[*entry]);
  result.words.clear();
  result.needs_validation = false;
} catch (const reflect::CannotDescribe& error) {
  diagnostics.fatal({Loc::None, DiagnosticId::Unsupported}, "the shader cannot be reflected: {}",
                    error.reason);
}

}  // namespace shale::driver
