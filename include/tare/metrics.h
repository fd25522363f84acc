// Figures that a workload or plug-in reports. Every plug-in may also have these members:
//
//   static std::vector<Parameter> parameters();      // What `--set` can give it.
//   void report(std::vector<Metric>& metrics) const;  // Called once, after the workload.
//   void report(std::vector<Series>& series) const;   // Likewise.
//   static constexpr bool kNonTemporalStores = true;  // No simulator can give its cache misses.
//
// A tracer or collector whose figures should cover only the timed region may also have:
//
//   void start_timing();  // Called just before it, on any thread, while others may be running.
//   void stop_timing();   // Likewise just after.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace tare {

enum class Better : std::uint8_t { kLower, kHigher, kNeither };

enum class Source : std::uint8_t {
  kClock,      // Timed by tare.
  kHardware,   // Counted by the PMU.
  kSoftware,   // Counted by the kernel or by tare.
  kSimulated,  // Counted by a simulator.
  kReported,   // The runtime's own word.
};

struct Metric {
  std::string name;
  std::optional<double> value;  // Empty, and never 0, if it could not be measured.
  std::string unit;             // "ns", "bytes", "count", "ratio", or a rate such as "1/s".
  Better better = Better::kLower;
  Source source = Source::kSoftware;
  std::string reason;       // Why there is no value.
  std::string note;         // What a reader must know about the value.
  std::uint64_t count = 0;  // For a percentile, how many observations it is of.
  // Of a performance counter only: the share of the time for which it really counted.
  std::optional<double> coverage;
};

inline Metric time_metric(std::string name, std::optional<double> ns) {
  return {std::move(name), ns, "ns", Better::kLower, Source::kClock};
}

// A table that a plot needs.
struct Series {
  using Value = std::variant<double, std::string>;

  std::string name;
  std::vector<std::string> columns;
  std::vector<std::vector<Value>> rows;
};

}  // namespace tare
