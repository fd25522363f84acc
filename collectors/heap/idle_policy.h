// Decides when to collect a program that has stopped allocating, and so would never start a cycle.
//
// The scavenger looks at the program twice in each CollectorConfig::idle_ns. After two quiet looks,
// a collection is due if the program has allocated since the last collection, or if its roots have
// changed and then stayed the same. A program that has only run may still have dropped data by a
// store to a field, which can't be seen, so it is collected at growing intervals. A program that
// hasn't run at all is not collected.
#pragma once

#include <cstdint>

namespace tare::gc {

class IdlePolicy {
 public:
  static constexpr unsigned kLooksUntilIdle = 2;

  // The first half of a look. True if the program has allocated next to nothing since the last
  // look, and the heap is large enough to be worth a collection.
  bool is_quiet(std::uint64_t cycles, std::uint64_t used_bytes,
                std::uint64_t resident_bytes) noexcept;
  // The second half of a look, if is_quiet was true. `roots` is a digest of the program's roots. If
  // this returns true, the caller runs a cycle.
  bool is_due(bool has_run, std::uint64_t roots) noexcept;

 private:
  // As of the last look.
  std::uint64_t cycles_ = 0;
  std::uint64_t used_bytes_ = 0;
  std::uint64_t roots_ = 0;
  unsigned looks_with_same_roots_ = 0;
  unsigned quiet_looks_ = 0;  // In a row, and since the last collection.

  // Since the last collection.
  bool has_allocated_ = true;
  bool has_run_ = false;
  std::uint64_t collected_roots_ = 0;
  unsigned looks_between_ = 0;  // Between collections of a program that has only run.
};

}  // namespace tare::gc
