// The result as Markdown for a pull request. Rows that need attention are visible, and the rest are
// in a collapsed section.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "harness/gate/output/formats.h"
#include "harness/gate/output/phrases.h"
#include "harness/gate/policy/renames.h"
#include "reports/formats/escaping.h"
#include "reports/formats/text.h"

namespace tare::gate {
namespace {

constexpr std::size_t kMostOpenRows = 40;
constexpr std::size_t kMostNotices = 10;
constexpr std::size_t kLongestProse = 400;
constexpr std::size_t kMostPolicyBlockBytes = 10'000;
constexpr std::size_t kMostCulpritBytes = 10'000;
constexpr std::size_t kClosingBytes = 500;  // Kept free for the lines that end the summary.
constexpr const char* kMarkdownHeadings =
    "| Verdict | Benchmark | Metric | Old | New | Change | Interval | Limit | Notes |\n"
    "|---|---|---|--:|--:|--:|--:|--:|---|\n";

// elide() limits columns, and combining marks take none, so the bytes are limited too.
std::string shortened(std::string_view text, std::size_t width) {
  return reports::elide(text.substr(0, 4 * width), width);
}

std::string markdown_prose(std::string_view text) {
  return reports::markdown_text(shortened(text, kLongestProse));
}

std::string markdown_code(std::string_view text, bool in_table = true) {
  return reports::markdown_code_span(shortened(text, 200), in_table);
}

// Each line begins with a key, a quote or a bracket, so none can close the fence.
std::string markdown_policy_block(const Rows& rows) {
  std::string lines;
  for (const std::string& line : policy_lines_for(rows)) lines += reports::printable(line) + '\n';
  if (lines.empty()) return "";
  if (lines.size() > kMostPolicyBlockBytes) {
    return "The policy lines that would declare these changes are too many to show here. The "
           "command's own output has them.\n\n";
  }
  return fmt::format("{}\n\n```toml\n{}```\n\n", kPolicyLinesLead, lines);
}

std::string markdown_culprits(const Rows& rows) {
  std::string text;
  for (const Row* row : rows_with_culprits(rows)) {
    std::string list =
        fmt::format("The added time of {} is in:\n\n", markdown_code(row->name, false));
    for (const Culprit& culprit : row->culprits) {
      list += fmt::format(
          "- {:.0f}% {}{}\n", 100 * culprit.share, markdown_code(culprit.function, false),
          culprit.file.empty() ? "" : " at " + markdown_code(place_of(culprit), false));
    }
    if (text.size() + list.size() > kMostCulpritBytes) break;
    text += list + '\n';
  }
  return text;
}

std::string markdown_row(const Row& row) {
  RowPhrases phrases = phrases_of(row);
  phrases.notes.push_back(phrases.forecast);
  const char* stress = row.verdict >= Verdict::kRegression ? "**" : "";
  std::string line = fmt::format("| {0}{1}{0} | {2} | {3} |", stress, phrases.verdict,
                                 markdown_code(phrases.name), markdown_code(phrases.metric));
  for (const std::string& text :
       {phrases.old_value, phrases.new_value, phrases.change, phrases.interval, phrases.limit,
        reports::join_nonempty(phrases.notes, "; ")}) {
    line += fmt::format(" {} |", markdown_prose(text));
  }
  return line + '\n';
}

}  // namespace

std::string gate_markdown(const GateResult& result) {
  constexpr std::array kSigns{"✅", "⚠️", "❌", "❌"};
  const Verdict verdict = worst_of(result.rows);
  std::string text =
      fmt::format("### {} tare {}: {}\n\n{} against {}: {}{}.\n\n",
                  kSigns.at(static_cast<std::size_t>(verdict)), result.command, to_string(verdict),
                  markdown_code(result.new_label, false),
                  result.old_label.empty() ? "its budgets" : markdown_code(result.old_label, false),
                  tally_of(result.rows), longest_process_clause(result));
  for (std::size_t at = 0; at < std::min(result.notices.size(), kMostNotices); ++at) {
    text += markdown_prose(result.notices[at]) + "\n\n";
  }
  using enum RowGroup;
  const std::vector<const Row*> rows = rows_in(
      result.rows,
      {kInvalid, kRegressed, kVanished, kInconclusive, kImproved, kMoved, kNew, kPassed, kShown});
  std::string after_table = markdown_culprits(result.rows) + markdown_policy_block(result.rows);
  std::size_t listed = 0;
  const auto list_until = [&](std::size_t end) {
    text += kMarkdownHeadings;
    for (; listed < end; ++listed) {
      const std::string line = markdown_row(*rows[listed]);
      if (text.size() + line.size() + after_table.size() + kClosingBytes > kMostMarkdownBytes)
        break;
      text += line;
    }
    text += '\n';
  };
  const auto notable = static_cast<std::size_t>(
      std::ranges::count_if(rows, [](const Row* row) { return group_of(*row) < kPassed; }));
  if (notable > 0) list_until(std::min(notable, kMostOpenRows));
  text += std::exchange(after_table, "");
  if (listed < rows.size()) {
    text += fmt::format("<details><summary>{}</summary>\n\n",
                        reports::count_of(rows.size() - listed, listed == 0 ? "row" : "more row"));
    list_until(rows.size());
    if (listed < rows.size()) {
      text += fmt::format("The last {} are only in gate.json.\n\n", rows.size() - listed);
    }
    text += "</details>\n\n";
  }
  return text;
}

}  // namespace tare::gate
