#include "reports/import/testing.h"
#include "runtime/base/errors.h"

namespace tare::import {
namespace {

using NodeLog = Import;

const std::string kScavenge =
    "[7:0x5f00]       44 ms: Scavenge 4.5 (5.0) -> 3.5 (6.0) MB, 0.71 / 0.20 ms  (average mu = "
    "1.000, current mu = 1.000) allocation failure; \n";

TEST_F(NodeLog, APauseIsTheFirstDurationAndMarkingStepsAreToldApart) {
  const Imported result = imported(
      "listening..." + kScavenge +
      "[7:0x5f00:0]       50 ms: [IncrementalMarking] Start (allocation limit): 8MB\n"
      "[7:0x5f00]      571 ms: Incremental Mark-Compact (reduce) 48.0 (57.0) -> 34.0 (45.0) MB, "
      "pooled: 11.2 MB, 75.30 / 0.01 ms (+ 22.6 ms in 492 steps since start of marking, biggest "
      "step 4.6 ms, walltime since start of marking 218 ms) (average mu = 0.8, current mu = "
      "0.8)\n");
  const Cell& cell = result.results.cells.at(0);
  EXPECT_EQ(cell.collector, "v8");
  EXPECT_THAT(rows(cell),
              ElementsAre(row(43'290e3, "young", 710e3, 3.5 * kMib, 4.5 * kMib, 6 * kMib),
                          row(495'700e3, "full", 75'300e3, 34 * kMib, 48 * kMib, 45 * kMib)));
  EXPECT_THAT(
      result.notices,
      ElementsAre(testing::ContainsRegex("492 steps .* 22.6 ms in all and up to 4.6 ms at once")));
  EXPECT_EQ(check(cell, "other_lines"), 0);
}

TEST_F(NodeLog, EveryVersionsCollectorsAreKnown) {
  for (const char* name : {"node-16", "node-26"}) {
    const std::vector<Value> kinds = column(cell_of(sample_log(name)), "kind");
    EXPECT_EQ(kinds.front(), Value("young")) << name;
    EXPECT_THAT(kinds, testing::Contains(Value("full"))) << name;
    EXPECT_THAT(kinds, testing::Not(testing::Contains(Value("other")))) << name;
  }
}

TEST_F(NodeLog, ProcessesAndIsolatesAreReported) {
  const auto with = [](const char* stamp) {
    return stamp + kScavenge.substr(kScavenge.find(" ms:"));
  };
  EXPECT_THAT(imported(kScavenge + kScavenge).notices, ElementsAre());
  EXPECT_THAT(imported(kScavenge + with("[8:0x5f00] 44")).notices,
              ElementsAre(HasSubstr("2 processes")));
  // The third isolate has the address of the second, and is known by its earlier time.
  EXPECT_THAT(imported(kScavenge + with("[7:0x9a00] 30") + with("[7:0x9a00] 9")).notices,
              ElementsAre(HasSubstr("3 isolates")));
}

TEST_F(NodeLog, APauseAfterACrashReportCounts) {
  const std::string crashed = sample_log("node-26-out-of-memory");
  EXPECT_EQ(rows(cell_of(crashed + kScavenge)).size(), rows(cell_of(crashed)).size() + 1);
}

TEST_F(NodeLog, NameValuePairsAreRefused) {
  for (const char* line : {"[7:0x5f00]       19 ms: pause=2.5 mutator=15.6 gc=s\n",
                           "[7:0x5f00:0]     59 ms: GC: {\"pause\":0.524,\"gc\":\"s\"}\n"}) {
    EXPECT_THAT([&] { imported(kScavenge + line); },
                ThrowsMessage<UsageError>(HasSubstr(":2: this is the log of --trace-gc-nvp")));
  }
}

TEST_F(NodeLog, APauseThatOtherOutputSplitsIsReadOrReported) {
  for (std::size_t at = 0; at < kScavenge.size(); ++at) {
    const std::string broken = std::string(kScavenge).insert(at, "hello\n");
    const Cell cell = cell_of(kScavenge + broken + kScavenge);
    const bool is_reported = check(cell, "unreadable_lines") > 0;
    EXPECT_EQ(figure(cell, "pause_total_ns"), (is_reported ? 2 : 3) * 710e3) << broken;
  }
}

}  // namespace
}  // namespace tare::import
