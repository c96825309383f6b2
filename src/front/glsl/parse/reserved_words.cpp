// The reserved words: those that a version gives no meaning, but does not allow as names.
#include <string_view>

#include "base/name_table.h"
#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/builtins/texture_names.h"
#include "front/glsl/parse/words.h"

namespace shale::glsl {
namespace {

struct ReservedRow {
  std::string_view name;
  u16 desktop = 0;        // the first desktop version that reserves the word
  u16 es = 0;             // the first ES version that reserves it
  bool in_vulkan = true;  // it is also reserved under Vulkan's rules
};

constexpr ReservedRow kReservedRows[] = {
    {"asm"},
    {"class"},
    {"union"},
    {"enum"},
    {"typedef"},
    {"template"},
    {"this"},
    {"goto"},
    {"inline"},
    {"noinline"},
    {"public"},
    {"static"},
    {"extern"},
    {"external"},
    {"interface"},
    {"long"},
    {"short"},
    {"half"},
    {"fixed"},
    {"unsigned"},
    {"input"},
    {"output"},
    {"hvec2"},
    {"hvec3"},
    {"hvec4"},
    {"fvec2"},
    {"fvec3"},
    {"fvec4"},
    {"sizeof"},
    {"cast"},
    {"namespace"},
    {"using"},
    {"sampler3DRect"},
    {"common", 130, 300},
    {"partition", 130, 300},
    {"active", 130, 300},
    {"filter", 130, 300},
    {"superp", 130, 100},
    {"resource", 420, 300},
    {"subroutine", 400, 300},
    {"atomic_uint", 420, 300},
    {"switch", 0, 0, false},
    {"default", 0, 0, false},
    {"volatile", 0, 0, false},
    {"double", 0, 0, false},
    {"dvec2", 0, 0, false},
    {"dvec3", 0, 0, false},
    {"dvec4", 0, 0, false},
    {"sampler1D", 0, 0, false},
    {"sampler3D", 0, 0, false},
    {"sampler1DShadow", 0, 0, false},
    {"sampler2DShadow", 0, 0, false},
    {"sampler2DRect", 0, 0, false},
    {"sampler2DRectShadow", 0, 0, false},
    {"lowp", 120, 0, false},
    {"mediump", 120, 0, false},
    {"highp", 120, 0, false},
    {"precision", 120, 0, false},
    {"flat", kNever, 0, false},
    {"coherent", kNever, 300, false},
    {"restrict", kNever, 300, false},
    {"readonly", kNever, 300, false},
    {"writeonly", kNever, 300, false},
    {"noperspective", kNever, 300, false},
    {"patch", kNever, 300, false},
    {"sample", kNever, 300, false},
    {"attribute"},
    {"varying"},
};
constexpr NameTable kReservedTable(kReservedRows);

}  // namespace

bool is_reserved(std::string_view text, const Word& word, const ir::Types& types,
                 const Language& language) {
  const Version version = language.version;
  const ReservedRow* row = kReservedTable.find(text);
  if (!language.is_opengl())
    return row != nullptr && row->in_vulkan && (word.keyword != Keyword::Varying || !version.es);
  if (row != nullptr) return version.is_at_least(row->desktop, row->es);
  if (text == "packed") return !version.is_at_least(140, 300);
  if (word.keyword != Keyword::Type || word.availability->variants == variant::kVulkan)
    return false;
  const ir::Type type = types[ir::TypeId{word.value}];
  const ir::Type image = type.is(ir::TypeKind::SampledImage) ? types[type.element] : type;
  if (!image.is(ir::TypeKind::Image) || image.image().external || image.image().pixel_local ||
      bit_width(types[image.element].scalar) == 64 ||
      (image.image().dim == spv::Dim::Cube && image.image().arrayed))
    return false;
  return version.is_at_least(image.image().storage && !image.image().multisampled ? 130 : kNever,
                             300);
}

bool is_free_name(std::string_view text, ir::Types& types) {
  const Language newest({460}, Stage::Vertex, Rules::Both, true);
  return !text.starts_with("gl_") && !text.starts_with("image") && !text.starts_with("atomic") &&
         !texture::find_row(newest, text) && kReservedTable.find(text) == nullptr &&
         find_built_in_function(text) == nullptr &&
         classify(text, types, newest).keyword == Keyword::None;
}

}  // namespace shale::glsl
