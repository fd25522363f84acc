// The gaps between one worker's clock reads, and the figures that come from them. It reads no clock
// itself. docs/metrics.md has the definitions, which ports in other languages follow.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "workloads/support/sparse_array.h"

namespace tare {

// The whole of a longer gap counts as time that the mutator lost. Any other gap counts as work.
inline constexpr std::uint64_t kLongestWorkNs = 20'000;

// A histogram of time by length of gap. Lengths that share their leading six bits share a bucket.
class GapHistogram {
 public:
  struct Point {
    std::uint64_t gap_ns;  // The longest in a bucket.
    double time_ratio;     // The share of all time that lies in that bucket or in longer gaps.
  };

  void add(std::uint64_t gap_ns) noexcept;
  void merge(const GapHistogram& other) noexcept;

  std::uint64_t count() const noexcept { return count_; }
  std::uint64_t total_ns() const noexcept;
  // The shortest gap length such that gaps up to it hold `per_mille` thousandths of the time. The
  // result may be up to 1/32 too long, but is exact for 1000.
  std::uint64_t percentile_ns(std::uint64_t per_mille) const noexcept;
  std::vector<Point> tail() const;  // Shortest first.

 private:
  struct Bucket {
    std::uint64_t total_ns = 0;
    std::uint64_t longest_ns = 0;
  };

  std::array<Bucket, std::size_t{60} * 32> buckets_{};
  std::uint64_t count_ = 0;
};

class GapLog {
 public:
  static constexpr std::size_t kMostLostGaps = std::size_t{1} << 22;

  // Reserves address space for `capacity` lost gaps. Only what is used becomes resident.
  explicit GapLog(std::size_t capacity = kMostLostGaps) : lost_(capacity, kTouchedGaps) {}

  // Ends the open gap, if there is one, and opens the next. Times are above 0 and never fall.
  // `machine_ns` of the gap was the machine's doing, and is kept apart.
  void read(std::uint64_t now_ns, std::uint64_t machine_ns = 0) noexcept;
  // The length of the open gap, or 0.
  std::uint64_t open_gap_ns(std::uint64_t now_ns) const noexcept {
    return open_ ? now_ns - last_ns_ : 0;
  }
  // Drops the open gap.
  void rest() noexcept { open_ = false; }

  const GapHistogram& histogram() const noexcept { return histogram_; }
  std::uint64_t machine_total_ns() const noexcept { return machine_total_ns_; }
  std::uint64_t machine_longest_ns() const noexcept { return machine_longest_ns_; }
  bool overflowed() const noexcept { return overflowed_; }
  // Minimum mutator utilisation: the smallest share of any window, between the first read and the
  // last, that was not lost. Empty if no window fits, or if the log overflowed.
  std::optional<double> least_utilisation(std::uint64_t window_ns) const noexcept;

 private:
  static constexpr std::size_t kTouchedGaps = 16'384;

  struct Lost {
    std::uint64_t start_ns;
    std::uint64_t end_ns;
  };

  bool open_ = false;
  bool overflowed_ = false;
  std::uint64_t first_ns_ = 0;
  std::uint64_t last_ns_ = 0;
  std::uint64_t machine_total_ns_ = 0;
  std::uint64_t machine_longest_ns_ = 0;
  std::size_t lost_count_ = 0;
  SparseArray<Lost> lost_;
  GapHistogram histogram_;
};

}  // namespace tare
