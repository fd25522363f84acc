#pragma once

#include <unistd.h>

#include <vector>

#include "runtime/base/affinity.h"

namespace tare::gc {

// Keeps a helper thread off one CPU. The kernel often wakes a thread on its waker's CPU although
// another is idle, above all in a virtual machine, where an idle CPU looks preempted. The two can
// then share that CPU for seconds.
class CpuAvoider {
 public:
  static constexpr int kNone = -1;

  // Applies to the calling thread, in place of the last call. It keeps within the CPUs that anyone
  // else has confined the thread to.
  void avoid(int cpu) noexcept {
    if (cpu == avoided_) return;
    avoided_ = cpu;
    // The whole process may have been confined to just the CPUs that the last call chose.
    if (std::vector<unsigned> now = allowed_cpus();
        now != chosen_ || now == allowed_cpus(getpid())) {
      allowed_ = std::move(now);
    }
    chosen_ = allowed_;
    if (chosen_.size() > 1) std::erase(chosen_, static_cast<unsigned>(cpu));
    pin_to_cpus(chosen_);
  }

 private:
  int avoided_ = kNone;
  std::vector<unsigned> allowed_, chosen_;
};

}  // namespace tare::gc
