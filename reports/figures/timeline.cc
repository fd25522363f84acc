#include <fmt/core.h>

#include <algorithm>

#include "reports/figures/activity.h"
#include "reports/figures/cell_values.h"
#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/model/series.h"
#include "runtime/base/errors.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

double length_of(const Span& span) { return span.end_ns - span.begin_ns; }

double overlap_ns(const std::vector<Span>& spans, const Span& window) {
  double sum = 0;
  for (const Span& span : spans) {
    sum += std::max(
        0.0, std::min(span.end_ns, window.end_ns) - std::max(span.begin_ns, window.begin_ns));
  }
  return sum;
}

// The spans of the tasks that spin, or of the others.
std::vector<Span> of_tasks(std::vector<Span> spans, const Activity& activity, bool spinners) {
  std::erase_if(
      spans, [&](const Span& span) { return activity.spinners.contains(span.task) != spinners; });
  return spans;
}

std::vector<Span> of_all_threads(const Activity& activity,
                                 std::vector<Span> ThreadActivity::* list) {
  std::vector<Span> spans;
  for (const auto& [id, thread] : activity.threads) {
    spans.insert(spans.end(), (thread.*list).begin(), (thread.*list).end());
  }
  return spans;
}

// Adds what `window` has of the spans to a row, joining those that are too close to draw apart.
void add_spans(Layer& layer, const std::vector<Span>& spans, const Span& window, std::size_t row) {
  const double grain_ns = length_of(window) / 3000;
  const auto y = static_cast<double>(row);
  for (const Span& span : spans) {
    double begin = std::max(span.begin_ns, window.begin_ns) - window.begin_ns;
    const double end = std::min(span.end_ns, window.end_ns) - window.begin_ns;
    if (begin >= end) continue;
    if (!layer.points.empty() && layer.points.back().y == y &&
        layer.points.back().high > begin - grain_ns) {
      begin = layer.points.back().low.value_or(begin);
      layer.points.pop_back();
    }
    layer.points.push_back(
        {.x = end - begin, .y = y, .low = begin, .high = end, .source = Source::kClock});
  }
}

Span typical_marking(const Activity& activity) {
  const std::vector<Span> assists = of_all_threads(activity, &ThreadActivity::assists);
  std::vector<std::pair<double, std::size_t>> by_assists;
  by_assists.reserve(activity.markings.size());
  for (const Span& marking : activity.markings) {
    by_assists.emplace_back(overlap_ns(assists, marking), by_assists.size());
  }
  std::sort(by_assists.begin(), by_assists.end());
  return activity.markings[by_assists[by_assists.size() / 2].second];
}

Plot timeline_plot(const Activity& activity) {
  const Span marking = typical_marking(activity);
  const double margin_ns = length_of(marking) / 4;
  const Span window{marking.begin_ns - margin_ns, marking.end_ns + margin_ns};
  const auto bars = [](const char* name, std::string_view colour) {
    return Layer{.mark = Mark::kBar, .name = name, .style = {.colour = colour}};
  };
  Layer allocating = bars("a task that allocates", "BBBBBB");
  Layer spinning = bars("a task that doesn't", "DDCC77");
  Layer assisting = bars("assist", "D55E00");
  Layer marking_bars = bars("background marking", "0072B2");
  Layer sweeping = bars("background sweeping", "88CCEE");
  Layer pauses{.mark = Mark::kSpan, .name = "pause"};
  Plot plot{
      .title = "One cycle of the concurrent collector",
      .subtitle = fmt::format("From a real trace: of {}, the one with the median assist time.",
                              count_of(activity.markings.size(), "cycle")),
      .caption = {"The talk explains a diagram of a cycle, and gives no measurement of one.",
                  "Bars are wall time between two probes, so they include any time for which "
                  "the kernel had the thread off its CPU. Pauses are drawn wider than they "
                  "are. Percentages are of the time between this cycle's pauses."},
      .x = fitted({.label = "time", .unit = "ns"}, {length_of(window)})};
  plot.row_scale = 2.5;
  plot.x.high = length_of(window);
  std::erase_if(plot.x.ticks, [&](const Tick& tick) { return tick.at > plot.x.high; });
  const auto add_row = [&](std::string label, const std::vector<Span>& spans, const char* doing) {
    const double share = overlap_ns(spans, marking) / length_of(marking);
    plot.rows.push_back({std::move(label), fmt::format("{:.0f}% {}", 100 * share, doing)});
  };
  for (const auto& [id, thread] : activity.threads) {
    if (thread.tasks.empty()) continue;
    const std::size_t row = plot.rows.size();
    add_spans(allocating, of_tasks(thread.tasks, activity, false), window, row);
    add_spans(spinning, of_tasks(thread.tasks, activity, true), window, row);
    add_spans(assisting, thread.assists, window, row);
    add_spans(pauses, activity.pauses, window, row);
    add_row(fmt::format("worker {}", row + 1), thread.assists, "assists");
  }
  const std::size_t workers = plot.rows.size();
  for (const auto& [id, thread] : activity.threads) {
    if (thread.background.empty()) continue;
    const std::size_t row = plot.rows.size();
    for (const Span& slice : thread.background) {
      const bool marks = overlap_ns(activity.markings, slice) > length_of(slice) / 2;
      add_spans(marks ? marking_bars : sweeping, {slice}, window, row);
    }
    add_row(fmt::format("collector {}", row - workers + 1), thread.background, "marking");
  }
  plot.layers = {allocating, spinning, assisting, marking_bars, sweeping, pauses};
  std::erase_if(plot.layers, [](const Layer& layer) { return layer.points.empty(); });
  return plot;
}

double while_marking_ns(const Activity& activity, const std::vector<Span>& spans) {
  double sum = 0;
  for (const Span& marking : activity.markings) sum += overlap_ns(spans, marking);
  return sum;
}

// How many threads were in such spans, on average, while the collector marked.
double share_of_marking(const Activity& activity, std::vector<Span> ThreadActivity::* list) {
  return while_marking_ns(activity, of_all_threads(activity, list)) /
         while_marking_ns(activity, activity.markings);
}

// The CPUs that the collector's threads kept busy while it marked, by their CPU time. The trace's
// spans would overstate it, as they include the time for which a worker had preempted the marker.
std::optional<double> cpus_in_marking(const Cell& cell) {
  const std::optional<double> cpu_ns = value_of(cell, metrics::kGcBackgroundMarkNs);
  const Series* pauses = results::find(cell.series, "pauses");
  if (!cpu_ns || pauses == nullptr) return std::nullopt;
  const std::vector<double> times = results::numbers_in(cell, "pauses", "time_ns");
  const auto is = [&](std::size_t row, const char* kind) {
    return std::ranges::count(pauses->rows[row], results::Value(kind)) != 0;
  };
  double marking_ns = 0;
  for (std::size_t row = 1; row < times.size(); ++row) {
    if (is(row, "mark-end") && times[row] > times[row - 1])
      marking_ns += times[row] - times[row - 1];
  }
  const auto repetitions =
      static_cast<double>(measured(cell, metrics::kGcBackgroundMarkNs)->samples.size());
  return marking_ns > 0 ? std::optional(*cpu_ns * repetitions / marking_ns) : std::nullopt;
}

void judge_activity(const Activity& activity, double cpus, std::optional<double> marking_cpus,
                    Evidence& evidence) {
  const double marking_ns = while_marking_ns(activity, activity.markings);
  const std::vector<Span> assists = of_all_threads(activity, &ThreadActivity::assists);
  const double spun_ns = while_marking_ns(
      activity, of_tasks(of_all_threads(activity, &ThreadActivity::tasks), activity, true));
  constexpr double kLeastMarkingNs = 50e6;  // With less, one late wake-up could decide.
  if (!evidence.needs(cpus >= 2, "On one CPU, nothing is marked beside the program.", kTwoCpus) ||
      !evidence.needs(marking_ns >= kLeastMarkingNs,
                      fmt::format("The trace has {} of marking, and the rule needs 50 ms.",
                                  format_quantity(marking_ns, "ns")),
                      kLargerPreset)) {
    return;
  }
  const double background =
      marking_cpus.value_or(share_of_marking(activity, &ThreadActivity::background)) / cpus;
  evidence.check(
      background >= 0.2 && background <= 0.3,
      fmt::format("While {} marked, the collector's own threads took {} of {} CPUs.",
                  count_of(activity.markings.size(), "cycle"), share_text(background), cpus));
  const auto workers =
      std::count_if(activity.threads.begin(), activity.threads.end(),
                    [](const auto& thread) { return !thread.second.tasks.empty(); });
  if (static_cast<double>(workers) >= cpus) {
    evidence.note("Every CPU had a worker, so those threads took their time from the workers.");
  }
  if (evidence.needs(!assists.empty() && spun_ns >= marking_ns / 10,
                     "The rule needs assists, and a task that ran meanwhile without allocating.",
                     "Use fewer CPUs, with --cpus 0-1, so that the collector needs assists.")) {
    const std::size_t by_spinners = of_tasks(assists, activity, true).size();
    evidence.check(by_spinners == 0,
                   fmt::format("Tasks that allocate made {}. Those that don't made {}, though they "
                               "ran for {} of that time.",
                               count_of(assists.size() - by_spinners, "assist"), by_spinners,
                               share_text(spun_ns / marking_ns)));
    evidence.note(
        fmt::format("Assists took a further {} of the CPUs.",
                    share_text(share_of_marking(activity, &ThreadActivity::assists) / cpus)));
  }
}

Activity activity_of(const Cell& cell, const Measurements& saved) {
  if (cell.trace.empty()) throw UsageError("the cell kept none");
  return read_activity(saved.folder + "/" + cell.trace);
}

// The talk's policy is judged, and the collector's default is noted beside it.
void assess_trace(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  const double cpus = saved.machine("cpu_count").value_or(0);
  const Cells talks = having(cells, "marker", "quarter");
  try {
    const Cell& judged = *(talks.empty() ? cells : talks).front();
    assessment = assess_activity(activity_of(judged, saved), cpus, cpus_in_marking(judged));
    for (const Cell* cell : talks.empty() ? Cells{} : having(cells, "marker", "yielding")) {
      const std::optional<double> marking_cpus = cpus_in_marking(*cell);
      if (!marking_cpus) continue;
      assessment.evidence.note(
          fmt::format("That is with marker=quarter. By default the marker never interrupts a "
                      "worker, and got {}.",
                      share_text(*marking_cpus / cpus)));
    }
  } catch (const UsageError& error) {
    assessment.evidence.needs(false, fmt::format("The trace can't be read: {}.", error.what()),
                              "Keep traces/ beside results.json, or measure this figure again.");
  }
}

}  // namespace

Assessment assess_activity(const Activity& activity, double cpus,
                           std::optional<double> marking_cpus) {
  Assessment assessment;
  if (!assessment.evidence.needs(!activity.markings.empty(), "The trace has no whole cycle.",
                                 kLargerPreset)) {
    return assessment;
  }
  if (Plot plot = timeline_plot(activity); !plot.layers.empty()) {
    assessment.plots.push_back(std::move(plot));
  }
  judge_activity(activity, cpus, marking_cpus, assessment.evidence);
  return assessment;
}

Claim timeline_claim() {
  return {
      .name = "gc-timeline",
      .kind = Kind::kShown,
      .source = kGoTalk,
      .claim = "The collector takes 25% of the CPUs, and only allocating tasks assist.",
      .rule =
          "With marker=quarter, which is the talk's policy: over all the marking in a trace, the "
          "collector's own threads work for 20% to "
          "30% of the CPUs' time. Tasks that allocate assist, and a task that runs beside "
          "them without allocating never does.",
      .uses = [](const Cell& cell) { return cell.workload == "garbage" && cell.probes == "trace"; },
      .assess = assess_trace};
}

}  // namespace tare::reports::figures
