// Declarations shared by words.cpp, words_qualifiers.cpp and words_images.cpp.
#pragma once

#include <string>
#include <string_view>

#include "front/glsl/parse/words.h"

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

// The prefix of a scalar type's vectors and samplers, such as the "i" of `ivec2` and `isampler2D`.
std::string_view vector_prefix(Scalar scalar);

// Gives null if `text` is not a qualifier. In words_qualifiers.cpp.
const WordRow* find_qualifier_word(std::string_view text);

// Classifies the names of samplers, textures, images and atomic counters, and gives Keyword::None
// for any other name. In words_images.cpp.
Word classify_opaque_type(std::string_view text, ir::Types& types, bool is_opengl);
std::string image_name(const ir::Types& types, ir::Type image, bool combined);

}  // namespace shale::glsl
