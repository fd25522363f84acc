#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/page/conformance.h"
#include "reports/page/html.h"
#include "reports/page/marks.h"
#include "reports/page/ranking.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

std::string describe_criterion(const Ranking& ranking, std::size_t index) {
  const Criterion& criterion = ranking.criteria[index];
  std::vector<const RankedPlugin*> scored;
  for (const RankedPlugin& plugin : ranking.plugins) {
    if (plugin.scores[index]) scored.push_back(&plugin);
  }
  const auto score_of = [&](const RankedPlugin* plugin) { return *plugin->scores[index]; };
  const double sign = criterion.more_is_better() ? -1 : 1;
  std::sort(scored.begin(), scored.end(), [&](const RankedPlugin* a, const RankedPlugin* b) {
    return std::pair(sign * score_of(a).value(), a) < std::pair(sign * score_of(b).value(), b);
  });
  const auto figure = [&](const RankedPlugin* plugin) {
    const std::string caveats = join_nonempty(
        {score_of(plugin).mean.source == Source::kReported ? "by its own word" : "",
         plugin->lost ? "losing up to " + format_quantity(*plugin->lost, "share") + " of events"
                      : ""},
        ", ");
    return fmt::format("{} with {}{}", format_quantity(score_of(plugin).value(), criterion.unit()),
                       plugin->name, caveats.empty() ? "" : " (" + caveats + ")");
  };
  if (scored.size() == 1)
    return fmt::format("{} is {}.", criterion.subject, figure(scored.front()));

  Strings tied;
  for (const RankedPlugin* other : scored) {
    if (other != scored.front() && score_of(other).overlaps(score_of(scored.front()))) {
      tied.push_back(other->name);
    }
  }
  const std::string range =
      fmt::format(fmt::runtime(scored.size() == 2 ? "{0} is {1} and {2}"
                                                  : "{0} ranges from {1} to {2}, of {3} compared"),
                  criterion.subject, figure(scored.front()), figure(scored.back()), scored.size());
  if (tied.empty()) return range + ".";
  if (tied.size() + 1 == scored.size()) return range + ", a difference within the noise.";
  return fmt::format("{}; {} {} within the noise of the best.", range, join_as_prose(tied),
                     tied.size() == 1 ? "is" : "are");
}

std::string describe_scope(const Criterion& criterion) {
  if (criterion.basis.size() == 1) return "On " + criterion.basis.front();
  const bool one_each = criterion.basis.size() == criterion.workloads.size();
  return fmt::format("Averaged over {}{}",
                     one_each ? "" : count_of(criterion.basis.size(), "setting") + " of ",
                     join_as_prose(criterion.workloads));
}

TableCell score_cell(const std::optional<Score>& score, const Criterion& criterion) {
  if (!score) return {.html = "–", .css_class = "unknown"};
  return value_cell(
      score->value(), format_quantity(score->value(), criterion.unit()),
      join_nonempty({format_interval(score->mean, criterion.unit()), score->mean.source.text()},
                    ", "));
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

std::string describe_basis(const Ranking& ranking) {
  Strings bases;
  std::vector<Strings> headings;
  for (const Criterion& criterion : ranking.criteria) {
    const std::size_t index = add_once(bases, join_nonempty(criterion.basis, "; "));
    headings.resize(bases.size());
    headings[index].emplace_back(criterion.metric.column.title);
  }
  std::string html;
  for (std::size_t i = 0; i < bases.size(); ++i) {
    html += note_html(fmt::format("For {}: {}.", join_as_prose(headings[i]), bases[i]));
  }
  return html;
}

}  // namespace

Strings ranking_findings(const Ranking& ranking) {
  Strings findings;
  const Strings* basis = nullptr;
  for (std::size_t i = 0; i < ranking.criteria.size(); ++i) {
    const Criterion& criterion = ranking.criteria[i];
    if (criterion.subject.empty()) continue;
    const bool is_as_before = basis != nullptr && *basis == criterion.basis;
    findings.push_back(fmt::format("{}, {}", is_as_before ? "There" : describe_scope(criterion),
                                   describe_criterion(ranking, i)));
    basis = &criterion.basis;
  }
  return findings;
}

std::string ranking_html(const Ranking& ranking, const results::Results& results,
                         const Palette& palette) {
  const bool can_lose = ranking.kind != "collector";
  const std::string noun = ranking.kind == "probes" ? "probe sink" : ranking.kind;
  // The cost that ranks them, loss and conformance come first, where a phone shows them.
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < ranking.criteria.size(); ++i) {
    if (i != ranking.ranked_by) others.push_back(i);
  }
  const Criterion& main = ranking.criteria[ranking.ranked_by];
  HtmlTable html_table{.headings_html = {"#", noun, escape(main.metric.column.title)}, .labels = 2};
  if (can_lose) html_table.headings_html.emplace_back("events lost");
  html_table.headings_html.emplace_back("conformance");
  for (const std::size_t i : others)
    html_table.headings_html.push_back(escape(ranking.criteria[i].metric.column.title));
  for (const RankedPlugin& plugin : ranking.plugins) {
    std::vector<TableCell>& cells = html_table.rows.emplace_back().cells;
    cells = {label_cell(plugin.rank ? std::to_string(*plugin.rank) : "–"),
             name_cell(plugin, ranking.kind, palette),
             score_cell(plugin.scores[ranking.ranked_by], main)};
    if (can_lose) cells.push_back(loss_cell(plugin));
    cells.push_back(conformance_cell(
        conformance_of(results, ranking.kind, setting(*plugin.cells.front(), ranking.kind))));
    for (const std::size_t i : others)
      cells.push_back(score_cell(plugin.scores[i], ranking.criteria[i]));
  }
  return fmt::format("<h3>{}s {}</h3>\n{}{}", capitalised(noun),
                     element("small", fmt::format("ranked by “{}”", main.metric.column.title)),
                     table_html(html_table), describe_basis(ranking));
}

}  // namespace tare::reports
