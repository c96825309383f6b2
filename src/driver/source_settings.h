// Translates a request for source output into the settings of legalize/source.
#pragma once

#include "driver/compile.h"
#include "legalize/source/settings.h"

namespace shale::driver {

// `result.glsl_form` is set here if the output is GLSL and the GLSL front end has not set it. The
// settings point into `request` and `module`.
legalize::source::Settings source_settings(const Request& request, ir::Module& module,
                                           Result& result);

target::SourceLanguage language_of(const GlslForm& form);

}  // namespace shale::driver
