#include "reports/model/labels/comparisons.h"

#include <fmt/core.h>

#include "reports/formats/text.h"
#include "reports/model/labels/sweeps.h"
#include "tare/traits.h"

namespace tare::reports {

std::string Comparison::cell_label(const Cell& cell) const {
  const bool probes_alone = label_dimensions.front() == "tracer" &&
                            cell.tracer == kBaselineTracer && cell.probes != kNoProbes;
  return score_label(cell, probes_alone ? without(label_dimensions, {"tracer"}) : label_dimensions);
}

std::vector<Comparison> comparisons(const Cells& cells, std::string_view subject) {
  const bool of_tracers = subject == "tracer";
  std::vector<Comparison> all;
  for (const Cells& workload : group_by(cells, {"workload"})) {
    const Cell& first = *workload.front();
    const Dimensions own = own_parameters(workload);
    Dimensions fixed = without(without(varying(workload), own), {"tracer", "probes"});
    if (!of_tracers) fixed = without(fixed, {"collector"});
    if (is_log(first)) fixed.clear();
    for (const Cells& group : group_by(workload, fixed)) {
      Dimensions label_dimensions =
          of_tracers ? Dimensions{"tracer", "probes"} : Dimensions{"collector"};
      for (const std::string& dimension : varying(group)) add_once(label_dimensions, dimension);
      for (const std::string& dimension : own) add_once(label_dimensions, dimension);
      const std::string settings =
          of_tracers ? label(*group.front(), fixed) : sized_label(*group.front(), fixed);
      all.push_back({settings.empty() || is_log(first)
                         ? first.workload
                         : fmt::format("{} ({})", first.workload, settings),
                     group, label_dimensions});
    }
  }
  return all;
}

}  // namespace tare::reports
