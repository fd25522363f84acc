#include "harness/command/latencies.h"

#include <gmock/gmock.h>

#include <random>

#include "harness/command/invocation.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"

namespace tare::command {
namespace {

using reports::value_of;

constexpr std::string_view kWrk = R"(Running 10s test @ http://localhost:8080
  2 threads and 10 connections
  Thread Stats   Avg      Stdev     Max   +/- Stdev
    Latency   812.31us    1.52ms   1.02s    93.10%
    Req/Sec     9.95k     2.01k   14.20k    70.00%
  Latency Distribution
     50%  391.00us
     75%  702.00us
     90%    1.71ms
     99%    7.43ms
  198011 requests in 10.01s, 23.60MB read
  Socket errors: connect 0, read 2, write 0, timeout 5
  Non-2xx or 3xx responses: 11
Requests/sec:  19781.32
Transfer/sec:      2.36MB
)";

results::Cell of_file(const std::string& text) {
  const ScratchFolder folder;
  write_file_atomically(folder / "times", text);
  results::Cell cell;
  add_latency_file(folder / "times", cell);
  return cell;
}

TEST(Latencies, ComeFromWrk) {
  results::Cell cell;
  add_wrk_figures(kWrk, cell);
  EXPECT_EQ(value_of(cell, "latency_p50_ns"), 391e3);
  EXPECT_EQ(value_of(cell, "latency_p99_ns"), 7.43e6);
  EXPECT_EQ(value_of(cell, "latency_p999_ns"), std::nullopt);
  EXPECT_EQ(value_of(cell, "latency_max_ns"), 1.02e9);
  EXPECT_EQ(value_of(cell, "operations"), 198011);
  EXPECT_EQ(value_of(cell, "request_errors"), 18);
  EXPECT_THROW(add_wrk_figures(
                   "5 requests in 1s, 0B read\nNon-2xx or 3xx responses: 5\nRequests/sec: 5", cell),
               Failure);
}

TEST(Latencies, DamagedOutputOfWrkGivesFiguresOrAFailure) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 500; ++trial) {
    std::string text(kWrk);
    text.erase(random() % text.size(), random() % 12);
    text[random() % text.size()] = static_cast<char>(random());
    results::Cell cell;
    try {
      add_wrk_figures(text, cell);
    } catch (const Failure&) {
      continue;
    }
    for (const Metric& metric : cell.metrics) EXPECT_GE(metric.value.value_or(0), 0) << text;
  }
}

TEST(Latencies, ComeFromAFileAsPeopleSaveIt) {
  const results::Cell cell = of_file("\xef\xbb\xbf# times\r\n1000\r\n\r\n 0.002s\r\n3 ms");
  EXPECT_EQ(value_of(cell, "latency_p50_ns"), 2e6);
  EXPECT_EQ(value_of(cell, "latency_max_ns"), 3e6);
  EXPECT_EQ(value_of(cell, "operations"), 3);
  EXPECT_THAT([] { of_file("1\n0.004\n"); },
              testing::ThrowsMessage<Failure>(testing::HasSubstr("line 2")));
  EXPECT_THROW(of_file("\n"), Failure);
}

}  // namespace
}  // namespace tare::command
