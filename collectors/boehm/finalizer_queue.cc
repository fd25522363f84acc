#include "collectors/boehm/finalizer_queue.h"

#include <atomic>

#include "collectors/boehm/library.h"

namespace tare::boehm {
namespace {

std::atomic<std::uint64_t> latest_queue{0};

// Lives in libgc's heap. It is never scanned, because what a finalizer captures is not a root.
struct FinalizerRecord {
  FinalizerQueue* queue;
  std::uint64_t queue_number;
  Finalizer finalizer;
};

}  // namespace

FinalizerQueue::FinalizerQueue() : number_(++latest_queue) {}

void FinalizerQueue::add(void* object, const Finalizer& finalizer) {
  void* memory = GC_malloc_atomic(sizeof(FinalizerRecord));
  if (memory == nullptr) throw OutOfMemory();
  void* const record = new (memory) FinalizerRecord{this, number_, finalizer};
  void* previous = this;  // libgc's only sign of failure is to leave this unchanged.
  GC_register_finalizer_no_order(object, enqueue, record, nullptr, &previous);
  if (previous == this) throw OutOfMemory();
}

std::optional<Finalization> FinalizerQueue::take() {
  const std::lock_guard lock(taking_);
  GC_invoke_finalizers();
  std::optional<Finalization> taken;
  with_library_lock([&] {
    if (due_.empty()) return;
    taken = due_.back();
    due_.pop_back();
  });
  return taken;
}

void FinalizerQueue::enqueue(void* object, void* record) {
  const auto& mine = *static_cast<FinalizerRecord*>(record);
  if (mine.queue_number != latest_queue) return;
  with_library_lock([&] { mine.queue->due_.push_back({object, mine.finalizer}); });
}

}  // namespace tare::boehm
