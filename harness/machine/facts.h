// What `tare doctor` shows of a machine, and every results.json records. docs/formats.md has the
// keys.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/launch/protocol.h"
#include "harness/machine/cpuid.h"

namespace tare::machine {

using Facts = std::vector<results::Named<results::Value>>;

struct MachineQuery {
  std::vector<unsigned> cpus;
  std::vector<launch::Unavailable> missing_peers;
  std::uint64_t noise_window_ns = 20'000'000;  // Short enough for every run.
  std::string root;                            // Put before /proc and /sys, for tests.
  Cpuid cpuid = real_cpuid;
};

// Adds the machine's event sources, PMU, clock, settings, noise and missing software.
void add_measuring_facts(const MachineQuery& query, Facts& facts);

// A program that tare runs, or that reads what tare writes.
struct Tool {
  const char* program;
  const char* needed_for;
  const char* package;
};
std::vector<Tool> missing_tools();

}  // namespace tare::machine
