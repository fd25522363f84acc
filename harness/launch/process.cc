#include "harness/launch/process.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <list>
#include <optional>
#include <tuple>

#include "harness/launch/interrupt.h"
#include "harness/launch/keeper.h"
#include "runtime/base/clock.h"
#include "runtime/base/process.h"
#include "runtime/base/units.h"

namespace tare::launch {
namespace {

constexpr std::size_t kOutputBytes = 4 * kMiB;
constexpr std::size_t kErrorBytes = 2 * kKiB;
constexpr std::size_t kErrorLines = 12;
constexpr std::uint64_t kLongestGapNs = 2 * kNsPerSecond;

// tare's side of a keeper.
class Keeper {
 public:
  Keeper(const Launch& launch, const ScratchFolder& scratch, int output, int errors) {
    OwnedFd far_end;
    std::tie(lifeline_, far_end) = socket_pair(SOCK_SEQPACKET);
    pid_ = fork_child([&] { run_keeper(launch, scratch, {far_end.get(), output, errors}); });
  }
  ~Keeper() {
    end_subject();
    wait_for_exit(pid_);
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
  OwnedFd lifeline_;
  pid_t pid_ = 0;
};

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", signal);
}

std::string how_it_ended(const KeeperReport& report, double timeout_s) {
  if (!report.was_ended_by_tare) return how_it_exited(report.status);
  if (report.stopped_by == 0) return how_it_timed_out(timeout_s);
  return fmt::format("was stopped by {} and timed out after {} s", signal_name(report.stopped_by),
                     timeout_s);
}

std::string last_lines(std::string_view text) {
  text = trim(text);
  while (static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n')) >= kErrorLines) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return without_controls(text);
}

double monotonic_s() { return static_cast<double>(monotonic_ns()) / kNsPerSecond; }

std::optional<double> deadline_s;  // On the clock of monotonic_s().

// A program, from its start until finish() has collected its result.
class Running {
 public:
  Running(const Launch& launch, const ScratchFolder& scratch)
      : launch_(launch), keeper_(launch, scratch, output_.writer.get(), errors_.writer.get()) {
    output_.writer.close();
    errors_.writer.close();
    if (deadline_s) {
      launch_.timeout_s = std::clamp(*deadline_s - monotonic_s(), 0.0, launch_.timeout_s);
    }
  }

  void add_descriptors(std::vector<pollfd>& watched) const {
    for (const int fd : {keeper_.lifeline(), output_.reader.get(), errors_.reader.get()}) {
      watched.push_back({fd, POLLIN, 0});
    }
  }
  double next_check_in_s() const { return std::min(launch_.timeout_s, next_tick_s_) - elapsed_s(); }

  // Reads its output. Returns whether it has ended or is out of time.
  bool check() {
    // This is called at least once a second, so a longer gap means that the whole job or the
    // machine was suspended. That time doesn't count against the program.
    const std::uint64_t now_ns = monotonic_ns();
    const std::uint64_t gap_ns = now_ns - std::exchange(checked_ns_, now_ns);
    if (gap_ns > kLongestGapNs) start_ns_ += gap_ns - kNsPerSecond;
    output_.drain();
    errors_.drain();
    pollfd lifeline{keeper_.lifeline(), POLLIN, 0};
    if (poll(&lifeline, 1, 0) > 0 || elapsed_s() >= launch_.timeout_s) return true;
    if (elapsed_s() >= next_tick_s_) {
      next_tick_s_ = elapsed_s() + 1;
      if (launch_.each_second) launch_.each_second();
    }
    return false;
  }

  LaunchResult finish() {
    keeper_.end_subject();
    const std::optional<KeeperReport> report = keeper_.await_report();
    // A signal to every process of the job may have reached the subject first: that is no failure.
    throw_if_interrupted();
    output_.drain();
    errors_.drain();
    LaunchResult ended{.how = "lost the process that watched it",
                       .output = output_.text(),
                       .errors = last_lines(errors_.text()),
                       .seconds = elapsed_s()};
    if (!report) return ended;
    ended.how = how_it_ended(*report, launch_.timeout_s);
    ended.timed_out = report->was_ended_by_tare;
    ended.cpu_ns = report->cpu_ns;
    ended.leftovers = pieces_of(without_controls(report->leftovers.data()), '\n');
    if (!report->was_ended_by_tare) ended.exit_code = report->status.code;
    return ended;
  }

 private:
  double elapsed_s() const {
    return static_cast<double>(monotonic_ns() - start_ns_) / kNsPerSecond;
  }

  Launch launch_;
  OutputPipe output_{kOutputBytes};
  OutputPipe errors_{kErrorBytes};
  std::uint64_t start_ns_ = monotonic_ns();  // Before the fork: the child may run first.
  Keeper keeper_;
  std::uint64_t checked_ns_ = start_ns_;
  double next_tick_s_ = 1;
};

// Sleeps until one of the programs has output, has ended, or is due for a check.
void await_any(const std::vector<const Running*>& programs) {
  std::vector<pollfd> watched;
  double wait_s = 1;
  for (const Running* program : programs) {
    program->add_descriptors(watched);
    wait_s = std::min(wait_s, program->next_check_in_s());
  }
  poll(watched.data(), watched.size(), static_cast<int>(std::max(wait_s, 0.0) * 1000) + 1);
  throw_if_interrupted();
}

}  // namespace

std::string how_it_exited(const ExitStatus& status) {
  if (status.signal == 0) return fmt::format("exited with code {}", status.code);
  return fmt::format(
      "was killed by {} ({})", signal_name(status.signal),
      status.signal == SIGKILL ? "perhaps for want of memory" : strsignal(status.signal));
}

std::string how_it_timed_out(double timeout_s) {
  return fmt::format("timed out after {} s (--timeout allows more)", timeout_s);
}

std::string LaunchResult::message(std::string_view subject) const {
  return fmt::format("{} {}{}{}", subject, how, errors.empty() ? "" : "; it last wrote:\n", errors);
}

void set_deadline(std::optional<double> seconds_from_now) {
  deadline_s = seconds_from_now;
  if (deadline_s) *deadline_s += monotonic_s();
}

LaunchResult run_process(const Launch& launch, const ScratchFolder& scratch) {
  throw_if_interrupted();
  Running program(launch, scratch);
  do {
    await_any({&program});
  } while (!program.check());
  return program.finish();
}

void run_processes(std::size_t count, std::size_t at_once,
                   const std::function<std::optional<Launch>(std::size_t)>& launch_of,
                   const std::function<void(std::size_t, const LaunchResult&)>& on_end) {
  struct Slot {
    Slot(std::size_t place, const Launch& launch) : index(place), program(launch, scratch) {}
    std::size_t index;
    ScratchFolder scratch;
    Running program;
  };
  std::list<Slot> slots;
  for (std::size_t next = 0;;) {
    for (; next < count && slots.size() < at_once; ++next) {
      throw_if_interrupted();
      if (const std::optional<Launch> launch = launch_of(next)) slots.emplace_back(next, *launch);
    }
    if (slots.empty()) return;
    std::vector<const Running*> programs;
    programs.reserve(slots.size());
    for (const Slot& slot : slots) programs.push_back(&slot.program);
    await_any(programs);
    slots.remove_if([&](Slot& slot) {
      if (!slot.program.check()) return false;
      on_end(slot.index, slot.program.finish());
      return true;
    });
  }
}

}  // namespace tare::launch
