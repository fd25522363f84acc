#include "reports/model/answers/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "reports/formats/text.h"
#include "reports/model/answers/goal.h"
#include "reports/model/answers/phrases.h"
#include "reports/model/labels/display.h"
#include "reports/model/labels/quantity.h"
#include "reports/model/labels/sweeps.h"
#include "runtime/base/units.h"

namespace tare::reports {
namespace {

constexpr double kCheapEnough = 1.1;  // Times the cheapest.

struct Choice {
  const Cell* cell = nullptr;
  GoalCheck check;
  double size = 0;  // Only for ordering.
  const Metric* cost = nullptr;

  double cost_value() const { return cost != nullptr ? cost->value.value_or(0) : HUGE_VAL; }
  bool is(Attainment attainment) const { return check.attainment == attainment; }
};

// A request that fails is cheap for the wrong reason.
const Metric* cost_of(const Cell& cell) {
  if (value_of(cell, metrics::kRequestErrors) > 0.0) return nullptr;
  const Metric* per_request = measured(cell, metrics::kCpuNsPerRequest);
  return per_request != nullptr ? per_request : measured(cell, metrics::kCpuNs);
}

// By the limit, or else by the headroom. A cell with neither comes last.
double size_order_of(const Cell& cell) {
  constexpr double kAboveAnyLimit = 1e15;
  if (is_log(cell)) return heap_size_of(cell).value_or(HUGE_VAL);
  if (const auto bytes = value_of(cell, metrics::kHeapLimitBytes)) return *bytes;
  const std::string heap = setting(cell, "heap");
  if (const auto bytes = parse_bytes(heap)) return static_cast<double>(*bytes);
  if (heap.ends_with(results::kMinHeap)) return 0;  // It failed, and its limit is not known.
  return kAboveAnyLimit + parse_number(setting(cell, "headroom")).value_or(HUGE_VAL);
}

// "heap=1GiB", "heap=2min (96.0 MiB)".
std::string describe_size(const Cell& cell) {
  if (is_log(cell)) {
    const auto bytes = value_of(cell, metrics::kHeapLimitBytes);
    return bytes ? fmt::format("{} ({})", format_quantity(*bytes, "bytes"), cell.input)
                 : cell.input;
  }
  const std::string heap = setting(cell, "heap");
  std::string text = label(cell, heap == "none" ? Dimensions{"headroom"} : Dimensions{"heap"});
  if (heap.empty() || (is_command(cell) && heap != "none"))
    text = label(cell, {"heap", "headroom"});
  if (const auto bytes = value_of(cell, metrics::kHeapLimitBytes);
      bytes && heap.ends_with(results::kMinHeap)) {
    text += fmt::format(" ({})", format_quantity(*bytes, "bytes"));
  }
  return text.empty() ? "its default heap" : text;
}

std::string describe_choice(const Choice& choice) {
  return fmt::format("{} at {}", choice.cell->collector, describe_size(*choice.cell));
}

std::string describe_cost(const Choice& choice) {
  if (choice.cost == nullptr) return "";
  const Column column = column_of(*choice.cost);
  return fmt::format("{} is {}", title_of(column), describe_answer(*choice.cost, column));
}

std::string with_evidence(const Choice& choice) {
  const std::string cost = describe_cost(choice);
  const bool repeats = choice.check.evidence.find(cost) != std::string::npos;
  return fmt::format("{}, where {}", describe_choice(choice),
                     join_nonempty({choice.check.evidence, repeats ? "" : cost}, ", and "));
}

GoalCheck check_goals(const std::vector<Goal>& goals, const Cell& cell) {
  GoalCheck all;
  Strings evidence;
  for (const Goal& goal : goals) {
    const GoalCheck check = check_goal(goal, cell);
    if (check.attainment > all.attainment) evidence.clear();
    if (check.attainment >= all.attainment) add_once(evidence, check.evidence);
    all.attainment = std::max(all.attainment, check.attainment);
  }
  all.evidence = join(evidence);
  return all;
}

// Smallest first, and then cheapest first.
std::vector<Choice> choices_among(const Cells& cells, const std::vector<Goal>& goals) {
  std::vector<Choice> choices;
  for (const Cell* cell : cells) {
    choices.push_back({cell, check_goals(goals, *cell), size_order_of(*cell), cost_of(*cell)});
  }
  std::ranges::sort(choices, {}, [](const Choice& one) {
    return std::tuple(one.size, one.cost_value(), one.cell);
  });
  return choices;
}

// Where the collector first meets the goals, and why the size below that doesn't.
std::string describe_collector(const std::vector<Choice>& own) {
  const auto met =
      std::ranges::find_if(own, [](const Choice& one) { return one.is(Attainment::kMet); });
  const auto at = [](const Choice& one) {
    return fmt::format("at {}, {}{}", describe_size(*one.cell), one.check.evidence,
                       one.is(Attainment::kProbable) ? ", which is too close to tell" : "");
  };
  const std::string& name = own.front().cell->collector;
  if (met == own.end()) {
    const auto nearest = std::ranges::min_element(
        own.rbegin(), own.rend(), {}, [](const Choice& one) { return one.check.attainment; });
    return fmt::format("{}: {}; {}.", name, nearest->is(Attainment::kMissed) ? "no" : "not shown",
                       at(*nearest));
  }
  const auto worse =
      std::find_if(met, own.end(), [](const Choice& one) { return one.is(Attainment::kMissed); });
  return fmt::format("{}: yes at {}{}{}.", name, describe_size(*met->cell),
                     met != own.begin() ? "; " + at(*(met - 1)) : ", the smallest tried",
                     worse != own.end() ? "; but " + at(*worse) : "");
}

// `wish` completes "... meets".
Advice advise_on(const std::vector<Choice>& choices, const std::string& wish) {
  Advice advice;
  Strings collectors;
  for (const Choice& choice : choices) add_once(collectors, choice.cell->collector);
  for (const std::string& collector : collectors) {
    std::vector<Choice> own = choices;
    std::erase_if(own, [&](const Choice& one) { return one.cell->collector != collector; });
    advice.evidence.push_back(describe_collector(own));
  }
  std::vector<Choice> met = choices;
  std::erase_if(met, [](const Choice& one) { return !one.is(Attainment::kMet); });
  if (met.empty()) {
    const Choice& nearest = *std::ranges::min_element(
        choices, {}, [](const Choice& one) { return one.check.attainment; });
    advice.conclusion =
        nearest.is(Attainment::kProbable)
            ? fmt::format("none is shown to meet {}. Measure for longer: it may be {}.", wish,
                          with_evidence(nearest))
        : nearest.is(Attainment::kUnknown)
            ? fmt::format("none is shown to meet {}: {}.", wish, nearest.check.evidence)
            : fmt::format("none meets {}.", wish);
    return advice;
  }
  advice.recommended = met.front().cell;
  advice.conclusion = fmt::format(
      "use {}. That is the smallest heap that meets {}{}.", with_evidence(met.front()), wish,
      met.size() > 1 && met[1].size == met[0].size && met[0].cost != nullptr
          ? ", and the cheapest collector that does so there"
          : "");
  const Choice& cheapest = *std::ranges::min_element(met, {}, &Choice::cost_value);
  if (kCheapEnough * cheapest.cost_value() < met.front().cost_value()) {
    advice.conclusion += fmt::format(" With more memory, the cheapest that meets it is {}.",
                                     with_evidence(cheapest));
  }
  return advice;
}

// Empty unless the heap was swept, and the cells have a cost.
std::vector<Goal> goal_of_low_cost(const Cells& cells) {
  if (!is_command(*cells.front()) || group_by(cells, {"heap", "headroom"}).size() < 2) return {};
  const Choice cheapest = std::ranges::min(choices_among(cells, {}), {}, &Choice::cost_value);
  if (cheapest.cost == nullptr) return {};
  // Against the worse end of its interval, since that is how the others are judged.
  const double worse_end = cheapest.cost->high.value_or(cheapest.cost_value());
  return {{.metric = cheapest.cost->name, .allows_equal = true, .limit = kCheapEnough * worse_end}};
}

}  // namespace

std::vector<Advice> advise(const results::Results& results) {
  std::vector<Goal> goals;
  goals.reserve(results.goals.size());
  for (const std::string& text : results.goals) goals.push_back(parse_goal(text, "goals"));
  // A search's figures are those of one process that barely ran.
  const Cells cells = filter(all_cells(results), [&](const Cell& cell) {
    return !is_benchmark(cell) && !is_search(cell) && (!goals.empty() || is_command(cell));
  });
  std::vector<Advice> all;
  for (const Cells& workload : group_by(cells, {"workload"})) {
    const Cell& first = *workload.front();
    const Dimensions work = is_log(first)
                                ? Dimensions{}
                                : without(without(varying(workload), own_parameters(workload)),
                                          {"collector", "heap", "headroom"});
    for (const Cells& group : group_by(workload, work)) {
      const std::vector<Goal> wanted = goals.empty() ? goal_of_low_cost(group) : goals;
      if (wanted.empty()) continue;
      Advice& advice = all.emplace_back(
          advise_on(choices_among(group, wanted),
                    goals.empty() ? fmt::format("a cost near the cheapest, {} at most",
                                                format_quantity(wanted.front().limit, "ns"))
                                  : join_as_prose(results.goals)));
      const std::string subject =
          is_log(first) ? "the logs' program"
                        : join_nonempty({first.workload, label(*group.front(), work)}, " with ");
      advice.conclusion = fmt::format("For {}, {}", subject, advice.conclusion);
    }
  }
  return all;
}

void save_recommendations(results::Results& results) {
  results.recommended.clear();
  if (results.goals.empty() && filter(all_cells(results), is_command).empty()) return;
  const results::Results shown = for_display(results);
  for (const Advice& advice : advise(shown)) {
    if (advice.recommended != nullptr) results.recommended.push_back(advice.recommended->name);
  }
}

}  // namespace tare::reports
