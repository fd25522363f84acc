#pragma once

#include "reports/model/results.h"

namespace tare::reports {

// The results as tables, plots and sentences should name them. Each cell knows which of its
// plug-ins broke a promise, an imported log goes by as little of its path as tells it from the
// others, and a Google Benchmark cell's workload is its name, which is unique.
results::Results for_display(results::Results results);

}  // namespace tare::reports
