#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/figures/cell_values.h"
#include "reports/figures/claim.h"
#include "reports/figures/plotting.h"
#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/plots/series.h"

namespace tare::reports::figures {
namespace {

// Bucket n ends below 2^n µs, and starts at half that; the first starts at 0.
struct Histogram {
  Layer look;
  OpenEnum<Source> source;
  std::map<int, double> stops;

  double between(int first, int last) const {
    double sum = 0;
    for (const auto& [bucket, count] : stops) sum += bucket >= first && bucket <= last ? count : 0;
    return sum;
  }
  double total() const { return between(0, kLastBucket); }

  static constexpr int kLastBucket = 8;  // It takes all that are longer too.
};

// The output that Julia's manual prints, from 4 to 128 µs.
Histogram julias_sample() {
  return {.look = {.name = "Julia's published sample", .style = {.colour = "999999"}},
          .source = OpenEnum<Source>("published"),
          .stops = {{3, 971}, {4, 837}, {5, 129}, {6, 10}, {7, 1}}};
}

Histogram histogram_of(const Cell& cell, const Measurements& saved) {
  Histogram histogram{.look = curve_for(cell, "collector", saved), .source = Source::kClock};
  for (const Point& row : series_points(cell, "safepoint_histogram", "below_ns", "pauses")) {
    const double bucket = std::round(std::log2(std::max(1.0, row.x / 1000)));
    histogram.stops[static_cast<int>(std::min<double>(bucket, Histogram::kLastBucket))] += row.y;
  }
  return histogram;
}

std::string bucket_text(int bucket) {
  if (bucket == 0) return "<1";
  if (bucket == Histogram::kLastBucket) return fmt::format("≥{}", 1 << (bucket - 1));
  return fmt::format("{}–{}", 1 << (bucket - 1), 1 << bucket);
}

Plot histogram_plot(const std::vector<Histogram>& all) {
  Plot plot{.title = "Time to safepoint",
            .subtitle = "Two threads each. Julia's sample is of another program and machine.",
            .caption = {"From the request to stop until the last mutator has stopped, in garbage. "
                        "Julia's counts are those in its manual, which bpftrace took. In the CSV, "
                        "x is the bucket: "
                        "from 2^(x−1) to 2^x µs."},
            .x = {.label = "microseconds until every thread has stopped",
                  .low = -0.5,
                  .high = Histogram::kLastBucket + 0.5}};
  for (int bucket = 0; bucket <= Histogram::kLastBucket; ++bucket) {
    plot.x.ticks.push_back({static_cast<double>(bucket), bucket_text(bucket)});
  }
  const double width = 0.84 / static_cast<double>(all.size());
  std::vector<double> shares;
  for (const Histogram& histogram : all) {
    const double offset = width * static_cast<double>(plot.layers.size()) - 0.42;
    Layer& layer = plot.layers.emplace_back(histogram.look);
    layer.mark = Mark::kColumn;
    layer.name += fmt::format(" ({} stops)", histogram.total());
    for (const auto& [bucket, count] : histogram.stops) {
      const double left = bucket + offset;
      layer.points.push_back({.x = static_cast<double>(bucket),
                              .y = shares.emplace_back(count / histogram.total()),
                              .low = left,
                              .high = left + width,
                              .source = histogram.source,
                              .note = bucket_text(bucket) + " µs"});
    }
  }
  plot.y = fitted({.label = "share of the stops", .unit = "share"}, shares);
  plot.y.low = 0;
  return plot;
}

std::string spread_text(const Histogram& histogram) {
  const auto share = [&](int first, int last) {
    return share_text(histogram.between(first, last) / histogram.total());
  };
  return fmt::format("{}: of {} stops, {} take under 4 µs, {} take 4–16 µs and {} take longer.",
                     histogram.look.name, histogram.total(), share(0, 2), share(3, 4),
                     share(5, Histogram::kLastBucket));
}

void assess_safepoints(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  constexpr double kLeastStops = 200;
  Evidence& evidence = assessment.evidence;
  const bool parallel = evidence.needs(saved.machine("cpu_count") >= 2.0,
                                       "On one CPU, a stop waits for the scheduler.", kTwoCpus);
  std::vector<Histogram> all;
  double judged_stops = 0;
  for (const Cell* cell : cells) {
    const Histogram histogram = histogram_of(*cell, saved);
    if (!(histogram.total() > 0)) continue;
    all.push_back(histogram);
    if (cell->collector == "stw") judged_stops = histogram.total();
    if (cell->collector == "stw" && parallel && judged_stops >= kLeastStops) {
      evidence.check(histogram.between(3, 4) > judged_stops / 2, spread_text(histogram));
    } else {
      evidence.note(spread_text(histogram));
    }
  }
  evidence.needs(
      judged_stops >= kLeastStops,
      fmt::format("The rule needs {} stops of stw, and has {}.", kLeastStops, judged_stops),
      kLargerPreset);
  if (all.empty()) return;
  evidence.note(spread_text(all.emplace_back(julias_sample())));
  assessment.plots.push_back(histogram_plot(all));
}

}  // namespace

Claim safepoint_claim() {
  return {.name = "time-to-safepoint",
          .kind = Kind::kShown,
          .source = kJuliaManual,
          .claim = "Most stops of two threads take 4–16 µs, as in Julia's one sample.",
          .rule =
              "With two workers, over half of the stops of stw, which stops the world as "
              "Julia's collector does, take from 4 to 16 µs. Quicker stops fail this too.",
          .uses = [](const Cell& cell) { return cell.probes == "safepoint"; },
          .assess = assess_safepoints};
}

}  // namespace tare::reports::figures
