#include "reports/model/labels/display.h"

#include "reports/formats/text.h"
#include "reports/model/labels/cells.h"
#include "reports/model/labels/counter_event.h"

namespace tare::reports {

results::Results for_display(results::Results results) {
  std::vector<std::string> logs;
  for (const Cell& cell : results.cells) {
    if (is_log(cell)) logs.push_back(cell.input);
  }
  const std::vector<std::string> names = short_paths(logs);
  auto next_name = names.begin();
  for (Cell& cell : results.cells) {
    if (is_log(cell)) cell.input = *next_name++;
    if (is_benchmark(cell)) cell.workload = cell.name;
    // These cells did not run on the plug-ins that they name.
    if (is_log(cell) || is_benchmark(cell) || is_command(cell)) continue;
    for (const results::ConformanceCheck* check : results::broken_promises(results, cell)) {
      add_once(cell.nonconforming, check->kind);
    }
  }
  separate_counter_events(results);
  return results;
}

}  // namespace tare::reports
