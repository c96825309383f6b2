#include "legalize/source/shaper.h"

#include <utility>

#include "analysis/call_graph.h"
#include "legalize/source/slots.h"
#include "legalize/source/varyings.h"

namespace shale::legalize::source {

using target::SourceLanguage;

Shaper::Shaper(const opt::Context& context, Settings settings)
    : context_(context), settings_(std::move(settings)) {
  ir::Module& module = context.module;
  const target::SourceTarget target = settings_.target;
  if (target.language == SourceLanguage::Hlsl) keep_unused_varyings(module, settings_);
  if (!target.is_glsl()) return;
  const bool may_be_webgl = settings_.is_from_opengl && target.is_es && target.glsl_version <= 300;
  if (may_be_webgl) zero_variables(module);
  if (target.language == SourceLanguage::OpenGlGlsl && target.is_glsl_before(410, 310))
    match_varyings_by_name(context, settings_);
  names_.emplace(module, settings_.is_free_name);
}

void Shaper::finish() const {
  ir::Module& module = context_.module;
  const target::SourceTarget target = settings_.target;
  if (settings_.is_from_opengl) drop_assigned_numbers(module, settings_);
  assign_slots(context_, settings_);
  if (target.is_glsl_before(120, 300))
    spell_out_arrays(context_, module.entry_points[settings_.entry_point]);
  use_per_sample_inputs(module);
  for (const u32 index : analysis::callees_first(module)) {
    ir::Function& function = module.functions[index];
    match_shift_widths(module, function);
    make_ray_queries_global(module, function);
    make_loops_plain(module, function);
    replace_out_of_range_indices(module, function);
    if (target.is_es) relax_joins(module, function);
    if (names_) names_->apply(function);
  }
}

}  // namespace shale::legalize::source
