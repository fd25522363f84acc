#include "tracers/sinks/bpftrace.h"

#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <stdexcept>

#include "runtime/base/clock.h"
#include "runtime/base/function_ref.h"
#include "runtime/base/paths.h"

namespace tare {
namespace {

constexpr std::uint64_t kPatienceNs = 120 * kNsPerSecond;
// Well over the 100 ms for which bpftrace must wait undisturbed before it prints its maps.
constexpr std::uint64_t kNudgeNs = kNsPerSecond / 2;

// Root in a container often lacks the right, so ask the kernel: load "return 0" and attach it to
// nothing. Returns the errno, or 0.
int try_loading_a_tracing_program() {
  const std::array<bpf_insn, 2> program{
      {{.code = BPF_ALU64 | BPF_MOV | BPF_K}, {.code = BPF_JMP | BPF_EXIT}}};
  bpf_attr request;
  std::memset(&request, 0, sizeof request);
  request.prog_type = BPF_PROG_TYPE_KPROBE;
  request.insn_cnt = program.size();
  request.insns = reinterpret_cast<std::uintptr_t>(program.data());
  request.license = reinterpret_cast<std::uintptr_t>("MIT");
  const OwnedFd loaded(static_cast<int>(syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof request)));
  return loaded.get() < 0 ? errno : 0;
}

bool poll_until(FunctionRef<bool()> is_done) {
  const std::uint64_t deadline_ns = monotonic_ns() + kPatienceNs;
  while (!is_done()) {
    if (monotonic_ns() > deadline_ns) return false;
    usleep(5000);
  }
  return true;
}

}  // namespace

std::string Bpftrace::unavailable() {
  if (find_program("bpftrace").empty()) return "bpftrace is not on PATH: apt install bpftrace";
  if (geteuid() != 0) return "bpftrace needs root: run tare with sudo";
  if (const int error = try_loading_a_tracing_program(); error != 0) {
    return std::string("the kernel refuses BPF tracing programs (") + std::strerror(error) +
           "): a container needs --privileged";
  }
  if (!path_exists("/sys/bus/event_source/devices/uprobe")) {
    return "the kernel has no uprobes: it needs CONFIG_UPROBE_EVENTS";
  }
  return {};
}

Bpftrace::Bpftrace(const std::vector<std::string>& arguments) {
  std::vector<std::string> words{"bpftrace", "-B", "line", "-p", std::to_string(getpid())};
  words.insert(words.end(), arguments.begin(), arguments.end());
  StartOptions options{.descriptors = {kNullDevice, output_.fd(), errors_.fd()}};
  // bpftrace has renamed this setting.
  for (const std::string name : {"BPFTRACE_MAP_KEYS_MAX=", "BPFTRACE_MAX_MAP_KEYS="}) {
    options.environment.insert(options.environment.begin(), name + std::to_string(kMostMapKeys));
  }
  pid_ = start_program(words, options);
}

Bpftrace::~Bpftrace() {
  if (pid_ != 0) kill_child(pid_);  // The kernel detaches its probes.
}

void Bpftrace::await_attached() {
  const auto is_tracing = [&] { return output_.text().find("Tracing") != std::string::npos; };
  if (!poll_until([&] { return has_ended(pid_) || is_tracing(); })) fail("did not attach in time");
  if (has_ended(pid_)) fail("could not attach");
}

std::uint64_t Bpftrace::cpu_ns() const {
  clockid_t clock{};
  if (pid_ == 0 || clock_getcpuclockid(pid_, &clock) != 0) fail("has no CPU clock");
  return read_clock_ns(clock);
}

std::string Bpftrace::finish() {
  if (pid_ == 0 || has_ended(pid_)) fail("ended early");
  kill(pid_, SIGINT);
  // bpftrace 0.17 acts on the signal only once epoll_wait fails with EINTR, which never happens if
  // it came between two waits. A stop makes that call fail. A second SIGINT would too, but could
  // cut the output short.
  std::uint64_t nudged_ns = monotonic_ns();
  const auto is_over = [&] {
    if (has_ended(pid_)) return true;
    if (monotonic_ns() - nudged_ns > kNudgeNs) {
      kill(pid_, SIGSTOP);
      kill(pid_, SIGCONT);
      nudged_ns = monotonic_ns();
    }
    return false;
  };
  if (!poll_until(is_over)) fail("did not end when interrupted");
  if (wait_for_exit(std::exchange(pid_, 0)).shell_code() > 0) fail("failed");
  return output_.text();
}

void Bpftrace::fail(const std::string& what) const {
  constexpr std::size_t kShownBytes = 1000;
  std::string errors = errors_.text().substr(0, kShownBytes);
  errors.erase(errors.find_last_not_of('\n') + 1);
  throw std::runtime_error("bpftrace " + what + (errors.empty() ? "" : "; it wrote:\n" + errors));
}

}  // namespace tare
