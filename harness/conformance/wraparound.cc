#include "harness/conformance/wraparound.h"

#include <sys/resource.h>

#include <cstdlib>

#include "harness/conformance/check.h"
#include "runtime/base/clock.h"
#include "runtime/base/units.h"

namespace tare::conformance {
namespace {

// Includes children, because a plug-in may do its work in programs that it starts.
std::uint64_t cpu_ns_with_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  std::uint64_t total_ns = process_cpu_ns();
  for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
    total_ns += static_cast<std::uint64_t>(time.tv_sec * 1'000'000 + time.tv_usec) * 1000;
  }
  return total_ns;
}

std::uint64_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * kKiB;
}

std::uint64_t allowed_ns() {
  const char* given = std::getenv(kWrapSecondsVariable);
  if (given == nullptr) return 2 * kNsPerSecond;
  char* end = nullptr;
  const double seconds = std::strtod(given, &end);
  require(*end == '\0' && seconds > 0 && seconds <= 1e6,
          "{} is '{}', and must be a number of seconds above 0 and up to a million",
          kWrapSecondsVariable, given);
  return static_cast<std::uint64_t>(seconds * kNsPerSecond);
}

}  // namespace

WrapLimit::WrapLimit()
    : cpu_limit_ns_(cpu_ns_with_children() + allowed_ns()),
      clock_limit_ns_(monotonic_ns() + 10 * allowed_ns()),
      memory_limit_bytes_(peak_resident_bytes() + 512 * kMiB) {}

bool WrapLimit::lasts() const {
  return cpu_ns_with_children() < cpu_limit_ns_ && monotonic_ns() < clock_limit_ns_ &&
         peak_resident_bytes() < memory_limit_bytes_;
}

void WrapLimit::observe_progress(std::uint64_t done, std::uint64_t goal, std::string_view steps) {
  if (done >= goal) return observe(fmt::format("it ran through {} {}", done, steps));
  observe(fmt::format("it stopped after {} of {} {}, for want of time ({}) or memory", done, goal,
                      steps, kWrapSecondsVariable));
}

}  // namespace tare::conformance
