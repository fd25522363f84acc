// How sinks report what they counted.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "tare/probe_sink.h"

namespace tare {

using HitCounts = std::array<std::uint64_t, kProbeNames.size()>;  // By Probe.

Metric count_metric(std::string name, std::uint64_t count);

std::uint64_t total_of(const HitCounts& counts) noexcept;
// Both are named probe_hits.
Metric hits_metric(const HitCounts& counts);
Series hits_series(const HitCounts& counts);

}  // namespace tare
