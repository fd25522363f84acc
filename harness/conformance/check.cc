#include "harness/conformance/check.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "harness/conformance/own_process.h"
#include "harness/conformance/verdict.h"
#include "runtime/base/errors.h"

namespace tare::conformance {
namespace {

constexpr std::size_t kLongestTextBytes = 3500;  // Short enough that a write to a pipe is atomic.

std::uint64_t check_seed = 1;
pid_t check_process = 0;

// Takes no lock, which a stopped thread, or one that a fork left behind, might hold.
void write_status(CheckStatus status, std::string_view text) noexcept {
  const std::string line = status_line(status, text.substr(0, kLongestTextBytes));
  while (write(STDOUT_FILENO, line.data(), line.size()) < 0 && errno == EINTR) continue;
}

}  // namespace

std::uint64_t seed() noexcept { return check_seed; }

void fail_with(std::string_view evidence) noexcept {
  write_status(CheckStatus::kFail, evidence);
  _exit(1);
}

void skip(std::string_view reason) noexcept {
  write_status(CheckStatus::kSkip, reason);
  _exit(0);
}

void stage(std::string_view doing) noexcept { write_status(CheckStatus::kStage, doing); }
void observe(std::string_view finding) noexcept { write_status(CheckStatus::kObserve, finding); }

void become_check(const Plugin& plugin, const Check& check, std::uint64_t seed,
                  const std::function<void()>& before_body) {
  check_seed = seed;
  check_process = getpid();
  // Some checks crash a child on purpose, and a core file takes seconds to write.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  try {
    if (before_body) before_body();
    if (plugin.unavailable != nullptr) {
      if (const std::string reason = plugin.unavailable(); !reason.empty()) skip(reason);
    }
    check.body(plugin);
  } catch (const UsageError& error) {
    fail("an exception escaped: {}{}{}", error.what(), error.fix().empty() ? "" : "; ",
         error.fix());
  } catch (const std::exception& error) {
    fail("an exception escaped: {}", error.what());
  }
  if (getpid() != check_process) _exit(0);
  write_status(CheckStatus::kPass, "");
  // Static destructors run, and a crash or a hang in one of them still fails the check.
  std::exit(0);
}

const Check* find_check(const Plugin& plugin, std::string_view name) {
  for (const Check& check : plugin.suite->checks) {
    if (check.name == name) return &check;
  }
  return nullptr;
}

}  // namespace tare::conformance
