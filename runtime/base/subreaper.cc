#include "runtime/base/subreaper.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "runtime/base/integers.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"

namespace tare {

Subreaper::Subreaper(std::initializer_list<int> watched) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  // This also undoes an inherited SIG_IGN, under which children would leave no status.
  struct sigaction only_on_exit{};
  only_on_exit.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &only_on_exit, nullptr);
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  for (const int signal : watched) sigaddset(&signals, signal);
  signals_ = OwnedFd(checked(signalfd(-1, &signals, SFD_CLOEXEC), "signalfd"));
}

pid_t Subreaper::start(const Strings& command, FunctionRef<void()> prepare) {
  const pid_t keeper = getpid();
  const pid_t child = fork_child([&] {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != keeper) return;  // The keeper died before that took effect.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    prepare();
    become_program(command);
  });
  setpgid(child, child);  // Here too, so that the group exists whichever process runs first.
  return child;
}

int Subreaper::await_signal(int lifeline) const {
  std::array<pollfd, 2> sources{{{lifeline, POLLIN}, {signals_.get(), POLLIN}}};
  while (poll(sources.data(), sources.size(), -1) < 0 && errno == EINTR) continue;
  signalfd_siginfo delivered{};
  const bool has_signal = sources[0].revents == 0 && sources[1].revents != 0 &&
                          read(signals_.get(), &delivered, sizeof delivered) > 0;
  return has_signal ? static_cast<int>(delivered.ssi_signo) : 0;
}

std::vector<Subreaper::Child> Subreaper::children() {
  std::vector<Child> found;
  for (const std::string& entry : folder_entries("/proc")) {
    const std::optional<pid_t> pid = parse_integer<pid_t>(entry);
    // "PID (NAME) STATE PARENT ...", where NAME may hold anything.
    const std::string line = pid ? kernel_text("/proc/" + entry + "/stat") : "";
    const std::size_t name_end = line.rfind(") ");
    if (name_end == std::string::npos) continue;
    const std::size_t name = line.find('(') + 1;
    const std::string_view parent = std::string_view(line).substr(name_end + 4);
    if (parse_integer<pid_t>(parent.substr(0, parent.find(' '))) != getpid()) continue;
    found.push_back({*pid, line.substr(name, name_end - name), line[name_end + 2] == 'Z'});
  }
  return found;
}

// Only children are signalled: until they are reaped here their IDs can't be reused. Each death
// hands that child's own children to this process for the next pass.
void Subreaper::kill_descendants() {
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (reaped != 0) continue;
    bool killed = false;
    for (const Child& child : children()) {
      if (kill(child.pid, SIGKILL) == 0) killed = true;
    }
    if (!killed) return;
    waitpid(-1, nullptr, 0);
  }
}

}  // namespace tare
