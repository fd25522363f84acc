// Writes a page, its plots and its data into a folder that may also hold the user's own files. A
// list in the folder names the files written, so that the next report removes only those.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

struct Report {
  std::string page;                   // The path of the HTML file.
  std::vector<std::string> plots;     // The paths of the SVG files drawn.
  std::vector<std::string> warnings;  // For standard error: what could not be drawn, and why.
};

// A plot and its files. The page draws `plot` itself, so it shows even if there are no files.
struct Figure {
  Plot plot;
  std::string stem;                // The name of its files in plots/, without an extension.
  std::vector<std::string> files;  // Those that exist, such as "plots/STEM.svg".
};

// Members throw UsageError if the folder can't be made or written.
class ReportWriter {
 public:
  explicit ReportWriter(std::string dir);

  std::string path(std::string_view file) const;

  // A file name without its extension, made of safe characters from `wish`, and not yet given out
  // for `subfolder`.
  std::string new_stem(const std::string& subfolder, std::string_view wish);

  // `file` is "SUBFOLDER/STEM.EXTENSION".
  void write(const std::string& file, std::string_view contents);

  // Writes the plot's CSV and script into plots/, and has gnuplot draw the pictures. What gnuplot
  // could not do becomes a warning in the report.
  Figure draw(Plot plot);

  // Writes the page, and removes the earlier report's files that this one has not replaced.
  Report finish(std::string_view page, std::string_view html);

 private:
  // Adds the file to the list and removes any old version of it.
  void claim(const std::string& file);
  void save_list() const;

  std::string dir_;
  Report report_;
  std::vector<std::string> stems_;
  std::vector<std::string> claimed_;
  std::vector<std::string> stale_;
};

}  // namespace tare::reports
