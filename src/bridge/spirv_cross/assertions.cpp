// SPIRV-Cross is packaged with its assertions on, and runs in the user's process. It is linked
// statically, so its calls of __assert_fail come to the definition below.
//
// That definition cannot throw. The C library declares it noexcept, so SPIRV-Cross was compiled
// with no unwind entries for those calls, and an exception would end in std::terminate. This leaves
// longjmp, which leaks the temporaries of the abandoned frames.
#include "bridge/spirv_cross/assertions.h"

#include <csetjmp>
#include <cstdio>
#include <cstdlib>

#include "base/text.h"
#include "bridge/spirv_cross/cross.h"

namespace shale::cross {
namespace {

thread_local std::jmp_buf* recovery_point = nullptr;
thread_local const char* failed_condition = nullptr;

struct RecoveryScope {
  explicit RecoveryScope(std::jmp_buf& point) { recovery_point = &point; }
  ~RecoveryScope() { recovery_point = nullptr; }
  RecoveryScope(const RecoveryScope&) = delete;
  RecoveryScope& operator=(const RecoveryScope&) = delete;
};

}  // namespace

void contain_assertions(const std::function<void()>& work) {
  std::jmp_buf point;
  const RecoveryScope scope(point);
  if (setjmp(point) != 0)
    throw Refusal{formatted("SPIRV-Cross fails its assertion '{}'", failed_condition),
                  DiagnosticId::Unsupported};
  work();
}

}  // namespace shale::cross

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): it replaces the C library's function
extern "C" void __assert_fail(const char* condition, const char* file, unsigned line,
                              const char* /*function*/) noexcept {
  if (shale::cross::recovery_point != nullptr) {
    shale::cross::failed_condition = condition;
    std::longjmp(*shale::cross::recovery_point, 1);
  }
  std::fprintf(stderr, "%s:%u: the assertion '%s' failed\n", file, line, condition);
  std::abort();
}
