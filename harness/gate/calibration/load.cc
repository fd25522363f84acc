#include "harness/gate/calibration/load.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <vector>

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
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (pid_ == 0) copy_for_ever(parent);
}

Load::~Load() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

}  // namespace tare::gate
