#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

namespace tare::compact {

// A queue that yields pages oldest first. Most pages arrive in order of age and pass through a ring
// in constant time; the others go to a heap. Only the constructor allocates.
class AgeQueue {
 public:
  struct Entry {
    std::uint64_t ticks;
    std::uint32_t number;
    bool operator>(const Entry& other) const noexcept { return ticks > other.ticks; }
  };

  explicit AgeQueue(std::size_t capacity) : ring_(capacity) { heap_.reserve(capacity); }

  bool empty() const noexcept { return ring_size_ == 0 && heap_.empty(); }
  const Entry& oldest() const noexcept {
    return oldest_is_in_heap() ? heap_.front() : ring_[head_];
  }

  void push(const Entry& entry) noexcept {
    if (ring_size_ == 0 || !(ring_[wrap(head_ + ring_size_ - 1)] > entry)) {
      ring_[wrap(head_ + ring_size_++)] = entry;
    } else {
      heap_.push_back(entry);
      std::push_heap(heap_.begin(), heap_.end(), std::greater());
    }
  }

  void pop() noexcept {
    if (oldest_is_in_heap()) {
      std::pop_heap(heap_.begin(), heap_.end(), std::greater());
      heap_.pop_back();
    } else {
      head_ = wrap(head_ + 1);
      --ring_size_;
    }
  }

  void clear() noexcept {
    ring_size_ = 0;
    heap_.clear();
  }

 private:
  bool oldest_is_in_heap() const noexcept {
    return ring_size_ == 0 || (!heap_.empty() && ring_[head_] > heap_.front());
  }
  std::size_t wrap(std::size_t index) const noexcept {
    return index < ring_.size() ? index : index - ring_.size();
  }

  std::vector<Entry> ring_;
  std::size_t head_ = 0;
  std::size_t ring_size_ = 0;
  std::vector<Entry> heap_;
};

}  // namespace tare::compact
