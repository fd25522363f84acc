#include "harness/gate/sampling/estimate.h"

#include <algorithm>
#include <cmath>

namespace tare::gate {
namespace {

// The smallest change that a few long pairs can distinguish from the machine's drift.
constexpr double kFinestScreen = 0.05;

// The value, on the row's scale, between those that pass and those that don't.
double boundary_of(const Row& row) {
  const bool lower = row.limit.better == Better::kLower;
  if (row.scale == Scale::kValue) return row.threshold;
  if (row.scale == Scale::kDifference) return lower ? allowance(row) : -allowance(row);
  return lower ? 1 + allowance(row) : 1 / (1 + allowance(row));
}

std::optional<std::size_t> forecast(const Row& row, const stats::MedianSequence& samples,
                                    double alarm_risk) {
  const auto count = static_cast<double>(samples.count());
  // Adding half a sample to each side keeps the forecast from being too hopeful after a few
  // samples.
  const double below = (samples.share_below(boundary_of(row)) * count + 0.5) / (count + 1);
  const double passing = row.limit.better == Better::kLower ? below : 1 - below;
  // An even split would never be decided, so it is treated as one sample away from even.
  const double lead = std::max(std::abs(passing - 0.5), std::min(1 / (count + 1), 0.25));
  const auto needed = stats::count_to_rule_out(0.5 + lead, passing >= 0.5 ? kPassRisk : alarm_risk);
  if (!needed) return std::nullopt;
  return std::max(*needed, samples.count() + 1);
}

}  // namespace

void estimate(PendingRow& pending, const stats::MedianSequence& samples, double alarm_risk,
              Look look) {
  Row& row = pending.row;
  pending.is_sampled = true;
  row.samples = samples.count();
  if (row.kind == Kind::kShown) alarm_risk = kPassRisk;  // It can raise no alarm.
  if (row.samples > 0) {
    const bool lower = row.limit.better == Better::kLower;
    row.estimate = {.value = samples.median(),
                    .low = samples.lower_bound(lower ? alarm_risk : kPassRisk),
                    .high = samples.upper_bound(lower ? kPassRisk : alarm_risk)};
    if (row.scale == Scale::kRatio) row.estimate->low = std::max(row.estimate->low, 0.0);
  }
  row.verdict = judge(row, look);
  if (row.verdict != Verdict::kInconclusive || row.samples == 0) return;
  row.detectable = detectable_change(row);
  if (!row.detectable) row.notes.emplace_back("too few pairs to detect any change");
  pending.samples_needed = forecast(row, samples, alarm_risk);
}

void estimate_exactly(PendingRow& pending, const stats::MedianSequence& samples) {
  judge_value(pending, samples.median(), samples.count());
}

void judge_value(PendingRow& pending, double value, std::size_t samples) {
  Row& row = pending.row;
  if (row.kind == Kind::kTiming) row.kind = Kind::kExact;
  row.samples = samples;
  row.estimate = {value, value, value};
  row.verdict = judge(row, Look::kLast);
}

// With one pair, the change must be within half of the allowance. With more, their median may be
// closer to the full allowance.
void screen(PendingRow& pending, const Row* short_row) {
  Row& row = pending.row;
  if (row.verdict != Verdict::kInconclusive || row.samples == 0) return;
  const double limit = std::max(allowance(row), row.scale == Scale::kRatio ? kFinestScreen : 0);
  double allowed = limit * (1 - 0.5 / std::sqrt(static_cast<double>(row.samples)));
  // The part of the change that short processes also show is judged there, so it is allowed here.
  if (short_row != nullptr && short_row->estimate && short_row->scale == row.scale) {
    allowed = std::min(limit, allowed + std::max(worsening(*short_row).value, 0.0));
  }
  if (worsening(row).value <= allowed) row.verdict = Verdict::kPass;
}

}  // namespace tare::gate
