// Figures that a workload or plug-in reports. Every plug-in may also have these members:
//
//   static std::vector<Parameter> parameters();      // What `--set` can give it.
//   void report(std::vector<Metric>& metrics) const;  // Called once, after the workload.
//   void report(std::vector<Series>& series) const;   // Likewise.
//   static constexpr bool kNonTemporalStores = true;  // No simulator can give its cache misses.
//   static constexpr std::array kTraits{Trait::...};  // Of a tracer or collector: tare/traits.h.
//
// A tracer or collector whose figures should cover only the timed region may also have:
//
//   void start_timing();  // Called just before it, on any thread, while others may be running.
//   void stop_timing();   // Likewise just after.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tare/traits.h"

namespace tare {

enum class Better : std::uint8_t { kLower, kHigher, kNeither };

enum class Source : std::uint8_t {
  kClock,      // Timed by tare.
  kHardware,   // Counted by the PMU.
  kSoftware,   // Counted by the kernel or by tare.
  kSimulated,  // Counted by a simulator.
  kReported,   // Stated by the runtime itself.
};

// The words that files use for the enumerators, in their order.
template <class Enum>
inline constexpr std::array<std::string_view, 0> kWordsOf{};
template <>
inline constexpr std::array<std::string_view, 3> kWordsOf<Better>{"lower", "higher", "neither"};
template <>
inline constexpr std::array<std::string_view, 5> kWordsOf<Source>{"clock", "hardware", "software",
                                                                  "simulated", "reported"};

constexpr std::string_view to_string(Better better) {
  return kWordsOf<Better>[static_cast<std::size_t>(better)];
}
constexpr std::string_view to_string(Source source) {
  return kWordsOf<Source>[static_cast<std::size_t>(source)];
}

// An enumerator, or else the word that a file or an outside subject gave in its place. That word is
// kept so that it can be written back, and is empty if none was given.
template <class Enum>
class OpenEnum {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for the enumeration.
  OpenEnum(Enum value = {}) : text_(to_string(value)) {}
  explicit OpenEnum(std::string text) : text_(std::move(text)) {}

  const std::string& text() const { return text_; }

  // Any other word counts as the last enumerator: kNeither, or kReported.
  operator Enum() const {  // NOLINT(google-explicit-constructor)
    std::size_t index = 0;
    while (index + 1 < kWordsOf<Enum>.size() && kWordsOf<Enum>[index] != text_) ++index;
    return static_cast<Enum>(index);
  }

  bool operator==(const OpenEnum&) const = default;
  bool operator==(Enum value) const { return text_ == to_string(value); }

 private:
  std::string text_;
};

// Whether tare did not observe the figure itself, which reports say wherever they show it.
inline bool is_second_hand(const OpenEnum<Source>& source) {
  return source == Source::kSimulated || source == Source::kReported;
}

// One figure: of one repetition as a subject reports it, or of all of them in the results.
// Plug-ins initialise it by position, so new members go at the end.
struct Metric {
  std::string name;
  std::optional<double> value;  // Empty, and never 0, if it could not be measured.
  std::string unit;             // "ns", "bytes", "count", "ratio", or a rate such as "1/s".
  OpenEnum<Better> better = Better::kLower;
  OpenEnum<Source> source = Source::kSoftware;
  std::string reason;       // Why there is no value.
  std::string note;         // What a reader must know about the value.
  std::uint64_t count = 0;  // For a percentile, how many observations one repetition had.
  // Of a performance counter only: the least share of a repetition for which it really counted.
  std::optional<double> coverage;

  // The runner fills these in when it combines the repetitions into `value`.
  std::optional<double> low{};  // The interval of `value`. Empty for one repetition.
  std::optional<double> high{};
  std::vector<double> samples{};  // One for each repetition.
  double confidence = 0;          // That the interval holds the true value. 0 if it isn't known.

  bool operator==(const Metric&) const = default;
};

// For a plug-in's own metric. tare's are rows of tare/metric_table.def.
inline Metric time_metric(std::string name, std::optional<double> ns) {
  return {std::move(name), ns, "ns", Better::kLower, Source::kClock};
}

// A table that a plot needs. In the results it holds the rows of every repetition, told apart by a
// first column named "repetition".
struct Series {
  using Value = std::variant<double, std::string>;

  std::string name;
  std::vector<std::string> columns;
  std::vector<std::vector<Value>> rows;  // Each as long as `columns`.

  bool operator==(const Series&) const = default;
};

}  // namespace tare
