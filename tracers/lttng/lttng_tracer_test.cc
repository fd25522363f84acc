#include "tracers/lttng/lttng_tracer.h"

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "runtime/base/affinity.h"
#include "runtime/base/errors.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"
#include "runtime/base/units.h"
#include "tracers/lttng/daemon.h"

namespace tare::lttng {
namespace {

const std::uint64_t kSmallBudgetBytes = 64 * kKiB * allowed_cpus().size();

// Exits with 0 once every descendant of a subject has ended and its home is gone.
[[noreturn]] void outlive_subject(void (*end_subject)()) noexcept {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const OutputFile home;
  alarm(120);
  fork_child([&] {
    setpgid(0, 0);
    const LttngTracer tracer({.budget_bytes = kSmallBudgetBytes});
    dprintf(home.fd(), "%s", Daemon::instance().home().c_str());
    end_subject();
  });
  while (wait(nullptr) > 0) {
  }
  _exit(home.text().empty() ? 2 : path_exists(home.text()) ? 3 : 0);
}

TEST(LttngDeathTest, NoDaemonOutlivesItsSubject) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(outlive_subject([] { std::exit(0); }), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(outlive_subject([] { raise(SIGKILL); }), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(outlive_subject([] { kill(0, SIGKILL); }), testing::ExitedWithCode(0), "");
}

TEST(Lttng, ItsDaemonSurvivesBeingSuspended) {
  LttngTracer tracer({.budget_bytes = kSmallBudgetBytes});
  const auto daemon = static_cast<pid_t>(
      number_in_file(Daemon::instance().home() + "/.lttng/lttng-sessiond.pid").value());
  ASSERT_EQ(kill(daemon, SIGSTOP), 0);
  const std::string status = "/proc/" + std::to_string(daemon) + "/stat";
  while (kernel_text(status).find(") T ") == std::string::npos) usleep(1000);
  ASSERT_EQ(kill(daemon, SIGCONT), 0);
  EXPECT_NO_THROW(tracer.read_back([](const TraceRecord&) {}));
}

bool reaches_listener(const std::string& name) {
  std::string folder = "/tmp/tare-test-XXXXXX";  // TMPDIR may be too long for a socket's address.
  EXPECT_NE(mkdtemp(folder.data()), nullptr);
  sockaddr_un address{.sun_family = AF_UNIX};
  (folder + "/" + name).copy(address.sun_path, sizeof address.sun_path - 1);
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  const OwnedFd listener(socket(AF_UNIX, SOCK_STREAM, 0));
  const OwnedFd client(socket(AF_UNIX, SOCK_STREAM, 0));
  EXPECT_EQ(bind(listener.get(), generic, sizeof address), 0);
  EXPECT_EQ(listen(listener.get(), 1), 0);
  const bool reached = connect(client.get(), generic, sizeof address) == 0;
  remove_tree(folder);
  return reached;
}

TEST(Lttng, OnlyOtherSessionDaemonsAreHidden) {
  EXPECT_FALSE(reaches_listener("lttng-ust-sock-8"));
  EXPECT_TRUE(reaches_listener("something-else"));
}

TEST(Lttng, BuffersFillTheBudgetAsFarAsPowersOfTwoAllow) {
  const auto bytes_per_cpu = [](std::uint64_t budget_bytes, std::uint64_t cpus) {
    const Geometry geometry = geometry_for(budget_bytes, cpus, 4 * kKiB);
    return geometry.sub_buffers * geometry.sub_buffer_bytes;
  };
  EXPECT_EQ(bytes_per_cpu(4 * kMiB, 2), 2 * kMiB);
  EXPECT_EQ(bytes_per_cpu(4 * kMiB, 6), 512 * kKiB);
  EXPECT_EQ(bytes_per_cpu(64 * kKiB, 8), 8 * kKiB);
  EXPECT_THROW(bytes_per_cpu(64 * kKiB, 9), UsageError);
}

}  // namespace
}  // namespace tare::lttng
