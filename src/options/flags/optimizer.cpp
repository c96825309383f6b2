// The flags for the optimizer, and those that check its input and output.
#include <algorithm>

#include "driver/pipelines.h"
#include "options/flags/sections.h"
#include "options/words.h"

namespace shale::options {
namespace {

void run_optimizer(Parser& p) { p.request.optimization.enabled = true; }

void set_level(Parser& p, bool optimizes, bool for_size) {
  p.request.optimization.enabled = optimizes;
  p.request.optimization.passes.for_size = for_size;
  p.spirv_opt.runs_recipe = p.spirv_opt.runs_recipe || optimizes;
}

void optimize_with_names(Parser& p, bool for_size) {
  set_level(p, true, for_size);
  p.request.debug.keeps_names = true;
}

void remove_dead_code(Parser& p) {
  p.request.optimization.enabled = p.spirv_opt.removes_dead_code = true;
}

// Whether shale does the work of this spirv-opt pass, either in its optimizer or in every compile.
bool covers_pass(std::string_view pass) {
  const std::optional<FlagMatch> match = find_flag(kSpirvOpt, pass);
  if (!match) return false;
  const auto is_match = [&](const Flag& flag) { return &flag == match->flag; };
  return match->flag->action == run_optimizer || match->flag->action == remove_dead_code ||
         std::ranges::any_of(kIgnoredFlags.flags, is_match);
}

void read_dxc_passes(Parser& p) {
  p.request.optimization.enabled = true;
  for (const std::string_view pass : split(p.value, ',')) {
    if (pass == "-Os") {
      p.request.optimization.passes.for_size = true;
    } else if (pass == "--strip-debug") {
      p.request.output.stripping.names = true;
    } else if (!pass.empty() && pass != "-O" && !covers_pass(pass)) {
      throw UsageError{formatted("the pass {} in -Oconfig is not supported", pass)};
    }
  }
}

void freeze_constant(Parser& p) {
  const size_t at = p.value.find('=');
  if (at == 0 || at == std::string_view::npos)
    throw UsageError{formatted("--specialize takes NAME=VALUE or ID=VALUE, not '{}'", p.value)};
  p.request.input.specializations.frozen.push_back(
      {std::string(p.value.substr(0, at)), std::string(p.value.substr(at + 1))});
}

void set_constant_defaults(Parser& p) {
  driver::SpecializeOptions& specializations = p.request.input.specializations;
  for (const std::string& pair : split_words(p.value, Quoting::None)) {
    const size_t colon = pair.find(':');
    if (colon == std::string::npos || !whole_number<u32>(std::string_view(pair).substr(0, colon)))
      throw UsageError{formatted("{} takes pairs such as \"0:4 1:true\", not '{}'", p.flag, pair)};
    // spirv-opt runs its passes in order, so after --freeze-spec-const no default is left to set.
    if (!specializations.freezes_all)
      specializations.defaults.push_back({pair.substr(0, colon), pair.substr(colon + 1)});
  }
}

constexpr Commands kOptimizers = kOwnAndDxc | kSpirvOpt;

constexpr Flag kOptimizerRows[] = {
    {"-O", kNoValue, kOptimizers, "optimize", [](Parser& p) { set_level(p, true, false); }},
    {"-Os", kNoValue, kOptimizers, "optimize for size",
     [](Parser& p) { set_level(p, true, true); }},
    {"-O0", kNoValue, kOptimizers, "do not optimize",
     [](Parser& p) { set_level(p, false, false); }},
    {"-O1 -O2 -O3", kNoValue, kOwnAndDxc, "optimize; the three are alike",
     [](Parser& p) { set_level(p, true, false); }},
    {"-Od", kNoValue, kOwnAndDxc, "do not optimize", [](Parser& p) { set_level(p, false, false); }},
    {"-O", kNoValue, kGlslang, "optimize, and keep names",
     [](Parser& p) { optimize_with_names(p, false); }},
    {"-Os", kNoValue, kGlslang, "optimize for size, and keep names",
     [](Parser& p) { optimize_with_names(p, true); }},
    {"-Od", kNoValue, kGlslang, "do not optimize, whatever other flags say",
     [](Parser& p) { p.glslang.never_optimizes = true; }},
    {"-Oconfig", equals("PASS,..."), kDxc,
     "run the whole optimizer, if 'shale spirv-opt' takes each of these passes", read_dxc_passes},
    {"-Oconfig", equals("FILE"), kSpirvOpt, "read more flags from a file", apply_pass_file},
    {"--legalize-hlsl", kNoValue, kSpirvOpt,
     "optimize a module that holds resources in variables, and fail if the result is not valid",
     [](Parser& p) {
       p.request.optimization.enabled = p.request.input.legalizes_hlsl = true;
       p.invocation.validates = p.spirv_opt.runs_recipe = true;
     }},
    // shale's passes run in one fixed order, so it cannot run one alone.
    {"--ccp --cfg-cleanup --code-sink --combine-access-chains --convert-local-access-chains "
     "--copy-propagate-arrays --eliminate-dead-branches --eliminate-dead-inserts "
     "--eliminate-insert-extract --eliminate-local-multi-store --eliminate-local-single-block "
     "--eliminate-local-single-store --fix-storage-class --if-conversion "
     "--inline-entry-points-exhaustive --inline-entry-points-opaque --local-redundancy-elimination "
     "--loop-invariant-code-motion --loop-unroll --merge-blocks --merge-return --private-to-local "
     "--reduce-load-size --redundancy-elimination --scalar-replacement --simplify-instructions "
     "--ssa-rewrite --strength-reduction --vector-dce",
     if_given(""), kSpirvOpt,
     "each runs the whole optimizer, and keeps all bindings, inputs and specialization constants. "
     "A value after = is ignored",
     run_optimizer},
    {"--eliminate-dead-code-aggressive", if_given(""), kSpirvOpt,
     "the same, but drop those that nothing refers to", remove_dead_code},

    {"-ffast-math", kNoValue, kOptimizers,
     "let the optimizer change the results of floats that are not precise",
     [](Parser& p) { p.request.optimization.passes.fast_math = true; }},
    {"-fno-fast-math", kNoValue, kOptimizers, "undo -ffast-math",
     [](Parser& p) { p.request.optimization.passes.fast_math = false; }},
    {"--unroll-budget", separate("N"), kOptimizers,
     "the number of instructions that a nest of unmarked loops may unroll to",
     [](Parser& p) {
       p.request.optimization.passes.unroll_budget = parse_number<u32>(p.flag, p.value);
     },
     Setting::UnrollBudget},
    {"--remarks", if_given("text|json"), kOptimizers, "tell what the optimizer did and missed",
     [](Parser& p) {
       p.request.optimization.passes.remarks = true;
       if (!p.value.empty()) p.invocation.json_diagnostics = chooses_json(p);
     }},
    {"--link", kNoValue, kOwnAndGlslc & ~kAnalyze,
     "check the inputs as the stages of one pipeline, and drop outputs that no stage reads",
     [](Parser& p) { p.invocation.links = true; }},
    {"-l", kNoValue, kGlslang, "check the inputs as one program",
     [](Parser& p) { p.glslang.links = true; }},

    {"--specialize", separate("NAME=VALUE"), kOptimizers,
     "freeze a specialization constant, by its name or id", freeze_constant, Setting::Specialize},
    {"--set-spec-const-default-value", separate("\"ID:VALUE ...\""), kSpirvOpt,
     "change the defaults of specialization constants", set_constant_defaults},
    {"--freeze-spec-const", kNoValue, kSpirvOpt, "freeze all specialization constants",
     [](Parser& p) { p.request.input.specializations.freezes_all = true; }},

    {"--strip-unused", kNoValue, kOptimizers, "drop what a SPIR-V input declares and does not use",
     [](Parser& p) {
       driver::Stripping& stripping = p.request.output.stripping;
       stripping.unused_bindings = stripping.unused_inputs = stripping.unused_constants = true;
     }},
    {"--remove-unused-interface-variables", kNoValue, kSpirvOpt, "drop unused inputs",
     [](Parser& p) { p.request.output.stripping.unused_inputs = true; }},
    {"--preserve-bindings", kNoValue, kSpirvOpt, "keep unused resources",
     [](Parser& p) { p.spirv_opt.keeps_bindings = true; }},
    {"--preserve-interface", kNoValue, kSpirvOpt, "keep all that the entry point lists",
     [](Parser& p) { p.spirv_opt.keeps_interface = true; }},
    {"--preserve-spec-constants", kNoValue, kSpirvOpt, "keep unused specialization constants",
     [](Parser& p) { p.spirv_opt.keeps_constants = true; }},
};

void validate_output(Parser& p) { p.invocation.validates = true; }
void skip_validation(Parser& p) { p.request.validation.is_skipped = true; }

void print_ir_after(Parser& p) {
  if (p.value != "all" && p.value != "lower" &&
      std::ranges::count(driver::pass_names(), p.value) == 0) {
    std::string names = "all, lower";
    for (const std::string_view name : driver::pass_names()) (names += ", ") += name;
    refuse_value(p.flag, p.value, names);
  }
  p.invocation.print_ir_after.emplace_back(p.value);
}

constexpr Flag kCheckingRows[] = {
    {"--validate", kNoValue, kCompile | kCheck | kGlslc | kDxc, "check the output with SPIRV-Tools",
     validate_output},
    {"--spirv-val", kNoValue, kGlslang, "check the output with SPIRV-Tools", validate_output},
    {"--validate-after-all", kNoValue, kSpirvOpt, "check the output with SPIRV-Tools",
     validate_output},
    {"--verify", kNoValue, kCompile | kCheck | kGlslc | kDxc | kSpirvOpt,
     "run the output against the unoptimized code, and fail if they differ",
     [](Parser& p) { p.invocation.verifies = true; }},
    {"--skip-validation", kNoValue, kOwnAndGlslc | kGlslang | kSpirvOpt,
     "trust SPIR-V input and inline SPIR-V. An invalid input can then crash shale",
     skip_validation},
    {"-Vd", kNoValue, kDxc, "trust inline SPIR-V", skip_validation},
    {"--skip-block-layout", kNoValue, kSpirvOpt, "do not check the layouts of the input's blocks",
     [](Parser& p) { p.request.validation.skips_layout_checks = true; }},
    {"--before-hlsl-legalization --relax-logical-pointer", kNoValue, kSpirvOpt,
     "accept an input that holds resources and pointers in variables",
     [](Parser& p) { p.request.input.legalizes_hlsl = true; }},
    {"--print-ir-after", equals("PASS"), kOwnAndGlslc,
     "print the IR after 'lower', after the pass of this name, or after 'all'", print_ir_after},
    {"--verify-ir", kNoValue, kOwnAndGlslc, "check the IR after every pass",
     [](Parser& p) { p.invocation.verify_ir = true; }},
};

}  // namespace

constinit const FlagSection kOptimizerFlags{"Optimizer", kOptimizerRows};
constinit const FlagSection kCheckingFlags{"Validation", kCheckingRows};

}  // namespace shale::options
