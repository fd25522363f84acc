// The core of a keeper: a process that runs one program, and then ends all that the program left.
//
// A subreaper (prctl(2)) inherits its descendants' orphans, even those that have left their process
// group. So it can end every descendant by killing its own children until it has none.
#pragma once

#include <sys/types.h>

#include <initializer_list>
#include <string>
#include <vector>

#include "runtime/base/function_ref.h"
#include "runtime/base/owned_fd.h"
#include "runtime/base/strings.h"

namespace tare {

// For a process with one thread, which it changes for good. Throws std::system_error.
class Subreaper {
 public:
  // Blocks every signal. await_signal() reports SIGCHLD, for a child's end only, and `watched`.
  Subreaper(std::initializer_list<int> watched = {});

  // Starts the program at the path `command[0]`, as the leader of a process group. It is killed if
  // this process dies. `prepare` runs in the child, just before the exec.
  static pid_t start(const Strings& command, FunctionRef<void()> prepare);

  // Returns the next signal, or 0 once `lifeline` is readable or its other end has closed.
  int await_signal(int lifeline) const;

  struct Child {
    pid_t pid;
    std::string name;
    bool is_zombie;
  };
  static std::vector<Child> children();

  // Kills and reaps every descendant, but for any that runs as another user.
  static void kill_descendants();

 private:
  OwnedFd signals_;
};

}  // namespace tare
