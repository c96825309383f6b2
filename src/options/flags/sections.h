// The sections of the table of flags, and the shorthands that their rows use.
#pragma once

#include <string_view>

#include "options/actions.h"
#include "options/parser.h"

namespace shale::options {

extern const FlagSection kRunningFlags, kAnalyzeFlags, kBuildFlags, kSourceFlags, kOutputFlags,
    kTargetFlags, kOptimizerFlags, kCheckingFlags, kBindingFlags, kHlslFlags, kHlslBindingFlags,
    kHlslInterfaceFlags, kMessageFlags, kHelpFlags, kIgnoredFlags, kRefusedFlags;

constexpr Commands kCompile = only(Command::Compile), kCheck = only(Command::Check),
                   kRun = only(Command::Run), kDiff = only(Command::Diff),
                   kAnalyze = only(Command::Analyze), kBuild = only(Command::Build),
                   kReflect = only(Command::Reflect), kGlslc = only(Command::Glslc),
                   kGlslang = only(Command::Glslang), kDxc = only(Command::Dxc),
                   kSpirvOpt = only(Command::SpirvOpt), kHelp = only(Command::Help);
// shale's own commands for shaders, which all take glslc's syntax.
constexpr Commands kOwn = kCompile | kCheck | kRun | kDiff | kAnalyze | kReflect;
constexpr Commands kOwnAndGlslc = kOwn | kGlslc;
// The commands with glslc's syntax that write what they compile.
constexpr Commands kWriters = kCompile | kReflect | kGlslc;
// The commands that take DXC's flags for HLSL.
constexpr Commands kOwnAndDxc = kOwnAndGlslc | kDxc;

constexpr FlagValue kNoValue{};
constexpr FlagValue equals(std::string_view shown) { return {ValueForm::Equals, shown}; }
constexpr FlagValue separate(std::string_view shown) { return {ValueForm::Separate, shown}; }
constexpr FlagValue joined(std::string_view shown) { return {ValueForm::Joined, shown}; }
constexpr FlagValue attached(std::string_view shown) { return {ValueForm::Attached, shown}; }
constexpr FlagValue if_given(std::string_view shown) { return {ValueForm::Optional, shown}; }
constexpr FlagValue followed_by(std::string_view shown) { return {ValueForm::Words, shown}; }

// Reads the value of a flag that takes `text` or `json`.
inline bool chooses_json(const Parser& parser) {
  return choose<bool>(parser.flag, parser.value, {{"text", false}, {"json", true}});
}

}  // namespace shale::options
