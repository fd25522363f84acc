// Presents libgc's finalizers, which are unordered and run on demand, as the queue that the
// collector contract asks for.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "tare/collector.h"

namespace tare::boehm {

class FinalizerQueue {
 public:
  FinalizerQueue();

  // Throws OutOfMemory.
  void add(void* object, const Finalizer& finalizer);
  std::optional<Finalization> take();

  // The objects whose finalizers are due, which are roots. The caller holds libgc's lock.
  const std::vector<Finalization>& due() const noexcept { return due_; }

 private:
  static void enqueue(void* object, void* record);

  // Tells this queue's objects from those that an earlier collector left in the heap.
  const std::uint64_t number_;
  // Held by take(), so that it misses no object that another thread is moving to due_.
  std::mutex taking_;
  std::vector<Finalization> due_;
};

}  // namespace tare::boehm
