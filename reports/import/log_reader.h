// What the reader of one log format must do. logs.cc gives it a file's lines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reports/model/results.h"
#include "runtime/base/strings.h"

namespace tare::import {

struct LogOptions {
  // Under GODEBUG=gcstoptheworld=1, Go's lines look the same, but a whole cycle is one pause.
  bool go_stops_the_world = false;
  // Gives each percentile the bounds that it would have if the log's pauses were independent.
  bool with_bounds = false;
  bool for_pooling = false;  // Adds the series `holds`.
};

struct LogLine {
  std::uint64_t number = 0;
  std::string_view text;  // Never blank, and valid only until LogReader::read returns.
};

enum class LineKind : std::uint8_t {
  kForeign,     // The program's own output, or a line of another format.
  kKnown,       // A line of this format, with or without a pause.
  kUnreadable,  // A line of this format about a pause whose duration can't be read.
};

// Counts the pauses that can't be read, and keeps the first few lines to show.
struct UnreadableLines {
  static constexpr std::size_t kMostShown = 10;
  static constexpr std::size_t kMostShownBytes = 200;

  void add(const LogLine& line) {
    if (++count > kMostShown) return;
    shown.emplace_back(line.number, line.text.substr(0, kMostShownBytes));
  }

  std::uint64_t count = 0;
  std::vector<std::pair<std::uint64_t, std::string>> shown;  // Line numbers and text.
};

class LogReader {
 public:
  virtual ~LogReader() = default;

  // Gets every line that was foreign to the formats above its own in the table.
  virtual LineKind read(const LogLine& line) = 0;
  // Called once, after the last line. Gives `cell` its collector and figures, of which the count of
  // pauses comes first. Returns notices for the user. May throw UsageError, naming `cell.input`.
  virtual Strings finish(results::Cell& cell) = 0;

  // The caller adds each line for which read() returns kUnreadable. A reader whose pauses span
  // several lines adds the first of them itself.
  UnreadableLines unreadable;
};

using MakeLogReader = std::unique_ptr<LogReader>(const LogOptions& options);

}  // namespace tare::import
