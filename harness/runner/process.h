// Runs a program that may crash, hang or leave processes behind.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/runner/paths.h"
#include "harness/runner/text.h"

namespace tare::runner {

struct Launch {
  Words command;  // A path, then the arguments.
  double timeout_s = 0;
  std::vector<unsigned> cpus;         // Empty for all that tare may use.
  std::function<void()> each_second;  // Optional.
};

struct Ending {
  int exit_code = -1;  // -1 unless it exited.
  std::string how;     // "exited with code 3", "was killed by SIGSEGV (Segmentation fault)"...
  std::string output;  // The last few MiB of its standard output,
  std::string errors;  // and the last few lines of its standard error.

  // "SUBJECT HOW", then the errors.
  std::string account(std::string_view subject) const;
};

// The program gets `scratch` as its TMPDIR and nothing on standard input. However this returns, or
// if tare is killed, every process that the program started is gone. Throws Interrupted.
// The calling process must have one thread.
Ending run_process(const Launch& launch, const ScratchFolder& scratch);

}  // namespace tare::runner
