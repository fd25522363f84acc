#include "reports/model/results.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::results {
namespace {

constexpr std::array<std::string_view, 4> kCheckResultNames{"pass", "fail", "not-promised",
                                                            "skipped"};
constexpr std::size_t kLargestFileBytes = 512 * kMiB;

}  // namespace

bool Cell::has(Trait trait) const {
  return std::ranges::find(traits.names, tare::to_string(trait)) != traits.names.end();
}

std::string_view to_string(CheckResult result) {
  return kCheckResultNames.at(static_cast<std::size_t>(result));
}

std::optional<CheckResult> parse_check_result(std::string_view text) {
  for (std::size_t i = 0; i < kCheckResultNames.size(); ++i) {
    if (kCheckResultNames[i] == text) return static_cast<CheckResult>(i);
  }
  return std::nullopt;
}

const std::vector<Named<Value>>& machine_of(const Results& results, const Cell& cell) {
  for (const MergedShard& shard : results.merged) {
    if (shard.index == cell.shard) return shard.machine;
  }
  return results.machine;
}

std::vector<const ConformanceCheck*> broken_promises(const Results& results, const Cell& cell) {
  std::vector<const ConformanceCheck*> broken;
  for (const ConformanceCheck& check : results.conformance) {
    const bool in_cell = (check.kind == "tracer" && check.plugin == cell.tracer) ||
                         (check.kind == "collector" && check.plugin == cell.collector) ||
                         (check.kind == "probes" && check.plugin == cell.probes);
    if (in_cell && check.breaks_promise()) broken.push_back(&check);
  }
  return broken;
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

Results read(const std::string& path) {
  return from_json(read_file(path, kLargestFileBytes), path);
}

void write(const Results& results, const std::string& path) {
  write_file_atomically(path, to_json(results));
}

}  // namespace tare::results
