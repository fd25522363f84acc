#include "reports/terminal/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "reports/formats/text.h"
#include "reports/model/answers/advice.h"
#include "reports/model/answers/phrases.h"
#include "reports/model/labels/conformance_summary.h"
#include "reports/model/labels/display.h"
#include "reports/model/labels/quantity.h"
#include "reports/model/labels/table.h"
#include "reports/model/missing.h"
#include "reports/terminal/text_columns.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostNameWidth = 34;
constexpr std::size_t kMostWorstCaseWidth = 46;

// The columns that have something to say, for as long as they fit.
Strings lines_of(const std::vector<TextColumn>& offered) {
  std::vector<TextColumn> columns;
  for (const TextColumn& column : offered) {
    if (std::all_of(column.begin() + 1, column.end(), std::mem_fn(&std::string::empty))) continue;
    columns.push_back(padded(column, Align::kLeft));
    if (columns.size() > 3 && width_of(columns) > kLineWidth) columns.pop_back();
  }
  Strings lines;
  for (std::size_t line = 0; line < offered.front().size(); ++line) {
    std::string& text = lines.emplace_back(line_of(columns, line));
    text.erase(text.find_last_not_of(' ') + 1);
  }
  return lines;
}

// What was given up has no interval here, which leaves room for more of it.
std::string figure_text(const Metric* metric, const Criterion& criterion, bool is_answer) {
  if (metric == nullptr) return "–";
  if (is_answer) return printable(describe_answer(*metric, criterion.column));
  return printable(format_quantity(metric->value.value_or(0), criterion.column.unit)) +
         (metric->source == Source::kSimulated ? " (simulated)" : "");
}

std::vector<TextColumn> criterion_columns(const Ranking& ranking) {
  std::vector<TextColumn> columns;
  columns.reserve(ranking.criteria.size());
  for (const Criterion& criterion : ranking.criteria) {
    columns.push_back({elide(criterion.column.heading, kMostNameWidth)});
  }
  return columns;
}

std::string loss_text(std::optional<double> share) {
  return share ? format_quantity(*share, "share") : "";
}

// A row for each plug-in.
Strings ranking_lines(const Ranking& ranking) {
  TextColumn ranks{"#"};
  TextColumn names{ranking.question->kind};
  TextColumn losses{"events lost"};
  TextColumn worst_cases{"worst case"};
  std::vector<TextColumn> columns = criterion_columns(ranking);
  for (const RankedPlugin& plugin : ranking.plugins) {
    ranks.push_back(plugin.rank ? std::to_string(*plugin.rank) : "–");
    names.push_back(elide_label(plugin.name, kMostNameWidth));
    losses.push_back(loss_text(plugin.lost));
    worst_cases.push_back(elide(describe_worst_case(ranking, plugin), kMostWorstCaseWidth));
    for (std::size_t at = 0; at < columns.size(); ++at) {
      const std::optional<Metric>& score = plugin.scores[at];
      columns[at].push_back(figure_text(score ? &*score : nullptr, ranking.criteria[at], at == 0));
    }
  }
  columns.insert(columns.begin() + 1, {losses, worst_cases});
  columns.insert(columns.begin(), {ranks, names});
  return lines_of(columns);
}

// A row for each plug-in in each comparison.
Strings detail_lines(const Ranking& ranking) {
  TextColumn headings{"work"};
  TextColumn names{ranking.question->kind};
  TextColumn losses{"events lost"};
  std::vector<TextColumn> columns = criterion_columns(ranking);
  for (std::size_t comparison = 0; comparison < ranking.comparisons.size(); ++comparison) {
    std::string heading = elide(ranking.comparisons[comparison].heading, kMostWorstCaseWidth);
    for (const RankedPlugin& plugin : ranking.plugins) {
      const Cells& cells = ranking.comparisons[comparison].cells;
      const auto cell = std::ranges::find_first_of(cells, plugin.cells);
      if (cell == cells.end()) continue;
      headings.push_back(std::exchange(heading, ""));
      names.push_back(elide_label(plugin.name, kMostNameWidth));
      losses.push_back(loss_text(lost_share(**cell)));
      for (std::size_t at = 0; at < columns.size(); ++at) {
        columns[at].push_back(
            figure_text(ranking.result(plugin, comparison, at), ranking.criteria[at], at == 0));
      }
    }
  }
  columns.insert(columns.begin() + 1, losses);
  columns.insert(columns.begin(), {headings, names});
  return lines_of(columns);
}

// The ways to show an answer, the fullest first.
std::vector<Strings> forms_of(const Ranking& ranking) {
  const std::string question(ranking.question->text);
  const std::string scope = capitalised(describe_scope(ranking, ranking.criteria.front()));
  const Strings heading =
      wrap(elide(fmt::format("{} {}:", question, scope), 3 * kLineWidth / 2), kLineWidth);
  Strings ranked = heading;
  append_all(ranked, ranking_lines(ranking));
  if (const std::string reversals = describe_reversals(ranking); !reversals.empty()) {
    ranked.push_back("  " + elide(reversals, kLineWidth - 2));
  }
  std::vector<Strings> forms;
  if (ranking.comparisons.size() > 1) {
    // A mean over the settings says nothing new about a plug-in that ran alone.
    Strings& full = forms.emplace_back(ranking.plugins.size() > 1 ? ranked : Strings{question});
    append_all(full, detail_lines(ranking));
  }
  forms.push_back(ranked);
  if (ranking.plugins.size() == 1) return forms;
  // Only the best and the worst.
  const auto brief = [&](const RankedPlugin& plugin) {
    const std::optional<Metric>& score = plugin.scores.front();
    return fmt::format("{} {}", elide_label(plugin.name, kMostNameWidth),
                       figure_text(score ? &*score : nullptr, ranking.criteria.front(), true));
  };
  const std::string range =
      fmt::format("{}: from {} to {}", ranking.criteria.front().column.heading,
                  brief(ranking.plugins.front()), brief(ranking.plugins.back()));
  forms.emplace_back(heading).push_back("  " + elide(range, kLineWidth - 2));
  return forms;
}

// Shortens answers until all fit, the later questions first. Blank lines part them if there is
// room.
Strings answer_lines(const std::vector<Ranking>& ranked, std::size_t most_lines) {
  std::vector<std::vector<Strings>> answers;
  answers.reserve(ranked.size());
  for (const Ranking& ranking : ranked) answers.push_back(forms_of(ranking));
  const auto length = [&] {
    std::size_t lines = 0;
    for (const std::vector<Strings>& forms : answers) lines += forms.front().size();
    return lines;
  };
  // Details go to make room for blank lines, but rankings don't.
  const auto has_details = [](const std::vector<Strings>& forms) { return forms.size() > 2; };
  while (length() + (std::ranges::any_of(answers, has_details) ? answers.size() : 0) > most_lines) {
    const auto fullest =
        std::ranges::max_element(answers.rbegin(), answers.rend(), {}, std::ranges::size);
    if (fullest->size() == 1) break;
    fullest->erase(fullest->begin());
  }
  const bool is_spaced = length() + answers.size() <= most_lines;
  Strings lines;
  for (const std::vector<Strings>& forms : answers) {
    append_all(lines, forms.front());
    if (is_spaced) lines.emplace_back();
  }
  return lines;
}

void cut_to(Strings& lines, std::size_t most_lines) {
  if (lines.size() <= most_lines) return;
  const std::size_t left_out = lines.size() - most_lines + 1;
  lines.resize(most_lines - 1);
  lines.push_back(fmt::format("... and {}.", count_of(left_out, "more line")));
}

// What is wrong comes first, so that it is the last to be cut.
Strings remark_lines(const results::Results& results, const Cells& cells) {
  Strings sentences{results::describe_missing(results)};
  for (const results::Status status :
       {results::Status::kFailed, results::Status::kOutOfMemory, results::Status::kSkipped}) {
    constexpr std::size_t kMostNamed = 2;
    const Cells alike = filter(cells, [&](const Cell& cell) { return cell.status == status; });
    for (const Cell* cell : alike | std::views::take(kMostNamed)) {
      sentences.push_back(
          fmt::format("{}: {}: {}", to_string(status), describe_cell(*cell, cells), cell->reason));
    }
    if (alike.size() > kMostNamed) {
      sentences.back() +=
          fmt::format(" (and {})", count_of(alike.size() - kMostNamed, "more cell"));
    }
  }
  sentences.push_back(join(describe_conformance(results), " "));
  append_all(sentences, describe_open_questions(results));
  const auto has_interval = [](const Cell* cell) {
    return std::ranges::any_of(cell->metrics,
                               [](const Metric& one) { return one.low.has_value(); });
  };
  sentences.push_back(
      std::ranges::any_of(cells, has_interval)
          ? "Averages are geometric means. Ranges are 95% intervals, unless they say otherwise."
          : describe_intervals(cells));
  Strings lines;
  for (const std::string& sentence : sentences) append_all(lines, wrap(sentence, kLineWidth));
  std::erase(lines, "");
  return lines;
}

}  // namespace

Strings advice_lines(const results::Results& results) {
  const results::Results shown = for_display(results);
  Strings lines;
  for (const Advice& advice : advise(shown)) {
    append_all(lines, wrap("Advice: " + advice.conclusion, kLineWidth));
    for (const std::string& sentence : advice.evidence) {
      const char* indent = "  ";
      for (const std::string& line : wrap(sentence, kLineWidth - 4)) {
        lines.push_back(std::exchange(indent, "    ") + line);
      }
    }
  }
  return lines;
}

std::string terminal_summary(const results::Results& results, std::size_t most_lines) {
  const results::Results shown = for_display(results);
  const Cells cells = all_cells(shown);
  const Cells own =
      filter(cells, [](const Cell& cell) { return !is_log(cell) && !is_benchmark(cell); });
  const bool is_open = results.stopping && !results.stopping->open.empty();
  const std::string hint =
      fmt::format("--verbose shows every figure{}{}.",
                  own.size() < cells.size() ? ", the imported ones too" : "",
                  is_open ? "; to measure for longer, add --resume --max-time SECONDS" : "");
  Strings advice = advice_lines(results);
  cut_to(advice, most_lines / 2);
  if (!advice.empty()) advice.insert(advice.begin(), "");
  most_lines -= advice.size();
  Strings remarks = remark_lines(shown, cells);
  const std::size_t room = most_lines - 1 - std::min(remarks.size(), most_lines / 4);
  Strings lines = answer_lines(rankings(own), room);
  cut_to(lines, room);
  cut_to(remarks, most_lines - 1 - lines.size());
  append_all(lines, remarks);
  lines.push_back(hint);
  append_all(lines, advice);
  return join(lines, "\n") + "\n";
}

}  // namespace tare::reports
