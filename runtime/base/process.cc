#include "runtime/base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "runtime/base/clock.h"
#include "runtime/base/units.h"

namespace tare {
namespace {

std::vector<char*> c_strings(const Strings& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

}  // namespace

Strings own_environment() {
  Strings variables;
  for (char** each = environ; each != nullptr && *each != nullptr; ++each) {
    variables.emplace_back(*each);
  }
  return variables;
}

pid_t start_program(const Strings& command, const StartOptions& options) {
  const std::string failure = "cannot start " + command.at(0);
  const std::vector<char*> arguments = c_strings(command);
  const std::vector<char*> environment = c_strings(options.environment);
  // Copied to higher numbers first, in case one has a number that another is to take.
  const auto count = static_cast<int>(options.descriptors.size());
  std::vector<OwnedFd> copies;
  copies.reserve(options.descriptors.size());
  for (const int fd : options.descriptors) {
    copies.emplace_back(
        fd == kNullDevice ? fd : checked(fcntl(fd, F_DUPFD_CLOEXEC, count), failure.c_str()));
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; const OwnedFd& copy : copies) {
    if (copy.get() == kNullDevice) {
      posix_spawn_file_actions_addopen(&actions, fd++, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, copy.get(), fd++);
    }
  }
  if (!options.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (options.leads_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(),
                                 environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), failure);
  return child;
}

pid_t fork_child(FunctionRef<void()> body) {
  const pid_t child = checked(fork(), "cannot start a process");
  if (child != 0) return child;
  try {
    body();
  } catch (const std::exception& error) {
    dprintf(STDERR_FILENO, "%s\n", error.what());
    _exit(1);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

void become_program(const Strings& command) noexcept {
  const std::vector<char*> arguments = c_strings(command);
  execv(arguments[0], arguments.data());
  exit_unstarted(command[0]);
}

void exit_unstarted(const std::string& program) noexcept {
  dprintf(STDERR_FILENO, "cannot start %s: %s\n", program.c_str(), std::strerror(errno));
  _exit(127);
}

ExitStatus ExitStatus::of(int wait_status) {
  if (WIFSIGNALED(wait_status)) return {.signal = WTERMSIG(wait_status)};
  return {.code = WEXITSTATUS(wait_status)};
}

bool has_ended(pid_t child) noexcept {
  siginfo_t end{};
  return waitid(P_PID, static_cast<id_t>(child), &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         end.si_pid != 0;
}

ExitStatus wait_for_exit(pid_t child) noexcept {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return {};
  }
  return ExitStatus::of(status);
}

void kill_child(pid_t child) noexcept {
  if (!has_ended(child)) kill(child, SIGKILL);
  wait_for_exit(child);
}

std::pair<OwnedFd, OwnedFd> socket_pair(int type) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  return {OwnedFd(ends[0]), OwnedFd(ends[1])};
}

OutputFile::OutputFile() : file_(checked(memfd_create("output", MFD_CLOEXEC), "memfd_create")) {}

std::string OutputFile::text() const {
  std::string all;
  std::array<char, 4 * kKiB> block{};
  while (true) {
    const ssize_t got = pread(fd(), block.data(), block.size(), static_cast<off_t>(all.size()));
    if (got <= 0) return all;
    all.append(block.data(), static_cast<std::size_t>(got));
  }
}

OutputPipe::OutputPipe(std::size_t kept_bytes) : kept_bytes_(kept_bytes) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  reader = OwnedFd(ends[0]);
  writer = OwnedFd(ends[1]);
  fcntl(reader.get(), F_SETFL, O_NONBLOCK);
}

void OutputPipe::drain() {
  if (reader.get() < 0) return;
  // A pipe holds 16 pages.
  std::vector<char> block(16 * static_cast<std::size_t>(getpagesize()));
  const ssize_t got = read(reader.get(), block.data(), block.size());
  if (got == 0) reader.close();
  if (got > 0) text_.append(block.data(), static_cast<std::size_t>(got));
  // Trims only at twice the limit, or each read would copy the whole text.
  if (text_.size() > 2 * kept_bytes_) text_ = text();
}

std::string OutputPipe::text() const {
  return text_.substr(text_.size() - std::min(text_.size(), kept_bytes_));
}

ProgramResult run_program(const Strings& command, StartOptions options, double timeout_s) {
  OutputPipe output(64 * kMiB);
  OutputPipe errors(64 * kMiB);
  options.descriptors = {kNullDevice, output.writer.get(), errors.writer.get()};
  const std::uint64_t start_ns = monotonic_ns();
  const pid_t child = start_program(command, options);
  output.writer.close();
  errors.writer.close();
  bool ended = false;
  while (!ended && static_cast<double>(monotonic_ns() - start_ns) < timeout_s * kNsPerSecond) {
    // The pipes usually close just before the child ends, but its own children may hold them open.
    std::array<pollfd, 2> pipes{{{output.reader.get(), POLLIN}, {errors.reader.get(), POLLIN}}};
    poll(pipes.data(), pipes.size(), pipes[0].fd < 0 && pipes[1].fd < 0 ? 1 : 20);
    ended = has_ended(child);
    output.drain();
    errors.drain();
  }
  if (options.leads_group) kill(-child, SIGKILL);
  if (!ended) kill(child, SIGKILL);
  return {wait_for_exit(child), !ended, output.text(), errors.text()};
}

}  // namespace tare
