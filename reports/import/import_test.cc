#include "reports/import/import.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "reports/formats/json_reader.h"
#include "reports/import/line_reader.h"
#include "reports/import/pause_tally.h"
#include "reports/import/testing.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/percentile.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"

namespace tare::import {
namespace {

TEST_F(Import, AGoCycleHasItsFirstAndLastTermAsPauses) {
  const Cell cell = cell_of(kGoLine);
  EXPECT_THAT(rows(cell),
              ElementsAre(row(1.5e9, "sweep-termination", 250e3, 20 * kMib, 40 * kMib),
                          row(1'530'250e3, "mark-termination", 500e3, 20 * kMib, 40 * kMib)));
  EXPECT_EQ(figure(cell, "cycle_pause_max_ns"), 750e3);
  for (const auto& metric : cell.metrics) EXPECT_EQ(metric.source, Source::kReported);
}

TEST_F(Import, OlderGoAndItsStopTheWorldModeHaveOnePauseInACycle) {
  EXPECT_THAT(rows(cell_of("gc6(5): 2+3+1000+1 us, 8 -> 16 MB, 21 (26-5) objects\n")),
              ElementsAre(row("", "full", 1006e3, 8 * kMib, 16 * kMib)));
  EXPECT_THAT(
      rows(import_files({file(kGoLine)}, {.log = {.go_stops_the_world = true}}).results.cells[0]),
      ElementsAre(row(1.5e9, "full", 30'750e3, 20 * kMib, 40 * kMib)));
}

TEST_F(Import, GoProcessesThatShareALogAreReported) {
  const std::string first = std::string(kGoLine).replace(3, 1, "1");
  EXPECT_THAT(imported(first + kGoLine).notices, ElementsAre());
  EXPECT_THAT(imported(kGoLine + first + first + kGoLine).notices,
              ElementsAre(HasSubstr("3 processes")));
}

TEST_F(Import, LinesAreFoundAmongAProgramsOutputAndInsideWrappers) {
  const Cell cell = cell_of(
      "gc is tuned: gc 5 times, gc(2), GC(x)\nloading..." + kGoLine +
      R"({"log":"gc 4 @2.0s 2% (a remark): 1+2+3 ms clock, 0+0/0/0+0 ms cpu, 8-\u003e9-\u003e7 MB, 4 P (forced)\n"})");
  EXPECT_EQ(figure(cell, "pause_count"), 4);
  EXPECT_EQ(rows(cell).back(), row(2003e6, "mark-termination", 3e6, 7 * kMib, 8 * kMib));
  EXPECT_EQ(check(cell, "other_lines"), 1);
  EXPECT_EQ(check(cell, "forced_cycles"), 1);
  EXPECT_EQ(check(cell, "unreadable_lines"), 0);
}

TEST_F(Import, AJvmPauseCountsOnceWhateverItsDecorations) {
  const Cell cell = cell_of(
      "Using Serial\n"
      "GC(0) Pause Young (Allocation Failure)\n"
      "GC(0) DefNew: 8K(9K)->1K(9K)\n"
      "GC(0) Pause Young (Allocation Failure) 17M->2M(61M) 1,5ms\n"
      "[3.1s][info][gc,start] GC(1) Pause Full (System.gc())\n"
      "[3.1s][debug][gc,phases] GC(1) Pause Roots (VM Thread) 0.5ms\n"
      "[2026-01-01T00:00:00.000+0000][3,250s][7][info][gc  ] GC(1) Pause Full (System.gc()) "
      "2G->512K(3G) 250.0ms\n");
  EXPECT_EQ(cell.collector, "jvm-serial");
  EXPECT_THAT(rows(cell), ElementsAre(row("", "young", 1.5e6, 2 * kMib, 17 * kMib, 61 * kMib),
                                      row(3e9, "full", 250e6, kMib / 2, 2048 * kMib, 3072 * kMib)));
  EXPECT_EQ(check(cell, "unreadable_lines"), 0);
}

TEST_F(Import, AZgcPauseTakesTheHeapOfItsCycleHoweverLongThatLasts) {
  std::string log = "GC(0) Y: Pause Mark Start (Major) 0.029ms\n";
  for (int id = 1; id <= 30; ++id) {
    log += fmt::format(
        "GC({0}) y: Pause Mark End 0.01ms\nGC({0}) y: Young Generation 1M(1%)->1M(1%) 0.1s\n"
        "GC({0}) Minor Collection (Timer) 90M(9%)->{0}M(1%) 0.1s\n",
        id);
  }
  const Cell cell = cell_of(log + "GC(0) Major Collection (Warmup) 140M(11%)->99M(17%) 7.0s\n");
  EXPECT_EQ(cell.collector, "jvm-zgc");
  ASSERT_EQ(rows(cell).size(), 31);
  EXPECT_EQ(rows(cell)[0], row("", "mark-start", 29e3, 99 * kMib, 140 * kMib));
  EXPECT_EQ(rows(cell)[30], row("", "mark-end", 10e3, 30 * kMib, 90 * kMib));
  EXPECT_EQ(figure(cell, "heap_before_max_bytes"), std::nullopt);
}

TEST_F(Import, StallsAndAChangeOfCollectorAreReported) {
  const Imported result = imported(
      "Using The Z Garbage Collector\nGC(0) Pause Mark End 0.1ms\nAllocation Stall (pool (1) 5ms) "
      "96.5ms\n"
      "Relocation Stall (main) 2ms\nUsing G1\nGC(0) Pause Young (Mixed) 9M->1M(9M) 3ms\n");
  const Cell& cell = result.results.cells[0];
  EXPECT_THAT(result.notices, ElementsAre(HasSubstr("jvm-zgc, jvm-g1"), HasSubstr("2 times")));
  EXPECT_EQ(cell.collector, "jvm");
  EXPECT_EQ(figure(cell, "allocation_stall_max_ns"), 96.5e6);
  EXPECT_EQ(figure(cell, "pause_max_ns"), 3e6);
  EXPECT_EQ(rows(cell).back()[2], results::Value("mixed"));
}

TEST_F(Import, AnUnreadablePauseIsCountedAndShown) {
  for (const std::string& good : {kGoLine, kG1Line}) {
    const std::string cut = good.substr(0, good.find(good == kGoLine ? "+0.5" : "5ms"));
    const Imported result = imported(good + "\n" + cut + "hello\n" + good);
    EXPECT_EQ(check(result.results.cells[0], "unreadable_lines"), 1);
    EXPECT_EQ(figure(result.results.cells[0], "pause_count"), good == kGoLine ? 4 : 2);
    EXPECT_THAT(result.notices, ElementsAre(HasSubstr("line 3: " + cut)));
  }
}

TEST_F(Import, ALogWithNoPauseSaysWhichFlagRecordsThem) {
  const Imported result = imported("[0.9s][info][gc] Using The Z Garbage Collector\n");
  EXPECT_THAT(result.notices, ElementsAre(HasSubstr("-Xlog:gc,gc+phases")));
  EXPECT_EQ(figure(result.results.cells[0], "pause_count"), 0);
  EXPECT_EQ(figure(result.results.cells[0], "pause_max_ns"), std::nullopt);
}

TEST_F(Import, OtherFilesAreRefusedWithTheCause) {
  const std::string zipped = read_file(file(kGoLine, true), kMiB);
  for (const auto& [text, cause] :
       {std::pair<std::string, std::string>("\n", "empty"),
        {"hello\n[GC stats] 5 runs\n", "it is not Go's gctrace, the JVM's GC log, "},
        {kG1Line + "[GC (Allocation Failure) 3K->1K(9K), 0.01 secs]\n",
         "and Java 8's GC log (line 2)"},
        {"\x28\xb5\x2f\xfd", "not with gzip"},
        {zipped.substr(0, zipped.size() - 12), "cut short"},
        {kGoLine + kG1Line, "both Go's gctrace (line 1) and the JVM's GC log (line 2)"}}) {
    EXPECT_THAT([&] { imported(text); }, ThrowsMessage<UsageError>(HasSubstr(cause)));
  }
}

TEST_F(Import, HoweverALogIsSavedItGivesTheSameCell) {
  std::string clean;
  while (clean.size() < LineReader::kBlockBytes * 11 / 10)
    clean += kG1Line + std::string(900, 'x') + "\n";
  clean += "[9s][info][gc] GC(9) Pause Full 3.\n";  // Its line number is in the cell.
  const auto rewritten = [&](std::string start, const auto& letter_as) {
    for (const char letter : clean) start += letter_as(letter);
    return start;
  };
  const Cell expected = cell_of(clean);
  EXPECT_EQ(cell_of(clean, true), expected);
  EXPECT_EQ(cell_of(rewritten("", [](char c) { return c == ' ' ? "\xc2\xa0" : std::string{c}; })),
            expected);
  EXPECT_EQ(cell_of(rewritten("", [](char c) { return c == '\n' ? '\r' : c; })), expected);
  EXPECT_EQ(cell_of(rewritten("\xef\xbb\xbf",
                              [](char c) { return c == '\n' ? "\r\n" : std::string{c}; })),
            expected);
  EXPECT_EQ(cell_of(rewritten("\xff\xfe", [](char c) { return std::string{c, '\0'}; })), expected);
  EXPECT_EQ(cell_of(rewritten("\xfe\xff", [](char c) { return std::string{'\0', c}; })), expected);
  // No-break spaces in UTF-16 take two bytes of UTF-8, which a block's end can part.
  EXPECT_EQ(cell_of(rewritten("\xff\xfe",
                              [](char c) { return std::string{c == ' ' ? '\xa0' : c, '\0'}; })),
            expected);
}

TEST_F(Import, ALongLogHasExactFiguresAndKeepsItsOutliers) {
  Random random(1);
  std::string log;
  std::vector<double> durations;
  for (std::size_t id = 0; id < PauseTally::kMostWholeSeries + 2000; ++id) {
    const std::uint64_t us = id == 7 ? 900'000 : 1 + random.below(5000);
    log += fmt::format("GC({}) Pause Young 99M->{}M(99M) {}.{:03}ms\n", id, 50 + random.below(9),
                       us / 1000, us % 1000);
    durations.push_back(1e3 * static_cast<double>(us));
  }
  const Cell cell = cell_of(log);
  EXPECT_EQ(figure(cell, "pause_count"), durations.size());
  EXPECT_EQ(figure(cell, "pause_p50_ns"), percentile(durations, 500));
  EXPECT_EQ(figure(cell, "pause_p99_ns"), percentile(durations, 990));
  EXPECT_LT(rows(cell).size(), 3000 + PauseTally::kMostStretches);
  EXPECT_THAT(column(cell, "duration_ns"), testing::Contains(Value(900e6)));
}

TEST_F(Import, ALongLogKeepsEveryReturnOfASpike) {
  std::string log;
  for (std::size_t id = 0; id < 60'000; ++id) {
    log += fmt::format("GC({}) Pause Young 99M->50M(99M) {}.000ms\n", id, id % 600 == 9 ? 80 : 1);
  }
  EXPECT_THAT(column(cell_of(log), "duration_ns"), testing::Contains(Value(80e6)).Times(100));
}

TEST_F(Import, AFullCollectionInsideAYoungOneIsOnePause) {
  const Cell cell = cell_of(
      "GC(1) Pause Full (Allocation Failure) 9M->1M(123M) 30.000ms\n"
      "GC(0) Pause Young (Allocation Failure) 8M->1M(123M) 40.000ms\n"
      "GC(2) Pause Full (System.gc()) 5M->2M(123M) 20.000ms\n"
      "GC(3) Pause Young (Allocation Failure) 8M->3M(123M) 1.000ms\n");
  EXPECT_THAT(rows(cell), ElementsAre(row("", "full", 40e6, kMib, 8 * kMib, 123 * kMib),
                                      row("", "full", 20e6, 2 * kMib, 5 * kMib, 123 * kMib),
                                      row("", "young", 1e6, 3 * kMib, 8 * kMib, 123 * kMib)));
}

TEST_F(Import, AGoLineThatIsBrokenBeforeItsTimesEndCountsOnceAsUnreadable) {
  for (std::size_t at = 1; at <= kGoLine.find(" ms clock"); ++at) {
    const std::string broken = std::string(kGoLine).insert(at, "hello\n");
    const Cell cell = cell_of(fmt::format("{0}{1}{1}{0}", kGoLine, broken));
    EXPECT_EQ(check(cell, "unreadable_lines"), 2) << broken;
    EXPECT_EQ(figure(cell, "pause_count"), 4) << broken;
  }
}

TEST_F(Import, DamageToOneLineLosesNoOther) {
  Random random(2);
  for (int round = 0; round < 400; ++round) {
    const std::string& good = round % 2 == 0 ? kGoLine : kG1Line;
    std::string bad = good.substr(0, random.below(good.size()));
    for (std::uint64_t edits = random.below(4); edits > 0; --edits) {
      bad.insert(random.below(bad.size() + 1), 1 + random.below(25),
                 "9+.,(): -M\0\xff"[random.below(12)]);
    }
    const Cell cell = cell_of(good + bad + "\n" + good);
    const double each = round % 2 == 0 ? 2 : 1;
    EXPECT_THAT(figure(cell, "pause_count"), testing::AnyOf(2 * each, 3 * each)) << bad;
  }
}

TEST_F(Import, SavedResultsJoinTheLogs) {
  const std::string own =
      results::to_json({.machine = {{"cpu_count", 2.0}}, .cells = {{.name = "a"}}});
  const std::string benchmark = R"({"context": {}, "benchmarks": [{"name": "a", "iterations": 1,
      "real_time": 2, "cpu_time": 2, "time_unit": "us"}]})";
  const Imported result = import_files({file(own), file(kGoLine), file(benchmark, true)}, {});
  ASSERT_EQ(result.results.cells.size(), 3);
  EXPECT_NE(result.results.cells[2].name, "a");
  EXPECT_EQ(figure(result.results.cells[2], "wall_ns"), 2000);
  EXPECT_TRUE(result.results.machine.empty());
}

TEST(RealLogs, HardOnesGiveTheirKnownFigures) {
  const std::string folder = TARE_TEST_DATA "/../cases/";
  if (access(folder.c_str(), R_OK) != 0) GTEST_SKIP() << "there is no " << folder;
  for (const auto& [name, count, max_ns, total_ns] :
       {std::tuple("zgc11_debug_no_level.log", 3, 173000, 398000),
        {"cms_scavenge_before_remark.log", 9, 12361000, 72290000},
        {"go_run.log", 24, 310000, 604000},
        {"java8_parallel.log", 10, 13912200, 59387100},
        {"java8_g1.log", 18, 82048000, 194619600}}) {
    const Cell cell = import_files({folder + name}, {}).results.cells.at(0);
    EXPECT_EQ(figure(cell, "pause_count"), count) << name;
    EXPECT_EQ(figure(cell, "pause_max_ns"), max_ns) << name;
    EXPECT_EQ(figure(cell, "pause_total_ns"), total_ns) << name;
  }
  EXPECT_THAT(import_files({folder + "go_run.log"}, {}).notices,
              ElementsAre(HasSubstr("4 processes")));
}

// Imports each log that the folder's expected.json names.
void expect_known_figures(const std::string& folder) {
  const auto all = parse_json(read_file(folder + "expected.json", kMiB));
  ASSERT_FALSE(all.empty());
  for (const auto& [name, expected] : all.members()) {
    SCOPED_TRACE(name);
    ASSERT_TRUE(expected.contains("pause_count") && expected.contains("max_pause_ms"));
    const Cell cell = import_files({folder + name}, {}).results.cells.at(0);
    for (const auto& [key, metric, unit] :
         {std::tuple("pause_count", "pause_count", 1.0),
          {"max_pause_ms", "pause_max_ns", 1e6},
          {"total_pause_ms", "pause_total_ns", 1e6},
          {"max_cycle_pause_ms", "cycle_pause_max_ns", 1e6},
          {"max_heap_before_mb", "heap_before_max_bytes", kMib}}) {
      if (!expected.contains(key)) continue;
      if (expected[key].is_null()) {
        EXPECT_EQ(figure(cell, metric), std::nullopt) << key;
      } else {
        EXPECT_NEAR(figure(cell, metric).value_or(-1), unit * expected[key].number(), 0.01) << key;
      }
    }
    for (const auto& [key, value] : cell.checks) {
      if (expected.contains(key)) {
        EXPECT_EQ(value, expected[key].whole()) << key;
      }
    }
    EXPECT_EQ(check(cell, "unreadable_lines"), 0);
  }
}

TEST(SampleLogs, GiveTheirKnownFigures) { expect_known_figures(kSampleFolder); }

TEST_F(Import, EachSampleLogNamesItsCollector) {
  for (const char* name :
       {"go", "jvm-g1", "jvm-parallel", "jvm-serial", "jvm-shenandoah", "jvm-zgc"}) {
    EXPECT_EQ(cell_of(sample_log(name)).collector, name);
  }
}

TEST(RealLogs, GiveTheirKnownFigures) {
  const std::string folder = TARE_TEST_DATA "/gclogs/";
  if (access(folder.c_str(), R_OK) != 0) GTEST_SKIP() << "there is no " << folder;
  expect_known_figures(folder);
}

}  // namespace
}  // namespace tare::import
