#include "harness/gate/sampling/comparison.h"

namespace tare::gate {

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
