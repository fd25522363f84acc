#pragma once

#include <cstddef>
#include <cstdint>

namespace tare::gc {

// Address space that reads as zeroes and takes memory only where it is touched.
class Reservation {
 public:
  // kSparse never gets huge pages, even where the system gives them unasked. kHuge asks for them
  // only where the system's pages are 4 KiB: with larger pages, a huge page is 32 or 512 MiB.
  enum class Pages : std::uint8_t { kDefault, kSparse, kHuge };

  // Throws std::bad_alloc if the system refuses.
  explicit Reservation(std::size_t bytes, Pages pages = Pages::kDefault);
  ~Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  // The most, up to `bytes`, that this process can reserve with as much again to spare.
  static std::size_t affordable(std::size_t bytes) noexcept;

  static std::size_t system_page_bytes() noexcept;
  static bool suits_huge_pages(std::size_t page_bytes) noexcept { return page_bytes == 4096; }
  static void allow_huge_pages(void* start, std::size_t bytes, bool allowed) noexcept;

  // Makes the bytes between two offsets resident, and leaves their contents alone.
  void fault_in(std::size_t first, std::size_t end) const noexcept;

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
