#include "harness/gate/planning/cell_work.h"

#include <fmt/core.h>

#include <cmath>

#include "runtime/base/units.h"

namespace tare::gate {
namespace {

std::string multiplied(const std::string& value, double factor) {
  std::optional<std::uint64_t> whole = parse_count(value);
  const std::optional<double> number = parse_number(value);
  if (!whole && number) return fmt::format("{}", *number * factor);
  if (!whole) whole = parse_bytes(value);
  return fmt::format("{:.0f}", std::ceil(static_cast<double>(whole.value_or(1)) * factor));
}

}  // namespace

Strings work_parameters(const measure::PlannedCell& planned) {
  const launch::WorkloadDescription* workload = planned.subject->workload(planned.cell.workload);
  if (workload == nullptr) return {};
  const auto* reclaims =
      results::find(planned.subject->description()->collector.promises, "reclaims");
  if (reclaims != nullptr && reclaims->value == decltype(reclaims->value)(false)) return {};
  return workload->work_parameters;
}

measure::PlannedCell with_work_multiplied(measure::PlannedCell planned, const Strings& parameters,
                                          double factor) {
  for (const auto& [name, value] : planned.cell.params) {
    if (contains(parameters, name)) planned.set(name, multiplied(value, factor));
  }
  return planned;
}

}  // namespace tare::gate
