#include <fmt/core.h>

#include <algorithm>

#include "reports/figures/cell_values.h"
#include "reports/figures/claim.h"
#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/plots/rows.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

void draw_costs(Cells cells, const Measurements& saved, Assessment& assessment) {
  std::sort(cells.begin(), cells.end(), [](const Cell* left, const Cell* right) {
    return value_of(*left, metrics::kNsPerEvent) < value_of(*right, metrics::kNsPerEvent);
  });
  const Plot blank{
      .title = "Cost of one event, by tracer",
      .subtitle = "Medians with their intervals. + is the bare cost of that tracer's clock.",
      .caption = {"The sustained cost, with the CPU time of any thread of the tracer's own."},
      .x = {.label = "time per event", .unit = "ns"}};
  assessment.plots =
      row_plots(cells, {blank, metrics::kNsPerEvent, metrics::kClockNs}, saved.palette);
  for (Plot& plot : assessment.plots) {
    for (RowText& row : plot.rows) {
      if (row.heading) row.label = "an event of six integers, emitted flat out";
      if (contains({"text", "spdlog", "quill"}, row.label)) row.label += " (formats)";
    }
  }
}

void judge_costs(const Cells& cells, Evidence& evidence) {
  const auto samples = [&](const char* tracer, const MetricInfo& metric) {
    const Cells own = having(cells, "tracer", tracer);
    return samples_of(own.empty() ? nullptr : own.front(), metric);
  };
  const auto beyond_clock = [&](const char* tracer) {
    return round_by_round(samples(tracer, metrics::kNsPerEvent), samples(tracer, metrics::kClockNs),
                          difference);
  };
  const std::vector<double> text_ns = samples("text", metrics::kNsPerEvent);
  const std::vector<double> formatting_shares = round_by_round(
      round_by_round(beyond_clock("text"), beyond_clock("compact"), difference), text_ns, quotient);
  const std::vector<double> ratios =
      round_by_round(text_ns, samples("compact", metrics::kNsPerEvent), quotient);
  if (!enough_rounds(formatting_shares, "text and compact", evidence) ||
      !enough_rounds(ratios, "text and compact", evidence)) {
    return;
  }
  const Cell* text = having(cells, "tracer", "text").front();
  const stats::Estimate ratio = median_of(ratios, text);
  evidence.add(
      above(ratio, 3),
      fmt::format("An event takes {} in text, which is {} what it takes in compact.",
                  format_quantity(stats::median(text_ns), "ns"), with_interval(ratio, "times")));
  const stats::Estimate share = median_of(formatting_shares, text);
  evidence.add(above(share, 0.5),
               fmt::format("Less its clock, and less what compact spends on storing, {} of text's "
                           "cost remains.",
                           with_interval(share, "share")));
}

void assess_costs(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  const Cells timed = with_metric(cells, metrics::kNsPerEvent);
  draw_costs(timed, saved, assessment);
  judge_costs(timed, assessment.evidence);
  Strings others;
  for (const Cell* cell : timed) {
    if (cell->tracer == "text") continue;
    others.push_back(fmt::format("{} {}", score_label(*cell, {"tracer"}),
                                 format_quantity(*value_of(*cell, metrics::kNsPerEvent), "ns")));
  }
  if (!others.empty()) assessment.evidence.note("Beside it: " + join(others) + ".");
}

}  // namespace

Claim binary_vs_text_claim() {
  return {.name = "binary-vs-text",
          .kind = Kind::kSpoken,
          .source = kTracingTalk,
          .claim = "Formatting is what makes logging slow.",
          .rule =
              "text, which formats into memory and does no I/O, takes over 3 times as long as "
              "compact for an event. Over half of that time remains after taking away its "
              "clock read and all that compact spends beyond its own.",
          .uses =
              [](const Cell& cell) {
                return cell.workload == "events" && setting(cell, "shape") == "packet" &&
                       !cell.is_baseline();
              },
          .assess = assess_costs};
}

}  // namespace tare::reports::figures
