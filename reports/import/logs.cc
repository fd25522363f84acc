#include "reports/import/logs.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "reports/import/formats.h"
#include "reports/import/scanner.h"
#include "runtime/base/errors.h"
#include "tare/traits.h"

namespace tare::import {
namespace {

constexpr std::uint64_t kLinesBetweenProgress = 1 << 14;

// A format that the file may prove to have, and what its reader has found.
struct Candidate {
  const Format* format = nullptr;
  std::unique_ptr<LogReader> reader;
  std::uint64_t known_lines = 0;
  std::uint64_t first_line = 0;
  results::Cell cell;
  Strings notices;

  bool has_pauses() const { return cell.metrics.front().value > 0; }
};

// Gives the line to each reader in turn, until one knows it. Returns whether any did.
bool offer_line(std::vector<Candidate>& candidates, const LogLine& line) {
  for (Candidate& candidate : candidates) {
    const LineKind kind = candidate.reader->read(line);
    if (kind == LineKind::kForeign) continue;
    if (candidate.known_lines++ == 0) candidate.first_line = line.number;
    if (kind == LineKind::kUnreadable) candidate.reader->unreadable.add(line);
    return true;
  }
  return false;
}

// The first letter settles it for most lines, which saves a call.
bool is_blank(std::string_view line) {
  return line.empty() || (line.front() <= ' ' && trim(line).empty());
}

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

// The note goes on the count of pauses, because every table shows that metric.
void add_note(results::Cell& cell, const std::string& sentence) {
  std::string& note = cell.metrics.front().note;
  note += (note.empty() ? "" : "; ") + sentence;
}

void report_unreadable(const UnreadableLines& unreadable, const std::string& name,
                       ImportedLog& log) {
  log.cell.checks.push_back({"unreadable_lines", unreadable.count});
  if (unreadable.count == 0) return;
  const std::string sentence =
      unreadable.count == 1
          ? "1 line of a pause can't be read, and is left out"
          : fmt::format("{} lines of pauses can't be read, and are left out", unreadable.count);
  std::string notice = fmt::format("{}: {}:", name, sentence);
  Series shown{.name = "unreadable_lines", .columns = {"repetition", "line", "text"}};
  for (const auto& [number, text] : unreadable.shown) {
    notice += fmt::format("\n  line {}: {}", number, text);
    shown.rows.push_back({1.0, static_cast<double>(number), text});
  }
  if (unreadable.count > unreadable.shown.size()) notice += "\n  ...";
  log.notices.push_back(std::move(notice));
  log.cell.series.push_back(std::move(shown));
  add_note(log.cell, sentence);
}

void report_no_pause(std::string_view cause, const std::string& name, ImportedLog& log) {
  log.notices.push_back(fmt::format("{}: {}", name, cause));
  for (Metric& metric : log.cell.metrics) {
    (metric.value ? metric.note : metric.reason) = cause;
  }
}

UsageError two_formats(const Candidate& first, const Candidate& second, const std::string& name) {
  const Format& picked = *(first.format->grep_pattern.empty() ? second : first).format;
  return UsageError(
      fmt::format("{}: it holds both {} (line {}) and {} (line {})", name, first.format->name,
                  first.first_line, second.format->name, second.first_line),
      fmt::format("import each alone: grep '{}' FILE picks the lines of {}, and grep -v the rest",
                  picked.grep_pattern, picked.name));
}

// Chooses the one format that found pauses. If none did, it chooses the one with the most
// unreadable pauses, and then the one that knew the most lines.
Candidate& choose_format(std::vector<Candidate>& candidates, const std::string& name) {
  Candidate* chosen = nullptr;
  for (Candidate& candidate : candidates) {
    if (!candidate.has_pauses()) continue;
    if (chosen != nullptr) throw two_formats(*chosen, candidate, name);
    chosen = &candidate;
  }
  if (chosen != nullptr) return *chosen;
  return *std::ranges::max_element(candidates, {}, [](const Candidate& candidate) {
    return std::pair(candidate.reader->unreadable.count, candidate.known_lines);
  });
}

}  // namespace

ImportedLog read_log(LineReader& lines, const LogOptions& options,
                     FunctionRef<void()> on_progress) {
  std::vector<Candidate> candidates;
  for (const Format& format : formats()) {
    if (format.make_log_reader == nullptr) continue;
    candidates.push_back({&format, format.make_log_reader(options)});
  }
  std::uint64_t all_lines = 0;  // Blank ones don't count.
  bool any_is_known = false;
  std::string spare;
  while (const auto raw = lines.next()) {
    const LogLine line{lines.line_number(), with_plain_spaces(*raw, spare)};
    if (line.number % kLinesBetweenProgress == 0) on_progress();
    if (is_blank(line.text)) continue;
    ++all_lines;
    if (offer_line(candidates, line)) any_is_known = true;
  }
  const std::string& name = lines.name();
  if (!any_is_known) throw unknown_format(name, all_lines == 0, Accepted::kDocumentsAndLogs);

  for (Candidate& candidate : candidates) {
    candidate.cell = {.workload = results::kImportedLog,
                      .family = results::kImportedLog,
                      .tracer = std::string(kBaselineTracer),
                      .probes = std::string(kNoProbes),
                      .input = name};
    candidate.notices = candidate.reader->finish(candidate.cell);
  }
  Candidate& chosen = choose_format(candidates, name);
  const bool lacks_pauses = !chosen.has_pauses() && chosen.reader->unreadable.count == 0;
  ImportedLog log{std::move(chosen.cell)};
  log.cell.name = fmt::format("imported/{}/{}", log.cell.collector, name);
  log.cell.checks.push_back({"other_lines", all_lines - chosen.known_lines});
  if (lacks_pauses) report_no_pause(chosen.format->no_pause_cause, name, log);
  for (const std::string& notice : chosen.notices) {
    log.notices.push_back(fmt::format("{}: {}", name, notice));
    add_note(log.cell, notice);
  }
  report_unreadable(chosen.reader->unreadable, name, log);
  return log;
}

}  // namespace tare::import
