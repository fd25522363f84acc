// How sinks report what they counted.
#pragma once

#include <array>
#include <cstdint>

#include "tare/probe_sink.h"

namespace tare {

using HitCounts = std::array<std::uint64_t, kProbeNames.size()>;  // By Probe.

std::uint64_t total_of(const HitCounts& counts) noexcept;
// Both are named probe_hits.
Metric hits_metric(const HitCounts& counts);
Series hits_series(const HitCounts& counts);

}  // namespace tare
