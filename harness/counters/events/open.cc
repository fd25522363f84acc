#include "harness/counters/events/open.h"

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "harness/counters/events/liveness.h"

namespace tare::counters {
namespace {

std::string sysctl_to(int level, bool in_container) {
  return fmt::format("{}sudo sysctl kernel.perf_event_paranoid={}",
                     in_container ? "on the host, run " : "", level);
}

std::string how_to_permit(const Encoding& counter, const KernelEvent& event, const Host& host) {
  if (!event.probed.empty()) return "run as root";
  const int level = counter.scope == Encoding::Scope::kSystem ? 0
                    : counter.modifiers.kernel                ? 1
                                                              : 2;
  return sysctl_to(level, host.is_in_container());
}

// Docker's filter refuses the call before the kernel's own check, and so hides a second refusal:
// above level 2, which Debian and Ubuntu have added, the kernel accepts only CAP_SYS_ADMIN.
std::string how_to_unblock(const Host& host) {
  std::string capability = "start the container with --cap-add PERFMON";
  if (host.paranoid_level().value_or(2) <= 2) return capability;
  return capability + " and, " + sysctl_to(2, /*in_container=*/true);
}

}  // namespace

OwnedFd open_event(const KernelEvent& event, const Modifiers& modifiers, pid_t thread, int leader) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.config1 =
      event.probed.empty() ? event.config1 : reinterpret_cast<std::uintptr_t>(event.probed.c_str());
  attributes.config2 = event.config2;
  attributes.bp_type = event.breakpoint_type;
  attributes.exclude_user = !modifiers.user;
  attributes.exclude_kernel = !modifiers.kernel;
  attributes.exclude_hv = !modifiers.hypervisor;
  attributes.exclude_host = !modifiers.host;
  attributes.exclude_guest = !modifiers.guest;
  attributes.exclude_idle = !modifiers.idle;
  attributes.inherit = modifiers.inherited;
  attributes.disabled = leader == kNoLeader;
  // Without this flag, Arm's driver leaves a disabled leader out when it checks that a group fits.
  // With it, a uprobe, which a tracepoint may be, is not put into a program that already runs.
  attributes.enable_on_exec =
      leader == kNoLeader && event.probed.empty() && event.type != PERF_TYPE_TRACEPOINT;
  attributes.pinned = modifiers.pinned && leader == kNoLeader;
  attributes.exclusive = modifiers.exclusive && leader == kNoLeader;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  return OwnedFd(static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, thread, event.cpu, leader, PERF_FLAG_FD_CLOEXEC)));
}

void enable_event(int leader) noexcept { ioctl(leader, PERF_EVENT_IOC_ENABLE, 0); }

std::string why_refused(const Encoding& counter, const KernelEvent& event, int error,
                        const std::string& root) {
  // Checked first, because a refusal for want of privilege would hide the real cause.
  if (!counter.unavailable.empty()) return counter.unavailable;
  const bool is_breakpoint = event.type == PERF_TYPE_BREAKPOINT;
  switch (error) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
      if (!event.probed.empty()) return fmt::format("the kernel can't probe {}", event.probed);
      if (!counter.is_hardware) return "this kernel has no such event";
      if (error == EOPNOTSUPP && !counter.modifiers.idle) {
        return "this CPU's PMU can't leave out idle time: drop the modifier I";
      }
      return fmt::format("{} has no such event: try --simulate",
                         event.pmu.empty() ? "this CPU's PMU" : event.pmu);
    case EACCES:
      return fmt::format("not permitted{}: {}",
                         counter.scope == Encoding::Scope::kSystem
                             ? ", as this PMU can only count the whole system"
                             : "",
                         how_to_permit(counter, event, Host{root}));
    case EPERM:
      return "perf_event_open is forbidden here, as it is by Docker's default profile: " +
             how_to_unblock(Host{root});
    case ENOSYS:
      return "this kernel has no perf_event_open";
    case EMFILE:
    case ENFILE:
      return "each counter takes a file descriptor for each thread, and they ran out: raise ulimit "
             "-n";
    case ENOSPC:
      if (is_breakpoint) return "the CPU has no more breakpoints (x86 has four): pass fewer";
      break;
    case EINVAL:
      if (!is_breakpoint) return "the kernel finds its terms or modifiers invalid for this PMU";
      return "the CPU has no such breakpoint: the address must be a multiple of the length, and "
             "x86 can't watch reads alone";
    default:
      break;
  }
  return fmt::format("perf_event_open failed: {}", std::strerror(error));
}

Encoding on_cores_that_have_it(Encoding counter) {
  if (counter.scope != Encoding::Scope::kThreads) return counter;
  std::vector<KernelEvent> kept;
  Strings having;
  Strings lacking;
  for (const KernelEvent& event : counter.events) {
    if (event.pmu.empty()) return counter;
    const OwnedFd opened = open_event(event, counter.modifiers, gettid(), kNoLeader);
    // x86's tables of cache events mark a gap in two ways, which give ENOENT and EINVAL.
    if (opened.get() < 0 && (errno == ENOENT || errno == EINVAL || errno == EOPNOTSUPP)) {
      lacking.push_back(event.pmu);
      continue;
    }
    kept.push_back(event);
    having.push_back(event.pmu);
  }
  if (kept.empty() || lacking.empty()) return counter;
  counter.events = std::move(kept);
  counter.scope = Encoding::Scope::kSomeCores;
  counter.add_note(fmt::format("there is no such event on {}, so it counts only on {}, and {}",
                               join(lacking), join(having), kNeverScaled));
  return counter;
}

std::string why_uncountable(const Encoding& wanted) {
  const Encoding counter = on_cores_that_have_it(wanted);
  const pid_t thread = counter.scope == Encoding::Scope::kSystem ? kWholeSystem : gettid();
  for (const KernelEvent& event : counter.events) {
    const OwnedFd opened = open_event(event, counter.modifiers, thread, kNoLeader);
    if (opened.get() < 0) return why_refused(counter, event, errno);
  }
  if (counter.events.empty()) return counter.unavailable;
  return counter.is_testable && test_liveness(counter) == Liveness::kSilent ? kSilentCounter : "";
}

}  // namespace tare::counters
