#include "front/glsl/interface/source_declarations.h"

#include <algorithm>
#include <string>
#include <string_view>

namespace shale::glsl {
namespace {

using pp::Token;
using enum pp::TokenKind;

std::string as_written(std::span<const Token> tokens, const Interner& names) {
  std::string text;
  for (const Token& token : tokens)
    text +=
        formatted("{}{}", token.after_space && !text.empty() ? " " : "", spelling(token, names));
  return text;
}

// Prints a declaration with regular spacing, and with one member on each line.
std::string pretty_printed(std::span<const Token> tokens, const Interner& names) {
  std::string text;
  u32 depth = 0;
  pp::TokenKind last = Semicolon;
  for (const Token& token : tokens) {
    if (token.is(RightBrace)) --depth;
    const bool omits_space = token.is(Semicolon) || token.is(Comma) || token.is(RightParen) ||
                             token.is(LeftBracket) || token.is(RightBracket) || token.is(Dot) ||
                             last == Dot || last == LeftParen || last == LeftBracket ||
                             (token.is(LeftParen) && (last == Identifier || last == RightBracket));
    if (!text.empty() && (last == Semicolon || last == LeftBrace)) {
      text += '\n' + std::string(size_t{depth} * 4, ' ');
    } else if (!text.empty() && !omits_space) {
      text += ' ';
    }
    text += spelling(token, names);
    if (token.is(LeftBrace)) ++depth;
    last = token.kind;
  }
  return text + '\n';
}

}  // namespace

SourceDeclarations collect_source_declarations(const pp::Output& source, const Interner& names,
                                               std::span<const GlobalDeclaration> declarations,
                                               bool has_pixel_local_planes) {
  SourceDeclarations kept;
  // The IR accesses a pixel local plane as an image, so the output calls imageLoad and imageStore.
  // ES 300 has no real images, so macros can map those calls back.
  if (has_pixel_local_planes)
    kept.directives = {
        "#define imageLoad(plane, texel) pixelLocalLoadANGLE(plane)",
        "#define imageStore(plane, texel, value) pixelLocalStoreANGLE(plane, value)"};
  kept.mentions_highp = std::ranges::any_of(source.tokens, [&](const Token& token) {
    return token.is(Identifier) && names.text(token.name) == "highp";
  });
  for (const pp::Directive& directive : source.directives) {
    const std::string line = as_written(directive.line, names);
    // These directives have already been applied: includes are resolved, the stage is known, and
    // loops are unrolled or have a hint.
    const bool is_applied =
        line.starts_with("pragma unroll") || line.starts_with("pragma nounroll") ||
        line.starts_with("pragma shader_stage") || line.starts_with("extension GL_GOOGLE_") ||
        line.starts_with("extension GL_ARB_shading_language_include");
    if (!is_applied && !line.starts_with("version")) kept.directives.push_back('#' + line);
  }
  // A declaration can refer only to earlier ones, so one pass from last to first finds all that are
  // needed.
  std::vector<bool> is_named(names.size());
  for (auto each = declarations.rbegin(); each != declarations.rend(); ++each) {
    // `invariant gl_Position;` is part of the interface, although it has no storage qualifier.
    const std::string_view first = spelling(each->tokens[0], names);
    if (!each->is_interface && first != "invariant" && first != "layout" &&
        !(first == "precise" && each->tokens.size() == 3) &&
        std::ranges::none_of(each->names, [&](Name name) { return is_named[raw(name)]; }))
      continue;
    for (const Token& token : each->tokens) {
      if (token.is(Identifier)) is_named[raw(token.name)] = true;
    }
    kept.declarations.insert(0, pretty_printed(each->tokens, names));
    for (const Name name : each->names) kept.declared_names.emplace_back(names.text(name));
  }
  return kept;
}

}  // namespace shale::glsl
