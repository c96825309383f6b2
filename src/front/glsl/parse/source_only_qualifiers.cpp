#include "front/glsl/parse/source_only_qualifiers.h"

#include <string_view>

namespace shale::glsl {

std::map<std::string, u32> count_source_only_qualifiers(const pp::Output& source,
                                                        const Interner& names) {
  std::map<std::string, u32> counts;
  const pp::Tokens& tokens = source.tokens;
  for (u32 at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].is(pp::TokenKind::Identifier)) continue;
    const std::string_view word = names.text(tokens[at].name);
    const bool stands_alone = word.starts_with("blend_support_") || word == "samplerExternalOES" ||
                              word == "__samplerExternal2DY2YEXT";
    if (!stands_alone && word != "lowp" && word != "num_views") continue;
    std::string phrase(word);
    // The phrase includes the type after `lowp`, and the `= N` after `num_views`.
    const u32 last = at + (stands_alone ? 0 : word == "lowp" ? 1 : 2);
    for (u32 next = at + 1; next <= last && next < tokens.size(); ++next)
      (phrase += ' ') += spelling(tokens[next], names);
    ++counts[phrase];
  }
  return counts;
}

}  // namespace shale::glsl
