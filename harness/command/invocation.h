// `tare-command` is the subject that stands in for a user's command. tare starts it as it starts
// any subject (docs/formats.md), and it runs one repetition:
//
//   prepare, start, [await ready, warm up, load, stop], conclude
//
// This is all that tare tells it.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "harness/command/command_line.h"
#include "runtime/base/strings.h"
#include "tare/status.h"

namespace tare::command {

// The collector of a cell that leaves the choice to its program.
inline constexpr const char* kDefaultCollector = "default";

// tare-command takes these names as a service's measured load begins and ends, which a profiler of
// its processes can see.
inline constexpr const char* kNameWhileMeasuring = "tare-measuring";
inline constexpr const char* kNameAfterMeasuring = "tare-stopping";

// The commands around the one that is measured, as typed. Each may be empty.
struct Steps {
  std::string prepare;
  std::string ready;
  std::string load;  // With one, the command is a service.
  std::string conclude;
};

// What a runtime is asked for.
struct RuntimeSettings {
  std::string collector = kDefaultCollector;
  std::optional<std::uint64_t> heap_bytes;
  std::optional<std::uint64_t> headroom_percent;
};

struct Invocation {
  std::string command;
  Steps steps;
  std::string collector = kDefaultCollector;
  Values values;         // The parameters that were set.
  unsigned warmups = 0;  // Runs of the load.
  std::string input;
  std::string output;  // A file for the command's standard output.
  bool shows_output = false;
  bool ignores_failure = false;
  // The command has worked with no limit, so any failure under one means that it is too small.
  bool searches_heap = false;
  std::string counters;
  Strings wrapper;  // A simulator, which is given the command.
  double timeout_s = 0;
  bool validates = false;
  std::string result;

  // Reads the arguments of tare-command. Throws UsageError.
  static Invocation from(const Strings& arguments);
  // The arguments that only a command's subject takes.
  Strings own_arguments() const;

  bool uses_placeholder(const std::string& key) const;
  // The collector, and the parameters `heap` and `headroom`. Throws UsageError.
  RuntimeSettings limits() const;
  // Whether the command may apply those itself, and so be of any runtime.
  bool applies_limits_itself() const;
};

// Ends a repetition that can give no figures.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& reason, results::Status status = results::Status::kFailed)
      : std::runtime_error(reason), status_(status) {}

  results::Status status() const { return status_; }

 private:
  results::Status status_;
};

}  // namespace tare::command
