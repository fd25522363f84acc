#include "harness/measure/repetition/repetition.h"

#include <fmt/core.h>
#include <cstdio>

#include "harness/counters/events/encoding.h"
#include "harness/launch/process.h"
#include "harness/measure/repetition/callgrind.h"
#include "harness/measure/repetition/callgrind_gaps.h"
#include "harness/measure/repetition/counting.h"
#include "harness/measure/repetition/derived.h"
#include "runtime/base/cgroup.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

constexpr int kSubjectRefused = 2;
constexpr double kCommandSteps = 5;
constexpr double kStopGraceS = 8;  // For a service to stop, and for --conclude.
constexpr std::size_t kLargestResultBytes = 256 * kMiB;

std::string read_written(const std::string& path, std::string_view what) {
  if (!path_exists(path)) throw launch::ProtocolError(fmt::format("no {} was written", what));
  try {
    return read_file(path, kLargestResultBytes);
  } catch (const UsageError& error) {
    throw launch::ProtocolError(error.what());
  }
}

// Throws ProtocolError, saying how the process ended, unless the subject ran to its end and gave a
// result.
launch::Repetition run_for_result(const PlannedCell& cell, Setups* setups, launch::Launch launch,
                                  const ScratchFolder& scratch) {
  if (cell.users_command) {
    if (std::string failure = setups->enter(cell); !failure.empty()) {
      return {.status = results::Status::kFailed, .reason = std::move(failure)};
    }
    launch.grace_s = kStopGraceS;
    // tare-command holds each step to the timeout itself, and so can say which one hung.
    launch.timeout_s =
        (launch.timeout_s + kStopGraceS) * (kCommandSteps + cell.users_command->invocation.warmups);
  }
  const std::string path = scratch / "tare-result.json";
  launch.command.push_back("--result=" + path);
  launch::LaunchResult ended = launch::run_process(launch, scratch);
  if (cell.users_command) std::fwrite(ended.output.data(), 1, ended.output.size(), stderr);
  if (ended.exit_code == 0 || (ended.exit_code == 1 && path_exists(path))) {
    try {
      launch::Repetition result = launch::parse_result(read_written(path, "result"));
      if (result.status != results::Status::kOk || ended.exit_code == 0) return result;
    } catch (const launch::ProtocolError& error) {
      ended.how += fmt::format(", but its result can't be read: {}", error.what());
    }
  }
  throw launch::ProtocolError(ended.message("the subject"));
}

Strings notices_in(std::string_view errors) {
  constexpr std::string_view kMark = "notice: ";
  Strings notices;
  for (const std::string& line : split(errors, '\n')) {
    if (line.starts_with(kMark)) notices.push_back(line.substr(kMark.size()));
  }
  return notices;
}

// The kernel counts throttling for the whole cgroup, so it may include other processes' share.
void add_throttling(const Throttling& before, launch::Repetition& result) {
  const Throttling after = cgroup_throttling();
  const std::uint64_t throttled_ns = after.ns - std::min(after.ns, before.ns);
  for (Metric& metric : result.metrics) {
    if (throttled_ns == 0 || metric.name != metrics::kWallNs) continue;
    metric.note = counters::join_notes(
        metric.note,
        "a CPU quota stopped this cell in at least one repetition, which may inflate any of its "
        "times: see throttled_ns");
  }
  result.metrics.push_back(metrics::kThrottledNs.of(throttled_ns));
}

}  // namespace

std::string throttling_warning(const launch::Repetition& run) {
  const Metric* throttled = results::find(run.metrics, metrics::kThrottledNs);
  if (throttled == nullptr || throttled->value.value_or(0) == 0) return {};
  return "the cgroup's CPU quota stopped it, which may inflate its times; raise the quota, or give "
         "--cpus no more CPUs than the quota";
}

Launcher::Validation Launcher::validate(const PlannedCell& cell) const {
  launch::Launch launch{cell.command(), cell.timeout_s, cpus, each_second};
  launch.command.emplace_back("--validate");
  const launch::LaunchResult ended = launch::run_process(launch, ScratchFolder());
  if (ended.exit_code == kSubjectRefused && !ended.errors.empty()) {
    const std::size_t cause_end = ended.errors.find('\n');
    const std::string fix =
        cause_end == std::string::npos ? "" : ended.errors.substr(cause_end + 1);
    return {.refusal = UsageError(ended.errors.substr(0, cause_end), std::string(trim(fix)))};
  }
  if (ended.exit_code != 0) return {.fault = ended.message("on --validate, the subject")};
  try {
    return {.memory_bytes = launch::parse_memory_bytes(ended.output),
            .skip = launch::parse_skip(ended.output),
            .notices = notices_in(ended.errors)};
  } catch (const launch::ProtocolError& error) {
    return {.fault = located("the subject's answer to --validate can't be read", error.what())};
  }
}

launch::Repetition Launcher::run_once(const PlannedCell& cell,
                                      const std::string& trace_path) const {
  try {
    launch::Launch launch{cell.command(), cell.timeout_s, cpus, each_second};
    launch.start_cpu = start_cpu;
    if (!trace_path.empty()) launch.command.push_back("--trace=" + trace_path);
    const Throttling before = cgroup_throttling();
    launch::Repetition result = run_for_result(cell, setups, launch, ScratchFolder());
    if (result.status == results::Status::kOk && cgroup_cpu_quota()) add_throttling(before, result);
    interpret_counters(cpus, result);
    add_derived_figures(result);
    if (result.status == results::Status::kOk && !trace_path.empty() && !path_exists(trace_path)) {
      throw launch::ProtocolError("the subject wrote no trace");
    }
    return result;
  } catch (const launch::ProtocolError& error) {
    return {.status = results::Status::kFailed, .reason = error.what()};
  }
}

launch::Repetition Launcher::time(const PlannedCell& cell, const std::string& trace_path) const {
  launch::Repetition first = run_once(cell, trace_path);
  if (!used_the_pmu(first)) return first;
  if (!trace_path.empty()) remove_tree(trace_path);
  return join_counts(run_once(without_counters(cell), trace_path), first);
}

launch::Repetition Launcher::run_wrapped(const PlannedCell& cell, const Strings& wrapper) const {
  PlannedCell slow = without_counters(cell);
  slow.timeout_s *= kSimulationTimeoutFactor;
  Strings command = slow.command();
  for (const std::string& word : wrapper) command.push_back("--wrapper=" + word);
  return run_for_result(slow, setups, {command, slow.timeout_s, cpus, each_second},
                        ScratchFolder());
}

launch::Repetition Launcher::simulate(const PlannedCell& cell) const {
  launch::Repetition result;
  try {
    const std::string valgrind = find_program("valgrind");
    if (valgrind.empty())
      throw launch::ProtocolError("valgrind is not installed (apt install valgrind)");
    const ScratchFolder scratch;
    const std::string profile = scratch / "tare-callgrind.out";
    if (cell.users_command) {
      result = run_wrapped(cell, callgrind_command_for_tree(valgrind, scratch));
    } else {
      Strings command = rseq_stand_in_command();
      for (const std::string& word : callgrind_command(valgrind, profile)) command.push_back(word);
      for (const std::string& word : cell.command()) command.push_back(word);
      result = run_for_result(
          cell, setups, {command, cell.timeout_s * kSimulationTimeoutFactor, cpus, each_second},
          scratch);
    }
    result.series.clear();
    if (result.status == results::Status::kOk && cell.users_command) {
      result.metrics = parse_callgrind_of_tree(scratch);
    } else if (result.status == results::Status::kOk) {
      result.metrics = parse_callgrind(read_written(profile, "profile"));
      add_note(result.metrics, rseq_fallback_note(cell.subject->program(), RseqStandIn::kOffered));
    } else {
      result.reason = "under Callgrind: " + result.reason;
    }
  } catch (const launch::ProtocolError& error) {
    result.reason = located("not simulated", error.what());
    result.metrics = unsimulated_counters(result.reason);
  }
  return result;
}

}  // namespace tare::measure
