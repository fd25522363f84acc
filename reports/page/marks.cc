#include "reports/page/marks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/page/html.h"

namespace tare::reports {
namespace {

constexpr double kBox = 1000;
constexpr std::size_t kMostSymbols = 24;  // On one curve.
constexpr std::size_t kFewDots = 150;     // A scatter with fewer dots gets larger ones.
constexpr int kPlus = 1;                  // gnuplot's point types.
constexpr int kCross = 2;

std::string_view dashes_of(Mark mark, int dash) {
  constexpr std::array<std::string_view, 5> kDashes{"none", "7 4", "2 4", "9 3 2 3", "9 3 2 3 2 3"};
  if (mark == Mark::kNoiseCurve) return "4 3";
  if (mark == Mark::kReference) return "6 4";
  return kDashes[static_cast<std::size_t>(std::max(dash, 1) - 1) % kDashes.size()];
}

bool is_area(Mark mark) {
  return mark == Mark::kBar || mark == Mark::kSpan || mark == Mark::kColumn;
}

bool is_line(Mark mark) {
  return mark == Mark::kCurve || mark == Mark::kNoiseCurve || mark == Mark::kFit ||
         mark == Mark::kReference;
}

// A point in thousandths of the box, from its top left corner.
struct Place {
  double x = 0;
  double y = 0;
  double from = 0;  // Its interval or extent, along whichever axis has it.
  double to = 0;
};

Place place_of(const Plot& plot, Mark mark, const Point& point) {
  const auto across = [&](double x) { return kBox * share_along(plot.x, x); };
  const auto down = [&](double y) { return kBox * (1 - share_along(plot.y, y)); };
  const bool in_row = !plot.rows.empty();
  Place place{across(point.x), in_row ? kBox / 2 : down(point.y)};
  if (mark == Mark::kOutOfMemory) place.y = kBox / 30;
  const auto end_at = [&](std::optional<double> end) {
    const bool sideways = in_row || is_area(mark);
    if (!end) return sideways ? place.x : place.y;
    return std::clamp(sideways ? across(*end) : down(*end), 0.0, kBox);
  };
  place.from = end_at(point.low);
  place.to = end_at(point.high);
  return place;
}

bool is_inside(Mark mark, const Place& place) {
  if (is_area(mark)) return place.to > 0 && place.from < kBox;
  return place.x > -1 && place.x < kBox + 1 && place.y > -1 && place.y < kBox + 1;
}

std::string text_of(const Plot& plot, Mark mark, const Point& point) {
  const std::string x = format_quantity(point.x, plot.x.unit);
  const auto interval = [&](const Axis& axis) {
    return format_interval({.low = point.low, .high = point.high}, axis.unit);
  };
  const auto with_interval = [&](const std::string& value, const Axis& axis) {
    return interval(axis).empty() ? value : fmt::format("{} ({})", value, interval(axis));
  };
  const std::string y = format_quantity(point.y, plot.y.unit);
  std::string text = fmt::format("{} at {}", with_interval(y, plot.y), x);
  if (mark == Mark::kOutOfMemory) {
    text = "at " + x;
  } else if (mark == Mark::kColumn) {
    text = y;  // Its edges are only where it is drawn.
  } else if (mark == Mark::kSpan) {
    text = fmt::format("{} from {}", x, format_quantity(point.low.value_or(0), plot.x.unit));
  } else if (!plot.rows.empty()) {
    text = mark == Mark::kBar ? x : with_interval(x, plot.x);
  } else if (plot.x.unit == "run") {
    text = with_interval(y, plot.y);
  }
  return join_nonempty({text, is_second_hand(point.source) ? point.source.text() : "", point.note},
                       ", ");
}

std::string symbol_svg(int point, const Place& place) {
  constexpr int kLastType = 15;
  const int type = point == kPlus || point == kCross ? point : std::clamp(point, 4, kLastType);
  const bool hollow = type > kCross && type % 2 == 0;
  return fmt::format(R"(<use href="#symbol-{}" x="{:.1f}%" y="{:.1f}%"{}/>)",
                     hollow ? type + 1 : type, place.x / 10, place.y / 10,
                     hollow ? R"( class="hollow")" : "");
}

// Wraps SVG whose coordinates are thousandths of the box, so that it stretches with the box.
std::string stretched(const std::string& svg) {
  if (svg.empty()) return "";
  return R"(<svg viewBox="0 0 1000 1000" preserveAspectRatio="none">)" + svg + "</svg>";
}

std::string path_svg(std::string_view css_class, const std::string& steps) {
  return steps.empty() ? "" : fmt::format(R"(<path class="{}" d="{}"/>)", css_class, steps);
}

std::string lines_svg(Mark mark, const Style& style, const std::vector<Place>& places,
                      bool in_row) {
  std::string areas;
  std::string intervals;
  std::string line;
  for (const Place& at : places) {
    if (is_area(mark)) {
      if (!is_inside(mark, at)) continue;
      const double top = in_row ? 130 : std::clamp(at.y, 0.0, kBox);
      areas += fmt::format("M{0:.1f} {1:.0f}H{2:.1f}V{3:.0f}H{0:.1f}z", at.from, top, at.to,
                           in_row ? kBox - top : kBox);
    } else if (mark == Mark::kClock || mark == Mark::kNoise) {
      continue;  // A floor's interval would hide that of the figure.
    } else if (std::abs(at.to - at.from) >= 1 && in_row) {
      intervals += fmt::format("M{0:.0f} 320v360m0-180H{1:.0f}m0-180v360", at.from, at.to);
    } else if (std::abs(at.to - at.from) >= 1) {
      intervals += fmt::format("M{:.0f} {:.0f}V{:.0f}", at.x, at.from, at.to);
    }
    if (is_line(mark)) line += fmt::format("{:.0f} {:.0f} ", at.x, at.y);
  }
  std::string svg = path_svg(mark == Mark::kSpan ? "area edged" : "area", areas) +
                    path_svg(places.size() > kMostSymbols ? "faint" : "interval", intervals);
  if (!line.empty()) {
    const bool thin = mark == Mark::kNoiseCurve || mark == Mark::kReference;
    svg += fmt::format(R"(<polyline class="{}" stroke-dasharray="{}" points="{}"/>)",
                       thin                 ? "thin"
                       : mark == Mark::kFit ? "fit"
                                            : "line",
                       dashes_of(mark, style.dash), line);
  }
  return stretched(svg);
}

std::string points_svg(Mark mark, const Style& style, const std::vector<Place>& places) {
  const std::size_t every =
      mark == Mark::kCurve ? (places.size() + kMostSymbols - 1) / kMostSymbols : 1;
  std::string svg;
  for (std::size_t i = 0; i < places.size(); i += every) {
    const Place& at = places[i];
    if (!is_inside(mark, at)) continue;
    if (mark == Mark::kScatter || mark == Mark::kRing) {
      svg += fmt::format(R"(<circle cx="{:.1f}%" cy="{:.1f}%" r="{}"/>)", at.x / 10, at.y / 10,
                         mark == Mark::kRing        ? 8
                         : places.size() < kFewDots ? 3
                                                    : 2);
    } else if (mark == Mark::kCurve || mark == Mark::kRow) {
      svg += symbol_svg(style.point, at);
    } else if (mark == Mark::kClock || mark == Mark::kNoise || mark == Mark::kOutOfMemory) {
      svg += symbol_svg(mark == Mark::kOutOfMemory ? kCross : kPlus, at);
    }
  }
  return svg;
}

std::string halos_svg(const std::vector<Place>& places) {
  std::string svg;
  for (const Place& at : places) {
    svg += fmt::format(R"(<circle class="halo" cx="{:.1f}%" cy="{:.1f}%" r="8"/>)", at.x / 10,
                       at.y / 10);
  }
  return svg;
}

std::string group_attributes(Mark mark, const Style& style) {
  const char* kind = mark == Mark::kScatter ? " cloud" : mark == Mark::kRing ? " ring" : "";
  return fmt::format(R"(class="layer{}" color="#{}")", kind, escape(style.colour));
}

std::string name_in_tips(const Layer& layer) {
  if (layer.mark == Mark::kClock) return layer.name + ": its clock alone";
  if (layer.mark == Mark::kNoise || layer.mark == Mark::kNoiseCurve) {
    return layer.name + ": the machine's own noise";
  }
  return layer.name;
}

}  // namespace

std::string symbols_svg() {
  return R"(<svg class="symbols" aria-hidden="true"><defs>
<path id="symbol-1" d="M-5 0H5M0-5V5"/>
<path id="symbol-2" d="M-5-5L5 5M-5 5L5-5" stroke-width="2.5"/>
<path id="symbol-5" d="M-3.3-3.3h6.6v6.6h-6.6z"/>
<circle id="symbol-7" r="3.7"/>
<path id="symbol-9" d="M0-4.4L4 3H-4z"/>
<path id="symbol-11" d="M0 4.4L4-3H-4z"/>
<path id="symbol-13" d="M0-4.4L4.4 0L0 4.4L-4.4 0z"/>
<path id="symbol-15" d="M0-4.2L4-1.3L2.5 3.4H-2.5L-4-1.3z"/>
</defs></svg>
)";
}

double share_along(const Axis& axis, double value) {
  constexpr double kFarOutside = 100;
  const double share = axis.log ? std::log(value / axis.low) / std::log(axis.high / axis.low)
                                : (value - axis.low) / (axis.high - axis.low);
  return std::isnan(share) ? -kFarOutside : std::clamp(share, -kFarOutside, kFarOutside);
}

std::string grid_svg(const Plot& plot) {
  const auto vertical = [&](double x) {
    return fmt::format("M{:.0f} 0V1000", kBox * share_along(plot.x, x));
  };
  const auto horizontal = [&](double y) {
    return fmt::format("M0 {:.0f}H1000", kBox * (1 - share_along(plot.y, y)));
  };
  std::string ticks;
  std::string unity = plot.x.unit == "times" ? vertical(1) : "";
  for (const Tick& tick : plot.x.ticks) ticks += vertical(tick.at);
  if (plot.rows.empty()) {
    for (const Tick& tick : plot.y.ticks) ticks += horizontal(tick.at);
    if (plot.y.unit == "times") unity += horizontal(1);
  } else {
    ticks += "M0 500H1000";
  }
  return stretched(path_svg("grid", ticks) + path_svg("unity", unity));
}

std::string layer_svg(const Plot& plot, const Layer& layer, const std::vector<Point>& points,
                      std::size_t series) {
  const Mark mark = layer.mark;
  // The ends of these lines are no measurements.
  const bool has_values = mark != Mark::kFit && mark != Mark::kReference;
  std::vector<Place> places;
  std::string values;
  for (const Point& point : points) {
    const Place& at = places.emplace_back(place_of(plot, mark, point));
    if (!has_values || !is_inside(mark, at)) continue;
    values += fmt::format("{:.0f} {:.0f} {:.0f} {:.0f} {}\n", is_area(mark) ? at.from : at.x,
                          is_area(mark) ? at.to : at.x, at.y, plot.x.unit == "run" ? point.x : 0,
                          escape(text_of(plot, mark, point)));
  }
  if (places.empty()) return "";
  return fmt::format("<g {} data-series=\"{}\" data-name=\"{}\" data-values=\"{}\">{}{}</g>\n",
                     group_attributes(mark, layer.style), series, escape(name_in_tips(layer)),
                     values, lines_svg(mark, layer.style, places, !plot.rows.empty()),
                     (layer.halo ? halos_svg(places) : "") + points_svg(mark, layer.style, places));
}

std::string swatch_html(Mark mark, const Style& style) {
  const Place middle{500, 500, 500, 500};
  std::vector<Place> outline;
  if (is_area(mark)) outline = {{500, 500, 200, 800}};
  if (is_line(mark)) outline = {{0, 500}, {kBox, 500}};
  // A scatter's dot is too faint to show its colour in the legend.
  const Mark shown = mark == Mark::kScatter ? Mark::kRow : mark;
  return fmt::format(R"(<svg class="swatch" aria-hidden="true"><g {}>{}{}</g></svg>)",
                     group_attributes(shown, style),
                     lines_svg(shown, style, outline, /*in_row=*/true),
                     points_svg(shown, style, {middle}));
}

}  // namespace tare::reports
