#include "front/glsl/front_end.h"

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/extension_rules.h"
#include "front/glsl/interface/heap_blocks.h"
#include "front/glsl/interface/interface.h"
#include "front/glsl/interface/linkage.h"
#include "front/glsl/interface/stage_layout.h"
#include "front/glsl/parse/parser.h"

namespace shale::glsl {
namespace {

constexpr Availability kPixelAccess = with(EXT_shader_tile_image, EXT_shader_pixel_local_storage,
                                           ANGLE_shader_pixel_local_storage),
                       kAdoptedExtensions =
                           with(NV_fragment_shader_barycentric, NV_shading_rate_image,
                                NV_compute_shader_derivatives);

Language language_of(const Dialect& dialect, Target target, Diagnostics& diagnostics) {
  const Version version = dialect.version();
  if (version.number == 0)
    diagnostics.fatal(Loc::None,
                      "the shader has no #version; start it with a line such as '#version 450'");
  if (dialect.rules() == Rules::Vulkan && !version.suits_vulkan())
    diagnostics.fatal(dialect.version_loc(),
                      "GLSL for Vulkan needs #version 140 or later, or 310 es or later");
  const std::optional<Stage> stage = dialect.stage();
  if (!stage)
    diagnostics.fatal(Loc::None,
                      "cannot tell the stage; name the file .vert, .frag, .comp or the like, or "
                      "pass -fshader-stage");
  return {version, *stage, dialect.rules(),
          target == Target::Vulkan || target == Target::OpenGl || dialect.rules() != Rules::OpenGl};
}

Availability availability_of_stage(Stage stage) {
  switch (stage) {
    case Stage::Vertex:
    case Stage::Fragment: return always();
    case Stage::Geometry: return since(150, 320, EXT_geometry_shader);
    case Stage::TessControl:
    case Stage::TessEvaluation:
      return since(400, 320, ARB_tessellation_shader, EXT_tessellation_shader);
    case Stage::Compute: return since(430, 310, ARB_compute_shader);
    case Stage::Task:
    case Stage::Mesh: return with(EXT_mesh_shader);
    default: return since(460, kNever);
  }
}

Function* find_main(Context& context) {
  const auto found = std::ranges::find_if(context.functions, [](const Function* function) {
    return function->defined && function->name == "main";
  });
  return found == context.functions.end() ? nullptr : *found;
}

void check_references_are_defined(Context& context) {
  for (u32 i = 0; i < context.names.size(); ++i) {
    const Symbol* symbol = context.scopes.find(Name{i});
    const Type type = context.types[symbol != nullptr ? symbol->type : TypeId::None];
    if (type.is(TypeKind::Pointer) && context.types[type.element].count == 0)
      context.fail(symbol->loc, "'{}' is declared but never defined", context.text(Name{i}));
  }
}

}  // namespace

Translation translate(const pp::Output& source, const Dialect& dialect, const Options& options,
                      Interner& names, Diagnostics& diagnostics, ir::Module& module) {
  Context context(options, language_of(dialect, options.target, diagnostics), names, diagnostics,
                  module);
  // Tables cost most while they grow.
  const u32 tokens = std::min(source.tokens.size(), 1U << 15);
  module.reserve_globals(tokens / 16);
  context.field_positions.reserve(tokens / 32);
  context.struct_fields.reserve(tokens / 128);
  if (options.warns_of_desktop_reading)
    diagnostics.warning(Loc::None,
                        "the shader has no #version and is not valid GLSL ES 100, so it is read as "
                        "desktop GLSL 110, where precision means nothing; -std=100 shows the "
                        "fault, and '#version 110' settles it");
  if (dialect.names(ARB_bindless_texture) && options.target != Target::Nothing)
    diagnostics.warning(Loc::None,
                        "no target has the handles of GL_ARB_bindless_texture, so samplers and "
                        "images must be uniforms here");
  if (dialect.names(EXT_YUV_target) && context.language.version.es) declare_yuv_names(context);
  Parser(context, source).parse_shader();
  if (diagnostics.error_count() != 0) return {};

  const Stage stage = context.language.stage;
  context.require(availability_of_stage(stage), dialect.version_loc(),
                  formatted("a {} shader", info(stage).description));
  Function* main = options.target == Target::Nothing ? nullptr : find_main(context);
  if (main == nullptr && options.target != Target::Nothing)
    diagnostics.fatal(Loc::None, "the shader has no 'void main()'");
  check_calls(context, main);
  if (context.language.has(EXT_buffer_reference)) check_references_are_defined(context);
  check_opengl_outputs(context);
  if (context.language.has(EXT_YUV_target)) finish_yuv(context);
  if (context.language.has(kPixelAccess)) check_pixel_access(context);
  if (context.language.has(kAdoptedExtensions)) request_vendor_extensions(context);
  start_linkage(context);
  read_back_colours(context);
  declare_loose_uniforms(context);
  declare_globals(context);
  assign_locations(context);
  assign_transform_feedback(context);
  ir::EntryPoint entry{
      info(stage).model, module.text_of(module.string(options.entry_point)), 0, {}, {}};
  finish_stage(context, entry);
  if (diagnostics.error_count() != 0 || main == nullptr) return {};

  lower::lower_program(module, {main}, context.global_initializers.first,
                       {options.for_optimizer && !options.names_values, options.names});
  entry.function = main->index;
  if (context.language.has(EXT_structured_descriptor_heap)) reach_into_heaps(context);
  if (options.inverts_y) invert_y(context, entry.function);
  module.entry_points.push_back(std::move(entry));
  assign_bindings(context);
  if (options.target == Target::SameGlsl || options.target == Target::OtherGlsl)
    keep_declarations(context, source);
  return std::move(context.translation);
}

}  // namespace shale::glsl
