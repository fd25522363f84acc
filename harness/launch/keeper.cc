#include "harness/launch/keeper.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdlib>

#include "harness/counters/events/processes.h"
#include "runtime/base/affinity.h"
#include "runtime/base/cgroup.h"
#include "runtime/base/clock.h"
#include "runtime/base/integers.h"
#include "runtime/base/subreaper.h"

namespace tare::launch {
namespace {

constexpr int kLifeline = 3;

// Closes all that was inherited from tare, such as its terminal, its end of the lifeline and its
// lock on the output folder.
void keep_only(KeeperDescriptors descriptors) {
  // Copied upwards first, in case one of them already has a number that another is to take.
  const std::array kept{fcntl(open("/dev/null", O_RDONLY), F_DUPFD, kLifeline + 1),
                        fcntl(descriptors.output, F_DUPFD, kLifeline + 1),
                        fcntl(descriptors.errors, F_DUPFD, kLifeline + 1),
                        fcntl(descriptors.lifeline, F_DUPFD, kLifeline + 1)};
  for (int fd = 0; fd <= kLifeline; ++fd) dup2(kept[static_cast<std::size_t>(fd)], fd);
  fcntl(kLifeline, F_SETFD, FD_CLOEXEC);
  for (const std::string& entry : folder_entries("/proc/self/fd")) {
    if (const auto fd = parse_integer<int>(entry); fd > kLifeline) close(*fd);
  }
}

// If this fails, the program starts on whichever CPU the kernel chose.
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

// Runs in the subject's process, before the exec.
void prepare_subject(const Launch& launch, const ScratchFolder& scratch) {
  setenv("TMPDIR", scratch.path().c_str(), 1);
  std::size_t cpus = usable_cpu_count();
  if (!launch.cpus.empty()) cpus = std::min(cpus, launch.cpus.size());
  setenv("TARE_USABLE_CPUS", std::to_string(cpus).c_str(), 1);
  if (launch.keeps_addresses_random) refuse_fixed_addresses();
  if (launch.start_cpu) move_to(*launch.start_cpu);
  if (!launch.cpus.empty() && !pin_to_cpus(launch.cpus)) exit_unstarted(launch.command[0]);
}

// Returns when the subject has ended or tare wants it to. The subject is not reaped, so its ID
// can't yet pass to another process group.
KeeperReport await_subject(pid_t subject, const Subreaper& subreaper) {
  KeeperReport report;
  for (bool tare_is_waiting = true;;) {
    siginfo_t child{};
    waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT);
    if (child.si_pid == subject) return report;
    if (child.si_pid != 0) {
      waitpid(child.si_pid, nullptr, 0);  // An orphan, whose starter may wait for its end.
    } else if (!tare_is_waiting) {
      waitid(P_PID, static_cast<id_t>(subject), &child, WSTOPPED | WNOHANG);
      if (child.si_pid == subject) report.stopped_by = child.si_status;
      report.was_ended_by_tare = true;
      return report;
    } else {
      tare_is_waiting = subreaper.await_signal(kLifeline) != 0;
    }
  }
}

// Waits for the orphans of a subject that has ended, and names those that stay.
Strings await_orphans(pid_t subject, double linger_s) {
  const auto deadline_ns = monotonic_ns() + static_cast<std::uint64_t>(linger_s * kNsPerSecond);
  for (pollfd lifeline{kLifeline, POLLIN, 0};;) {
    Strings living;
    bool some_died = false;  // Their own children may have come too late for this listing.
    for (const Subreaper::Child& child : Subreaper::children()) {
      if (child.pid == subject) continue;
      if (child.is_zombie && waitpid(child.pid, nullptr, WNOHANG) > 0) {
        some_died = true;
      } else {
        living.push_back(child.name);
      }
    }
    if ((living.empty() && !some_died) || monotonic_ns() >= deadline_ns) return living;
    if (poll(&lifeline, 1, 10) > 0) return {};
  }
}

void ask_to_end(pid_t subject, double grace_s) {
  for (const pid_t process : counters::descendants()) kill(process, SIGTERM);
  const auto deadline_ns = monotonic_ns() + static_cast<std::uint64_t>(grace_s * kNsPerSecond);
  while (!has_ended(subject) && monotonic_ns() < deadline_ns) poll(nullptr, 0, 10);
}

void reap_subject(pid_t subject, KeeperReport& report) {
  rusage usage{};
  int status = 0;
  wait4(subject, &status, 0, &usage);
  report.status = ExitStatus::of(status);
  for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
    report.cpu_ns += static_cast<std::uint64_t>(time.tv_sec * 1'000'000 + time.tv_usec) * 1000;
  }
}

}  // namespace

void run_keeper(const Launch& launch, const ScratchFolder& scratch, KeeperDescriptors descriptors) {
  setpgid(0, 0);
  prctl(PR_SET_NAME, "subject-keeper");
  keep_only(descriptors);
  const Subreaper subreaper;
  const pid_t subject = Subreaper::start(launch.command, [&] { prepare_subject(launch, scratch); });

  KeeperReport report = await_subject(subject, subreaper);
  if (report.was_ended_by_tare && launch.grace_s > 0) ask_to_end(subject, launch.grace_s);
  siginfo_t end{};
  waitid(P_PID, static_cast<id_t>(subject), &end, WEXITED | WNOHANG | WNOWAIT);
  if (launch.linger_s > 0 && end.si_code == CLD_EXITED && end.si_status == 0) {
    join(await_orphans(subject, launch.linger_s), "\n")
        .copy(report.leftovers.data(), report.leftovers.size() - 1);
  }
  kill(-subject, SIGKILL);
  kill(subject, SIGKILL);
  reap_subject(subject, report);
  Subreaper::kill_descendants();
  if (send(kLifeline, &report, sizeof report, MSG_NOSIGNAL) < 0) remove_tree(scratch.path());
}

}  // namespace tare::launch
