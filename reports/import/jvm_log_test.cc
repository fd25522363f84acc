#include "reports/import/testing.h"
#include "runtime/base/random.h"

namespace tare::import {
namespace {

using UnifiedLog = Import;

// Of two pauses that end 185 ms and 196 ms after the first line, and take 13 ms and 5 ms.
std::string log_decorated(const Strings& decorations) {
  return fmt::format(
      "{} Using G1\n{} GC(0) Pause Young (Normal) 7M->6M(24M) 13.000ms\n"
      "{} GC(1) Pause Young (Normal) 9M->9M(24M) 5.000ms\n",
      decorations.at(0), decorations.at(1), decorations.at(2));
}

TEST_F(UnifiedLog, EveryMixOfTimeDecorationsGivesTimes) {
  struct Decorator {
    bool is_uptime;
    Strings values;
  };
  // In the order in which the JVM writes them. The dates pass midnight on a leap day.
  const std::vector<Decorator> decorators{
      {false,
       {"2028-02-29T23:59:59.900+0530", "2028-03-01T00:00:00.085+0530",
        "2028-03-01T00:00:00.096+0530"}},
      {false,
       {"2028-02-29T18:29:59.900+0000", "2028-02-29T18:30:00.085+0000",
        "2028-02-29T18:30:00.096+0000"}},
      {true, {"0.016s ", "0.201s ", "0,212s"}},
      {false, {"1835461799900ms", "1835461800085ms", "1835461800096ms"}},
      {true, {"16ms ", "201ms", "212ms"}},
      {false, {"414548000000ns", "414733000000ns", "414744000000ns"}},
      {true, {"16000000ns ", "201000000ns", "212000000ns"}}};
  for (unsigned mix = 1; mix < 1U << decorators.size(); ++mix) {
    Strings decorations(3);
    double start_ns = 0;
    for (std::size_t at = 0; at < decorators.size(); ++at) {
      if ((mix >> at & 1) == 0) continue;
      if (decorators[at].is_uptime) start_ns = 16e6;
      for (const int line : {0, 1, 2}) decorations[line] += "[" + decorators[at].values[line] + "]";
    }
    for (std::string& line : decorations) line += "[5s-host][13656][info][gc]";
    EXPECT_THAT(column(cell_of(log_decorated(decorations)), "time_ns"),
                ElementsAre(Value(start_ns + 172e6), Value(start_ns + 191e6)))
        << decorations[1];
  }
}

TEST_F(UnifiedLog, DatesKeepTheirDistanceAcrossAChangeOfZoneAndInAnyOrder) {
  const Cell cell = cell_of(
      "[2027-11-07T01:00:01.002-0500] GC(8) Pause Young 9M->1M(9M) 2.000ms\n"
      "[2027-11-07T01:59:59.001-0400] GC(7) Pause Young 9M->1M(9M) 1.000ms\n");
  EXPECT_THAT(column(cell, "time_ns"), ElementsAre(Value(2e9), Value(0.0)));
}

TEST_F(UnifiedLog, DamagedDecorationsLoseNoPause) {
  Random random(3);
  for (int round = 0; round < 200; ++round) {
    std::string bad = "[2028-02-29T23:59:59.900+0530][1835461799900ms][414548000000ns]";
    for (int edit = 0; edit < 3; ++edit) {
      bad.insert(random.below(bad.size()), random.below(12), "09[]-.T"[random.below(7)]);
    }
    EXPECT_EQ(figure(cell_of(log_decorated({bad, bad, "[1s]"})), "pause_total_ns"), 18e6) << bad;
  }
}

TEST_F(UnifiedLog, DroppedMessagesAreReported) {
  const Imported result =
      imported("[0.189s][warning][     ]    114 messages dropped due to async logging\n" + kG1Line +
               "1234567 messages dropped due to async logging\n");
  EXPECT_THAT(result.notices, ElementsAre(HasSubstr("dropped 1234681 messages")));
  EXPECT_EQ(check(result.results.cells[0], "dropped_messages"), 1'234'681);
}

TEST_F(UnifiedLog, PartsOfAPauseAreNoPauses) {
  const Cell cell = cell_of(
      "GC(0) Pause Roots Setup (VM Thread) 0.001ms\nGC(0) Pause Roots (ZWorker#1) 0.106ms\n"
      "GC(0) Pause Mark Start 0.167ms\n"
      "GC(5) Pause Young (CMS Final Remark) 64M->55M(197M) 8.515ms\n"
      "GC(2) Pause Remark 64M->55M(197M) 12.361ms\n");
  EXPECT_THAT(column(cell, "duration_ns"), ElementsAre(Value(167e3), Value(12'361e3)));
}

TEST_F(UnifiedLog, ARestartIsReported) {
  const std::string start = "Initializing The Z Garbage Collector\nUsing The Z Garbage Collector\n";
  const std::string pause = "GC(0) Pause Mark End 0.1ms\n";
  EXPECT_EQ(cell_of("Using Serial  \n" + pause).collector, "jvm-serial");
  EXPECT_THAT(imported(start + pause).notices, ElementsAre());
  EXPECT_THAT(imported(pause + start + pause + start).notices,
              ElementsAre(HasSubstr("3 processes")));
}

}  // namespace
}  // namespace tare::import
