#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "harness/launch/build_folder.h"
#include "harness/launch/loaded_files.h"
#include "harness/launch/process.h"
#include "runtime/base/files.h"
#include "runtime/base/owned_fd.h"

namespace tare::launch {
namespace {

LaunchResult run_script(const char* script, double timeout_s = 200, double linger_s = 0) {
  return run_process(
      {.command = {"/bin/sh", "-c", script}, .timeout_s = timeout_s, .linger_s = linger_s},
      ScratchFolder());
}

TEST(Launch, SaysHowAProgramEnded) {
  const LaunchResult exited = run_script("echo out; echo why >&2; exit 3");
  EXPECT_EQ(exited.output, "out\n");
  EXPECT_EQ(exited.message("it"), "it exited with code 3; it last wrote:\nwhy");
  EXPECT_TRUE(run_script("kill -TERM $$").how.starts_with("was killed by SIGTERM"));
  EXPECT_TRUE(run_script("yes", 0.2).timed_out);
  EXPECT_EQ(run_process({{"/absent"}, 200}, ScratchFolder()).errors,
            "cannot start /absent: No such file or directory");
}

TEST(Launch, EndsADaemonThatLeftTheProcessGroup) {
  const LaunchResult ended = run_script("setsid sleep 999 & echo $!", 200, /*linger_s=*/0.1);
  EXPECT_EQ(ended.exit_code, 0);
  EXPECT_EQ(ended.leftovers.size(), 1U);
  EXPECT_FALSE(path_exists("/proc/" + std::string(trim(ended.output))));
}

TEST(Launch, PassesOnNoDescriptorButTheStandardThree) {
  const OwnedFd inherited(dup(STDOUT_FILENO));
  EXPECT_EQ(run_script("ls /proc/$$/fd; :").output, "0\n1\n2\n");
}

TEST(BuildFolder, ListsExecutablesButNotCMakesOrHiddenOnes) {
  const ScratchFolder folder;
  for (const char* name : {"b", "a/z", "CMakeFiles/a.out", ".git/hook", ".hidden", "text"}) {
    make_folders(folder_of(folder / name));
    write_file_atomically(folder / name, "");
    chmod((folder / name).c_str(), name == std::string("text") ? 0600 : 0700);
  }
  ASSERT_EQ(symlink(".", (folder / "loop").c_str()), 0);
  EXPECT_EQ(executables_under(folder.path() + "/", IfUnreadable::kThrow), (Strings{"a/z", "b"}));
  EXPECT_EQ(executables_under(folder / "absent", IfUnreadable::kSkip), Strings{});
  EXPECT_THROW(executables_under(folder / "absent", IfUnreadable::kThrow), UsageError);
}

TEST(LinkedLibraries, AreFoundWithoutRunningTheProgram) {
  const ScratchFolder folder;
  write_file_atomically(folder / "script", "#!/bin/sh\n: >" + shell_line({folder / "ran"}));
  chmod((folder / "script").c_str(), 0700);
  const Strings libraries = linked_libraries({folder / "script", own_program_path()});
  EXPECT_TRUE(std::ranges::any_of(
      libraries, [](const std::string& path) { return path.ends_with("/libstdc++.so.6"); }));
  EXPECT_FALSE(path_exists(folder / "ran"));
}

}  // namespace
}  // namespace tare::launch
