#include "reports/import/testing.h"
#include "runtime/base/random.h"

namespace tare::import {
namespace {

using Java8 = Import;

constexpr double kKib = kKiB;
const std::string kYoung8 =
    "1.500: [GC (Allocation Failure) [PSYoungGen: 16K->2K(18K)] 26K->10K(62K), 0.0071754 secs] "
    "[Times: user=0.00 sys=0.01, real=0.01 secs] \n";

TEST_F(Java8, EachCollectorsSampleIsKnownWithoutItsHeaderAndWithCommas) {
  for (const std::string name : {"serial", "parallel", "cms", "g1", "g1-brief"}) {
    SCOPED_TRACE(name);
    const std::string collector = "jvm-" + name.substr(0, name.find('-'));
    const std::string log = sample_log("java8-" + name);
    const Cell cell = cell_of(log);
    EXPECT_EQ(cell.collector, collector);
    EXPECT_EQ(check(cell, "other_lines"), 0);
    EXPECT_THAT(imported(log).notices, ElementsAre());

    const std::size_t header_end = log.find('\n', log.find("CommandLine"));
    EXPECT_EQ(cell_of(log.substr(header_end)).collector, collector);
    std::string with_commas = log;
    std::replace(with_commas.begin(), with_commas.end(), '.', ',');
    EXPECT_EQ(cell_of(with_commas), cell);
  }
}

TEST_F(Java8, APauseHasItsStartItsKindAndTheWholeHeap) {
  const Cell cms = cell_of(
      "0.086: [GC (Allocation Failure) 0.086: [ParNew: 7414K->768K(7424K), 0.0054 secs] "
      "16904K->15260K(23808K), 0.0054991 secs]\n"
      "0.092: [GC (CMS Initial Mark) [1 CMS-initial-mark: 14492K(16384K)] 17931K(23808K), "
      "0.0002083 secs]\n"
      "0.093: [GC (CMS Final Remark) [YG occupancy: 3439 K (7424 K)]0.093: [GC (CMS Final Remark) "
      "0.093: [ParNew: 3439K->3439K(7424K), 0.0000064 secs] 17931K->17931K(23808K), 0.0000154 "
      "secs]\n0.093: [1 CMS-remark: 14492K(16384K)] 17931K(23808K), 0.0010057 secs]\n"
      "0.094: [GC (Allocation Failure) 0.094: [ParNew (promotion failed): 7414K->7414K(7424K), "
      "0.0006873 secs]0.095: [CMS: 9785K->12502K(16384K), 0.0022554 secs] 16243K->12502K(23808K), "
      "[Metaspace: 2746K->2746K(1056768K)], 0.0029671 secs]\n");
  EXPECT_THAT(
      rows(cms),
      ElementsAre(row(86e6, "young", 5499100, 15260 * kKib, 16904 * kKib, 23808 * kKib),
                  row(92e6, "initial-mark", 208300, 17931 * kKib, 17931 * kKib, 23808 * kKib),
                  row(93e6, "remark", 1005700, 17931 * kKib, 17931 * kKib, 23808 * kKib),
                  row(94e6, "full", 2967100, 12502 * kKib, 16243 * kKib, 23808 * kKib)));
  EXPECT_THAT(column(cell_of("2027-01-02T15:48:52.995+0000: [Full GC (Ergonomics) , 0.1 secs]\n"
                             "2027-01-02T15:48:53.003+0000: [Full GC (Ergonomics) , 0.1 secs]\n"),
                     "time_ns"),
              ElementsAre(Value(0.0), Value(8e6)));
  EXPECT_THAT(rows(cell_of("2.000: #7: [GC pause (G1 Evacuation Pause) (mixed), 0.0030000 secs]\n"
                           "   [Eden: 7.0M(7.0M)->0.0B(3.0M) Survivors: 0.0B->1024.0K Heap: "
                           "1.5G(2048.0M)->6.5M(2048.0M)]\n[GC remark, 0.0010000 secs]\n")),
              ElementsAre(row(2e9, "mixed", 3e6, 6.5 * kMib, 1536 * kMib, 2048 * kMib),
                          row("", "remark", 1e6, "", "")));
}

TEST_F(Java8, StampsThatTwoThreadsWroteAtOnceAreToldApart) {
  const Cell cell = cell_of(
      "10.13410.135: : [GC pause (young)[GC concurrent-mark-start]\n, 0.1 secs]\n"
      "11.000: 11.000: [GC concurrent-mark-end, 0.5 secs]\n[GC pause (young), 0.1 secs]\n"
      "2027-01-02T15:48:52.373+010012.000: [GC pause (young), 0.1 secs]\n"
      "2027-01-02T15:48:53.373+0100: [GC pause (young), 0.1 secs]\n");
  EXPECT_THAT(column(cell, "time_ns"),
              ElementsAre(Value(10'135e6), Value(11e9), Value(12e9), Value("")));
}

TEST_F(Java8, AScavengeInsideARemarkCountsOnceEvenWithoutCauses) {
  const Cell cell = cell_of(
      "[GC [GC  12K->11K(23K), 0.003 secs]\n 11K(23K), 0.004 secs]\n"
      "[GC-- 12K->11K(23K), 0.005 secs]\n[GC , 0.001 secs]\n"
      "[GC {Heap before GC invocations=2 (full 1):\n  eden space 6656K,  12% used [0xfe80, "
      "0xfee8)\n"
      "[GC  12K->11K(23K), 0.001 secs]\n}\n 11K(23K), 0.002 secs]\n");
  EXPECT_THAT(column(cell, "kind"),
              ElementsAre(Value("remark"), Value("young"), Value("young"), Value("remark")));
  EXPECT_EQ(figure(cell, "pause_total_ns"), 12e6);
}

TEST_F(Java8, WhateverIsWrittenIntoAPauseLeavesItsDuration) {
  const Strings pieces{"0.1: [GC (Allocation Failure) ", "0.1: [ParNew",
                       ": 6K->6K(7K), 0.001 secs]",      "0.2: [CMS",
                       ": 12K->13K(16K), 0.002 secs]",   " 19K->13K(23K)"};
  const Strings intruders{
      "0.3: [CMS-concurrent-mark: 0.001/0.001 secs] [Times: real=0.00 secs] \n",
      "0.3: [GC concurrent-mark-end, 0.0211339 secs]\n",
      "\nDesired survivor size 524288 bytes, new threshold 1 (max 15)\n",
      "0.3: [SoftReference, 0 refs, 0.0000458 secs]",
      "[Class Histogram: \n 1: 6 12 [B\n 2: 1 9 [[Ljava.lang.Object;\n, 0.9 secs]",
      "\n  eden space 6656K,  12% used [0xfe80, 0xfe8c, 0xfee8)\n",
      "\x1b[32mINFO\x1b[0m [main] ready\n"};
  Random random(4);
  std::string log;
  std::vector<Value> durations;
  for (int pause = 0; pause < 500; ++pause) {
    for (const std::string& piece : pieces) {
      log += piece;
      while (random.below(3) == 0) log += intruders[random.below(intruders.size())];
    }
    const std::uint32_t steps = random.below(10'000'000);
    log += fmt::format(", 0.{:07} secs]\n", steps);
    durations.emplace_back(100.0 * steps);
  }
  const Cell cell = cell_of(log);
  EXPECT_EQ(column(cell, "duration_ns"), durations);
  EXPECT_THAT(column(cell, "live_bytes"), testing::Each(Value(13 * kKib)));
  EXPECT_EQ(check(cell, "unreadable_lines"), 0);
}

TEST_F(Java8, APauseThatIsCutOffIsShownByItsFirstLine) {
  const std::string cut = kYoung8.substr(0, kYoung8.find(" secs]"));
  const Imported result = imported(kYoung8 + cut + "\n" + kYoung8 + cut);
  EXPECT_EQ(figure(result.results.cells[0], "pause_count"), 2);
  EXPECT_THAT(result.notices,
              ElementsAre(testing::EndsWith("line 2: " + cut + "\n  line 4: " + cut)));
}

TEST_F(Java8, ADamagedPauseIsReadOrToldAndLosesNoOther) {
  const std::string good =
      "[GC (Allocation Failure) [DefNew: 6K->6K(7K), 0.001 secs] 19K->13K(23K), 0.003 secs]\n";
  Random random(5);
  for (int round = 0; round < 400; ++round) {
    std::string bad = good;
    bad.insert(random.below(good.find("0.003")), 1 + random.below(3),
               "[]\n9 \xff"[random.below(6)]);
    const Cell cell = cell_of(good + bad + good);
    const bool is_told = check(cell, "unreadable_lines") > 0;
    EXPECT_EQ(figure(cell, "pause_total_ns"), is_told ? 6e6 : 9e6) << bad;
  }
}

TEST_F(Java8, ARestartIsToldAndARotationIsNot) {
  const std::string run = "CommandLine flags: -XX:+UseParallelGC\n" + kYoung8;
  EXPECT_THAT(imported(run + run).notices, ElementsAre(HasSubstr("2 processes")));
  EXPECT_THAT(imported(run + "2027-01-02 15:48:53 GC log file created gc.log.1\n" + run).notices,
              ElementsAre());
}

}  // namespace
}  // namespace tare::import
