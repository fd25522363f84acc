// Choosing, grouping and naming cells, whatever a run swept.
//
// A dimension is anything that can tell two cells apart: "workload", "tracer", "collector",
// "probes", "input", or the name of a parameter.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/results.h"
#include "runtime/base/strings.h"

namespace tare::reports {

using results::Cell;
using Cells = std::vector<const Cell*>;
using Dimensions = std::vector<std::string>;

// Follows a plug-in's name in every label, if for_display() found that it broke a promise.
inline constexpr std::string_view kNonConforming = " (non-conforming)";

Cells all_cells(const results::Results& results);

template <class T>
void append_all(std::vector<T>& list, std::vector<T> more) {
  for (T& element : more) list.push_back(std::move(element));
}

template <class Predicate>
Cells filter(Cells cells, Predicate keep) {
  std::erase_if(cells, [&](const Cell* cell) { return !std::invoke(keep, *cell); });
  return cells;
}

// The cell's metric, if the cell succeeded and the metric has a value; otherwise null.
const Metric* measured(const Cell& cell, std::string_view metric);
std::optional<double> value_of(const Cell& cell, std::string_view metric);
Cells with_metric(const Cells& cells, std::string_view metric);

// Whether the cell was imported from a runtime's GC log, or from another tool's benchmarks.
bool is_log(const Cell& cell);
bool is_benchmark(const Cell& cell);
// Whether the cell ran a user's command.
bool is_command(const Cell& cell);
// Whether each repetition is a search, for the smallest heap or the sustainable rate.
bool is_search(const Cell& cell);

// The share of the events emitted that the tracer refused, if it refused any.
std::optional<double> lost_share(const Cell& cell);

// The cell's value in that dimension; empty if it has none.
std::string setting(const Cell& cell, std::string_view dimension);
// The same, followed by kNonConforming if the value names a plug-in that broke a promise.
std::string marked_setting(const Cell& cell, const std::string& dimension);

// The dimensions in which these cells differ. A parameter that only some plug-ins have does not
// count, as long as those plug-ins all give it the same value.
Dimensions varying(const Cells& cells);
// The varying parameters that some cells lack, because they belong to one plug-in. They go into a
// cell's label, but never split a table or a plot, as that would separate the plug-in from the
// others.
Dimensions own_parameters(const Cells& cells);
Dimensions without(Dimensions dimensions, const Dimensions& unwanted);

// The cells that agree in those dimensions, in order of first appearance.
std::vector<Cells> group_by(const Cells& cells, const Dimensions& dimensions);

// Splits the cells into experiments, each of which gets its own tables. Two cells of a workload are
// in one experiment if a chain of cells joins them that changes one parameter at a time, and never
// changes from real to simulated. Each other tool's benchmarks form one experiment.
std::vector<Cells> experiments(const Cells& cells);

// Drops the very short experiments, such as those sized for a simulator, if the same workload has a
// much longer one. Their times would add only noise.
Cells without_brief_runs(const Cells& cells);

// "compact, probes=count, live=64MiB". It omits "probes=off". An imported log is always labelled
// with its file and its collector: "gc.log, jvm-g1".
std::string label(const Cell& cell, const Dimensions& dimensions);
// For a label beside a figure: it also names any other plug-in of the cell that is non-conforming.
std::string score_label(const Cell& cell, Dimensions dimensions);

// As elide(), but it always keeps kNonConforming, even if the result is then wider than `width`.
std::string elide_label(std::string_view text, std::size_t width);

// What the cells have in common, the workload aside: "collector=stw, live=64MiB".
std::string shared_settings(const Cells& cells);

}  // namespace tare::reports
