#include "reports/history/descriptions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/formats/text.h"
#include "reports/model/labels/conformance_summary.h"
#include "reports/model/labels/quantity.h"
#include "reports/model/missing.h"
#include "tare/metric_table.h"

namespace tare::history {
namespace {

using reports::count_of;
using reports::format_quantity;

constexpr std::size_t kMostSentences = 8;  // Of one kind.

Strings capped(Strings sentences, std::string_view noun) {
  if (sentences.size() <= kMostSentences + 1) return sentences;
  const std::size_t rest = sentences.size() - kMostSentences;
  sentences.resize(kMostSentences);
  sentences.push_back(fmt::format("And {} more {}.", rest, noun));
  return sentences;
}

// "runs 3 to 7 and 12".
std::string describe_runs(const std::vector<std::size_t>& runs) {
  constexpr std::size_t kMostSpans = 5;
  Strings spans;
  for (std::size_t first = 0, last = 0; first < runs.size(); first = ++last) {
    while (last + 1 < runs.size() && runs[last + 1] == runs[last] + 1) ++last;
    spans.push_back(first == last ? std::to_string(runs[first] + 1)
                                  : fmt::format("{} to {}", runs[first] + 1, runs[last] + 1));
  }
  if (spans.size() > kMostSpans) {
    return fmt::format("{} runs from {} to {}", runs.size(), runs.front() + 1, runs.back() + 1);
  }
  return (runs.size() == 1 ? "run " : "runs ") + reports::join_as_prose(spans);
}

// A failure that comes and goes makes no level, so the search for steps would take it for noise.
Strings describe_occasional_failures(const History& history) {
  Strings sentences;
  for (const TimeSeries& series : history.time_series) {
    if (!metrics::counts_failures(series.column.metric)) continue;
    std::vector<std::size_t> runs;
    double worst = 0;
    for (const Reading& reading : series.readings) {
      if (*reading.metric->value > 0) runs.push_back(reading.run);
      worst = std::max(worst, *reading.metric->value);
    }
    if (runs.empty() || runs.size() == series.readings.size()) continue;
    sentences.push_back(fmt::format(
        "{}: {} reached {} in {}, and was 0 in the others.", history.cells[series.cell].name,
        describe_metric(series), format_quantity(worst, series.column.unit), describe_runs(runs)));
  }
  return capped(sentences, "such counts");
}

RunChanges describe_run_changes(const History& history, std::vector<Change> changes) {
  const auto weight = [](const Change& change) {
    const double size =
        std::abs(change.to - change.from) / std::max(std::abs(change.to), std::abs(change.from));
    return std::tuple(change.verdict() == "worse", change.verdict() == "better", size,
                      ~change.series);
  };
  std::sort(changes.begin(), changes.end(),
            [&](auto& a, auto& b) { return weight(a) > weight(b); });
  const std::size_t run = changes.front().after.run;
  const Strings& setup = history.runs[run].setup_changes;
  RunChanges at_run{fmt::format(
      "At {}{}", describe_run(history, run),
      setup.empty() ? "" : ", where the setup changed too (" + join(setup, "; ") + ")")};
  at_run.sentences.reserve(changes.size());
  for (const Change& change : changes) at_run.sentences.push_back(describe_change(history, change));
  at_run.sentences = capped(at_run.sentences, "changes");
  return at_run;
}

}  // namespace

std::string describe_run(const History& history, std::size_t run) {
  return fmt::format("run {} ({})", run + 1, history.runs[run].name);
}

std::string describe_size(const Change& change) {
  if (change.from == 0) return "";
  const double share = (change.to - change.from) / std::abs(change.from);
  if (share >= 1 && change.from > 0) return format_quantity(share + 1, "times");
  return (share > 0 ? "+" : "") + format_quantity(share, "share");
}

std::string describe_metric(const TimeSeries& series) {
  const OpenEnum<Source>& source = series.readings.front().metric->source;
  return reports::title_of(series.column) +
         (is_second_hand(source) ? " (" + source.text() + ")" : "");
}

std::string describe_cell(const History& history, const Change& change) {
  std::string name = history.cells[history.time_series[change.series].cell].name;
  const bool is_marked = name.find(reports::kNonConforming) != std::string::npos;
  return name.append(
      is_marked || change.after.cell->nonconforming.empty() ? "" : reports::kNonConforming);
}

std::string describe_change(const History& history, const Change& change) {
  const TimeSeries& series = history.time_series[change.series];
  const std::string size = describe_size(change);
  const bool adjacent = change.before.run + 1 == change.after.run;
  return fmt::format(
      "{}: {} {} from {} to {}{}{}{}.", describe_cell(history, change), describe_metric(series),
      change.to > change.from ? "rose" : "fell", format_quantity(change.from, series.column.unit),
      format_quantity(change.to, series.column.unit), size.empty() ? "" : " (" + size + ")",
      adjacent ? "" : " since " + describe_run(history, change.before.run),
      change.verdict() == "changed" ? "" : ", which is " + change.verdict());
}

Strings describe_totals(const History& history) {
  const std::size_t tested = history.tested_series();
  const auto count = [&](std::string_view verdict) {
    return std::count_if(history.changes.begin(), history.changes.end(),
                         [&](const Change& change) { return change.verdict() == verdict; });
  };
  Strings sentences;
  if (!history.changes.empty()) {
    sentences.push_back(
        fmt::format("Among {}, there {} {} of level: {} for the worse and {} for the better.",
                    count_of(tested, "figure"), history.changes.size() == 1 ? "is" : "are",
                    count_of(history.changes.size(), "change"), count("worse"), count("better")));
  } else if (tested > 0) {
    sentences.push_back(
        fmt::format("Among {}, no change of level stands out from the noise between runs.",
                    count_of(tested, "figure")));
  }
  if (tested < history.time_series.size()) {
    sentences.push_back(
        fmt::format("{} could not be tested, which takes {} runs on one kind of machine. For two "
                    "runs, use tare compare.",
                    count_of(history.time_series.size() - tested, "figure"), 2 * kShortestLevel));
  }
  if (history.time_series.empty()) sentences.emplace_back("These results hold no figures.");
  return sentences;
}

Strings describe_events(const History& history) {
  Strings sentences;
  std::map<std::string, std::vector<std::size_t>> breaches;
  std::vector<std::size_t> incomplete;
  for (std::size_t i = 0; i < history.runs.size(); ++i) {
    const Run& run = history.runs[i];
    if (!results::missing_from(run.results).empty()) incomplete.push_back(i);
    if (i > 0 && run.machine != history.runs[i - 1].machine) {
      sentences.push_back(fmt::format("The machine changed at {}: {}.", describe_run(history, i),
                                      join(run.machine_changes, "; ")));
    }
    for (const reports::ConformanceSummary& conformance :
         reports::conformance_summaries(run.results)) {
      if (!conformance.broken.empty()) breaches[conformance.title()].push_back(i);
    }
  }
  sentences = capped(sentences, "changes of machine");
  if (!sentences.empty()) {
    sentences.emplace_back(
        "Only runs on the same kind of machine are compared, so a change that came with a new one "
        "is not found.");
  }
  for (const auto& [title, runs] : breaches) {
    sentences.push_back(
        fmt::format("{} did not conform in {}.", reports::capitalised(title), describe_runs(runs)));
  }
  if (!incomplete.empty()) {
    sentences.push_back(
        fmt::format("The results of {} are incomplete.", describe_runs(incomplete)));
  }
  for (const std::string& failure : describe_occasional_failures(history)) {
    sentences.push_back(failure);
  }
  return sentences;
}

Strings describe_absent_cells(const History& history) {
  Strings sentences;
  for (const CellHistory& cell : history.cells) {
    if (!cell.unfinished_runs.empty()) {
      sentences.push_back(
          fmt::format("{} did not succeed in {}.", cell.name, describe_runs(cell.unfinished_runs)));
    }
  }
  for (const CellHistory& cell : history.cells) {
    if (cell.runs.empty() || cell.runs.size() + cell.unfinished_runs.size() == history.runs.size())
      continue;
    sentences.push_back(
        fmt::format("{} was measured only in {}.", cell.name, describe_runs(cell.runs)));
  }
  return sentences;
}

std::vector<RunChanges> describe_changes_by_run(const History& history) {
  std::map<std::size_t, std::vector<Change>> by_run;
  for (const Change& change : history.changes) by_run[change.after.run].push_back(change);
  std::vector<RunChanges> changes_by_run;
  changes_by_run.reserve(by_run.size());
  for (const auto& [run, changes] : by_run)
    changes_by_run.push_back(describe_run_changes(history, changes));
  return changes_by_run;
}

std::string terminal_text(const History& history) {
  const auto paragraphs = [](std::string_view indent, const Strings& sentences) {
    std::string text;
    for (const std::string& sentence : sentences)
      text += reports::paragraph(std::string(indent), sentence);
    return text;
  };
  Strings parts{paragraphs("", {fmt::format("History from {} to {}.", describe_run(history, 0),
                                            describe_run(history, history.runs.size() - 1))}) +
                paragraphs("", describe_totals(history))};
  for (const RunChanges& at_run : describe_changes_by_run(history)) {
    parts.push_back(paragraphs("", {at_run.heading + ":"}) + paragraphs("  - ", at_run.sentences));
  }
  parts.push_back(paragraphs("", describe_events(history)));
  parts.push_back(paragraphs("", capped(describe_absent_cells(history), "such cells")));
  return reports::join_nonempty(parts, "\n");
}

}  // namespace tare::history
