// Node's log under --trace-gc. V8's GCTracer::Print writes one line at the end of each pause:
//
//   [PID:ISOLATE]   TIME ms: Scavenge 4.2 (4.5) -> 3.6 (5.5) MB, 0.71 / 0.00 ms  (average mu ...
//   [PID:ISOLATE]   TIME ms: Mark-Compact 60.1 (77.0) -> 31.2 (65.3) MB, pooled: 8 MB, 3.10 / 0.00
//       ms  (+ 4.5 ms in 12 steps since start of marking, biggest step 1.2 ms, ...
//
// TIME counts from the start of the isolate, which is the heap of the main thread or of one worker.
// The sizes are those of the objects before and after, each with the committed memory in brackets.
// Of the two durations, the first is the pause. The second is time spent in Node's own callbacks.
// Incremental marking stops the program too, but V8 logs only the number of its steps, their sum
// and the longest. Some versions leave out the stop at which marking starts.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "reports/import/log_reader.h"
#include "reports/import/pause_tally.h"
#include "reports/import/scanner.h"
#include "runtime/base/errors.h"
#include "runtime/base/units.h"

namespace tare::import {
namespace {

constexpr std::uint64_t kV8TimeUnitNs = 1'000'000;
// V8 keeps the last 512 bytes of its log for the report, which is never this many lines.
constexpr std::uint64_t kMostCrashReportLines = 12;

// Older versions say "Mark-sweep" for "Mark-Compact", and newer ones may put "Incremental " first.
constexpr Keyword kV8Collectors[] = {{"Scavenge ", "young"},
                                     {"Minor Mark-", "young"},
                                     {"Mark-Compact ", "full"},
                                     {"Mark-sweep ", "full"}};

struct V8Stamp {
  std::uint64_t pid = 0;
  std::string_view isolate;  // "PID:ADDRESS"
  std::uint64_t time_ns = 0;
};

// Reads the "[PID:ISOLATE]   TIME" at the end of `text`.
std::optional<V8Stamp> read_v8_stamp(std::string_view text) {
  const std::size_t open = text.rfind('[');
  const std::size_t close = text.find(']', open);
  if (close == std::string_view::npos) return std::nullopt;
  const std::string_view isolate = text.substr(open + 1, close - open - 1);
  Scanner ids(isolate);
  Scanner time(trim(text.substr(close + 1)));
  const auto pid = ids.whole();
  const auto time_ns = time.whole(kV8TimeUnitNs);
  if (!pid || !ids.take(":") || !time_ns || !time.rest().empty()) return std::nullopt;
  return V8Stamp{*pid, isolate, *time_ns};
}

// Reads "4.2", in MiB, if `end` follows it.
std::optional<std::uint64_t> read_v8_size(Scanner& scanner, std::string_view end) {
  const auto tenths = scanner.decimal(10);
  if (!tenths || *tenths > UINT64_MAX / kMiB || !scanner.take(end)) return std::nullopt;
  return *tenths * kMiB / 10;
}

// Reads a line from the collector's name to the end of its durations.
bool read_v8_pause(Scanner& scanner, LoggedPause& pause) {
  // The name may have remarks such as " (reduce)", but never a digit.
  const std::string_view text = scanner.rest();
  scanner = Scanner(std::string_view(std::ranges::find_if(text, is_digit), text.end()));
  pause.used_bytes = read_v8_size(scanner, " (");
  if (!pause.used_bytes || !read_v8_size(scanner, ") ")) return false;
  if (!scanner.take_arrow() || !scanner.take(" ")) return false;
  pause.live_bytes = read_v8_size(scanner, " (");
  pause.committed_bytes = read_v8_size(scanner, ") MB, ");
  if (!pause.live_bytes || !pause.committed_bytes) return false;
  if (scanner.take("pooled: ") && !read_v8_size(scanner, " MB, ")) return false;
  const auto duration_ns = scanner.decimal(kV8TimeUnitNs);
  pause.duration_ns = duration_ns.value_or(0);
  return duration_ns && scanner.take(" / ") && scanner.decimal(1) && scanner.take(" ms");
}

class V8Log final : public LogReader {
 public:
  explicit V8Log(const LogOptions& options) : pauses_(options) {}

  LineKind read(const LogLine& line) override;
  Strings finish(results::Cell& cell) override;

 private:
  bool read_crash_report(const LogLine& line);
  bool read_message(const V8Stamp& stamp, Scanner scanner);
  void read_marking_steps(Scanner scanner);
  void count_isolate(const V8Stamp& stamp);

  PauseTally pauses_;
  std::set<std::uint64_t> pids_;
  std::map<std::string, std::uint64_t, std::less<>> latest_ns_;  // For each isolate's address.
  std::uint64_t isolates_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t steps_ns_ = 0;
  std::uint64_t longest_step_ns_ = 0;
  std::uint64_t crash_report_end_ = 0;  // The last line that can belong to the current report.
  std::uint64_t first_nvp_line_ = 0;
};

LineKind V8Log::read(const LogLine& line) {
  if (read_crash_report(line)) return LineKind::kKnown;
  constexpr std::string_view kStampEnd = " ms: ";
  LineKind kind = LineKind::kForeign;
  std::string_view text = line.text;
  // One line can hold several messages, if line breaks were lost.
  for (std::size_t at = 0; (at = find_in(text, kStampEnd)) != std::string_view::npos;) {
    const std::optional<V8Stamp> stamp = read_v8_stamp(text.substr(0, at));
    text.remove_prefix(at + kStampEnd.size());
    if (!stamp) continue;
    const bool is_nvp = text.starts_with("pause=") || text.starts_with("GC: {");
    if (is_nvp && first_nvp_line_ == 0) first_nvp_line_ = line.number;
    kind = std::max(kind,
                    read_message(*stamp, Scanner(text)) ? LineKind::kKnown : LineKind::kUnreadable);
  }
  // A pause whose stamp is damaged can still be told by the end of its sizes.
  const bool lost_stamp =
      kind == LineKind::kForeign && has(line.text, ") MB, ") && has(line.text, "(average mu = ");
  return lost_stamp ? LineKind::kUnreadable : kind;
}

// When the heap runs out, V8 repeats its last few lines on standard error. They must not count
// twice.
bool V8Log::read_crash_report(const LogLine& line) {
  if (has(line.text, "- Last few GCs -")) crash_report_end_ = line.number + kMostCrashReportLines;
  if (line.number > crash_report_end_) return false;
  if (has(line.text, "FATAL ERROR") || has(line.text, "- JS stacktrace -")) crash_report_end_ = 0;
  return true;
}

// Returns false for a pause that can't be read. Other --trace flags stamp their lines in the same
// way.
bool V8Log::read_message(const V8Stamp& stamp, Scanner scanner) {
  LoggedPause pause;
  scanner.take("Incremental ");
  for (const auto& [name, kind] : kV8Collectors) {
    if (scanner.rest().starts_with(name)) pause.kind = kind;
  }
  const bool is_named = !pause.kind.empty();
  if (!read_v8_pause(scanner, pause)) return !is_named;
  if (!is_named) pause.kind = "other";
  pause.time_ns = stamp.time_ns - std::min(stamp.time_ns, pause.duration_ns);
  pauses_.add(pause);
  count_isolate(stamp);
  read_marking_steps(scanner);
  return true;
}

void V8Log::read_marking_steps(Scanner scanner) {
  scanner = Scanner(trim(scanner.rest()));
  if (!scanner.take("(+ ")) return;
  steps_ns_ += scanner.decimal(kV8TimeUnitNs).value_or(0);
  if (scanner.take(" ms in ")) steps_ += scanner.whole().value_or(0);
  if (!scanner.skip_past(", biggest step ")) return;
  const std::uint64_t step_ns = scanner.decimal(kV8TimeUnitNs).value_or(0);
  longest_step_ns_ = std::max(longest_step_ns_, step_ns);
  if (step_ns > 0) pauses_.add_stall(step_ns);
}

// A new isolate can get the address of one that has ended. Its clock then starts again.
void V8Log::count_isolate(const V8Stamp& stamp) {
  const auto known = latest_ns_.find(stamp.isolate);
  if (known == latest_ns_.end()) {
    latest_ns_.emplace(stamp.isolate, stamp.time_ns);
    pids_.insert(stamp.pid);
    ++isolates_;
  } else if (std::exchange(known->second, stamp.time_ns) > stamp.time_ns) {
    ++isolates_;
  }
}

Strings V8Log::finish(results::Cell& cell) {
  if (first_nvp_line_ != 0) {
    throw UsageError(
        fmt::format("{}:{}: this is the log of --trace-gc-nvp, which tare doesn't read", cell.input,
                    first_nvp_line_),
        "run node with --trace-gc alone");
  }
  cell.collector = "v8";
  cell.checks.push_back({"isolates", isolates_});
  cell.checks.push_back({"incremental_steps", steps_});
  pauses_.describe(cell);
  Strings notices = notice_of_processes(pids_.size());
  if (isolates_ > pids_.size()) {
    notices.push_back(fmt::format(
        "the log holds {} isolates, such as worker threads, and its figures mix their pauses. Each "
        "pause stopped only its own isolate",
        isolates_));
  }
  if (steps_ > 0) {
    notices.push_back(fmt::format(
        "beside the pauses, {} steps of incremental marking stopped the program, for {:g} ms in "
        "all "
        "and up to {:g} ms at once",
        steps_, static_cast<double>(steps_ns_) / 1e6, static_cast<double>(longest_step_ns_) / 1e6));
  }
  return notices;
}

}  // namespace

std::unique_ptr<LogReader> make_v8_reader(const LogOptions& options) {
  return std::make_unique<V8Log>(options);
}

}  // namespace tare::import
