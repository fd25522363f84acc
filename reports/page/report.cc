#include "reports/page/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "reports/formats/text.h"
#include "reports/model/answers/advice.h"
#include "reports/model/answers/phrases.h"
#include "reports/model/labels/display.h"
#include "reports/model/labels/quantity.h"
#include "reports/model/missing.h"
#include "reports/page/answers.h"
#include "reports/page/conformance.h"
#include "reports/page/findings.h"
#include "reports/page/html.h"
#include "reports/page/html_table.h"
#include "reports/page/layout.h"
#include "reports/plots/csv.h"
#include "reports/plots/report_plots.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

// The results' cells by where they came from.
struct Sources {
  Cells all;
  Cells own;  // Those that tare measured.
  Cells logs;
  Cells benchmarks;
  Cells unfinished;
};

Sources sources_of(const results::Results& results) {
  const Cells all = all_cells(results);
  return {all, filter(all, [](const Cell& cell) { return !is_log(cell) && !is_benchmark(cell); }),
          filter(all, is_log), filter(all, is_benchmark),
          filter(all, [](const Cell& cell) { return cell.status != results::Status::kOk; })};
}

// The HTML of each plot, by topic.
struct Figures {
  Strings overhead;
  Strings footprint;
  Strings holds;
  Strings pauses;
  Strings logs;
  Strings stalls;
  Strings stall_causes;
  Strings latency;
  Strings request_causes;
  Strings heap;
  Strings collection_cost;
  Strings retention;
  Strings sweeps;
  Strings counters;
  Strings benchmarks;
};

// Moves the first plot of each main topic to the top of the page, up to three.
std::string take_opening(Figures& figures) {
  constexpr std::size_t kMostOpening = 3;
  Strings opening;
  for (Strings* topic :
       {&figures.overhead, figures.holds.empty() ? &figures.pauses : &figures.holds,
        &figures.retention, &figures.heap, &figures.latency, &figures.footprint, &figures.sweeps,
        &figures.stalls, &figures.benchmarks}) {
    if (topic->empty() || opening.size() == kMostOpening) continue;
    opening.push_back(std::exchange(topic->front(), ""));
  }
  return opening.empty() ? "" : "<div class=\"opening\">\n" + join(opening, "") + "</div>\n";
}

// The first few, with the rest folded away.
std::string plots_html(const Strings& figures) {
  constexpr std::ptrdiff_t kMostUnfolded = 3;
  const auto rest = figures.begin() + std::min(kMostUnfolded, std::ssize(figures));
  return join(Strings(figures.begin(), rest), "") +
         folded_html(count_of(static_cast<std::size_t>(figures.end() - rest), "more plot"),
                     join(Strings(rest, figures.end()), ""));
}

// The experiments in which some cell satisfies `wanted`.
template <class Predicate>
std::vector<Cells> experiments_with(const Cells& cells, Predicate wanted) {
  std::vector<Cells> groups = experiments(cells);
  std::erase_if(groups, [&](const Cells& group) { return filter(group, wanted).empty(); });
  return groups;
}

// Empty unless some cell has the metric.
std::string tables_with(const Cells& cells, std::string_view metric,
                        const std::vector<Topic>& topics) {
  const auto has_it = [&](const Cell& cell) { return measured(cell, metric) != nullptr; };
  return tables_html(experiments_with(cells, has_it), topics);
}

std::string findings_html(const results::Results& results, const Sources& cells,
                          const std::vector<Ranking>& ranked, const std::string& opening) {
  std::string html;
  if (const std::string missing = results::describe_missing(results); !missing.empty()) {
    html = element("p", "warning", missing) + "\n";
  }
  if (!cells.unfinished.empty()) {
    html += fmt::format(
        "<p class=\"warning\"><a href=\"#unfinished\">{} of {}</a> did not succeed, and no figure "
        "comes from those.</p>\n",
        cells.unfinished.size(), count_of(cells.all.size(), "cell"));
  }
  Strings breaches;
  for (const ConformanceSummary& conformance : conformance_summaries(results)) {
    if (!conformance.broken.empty()) breaches.push_back(conformance.title());
  }
  if (!breaches.empty() && !cells.all.empty()) {
    html += fmt::format(
        "<p class=\"warning\">{} <a href=\"#conformance\">{} not conform</a>.</p>\n",
        escape(capitalised(join_as_prose(breaches))), breaches.size() == 1 ? "does" : "do");
  }
  const std::vector<Advice> all_advice = advise(results);
  if (!all_advice.empty()) html += element("h3", "Advice");
  for (const Advice& advice : all_advice) {
    html += element("p", advice.conclusion) + list_html(advice.evidence);
  }
  std::string lists = answers_html(ranked, results);
  for (const auto& [title, findings] :
       {std::pair{"Imported logs", log_findings(cells.logs)},
        std::pair{"Benchmarks", benchmark_findings(cells.benchmarks)},
        std::pair{"Are the plug-ins correct?", describe_conformance(results)},
        std::pair{"What would take longer to settle?", describe_open_questions(results)}}) {
    if (!findings.empty()) lists += element("h3", title) + list_html(findings);
  }
  if (lists.empty()) lists = "<p>These results hold nothing to report.</p>\n";
  return html + opening + lists +
         note_html(join_nonempty(
             {ranked.empty() ? "" : "Averages are geometric means, and ranges are intervals.",
              describe_intervals(cells.all)},
             " "));
}

std::string overhead_html(const Cells& cells, const Figures& figures) {
  const auto shown = experiments_with(cells, [](const Cell& cell) {
    const bool compared = !cell.is_baseline() && measured(cell, metrics::kOverheadRatio) != nullptr;
    return (compared && !cell.has(Trait::kTakesTurns)) ||
           measured(cell, metrics::kNsPerEvent) != nullptr;
  });
  return list_html(overhead_findings(cells)) + list_html(loss_findings(cells)) +
         plots_html(figures.overhead) + plots_html(figures.footprint) +
         tables_html(shown, {Topic::kCost, Topic::kTrace});
}

std::string pauses_html(const Sources& cells, const Figures& figures) {
  const auto shown = experiments_with(cells.all, [](const Cell& cell) {
    return is_log(cell) || value_of(cell, metrics::kPauseCount) > 0.0;
  });
  return list_html(growth_findings(cells.own)) + list_html(pause_findings(cells.own)) +
         plots_html(figures.holds) + plots_html(figures.pauses) + plots_html(figures.logs) +
         tables_html(shown, {Topic::kPauses}) +
         folded_html("Time to safepoint", tables_html(shown, {Topic::kSafepoints}));
}

std::string counters_html(const Cells& cells, const Figures& figures) {
  std::vector<Cells> counted;
  std::vector<Cells> faults_alone;  // Every machine counts page faults.
  Strings reasons;
  for (const Cells& group : experiments(cells)) {
    bool has_more = false;
    for (const Column& column : columns_for(group, {Topic::kCounters})) {
      if (column.metric.find(metrics::kPageFaults.key) != std::string::npos) continue;
      has_more = has_more || !with_metric(group, column.metric).empty();
    }
    (has_more ? counted : faults_alone).push_back(group);
    const Metric* misses = results::find(group.front()->metrics, metrics::kCacheMisses);
    if (!has_more && misses != nullptr) add_once(reasons, misses->reason);
  }
  std::string html = list_html(cache_findings(cells)) + plots_html(figures.counters);
  if (!counted.empty()) {
    html +=
        "<p>Totals over the timed region and all threads. A figure marked “simulated” comes from "
        "Callgrind's model of a cache and not from this processor: compare it only with its "
        "like.</p>\n" +
        tables_html(counted, {Topic::kCounters});
  }
  if (!reasons.empty()) {
    html += element("p", fmt::format("{} counted only page faults ({}).",
                                     counted.empty() ? "This run" : "The other cells",
                                     join_nonempty(reasons, "; ")));
  }
  return html + folded_html("Page faults", tables_html(faults_alone, {Topic::kCounters})) +
         folded_html("Counters by kind of thread",
                     tables_html(experiments(cells), {Topic::kCounterParts}));
}

std::string failures_html(const Sources& cells) {
  std::string html;
  for (const Cell* cell : cells.unfinished) {
    html += fmt::format("<li>{} {}: {}</li>\n", element("strong", to_string(cell->status)),
                        escape(describe_cell(*cell, cells.all)), escape(cell->reason));
  }
  return html.empty() ? "" : "<ul>\n" + html + "</ul>\n";
}

std::string missing_html(const results::Results& results) {
  Strings items;
  for (const auto& [name, reason] : results::missing_from(results)) {
    items.push_back(name + ": " + reason);
  }
  return list_html(items);
}

// Suggests a command for each of the three main results that the run lacks.
std::string omissions_html(const Sources& cells, const Figures& figures) {
  if (filter(cells.own, std::not_fn(is_command)).empty()) return "";
  std::string html;
  const auto offer = [&](bool lacking, std::string_view what, std::string_view command) {
    if (lacking) html += note_html(fmt::format("For {}:", what)) + element("pre", command) + "\n";
  };
  offer(figures.overhead.empty(), "tracing overhead",
        "tare run --workload packets,events --tracer null,text,compact");
  offer(figures.pauses.empty(), "GC pause against heap",
        "tare run --workload garbage --collector stw,concurrent --set live=64MiB,256MiB,1GiB");
  offer(figures.retention.empty(), "log retention",
        "tare run --workload retention --tracer text,compact --set budget=1MiB,4MiB,16MiB");
  return html.empty() ? "" : element("h3", "Not in this run") + html;
}

std::string run_html(const results::Results& results, const Sources& cells,
                     const Figures& figures) {
  Strings checks;
  for (const Cells& workload : group_by(cells.own, {"workload"})) {
    for (const std::string& line : describe_checks(workload)) {
      checks.push_back(join_nonempty({workload.front()->workload, line}, " "));
    }
  }
  return setup_html(results) + omissions_html(cells, figures) +
         folded_html("What the workloads computed", list_html(checks)) +
         folded_html("What the logs held", list_html(describe_checks(cells.logs))) +
         folded_html(
             "Time, memory and all other metrics, for every cell",
             tables_html(experiments(cells.own), {Topic::kCost, Topic::kProcess, Topic::kOther}));
}

// "34 cells of packets and garbage", "2 imported logs".
std::string describe_contents(const results::Results& results, const Sources& cells) {
  Strings workloads;
  for (const Cell* cell : cells.own) add_once(workloads, cell->workload);
  const auto some = [](std::size_t count, std::string_view noun) {
    return count == 0 ? "" : count_of(count, noun);
  };
  const std::string contents = join_nonempty(
      {join_nonempty({some(cells.own.size(), "cell"), join_as_prose(workloads)}, " of "),
       some(cells.logs.size(), "imported log"), some(cells.benchmarks.size(), "benchmark"),
       some(results.conformance.size(), "conformance check")},
      "; ");
  return contents.empty() ? "no results" : contents;
}

// The CPU and the time of the run, and what the word "cell" means.
std::string describe_origin(const results::Results& results, const Sources& cells) {
  const auto* model = results::find(results.machine, "cpu_model");
  const std::string origin = join_nonempty(
      {model != nullptr ? format_fact(*model).value : "", format_time(results.started)}, ", ");
  return join_nonempty(
      {origin.empty() ? "" : origin + ".",
       cells.own.empty()
           ? ""
           : "A cell is one workload with one tracer, collector and set of parameters."},
      " ");
}

// The whole of report.html, for results from for_display().
std::string page_html(const results::Results& results, Figures figures) {
  const std::string opening = take_opening(figures);
  const Sources cells = sources_of(results);
  const Cells& own = cells.own;
  const std::vector<Ranking> ranked = rankings(own);
  const std::vector<Section> sections{
      {"findings", "Findings", findings_html(results, cells, ranked, opening)},
      {"ranking", "Ranking", rankings_html(ranked, results)},
      {"overhead", "Tracing overhead", overhead_html(own, figures)},
      {"pauses", "GC pauses", pauses_html(cells, figures)},
      {"stalls", "Stalls",
       list_html(stall_findings(own)) + plots_html(figures.stalls) +
           plots_html(figures.stall_causes) +
           tables_with(own, metrics::kStallMaxNs, {Topic::kStalls})},
      {"latency", "Request latency",
       list_html(latency_findings(own)) + plots_html(figures.latency) +
           plots_html(figures.request_causes) +
           tables_with(own, metrics::kLatencyMaxNs, {Topic::kLatency})},
      {"heap", "Time against space",
       plots_html(figures.heap) +
           tables_html(experiments_with(own,
                                        [](const Cell& cell) {
                                          return measured(cell, metrics::kLowerBoundWallRatio) !=
                                                     nullptr ||
                                                 measured(cell, metrics::kFragmentationRatio) !=
                                                     nullptr;
                                        }),
                       {Topic::kHeap})},
      {"collection", "Cost of collection",
       plots_html(figures.collection_cost) +
           tables_with(own, metrics::kPauseMaxNs, {Topic::kProcess, Topic::kCpuParts})},
      {"retention", "Log retention",
       list_html(retention_findings(own)) + plots_html(figures.retention) +
           tables_with(own, metrics::kRetentionEvents, {Topic::kRetention, Topic::kTrace})},
      {"sweeps", "Swept parameters", plots_html(figures.sweeps)},
      {"counters", "Counters", counters_html(own, figures)},
      {"benchmarks", "Benchmarks",
       plots_html(figures.benchmarks) + tables_html(experiments(cells.benchmarks), all_topics())},
      {"conformance", "Conformance", conformance_html(results)},
      {"unfinished", "Cells that did not succeed", failures_html(cells)},
      {"missing", "What is missing", missing_html(results)},
      {"run", "The run", run_html(results, cells, figures)}};
  const std::string contents = describe_contents(results, cells);
  const std::string lead = capitalised(contents) + ". " + describe_origin(results, cells);
  return document_html("tare report: " + contents, "tare report", lead, sections);
}

}  // namespace

Report write_report(const results::Results& results, const std::string& dir) {
  ReportWriter writer(dir);
  for (const auto& [name, csv] : series_csvs(all_cells(results))) {
    writer.write("series/" + writer.new_stem("series", name) + ".csv", csv);
  }
  const results::Results shown = for_display(results);
  const Cells cells = all_cells(shown);
  const Palette palette(cells);
  const auto draw_all = [&](std::vector<Plot> (*plots_of)(const Cells&, const Palette&)) {
    Strings drawn;
    for (Plot& plot : plots_of(cells, palette)) {
      drawn.push_back(figure_html(writer.draw(std::move(plot))));
    }
    return drawn;
  };
  const Figures figures{.overhead = draw_all(overhead_plots),
                        .footprint = draw_all(footprint_plots),
                        .holds = draw_all(hold_plots),
                        .pauses = draw_all(pause_plots),
                        .logs = draw_all(log_plots),
                        .stalls = draw_all(stall_plots),
                        .stall_causes = draw_all(stall_cause_plots),
                        .latency = draw_all(latency_plots),
                        .request_causes = draw_all(request_cause_plots),
                        .heap = draw_all(heap_plots),
                        .collection_cost = draw_all(collection_cost_plots),
                        .retention = draw_all(retention_plots),
                        .sweeps = draw_all(sweep_plots),
                        .counters = draw_all(counter_plots),
                        .benchmarks = draw_all(benchmark_plots)};
  return writer.finish("report.html", page_html(shown, figures));
}

}  // namespace tare::reports
