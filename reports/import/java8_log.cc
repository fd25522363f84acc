// The JVM's log up to Java 8 (-XX:+PrintGC, -XX:+PrintGCDetails), which nests brackets:
//
//   0.075: [GC (Allocation Failure) [PSYoungGen: 16K->2K(18K)] 16K->10K(62K), 0.0071754 secs]
//   0.135: [GC pause (G1 Evacuation Pause) (young)0.208: [GC concurrent-mark-start]
//    51712K->49664K(65536K), 0.0820480 secs]
//
// A pause is a bracket that opens with "[GC" or "[Full GC", unless it is a concurrent phase. The
// time stamp before it is its start. Its duration stands before the matching "]", which may be many
// lines later. Inner brackets are parts of the pause, or what concurrent threads wrote meanwhile,
// so only the sizes outside them are those of the whole heap.
#include <algorithm>
#include <array>
#include <cctype>
#include <initializer_list>
#include <optional>
#include <utility>

#include "reports/import/jvm_clock.h"
#include "reports/import/jvm_fields.h"
#include "reports/import/jvm_summary.h"
#include "reports/import/log_reader.h"
#include "runtime/base/clock.h"

namespace tare::import {
namespace {

constexpr std::array kCollectorFlags{
    Keyword{"-XX:+UseG1GC", "jvm-g1"}, Keyword{"-XX:+UseConcMarkSweepGC", "jvm-cms"},
    Keyword{"-XX:+UseParallelGC", "jvm-parallel"}, Keyword{"-XX:+UseParallelOldGC", "jvm-parallel"},
    Keyword{"-XX:+UseSerialGC", "jvm-serial"}};

// A log on standard output has no line of flags.
constexpr std::array kCollectorTitles{
    Keyword{"GC pause", "jvm-g1"}, Keyword{"ParNew", "jvm-cms"}, Keyword{"GC (CMS", "jvm-cms"},
    Keyword{"DefNew", "jvm-serial"}, Keyword{"PSYoungGen", "jvm-parallel"}};

// A pause's own title, or that of a part of it, says what kind it is.
constexpr std::array kKindTitles{Keyword{"Full GC", "full"},
                                 Keyword{"GC remark", "remark"},
                                 Keyword{"GC cleanup", "cleanup"},
                                 Keyword{"GC (CMS Initial Mark)", "initial-mark"},
                                 Keyword{"GC (CMS Final Remark)", "remark"},
                                 Keyword{"1 CMS-initial-mark", "initial-mark"},
                                 Keyword{"YG occupancy", "remark"}};

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return !text.empty() && std::any_of(starts.begin(), starts.end(), [text](std::string_view start) {
    return text[0] == start[0] && text.starts_with(start);
  });
}

// In the functions below, `title` is the rest of a line after a "[".

// With -XX:-PrintGCCause, "[GC" is followed at once by whatever the collection prints first.
bool lacks_cause(std::string_view title) {
  Scanner scanner(title);
  if (!scanner.take("GC")) return false;
  const std::string_view rest = scanner.rest();
  return (rest.empty() || std::isalpha(static_cast<unsigned char>(rest.front())) == 0) &&
         !starts_with_any(
             rest, {" (", " pause", " remark", " cleanup", " concurrent", " ref-proc", " Worker"});
}

// Until a file has proved to be Java 8's log, a program's own "[GC stats]" mustn't make it one.
bool opens_pause(std::string_view title, bool is_recognised) {
  if (starts_with_any(title, {"GC (", "GC pause", "Full GC", "GC remark", "GC cleanup"}))
    return true;
  if (!lacks_cause(title)) return false;
  const std::string_view rest = trim(title.substr(2));
  return is_recognised || rest.empty() || is_digit(rest.front()) ||
         starts_with_any(rest, {"[", "--", "#", ",", "\\n", "Adaptive", "Before GC", "TLAB"});
}

bool may_be_remark(std::string_view title) {
  return title.starts_with("GC (CMS Final Remark)") || lacks_cause(title);
}

// A class histogram names arrays "[B", "[[I" and "[Ljava.lang.String;", and the heap's layout has
// ranges such as "[0xfe80, 0xff00)". No "]" closes those.
bool is_never_closed(std::string_view title) {
  if (title.starts_with('[') || title.starts_with("0x")) return true;
  if (title.starts_with('L')) {
    const std::size_t end = title.find_first_of("; [].");
    return end != std::string_view::npos && (title[end] == ';' || title[end] == '.');
  }
  return !title.empty() && has("BCDFIJSZ", title.substr(0, 1)) &&
         (title.size() == 1 || title[1] == '\\');
}

std::string_view without_last_digits(std::string_view text) {
  while (!text.empty() && is_digit(text.back())) text.remove_suffix(1);
  return text;
}

// Takes "12.345" or "12,345" from the end of `text`, and returns it. Empty if there is none.
std::string_view take_last_decimal(std::string_view& text) {
  const std::string_view to_point = without_last_digits(text);
  if (to_point.size() == text.size() || !(to_point.ends_with('.') || to_point.ends_with(','))) {
    return {};
  }
  const std::string_view before = without_last_digits(to_point.substr(0, to_point.size() - 1));
  if (before.size() + 1 == to_point.size()) return {};
  return std::exchange(text, before).substr(before.size());
}

// Takes ", 0.0071754 secs" from the end of `text`.
std::optional<std::uint64_t> take_last_duration(std::string_view& text) {
  constexpr std::string_view kUnit = " secs";
  if (!text.ends_with(kUnit)) return std::nullopt;
  text.remove_suffix(kUnit.size());
  const std::string_view number = take_last_decimal(text);
  if (!text.ends_with(", ")) return std::nullopt;
  text.remove_suffix(2);
  return Scanner(number).decimal(kNsPerSecond);
}

// `text` ends in "DATE: UPTIME: #ID: ", of which any may be absent. When two threads write stamps
// at once, their pieces run together, as in "0.1340.135: : ".
std::optional<LineTime> time_at_end_of(std::string_view text) {
  constexpr std::size_t kDateBytes = 28;
  constexpr std::size_t kZoneDigits = 4;
  constexpr std::size_t kFractionDigits = 3;
  const auto take_colons = [&text] {
    const std::size_t size = text.size();
    while (text.ends_with(": ")) text.remove_suffix(2);
    return text.size() < size;
  };
  if (!take_colons()) return std::nullopt;
  if (const std::string_view to_id = without_last_digits(text); to_id.ends_with('#')) {
    text = to_id.substr(0, to_id.size() - 1);
    if (!take_colons()) return std::nullopt;
  }
  if (std::string_view uptime = take_last_decimal(text); !uptime.empty()) {
    const bool follows_number = text.size() > 1 && is_digit(text[text.size() - 2]);
    if (follows_number && has(".,+-", text.substr(text.size() - 1))) {
      const bool follows_date = text.back() == '+' || text.back() == '-';
      uptime.remove_prefix(std::min(uptime.size(), follows_date ? kZoneDigits : kFractionDigits));
    }
    const auto uptime_ns = Scanner(uptime).decimal(kNsPerSecond);
    return uptime_ns ? std::optional(LineTime{*uptime_ns}) : std::nullopt;
  }
  Scanner date(text.substr(text.size() - std::min(text.size(), kDateBytes)));
  const auto date_ns = read_date(date);
  return date_ns ? std::optional(LineTime{*date_ns, false}) : std::nullopt;
}

// Details between pauses: G1's phases, the heap's layout, and stamped lines such as stopped times.
bool is_detail(std::string_view line) {
  return starts_with_any(line, {" ", "Heap", "{Heap", "}", "Memory: "}) ||
         time_at_end_of(line.substr(0, line.find(": ") + 2));
}

class Java8Log final : public LogReader {
 public:
  explicit Java8Log(const LogOptions& options) : summary_(options) {}

  // Never returns kUnreadable, because a pause proves unreadable only on a later line.
  LineKind read(const LogLine& line) override;
  Strings finish(results::Cell& cell) override;

 private:
  bool read_header(std::string_view line);
  void open_bracket(std::size_t at);
  void close_bracket(std::size_t at);
  void open_pause(std::size_t at);
  bool is_scavenge_before_remark(std::string_view title) const;
  void read_part(std::string_view title);
  void read_own_text(std::string_view text);
  void abandon_open_pause();
  void release_closed_pause();

  JvmSummary summary_;
  bool is_recognised_ = false;  // A header or a pause has been seen.
  bool is_rotated_ = false;     // The next header repeats that of a running process.
  bool has_uptimes_ = false;

  std::string_view line_;  // Valid only within read().
  std::uint64_t line_number_ = 0;
  bool line_is_known_ = false;
  // A concurrent thread can write between a pause's stamp and its bracket, and end the line.
  std::optional<LineTime> concurrent_time_;
  std::uint64_t concurrent_line_number_ = 0;

  // How many brackets are open. While a pause is open, its own bracket is depth 1.
  std::size_t depth_ = 0;
  std::optional<LoggedPause> open_;
  std::uint64_t opening_line_number_ = 0;
  std::string opening_line_;
  bool may_hold_scavenge_ = false;
  // Kept until the next pause opens, as G1's details give the heap on a later line.
  std::optional<LoggedPause> closed_;
  std::uint64_t closing_line_number_ = 0;
  // The last line that had a duration while no pause was open.
  std::uint64_t stray_line_number_ = 0;
};

LineKind Java8Log::read(const LogLine& line) {
  // A header is never part of a pause, but it can follow one that a crash cut off.
  if (read_header(line.text)) return LineKind::kKnown;
  line_ = line.text;
  line_number_ = line.number;
  line_is_known_ = open_.has_value();
  std::size_t text_start = 0;
  for (std::size_t at = 0; at < line_.size(); ++at) {
    if (line_[at] != '[' && line_[at] != ']') continue;
    read_own_text(line_.substr(text_start, at - text_start));
    text_start = at + 1;
    if (line_[at] == '[') {
      open_bracket(at);
    } else {
      close_bracket(at);
    }
  }
  read_own_text(line_.substr(text_start));
  return line_is_known_ || (is_recognised_ && is_detail(line_)) ? LineKind::kKnown
                                                                : LineKind::kForeign;
}

bool Java8Log::read_header(std::string_view line) {
  if (has(line, "GC log file ")) {
    is_rotated_ = has(line, "GC log file created");
    return true;
  }
  const bool has_flags = has(line, "CommandLine flags: ");
  if (!has_flags && !(has(line, " VM (") && has(line, " JRE "))) return false;
  abandon_open_pause();
  is_recognised_ = true;
  if (!has_flags) return true;
  if (!std::exchange(is_rotated_, false)) summary_.count_process();
  if (Scanner flags(line); flags.skip_past("-XX:MaxHeapSize=")) {
    if (const auto bytes = flags.whole()) summary_.state_heap_limit(*bytes);
  }
  for (const auto& [flag, collector] : kCollectorFlags) {
    if (has(line, flag)) summary_.name_collector(collector);
  }
  return true;
}

void Java8Log::open_bracket(std::size_t at) {
  const std::string_view title = line_.substr(at + 1);
  const bool starts_colour = at > 0 && line_[at - 1] == '\x1b';
  if (starts_colour || is_never_closed(title)) return;
  if (opens_pause(title, is_recognised_)) {
    if (is_scavenge_before_remark(title)) {
      may_hold_scavenge_ = false;
      open_->kind = "remark";
      ++depth_;
      return;
    }
    open_pause(at);
  } else {
    ++depth_;
  }
  if (title.starts_with("GC concurrent")) {
    concurrent_time_ = time_at_end_of(line_.substr(0, at));
    concurrent_line_number_ = line_number_;
    line_is_known_ = true;
  }
  if (open_) {
    read_part(title);
  } else if (Scanner details(title); closed_ && !closed_->used_bytes && details.take("Eden: ")) {
    if (details.skip_past("Heap: ")) read_jvm_heap(details, *closed_);
  }
}

// With -XX:+CMSScavengeBeforeRemark, a remark holds a young collection, and includes its time.
bool Java8Log::is_scavenge_before_remark(std::string_view title) const {
  return open_ && may_hold_scavenge_ && depth_ == 1 && !open_->used_bytes && may_be_remark(title);
}

void Java8Log::open_pause(std::size_t at) {
  abandon_open_pause();
  release_closed_pause();
  const std::string_view title = line_.substr(at + 1);
  open_ = LoggedPause{.kind = "young"};
  opening_line_number_ = line_number_;
  opening_line_ = line_.substr(0, UnreadableLines::kMostShownBytes);
  may_hold_scavenge_ = may_be_remark(title);
  depth_ = 1;
  is_recognised_ = line_is_known_ = true;

  std::optional<LineTime> time = time_at_end_of(line_.substr(0, at));
  if (!time && concurrent_line_number_ + 1 == line_number_) time = concurrent_time_;
  // If the log has uptimes, a date alone means that another thread's output split the stamps.
  if (!time || (has_uptimes_ && !time->is_uptime)) return;
  has_uptimes_ = time->is_uptime;
  open_->time_ns = time->ns;
  open_->time_is_uptime = time->is_uptime;
}

void Java8Log::read_part(std::string_view title) {
  if (depth_ > 2) return;
  for (const auto& [words, kind] : kKindTitles) {
    if (title.starts_with(words[0]) && title.starts_with(words)) open_->kind = kind;
  }
  // Serial and CMS collect the old generation inside a young collection that fails.
  if (title.starts_with("Tenured") || (title.starts_with("CMS") && !title.starts_with("CMS-"))) {
    open_->kind = "full";
  }
  if (starts_with_any(title, {"ParNew", "DefNew", "PSYoungGen", "1 CMS-"})) {
    may_hold_scavenge_ = false;
  }
  if (summary_.knows_collector()) return;
  for (const auto& [words, collector] : kCollectorTitles) {
    if (title.starts_with(words)) summary_.infer_collector(collector);
  }
}

// Reads the text between two brackets, if it lies directly inside the open pause.
void Java8Log::read_own_text(std::string_view text) {
  if (!open_ || depth_ != 1) return;
  if (has(text, "(mixed)")) open_->kind = "mixed";
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_digit(text[at]) || (at > 0 && text[at - 1] != ' ')) continue;
    Scanner word(text.substr(at));
    if (read_jvm_heap(word, *open_)) continue;
    // CMS's marking pauses free nothing, and give "USED(COMMITTED)".
    const auto used = read_size(word);
    const auto committed = used && word.take("(") ? read_size(word) : std::nullopt;
    if (!committed || !word.take(")")) continue;
    open_->used_bytes = open_->live_bytes = used;
    open_->committed_bytes = committed;
    if (open_->kind == "young") open_->kind = "other";
  }
}

void Java8Log::close_bracket(std::size_t at) {
  if (open_ && depth_ > 1) {
    --depth_;
    return;
  }
  std::string_view before = line_.substr(0, at);
  const auto duration_ns = take_last_duration(before);
  if (open_) {
    if (!duration_ns) return;  // The program wrote this bracket.
    open_->duration_ns = *duration_ns;
    closed_ = std::exchange(open_, std::nullopt);
    closing_line_number_ = line_number_;
  } else if (duration_ns && (depth_ == 0 || before.ends_with("K)"))) {
    // This duration belongs to a pause whose start is damaged, or that a stray bracket has closed.
    if (closing_line_number_ == line_number_) closed_.reset();
    if (std::exchange(stray_line_number_, line_number_) != line_number_) {
      unreadable.add({line_number_, line_});
    }
    line_is_known_ = true;
  }
  if (depth_ > 0) --depth_;
}

void Java8Log::abandon_open_pause() {
  if (!open_) return;
  unreadable.add({opening_line_number_, opening_line_});
  open_.reset();
  depth_ = 0;
}

void Java8Log::release_closed_pause() {
  if (!closed_) return;
  summary_.begin(*closed_);
  summary_.complete(*closed_);
  closed_.reset();
}

Strings Java8Log::finish(results::Cell& cell) {
  abandon_open_pause();
  release_closed_pause();
  return summary_.describe(cell);
}

}  // namespace

std::unique_ptr<LogReader> make_java8_reader(const LogOptions& options) {
  return std::make_unique<Java8Log>(options);
}

}  // namespace tare::import
