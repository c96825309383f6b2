#include "os/deep_stack.h"

#include <future>
#include <new>
#include <utility>

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#endif

namespace shale {
namespace {

constexpr size_t kDeepStackBytes = size_t{64} << 20;  // only the pages that are used take memory

struct StackTooShallow {};

// Whether this thread is inside the first try of `on_enough_stack`.
thread_local bool is_first_try = false;

using Task = std::packaged_task<void()>;

// Runs the task on a new thread and waits for it. std::thread cannot set the size of a stack.
bool run_on_large_stack(Task& task) {
#ifdef _WIN32
  const HANDLE thread = CreateThread(
      nullptr, kDeepStackBytes,
      [](void* given) -> DWORD {
        (*static_cast<Task*>(given))();
        return 0;
      },
      &task, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  if (thread == nullptr) return false;
  WaitForSingleObject(thread, INFINITE);
  CloseHandle(thread);
#else
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kDeepStackBytes);
  pthread_t thread{};
  const int error = pthread_create(
      &thread, &attributes,
      [](void* given) -> void* {
        (*static_cast<Task*>(given))();
        return nullptr;
      },
      &task);
  pthread_attr_destroy(&attributes);
  if (error != 0) return false;
  pthread_join(thread, nullptr);
#endif
  return true;
}

}  // namespace

void on_deep_stack(const std::function<void()>& work) {
  Task task(work);
  if (!run_on_large_stack(task)) throw std::bad_alloc();
  task.get_future().get();
}

void on_enough_stack(const std::function<void()>& work, const std::function<void()>& undo) {
  struct FirstTry {
    ~FirstTry() { is_first_try = before; }
    bool before = std::exchange(is_first_try, true);
  };
  try {
    const FirstTry first_try;
    return work();
  } catch (const StackTooShallow&) {
    undo();
  }
  on_deep_stack(work);
}

void require_deep_stack() {
  if (is_first_try) throw StackTooShallow{};
}

}  // namespace shale
