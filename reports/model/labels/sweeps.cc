#include "reports/model/labels/sweeps.h"

#include <algorithm>
#include <tuple>

#include "reports/formats/text.h"
#include "reports/model/series.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

Dimensions size_dimensions() { return {"live", "nodes", "heap", "headroom", "rate"}; }

// Groups the cells that differ only in the dimensions `free`, and joins the groups that `keep`
// accepts.
template <class Predicate>
Cells in_groups(const Cells& cells, const Dimensions& free, Predicate keep) {
  Cells kept;
  for (const Cells& group : group_by(cells, without(varying(cells), free))) {
    if (keep(group)) append_all(kept, group);
  }
  return kept;
}

}  // namespace

std::vector<Cells> collection_experiments(const Cells& cells, std::string_view metric) {
  const auto shows = [&](const Cell& cell) {
    if (is_log(cell) || is_benchmark(cell)) return false;
    return cell.status == results::Status::kOutOfMemory || measured(cell, metric) != nullptr;
  };
  std::vector<Cells> all;
  std::vector<Cells> preferred;
  for (const Cells& experiment : experiments(cells)) {
    const Cells shown = filter(experiment, shows);
    if (with_metric(shown, metric).empty()) continue;
    all.push_back(shown);
    // For each tracer and probe sink, keep the cells if they differ in something else.
    const Dimensions others = without(varying(shown), {"tracer", "probes"});
    const Cells compared = in_groups(
        shown, others, [&](const Cells& group) { return group_by(group, others).size() > 1; });
    if (!compared.empty()) preferred.push_back(compared);
  }
  return preferred.empty() ? all : preferred;
}

std::vector<Cells> collector_experiments(const Cells& cells, std::string_view metric) {
  std::vector<Cells> groups = collection_experiments(cells, metric);
  std::erase_if(groups, [](const Cells& group) {
    return group.size() > 1 && without(varying(group), {"tracer", "probes"}).empty();
  });
  return groups;
}

Cells in_sweep_of(const Cells& cells, const std::string& parameter) {
  return in_groups(cells, {parameter, "collector"},
                   [&](const Cells& group) { return group_by(group, {parameter}).size() > 1; });
}

Cells at_one_size(const Cells& cells) {
  const auto preference = [](const Cells& group) {
    const auto is_ok = [](const Cell& cell) { return cell.status == results::Status::kOk; };
    const Cell& cell = *group.front();
    return std::tuple(group_by(filter(group, is_ok), {"collector"}).size(), wanted_live_bytes(cell),
                      setting(cell, "headroom") == "100");
  };
  Cells best;
  for (const Cells& group : group_by(cells, size_dimensions())) {
    if (best.empty() || preference(group) >= preference(best)) best = group;
  }
  return best;
}

Cells by_live_size(const Cells& cells) {
  const Cells swept = in_sweep_of(cells, "live");
  return swept.empty() ? at_one_size(cells) : swept;
}

Cells collector_cells(const Cells& cells, std::string_view metric, Cells (*select)(const Cells&)) {
  Cells all;
  for (const Cells& group : collector_experiments(cells, metric)) {
    append_all(all, with_metric(select(group), metric));
  }
  return all;
}

std::string sized_label(const Cell& cell, const Dimensions& dimensions) {
  const auto is_set = [&](std::string_view name, std::string_view unset) {
    return !setting(cell, name).empty() && setting(cell, name) != unset;
  };
  const Dimensions sizes{is_set("nodes", "auto") ? "nodes" : "live",
                         is_set("heap", "none") ? "heap" : "headroom", "rate"};
  return join_nonempty({label(cell, sizes), label(cell, without(dimensions, size_dimensions()))},
                       ", ");
}

std::optional<double> heap_size_of(const Cell& cell) {
  if (const auto limit = value_of(cell, metrics::kHeapLimitBytes)) return limit;
  if (!is_log(cell)) return value_of(cell, metrics::kPeakRssBytes);
  std::optional<double> largest = value_of(cell, metrics::kHeapBeforeMaxBytes);
  for (const char* column : {"committed_bytes", "used_bytes"}) {
    for (const double bytes : results::numbers_in(cell, "pauses", column)) {
      largest = std::max(largest.value_or(0), bytes);
    }
  }
  return largest > 0.0 ? largest : std::nullopt;
}

double wanted_live_bytes(const Cell& cell) {
  return static_cast<double>(parse_bytes(setting(cell, "live")).value_or(0));
}

}  // namespace tare::reports
