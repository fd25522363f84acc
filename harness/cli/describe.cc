#include "harness/cli/command.h"
#include "reports/formats/json.h"
#include "tare/metric_table.h"

namespace tare::cli {

std::string describe_for_manual(const std::vector<Command>& commands) {
  Json document;
  for (const Command& command : commands) {
    for (const Option& option : command.options) {
      document["commands"][command.name].push_back(
          {{"name", option.name}, {"value", option.value}, {"help", option.help}});
    }
  }
  for (const MetricInfo* row : metrics::kAll) {
    document["metrics"].push_back({{"key", row->key},
                                   {"unit", row->unit},
                                   {"better", to_string(row->better)},
                                   {"description", row->description}});
  }
  return document.dump({.indent = 2});
}

}  // namespace tare::cli
