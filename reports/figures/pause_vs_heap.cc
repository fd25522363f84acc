#include <fmt/core.h>

#include <algorithm>

#include "reports/figures/cell_values.h"
#include "reports/figures/pause_series.h"
#include "reports/figures/plotting.h"
#include "reports/model/labels/quantity.h"
#include "reports/plots/thinning.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

void draw_growth(const std::vector<PauseSeries>& all, Assessment& assessment) {
  constexpr double kOverlap = 0.01;
  for (const bool log : {false, true}) {
    Plot plot = pause_plot(
        "GC pause against heap size",
        "The garbage benchmark. Dots are pauses; lines join the tail at each size.", log);
    plot.caption.emplace_back(
        "The tail is the p99, or the longest where pauses are too few for that.");
    plot.caption.emplace_back("Of dots that overlap, only the highest is drawn.");
    for (const PauseSeries& series : all) {
      plot.layers.push_back(series.scatter);
      thin(plot.layers.back().points, kOverlap);
      plot.layers.push_back(series.curve);
    }
    Plot* added = add_plot(std::move(plot), assessment);
    if (added != nullptr && !log) set_binary_ticks(added->x);
  }
}

// A large heap has too few pauses for pause_p50_ns, but this rule needs no interval.
double median_pause(const Cell& cell) {
  return stats::median(results::find(cell.metrics, metrics::kPauseP50Ns)->samples);
}

void judge_growth(const PauseSeries& stopped, const PauseSeries& concurrent, Evidence& evidence) {
  const Cells timed = filter(stopped.cells, [](const Cell& cell) {
    const Metric* median = results::find(cell.metrics, metrics::kPauseP50Ns);
    return median != nullptr && !median->samples.empty();
  });
  const std::vector<double> sizes = common_amounts(timed, concurrent.cells, "live");
  if (!shows_a_trend(sizes, evidence)) return;
  const double first_ns = median_pause(*at(timed, "live", sizes.front()));
  const double last_ns = median_pause(*at(timed, "live", sizes.back()));
  const double heap_growth = sizes.back() / sizes.front();
  evidence.check(last_ns >= first_ns * heap_growth / 2,
                 fmt::format("From {} to {} live ({:.3g}×), stw's median pause goes from {} to {} "
                             "({:.3g}×).",
                             size_text(sizes.front()), size_text(sizes.back()), heap_growth,
                             format_quantity(first_ns, "ns"), format_quantity(last_ns, "ns"),
                             last_ns / first_ns));
  double worst_ns = 0;
  for (const Point& p99 : concurrent.curve.points) worst_ns = std::max(worst_ns, p99.y);
  evidence.check(
      worst_ns <= last_ns / 100,
      fmt::format("At its worst size, concurrent's p99 pause is at most {}, or {} of that.",
                  format_quantity(worst_ns, "ns"), share_text(worst_ns / last_ns)));
  constexpr double kSecondNs = 1e9;
  if (last_ns >= kSecondNs || last_ns <= first_ns) return;
  const double bytes_per_ns = (sizes.back() - sizes.front()) / (last_ns - first_ns);
  evidence.note(fmt::format(
      "This run stops short of a second. By extrapolation, stw would reach one at about {}.",
      format_quantity(sizes.back() + (kSecondNs - last_ns) * bytes_per_ns, "bytes")));
}

void assess_growth(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  const std::vector<PauseSeries> all = pause_series(cells, saved);
  draw_growth(all, assessment);
  const PauseSeries* stopped = find_series(all, "stw");
  const PauseSeries* concurrent = find_series(all, "concurrent");
  if (assessment.evidence.needs(stopped != nullptr && concurrent != nullptr,
                                "The rule needs the pauses of both stw and concurrent.",
                                kMeasureAgain)) {
    judge_growth(*stopped, *concurrent, assessment.evidence);
  }
  for (const PauseSeries& series : all) {
    if (&series == stopped || &series == concurrent) continue;
    const Cell& largest = *at(series.cells, "live", amounts(series.cells, "live").back());
    assessment.evidence.note(
        fmt::format("{}: a tail of {} at {}.", series.curve.name,
                    format_quantity(pause_tail(largest)->value.value_or(0), "ns"),
                    size_text(amount(largest, "live"))));
  }
  if (find_series(all, "go") == nullptr) {
    assessment.evidence.note("Go is not drawn: it needs go on PATH, and --preset quick or full.");
  }
}

}  // namespace

Claim pause_vs_heap_claim() {
  return {.name = "pause-vs-heap",
          .kind = Kind::kShown,
          .source = kGoTalk,
          .claim =
              "Stop-the-world pauses grow with the heap into seconds; concurrent ones lie on "
              "the axis.",
          .rule =
              "From the smallest heap to the largest, stw's median pause grows by at least "
              "half the factor that the heap does. At every size, concurrent's p99 pause is at "
              "most 1% of stw's at the largest. Seconds take gigabytes, so the trend is judged.",
          .uses =
              [](const Cell& cell) {
                return is_of_heap_sweep(cell) && setting(cell, "barrier") != "insertion";
              },
          .assess = assess_growth};
}

}  // namespace tare::reports::figures
