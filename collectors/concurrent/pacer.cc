#include "collectors/concurrent/pacer.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace tare::gc {
namespace {

// As shares of the room between live and goal.
constexpr double kLeastRunway = 0.05;
constexpr double kMostRunway = 0.5;
// As shares of the runway: where work starts to fall due, which gives the background time to wake,
// and where marking aims to end.
constexpr double kGrace = 0.05;
constexpr double kMargin = 0.9;
// The share of its time that a mutator keeps, if it has to assist.
constexpr double kUtilisation = 0.5;
// How much more than its share an allocation does, if the marking has fallen behind.
constexpr double kCatchUp = 1.25;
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
  schedule(used_bytes, now_ns,
           std::max(goal_bytes_ - std::min(goal_bytes_, used_bytes),
                    whole(kLeastRunway * real(room_bytes_))),
           expected_work_ != 0 ? expected_work_ : used_bytes);
  stall_bytes_ = std::max(stall_bytes_, used_bytes + 2 * runway_bytes_);
}

void Pacer::begin_young_marking(std::uint64_t used_bytes, std::uint64_t now_ns,
                                std::uint64_t runway_bytes, std::uint64_t expected_work) noexcept {
  schedule(used_bytes, now_ns, runway_bytes, expected_work);
}

void Pacer::schedule(std::uint64_t used_bytes, std::uint64_t now_ns, std::uint64_t runway_bytes,
                     std::uint64_t work) noexcept {
  unassisted_bytes_ += used_bytes - std::min(used_bytes, end_bytes_);
  unassisted_ns_ += now_ns - end_ns_;
  start_ns_ = now_ns;
  start_bytes_ = used_bytes;
  runway_bytes_ = runway_bytes + 1;
  work_per_byte_ = real(work) / ((kMargin - kGrace) * real(runway_bytes_));
  overrun_work_per_byte_ = kOverrunHaste * std::max(work_per_byte_, 1.0);
}

void Pacer::end_young_marking(std::uint64_t used_bytes, std::uint64_t now_ns) noexcept {
  end_ns_ = now_ns;
  end_bytes_ = used_bytes;
  stall_bytes_ = planned_stall_bytes() + excused_bytes_.exchange(0, std::memory_order_relaxed);
}

void Pacer::end_marking(const MarkingResult& result) noexcept {
  const double bytes_per_ns =
      real(std::exchange(unassisted_bytes_, 0)) / real(std::exchange(unassisted_ns_, 0) + 1);
  // The shares of the whole marking that the background, and assists, can do in a nanosecond.
  const std::uint64_t background_work = result.work - std::min(result.work, result.assist_work);
  const double background_pace =
      real(background_work + 1) / real(result.work + 1) / real(result.now_ns - start_ns_ + 1);
  const double assist_pace = (1 - kUtilisation) * real(result.mutators) / real(result.cpu_ns + 1);
  const double alone = bytes_per_ns / background_pace / kMargin;
  const double assisted = kUtilisation * bytes_per_ns / (background_pace + assist_pace) / kMargin;
  const double most = kMostRunway * real(room_bytes_);
  // The runway rises at once and falls slowly, because starting early costs less than assists do.
  wanted_runway_bytes_ =
      std::max(std::min(alone <= most || result.has_idled ? alone : assisted, most),
               0.75 * std::min(wanted_runway_bytes_, most));
  end_ns_ = result.now_ns;
  end_bytes_ = result.live_bytes + result.used_bytes - start_bytes_;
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
  const double bytes = real(allocated(used_bytes));
  const double runway = real(runway_bytes_);
  return whole(work_per_byte_ * (std::clamp(bytes, kGrace * runway, runway) - kGrace * runway) +
               overrun_work_per_byte_ * std::max(bytes - runway, 0.0));
}

std::uint64_t Pacer::most_work_for(std::uint64_t bytes, std::uint64_t used_bytes) const noexcept {
  const bool overrun = allocated(used_bytes) > runway_bytes_;
  return whole(real(bytes) * (overrun ? overrun_work_per_byte_ : kCatchUp * work_per_byte_));
}

std::uint64_t Pacer::planned_stall_bytes() const noexcept {
  return goal_bytes_ + std::max(goal_bytes_ / 8, kLeastOverrunBytes);
}

void Pacer::plan(std::uint64_t live_bytes, std::uint64_t headroom_bytes) noexcept {
  // Spans' tails and threads' caches take some of the capacity.
  const std::uint64_t ceiling = usable_bytes_.load(std::memory_order_relaxed) / 32 * 31;
  const std::uint64_t most_room = ceiling - std::min(ceiling, live_bytes);
  room_bytes_ = std::min(headroom_bytes, most_room);
  goal_bytes_ = live_bytes + room_bytes_;
  stall_bytes_ = planned_stall_bytes();
  const double room = real(room_bytes_);
  trigger_bytes_ = goal_bytes_ -
                   whole(std::clamp(wanted_runway_bytes_, kLeastRunway * room, kMostRunway * room));
  // When the heap is nearly full, cycles would run back to back and free almost nothing. Let it
  // fill instead, and let the allocator decide between a collection and OutOfMemory.
  if (most_room < capacity_bytes_ / 32) trigger_bytes_ = std::numeric_limits<std::uint64_t>::max();
}

}  // namespace tare::gc
