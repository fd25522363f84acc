// One row of a gate's result: a benchmark, a metric, the measurements and the verdict.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/strings.h"
#include "tare/metrics.h"

namespace tare::gate {

// From best to worst.
enum class Verdict : std::uint8_t { kPass, kInconclusive, kRegression, kInvalid };

enum class Kind : std::uint8_t {
  kPresence,  // Whether there was anything to compare: a benchmark that is missing or errored.
  kConformance,
  kExact,   // The same on every run, so its bounds are one point.
  kTiming,  // Or any other figure that is sampled.
  kBudget,
  kPeerRatio,
  kShown,  // Not gated. Its verdict stays kPass, so that the worst row is always the gate's.
};

// What a row's estimate is an estimate of.
enum class Scale : std::uint8_t {
  kRatio,       // New over old, even where more is better.
  kDifference,  // New less old, in the metric's unit.
  kValue,       // For a budget the new value, and for a peer ratio that over the peer's.
};

// Which sides have a benchmark. kVanished: NEW lacks it, and the policy doesn't declare that.
enum class Presence : std::uint8_t { kBoth, kAdded, kVanished };

// A line of the policy's [renamed] table. Each side is a name or a pattern.
struct Rename {
  std::string from;
  std::string to;
};

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

// A bound that the samples can't give yet is infinite.
struct Bounds {
  double value = 0;
  double low = 0;
  double high = 0;
};

// How much worse a figure may get. The larger of the two allowances applies.
struct Limit {
  Better better = Better::kLower;  // Never kNeither: see Row::has_direction.
  // 0.05 lets a cost grow 1.05 times, or a rate fall to 1/1.05. 1 is "2×".
  double tolerance = 0;
  double floor = 0;  // In the metric's unit.
};

// A function whose cost grew.
struct Culprit {
  std::string function;
  double share = 0;    // Of the added time.
  std::string file{};  // Empty if the program has no debugging information.
  unsigned line = 0;
};

struct Row {
  std::string name;  // The benchmark's name in NEW, or the plug-in's.
  std::string metric;
  Kind kind = Kind::kTiming;
  Verdict verdict = Verdict::kPass;
  std::string unit;             // The metric's.
  OpenEnum<Source> source{""};  // Every output labels kSimulated and kReported.
  std::optional<double> old_value;
  std::optional<double> new_value;
  Scale scale = Scale::kRatio;
  std::optional<Bounds> estimate;
  Limit limit;                // On Scale::kValue only `better` counts...
  double threshold = 0;       // ...and this is the most, or the least, that is allowed.
  std::string peer;           // The benchmark that a peer ratio divides by.
  std::size_t samples = 0;    // Pairs; or, unpaired, the repetitions of the side that has fewer.
  bool has_direction = true;  // False for a shown figure of which neither more nor less is better.
  Strings notes;              // Each a clause, with no capital and no full stop.

  // For an inconclusive row. The least change for the worse that would have been called a
  // regression: a fraction like `tolerance` on Scale::kRatio, and otherwise on the row's scale.
  std::optional<double> detectable;
  std::optional<double> seconds_to_decide;  // The whole --max-time that would probably decide it.

  Presence presence = Presence::kBoth;
  std::optional<Rename> rename;   // For a vanished benchmark that looks renamed.
  std::string origin;             // "FILE:LINE" of the budget or ratio that the row is about.
  std::vector<Culprit> culprits;  // For a regression in time. Largest first.
};

using Rows = std::vector<Row>;

// "pass", "inconclusive", "regression" or "invalid".
std::string_view to_string(Verdict verdict);
// "presence", "conformance", "exact", "timing", "budget", "peer-ratio" or "shown".
std::string_view to_string(Kind kind);

// A benchmark that is missing, errored or skipped, or a filter that matches nothing.
Row invalid_row(std::string name, std::string why);

// The inconclusive row for something that was never measured.
Row unmeasured_row(std::string name, std::string why);
// Raises the row's verdict to at least `verdict`, and adds a note that says why.
void worsen(Row& row, Verdict verdict, std::string why);

// New over old with its bounds, worked out from the difference if that is the row's scale. Empty
// for budgets and peer ratios, and where the old value is zero or less and the new one differs.
std::optional<Bounds> ratio_of(const Row& row);

}  // namespace tare::gate
