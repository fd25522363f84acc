// The JVM's unified log (-Xlog, since Java 9), with any decorations or none:
//
//   [31.249s][info][gc] GC(0) Pause Young (G1 Evacuation Pause) 24M->11M(256M) 7.965ms
//   [0.142s][info][gc,phases] GC(0) Y: Pause Mark Start (Major) 0.029ms
//   [0.149s][info][gc] GC(0) Major Collection (Warmup) 14M(11%)->22M(17%) 0.007s
//
// ZGC and Shenandoah give the heap on other lines of a cycle, mostly after its pauses, so pauses
// wait until their cycle can have no more to say.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "reports/import/jvm_clock.h"
#include "reports/import/jvm_summary.h"
#include "reports/import/log_lines.h"
#include "runtime/base/strings.h"

namespace tare::import {

class JvmLog {
 public:
  LineKind read(std::string_view line);
  // Called once, after the last line. Returns what a reader must be told.
  Strings describe(results::Cell& cell);

 private:
  struct Cycle {
    std::uint64_t id = 0;
    LoggedPause heap;  // Only its sizes count: the most used, and the last live and committed.
    std::vector<LoggedPause> pauses;
  };
  struct HeldPause {
    std::uint64_t id = 0;
    LoggedPause pause;
  };

  LineKind read_text(std::string_view line);
  bool read_stall(std::string_view line);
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
  std::vector<Cycle> open_;        // Oldest first.
  std::optional<HeldPause> full_;  // Until the next pause shows that it did not include this one.
  // The latest IDs with a pause. A concurrent cycle's pauses lie among those of later young ones.
  std::vector<std::uint64_t> counted_;
  std::uint64_t cycles_ = 0;
  std::uint64_t dropped_messages_ = 0;
  std::uint64_t stalls_ = 0;
  std::uint64_t longest_stall_ns_ = 0;
};

}  // namespace tare::import
