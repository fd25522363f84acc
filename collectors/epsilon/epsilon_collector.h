// Bump allocation, and nothing is ever freed. Threads take pieces of one reservation, which the
// kernel zeroes, so a program pays only for page faults and cold caches.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "collectors/heap/reservation.h"
#include "tare/collector.h"

namespace tare {

class EpsilonCollector {
 public:
  static constexpr std::string_view kSummary = "allocates by bumping a pointer, and never frees";
  static constexpr CollectorPromises kPromises{.reclaims = false, .heap_limit = true};

  static std::vector<Parameter> parameters();

  class Mutator {
   public:
    // The first Mutator warms the heap, so making a collector only to check its settings is cheap.
    Mutator(EpsilonCollector& collector, MutatorThread& thread);

    template <const Layout& kLayout>
    [[gnu::always_inline]] void* allocate(std::size_t bytes) {
      bytes = (bytes + kWordBytes - 1) & ~(kWordBytes - 1);
      if (bytes > static_cast<std::size_t>(end_ - next_)) [[unlikely]] {
        return allocate_from_new_piece(bytes);
      }
      std::byte* object = next_;
      next_ += bytes;
      return object;
    }
    void collect() noexcept { thread_.safepoint(); }

   private:
    void* allocate_from_new_piece(std::size_t bytes);

    std::byte* next_ = nullptr;
    std::byte* end_ = nullptr;
    EpsilonCollector& collector_;
    MutatorThread& thread_;
  };

  // Says how much more memory the process may touch.
  using MemoryGauge = std::optional<std::uint64_t> (*)();

  EpsilonCollector(World& world, const CollectorConfig& config);
  EpsilonCollector(const CollectorConfig& config, MemoryGauge gauge);

  HeapUsage usage() const;
  void start_timing() { timed_from_bytes_ = usage().used_bytes; }
  void stop_timing() { timed_bytes_ = usage().used_bytes - timed_from_bytes_; }
  void report(std::vector<Metric>& metrics) const;

 private:
  // Takes from `least_bytes` to `most_bytes` of the reservation. Throws OutOfMemory.
  std::span<std::byte> take(std::size_t least_bytes, std::size_t most_bytes);
  // Whether the heap may grow to `bytes`. Needs the mutex.
  bool approve(std::uint64_t bytes);
  void warm();

  const MemoryGauge gauge_;
  const std::uint64_t limit_bytes_;
  const std::uint64_t capacity_bytes_;
  const std::uint64_t wanted_warm_bytes_;
  gc::Reservation memory_;
  std::once_flag warming_;
  std::uint64_t timed_from_bytes_ = 0;
  std::uint64_t timed_bytes_ = 0;

  mutable std::mutex mutex_;  // Guards the rest.
  std::uint64_t used_bytes_ = 0;
  std::uint64_t warm_bytes_ = 0;
  std::uint64_t approved_bytes_ = 0;  // How far the heap may grow before the gauge is read again.
};

static_assert(Collector<EpsilonCollector>);

}  // namespace tare
