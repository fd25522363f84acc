#include "reports/page/report.h"

#include "reports/model/labels/display.h"
#include "reports/page/page.h"
#include "reports/plots/csv.h"
#include "reports/plots/report_plots.h"
#include "runtime/base/files.h"

namespace tare::reports {

Report write_report(const results::Results& results, const std::string& dir) {
  Folder folder(dir);
  Report report{.page = folder.path("report.html")};
  for (const auto& [name, csv] : series_csvs(all_cells(results))) {
    folder.write("series/" + folder.new_stem("series", name) + ".csv", csv);
  }
  const results::Results shown = for_display(results);
  const Cells cells = all_cells(shown);
  const Palette palette(cells);
  const auto draw_all = [&](std::vector<Plot> (*plots_of)(const Cells&, const Palette&)) {
    std::vector<Figure> drawn;
    for (Plot& plot : plots_of(cells, palette)) {
      plot.with_pdf = true;
      const Figure& figure =
          drawn.emplace_back(draw_plot(std::move(plot), folder, report.warnings));
      if (figure.has_svg()) report.plots.push_back(folder.path(figure.files.front()));
    }
    return drawn;
  };
  const Figures figures{.overhead = draw_all(overhead_plots),
                        .footprint = draw_all(footprint_plots),
                        .pauses = draw_all(pause_plots),
                        .logs = draw_all(log_plots),
                        .stalls = draw_all(stall_plots),
                        .latency = draw_all(latency_plots),
                        .collection_cost = draw_all(collection_cost_plots),
                        .retention = draw_all(retention_plots),
                        .counters = draw_all(counter_plots),
                        .benchmarks = draw_all(benchmark_plots)};
  write_file_atomically(report.page, page_html(shown, figures));
  folder.remove_stale();
  return report;
}

}  // namespace tare::reports
