#include "reports/import/gc_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "reports/import/go_log.h"
#include "reports/import/java8_log.h"
#include "reports/import/jvm_log.h"
#include "runtime/base/errors.h"

namespace tare::import {
namespace {

constexpr std::uint64_t kLinesBetweenCalls = 1 << 14;
constexpr std::string_view kJvmFlag = "-Xlog:gc,gc+phases:file=gc.log";

// What one format's reader made of the file.
struct Reading {
  std::string_view format;
  std::string_view no_pause_advice;
  std::uint64_t lines = 0;  // That it took for its own.
  std::uint64_t first_line = 0;
  UnreadableLines unreadable;
  results::Cell cell;
  Strings notices;

  bool take(LineKind kind, std::uint64_t number, std::string_view line) {
    if (kind == LineKind::kForeign) return false;
    if (lines++ == 0) first_line = number;
    if (kind == LineKind::kUnreadable) unreadable.add(number, line);
    return true;
  }

  bool has_pauses() const { return cell.metrics.front().value > 0; }
};

// Text copied from a web page has no-break spaces.
std::string_view with_plain_spaces(std::string_view line, std::string& spare) {
  constexpr std::string_view kNoBreak = "\xc2\xa0";
  if (!has(line, kNoBreak)) return line;
  spare.clear();
  for (std::size_t at = 0; (at = line.find(kNoBreak)) != std::string_view::npos;) {
    spare.append(line.substr(0, at)) += ' ';
    line.remove_prefix(at + kNoBreak.size());
  }
  return spare.append(line);
}

UsageError no_log(const std::string& name, std::uint64_t lines) {
  return UsageError(
      name + (lines == 0 ? ": it is empty"
                         : ": no line of it is from Go's gctrace or the JVM's GC log"),
      fmt::format("run Go with GODEBUG=gctrace=1 and keep standard error, or java with {}",
                  kJvmFlag));
}

// To the count of pauses, which every table shows.
void add_note(results::Cell& cell, const std::string& sentence) {
  std::string& note = cell.metrics.front().note;
  note += (note.empty() ? "" : "; ") + sentence;
}

void tell_of_unreadable(const UnreadableLines& unreadable, const std::string& name,
                        ImportedLog& log) {
  log.cell.checks.push_back({"unreadable_lines", unreadable.count});
  if (unreadable.count == 0) return;
  const std::string sentence =
      unreadable.count == 1
          ? "1 line of a pause can't be read, and is left out"
          : fmt::format("{} lines of pauses can't be read, and are left out", unreadable.count);
  std::string notice = fmt::format("{}: {}:", name, sentence);
  results::Series shown{.name = "unreadable_lines", .columns = {"repetition", "line", "text"}};
  for (const auto& [number, text] : unreadable.shown) {
    notice += fmt::format("\n  line {}: {}", number, text);
    shown.rows.push_back({1.0, static_cast<double>(number), text});
  }
  if (unreadable.count > unreadable.shown.size()) notice += "\n  ...";
  log.notices.push_back(std::move(notice));
  log.cell.series.push_back(std::move(shown));
  add_note(log.cell, sentence);
}

void tell_of_no_pause(std::string_view advice, const std::string& name, ImportedLog& log) {
  log.notices.push_back(fmt::format("{}: {}", name, advice));
  for (results::Metric& metric : log.cell.metrics) {
    (metric.value ? metric.note : metric.reason) = advice;
  }
}

// The one format that has pauses. If none has, the one with the most lines, unreadable ones first.
Reading& choose_reading(std::span<Reading> readings, const std::string& name) {
  Reading* chosen = nullptr;
  for (Reading& reading : readings) {
    if (!reading.has_pauses()) continue;
    if (chosen != nullptr) {
      throw UsageError(
          fmt::format("{}: it holds both {} (line {}) and {} (line {})", name, chosen->format,
                      chosen->first_line, reading.format, reading.first_line),
          "import each alone: grep 'ms clock' FILE picks Go's lines, grep 'GC(' FILE those of Java "
          "9 and later, and grep -v the rest");
    }
    chosen = &reading;
  }
  if (chosen != nullptr) return *chosen;
  return *std::ranges::max_element(readings, {}, [](const Reading& reading) {
    return std::pair(reading.unreadable.count, reading.lines);
  });
}

}  // namespace

ImportedLog read_gc_log(LineReader& lines, bool go_stops_the_world,
                        FunctionRef<void()> now_and_then) {
  const std::string jvm_advice =
      fmt::format("the log has no pause: java {} would record them, as would -Xlog:gc*", kJvmFlag);
  std::array readings{
      Reading{"Go's log", "the log has no pause"}, Reading{"the JVM's", jvm_advice},
      Reading{"Java 8's",
              "the log has no pause of Serial, Parallel, CMS or G1: -XX:+PrintGC records them"}};
  auto& [of_go, of_jvm, of_java8] = readings;
  GoLog go(go_stops_the_world);
  JvmLog jvm;
  Java8Log java8(of_java8.unreadable);
  std::uint64_t other_lines = 0;
  std::string spare;
  while (const auto raw = lines.next()) {
    const std::string_view line = with_plain_spaces(*raw, spare);
    const std::uint64_t number = lines.line_number();
    if (number % kLinesBetweenCalls == 0) now_and_then();
    if (!of_go.take(go.read(line), number, line) && !of_jvm.take(jvm.read(line), number, line) &&
        !trim(line).empty() && !of_java8.take(java8.read(line, number), number, line)) {
      ++other_lines;
    }
  }

  const std::string& name = lines.name();
  std::uint64_t taken_lines = 0;
  for (Reading& reading : readings) {
    taken_lines += reading.lines;
    reading.cell = {.workload = "imported",
                    .family = "imported",
                    .tracer = "null",
                    .probes = "off",
                    .input = name};
  }
  if (taken_lines == 0) throw no_log(name, other_lines);
  of_go.notices = go.describe(of_go.cell);
  of_jvm.notices = jvm.describe(of_jvm.cell);
  of_java8.notices = java8.describe(of_java8.cell);

  Reading& chosen = choose_reading(readings, name);
  const bool lacks_pauses = !chosen.has_pauses() && chosen.unreadable.count == 0;
  ImportedLog log{std::move(chosen.cell)};
  log.cell.checks.push_back({"other_lines", other_lines + taken_lines - chosen.lines});
  if (lacks_pauses) tell_of_no_pause(chosen.no_pause_advice, name, log);
  for (const std::string& notice : chosen.notices) {
    log.notices.push_back(fmt::format("{}: {}", name, notice));
    add_note(log.cell, notice);
  }
  tell_of_unreadable(chosen.unreadable, name, log);
  return log;
}

}  // namespace tare::import
