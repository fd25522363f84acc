#include "collectors/heap/helper_threads.h"

#include <system_error>

#include "runtime/base/clock.h"

namespace tare::gc {

HelperThreads::Working::Working(HelperThreads& threads) noexcept : gate_(threads.gate_) {
  for (;;) {
    std::uint32_t gate = gate_.load(std::memory_order_relaxed);
    if ((gate & kHeld) != 0) {
      futex_wait(gate_, gate);
    } else if (gate_.compare_exchange_weak(gate, gate + kOneWorking, std::memory_order_acquire)) {
      return;
    }
  }
}

HelperThreads::Working::~Working() {
  // Releases this thread's work to hold().
  if (gate_.fetch_sub(kOneWorking, std::memory_order_release) == kOneWorking + kHeld) {
    futex_wake_all(gate_);
  }
}

void HelperThreads::start(unsigned count, std::function<void()> run) {
  count_ = count;
  run_ = std::move(run);
  threads_.reserve(count);
  if (const int error = start_missing(); error != 0) {
    throw std::system_error(error, std::generic_category(), "starting a collector's thread");
  }
}

int HelperThreads::start_missing() noexcept {
  const auto run = [](void* self) -> void* {
    static_cast<HelperThreads*>(self)->run_();
    return nullptr;
  };
  while (threads_.size() < count_) {
    pthread_t thread{};
    if (const int error = pthread_create(&thread, nullptr, run, this); error != 0) return error;
    threads_.push_back(thread);
  }
  return 0;
}

void HelperThreads::stop() noexcept {
  stopping_.store(1, std::memory_order_relaxed);
  futex_wake_all(stopping_);
  call();
  for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
  threads_.clear();
}

void HelperThreads::call() noexcept {
  note_callers_cpu();
  calls_.fetch_add(1, std::memory_order_release);
  futex_wake_all(calls_);
}

bool HelperThreads::rest(std::uint64_t duration_ns) const noexcept {
  if (duration_ns != 0) futex_wait(stopping_, 0, monotonic_ns() + duration_ns);
  return !stopping();
}

void HelperThreads::hold() noexcept {
  for (std::uint32_t gate = gate_.fetch_or(kHeld, std::memory_order_acquire) | kHeld; gate != kHeld;
       gate = gate_.load(std::memory_order_acquire)) {
    futex_wait(gate_, gate);
  }
}

void HelperThreads::release() noexcept {
  gate_.store(0, std::memory_order_release);
  futex_wake_all(gate_);
}

void HelperThreads::forget() noexcept {
  threads_.clear();
  gate_.store(0, std::memory_order_relaxed);
}

}  // namespace tare::gc
