#include "reports/import/gbench/threads.h"

#include <array>
#include <cmath>
#include <optional>

#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::gbench {
namespace {

// One column of the table in threads.h, as the exponents of N.
struct Powers {
  int real_time = 0;
  int rate_over_real_time = 0;
  int rate_over_thread_time = 0;
};

// `version` is what `git describe` said when the library was built: "v1.9.4", or after a release
// "v1.9.1-7-gf4f93b55". Built outside its own repository it may say anything, such as "v0.0.0".
std::optional<Powers> powers_in(const std::string& version) {
  using Release = std::array<std::uint64_t, 3>;
  if (version.empty()) return Powers{};
  const Strings parts = split(version.substr(version.starts_with('v') ? 1 : 0), '-');
  const Strings numbers = split(parts[0], '.');
  Release release{};
  if (numbers.size() != release.size()) return std::nullopt;
  for (std::size_t at = 0; at < release.size(); ++at) {
    release[at] = parse_count(numbers[at]).value_or(0);
  }
  const bool is_between_releases = parts.size() > 2;
  const bool precedes_a_change = release == Release{1, 8, 5} || release == Release{1, 9, 4};
  if (release < Release{1, 8, 3} || (is_between_releases && precedes_a_change)) return std::nullopt;
  if (release < Release{1, 9, 0}) return Powers{};
  return release < Release{1, 9, 5} ? Powers{1, -1, 0} : Powers{1, 0, 1};
}

void multiply(Metric& metric, double factor) {
  for (std::optional<double>* figure : {&metric.value, &metric.low, &metric.high}) {
    if (*figure) **figure *= factor;
  }
  for (double& sample : metric.samples) sample *= factor;
}

}  // namespace

double threads_of(const results::Cell& cell) {
  const auto* threads = results::find(cell.params, "threads");
  return threads == nullptr ? 1 : parse_number(threads->value).value_or(1);
}

bool is_threaded(const results::Cell& cell) {
  return cell.family == results::kBenchmarkFamily && threads_of(cell) > 1;
}

std::string library_version(const results::Results& results, const results::Cell& cell) {
  if (const auto* own = results::find(cell.params, kLibraryVersion)) return own->value;
  const auto* fact = results::find(results.build, kLibraryVersion);
  const auto* text = fact != nullptr ? std::get_if<std::string>(&fact->value) : nullptr;
  return text != nullptr ? *text : "";
}

Strings restate_threaded(results::Cell& cell, const std::string& from, const std::string& to) {
  Strings unknown;
  if (!is_threaded(cell) || from == to) return unknown;
  const std::optional<Powers> was = powers_in(from);
  const std::optional<Powers> wanted = powers_in(to);
  if (!was || !wanted) {
    for (const Metric& metric : cell.metrics) unknown.push_back(metric.name);
    return unknown;
  }
  // The library appends these options to the benchmark's name.
  const Strings options = split(cell.workload, '/');
  const bool of_process = contains(options, "process_time");
  const bool of_real_time =
      of_process || contains(options, "real_time") || contains(options, "manual_time");
  const auto rate = of_real_time ? &Powers::rate_over_real_time : &Powers::rate_over_thread_time;
  const double time_factor = std::pow(threads_of(cell), wanted->real_time - was->real_time);
  const double rate_factor = std::pow(threads_of(cell), (*wanted).*rate - (*was).*rate);
  for (Metric& metric : cell.metrics) {
    if (metric.name == metrics::kWallNs || (metric.name == metrics::kCpuNs && of_process)) {
      multiply(metric, time_factor);
    } else if (metric.unit == metrics::kRates.unit) {
      multiply(metric, rate_factor);
    } else if (metric.unit.empty() && rate_factor != 1) {
      unknown.push_back(metric.name);
    }
  }
  return unknown;
}

}  // namespace tare::gbench
