#include "conformance/precheck.h"

#include <cstdio>

#include "base/text.h"
#include "conformance/suite.h"
#include "support/precheck_trial.h"

namespace shale::test {

int run_precheck(u32 mutants, std::span<const std::string> paths) {
  PrecheckTrial trial;
  u32 plain = 0;
  for (const std::string& path : paths)
    plain += trial.add(spirv::words_from_bytes(read_or_throw(path)), mutants) ? 1 : 0;
  for (const auto& [message, count] : trial.wrongly_passed)
    std::puts(formatted("wrongly passed {} times: {}", count, message).c_str());
  std::puts(
      formatted(
          "{} of {} modules are plainly valid; of their changed copies, {} pass and {} do not",
          plain, paths.size(), trial.passed, trial.doubted)
          .c_str());
  if (trial.passed == 0)
    say("FAILED: the precheck passed no changed copy, so nothing was compared");
  return trial.wrongly_passed.empty() && trial.passed != 0 ? 0 : 1;
}

}  // namespace shale::test
