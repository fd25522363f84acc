// Go's log under GODEBUG=gctrace=1. A cycle's text may start anywhere in a line of the file.
//
//   gc7(2): 2+0+1000+1 us, 2 -> 4 MB, ...                             to Go 1.4
//   gc 7 @0.3s 2%: 0.2+2.3+0.07+0.7+0.5 ms clock, ..., 5->5->1 MB     Go 1.5
//   gc 7 @0.3s 2%: 0.06+0.66+0.007 ms clock, ..., 4->4->0 MB          since 1.6
//
// Up to Go 1.4, the terms add up to the cycle's one pause. Since then the first and the last term
// are pauses, and those between them are concurrent phases.
#include <algorithm>
#include <optional>
#include <utility>

#include "reports/import/log_reader.h"
#include "reports/import/pause_tally.h"
#include "reports/import/scanner.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::import {
namespace {

struct Terms {
  std::size_t count = 0;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t sum = 0;
};

// Reads "A+B+C". The count is 0 if any term is unreadable.
[[gnu::always_inline]] inline Terms read_terms(Scanner& scanner, std::uint64_t unit) {
  constexpr std::size_t kMostTerms = 5;
  Terms terms;
  do {
    const auto term = scanner.decimal(unit);
    if (!term || terms.count == kMostTerms) return {};
    if (terms.count++ == 0) terms.first = *term;
    terms.last = *term;
    terms.sum += *term;
  } while (scanner.take("+"));
  return terms;
}

// "BEFORE->AFTER->LIVE MB"
void read_go_heap(Scanner scanner, LoggedPause& pause) {
  if (!scanner.skip_past(" ms cpu, ")) return;
  const auto before = scanner.whole(kMiB);
  if (!before || !scanner.take_arrow() || !scanner.whole() || !scanner.take_arrow()) return;
  const auto live = scanner.whole(kMiB);
  if (!live || !scanner.take(" MB")) return;
  pause.used_bytes = before;
  pause.live_bytes = live;
}

// The A of "X+A/B/C+Y ms cpu": the time that goroutines were made to spend marking.
std::uint64_t read_assists(Scanner scanner) {
  if (!scanner.take(", ")) return 0;
  const Terms terms = read_terms(scanner, 1'000'000);
  return scanner.take("/") ? terms.last : 0;
}

class GoLog final : public LogReader {
 public:
  explicit GoLog(const LogOptions& options)
      : stops_the_world_(options.go_stops_the_world), pauses_(options) {}

  LineKind read(const LogLine& line) override;
  Strings finish(results::Cell& cell) override;

 private:
  bool read_old_cycle(Scanner scanner);
  bool read_cycle(Scanner scanner);
  void count_cycle(std::uint64_t paused_ns);

  bool stops_the_world_;
  // The last cycle's line was cut before its times ended, and has been counted as unreadable.
  bool awaits_rest_of_line_ = false;
  PauseTally pauses_;
  std::uint64_t processes_ = 0;
  std::uint64_t cycles_ = 0;
  std::uint64_t forced_cycles_ = 0;
  std::optional<std::uint64_t> most_paused_ns_;
};

LineKind GoLog::read(const LogLine& line) {
  LineKind kind = LineKind::kForeign;
  // One line can hold several cycles, if line breaks were lost.
  for (Scanner search(line.text); search.skip_past("gc");) {
    Scanner scanner = search;
    const bool is_since_1_5 = scanner.take(" #") || scanner.take(" ");
    const auto number = scanner.whole();
    if (!number || !(is_since_1_5 ? scanner.take(" @")
                                  : scanner.take("(") && scanner.whole() && scanner.take("):"))) {
      continue;
    }
    // Each process counts its cycles from 1, and the log may lack the start of the first.
    if (*number == 1 || processes_ == 0) ++processes_;
    const bool readable = is_since_1_5 ? read_cycle(scanner) : read_old_cycle(scanner);
    if (kind != LineKind::kUnreadable) kind = readable ? LineKind::kKnown : LineKind::kUnreadable;
  }
  // Go writes a line in pieces, so other output can split it. If the split comes before the "@",
  // only the second half shows that a cycle was lost. Either way, the cycle counts once.
  const auto has_times = [&] { return has(line.text, " ms clock, "); };
  if (kind != LineKind::kForeign) {
    awaits_rest_of_line_ = kind == LineKind::kUnreadable && !has_times();
  } else if (has_times() && !std::exchange(awaits_rest_of_line_, false)) {
    kind = LineKind::kUnreadable;
  }
  return kind;
}

bool GoLog::read_old_cycle(Scanner scanner) {
  if (!scanner.take(" ")) return false;
  const Terms terms = read_terms(scanner, 1000);
  if (terms.count != 4 || !scanner.take(" us")) return false;
  LoggedPause pause{.kind = "full", .duration_ns = terms.sum};
  // The first size is the live heap after the previous cycle, and the second is the heap in use.
  const auto live = scanner.take(", ") ? scanner.whole(kMiB) : std::nullopt;
  if (live && scanner.take(" ") && scanner.take_arrow() && scanner.take(" ")) {
    const auto used = scanner.whole(kMiB);
    if (used && scanner.take(" MB")) {
      pause.live_bytes = live;
      pause.used_bytes = used;
    }
  }
  pauses_.add(pause);
  count_cycle(terms.sum);
  return true;
}

bool GoLog::read_cycle(Scanner scanner) {
  const auto start_ns = scanner.decimal(1'000'000'000);
  if (!start_ns || !scanner.take("s ") || !scanner.whole() || !scanner.take("%")) return false;
  if (scanner.take(" (") && !scanner.skip_past(")")) return false;  // A remark on the cycle.
  if (!scanner.take(": ")) return false;
  const Terms terms = read_terms(scanner, 1'000'000);
  if ((terms.count != 3 && terms.count != 5) || !scanner.take(" ms clock")) return false;

  LoggedPause pause{.time_ns = start_ns, .kind = "full", .duration_ns = terms.sum};
  read_go_heap(scanner, pause);
  if (!stops_the_world_) {
    // Go logs only a cycle's sum of assists, which one goroutine may have done at a stretch.
    const std::uint64_t marking_ns = terms.sum - terms.first - terms.last;
    if (const auto stall_ns = std::min(read_assists(scanner), marking_ns); stall_ns > 0) {
      pauses_.add_stall(stall_ns);
    }
    pause.kind = "sweep-termination";
    pause.duration_ns = terms.first;
    pauses_.add(pause);
    pause.time_ns = *start_ns + terms.sum - terms.last;
    pause.kind = "mark-termination";
    pause.duration_ns = terms.last;
  }
  pauses_.add(pause);
  count_cycle(stops_the_world_ ? terms.sum : terms.first + terms.last);
  if (scanner.skip_past(" P") && scanner.take(" (forced)")) ++forced_cycles_;
  return true;
}

void GoLog::count_cycle(std::uint64_t paused_ns) {
  ++cycles_;
  most_paused_ns_ = std::max(most_paused_ns_, std::optional(paused_ns));
}

Strings GoLog::finish(results::Cell& cell) {
  cell.collector = "go";
  if (stops_the_world_) cell.params.push_back({"gcstoptheworld", "1"});
  cell.checks.push_back({"cycles", cycles_});
  cell.checks.push_back({"forced_cycles", forced_cycles_});
  pauses_.describe(cell, "in whole MiB, rounded down");
  cell.metrics.insert(cell.metrics.end() - 1,
                      reported_metric(metrics::kCyclePauseMaxNs, most_paused_ns_));
  return notice_of_processes(processes_);
}

}  // namespace

std::unique_ptr<LogReader> make_go_reader(const LogOptions& options) {
  return std::make_unique<GoLog>(options);
}

}  // namespace tare::import
