// For the checks that run past the wrap of 8- and 16-bit counters.
#pragma once

#include <cstdint>
#include <string_view>

namespace tare::conformance {

// This many consecutive steps take a counter of that width through every value, wherever it starts.
inline constexpr std::uint32_t kPast8Bits = 300;
inline constexpr std::uint32_t kPast16Bits = 66'000;

// The environment variable that gives a WrapLimit's seconds of CPU time. The default is 2.
inline constexpr const char* kWrapSecondsVariable = "TARE_WRAP_SECONDS";

// Limits a check whose wrap a slow plug-in can't reach in good time. It ends when its CPU time is
// spent, after 10 times as long on the clock, or when the process has grown by 512 MiB.
class WrapLimit {
 public:
  WrapLimit();

  bool lasts() const;
  // Adds how far the check got to the detail of its pass.
  static void observe_progress(std::uint64_t done, std::uint64_t goal, std::string_view steps);

 private:
  std::uint64_t cpu_limit_ns_;
  std::uint64_t clock_limit_ns_;
  std::uint64_t memory_limit_bytes_;
};

}  // namespace tare::conformance
