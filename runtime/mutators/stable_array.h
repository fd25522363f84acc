#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <stdexcept>

namespace tare {

// An array that only grows and never moves its elements, so that a collector can walk it by index
// while mutators append. Appends must not overlap one another.
template <class T>
class StableArray {
 public:
  T& append() {
    const std::size_t index = size_.load(std::memory_order_relaxed);
    if (index == kChunkSize * kMostChunks) throw std::length_error("more than 16 million roots");
    auto& chunk = chunks_[index / kChunkSize];
    if (!chunk) chunk = std::make_unique<std::array<T, kChunkSize>>();
    size_.store(index + 1, std::memory_order_release);  // Publishes the chunk to size()'s caller.
    return (*this)[index];
  }

  std::size_t size() const noexcept { return size_.load(std::memory_order_acquire); }
  T& operator[](std::size_t index) noexcept {
    return (*chunks_[index / kChunkSize])[index % kChunkSize];
  }

 private:
  static constexpr std::size_t kChunkSize = 4096;
  static constexpr std::size_t kMostChunks = 4096;

  std::atomic<std::size_t> size_{0};
  std::array<std::unique_ptr<std::array<T, kChunkSize>>, kMostChunks> chunks_;
};

}  // namespace tare
