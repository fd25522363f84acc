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

// Follows a plug-in's name in every label, once for_display() has found that it broke a promise.
inline constexpr std::string_view kNonConforming = " (non-conforming)";

Cells all_cells(const results::Results& results);

template <class Predicate>
Cells filter(Cells cells, Predicate keep) {
  std::erase_if(cells, [&](const Cell* cell) { return !std::invoke(keep, *cell); });
  return cells;
}

// The cell's metric, if the cell succeeded and the metric has a value; otherwise null.
const Metric* measured(const Cell& cell, std::string_view metric);
std::optional<double> value_of(const Cell& cell, std::string_view metric);
Cells with_metric(const Cells& cells, std::string_view metric);

// Whether it came from a runtime's log, or from a Google Benchmark file, and not from a run of
// tare's.
bool is_log(const Cell& cell);
bool is_benchmark(const Cell& cell);

// The share of the events emitted that the tracer refused, if it refused any.
std::optional<double> lost_share(const Cell& cell);

// The cell's value in that dimension; empty if it has none.
std::string setting(const Cell& cell, std::string_view dimension);
// The same, followed by kNonConforming if it is such a plug-in.
std::string marked_setting(const Cell& cell, const std::string& dimension);

// The dimensions that tell these cells apart. A parameter that only some plug-ins have, and in
// which those agree, is not one.
Dimensions varying(const Cells& cells);
// Of those, the parameters that some cells lack: a plug-in's own. One makes another contestant, and
// no other heading or plot, which would part the plug-in from its rivals.
Dimensions own_parameters(const Cells& cells);
Dimensions without(Dimensions dimensions, const Dimensions& unwanted);

// The cells that agree in those dimensions, in order of first appearance.
std::vector<Cells> group_by(const Cells& cells, const Dimensions& dimensions);

// The cells of each workload, split further into those that steps of one parameter at a time
// connect, simulated cells apart. These are a suite's separate questions, and share no table.
// Google Benchmark's cells are all one.
std::vector<Cells> experiments(const Cells& cells);

// `cells` without the experiments that ran for a mere moment, such as those sized for a simulator,
// where the same workload has a much longer one. Their times would add noise and nothing else.
Cells without_brief_runs(const Cells& cells);

// "compact, probes=count, live=64MiB". Probes that are off go unsaid. A log is always its file and
// its collector: "gc.log, jvm-g1".
std::string label(const Cell& cell, const Dimensions& dimensions);
// For a label beside a figure: it also names any other plug-in of the cell that is non-conforming.
std::string score_label(const Cell& cell, Dimensions dimensions);

// As elide(), but kNonConforming survives, even if the text is then longer.
std::string elide_label(std::string_view text, std::size_t width);

// What the cells have in common, the workload aside: "collector=stw, live=64MiB".
std::string shared_settings(const Cells& cells);

}  // namespace tare::reports
