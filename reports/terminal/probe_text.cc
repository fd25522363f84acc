#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/model/labels/quantity.h"
#include "reports/terminal/probe_answers.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

using Numbers = std::vector<double>;

constexpr std::size_t kRowsShown = 10;
constexpr std::size_t kRangesShown = 8;

UsageError missing_figure(const results::Cell& answer, std::string_view name) {
  return UsageError(fmt::format("{}: the subject gave no proper '{}'", answer.name, name),
                    "build the subject again, with this version of tare");
}

double figure_of(const results::Cell& answer, std::string_view name) {
  const Metric* metric = results::find(answer.metrics, name);
  if (metric == nullptr || !metric->value) throw missing_figure(answer, name);
  return *metric->value;
}

std::vector<Numbers> rows_of(const results::Cell& answer, std::string_view name,
                             std::size_t columns) {
  const Series* series = results::find(answer.series, name);
  if (series == nullptr || series->columns.size() != columns) throw missing_figure(answer, name);
  std::vector<Numbers> rows;
  for (const std::vector<results::Value>& values : series->rows) {
    Numbers& row = rows.emplace_back();
    for (const results::Value& value : values) {
      if (!std::holds_alternative<double>(value)) throw missing_figure(answer, name);
      row.push_back(std::get<double>(value));
    }
  }
  return rows;
}

std::string as_time(double ns) { return format_quantity(ns, "ns"); }

std::string counted(double count, std::string_view noun) {
  return fmt::format("{:.0f} {}{}", count, noun, count == 1 ? "" : "s");
}

// A histogram. Each row ends with its count, and any count above 0 gets at least one mark.
template <class Label>
std::string bars(std::string_view heading, std::string_view counts,
                 const std::vector<Numbers>& rows, Label label_of) {
  constexpr double kWidth = 48;
  double most = 1;
  for (const Numbers& row : rows) most = std::max(most, row.back());
  std::string text = fmt::format("\n  {:<18} {:>8}\n", heading, counts);
  for (const Numbers& row : rows) {
    const auto length =
        static_cast<std::size_t>(std::ceil(std::max(0.0, row.back()) / most * kWidth));
    text += fmt::format("  {:<18} {:>8.0f}{}{}\n", label_of(row), row.back(),
                        length == 0 ? "" : " ", std::string(length, '#'));
  }
  return text;
}

std::string omitted_rows_line(std::size_t rows, std::string_view noun) {
  if (rows <= kRowsShown) return {};
  return fmt::format("  and {}, which --json lists\n",
                     counted(static_cast<double>(rows - kRowsShown), fmt::format("more {}", noun)));
}

// "2-5, 9, ...", ending in dots unless all of the `count` are shown.
std::string as_ranges(Numbers tasks, double count) {
  std::sort(tasks.begin(), tasks.end());
  Strings ranges;
  std::size_t next = 0;
  while (next < tasks.size() && ranges.size() < kRangesShown) {
    const double first = tasks[next++];
    while (next < tasks.size() && tasks[next] == tasks[next - 1] + 1) ++next;
    const double last = tasks[next - 1];
    ranges.push_back(first == last ? fmt::format("{:.0f}", first)
                                   : fmt::format("{:.0f}-{:.0f}", first, last));
  }
  if (static_cast<double>(next) < count) ranges.emplace_back("...");
  return join(ranges);
}

}  // namespace

std::string safepoint_text(const results::Cell& answer) {
  const double pauses = figure_of(answer, metrics::kSafepointCount);
  if (pauses == 0) {
    return "  No pause fired a probe in the timed region. If the collector has pauses, more work "
           "or\n"
           "  a smaller heap will bring some: try --set headroom=10.\n";
  }
  std::string text =
      fmt::format("  {}; time to safepoint: p50 {}, p99 {}, max {}\n", counted(pauses, "pause"),
                  as_time(figure_of(answer, metrics::kSafepointP50Ns)),
                  as_time(figure_of(answer, metrics::kSafepointP99Ns)),
                  as_time(figure_of(answer, metrics::kSafepointMaxNs)));
  text += bars("microseconds", "pauses", rows_of(answer, "safepoint_histogram", 3),
               [](const Numbers& row) {
                 return fmt::format("[{:.0f}, {:.0f})", row[0] / 1000, row[1] / 1000);
               });
  const std::vector<Numbers> late = rows_of(answer, "late_tasks", 4);
  text +=
      fmt::format("\n  {:<18} {:>8} {:>10} {:>10}\n", "late task", "pauses", "longest", "total");
  for (std::size_t at = 0; at < std::min(late.size(), kRowsShown); ++at) {
    const Numbers& row = late[at];
    text += fmt::format("  {:<18} {:>8.0f} {:>10} {:>10}\n",
                        row[0] == 0 ? "none" : fmt::format("{:.0f}", row[0]), row[1],
                        as_time(row[3]), as_time(row[2]));
  }
  return text + omitted_rows_line(late.size(), "task");
}

std::string spawns_text(const results::Cell& answer) {
  const double spawns = figure_of(answer, metrics::kSpawnCount);
  if (spawns == 0) {
    const auto* parent = results::find(answer.params, "parent");
    return parent == nullptr || parent->value == "any"
               ? "  No task was spawned: this workload runs no fibers.\n"
               : fmt::format("  Task {} spawned nothing.\n", parent->value);
  }
  std::map<double, Numbers> children_of;
  for (const Numbers& row : rows_of(answer, "spawns", 2)) children_of[row[0]].push_back(row[1]);
  const std::vector<Numbers> parents = rows_of(answer, "parents", 2);
  std::string text = fmt::format(
      "  {} spawned by {}\n\n  {:<10} {:>8}  tasks\n", counted(spawns, "task"),
      counted(figure_of(answer, metrics::kSpawnParents), "parent"), "parent", "children");
  for (std::size_t at = 0; at < std::min(parents.size(), kRowsShown); ++at) {
    const Numbers& row = parents[at];
    text += fmt::format("  {:<10} {:>8.0f}  {}\n",
                        row[0] == 0 ? "0 (none)" : fmt::format("{:.0f}", row[0]), row[1],
                        as_ranges(children_of[row[0]], row[1]));
  }
  text += omitted_rows_line(parents.size(), "parent");
  if (const double unlisted = figure_of(answer, metrics::kSpawnsUnlisted); unlisted != 0) {
    text += fmt::format("  The last {} are counted but not listed.\n", counted(unlisted, "spawn"));
  }
  return text;
}

std::string herd_text(const results::Cell& answer) {
  const double queued = figure_of(answer, metrics::kTasksQueued);
  const double woken = figure_of(answer, metrics::kWorkersWoken);
  if (queued == 0)
    return "  No task was queued in the timed region: this workload runs no fibers.\n";
  if (woken == 0) {
    return fmt::format("  {} queued, and no worker woken: none was asleep. Try --set workers=4.\n",
                       counted(queued, "task"));
  }
  const double found_nothing = figure_of(answer, metrics::kFoundNothing);
  return fmt::format(
             "  {} queued and {} woken: {:.3g} per task, and {:.2f} whenever any was\n"
             "  {:.0f} found work, and {:.0f} found nothing ({:.1f}%)\n",
             counted(queued, "task"), counted(woken, "worker"),
             figure_of(answer, metrics::kWokenPerTask), figure_of(answer, metrics::kWokenPerWaking),
             figure_of(answer, metrics::kFoundWork), found_nothing, 100 * found_nothing / woken) +
         bars("woken at once", "times", rows_of(answer, "wakings", 2),
              [](const Numbers& row) { return counted(row[0], "worker"); });
}

}  // namespace tare::reports
