#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "reports/figures/cell_values.h"
#include "reports/figures/claim.h"
#include "reports/figures/plotting.h"
#include "reports/model/labels/quantity.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

constexpr double kLineBytes = 64;

struct Shape {
  const char* name;
  const char* fields;
};
constexpr Shape kShapes[] = {{"empty", "no fields"},
                             {"ints", "two 32-bit integers"},
                             {"packet", "six integers, in 17 bytes"},
                             {"string", "two integers and 16 bytes of text"}};

double events_per_line(const Cell& cell) {
  return kLineBytes / *value_of(cell, metrics::kBytesPerEvent);
}

void draw_sizes(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  Plot plot{.title = "Events in a 64-byte cache line",
            .subtitle = "compact-tlv has the talk's layout. Headers and padding are included.",
            .caption = {"The bytes that the readable events take, over their number."}};
  std::vector<double> counts{2};
  for (const Shape& shape : kShapes) {
    const Cells own = having(cells, "shape", shape.name);
    if (own.empty()) continue;
    plot.rows.push_back(
        {.label = fmt::format("{}: {}", shape.name, shape.fields), .heading = true});
    for (const Cell* cell : own) {
      const Metric& bytes = *measured(*cell, metrics::kBytesPerEvent);
      const double count = counts.emplace_back(events_per_line(*cell));
      Layer bar = curve_for(*cell, "tracer", saved);
      bar.mark = Mark::kBar;
      bar.in_legend = false;
      bar.points = {{count, static_cast<double>(plot.rows.size()), 0, count, bytes.source}};
      plot.rows.push_back(
          {bar.name, fmt::format("{:.2f}, at {}", count, format_quantity(*bytes.value, "bytes"))});
      plot.layers.push_back(std::move(bar));
    }
  }
  if (plot.layers.empty()) return;
  plot.x = fitted({.label = "events in a line", .unit = "count"}, counts);
  add_vertical_line(plot, 2, "the talk's two events");
  assessment.plots.push_back(std::move(plot));
}

void assess_sizes(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  Cells sized =
      filter(cells, [](const Cell& cell) { return value_of(cell, metrics::kBytesPerEvent) > 0.0; });
  // Leaves out the tracers that were measured only for binary-vs-text, which have a single shape.
  sized = filter(sized,
                 [&](const Cell& cell) { return having(sized, "tracer", cell.tracer).size() > 1; });
  const auto place = [](const Cell* cell) {
    return std::tuple(cell->tracer != "compact-tlv", cell->tracer, -events_per_line(*cell));
  };
  std::sort(sized.begin(), sized.end(),
            [&](const Cell* left, const Cell* right) { return place(left) < place(right); });
  draw_sizes(sized, saved, assessment);
  const Cells judged = having(having(sized, "tracer", "compact-tlv"), "shape", "ints");
  if (assessment.evidence.needs(!judged.empty(), "The rule needs compact-tlv's ints.",
                                kMeasureAgain)) {
    const double count = events_per_line(*judged.front());
    assessment.evidence.check(count >= 2,
                              fmt::format("In the talk's layout, a line holds {:.2f} events "
                                          "of two integers.",
                                          count));
  }
  for (const Cells& own : group_by(sized, {"tracer"})) {
    Strings counts;
    for (const Cell* cell : own) {
      counts.push_back(fmt::format("{} {:.2f}", setting(*cell, "shape"), events_per_line(*cell)));
    }
    assessment.evidence.note(
        fmt::format("{}: {}.", score_label(*own.front(), {"tracer"}), join(counts)));
  }
}

}  // namespace

Claim events_per_line_claim() {
  return {.name = "events-per-line",
          .kind = Kind::kSpoken,
          .source = kTracingTalk,
          .claim = "Two events fit a cache line.",
          .rule =
              "In compact-tlv, the talk's layout, an event of two 32-bit integers takes at "
              "most 32 bytes. The speaker's own events are not to hand, so larger shapes are "
              "shown and not judged.",
          .uses = [](const Cell& cell) { return cell.workload == "events" && !cell.is_baseline(); },
          .assess = assess_sizes,
          .needs_idle_machine = false};
}

}  // namespace tare::reports::figures
