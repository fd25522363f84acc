// Background load, for measuring the gate on a busy machine.
#pragma once

#include <sys/types.h>

namespace tare::gate {

// A process that copies memory flat out, which takes a CPU, the shared cache and the memory bus. It
// ends with this object, or with this process.
class Load {
 public:
  Load();
  Load(const Load&) = delete;
  Load& operator=(const Load&) = delete;
  ~Load();

 private:
  pid_t pid_;
};

}  // namespace tare::gate
