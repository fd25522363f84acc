#include "collectors/concurrent/pacer.h"

#include <algorithm>
#include <limits>

namespace tare::gc {
namespace {

// As shares of the room between live and goal.
constexpr double kLeastRunway = 0.05;
constexpr double kAssistedRunway = 0.2;
// Marking aims to end this far along the runway.
constexpr double kMargin = 0.9;
// How much faster work falls due past the goal, as when the live data has grown.
constexpr double kOverrunHaste = 4;
// The least distance from goal to stall, so that a small heap doesn't stall when a marker is
// preempted.
constexpr std::uint64_t kLeastOverrunBytes = 16 << 20;
constexpr std::uint64_t kLeastExcusedBytes = 1 << 20;

double real(std::uint64_t value) noexcept { return static_cast<double>(value); }
std::uint64_t whole(double value) noexcept { return static_cast<std::uint64_t>(value); }

}  // namespace

Pacer::Pacer(std::uint64_t capacity_bytes, std::uint64_t headroom_bytes) noexcept
    : capacity_bytes_(capacity_bytes),
      usable_bytes_(capacity_bytes),
      wanted_runway_bytes_(real(std::min(capacity_bytes, headroom_bytes))) {
  plan(0, headroom_bytes);
}

void Pacer::begin_marking(std::uint64_t used_bytes, std::uint64_t now_ns) noexcept {
  allocated_per_ns_ =
      real(used_bytes - std::min(used_bytes, end_bytes_)) / real(now_ns - end_ns_ + 1);
  start_ns_ = now_ns;
  start_bytes_ = used_bytes;
  runway_bytes_ = std::max(goal_bytes_ - std::min(goal_bytes_, used_bytes),
                           whole(kLeastRunway * real(room_bytes_)) + 1);
  const std::uint64_t work = expected_work_ != 0 ? expected_work_ : used_bytes;
  work_per_byte_ = std::max(1.0, real(work) / (kMargin * real(runway_bytes_)));
  stall_bytes_ = std::max(stall_bytes_, used_bytes + 2 * runway_bytes_);
}

void Pacer::end_marking(const MarkingResult& result) noexcept {
  const std::uint64_t background_work = result.work - std::min(result.work, result.assist_work);
  const double alone_ns =
      real(result.now_ns - start_ns_) * real(result.work) / real(background_work + 1);
  const double needed = allocated_per_ns_ * alone_ns;
  end_ns_ = result.now_ns;
  end_bytes_ = result.live_bytes + result.used_bytes - start_bytes_;
  // The runway rises at once and falls slowly, because starting early costs less than assists do.
  wanted_runway_bytes_ =
      std::max(std::min(needed / kMargin, real(room_bytes_)), 0.75 * wanted_runway_bytes_);
  expected_work_ = result.work;
  const std::uint64_t usable = usable_bytes_.load(std::memory_order_relaxed);
  usable_bytes_.store(usable + (capacity_bytes_ - usable) / 64, std::memory_order_relaxed);
  plan(result.live_bytes, result.headroom_bytes);
  // The allocation left out of the schedule is still in use, and the live size doesn't count it
  // yet.
  stall_bytes_ += excused_bytes_.exchange(0, std::memory_order_relaxed);
}

void Pacer::note_request(std::uint64_t bytes) noexcept {
  if (bytes < kLeastExcusedBytes) return;
  std::uint64_t excused = excused_bytes_.load(std::memory_order_relaxed);
  while (excused < bytes &&
         !excused_bytes_.compare_exchange_weak(excused, bytes, std::memory_order_relaxed)) {
  }
}

void Pacer::note_full(std::uint64_t used_bytes) noexcept {
  usable_bytes_.store(std::min(used_bytes, capacity_bytes_), std::memory_order_relaxed);
}

std::uint64_t Pacer::work_due(std::uint64_t used_bytes) const noexcept {
  const std::uint64_t allocated = std::max(paced(used_bytes), start_bytes_) - start_bytes_;
  const std::uint64_t overrun = allocated - std::min(allocated, runway_bytes_);
  return whole(work_per_byte_ * (real(allocated - overrun) + kOverrunHaste * real(overrun)));
}

void Pacer::plan(std::uint64_t live_bytes, std::uint64_t headroom_bytes) noexcept {
  // Spans' tails and threads' caches take some of the capacity.
  const std::uint64_t ceiling = usable_bytes_.load(std::memory_order_relaxed) / 32 * 31;
  const std::uint64_t most_room = ceiling - std::min(ceiling, live_bytes);
  room_bytes_ = std::min(headroom_bytes, most_room);
  goal_bytes_ = live_bytes + room_bytes_;
  stall_bytes_ = goal_bytes_ + std::max(goal_bytes_ / 8, kLeastOverrunBytes);
  const double room = real(room_bytes_);
  const double most_runway = std::max(room - wanted_runway_bytes_, kAssistedRunway * room);
  trigger_bytes_ =
      goal_bytes_ - whole(std::clamp(wanted_runway_bytes_, kLeastRunway * room, most_runway));
  // When the heap is nearly full, cycles would run back to back and free almost nothing. Let it
  // fill instead, and let the allocator decide between a collection and OutOfMemory.
  if (most_room < capacity_bytes_ / 32) trigger_bytes_ = std::numeric_limits<std::uint64_t>::max();
}

}  // namespace tare::gc
