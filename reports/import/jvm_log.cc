// The JVM's unified log (-Xlog, since Java 9), with any decorations or none:
//
//   [31.249s][info][gc] GC(0) Pause Young (G1 Evacuation Pause) 24M->11M(256M) 7.965ms
//   [0.142s][info][gc,phases] GC(0) Y: Pause Mark Start (Major) 0.029ms
//   [0.149s][info][gc] GC(0) Major Collection (Warmup) 14M(11%)->22M(17%) 0.007s
//
// ZGC and Shenandoah log the heap's size on other lines of a cycle, mostly after its pauses. So
// their pauses are held back until the cycle is over. Each then gets the cycle's largest size as
// "before", and its last size as "after".
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "reports/import/jvm_clock.h"
#include "reports/import/jvm_fields.h"
#include "reports/import/jvm_summary.h"
#include "reports/import/log_reader.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::import {
namespace {

// Bounds on memory, far above what overlaps in a real log.
constexpr std::size_t kMostOpenCycles = 8;
constexpr std::size_t kMostWaitingPauses = 64;
constexpr std::size_t kCountedSlots = 4096;

constexpr std::array kCollectorBanners{Keyword{"Using G1", "jvm-g1"},
                                       Keyword{"Using The Z Garbage Collector", "jvm-zgc"},
                                       Keyword{"Initializing The Z Garbage Collector", "jvm-zgc"},
                                       Keyword{"Using Shenandoah", "jvm-shenandoah"},
                                       Keyword{"Using Serial", "jvm-serial"},
                                       Keyword{"Using Parallel", "jvm-parallel"},
                                       Keyword{"Using Concurrent Mark Sweep", "jvm-cms"}};

// A rotated log lacks the lines above. These words occur in the pauses of only one collector.
constexpr std::array kCollectorPauses{Keyword{"(G1 ", "jvm-g1"}, Keyword{"Mark Start", "jvm-zgc"},
                                      Keyword{"Init Mark", "jvm-shenandoah"}};

constexpr std::array kPauseKinds{Keyword{"Young (Mixed)", "mixed"},
                                 Keyword{"Young", "young"},
                                 Keyword{"Mixed", "mixed"},
                                 Keyword{"Full", "full"},
                                 Keyword{"Initial Mark", "initial-mark"},
                                 Keyword{"Remark", "remark"},
                                 Keyword{"Cleanup", "cleanup"},
                                 Keyword{"Mark Start", "mark-start"},
                                 Keyword{"Mark End", "mark-end"},
                                 Keyword{"Relocate Start", "relocate-start"},
                                 Keyword{"Init Mark", "init-mark"},
                                 Keyword{"Final Mark", "final-mark"},
                                 Keyword{"Init Update Refs", "init-update-refs"},
                                 Keyword{"Final Update Refs", "final-update-refs"},
                                 Keyword{"Final Evac", "final-evac"},
                                 Keyword{"Final Roots", "final-roots"},
                                 Keyword{"Degenerated", "degenerated"}};

std::string_view kind_of_pause(std::string_view text) {
  for (const auto& [words, kind] : kPauseKinds) {
    if (!text.empty() && text[0] == words[0] && text.starts_with(words)) return kind;
  }
  return "other";
}

// Returns the duration in `text`, and puts any heap sizes that stand before it in `into`.
std::optional<std::uint64_t> read_figures(std::string_view text, LoggedPause& into) {
  for (Scanner search(text); search.skip_past(" ");) {
    if (search.rest().empty() || !is_digit(search.rest().front())) continue;
    Scanner word = search;
    const auto duration_ns = word.decimal(1'000'000);
    if (duration_ns && word.take("ms")) return duration_ns;
    read_jvm_heap(search, into);
  }
  return std::nullopt;
}

// Whether a "Pause" line times only a part of a pause that has a line of its own.
bool is_part_of_pause(std::string_view kind, std::string_view text) {
  // At finer levels ZGC times each thread's share, as in "Pause Roots (ZWorker#0) 0.106ms".
  if (kind == "other") return has(text, "Worker#") || has(text, "(VM Thread)");
  // -XX:+CMSScavengeBeforeRemark runs a young collection inside the remark.
  return text.starts_with("Young (CMS Final Remark)");
}

// Other lines give sizes in the same form, but for one generation or for the metaspace.
bool gives_whole_heap(std::string_view text) {
  return text.starts_with("Garbage Collection") || text.starts_with("Major Collection") ||
         text.starts_with("Minor Collection") || text.starts_with("Concurrent ");
}

class JvmLog final : public LogReader {
 public:
  explicit JvmLog(const LogOptions& options) : summary_(options) {}

  LineKind read(const LogLine& line) override;
  Strings finish(results::Cell& cell) override;

 private:
  struct Cycle {
    std::uint64_t id = 0;
    // Only the sizes are set: the largest used_bytes, and the latest live and committed bytes.
    LoggedPause heap;
    std::vector<LoggedPause> pauses;
  };
  struct HeldPause {
    std::uint64_t id = 0;
    LoggedPause pause;
  };

  LineKind read_text(std::string_view line);
  bool read_stall(std::string_view line);
  bool read_pacing(std::string_view line);
  void read_heap_limit(std::string_view line);
  bool read_dropped(std::string_view line);
  LineKind read_start_up(std::string_view line);
  LineKind read_pause(std::uint64_t id, std::string_view decorations, std::string_view text);
  Cycle& open_cycle(std::uint64_t id);
  void close_oldest_cycle();
  void close_all_cycles();
  void release_full();
  void count_cycle(std::uint64_t id);

  JvmSummary summary_;
  JvmClock clock_;
  bool has_first_line_ = false;
  std::vector<Cycle> open_;  // Oldest first.
  // A full collection is held until the next pause, which may turn out to include it.
  std::optional<HeldPause> full_;
  // Recent GC IDs that had a pause, so that each counts once. The last ID alone would not do, as
  // young collections come between the pauses of a concurrent cycle.
  std::vector<std::uint64_t> counted_;
  std::uint64_t cycles_ = 0;
  std::uint64_t dropped_messages_ = 0;
};

LineKind JvmLog::read(const LogLine& line) {
  const LineKind kind = read_text(line.text);
  if (kind != LineKind::kForeign && !std::exchange(has_first_line_, true)) {
    const auto time = clock_.read(line.text);
    if (time && !time->is_uptime) summary_.add_clock_reading(time->ns);
  }
  return kind;
}

LineKind JvmLog::read_text(std::string_view line) {
  for (Scanner search(line); search.skip_past("GC(");) {
    Scanner scanner = search;
    const auto id = scanner.whole();
    if (!id || !scanner.take(") ")) continue;
    const std::string_view decorations = line.substr(0, line.size() - search.rest().size());
    if (gives_whole_heap(scanner.rest())) {
      LoggedPause sizes;
      read_figures(scanner.rest(), sizes);
      if (!sizes.used_bytes) return LineKind::kKnown;
      if (Scanner share = scanner; has(share.rest(), "%)")) {
        for (const auto& bytes : {sizes.used_bytes, sizes.live_bytes}) {
          if (share.skip_past("M("))
            summary_.infer_heap_limit(bytes.value_or(0), share.whole().value_or(0));
        }
      }
      LoggedPause& heap = open_cycle(*id).heap;
      sizes.used_bytes = std::max(sizes.used_bytes, heap.used_bytes);
      heap = sizes;
    }
    if (!scanner.take("Y: ") && !scanner.take("y: ")) scanner.take("O: ");  // ZGC's generations.
    return scanner.take("Pause ") ? read_pause(*id, decorations, scanner.rest()) : LineKind::kKnown;
  }
  return read_stall(line) || read_pacing(line) || read_dropped(line) ? LineKind::kKnown
                                                                     : read_start_up(line);
}

// ZGC's "Allocation Stall (THREAD) 96.286ms": only one thread waited, so it is not a pause.
bool JvmLog::read_stall(std::string_view line) {
  Scanner scanner(line);
  if (!scanner.skip_past("ocation Stall (")) return false;  // Of allocation or relocation.
  LoggedPause unused;
  const auto duration_ns =
      read_figures(scanner.rest().substr(scanner.rest().rfind(") ") + 1), unused);
  if (!duration_ns) return false;
  summary_.add_stall(*duration_ns);
  return true;
}

// Shenandoah's "  90 of   140 ms ( 64.1%): THREAD", under gc+stats: how long it made that thread
// wait to allocate during one cycle. The waits may have been one after another, so they count as
// one stall. Lines for "<total>" and the like follow.
bool JvmLog::read_pacing(std::string_view line) {
  const std::size_t name = find_in(line, "%): ");
  const std::size_t end = line.rfind(" of ", name);
  if (name == std::string_view::npos || end == std::string_view::npos || end == 0 ||
      !has(line.substr(end, name - end), " ms (")) {
    return false;
  }
  summary_.note_statistics();
  const std::size_t start = line.find_last_not_of("0123456789", end - 1) + 1;
  const auto duration_ns = Scanner(line.substr(start)).whole(1'000'000);
  if (duration_ns > 0U && !line.substr(name).starts_with("%): <")) summary_.add_stall(*duration_ns);
  return duration_ns.has_value();
}

// Since Java 15 the limit is under gc+init, and before that under gc+heap+coops.
void JvmLog::read_heap_limit(std::string_view line) {
  Scanner scanner(line);
  std::optional<std::uint64_t> bytes;
  if (scanner.skip_past("Max Capacity: ")) {
    if (!has(line, "Soft Max")) bytes = read_size(scanner);
  } else if (scanner.skip_past("Heap address: ") && scanner.skip_past(", size: ")) {
    bytes = scanner.whole(kMiB);
  }
  if (bytes) summary_.state_heap_limit(*bytes);
}

// "  114 messages dropped due to async logging": the buffer of -Xlog:async was full.
bool JvmLog::read_dropped(std::string_view line) {
  const std::size_t end = find_in(line, "messages dropped due to async logging");
  if (end == std::string_view::npos || end < 2) return false;
  const std::size_t start = line.find_last_not_of("0123456789", end - 2) + 1;
  const auto count = Scanner(line.substr(start)).whole();
  dropped_messages_ += count.value_or(0);
  return count.has_value();
}

LineKind JvmLog::read_start_up(std::string_view line) {
  const bool tagged = has(line, "][gc");
  if (has(line, "[gc,stats") || has(line, "pacing accrued")) summary_.note_statistics();
  if (tagged || !summary_.has_pauses()) read_heap_limit(line);
  if (has(line, "Using ") || has(line, "Initializing ")) {
    for (const auto& [words, collector] : kCollectorBanners) {
      if (tagged ? !has(line, words) : !trim(line).ends_with(words)) continue;
      summary_.name_collector(collector);
      if (words.starts_with("Using ")) summary_.count_process();
      close_all_cycles();  // A new process numbers its cycles from 0 again.
      counted_.clear();
      return LineKind::kKnown;
    }
  }
  return tagged ? LineKind::kKnown : LineKind::kForeign;
}

LineKind JvmLog::read_pause(std::uint64_t id, std::string_view decorations, std::string_view text) {
  // These lines announce a pause, or time a part of it. The pause itself has another line.
  if (has(decorations, ",start") || has(decorations, ",stats") || has(decorations, "[debug") ||
      has(decorations, "[trace")) {
    return LineKind::kKnown;
  }
  LoggedPause pause{.kind = kind_of_pause(text)};
  if (is_part_of_pause(pause.kind, text)) return LineKind::kKnown;
  const auto duration_ns = read_figures(text, pause);
  if (!duration_ns) {
    // In a log without tags, a line with no figure at all only announces a pause.
    const std::size_t bracket = text.rfind(')');
    const std::string_view tail = bracket == std::string_view::npos ? text : text.substr(bracket);
    const bool has_figure = pause.used_bytes || std::any_of(tail.begin(), tail.end(), is_digit);
    return has_figure || has(decorations, "[gc") ? LineKind::kUnreadable : LineKind::kKnown;
  }
  pause.duration_ns = *duration_ns;
  if (const auto end = clock_.read(decorations)) {
    pause.time_ns = end->ns - std::min(end->ns, *duration_ns);
    pause.time_is_uptime = end->is_uptime;
  }
  if (!summary_.knows_collector()) {
    for (const auto& [words, collector] : kCollectorPauses) {
      if (has(text, words)) summary_.infer_collector(collector);
    }
  }
  count_cycle(id);
  summary_.begin(pause);
  // Older versions of Serial start a full collection inside the young one that fails, and log the
  // outer pause, which includes it, afterwards.
  if (full_ && pause.kind == "young" && id + 1 == full_->id) {
    pause.kind = "full";
    full_.reset();
  }
  release_full();
  if (pause.used_bytes && open_.empty()) {
    if (pause.kind == "full") {
      full_ = {id, pause};
    } else {
      summary_.complete(pause);
    }
    return LineKind::kKnown;
  }
  Cycle& cycle = open_cycle(id);
  if (pause.used_bytes && !cycle.heap.used_bytes) cycle.heap = pause;
  cycle.pauses.push_back(pause);
  if (cycle.pauses.size() == kMostWaitingPauses) close_all_cycles();
  return LineKind::kKnown;
}

void JvmLog::count_cycle(std::uint64_t id) {
  counted_.resize(kCountedSlots, UINT64_MAX);
  if (std::exchange(counted_[id % kCountedSlots], id) != id) ++cycles_;
}

JvmLog::Cycle& JvmLog::open_cycle(std::uint64_t id) {
  const auto found =
      std::find_if(open_.begin(), open_.end(), [id](const Cycle& cycle) { return cycle.id == id; });
  if (found != open_.end()) return *found;
  if (open_.size() == kMostOpenCycles) close_oldest_cycle();
  return open_.emplace_back(Cycle{.id = id});
}

// Closes the oldest cycle whose heap sizes are known, if there is one. A cycle without them may be
// a long one of the old generation, which outlasts many young ones.
void JvmLog::close_oldest_cycle() {
  auto cycle = std::find_if(open_.begin(), open_.end(),
                            [](const Cycle& each) { return each.heap.used_bytes.has_value(); });
  if (cycle == open_.end()) cycle = open_.begin();
  for (LoggedPause& pause : cycle->pauses) {
    if (!pause.used_bytes) {
      pause.used_bytes = cycle->heap.used_bytes;
      pause.live_bytes = cycle->heap.live_bytes;
      pause.committed_bytes = cycle->heap.committed_bytes;
    }
    summary_.complete(pause);
  }
  open_.erase(cycle);
}

void JvmLog::release_full() {
  if (full_) summary_.complete(full_->pause);
  full_.reset();
}

void JvmLog::close_all_cycles() {
  release_full();
  while (!open_.empty()) close_oldest_cycle();
}

Strings JvmLog::finish(results::Cell& cell) {
  close_all_cycles();
  cell.checks.push_back({"gc_ids_with_pause", cycles_});
  Strings notices = summary_.describe(cell);
  if (dropped_messages_ > 0) {
    cell.checks.push_back({"dropped_messages", dropped_messages_});
    notices.push_back(fmt::format(
        "the JVM's asynchronous logging dropped {} message{}, so pauses may be missing: raise "
        "-XX:AsyncLogBufferSize",
        dropped_messages_, dropped_messages_ == 1 ? "" : "s"));
  }
  return notices;
}

}  // namespace

std::unique_ptr<LogReader> make_jvm_reader(const LogOptions& options) {
  return std::make_unique<JvmLog>(options);
}

}  // namespace tare::import
