#pragma once

#include <string>

#include "reports/model/results.h"

namespace tare::gate {

// Reads any format of reports/import/formats.h. For a folder, it reads results.json, or else all
// the Google Benchmark files together. A benchmark name that two files use gets the prefix "FILE:".
// Throws UsageError.
results::Results read_saved(const std::string& path);

}  // namespace tare::gate
