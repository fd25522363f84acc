// Both figures judge a working set that nearly fills L2, where a trace has the most to evict.
#include <fmt/core.h>

#include <functional>

#include "reports/figures/cell_values.h"
#include "reports/figures/claim.h"
#include "reports/figures/plotting.h"
#include "reports/formats/text.h"
#include "reports/model/labels/counter_event.h"
#include "reports/plots/curves.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

const Strings kStreaming{"compact-nt", "compact-coarse-nt"};

struct Chases {
  Cells large;  // With a trace far larger than L2.
  Cells small;  // With one that fits beside the working set.
  Cells brief;  // Few enough steps for Callgrind.
};

Chases chases_of(const Cells& cells) {
  const double most_steps = amounts(cells, "steps").back();
  const auto is_timed = [&](const Cell& cell) { return amount(cell, "steps") == most_steps; };
  const Cells timed = filter(cells, is_timed);
  const double most_budget = amounts(timed, "budget").back();
  const auto is_large = [&](const Cell& cell) { return amount(cell, "budget") == most_budget; };
  return {filter(timed, is_large), filter(timed, std::not_fn(is_large)),
          filter(cells, std::not_fn(is_timed))};
}

void draw_slowdown(const Chases& chases, std::string title, const Measurements& saved,
                   Assessment& assessment) {
  Plot plot{
      .title = std::move(title),
      .subtitle = "A pointer chase with an event at every step. Medians with their intervals.",
      .caption = {"Each repetition is divided by the untraced chase's in the same round. "
                  "Reading the TSC keeps a step's work from overlapping with the next load, "
                  "which the coarse clock doesn't."},
      .x = {.label = "working set", .unit = "bytes", .log = true},
      .y = {.label = "time over the untraced chase's", .unit = "times", .log = true}};
  for (const Cells* cells : {&chases.large, &chases.small}) {
    for (const Cells& own : group_by(filter(*cells, std::not_fn(&Cell::is_baseline)), {"tracer"})) {
      const Layer curve = curve_for(*own.front(), "tracer", saved, cells == &chases.small ? 1 : 0,
                                    size_text(amount(*own.front(), "budget")) + " trace");
      plot.layers.push_back(with_points(curve, own, "working_set", metrics::kOverheadRatio));
    }
  }
  Plot* added = add_plot(std::move(plot), assessment);
  const std::optional<double> l2_bytes = saved.machine("l2_cache_bytes");
  if (added != nullptr && l2_bytes) add_vertical_line(*added, *l2_bytes, "L2 cache");
}

// Returns whether it drew a plot, which needs a cell that counted misses.
bool draw_misses(const Chases& chases, const Measurements& saved, Assessment& assessment) {
  const std::size_t before = assessment.plots.size();
  const bool counted = !with_metric(chases.large, metrics::kL1dMisses).empty();
  for (const auto& [metric, level] :
       {std::pair{metrics::kL1dMisses, "L1d"}, {metrics::kCacheMisses, "Last-level"}}) {
    // The simulated last level is too large for these working sets to leave.
    if (!counted && metric != metrics::kL1dMisses.key) continue;
    Plot plot{
        .name = fmt::format("{}-misses", level),
        .title =
            capitalised(counter_event_or(chases.large, metric, fmt::format("{} misses", level))) +
            " against working set",
        .subtitle = counted ? "From the hardware's counters. A tracer adds its height above null."
                            : "Simulated by Callgrind, with a 32 KiB L1d and no prefetcher.",
        .x = {.label = "working set", .unit = "bytes", .log = true},
        .y = {.label = "misses at each step", .unit = "count"}};
    for (const Cells& own : group_by(counted ? chases.large : chases.brief, {"tracer"})) {
      Layer curve = curve_for(*own.front(), "tracer", saved);
      for (const Cell* cell : with_metric(own, metric)) {
        curve.points.push_back(point_of(amount(*cell, "working_set"), *measured(*cell, metric),
                                        amount(*cell, "steps")));
      }
      plot.layers.push_back(std::move(curve));
    }
    add_plot(std::move(plot), assessment);
  }
  return assessment.plots.size() > before;
}

// Three quarters of L2. If the size of L2 is unknown, it is empty and `evidence` says why.
std::optional<double> judged_working_set(const Measurements& saved, Evidence& evidence) {
  const std::optional<double> l2_bytes = saved.machine("l2_cache_bytes");
  evidence.needs(l2_bytes.has_value(), "The kernel doesn't give the size of the L2 cache.",
                 "Use a machine that lists its caches under /sys/devices/system/cpu.");
  return l2_bytes ? std::optional(*l2_bytes * 3 / 4) : std::nullopt;
}

const Cell* chase_of(const Cells& cells, const std::string& tracer, double working_set) {
  return at(having(cells, "tracer", tracer), "working_set", working_set);
}

// The time that compact-coarse adds to a step, in each round.
std::vector<double> added_ns(const Cells& cells, double working_set) {
  return round_by_round(chase_of(cells, "compact-coarse", working_set),
                        chase_of(cells, kBaselineTracer, working_set), metrics::kNsPerOperation,
                        difference);
}

// The control is a smaller working set, not a smaller trace. A trace evicts only what it writes
// while the chase goes round once, so a small trace that it goes round again evicts as much.
void judge_footprint(const Chases& chases, double working_set, Evidence& evidence) {
  const double roomy_set = working_set / 3;
  const std::vector<double> crowded = added_ns(chases.large, working_set);
  const std::vector<double> roomy = added_ns(chases.large, roomy_set);
  // The two sizes' rounds are apart, but each figure is already a difference within its own round.
  const std::vector<double> shares = round_by_round(
      crowded, roomy, [](double more, double less) { return more > 0 ? 1 - less / more : 0; });
  if (!enough_rounds(shares, "compact-coarse at both working sets", evidence)) return;
  const Cell* judged = chase_of(chases.large, "compact-coarse", working_set);
  const stats::Estimate cost = median_of(crowded, judged);
  evidence.add(above(cost, 0),
               fmt::format("compact-coarse adds {} to a step over {}, and {} over {}.",
                           with_interval(cost, "ns"), size_text(working_set),
                           with_interval(median_of(roomy, judged), "ns"), size_text(roomy_set)));
  if (above(cost, 0) == RuleStatus::kHolds) {
    const stats::Estimate share = median_of(shares, judged);
    evidence.add(above(share, 0.5), fmt::format("So the cache explains {} of its cost.",
                                                with_interval(share, "share")));
  }
  if (const std::vector<double> small = added_ns(chases.small, working_set); !small.empty()) {
    evidence.note(fmt::format("A trace of 1/8 of L2 adds {} over {}.",
                              with_interval(stats::estimate_median(small), "ns"),
                              size_text(working_set)));
  }
  const Cell* fine = chase_of(chases.large, "compact", working_set);
  const auto slowdowns = samples_of(fine, metrics::kOverheadRatio);
  if (slowdowns.empty()) return;
  evidence.note(fmt::format("compact, which also reads the TSC, slows the chase to {}.",
                            with_interval(median_of(slowdowns, fine), "times")));
}

void assess_footprint(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  const Chases chases = chases_of(cells);
  draw_slowdown(chases, "Tracing's slowdown against working set", saved, assessment);
  if (const auto working_set = judged_working_set(saved, assessment.evidence)) {
    judge_footprint(chases, *working_set, assessment.evidence);
  }
  if (!draw_misses(chases, saved, assessment)) {
    assessment.evidence.note("Misses are not drawn: they need a hardware PMU, or valgrind.");
  }
}

void judge_non_temporal(const Cells& cells, double working_set, Evidence& evidence) {
  const auto streaming = [&](const std::string& tracer, double bytes) {
    return chase_of(cells, tracer + "-nt", bytes);
  };
  const auto ratios_for = [&](const std::string& tracer, double bytes) {
    return round_by_round(streaming(tracer, bytes), chase_of(cells, tracer, bytes),
                          metrics::kWallNs, quotient);
  };
  const std::vector<double> ratios = ratios_for("compact", working_set);
  if (!enough_rounds(ratios, "compact and compact-nt", evidence)) return;
  const stats::Estimate ratio = median_of(ratios, streaming("compact", working_set));
  const RuleStatus status = below(ratio, 0.97);
  evidence.add(status, fmt::format("Over {}, the chase takes {} as long with such stores.{}",
                                   size_text(working_set), with_interval(ratio, "times"),
                                   status == RuleStatus::kHolds ? " The answer here is yes."
                                   : status == RuleStatus::kFails
                                       ? " The answer here is no, with the TSC as the clock."
                                       : ""));
  const std::vector<double> crowded = ratios_for("compact-coarse", working_set);
  const std::vector<double> roomy = ratios_for("compact-coarse", working_set / 3);
  if (crowded.empty() || roomy.empty()) return;
  evidence.note(fmt::format(
      "With the coarse clock it takes {} as long. Over {}, where the cache has room for both, such "
      "stores make it {}: that is their own cost.",
      with_interval(stats::estimate_median(crowded), "times"), size_text(working_set / 3),
      with_interval(stats::estimate_median(roomy), "times")));
}

void assess_non_temporal(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  const Chases chases{.large = chases_of(cells).large};
  draw_slowdown(chases, "Tracing with and without non-temporal stores", saved, assessment);
  if (const auto working_set = judged_working_set(saved, assessment.evidence)) {
    judge_non_temporal(chases.large, *working_set, assessment.evidence);
  }
  if (!draw_misses(chases, saved, assessment)) {
    assessment.evidence.note(
        "Misses are not drawn: they need a hardware PMU, since Callgrind treats "
        "non-temporal stores as ordinary ones.");
  }
}

}  // namespace

Claim cache_footprint_claim() {
  return {
      .name = "cache-footprint",
      .kind = Kind::kSpoken,
      .source = kTracingTalk,
      .claim = "A tracer's cost is the cache that it takes.",
      .rule =
          "With a trace of 4 times L2, over half of the time that compact-coarse adds to a step "
          "goes away when the working set shrinks from 3/4 of L2 to 1/4, which leaves room for "
          "both. The talk's tracer has a coarse clock too.",
      .uses =
          [](const Cell& cell) {
            return cell.workload == "footprint" && !contains(kStreaming, cell.tracer);
          },
      .assess = assess_footprint};
}

Claim non_temporal_claim() {
  return {.name = "non-temporal",
          .kind = Kind::kExtension,
          .source = "a question left open in the talk on always-on binary tracing in Linux",
          .claim = "Non-temporal stores make tracing cheaper, by sparing the program's cache.",
          .rule =
              "With a working set of 3/4 of L2 and a trace of 4 times L2, the traced program "
              "takes over 3% less time with compact-nt than with compact.",
          .uses =
              [](const Cell& cell) {
                return cell.workload == "footprint" &&
                       (contains(kStreaming, cell.tracer) ||
                        contains({kBaselineTracer, "compact", "compact-coarse"}, cell.tracer));
              },
          .assess = assess_non_temporal};
}

}  // namespace tare::reports::figures
