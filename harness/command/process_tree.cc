#include "harness/command/process_tree.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>

#include "harness/counters/event_set.h"
#include "harness/counters/events/processes.h"
#include "runtime/base/clock.h"
#include "runtime/base/integers.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::command {
namespace {

constexpr long kMemoryIntervalNs = 50'000'000;
constexpr std::uint64_t kStopPatienceNs = 5 * kNsPerSecond;

using counters::descendants;

std::uint64_t status_bytes(pid_t process, std::string_view key) {
  return number_in_file(fmt::format("/proc/{}/status", process), key).value_or(0) * kKiB;
}

// The sum of `key` over the processes. They mostly map the same files, so those count only once.
std::uint64_t resident_bytes(std::string_view key) {
  std::uint64_t private_bytes = 0;
  std::uint64_t file_bytes = 0;
  for (const pid_t process : descendants()) {
    const std::uint64_t all = status_bytes(process, key);
    const std::uint64_t files = std::min(all, status_bytes(process, "RssFile:"));
    private_bytes += all - files;
    file_bytes = std::max(file_bytes, files);
  }
  return private_bytes + file_bytes;
}

// Of a process that has not been reaped, and of the children that it has reaped.
std::uint64_t cpu_ns_of(pid_t process) {
  clockid_t clock{};
  timespec own{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &own);
  // "PID (NAME) STATE ...", where the children's user and system ticks are the 16th and 17th.
  const std::string stat = kernel_text(fmt::format("/proc/{}/stat", process));
  const Strings fields = split(stat.substr(stat.rfind(')') + 1), ' ');
  std::uint64_t ticks = 0;
  for (const std::size_t place : {16U, 17U}) {
    if (place - 2 < fields.size()) ticks += parse_integer(fields[place - 2]).value_or(0);
  }
  return static_cast<std::uint64_t>(own.tv_sec) * kNsPerSecond +
         static_cast<std::uint64_t>(own.tv_nsec) +
         ticks * (kNsPerSecond / static_cast<std::uint64_t>(sysconf(_SC_CLK_TCK)));
}

// Returns when a child has ended, or after kMemoryIntervalNs.
bool await_child_signal() {
  sigset_t child;
  sigemptyset(&child);
  sigaddset(&child, SIGCHLD);
  const timespec interval{.tv_nsec = kMemoryIntervalNs};
  return sigtimedwait(&child, nullptr, &interval) == SIGCHLD;
}

void redirect(int fd, const std::string& path, int flags) {
  const int opened = open(path.c_str(), flags | O_CLOEXEC, 0600);
  if (opened < 0 || dup2(opened, fd) < 0) exit_unstarted(path);
}

}  // namespace

class ProcessTree::Counting {
 public:
  Counting(const std::string& names, pid_t first)
      : counters_(inherited_counters(names)),
        system_(counters_, share_, counters::kWholeSystem),
        tree_(counters_, share_, first) {}

  void read_first() {
    system_.read_first();
    tree_.read_first();
  }

  void add_totals(std::vector<Metric>& metrics) {
    for (counters::EventSet* events : {&tree_, &system_}) {
      events->read_last();
      events->tally_as(ThreadRole::kMutator);
    }
    for (const counters::Counter& counter : counters_) {
      metrics.push_back(counter.failure.empty()
                            ? counters::counted(counter.encoding, counter.tallies).front()
                            : counters::not_counted(counter.encoding, counter.failure));
    }
  }

 private:
  static std::vector<counters::Counter> inherited_counters(const std::string& names) {
    std::vector<counters::Counter> all;
    for (const counters::Encoding& encoding : counters::encode_all(names)) {
      all.push_back({counters::on_cores_that_have_it(encoding),
                     encoding.events.empty() ? encoding.unavailable : ""});
      all.back().encoding.modifiers.inherited = true;
    }
    return all;
  }

  const counters::DescriptorShare share_{INT_MAX, [] {}};
  std::vector<counters::Counter> counters_;
  counters::EventSet system_;
  counters::EventSet tree_;
};

ProcessTree::ProcessTree(const TreeSetup& setup) {
  // The child waits just before its exec, so that the counters and the clock start there.
  auto ends = socket_pair(SOCK_STREAM);
  char byte = 0;
  first_ = Subreaper::start(setup.words, [&] {
    for (const auto& [name, value] : setup.environment) setenv(name.c_str(), value.c_str(), 1);
    unsetenv("TARE_USABLE_CPUS");
    ends.first.close();
    redirect(STDIN_FILENO, setup.input, O_RDONLY);
    redirect(STDERR_FILENO, setup.errors, O_WRONLY | O_CREAT | O_APPEND);
    redirect(STDOUT_FILENO, setup.output, O_WRONLY | O_CREAT | O_APPEND);
    shutdown(ends.second.get(), SHUT_WR);
    recv(ends.second.get(), &byte, 1, 0);
  });
  ends.second.close();
  recv(ends.first.get(), &byte, 1, 0);
  counting_ = std::make_unique<Counting>(setup.counters, first_);
  counting_->read_first();
  start_cpu_ns_ = cpu_ns();
  start_ns_ = monotonic_ns();
  ends.first.close();
}

ProcessTree::~ProcessTree() {
  for (const pid_t process : descendants()) kill(process, SIGTERM);
  const std::uint64_t deadline_ns = monotonic_ns() + kStopPatienceNs;
  for (reap_ended(); !descendants().empty() && monotonic_ns() < deadline_ns; reap_ended()) {
    await_child_signal();
  }
  Subreaper::kill_descendants();
}

void ProcessTree::reap_ended() {
  rusage usage{};
  int status = 0;
  for (pid_t child = 0; (child = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
    if (child == first_) status_ = ExitStatus::of(status);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      reaped_cpu_ns_ += static_cast<std::uint64_t>(time.tv_sec * 1'000'000 + time.tv_usec) * 1000;
    }
    peak_bytes_ = std::max(peak_bytes_, static_cast<std::uint64_t>(usage.ru_maxrss) * kKiB);
  }
}

bool ProcessTree::await_exit(double seconds) {
  while (!status_ && static_cast<double>(monotonic_ns() - start_ns_) < seconds * kNsPerSecond) {
    if (!await_child_signal()) peak_bytes_ = std::max(peak_bytes_, resident_bytes("VmRSS:"));
    exit_ns_ = monotonic_ns();
    reap_ended();
  }
  return status_.has_value();
}

bool ProcessTree::is_serving() {
  reap_ended();
  return !status_ || (status_->code == 0 && !descendants().empty());
}

std::uint64_t ProcessTree::cpu_ns() const {
  std::uint64_t sum = reaped_cpu_ns_;
  for (const pid_t process : descendants()) sum += cpu_ns_of(process);
  return sum;
}

void ProcessTree::open_window() {
  reap_ended();
  peak_bytes_ = 0;
  // This resets the process's VmHWM to its present size.
  for (const pid_t process : descendants()) {
    std::ofstream(fmt::format("/proc/{}/clear_refs", process)) << "5";
  }
  start_cpu_ns_ = cpu_ns();
  counting_->read_first();
  start_ns_ = monotonic_ns();
}

std::vector<Metric> ProcessTree::close_window() {
  const std::uint64_t end_ns = exit_ns_ != 0 ? exit_ns_ : monotonic_ns();
  const std::uint64_t end_cpu_ns = std::max(cpu_ns(), start_cpu_ns_);
  std::vector<Metric> metrics{
      metrics::kWallNs.of(end_ns - start_ns_), metrics::kCpuNs.of(end_cpu_ns - start_cpu_ns_),
      metrics::kPeakRssBytes.of(std::max(peak_bytes_, resident_bytes("VmHWM:")))};
  counting_->add_totals(metrics);
  return metrics;
}

}  // namespace tare::command
