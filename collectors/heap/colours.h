// What an object's mark means. Marks are bytes, so that markers set them with plain stores.
//
// A mark is kFree, or one of four colours: two for old objects and two for young. A cycle whitens
// objects without touching them, by swapping the meanings of a pair. Every cycle swaps the young
// pair, and a full cycle swaps the old pair too. Marking makes a white object old. So an old object
// stays marked from one young cycle to the next, which is why such marks are called sticky.
#pragma once

#include <cstdint>

namespace tare::gc {

using Mark = std::uint8_t;
inline constexpr Mark kFree = 0;
// Added to a young colour once the object is in the remembered set. It only saves duplicates.
inline constexpr Mark kRemembered = 16;

enum class Extent : std::uint8_t { kFull, kYoung };

// Each colour is one bit, so a set of colours is a mask.
class Colours {
 public:
  static constexpr Mark kOldPair = 1 | 2;
  static constexpr Mark kYoungPair = 4 | 8;

  Mark old() const noexcept { return old_; }
  // Of objects made since the last cycle began, if they were made young.
  Mark young() const noexcept { return young_; }
  // The objects that this cycle keeps so far, and those that it may free.
  Mark black() const noexcept { return old_ | young_; }
  Mark white() const noexcept { return black() ^ (kOldPair | kYoungPair); }

  void whiten(Extent extent) noexcept {
    young_ ^= kYoungPair;
    if (extent == Extent::kFull) old_ ^= kOldPair;
  }

 private:
  Mark old_ = 1;
  Mark young_ = 4;
};

}  // namespace tare::gc
