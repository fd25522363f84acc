#include "harness/gate/calibration/load.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <vector>

#include "runtime/base/process.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

constexpr std::size_t kCopiedBytes = 32 * kMiB;

[[noreturn]] void copy_for_ever(pid_t parent) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "tare-load");
  if (getppid() != parent) _exit(0);
  std::vector<char> memory(2 * kCopiedBytes, 1);
  for (;;) {
    std::memcpy(memory.data(), memory.data() + kCopiedBytes, kCopiedBytes);
    asm volatile("" : : "r"(memory.data()) : "memory");  // The copy must happen.
  }
}

}  // namespace

Load::Load() {
  const pid_t parent = getpid();
  pid_ = fork_child([&] { copy_for_ever(parent); });
}

Load::~Load() { kill_child(pid_); }

}  // namespace tare::gate
