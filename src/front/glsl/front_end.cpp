#include "front/glsl/front_end.h"

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/extension_rules.h"
#include "front/glsl/interface/heap_blocks.h"
#include "front/glsl/interface/interface.h"
#include "front/glsl/interface/resources.h"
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
    diagnostics.fatal({Loc::None, DiagnosticId::NeedsExtension},
                      "the shader has no #version; start it with a line such as '#version 450'");
  if (dialect.rules() == Rules::Vulkan && !version.suits_vulkan())
    diagnostics.fatal({dialect.version_loc(), DiagnosticId::NeedsExtension},
                      "GLSL for Vulkan needs #version 140 or later, or 310 es or later");
  const std::optional<Stage> stage = dialect.stage();
  if (!stage)
    diagnostics.fatal({Loc::None, DiagnosticId::EntryPoint},
                      "cannot tell the stage; name the file .vert, .frag, .comp or the like, or "
                      "pass {}",
                      diagnostics.flag_for(Setting::Stage));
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

void warn_before_parsing(const Environment& env, const Dialect& dialect) {
  if (env.options.warns_of_desktop_fallback)
    env.diagnostics.warning(
        Loc::None,
        "the shader has no #version and is not valid GLSL ES 100, so it is read as "
        "desktop GLSL 110, where precision means nothing; {}=100 shows the "
        "fault, and '#version 110' settles it",
        env.diagnostics.flag_for(Setting::GlslVersion));
  if (dialect.names(ARB_bindless_texture) && env.options.target != Target::Nothing)
    env.diagnostics.warning({Loc::None, DiagnosticId::Target},
                            "no target has the handles of GL_ARB_bindless_texture, so samplers and "
                            "images must be uniforms here");
}

const Function& find_main(const Environment& env, const SymbolTable& symbols) {
  for (const Function* function : symbols.functions()) {
    if (function->defined && function->name == "main") return *function;
  }
  env.diagnostics.fatal({Loc::None, DiagnosticId::EntryPoint}, "the shader has no 'void main()'");
}

void check_references_are_defined(const TypeTable& types, const SymbolTable& symbols) {
  symbols.for_each_visible([&](Name name, const Symbol& symbol) {
    const Type type = types[symbol.type];
    if (type.is(TypeKind::Pointer) && types[type.element].count == 0)
      types.env.error({symbol.loc, DiagnosticId::Undeclared}, "'{}' is declared but never defined",
                      types.env.text(name));
  });
}

// Applies the rules that can be checked only once all declarations and uses are known.
void check_whole_shader(TypeTable& types, const SymbolTable& symbols,
                        const ShaderInterface& shader) {
  if (types.env.has(EXT_buffer_reference)) check_references_are_defined(types, symbols);
  check_opengl_outputs(types, shader);
  if (types.env.has(EXT_YUV_target)) finish_yuv(types, symbols, shader);
  if (types.env.has(kPixelAccess)) check_pixel_access(types, symbols, shader);
  if (types.env.has(kAdoptedExtensions)) request_vendor_extensions(types, shader);
}

}  // namespace

std::unique_ptr<const CheckedShader> check(const pp::Output& source, const Dialect& dialect,
                                           const Options& options, Interner& names,
                                           Diagnostics& diagnostics, ir::Module& module) {
  auto result = std::make_unique<CheckedShader>();
  Environment env(options, language_of(dialect, options.target, diagnostics), names, diagnostics,
                  result->arena);
  SymbolTable symbols(env);
  TypeTable types(env, module, result->fields);
  ExprBuilder builder(types);
  ShaderInterface shader;
  front::CallGraph calls;
  CurrentFunction current(calls);

  types.reserve_for(source.tokens.size());
  warn_before_parsing(env, dialect);
  if (dialect.names(EXT_YUV_target) && env.version.es) declare_yuv_names(types, symbols);
  const std::vector<GlobalDeclaration> declarations =
      Parser(source, env, builder, symbols, shader, current).parse_shader();
  if (diagnostics.error_count() != 0) return nullptr;

  env.require(availability_of_stage(env.stage), dialect.version_loc(),
              formatted("a {} shader", info(env.stage).description));
  if (options.target != Target::Nothing) result->main = &find_main(env, symbols);
  check_calls(env, calls, current.forward_callees(), result->main);
  check_whole_shader(types, symbols, shader);

  Linker linker(types, shader);
  lower_framebuffer_fetch(builder, shader);
  result->split_uniforms = declare_loose_uniforms(types, shader, linker);
  declare_globals(types, shader);
  assign_locations(types, shader, linker);
  assign_transform_feedback(types, shader);
  result->entry = {
      info(env.stage).model, module.text_of(module.string(options.entry_point)), 0, {}, {}};
  finish_stage(types, symbols, shader, result->entry);
  if (diagnostics.error_count() != 0) return nullptr;
  if (result->main == nullptr) return result;

  if (env.has(EXT_structured_descriptor_heap)) check_no_buffer_types_in_signatures(types, symbols);
  result->resources = list_resources(types, shader, linker);
  if (diagnostics.error_count() != 0) return nullptr;
  result->initializers = shader.initializers();
  result->globals.assign(shader.globals().begin(), shader.globals().end());
  result->lowering = {options.for_optimizer && !options.names_values, options.names};
  result->is_written_for_opengl = env.is_opengl() || shader.has_opengl_uniforms();
  result->has_descriptor_sets = options.target == Target::Vulkan || !env.is_opengl();
  result->linkage = linker.result();
  if (options.target == Target::SameGlsl || options.target == Target::OtherGlsl)
    result->source = collect_source_declarations(source, names, declarations,
                                                 has_pixel_local_planes(types, shader));
  return result;
}

void lower(const CheckedShader& shader, Diagnostics& diagnostics, ir::Module& module) {
  const lower::Result lowered =
      lower::lower_program(module, {shader.main}, shader.initializers, shader.lowering, nullptr);
  lower_heap_accesses(shader, diagnostics, module);
  module.entry_points.push_back(shader.entry);
  module.entry_points.back().function = lowered.index_of(*shader.main);
  record_resources(shader, lowered, module);
}

}  // namespace shale::glsl
