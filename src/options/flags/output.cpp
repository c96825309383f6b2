// The flags that say what to write, and where.
#include "options/flags/sections.h"

namespace shale::options {
namespace {

// -E overrides the other products, whichever flag comes first.
void ask_for(Parser& p, driver::Product product) {
  if (p.request.output.product != driver::Product::PreprocessedText)
    p.request.output.product = product;
}

void name_output(Parser& p) { p.invocation.output = p.value; }

void name_output_as_glslc(Parser& p) {
  p.invocation.output = p.value;
  p.invocation.output_precedes_inputs = p.invocation.inputs.empty() && p.word == "-o";
}

void name_header_variable(Parser& p) {
  if (!is_identifier(p.value))
    throw UsageError{formatted("{} takes the name of a C variable, not '{}'", p.flag, p.value)};
  p.invocation.header_variable = p.value;
}

void emit_source(Parser& p) {
  using driver::SourceKind;
  p.request.output.emission.kind = choose<SourceKind>(p.flag, p.value,
                                                      {{"glsl", SourceKind::Glsl},
                                                       {"essl", SourceKind::Essl},
                                                       {"msl", SourceKind::Msl},
                                                       {"hlsl", SourceKind::Hlsl}});
  p.pending.emits_source = true;
  ask_for(p, driver::Product::Source);
}

void only_preprocess(Parser& p) { p.request.output.product = driver::Product::PreprocessedText; }
void only_list_dependencies(Parser& p) { p.invocation.dependencies = Dependencies::Only; }

constexpr Flag kOutputRows[] = {
    {"-o", joined("FILE"), kWriters, "the output; - is standard output", name_output_as_glslc},
    {"-o", separate("FILE"), kGlslang | kSpirvOpt, "the output; - is standard output", name_output},
    {"-Fo", joined("FILE"), kDxc, "the module; - is standard output", name_output},
    {"-c", kNoValue, kOwnAndGlslc & ~kAnalyze,
     "where modules are written, write one for each input and name it after that input",
     [](Parser& p) { p.invocation.output_per_input = true; }},
    {"-S", kNoValue, kWriters & ~kReflect, "write SPIR-V assembly",
     [](Parser& p) {
       ask_for(p, driver::Product::Assembly);
       p.invocation.output_per_input = p.pending.disassembles = true;
     }},
    {"-Fc", joined("FILE"), kDxc, "write the module's assembly",
     [](Parser& p) { p.invocation.listing_path = p.value; }},
    {"-H --spirv-dis", kNoValue, kGlslang, "also print the module's assembly",
     [](Parser& p) {
       p.invocation.listing_path = "-";
       if (p.request.target.api == target::Api::Unnamed) p.request.target.api = target::Api::Vulkan;
     }},
    {"--emit", equals("glsl|essl|msl|hlsl"), kCompile | kGlslc, "write source in place of SPIR-V",
     emit_source},
    {"--emit-version", equals("VERSION"), kCompile | kGlslc,
     "the version of that source, such as 330, 300es, 2.1 for MSL or 5.0 for HLSL",
     [](Parser& p) { p.pending.emit_version = p.value; }},

    {"-E", kNoValue, kGlslang, "print the preprocessed source", only_preprocess},
    {"-P -Po", kNoValue, kDxc,
     "write the preprocessed source, by default to the input's name with .i", only_preprocess},
    {"-Fi", joined("FILE"), kDxc, "where -P writes",
     [](Parser& p) { p.dxc.preprocessed_path = p.value; }},

    {"-mfmt", equals("bin|num|c"), kWriters & ~kReflect,
     "write the module as bytes, as a list of numbers or as a C initializer",
     [](Parser& p) {
       p.invocation.format = choose<WordFormat>(p.flag, p.value,
                                                {{"bin", WordFormat::Binary},
                                                 {"num", WordFormat::Numbers},
                                                 {"c", WordFormat::CInitializer}});
     }},
    {"-x", kNoValue, kGlslang, "write the module as a list of hexadecimal numbers",
     [](Parser& p) { p.invocation.format = WordFormat::Hexadecimal; }},
    {"--variable-name --vn", separate("NAME"), kGlslang,
     "write the module as a C array of this name",
     [](Parser& p) {
       name_header_variable(p);
       p.invocation.format = WordFormat::Hexadecimal;
     }},
    {"-Fh", joined("FILE"), kDxc, "write the module as a C array",
     [](Parser& p) { p.invocation.header_path = p.value; }},
    {"-Vn", joined("NAME"), kDxc, "the name of that array; by default g_ and the entry point",
     name_header_variable},
    {"-Fd", joined("FILE"), kDxc,
     "write the module again, with source text and lines. A FILE that ends in / is a folder",
     [](Parser& p) { p.invocation.debug_path = p.value; }},

    {"-M -MM", kNoValue, kWriters, "write a make rule in place of the output",
     only_list_dependencies},
    {"-M", kNoValue, kDxc, "write a make rule in place of the module", only_list_dependencies},
    {"-MD", kNoValue, kWriters | kDxc, "write a make rule as well, to a file that ends in .d",
     [](Parser& p) { p.invocation.dependencies = Dependencies::Also; }},
    {"-MF", joined("FILE"), kWriters | kDxc, "where the make rule goes",
     [](Parser& p) { p.invocation.dependency_path = p.value; }},
    {"-MT", joined("TARGET"), kWriters,
     "the target of the make rule, which is written as it is given",
     [](Parser& p) { p.invocation.dependency_target = p.value; }},
    {"--depfile", separate("FILE"), kGlslang, "write a make rule as well",
     [](Parser& p) {
       p.invocation.dependency_path = p.value;
       p.invocation.dependencies = Dependencies::Also;
     }},
    {"-H -Vi", kNoValue, kDxc, "print the names of the included files",
     [](Parser& p) { p.invocation.lists_includes = true; }},
    {"--quiet -s", kNoValue, kGlslang, "do not print the names of the inputs",
     [](Parser& p) { p.glslang.is_quiet = true; }},
};

}  // namespace

constinit const FlagSection kOutputFlags{"Output", kOutputRows};

}  // namespace shale::options
