// The lines of GODEBUG=gctrace=1, wherever they start within a line of the file:
//
//   gc7(2): 2+0+1000+1 us, 2 -> 4 MB, ...                             to Go 1.4: one pause
//   gc 7 @0.3s 2%: 0.2+2.3+0.07+0.7+0.5 ms clock, ..., 5->5->1 MB     1.5: first and last term
//   gc 7 @0.3s 2%: 0.06+0.66+0.007 ms clock, ..., 4->4->0 MB          since 1.6: likewise
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "reports/import/log_lines.h"
#include "reports/import/pause_tally.h"
#include "reports/import/scanner.h"

namespace tare::import {

class GoLog {
 public:
  // Under GODEBUG=gcstoptheworld=1 the lines look the same, but every term is part of one pause.
  explicit GoLog(bool stops_the_world) : stops_the_world_(stops_the_world) {}

  LineKind read(std::string_view line);
  // Returns what a reader must be told.
  Strings describe(results::Cell& cell) const;

 private:
  bool read_old_cycle(Scanner scanner);
  bool read_cycle(Scanner scanner);
  void add(LoggedPause pause);
  void count_cycle(std::uint64_t paused_ns, std::optional<std::uint64_t> used_bytes);

  bool stops_the_world_;
  bool rest_is_counted_ = false;  // The last cycle's line was broken off before its times ended.
  PauseTally pauses_;
  std::uint64_t processes_ = 0;
  std::uint64_t cycles_ = 0;
  std::uint64_t forced_cycles_ = 0;
  std::optional<std::uint64_t> most_paused_ns_;
  std::optional<std::uint64_t> most_used_bytes_;
};

}  // namespace tare::import
