// Google Benchmark's JSON, as any of its versions wrote it, as results.
//
// Each benchmark is a cell, whose name and workload are the benchmark's whole name.
//   real_time, cpu_time   the metrics wall_ns and cpu_ns, for one iteration, always in ns
//   iterations, counters  metrics of the same name; a rate "*_per_second" is better higher
//   repetitions           the samples; one that is NaN or infinite is left out
//   aggregates            the series "aggregates", never samples. With nothing else, a metric has
//                         the median (or the mean) as its value, and no samples
//   BigO and RMS          the series "complexity" of the family's last cell
//   errors, skips         a failed or skipped cell with no metrics, even for one bad repetition
//   context               the machine and the build
//   threads               a parameter, along with the library's version, which threads.h needs
//
// What the program printed before and after the document is skipped.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "reports/model/results.h"

namespace tare::gbench {

inline constexpr std::size_t kMostBytes = std::size_t{256} << 20;

// Whether `text` holds a JSON object with Google Benchmark's keys. It may still be malformed.
bool is_gbench(std::string_view text);

// The cell's name for the `number`th benchmark called `name`, from 1: "NAME", "NAME #2" and so on.
inline std::string numbered_name(const std::string& name, unsigned number) {
  return number == 1 ? name : name + " #" + std::to_string(number);
}

// Both throw UsageError, naming the file and the place.
results::Results from_json(std::string_view text, const std::string& origin);
results::Results read(const std::string& path);

}  // namespace tare::gbench
