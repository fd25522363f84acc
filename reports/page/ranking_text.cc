#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/page/conformance.h"
#include "reports/page/marks.h"
#include "reports/page/markup.h"
#include "reports/page/ranking.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

std::string describe_criterion(const Ranking& ranking, std::size_t index) {
  const Criterion& criterion = ranking.criteria[index];
  std::vector<const Entrant*> field;
  for (const Entrant& entrant : ranking.entrants) {
    if (entrant.scores[index]) field.push_back(&entrant);
  }
  const auto score_of = [&](const Entrant* entrant) { return *entrant->scores[index]; };
  const double sign = criterion.more_is_better() ? -1 : 1;
  std::sort(field.begin(), field.end(), [&](const Entrant* a, const Entrant* b) {
    return std::pair(sign * score_of(a).value(), a) < std::pair(sign * score_of(b).value(), b);
  });
  const auto figure = [&](const Entrant* entrant) {
    const std::string doubt = join_nonempty(
        {score_of(entrant).mean.source == Source::kReported ? "by its own word" : "",
         entrant->lost ? "losing up to " + format_quantity(*entrant->lost, "share") + " of events"
                       : ""},
        ", ");
    return fmt::format("{} with {}{}", format_quantity(score_of(entrant).value(), criterion.unit()),
                       entrant->name, doubt.empty() ? "" : " (" + doubt + ")");
  };
  if (field.size() == 1) return fmt::format("{} is {}.", criterion.subject, figure(field.front()));

  std::vector<std::string> level;
  for (const Entrant* other : field) {
    if (other != field.front() && score_of(other).overlaps(score_of(field.front()))) {
      level.push_back(other->name);
    }
  }
  const std::string range =
      fmt::format(fmt::runtime(field.size() == 2 ? "{0} is {1} and {2}"
                                                 : "{0} ranges from {1} to {2}, of {3} compared"),
                  criterion.subject, figure(field.front()), figure(field.back()), field.size());
  if (level.empty()) return range + ".";
  if (level.size() + 1 == field.size()) return range + ", a difference within the noise.";
  return fmt::format("{}; {} {} within the noise of the best.", range, join_as_prose(level),
                     level.size() == 1 ? "is" : "are");
}

std::string describe_scope(const Criterion& criterion) {
  if (criterion.basis.size() == 1) return "On " + criterion.basis.front();
  const bool one_each = criterion.basis.size() == criterion.workloads.size();
  return fmt::format("Averaged over {}{}",
                     one_each ? "" : count_of(criterion.basis.size(), "setting") + " of ",
                     join_as_prose(criterion.workloads));
}

Box score_box(const std::optional<Score>& score, const Criterion& criterion) {
  if (!score) return {.html = "–", .css_class = "unknown"};
  return figure_box(
      score->value(), format_quantity(score->value(), criterion.unit()),
      join_nonempty({format_interval(score->mean, criterion.unit()), score->mean.source.text()},
                    ", "));
}

Box loss_box(const Entrant& entrant) {
  if (with_metric(entrant.cells, metrics::kEventsLost).empty())
    return {.html = "–", .css_class = "unknown"};
  if (!entrant.lost) return {.html = "none", .key = 0};
  return {"up to " + format_quantity(*entrant.lost, "share"), entrant.lost, "bad"};
}

Box name_box(const Entrant& entrant, const std::string& kind, const Palette& palette) {
  const Style style =
      palette.style(*entrant.cells.front(), {kind}, kind == "collector" ? kind : "tracer");
  const std::size_t unfinished = filter(entrant.cells, [](const Cell& cell) {
                                   return cell.status != results::Status::kOk;
                                 }).size();
  Box box{.html = swatch_html(Mark::kRow, style) + escape(entrant.name)};
  if (unfinished > 0)
    box.html += element("small", count_of(unfinished, "cell") + " did not succeed");
  return box;
}

std::string describe_basis(const Ranking& ranking) {
  std::vector<std::string> bases;
  std::vector<std::vector<std::string>> headings;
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

std::vector<std::string> ranking_findings(const Ranking& ranking) {
  std::vector<std::string> findings;
  const std::vector<std::string>* basis = nullptr;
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
  Grid grid{.headings_html = {"#", noun, escape(main.metric.column.title)}, .labels = 2};
  if (can_lose) grid.headings_html.emplace_back("events lost");
  grid.headings_html.emplace_back("conformance");
  for (const std::size_t i : others)
    grid.headings_html.push_back(escape(ranking.criteria[i].metric.column.title));
  for (const Entrant& entrant : ranking.entrants) {
    std::vector<Box>& boxes = grid.rows.emplace_back().boxes;
    boxes = {label_box(entrant.rank ? std::to_string(*entrant.rank) : "–"),
             name_box(entrant, ranking.kind, palette),
             score_box(entrant.scores[ranking.ranked_by], main)};
    if (can_lose) boxes.push_back(loss_box(entrant));
    boxes.push_back(standing_box(
        conformance_of(results, ranking.kind, setting(*entrant.cells.front(), ranking.kind))));
    for (const std::size_t i : others)
      boxes.push_back(score_box(entrant.scores[i], ranking.criteria[i]));
  }
  return fmt::format("<h3>{}s {}</h3>\n{}{}", capitalised(noun),
                     element("small", fmt::format("ranked by “{}”", main.metric.column.title)),
                     grid_html(grid), describe_basis(ranking));
}

}  // namespace tare::reports
