#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "collectors/heap/marker.h"

namespace tare {
class ConcurrentCollector;
}

namespace tare::gc {

// The threads that mark and sweep beside the mutators. Together they use a quarter of the CPUs:
// where that is no whole number, each rests between slices of work.
class Background {
 public:
  Background(ConcurrentCollector& collector, unsigned cpus);
  ~Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  // Has them work until cycle number `cycle` has ended.
  void join_cycle(std::uint64_t cycle) noexcept;

 private:
  void run() noexcept;
  // False if there was nothing to do.
  bool work_a_slice(Marker& marker) noexcept;
  void rest(std::uint64_t duration_ns) noexcept;
  void stop() noexcept;

  ConcurrentCollector& collector_;
  double rest_per_work_;
  std::atomic<std::uint64_t> joined_cycle_{0};
  std::atomic<std::uint32_t> calls_{0};
  std::atomic<std::uint32_t> stopping_{0};
  std::vector<std::thread> threads_;
};

}  // namespace tare::gc
