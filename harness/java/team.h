// Runs a port's workers, each on a thread of its own, and serves the native methods of Host.java.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "harness/java/jvm.h"
#include "harness/java/port.h"
#include "workloads/support/stalls.h"

namespace tare::java {

inline constexpr const char* kHostClass = "tare/Host";
std::span<const NativeMethod> host_methods();

struct TeamResult {
  std::uint64_t count = 0;              // The sum of what work() returned.
  std::uint64_t allocated_bytes = 0;    // By the workers, in the timed region.
  std::vector<std::uint64_t> verified;  // What each worker's verify() returned.
};

// Times from when the last worker has warmed up until the last has finished. If one fails, the
// others end without it, and its exception is thrown.
TeamResult run_team(const Jvm& jvm, Port& port, Stalls& stalls, std::size_t workers);

}  // namespace tare::java
