#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <new>
#include <span>

namespace tare {

// The storage of a log that is written while timing. It never moves, and only what is used becomes
// resident. The first `touched` entries are resident at once, so that most runs take no fault here.
template <class T>
class SparseArray : public std::span<T> {
 public:
  SparseArray(std::size_t capacity, std::size_t touched) : std::span<T>(map(capacity), capacity) {
    // Zeroing a huge page would be a stall of the log's own making.
    madvise(this->data(), this->size_bytes(), MADV_NOHUGEPAGE);
    std::fill_n(this->begin(), std::min(capacity, touched), T{});
  }
  ~SparseArray() { munmap(this->data(), this->size_bytes()); }
  SparseArray(const SparseArray&) = delete;
  SparseArray& operator=(const SparseArray&) = delete;

 private:
  static T* map(std::size_t capacity) {
    void* memory = mmap(nullptr, capacity * sizeof(T), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    return static_cast<T*>(memory);
  }
};

}  // namespace tare
