#include "workloads/server/server.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "workloads/support/testing.h"

namespace tare {
namespace {

using testing::RecordedTrial;

const testing::SmallWorkload<ServerWorkload> kServer{
    .size = {{"live", "64KiB"}, {"requests", "200"}, {"period", "4000"}, {"noise", "off"}}};

TEST(Server, ChecksumDependsOnTheSeedAndNotOnTheScheduleOrTransport) {
  const RecordedTrial alone = kServer.run();
  EXPECT_EQ(alone.operations, 200U);
  for (const char* transport : {"channels", "tcp"}) {
    for (const char* rate : {"max", "20000"}) {
      for (const char* workers : {"1", "3"}) {
        EXPECT_EQ(
            kServer.run({{"transport", transport}, {"rate", rate}, {"workers", workers}}).checks,
            alone.checks);
      }
    }
    EXPECT_EQ(kServer
                  .run({{"transport", transport},
                        {"workers", "3"},
                        {"wake", "all"},
                        {"idle_fibers", "20"}})
                  .checks,
              alone.checks);
  }
  EXPECT_NE(kServer.run_with_seed(2).checks, alone.checks);
}

TEST(Server, SurvivesAMoveAtEveryAllocation) {
  for (const char* transport : {"channels", "tcp"}) {
    const RecordedTrial trial = kServer.run({{"transport", transport},
                                             {"workers", "2"},
                                             {"fibers", "8"},
                                             {"live", "16KiB"},
                                             {"requests", "3"},  // One connection gets none.
                                             {"period", "1"}});
    // Two workers may share a collection, so only those of the 15 first entries are certain.
    EXPECT_GT(trial.pauses, 15U * 33);
  }
}

TEST(Server, CatchesAWrongWordOrKey) {
  const server::Plan plan{.seed = 1, .connections = 1, .slots = 4};
  const server::Request request{.number = 9, .key = 5};
  server::Reply reply{.key = 5};
  std::uint64_t next_word = plan.first_word(5) + 9;
  for (std::uint64_t& word : reply.words) word = next_word++;
  EXPECT_NO_THROW(plan.check(request, reply));
  server::Reply wrong = reply;
  wrong.words.back() ^= 1;
  EXPECT_THROW(plan.check(request, wrong), CheckFailure);
  wrong = reply;
  wrong.key = 1;
  EXPECT_THROW(plan.check(request, wrong), CheckFailure);
}

TEST(Server, ConnectionsKeepToTheirOwnSlotsAndUseThemAll) {
  const server::Plan plan{.seed = 1, .connections = 7, .slots = 30};
  std::vector<bool> asked(60);
  for (std::uint32_t number = 0; number < 2000; ++number) {
    const std::uint32_t key = plan.request(number).key;
    asked.at(key) = true;
    EXPECT_EQ(plan.slot_of(key) % 7, number % 7);
  }
  EXPECT_EQ(std::count(asked.begin(), asked.end(), true), 60);
}

TEST(Server, ArrivalsAreAPoissonProcessAtTheRate) {
  const std::vector arrivals = server::Plan{.seed = 1, .timed_requests = 100'000}.arrivals_ns(1000);
  EXPECT_NEAR(static_cast<double>(arrivals.back()), 100e9, 1e9);
  double long_gaps = 0;
  for (std::size_t index = 1; index < arrivals.size(); ++index) {
    ASSERT_GE(arrivals[index], arrivals[index - 1]);
    if (arrivals[index] - arrivals[index - 1] > 1'000'000) ++long_gaps;
  }
  EXPECT_NEAR(long_gaps / 100'000, std::exp(-1), 0.01);
}

TEST(Server, LatencyCountsFromTheScheduledTime) {
  const server::Plan plan{.seed = 1, .warm_up_requests = 10, .timed_requests = 2000};
  server::Latencies latencies(plan, 1000);
  latencies.start(5);
  EXPECT_FALSE(latencies.scheduled(9));
  latencies.stop(latencies.due_ns(2009));
  for (std::uint32_t number = 10; number < 2010; ++number) {
    latencies.answered(number, latencies.due_ns(number) + 2010 - number);
  }
  RecordedTrial recorded;
  testing::TrialRecorder trial(recorded);
  latencies.report(trial);
  EXPECT_EQ(recorded.metrics.at("latency_p50_ns").value, 1000);
  EXPECT_EQ(recorded.metrics.at("latency_p99_ns").value, 1980);
  EXPECT_EQ(recorded.metrics.at("latency_p999_ns").value, 1998);
  EXPECT_EQ(recorded.metrics.at("latency_max_ns").value, 2000);
  EXPECT_EQ(recorded.metrics.at("latency_p999_ns").count, 2000U);
  EXPECT_EQ(recorded.metrics.at("latency_p999_ns").note, "");
  EXPECT_NEAR(recorded.metrics.at("requests_per_second").value.value_or(0), 1000, 50);
  const auto& curve = recorded.series.at("latency").rows;
  for (const auto& row : curve) {
    EXPECT_DOUBLE_EQ(std::get<double>(row[0]) * 2000, std::get<double>(row[1]));
  }
  EXPECT_EQ(std::get<double>(curve.back()[0]), 1);
}

TEST(Server, AClosedLoopGivesARateAndNoLatency) {
  const RecordedTrial trial = kServer.run({{"rate", "max"}});
  EXPECT_EQ(trial.metrics.at("requests_per_second").better, Better::kHigher);
  EXPECT_FALSE(trial.metrics.at("latency_p99_ns").value);
  EXPECT_NE(trial.metrics.at("latency_p99_ns").reason, "");
}

TEST(Server, FitsNearItsStatedNeedsAndRunsOutOfMemoryBelowThem) {
  kServer.expect_heap_needs(150, 50, {{"transport", "tcp"}, {"workers", "2"}});
}

TEST(ServerDeathTest, RaisesTheSoftLimitOnDescriptorsAndRefusesToPassTheHardOne) {
  const auto under_low_limits = [] {
    const rlimit low{.rlim_cur = 50, .rlim_max = 400};
    setrlimit(RLIMIT_NOFILE, &low);
    kServer.run({{"transport", "tcp"}, {"fibers", "100"}});
    std::fputs(kServer.refusal({{"transport", "tcp"}, {"fibers", "200"}}).c_str(), stderr);
    std::_Exit(0);
  };
  EXPECT_EXIT(under_low_limits(), ::testing::ExitedWithCode(0),
              "200 fibers needs 456 open files, but the limit is 400");
}

TEST(Server, RefusesBadParameters) {
  EXPECT_NE(kServer.refusal({{"rate", "fast"}}).find("'max'"), std::string::npos);
  EXPECT_NE(kServer.refusal({{"rate", "0"}}).find("rate"), std::string::npos);
  EXPECT_NE(kServer.refusal({{"requests", "0"}}).find("'auto'"), std::string::npos);
  EXPECT_NE(kServer.refusal({{"transport", "udp"}}).find("tcp"), std::string::npos);
}

}  // namespace
}  // namespace tare
