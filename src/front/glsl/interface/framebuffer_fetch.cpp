#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/interface/interface.h"

namespace shale::glsl {
namespace {

void read_attachment(Context& context, Expr* place, u32 location) {
  const Type type = context.type_of(place);
  ir::ImageShape shape;
  shape.dim = spv::Dim::SubpassData;
  shape.storage = true;
  LayoutSet& layout = *context.arena.make<LayoutSet>();
  layout.set(Key::InputAttachment, location);
  Qualifiers qualifiers;
  qualifiers.storage = Storage::Uniform;
  qualifiers.layout = &layout;
  Variable* attachment =
      add_global(context, qualifiers,
                 context.module.text_of(context.module.string(formatted("attachment{}", location))),
                 context.types.image(type.scalar, shape), place->loc);
  attachment->precision = place->precision;
  Expr* texel = call_image_function(context, "subpassLoad",
                                    {refer_to(context, *attachment, place->loc)}, place->loc);
  tree::Stmt* stmt = context.make_stmt(tree::StmtKind::Evaluate, place->loc);
  stmt->expr = context.make(ExprKind::Assign, place->type, place->loc,
                            {place, construct(context, place->type, {texel}, place->loc)});
  context.global_initializers.append(stmt);
}

}  // namespace

void read_back_colours(Context& context) {
  const Target target = context.options.target;
  for (size_t i = 0; i < context.globals.size(); ++i) {
    Variable& colour = *context.globals[i];
    if (!colour.is_read_back || is_pixel_local(colour.qualifiers.storage) ||
        target == Target::SameGlsl || target == Target::Nothing)
      continue;
    if (target != Target::Vulkan)
      return void(context.fail(colour.loc,
                               "'{}' reads the framebuffer, which can be done only for Vulkan and "
                               "in the shader's own version",
                               colour.name));
    const u32 location = colour.qualifiers.layout->get(Key::Location, 0);
    if (context.types[colour.type].is(TypeKind::RuntimeArray))
      colour.type =
          context.module.array_type(context.types[colour.type].element, colour.implicit.length);
    if (colour.qualifiers.storage == Storage::In) colour.qualifiers.storage = Storage::None;
    colour.is_read_back = false;
    colour.written = colour.needs_memory = true;
    Expr* whole = refer_to(context, colour, colour.loc);
    const Type type = context.types[colour.type];
    if (!type.is_array()) read_attachment(context, whole, location);
    for (u32 element = 0; type.is_array() && element < type.count; ++element)
      read_attachment(context,
                      subscript(context, whole, context.uint_constant(element), colour.loc),
                      location + element);
  }
}

}  // namespace shale::glsl
