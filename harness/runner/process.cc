#include "harness/runner/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>
#include <system_error>

#include "harness/runner/interrupt.h"
#include "harness/runner/keeper.h"
#include "runtime/base/clock.h"
#include "runtime/base/units.h"

namespace tare::runner {
namespace {

constexpr std::size_t kOutputBytes = 4 * kMiB;
constexpr std::size_t kErrorBytes = 2 * kKiB;
constexpr std::size_t kErrorLines = 12;

[[noreturn]] void throw_errno(const char* call) {
  throw std::system_error(errno, std::generic_category(), call);
}

// A pipe, and the last bytes that came through it.
class Capture {
 public:
  explicit Capture(std::size_t limit_bytes) : limit_bytes_(limit_bytes) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("pipe");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
    fcntl(reader.get(), F_SETFL, O_NONBLOCK);
  }

  // Takes up to a full pipe's worth, so a program that never stops writing still times out.
  void drain() {
    std::array<char, 64 * kKiB> buffer{};
    const ssize_t got = read(reader.get(), buffer.data(), buffer.size());
    if (got == 0) reader.close();
    if (got > 0) text.append(buffer.data(), static_cast<std::size_t>(got));
    if (text.size() > limit_bytes_) text.erase(0, text.size() - limit_bytes_);
  }

  Descriptor reader;
  Descriptor writer;
  std::string text;

 private:
  std::size_t limit_bytes_;
};

// tare's side of a keeper.
class Keeper {
 public:
  Keeper(const Launch& launch, const ScratchFolder& scratch, int output, int errors) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw_errno("socketpair");
    }
    lifeline_ = Descriptor(ends[0]);
    const Descriptor far_end(ends[1]);
    pid_ = fork();
    if (pid_ < 0) throw_errno("fork");
    if (pid_ == 0) become_keeper(launch, scratch, {far_end.get(), output, errors});
  }
  ~Keeper() {
    end_subject();
    waitpid(pid_, nullptr, 0);
  }

  int lifeline() const { return lifeline_.get(); }
  void end_subject() { shutdown(lifeline_.get(), SHUT_WR); }

  // Empty if the keeper died first.
  std::optional<KeeperReport> await_report() {
    KeeperReport report;
    if (recv(lifeline_.get(), &report, sizeof report, 0) != sizeof report) return std::nullopt;
    return report;
  }

 private:
  Descriptor lifeline_;
  pid_t pid_ = 0;
};

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", signal);
}

std::string how_it_ended(const KeeperReport& report, double timeout_s) {
  if (report.cut_short) {
    const std::string timed_out = fmt::format("timed out after {} s", timeout_s);
    if (report.stopped_by == 0) return timed_out + " (--timeout allows more)";
    return fmt::format("was stopped by {} and {}", signal_name(report.stopped_by), timed_out);
  }
  if (WIFEXITED(report.wait_status)) {
    return fmt::format("exited with code {}", WEXITSTATUS(report.wait_status));
  }
  const int signal = WTERMSIG(report.wait_status);
  return fmt::format("was killed by {} ({})", signal_name(signal),
                     signal == SIGKILL ? "perhaps for want of memory" : strsignal(signal));
}

std::string last_lines(std::string_view text) {
  text = trim(text);
  while (static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n')) >= kErrorLines) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return printable(text);
}

}  // namespace

std::string Ending::account(std::string_view subject) const {
  return fmt::format("{} {}{}{}", subject, how, errors.empty() ? "" : "; it last wrote:\n", errors);
}

Ending run_process(const Launch& launch, const ScratchFolder& scratch) {
  throw_if_interrupted();
  Capture output(kOutputBytes);
  Capture errors(kErrorBytes);
  Keeper keeper(launch, scratch, output.writer.get(), errors.writer.get());
  output.writer.close();
  errors.writer.close();

  const std::uint64_t start_ns = monotonic_ns();
  for (double next_tick_s = 1;;) {
    const double elapsed_s = static_cast<double>(monotonic_ns() - start_ns) / kNsPerSecond;
    if (elapsed_s >= launch.timeout_s) break;
    if (elapsed_s >= next_tick_s) {
      next_tick_s = elapsed_s + 1;
      if (launch.each_second) launch.each_second();
    }
    std::array<pollfd, 3> watched{{{keeper.lifeline(), POLLIN, 0},
                                   {output.reader.get(), POLLIN, 0},
                                   {errors.reader.get(), POLLIN, 0}}};
    const double wait_s = std::min(launch.timeout_s, next_tick_s) - elapsed_s;
    poll(watched.data(), watched.size(), static_cast<int>(wait_s * 1000) + 1);
    throw_if_interrupted();
    if (watched[0].revents != 0) break;
    if (watched[1].revents != 0) output.drain();
    if (watched[2].revents != 0) errors.drain();
  }
  keeper.end_subject();
  const std::optional<KeeperReport> report = keeper.await_report();
  // A signal to every process of the job may have reached the subject first: that is no failure.
  throw_if_interrupted();
  output.drain();
  errors.drain();

  Ending ending{.output = std::move(output.text), .errors = last_lines(errors.text)};
  ending.how =
      report ? how_it_ended(*report, launch.timeout_s) : "lost the process that watched it";
  if (report && !report->cut_short && WIFEXITED(report->wait_status)) {
    ending.exit_code = WEXITSTATUS(report->wait_status);
  }
  return ending;
}

}  // namespace tare::runner
