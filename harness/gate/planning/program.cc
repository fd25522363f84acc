#include "harness/gate/planning/program.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "harness/launch/registry.h"
#include "reports/import/gbench/gbench.h"
#include "reports/import/gbench/threads.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/clock.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

// The most CPU time over wall time that one thread can show, allowing for the clocks' error.
constexpr double kOneThreadsUse = 1.1;

// The library sizes its last loop to take this many times the minimum time.
constexpr double kAimOverMinTime = 1.4;

std::optional<double> repetitions_in(const ListedBenchmark& benchmark) {
  for (const std::string& part : split(benchmark.name, '/')) {
    if (part.starts_with("repeats:")) return parse_number(part.substr(part.find(':') + 1));
  }
  return std::nullopt;
}

// Reduces a benchmark's own repetitions to their mean, so that each process gives one figure. If it
// reports only aggregates, the reader has already taken their median or mean as the value.
void average_repetitions(results::Cell& cell) {
  for (Metric& metric : cell.metrics) {
    if (metric.samples.empty()) continue;
    metric.value = std::accumulate(metric.samples.begin(), metric.samples.end(), 0.0) /
                   static_cast<double>(metric.samples.size());
    metric.samples.clear();
  }
  cell.series.clear();
}

// The library's cpu_time leaves out the threads that a benchmark starts. A process that kept more
// than one CPU busy had some, so its iterations are charged at the rate of the whole process.
void charge_other_threads(results::Cell& cell, const launch::LaunchResult& ended,
                          double loop_ns_per_iteration) {
  const double cpus_used = static_cast<double>(ended.cpu_ns) / kNsPerSecond / ended.seconds;
  const auto cpu = std::ranges::find(cell.metrics, metrics::kCpuNs.key, &Metric::name);
  if (cpus_used <= kOneThreadsUse || cpu == cell.metrics.end() || !cpu->value) return;
  cpu->value = std::max(*cpu->value, loop_ns_per_iteration * cpus_used);
}

}  // namespace

results::Cell failed_cell(std::string reason) {
  return {.status = results::Status::kFailed, .reason = std::move(reason)};
}

std::string ListedBenchmark::label() const { return gbench::numbered_name(name, number); }

bool ListedBenchmark::has_setting(std::string_view setting) const {
  return name.find(fmt::format("/{}", setting)) != std::string::npos;
}

BenchmarkLibrary benchmark_library_of(const std::string& path) {
  constexpr std::size_t kLargestExecutableBytes = 4 * kGiB;
  if (is_stream(path) || access(path.c_str(), R_OK) != 0) return BenchmarkLibrary::kNone;
  const std::string bytes = read_file(path, kLargestExecutableBytes);
  const auto holds = [&](const char* text) { return bytes.find(text) != std::string::npos; };
  if (holds("\xff Go buildinf:") && holds("test.benchtime")) return BenchmarkLibrary::kGoTest;
  // A program that links Google Benchmark statically holds its flags' names, and one that links it
  // dynamically holds its symbols' names.
  return holds("benchmark_list_tests") || holds("_ZN9benchmark")
             ? BenchmarkLibrary::kGoogleBenchmark
             : BenchmarkLibrary::kNone;
}

std::string iterations_flag(std::uint64_t iterations) {
  return iterations == 1 ? "--benchmark_min_time=0"
                         : fmt::format("--benchmark_min_time={}x", iterations);
}

std::string exact_filter(std::string_view name) {
  std::string filter = "^";
  for (const char letter : name) {
    if (std::string_view(".[\\()*+?{|^$").find(letter) != std::string_view::npos) filter += '\\';
    filter += letter;
  }
  return filter + "$";
}

launch::LaunchResult Program::launch(const Strings& before, const Strings& flags, double timeout_s,
                                     const ScratchFolder& scratch) const {
  Strings words = before;
  words.insert(words.end(), command_.begin(), command_.end());
  words.insert(words.end(), flags.begin(), flags.end());
  return launch::run_process({.command = words,
                              .timeout_s = timeout_s,
                              .cpus = context_->cpus,
                              .each_second = [this] { context_->tick(); },
                              .start_cpu = context_->start_cpu,
                              .keeps_addresses_random = keeps_addresses_random_},
                             scratch);
}

bool Program::takes_iterations(double timeout_s) const {
  const launch::LaunchResult help = launch({}, {"--help"}, timeout_s, ScratchFolder());
  return help.output.find("<integer>x") != std::string::npos;
}

// Passes every flag that an environment variable could otherwise set. The results go to a file,
// since a benchmark may print anything to standard output. The exit code alone isn't trusted: the
// library exits 0 after a benchmark's error.
Program::Run Program::run(const Strings& before, const ListedBenchmark& benchmark, Strings flags,
                          double timeout_s, const ScratchFolder& scratch) const {
  const std::string path = scratch.path() + "/tare-benchmark.json";
  flags.insert(
      flags.end(),
      {"--benchmark_filter=" + exact_filter(benchmark.name), "--benchmark_out=" + path,
       "--benchmark_out_format=json", "--benchmark_list_tests=false",
       "--benchmark_report_aggregates_only=false", "--benchmark_enable_random_interleaving=false"});
  Run run{.ended = launch(before, flags, timeout_s, scratch)};
  std::string fault = "it wrote no result";
  try {
    if (path_exists(path)) {
      const results::Results all = gbench::read(path);
      const results::Cell* cell = results::find(all.cells, benchmark.label());
      if (cell != nullptr && (cell->status != results::Status::kOk || run.ended.exit_code == 0)) {
        run.cell = *cell;
        run.version = gbench::library_version(all, *cell);
        average_repetitions(run.cell);
        return run;
      }
      fault = "its result lacks this benchmark";
    }
  } catch (const UsageError& error) {
    fault = fmt::format("its result can't be read: {}", error.what());
  }
  run.cell = failed_cell(run.ended.exit_code == 0 ? fault : run.ended.message("it"));
  return run;
}

results::Cell Program::run_wrapped(const ListedBenchmark& benchmark, const Strings& wrapper,
                                   std::uint64_t iterations, double timeout_s) const {
  return run(wrapper, benchmark, {iterations_flag(iterations), "--benchmark_repetitions=3"},
             timeout_s, ScratchFolder())
      .cell;
}

TimedRun Program::time(const ListedBenchmark& benchmark, double min_time_s, unsigned repetitions,
                       double timeout_s) const {
  const ScratchFolder scratch;
  const std::string peak_path = scratch.path() + "/tare-peak-rss";
  const Strings meter{launch::Registry::helper("tare-peak-rss"), peak_path};
  // A bare number is the one form of the time that every version takes.
  auto [cell, ended, version] = is_go_
                                    ? run_go(meter, benchmark, min_time_s, timeout_s, scratch)
                                    : run(meter, benchmark,
                                          {fmt::format("--benchmark_min_time={:.9f}", min_time_s),
                                           fmt::format("--benchmark_repetitions={}", repetitions)},
                                          timeout_s, scratch);
  if (cell.status != results::Status::kOk) return {cell};
  const std::optional<double> wall_ns = reports::value_of(cell, metrics::kWallNs);
  if (!wall_ns) return {failed_cell("its real_time is not a number")};

  // Before version 1.9, real_time was the loop's duration divided by the iterations of all its
  // threads.
  results::Cell as_before = cell;
  gbench::restate_threaded(as_before, version, "");
  const double loop_ns_per_iteration = reports::value_of(as_before, metrics::kWallNs).value_or(0);
  const bool counts_wall =
      is_go_ || benchmark.has_setting("real_time") || benchmark.has_setting("manual_time");
  const double counted_ns =
      counts_wall ? *wall_ns : reports::value_of(cell, metrics::kCpuNs).value_or(0);
  // Aggregates don't say how many iterations there were.
  if (!reports::value_of(cell, metrics::kIterations)) {
    const double aim_ns = kAimOverMinTime * min_time_s * kNsPerSecond;
    cell.metrics.push_back(
        metrics::kIterations.of(std::max(aim_ns / std::max(counted_ns, 1e-3), 1.0)));
  }
  const double iterations = reports::value_of(cell, metrics::kIterations).value_or(1);
  if (!benchmark.has_setting("process_time")) {
    charge_other_threads(cell, ended, loop_ns_per_iteration);
  }
  if (results::find(cell.metrics, metrics::kPeakRssBytes) == nullptr) {
    cell.metrics.push_back(metrics::kPeakRssBytes.of(parse_number(read_file(peak_path, kKiB))));
  }
  return {.cell = std::move(cell),
          .process_s = ended.seconds,
          .repetitions = repetitions_in(benchmark).value_or(repetitions),
          .iterations = iterations,
          .loop_s = loop_ns_per_iteration * iterations / kNsPerSecond,
          .counted_s = counted_ns * iterations / kNsPerSecond,
          .version = version};
}

}  // namespace tare::gate
