#include "conformance/screen.h"

#include <cstdio>

#include "base/text.h"
#include "source/files.h"
#include "support/screen_trial.h"

namespace shale::test {

int run_screen(u32 mutants, std::span<const std::string> paths) {
  ScreenTrial trial;
  u32 plain = 0;
  for (const std::string& path : paths)
    plain += trial.add(spirv::words_from_bytes(read_file(path).bytes), mutants) ? 1 : 0;
  for (const auto& [message, count] : trial.wrongly_passed)
    std::puts(formatted("wrongly passed {} times: {}", count, message).c_str());
  std::puts(
      formatted(
          "{} of {} modules are plainly valid; of their changed copies, {} pass and {} do not",
          plain, paths.size(), trial.passed, trial.doubted)
          .c_str());
  return trial.wrongly_passed.empty() ? 0 : 1;
}

}  // namespace shale::test
