#include "harness/java/java_workload.h"

#include <fmt/core.h>

#include "harness/java/pauses.h"
#include "harness/java/team.h"
#include "harness/subject/repetition.h"
#include "runtime/base/process.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"
#include "workloads/support/churn.h"

namespace tare::java {
namespace {

// In less, a JVM may end the process as it starts, and not throw.
constexpr std::uint64_t kLeastHeapBytes = 8 * kMiB;
// The JVM rounds its heap up to this anyway, and refuses some sizes that are not a multiple.
constexpr std::uint64_t kHeapStepBytes = 2 * kMiB;
// For the JVM's own objects, and for the regions that a collector keeps free to copy into.
constexpr std::uint64_t kHeadroomAllowanceBytes = 16 * kMiB;
constexpr std::uint64_t kBytesOutsideHeap = 128 * kMiB;  // Code, classes and the JIT's memory.

// The JVM counts bytes, and not objects. Fewer would mean that the JIT had optimised objects away.
Metric check_allocation(std::uint64_t allocated_bytes, std::uint64_t expected_bytes) {
  if (allocated_bytes < expected_bytes) {
    throw CheckFailure(fmt::format("the JVM counted {} bytes, but the twin's objects would take {}",
                                   allocated_bytes, expected_bytes));
  }
  Metric metric = metrics::kAllocatedBytes.of(allocated_bytes);
  if (allocated_bytes > expected_bytes + expected_bytes / 100 + 64 * kKiB) {
    metric.note = "objects are larger than tare worked out, so live_bytes is too low";
  }
  return metric;
}

}  // namespace

JavaWorkload::JavaWorkload(const Toolchain& toolchain, std::unique_ptr<Port> port,
                           const WorkloadConfig& config)
    : toolchain_(toolchain),
      port_(std::move(port)),
      config_(config),
      workers_(config.settings.count("workers", 1, 1024)),
      tuning_(toolchain, config.settings, port_->behaviour()) {}

std::uint64_t JavaWorkload::live_bytes(std::uint64_t heap_bytes) const {
  return port_->live_bytes(tuning_.object_sizes(heap_bytes));
}

MemoryNeeds JavaWorkload::memory_needs() const {
  MemoryNeeds needs = port_->twins_needs();
  needs.other_bytes += kBytesOutsideHeap;
  if (tuning_.sizes_heap_by_own_objects() || config_.settings.text("heap") == "none") {
    needs.live_bytes = live_bytes(needs.live_bytes);
  }
  return needs;
}

std::string JavaWorkload::skip_reason() const {
  const std::string reason = port_->skip_reason();
  return reason.empty() ? tuning_.try_out() : reason;
}

// A JVM has no goal that follows its live data, so `headroom` becomes a fixed size too.
std::uint64_t JavaWorkload::heap_bytes_for(const CollectorConfig& collector) const {
  const auto with_headroom = [&](std::uint64_t live) {
    return live / 100 * (100 + collector.headroom_percent) + kHeadroomAllowanceBytes;
  };
  const std::uint64_t bytes = collector.heap_limit_bytes != 0
                                  ? collector.heap_limit_bytes
                                  : with_headroom(live_bytes(with_headroom(live_bytes(0))));
  return divide_up(bytes, kHeapStepBytes) * kHeapStepBytes;
}

Strings JavaWorkload::properties() const {
  Port::Amounts amounts = port_->amounts();
  amounts.insert(amounts.end(), {{"seed", config_.seed}, {"workers", workers_}});
  Strings all{fmt::format("-Dtare.port={}", port_->java_class())};
  for (const auto& [name, value] : amounts) all.push_back(fmt::format("-Dtare.{}={}", name, value));
  return all;
}

void JavaWorkload::run(const TracerConfig& /*tracer*/, const CollectorConfig& collector,
                       subject::Repetition& repetition) {
  const std::uint64_t heap_bytes = heap_bytes_for(collector);
  const std::uint64_t live = live_bytes(heap_bytes);
  if (heap_bytes < kLeastHeapBytes) throw OutOfMemory();
  const OutputFile log;  // In memory, so that no pause waits for a disk.
  const std::string log_path = fmt::format("/proc/self/fd/{}", log.fd());
  Strings options = properties();
  for (std::string& option : tuning_.options(heap_bytes, live, log_path)) {
    options.push_back(std::move(option));
  }

  const Jvm jvm(toolchain_.home, options, kHostClass, host_methods());
  StallOptions stall_options(config_.settings, workers_);
  stall_options.causes = false;
  Stalls stalls(repetition, stall_options);
  const TeamResult result = run_team(jvm, *port_, stalls, workers_);
  port_->finish(result.count, result.verified, repetition);
  repetition.add_metric(check_allocation(
      result.allocated_bytes, port_->timed_bytes(tuning_.object_sizes(heap_bytes), result.count)));
  repetition.add_metric(metrics::kGcCommittedBytes.of(heap_bytes));
  stalls.report();
  for (PauseRecord& pause : read_pauses(log_path)) {
    // The log gives only the heap in use after a collection, which includes garbage.
    pause.heap.live_bytes = live;
    pause.heap.committed_bytes = heap_bytes;
    repetition.world().report_pause(pause);
  }
}

}  // namespace tare::java
