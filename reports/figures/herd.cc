#include <fmt/core.h>

#include "reports/figures/cell_values.h"
#include "reports/figures/claim.h"
#include "reports/figures/plotting.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

void draw_herd(const Cells& cells, Assessment& assessment) {
  Plot plot{.title = "Workers woken for each task",
            .subtitle = "A lightly loaded server, whose workers sleep between requests.",
            .caption = {"Over all tasks queued, including those that woke nobody. A woken worker "
                        "found work if it next took a task, and none if it next tried to sleep."},
            .x = {.label = "workers", .unit = "count"},
            .y = {.label = "wake-ups for each task queued", .unit = "count"}};
  for (const Cells& own : group_by(cells, {"wake"})) {
    const std::string wake = setting(*own.front(), "wake");
    const Style style = wake == "all" ? kVermilion : Style{.colour = "0072B2"};
    plot.layers.push_back(with_points({.name = "wake=" + wake, .style = style}, own, "workers",
                                      metrics::kWokenPerTask));
    Layer useful{.name = "wake=" + wake + ", those that found work", .style = variant_of(style, 1)};
    for (const Cell* cell : own) {
      const std::vector<double> shares = round_by_round(
          samples_of(cell, metrics::kFoundWork), samples_of(cell, metrics::kTasksQueued), quotient);
      if (shares.empty()) continue;
      const stats::Estimate share = stats::estimate_median(shares);
      useful.points.push_back({amount(*cell, "workers"), share.value, share.low, share.high,
                               measured(*cell, metrics::kFoundWork)->source});
    }
    plot.layers.push_back(std::move(useful));
  }
  Plot* added = add_plot(std::move(plot), assessment);
  if (added == nullptr) return;
  const std::vector<double> workers = amounts(cells, "workers");
  set_ticks(added->x, workers, "count");
  added->x.low = workers.front() - 0.5;
}

void judge_herd(const Cells& cells, Evidence& evidence) {
  constexpr double kJuliasWorkers = 6;
  constexpr double kLeastWakings = 500;
  const Cell* herd = at(having(cells, "wake", "all"), "workers", kJuliasWorkers);
  const auto count = [&](const MetricInfo& metric) {
    return herd != nullptr ? value_of(*herd, metric).value_or(0) : 0;
  };
  const double wakings = count(metrics::kWakingCount);
  if (!evidence.needs(wakings >= kLeastWakings,
                      fmt::format("The rule needs {} wakings under wake=all with 6 workers, and "
                                  "has {}.",
                                  kLeastWakings, wakings),
                      herd != nullptr ? kLargerPreset : kMeasureAgain)) {
    return;
  }
  const double woken = count(metrics::kWorkersWoken) / wakings;
  evidence.check(woken > (kJuliasWorkers - 1) / 2,
                 fmt::format("With 6 workers, wake=all wakes {:.2f} of the other 5 whenever it "
                             "wakes any.",
                             woken));
  const double useful = count(metrics::kFoundWork) / wakings;
  if (evidence.needs(useful > 0, "No woken worker was seen to find work.", kMeasureAgain)) {
    evidence.check(useful <= 1, fmt::format("Of those, {:.2f} find work.", useful));
  }
  const Cell* single = at(having(cells, "wake", "one"), "workers", kJuliasWorkers);
  if (const auto per_task =
          single != nullptr ? value_of(*single, metrics::kWokenPerTask) : std::nullopt) {
    evidence.note(fmt::format("For each task queued it wakes {:.2f}, where wake=one wakes {:.2f}.",
                              count(metrics::kWokenPerTask), *per_task));
  }
}

void assess_herd(const Cells& cells, const Measurements& /*saved*/, Assessment& assessment) {
  draw_herd(cells, assessment);
  judge_herd(cells, assessment.evidence);
}

}  // namespace

Claim herd_claim() {
  return {.name = "thundering-herd",
          .kind = Kind::kShown,
          .source = kJuliaManual,
          .claim = "Waking every worker wastes all but one.",
          .rule =
              "With 6 workers, as in Julia's example, wake=all wakes on average over half of "
              "the other 5 whenever it wakes any, and on average at most one finds work.",
          .uses = [](const Cell& cell) { return cell.probes == "herd"; },
          .assess = assess_herd,
          .needs_idle_machine = false};
}

}  // namespace tare::reports::figures
