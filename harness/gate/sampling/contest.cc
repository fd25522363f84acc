#include "harness/gate/sampling/contest.h"

namespace tare::gate {
namespace {

void drop_metrics(Trial& trial, Strings names, bool if_named) {
  trial.run = [run = std::move(trial.run), names = std::move(names), if_named](Side side,
                                                                               std::size_t pair) {
    results::Cell cell = run(side, pair);
    std::erase_if(cell.metrics,
                  [&](const Metric& metric) { return contains(names, metric.name) == if_named; });
    return cell;
  };
}

}  // namespace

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

void withhold(Trial& trial, Strings metrics) { drop_metrics(trial, std::move(metrics), true); }

void keep_only(Trial& trial, Strings metrics) { drop_metrics(trial, std::move(metrics), false); }

std::string failure_of(Side side, const results::Cell& cell) {
  const char* verb = " failed: ";
  if (cell.status == results::Status::kSkipped) verb = " was skipped: ";
  if (cell.status == results::Status::kOutOfMemory) verb = " ran out of memory: ";
  return name_of(side) + (verb + cell.reason);
}

Row unmeasured_row(std::string name, std::string why, Kind kind) {
  Row row = invalid_row(std::move(name), std::move(why), kind);
  row.verdict = Verdict::kInconclusive;
  return row;
}

}  // namespace tare::gate
