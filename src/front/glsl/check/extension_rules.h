#pragma once

#include "front/glsl/check/declarations.h"

// The extensions that reach a pixel's own storage, YUV images, and the vendors' texture functions.
// Each `call_` function gives null for the name of another function.
namespace shale::glsl {

// A tile image, or a plane of ANGLE's pixel local storage.
inline bool is_attachment(Type type) {
  return type.is(TypeKind::Image) &&
         (type.image().dim == spv::Dim::TileImageDataEXT || type.image().pixel_local);
}

// With GL_ARB_bindless_texture a sampler or image is a value like any other. No target has that.
inline bool has_handles(const Environment& env) {
  return env.has(ARB_bindless_texture) && env.options.target == Target::Nothing;
}

// The `ir::holds` of what is not a value.
inline u32 opaque_types(const Environment& env) {
  return has_handles(env) ? ir::holds::kRayQuery : ir::holds::kOpaque;
}

// bindless.cpp. Takes from `qualifiers` what only a sampler or image can have, and gives its type.
TypeId take_handle_qualifiers(TypeTable& types, Qualifiers& qualifiers, TypeId type);
// A constructor between a handle and 64 bits; null for any other.
Expr* convert_handle(ExprBuilder& builder, TypeId type, Exprs arguments, Loc loc);

// pixel_access.cpp
void check_tile_image(const TypeTable& types, const ShaderInterface& shader,
                      const Qualifiers& qualifiers, TypeId type, Loc loc);
void check_pixel_local_plane(const TypeTable& types, const ShaderInterface& shader,
                             const Qualifiers& qualifiers, TypeId type, Loc loc);
// Also gives the block the memory qualifiers that its storage implies.
void check_pixel_local_block(const TypeTable& types, ShaderInterface& shader, Block& block);
// `layout(rgba8) __pixel_localEXT;`
void set_pixel_local_format(const Environment& env, ShaderInterface& shader,
                            const Qualifiers& qualifiers);
// The rules that need the whole shader.
void check_pixel_access(const TypeTable& types, const SymbolTable& symbols,
                        const ShaderInterface& shader);
bool has_pixel_local_planes(const TypeTable& types, const ShaderInterface& shader);
Expr* call_attachment_function(ExprBuilder& builder, std::string_view name, Exprs arguments,
                               Loc loc);

// yuv.cpp
void declare_yuv_names(TypeTable& types, SymbolTable& symbols);
void finish_yuv(TypeTable& types, const SymbolTable& symbols, const ShaderInterface& shader);
Expr* call_yuv_function(ExprBuilder& builder, const SymbolTable& symbols, std::string_view name,
                        Exprs arguments, Loc loc);

// vendor_texture_functions.cpp. None if `name` is not a footprint's type.
TypeId declare_footprint_type(TypeTable& types, SymbolTable& symbols, std::string_view name);
Expr* call_vendor_texture_function(ExprBuilder& builder, SymbolTable& symbols,
                                   ShaderInterface& shader, std::string_view name, Exprs arguments,
                                   Loc loc);

}  // namespace shale::glsl
