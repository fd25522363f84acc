// Runs a program that may crash, hang or leave processes behind.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/errors.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"
#include "runtime/base/strings.h"

namespace tare::launch {

struct Launch {
  Strings command;  // A path, then the arguments.
  double timeout_s = 0;
  std::vector<unsigned> cpus;         // Empty for all that tare may use.
  std::function<void()> each_second;  // If set, called while the program runs.
  // If not 0: after the program exits with 0, how long the processes that it started have to end.
  double linger_s = 0;
  std::optional<unsigned> start_cpu;  // The program starts on this CPU, and is then free to move.
  // Makes the program's requests to turn off address randomisation fail. It then can't gain
  // privileges either, as from a file's capabilities.
  bool keeps_addresses_random = false;
  // If not 0: when tare ends the program, its processes get SIGTERM, and it has this long to exit.
  double grace_s = 0;
};

struct LaunchResult {
  int exit_code = -1;  // -1 unless it exited.
  std::string how;     // "exited with code 3", "was killed by SIGSEGV (Segmentation fault)"...
  std::string output;  // The last few MiB of its standard output,
  std::string errors;  // and the last few lines of its standard error.
  bool timed_out = false;
  double seconds = 0;
  std::uint64_t cpu_ns = 0;  // Of the program and the children that it waited for.
  Strings leftovers;         // The names of the processes that outlived Launch::linger_s.

  // A message: `subject`, then `how`, then the errors.
  std::string message(std::string_view subject) const;
};

// The texts of LaunchResult::how.
std::string how_it_exited(const ExitStatus& status);
std::string how_it_timed_out(double timeout_s);

// Sets a time by which every later program is ended, whatever its own timeout. Empty removes it.
void set_deadline(std::optional<double> seconds_from_now);

// The program gets `scratch` as its TMPDIR and nothing on standard input. However this returns, or
// if tare is killed, every process that the program started is gone. Throws Interrupted.
// The calling process must have one thread.
LaunchResult run_process(const Launch& launch, const ScratchFolder& scratch);

// The same for launches 0 to `count` - 1, up to `at_once` at a time, each with a scratch folder of
// its own. `launch_of` is asked just before each starts, and may decline.
void run_processes(std::size_t count, std::size_t at_once,
                   const std::function<std::optional<Launch>(std::size_t)>& launch_of,
                   const std::function<void(std::size_t, const LaunchResult&)>& on_end);

}  // namespace tare::launch
