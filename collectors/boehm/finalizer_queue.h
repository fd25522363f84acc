// libgc's finalizers, in no order and on demand, as the contract's queue.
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

  // These are roots. Needs the library's lock.
  const std::vector<Finalization>& due() const noexcept { return due_; }

 private:
  static void enqueue(void* object, void* record);

  const std::uint64_t number_;  // An earlier collector's objects may still be about.
  std::mutex taking_;           // So that no taker misses one that another is moving to due_.
  std::vector<Finalization> due_;
};

}  // namespace tare::boehm
