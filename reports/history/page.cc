#include "reports/history/page.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/history/descriptions.h"
#include "reports/history/trends.h"
#include "reports/model/labels/quantity.h"
#include "reports/page/html.h"
#include "reports/page/html_table.h"
#include "reports/page/layout.h"
#include "reports/plots/csv.h"

namespace tare::history {
namespace {

using reports::element;
using reports::escape;
using reports::Figure;
using reports::label_cell;
using reports::list_html;
using reports::note_html;

constexpr std::size_t kMostPlotFiles = 12;
constexpr std::size_t kMostPoints = 120'000;  // In the page, at about 60 bytes each.
constexpr std::size_t kMostPlots = 1200;
constexpr std::size_t kMostUnfoldedPlots = 12;

// Draws as many trends as the page has room for. Those with a change come first, then the first
// metric of each comparison, then the second, and so on.
std::vector<std::optional<Figure>> draw_trends(const History& history,
                                               const std::vector<Trend>& trends,
                                               reports::ReportWriter& writer) {
  std::vector<std::tuple<bool, std::size_t, std::size_t>> order;
  order.reserve(trends.size());
  for (std::size_t i = 0, place = 0; i < trends.size(); ++i) {
    place = i > 0 && trends[i].comparison == trends[i - 1].comparison ? place + 1 : 0;
    order.emplace_back(!trends[i].has_change, place, i);
  }
  std::sort(order.begin(), order.end());
  std::vector<std::optional<Figure>> figures(trends.size());
  std::size_t points = 0;
  for (std::size_t drawn = 0; drawn < std::min(order.size(), kMostPlots) && points < kMostPoints;
       ++drawn) {
    const std::size_t index = std::get<2>(order[drawn]);
    reports::Plot plot = plot_of(history, trends[index]);
    for (const reports::Layer& layer : plot.layers) points += layer.points.size();
    figures[index].emplace(
        drawn < kMostPlotFiles
            ? writer.draw(std::move(plot))
            : Figure{std::move(plot), writer.new_stem("plots", std::to_string(index))});
  }
  return figures;
}

std::string findings_html(const History& history) {
  constexpr std::size_t kMostRecentRuns = 10;
  Strings summary = describe_totals(history);
  for (const std::string& event : describe_events(history)) summary.push_back(event);
  std::string recent;
  std::string older;
  const std::vector<RunChanges> changes_by_run = describe_changes_by_run(history);
  for (std::size_t age = 0; age < changes_by_run.size(); ++age) {
    const RunChanges& at_run = changes_by_run[changes_by_run.size() - 1 - age];
    (age < kMostRecentRuns ? recent : older) +=
        element("h3", at_run.heading) + list_html(at_run.sentences);
  }
  return list_html(summary) + recent + reports::folded_html("Earlier changes", older) +
         reports::folded_html("Cells that came, went or did not succeed",
                              list_html(describe_absent_cells(history))) +
         note_html(
             fmt::format("A figure is one metric of one cell. A change is a step of at least {:g}% "
                         "that stands out from the noise and drift between runs, and lasts for {} "
                         "of them, so one in the last {} runs does not show yet.",
                         100 * history.tolerance, kShortestLevel, kShortestLevel - 1));
}

reports::TableCell run_cell(const History& history, std::size_t run) {
  return {fmt::format(R"(<a href="#run-{0}">{0}</a>{1})", run + 1,
                      element("small", reports::elide(history.runs[run].name, 20))),
          static_cast<double>(run)};
}

// `anchors` has the stem of each time series' plot, or nothing if it has none.
std::string changes_html(const History& history, const Strings& anchors) {
  reports::HtmlTable html_table{{"run", "cell", "metric", "before", "after", "change"}, 3};
  for (auto change = history.changes.rbegin(); change != history.changes.rend(); ++change) {
    const TimeSeries& series = history.time_series[change->series];
    const auto level = [&](double value, std::size_t runs) {
      return reports::value_cell(value, reports::format_quantity(value, series.column.unit),
                                 reports::count_of(runs, "run"));
    };
    const std::string verdict = change->verdict();
    reports::TableCell size =
        reports::value_cell(change->to / change->from, describe_size(*change), verdict);
    size.css_class = verdict == "worse" ? "bad" : verdict == "better" ? "good" : "";
    std::string metric = escape(describe_metric(series));
    if (const std::string& stem = anchors[change->series]; !stem.empty()) {
      metric = fmt::format(R"(<a href="#plot-{}">{}</a>)", stem, metric);
    }
    html_table.rows.push_back(
        {{run_cell(history, change->after.run),
          {.html = escape(describe_cell(history, *change)), .css_class = "prose"},
          {metric},
          level(change->from, change->runs_before),
          level(change->to, change->runs_after),
          size}});
  }
  return reports::table_html(html_table);
}

std::string trends_html(const std::vector<Trend>& trends,
                        const std::vector<std::optional<Figure>>& figures) {
  std::string html;
  std::string steady;
  std::size_t left_out = 0;
  for (std::size_t first = 0, end = 0; first < trends.size(); first = end) {
    std::string own;
    for (; end < trends.size() && trends[end].comparison == trends[first].comparison; ++end) {
      const std::optional<Figure>& figure = figures[end];
      if (figure) (trends[end].has_change ? html : own) += reports::figure_html(*figure);
      if (!figure) ++left_out;
    }
    steady += reports::folded_html(trends[first].comparison, own,
                                   trends.size() <= kMostUnfoldedPlots || first == 0);
  }
  if (!steady.empty()) html += element("h3", "With no change found") + steady;
  if (left_out == 0) return html;
  return html + note_html(fmt::format(
                    "To keep this file small, {} are left out, though all were tested. Choose "
                    "others with --metric; series/history.csv has every figure.",
                    reports::count_of(left_out, "plot")));
}

std::string runs_html(const History& history) {
  reports::HtmlTable html_table{
      {"run", "commit", "started", "machine", "cells", "file, and what changed"}, 3};
  for (std::size_t i = 0; i < history.runs.size(); ++i) {
    const Run& run = history.runs[i];
    const std::string time = reports::format_time(run.results.started);
    const std::string changes = reports::join_nonempty(
        {join(run.machine_changes, "; "), join(run.setup_changes, "; ")}, "; ");
    // The script shows this title with each of the run's points.
    const std::string name =
        fmt::format(R"(<span class="run-name" title="{}">{}</span>)",
                    escape(reports::join_nonempty({describe_run(history, i), time}, ", ")),
                    escape(reports::elide(run.commit, 20)));
    html_table.rows.push_back(
        {{label_cell(std::to_string(i + 1)),
          {name},
          label_cell(time),
          label_cell(std::to_string(run.machine + 1)),
          label_cell(std::to_string(run.results.cells.size())),
          {.html = escape(run.file) + element("small", changes), .css_class = "prose"}},
         fmt::format("run-{}", i + 1)});
  }
  constexpr std::size_t kMostUnfoldedRuns = 40;
  return reports::folded_html(reports::count_of(history.runs.size(), "run"),
                              reports::table_html(html_table),
                              history.runs.size() <= kMostUnfoldedRuns);
}

std::string history_csv(const History& history) {
  using reports::csv_field;
  Strings leads;
  leads.reserve(history.runs.size());
  for (const Run& run : history.runs) {
    leads.push_back(fmt::format("{},{},{},{}", leads.size() + 1, csv_field(run.commit),
                                csv_field(run.results.started), run.machine + 1));
  }
  std::string csv = "run,commit,started,machine,cell,metric,unit,source,value,low,high\n";
  for (const TimeSeries& series : history.time_series) {
    const Metric& first = *series.readings.front().metric;
    const std::string what =
        join({csv_field(history.cells[series.cell].name), csv_field(first.name),
              csv_field(first.unit), csv_field(first.source.text())},
             ",");
    for (const auto& [run, cell, metric] : series.readings) {
      csv += fmt::format("{},{},{},{},{}\n", leads[run], what, csv_field(metric->value),
                         csv_field(metric->low), csv_field(metric->high));
    }
  }
  return csv;
}

}  // namespace

reports::Report write_history(const History& history, const std::string& dir) {
  reports::ReportWriter writer(dir);
  writer.write("series/history.csv", history_csv(history));
  const std::vector<Trend> trends = trends_of(history);
  const std::vector<std::optional<Figure>> figures = draw_trends(history, trends, writer);
  Strings anchors(history.time_series.size());
  for (std::size_t i = 0; i < trends.size(); ++i) {
    const std::optional<Figure>& figure = figures[i];
    for (const Trend::Curve& curve : trends[i].curves)
      anchors[curve.series] = figure ? figure->stem : "";
  }
  const std::string contents =
      fmt::format("{} of {}", reports::count_of(history.runs.size(), "run"),
                  reports::count_of(history.cells.size(), "cell"));
  const std::string html = reports::document_html(
      "tare history: " + contents, "tare history",
      fmt::format("{}, from {} to {}.", contents, history.runs.front().name,
                  history.runs.back().name),
      {{"findings", "Findings", findings_html(history)},
       {"changes", "Changes", changes_html(history, anchors)},
       {"trends", "Each metric across the runs", trends_html(trends, figures)},
       {"runs", "Runs", runs_html(history)},
       {"run", "The last run", reports::setup_html(history.runs.back().results)}});
  return writer.finish("report.html", html);
}

}  // namespace tare::history
