#pragma once

#include <cstdint>
#include <ctime>

#include "runtime/base/cpu.h"

namespace tare {

inline constexpr std::uint64_t kNsPerSecond = 1'000'000'000;

inline std::uint64_t read_clock_ns(clockid_t clock) noexcept {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * kNsPerSecond +
         static_cast<std::uint64_t>(now.tv_nsec);
}

inline std::uint64_t monotonic_ns() noexcept { return read_clock_ns(CLOCK_MONOTONIC); }
inline std::uint64_t utc_ns() noexcept { return read_clock_ns(CLOCK_REALTIME); }
inline std::uint64_t process_cpu_ns() noexcept { return read_clock_ns(CLOCK_PROCESS_CPUTIME_ID); }
inline std::uint64_t thread_cpu_ns() noexcept { return read_clock_ns(CLOCK_THREAD_CPUTIME_ID); }

// The cheapest fine clock, in ticks of a rate that the caller has to measure.
[[gnu::always_inline]] inline std::uint64_t read_ticks() noexcept {
#ifdef TARE_X86_64
  return __builtin_ia32_rdtsc();
#else
  return monotonic_ns();
#endif
}

// Likewise, but after all earlier instructions and before all later ones, to time just a few.
[[gnu::always_inline]] inline std::uint64_t read_ticks_in_order() noexcept {
#ifdef TARE_X86_64
  asm volatile("lfence" ::: "memory");
  const std::uint64_t ticks = read_ticks();
  asm volatile("lfence" ::: "memory");
  return ticks;
#else
  return read_ticks();
#endif
}

}  // namespace tare
