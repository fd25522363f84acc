#include "workloads/footprint/footprint_workload.h"

#include <sys/mman.h>

#include <numeric>

#include "runtime/base/memory.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare {
namespace {

// The second field follows from the first, so a record can be checked on its own.
std::uint32_t partner_of(std::uint64_t first) { return static_cast<std::uint32_t>(mix(first)); }

}  // namespace

WorkloadInfo FootprintWorkload::describe() {
  return {.family = "tracer microscope",
          .summary = "chases pointers through a working set with an event at every step",
          .default_tracer = "compact",
          .parameters = {{"working_set", "memory that the program goes round", "512KiB"},
                         {"steps", "steps timed", "10M", "100k", "40M", "1M"}},
          .work_parameters = {"steps"},
          .traits = {Trait::kMicroscope, Trait::kSweepsWorkingSet}};
}

FootprintWorkload::FootprintWorkload(const WorkloadConfig& config)
    : config_(config),
      line_count_(static_cast<std::uint32_t>(config.settings.bytes("working_set", kKiB, 16 * kGiB) /
                                             sizeof(Line))),
      steps_(config.settings.count("steps", 1, 1'000'000'000'000)),
      // Enough steps to go round the working set, and to fill the budget at 8 bytes an event.
      warm_up_steps_(std::min(steps_, line_count_ + shapes::budget_of(config.settings) / 8)) {}

MemoryNeeds FootprintWorkload::memory_needs() const {
  return {.other_bytes = line_count_ * (sizeof(Line) + sizeof(std::uint32_t)) + kHugePageBytes};
}

void FootprintWorkload::build_cycle() {
  // In huge pages the working set spreads evenly over a physically indexed cache. In small ones
  // some sets overflow by chance, differently in each process.
  const std::size_t bytes =
      (line_count_ * sizeof(Line) + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes;
  lines_.reset(static_cast<Line*>(std::aligned_alloc(kHugePageBytes, bytes)));
  if (!lines_) throw std::bad_alloc();
  madvise(lines_.get(), bytes, MADV_HUGEPAGE);

  Random random(config_.seed);
  order_.resize(line_count_);
  std::iota(order_.begin(), order_.end(), 0);
  for (std::uint32_t rest = line_count_; rest > 1; --rest) {
    std::swap(order_[rest - 1], order_[random.below(rest)]);
  }
  for (std::uint32_t place = 0; place < line_count_; ++place) {
    const auto first = static_cast<std::uint32_t>(random.next());
    lines_[order_[place]] = {&lines_[order_[(place + 1) % line_count_]],
                             {first, partner_of(first)}};
  }
}

void FootprintWorkload::finish(const Line& last, Trial& trial) const {
  if (&last != &lines_[order_[(warm_up_steps_ + steps_) % line_count_]]) {
    throw CheckFailure("the pointer chase ended on the wrong line");
  }
  trial.add_check("checksum", shapes::fingerprint(last.event));
  trial.add_metric(metrics::kWorkingSetBytes.of(line_count_ * sizeof(Line)));
}

bool FootprintWorkload::is_of_a_line(const TraceRecord& record) {
  const auto* first =
      record.fields.empty() ? nullptr : std::get_if<std::uint64_t>(&record.fields[0]);
  return first != nullptr && shapes::fingerprint(*record.event, record.fields) ==
                                 shapes::fingerprint(events::Ints{
                                     static_cast<std::uint32_t>(*first), partner_of(*first)});
}

}  // namespace tare
