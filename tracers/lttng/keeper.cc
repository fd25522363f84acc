// Runs LTTng's programs for a subject, in the private $LTTNG_HOME.
//
//   tare-lttng-keeper                runs the session daemon. It writes a byte to standard input, a
//                                    socket, once that is ready. When the other end closes, however
//                                    the subject ended, it kills the daemons and removes the home.
//   tare-lttng-keeper ARGUMENT...    runs `lttng ARGUMENT...`.
//
// Run as root, those programs would use the system's run directory whatever LTTNG_HOME says, so
// they run as the owner of the home, who is never root.
#include <fcntl.h>
#include <grp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "runtime/base/paths.h"
#include "runtime/base/process.h"
#include "runtime/base/subreaper.h"

namespace {

bool become_owner_of(const char* home) {
  struct stat status{};
  if (home == nullptr || stat(home, &status) != 0 || chdir(home) != 0) return false;
  if (geteuid() != 0) return true;
  return status.st_uid != 0 && setgroups(0, nullptr) == 0 && setgid(status.st_gid) == 0 &&
         setuid(status.st_uid) == 0;
}

void prepare_daemon() {
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  // Relative to the home, whose own path may hold a space, which LD_PRELOAD can't.
  setenv("LD_PRELOAD", "./cpu-count.so", 1);
  // Loading from an empty folder keeps it from loading the sessions in /etc.
  mkdir("sessions", 0700);
}

void keep_daemon() {
  setsid();  // A signal to the subject's whole process group must leave the keeper to clean up.
  const tare::Subreaper subreaper{SIGUSR1, SIGTERM, SIGINT, SIGHUP};
  const pid_t daemon = tare::Subreaper::start(
      {TARE_LTTNG_SESSIOND, "--no-kernel", "--sig-parent", "--load=sessions"},
      [] { prepare_daemon(); });
  // With --sig-parent, the daemon sends SIGUSR1 once it is ready.
  while (subreaper.await_signal(STDIN_FILENO) == SIGUSR1) send(STDIN_FILENO, "r", 1, MSG_NOSIGNAL);
  kill(-daemon, SIGKILL);
  tare::Subreaper::kill_descendants();
}

}  // namespace

int main(int argc, char** argv) {
  closefrom(STDERR_FILENO + 1);
  const char* home = std::getenv("LTTNG_HOME");
  if (!become_owner_of(home)) {
    std::perror("tare-lttng-keeper cannot act as the owner of LTTNG_HOME");
    return 1;
  }
  if (argc > 1) {
    // A member of the tracing group would be sent to the system's daemon.
    tare::Strings command{TARE_LTTNG, "--no-sessiond", "--group=tare-no-such-group"};
    command.insert(command.end(), argv + 1, argv + argc);
    tare::become_program(command);
  }
  try {
    keep_daemon();
  } catch (const std::system_error& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  tare::remove_tree(home);
}
