#pragma once

#include "reports/model/results.h"

namespace tare::reports {

// Prepares results for tables, plots and sentences. It records in each cell which plug-ins broke a
// promise, shortens the paths of imported logs as far as they stay distinct, and gives each Google
// Benchmark cell its unique name as its workload.
results::Results for_display(results::Results results);

}  // namespace tare::reports
