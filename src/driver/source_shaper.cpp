#include "driver/source_shaper.h"

#include "analysis/call_graph.h"
#include "driver/readings.h"
#include "front/glsl/words.h"

namespace shale::driver {
namespace {

// OpenGL goes by names where the shader gives no numbers, and an application may give its own.
void drop_assigned_places(ir::Module& module, glsl::Version version) {
  const bool numbers_colours = module.entry_points[0].model == spv::ExecutionModel::Fragment &&
                               (version.es || version.number < 130);
  for (ir::Declaration& variable : module.declarations) {
    const ir::Type pointer = module.types[module[variable.value].type];
    const bool is_colour = pointer.is(ir::TypeKind::Pointer) &&
                           pointer.storage() == spv::StorageClass::Output && numbers_colours;
    std::erase_if(variable.decorations, [&](const ir::Decoration& each) {
      return each.kind == spv::Decoration::Binding ? variable.binding_assigned
                                                   : each.kind == spv::Decoration::Location &&
                                                         variable.location_assigned && !is_colour;
    });
  }
}

}  // namespace

SourceShaper::SourceShaper(const opt::Context& context, const Options& options, Result& result)
    : context_(context), options_(options), result_(result) {
  ir::Module& module = context.module;
  module.for_source = true;
  if (!options_.emission.is_glsl()) return;
  if (!result.glsl_form) result.glsl_form = glsl_form_for(options);
  names_.emplace(module,
                 [&](std::string_view name) { return glsl::is_free_name(name, module.types); });
}

void SourceShaper::finish() const {
  ir::Module& module = context_.module;
  const std::optional<GlslForm>& form = result_.glsl_form;
  if (form && form->is_from_opengl) drop_assigned_places(module, form->version);
  if (form && !form->version.is_at_least(120, 300)) opt::spell_out_arrays(context_);
  for (const u32 index : analysis::callees_first(module)) {
    ir::Function& function = module.functions[index];
    opt::make_loops_plain(module, function);
    if (form && form->version.es) opt::relax_joins(module, function);
    if (names_) names_->apply(function);
  }
}

}  // namespace shale::driver
