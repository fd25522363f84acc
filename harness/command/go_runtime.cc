// Go, from 1.19 on. It logs only to standard error. gctrace says nothing until the first cycle, so
// inittrace is turned on too, to show that a Go program ran.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "harness/command/output.h"
#include "harness/command/runtime.h"
#include "reports/import/line_reader.h"
#include "reports/import/scanner.h"
#include "runtime/base/units.h"

namespace tare::command {
namespace {

constexpr double kLeastGoalMib = 4;  // Under GOGC=100.

// "..., 7->9->9 MB, 7 MB goal, 0 MB stacks, 0 MB globals, 2 P". Each is in whole MiB, rounded down.
struct GoCycle {
  double before = 0;
  double live = 0;
  double goal = 0;
  double roots = 0;
};

std::optional<GoCycle> read_go_cycle(std::string_view line) {
  import::Scanner scanner(line);
  if (!scanner.skip_past(" ms cpu, ")) return std::nullopt;
  const auto next = [&](std::string_view end) {
    const auto number = static_cast<double>(scanner.whole().value_or(0));
    scanner.take(end);
    return number;
  };
  GoCycle cycle{.before = next("->")};
  next("->");
  cycle.live = next(" MB, ");
  cycle.goal = next(" MB goal, ");
  cycle.roots = next(" MB stacks, ");
  cycle.roots += next(" MB globals");
  return cycle;
}

// Whether Go could have set this cycle's goal from the last cycle under these settings.
bool follows_settings(const GoCycle& last, const GoCycle& cycle, const RuntimeSettings& settings) {
  double least = HUGE_VAL;
  double most = HUGE_VAL;
  if (settings.headroom_percent) {
    const double share = static_cast<double>(*settings.headroom_percent) / 100;
    least = std::max(last.live * (1 + share), kLeastGoalMib * share) - 1;
    most =
        std::max((last.live + 1) * (1 + share) + (last.roots + 2) * share, kLeastGoalMib * share);
  }
  if (settings.heap_bytes) {
    // The limit also covers stacks and Go's own tables, which are taken to be under half of it.
    constexpr double kOwnTablesMib = 16;
    const double limit = static_cast<double>(*settings.heap_bytes) / kMiB;
    least = std::min(least, limit / 2 - last.roots - kOwnTablesMib);
    most = std::min(most, limit);
  }
  // A goal is never below the heap in use.
  return cycle.goal >= least && cycle.goal <= std::max(most, cycle.before) + 1;
}

Values go_environment(const RuntimeSettings& settings, const ScratchFolder& /*folder*/) {
  Values variables{{"GODEBUG", inherited_with("GODEBUG", ",", "gctrace=1,inittrace=1")}};
  if (settings.heap_bytes)
    variables.push_back({"GOMEMLIMIT", std::to_string(*settings.heap_bytes)});
  if (settings.headroom_percent) {
    variables.push_back({"GOGC", std::to_string(*settings.headroom_percent)});
  } else if (settings.heap_bytes) {
    variables.push_back({"GOGC", "off"});
  }
  return variables;
}

bool go_overrides(const RuntimeSettings& settings, const std::string& word) {
  return (word.starts_with("GOGC=") || word.starts_with("GOMEMLIMIT=")) &&
         (settings.heap_bytes || (settings.headroom_percent && word.starts_with("GOGC=")));
}

Strings go_logs(const ScratchFolder& folder) {
  const std::string log = folder / kErrorFile;
  return file_has(log, "init runtime @") ? Strings{log} : Strings{};
}

std::size_t start_of_go_log(std::string_view line) {
  const std::size_t times = line.find(" ms clock, ");
  if (times == std::string_view::npos) return times;
  return line.rfind(import::has(line, " allocs") ? "init " : "gc ", times);
}

// Go's limit is soft, so running out of memory shows only in the log. Most cycles must agree, as
// the log may mix several processes.
void check_go(const RuntimeSettings& settings, const ScratchFolder& folder) {
  if (!settings.heap_bytes && !settings.headroom_percent) return;
  import::LineReader lines(folder / kErrorFile);
  GoCycle last;
  double most_live_mib = 0;
  std::ptrdiff_t strays_over_followers = 0;
  std::string example;
  while (const auto line = lines.next()) {
    const std::optional<GoCycle> cycle = read_go_cycle(*line);
    if (!cycle) continue;
    if (import::has(*line, "gc 1 @")) last = {};
    const bool follows = follows_settings(last, *cycle, settings);
    strays_over_followers += follows ? -1 : 1;
    if (!follows) {
      example =
          fmt::format("with {} MiB live, Go aimed at a heap of {} MiB", last.live, cycle->goal);
    }
    last = *cycle;
    most_live_mib = std::max(most_live_mib, cycle->live);
  }
  if (strays_over_followers > 0) {
    throw Overridden(example, "GOGC, GOMEMLIMIT and the calls that set them");
  }
  if (settings.heap_bytes &&
      (most_live_mib + 1) * kMiB > static_cast<double>(*settings.heap_bytes)) {
    throw Failure(fmt::format("{} MiB were live, which is more than Go's soft limit has room for",
                              most_live_mib),
                  results::Status::kOutOfMemory);
  }
}

}  // namespace

Runtime go_runtime() {
  return {
      .name = "Go",
      .collectors = {{"go", "Go's collector: it marks and sweeps concurrently"}},
      .has_headroom = true,
      .out_of_memory = {"fatal error: out of memory", "fatal error: runtime: out of memory"},
      .environment = go_environment,
      .overrides = go_overrides,
      .logs = go_logs,
      .start_of_log = start_of_go_log,
      .check = check_go,
      .no_log_cause = "it starts no Go program, or it sets GODEBUG or redirects standard error"};
}

}  // namespace tare::command
