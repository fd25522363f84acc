#include "runtime/base/process.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <csignal>

#include "runtime/base/paths.h"

namespace tare {
namespace {

Strings script(const char* text) { return {"/bin/sh", "-c", text}; }

TEST(Process, GetsItsFolderAndEnvironmentAndGivesBackBothStreams) {
  const ScratchFolder folder;
  const ProgramResult result = run_program(script("read in; echo $A$in; pwd -P >&2; exit 3"),
                                           {.environment = {"A=a"}, .folder = folder.path()});
  EXPECT_EQ(result.status.code, 3);
  EXPECT_EQ(result.output, "a\n");
  EXPECT_EQ(result.errors, folder.path() + "\n");
  EXPECT_EQ(run_program(script("kill -9 $$")).status.shell_code(), 128 + SIGKILL);
  EXPECT_EQ(run_program({"head", "-c", "1000000", "/dev/zero"}).output.size(), 1'000'000U);
}

TEST(Process, DescriptorsMayTradeNumbers) {
  const OutputFile first;
  const OutputFile second;
  wait_for_exit(fork_child([&] {
    dup2(first.fd(), 1);
    dup2(second.fd(), 2);
    wait_for_exit(start_program(script("echo 1; echo 2 >&2"), {.descriptors = {0, 2, 1}}));
  }));
  EXPECT_EQ(first.text() + second.text(), "2\n1\n");
}

TEST(Process, ATimeoutEndsTheWholeGroup) {
  auto [ours, theirs] = socket_pair(SOCK_STREAM);
  fcntl(theirs.get(), F_SETFD, 0);  // Every descendant inherits it.
  EXPECT_TRUE(run_program(script("sleep 999 & sleep 999"), {.leads_group = true}, 0.2).timed_out);
  theirs.close();
  char byte = 0;
  EXPECT_EQ(read(ours.get(), &byte, 1), 0);
}

TEST(Process, AForkedChildNeverReturnsToItsCaller) {
  EXPECT_EQ(wait_for_exit(fork_child([] {})).code, 0);
  EXPECT_EQ(wait_for_exit(fork_child([] { throw std::runtime_error("as intended"); })).code, 1);
  EXPECT_EQ(wait_for_exit(fork_child([] { throw 0; })).code, 1);
  EXPECT_EQ(wait_for_exit(fork_child([] { become_program({"/absent"}); })).code, 127);
}

}  // namespace
}  // namespace tare
