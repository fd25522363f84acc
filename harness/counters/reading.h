// What the kernel's answers mean.
#pragma once

#include <cstdint>
#include <string>

#include "harness/counters/encoding.h"
#include "tare/metrics.h"

namespace tare::counters {

// As read(2) fills it, given PERF_FORMAT_TOTAL_TIME_ENABLED and PERF_FORMAT_TOTAL_TIME_RUNNING.
struct Reading {
  std::uint64_t count = 0;
  std::uint64_t enabled_ns = 0;
  std::uint64_t running_ns = 0;
};

// What was counted between two readings, scaled up if the counter had to share the PMU.
Metric counted_between(const Encoding& counter, const Reading& first, const Reading& last);

// A null, with the cause that `error` from perf_event_open stands for.
Metric not_counted(const Encoding& counter, int error, bool machine_has_pmu);

}  // namespace tare::counters
