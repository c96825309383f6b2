#include "front/glsl/language.h"

#include "base/name_table.h"
#include "base/text.h"

namespace shale::glsl {
namespace {

struct ExtensionRow {
  std::string_view name;
  Extension extension;
};

constexpr ExtensionRow kExtensions[] = {
#define EXTENSION(name) {"GL_" #name, name},
#define ALIAS(name, other) {"GL_" #name, other},
#define IMPLIES(name, other)
#include "front/glsl/extensions.def"
#undef EXTENSION
#undef ALIAS
#undef IMPLIES
};
constexpr NameTable kExtensionTable(kExtensions);

constexpr std::pair<Extension, Extension> kImplications[] = {
#define EXTENSION(name)
#define ALIAS(name, other)
#define IMPLIES(name, other) {name, other},
#include "front/glsl/extensions.def"
};

}  // namespace

std::optional<Extension> find_extension(std::string_view name) {
  const ExtensionRow* row = kExtensionTable.find(name);
  return row != nullptr ? std::optional(row->extension) : std::nullopt;
}

std::string_view extension_name(Extension extension) { return kExtensions[extension].name; }

void Language::set_extension(Extension extension, bool on) {
  extensions.set(extension, on);
  for (const auto& [cause, effect] : kImplications) {
    if (cause == extension) set_extension(effect, on);
  }
}

std::string Language::explain(const Availability& feature) const {
  if (!in(feature.stage_set))
    return formatted("cannot be used in {} shaders", info(stage).description);
  const u16 number = version.es ? feature.es : feature.desktop;
  std::string ways =
      number == kNever ? "" : formatted("#version {}{}", number, version.es ? " es" : "");
  for (u8 i = 0; i < kExtensionCount; ++i) {
    const std::string_view name = extension_name(Extension{i});
    if (!feature.extensions.has(Extension{i}) || name.starts_with(version.es ? "GL_ARB" : "GL_OES"))
      continue;
    ways += formatted("{}#extension {}", ways.empty() ? "" : " or ", name);
  }
  return ways.empty() ? formatted("cannot be used in {}", version.es ? "GLSL ES" : "desktop GLSL")
                      : "needs " + ways;
}

}  // namespace shale::glsl
