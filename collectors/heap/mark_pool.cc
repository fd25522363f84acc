#include "collectors/heap/mark_pool.h"

namespace tare::gc {
namespace {

constexpr std::size_t kStacksPerShare = 64;
constexpr std::size_t kGlobalsPerShare = 256;
constexpr std::size_t kReferencesPerShare = 64;

}  // namespace

void MarkPool::begin() noexcept {
  const std::size_t references = references_.begin_tracing();
  std::unique_lock lock(mutex_);
  work_done_.store(0, std::memory_order_relaxed);
  marked_bytes_.store(0, std::memory_order_relaxed);
  if (space_.extent() == Extent::kYoung) std::swap(grey_, remembered_);
  remembered_.clear();
  stacks_left_ = world_.stacks().size();
  globals_left_ = world_.globals().size();
  references_left_ = references;
  unlock(lock);
}

bool MarkPool::begin_next_stage() noexcept {
  const std::size_t references = references_.begin_next_stage();
  if (references == 0) return false;
  std::unique_lock lock(mutex_);
  references_left_ = references;
  unlock(lock);
  return true;
}

std::optional<MarkPool::Share> MarkPool::take(GreyEntry* into, bool holder) noexcept {
  if (!has_work()) return std::nullopt;
  std::unique_lock lock(mutex_);
  Share share;
  // Roots first: a stack scanned here is one that its task doesn't have to scan.
  if (stacks_left_ != 0) {
    share.end_stack = stacks_left_;
    share.first_stack = stacks_left_ -= std::min(stacks_left_, kStacksPerShare);
  } else if (globals_left_ != 0) {
    share.end_global = globals_left_;
    share.first_global = globals_left_ -= std::min(globals_left_, kGlobalsPerShare);
  } else if (references_left_ != 0) {
    share.references = std::min(references_left_, kReferencesPerShare);
    references_left_ -= share.references;
  } else if (!grey_.empty()) {
    share.entries = grey_.pop(into);
  } else {
    return std::nullopt;
  }
  if (!holder) ++holders_;
  unlock(lock);
  return share;
}

void MarkPool::give(std::span<const GreyEntry> entries) noexcept {
  if (entries.empty()) return;
  std::unique_lock lock(mutex_);
  grey_.push(entries);
  unlock(lock);
}

void MarkPool::remember(std::span<const GreyEntry> objects) noexcept {
  const std::lock_guard lock(mutex_);
  remembered_.push(objects);
}

void MarkPool::let_go() noexcept {
  std::unique_lock lock(mutex_);
  --holders_;
  unlock(lock);
}

void MarkPool::shade(std::span<GreyEntry> objects) noexcept {
  const AddressMap map = space_.map();
  const Mark black = space_.colours().old();
  const Mark white = space_.colours().white();
  std::size_t grey = 0;
  std::uint64_t marked_bytes = 0;
  for (const GreyEntry entry : objects) {
    const void* object = reinterpret_cast<void*>(entry);
    const PageInfo& page = map.page_of(object);
    Mark* mark = map.mark_of(object, page);
    if ((load_mark(mark) & white) == 0 || !blacken(mark, black, page)) continue;
    marked_bytes += page.object_bytes;
    if (page.layout == nullptr) continue;
    objects[grey++] = reinterpret_cast<GreyEntry>(map.start_of_object(object, page)) | kScanTag;
  }
  if (marked_bytes != 0) count(0, marked_bytes);
  give(objects.first(grey));
}

void MarkPool::free_spare_packets() noexcept {
  std::array<PacketStack, 2> spare;  // Freed after the lock is dropped.
  const std::lock_guard lock(mutex_);
  if (grey_.empty()) std::swap(spare[0], grey_);
  if (remembered_.empty()) std::swap(spare[1], remembered_);
}

void MarkPool::await_change() noexcept {
  if (spin_until([&] { return state_.load(std::memory_order_relaxed) != kAllHeld; })) return;
  {
    const std::lock_guard lock(mutex_);
    if (state_.load(std::memory_order_relaxed) != kAllHeld) return;
    has_sleepers_ = true;
  }
  // The state may change and change back before the sleep begins, and then no wake would come.
  constexpr std::uint64_t kMostSleepNs = 1'000'000;
  futex_wait(state_, kAllHeld, monotonic_ns() + kMostSleepNs);
}

void MarkPool::unlock(std::unique_lock<BriefMutex>& lock) noexcept {
  State state = holders_ != 0 ? kAllHeld : kDrained;
  if (stacks_left_ + globals_left_ + references_left_ != 0 || !grey_.empty()) state = kHasWork;
  state_.store(state, std::memory_order_release);
  const bool wake = has_sleepers_ && state != kAllHeld;
  if (wake) has_sleepers_ = false;
  lock.unlock();
  if (wake) futex_wake_all(state_);
}

}  // namespace tare::gc
