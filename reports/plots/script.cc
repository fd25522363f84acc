// The margins are worked out here, in pixels of the SVG, and given to gnuplot as shares of the
// canvas. So the SVG and the PNG agree, and the legend has a place of its own below the data.
#include "reports/plots/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/formats/text.h"

namespace tare::reports {
namespace {

constexpr double kWidth = 720;
constexpr double kEdge = 12;
constexpr double kCharacterWidth = 7.6;  // Generous for a 13-pixel sans-serif.
constexpr double kLineHeight = 20;
constexpr double kTitlesHeight = 62;
constexpr double kCurvesHeight = 320;
constexpr double kAxisHeight = 62;
constexpr std::size_t kLongestLabel = 38;
constexpr std::size_t kLongestLegend = 70;
constexpr std::size_t kLongestTitle = 72;
constexpr std::size_t kMostPointsMarked = 24;

// Quotes text for gnuplot, which runs `commands` and expands @macros even inside double quotes. Its
// SVG terminal does not escape "&#" or "]]>", which would break the XML, so an invisible word
// joiner goes inside each.
std::string literal(std::string_view text) {
  std::string out = "\"";
  for (const char letter : printable(text)) {
    if ((letter == '#' && out.ends_with('&')) || (letter == '>' && out.ends_with("]]"))) {
      out += "\u2060";
    }
    if (letter == '`' || letter == '@' || letter == '"' || letter == '\\') {
      out += fmt::format("\\{:03o}", static_cast<int>(letter));
    } else {
      out += letter;
    }
  }
  return out + '"';
}

// gnuplot reads the text of a tick as a format string, so each '%' is doubled.
std::string tick(std::string_view text, double at) {
  std::string doubled;
  for (const char letter : text) doubled.append(letter == '%' ? 2 : 1, letter);
  return fmt::format("{} {}", literal(doubled), at);
}

double pixels_of(std::string_view text, std::size_t longest) {
  return kCharacterWidth * static_cast<double>(display_width(elide_label(text, longest)));
}

struct Frame {
  double left = 96;
  double right = 30;
  double data_height = kCurvesHeight;
  double legend_rows = 0;

  double height() const {
    return kTitlesHeight + data_height + kAxisHeight + legend_rows * kLineHeight + kEdge / 2;
  }
  double below_top(double pixels) const { return 1 - pixels / height(); }
};

Frame frame_of(const Plot& plot) {
  Frame frame;
  for (const RowText& row : plot.rows) {
    if (row.heading) continue;
    frame.left = std::max(frame.left, 3 * kEdge + pixels_of(row.label, kLongestLabel));
    frame.right = std::max(frame.right, 2 * kEdge + pixels_of(row.figure, kLongestLabel));
    frame.data_height = kLineHeight * plot.row_scale * static_cast<double>(plot.rows.size() + 1);
  }
  double entries = 0;
  double widest = 0;
  for (const Layer& layer : plot.layers) {
    if (!layer.in_legend) continue;
    ++entries;
    widest = std::max(widest, pixels_of(layer.name, kLongestLegend));
  }
  constexpr double kSampleWidth = 64;
  const double columns = std::floor((kWidth - frame.left) / (1.1 * widest + kSampleWidth));
  frame.legend_rows = std::ceil(entries / std::max(1.0, columns));
  return frame;
}

std::string frame_commands(const Plot& plot, const Frame& frame) {
  std::string out = fmt::format(
      "set margins at screen {:.4f}, at screen {:.4f}, at screen {:.4f}, at screen {:.4f}\n",
      frame.left / kWidth, 1 - frame.right / kWidth,
      frame.below_top(kTitlesHeight + frame.data_height), frame.below_top(kTitlesHeight));
  out += fmt::format("set label {} at screen {:.4f}, {:.4f} font \"sans-serif Bold,15\"\n",
                     literal(elide_label(plot.title, kLongestTitle)), kEdge / kWidth,
                     frame.below_top(18));
  out += fmt::format("set label {} at screen {:.4f}, {:.4f} textcolor rgb \"#555555\"\n",
                     literal(plot.subtitle), kEdge / kWidth, frame.below_top(40));
  if (frame.legend_rows == 0) return out + "unset key\n";
  return out + fmt::format(
                   "set key at screen {:.4f}, {:.4f} left top vertical maxrows {} Left reverse "
                   "samplen 3\n",
                   (frame.left - kEdge) / kWidth,
                   frame.below_top(kTitlesHeight + frame.data_height + kAxisHeight),
                   frame.legend_rows);
}

std::string axis_commands(const Axis& axis, char name) {
  std::vector<std::string> ticks;
  ticks.reserve(axis.ticks.size());
  for (const Tick& mark : axis.ticks) ticks.push_back(tick(mark.text, mark.at));
  std::string out = axis.log ? fmt::format("set logscale {}\n", name) : "";
  out += fmt::format("set {0}label {1}\nset {0}range [{2}:{3}]\nset {0}tics ({4})\n", name,
                     literal(axis.label + (axis.log ? " (log scale)" : "")), axis.low, axis.high,
                     join_nonempty(ticks, ", "));
  out += fmt::format("set grid {}tics linetype 1 linecolor rgb \"#e4e4e4\"\n", name);
  if (axis.unit == "times") {
    out += fmt::format("set arrow from {} to {} nohead back linecolor rgb \"#555555\"\n",
                       name == 'x' ? "first 1, graph 0" : "graph 0, first 1",
                       name == 'x' ? "first 1, graph 1" : "graph 1, first 1");
  }
  return out;
}

std::string row_commands(const Plot& plot) {
  std::string out = fmt::format("set border 1\nunset ytics\nset yrange [{}:-0.7]\n",
                                static_cast<double>(plot.rows.size()) - 0.3);
  for (std::size_t y = 0; y < plot.rows.size(); ++y) {
    const RowText& row = plot.rows[y];
    if (row.heading) {
      out += fmt::format(
          "set object rectangle from screen 0, first {0}-0.45 to screen 1, first {0}+0.45 noclip "
          "front fillcolor rgb \"#f0f0f0\" fillstyle solid noborder\n"
          "set label {1} at screen {2:.4f}, first {0} front font \"sans-serif Bold,13\"\n",
          y, literal(elide_label(row.label, kLongestTitle)), kEdge / kWidth);
      continue;
    }
    out += fmt::format(
        "set label {1} at screen {2:.4f}, first {0}\n"
        "set label {3} at graph 1, first {0} offset 1, 0\n"
        "set arrow from graph 0, first {0} to graph 1, first {0} nohead back linecolor rgb "
        "\"#f0f0f0\"\n",
        y, literal(elide_label(row.label, kLongestLabel)), 2 * kEdge / kWidth, literal(row.figure));
  }
  return out;
}

// The clauses of `plot` that draw a layer, whose points start at line `first` of the data.
std::vector<std::string> clauses_of(const Layer& layer, std::size_t first, double cross_y) {
  const Style& style = layer.style;
  const std::size_t count = layer.points.size();
  const std::string title =
      layer.in_legend ? "title " + literal(elide_label(layer.name, kLongestLegend)) : "notitle";
  const auto clause = [&](const std::string& how, std::string_view alpha, std::string_view key) {
    return fmt::format("data skip 1 every ::{}::{} using {} linecolor rgb \"#{}{}\" {}", first,
                       first + count - 1, how, alpha, style.colour, key);
  };
  const auto points = [](int type, double size) {
    return fmt::format("with points pointtype {} pointsize {}", type, size);
  };
  switch (layer.mark) {
    case Mark::kScatter:
      return {clause("1:2 " + points(style.point, 0.45), "B8", title)};
    case Mark::kNoiseCurve:
      return {clause("1:2 with lines linewidth 1.1 dashtype (4, 3)", "", title)};
    case Mark::kBar:
      return {clause("3:2:3:4:($2-0.33):($2+0.33) with boxxyerror fillstyle solid noborder", "",
                     title)};
    case Mark::kFit:
      return {
          clause(fmt::format("1:2 with lines linewidth 2.2 dashtype {}", style.dash), "", title)};
    case Mark::kReference:
      return {clause("1:2 with lines linewidth 1.8 dashtype 2", "", title)};
    case Mark::kColumn:
      return {clause("1:2:3:4:(0):2 with boxxyerror fillstyle solid noborder", "", title)};
    case Mark::kSpan:
      return {clause("3:2:3:4:($2-0.42):($2+0.42) with boxxyerror fillstyle solid linewidth 1.5",
                     "", title)};
    case Mark::kRing:
      return {clause("1:2 " + points(6, 2.4) + " linewidth 2", "", title)};
    case Mark::kNoise:
    case Mark::kClock:
      return {clause("1:2 " + points(1, 1.3), "", title)};
    case Mark::kOutOfMemory:
      return {clause(fmt::format("1:({}) {} linewidth 2.5", cross_y, points(2, 1.4)), "", title)};
    case Mark::kRow:
    case Mark::kCurve:
      break;
  }
  std::vector<std::string> clauses;
  const bool row = layer.mark == Mark::kRow;
  if (std::any_of(layer.points.begin(), layer.points.end(),
                  [](const Point& point) { return point.low && point.high; })) {
    clauses.push_back(
        clause(fmt::format("1:2:3:4 with {}errorbars pointtype -1 linewidth 1.5", row ? 'x' : 'y'),
               "", "notitle"));
  }
  if (layer.halo) {
    clauses.push_back(
        fmt::format("data skip 1 every ::{}::{} using 1:2 {} linecolor rgb \"white\" notitle",
                    first, first + count - 1, points(7, 1.7)));
  }
  const std::string line = fmt::format(
      "with linespoints linewidth 1.8 dashtype {} pointtype {} pointsize 0.9 pointinterval {}",
      style.dash, style.point, (count + kMostPointsMarked - 1) / kMostPointsMarked);
  clauses.push_back(clause("1:2 " + (row ? points(style.point, 0.9) : line), "", title));
  return clauses;
}

std::string plot_command(const Plot& plot) {
  std::vector<std::string> behind;  // Drawn first, so that they hide no line.
  std::vector<std::string> others;
  std::size_t first = 0;
  double cross_height = 0.97;
  for (const Layer& layer : plot.layers) {
    const double cross_y = plot.y.log
                               ? plot.y.low * std::pow(plot.y.high / plot.y.low, cross_height)
                               : std::lerp(plot.y.low, plot.y.high, cross_height);
    if (layer.mark == Mark::kOutOfMemory) cross_height -= 0.03;
    for (const std::string& clause : clauses_of(layer, first, cross_y)) {
      (layer.mark == Mark::kScatter || layer.mark == Mark::kBar ? behind : others)
          .push_back(clause);
    }
    first += layer.points.size();
  }
  append_all(behind, others);
  return "plot " + join_nonempty(behind, ", \\\n     ") + "\n";
}

// The PDF is as many points wide and high as the SVG is pixels.
std::string pdf_commands(const Frame& frame, const std::string& stem) {
  return fmt::format(R"(
set terminal pdfcairo size {}/72.0,{}/72.0 noenhanced font "sans-serif,13" background "white" \
    fontscale 0.75 linewidth 2 pointscale 1.4
set output "{}.pdf"
replot
)",
                     kWidth, frame.height(), stem);
}

}  // namespace

std::string gnuplot_script(const Plot& plot, const std::string& stem) {
  const Frame frame = frame_of(plot);
  return fmt::format(
      R"(# Run in this folder: gnuplot {stem}.gp
# The next report replaces this file, so restyle a copy.
data = "{stem}.csv"
set encoding utf8
set datafile separator comma
set terminal svg size {width},{height} dynamic noenhanced font "sans-serif,13" background "white"
set output "{stem}.svg"

set border 3 linecolor rgb "#777777"
set tics nomirror out scale 0.5 textcolor rgb "#222222"
set errorbars 0.8
set xlabel offset 0, 0.4
{frame}
{x}
{y}
{plot}
set terminal pngcairo size 2*{width},2*{height} noenhanced font "sans-serif,13" background "white" \
    fontscale 1.5 linewidth 2 pointscale 2
set output "{stem}.png"
replot
{pdf})",
      fmt::arg("pdf", plot.with_pdf ? pdf_commands(frame, stem) : ""), fmt::arg("stem", stem),
      fmt::arg("width", kWidth), fmt::arg("height", frame.height()),
      fmt::arg("frame", frame_commands(plot, frame)), fmt::arg("x", axis_commands(plot.x, 'x')),
      fmt::arg("y", plot.rows.empty() ? axis_commands(plot.y, 'y') : row_commands(plot)),
      fmt::arg("plot", plot_command(plot)));
}

}  // namespace tare::reports
