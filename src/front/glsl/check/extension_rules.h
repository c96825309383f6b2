// The rules of the extensions for bindless textures, tile images, pixel local storage and YUV, and
// the vendors' texture functions. Each `call_` function gives null if it does not know `name`.
#pragma once

#include <string_view>

#include "front/glsl/check/declarations.h"

namespace shale::glsl {

// Whether the type is a tile image, or a plane of ANGLE's pixel local storage.
inline bool is_attachment(Type type) {
  return type.is(TypeKind::Image) &&
         (type.image().dim == spv::Dim::TileImageDataEXT || type.image().pixel_local);
}

// With GL_ARB_bindless_texture a sampler or an image is an ordinary value, a handle. No target has
// handles, so they are allowed only in a shader that is merely checked.
inline bool has_handles(const Environment& env) {
  return env.has(ARB_bindless_texture) && env.options.target == Target::Nothing;
}

// The `ir::holds` bits of the types that cannot be assigned, returned or put in a block.
inline u32 opaque_types(const Environment& env) {
  return has_handles(env) ? ir::holds::kRayQuery : ir::holds::kOpaque;
}

// For a handle that is not a uniform; in bindless.cpp. Removes the format, memory and bindless
// qualifiers, and gives `type` with the image format applied.
TypeId take_handle_qualifiers(TypeTable& types, Qualifiers& qualifiers, TypeId type);
// A constructor from 64 bits to a handle or back. Gives null for any other constructor.
Expr* convert_handle(ExprBuilder& builder, TypeId type, Exprs arguments, Loc loc);

// Tile images and pixel local storage, in pixel_access.cpp.
void check_tile_image(const TypeTable& types, const ShaderInterface& shader,
                      const Qualifiers& qualifiers, TypeId type, Loc loc);
void check_pixel_local_plane(const TypeTable& types, const ShaderInterface& shader,
                             const Qualifiers& qualifiers, TypeId type, Loc loc);
// Also gives the block the memory qualifiers that its storage implies.
void check_pixel_local_block(const TypeTable& types, ShaderInterface& shader, Block& block);
// `layout(rgba8) __pixel_localEXT;`
void set_pixel_local_format(const Environment& env, ShaderInterface& shader,
                            const Qualifiers& qualifiers);
// Checks the rules that need the whole shader.
void check_pixel_access(const TypeTable& types, const SymbolTable& symbols,
                        const ShaderInterface& shader);
bool has_pixel_local_planes(const TypeTable& types, const ShaderInterface& shader);
Expr* call_attachment_function(ExprBuilder& builder, std::string_view name, Exprs arguments,
                               Loc loc);

// GL_EXT_YUV_target, in yuv.cpp.
void declare_yuv_names(TypeTable& types, SymbolTable& symbols);
void finish_yuv(TypeTable& types, const SymbolTable& symbols, const ShaderInterface& shader);
Expr* call_yuv_function(ExprBuilder& builder, const SymbolTable& symbols, std::string_view name,
                        Exprs arguments, Loc loc);

// Declares gl_TextureFootprint2DNV or gl_TextureFootprint3DNV, and gives None for any other name.
// In vendor_texture_functions.cpp.
TypeId declare_footprint_type(TypeTable& types, SymbolTable& symbols, std::string_view name);
Expr* call_vendor_texture_function(ExprBuilder& builder, SymbolTable& symbols,
                                   ShaderInterface& shader, std::string_view name, Exprs arguments,
                                   Loc loc);

}  // namespace shale::glsl
