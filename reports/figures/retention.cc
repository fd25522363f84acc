#include <fmt/core.h>

#include "reports/figures/cell_values.h"
#include "reports/figures/claim.h"
#include "reports/figures/plotting.h"
#include "reports/model/labels/quantity.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

void draw_retention(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  Plot plot{.title = "History kept against the trace's budget",
            .subtitle = "compact recycles pages globally; ring gives each CPU a fixed share.",
            .caption = {fmt::format("{} threads overfill the budget. History is the newest events "
                                    "that survive with no gap in any thread.",
                                    setting(*cells.front(), "threads"))},
            .x = {.label = "budget", .unit = "bytes"},
            .y = {.label = "newest events kept with no gap", .unit = "count"}};
  for (const Cells& tracer : group_by(cells, {"tracer"})) {
    for (const Cells& own : group_by(tracer, {"skew"})) {
      const std::string skew = setting(*own.front(), "skew");
      const bool even = skew == "0";
      plot.layers.push_back(with_points(curve_for(*own.front(), "tracer", saved, even ? 1 : 0,
                                                  even ? "even load" : skew + "% from one thread"),
                                        own, "budget", metrics::kRetentionEvents));
    }
  }
  if (Plot* added = add_plot(std::move(plot), assessment)) set_binary_ticks(added->x);
}

void compare_histories(const Cells& cells, const char* load, double least, Evidence& evidence) {
  const Cells global = having(cells, "tracer", "compact");
  const Cells rings = having(cells, "tracer", "ring");
  const std::vector<double> budgets = common_amounts(global, rings, "budget");
  if (!evidence.needs(!budgets.empty(),
                      fmt::format("The rule needs compact and ring under {} load.", load),
                      kMeasureAgain)) {
    return;
  }
  const double kept = *value_of(*at(global, "budget", budgets.back()), metrics::kRetentionEvents);
  const double in_rings =
      *value_of(*at(rings, "budget", budgets.back()), metrics::kRetentionEvents);
  evidence.check(
      kept >= least * in_rings && kept > 0,
      fmt::format("Under {} load, {} keeps {} events in compact and {} in ring: {:.2f}×.", load,
                  size_text(budgets.back()), format_quantity(kept, "count"),
                  format_quantity(in_rings, "count"), kept / in_rings));
}

void assess_retention(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  const Cells kept = with_metric(cells, metrics::kRetentionEvents);
  if (!kept.empty()) draw_retention(kept, saved, assessment);
  if (assessment.evidence.needs(saved.machine("cpu_count") >= 2.0,
                                "On one CPU, the load can't be uneven between rings.", kTwoCpus)) {
    compare_histories(having(kept, "skew", "90"), "skewed", 1.25, assessment.evidence);
    compare_histories(having(kept, "skew", "0"), "even", 0.95, assessment.evidence);
  }
}

}  // namespace

Claim retention_claim() {
  return {
      .name = "retention",
      .kind = Kind::kSpoken,
      .source = kTracingTalk,
      .claim = "Global recycling outlasts fixed rings.",
      .rule =
          "At the largest budget, compact keeps at least 1.25 times ring's history when "
          "one thread emits 90% of the events, and at least 0.95 times under even load.",
      .uses = [](const Cell& cell) { return cell.workload == "retention" && !cell.is_baseline(); },
      .assess = assess_retention,
      .needs_idle_machine = false};
}

}  // namespace tare::reports::figures
