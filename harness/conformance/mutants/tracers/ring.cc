#include "harness/conformance/mutants/tracers/ring.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "harness/conformance/mutants/tracers/flaws.h"
#include "runtime/base/clock.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::mutants {
namespace {

RingHeader* old_ring = nullptr;

std::uint64_t slots_for(std::uint64_t budget_bytes) {
  if (has("whole-chunks")) budget_bytes -= budget_bytes % (128 * kKiB);
  return budget_bytes / sizeof(Slot);
}

RingHeader* map_ring(std::size_t bytes, const std::string& path) {
  if (old_ring != nullptr) return std::exchange(old_ring, nullptr);
  int file = -1;
  if (!path.empty()) {
    file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) != 0) {
      throw std::system_error(errno, std::generic_category(), path);
    }
  }
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  if (file >= 0) close(file);
  return static_cast<RingHeader*>(memory);
}

}  // namespace

Ring::Ring(std::uint64_t budget_bytes, const std::string& path)
    : bytes_(sizeof(RingHeader) + budget_bytes), header_(map_ring(bytes_, path)) {
  header_->slot_count = slots_for(budget_bytes);
  if (has("time-since-boot")) return;
  // Takes the largest difference, since a delay between the two readings only makes it smaller.
  for (int attempt = 0; attempt < 4; ++attempt) {
    const std::uint64_t wall_ns = utc_ns();
    header_->utc_offset_ns = std::max(header_->utc_offset_ns, wall_ns - monotonic_ns());
  }
}

Ring::Ring(const std::string& path)
    : bytes_(std::filesystem::file_size(path)), header_(map_ring(bytes_, path)) {}

Ring::~Ring() {
  if (has("keeps-old-ring")) {
    old_ring = header_;
  } else {
    munmap(header_, bytes_);
  }
}

void Ring::save(const std::string& path) const {
  write_file_atomically(path, {reinterpret_cast<const char*>(header_), bytes_});
}

std::uint64_t Ring::slot_of(std::uint64_t ticket, std::uint32_t writer) noexcept {
  const std::uint64_t count = header_->slot_count;
  if (has("newest-first")) return std::min(ticket, count - 1);
  if (has("fixed-shares")) {
    const std::uint32_t share = writer % kShares;
    return share * (count / kShares) + header_->next_in_share[share]++ % (count / kShares);
  }
  return ticket % count;
}

Ring::Claim Ring::claim(std::uint32_t writer) noexcept {
  if (has("plain-reservation")) {
    const std::uint64_t ticket = header_->next_ticket;
    return {&slots()[slot_of(ticket, writer)], ticket};
  }
  for (;;) {
    const std::uint64_t ticket = header_->next_ticket++;
    const std::uint64_t index = slot_of(ticket, writer);
    if (has("stops-when-full") && ticket >= header_->slot_count) {
      ++header_->lost;
      return {};
    }
    if (has("refusals-age-out") && ticket >= header_->slot_count) {
      ++header_->aged_out;
      return {};
    }
    const bool dropped = index == 0 && ticket > 0 &&
                         (has("silent-drops") ||
                          (has("lap-count-wraps") && ticket / header_->slot_count % 256 == 0));
    Slot& slot = slots()[index];
    std::uint64_t stamp = slot.stamp;
    const bool is_busy = stamp % 2 == 1 && !has("overwrites-busy-slot");
    if (is_busy || stamp > 2 * ticket) continue;
    if (!slot.stamp.compare_exchange_strong(stamp, dropped ? 0 : 2 * ticket + 1)) continue;
    if (stamp != 0) ++header_->aged_out;
    return {dropped ? nullptr : &slot, ticket};
  }
}

void Ring::commit(const Claim& claim) noexcept {
  claim.slot->stamp = 2 * claim.ticket + 2;
  if (has("plain-reservation")) header_->next_ticket = claim.ticket + 1;
}

}  // namespace tare::mutants
