#include "workloads/support/delay_log.h"

#include <algorithm>
#include <numeric>
#include <string>

namespace tare {
namespace {

constexpr std::uint64_t kLongestMergedNs = 250'000;

constexpr std::array<const char*, kCauses> kCauseNames{
    "pause",      "assist",    "sweep",   "allocation_stall",
    "page_fault", "scheduler", "machine", "unknown"};

// Finds the delays between any two moments by bisection, however many stretches lie between.
class RunningTotals {
 public:
  explicit RunningTotals(const DelayLog& log) : stretches_(log.stretches()), before_(1) {
    for (const DelayLog::Stretch& stretch : stretches_) {
      before_.push_back(before_.back());
      before_.back().add(stretch.times);
    }
  }

  CauseTimes between(std::uint64_t start_ns, std::uint64_t end_ns) const {
    CauseTimes times = until(end_ns);
    times.add(until(start_ns), -1);
    return times;
  }

 private:
  // Takes a stretch's delays to be spread evenly over it.
  CauseTimes until(std::uint64_t time_ns) const {
    const auto next = std::ranges::upper_bound(stretches_, time_ns, {}, &DelayLog::Stretch::end_ns);
    CauseTimes times = before_[static_cast<std::size_t>(next - stretches_.begin())];
    if (next != stretches_.end() && next->start_ns < time_ns) {
      times.add(next->times, static_cast<double>(time_ns - next->start_ns) /
                                 static_cast<double>(next->end_ns - next->start_ns));
    }
    return times;
  }

  std::span<const DelayLog::Stretch> stretches_;
  std::vector<CauseTimes> before_;  // The sum of the stretches before each.
};

struct Explanation {
  CauseTimes direct;
  CauseTimes behind;    // Queueing behind the requests that each cause had held up.
  double work_ns = 0;   // In gaps too short to be stalls.
  double queue_ns = 0;  // Queueing that no delay accounts for, and being served.
};

Series series_of(const Explanation& explained) {
  Series series{.name = "latency_causes", .columns = {"cause", "time_ratio"}};
  const double total_ns =
      explained.direct.total() + explained.behind.total() + explained.queue_ns + explained.work_ns;
  const auto add = [&](std::string cause, double ns) {
    if (ns >= 1) series.rows.push_back({std::move(cause), ns / total_ns});
  };
  for (std::size_t cause = 0; cause + 1 < kCauses; ++cause) {
    add(kCauseNames[cause], explained.direct.ns[cause]);
    add(std::string("queue_behind_") + kCauseNames[cause], explained.behind.ns[cause]);
  }
  add("queue", explained.queue_ns);
  add("work", explained.work_ns);
  add(kCauseNames.back(), explained.direct.ns.back() + explained.behind.ns.back());
  return series;
}

}  // namespace

void CauseTimes::add(const CauseTimes& other, double weight) noexcept {
  for (std::size_t cause = 0; cause < kCauses; ++cause) ns[cause] += weight * other.ns[cause];
}

double CauseTimes::total() const noexcept { return std::accumulate(ns.begin(), ns.end(), 0.0); }

void DelayLog::add(const Stretch& stretch) noexcept {
  if (count_ != 0 && !stretch.is_stall) {
    Stretch& last = stretches_[count_ - 1];
    if (!last.is_stall && stretch.end_ns - last.start_ns <= kLongestMergedNs) {
      last.end_ns = stretch.end_ns;
      return last.times.add(stretch.times);
    }
  }
  overflowed_ = count_ == stretches_.size();
  if (!overflowed_) stretches_[count_++] = stretch;
}

Series causes_of_requests(std::span<const DelayLog> workers,
                          std::span<const LateRequest> requests) {
  const std::vector<RunningTotals> totals(workers.begin(), workers.end());
  // Any worker may serve any request, so a late one is put down to the worker that lost most time.
  const auto delays_between = [&](std::uint64_t start_ns, std::uint64_t end_ns) {
    CauseTimes worst;
    for (const RunningTotals& worker : totals) {
      const CauseTimes times = worker.between(start_ns, end_ns);
      if (times.total() > worst.total()) worst = times;
    }
    return worst;
  };
  Explanation explained;
  for (const LateRequest& request : requests) {
    const CauseTimes direct = delays_between(request.due_ns, request.answered_ns);
    explained.direct.add(direct);
    const double queued_ns =
        std::max(static_cast<double>(request.answered_ns - request.due_ns) - direct.total(), 0.0);
    // A delay adds at most its own length to the wait of a request that comes after it.
    const CauseTimes earlier = delays_between(request.backlog_ns, request.due_ns);
    const double behind_ns = std::min(queued_ns, earlier.total());
    if (behind_ns > 0) explained.behind.add(earlier, behind_ns / earlier.total());
    explained.queue_ns += queued_ns - behind_ns;
  }
  return series_of(explained);
}

Series causes_of_stalls(std::span<const DelayLog> workers, std::uint64_t total_ns) {
  std::vector<const DelayLog::Stretch*> stalls;
  for (const DelayLog& log : workers) {
    for (const DelayLog::Stretch& stretch : log.stretches()) {
      if (stretch.is_stall) stalls.push_back(&stretch);
    }
  }
  std::ranges::sort(stalls, std::greater(),
                    [](const DelayLog::Stretch* stall) { return stall->end_ns - stall->start_ns; });
  Explanation explained;
  for (const DelayLog::Stretch* stall : stalls) {
    if (explained.direct.total() >= static_cast<double>(total_ns)) break;
    explained.direct.add(stall->times);
  }
  explained.work_ns = std::max(static_cast<double>(total_ns) - explained.direct.total(), 0.0);
  return series_of(explained);
}

}  // namespace tare
