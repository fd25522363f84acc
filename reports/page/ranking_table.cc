#include <fmt/core.h>

#include "reports/formats/text.h"
#include "reports/model/answers/phrases.h"
#include "reports/model/labels/quantity.h"
#include "reports/page/answers.h"
#include "reports/page/conformance.h"
#include "reports/page/html.h"
#include "reports/page/marks.h"
#include "reports/plots/palette.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

TableCell score_cell(const std::optional<Metric>& score, const Criterion& criterion) {
  if (!score) return {.html = "–", .css_class = "unknown"};
  const double value = score->value.value_or(0);
  return value_cell(value, format_quantity(value, criterion.column.unit),
                    join_nonempty({format_interval(*score, criterion.column.unit),
                                   is_second_hand(score->source) ? score->source.text() : ""},
                                  ", "));
}

TableCell worst_case_cell(const Ranking& ranking, const RankedPlugin& plugin) {
  if (!plugin.worst) return {.html = "–", .css_class = "unknown"};
  const double value = ranking.result(plugin, *plugin.worst)->value.value_or(0);
  return value_cell(value, format_quantity(value, ranking.criteria.front().column.unit),
                    ranking.comparisons[*plugin.worst].heading);
}

TableCell loss_cell(const RankedPlugin& plugin) {
  if (with_metric(plugin.cells, metrics::kEventsLost).empty())
    return {.html = "–", .css_class = "unknown"};
  if (!plugin.lost) return {.html = "none", .key = 0};
  return {"up to " + format_quantity(*plugin.lost, "share"), plugin.lost, "bad"};
}

TableCell name_cell(const RankedPlugin& plugin, const std::string& kind, const Palette& palette) {
  const Style style =
      palette.style(*plugin.cells.front(), {kind}, kind == "collector" ? kind : "tracer");
  const std::size_t unfinished = filter(plugin.cells, [](const Cell& cell) {
                                   return cell.status != results::Status::kOk;
                                 }).size();
  TableCell box{.html = swatch_html(Mark::kRow, style) + escape(plugin.name)};
  if (unfinished > 0)
    box.html += element("small", count_of(unfinished, "cell") + " did not succeed");
  return box;
}

std::string basis_html(const Ranking& ranking) {
  Strings bases;
  std::vector<Strings> headings;
  for (const Criterion& criterion : ranking.criteria) {
    Strings basis;
    for (const std::size_t at : criterion.basis) basis.push_back(ranking.comparisons[at].heading);
    const bool is_greatest = &criterion != &ranking.criteria.front() && basis.size() > 1 &&
                             metrics::has(criterion.metric, &MetricInfo::is_maximum);
    const std::size_t index =
        add_once(bases, is_greatest ? "the greatest in any setting" : join(basis, "; "));
    headings.resize(bases.size());
    headings[index].push_back(criterion.column.heading);
  }
  std::string html;
  for (std::size_t i = 0; i < bases.size(); ++i) {
    html += note_html(fmt::format("For {}: {}.", join_as_prose(headings[i]), bases[i]));
  }
  return html;
}

std::string ranking_html(const Ranking& ranking, const results::Results& results,
                         const Palette& palette) {
  const std::string& kind = ranking.question->kind;
  const bool of_plugins = !is_command(*ranking.plugins.front().cells.front());
  const bool can_lose = of_plugins && kind != "collector";
  const bool has_cases = ranking.comparisons.size() > 1;
  // The answer, its worst case, loss and conformance come first, where a phone shows them.
  HtmlTable html_table{.headings_html = {"#", kind == "probes" ? "probe sink" : kind,
                                         escape(ranking.criteria.front().column.heading)},
                       .labels = 2};
  if (has_cases) html_table.headings_html.emplace_back("worst case");
  if (can_lose) html_table.headings_html.emplace_back("events lost");
  if (of_plugins) html_table.headings_html.emplace_back("conformance");
  for (std::size_t i = 1; i < ranking.criteria.size(); ++i) {
    html_table.headings_html.push_back(escape(ranking.criteria[i].column.heading));
  }
  for (const RankedPlugin& plugin : ranking.plugins) {
    std::vector<TableCell>& cells = html_table.rows.emplace_back().cells;
    cells = {label_cell(plugin.rank ? std::to_string(*plugin.rank) : "–"),
             name_cell(plugin, kind, palette),
             score_cell(plugin.scores.front(), ranking.criteria.front())};
    if (has_cases) cells.push_back(worst_case_cell(ranking, plugin));
    if (can_lose) cells.push_back(loss_cell(plugin));
    if (of_plugins) {
      cells.push_back(
          conformance_cell(conformance_of(results, kind, setting(*plugin.cells.front(), kind))));
    }
    for (std::size_t i = 1; i < ranking.criteria.size(); ++i) {
      cells.push_back(score_cell(plugin.scores[i], ranking.criteria[i]));
    }
  }
  return element("h3", ranking.question->text) + table_html(html_table) +
         note_html(describe_reversals(ranking)) + basis_html(ranking);
}

}  // namespace

std::string rankings_html(const std::vector<Ranking>& rankings, const results::Results& results) {
  if (rankings.empty()) return "";
  const Palette palette(all_cells(results));
  std::string html = note_html(
      "A figure is the geometric mean over the settings named, in which every workload weighs the "
      "same. Under it are the same means of the intervals' ends. Plug-ins that the run can't tell "
      "apart share a rank. One that doesn't conform, or lost over 1% of its events, gets none.");
  for (const Ranking& ranking : rankings) html += ranking_html(ranking, results, palette);
  return html;
}

}  // namespace tare::reports
