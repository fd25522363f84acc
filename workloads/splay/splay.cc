#include "workloads/splay/splay.h"

#include <algorithm>
#include <string_view>

#include "runtime/base/units.h"

namespace tare {
namespace splay {
namespace {

// A node with its payload.
constexpr std::uint64_t kNodeObjects = 1 + kPayloadObjects;
constexpr std::uint64_t kNodeBytes = sizeof(Node) + kPayloadBytes;

}  // namespace

Label label_of(std::uint64_t key) noexcept {
  constexpr std::string_view kPattern = "String for key ................ in leaf node";
  static_assert(kPattern.size() == sizeof(Label));
  constexpr std::size_t kLastDigit = kPattern.rfind('.');
  Label label{};
  std::copy(kPattern.begin(), kPattern.end(), label.begin());
  for (std::size_t digit = 0; digit < 16; ++digit) {
    label[kLastDigit - digit] = "0123456789abcdef"[key >> (4 * digit) & 0xf];
  }
  return label;
}

}  // namespace splay

WorkloadInfo SplayWorkload::describe() {
  return {
      .family = "allocation-heavy",
      .summary = "inserts and removes keys of a splay tree whose nodes carry large payloads",
      .uses_heap = true,
      .parameters =
          {
              {.name = "live",
               .help = "bytes requested for the tree and its payloads",
               .value = "100MiB",
               .smoke = "1MiB",
               .full = "1GiB"},
              {.name = "nodes",
               .help = "the tree's size, in place of live; Octane's is 8000",
               .value = "auto"},
              {.name = "churn",
               .help = "what the timed region allocates, as a multiple of live",
               .value = "6"},
              {.name = "min_churn",
               .help = "the least that the timed region allocates, however small live is",
               .value = "1GiB",
               .smoke = "8MiB"},
              {.name = "workers", .help = "threads, each with a tree of its share", .value = "1"},
              noise_parameter(),
          },
      .work_parameters = {"churn", "min_churn"}};
}

SplayWorkload::SplayWorkload(const WorkloadConfig& config)
    : seed_(config.seed),
      workers_(config.settings.count("workers", 1, 256)),
      stall_options_(config.settings, workers_) {
  const Settings& settings = config.settings;
  nodes_ = settings.bytes("live", splay::kNodeBytes, 1024 * kGiB) / splay::kNodeBytes;
  if (settings.text("nodes") != "auto") nodes_ = settings.count("nodes", 1, 250'000'000);
  const std::uint64_t live_bytes = nodes_ * splay::kNodeBytes;
  spare_payloads_ = (room_in_live_sizes(settings, live_bytes) - 1) * nodes_;
  warm_iterations_ = divide_up(2 * nodes_, kChangesPerIteration);
  timed_iterations_ =
      divide_up(churn_bytes(settings, live_bytes), kChangesPerIteration * splay::kNodeBytes);
}

MemoryNeeds SplayWorkload::memory_needs() const {
  return {.live_bytes = (nodes_ + workers_) * splay::kNodeBytes};
}

void SplayWorkload::fail(const char* cause) { throw CheckFailure(cause); }

void SplayWorkload::add_checks(const std::vector<std::uint64_t>& checksums, Trial& trial) const {
  std::uint64_t checksum = 0;
  for (const std::uint64_t own : checksums) checksum = fold(checksum, own);
  trial.add_check("checksum", checksum);
  trial.add_check("allocations", timed_iterations_ * kChangesPerIteration * splay::kNodeObjects);
  trial.add_check("retained_objects", nodes_ * splay::kNodeObjects);
}

}  // namespace tare
