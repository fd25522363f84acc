#include <fmt/core.h>

#include "reports/figures/cell_values.h"
#include "reports/figures/claim.h"
#include "reports/figures/plotting.h"
#include "reports/model/labels/quantity.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

void draw_headroom(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  for (const bool of_cpu : {false, true}) {
    Plot plot{.name = of_cpu ? "cpu" : "",
              .title = fmt::format("{} against heap headroom: {}", of_cpu ? "CPU time" : "Time",
                                   cells.front()->workload),
              .subtitle = of_cpu ? "The same work, over every thread. Medians with their intervals."
                                 : "The same work on one worker. Medians with their intervals.",
              .caption = {fmt::format("{} is live. The collectors may use the other CPUs.",
                                      size_text(amount(*cells.front(), "live")))},
              .x = {.label = "heap beyond the live data", .unit = "count"},
              .y = {.label = of_cpu ? "CPU time" : "wall time", .unit = "ns"}};
    for (const Cells& own : group_by(cells, {"collector"})) {
      plot.layers.push_back(with_points(curve_for(*own.front(), "collector", saved), own,
                                        "headroom", of_cpu ? metrics::kCpuNs : metrics::kWallNs));
    }
    Plot* added = add_plot(std::move(plot), assessment);
    if (added == nullptr) continue;
    set_ticks(added->x, amounts(cells, "headroom"), "count");
    for (Tick& tick : added->x.ticks) tick.text += '%';
  }
}

void judge_headroom(const Cells& cells, bool must_end_faster, Evidence& evidence) {
  const Cells stopped = having(cells, "collector", "stw");
  const Cells concurrent = having(cells, "collector", "concurrent");
  const auto compare = [&](double headroom, const MetricInfo& metric,
                           double (*how)(double, double)) {
    return round_by_round(at(concurrent, "headroom", headroom), at(stopped, "headroom", headroom),
                          metric, how);
  };
  constexpr double kTight = 50;
  constexpr double kRoomy = 400;
  const std::vector<double> tight = compare(kTight, metrics::kWallNs, quotient);
  const std::vector<double> roomy = compare(kRoomy, metrics::kWallNs, quotient);
  if (!enough_rounds(tight, "both collectors at 50%", evidence) ||
      !enough_rounds(roomy, "both collectors at 400%", evidence)) {
    return;
  }
  const Cell* judged = at(concurrent, "headroom", kTight);
  const stats::Estimate cost = median_of(tight, judged);
  evidence.add(above(cost, 1), fmt::format("At 50% headroom, concurrent takes {} of stw's time.",
                                           with_interval(cost, "times")));
  const stats::Estimate later = median_of(roomy, judged);
  const double limit = must_end_faster ? 1 : 1 + std::max(0.0, cost.value - 1) / 2;
  evidence.add(below(later, limit), fmt::format("At 400% it takes {}, against a limit of {:.2f}×.",
                                                with_interval(later, "times"), limit));
  const auto excess = [&](double headroom) {
    return format_quantity(stats::median(compare(headroom, metrics::kWallNs, difference)), "ns");
  };
  evidence.note(
      fmt::format("As time, the excess goes from {} to {}.", excess(kTight), excess(kRoomy)));
  const std::vector<double> tight_cpu = compare(kTight, metrics::kCpuNs, quotient);
  const std::vector<double> roomy_cpu = compare(kRoomy, metrics::kCpuNs, quotient);
  if (tight_cpu.empty() || roomy_cpu.empty()) return;
  evidence.note(fmt::format("In CPU time the two ratios are {} and {}.",
                            with_interval(median_of(tight_cpu, judged), "times"),
                            with_interval(median_of(roomy_cpu, judged), "times")));
}

void assess_headroom(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  draw_headroom(cells, saved, assessment);
  if (assessment.evidence.needs(saved.machine("cpu_count") >= 2.0,
                                "On one CPU, nothing can be marked beside the program.",
                                kTwoCpus)) {
    judge_headroom(cells, cells.front()->workload == "json", assessment.evidence);
  }
}

}  // namespace

Claim splay_headroom_claim() {
  return {.name = "headroom-splay",
          .kind = Kind::kShown,
          .source = kGoTalk,
          .claim = "On splay, concurrency costs some throughput, which more heap wins back.",
          .rule =
              "At 50% headroom concurrent takes longer than stw. At 400%, its excess over "
              "stw's time is under half of what it was, as a share of that time.",
          .uses = [](const Cell& cell) { return cell.workload == "splay"; },
          .assess = assess_headroom};
}

Claim json_headroom_claim() {
  return {.name = "headroom-json",
          .kind = Kind::kShown,
          .source = kGoTalk,
          .claim = "On JSON, concurrency costs some throughput, and with more heap ends up faster.",
          .rule = "At 50% headroom concurrent takes longer than stw, and at 400% it takes less.",
          .uses = [](const Cell& cell) { return cell.workload == "json"; },
          .assess = assess_headroom};
}

}  // namespace tare::reports::figures
