#include "harness/gate/verdict/row.h"

#include <algorithm>
#include <array>

namespace tare::gate {

std::string_view to_string(Verdict verdict) {
  constexpr std::array kNames{"pass", "inconclusive", "regression", "invalid"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string_view to_string(Kind kind) {
  constexpr std::array kNames{"presence", "conformance", "exact", "timing",
                              "budget",   "peer-ratio",  "shown"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Row invalid_row(std::string name, std::string why) {
  return {.name = std::move(name),
          .metric = "presence",
          .kind = Kind::kPresence,
          .verdict = Verdict::kInvalid,
          .notes = {std::move(why)}};
}

Row unmeasured_row(std::string name, std::string why) {
  Row row = invalid_row(std::move(name), std::move(why));
  row.verdict = Verdict::kInconclusive;
  return row;
}

void worsen(Row& row, Verdict verdict, std::string why) {
  row.verdict = std::max(row.verdict, verdict);
  row.notes.push_back(std::move(why));
}

std::optional<Bounds> ratio_of(const Row& row) {
  if (row.scale == Scale::kValue) return std::nullopt;
  if (row.scale == Scale::kRatio && row.estimate) return row.estimate;
  if (!row.old_value || !row.new_value) return std::nullopt;
  const double old_value = *row.old_value;
  const Bounds change =
      row.estimate.value_or(Bounds{*row.new_value - old_value, -kUnbounded, kUnbounded});
  if (old_value > 0) {
    return Bounds{row.estimate ? 1 + change.value / old_value : *row.new_value / old_value,
                  1 + change.low / old_value, 1 + change.high / old_value};
  }
  if (change.value != 0) return std::nullopt;
  return Bounds{1, change.low == 0 ? 1 : -kUnbounded, change.high == 0 ? 1 : kUnbounded};
}

}  // namespace tare::gate
