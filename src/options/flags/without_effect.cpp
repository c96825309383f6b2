// The flags of glslc, glslang, DXC and spirv-opt that shale accepts and ignores, and the ones that
// it refuses by name.
#include "options/flags/sections.h"

namespace shale::options {
namespace {

void ignore_flag(Parser& /*parser*/) {}

// A flag belongs here only if ignoring it cannot change a SPIR-V module.
constexpr Flag kIgnoredRows[] = {
    {"-all-resources-bound -all_resources_bound -disable-exception-handling "
     "-disable-lifetime-markers -disable-payload-qualifiers -enable-lifetime-markers "
     "-enable-payload-qualifiers -export-shaders-only -fdisable-loc-tracking "
     "-flegacy-resource-reservation -fnew-inlining-behavior -force-zero-store-lifetimes -Gfa -Gfp "
     "-ignore-opt-semdefs -no-legacy-cbuf-layout -not_use_legacy_cbuf_load -pack-prefix-stable "
     "-pack_prefix_stable -preserve-intermediate-values -Qembed_debug -Qkeep_reflect_in_dxil "
     "-Qpdb_in_private -Qsource_in_debug_module -Qstrip_priv -Qstrip_reflect_from_dxil "
     "-Qstrip_rootsignature -res-may-alias -res_may_alias -Zs -Zsb -Zss",
     kNoValue, kDxc, "they concern DXIL and its container", ignore_flag},
    {"-binding-table-define -default-linkage -exports -force-rootsig-ver -force_rootsig_ver "
     "-ignore-semdef -memdep-block-scan-limit -opt-disable -opt-enable -override-semdef "
     "-precise-output -rootsig-define -select-validator -setprivate -setrootsignature "
     "-validator-version",
     separate("VALUE"), kDxc, "these do too, and each takes a value", ignore_flag},
    {"-opt-select", followed_by("NAME VALUE"), kDxc, "it concerns DXIL",
     [](Parser& p) {
       p.take();
       p.take();
     }},
    {"-Cc -Lx -Ni -No -nologo -v -verbose -W --all-warnings", kNoValue, kDxc,
     "they choose the look of DXC's listings and messages", ignore_flag},
    {"-ferror-limit", equals("N"), kDxc, "shale has a limit of its own", ignore_flag},
    {"-Ges -fspv-fix-func-call-arguments -fspv-reduce-load-size -fspv-use-emulated-heap", kNoValue,
     kDxc, "they ask for what shale does anyway", ignore_flag},
    {"-encoding", separate("utf8"), kDxc, "shale always reads and writes UTF-8, and refuses others",
     [](Parser& p) {
       if (lower_case(p.value) != "utf8")
         throw UsageError{
             formatted("-encoding {} is not supported; shale reads and writes UTF-8", p.value)};
     }},
    {"-Qunused-arguments", kNoValue, kDxc,
     "with this flag, every unknown flag is ignored too. Those under Refused stay errors",
     ignore_flag},

    {"-C -t --enhanced-msgs --error-column --absolute-path", kNoValue, kGlslang,
     "they choose how glslang reports or works", ignore_flag},
    {"--relax-set-binding-limits", kNoValue, kGlslang, "it allows what shale allows anyway",
     ignore_flag},
    {"--discard-is-terminate", kNoValue, kGlslang,
     "it is refused for GLSL with SPIR-V 1.6, the one case in which it would matter",
     [](Parser& p) { p.glslang.terminates_on_discard = true; }},

    {"--compact-ids --eliminate-dead-const --eliminate-dead-functions --eliminate-dead-variables "
     "--flatten-decorations --fold-spec-const-op-composite --remove-duplicates --unify-const "
     "--wrap-opkill",
     kNoValue, kSpirvOpt, "reading and writing a module does their work anyway", ignore_flag},
    {"--relax-block-layout --scalar-block-layout --uniform-buffer-standard-layout "
     "--workgroup-scalar-block-layout",
     kNoValue, kSpirvOpt, "they allow layouts that shale allows anyway", ignore_flag},
};

// A row's help is added to the message, as advice.
constexpr Flag kRefusedRows[] = {
    {"-flimit -flimit-file --show-limits", if_given(""), kOwnAndGlslc, "", nullptr},
    {"-gV -gVS", kNoValue, kGlslang, "-g gives names, source text and lines", nullptr},
    {"-ast-dump -ast-dump-implicit -dumpbin -external -external-fn -extractrootsignature -fcgl "
     "-Fre -Frs -Fsh -fspv-print-all -fspv-use-descriptor-heap -ftime-report -ftime-trace "
     "-ftime-trace-granularity -Gec -getprivate -ignore-line-directives -import-binding-table "
     "-link -metal -Odump -print-after -print-after-all -print-before -print-before-all "
     "-recompile -skip-serialization -verify -verifyrootsignature",
     if_given(""), kDxc, "", nullptr},
};

}  // namespace

constinit const FlagSection kIgnoredFlags{"Accepted and ignored", kIgnoredRows};
constinit const FlagSection kRefusedFlags{"Refused, as is any flag that is not listed",
                                          kRefusedRows};

}  // namespace shale::options
