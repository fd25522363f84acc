#include "harness/gate/output/phrases.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"

namespace tare::gate {
namespace {

using reports::format_quantity;

std::string ratio_phrase(double ratio) {
  if (ratio >= 2 || ratio < 0.1) return format_quantity(ratio, "times");
  const double percent = 100 * (ratio - 1);
  return std::abs(percent) < 0.05 ? "0.0%" : fmt::format("{:+.1f}%", percent);
}

std::string on_scale(const Row& row, double value) {
  if (std::isinf(value)) return value < 0 ? "-∞" : "+∞";
  if (row.scale == Scale::kRatio) return ratio_phrase(value);
  if (row.kind == Kind::kPeerRatio) return format_quantity(value, "times");
  const bool has_sign = row.scale == Scale::kDifference && value > 0;
  return (has_sign ? "+" : "") + format_quantity(value, row.unit);
}

// The inverse of worsening().
std::string worse_by(const Row& row, double amount) {
  const bool lower_is_better = row.limit.better == Better::kLower;
  if (row.scale == Scale::kRatio)
    return on_scale(row, lower_is_better ? 1 + amount : 1 / (1 + amount));
  const double origin = row.scale == Scale::kValue ? row.threshold : 0;
  return on_scale(row, lower_is_better ? origin + amount : origin - amount);
}

std::string change_phrase(const Row& row) {
  if (row.kind == Kind::kBudget) return "";
  if (row.estimate) return on_scale(row, row.estimate->value);
  if (!row.old_value || !row.new_value) return "";
  return on_scale(row, row.scale == Scale::kRatio ? *row.new_value / *row.old_value
                                                  : *row.new_value - *row.old_value);
}

std::string interval_phrase(const Row& row) {
  if (row.kind == Kind::kExact) return "exact";
  if (!row.estimate || row.estimate->low == row.estimate->high) return "";
  if (!std::isfinite(row.estimate->high) && row.estimate->low <= 0 &&
      (row.scale == Scale::kRatio || !std::isfinite(row.estimate->low))) {
    return "unbounded";
  }
  return on_scale(row, row.estimate->low) + " to " + on_scale(row, row.estimate->high);
}

std::string limit_phrase(const Row& row) {
  if (row.kind == Kind::kExact || row.kind == Kind::kTiming) return worse_by(row, allowance(row));
  if (row.scale != Scale::kValue) return "";
  return (row.limit.better == Better::kLower ? "≤ " : "≥ ") + worse_by(row, 0);
}

std::string forecast_phrase(const Row& row) {
  if (row.verdict != Verdict::kInconclusive) return "";
  Strings parts;
  if (row.detectable && std::isfinite(*row.detectable)) {
    parts.push_back("could detect " + worse_by(row, *row.detectable));
  }
  if (row.seconds_to_decide) {
    parts.push_back(
        std::isfinite(*row.seconds_to_decide)
            ? fmt::format("about {:.0f} s would decide it", std::ceil(*row.seconds_to_decide))
            : "too near the limit for more time to decide it");
  }
  return join(parts, "; ");
}

struct GroupWords {
  const char* verdict;
  const char* tally;
};

// In the order of RowGroup.
constexpr auto kGroupWords = std::to_array<GroupWords>({{"invalid", "invalid"},
                                                        {"regression", "regressed"},
                                                        {"invalid", "vanished"},
                                                        {"inconclusive", "inconclusive"},
                                                        {"improved", "improved"},
                                                        {"moved", "moved"},
                                                        {"new", "new"},
                                                        {"pass", "passed"},
                                                        {"shown", "shown only"}});

}  // namespace

RowGroup group_of(const Row& row) {
  if (row.verdict == Verdict::kInvalid) {
    return row.presence == Presence::kVanished ? RowGroup::kVanished : RowGroup::kInvalid;
  }
  if (row.verdict == Verdict::kRegression) return RowGroup::kRegressed;
  if (row.verdict == Verdict::kInconclusive) return RowGroup::kInconclusive;
  if (row.presence == Presence::kAdded) return RowGroup::kNew;
  if (row.kind == Kind::kShown) return has_moved(row) ? RowGroup::kMoved : RowGroup::kShown;
  return has_improved(row) ? RowGroup::kImproved : RowGroup::kPassed;
}

RowPhrases phrases_of(const Row& row) {
  std::string metric = row.metric;
  if (is_second_hand(row.source)) metric += " (" + row.source.text() + ")";
  if (row.kind == Kind::kBudget) metric += " budget";
  if (row.kind == Kind::kPeerRatio) metric += " over " + row.peer;
  const auto quantity = [&](const std::optional<double>& value) {
    return value ? reports::printable(format_quantity(*value, row.unit)) : "";
  };
  RowPhrases phrases{.verdict = kGroupWords.at(static_cast<std::size_t>(group_of(row))).verdict,
                     .name = reports::printable(row.name),
                     .metric = reports::printable(metric),
                     .old_value = quantity(row.old_value),
                     .new_value = quantity(row.new_value),
                     .change = reports::printable(change_phrase(row)),
                     .interval = reports::printable(interval_phrase(row)),
                     .limit = reports::printable(limit_phrase(row)),
                     .forecast = reports::printable(forecast_phrase(row)),
                     .notes = row.notes};
  for (std::string& note : phrases.notes) note = reports::printable(note);
  return phrases;
}

std::string tally_of(const Rows& rows) {
  std::array<std::size_t, kGroupWords.size()> counts{};
  for (const Row& row : rows) ++counts.at(static_cast<std::size_t>(group_of(row)));
  Strings parts;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    if (counts[at] > 0) parts.push_back(fmt::format("{} {}", counts[at], kGroupWords[at].tally));
  }
  return join(parts);
}

std::string longest_process_clause(const GateResult& result) {
  const auto* detail = results::find(result.details, "longest_process_seconds");
  const double* seconds = detail != nullptr ? std::get_if<double>(&detail->value) : nullptr;
  if (seconds == nullptr || !std::isfinite(*seconds)) return "";
  return "; the longest process ran " +
         (*seconds < 10 ? fmt::format("{:.2g} s", *seconds) : fmt::format("{:.0f} s", *seconds));
}

std::vector<const Row*> rows_with_culprits(const Rows& rows) {
  std::vector<const Row*> chosen;
  for (const Row& row : rows) {
    if (!row.culprits.empty() && std::ranges::count(chosen, row.name, &Row::name) == 0)
      chosen.push_back(&row);
  }
  return chosen;
}

std::string place_of(const Culprit& culprit) {
  return culprit.file.empty()
             ? ""
             : reports::printable(fmt::format("{}:{}", culprit.file, culprit.line));
}

std::vector<const Row*> rows_in(const Rows& rows, std::initializer_list<RowGroup> groups) {
  std::vector<const Row*> chosen;
  for (const RowGroup group : groups) {
    for (const Row& row : rows) {
      if (group_of(row) == group) chosen.push_back(&row);
    }
  }
  return chosen;
}

}  // namespace tare::gate
