// Decides whether young cycles are worth running, and how far apart.
//
// A young cycle marks only the young objects that survive, so it saves work if most die. But if
// they survive, it marks them for nothing, and the write barrier costs more meanwhile. So this
// keeps a balance of marking work: what young cycles have saved, less what they have cost. They go
// on while it is positive. Each full cycle adds a little, so that they are tried again now and
// then, and a program that they never help loses no more than that.
//
// Only pauses change its state.
#pragma once

#include <cstdint>

namespace tare::gc {

class Generations {
 public:
  // In the order of the choices of the parameter `generations`.
  enum class Mode : std::uint8_t { kOff, kAuto, kOn };

  struct YoungResult {
    std::uint64_t young_bytes = 0;  // When the cycle began.
    std::uint64_t surviving_bytes = 0;
    std::uint64_t kept_bytes = 0;  // Those, and the gaps in retired spans.
    std::uint64_t work = 0;
    std::uint64_t checked_stores = 0;  // By the write barrier, since the cycle before began.
  };

  explicit Generations(Mode mode) noexcept : mode_(mode) {}

  // `period_bytes` is how much more can be in use before the next full cycle has to begin.
  void end_full(std::uint64_t work, std::uint64_t period_bytes) noexcept;
  void end_young(const YoungResult& result) noexcept;

  bool wanted() const noexcept;
  // Whether it is time to look at the old objects, however few have been added. The program may
  // have dropped them, and then their memory, weak references and finalizers wait for a full cycle.
  bool needs_full() const noexcept;
  // How much to allocate between two young cycles.
  std::uint64_t nursery_bytes() const noexcept;
  std::uint64_t expected_work(std::uint64_t young_bytes) const noexcept;

 private:
  const Mode mode_;
  double full_work_ = 0;
  std::uint64_t period_bytes_ = 0;
  std::uint64_t allocated_bytes_ = 0;  // Since the last full cycle.
  double balance_ = 0;
  std::uint64_t nursery_bytes_ = 0;  // As wanted, before its bounds.
  double work_per_young_byte_ = 1;
};

}  // namespace tare::gc
