#include "reports/page/answers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "reports/formats/text.h"
#include "reports/model/answers/phrases.h"
#include "reports/model/labels/quantity.h"
#include "reports/page/html.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostPluginsNamed = 5;

// Those with an answer. Of many, only the first few and the last.
std::vector<const RankedPlugin*> plugins_to_name(const Ranking& ranking) {
  std::vector<const RankedPlugin*> named;
  for (const RankedPlugin& plugin : ranking.plugins) {
    if (!plugin.scores.front()) continue;
    if (named.size() == kMostPluginsNamed) named.pop_back();
    named.push_back(&plugin);
  }
  return named;
}

std::string describe_scores(const Ranking& ranking) {
  const Criterion& answer = ranking.criteria.front();
  Strings parts;
  Strings level;
  for (const RankedPlugin* plugin : plugins_to_name(ranking)) {
    parts.push_back(fmt::format(
        "{} with {}{}", describe_answer(plugin->scores.front().value_or(Metric{}), answer.column),
        plugin->name,
        plugin->lost ? fmt::format(" (which lost up to {} of its events)",
                                   format_quantity(*plugin->lost, "share"))
                     : ""));
    if (plugin->rank == 1U) level.push_back(plugin->name);
  }
  return fmt::format(
      "{}, {} is {}.{}", capitalised(describe_scope(ranking, answer)), ranking.words,
      join_as_prose(parts),
      level.size() > 1 ? fmt::format(" This run can't tell {} apart.", join_as_prose(level)) : "");
}

std::string describe_worst_cases(const Ranking& ranking) {
  if (ranking.comparisons.size() == 1) return "";
  Strings parts;
  for (const RankedPlugin* plugin : plugins_to_name(ranking)) {
    parts.push_back(fmt::format("for {}, {}", plugin->name, describe_worst_case(ranking, *plugin)));
  }
  return fmt::format("At worst it is: {}.", join(parts, "; "));
}

// The figures beside the answer in which another plug-in is clearly ahead of the best.
std::string describe_given_up(const Ranking& ranking) {
  constexpr double kNotable = 1.1;
  const RankedPlugin& best = ranking.plugins.front();
  Strings parts;
  for (std::size_t at = 1; at < ranking.criteria.size() && best.rank; ++at) {
    const Criterion& criterion = ranking.criteria[at];
    const auto cost_of = [&](const RankedPlugin& plugin) {
      return plugin.scores[at].value_or(Metric{}).value.value_or(HUGE_VAL);
    };
    const RankedPlugin& leader = *std::ranges::min_element(ranking.plugins, {}, cost_of);
    if (criterion.metric.better != Better::kLower || !best.scores[at] ||
        cost_of(best) <= kNotable * cost_of(leader)) {
      continue;
    }
    const auto figure = [&](const RankedPlugin& plugin) {
      const bool is_simulated = plugin.scores[at].value_or(Metric{}).source == Source::kSimulated;
      return format_quantity(cost_of(plugin), criterion.column.unit) +
             (is_simulated ? " (simulated)" : "");
    };
    parts.push_back(fmt::format("its {} is {}, against {} with {}", title_of(criterion.column),
                                figure(best), figure(leader), leader.name));
  }
  return parts.empty() ? "" : fmt::format("What {} gives up: {}.", best.name, join(parts, "; "));
}

// Explains each name once in a page. `explained` holds those that have been.
std::string names_html(const Ranking& ranking, const results::Results& results,
                       Strings& explained) {
  std::string html;
  for (const std::string& kind : {ranking.question->kind, std::string("workload")}) {
    for (const Comparison& comparison : ranking.comparisons) {
      for (const Cell* cell : comparison.cells) {
        const auto* summary = results::find(results.summaries, kind + " " + setting(*cell, kind));
        if (summary == nullptr || contains(explained, summary->name)) continue;
        explained.push_back(summary->name);
        html += element("dt", summary->name) + element("dd", summary->value) + "\n";
      }
    }
  }
  return html.empty() ? "" : "<dl class=\"names\">\n" + html + "</dl>\n";
}

}  // namespace

std::string answers_html(const std::vector<Ranking>& rankings, const results::Results& results) {
  std::string html;
  Strings explained;
  const ReportQuestion* last = nullptr;
  for (const Ranking& ranking : rankings) {
    if (std::exchange(last, ranking.question) != ranking.question) {
      html += element("h3", ranking.question->text) + note_html(ranking.question->explanation);
    }
    Strings sentences{describe_scores(ranking), describe_worst_cases(ranking),
                      describe_reversals(ranking), describe_given_up(ranking)};
    std::erase(sentences, "");
    html += fmt::format("<div class=\"answer\">{}{}</div>\n", list_html(sentences),
                        names_html(ranking, results, explained));
  }
  return html;
}

}  // namespace tare::reports
