// Starts child processes and waits for them. A program with threads may call all of this.
// Whatever can fail throws std::system_error.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "runtime/base/function_ref.h"
#include "runtime/base/owned_fd.h"
#include "runtime/base/strings.h"

namespace tare {

// "NAME=VALUE" for each variable of this process.
Strings own_environment();

inline constexpr int kNullDevice = -1;

struct StartOptions {
  // Which of this process's descriptors become the program's 0, 1, 2 and so on.
  std::vector<int> descriptors{kNullDevice, STDOUT_FILENO, STDERR_FILENO};
  Strings environment = own_environment();
  std::string folder;        // Its working folder; empty for this process's.
  bool leads_group = false;  // It starts a process group, whose ID is its own.
};

// `command` is a path or a name on PATH, then the arguments. The caller must wait for the child.
pid_t start_program(const Strings& command, const StartOptions& options = {});

// Forks, for code that needs a copy of this process. The child runs `body` and exits with 0, or
// with 1 if an exception escapes, and runs no destructor or exit handler on the way out.
pid_t fork_child(FunctionRef<void()> body);

// Replaces this process with the program at the path `command[0]`. If that fails, it says why on
// standard error and exits with 127, as a shell does.
[[noreturn]] void become_program(const Strings& command) noexcept;
[[noreturn]] void exit_unstarted(const std::string& program) noexcept;  // Just the failure.

struct ExitStatus {
  // -1 unless the child exited. A process that ignores SIGCHLD learns neither of these.
  int code = -1;
  int signal = 0;  // The signal that killed it, if one did.

  static ExitStatus of(int wait_status);
  int shell_code() const { return signal != 0 ? 128 + signal : code; }
};

// Does not block, and leaves the child unreaped, so its ID can't pass to another process.
bool has_ended(pid_t child) noexcept;
// Both reap the child.
ExitStatus wait_for_exit(pid_t child) noexcept;
void kill_child(pid_t child) noexcept;

// Two connected Unix sockets of that type, such as SOCK_STREAM, which close on exec.
std::pair<OwnedFd, OwnedFd> socket_pair(int type);

// Collects the output of a child that nobody reads from while it runs. It is a file in memory, so
// it never fills up and blocks the child as a pipe would.
class OutputFile {
 public:
  OutputFile();
  int fd() const { return file_.get(); }
  std::string text() const;

 private:
  OwnedFd file_;
};

// Collects the output of a child that may write without end, and keeps only the last bytes.
class OutputPipe {
 public:
  explicit OutputPipe(std::size_t kept_bytes);

  // Reads at most one pipeful without blocking, so the caller can watch a deadline in between.
  void drain();
  std::string text() const;

  OwnedFd reader;  // Closed by drain() at the end of the stream.
  OwnedFd writer;  // For the child. Close it here once the child has started.

 private:
  std::size_t kept_bytes_;
  std::string text_;
};

struct ProgramResult {
  ExitStatus status;
  bool timed_out = false;  // It was then killed.
  std::string output;      // The last 64 MiB of its standard output,
  std::string errors;      // and of its standard error.
};

// Runs the program to its end, with nothing on standard input. If it leads a group, what is left of
// that group is killed too. harness/launch/process.h runs programs that need closer watching.
ProgramResult run_program(const Strings& command, StartOptions options = {},
                          double timeout_s = std::numeric_limits<double>::infinity());

}  // namespace tare
