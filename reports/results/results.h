// What a run measured, as plain data. docs/results.md describes the file that holds it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tare::results {

using Value = std::variant<double, std::string>;

// Lists of named things keep their order, in the file too. No name occurs twice in one list.
template <class T>
struct Named {
  std::string name;
  T value{};

  bool operator==(const Named&) const = default;
};

enum class Status : std::uint8_t { kOk, kFailed, kOutOfMemory, kSkipped };

struct Metric {
  std::string name;
  std::optional<double> value;  // The median of `samples`. Empty if it could not be measured.
  std::optional<double> low;    // The median's interval. Empty for one repetition.
  std::optional<double> high;
  std::string unit;             // "ns", "bytes", "count", "ratio", or a rate such as "1/s".
  std::string better;           // "lower", "higher" or "neither".
  std::string source;           // "clock", "hardware", "software", "simulated" or "reported".
  std::vector<double> samples;  // One for each repetition.
  std::string reason;           // Why there is no value.
  std::string note;             // What a reader must know about the value.
  std::uint64_t count = 0;      // For a percentile, the observations behind one sample.
  // Of a performance counter only: the least share of a repetition for which it really counted.
  std::optional<double> coverage;

  bool operator==(const Metric&) const = default;
};

// A table of the rows of every repetition, told apart by a column named "repetition".
struct Series {
  std::string name;
  std::vector<std::string> columns;
  std::vector<std::vector<Value>> rows;  // Each as long as `columns`.

  bool operator==(const Series&) const = default;
};

struct Cell {
  std::string name;
  std::string workload;
  std::string family;
  std::string tracer;
  std::string collector;
  std::string probes;
  std::vector<Named<std::string>> params;  // As typed.
  std::string input;                       // Empty if the workload generated its own.
  Status status = Status::kOk;
  std::string reason;  // Why the status is not kOk.
  std::vector<Named<std::uint64_t>> checks;
  std::vector<Metric> metrics;
  std::vector<Series> series;
  std::string trace;  // The first repetition's dump, relative to this file; empty if none was kept.

  bool operator==(const Cell&) const = default;
};

struct Results {
  // Shown as they come: a name's underscores as spaces, a number named "*_bytes" in KiB, MiB...
  std::vector<Named<Value>> machine;
  std::vector<Named<Value>> build;
  std::string command;
  std::uint64_t seed = 1;
  std::vector<Cell> cells;

  bool operator==(const Results&) const = default;
};

// "ok", "failed", "out-of-memory" or "skipped".
std::string_view to_string(Status status);
std::optional<Status> parse_status(std::string_view text);

// The element of `list` with that name, or null.
template <class T>
const T* find(const std::vector<T>& list, std::string_view name) {
  for (const T& element : list) {
    if (element.name == name) return &element;
  }
  return nullptr;
}

// One strict JSON document, ending in a newline. Doubles read back exactly. One that isn't finite
// is written as null, and bytes that aren't UTF-8 as U+FFFD.
std::string to_json(const Results& results);

// Throws UsageError, naming `origin` and the place.
Results from_json(std::string_view text, const std::string& origin);

// Both throw UsageError. `path` is the file, not its folder; it is replaced atomically.
Results read(const std::string& path);
void write(const Results& results, const std::string& path);

}  // namespace tare::results
