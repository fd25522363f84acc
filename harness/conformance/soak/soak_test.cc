#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "collectors/heap/test_heap.h"
#include "harness/conformance/soak/scenario.h"
#include "harness/conformance/soak/service.h"
#include "runtime/base/clock.h"

namespace tare::soak {
namespace {

using ::testing::StartsWith;

class Soak : public ::testing::TestWithParam<std::uint64_t> {};

TEST_P(Soak, LosesNothingInAShortRun) {
  Supervisor supervisor(120 * kNsPerSecond);
  for (std::uint64_t seed = GetParam(); seed < kSeedsPerRound; seed += 6) {
    const Scenario scenario(seed, testing::kSanitized ? 4 : 15);
    EXPECT_EQ(supervisor.run([&](Tally& tally) { scenario.run(tally); }), "")
        << "seed " << seed << ": " << scenario.describe();
  }
  EXPECT_GT(supervisor.tally().cycles, 20U);
  EXPECT_GT(supervisor.tally().finalized, 0U);
  EXPECT_EQ(supervisor.tally().messages != 0, Scenario(GetParam()).on_fibers);
}
INSTANTIATE_TEST_SUITE_P(EachCollectorOnFibersAndThreads, Soak,
                         ::testing::Range<std::uint64_t>(0, 6));

class ServiceSoak : public ::testing::TestWithParam<Scenario::Kind> {};

TEST_P(ServiceSoak, StaysLevelForAMonth) {
  const Service service{.kind = GetParam(),
                        .seed = 1,
                        .days = testing::kSanitized ? 4U : 30U,
                        .sanitized = testing::kSanitized};
  Supervisor supervisor(120 * kNsPerSecond);
  EXPECT_EQ(supervisor.run([&](Tally& tally) { service.run(tally); }), "");
  EXPECT_GT(supervisor.tally().finalized, 0U);
}
INSTANTIATE_TEST_SUITE_P(EachCollector, ServiceSoak,
                         ::testing::Values(Scenario::Kind::kHybrid, Scenario::Kind::kStw));

TEST(Supervisor, TellsACrashFromAnExit) {
  Supervisor supervisor(120 * kNsPerSecond);
  EXPECT_THAT(supervisor.run([](Tally&) { raise(SIGKILL); }), StartsWith("died"));
  EXPECT_EQ(supervisor.run([](Tally&) { _exit(3); }), "exited with 3");
}

TEST(Supervisor, EndsAHang) {
  Supervisor supervisor(kNsPerSecond / 20);
  const auto hang = [](Tally&) {
    signal(SIGABRT, SIG_IGN);
    for (;;) pause();
  };
  EXPECT_THAT(supervisor.run(hang), StartsWith("hung"));
}

TEST(Supervisor, DoesNotCountTheTimeForWhichItOrItsChildIsStopped) {
  const auto stop_for_a_while = [](Tally&) {
    const pid_t supervising = getppid();
    const pid_t supervised = getpid();
    if (fork() == 0) {
      usleep(700'000);  // The supervisor sees the stop,
      kill(supervising, SIGSTOP);
      usleep(700'000);  // and is then stopped too.
      kill(supervised, SIGCONT);
      kill(supervising, SIGCONT);
      _exit(0);
    }
    raise(SIGSTOP);
    _exit(0);
  };
  const auto supervise = [&](Tally&) {
    _exit(Supervisor(kNsPerSecond * 6 / 10).run(stop_for_a_while).empty() ? 0 : 1);
  };
  EXPECT_EQ(Supervisor(120 * kNsPerSecond).run(supervise), "");
}

}  // namespace
}  // namespace tare::soak
