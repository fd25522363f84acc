#include "collectors/epsilon/epsilon_collector.h"

#include <algorithm>

#include "runtime/base/memory.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare {
namespace {

constexpr std::size_t kPieceBytes = 64 * kKiB;
constexpr std::size_t kSmallestPageBytes = 4 * kKiB;
constexpr std::uint64_t kMostHeapBytes = 1024 * kGiB;
// Other processes grow too, so the gauge is read again after each step, and some memory is left
// spare.
constexpr std::uint64_t kStepBytes = 64 * kMiB;
constexpr std::uint64_t kSpareBytes = 128 * kMiB;

class MachineFull final : public OutOfMemory {
 public:
  const char* what() const noexcept override {
    return "epsilon never frees, and the machine has no more memory for it";
  }
};

std::uint64_t usable_bytes(EpsilonCollector::MemoryGauge gauge) {
  const std::uint64_t available = gauge().value_or(kMostHeapBytes);
  // Page tables take up to a 512th, and the kernel's own figure is an estimate.
  return available - std::min(available, kSpareBytes + available / 32);
}

std::uint64_t warm_setting(const Settings& settings) {
  return settings.has("warm") ? settings.bytes("warm", 0, kMostHeapBytes) : 0;
}

}  // namespace

std::vector<Parameter> EpsilonCollector::parameters() {
  return {{"warm", "how much of the heap to touch before the workload starts, such as 2GiB", "0"}};
}

EpsilonCollector::EpsilonCollector(World& /*world*/, const CollectorConfig& config)
    : EpsilonCollector(config, [] { return available_memory_bytes(); }) {}

// The gauge can't see what is allocated and not yet touched, so its first reading bounds the heap.
EpsilonCollector::EpsilonCollector(const CollectorConfig& config, MemoryGauge gauge)
    : gauge_(gauge),
      limit_bytes_(config.heap_limit_bytes != 0 ? config.heap_limit_bytes : kMostHeapBytes),
      capacity_bytes_(gc::Reservation::affordable(std::min(limit_bytes_, usable_bytes(gauge))) /
                      kWordBytes * kWordBytes),
      wanted_warm_bytes_(std::min(warm_setting(config.settings), capacity_bytes_)),
      memory_(capacity_bytes_, gc::Reservation::Pages::kHuge) {}

HeapUsage EpsilonCollector::usage() const {
  const std::lock_guard lock(mutex_);
  return {.used_bytes = used_bytes_, .committed_bytes = std::max(used_bytes_, warm_bytes_)};
}

void EpsilonCollector::report(std::vector<Metric>& metrics) const {
  const std::lock_guard lock(mutex_);
  metrics.emplace_back(metrics::kGcCommittedBytes.of(std::max(used_bytes_, warm_bytes_))).note =
      "covers the whole process, set-up and warm-up included";
  metrics.emplace_back(metrics::kGcColdBytes.of(used_bytes_ - std::min(used_bytes_, warm_bytes_)))
      .note = "allocated beyond the warmed part of the heap; raise `warm` by this much";
  metrics.push_back(metrics::kAllocatedBytes.of(timed_bytes_));
}

std::span<std::byte> EpsilonCollector::take(std::size_t least_bytes, std::size_t most_bytes) {
  const std::lock_guard lock(mutex_);
  if (least_bytes > limit_bytes_ - used_bytes_) throw OutOfMemory();
  const std::size_t bytes = std::min<std::uint64_t>(most_bytes, capacity_bytes_ - used_bytes_);
  if (bytes < least_bytes || !approve(used_bytes_ + bytes)) throw MachineFull();
  used_bytes_ += bytes;
  return {memory_.as<std::byte>() + used_bytes_ - bytes, bytes};
}

bool EpsilonCollector::approve(std::uint64_t bytes) {
  if (bytes <= approved_bytes_) return true;
  const std::uint64_t most_bytes = approved_bytes_ + usable_bytes(gauge_);
  if (bytes > most_bytes) return false;
  approved_bytes_ = std::clamp(approved_bytes_ + kStepBytes, bytes, most_bytes);
  return true;
}

void EpsilonCollector::warm() {
  const std::lock_guard lock(mutex_);
  auto* const start = memory_.as<volatile char>();
  while (warm_bytes_ < wanted_warm_bytes_ && approve(warm_bytes_ + 1)) {
    start[warm_bytes_] = 0;
    warm_bytes_ = std::min(warm_bytes_ + kSmallestPageBytes, wanted_warm_bytes_);
  }
}

EpsilonCollector::Mutator::Mutator(EpsilonCollector& collector, MutatorThread& thread)
    : collector_(collector), thread_(thread) {
  std::call_once(collector.warming_, [&] { collector.warm(); });
}

void* EpsilonCollector::Mutator::allocate_from_new_piece(std::size_t bytes) {
  thread_.safepoint();
  // A large object is taken separately and the thread keeps its piece, so at most a sixteenth of a
  // piece is ever wasted.
  if (bytes > kPieceBytes / 16) return collector_.take(bytes, bytes).data();
  const std::span<std::byte> piece = collector_.take(bytes, kPieceBytes);
  next_ = piece.data() + bytes;
  end_ = piece.data() + piece.size();
  return piece.data();
}

}  // namespace tare
