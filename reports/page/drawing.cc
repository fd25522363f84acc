#include "reports/page/drawing.h"

#include <unistd.h>

#include "reports/formats/text.h"
#include "reports/plots/csv.h"
#include "reports/plots/gnuplot.h"
#include "reports/plots/script.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::reports {
namespace {

bool is_whole_svg(const std::string& path) {
  return access(path.c_str(), R_OK) == 0 &&
         read_file(path, 256 * kMiB).rfind("</svg>") != std::string::npos;
}

}  // namespace

Figure draw_plot(Plot plot, Folder& folder, std::vector<std::string>& warnings) {
  const std::string stem = folder.new_stem("plots", plot.name);
  const std::string file = "plots/" + stem;
  folder.write(file + ".csv", plot_csv(plot));
  folder.write(file + ".gp", gnuplot_script(plot, stem));
  Strings pictures{file + ".svg", file + ".png"};
  if (plot.with_pdf) pictures.push_back(file + ".pdf");
  for (const std::string& picture : pictures) folder.claim(picture);

  Figure figure{.plot = std::move(plot), .stem = stem};
  figure.failure = run_gnuplot(folder.path("plots"), stem + ".gp").value_or("");
  // The SVG comes first, so a gnuplot that lacks the other terminals has still drawn it.
  const bool has_svg = is_whole_svg(folder.path(pictures.front()));
  if (!has_svg && figure.failure.empty()) figure.failure = "gnuplot wrote no picture";
  for (const std::string& picture : pictures) {
    if (figure.failure.empty() || (has_svg && picture.ends_with(".svg"))) {
      figure.files.push_back(picture);
    } else {
      unlink(folder.path(picture).c_str());
    }
  }
  figure.files.insert(figure.files.end(), {file + ".csv", file + ".gp"});
  if (!figure.failure.empty()) {
    add_once(warnings,
             (has_svg ? "plots/ has only SVG pictures: " : "plots/ lacks its pictures: ") +
                 figure.failure);
  }
  return figure;
}

}  // namespace tare::reports
