#include "harness/launch/keeper.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/base/affinity.h"
#include "runtime/base/cgroup.h"
#include "runtime/base/clock.h"
#include "runtime/base/units.h"

namespace tare::launch {
namespace {

constexpr int kLifeline = 3;
constexpr int kCannotStart = 127;

// The entries of a folder of /proc that are numbers: processes, or descriptors.
std::vector<int> numbers_in(const char* folder) {
  std::vector<int> numbers;
  DIR* listing = opendir(folder);
  if (listing == nullptr) return numbers;
  while (const dirent* entry = readdir(listing)) {
    const long number = std::strtol(entry->d_name, nullptr, 10);
    if (number > 0) numbers.push_back(static_cast<int>(number));
  }
  closedir(listing);
  return numbers;
}

// Gives up tare's terminal, its end of the lifeline and its lock on the output folder.
void keep_only(KeeperDescriptors descriptors) {
  // Copied upwards first, in case one of them already has a number that another is to take.
  const std::array kept{fcntl(open("/dev/null", O_RDONLY), F_DUPFD, kLifeline + 1),
                        fcntl(descriptors.output, F_DUPFD, kLifeline + 1),
                        fcntl(descriptors.errors, F_DUPFD, kLifeline + 1),
                        fcntl(descriptors.lifeline, F_DUPFD, kLifeline + 1)};
  for (int fd = 0; fd <= kLifeline; ++fd) dup2(kept[static_cast<std::size_t>(fd)], fd);
  fcntl(kLifeline, F_SETFD, FD_CLOEXEC);
  for (const int fd : numbers_in("/proc/self/fd")) {
    if (fd > kLifeline) close(fd);
  }
}

// Failing to is no error: the program then starts wherever it would have.
void move_to(unsigned cpu) {
  const std::vector<unsigned> allowed = allowed_cpus();
  if (!allowed.empty() && pin_to_cpu(cpu)) pin_to_cpus(allowed);
}

// Makes personality(ADDR_NO_RANDOMIZE) fail, as Docker's default profile does. A kernel without
// seccomp leaves the program its choice.
void refuse_fixed_addresses() {
  constexpr std::uint32_t kQuery = 0xffffffff;
  std::array<sock_filter, 7> code{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_personality, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kQuery, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, ADDR_NO_RANDOMIZE, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog filter{static_cast<unsigned short>(code.size()), code.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  // Without the flag, kernels before 5.16 slow a filtered process with speculation mitigations.
  syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
}

[[noreturn]] void become_subject(const Launch& launch, const ScratchFolder& scratch, pid_t keeper) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != keeper) _exit(kCannotStart);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  setenv("TMPDIR", scratch.path().c_str(), 1);
  std::size_t cpus = usable_cpu_count();
  if (!launch.cpus.empty()) cpus = std::min(cpus, launch.cpus.size());
  setenv("TARE_USABLE_CPUS", std::to_string(cpus).c_str(), 1);
  std::vector<char*> arguments;
  for (const std::string& word : launch.command)
    arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  if (launch.keeps_addresses_random) refuse_fixed_addresses();
  if (launch.start_cpu) move_to(*launch.start_cpu);
  if (launch.cpus.empty() || pin_to_cpus(launch.cpus)) execv(arguments[0], arguments.data());
  dprintf(STDERR_FILENO, "cannot start %s: %s\n", arguments[0], std::strerror(errno));
  _exit(kCannotStart);
}

// Returns when the subject has ended or tare wants it to. The subject is not reaped, so its ID
// can't yet pass to another process group.
KeeperReport await_subject(pid_t subject, int child_signals) {
  KeeperReport report;
  std::array<pollfd, 2> watched{{{child_signals, POLLIN, 0}, {kLifeline, POLLIN, 0}}};
  while (true) {
    siginfo_t child{};
    waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT);
    if (child.si_pid == subject) return report;
    if (child.si_pid != 0) {
      waitpid(child.si_pid, nullptr, 0);  // An orphan: its starter may be waiting to see it go.
    } else if (watched[1].revents != 0) {
      waitid(P_PID, static_cast<id_t>(subject), &child, WSTOPPED | WNOHANG);
      if (child.si_pid == subject) report.stopped_by = child.si_status;
      report.cut_short = true;
      return report;
    } else {
      poll(watched.data(), watched.size(), -1);
      signalfd_siginfo delivered{};
      while (read(child_signals, &delivered, sizeof delivered) > 0) continue;
    }
  }
}

struct Child {
  pid_t pid;
  std::string name;
  bool is_dead;
};

std::vector<Child> children() {
  std::vector<Child> found;
  for (const pid_t process : numbers_in("/proc")) {
    const Descriptor file(open(fmt::format("/proc/{}/stat", process).c_str(), O_RDONLY));
    std::array<char, 256> line{};
    if (read(file.get(), line.data(), line.size() - 1) <= 0) continue;
    // "PID (NAME) STATE PARENT ...", where NAME may hold anything.
    const char* name = std::strchr(line.data(), '(');
    const char* name_end = std::strrchr(line.data(), ')');
    if (name_end != nullptr && std::strtol(name_end + 3, nullptr, 10) == getpid()) {
      found.push_back({process, {name + 1, name_end}, name_end[2] == 'Z'});
    }
  }
  return found;
}

// Waits for the orphans of a subject that has ended, and names those that stay.
Strings await_orphans(pid_t subject, double linger_s) {
  const auto deadline_ns = monotonic_ns() + static_cast<std::uint64_t>(linger_s * kNsPerSecond);
  for (pollfd lifeline{kLifeline, POLLIN, 0};;) {
    Strings living;
    bool some_died = false;  // Their own children may have come too late for this listing.
    for (const Child& child : children()) {
      if (child.pid == subject) continue;
      if (child.is_dead && waitpid(child.pid, nullptr, WNOHANG) > 0) {
        some_died = true;
      } else {
        living.push_back(child.name);
      }
    }
    if ((living.empty() && !some_died) || monotonic_ns() >= deadline_ns) return living;
    if (poll(&lifeline, 1, 10) > 0) return {};
  }
}

void reap_subject(pid_t subject, KeeperReport& report) {
  rusage usage{};
  wait4(subject, &report.wait_status, 0, &usage);
  for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
    report.cpu_ns += static_cast<std::uint64_t>(time.tv_sec * 1'000'000 + time.tv_usec) * 1000;
  }
}

// Only children are signalled: until they are reaped here their IDs can't be reused. Each death
// hands that child's own children to the keeper for the next pass.
void kill_descendants() {
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (reaped != 0) continue;
    bool killed = false;
    for (const Child& child : children()) {
      if (kill(child.pid, SIGKILL) == 0) killed = true;
    }
    if (!killed) return;  // What is left runs as another user.
    waitpid(-1, nullptr, 0);
  }
}

}  // namespace

void become_keeper(const Launch& launch, const ScratchFolder& scratch,
                   KeeperDescriptors descriptors) noexcept {
  setpgid(0, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "subject-keeper");
  keep_only(descriptors);
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, children would leave no status.
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  const int child_signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);

  const pid_t keeper = getpid();
  const pid_t subject = child_signals < 0 ? -1 : fork();
  if (subject == 0) become_subject(launch, scratch, keeper);
  if (subject < 0) {
    dprintf(STDERR_FILENO, "cannot start a process: %s\n", std::strerror(errno));
    _exit(kCannotStart);
  }

  KeeperReport report = await_subject(subject, child_signals);
  siginfo_t end{};
  waitid(P_PID, static_cast<id_t>(subject), &end, WEXITED | WNOHANG | WNOWAIT);
  if (launch.linger_s > 0 && end.si_code == CLD_EXITED && end.si_status == 0) {
    join(await_orphans(subject, launch.linger_s), "\n")
        .copy(report.leftovers.data(), report.leftovers.size() - 1);
  }
  kill(-subject, SIGKILL);
  kill(subject, SIGKILL);
  reap_subject(subject, report);
  kill_descendants();
  if (send(kLifeline, &report, sizeof report, MSG_NOSIGNAL) < 0) remove_tree(scratch.path());
  _exit(0);
}

}  // namespace tare::launch
