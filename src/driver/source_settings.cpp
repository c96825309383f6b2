#include "driver/source_settings.h"

#include "driver/entry_choice.h"
#include "driver/glsl_rules.h"
#include "front/glsl/parse/words.h"

namespace shale::driver {

using target::SourceLanguage;

SourceLanguage language_of(const GlslForm& form) {
  return form.target == glsl::Target::Vulkan     ? SourceLanguage::VulkanGlsl
         : form.target == glsl::Target::SameGlsl ? SourceLanguage::OwnGlsl
                                                 : SourceLanguage::OpenGlGlsl;
}

legalize::source::Settings source_settings(const Request& request, ir::Module& module,
                                           Result& result) {
  legalize::source::Settings settings;
  settings.is_from_hlsl = request.input.language == Language::Hlsl;
  settings.entry_point = chosen_entry_point(module, request).value_or(0);
  settings.has_stage_before = request.linking.has_stage_before;
  if (request.linking.stage_after) {
    auto& names = settings.next_stage_inputs.emplace();
    for (const auto& [component, input] : request.linking.stage_after->read) {
      if (component % 4 == 0) names[component / 4] = input.name;
    }
  }
  if (const Emission emission = request.output.emission; !emission.is_glsl()) {
    settings.target = {emission.kind == SourceKind::Msl ? SourceLanguage::Msl
                                                        : SourceLanguage::Hlsl};
    return settings;
  }
  if (!result.glsl_form) result.glsl_form = glsl_form_for(request);
  const GlslForm& form = *result.glsl_form;
  settings.target = {language_of(form), form.version.number, form.version.es};
  settings.is_from_opengl = form.is_from_opengl;
  settings.is_free_name = [&module](std::string_view name) {
    return glsl::is_free_name(name, module.types);
  };
  return settings;
}

}  // namespace shale::driver
