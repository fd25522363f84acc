// Slots of one size, which all threads share without a lock.
//
// A writer takes the next ticket, and with it the slot at ticket % slots. A slot's stamp is 0 if it
// has never been used, 2 * ticket + 1 while that ticket's writer is in it, and 2 * ticket + 2 once
// that has committed. A writer passes over a slot that is busy or newer, and takes another ticket.
// A reader copies a slot, and keeps the copy if the stamp was even and has not changed.
#pragma once

#include <atomic>
#include <string>

#include "harness/conformance/mutants/tracers/payload.h"
#include "tare/tracer.h"

namespace tare::mutants {

// The static data of the code that emits an event.
struct Site {
  std::uint16_t event;
};

struct Contents {
  std::uint64_t monotonic_ns;
  const Site* site;
  std::uint32_t writer;
  std::uint32_t context_id;
  std::uint16_t event;
  std::uint16_t client;  // Its ID, or 0.
  TraceContext context;
  bool cut;
  Payload payload;
};

struct Slot {
  std::atomic<std::uint64_t> stamp;
  Contents contents;
};

inline constexpr std::uint32_t kShares = 4;

// Comes before the slots, in the same memory or file.
struct RingHeader {
  std::uint64_t slot_count;
  std::uint64_t utc_offset_ns;
  std::atomic<std::uint64_t> next_ticket;
  std::atomic<std::uint64_t> aged_out;
  std::atomic<std::uint64_t> lost;
  std::array<std::atomic<std::uint64_t>, kShares> next_in_share;
  std::array<std::array<char, 32>, 512> client_names;  // By ID.
};

class Ring {
 public:
  struct Claim {
    Slot* slot;  // Null if the event is refused.
    std::uint64_t ticket;
  };

  // Makes a ring in a file, or in memory alone if `path` is empty.
  Ring(std::uint64_t budget_bytes, const std::string& path);
  // Opens a ring that a crash left, or that was saved.
  explicit Ring(const std::string& path);
  Ring(const Ring&) = delete;
  ~Ring();

  Claim claim(std::uint32_t writer) noexcept;
  void commit(const Claim& claim) noexcept;

  // No writer may be in an event.
  void save(const std::string& path) const;

  RingHeader& header() const noexcept { return *header_; }
  std::span<Slot> slots() const noexcept {
    return {reinterpret_cast<Slot*>(header_ + 1), header_->slot_count};
  }

 private:
  std::uint64_t slot_of(std::uint64_t ticket, std::uint32_t writer) noexcept;

  std::size_t bytes_;
  RingHeader* header_;
};

// Visits the committed events of tickets below `ticket_limit`, in the order of their tickets.
TraceTotals read_ring(Ring& ring, std::uint64_t ticket_limit, TraceVisitor visit);

}  // namespace tare::mutants
