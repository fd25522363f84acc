#include "harness/gate/sampling/contest.h"

namespace tare::gate {

Pair draw_pair(const Trial& trial, std::size_t number, Random& random) {
  if (trial.before_pair) trial.before_pair();
  Pair pair;
  const Side first = kSides[random.below(2)];
  const Side second = first == kOld ? kNew : kOld;
  pair[first] = trial.run(first, number);
  if (pair[first].status != results::Status::kOk) return pair;
  pair[second] = trial.run(second, number);
  if (trial.after_pair && pair[second].status == results::Status::kOk) trial.after_pair(pair);
  return pair;
}

void keep_metrics(results::Cell& cell, const Strings& names, Keep keep) {
  std::erase_if(cell.metrics, [&](const Metric& metric) {
    return contains(names, metric.name) != (keep == Keep::kOnly);
  });
}

void keep_metrics(Trial& trial, Strings names, Keep keep) {
  trial.run = [run = std::move(trial.run), names = std::move(names), keep](Side side,
                                                                           std::size_t pair) {
    results::Cell cell = run(side, pair);
    keep_metrics(cell, names, keep);
    return cell;
  };
}

std::string failure_of(Side side, const results::Cell& cell) {
  const char* verb = " failed: ";
  if (cell.status == results::Status::kSkipped) verb = " was skipped: ";
  if (cell.status == results::Status::kOutOfMemory) verb = " ran out of memory: ";
  return name_of(side) + (verb + cell.reason);
}

}  // namespace tare::gate
