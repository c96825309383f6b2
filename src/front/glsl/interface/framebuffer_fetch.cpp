// Implements OpenGL's framebuffer fetch for Vulkan, with an input attachment for each colour.
#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/interface/interface.h"

namespace shale::glsl {
namespace {

void read_attachment(ExprBuilder& builder, ShaderInterface& shader, Expr* place, u32 location) {
  const Type type = builder.types.of(place);
  ir::ImageShape shape;
  shape.dim = spv::Dim::SubpassData;
  shape.storage = true;
  LayoutSet& layout = *builder.env.arena.make<LayoutSet>();
  layout.set(Key::InputAttachment, location);
  Qualifiers qualifiers;
  qualifiers.storage = Storage::Uniform;
  qualifiers.layout = &layout;
  Variable* attachment =
      add_global(builder.env, shader, qualifiers,
                 builder.module.text_of(builder.module.string(formatted("attachment{}", location))),
                 builder.module.types.image(type.scalar, shape), place->loc);
  attachment->precision = place->precision;
  Expr* texel = call_image_function(builder, "subpassLoad",
                                    {refer_to(builder, *attachment, place->loc)}, place->loc);
  tree::Stmt* stmt = builder.make_stmt(tree::StmtKind::Evaluate, place->loc);
  stmt->expr = builder.make(ExprKind::Assign, place->type, place->loc,
                            {place, construct(builder, place->type, {texel}, place->loc)});
  shader.add_initializer(stmt);
}

}  // namespace

void lower_framebuffer_fetch(ExprBuilder& builder, ShaderInterface& shader) {
  const Target target = builder.env.options.target;
  for (size_t i = 0; i < shader.globals().size(); ++i) {
    Variable& colour = *shader.globals()[i];
    if (!colour.is_read_back || is_pixel_local(colour.qualifiers.storage) ||
        target == Target::SameGlsl || target == Target::Nothing)
      continue;
    if (target != Target::Vulkan)
      return builder.env.error({colour.loc, DiagnosticId::Target},
                               "'{}' reads the framebuffer, which can be done only for Vulkan and "
                               "in the shader's own version",
                               colour.name);
    const u32 location = colour.qualifiers.layout->get(Key::Location, 0);
    if (builder.types[colour.type].is(TypeKind::RuntimeArray))
      colour.type =
          builder.module.array_type(builder.types[colour.type].element, colour.implicit.length);
    if (colour.qualifiers.storage == Storage::In) colour.qualifiers.storage = Storage::None;
    colour.is_read_back = false;
    colour.is_written = colour.needs_memory = true;
    Expr* whole = refer_to(builder, colour, colour.loc);
    const Type type = builder.types[colour.type];
    if (!type.is_array()) read_attachment(builder, shader, whole, location);
    for (u32 element = 0; type.is_array() && element < type.count; ++element)
      read_attachment(builder, shader,
                      subscript(builder, whole, builder.uint_constant(element), colour.loc),
                      location + element);
  }
}

}  // namespace shale::glsl
