// Tile images, and the two forms of pixel local storage: EXT's blocks and ANGLE's planes.
#include <algorithm>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/call_support.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {
namespace pixel {
namespace {

using spv::ImageFormat;

// The formats that fill one word.
constexpr std::pair<ImageFormat, u32> kComponentCounts[] = {
    {ImageFormat::R11fG11fB10f, 3}, {ImageFormat::R32f, 1},   {ImageFormat::Rg16f, 2},
    {ImageFormat::Rgb10A2, 4},      {ImageFormat::Rgba8, 4},  {ImageFormat::Rg16, 2},
    {ImageFormat::Rgba8i, 4},       {ImageFormat::Rg16i, 2},  {ImageFormat::Rgb10a2ui, 4},
    {ImageFormat::Rgba8ui, 4},      {ImageFormat::Rg16ui, 2}, {ImageFormat::R32ui, 1}};
constexpr ImageFormat kPlaneFormats[] = {ImageFormat::Rgba8,   ImageFormat::Rgba8i,
                                         ImageFormat::Rgba8ui, ImageFormat::R32f,
                                         ImageFormat::R32i,    ImageFormat::R32ui};

// No other declaration gives these defaults a format.
LayoutSet& defaults_for(Context& context, Storage storage) {
  return storage == Storage::PixelLocalIn    ? context.stage.in
         : storage == Storage::PixelLocalOut ? context.stage.out
                                             : context.stage.shared;
}

Type element_of(const Context& context, TypeId type) {
  return context.types[context.types.without_arrays(type)];
}
bool is_plane(Type type) { return type.is(TypeKind::Image) && type.image().pixel_local; }

// Whether the two share a location.
bool overlap(const Context& context, const Variable& variable, u32 location, TypeId type) {
  const LayoutSet& layout = *variable.qualifiers.layout;
  return layout.has(Key::Location) &&
         layout[Key::Location] < u64{location} + context.types[type].leaves &&
         location < u64{layout[Key::Location]} + context.types[variable.type].leaves;
}

void check_against_tile_image(Context& context, const Variable& image, const Variable& other) {
  const Type type = element_of(context, other.type);
  const u32 location = (*image.qualifiers.layout)[Key::Location];
  if (other.qualifiers.storage != Storage::Out || !overlap(context, other, location, image.type))
    return;
  const Scalar read = context.types[element_of(context, image.type).element].scalar;
  if (is_float(read) != is_float(type.scalar) || is_signed(read) != is_signed(type.scalar))
    context.fail(image.loc,
                 "'{}' and the output '{}' share a location, so must hold the same kind of number",
                 image.name, other.name);
}

// The first `discard`, or with `counts_returns` the first `return` too.
const tree::Stmt* find_early_exit(const tree::Stmt* list, bool counts_returns) {
  for (const tree::Stmt* stmt = list; stmt != nullptr; stmt = stmt->next) {
    const Op op =
        stmt->kind == tree::StmtKind::Evaluate && stmt->expr != nullptr ? stmt->expr->op : Op::Nop;
    if (op == Op::Kill || op == Op::DemoteToHelperInvocation ||
        (counts_returns && stmt->kind == tree::StmtKind::Return))
      return stmt;
    for (const tree::Stmt* nested : {stmt->body, stmt->other}) {
      if (const tree::Stmt* found = find_early_exit(nested, counts_returns)) return found;
    }
  }
  return nullptr;
}

void check_shader_with_planes(Context& context) {
  // Source output spells the accesses as those of an image, and ES 300 has no images of its own.
  context.translation.directives = {
      "#define imageLoad(plane, texel) pixelLocalLoadANGLE(plane)",
      "#define imageStore(plane, texel, value) pixelLocalStoreANGLE(plane, value)"};
  for (const Function* function : context.functions) {
    if (const tree::Stmt* exit = find_early_exit(function->body, function->name == "main"))
      context.fail(exit->loc,
                   "a shader with pixel local planes cannot discard, or return from main");
  }
  for (const Variable* global : context.globals) {
    const bool sets_coverage = global->written && global->built_in != nullptr &&
                               (global->built_in->built_in == spv::BuiltIn::FragDepth ||
                                global->built_in->built_in == spv::BuiltIn::SampleMask);
    if (sets_coverage)
      context.fail(global->loc, "a shader with pixel local planes cannot write '{}'", global->name);
    if (global->qualifiers.layout->get(Key::Index, 0) != 0)
      context.fail(global->loc, "a shader with pixel local planes cannot blend two sources");
  }
  if (context.stage.out.has(Key::BlendSupport))
    context.fail(context.stage.out.loc,
                 "a shader with pixel local planes cannot use advanced blending");
}

Expr* read_tile_colour(Context& context, std::string_view name, Exprs arguments, Loc loc) {
  ExpectedCall call(context, name, arguments, loc);
  const Type image = arguments.empty() ? Type() : context.type_of(arguments[0]);
  if (!is_attachment(image) || is_plane(image)) return call.refuse();
  ExprVector operands{arguments[0]};
  if (Expr* sample = call.take_optional(ir::kInt)) operands.push_back(sample);
  if (!call.finish()) return context.error_expr;
  Expr* colour =
      context.operation(Op::ColorAttachmentReadEXT,
                        ir::numeric_type(context.types[image.element].scalar, 4), loc, operands);
  colour->precision = arguments[0]->precision;
  return colour;
}

Expr* read_depth_or_stencil(Context& context, std::string_view name, Exprs arguments, Loc loc) {
  if (arguments.size() > 1 ||
      (arguments.size() == 1 && !may_convert(context, arguments[0], ir::kInt)))
    return context.fail(loc, "'{}' takes nothing, or the number of a sample", name);
  ExprVector operands;
  if (!arguments.empty()) operands.push_back(convert(context, arguments[0], ir::kInt));
  const bool is_depth = name.starts_with("depth");
  Expr* value = is_depth
                    ? context.operation(Op::DepthAttachmentReadEXT, ir::kFloat, loc, operands)
                    : context.operation(Op::StencilAttachmentReadEXT, ir::kUint, loc, operands);
  value->precision = Precision::High;
  return value;
}

// A plane is accessed as the one texel of an image.
Expr* access_plane(Context& context, std::string_view name, Exprs arguments, Loc loc) {
  ExpectedCall call(context, name, arguments, loc);
  if (arguments.empty() || !is_plane(context.type_of(arguments[0]))) return call.refuse();
  const TypeId texel =
      ir::numeric_type(context.types[context.type_of(arguments[0]).element].scalar, 4);
  const bool stores = name == "pixelLocalStoreANGLE";
  ExprVector operands{arguments[0],
                      context.constant(context.module.zero(ir::numeric_type(Scalar::I32, 2)), loc)};
  if (stores) operands.push_back(call.take(texel));
  if (!call.finish()) return context.error_expr;
  Expr* result = context.operation(stores ? Op::ImageWrite : Op::ImageRead,
                                   stores ? TypeId::Void : texel, loc, operands);
  result->precision = arguments[0]->precision;
  return result;
}

struct FunctionRow {
  std::string_view name;
  Expr* (*check)(Context&, std::string_view, Exprs, Loc);
  Extension extension;
};

constexpr FunctionRow kFunctions[] = {
    {"colorAttachmentReadEXT", read_tile_colour, EXT_shader_tile_image},
    {"depthAttachmentReadEXT", read_depth_or_stencil, EXT_shader_tile_image},
    {"stencilAttachmentReadEXT", read_depth_or_stencil, EXT_shader_tile_image},
    {"pixelLocalLoadANGLE", access_plane, ANGLE_shader_pixel_local_storage},
    {"pixelLocalStoreANGLE", access_plane, ANGLE_shader_pixel_local_storage},
};

}  // namespace
}  // namespace pixel

void check_tile_image(Context& context, const Qualifiers& qualifiers, TypeId type, Loc loc) {
  const LayoutSet& layout = *qualifiers.layout;
  allow_flags(context, qualifiers, 0, "a tile image");
  allow_layout(context, layout, keys(Key::Location), "a tile image");
  const Type element = pixel::element_of(context, type);
  if (!is_attachment(element) || pixel::is_plane(element) || qualifiers.memory != 0)
    return void(
        context.fail(loc, "a tileImageEXT must be an attachmentEXT, with no memory qualifier"));
  if (!layout.has(Key::Location))
    return void(context.fail(loc, "a tile image needs 'layout(location = N)'"));
  for (const Variable* other : context.globals) {
    if (other->qualifiers.storage == Storage::TileImage &&
        pixel::overlap(context, *other, layout[Key::Location], type))
      context.fail(loc, "this shares a location with the tile image '{}'", other->name);
  }
}

void check_pixel_local_plane(Context& context, const Qualifiers& qualifiers, TypeId type, Loc loc) {
  const LayoutSet& layout = *qualifiers.layout;
  allow_layout(context, layout, keys(Key::Binding, Key::Format, Key::Noncoherent),
               "a pixel local plane");
  if (context.types[type].is_array())
    return void(context.fail(loc, "there are no arrays of pixel local planes"));
  if (!layout.has(Key::Binding) || !layout.has(Key::Format))
    return void(context.fail(loc, "a pixel local plane needs a binding and a format"));
  if (std::ranges::count(pixel::kPlaneFormats, spv::ImageFormat{layout[Key::Format]}) == 0 ||
      scalar_of_format(layout) != context.types[context.types[type].element].scalar)
    context.fail(layout.loc, "format '{}' does not fit a '{}'", layout.spelling(Key::Format),
                 context.name_of(type));
  for (const Variable* other : context.globals) {
    if (pixel::is_plane(context.types[other->type]) &&
        (*other->qualifiers.layout)[Key::Binding] == layout[Key::Binding])
      context.fail(loc, "this shares its binding with the plane '{}'", other->name);
  }
  if (require_own_source(context, loc, "pixelLocalANGLE") &&
      context.options.target == Target::SameGlsl && context.language.version.number != 300)
    context.fail(loc, "pixel local planes can be written only in #version 300 es");
}

void set_pixel_local_format(Context& context, const Qualifiers& qualifiers) {
  const LayoutSet& layout = *qualifiers.layout;
  allow_layout(context, layout, keys(Key::Format), "pixel local storage");
  if (layout.has(Key::Format))
    pixel::defaults_for(context, qualifiers.storage).set(Key::Format, layout[Key::Format]);
}

void check_pixel_local_block(Context& context, Block& block) {
  const Storage storage = block.qualifiers.storage;
  const LayoutSet& common = *block.qualifiers.layout;
  require_own_source(context, block.loc, "__pixel_localEXT");
  allow_layout(context, common, keys(Key::Format), "pixel local storage");
  if (!block.sizes.empty()) context.fail(block.loc, "this block cannot be an array");
  for (const Variable* other : context.globals) {
    const Storage others = other->qualifiers.storage;
    if (is_pixel_local(others) &&
        (others == storage || others == Storage::PixelLocal || storage == Storage::PixelLocal))
      context.fail(block.loc, "a shader can have one pixel local block to read and one to write");
  }
  const u32 inherited = common.get(
      Key::Format,
      pixel::defaults_for(context, storage).get(Key::Format, raw(spv::ImageFormat::R32ui)));
  for (const Field& field : block.fields) {
    LayoutSet layout;
    layout.set(Key::Format, field.qualifiers.layout->get(Key::Format, inherited));
    const auto* row = std::ranges::find_if(pixel::kComponentCounts, [&](const auto& each) {
      return raw(each.first) == layout[Key::Format];
    });
    if (row == std::end(pixel::kComponentCounts) ||
        field.type != ir::numeric_type(scalar_of_format(layout), row->second))
      context.fail(field.loc, "in pixel local storage, format '{}' cannot hold a '{}'",
                   layout.spelling(Key::Format), context.name_of(field.type));
  }
  // A store rounds to the member's format, so a later load cannot reuse the stored value.
  block.qualifiers.memory = storage == Storage::PixelLocalIn    ? ir::memory::kReadOnly
                            : storage == Storage::PixelLocalOut ? ir::memory::kWriteOnly
                                                                : ir::memory::kVolatile;
}

void check_pixel_access(Context& context) {
  const auto& globals = context.globals;
  const bool writes_colour = std::ranges::any_of(globals, [](const Variable* global) {
    return global->qualifiers.storage == Storage::Out && global->written &&
           global->built_in == nullptr;
  });
  for (const Variable* global : globals) {
    const Storage storage = global->qualifiers.storage;
    if (is_pixel_local(storage) && global->written && writes_colour)
      context.fail(global->loc,
                   "a shader cannot write both pixel local storage and outputs of its own");
    const Type type = pixel::element_of(context, global->type);
    if (type.is(TypeKind::Image) && type.image().dim == spv::Dim::SubpassData &&
        context.language.has(EXT_shader_tile_image))
      report_breach(context, global->loc, "a shader for tile images cannot have a subpass input",
                    "read it as a tile image");
    if (storage != Storage::TileImage) continue;
    for (const Variable* other : globals) pixel::check_against_tile_image(context, *global, *other);
  }
  if (std::ranges::any_of(globals, [&](const Variable* global) {
        return pixel::is_plane(context.types[global->type]);
      }))
    pixel::check_shader_with_planes(context);
}

Expr* call_attachment_function(Context& context, std::string_view name, Exprs arguments, Loc loc) {
  const auto* row = std::ranges::find(pixel::kFunctions, name, &pixel::FunctionRow::name);
  if (row == std::end(pixel::kFunctions)) return nullptr;
  return context.require(with(row->extension).in(stages::kFrag), loc, name)
             ? row->check(context, name, arguments, loc)
             : context.error_expr;
}

}  // namespace shale::glsl
