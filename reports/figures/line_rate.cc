#include <fmt/core.h>

#include "reports/figures/cell_values.h"
#include "reports/figures/claim.h"
#include "reports/figures/plotting.h"
#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

// A frame's time on 100 Gbit/s Ethernet, with its preamble and gap.
double wire_ns(double frame_bytes) { return (frame_bytes + 8 + 12) * 8 / 100; }

// Turns nanoseconds each into a rate, and back.
double per_second(double ns) { return 1e9 / ns; }

void draw_rates(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  Plot plot{.title = "Packets a second on one core, against their size",
            .subtitle = "Packets are in memory already. Each is parsed, counted and traced.",
            .caption = {"The allocator alone gives each packet a slice of its size from compact's "
                        "magazines and pages, and does nothing else."},
            .x = {.label = "frame size, in bytes", .unit = "bytes", .log = true},
            .y = {.label = "packets a second", .unit = "count", .log = true}};
  Layer allocator{.name = "the allocator alone", .style = kVermilion};
  for (const Cell* cell : with_metric(having(cells, "tracer", "compact"), metrics::kNsPerSlice)) {
    const Metric& slice = *measured(*cell, metrics::kNsPerSlice);
    Point point{.x = amount(*cell, "size"), .y = per_second(*slice.value), .source = slice.source};
    if (slice.low && slice.high) {
      point.low = per_second(*slice.high);
      point.high = per_second(*slice.low);
    }
    allocator.points.push_back(std::move(point));
  }
  plot.layers.push_back(std::move(allocator));
  for (const Cells& own : group_by(cells, {"tracer"})) {
    Layer curve = curve_for(*own.front(), "tracer", saved);
    curve.name = own.front()->is_baseline() ? "untraced" : "traced by " + curve.name;
    plot.layers.push_back(with_points(curve, own, "size", metrics::kPacketsPerSecond));
  }
  const std::vector<double> sizes = amounts(cells, "size");
  Layer line{.mark = Mark::kReference, .name = "100 Gbit/s Ethernet", .style = kGrey};
  for (const double size : sizes)
    line.points.push_back({.x = size, .y = per_second(wire_ns(size))});
  plot.layers.push_back(std::move(line));
  if (Plot* added = add_plot(std::move(plot), assessment)) {
    added->x.ticks.clear();
    for (const double size : sizes) added->x.ticks.push_back({size, fmt::format("{}", size)});
  }
}

// Judges every frame size. The rule fails if any size fails, and is otherwise unclear if any is.
void judge_allocator(const Cells& traced, Evidence& evidence) {
  if (!evidence.needs(at(traced, "size", 64) != nullptr, "The rule needs compact at 64 bytes.",
                      kMeasureAgain)) {
    return;
  }
  RuleStatus status = RuleStatus::kHolds;
  Strings costs;
  for (const double size : amounts(traced, "size")) {
    const std::vector<double> samples = samples_of(at(traced, "size", size), metrics::kNsPerSlice);
    if (!enough_rounds(samples, "the allocator", evidence)) return;
    const stats::Estimate slice = median_of(samples, at(traced, "size", size));
    const RuleStatus own = below(slice, wire_ns(size) / 2);
    if (own != RuleStatus::kHolds && status != RuleStatus::kFails) status = own;
    costs.push_back(fmt::format("{} at {} B ({})", format_quantity(slice.value, "ns"), size,
                                share_text(slice.value / wire_ns(size))));
  }
  evidence.add(status,
               fmt::format("A slice takes, with its share of a packet's time on the wire, {}.",
                           join_as_prose(costs)));
}

// Applies the allocator's limit to the whole tracer. The result is a note, and does not affect the
// figure's verdict.
void judge_tracer(const Cells& traced, const Cells& untraced, Evidence& evidence) {
  Evidence own;
  Strings costs;
  std::string keeps_up = "at none of these sizes";
  bool kept_up = false;
  for (const double size : amounts(traced, "size")) {
    const std::vector<double> rates =
        samples_of(at(traced, "size", size), metrics::kPacketsPerSecond);
    const std::vector<double> added = round_by_round(
        rates, samples_of(at(untraced, "size", size), metrics::kPacketsPerSecond),
        [](double slower, double faster) { return per_second(slower) - per_second(faster); });
    if (!enough_rounds(added, "the tracer", own)) return;
    const stats::Estimate cost = median_of(added, at(traced, "size", size));
    own.add(below(cost, wire_ns(size) / 2), "");
    costs.push_back(fmt::format("{} at {} B", share_text(cost.value / wire_ns(size)), size));
    const bool fast_enough = stats::median(rates) >= per_second(wire_ns(size));
    if (fast_enough != kept_up) {
      keeps_up = fast_enough ? fmt::format("from {} B up", size) : "not at the largest size";
    }
    kept_up = fast_enough;
  }
  if (costs.empty()) return;
  evidence.note(fmt::format(
      "The extension to the whole of {} is {}: of a packet's time it adds {}. The traced program "
      "reaches line rate {}.",
      score_label(*traced.front(), {"tracer"}), to_string(own.verdict()), join_as_prose(costs),
      keeps_up));
}

void assess_line_rate(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  draw_rates(cells, saved, assessment);
  judge_allocator(having(cells, "tracer", "compact"), assessment.evidence);
  for (const Cells& own : group_by(cells, {"tracer"})) {
    if (own.front()->is_baseline()) continue;
    judge_tracer(own, filter(cells, &Cell::is_baseline), assessment.evidence);
  }
}

}  // namespace

Claim line_rate_claim() {
  return {
      .name = "line-rate",
      .kind = Kind::kSpoken,
      .source = kTracingTalk,
      .claim = "The magazine and page-slicing allocator suits per-packet use at 100 Gbit/s.",
      .rule =
          "At every frame size from 64 to 1518 bytes, allocating a slice of that size "
          "takes one core under half of the frame's time on the wire. tare's extension "
          "holds the time that the whole tracer adds to the same limit, and is judged apart.",
      .uses =
          [](const Cell& cell) { return cell.workload == "packets" && amount(cell, "size") > 0; },
      .assess = assess_line_rate};
}

}  // namespace tare::reports::figures
