#include "reports/model/answers/phrases.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/stats/median.h"

namespace tare::reports {
namespace {

using results::OpenQuestion;

// Rounded up, since it is a forecast.
std::string rough_time(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 7200) return fmt::format("{:.0f} min", std::ceil(seconds / 60));
  return fmt::format("{:.0f} h", std::ceil(seconds / 3600));
}

std::string describe_open(const OpenQuestion& question) {
  const MetricInfo* row = metrics::find(question.metric);
  if (question.kind == OpenQuestion::Kind::kTail && row != nullptr) {
    return fmt::format("{} of {}", row->column.title, question.cell);
  }
  if (question.kind == OpenQuestion::Kind::kOrder) {
    const Strings shared = split(question.cell, '/');
    Strings own = split(question.other, '/');
    std::erase_if(own, [&](const std::string& part) { return contains(shared, part); });
    return fmt::format("{} against {}", question.cell,
                       own.empty() ? question.other : join(own, "/"));
  }
  return question.cell;
}

// It names the question that is nearest to being settled.
std::string describe_kind(std::vector<OpenQuestion> open, OpenQuestion::Kind kind,
                          const std::string& heading) {
  std::erase_if(open, [&](const OpenQuestion& question) { return question.kind != kind; });
  if (open.empty()) return "";
  const OpenQuestion nearest = std::ranges::min(
      open, {}, [](const OpenQuestion& one) { return one.seconds_needed.value_or(HUGE_VAL); });
  std::string text = fmt::format("{}: {}", heading, describe_open(nearest));
  if (nearest.seconds_needed)
    text += fmt::format(" (about {} more)", rough_time(*nearest.seconds_needed));
  if (open.size() == 1) return text + ".";
  // A cell's rounds serve all of its questions.
  std::map<std::string, double> by_cell;
  for (const OpenQuestion& one : open) {
    by_cell[one.cell] = std::max(by_cell[one.cell], one.seconds_needed.value_or(0));
  }
  double seconds = 0;
  for (const auto& [cell, own] : by_cell) seconds += own;
  return fmt::format("{}, and {} ({} for all).", text, count_of(open.size() - 1, "other"),
                     rough_time(seconds));
}

}  // namespace

std::string describe_answer(const Metric& metric, const Column& column) {
  const std::string interval = format_interval(metric, column.unit);
  const bool is_weak =
      !interval.empty() && metric.confidence > 0 && metric.confidence < stats::kConfidence;
  const std::string details = join_nonempty(
      {interval, is_weak ? fmt::format("{:.0f}% sure", std::floor(100 * metric.confidence)) : "",
       is_second_hand(metric.source) ? metric.source.text() : ""},
      ", ");
  return format_quantity(metric.value.value_or(0), column.unit) +
         (details.empty() ? "" : " (" + details + ")");
}

std::string describe_scope(const Ranking& ranking, const Criterion& criterion) {
  const std::vector<std::size_t>& basis = criterion.basis;
  if (basis.size() == 1) return "on " + ranking.comparisons[basis.front()].heading;
  if (ranking.question->kind == "command")
    return "averaged over " + count_of(basis.size(), "setting");
  Strings workloads;
  for (const std::size_t at : basis) {
    add_once(workloads, ranking.comparisons[at].cells.front()->workload);
  }
  const bool one_each = basis.size() == workloads.size();
  return fmt::format("averaged over {}{}",
                     one_each ? "" : count_of(basis.size(), "setting") + " of ",
                     join_as_prose(workloads));
}

std::string describe_worst_case(const Ranking& ranking, const RankedPlugin& plugin) {
  if (!plugin.worst || ranking.comparisons.size() == 1) return "";
  return fmt::format("{} on {}",
                     format_quantity(ranking.result(plugin, *plugin.worst)->value.value_or(0),
                                     ranking.criteria.front().column.unit),
                     ranking.comparisons[*plugin.worst].heading);
}

std::string describe_reversals(const Ranking& ranking) {
  Strings parts;
  for (const Reversal& reversal : ranking.reversals) {
    parts.push_back(fmt::format("{} beats {} on {}", reversal.winner, reversal.loser,
                                join_as_prose(reversal.headings)));
  }
  return parts.empty() ? "" : "The order reverses: " + join(parts, "; ") + ".";
}

Strings describe_open_questions(const results::Results& results) {
  if (!results.stopping) return {};
  const auto& [precision, seconds, open] = *results.stopping;
  Strings sentences{describe_kind(open, OpenQuestion::Kind::kPrecision,
                                  fmt::format("Not yet known to {:g}%", 100 * precision)),
                    describe_kind(open, OpenQuestion::Kind::kOrder, "Order not settled"),
                    describe_kind(open, OpenQuestion::Kind::kTail, "Too few observations")};
  std::erase(sentences, "");
  return sentences;
}

}  // namespace tare::reports
