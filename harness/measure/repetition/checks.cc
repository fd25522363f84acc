#include "harness/measure/repetition/checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/model/labels/cells.h"
#include "runtime/base/strings.h"

namespace tare::measure {
namespace {

// The cells that gave one set of checks.
struct Answer {
  results::Cell example;  // Only the name and the checks.
  std::vector<results::Cell*> cells;
  Strings voters;
  bool has_baseline = false;

  std::pair<std::size_t, bool> support() const { return {voters.size(), has_baseline}; }
};

std::vector<Answer> answers_by_support(const std::vector<results::Cell*>& alike) {
  std::vector<Answer> answers;
  for (results::Cell* const member : alike) {
    results::Cell& cell = *member;
    if (cell.status != results::Status::kOk) continue;
    auto same = std::find_if(answers.begin(), answers.end(), [&](const Answer& answer) {
      return check_difference(cell, answer.example).empty();
    });
    if (same == answers.end())
      same = answers.insert(same, {.example = {.name = cell.name, .checks = cell.checks}});
    same->cells.push_back(&cell);
    add_once(same->voters, join({cell.tracer, cell.collector, cell.probes}));
    if (cell.is_baseline()) same->has_baseline = true;
  }
  std::sort(answers.begin(), answers.end(), [](const Answer& left, const Answer& right) {
    if (left.support() != right.support()) return left.support() > right.support();
    return left.cells.front() < right.cells.front();
  });
  return answers;
}

void fail_minority(const std::vector<results::Cell*>& alike) {
  const std::vector<Answer> answers = answers_by_support(alike);
  if (answers.size() < 2) return;
  const bool tied = answers[0].support() == answers[1].support();
  for (std::size_t rank = tied ? 0 : 1; rank < answers.size(); ++rank) {
    const results::Cell& other = answers[rank == 0 ? 1 : 0].example;
    const std::string reason =
        fmt::format("its checks differ from those of {}: {}{}", other.name,
                    check_difference(answers[rank].example, other),
                    tied ? "; run a third plug-in beside them to see which is right" : "");
    for (results::Cell* cell : answers[rank].cells)
      discard_figures(*cell, results::Status::kFailed, reason);
  }
}

}  // namespace

std::string check_difference(const results::Cell& found, const results::Cell& expected) {
  for (const auto& check : expected.checks) {
    const auto* own = results::find(found.checks, check.name);
    if (own == nullptr) return fmt::format("{} is missing", check.name);
    if (own->value != check.value)
      return fmt::format("{} is {}, not {}", check.name, own->value, check.value);
  }
  for (const auto& check : found.checks) {
    if (results::find(expected.checks, check.name) == nullptr)
      return fmt::format("{} is extra", check.name);
  }
  return {};
}

void discard_figures(results::Cell& cell, results::Status status, std::string reason) {
  cell.status = status;
  cell.reason = std::move(reason);
  cell.checks.clear();
  cell.metrics.clear();
  cell.series.clear();
}

void fail_odd_cells(std::vector<results::Cell>& group) {
  // A workload may warm a roomier heap for longer, and its checks may cover that.
  std::map<Strings, std::vector<results::Cell*>> by_heap;
  for (results::Cell& cell : group) {
    const std::string heap = reports::setting(cell, "heap");
    // Each collector has a smallest heap of its own.
    by_heap[{heap, reports::setting(cell, "headroom"), heap == results::kMinHeap ? cell.name : ""}]
        .push_back(&cell);
  }
  for (const auto& [heap, alike] : by_heap) fail_minority(alike);
}

}  // namespace tare::measure
