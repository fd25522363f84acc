#include "reports/page/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/formats/text.h"
#include "reports/page/html.h"
#include "reports/page/marks.h"

namespace tare::reports {
namespace {

// The least widths, in pixels, that page.css leaves for the plotting area.
constexpr double kNarrowAxis = 280;
constexpr double kWideCurveAxis = 560;
constexpr double kWideRow = 640;  // With its label and figure, which take up to a quarter each.
constexpr double kLetterWidth = 6.8;

// Numbers the things that the legend can hide: series, and the rows of one label.
class LegendIds {
 public:
  std::size_t of(const Layer& layer) {
    return add_once(names_, "series " + (layer.series.empty() ? layer.name : layer.series));
  }
  std::size_t of(const RowText& row) { return add_once(names_, "row " + row.label); }

 private:
  std::vector<std::string> names_;
};

std::string legend_html(const Plot& plot, LegendIds& legend_ids) {
  std::string html;
  const auto add = [&](std::size_t series, Mark mark, const Style& style, const std::string& name) {
    html += fmt::format("<li data-series=\"{}\">{}{}</li>\n", series, swatch_html(mark, style),
                        element("span", name));
  };
  for (const Layer& layer : plot.layers) {
    if (layer.in_legend) add(legend_ids.of(layer), layer.mark, layer.style, layer.name);
  }
  std::vector<std::string> labels;
  for (const RowText& row : plot.rows) {
    if (!row.style || contains(labels, row.label)) continue;
    labels.push_back(row.label);
    add(legend_ids.of(row), Mark::kRow, *row.style, row.label);
  }
  return html.empty() ? "" : "<ul class=\"legend\">\n" + html + "</ul>\n";
}

// Which tick labels fit on an axis `axis_width` pixels long: all of them, or else the powers of ten
// of a logarithmic axis, or else every nth.
std::vector<bool> ticks_with_room(const Axis& axis, double axis_width) {
  constexpr double kGap = 6;
  std::vector<bool> shown(axis.ticks.size());
  const auto fit = [&](auto choose) {
    const Tick* last = nullptr;
    bool room = true;
    for (std::size_t i = 0; i < shown.size(); ++i) {
      shown[i] = choose(i);
      if (!shown[i]) continue;
      const Tick& tick = axis.ticks[i];
      room = room &&
             (last == nullptr ||
              axis_width * std::abs(share_along(axis, tick.at) - share_along(axis, last->at)) >=
                  kGap + kLetterWidth * static_cast<double>(display_width(tick.text + last->text)) /
                             2);
      last = &tick;
    }
    return room;
  };
  const auto is_decade = [&](std::size_t i) {
    return std::abs(std::remainder(std::log10(axis.ticks[i].at), 1)) < 1e-9;
  };
  if (fit([](std::size_t) { return true; })) return shown;
  if (axis.log && fit(is_decade) && std::count(shown.begin(), shown.end(), true) > 1) return shown;
  std::size_t stride = 2;
  while (!fit([&](std::size_t i) { return i % stride == 0; })) ++stride;
  return shown;
}

std::string label_of(const Axis& axis) { return axis.label + (axis.log ? " (log scale)" : ""); }

std::string x_axis_html(const Axis& axis, double wide_axis_width) {
  const std::vector<bool> narrow = ticks_with_room(axis, kNarrowAxis);
  const std::vector<bool> wide = ticks_with_room(axis, wide_axis_width);
  std::string html;
  for (std::size_t i = 0; i < axis.ticks.size(); ++i) {
    if (!narrow[i] && !wide[i]) continue;
    const char* when = !narrow[i] ? "wide" : !wide[i] ? "narrow" : "always";
    html += fmt::format(R"(<span class="{}" style="--at:{:.1f}%">{}</span>)", when,
                        100 * share_along(axis, axis.ticks[i].at), escape(axis.ticks[i].text));
  }
  return fmt::format("<div class=\"x-axis\"><div class=\"ticks\">{}</div>{}</div>\n", html,
                     element("p", label_of(axis)));
}

// Scattered points, bars and noise floors are drawn first, so that they hide no measured value.
std::string canvas_html(const Plot& plot, std::optional<std::size_t> row, LegendIds& legend_ids) {
  std::string behind;
  std::string others;
  for (const Layer& layer : plot.layers) {
    std::vector<Point> points;
    for (const Point& point : layer.points) {
      if (!row || std::round(point.y) == static_cast<double>(*row)) points.push_back(point);
    }
    const bool is_floor = layer.mark == Mark::kClock || layer.mark == Mark::kNoise;
    (is_floor || layer.mark == Mark::kScatter || layer.mark == Mark::kBar ? behind : others) +=
        layer_svg(plot, layer, points, legend_ids.of(layer));
  }
  return fmt::format(R"(<svg class="canvas" aria-hidden="true">{}{}{}</svg>)", grid_svg(plot),
                     behind, others);
}

std::string curves_html(const Plot& plot, LegendIds& legend_ids) {
  std::string ticks;
  for (const Tick& tick : plot.y.ticks) {
    ticks += fmt::format(R"(<span style="--at:{:.1f}%">{}</span>)",
                         100 * share_along(plot.y, tick.at), escape(tick.text));
  }
  return fmt::format(
      "{}\n<div class=\"y-ticks\">{}</div>\n{}\n{}", element("p", "y-label", label_of(plot.y)),
      ticks, canvas_html(plot, std::nullopt, legend_ids), x_axis_html(plot.x, kWideCurveAxis));
}

std::string rows_html(const Plot& plot, LegendIds& legend_ids) {
  const auto room_for = [](const std::string& text) {
    return std::min(kWideRow / 4, kLetterWidth * static_cast<double>(display_width(text)));
  };
  double label_room = 0;
  double figure_room = 0;
  std::string html;
  for (std::size_t y = 0; y < plot.rows.size(); ++y) {
    const RowText& row = plot.rows[y];
    if (row.heading) {
      html += element("p", "heading", row.label) + "\n";
      continue;
    }
    label_room = std::max(label_room, room_for(row.label));
    figure_room = std::max(figure_room, room_for(row.figure));
    const std::size_t series = legend_ids.of(row);
    html += fmt::format("<div class=\"row\" data-series=\"{}\">{}{}{}</div>\n", series,
                        element("span", "name", row.label), canvas_html(plot, y, legend_ids),
                        element("span", "value", row.figure));
  }
  return html + x_axis_html(plot.x, kWideRow - label_room - figure_room);
}

}  // namespace

std::string chart_html(const Plot& plot) {
  LegendIds legend_ids;
  const std::string legend = legend_html(plot, legend_ids);
  const bool of_rows = !plot.rows.empty();
  return fmt::format(
      "{}\n{}{}<div class=\"chart {}\" role=\"group\" aria-label=\"{}\">\n{}</div>\n",
      element("h3", plot.title), note_html(plot.subtitle), legend, of_rows ? "rows" : "curves",
      escape(plot.title), of_rows ? rows_html(plot, legend_ids) : curves_html(plot, legend_ids));
}

}  // namespace tare::reports
