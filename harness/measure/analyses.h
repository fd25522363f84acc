// The analyses of `tare probe`. Each runs a workload under the probe sink of its own name, and
// saves nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/measure/planning/request.h"
#include "reports/model/results.h"

namespace tare::measure {

struct Analysis {
  std::string name;
  std::string workload;      // The default.
  std::vector<Sweep> sizes;  // Of that workload, unless a preset is named.
  // The default of `workers`, for any workload. A single worker waits for no other, and wakes none.
  std::string workers;
  Strings shown;  // The sink's metrics and series.
  std::string (*text)(const results::Cell&);
};

const std::vector<Analysis>& analyses();
// Throws UsageError.
const Analysis& analysis_named(const std::optional<std::string>& name);

// Calls `on_answer` with the figures of each process as it ends. A cell that isn't ok is not
// repeated. Throws UsageError or Interrupted.
void run_analysis(const Analysis& analysis, const Request& flags,
                  const std::function<void(const results::Cell&)>& on_answer);

}  // namespace tare::measure
