#pragma once

#include <atomic>
#include <cstdint>

#include "collectors/heap/marker.h"

namespace tare {
class ConcurrentCollector;
}

namespace tare::gc {

// The threads that mark and sweep beside the mutators. While the mutators leave them CPUs, they
// work flat out. Otherwise they use a quarter of the CPUs: where that is no whole number, each
// rests between slices of work. They never interrupt a mutator, and so may get less than that. With
// `preempts` set, they take their quarter, however busy the CPUs are.
class Background {
 public:
  Background(ConcurrentCollector& collector, unsigned cpus, bool preempts) noexcept;

  unsigned thread_count() const noexcept { return thread_count_; }
  // What each of the collector's marking threads runs.
  void run() noexcept;
  // Makes the threads work until cycle number `cycle` has ended.
  void join_cycle(std::uint64_t cycle) noexcept;

 private:
  // False if there was nothing to do.
  bool work_a_slice(Marker& marker) noexcept;

  bool has_idle_cpus() const noexcept;

  ConcurrentCollector& collector_;
  const unsigned cpus_;
  const unsigned thread_count_;
  const double rest_per_work_;
  const bool preempts_;
  std::atomic<std::uint64_t> joined_cycle_{0};
};

}  // namespace tare::gc
