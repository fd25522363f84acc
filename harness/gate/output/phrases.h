// The texts of a row, shared by the table, the Markdown summary and JUnit. Each is one printable
// line.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "harness/gate/output/gate_result.h"

namespace tare::gate {

// The groups in which rows are reported, the most urgent first. Vanished benchmarks are invalid,
// but come after regressions so that a large rename doesn't hide those.
enum class RowGroup : std::uint8_t {
  kInvalid,
  kRegressed,
  kVanished,
  kInconclusive,
  kImproved,
  kMoved,
  kNew,
  kPassed,
  kShown,
};

RowGroup group_of(const Row& row);

// Each is empty where the row has no such thing.
struct RowPhrases {
  std::string verdict;  // For a pass that says more: "improved", "moved", "new" or "shown".
  std::string name;
  std::string metric;  // "instructions (simulated)", "wall_ns over lttng".
  std::string old_value;
  std::string new_value;
  std::string change;    // "+4.1%", "2.30×", "+0.21 ns"; or a ratio to a peer.
  std::string interval;  // "+2.0% to +6.3%", or "exact".
  std::string limit;     // "+5.0%", "≤ 1.00 ms".
  std::string forecast;  // "could detect +12.0%; about 40 s would decide it".
  Strings notes;
};

RowPhrases phrases_of(const Row& row);

// "1 regressed, 2 inconclusive, 14 passed, 3 shown only".
std::string tally_of(const Rows& rows);

// "; the longest process ran 2.1 s", or empty if the result doesn't say.
std::string longest_process_clause(const GateResult& result);

// The rows of each group in turn, and within a group in their own order.
std::vector<const Row*> rows_in(const Rows& rows, std::initializer_list<RowGroup> groups);

// The first row of each benchmark that has culprits. Its other rows have the same.
std::vector<const Row*> rows_with_culprits(const Rows& rows);

// "FILE:LINE", or empty.
std::string place_of(const Culprit& culprit);

// Introduces the lines that policy_lines_for() gives.
inline constexpr const char* kPolicyLinesLead =
    "If these changes are meant, add this to the file of --policy (`removed` goes above its "
    "tables):";

}  // namespace tare::gate
