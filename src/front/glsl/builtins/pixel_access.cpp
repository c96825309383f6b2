// Tile images, and the two forms of pixel local storage: EXT's blocks and ANGLE's planes.
#include <algorithm>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/call_support.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {
namespace pixel {
namespace {

using spv::ImageFormat;

// The formats of exactly 32 bits, which pixel local storage allows, with their numbers of
// components.
constexpr std::pair<ImageFormat, u32> kComponentCounts[] = {
    {ImageFormat::R11fG11fB10f, 3}, {ImageFormat::R32f, 1},   {ImageFormat::Rg16f, 2},
    {ImageFormat::Rgb10A2, 4},      {ImageFormat::Rgba8, 4},  {ImageFormat::Rg16, 2},
    {ImageFormat::Rgba8i, 4},       {ImageFormat::Rg16i, 2},  {ImageFormat::Rgb10a2ui, 4},
    {ImageFormat::Rgba8ui, 4},      {ImageFormat::Rg16ui, 2}, {ImageFormat::R32ui, 1}};
constexpr ImageFormat kPlaneFormats[] = {ImageFormat::Rgba8,   ImageFormat::Rgba8i,
                                         ImageFormat::Rgba8ui, ImageFormat::R32f,
                                         ImageFormat::R32i,    ImageFormat::R32ui};

// The StageLayout entry that holds the default format for this kind of pixel local storage. `in`,
// `out` and `shared` can be borrowed, because no other declaration puts a format in them.
LayoutSet& defaults_for(ShaderInterface& shader, Storage storage) {
  return storage == Storage::PixelLocalIn    ? shader.stage().in
         : storage == Storage::PixelLocalOut ? shader.stage().out
                                             : shader.stage().shared;
}

Type element_of(const TypeTable& types, TypeId type) { return types[types.without_arrays(type)]; }
bool is_plane(Type type) { return type.is(TypeKind::Image) && type.image().pixel_local; }

// Whether `variable` shares a location with a value of `type` at `location`.
bool overlap(const TypeTable& types, const Variable& variable, u32 location, TypeId type) {
  const LayoutSet& layout = *variable.qualifiers.layout;
  return layout.has(Key::Location) && layout[Key::Location] < u64{location} + types[type].leaves &&
         location < u64{layout[Key::Location]} + types[variable.type].leaves;
}

void check_against_tile_image(const TypeTable& types, const Variable& image,
                              const Variable& other) {
  const Type type = element_of(types, other.type);
  const u32 location = (*image.qualifiers.layout)[Key::Location];
  if (other.qualifiers.storage != Storage::Out || !overlap(types, other, location, image.type))
    return;
  const Scalar read = types[element_of(types, image.type).element].scalar;
  if (is_float(read) != is_float(type.scalar) || is_signed(read) != is_signed(type.scalar))
    types.env.error(
        {image.loc, DiagnosticId::Interface},
        "'{}' and the output '{}' share a location, so must hold the same kind of number",
        image.name, other.name);
}

// Finds the first `discard` or `demote`. With `counts_returns`, a `return` matches too.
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

void check_shader_with_planes(const Environment& env, const SymbolTable& symbols,
                              const ShaderInterface& shader) {
  for (const Function* function : symbols.functions()) {
    if (const tree::Stmt* exit = find_early_exit(function->body, function->name == "main"))
      env.error(exit->loc, "a shader with pixel local planes cannot discard, or return from main");
  }
  for (const Variable* global : shader.globals()) {
    const bool sets_coverage = global->is_written && global->built_in != nullptr &&
                               (global->built_in->built_in == spv::BuiltIn::FragDepth ||
                                global->built_in->built_in == spv::BuiltIn::SampleMask);
    if (sets_coverage)
      env.error(global->loc, "a shader with pixel local planes cannot write '{}'", global->name);
    if (global->qualifiers.layout->get(Key::Index, 0) != 0)
      env.error(global->loc, "a shader with pixel local planes cannot blend two sources");
  }
  if (shader.stage().out.has(Key::BlendSupport))
    env.error(shader.stage().out.loc,
              "a shader with pixel local planes cannot use advanced blending");
}

Expr* read_tile_colour(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc) {
  ExpectedCall call(builder, name, arguments, loc);
  const Type image = arguments.empty() ? Type() : builder.types.of(arguments[0]);
  if (!is_attachment(image) || is_plane(image)) return call.refuse();
  ExprVector operands{arguments[0]};
  if (Expr* sample = call.take_optional(ir::kInt)) operands.push_back(sample);
  if (!call.finish()) return builder.poison();
  Expr* colour =
      builder.operation(Op::ColorAttachmentReadEXT,
                        ir::numeric_type(builder.types[image.element].scalar, 4), loc, operands);
  colour->precision = arguments[0]->precision;
  return colour;
}

Expr* read_depth_or_stencil(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc) {
  if (arguments.size() > 1 ||
      (arguments.size() == 1 && !may_convert(builder, arguments[0], ir::kInt)))
    return builder.fail(loc, "'{}' takes nothing, or the number of a sample", name);
  ExprVector operands;
  if (!arguments.empty()) operands.push_back(convert(builder, arguments[0], ir::kInt));
  const bool is_depth = name.starts_with("depth");
  Expr* value = is_depth
                    ? builder.operation(Op::DepthAttachmentReadEXT, ir::kFloat, loc, operands)
                    : builder.operation(Op::StencilAttachmentReadEXT, ir::kUint, loc, operands);
  value->precision = Precision::High;
  return value;
}

// A plane of pixel local storage is accessed as an image with a single texel.
Expr* access_plane(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc) {
  ExpectedCall call(builder, name, arguments, loc);
  if (arguments.empty() || !is_plane(builder.types.of(arguments[0]))) return call.refuse();
  const TypeId texel =
      ir::numeric_type(builder.types[builder.types.of(arguments[0]).element].scalar, 4);
  const bool stores = name == "pixelLocalStoreANGLE";
  ExprVector operands{arguments[0],
                      builder.constant(builder.module.zero(ir::numeric_type(Scalar::I32, 2)), loc)};
  if (stores) operands.push_back(call.take(texel));
  if (!call.finish()) return builder.poison();
  Expr* result = builder.operation(stores ? Op::ImageWrite : Op::ImageRead,
                                   stores ? TypeId::Void : texel, loc, operands);
  result->precision = arguments[0]->precision;
  return result;
}

struct FunctionRow {
  std::string_view name;
  Expr* (*check)(ExprBuilder&, std::string_view, Exprs, Loc);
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

void check_tile_image(const TypeTable& types, const ShaderInterface& shader,
                      const Qualifiers& qualifiers, TypeId type, Loc loc) {
  const LayoutSet& layout = *qualifiers.layout;
  allow_flags(types.env, qualifiers, 0, "a tile image");
  allow_layout(types.env, layout, keys(Key::Location), "a tile image");
  const Type element = pixel::element_of(types, type);
  if (!is_attachment(element) || pixel::is_plane(element) || qualifiers.memory != 0)
    return types.env.error(loc,
                           "a tileImageEXT must be an attachmentEXT, with no memory qualifier");
  if (!layout.has(Key::Location))
    return types.env.error(loc, "a tile image needs 'layout(location = N)'");
  for (const Variable* other : shader.globals()) {
    if (other->qualifiers.storage == Storage::TileImage &&
        pixel::overlap(types, *other, layout[Key::Location], type))
      types.env.error({loc, DiagnosticId::Interface},
                      "this shares a location with the tile image '{}'", other->name);
  }
}

void check_pixel_local_plane(const TypeTable& types, const ShaderInterface& shader,
                             const Qualifiers& qualifiers, TypeId type, Loc loc) {
  const LayoutSet& layout = *qualifiers.layout;
  allow_layout(types.env, layout, keys(Key::Binding, Key::Format, Key::Noncoherent),
               "a pixel local plane");
  if (types[type].is_array())
    return types.env.error(loc, "there are no arrays of pixel local planes");
  if (!layout.has(Key::Binding) || !layout.has(Key::Format))
    return types.env.error(loc, "a pixel local plane needs a binding and a format");
  if (std::ranges::count(pixel::kPlaneFormats, spv::ImageFormat{layout[Key::Format]}) == 0 ||
      scalar_of_format(layout) != types[types[type].element].scalar)
    types.env.error(layout.loc, "format '{}' does not fit a '{}'", layout.spelling(Key::Format),
                    types.name_of(type));
  for (const Variable* other : shader.globals()) {
    if (pixel::is_plane(types[other->type]) &&
        (*other->qualifiers.layout)[Key::Binding] == layout[Key::Binding])
      types.env.error({loc, DiagnosticId::Interface}, "this shares its binding with the plane '{}'",
                      other->name);
  }
  if (types.env.require_source_target(loc, "pixelLocalANGLE") &&
      types.env.options.target == Target::SameGlsl && types.env.version.number != 300)
    types.env.error({loc, DiagnosticId::Target},
                    "pixel local planes can be written only in #version 300 es");
}

void set_pixel_local_format(const Environment& env, ShaderInterface& shader,
                            const Qualifiers& qualifiers) {
  const LayoutSet& layout = *qualifiers.layout;
  allow_layout(env, layout, keys(Key::Format), "pixel local storage");
  if (layout.has(Key::Format))
    pixel::defaults_for(shader, qualifiers.storage).set(Key::Format, layout[Key::Format]);
}

void check_pixel_local_block(const TypeTable& types, ShaderInterface& shader, Block& block) {
  const Storage storage = block.qualifiers.storage;
  const LayoutSet& common = *block.qualifiers.layout;
  types.env.require_source_target(block.loc, "__pixel_localEXT");
  allow_layout(types.env, common, keys(Key::Format), "pixel local storage");
  if (!block.sizes.empty()) types.env.error(block.loc, "this block cannot be an array");
  for (const Variable* other : shader.globals()) {
    const Storage others = other->qualifiers.storage;
    if (is_pixel_local(others) &&
        (others == storage || others == Storage::PixelLocal || storage == Storage::PixelLocal))
      types.env.error(block.loc,
                      "a shader can have one pixel local block to read and one to write");
  }
  const u32 inherited = common.get(
      Key::Format,
      pixel::defaults_for(shader, storage).get(Key::Format, raw(spv::ImageFormat::R32ui)));
  for (const Field& field : block.fields) {
    LayoutSet layout;
    layout.set(Key::Format, field.qualifiers.layout->get(Key::Format, inherited));
    const auto* row = std::ranges::find_if(pixel::kComponentCounts, [&](const auto& each) {
      return raw(each.first) == layout[Key::Format];
    });
    if (row == std::end(pixel::kComponentCounts) ||
        field.type != ir::numeric_type(scalar_of_format(layout), row->second))
      types.env.error(field.loc, "in pixel local storage, format '{}' cannot hold a '{}'",
                      layout.spelling(Key::Format), types.name_of(field.type));
  }
  // A store rounds to the member's format, so a later load cannot reuse the stored value.
  block.qualifiers.memory = storage == Storage::PixelLocalIn    ? ir::memory::kReadOnly
                            : storage == Storage::PixelLocalOut ? ir::memory::kWriteOnly
                                                                : ir::memory::kVolatile;
}

void check_pixel_access(const TypeTable& types, const SymbolTable& symbols,
                        const ShaderInterface& shader) {
  const std::span<Variable* const> globals = shader.globals();
  const bool writes_colour = std::ranges::any_of(globals, [](const Variable* global) {
    return global->qualifiers.storage == Storage::Out && global->is_written &&
           global->built_in == nullptr;
  });
  for (const Variable* global : globals) {
    const Storage storage = global->qualifiers.storage;
    if (is_pixel_local(storage) && global->is_written && writes_colour)
      types.env.error(global->loc,
                      "a shader cannot write both pixel local storage and outputs of its own");
    const Type type = pixel::element_of(types, global->type);
    if (type.is(TypeKind::Image) && type.image().dim == spv::Dim::SubpassData &&
        types.env.has(EXT_shader_tile_image))
      types.env.report_nonportable(global->loc,
                                   "a shader for tile images cannot have a subpass input",
                                   "read it as a tile image");
    if (storage != Storage::TileImage) continue;
    for (const Variable* other : globals) pixel::check_against_tile_image(types, *global, *other);
  }
  if (has_pixel_local_planes(types, shader))
    pixel::check_shader_with_planes(types.env, symbols, shader);
}

bool has_pixel_local_planes(const TypeTable& types, const ShaderInterface& shader) {
  return std::ranges::any_of(shader.globals(), [&](const Variable* global) {
    return pixel::is_plane(types[global->type]);
  });
}

Expr* call_attachment_function(ExprBuilder& builder, std::string_view name, Exprs arguments,
                               Loc loc) {
  const auto* row = std::ranges::find(pixel::kFunctions, name, &pixel::FunctionRow::name);
  if (row == std::end(pixel::kFunctions)) return nullptr;
  return builder.env.require(with(row->extension).in(stages::kFrag), loc, name)
             ? row->check(builder, name, arguments, loc)
             : builder.poison();
}

}  // namespace shale::glsl
