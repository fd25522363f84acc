// The result as tests: a suite for each benchmark, and a case for each of its rows.
#include "reports/formats/junit.h"

#include <map>

#include "harness/gate/output/formats.h"
#include "harness/gate/output/phrases.h"
#include "reports/formats/text.h"

namespace tare::gate {
namespace {

junit::Status junit_status(const Row& row, OnInconclusive on_inconclusive) {
  if (row.kind == Kind::kShown) return junit::Status::kSkipped;
  if (row.verdict == Verdict::kPass) return junit::Status::kPassed;
  if (row.verdict == Verdict::kInvalid) return junit::Status::kError;
  return exit_code(row.verdict, on_inconclusive) == 1 ? junit::Status::kFailure
                                                      : junit::Status::kSkipped;
}

std::string row_sentence(const RowPhrases& phrases) {
  const auto labelled = [](const char* label, const std::string& text) {
    return text.empty() ? "" : label + text;
  };
  const std::string figures = reports::join_nonempty(
      {labelled("old ", phrases.old_value), labelled("new ", phrases.new_value), phrases.change,
       phrases.interval, labelled("limit ", phrases.limit)},
      ", ");
  return phrases.verdict +
         labelled(": ", reports::join_nonempty(
                            {figures, join(phrases.notes, "; "), phrases.forecast}, "; "));
}

}  // namespace

std::string gate_junit(const GateResult& result) {
  std::vector<junit::Suite> suites;
  std::map<std::string, std::size_t> places;
  for (const Row& row : result.rows) {
    const auto [place, is_new] = places.try_emplace(row.name, suites.size());
    if (is_new) suites.push_back({.name = row.name});
    const RowPhrases phrases = phrases_of(row);
    const std::string sentence = row_sentence(phrases);
    // JUnit readers keep only one case of each name, so a budget's name includes its limit.
    suites[place->second].cases.push_back(
        {.name = row.scale == Scale::kValue ? phrases.metric + " " + phrases.limit : phrases.metric,
         .status = junit_status(row, result.on_inconclusive),
         .message = sentence,
         .detail = sentence});
  }
  return junit::to_xml("tare " + result.command, suites);
}

}  // namespace tare::gate
