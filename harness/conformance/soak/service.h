// A service's life, with each day compressed into a fraction of a second: threads that come and go,
// objects of many layouts, a peak, forks, and an idle night.
#pragma once

#include <string>

#include "harness/conformance/soak/scenario.h"

namespace tare::soak {

struct Service {
  // Aborts, saying why, if an object is damaged, a child fails, or at the end of a day the process
  // has more memory, mappings, threads or descriptors than in its first days. Returns a summary of
  // those levels. It changes malloc's settings, so run it in a process of its own.
  std::string run(Tally& tally) const;

  Scenario::Kind kind;
  std::uint64_t seed;
  std::uint64_t days;
  // A sanitizer has memory and mappings of its own, and allows no thread in a forked child.
  bool sanitized = false;
};

}  // namespace tare::soak
