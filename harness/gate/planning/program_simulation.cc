// Callgrind writes a part of its profile each time that a benchmark's loop begins or ends, so the
// last numbered part holds the last loop and nothing else. That loop is a second repetition: the
// first has resolved the symbols, made the one-off allocations and warmed the caches.
#include <fmt/core.h>

#include <algorithm>

#include "harness/gate/planning/program.h"
#include "harness/measure/repetition/callgrind.h"
#include "reports/import/gbench/threads.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

constexpr std::size_t kLargestProfileBytes = 256 * kMiB;

using Counts = std::vector<Metric>;

Strings simulator(const std::string& profile) {
  Strings words = measure::callgrind_command(find_program("valgrind"), profile);
  words.insert(words.end(), {"--instr-atstart=yes",
                             "--trace-children=yes",  // The program may be a script.
                             "--dump-after=benchmark::State::StartKeepRunning()",
                             "--dump-before=benchmark::State::FinishKeepRunning()"});
  return words;
}

Counts counts_in(const std::string& path) {
  return measure::parse_callgrind(read_file(path, kLargestProfileBytes));
}

void add_counts(Counts& sum, const Counts& more, double sign) {
  for (std::size_t at = 0; at < sum.size(); ++at) {
    sum[at].value = sum[at].value.value_or(0) + sign * more[at].value.value_or(0);
  }
}

// Each thread marks the start and the end of its own loop, so N threads cut it into 2N - 1 parts.
// Namesakes run one after the other, and each has an equal share of the parts. Empty if nothing was
// marked.
Counts counts_of_last_loop(const std::string& profile, const ListedBenchmark& benchmark,
                           std::uint64_t threads) {
  const auto part = [&](std::uint64_t number) { return fmt::format("{}.{}", profile, number); };
  std::uint64_t last = 0;
  while (path_exists(part(last + 1))) ++last;
  if (benchmark.namesakes > 1 &&
      (last == 0 || last % benchmark.namesakes != 0 || benchmark.has_setting("min_"))) {
    throw launch::ProtocolError("its loop can't be told from its namesake's: rename one of them");
  }
  last = last / benchmark.namesakes * benchmark.number;
  if (last < 2 * threads) return {};
  Counts sum = counts_in(part(last));
  for (std::uint64_t back = 1; back < 2 * threads - 1; ++back) {
    add_counts(sum, counts_in(part(last - back)), 1);
  }
  return sum;
}

}  // namespace

results::Cell Program::simulate(const ListedBenchmark& benchmark, std::uint64_t iterations,
                                double timeout_s) const {
  const ScratchFolder scratch;
  const std::string profile = scratch.path() + "/tare-callgrind.out";
  const auto repeat = [&](int repetitions) {
    return run(simulator(profile), benchmark,
               {iterations_flag(iterations),
                fmt::format("--benchmark_repetitions={}", repetitions)},
               timeout_s, scratch)
        .cell;
  };
  results::Cell cell = repeat(2);
  try {
    Counts counts;
    if (cell.status == results::Status::kOk)
      counts = counts_of_last_loop(profile, benchmark,
                                   static_cast<std::uint64_t>(gbench::threads_of(cell)));
    if (cell.status == results::Status::kOk && counts.empty()) {
      // With the library's symbols stripped, the nearest thing is what one more repetition adds.
      const Counts fewer = counts_in(profile);
      if (benchmark.has_setting("repeats:")) {
        throw launch::ProtocolError("the program is stripped, and this benchmark sets Repetitions");
      }
      cell = repeat(3);
      if (cell.status == results::Status::kOk) add_counts(counts = counts_in(profile), fewer, -1);
    }
    if (cell.status != results::Status::kOk) {
      cell.reason = "under Callgrind, " + cell.reason;
      return cell;
    }
    const Metric* done = results::find(cell.metrics, metrics::kIterations);
    const double divisor = std::max(done != nullptr ? done->value.value_or(1) : 1, 1.0);
    for (Metric& count : counts) {
      count.value = count.value.value_or(0) / divisor;
      count.samples.clear();
      count.note.clear();
    }
    cell.metrics = std::move(counts);
  } catch (const std::runtime_error& error) {
    cell.status = results::Status::kFailed;
    cell.reason = fmt::format("it can't be simulated: {}", error.what());
  }
  return cell;
}

Strings simulator_fallbacks(const Strings& programs, measure::RseqStandIn stand_in) {
  for (const std::string& program : programs) {
    const std::string note = measure::rseq_fallback_note(program, stand_in);
    if (!note.empty()) return {note};
  }
  return {};
}

}  // namespace tare::gate
