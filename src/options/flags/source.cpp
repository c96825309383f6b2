// The flags that say how to read a source: macros, includes, language, stage and entry point.
#include <algorithm>

#include "options/flags/sections.h"

namespace shale::options {
namespace {

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

// glslang puts the text of -P in front of the shader. shale accepts only the directives that it can
// turn into -D or -U, or that change nothing.
void read_preamble(Parser& p) {
  // shale always allows #include, and file names in #line.
  constexpr std::string_view kImpliedExtensions[] = {"GL_GOOGLE_include_directive",
                                                     "GL_GOOGLE_cpp_style_line_directive",
                                                     "GL_ARB_shading_language_include"};
  const std::string_view line = without_leading_blanks(p.value.substr(0, p.value.find('\n'))),
                         directive = line.substr(0, line.find_first_of(" \t")),
                         rest = without_leading_blanks(line.substr(directive.size())),
                         name = rest.substr(0, rest.find_first_of(" \t(:"));
  const size_t body = rest.substr(name.size()).starts_with('(') ? rest.find(')') + 1 : name.size();
  if (directive == "#define" && is_identifier(name)) {
    define_macro(p.request, p.flag, formatted("{}={}", rest.substr(0, body), rest.substr(body)));
  } else if (directive == "#undef" && is_identifier(name)) {
    undefine_macro(p.request, p.flag, name);
  } else if (directive != "#extension" || std::ranges::count(kImpliedExtensions, name) == 0) {
    throw UsageError{formatted(
        "-P is supported for #define, #undef and the extensions for #include, not for '{}'", line)};
  }
}

void define(Parser& p) { define_macro(p.request, p.flag, p.value); }
void undefine(Parser& p) { undefine_macro(p.request, p.flag, p.value); }

void name_stage(Parser& p) {
  p.pending.stage = stage_named(p.value);
  if (p.pending.stage) return;
  std::string names;
  for (const StageInfo& stage : kStages) (names += names.empty() ? "" : ", ") += stage.extension;
  throw UsageError{formatted("'{}' is not a stage; the stages are {}", p.value, names)};
}

void force_glsl_version(Parser& p) { p.glsl.forced_version = parse_glsl_version(p.flag, p.value); }

// -E is "preprocess" to glslc and "entry point" to DXC. It has DXC's meaning if some input is HLSL,
// and a name is joined to it or follows it.
void name_hlsl_entry(Parser& p) {
  if (!p.mentions_hlsl() || (p.word == "-E" && !is_identifier(p.value)))
    throw UsageError{p.word == "-E"
                         ? formatted("-E is not for 'shale {}', except to name the entry "
                                     "point of HLSL; 'shale compile -E' preprocesses",
                                     info(p.invocation.command).name)
                         : formatted("unknown flag '{}'", p.word)};
  p.hlsl.entry = p.value;
  p.pending.entry.clear();
}

void preprocess_or_name_entry(Parser& p) {
  if (is_identifier(p.peek()) && p.mentions_hlsl()) {
    p.value = p.take();
    return name_hlsl_entry(p);
  }
  p.request.output.product = driver::Product::PreprocessedText;
  p.invocation.output_per_input = true;
}

constexpr Flag kSourceRows[] = {
    {"-D", joined("NAME[=VALUE]"), kOwnAndDxc, "define a macro", define},
    {"-D", attached("NAME[=VALUE]"), kGlslang, "define a macro", define},
    {"--define-macro --d", separate("NAME[=VALUE]"), kGlslang, "the same", define},
    {"-U", joined("NAME"), kOwnAndGlslc | kGlslang, "undefine a macro", undefine},
    {"--undef-macro --u", separate("NAME"), kGlslang, "the same", undefine},
    {"-I", joined("FOLDER"), kOwnAndDxc | kGlslang, "look for included files here",
     [](Parser& p) { p.request.input.preprocessor.include_directories.emplace_back(p.value); },
     Setting::IncludeFolder},
    {"-P", joined("LINE"), kGlslang,
     "a #define, an #undef, or an #extension for #include, to read before the shader",
     read_preamble},
    {"--preamble-text --p", separate("LINE"), kGlslang, "the same", read_preamble},

    {"-fshader-stage", equals("STAGE"), kOwnAndGlslc,
     "the stage of the files that follow, and of earlier ones whose names give none: vert, tesc, "
     "tese, geom, frag, comp, task, mesh, rgen, rint, rahit, rchit, rmiss or rcall",
     name_stage, Setting::Stage},
    {"-S", separate("STAGE"), kGlslang, "the stage of every file, such as vert or frag", name_stage,
     Setting::Stage},
    {"-x", joined("glsl|hlsl"), kOwnAndGlslc,
     "the language of the files that follow, whatever their names",
     [](Parser& p) {
       p.pending.language = choose<driver::Language>(
           p.flag, p.value, {{"glsl", driver::Language::Glsl}, {"hlsl", driver::Language::Hlsl}});
     }},
    {"-D", kNoValue, kGlslang, "read every file as HLSL",
     [](Parser& p) { p.pending.language = driver::Language::Hlsl; }},
    {"--stdin", kNoValue, kGlslang, "read standard input; this needs -S",
     [](Parser& p) { p.glslang.reads_stdin = true; }},

    {"-fentry-point", equals("NAME"), kOwn,
     "the entry point of HLSL, or the name that GLSL's main gets in the module",
     [](Parser& p) { p.hlsl.entry = p.glsl.entry_point = p.value; }, Setting::EntryPoint},
    {"-fentry-point", equals("NAME"), kGlslc,
     "the entry point of HLSL, or the name that GLSL's main gets in the module. It is for the "
     "files that follow, and for earlier ones that have none",
     [](Parser& p) { p.pending.entry = p.value; }, Setting::EntryPoint},
    {"-e --entry-point", separate("NAME"), kGlslang,
     "the entry point of HLSL, or the name that GLSL's main gets in the module",
     [](Parser& p) { p.pending.entry = p.value; }, Setting::EntryPoint},
    {"--source-entrypoint --sep", separate("NAME"), kGlslang,
     "the entry point in HLSL source, if -e gives it another name in the module",
     [](Parser& p) { p.glslang.source_entry = p.value; }},
    {"-E", joined("NAME"), kDxc, "the entry point; main by default",
     [](Parser& p) { p.hlsl.entry = p.value; }, Setting::EntryPoint},
    {"-E", joined("NAME"), kOwn & ~kCompile, "the entry point of HLSL", name_hlsl_entry},
    {"-E", attached("NAME"), kCompile | kGlslc, "the entry point of HLSL", name_hlsl_entry},
    {"-E", kNoValue, kCompile | kGlslc,
     "print the preprocessed source. With HLSL, a name after it is the entry point, as in DXC",
     preprocess_or_name_entry},

    {"-std", equals("VERSION"), kOwnAndGlslc,
     "a version of GLSL, such as 450 or 310es, in place of #version", force_glsl_version,
     Setting::GlslVersion},
    {"--glsl-version", separate("VERSION"), kGlslang,
     "a version of GLSL, such as 450 or 310es, in place of #version", force_glsl_version,
     Setting::GlslVersion},
    {"-d", kNoValue, kGlslang, "read a shader without #version as GLSL 110, not as ES 100",
     [](Parser& p) { p.glsl.default_version = glsl::Version{110}; }},
    {"--rules", equals("vulkan|opengl|both"), kOwnAndGlslc,
     "which API's GLSL this is. 'both' is Vulkan's, with loose uniforms and atomic counters",
     [](Parser& p) {
       using glsl::Rules;
       p.request.input.guesses_rules = false;
       p.glsl.rules = choose<Rules>(
           p.flag, p.value,
           {{"vulkan", Rules::Vulkan}, {"opengl", Rules::OpenGl}, {"both", Rules::Both}});
     }},
    {"-R", kNoValue, kGlslang, "allow loose uniforms and atomic counters with -V",
     [](Parser& p) { p.glslang.relaxes_vulkan_rules = true; }},
    {"--strict", kNoValue, kOwnAndGlslc, "refuse GLSL that only lenient OpenGL drivers accept",
     [](Parser& p) { p.glsl.tolerates_nonportable = false; }},
    {"-r --relaxed-errors", kNoValue, kGlslang,
     "accept GLSL that lenient OpenGL drivers accept, with a warning",
     [](Parser& p) { p.glsl.tolerates_nonportable = true; }},
};

}  // namespace

constinit const FlagSection kSourceFlags{"Source", kSourceRows};

}  // namespace shale::options
