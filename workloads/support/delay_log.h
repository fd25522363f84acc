// What held one worker up, and when, and from that what its slowest waits were waiting for. It
// reads no clock itself. docs/latency.md explains the causes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tare/metrics.h"
#include "workloads/support/sparse_array.h"

namespace tare {

enum class Cause : std::uint8_t {
  kPause,
  kAssist,
  kSweep,
  kAllocationStall,
  kPageFault,
  kScheduler,
  kMachine,
  kUnknown
};
inline constexpr std::size_t kCauses = static_cast<std::size_t>(Cause::kUnknown) + 1;

// Nanoseconds for each cause.
struct CauseTimes {
  double& operator[](Cause cause) noexcept { return ns[static_cast<std::size_t>(cause)]; }
  void add(const CauseTimes& other, double weight = 1) noexcept;
  double total() const noexcept;

  std::array<double, kCauses> ns{};
};

class DelayLog {
 public:
  // A stretch of a worker's time. Whatever part of it `times` doesn't cover was work.
  struct Stretch {
    std::uint64_t start_ns = 0;
    std::uint64_t end_ns = 0;
    bool is_stall = false;  // It is one long gap, and not several short ones.
    CauseTimes times;
  };

  explicit DelayLog(std::size_t capacity = std::size_t{1} << 22) : stretches_(capacity, 4096) {}

  // Stretches come in order, and don't overlap. Short ones that lie close together are merged.
  void add(const Stretch& stretch) noexcept;

  bool overflowed() const noexcept { return overflowed_; }
  std::span<const Stretch> stretches() const noexcept { return stretches_.first(count_); }

 private:
  SparseArray<Stretch> stretches_;
  std::size_t count_ = 0;
  bool overflowed_ = false;
};

struct LateRequest {
  // When the unbroken run of waiting requests began that this one belongs to.
  std::uint64_t backlog_ns = 0;
  std::uint64_t due_ns = 0;
  std::uint64_t answered_ns = 0;
};

// Both give the series `latency_causes`, which has no rows if there was nothing to explain.
Series causes_of_requests(std::span<const DelayLog> workers, std::span<const LateRequest> requests);
// Explains the longest stalls, as many as it takes to make up `total_ns`. If they come to less,
// the rest is "work".
Series causes_of_stalls(std::span<const DelayLog> workers, std::uint64_t total_ns);

}  // namespace tare
