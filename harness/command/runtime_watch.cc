#include "harness/command/runtime_watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "harness/command/output.h"
#include "reports/formats/text.h"
#include "reports/import/logs.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/errors.h"
#include "tare/metric_table.h"

namespace tare::command {
namespace {

// A log's series are those of a whole run, and a subject's are those of one repetition.
void drop_repetition_column(Series& series) {
  if (series.columns.front() != "repetition") return;
  series.columns.erase(series.columns.begin());
  for (std::vector<results::Value>& row : series.rows) row.erase(row.begin());
}

void add_log_figures(import::ImportedLog log, results::Cell& cell) {
  const double pauses = reports::value_of(log.cell, metrics::kPauseCount).value_or(0);
  for (Metric& metric : log.cell.metrics) {
    metric.samples.clear();
    // The notices hold figures of this one repetition.
    if (pauses == 0 || metric.name == metrics::kPauseCount) metric.note.clear();
    if (pauses == 0 && !metric.value) metric.reason = "the runtime never paused";
    if (metric.name != metrics::kHeapLimitBytes) cell.metrics.push_back(std::move(metric));
  }
  for (Series& series : log.cell.series) {
    // A series that was thinned would bias the pooled percentiles.
    if (series.name == "pauses" && static_cast<double>(series.rows.size()) < pauses) continue;
    drop_repetition_column(series);
    cell.series.push_back(std::move(series));
  }
}

}  // namespace

RuntimeWatch::RuntimeWatch(RuntimeSettings settings, const ScratchFolder& folder)
    : settings_(std::move(settings)), folder_(folder), candidates_(runtimes_for(settings_)) {}

Values RuntimeWatch::environment() const {
  Values variables;
  for (const Runtime* runtime : candidates_) {
    reports::append_all(variables, runtime->environment(settings_, folder_));
  }
  return variables;
}

Strings RuntimeWatch::logs() const {
  Strings all;
  for (const Runtime* runtime : candidates_) reports::append_all(all, runtime->logs(folder_));
  return all;
}

RuntimeWatch::Sizes RuntimeWatch::log_sizes() const {
  Sizes sizes;
  for (const std::string& path : files_starting_with(folder_, "")) {
    sizes[path] = std::filesystem::file_size(path);
  }
  return sizes;
}

void RuntimeWatch::check(bool has_failed) const {
  for (const Runtime* runtime : candidates_) runtime->check(settings_, folder_);
  if (!has_failed) return;
  // Also where the command sets its heap itself.
  for (const Runtime& runtime : runtimes()) {
    for (const std::string& words : runtime.out_of_memory) {
      if (!has_printed(folder_, words)) continue;
      throw Failure(fmt::format("{} said: {}", runtime.name, words), results::Status::kOutOfMemory);
    }
  }
}

void RuntimeWatch::add_figures(results::Cell& cell) const {
  if (!is_active()) return;
  const Strings paths = logs();
  if (paths.empty()) {
    throw Failure(candidates_.size() == 1
                      ? fmt::format("the command left no log of {}: {}", candidates_.front()->name,
                                    candidates_.front()->no_log_cause)
                      : "the command left no log of a JVM, Go or Node, so tare could not set its "
                        "heap: pass {heap} to it yourself");
  }
  const std::string window = folder_ / "window.log";
  std::ofstream joined(window);
  // A window with no collection would otherwise be no known log. The tag says that Shenandoah's
  // stalls were being logged.
  joined << "[0.000s][info][gc,stats] window\n";
  for (const std::string& path : paths) {
    const std::uint64_t start = starts_.contains(path) ? starts_.at(path) : 0;
    const std::uint64_t end = ends_.contains(path) ? ends_.at(path) : UINT64_MAX;
    std::uint64_t offset = 0;
    for_each_line(path, [&](std::string_view line) {
      if (offset >= start && offset < end) joined << line;
      offset += line.size();
    });
    joined << '\n';
  }
  if (!joined.flush()) throw Failure(window + ": cannot write the log");
  import::LineReader lines(window);
  add_log_figures(import::read_log(lines, {.for_pooling = true}, [] {}), cell);
}

void RuntimeWatch::for_own_lines(const char* file,
                                 FunctionRef<void(std::string_view)> visit) const {
  for_each_line(folder_ / file, [&](std::string_view line) {
    for (const Runtime* runtime : candidates_) {
      line = line.substr(0, runtime->start_of_log(line));
    }
    if (!line.empty()) visit(line);
  });
}

}  // namespace tare::command
