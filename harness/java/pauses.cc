#include "harness/java/pauses.h"

#include <algorithm>
#include <optional>
#include <set>

#include "reports/import/logs.h"
#include "reports/import/scanner.h"

namespace tare::java {
namespace {

std::optional<std::uint64_t> number_after(std::string_view line, std::string_view words) {
  import::Scanner scanner(line);
  return scanner.skip_past(words) ? scanner.whole() : std::nullopt;
}

struct Safepoints {
  std::uint64_t first_line_ns = 0;  // The importer's times count from here.
  std::vector<PauseRecord> all;     // In order, and with no kind.
};

// [8123456ns][info][safepoint] Safepoint "G1CollectForAllocation", Time since last: 91 ns,
// Reaching safepoint: 2100 ns, At safepoint: 51000 ns, Total: 53100 ns
Safepoints read_safepoints(const std::string& log_path) {
  Safepoints found;
  import::LineReader lines(log_path);
  while (const auto line = lines.next()) {
    const std::uint64_t end_ns = number_after(*line, "[").value_or(0);
    if (found.first_line_ns == 0) found.first_line_ns = end_ns;
    const auto reaching_ns = number_after(*line, "Reaching safepoint: ");
    const auto total_ns = number_after(*line, "Total: ");
    if (!reaching_ns || !total_ns) continue;
    found.all.push_back(
        {.start_ns = end_ns - *total_ns, .duration_ns = *total_ns, .safepoint_ns = *reaching_ns});
  }
  return found;
}

std::string_view with_static_storage(const std::string& kind) {
  static std::set<std::string> kinds;
  return *kinds.insert(kind).first;
}

}  // namespace

std::vector<PauseRecord> read_pauses(const std::string& log_path) {
  import::LineReader lines(log_path);
  const results::Cell log = import::read_log(lines, {}, [] {}).cell;
  const auto* logged = results::find(log.series, "pauses");
  if (logged == nullptr) return {};
  // The JVM may still be writing, so this is read second, to have every pause's safepoint.
  Safepoints safepoints = read_safepoints(log_path);

  for (const auto& row : logged->rows) {
    const auto value = [&](std::string_view column) -> const Series::Value& {
      return row.at(static_cast<std::size_t>(std::ranges::find(logged->columns, column) -
                                             logged->columns.begin()));
    };
    const auto number = [&](std::string_view column) {
      const auto* known = std::get_if<double>(&value(column));
      return known != nullptr ? static_cast<std::uint64_t>(*known) : 0;
    };
    const auto around = std::ranges::lower_bound(
        safepoints.all, safepoints.first_line_ns + number("time_ns") + number("duration_ns"), {},
        [](const PauseRecord& safepoint) { return safepoint.start_ns + safepoint.duration_ns; });
    if (around == safepoints.all.end()) continue;
    // If a young collection turns into a full one, the later gives the kind.
    around->kind = with_static_storage(std::get<std::string>(value("kind")));
    around->heap = {.used_bytes = number("used_bytes")};
  }
  std::erase_if(safepoints.all, [](const PauseRecord& pause) { return pause.kind.empty(); });
  return std::move(safepoints.all);
}

}  // namespace tare::java
