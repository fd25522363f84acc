// tare-peak-rss FILE PROGRAM ARGUMENT... runs the program, writes its peak resident size in bytes
// to FILE, and ends as the program did.
//
// The kernel starts a program's peak from the size of the process that forked it. tare is larger
// than many a benchmark, and would hide a leak in one, so this small program does the forking.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

int main(int argc, char** argv) {
  constexpr int kCannotStart = 127;
  if (argc < 3) {
    std::fputs("usage: tare-peak-rss FILE PROGRAM ARGUMENT...\n", stderr);
    return kCannotStart;
  }
  const pid_t program = fork();
  if (program == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execv(argv[2], argv + 2);
  }
  int status = 0;
  rusage usage{};
  if (program <= 0 || wait4(program, &status, 0, &usage) != program) {
    std::fprintf(stderr, "cannot start %s: %m\n", argv[2]);
    return kCannotStart;
  }
  if (WIFSIGNALED(status)) {
    prctl(PR_SET_DUMPABLE, 0);  // A core file of this program would replace the useful one.
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  if (std::FILE* file = std::fopen(argv[1], "w")) {
    std::fprintf(file, "%ld", usage.ru_maxrss * 1024);
    std::fclose(file);
  }
  return WEXITSTATUS(status);
}
