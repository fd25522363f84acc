#include "tracers/sinks/herd_sink.h"

#include <algorithm>

#include "tare/metric_table.h"

namespace tare {
namespace {

std::atomic<std::uint64_t> herd_sinks_made{0};

struct Waking {
  std::uint64_t sink = 0;
  std::size_t workers = 0;
};
constinit thread_local Waking waking;

// Relaxed throughout: the scheduler orders a worker's wake-up before its next hit.
void add_one(std::atomic<std::uint64_t>& count) noexcept {
  count.fetch_add(1, std::memory_order_relaxed);
}

Metric woken_per(const MetricInfo& row, std::uint64_t woken, std::uint64_t per,
                 const char* why_none) {
  if (per == 0) return row.missing(why_none);
  return row.of(static_cast<double>(woken) / static_cast<double>(per));
}

}  // namespace

HerdSink::HerdSink(const Settings& /*settings*/) : serial_(++herd_sinks_made) {}

void HerdSink::on_probe(const ProbeHit& hit) noexcept {
  if (hit.probe == Probe::rt__sleep__check__wake) {
    if (waking.sink != serial_) waking = {serial_, 0};
    add_one(wakings_beyond_[std::min(waking.workers++, kMostWorkers - 1)]);
    worker_of(hit).woken.store(true, std::memory_order_relaxed);
  } else if (hit.probe == Probe::rt__taskq__insert) {
    waking.workers = 0;
    add_one(worker_of(hit).queued);
  } else if (hit.probe == Probe::rt__taskq__get || hit.probe == Probe::rt__sleep__check__sleep) {
    waking.workers = 0;
    Worker& worker = worker_of(hit);
    if (!worker.woken.exchange(false, std::memory_order_relaxed)) return;
    add_one(hit.probe == Probe::rt__taskq__get ? worker.found_work : worker.found_nothing);
  }
}

std::uint64_t HerdSink::sum_of(Count Worker::* count) const noexcept {
  std::uint64_t sum = 0;
  for (const Worker& worker : workers_) sum += worker.*count;
  return sum;
}

void HerdSink::report(std::vector<Metric>& metrics) const {
  const std::uint64_t queued = sum_of(&Worker::queued);
  std::uint64_t woken = 0;
  for (const Count& wakings : wakings_beyond_) woken += wakings;
  metrics.push_back(metrics::kTasksQueued.of(queued));
  metrics.push_back(metrics::kWakingCount.of(wakings_beyond_[0]));
  metrics.push_back(metrics::kWorkersWoken.of(woken));
  metrics.push_back(metrics::kFoundWork.of(sum_of(&Worker::found_work)));
  metrics.push_back(metrics::kFoundNothing.of(sum_of(&Worker::found_nothing)));
  metrics.push_back(woken_per(metrics::kWokenPerTask, woken, queued, "no task was queued"));
  metrics.push_back(
      woken_per(metrics::kWokenPerWaking, woken, wakings_beyond_[0], "nobody was woken"));
}

void HerdSink::report(std::vector<Series>& series) const {
  Series& table = series.emplace_back(Series{.name = "wakings", .columns = {"workers", "wakings"}});
  for (std::size_t workers = 1; wakings_beyond_[workers - 1] != 0; ++workers) {
    const std::uint64_t exactly = wakings_beyond_[workers - 1] - wakings_beyond_[workers];
    table.rows.push_back({static_cast<double>(workers), static_cast<double>(exactly)});
  }
}

}  // namespace tare
