#include "harness/conformance/tracers/scripted_thread.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/cpus.h"
#include "harness/conformance/tracers/oracle.h"
#include "runtime/base/clock.h"
#include "runtime/base/futex.h"

namespace tare::conformance::tracers {
namespace {

constexpr std::uint64_t kPollNs = 300'000;
// A job that uses this much CPU time is taken to be spinning. No job that is free to run needs
// nearly as much.
constexpr std::uint64_t kLongestSpinNs = 50'000'000;

// What /proc says of one of this process's threads. It allocates nothing.
class ThreadStatus {
 public:
  explicit ThreadStatus(pid_t thread) noexcept {
    std::snprintf(text_.data(), text_.size(), "/proc/self/task/%d/status", thread);
    const int file = open(text_.data(), O_RDONLY | O_CLOEXEC);
    text_.fill('\0');
    if (file < 0) return;
    if (read(file, text_.data(), text_.size() - 1) < 0) text_[0] = '\0';
    close(file);
  }

  bool sleeps() const noexcept { return std::strstr(text_.data(), "\nState:\tS") != nullptr; }

  bool takes(int signal) const noexcept {
    constexpr std::string_view kKey = "\nSigBlk:";
    const char* line = std::strstr(text_.data(), kKey.begin());
    return line != nullptr &&
           (std::strtoull(line + kKey.size(), nullptr, 16) >> (signal - 1) & 1) == 0;
  }

 private:
  std::array<char, 4096> text_;
};

std::atomic<std::uint32_t> threads_held;
std::atomic<std::uint32_t> is_holding;

void suspend_thread(int /*signal*/) {
  const int saved_errno = errno;
  ++threads_held;
  futex_wake_all(threads_held);
  for (int poll = 0; poll < 100 && is_holding != 0; ++poll) {
    futex_wait(is_holding, 1, monotonic_ns() + kNsPerSecond / 100);
  }
  errno = saved_errno;
}

}  // namespace

ScriptedThread::ScriptedThread(std::uint32_t cpu) : thread_([this, cpu] { serve(cpu); }) {}

ScriptedThread::ScriptedThread(std::uint32_t cpu, AnyTracer& tracer, TaskId task)
    : ScriptedThread(cpu) {
  run([&] { attach(tracer, task); });
}

ScriptedThread::~ScriptedThread() {
  wait();
  job_.reset();
  ++ordered_;
  futex_wake_all(ordered_);
  thread_.join();
}

void ScriptedThread::attach(AnyTracer& tracer, TaskId task) { writer_ = attach_as(tracer, task); }

void ScriptedThread::serve(std::uint32_t cpu) {
  pin_to(cpu);
  thread_id_ = gettid();
  for (std::uint32_t done = 0;; ++done) {
    while (ordered_ == done) futex_wait(ordered_, done);
    if (!job_) break;
    ++begun_;
    try {
      (*job_)();
    } catch (const std::exception& error) {
      fail("an exception escaped: {}", error.what());
    }
    ++finished_;
    futex_wake_all(finished_);
  }
  writer_.reset();
}

void ScriptedThread::start(Job job) noexcept {
  wait();
  job_ = job;
  ++ordered_;
  futex_wake_all(ordered_);
}

void ScriptedThread::wait() noexcept {
  while (!is_done()) futex_wait(finished_, ordered_ - 1);
}

void ScriptedThread::run(Job job) noexcept {
  start(job);
  wait();
}

void ScriptedThread::run_until_blocked(Job job) noexcept {
  if (!is_done()) return;
  clockid_t clock{};
  pthread_getcpuclockid(thread_.native_handle(), &clock);
  const std::uint64_t start_ns = read_clock_ns(clock);
  start(job);
  for (;;) {
    futex_wait(finished_, ordered_ - 1, monotonic_ns() + kPollNs);
    if (is_done()) return;
    if (begun_ != ordered_) continue;
    if (ThreadStatus(thread_id_).sleeps() || read_clock_ns(clock) - start_ns > kLongestSpinNs)
      return;
  }
}

OtherThreadsHeld::OtherThreadsHeld() {
  struct sigaction action{};
  action.sa_handler = suspend_thread;
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR1, &action, nullptr);
  threads_held = 0;
  is_holding = 1;
  std::uint32_t signalled = 0;
  if (DIR* threads = opendir("/proc/self/task")) {
    while (const dirent* entry = readdir(threads)) {
      const auto thread = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
      if (thread == 0 || thread == gettid() || !ThreadStatus(thread).takes(SIGUSR1)) continue;
      if (tgkill(getpid(), thread, SIGUSR1) == 0) ++signalled;
    }
    closedir(threads);
  }
  // The wait is limited, as a thread may end or block the signal meanwhile.
  for (int poll = 0; poll < 200; ++poll) {
    const std::uint32_t held = threads_held;
    if (held >= signalled) break;
    futex_wait(threads_held, held, monotonic_ns() + kNsPerSecond / 100);
  }
}

OtherThreadsHeld::~OtherThreadsHeld() {
  is_holding = 0;
  futex_wake_all(is_holding);
}

}  // namespace tare::conformance::tracers
