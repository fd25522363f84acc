#include "harness/conformance/soak/supervisor.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "runtime/base/clock.h"
#include "runtime/base/process.h"

namespace tare::soak {
namespace {

constexpr unsigned kPollMicroseconds = 10'000;
// A longer gap between two polls means that this process was stopped, and the child with it.
constexpr std::uint64_t kLongestPollNs = 100'000'000;

std::uint64_t to_ns(const timeval& time) {
  return static_cast<std::uint64_t>(time.tv_sec) * kNsPerSecond +
         static_cast<std::uint64_t>(time.tv_usec) * 1000;
}

}  // namespace

Supervisor::Supervisor(std::uint64_t patience_ns) : patience_ns_(patience_ns) {
  void* memory =
      mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  tally_ = new (memory) Tally;
}

Supervisor::~Supervisor() { munmap(tally_, sizeof(Tally)); }

std::string Supervisor::run(FunctionRef<void(Tally&)> body) {
  std::fflush(nullptr);
  return watch(fork_child([&]() noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    body(*tally_);
    std::exit(0);  // Not _exit: the sanitizers give their verdict here.
  }));
}

std::string Supervisor::watch(int child) {
  std::uint64_t seen_steps = tally_->steps;
  std::uint64_t idle_ns = 0;
  bool stopped = false;
  bool hung = false;
  for (std::uint64_t polled_ns = monotonic_ns();;) {
    usleep(kPollMicroseconds);
    const std::uint64_t now_ns = monotonic_ns();
    const std::uint64_t passed_ns = stopped ? 0 : std::min(now_ns - polled_ns, kLongestPollNs);
    polled_ns = now_ns;
    running_ns_ += passed_ns;

    int status = 0;
    rusage usage{};
    const pid_t changed =
        checked(wait4(child, &status, WNOHANG | WUNTRACED | WCONTINUED, &usage), "wait4");
    if (changed != 0 && (WIFEXITED(status) || WIFSIGNALED(status))) {
      cpu_ns_ += to_ns(usage.ru_utime) + to_ns(usage.ru_stime);
      if (hung) return fmt::format("hung: no progress for {:g} s", 1e-9 * double(patience_ns_));
      if (WIFSIGNALED(status)) return fmt::format("died: {}", strsignal(WTERMSIG(status)));
      return WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with {}", WEXITSTATUS(status));
    }
    if (changed != 0) stopped = WIFSTOPPED(status);

    const std::uint64_t steps = tally_->steps;
    idle_ns = steps == seen_steps ? idle_ns + passed_ns : 0;
    seen_steps = steps;
    if (idle_ns >= patience_ns_) {
      // SIGABRT first, which leaves a core file if those are enabled.
      kill(child, hung ? SIGKILL : SIGABRT);
      hung = true;
      idle_ns = 0;
    }
  }
}

}  // namespace tare::soak
