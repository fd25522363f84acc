#include "reports/plots/gnuplot.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>

#include "reports/formats/text.h"

namespace tare::reports {
namespace {

constexpr std::chrono::seconds kPatience{60};
constexpr std::size_t kOutputKept = 4096;

// Returns 0 or an errno.
int spawn(const std::string& dir, std::string script, int output, pid_t& child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, dir.c_str());
  std::string program = "gnuplot";
  std::string option = "--default-settings";
  const std::array<char*, 4> arguments{program.data(), option.data(), script.data(), nullptr};
  const int error =
      posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// The end of what the child prints, or nothing if it takes too long to finish.
std::optional<std::string> drain(int pipe) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + kPatience;
  std::string output;
  std::array<char, kOutputKept> buffer{};
  while (Clock::now() < deadline) {
    pollfd readable{.fd = pipe, .events = POLLIN};
    if (poll(&readable, 1, 1000) <= 0) continue;
    const ssize_t got = read(pipe, buffer.data(), buffer.size());
    if (got <= 0) return output;
    output.append(buffer.data(), static_cast<std::size_t>(got));
    if (output.size() > kOutputKept) output.erase(0, output.size() - kOutputKept);
  }
  return std::nullopt;
}

// gnuplot echoes the line at fault and then names the cause.
std::string last_line(std::string_view output) {
  output = output.substr(0, output.find_last_not_of(" \t\r\n") + 1);
  return elide(output.substr(output.rfind('\n') + 1), 200);
}

}  // namespace

std::optional<std::string> run_gnuplot(const std::string& dir, const std::string& script) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    return fmt::format("gnuplot could not be started: {}", std::strerror(errno));
  }
  pid_t child = 0;
  const int error = spawn(dir, script, ends[1], child);
  close(ends[1]);
  const std::optional<std::string> output = error == 0 ? drain(ends[0]) : std::nullopt;
  close(ends[0]);
  if (error == ENOENT) return "gnuplot is not installed (apt install gnuplot-nox)";
  if (error != 0) return fmt::format("gnuplot could not be started: {}", std::strerror(error));

  if (!output) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!output) return fmt::format("gnuplot took over {} s", kPatience.count());
  if (WIFSIGNALED(status)) return fmt::format("gnuplot died of signal {}", WTERMSIG(status));
  if (WEXITSTATUS(status) != 0) return join_nonempty({"gnuplot failed", last_line(*output)}, ": ");
  return std::nullopt;
}

}  // namespace tare::reports
