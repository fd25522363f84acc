#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/base/affinity.h"

namespace tare {

// Confines the calling thread, and those that it starts, to the first `count` of its allowed CPUs.
// The destructor frees the calling thread again.
class CpuConfinement {
 public:
  explicit CpuConfinement(std::size_t count) {
    if (count < allowed_.size()) pin_to_cpus(std::span(allowed_).first(count));
  }
  CpuConfinement(const CpuConfinement&) = delete;
  CpuConfinement& operator=(const CpuConfinement&) = delete;
  ~CpuConfinement() { pin_to_cpus(allowed_); }

 private:
  const std::vector<unsigned> allowed_ = allowed_cpus();
};

}  // namespace tare
