// From a counter's name to what perf_event_open needs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tare::counters {

inline constexpr std::string_view kDefaultNames =
    "cache_misses,l1d_misses,instructions,cycles,page_faults";

struct Encoding {
  std::string name;
  std::string note;  // Which event stands for the name.
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  std::uint64_t config1 = 0;
  std::uint64_t config2 = 0;
  bool counts_user = true;
  bool counts_kernel = false;

  bool needs_pmu() const noexcept;
};

// Takes one of kDefaultNames or any name that libpfm4 knows. Throws UsageError.
Encoding encode(const std::string& name);

}  // namespace tare::counters
