#include "os/deep_stack.h"

#include <pthread.h>

#include <future>
#include <utility>

namespace shale {
namespace {

constexpr size_t kDeepStackBytes = size_t{64} << 20;  // only what is touched takes memory

struct StackTooShallow {};

// It describes the thread's stack, and outlasts no call of `on_enough_stack`.
thread_local bool is_first_try = false;

}  // namespace

void on_deep_stack(const std::function<void()>& work) {
  std::packaged_task<void()> task(work);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kDeepStackBytes);
  pthread_t thread{};
  const int error = pthread_create(
      &thread, &attributes,
      [](void* given) -> void* {
        (*static_cast<decltype(task)*>(given))();
        return nullptr;
      },
      &task);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::bad_alloc();
  pthread_join(thread, nullptr);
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
