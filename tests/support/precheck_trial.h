#pragma once

#include <map>
#include <string>

#include "bridge/spirv_tools/precheck/precheck.h"
#include "bridge/spirv_tools/validator.h"
#include "support/module_mutator.h"

namespace shale::test {

// Checks the precheck against SPIRV-Tools, on randomly changed copies of modules.
struct PrecheckTrial {
  static bool passes(const std::vector<u32>& module) try {
    return precheck::is_plainly_valid(spirv::Binary(module), 6);
  } catch (const spirv::ReadError&) {
    return false;
  }

  // Tries `mutants` changed copies. Returns false if the precheck does not pass the module itself.
  bool add(const std::vector<u32>& module, u32 mutants) {
    if (!passes(module)) return false;
    ModuleMutator mutator(module, doubted + passed);
    for (u32 i = 0; i < mutants; ++i) {
      const std::vector<u32> mutant = mutator.next();
      const bool is_passed = mutant != module && passes(mutant);
      ++(is_passed ? passed : doubted);
      if (const auto fault = is_passed ? validator::validate(mutant, {}) : std::nullopt)
        ++wrongly_passed[fault->message];
    }
    return true;
  }

  u32 passed = 0, doubted = 0;
  std::map<std::string, u32> wrongly_passed;  // counts, by SPIRV-Tools' message
};

}  // namespace shale::test
