#include "front/glsl/parse/parser.h"

#include <charconv>

#include "base/limits.h"

namespace shale::glsl {
namespace {

// `#extension all : warn` must not change a shader that uses none, as turning these on would.
bool must_be_named(Extension extension) {
  constexpr Availability kIntrusive =
      with(ARB_bindless_texture, EXT_long_vector, EXT_opacity_micromap_ray_query_mode,
           EXT_shader_tile_image, EXT_structured_descriptor_heap, EXT_uniform_buffer_unsized_array,
           KHR_compute_shader_derivatives);
  const std::string_view name = extension_name(extension);
  return kIntrusive.extensions.has(extension) || name.starts_with("GL_NV") ||
         name.starts_with("GL_AMD") || name.starts_with("GL_QCOM");
}

}  // namespace

Parser::Parser(Context& context, const pp::Output& source)
    : context_(context),
      tokens_(source.tokens.data()),
      token_(tokens_),
      directive_(source.directives.data()),
      directives_end_(directive_ + source.directives.size()) {}

void Parser::check_depth() {
  if (depth_ >= limits::kSyntaxDepth)
    context_.diagnostics.fatal(token_->loc, "this is nested more than {} deep",
                               limits::kSyntaxDepth);
  allow_depth(depth_);
}

Keyword Parser::settle_keyword(Name name) {
  NameInfo& info = context_.scopes[name];
  Word& known = info.word;
  if (known.keyword == Keyword::Unclassified)
    known = classify(context_.text(name), context_.types, context_.language);
  const bool holds = known.availability == nullptr ||
                     context_.language.has_in_some_stage(*known.availability) ||
                     (known.keyword == Keyword::Varying && context_.forgives());
  info.settled_in = extension_changes_;
  return info.keyword = holds               ? known.keyword
                        : known.is_reserved ? Keyword::Reserved
                                            : Keyword::None;
}

Parser::Scope::~Scope() {
  std::vector<DefaultPrecision>& precisions = context_.default_precisions;
  while (!precisions.empty() && precisions.back().scope == context_.scopes.depth())
    precisions.pop_back();
  context_.scopes.close();
}

void Parser::parse_shader() {
  for (run_directives(); !at(TokenKind::End); run_directives()) {
    const Token* start = token_;
    try {
      if (accept(TokenKind::Semicolon)) {
        context_.require_in_opengl(since(0, kNever), start->loc, "a ';' that ends nothing");
        continue;
      }
      const size_t known_names = context_.scopes.declared().size();
      parse_declaration(context_.global_initializers);
      if (context_.options.target == Target::SameGlsl) record_declaration(start, known_names);
    } catch (const SyntaxError&) {
      recover(start);
      accept(TokenKind::RightBrace);
    }
  }
}

void Parser::record_declaration(const Token* start, size_t known_names) {
  if (std::exchange(has_read_function_, false)) return;
  const std::span<const Token> tokens(start, token_);
  const std::span<const Name> names = context_.scopes.declared().subspan(known_names);
  const bool has_storage = std::ranges::any_of(tokens, [&](const Token& token) {
    const Word each = word(token);
    return each.keyword == Keyword::Varying ||
           (each.keyword == Keyword::Storage && each.value != raw(Storage::Shared));
  });
  context_.global_declarations.push_back(
      {tokens, {names.begin(), names.end()}, has_storage || names.empty()});
}

Word Parser::take_keyword() {
  const Word taken = word(*token_);
  if (taken.availability != nullptr)
    context_.require_or_forgive(*taken.availability, token_->loc, context_.text(token_->name),
                                taken.keyword == Keyword::Varying ? "write 'in' or 'out'" : "");
  advance();
  return taken;
}

// A missing `;` or `)` is shown where it belongs, which may be a line above the next token.
void Parser::missing(TokenKind kind) {
  const bool closes = kind == TokenKind::Semicolon || kind == TokenKind::RightParen ||
                      kind == TokenKind::RightBracket;
  if (!closes || token_ == tokens_ || at(TokenKind::Stray) ||
      SourceManager::in_macro(token_[-1].loc))
    expected(formatted("'{}'", pp::punctuator(kind)));
  const Token& previous = token_[-1];
  context_.fail(previous.loc + size32(spelling(previous, context_.names)),
                "expected '{}' after '{}'", pp::punctuator(kind),
                spelling(previous, context_.names));
  // What follows a missing `;` is most likely a statement of its own.
  if (kind == TokenKind::Semicolon && at(TokenKind::Identifier)) resumes_here_ = token_;
  throw SyntaxError{};
}

void Parser::expected(std::string_view what) {
  const std::string_view found = spelling(*token_, context_.names);
  if (at(TokenKind::End))
    context_.diagnostics.fatal(token_->loc, "expected {}, but the file ends", what);
  if (at(TokenKind::Stray) && found.starts_with('"')) {
    context_.fail(token_->loc, "this string is never closed");
  } else if (at(TokenKind::Stray)) {
    const auto byte = static_cast<u8>(found[0]);
    context_.fail(token_->loc, "{} is not part of GLSL outside a comment",
                  byte < ' ' || byte > '~' ? formatted("this character (byte {:#04x})", byte)
                                           : formatted("'{}'", found));
  } else if (keyword() == Keyword::Reserved) {
    const Availability* feature = context_.scopes[token_->name].word.availability;
    context_.fail(token_->loc, "'{}' {}", found,
                  feature != nullptr      ? context_.language.explain(*feature)
                  : found == "subroutine" ? "is not supported"
                                          : "is a reserved word");
  } else {
    context_.fail(token_->loc, "expected {}, not '{}'", what, found);
  }
  throw SyntaxError{};
}

// Moves past the statement that went wrong, and stops before a `}` that is not its own.
void Parser::recover(const Token* statement_start) {
  int braces = 0, parentheses = 0;
  const Token* failed_at = std::exchange(token_, statement_start);
  for (; !at(TokenKind::End); advance()) {
    if (token_ == resumes_here_ && braces == 0 && parentheses == 0 && token_ != statement_start)
      return;
    parentheses += (at(TokenKind::LeftParen) ? 1 : 0) - (at(TokenKind::RightParen) ? 1 : 0);
    if (at(TokenKind::LeftBrace)) ++braces;
    if (at(TokenKind::RightBrace) && --braces < 0) return;
    const bool in_for_header = parentheses > 0 && word(*statement_start).keyword == Keyword::For;
    if (token_ >= failed_at && braces == 0 &&
        (at(TokenKind::RightBrace) || (at(TokenKind::Semicolon) && !in_for_header))) {
      advance();
      return;
    }
  }
}

void Parser::run_pending_directives() {
  for (; directive_ != directives_end_ && tokens_ + directive_->position <= token_; ++directive_) {
    const std::string_view name = context_.text(directive_->line[0].name);
    if (name == "extension") run_extension(directive_->line);
    if (name == "pragma") run_pragma(directive_->line);
  }
}

void Parser::run_extension(std::span<const Token> line) {
  const std::string_view behaviour =
      line.size() == 4 && line[2].is(TokenKind::Colon) ? spelling(line[3], context_.names) : "";
  const bool enables = behaviour == "require" || behaviour == "enable";
  if (!enables && behaviour != "warn" && behaviour != "disable")
    return void(context_.fail(line[0].loc,
                              "expected '#extension NAME : require', or enable, warn or disable"));
  const std::string_view name = spelling(line[1], context_.names);
  const Language& language = context_.language;
  if (language.is_opengl() && language.version.es && directive_->position != 0) {
    constexpr std::string_view kFault = "in ES, #extension must come before the code";
    // WebGL 1 takes it anywhere.
    context_.options.forgives&& language.version.number == 100
        ? context_.diagnostics.portability(line[0].loc, kFault, "move it up")
        : context_.diagnostics.error(line[0].loc, "{}", kFault);
  }
  ++extension_changes_;
  const std::optional<Extension> extension = find_extension(name);
  if (extension && (!language.is_opengl() || is_for(*extension, name, language.version))) {
    context_.set_extension(*extension, behaviour != "disable");
  } else if (name == "all") {
    if (enables) context_.fail(line[3].loc, "'all' can only be given 'warn' or 'disable'");
    for (u8 i = 0; i < kExtensionCount && !enables; ++i)
      context_.set_extension(Extension{i}, behaviour == "warn" && !must_be_named(Extension{i}));
  } else if (behaviour == "require") {
    context_.diagnostics.fatal(line[1].loc, "extension not supported: {}", name);
  } else {
    context_.diagnostics.warning(line[1].loc, "extension not supported: {}", name);
    // If the shader uses it, all that follows the first error would be noise.
    if (enables) context_.diagnostics.stop_after_errors(1);
  }
}

void Parser::run_pragma(std::span<const Token> line) {
  std::string text;
  for (const Token& token : line.subspan(1)) text += spelling(token, context_.names);
  if (text == "use_vulkan_memory_model") context_.module.vulkan_memory_model = true;
  if (text == "use_storage_buffer") context_.module.storage_buffer_class = true;
  if (text == "promote_uint32_indices") context_.promotes_indices = true;
  if (text == "shader_64bit_indexing" &&
      std::ranges::count(context_.stage.modes, spv::ExecutionMode::Shader64BitIndexingEXT,
                         &ir::ExecutionMode::kind) == 0)
    context_.stage.modes.push_back({spv::ExecutionMode::Shader64BitIndexingEXT, {}});
  if (text == "STDGLinvariant(all)") context_.stage.all_invariant = true;
  const Language& language = context_.language;
  if (text == "STDGLinvariant(all)" && language.is_opengl() && language.in(stages::kFrag) &&
      language.version.is_at_least(kNever, 300))
    context_.fail(line[0].loc, "in ES a fragment shader cannot make its outputs invariant");
  if (text == "optionNV(unrollall)") usual_loop_hint_ = raw(spv::LoopControl::Unroll);
  if (text == "optionNV(unrollnone)") usual_loop_hint_ = raw(spv::LoopControl::DontUnroll);
  if (text == "nounroll") next_unroll_count_ = 1;
  if (line.size() > 1 && spelling(line[1], context_.names) == "unroll") {
    u32 count = 0;
    std::from_chars(text.data() + std::min(text.find_first_of("0123456789"), text.size()),
                    text.data() + text.size(), count);
    next_unroll_count_ = std::min(count, limits::kUnrollBudget);
  }
}

}  // namespace shale::glsl
