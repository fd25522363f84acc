// The time of a line of the JVM's unified log, from whichever decorations it has:
//
//   uptime, uptimemillis, uptimenanos   [0.201s] [201ms] [201165138ns]     since the JVM started
//   time, utctime, timemillis           [2027-01-02T21:07:52.238+0530] [1798904272238ms]
//   timenanos                           [414733390602ns]                   since the machine booted
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tare::import {

struct LineTime {
  std::uint64_t ns = 0;
  bool is_uptime = true;  // If not, only differences between times have a meaning.
};

class JvmClock {
 public:
  // Prefers a time since the JVM started.
  std::optional<LineTime> read(std::string_view decorations);

 private:
  // timenanos and uptimenanos look the same. If a log has only one of them, it is taken for an
  // uptime when its first value is small.
  std::optional<bool> lone_nanos_are_uptime_;
};

}  // namespace tare::import
