#pragma once

#include <string_view>

#include "base/integers.h"

namespace shale {

// Something that a message may advise the user to change. Each command spells the flag differently,
// so the compiler names the setting and src/options supplies the spelling.
enum class Setting : u8 {
  TargetEnvironment,
  Extensions,
  IdBound,
  Stage,
  Profile,
  EntryPoint,
  IncludeFolder,
  GlslVersion,
  HlslVersion,
  Native16BitTypes,
  AutomaticBindings,
  AutomaticLocations,
  BindRegister,
  BindGlobals,
  BindResourceHeap,
  BindSamplerHeap,
  BindCounterHeap,
  ShiftB,  // the binding shifts of HLSL's b, s, t and u registers
  ShiftS,
  ShiftT,
  ShiftU,
  Specialize,
  UnrollBudget,
  // The executor's settings.
  SetValue,
  Buffer,
  Texture,
  Groups,
  Runs,
  MaxSteps,
  AllowUndefinedMath,
};
constexpr u32 kSettingCount = raw(Setting::AllowUndefinedMath) + 1;

// Gives the flag for a setting, such as "--target-env".
using SettingSpeller = std::string_view (*)(Setting);

// The speller for a caller that has no flags.
constexpr std::string_view unnamed_setting(Setting /*setting*/) { return "the matching setting"; }

}  // namespace shale
