// How many workers each task wakes, and how many of them find nothing. herd.bt is its twin.
//
// A waking is the wake-ups that one thread makes after it queues or takes a task, and before it
// does either again or tries to sleep. A woken worker has found work if it next takes a task, and
// nothing if it next tries to sleep. The scheduler fires the waker's probe before the worker can
// run, so the two are seen in that order.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "runtime/base/cpu.h"
#include "tare/probe_sink.h"

namespace tare {

class HerdSink {
 public:
  static constexpr std::string_view kSummary =
      "workers woken for each task, and in vain: see `tare probe herd`";
  static constexpr std::size_t kMostWorkers = 1024;

  explicit HerdSink(const Settings& settings);

  void on_probe(const ProbeHit& hit) noexcept;

  void report(std::vector<Metric>& metrics) const;
  // wakings, by the number of workers woken.
  void report(std::vector<Series>& series) const;

 private:
  using Count = std::atomic<std::uint64_t>;

  struct alignas(kCacheLineBytes) Worker {
    Count queued{0};
    Count found_work{0};
    Count found_nothing{0};
    std::atomic<bool> woken{false};
  };

  Worker& worker_of(const ProbeHit& hit) noexcept {
    return workers_[hit.arguments[0] % kMostWorkers];
  }
  std::uint64_t sum_of(Count Worker::* count) const noexcept;

  const std::uint64_t serial_;  // Tells this sink from earlier ones that a thread remembers.
  std::array<Worker, kMostWorkers> workers_;
  // Element N counts the wakings of more than N workers.
  std::array<Count, kMostWorkers + 1> wakings_beyond_{};
};

}  // namespace tare
