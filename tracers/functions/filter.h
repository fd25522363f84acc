// Decides which functions are left out, from the symbol tables of the objects' files.
//
// Judging an object allocates, which a signal handler or the program's own malloc could not afford.
// So all of an object's functions are judged at once, and those of the objects that the program
// starts with are judged before it runs.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/base/strings.h"
#include "tracers/functions/objects.h"

namespace tare::functions {

// It is never destroyed, as threads may run until the process ends.
class Filter {
 public:
  Filter(Strings globs, std::uint64_t least_bytes);

  // `offset` is any of the function's addresses, as the linker gave it.
  bool leaves_out(const LoadedObject& object, std::uintptr_t offset);

 private:
  struct Range {
    std::uintptr_t start;
    std::uintptr_t end;
  };
  // Never changes once it is in the list.
  struct Verdicts {
    std::uint32_t object_key;
    std::vector<Range> left_out;  // By start.
    const Verdicts* next;
  };

  bool is_empty() const noexcept { return globs_.empty() && least_bytes_ == 0; }
  bool matches(std::string_view symbol) const;
  std::vector<Range> judge(const LoadedObject& object) const;
  const Verdicts& verdicts_on(const LoadedObject& object);

  const Strings globs_;
  const std::uint64_t least_bytes_;
  std::atomic<const Verdicts*> verdicts_ = nullptr;
};

}  // namespace tare::functions
