#include "reports/model/labels/cells.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "reports/formats/text.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

Dimensions dimensions_of(const Cells& cells) {
  Dimensions dimensions{"workload", "tracer", "collector", "probes", "input"};
  for (const Cell* cell : cells) {
    for (const auto& param : cell->params) add_once(dimensions, param.name);
  }
  return dimensions;
}

std::vector<std::string> settings_of(const Cells& cells, const std::string& dimension) {
  std::vector<std::string> values;
  for (const Cell* cell : cells) add_once(values, setting(*cell, dimension));
  return values;
}

bool is_simulated(const Cell& cell) {
  return std::any_of(cell.metrics.begin(), cell.metrics.end(),
                     [](const Metric& metric) { return metric.source == Source::kSimulated; });
}

// Whether the cells could be adjacent in a sweep: they differ in at most one parameter.
bool are_neighbours(const Cell& a, const Cell& b) {
  const auto differences = std::count_if(a.params.begin(), a.params.end(), [&](const auto& param) {
    const auto* other = results::find(b.params, param.name);
    return other != nullptr && other->value != param.value;
  });
  const bool both_ran = a.status == results::Status::kOk && b.status == results::Status::kOk;
  return differences == 0 ||
         (differences == 1 && (!both_ran || is_simulated(a) == is_simulated(b)));
}

double longest_wall_ns(const Cells& cells) {
  double longest = 0;
  for (const Cell* cell : cells)
    longest = std::max(longest, value_of(*cell, metrics::kWallNs).value_or(0));
  return longest;
}

}  // namespace

Cells all_cells(const results::Results& results) {
  Cells cells;
  for (const Cell& cell : results.cells) cells.push_back(&cell);
  return cells;
}

const Metric* measured(const Cell& cell, std::string_view metric) {
  const Metric* found = results::find(cell.metrics, metric);
  const bool has_value = found != nullptr && found->value && std::isfinite(*found->value);
  return has_value && cell.status == results::Status::kOk ? found : nullptr;
}

std::optional<double> value_of(const Cell& cell, std::string_view metric) {
  const Metric* found = measured(cell, metric);
  return found != nullptr ? found->value : std::nullopt;
}

Cells with_metric(const Cells& cells, std::string_view metric) {
  return filter(cells, [&](const Cell& cell) { return measured(cell, metric) != nullptr; });
}

bool is_log(const Cell& cell) {
  return cell.workload == results::kImportedLog && !is_benchmark(cell) && !is_command(cell);
}

bool is_benchmark(const Cell& cell) {
  using namespace results;
  return std::ranges::any_of(
      std::array{kBenchmarkFamily, kGoTestFamily, kJmhFamily, kHyperfineFamily, kPytestFamily},
      [&](const char* family) { return cell.family == family; });
}

bool is_command(const Cell& cell) { return cell.family == results::kCommandFamily; }

bool is_search(const Cell& cell) {
  return setting(cell, "heap") == results::kMinHeap ||
         (!is_command(cell) && setting(cell, "rate") == results::kSustainable);
}

std::optional<double> lost_share(const Cell& cell) {
  const double lost = value_of(cell, metrics::kEventsLost).value_or(0);
  const double emitted = value_of(cell, metrics::kEventsEmitted).value_or(0);
  if (lost <= 0 || emitted <= 0) return std::nullopt;
  return std::min(1.0, lost / emitted);  // An upper bound: `lost` includes the warm-up's.
}

std::string setting(const Cell& cell, std::string_view dimension) {
  if (dimension == "workload") return cell.workload;
  if (dimension == "tracer") return cell.tracer;
  if (dimension == "collector") return cell.collector;
  if (dimension == "probes") return cell.probes;
  if (dimension == "input") return cell.input;
  const auto* param = results::find(cell.params, dimension);
  return param != nullptr ? param->value : "";
}

std::string marked_setting(const Cell& cell, const std::string& dimension) {
  return setting(cell, dimension)
      .append(contains(cell.nonconforming, dimension) ? kNonConforming : "");
}

Dimensions varying(const Cells& cells) {
  const std::vector<Cells> alike = group_by(cells, {"workload", "tracer", "collector", "probes"});
  Dimensions dimensions = dimensions_of(cells);
  std::erase_if(dimensions, [&](const std::string& dimension) {
    std::vector<std::string> values = settings_of(cells, dimension);
    std::erase(values, "");
    return values.size() < 2 &&
           std::all_of(
               alike.begin(), alike.end(),
               [&](const Cells& group) { return settings_of(group, dimension).size() == 1; });
  });
  return dimensions;
}

Dimensions own_parameters(const Cells& cells) {
  Dimensions own = without(varying(cells), {"workload", "tracer", "collector", "probes", "input"});
  std::erase_if(own,
                [&](const std::string& name) { return !contains(settings_of(cells, name), ""); });
  return own;
}

Dimensions without(Dimensions dimensions, const Dimensions& unwanted) {
  std::erase_if(dimensions, [&](const std::string& name) { return contains(unwanted, name); });
  return dimensions;
}

std::vector<Cells> group_by(const Cells& cells, const Dimensions& dimensions) {
  std::vector<std::string> keys;
  std::vector<Cells> groups;
  for (const Cell* cell : cells) {
    std::string key;
    for (const std::string& dimension : dimensions) key += setting(*cell, dimension) + '\0';
    const std::size_t index = add_once(keys, key);
    groups.resize(keys.size());
    groups[index].push_back(cell);
  }
  return groups;
}

std::vector<Cells> experiments(const Cells& cells) {
  std::vector<Cells> all;
  const Cells of_workloads = filter(cells, std::not_fn(is_benchmark));
  for (Cells rest : group_by(of_workloads, {"workload"})) {
    while (!rest.empty()) {
      Cells reached{rest.front()};
      const auto is_reached = [&](const Cell& cell) {
        return std::ranges::find(reached, &cell) != reached.end();
      };
      for (std::size_t next = 0; next < reached.size(); ++next) {
        for (const Cell* cell : rest) {
          if (!is_reached(*cell) && are_neighbours(*reached[next], *cell)) reached.push_back(cell);
        }
      }
      all.push_back(filter(rest, is_reached));
      rest = filter(rest, std::not_fn(is_reached));
    }
  }
  Strings families;
  for (const Cell* cell : filter(cells, is_benchmark)) add_once(families, cell->family);
  for (const std::string& family : families) {
    all.push_back(filter(cells, [&](const Cell& cell) { return cell.family == family; }));
  }
  return all;
}

Cells without_brief_runs(const Cells& cells) {
  constexpr double kBriefNs = 15e6;
  constexpr double kMuchLonger = 5;
  Cells kept;
  for (const Cells& workload : group_by(cells, {"workload"})) {
    const double enough_ns = std::min(kBriefNs, longest_wall_ns(workload) / kMuchLonger);
    for (const Cells& experiment : experiments(workload)) {
      if (longest_wall_ns(experiment) >= enough_ns) append_all(kept, experiment);
    }
  }
  return kept;
}

std::string label(const Cell& cell, const Dimensions& dimensions) {
  if (is_log(cell)) return join_nonempty({cell.input, cell.collector}, ", ");
  std::vector<std::string> parts;
  for (const std::string& dimension : dimensions) {
    const std::string value = marked_setting(cell, dimension);
    if (value.empty() || (dimension == "probes" && value == kNoProbes)) continue;
    const bool bare = dimension == "workload" || dimension == "tracer" || dimension == "collector";
    parts.push_back(bare ? value : join_nonempty({dimension, value}, "="));
  }
  return join_nonempty(parts, ", ");
}

std::string score_label(const Cell& cell, Dimensions dimensions) {
  for (const std::string& kind : cell.nonconforming) add_once(dimensions, kind);
  return label(cell, dimensions);
}

std::string elide_label(std::string_view text, std::size_t width) {
  constexpr std::size_t kLeastWidth = 12;
  const std::size_t mark = text.find(kNonConforming);
  if (mark == std::string_view::npos || display_width(text) <= width) return elide(text, width);
  const std::string rest = std::string(text).erase(mark, kNonConforming.size());
  return elide(rest, std::max(width, kLeastWidth + kNonConforming.size()) - kNonConforming.size())
      .append(kNonConforming);
}

std::string shared_settings(const Cells& cells) {
  std::vector<std::string> parts;
  for (const std::string& dimension : without(dimensions_of(cells), varying(cells))) {
    const auto example = std::find_if(cells.begin(), cells.end(), [&](const Cell* cell) {
      return !setting(*cell, dimension).empty();
    });
    if (example == cells.end() || dimension == "workload") continue;
    const std::string value = marked_setting(**example, dimension);
    const bool is_uninformative =
        (dimension == "probes" && value == kNoProbes) ||
        (dimension == "tracer" && (is_log(**example) || is_command(**example))) ||
        is_benchmark(**example);
    if (!is_uninformative) parts.push_back(join_nonempty({dimension, value}, "="));
  }
  return join_nonempty(parts, ", ");
}

}  // namespace tare::reports
