#include "workloads/garbage/garbage.h"

#include <algorithm>
#include <string>

namespace tare {
namespace {

constexpr std::uint32_t kSourceCount = 64;
constexpr unsigned kMixesPerPiece = 512;
// What a parser's frames take beyond kResidentBytesPerFiber.
constexpr std::uint64_t kParserStackBytes = 4 * kKiB;

}  // namespace

WorkloadInfo GarbageWorkload::describe() {
  return {.family = "allocation-heavy",
          .summary = "fibers parse source into syntax trees and retain them; half are replaced",
          .uses_heap = true,
          .parameters = fibers::Runner::parameters({
              {.name = "live",
               .help = "bytes requested for the retained trees",
               .value = "100MiB",
               .smoke = "1MiB",
               .full = "1GiB"},
              {.name = "churn",
               .help = "what the timed region allocates, as a multiple of live",
               .value = "5"},
              {.name = "min_churn",
               .help = "the least that the timed region allocates, however small live is",
               .value = "256MiB",
               .smoke = "8MiB"},
              {.name = "fibers", .help = "fibers that parse", .value = "1024", .smoke = "16"},
              {.name = "spinners",
               .help = "more fibers, which compute without allocating all through the timed region",
               .value = "0"},
              noise_parameter(),
          }),
          .work_parameters = {"churn", "min_churn"}};
}

GarbageWorkload::GarbageWorkload(const WorkloadConfig& config)
    : seed_(config.seed),
      runner_(config.settings),
      stall_options_(config.settings, runner_.workers()),
      fibers_(static_cast<std::uint32_t>(config.settings.count("fibers", 1, 1'000'000))),
      spinners_(static_cast<std::uint32_t>(config.settings.count("spinners", 0, 1024))) {
  const std::uint64_t live_bytes = config.settings.bytes("live", 16 * kKiB, 1024 * kGiB);

  std::uint64_t total_bytes = 0;
  for (std::uint32_t index = 0; index < kSourceCount; ++index) {
    total_bytes += sources_.emplace_back(garbage::generate_source(Random(seed_, index))).bytes;
  }
  mean_tree_bytes_ = total_bytes / kSourceCount;
  const std::uint64_t pairs = std::max<std::uint64_t>(1, live_bytes / (2 * mean_tree_bytes_));
  slots_ = static_cast<std::uint32_t>(2 * pairs);
  const std::uint64_t round_bytes = pairs * mean_tree_bytes_;
  warm_ups_ = room_in_live_sizes(config.settings, 2 * round_bytes);
  timed_rounds_ = divide_up(churn_bytes(config.settings, 2 * round_bytes), round_bytes);
}

MemoryNeeds GarbageWorkload::memory_needs() const {
  std::uint64_t text_bytes = 0;
  std::uint64_t first_function_bytes = 0;
  for (const garbage::Source& source : sources_) {
    text_bytes += source.text.size();
    first_function_bytes += source.first_function_bytes;
  }
  // Besides the table's trees, a function for each waiting fiber and a tree for each running one.
  const std::uint64_t busy_fibers = std::min(fibers_, slots_ / 2);
  const std::uint64_t unfinished_bytes =
      busy_fibers * first_function_bytes / kSourceCount +
      std::min<std::uint64_t>(busy_fibers, runner_.workers()) * mean_tree_bytes_;
  return runner_.memory_needs(
      {.live_bytes = slots_ * (mean_tree_bytes_ + kWordBytes) + unfinished_bytes,
       .other_bytes = text_bytes + (fibers_ + spinners_) * fibers::kResidentBytesPerFiber +
                      busy_fibers * kParserStackBytes});
}

std::uint64_t GarbageWorkload::spin_a_piece(std::uint64_t state) noexcept {
  for (unsigned round = 0; round < kMixesPerPiece; ++round) state = mix(state);
  asm volatile("" : "+r"(state));  // Keeps the compiler from dropping the unused result.
  return state;
}

const garbage::Source& GarbageWorkload::source_of(std::uint64_t serial) const noexcept {
  return sources_[Random(seed_, kSourceCount + serial).below(kSourceCount)];
}

std::uint64_t GarbageWorkload::timed_allocations() const noexcept {
  std::uint64_t objects = 0;
  for (std::uint64_t round = 0; round < timed_rounds_; ++round) {
    for (std::uint32_t slot = 0; slot < slots_; slot += 2) {
      objects += source_of(serial(kFirstTimedRound + round, slot)).objects;
    }
  }
  return objects;
}

void GarbageWorkload::check_slot(std::uint32_t slot, std::uint64_t digest, Totals& totals) const {
  const garbage::Source& source = source_of(last_serial(slot));
  if (digest != source.digest) {
    throw CheckFailure("the tree in slot " + std::to_string(slot) + " differs from its source");
  }
  totals.checksum = fold(fold(totals.checksum, last_serial(slot)), digest);
  totals.objects += source.objects;
  totals.bytes += source.bytes;
}

}  // namespace tare
