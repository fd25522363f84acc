#include "reports/html/report.h"

#include <unistd.h>

#include "reports/html/folder.h"
#include "reports/html/markup.h"
#include "reports/html/page.h"
#include "reports/labels/text.h"
#include "reports/plots/csv.h"
#include "reports/plots/gnuplot.h"
#include "reports/plots/script.h"
#include "reports/plots/subjects.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::reports {
namespace {

Figure draw(Plot plot, Folder& folder, Report& report) {
  const std::string stem = folder.new_stem("plots", plot.name);
  const std::string file = "plots/" + stem;
  folder.write(file + ".csv", plot_csv(plot));
  folder.write(file + ".gp", gnuplot_script(plot, stem));
  folder.claim(file + ".svg");
  folder.claim(file + ".png");

  Figure figure{.plot = std::move(plot), .stem = stem};
  const std::optional<std::string> failure = run_gnuplot(folder.path("plots"), stem + ".gp");
  // The SVG comes first, so a gnuplot that lacks the PNG terminal has still drawn it.
  const std::string svg_path = folder.path(file + ".svg");
  if (access(svg_path.c_str(), R_OK) == 0) {
    figure.svg = inline_svg(read_file(svg_path, 256 * kMiB), stem);
  }
  if (failure) unlink(folder.path(file + ".png").c_str());
  if (figure.svg.empty()) {
    unlink(svg_path.c_str());
    figure.failure = failure.value_or("gnuplot wrote no picture");
    add_once(report.warnings, "the report lacks plots: " + figure.failure);
  } else {
    report.plots.push_back(svg_path);
    if (failure) add_once(report.warnings, "some plots have no PNG: " + *failure);
  }
  return figure;
}

}  // namespace

Report write_report(const results::Results& results, const std::string& dir) {
  Folder folder(dir);
  Report report{.page = folder.path("report.html")};
  const Cells cells = all_cells(results);
  for (const auto& [name, csv] : series_csvs(cells)) {
    folder.write("series/" + folder.new_stem("series", name) + ".csv", csv);
  }
  const Palette palette(cells);
  const auto draw_all = [&](std::vector<Plot> plots) {
    std::vector<Figure> drawn;
    drawn.reserve(plots.size());
    for (Plot& plot : plots) drawn.push_back(draw(std::move(plot), folder, report));
    return drawn;
  };
  const Figures figures{.overhead = draw_all(overhead_plots(cells, palette)),
                        .footprint = draw_all(footprint_plots(cells, palette)),
                        .pauses = draw_all(pause_plots(cells, palette)),
                        .stalls = draw_all(stall_plots(cells, palette)),
                        .latency = draw_all(latency_plots(cells, palette)),
                        .collection_cost = draw_all(collection_cost_plots(cells, palette)),
                        .retention = draw_all(retention_plots(cells, palette))};
  write_file_atomically(report.page, page_html(results, figures));
  folder.remove_stale();
  return report;
}

}  // namespace tare::reports
