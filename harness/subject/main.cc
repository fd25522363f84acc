// A subject is a Google Benchmark program with one benchmark for each workload. A benchmark runs
// one iteration, reports the time of the timed region, and reports the metrics as its counters.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>

#include "harness/subject/cell.h"
#include "harness/subject/protocol.h"
#include "reports/formats/json.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "tare/metric_table.h"

namespace tare::subject {
namespace {

int report_usage_error(const UsageError& error) {
  fmt::print(stderr, "{}\n", error.what());
  if (!error.fix().empty()) fmt::print(stderr, "{}\n", error.fix());
  return 2;
}

// Runs the cell once. Returns the exit code: 0 if it succeeded, and otherwise 1.
int measure(benchmark::State& state, Cell& cell, const std::string& result_path) {
  CellResult result;
  while (state.KeepRunning()) {
    result = cell.run();
    if (result.status != results::Status::kOk) state.SkipWithError(result.reason.c_str());
    for (const Metric& metric : result.metrics) {
      if (!metric.value) continue;
      if (metric.name == metrics::kWallNs) state.SetIterationTime(*metric.value * 1e-9);
      state.counters[metric.name] = *metric.value;
    }
  }
  if (!result_path.empty()) write_file_atomically(result_path, result_json(result));
  return result.status == results::Status::kOk ? 0 : 1;
}

// Works out the exit code itself, because Google Benchmark exits with 0 after an error, and after a
// filter that matches nothing.
int run_benchmarks(const Definition& definition, const Arguments& arguments) {
  int exit_code = 0;
  for (const WorkloadEntry* workload : chosen_workloads(definition, arguments)) {
    const auto run = [&, workload](benchmark::State& state) {
      try {
        Cell cell(definition, *workload, arguments);
        exit_code = std::max(exit_code, measure(state, cell, arguments.result));
      } catch (const UsageError& error) {
        // An exception must not pass through the library.
        std::exit(report_usage_error(error));
      }
    };
    benchmark::RegisterBenchmark(workload->name.c_str(), run)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
  return benchmark::RunSpecifiedBenchmarks() == 0 ? 2 : exit_code;
}

}  // namespace

int main(const Definition& definition, int argc, char** argv) {
  benchmark::Initialize(&argc, argv, [] {
    fmt::print("{}", kUsage);
    benchmark::PrintDefaultHelp();
  });
  try {
    const Arguments arguments = parse_arguments({argv + 1, argv + argc});
    if (arguments.describe) {
      fmt::print("{}", description_json(definition));
      return 0;
    }
    if (arguments.validate) {
      const Cell cell(definition, *chosen_workloads(definition, arguments).front(), arguments);
      Json answer{{"memory_bytes", cell.validate()}};
      if (const std::string reason = cell.skip_reason(); !reason.empty()) answer["skip"] = reason;
      fmt::print("{}\n", answer.dump());
      return 0;
    }
    return run_benchmarks(definition, arguments);
  } catch (const UsageError& error) {
    return report_usage_error(error);
  }
}

}  // namespace tare::subject
