#include "harness/counters/thread_watch.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <new>

namespace tare::counters {
namespace {

// A library may start a thread before main, so none of this needs a constructor.
class LiveThread;
constinit std::mutex watch_mutex;  // Guards the next two.
constinit LiveThread* newest_thread = nullptr;
constinit ThreadWatcher* current_watcher = nullptr;
constinit std::atomic<pid_t> watched_process{0};

// A forked child is not watched: the mutex may be held by a thread that the child doesn't have.
bool is_watched_process() noexcept {
  pid_t known = 0;
  return watched_process.compare_exchange_strong(known, getpid()) || known == getpid();
}

// Lies at the bottom of its thread's stack, so pthread_exit and cancellation destroy it too.
class LiveThread {
 public:
  LiveThread() {
    const std::lock_guard lock(watch_mutex);
    older_ = newest_thread;
    newest_thread = this;
    if (current_watcher != nullptr) current_watcher->thread_begins(id_, role_);
  }
  LiveThread(const LiveThread&) = delete;
  LiveThread& operator=(const LiveThread&) = delete;

  ~LiveThread() {
    if (!is_watched_process()) return;
    // The watcher's reads are cancellation points, and nothing may unwind through a destructor.
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
    const std::lock_guard lock(watch_mutex);
    if (current_watcher != nullptr) current_watcher->thread_ends(id_);
    LiveThread** link = &newest_thread;
    while (*link != this) link = &(*link)->older_;
    *link = older_;
  }

  static void introduce_all(ThreadWatcher& watcher) {
    for (const LiveThread* thread = newest_thread; thread != nullptr; thread = thread->older_) {
      watcher.thread_begins(thread->id_, thread->role_);
    }
  }

 private:
  pid_t id_ = gettid();
  const std::atomic<ThreadRole>& role_ = this_thread_role;
  LiveThread* older_ = nullptr;
};

struct ThreadStart {
  void* (*routine)(void*);
  void* argument;
  ThreadRole role;
};

void* run_watched(void* given) {
  const ThreadStart start = *static_cast<ThreadStart*>(given);
  delete static_cast<ThreadStart*>(given);
  this_thread_role.store(start.role, std::memory_order_relaxed);
  const LiveThread live;
  return start.routine(start.argument);
}

decltype(&pthread_create) next_pthread_create() {
  // A sanitizer's runtime wraps it too, and if it is linked statically RTLD_NEXT would skip it.
  void* next = dlsym(RTLD_DEFAULT, "__interceptor_pthread_create");
  if (next == nullptr) next = dlsym(RTLD_NEXT, "pthread_create");
  return reinterpret_cast<decltype(&pthread_create)>(next);
}

}  // namespace

void watch_threads(ThreadWatcher* watcher) {
  if (!is_watched_process()) return;
  const std::lock_guard lock(watch_mutex);
  current_watcher = watcher;
  if (watcher != nullptr) LiveThread::introduce_all(*watcher);
}

}  // namespace tare::counters

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*routine)(void*), void* argument) noexcept {
  using tare::ThreadRole;
  namespace counters = tare::counters;
  static const auto kCreate = counters::next_pthread_create();
  if (!counters::is_watched_process()) return kCreate(thread, attributes, routine, argument);
  const bool of_tracer =
      tare::this_thread_role.load(std::memory_order_relaxed) == ThreadRole::kTracer;
  auto* start = new (std::nothrow) counters::ThreadStart{
      routine, argument, of_tracer ? ThreadRole::kTracer : ThreadRole::kCollector};
  if (start == nullptr) return EAGAIN;
  const int error = kCreate(thread, attributes, counters::run_watched, start);
  if (error != 0) delete start;
  return error;
}
