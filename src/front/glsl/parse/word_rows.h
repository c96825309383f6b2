#pragma once

#include <string>

#include "front/glsl/parse/words.h"

// What the tables of keywords share.
namespace shale::glsl {

struct WordRow {
  std::string_view name;
  Word word;
};

template <class Value = u32>
constexpr WordRow row(std::string_view name, Keyword keyword, Value value = {},
                      const Availability* availability = nullptr) {
  return {name, {keyword, raw(value), availability}};
}

constexpr Availability kImages =
    since(420, 310, ARB_shader_image_load_store, ARB_shader_storage_buffer_object);
constexpr Availability kPrecisions = since(130, 100);

// words.cpp. The "i" of `ivec2` and `isampler2D`.
std::string_view vector_prefix(Scalar scalar);

// words_qualifiers.cpp
const WordRow* find_qualifier_word(std::string_view text);

// words_images.cpp. Samplers, textures, images and atomic counters; Keyword::None for other names.
Word classify_opaque_type(std::string_view text, ir::Types& types, bool is_opengl);
std::string image_name(const ir::Types& types, ir::Type image, bool combined);

}  // namespace shale::glsl
