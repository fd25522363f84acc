// The cells that a job asks for, with their baselines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/launch/registry.h"
#include "harness/measure/planning/commands.h"
#include "harness/measure/planning/job.h"
#include "reports/model/results.h"

namespace tare::measure {

struct PlannedCell {
  // Its names and parameters. A status other than kOk says why it will not be run.
  results::Cell cell;
  const launch::Subject* subject = nullptr;
  std::shared_ptr<const CommandSubject> users_command;  // For a command, this owns `subject`.
  Strings settings;  // "KEY=VALUE" for each value that isn't the subject's default.
  Strings counters;
  std::uint64_t seed = 1;
  unsigned repetitions = 0;  // If the cell is sequential, this is the least that it gets.
  // A sequential cell goes on until its ratios have this precision, or its claims are decided.
  std::optional<double> precision;
  Strings claims;
  // The parameters that took their `brief` value, with the values that the preset has for them.
  std::vector<results::Named<std::string>> shortened;
  unsigned warmups = 0;
  Simulate simulate = Simulate::kNever;
  double timeout_s = 0;
  // For a cell with a probe sink, the index of the cell that differs only in having the sink `off`.
  std::optional<std::size_t> with_idle_probes;
  std::optional<std::size_t> baseline;  // An index into Plan::cells.
  bool asked_for = true;                // Otherwise it is here only as a baseline.
  bool keeps_trace = false;             // If so, cell.trace is where it goes.
  // Under `heap=2min`, it is 2, until the group's searches have said what that comes to.
  std::optional<double> min_heap_multiple;

  bool searches_heap() const;  // Whether it has `heap=min`.
  bool is_search() const;      // Whether it has that, or `rate=sustainable`.
  // The first of several commands is the baseline of the others.
  bool is_baseline() const { return cell.is_baseline() && !baseline; }
  // Tells the subject to use that value, in place of any other. It leaves cell.params alone.
  void set(const std::string& parameter, const std::string& value);
  // The subject and its arguments. The caller adds --validate or --result.
  Strings command() const;
};

// Measuring the noise floor doubles a process's time, so among many only the first few measure it.
inline constexpr std::size_t kRepetitionsWithNoiseFloor = 5;

// The cell as it runs in that repetition, from 0, of a number that was not fixed beforehand.
PlannedCell for_repetition(PlannedCell planned, std::size_t repetition);
// The cell with the preset's amount of work, where it was shortened.
PlannedCell at_full_length(PlannedCell planned);

struct Plan {
  std::vector<PlannedCell> cells;
  // The cells that do the same work, with different plug-ins or heaps. They are run interleaved.
  // Every cell is in one group, along with its baseline.
  std::vector<std::vector<std::size_t>> groups;
  Strings notices;  // What was left out, and why.
};

// The plan refers to `registry`'s subjects. Throws UsageError.
Plan make_plan(const Job& job, const launch::Registry& registry);

}  // namespace tare::measure
