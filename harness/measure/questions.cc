#include "harness/measure/questions.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/measure/summary/tails.h"
#include "reports/model/pairing.h"

namespace tare::measure {
namespace {

using QuestionKind = results::OpenQuestion::Kind;

// A cell is ordered against this many of the next best, which keeps a large sweep's questions few.
constexpr std::size_t kNeighbours = 4;

// A cell, with only the metric that it is compared on.
struct Compared {
  std::size_t index = 0;
  double precision = 0;
  results::Cell cell;
  double median = 0;
};

// By metric. A cell that lacks it in some round can't be paired, and is left out.
std::map<std::string, std::vector<Compared>> comparable_cells(
    const Plan& plan, const Block& asking, const std::vector<Measurements>& measured) {
  std::map<std::string, std::vector<Compared>> by_metric;
  for (const std::size_t index : asking) {
    const PlannedCell& planned = plan.cells[index];
    const std::vector<launch::Repetition>& rounds = measured[index].rounds;
    Metric metric{.name = std::string(results::compared_metric(rounds.front()))};
    for (const launch::Repetition& round : rounds) {
      const Metric* figure = results::find(round.metrics, metric.name);
      if (figure != nullptr && figure->value > 0.0) metric.samples.push_back(*figure->value);
    }
    const bool does_nothing = planned.is_baseline() && planned.cell.has(Trait::kEmptyBaseline);
    if (metric.samples.size() < rounds.size() || does_nothing) continue;
    by_metric[metric.name].push_back(
        {index,
         planned.precision.value_or(0),
         {.metrics = {metric}, .rounds = measured[index].round_numbers(), .is_sequential = true},
         stats::median(metric.samples)});
  }
  return by_metric;
}

// A positive figure's interval, in logarithms.
struct LogInterval {
  double value = 0;
  double low = 0;
  double high = 0;

  double reach() const { return std::max(high - value, value - low); }
};

// The rounds still needed for an interval's reach to shrink to `wanted`. It shrinks as the square
// root of their number.
double rounds_to_reach(const LogInterval& interval, double wanted, std::size_t rounds) {
  const auto had = static_cast<double>(rounds);
  return std::max(had * std::pow(interval.reach() / wanted, 2) - had, 1.0);
}

void ask(QuestionKind kind, const Compared& one, const Compared* other,
         std::vector<Question>& open) {
  const Metric& metric = one.cell.metrics.front();
  const std::vector<double> samples =
      other != nullptr ? results::round_by_round(one.cell, other->cell, metric.name)
                       : metric.samples;
  Question question{kind, {one.index}, metric.name, samples.size()};
  if (other != nullptr) question.cells.push_back(other->index);
  if (samples.size() < stats::kLeastSequentialSamples) {
    question.rounds_needed = static_cast<double>(stats::kLeastSequentialSamples - samples.size());
  }
  if (samples.size() > 1) {
    const stats::Estimate estimate = estimate_median(samples, stats::Sampling::kSequential);
    const LogInterval interval{std::log(estimate.value), std::log(estimate.low.value_or(0)),
                               std::log(estimate.high.value_or(0))};
    const double precision = std::log1p(one.precision);
    double wanted = precision;
    bool is_settled = interval.reach() <= precision;
    if (kind == QuestionKind::kOrder) {
      wanted = std::max(std::abs(interval.value), precision - std::abs(interval.value));
      is_settled = interval.low > 0 || interval.high < 0 ||
                   std::max(interval.high, -interval.low) <= precision;
    }
    if (!is_settled) {
      question.rounds_needed =
          std::max(question.rounds_needed, rounds_to_reach(interval, wanted, samples.size()));
    }
  }
  if (question.rounds_needed > 0) open.push_back(std::move(question));
}

void ask_precision(const Plan& plan, const std::vector<Compared>& cells,
                   std::vector<Question>& open) {
  if (cells.size() == 1 && plan.cells[cells.front().index].asked_for) {
    ask(QuestionKind::kPrecision, cells.front(), nullptr, open);
  }
  for (const Compared& one : cells) {
    const auto baseline = std::ranges::find_if(cells, [&](const Compared& other) {
      return other.index == plan.cells[one.index].baseline;
    });
    const Compared& reference = baseline != cells.end() ? *baseline : cells.front();
    if (&reference != &one) ask(QuestionKind::kPrecision, one, &reference, open);
  }
}

void ask_order(std::vector<Compared> cells, std::vector<Question>& open) {
  std::ranges::sort(cells, {}, &Compared::median);
  for (std::size_t at = 1; at < cells.size(); ++at) {
    for (std::size_t before = at - std::min(at, kNeighbours); before < at; ++before) {
      ask(QuestionKind::kOrder, cells[at], &cells[before], open);
    }
  }
}

}  // namespace

std::vector<Question> open_questions(const Plan& plan, const std::vector<std::size_t>& group,
                                     const std::vector<Measurements>& measured) {
  Block asking = group;
  std::erase_if(asking, [&](std::size_t index) {
    return !plan.cells[index].precision || measured[index].rounds.empty() ||
           status_of(plan.cells[index], measured[index]).status != results::Status::kOk;
  });
  std::vector<Question> open;
  for (const auto& [metric, cells] : comparable_cells(plan, asking, measured)) {
    ask_precision(plan, cells, open);
    ask_order(cells, open);
  }
  for (const std::size_t index : asking) {
    if (!plan.cells[index].asked_for) continue;
    const std::vector<launch::Repetition>& rounds = measured[index].rounds;
    for (ShortTail& tail : short_tails(rounds)) {
      open.push_back({QuestionKind::kTail,
                      {index},
                      std::move(tail.metric),
                      rounds.size(),
                      tail.repetitions_needed});
    }
  }
  return open;
}

}  // namespace tare::measure
