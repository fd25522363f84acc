// The result as a table for a terminal. Failures come last, so that they stay on the screen.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "harness/gate/output/formats.h"
#include "harness/gate/output/phrases.h"
#include "harness/gate/policy/renames.h"
#include "reports/formats/text.h"

namespace tare::gate {
namespace {

constexpr std::size_t kWidestName = 80;

// Text goes left and figures right. A column with nothing under its heading is left out.
std::string aligned_lines(const std::vector<Strings>& lines) {
  std::vector<std::size_t> widths(lines[0].size());
  for (std::size_t line = 1; line < lines.size(); ++line) {
    for (std::size_t at = 0; at < widths.size(); ++at) {
      if (lines[line][at].empty()) continue;
      widths[at] =
          std::max({widths[at], reports::display_width(lines[line][at]), lines[0][at].size()});
    }
  }
  std::string text;
  for (const Strings& line : lines) {
    for (std::size_t at = 0; at < widths.size(); ++at) {
      if (widths[at] == 0) continue;
      const std::string padding(widths[at] - reports::display_width(line[at]), ' ');
      const bool is_figure = at > 2 && at + 1 < widths.size();
      text.append(is_figure ? padding : line[at])
          .append(is_figure ? line[at] : padding)
          .append("  ");
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace

std::string gate_table(const GateResult& result) {
  using enum RowGroup;
  std::vector<const Row*> rows;
  for (const Row& row : result.rows) {
    if (group_of(row) >= kPassed) rows.push_back(&row);
  }
  std::ranges::copy(rows_in(result.rows, {kNew, kMoved, kImproved, kInconclusive, kRegressed,
                                          kVanished, kInvalid}),
                    std::back_inserter(rows));
  Strings footnotes;
  std::vector<Strings> lines{
      {"verdict", "benchmark", "metric", "old", "new", "change", "interval", "limit", "notes"}};
  for (const Row* row : rows) {
    const RowPhrases phrases = phrases_of(*row);
    Strings remarks;
    for (const std::string& note : phrases.notes) {
      remarks.push_back(fmt::format("[{}]", add_once(footnotes, note) + 1));
    }
    remarks.push_back(phrases.forecast);
    lines.push_back({phrases.verdict, reports::elide(phrases.name, kWidestName),
                     reports::elide(phrases.metric, kWidestName), phrases.old_value,
                     phrases.new_value, phrases.change, phrases.interval, phrases.limit,
                     reports::join_nonempty(remarks, " ")});
  }
  std::string text;
  if (!result.old_label.empty()) text = "OLD  " + reports::printable(result.old_label) + '\n';
  text +=
      fmt::format("NEW  {}\n\n{}\n", reports::printable(result.new_label), aligned_lines(lines));
  for (std::size_t at = 0; at < footnotes.size(); ++at) {
    text += reports::paragraph(fmt::format("[{}] ", at + 1), footnotes[at]);
  }
  for (const std::string& notice : result.notices) text += reports::paragraph("", notice);
  if (!text.ends_with("\n\n")) text += '\n';
  for (const Row* row : rows_with_culprits(result.rows)) {
    text += fmt::format("The added time of {} is in:\n", reports::elide(row->name, kWidestName));
    for (const Culprit& culprit : row->culprits) {
      text += fmt::format(
          "  {:3.0f}%  {}\n", 100 * culprit.share,
          reports::join_nonempty(
              {reports::elide(culprit.function, 2 * kWidestName), place_of(culprit)}, "  "));
    }
    text += '\n';
  }
  if (const Strings policy = policy_lines_for(result.rows); !policy.empty()) {
    text += fmt::format("{}\n\n", kPolicyLinesLead);
    for (const std::string& line : policy) text += "  " + reports::printable(line) + '\n';
    text += '\n';
  }
  return text + fmt::format("Verdict: {} ({}){}\n", to_string(worst_of(result.rows)),
                            tally_of(result.rows), longest_process_clause(result));
}

}  // namespace tare::gate
