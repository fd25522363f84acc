#pragma once

#include <string>

#include "reports/model/results.h"

namespace tare::gate {

// Reads any document of reports/import/formats.h. A folder gives its results.json, or else all its
// files of Google Benchmark together, where a name that two of them use takes its file's in front.
// Throws UsageError.
results::Results read_saved(const std::string& path);

}  // namespace tare::gate
