#include "reports/page/report_writer.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/plots/csv.h"
#include "reports/plots/gnuplot.h"
#include "reports/plots/script.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"

namespace tare::reports {
namespace {

constexpr std::string_view kListName = ".tare-report";
constexpr std::string_view kListHeader = "tare-report-files 1";
constexpr std::string_view kStemLetters = "abcdefghijklmnopqrstuvwxyz0123456789_";
constexpr std::size_t kLongestStem = 80;

bool is_whole_svg(const std::string& path) {
  return path_exists(path) && read_file(path, 256 * kMiB).rfind("</svg>") != std::string::npos;
}

// The list may have come with someone else's results, so it must not make us delete a file outside
// plots/ and series/.
bool could_be_ours(std::string_view file) {
  return (file.starts_with("plots/") || file.starts_with("series/")) &&
         std::count(file.begin(), file.end(), '/') == 1;
}

Strings read_list(const std::string& path) {
  if (!path_exists(path)) return {};
  const std::string contents = read_file(path, 16 * kMiB);
  Strings lines = split(without_bom(contents), '\n');
  if (lines.front() != kListHeader) return {};
  std::erase_if(lines, [](const std::string& line) { return !could_be_ours(line); });
  return lines;
}

}  // namespace

ReportWriter::ReportWriter(std::string dir) : dir_(std::move(dir)) {
  make_folders(dir_);
  stale_ = read_list(path(kListName));
}

std::string ReportWriter::path(std::string_view file) const {
  return fmt::format("{}{}{}", dir_, dir_.ends_with('/') ? "" : "/", file);
}

std::string ReportWriter::new_stem(const std::string& subfolder, std::string_view wish) {
  std::string base;
  for (const char letter : in_lower_case(wish.substr(0, kLongestStem))) {
    if (kStemLetters.find(letter) != std::string_view::npos) {
      base += letter;
    } else if (!base.empty() && base.back() != '-') {
      base += '-';
    }
  }
  if (base.ends_with('-')) base.pop_back();
  if (base.empty()) base = "unnamed";
  std::string stem = base;
  for (int copy = 2; contains(stems_, join_nonempty({subfolder, stem}, "/")); ++copy) {
    stem = fmt::format("{}-{}", base, copy);
  }
  stems_.push_back(join_nonempty({subfolder, stem}, "/"));
  return stem;
}

void ReportWriter::claim(const std::string& file) {
  make_folders(path(file.substr(0, file.find('/'))));
  claimed_.push_back(file);
  // Listed before it exists, so that a report cut short leaves no orphan.
  if (std::erase(stale_, file) == 0) save_list();
  unlink(path(file).c_str());
}

void ReportWriter::write(const std::string& file, std::string_view contents) {
  claim(file);
  write_file_atomically(path(file), contents);
}

Figure ReportWriter::draw(Plot plot) {
  plot.with_pdf = true;
  const std::string stem = new_stem("plots", plot.name);
  const std::string file = "plots/" + stem;
  write(file + ".csv", plot_csv(plot));
  write(file + ".gp", gnuplot_script(plot, stem));
  Strings files{file + ".svg", file + ".png", file + ".pdf"};
  for (const std::string& picture : files) claim(picture);

  const std::optional<std::string> failure = run_gnuplot(path("plots"), stem + ".gp");
  // The SVG comes first, so a gnuplot that lacks the other terminals has still drawn it.
  const bool has_svg = is_whole_svg(path(files.front()));
  if (has_svg) report_.plots.push_back(path(files.front()));
  if (failure || !has_svg) {
    add_once(report_.warnings,
             (has_svg ? "plots/ has only SVG pictures: " : "plots/ lacks its pictures: ") +
                 failure.value_or("gnuplot wrote no picture"));
    for (; files.size() > (has_svg ? 1U : 0U); files.pop_back()) unlink(path(files.back()).c_str());
  }
  files.insert(files.end(), {file + ".csv", file + ".gp"});
  return {std::move(plot), stem, files};
}

Report ReportWriter::finish(std::string_view page, std::string_view html) {
  report_.page = path(page);
  write_file_atomically(report_.page, html);
  for (const std::string& file : stale_) unlink(path(file).c_str());
  stale_.clear();
  save_list();
  return report_;
}

void ReportWriter::save_list() const {
  const Strings parts{std::string(kListHeader), join(claimed_, "\n"), join(stale_, "\n")};
  write_file_atomically(path(kListName), join_nonempty(parts, "\n") + "\n");
}

}  // namespace tare::reports
