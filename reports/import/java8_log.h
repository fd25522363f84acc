// The JVM's log up to Java 8 (-XX:+PrintGC, -XX:+PrintGCDetails), which nests brackets:
//
//   0.075: [GC (Allocation Failure) [PSYoungGen: 16K->2K(18K)] 16K->10K(62K), 0.0071754 secs]
//   0.135: [GC pause (G1 Evacuation Pause) (young)0.208: [GC concurrent-mark-start]
//    51712K->49664K(65536K), 0.0820480 secs]
//
// A pause is a bracket that opens with "[GC" or "[Full GC", and is no concurrent phase. Its start
// is the stamp before it, and its duration stands before the matching "]", which may be many lines
// later. Brackets inside it are its parts, or what concurrent threads wrote meanwhile, so only the
// sizes outside them are the whole heap's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "reports/import/jvm_clock.h"
#include "reports/import/jvm_summary.h"
#include "reports/import/log_lines.h"

namespace tare::import {

class Java8Log {
 public:
  // A pause proves unreadable only on a later line, so it goes to `unreadable`, under its first
  // line, and `read` never returns kUnreadable.
  explicit Java8Log(UnreadableLines& unreadable) : unreadable_(unreadable) {}

  LineKind read(std::string_view line, std::uint64_t number);
  // Called once, after the last line. Returns what a reader must be told.
  Strings describe(results::Cell& cell);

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

  UnreadableLines& unreadable_;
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

  // Open brackets. They count from the open pause's own, if there is one.
  std::size_t depth_ = 0;
  std::optional<LoggedPause> open_;
  UnreadableLines::Line opening_line_;
  bool may_hold_scavenge_ = false;
  // Kept until the next pause opens, as G1's details give the heap on a later line.
  std::optional<LoggedPause> closed_;
  std::uint64_t closing_line_number_ = 0;
  std::uint64_t stray_line_number_ = 0;  // The last with a duration that belongs to no open pause.
};

}  // namespace tare::import
