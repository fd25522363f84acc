#pragma once

#include <atomic>
#include <cstdint>

#include "collectors/heap/marker.h"

namespace tare {
class ConcurrentCollector;
}

namespace tare::gc {

// The threads that mark and sweep beside the mutators: one for every four CPUs. Each works flat out
// if the mutators leave it a CPU. Otherwise it stays out of their way, and they do the work in
// short assists, since to share a CPU is to stall a mutator for a time slice. It steps in only if
// the cycle stops moving. With `preempts` set, the threads take a quarter of the CPUs however busy
// those are: where that is no whole number, each rests between slices of work.
class Background {
 public:
  Background(ConcurrentCollector& collector, unsigned cpus, bool preempts) noexcept;

  unsigned thread_count() const noexcept { return thread_count_; }
  // What each of the collector's marking threads runs.
  void run() noexcept;
  // Makes the threads work until cycle number `cycle` has ended.
  void join_cycle(std::uint64_t cycle) noexcept;

  // Both are as of the last look, which is recent during a cycle.
  unsigned busy_cpus() const noexcept { return busy_cpus_.load(std::memory_order_relaxed); }
  bool has_spare_cpus() const noexcept { return busy_cpus() < cpus_; }

 private:
  void count_busy_cpus() noexcept;
  bool work_a_slice(Marker& marker) noexcept;
  // Called when there is no work to take.
  void await_work(Marker& marker, std::uint64_t cycle) noexcept;
  // Rests for a while, and returns whether the cycle moved on meanwhile.
  bool others_make_progress() noexcept;

  ConcurrentCollector& collector_;
  const unsigned cpus_;
  const unsigned thread_count_;
  const double rest_per_work_;
  const bool preempts_;
  std::atomic<unsigned> threads_started_{0};
  std::atomic<unsigned> busy_cpus_{cpus_};
  std::atomic<std::uint64_t> joined_cycle_{0};
};

}  // namespace tare::gc
