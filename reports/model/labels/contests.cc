#include "reports/model/labels/contests.h"

#include <fmt/core.h>

#include "reports/formats/text.h"
#include "reports/model/labels/sweeps.h"
#include "tare/traits.h"

namespace tare::reports {

std::string Contest::contestant(const Cell& cell) const {
  const bool probes_alone =
      naming.front() == "tracer" && cell.tracer == kBaselineTracer && cell.probes != kNoProbes;
  return score_label(cell, probes_alone ? without(naming, {"tracer"}) : naming);
}

std::vector<Contest> contests(const Cells& cells, std::string_view subject) {
  const bool of_tracers = subject == "tracer";
  std::vector<Contest> all;
  for (const Cells& workload : group_by(cells, {"workload"})) {
    const Cell& first = *workload.front();
    const Dimensions own = own_parameters(workload);
    Dimensions others = without(without(varying(workload), own), {"tracer", "probes"});
    if (!of_tracers) others = without(others, {"collector"});
    if (is_log(first)) others.clear();
    for (const Cells& group : group_by(workload, others)) {
      Dimensions naming = of_tracers ? Dimensions{"tracer", "probes"} : Dimensions{"collector"};
      for (const std::string& dimension : varying(group)) add_once(naming, dimension);
      for (const std::string& dimension : own) add_once(naming, dimension);
      const std::string settings =
          of_tracers ? label(*group.front(), others) : sized_label(*group.front(), others);
      all.push_back({settings.empty() || is_log(first)
                         ? first.workload
                         : fmt::format("{} ({})", first.workload, settings),
                     group, naming});
    }
  }
  return all;
}

}  // namespace tare::reports
