#include "harness/command/repetition.h"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include "harness/command/latencies.h"
#include "harness/command/process_tree.h"
#include "harness/command/runtime_watch.h"
#include "harness/launch/process.h"
#include "reports/formats/text.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/clock.h"
#include "runtime/base/errors.h"
#include "runtime/base/memory.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::command {
namespace {

constexpr auto kReadyInterval = std::chrono::milliseconds(100);
constexpr std::size_t kMostErrorLines = 8;
constexpr std::size_t kMostErrorWidth = 200;

bool asks_over_network(const std::string& ready) {
  return std::ranges::any_of(
      std::array{"://", "localhost", "127.0.0.1", "::1"},
      [&](const char* sign) { return ready.find(sign) != std::string::npos; });
}

class Repetition {
 public:
  explicit Repetition(const Invocation& invocation)
      : invocation_(invocation), watch_(limits_, folder_) {
    values_.push_back({"latencies", latencies_});
    // A search starts with no limit, which a command that passes {heap} on could not take.
    const std::uint64_t ample_bytes = available_memory_bytes().value_or(kGiB) / 4 / kMiB * kMiB;
    values_.push_back({"heap", std::to_string(limits_.heap_bytes.value_or(ample_bytes))});
    for (const auto& value : invocation.values) results::add_if_new(values_, value);
  }

  results::Cell run() {
    try {
      require_success("--prepare", invocation_.steps.prepare);
      measure_and_conclude();
      watch_.check(/*has_failed=*/false);
      if (watch_.has_log() || !invocation_.applies_limits_itself()) watch_.add_figures(cell_);
      if (limits_.heap_bytes)
        cell_.metrics.push_back(metrics::kHeapLimitBytes.of(limits_.heap_bytes));
    } catch (const Failure& failure) {
      cell_ = {.status = failure.status(), .reason = failure.what()};
    }
    deliver_output();
    return std::move(cell_);
  }

 private:
  double left_s() const {
    return invocation_.timeout_s - static_cast<double>(monotonic_ns() - start_ns_) / kNsPerSecond;
  }

  // Each step has a keeper of its own, so its processes never count as the command's.
  launch::LaunchResult run_step(const std::string& text, double timeout_s) const {
    return launch::run_process({process_words(text, values_), timeout_s}, ScratchFolder());
  }

  std::string require_success(const char* flag, const std::string& text) const {
    if (text.empty()) return {};
    launch::LaunchResult ended = run_step(text, invocation_.timeout_s);
    if (ended.exit_code == 0) return std::move(ended.output);
    if (ended.errors.empty()) ended.errors = reports::elide(trim(ended.output), kMostErrorWidth);
    throw Failure(ended.message(fmt::format("the command of {}", flag)));
  }

  void measure_and_conclude() {
    try {
      measure();
    } catch (const Failure& failure) {
      if (!invocation_.steps.conclude.empty())
        run_step(invocation_.steps.conclude, invocation_.timeout_s);
      watch_.check(/*has_failed=*/true);
      const bool blames_heap = invocation_.searches_heap && limits_.heap_bytes;
      throw Failure(failure.what(), blames_heap ? results::Status::kOutOfMemory : failure.status());
    }
    require_success("--conclude", invocation_.steps.conclude);
  }

  void measure() {
    const Steps& steps = invocation_.steps;
    if (asks_over_network(steps.ready) &&
        run_step(steps.ready, invocation_.timeout_s).exit_code == 0) {
      throw Failure("--ready succeeded before the service was started: stop whatever answered it");
    }
    // Every cell of a sweep of the heap pays for its output alike.
    const bool needs_output = watch_.is_active() ||
                              results::find(invocation_.values, "heap") != nullptr ||
                              invocation_.shows_output || !invocation_.output.empty();
    Strings words = invocation_.wrapper;
    reports::append_all(words, process_words(invocation_.command, values_));
    const TreeSetup setup{.words = words,
                          .environment = watch_.environment(),
                          .input = invocation_.input.empty() ? "/dev/null" : invocation_.input,
                          .output = needs_output ? folder_ / kOutputFile : "/dev/null",
                          .errors = folder_ / kErrorFile,
                          .counters = invocation_.counters};
    start_ns_ = monotonic_ns();
    ProcessTree tree(setup);
    if (steps.load.empty()) {
      run_to_end(tree);
    } else {
      serve(tree);
    }
    if (!invocation_.uses_placeholder("latencies")) return;
    if (!path_exists(latencies_)) throw Failure("nothing was written to {latencies}");
    // The file takes the place of what wrk printed.
    results::Cell own;
    add_latency_file(latencies_, own);
    std::erase_if(cell_.metrics, [&](const Metric& metric) {
      return results::find(own.metrics, metric.name) != nullptr;
    });
    reports::append_all(cell_.metrics, own.metrics);
    cell_.series = own.series;
  }

  // `how` completes "the command ...".
  Failure failure_of_command(const std::string& how) const {
    std::deque<std::string> lines;
    for (const char* file : {kErrorFile, kOutputFile}) {
      if (!lines.empty()) break;
      watch_.for_own_lines(file, [&](std::string_view line) {
        if (!trim(line).empty()) lines.push_back(reports::elide(trim(line), kMostErrorWidth));
        if (lines.size() > kMostErrorLines) lines.pop_front();
      });
    }
    return Failure(
        launch::LaunchResult{.how = how, .errors = join({lines.begin(), lines.end()}, "\n")}
            .message("the command"));
  }

  void run_to_end(ProcessTree& tree) {
    if (!tree.await_exit(invocation_.timeout_s)) {
      throw failure_of_command(launch::how_it_timed_out(invocation_.timeout_s));
    }
    cell_.metrics = tree.close_window();
    const ExitStatus status = tree.status().value_or(ExitStatus{});
    if (status.code == 0) return;
    if (!invocation_.ignores_failure || status.code < 0) {
      throw failure_of_command(launch::how_it_exited(status));
    }
    watch_.check(/*has_failed=*/true);
  }

  void require_serving(ProcessTree& tree, const char* when) const {
    if (tree.is_serving()) return;
    throw failure_of_command(
        fmt::format("{} {}", launch::how_it_exited(tree.status().value_or(ExitStatus{})), when));
  }

  void await_ready(ProcessTree& tree) const {
    while (!invocation_.steps.ready.empty()) {
      const launch::LaunchResult asked = run_step(invocation_.steps.ready, std::max(left_s(), 0.1));
      require_serving(tree, "before it was ready");
      if (asked.exit_code == 0) return;
      constexpr int kNotFound = 127;
      if (left_s() <= 0 || asked.exit_code == kNotFound) {
        throw Failure(asked.message(
            asked.exit_code == kNotFound
                ? "the command of --ready"
                : fmt::format("the service was not ready in {} s (--timeout allows more): --ready",
                              invocation_.timeout_s)));
      }
      std::this_thread::sleep_for(kReadyInterval);
    }
  }

  // If the service dies, its load fails too, but the service is what the user must hear of.
  std::string run_load(ProcessTree& tree) const {
    try {
      return require_success("--load", invocation_.steps.load);
    } catch (const Failure&) {
      std::this_thread::sleep_for(kReadyInterval);  // It may be in the middle of exiting.
      require_serving(tree, "under its load");
      throw;
    }
  }

  void serve(ProcessTree& tree) {
    await_ready(tree);
    for (unsigned left = invocation_.warmups; left > 0; --left) run_load(tree);
    require_serving(tree, "before it was measured");
    remove_tree(latencies_);
    watch_.open_window();
    prctl(PR_SET_NAME, kNameWhileMeasuring);
    tree.open_window();
    const std::string output = run_load(tree);
    cell_.metrics = tree.close_window();
    prctl(PR_SET_NAME, kNameAfterMeasuring);
    watch_.close_window();
    require_serving(tree, "under its load");
    add_wrk_figures(output, cell_);
  }

  void deliver_output() const {
    for (const char* file : {kOutputFile, kErrorFile}) {
      if (!invocation_.shows_output) break;
      watch_.for_own_lines(file, [](std::string_view line) { std::cout << line; });
    }
    if (invocation_.output.empty()) return;
    std::ofstream copy(invocation_.output, std::ios::binary);
    watch_.for_own_lines(kOutputFile, [&](std::string_view line) { copy << line; });
    if (!copy.flush()) throw UsageError(invocation_.output + ": cannot write the command's output");
  }

  const Invocation& invocation_;
  const RuntimeSettings limits_ = invocation_.limits();
  const ScratchFolder folder_;
  const std::string latencies_ = folder_ / "latencies";
  RuntimeWatch watch_;
  Values values_;
  std::uint64_t start_ns_ = 0;
  results::Cell cell_;
};

// A service's load runs for a fixed time as often as for a fixed number of requests.
void add_figures_per_request(results::Cell& cell) {
  const auto figure = [&](const MetricInfo& row) {
    return reports::value_of(cell, row).value_or(0);
  };
  const double requests = figure(metrics::kOperations);
  if (requests == 0) return;
  cell.metrics.push_back(
      metrics::kRequestsPerSecond.of(requests * kNsPerSecond / figure(metrics::kWallNs)));
  cell.metrics.push_back(metrics::kCpuNsPerRequest.of(figure(metrics::kCpuNs) / requests));
}

}  // namespace

results::Cell run_repetition(const Invocation& invocation) {
  results::Cell cell = Repetition(invocation).run();
  if (!invocation.steps.load.empty()) add_figures_per_request(cell);
  return cell;
}

}  // namespace tare::command
