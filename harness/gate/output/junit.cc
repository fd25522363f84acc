// The outcome as tests: a suite for each benchmark, and a case for each of its rows.
#include "reports/formats/junit.h"

#include <fmt/core.h>

#include <map>

#include "harness/gate/output/formats.h"
#include "harness/gate/output/phrases.h"
#include "reports/formats/text.h"

namespace tare::gate {
namespace {

junit::Status junit_outcome(const Row& row, OnInconclusive on_inconclusive) {
  if (row.kind == Kind::kShown) return junit::Status::kSkipped;
  if (row.verdict == Verdict::kPass) return junit::Status::kPassed;
  if (row.verdict == Verdict::kInvalid) return junit::Status::kError;
  return exit_code(row.verdict, on_inconclusive) == 1 ? junit::Status::kFailure
                                                      : junit::Status::kSkipped;
}

std::string row_sentence(const RowPhrases& said) {
  const auto labelled = [](const char* label, const std::string& text) {
    return text.empty() ? "" : label + text;
  };
  const std::string figures =
      reports::join_nonempty({labelled("old ", said.old_value), labelled("new ", said.new_value),
                              said.change, said.interval, labelled("limit ", said.limit)},
                             ", ");
  return said.verdict + labelled(": ", reports::join_nonempty(
                                           {figures, join(said.notes, "; "), said.outlook}, "; "));
}

}  // namespace

std::string outcome_junit(const GateResult& outcome) {
  std::vector<junit::Suite> suites;
  std::map<std::string, std::size_t> places;
  for (const Row& row : outcome.rows) {
    const auto [place, is_new] = places.try_emplace(row.name, suites.size());
    if (is_new) suites.push_back({.name = row.name});
    const RowPhrases said = phrases_of(row);
    const std::string sentence = row_sentence(said);
    // Readers keep one case of a name, and a metric may have several budgets.
    suites[place->second].cases.push_back(
        {.name = row.scale == Scale::kValue ? said.metric + " " + said.limit : said.metric,
         .status = junit_outcome(row, outcome.on_inconclusive),
         .message = sentence,
         .detail = sentence});
  }
  return junit::to_xml("tare " + outcome.command, suites);
}

}  // namespace tare::gate
