// A Google Benchmark program, of any version from 1.7 to 1.9, or a binary from `go test -c`. Either
// is run one benchmark to a process.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/gate/sampling/comparison.h"
#include "harness/launch/process.h"
#include "harness/measure/repetition/callgrind_gaps.h"
#include "reports/model/results.h"

namespace tare::gate {

// A benchmark as its program lists it. Several may share a name, and then they run in one process.
struct ListedBenchmark {
  std::string name;
  unsigned number = 1;  // From 1, among the benchmarks with this name.
  unsigned namesakes = 1;

  // "NAME", or "NAME #2" for the second, as gbench::read() names its cell.
  std::string label() const;
  // The library puts a benchmark's settings in its name, as in "BM_Copy/iterations:5/real_time".
  // A named argument may look the same.
  bool has_setting(std::string_view setting) const;
};

// One process of one benchmark.
struct TimedRun {
  results::Cell cell;
  double process_s = 0;
  double repetitions = 1;
  double iterations = 1;  // Of one repetition, on all threads.
  double loop_s = 0;      // From the start of the reported loop to its end, less untimed parts.
  double counted_s = 0;   // The same loop, by the clock that the minimum time applies to.
  std::string version;    // The library's. Empty before 1.8.4.
};

enum class BenchmarkLibrary : std::uint8_t { kNone, kGoogleBenchmark, kGoTest };

// Tells from the file's bytes, without running it.
BenchmarkLibrary benchmark_library_of(const std::string& path);

// The program's failures are returned as failed cells. Only Interrupted is thrown.
class Program {
 public:
  // `command` is a path, and any arguments of the program's own.
  Program(Strings command, RunContext& context)
      : command_(std::move(command)),
        context_(&context),
        is_go_(benchmark_library_of(path()) == BenchmarkLibrary::kGoTest) {}

  const std::string& path() const { return command_.front(); }
  bool is_go() const { return is_go_; }

  // Sets whether the program is prevented from turning address randomisation off.
  void keep_addresses_random(bool keep) { keeps_addresses_random_ = keep; }

  // Fills `benchmarks`, and gives a cell with only a status and reason.
  results::Cell list(std::vector<ListedBenchmark>& benchmarks, double timeout_s) const;

  // Runs for at least `min_time_s`, or for one iteration if that is 0, and gives each metric's mean
  // (a minimum would hide pauses). Adds peak_rss_bytes. A benchmark's own settings may override the
  // length or the repetitions.
  TimedRun time(const ListedBenchmark& benchmark, double min_time_s, unsigned repetitions,
                double timeout_s) const;

  // Whether the program accepts a number of iterations, as the library does from version 1.8.
  bool takes_iterations(double timeout_s) const;

  // Callgrind's counts for one iteration, excluding all set-up. `iterations` must be 1 unless
  // takes_iterations(). A benchmark's own settings may override it.
  results::Cell simulate(const ListedBenchmark& benchmark, std::uint64_t iterations,
                         double timeout_s) const;

  // One process under `wrapper`, for that many iterations as in simulate().
  results::Cell run_wrapped(const ListedBenchmark& benchmark, const Strings& wrapper,
                            std::uint64_t iterations, double timeout_s) const;

 private:
  struct Run {
    results::Cell cell;
    launch::LaunchResult ended;
    std::string version;
  };

  launch::LaunchResult launch(const Strings& before, const Strings& flags, double timeout_s,
                              const ScratchFolder& scratch) const;
  Run run(const Strings& before, const ListedBenchmark& benchmark, Strings flags, double timeout_s,
          const ScratchFolder& scratch) const;
  results::Cell list_go(std::vector<ListedBenchmark>& benchmarks, double timeout_s) const;
  Run run_go(const Strings& before, const ListedBenchmark& benchmark, double min_time_s,
             double timeout_s, const ScratchFolder& scratch) const;

  Strings command_;
  RunContext* context_;
  bool is_go_;
  bool keeps_addresses_random_ = false;
};

results::Cell failed_cell(std::string reason);

// Asks Google Benchmark for that many iterations.
std::string iterations_flag(std::uint64_t iterations);

// A filter that matches this name and no other.
std::string exact_filter(std::string_view name);

// A note for simulated rows, if one of the programs uses a feature that Callgrind lacks.
Strings simulator_fallbacks(const Strings& programs,
                            measure::RseqStandIn stand_in = measure::RseqStandIn::kWithheld);

}  // namespace tare::gate
