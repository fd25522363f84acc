#pragma once

#include <cstddef>
#include <cstdint>

namespace tare::gc {

// Address space that reads as zeroes and takes memory only where it is touched.
class Reservation {
 public:
  enum class Pages : std::uint8_t { kSmall, kHuge };

  // Throws std::bad_alloc if the system refuses.
  explicit Reservation(std::size_t bytes, Pages pages = Pages::kSmall);
  ~Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  // The most, up to `bytes`, that this process can reserve with as much again to spare.
  static std::size_t affordable(std::size_t bytes) noexcept;

  // Gives whole pages back, after which they read as zeroes. False if the system refuses, as it
  // does for locked memory.
  static bool release(void* start, std::size_t bytes) noexcept;

  template <class T>
  T* as() const noexcept {
    return static_cast<T*>(start_);
  }

 private:
  std::size_t mapped_bytes_;
  void* mapping_;
  void* start_;
};

}  // namespace tare::gc
