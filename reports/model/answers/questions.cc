#include "reports/model/answers/questions.h"
#include "reports/formats/text.h"

#include <algorithm>
#include <functional>

namespace tare::reports {
namespace {

Cells timed_cells(const Cells& cells) {
  return filter(without_brief_runs(cells), std::not_fn(is_search));
}

std::vector<Comparison> of_tracers(const Cells& cells) {
  return comparisons(filter(timed_cells(cells), [](const Cell& cell) {
    return cell.tracer != kBaselineTracer && cell.probes == kNoProbes;
  }));
}

// A microscope exaggerates the overhead, so it counts only if no real program ran.
std::vector<Comparison> of_traced_programs(const Cells& cells) {
  const Cells working = filter(cells, [](const Cell& cell) {
    return !cell.has(Trait::kEmptyBaseline) && !cell.has(Trait::kTakesTurns);
  });
  std::vector<Comparison> real =
      of_tracers(filter(working, [](const Cell& cell) { return !cell.has(Trait::kMicroscope); }));
  return real.empty() ? of_tracers(working) : real;
}

std::vector<Comparison> of_sinks(const Cells& cells) {
  return comparisons(
      filter(timed_cells(cells), [](const Cell& cell) { return cell.probes != kNoProbes; }));
}

std::vector<Comparison> of_counted(const Cells& cells) {
  std::vector<Comparison> all = comparisons(with_metric(cells, metrics::kCacheMisses));
  const auto is_alone = [](const Comparison& comparison) { return comparison.cells.size() == 1; };
  if (!std::ranges::all_of(all, is_alone)) std::erase_if(all, is_alone);
  return all;
}

std::vector<Comparison> collectors_among(const Cells& cells) {
  std::vector<Comparison> all;
  for (const Cells& traced_alike : group_by(cells, {"tracer", "probes"})) {
    append_all(all, comparisons(traced_alike, "collector"));
  }
  return all;
}

// A collector that ran alone counts only if the run compares nothing else.
std::vector<Comparison> of_collectors(const Cells& cells) {
  const Cells timed = timed_cells(cells);
  std::vector<Comparison> all = collectors_among(timed);
  const auto is_alone = [](const Comparison& comparison) { return comparison.cells.size() == 1; };
  const bool compares_nothing =
      std::ranges::all_of(all, is_alone) && std::ranges::all_of(timed, &Cell::is_baseline);
  std::erase_if(all, [&](const Comparison& comparison) {
    const bool collects = !setting(*comparison.cells.front(), "headroom").empty() ||
                          measured(*comparison.cells.front(), metrics::kLatencyMaxNs) != nullptr ||
                          value_of(*comparison.cells.front(), metrics::kPauseCount) > 0.0;
    return is_alone(comparison) && !(compares_nothing && collects);
  });
  return all;
}

std::vector<Comparison> of_searches(const Cells& cells) {
  return collectors_among(filter(cells, is_search));
}

// Commands of one run that have the same collector and parameters.
std::vector<Comparison> of_commands(const Cells& cells) {
  const Cells commands =
      filter(cells, [](const Cell& cell) { return is_command(cell) && !is_search(cell); });
  const Dimensions own = own_parameters(commands);
  const Dimensions fixed = without(without(varying(commands), own), {"workload"});
  Dimensions labels = own;
  labels.insert(labels.begin(), "workload");
  std::vector<Comparison> all;
  for (const Cells& group : group_by(commands, fixed)) {
    if (group_by(group, {"workload"}).size() < 2) continue;
    all.push_back(
        {join_nonempty({"the commands", label(*group.front(), fixed)}, " with "), group, labels});
  }
  return all;
}

std::vector<Comparison> of_anything(const Cells& cells) { return comparisons(cells, "collector"); }

}  // namespace

const std::vector<ReportQuestion>& report_questions() {
  using namespace metrics;
  static const std::vector<ReportQuestion> kQuestions{
      {"Which command is fastest?",
       "Overhead is a command's time divided by that of the first command, in the same round.",
       "command",
       {{kCpuNsPerRequest, "the CPU time for a request"}, {kWallNs, "the time"}},
       {kOverheadRatio, kCpuNs, kPeakRssBytes},
       of_commands},
      {"How much does tracing slow a program?",
       "A tracer records what a program does, as events. Overhead is the program's time with the "
       "tracer divided by its time without, so 1× is free.",
       "tracer",
       {{kOverheadRatio, "the overhead"}},
       {kBytesPerEvent, kPeakRssBytes},
       of_traced_programs},
      {"What does one event cost?",
       "This is the time that a tracer takes for each event when the program does nothing else.",
       "tracer",
       {{kNsPerEvent, "the time for an event"}},
       {kClockNs, kBytesPerEvent},
       of_tracers},
      {"How long does garbage collection hold a program up?",
       "A collector frees the memory that a program no longer uses. In a pause it stops the whole "
       "program. A stall is any delay that the program notices, in a pause or not, and 99% of the "
       "program's time is spent outside stalls longer than the p99.",
       "collector",
       {{kStallP99Ns, "the p99 stall"},
        {kHoldP99Ns, "the p99 pause or stall"},
        {kHoldMaxNs, "the longest pause or stall"},
        {kPauseP99Ns, "the p99 pause"},
        {kPauseMaxNs, "the longest pause"}},
       {kStallMaxNs, kHoldMaxNs, kMachineStallMaxNs, kPauseP50Ns, kPauseMaxNs},
       of_collectors},
      {"How late are requests answered?",
       "Latency runs from when a request was due until its reply, and 99 requests in 100 take no "
       "longer than the p99.",
       "collector",
       {{kLatencyP99Ns, "the p99 latency"}},
       {kLatencyMaxNs, kLatencyP50Ns, kLatencyP999Ns, kRequestErrors},
       of_collectors},
      {"How many requests can be answered on time?",
       "This is the highest rate at which 99 requests in 100 were answered within 1 ms.",
       "collector",
       {{kSustainableRate, "the sustainable rate"}},
       {kLatencyP99Ns, kLatencyP999Ns},
       of_searches},
      {"What does garbage collection cost?",
       "CPU overhead is the CPU time divided by an estimate of the same work's with no collection. "
       "The true overhead is at least this.",
       "collector",
       {{kLowerBoundCpuRatio, "the CPU overhead"},
        {kCpuNsPerRequest, "the CPU time for a request"},
        {kCpuNs, "the CPU time"}},
       {kLowerBoundWallRatio, kPeakRssBytes, kWallNs, kAllocationRate, kFragmentationRatio},
       of_collectors},
      {"How small a heap is enough?",
       "This is the smallest limit under which the work finished within ten times its usual time.",
       "collector",
       {{kMinHeapBytes, "the smallest heap"}},
       {kLiveBytes, kPeakRssBytes, kWallNs},
       of_searches},
      {"How much history does a trace keep?",
       "A tracer keeps the newest events in a fixed budget of memory. This counts those that "
       "survive with none missing between them, so more is better.",
       "tracer",
       {{kRetentionEvents, "the number of events kept"}},
       {kBytesPerEvent, kBudgetUsedRatio},
       of_tracers},
      {"How much do probes slow a program?",
       "A probe is a hook in the runtime, and a sink is what handles it. 1× is as fast as with the "
       "probes idle.",
       "probes",
       {{kOverheadRatio, "the overhead"}},
       {kNsPerProbeHit},
       of_sinks},
      {"How many cache misses are there?",
       "A cache miss makes the processor wait for memory. The tracer null records nothing.",
       "tracer",
       {{kCacheMisses, "the number of misses"}},
       {kL1dMisses, kInstructions},
       of_counted}};
  return kQuestions;
}

const ReportQuestion& time_question() {
  using namespace metrics;
  static const ReportQuestion kQuestion{
      "How long does the work take?",
      "",
      "collector",
      {{kNsPerEvent, "the time for an event"}, {kWallNs, "the time"}},
      {kCpuNs, kPeakRssBytes},
      of_anything};
  return kQuestion;
}

}  // namespace tare::reports
