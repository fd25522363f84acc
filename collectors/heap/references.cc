#include "collectors/heap/references.h"

namespace tare::gc {
namespace {

template <class T>
T pop_front(std::deque<T>& queue) noexcept {
  const T front = queue.front();
  queue.pop_front();
  return front;
}

}  // namespace

void References::add_weak(void** cell, void* target) {
  const std::lock_guard lock(mutex_);
  weak_.push_back(cell);
  *cell = target;
}

void References::add_finalizer(const Finalization& finalization) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(finalization);
}

std::optional<Finalization> References::take_due() noexcept {
  const std::lock_guard lock(mutex_);
  if (due_.empty()) return std::nullopt;
  return pop_front(due_);
}

std::size_t References::begin_tracing() noexcept {
  const std::lock_guard lock(mutex_);
  stage_ = Stage::kTracing;
  return due_.size();
}

std::size_t References::begin_next_stage() noexcept {
  const std::lock_guard lock(mutex_);
  if (stage_ == Stage::kSettling) return 0;
  if (stage_ == Stage::kJudging && !condemned_.empty()) {
    stage_ = Stage::kReviving;
    return condemned_.size();
  }
  weak_left_ = weak_.size();
  if (stage_ == Stage::kTracing) {
    stage_ = weak_.empty() && waiting_.empty() ? Stage::kSettling : Stage::kJudging;
    return weak_left_ + waiting_.size();
  }
  stage_ = Stage::kSettling;
  return weak_left_ + condemned_.size();
}

void References::visit(std::size_t count, FunctionRef<void(void*)> mark) noexcept {
  const std::lock_guard lock(mutex_);
  for (; count != 0 && weak_left_ != 0; --count, --weak_left_) visit_weak();
  for (; count != 0; --count) visit_finalizer(mark);
}

void References::for_each_kept(FunctionRef<void(void*)> check) const noexcept {
  for (const Finalization& entry : due_) check(entry.object);
  if (stage_ != Stage::kSettling) return;
  for (const Finalization& entry : waiting_) check(entry.object);
  for (void** cell : weak_) {
    check(static_cast<void*>(cell));
    check(*cell);
  }
}

void References::visit_weak() noexcept {
  void** cell = pop_front(weak_);
  if (stage_ == Stage::kJudging) {
    // Clears the cell even if the cell itself is white, because a finalizer may yet read it.
    if (!space_.is_black(*cell)) return __atomic_store_n(cell, nullptr, __ATOMIC_RELAXED);
  } else if (!space_.is_black(cell)) {
    return;
  }
  weak_.push_back(cell);
}

void References::visit_finalizer(FunctionRef<void(void*)> mark) noexcept {
  switch (stage_) {
    case Stage::kTracing:
      // Mutators also take from the front, so the entries not yet visited always come first.
      if (!due_.empty()) mark(due_.emplace_back(pop_front(due_)).object);
      break;
    case Stage::kJudging: {
      const Finalization entry = pop_front(waiting_);
      (space_.is_black(entry.object) ? waiting_ : condemned_).push_back(entry);
      break;
    }
    case Stage::kReviving:
      mark(condemned_.emplace_back(pop_front(condemned_)).object);
      break;
    case Stage::kSettling:
      due_.push_back(pop_front(condemned_));
      break;
  }
}

}  // namespace tare::gc
