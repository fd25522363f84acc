#include "workloads/fragments/fragments.h"

#include <algorithm>
#include <string>

#include "runtime/base/units.h"

namespace tare {

WorkloadInfo FragmentsWorkload::describe() {
  return {
      .family = "allocation-heavy",
      .summary = "allocates blocks whose size shifts in phases, and keeps a scattered few",
      .uses_heap = true,
      .parameters = {{.name = "live",
                      .help = "bytes requested for the surviving blocks and their table",
                      .value = "32MiB",
                      .smoke = "1MiB",
                      .full = "256MiB"},
                     {.name = "churn",
                      .help = "what the timed region allocates, as a multiple of live",
                      .value = "20"},
                     {.name = "min_churn",
                      .help = "the least that the timed region allocates, however small live is",
                      .value = "2GiB",
                      .smoke = "8MiB"},
                     {.name = "one_in", .help = "one block in this many survives", .value = "64"},
                     {.name = "workers", .help = "threads, which share live", .value = "1"},
                     noise_parameter()},
      .work_parameters = {"churn", "min_churn"}};
}

FragmentsWorkload::FragmentsWorkload(const WorkloadConfig& config)
    : seed_(config.seed),
      stall_options_(config.settings, config.settings.count("workers", 1, 256)),
      one_in_(static_cast<std::uint32_t>(config.settings.count("one_in", 1, 1'000'000))) {
  const Settings& settings = config.settings;
  const std::size_t workers = stall_options_.workers;
  // The limit keeps the slots of one size within the 32 bits that draw_slot draws.
  const std::uint64_t part = settings.bytes("live", 0, 1024 * kGiB) / workers / kBlockBytes.size();
  for (std::size_t size = 0; size < kBlockBytes.size(); ++size) {
    const std::uint64_t slot_bytes = kBlockBytes[size] + kWordBytes;
    const std::uint64_t slots = std::max<std::uint64_t>(1, part / slot_bytes);
    first_slots_[size + 1] = first_slots_[size] + slots;
    live_bytes_ += slots * slot_bytes;
  }
  // At the default headroom, a phase lasts for two collections.
  phase_batches_ = divide_up(2 * live_bytes_, kBatchBytes);
  const std::uint64_t all_live_bytes = workers * live_bytes_;
  spare_blocks_ =
      (room_in_live_sizes(settings, all_live_bytes) - 1) * live_bytes_ / kBlockBytes.back();
  timed_batches_ = divide_up(churn_bytes(settings, all_live_bytes), workers * kBatchBytes);
}

MemoryNeeds FragmentsWorkload::memory_needs() const {
  // Each size's survivors may hold on to as much memory as one of its phases allocates.
  const std::uint64_t stranded_bytes = kBlockBytes.size() * phase_batches_ * kBatchBytes;
  const std::uint64_t stamp_bytes = first_slots_.back() * kWordBytes;
  return {.live_bytes = stall_options_.workers * live_bytes_,
          .other_bytes = stall_options_.workers * (stranded_bytes + stamp_bytes)};
}

std::vector<FragmentsWorkload::Worker> FragmentsWorkload::make_workers() const {
  std::vector<Worker> workers;
  workers.reserve(stall_options_.workers);
  for (std::size_t index = 0; index < stall_options_.workers; ++index) {
    workers.push_back({Random(seed_, index), std::vector<std::uint64_t>(first_slots_.back())});
  }
  return workers;
}

FragmentsWorkload::Block* FragmentsWorkload::fill(Block* block, std::uint64_t stamp) noexcept {
  const std::uint64_t words = block->size;
  for (std::uint64_t word = 0; word < words; ++word) (*block)[word] = stamp + word;
  return block;
}

void FragmentsWorkload::verify(Block* block, std::uint64_t slot, Worker& worker) const {
  std::size_t size = 0;
  while (slot >= first_slots_[size + 1]) ++size;
  bool sound = block != nullptr && block->size == words_in(size);
  for (std::uint64_t word = 0; sound && word < words_in(size); ++word) {
    sound = (*block)[word] == worker.stamps[slot] + word;
  }
  if (!sound) {
    throw CheckFailure("a surviving block of " + std::to_string(kBlockBytes[size]) +
                       " bytes was lost or overwritten");
  }
  worker.checksum = fold(worker.checksum, (*block)[0]);
}

void FragmentsWorkload::shift_size(Worker& worker) noexcept {
  worker.size =
      (worker.size + 1 + worker.random.below(kBlockBytes.size() - 1)) % kBlockBytes.size();
}

std::uint64_t FragmentsWorkload::draw_slot(Worker& worker) const noexcept {
  const std::uint64_t first = first_slots_[worker.size];
  return first +
         worker.random.below(static_cast<std::uint32_t>(first_slots_[worker.size + 1] - first));
}

void FragmentsWorkload::add_checks(const std::vector<Worker>& workers, Trial& trial) const {
  std::uint64_t checksum = 0;
  std::uint64_t blocks = 0;
  for (const Worker& worker : workers) {
    checksum = fold(checksum, worker.checksum);
    blocks += worker.blocks;
  }
  trial.add_check("checksum", checksum);
  trial.add_check("allocations", blocks);
  trial.add_check("retained_objects", workers.size() * first_slots_.back());
}

}  // namespace tare
