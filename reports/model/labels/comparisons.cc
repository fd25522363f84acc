#include "reports/model/labels/comparisons.h"

#include <fmt/core.h>

#include <algorithm>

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

void shorten_headings(std::vector<Comparison>& comparisons) {
  Cells examples;
  for (const Comparison& comparison : comparisons) examples.push_back(comparison.cells.front());
  for (const Cells& workload : group_by(examples, {"workload"})) {
    const auto index_of = [&](const Cell* cell) {
      return static_cast<std::size_t>(std::ranges::find(examples, cell) - examples.begin());
    };
    // A dimension in which the cells of one comparison differ says nothing about that comparison.
    Dimensions candidates = varying(workload);
    for (const Cell* cell : workload) {
      candidates = without(candidates, varying(comparisons[index_of(cell)].cells));
    }
    Dimensions chosen;
    while (!candidates.empty() && group_by(workload, chosen).size() < workload.size()) {
      const std::string best = std::ranges::max(candidates, {}, [&](const std::string& candidate) {
        Dimensions with = chosen;
        with.push_back(candidate);
        return group_by(workload, with).size();
      });
      chosen.push_back(best);
      std::erase(candidates, best);
    }
    for (const Cell* cell : workload) {
      comparisons[index_of(cell)].heading =
          join_nonempty({cell->workload, label(*cell, chosen)}, " with ");
    }
  }
}

}  // namespace tare::reports
