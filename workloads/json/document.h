#pragma once

#include <cstdint>
#include <string>

#include "runtime/base/units.h"
#include "workloads/json/summary.h"

namespace tare::json {

inline constexpr std::uint64_t kMaxDocumentBytes = 256 * kMiB;

// Valid JSON, with no byte-order mark.
struct Document {
  std::string text;
  Summary summary;
};

// Throws UsageError, which gives a fault's place as file:line:column. Columns count characters.
Document read_document(const std::string& path);

}  // namespace tare::json
