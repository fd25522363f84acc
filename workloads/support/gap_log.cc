#include "workloads/support/gap_log.h"

#include <algorithm>
#include <bit>

namespace tare {

void GapHistogram::add(std::uint64_t gap_ns) noexcept {
  const auto shift = static_cast<std::size_t>(std::bit_width(gap_ns >> 6));
  Bucket& bucket = buckets_[32 * shift + (gap_ns >> shift)];
  bucket.total_ns += gap_ns;
  bucket.longest_ns = std::max(bucket.longest_ns, gap_ns);
  ++count_;
}

void GapHistogram::merge(const GapHistogram& other) noexcept {
  for (std::size_t index = 0; index < buckets_.size(); ++index) {
    Bucket& bucket = buckets_[index];
    bucket.total_ns += other.buckets_[index].total_ns;
    bucket.longest_ns = std::max(bucket.longest_ns, other.buckets_[index].longest_ns);
  }
  count_ += other.count_;
}

std::uint64_t GapHistogram::total_ns() const noexcept {
  std::uint64_t total = 0;
  for (const Bucket& bucket : buckets_) total += bucket.total_ns;
  return total;
}

std::uint64_t GapHistogram::percentile_ns(std::uint64_t per_mille) const noexcept {
  const std::uint64_t wanted = total_ns() * per_mille;
  std::uint64_t passed_ns = 0;
  for (const Bucket& bucket : buckets_) {
    passed_ns += bucket.total_ns;
    if (passed_ns * 1000 >= wanted) return bucket.longest_ns;
  }
  return 0;
}

std::vector<GapHistogram::Point> GapHistogram::tail() const {
  std::vector<Point> points;
  const std::uint64_t total = total_ns();
  std::uint64_t left_ns = total;
  for (const Bucket& bucket : buckets_) {
    if (bucket.total_ns == 0) continue;
    points.push_back(
        {bucket.longest_ns, static_cast<double>(left_ns) / static_cast<double>(total)});
    left_ns -= bucket.total_ns;
  }
  return points;
}

void GapLog::read(std::uint64_t now_ns, std::uint64_t machine_ns) noexcept {
  if (open_) {
    const std::uint64_t gap_ns = now_ns - last_ns_ - machine_ns;
    histogram_.add(gap_ns);
    machine_total_ns_ += machine_ns;
    machine_longest_ns_ = std::max(machine_longest_ns_, machine_ns);
    if (gap_ns > kLongestWorkNs) {
      overflowed_ = lost_count_ == lost_.size();
      if (!overflowed_) lost_[lost_count_++] = {last_ns_, last_ns_ + gap_ns};
    }
  } else if (first_ns_ == 0) {
    first_ns_ = now_ns;
  }
  open_ = true;
  last_ns_ = now_ns;
}

// Only windows that start where a lost gap starts need trying. A window that starts in work loses
// no less when moved later, and one that starts inside a lost gap loses no less when moved earlier.
// A window that overhangs the last read loses no more than the last window that fits.
std::optional<double> GapLog::least_utilisation(std::uint64_t window_ns) const noexcept {
  if (overflowed_ || last_ns_ - first_ns_ < window_ns) return std::nullopt;
  std::uint64_t worst_ns = 0;
  std::uint64_t whole_ns = 0;  // In the gaps [first, next), which lie wholly in the window.
  std::size_t next = 0;
  for (std::size_t first = 0; first < lost_count_; ++first) {
    const std::uint64_t end_ns = lost_[first].start_ns + window_ns;
    if (lost_[first].end_ns >= end_ns) return 0.0;
    for (; next < lost_count_ && lost_[next].end_ns <= end_ns; ++next) {
      whole_ns += lost_[next].end_ns - lost_[next].start_ns;
    }
    const bool straddled = next < lost_count_ && lost_[next].start_ns < end_ns;
    worst_ns = std::max(worst_ns, whole_ns + (straddled ? end_ns - lost_[next].start_ns : 0));
    whole_ns -= lost_[first].end_ns - lost_[first].start_ns;
  }
  return static_cast<double>(window_ns - worst_ns) / static_cast<double>(window_ns);
}

}  // namespace tare
