#include "reports/import/go_benchmarks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "reports/import/benchmark_cells.h"
#include "reports/import/scanner.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/integers.h"
#include "runtime/base/strings.h"
#include "runtime/base/units.h"

namespace tare::import {
namespace {

Strings fields_of(std::string line) {
  std::ranges::replace(line, '\t', ' ');
  return split_words(line);
}

// As in Go, "Benchmarking" is no benchmark's name.
bool is_benchmark_name(std::string_view word) {
  Scanner scanner(word);
  if (!scanner.take("Benchmark")) return false;
  return scanner.rest().empty() || scanner.rest().front() < 'a' || scanner.rest().front() > 'z';
}

// `figures` are the iterations, and then pairs of a value and its unit. Returns false if they
// aren't.
bool add_go_figures(results::Cell& cell, const Strings& figures) {
  const auto iterations = parse_integer(figures.front());
  if (!iterations || figures.size() < 3 || figures.size() % 2 == 0) return false;
  for (std::size_t at = 1; at < figures.size(); at += 2) {
    const std::string& unit = figures[at + 1];
    const bool is_negative = figures[at].starts_with('-');
    const std::optional<double> size = parse_number(figures[at].substr(is_negative ? 1 : 0));
    if (unit == "ns/op" && (!size || is_negative)) return false;
    const double value = (is_negative ? -1 : 1) * size.value_or(std::nan(""));
    if (unit == "MB/s") {
      add_sample(cell, shown_metric("bytes_per_second", "1/s", Better::kHigher), value * 1e6);
      continue;
    }
    add_sample(cell,
               unit == "ns/op"       ? metrics::kWallNs.of(std::nullopt)
               : unit == "B/op"      ? metrics::kBytesPerIter.of(std::nullopt)
               : unit == "allocs/op" ? metrics::kAllocsPerIter.of(std::nullopt)
                                     : shown_metric(unit),
               value);
  }
  add_sample(cell, metrics::kIterations.of(std::nullopt), static_cast<double>(*iterations));
  return true;
}

class GoBenchmarks {
 public:
  GoBenchmarks(const Strings& lines, std::string origin) : origin_(std::move(origin)) {
    Strings packages;
    for (const std::string& line : lines) {
      if (line.starts_with("pkg: ")) add_once(packages, line);
    }
    names_packages_ = packages.size() > 1;
    for (const std::string& line : lines) {
      ++line_number_;
      read(line);
    }
    abandon_running();
  }

  results::Results finish() {
    results_.cells = cells_.finish();
    return std::move(results_);
  }

 private:
  void read(const std::string& line) {
    Strings fields = fields_of(line);
    if (fields.empty()) return;
    if (fields.size() > 1 && fields[0] == "pkg:" && names_packages_) package_ = fields[1] + ".";
    for (const auto& [key, fact] : {std::pair{"cpu:", "cpu_model"}, {"goarch:", "architecture"}}) {
      if (fields[0] != key) continue;
      results::add_if_new(results_.machine,
                          {fact, std::string(trim(line.substr(fields[0].size())))});
    }
    if (const std::size_t at = line.find("--- FAIL: Benchmark"); at != std::string::npos) {
      running_.clear();
      return fail(package_ + fields_of(line.substr(at))[2], "it failed");
    }
    if (has(line, "--- SKIP: Benchmark")) return running_.clear();
    if (fields[0] == "FAIL" && fields.size() > 1) return fail_package(fields[1]);
    if (is_benchmark_name(fields[0])) {
      abandon_running();
      running_ = package_ + fields[0];
      is_only_announced_ = fields.size() == 1;
      fields.erase(fields.begin());
    }
    // What a benchmark prints comes between its name and its figures.
    const auto is_unit = [](const std::string& field) { return field.ends_with("/op"); };
    if (running_.empty() || fields.size() < 3 || !is_digit(fields[0].front()) ||
        std::ranges::none_of(fields, is_unit))
      return;
    if (!add_go_figures(cells_.named(running_), fields)) {
      throw UsageError(
          fmt::format("{}:{}: the figures of {} can't be read", origin_, line_number_, running_),
          "a line is the name, the iterations, and then each value with its unit");
    }
    running_.clear();
  }

  void fail(const std::string& name, std::string reason) {
    results::Cell& cell = cells_.named(name);
    cell.status = results::Status::kFailed;
    cell.reason = std::move(reason);
    has_failure_ = true;
  }

  void abandon_running() {
    if (is_only_announced_) running_.clear();
    if (running_.empty()) return;
    fail(std::exchange(running_, ""), "it gave no result: it crashed, or the file is cut short");
  }

  // A package that doesn't build, or that panics in a benchmark's first iteration, names none.
  void fail_package(const std::string& package) {
    abandon_running();
    if (!has_failure_) fail(package, "the package failed");
    has_failure_ = false;
  }

  std::string origin_;
  std::size_t line_number_ = 0;
  bool names_packages_ = false;
  std::string package_;  // The prefix for names.
  std::string running_;  // The benchmark whose name has come, and whose figures have not.
  // Its name stood alone. Under -v it does so before each benchmark, and before its children.
  bool is_only_announced_ = false;
  bool has_failure_ = false;  // In this package.
  BenchmarkCells cells_{results::kGoTestFamily};
  results::Results results_;
};

}  // namespace

// With GODEBUG=gctrace=1 mixed in, the text is read as that log.
bool is_go_test(std::string_view text) {
  const bool has_name = without_bom(text).starts_with("Benchmark") || has(text, "\nBenchmark");
  return ((has_name && has(text, " ns/op")) || has(text, "--- FAIL: Benchmark")) &&
         !has(text, " ms clock, ");
}

results::Results read_go_test(std::string_view text, const std::string& origin) {
  return GoBenchmarks(split(without_bom(text), '\n'), origin).finish();
}

}  // namespace tare::import
