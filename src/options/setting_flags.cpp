#include "options/setting_flags.h"

namespace shale::cli {

std::string_view dxc_flag_for(Setting setting) {
  return setting == Setting::TargetEnvironment ? "-fspv-target-env" : flag_for(setting);
}

std::string_view flag_for(Setting setting) {
  switch (setting) {
    case Setting::TargetEnvironment: return "--target-env";
    case Setting::Extensions: return "-fspv-extension";
    case Setting::IdBound: return "-fspv-max-id";
    case Setting::Stage: return "-fshader-stage";
    case Setting::Profile: return "-T";
    case Setting::EntryPoint: return "-fentry-point";
    case Setting::IncludeFolder: return "-I";
    case Setting::GlslVersion: return "-std";
    case Setting::HlslVersion: return "-HV";
    case Setting::Native16BitTypes: return "-enable-16bit-types";
    case Setting::AutomaticBindings: return "-fauto-bind-uniforms";
    case Setting::AutomaticLocations: return "-fauto-map-locations";
    case Setting::BindRegister: return "-fvk-bind-register";
    case Setting::BindGlobals: return "-fvk-bind-globals";
    case Setting::BindResourceHeap: return "-fvk-bind-resource-heap";
    case Setting::BindSamplerHeap: return "-fvk-bind-sampler-heap";
    case Setting::BindCounterHeap: return "-fvk-bind-counter-heap";
    case Setting::Specialize: return "--specialize";
    case Setting::UnrollBudget: return "--unroll-budget";
    case Setting::SetValue: return "--set";
    case Setting::Buffer: return "--buffer";
    case Setting::Texture: return "--texture";
    case Setting::Groups: return "--groups";
    case Setting::Runs: return "--runs";
    case Setting::MaxSteps: return "--max-steps";
    case Setting::AllowUndefinedMath: return "--allow-undefined-math";
  }
  return {};
}

}  // namespace shale::cli
