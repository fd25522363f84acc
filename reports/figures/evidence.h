// From findings to a verdict. Every figure is judged in this one way.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/stats/median.h"
#include "runtime/base/strings.h"

namespace tare::reports::figures {

enum class Verdict : std::uint8_t { kReproduced, kNotReproduced, kNotMeasurable };

enum class RuleStatus : std::uint8_t {
  kHolds,
  kFails,
  kUnclear,  // The rule's limit lies within the interval.
  kLacking,  // Something that the rule needs was not measured.
  kNote,     // It does not affect the verdict.
};

std::string_view to_string(Verdict verdict);
std::string_view to_string(RuleStatus status);

RuleStatus above(const stats::Estimate& estimate, double limit);
RuleStatus below(const stats::Estimate& estimate, double limit);

struct Finding {
  RuleStatus status = RuleStatus::kNote;
  std::string text;  // One or more sentences.
};

class Evidence {
 public:
  void add(RuleStatus status, std::string text);
  void check(bool holds, std::string text);
  void note(std::string text) { add(RuleStatus::kNote, std::move(text)); }
  // Returns `present`. If it is false, records `lack` as a missing measurement, with its remedy.
  bool needs(bool present, std::string lack, std::string_view remedy);

  // A missing measurement outweighs a failed check, which outweighs an unclear one. With no check
  // at all, the claim is not measurable.
  Verdict verdict() const;
  // Whether only an interval that is too wide keeps it from a verdict.
  bool is_in_the_noise() const;
  const std::vector<Finding>& findings() const { return findings_; }
  // Empty unless the verdict is kNotMeasurable.
  std::string remedy() const;
  // The findings and the remedy, as a paragraph.
  std::string text() const;

 private:
  bool has(RuleStatus status) const;

  std::vector<Finding> findings_;
  Strings remedies_;
};

inline constexpr std::string_view kLargerPreset = "Use --preset quick or full.";
inline constexpr std::string_view kMeasureAgain =
    "Measure this figure with `tare figures NAME`, and mend any cell that fails.";
inline constexpr std::string_view kTwoCpus = "Run on two CPUs or more.";

}  // namespace tare::reports::figures
