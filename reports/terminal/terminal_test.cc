#include "reports/terminal/terminal.h"

#include <gtest/gtest.h>

#include <sstream>

#include "reports/formats/text.h"
#include "reports/testing.h"

namespace tare::reports {
namespace {

using testing::has;

TEST(Terminal, OmitsTheOverheadOfAnyWorkloadWithAnEmptyBaseline) {
  results::Results results{
      .cells = {testing::cell(
          "mine", "compact", "stw", {},
          {testing::metric("wall_ns", 3e8), testing::metric("overhead_ratio", 90, "ratio")})}};
  EXPECT_TRUE(has(terminal_table(results), "overhead"));
  results.cells[0].traits.names = {"empty_baseline"};
  EXPECT_FALSE(has(terminal_table(results), "overhead"));
}

TEST(Terminal, ShowsIntervalsSourcesReasonsChecksAndFailures) {
  const Metric cycles{.name = "cycles", .reason = "no PMU"};
  const Metric misses{
      .name = "cache_misses", .value = 12'345, .unit = "count", .source = Source::kSimulated};
  results::Results results{
      .cells = {testing::cell("packets", "null", "stw", {{"batch", "32"}},
                              {testing::metric("wall_ns", 2e8),
                               cycles,
                               {.name = "cache_misses", .reason = "no PMU"}}),
                testing::cell("packets", "compact", "stw", {{"batch", "32"}},
                              {testing::metric("wall_ns", 3e8),
                               testing::metric("overhead_ratio", 1.5, "ratio"), cycles, misses}),
                testing::cell("packets", "text", "stw", {{"batch", "32"}}, {})}};
  results.cells[2].status = results::Status::kFailed;
  results.cells[2].reason = "killed by SIGSEGV";
  EXPECT_EQ(terminal_table(results), R"(packets: collector=stw, batch=32; 3 repetitions

  tracer   wall time            overhead            cache misses
  null     200 ms (180–220 ms)                          – [1]
  compact  300 ms (270–330 ms)  1.50× (1.35–1.65×)  12.3k simulated

  not measured: cycles [1]
  checks (2 cells): checksum=42

[1] no PMU
Figures are medians over repetitions, but for percentiles and maxima. An interval's confidence is 75% with 3
repetitions. For 95%, pass --repetitions 6 or more.

Conformance was not checked for null, stw, compact and text.

failed: packets, text, stw
  killed by SIGSEGV
)");
}

TEST(Terminal, ManyMetricsFoldToFitTheWidth) {
  results::Results results{.cells = {testing::paused_cell("stw", 64, 3e7),
                                     testing::paused_cell("concurrent", 1024, 2e4)}};
  for (results::Cell& cell : results.cells) {
    for (const char* name : {"wall_ns", "cpu_ns", "pause_p50_ns", "pause_max_ns", "pause_total_ns",
                             "cycles", "instructions", "l1d_misses", "page_faults"}) {
      cell.metrics.push_back(testing::metric(name, 123'456));
    }
  }
  const std::string table = terminal_table(results);
  EXPECT_TRUE(has(table, "30.0 ms (27.0–33.0 ms)"));
  EXPECT_TRUE(has(table, "page faults"));
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(display_width(line), 110U) << line;
}

TEST(Terminal, MarksANonConformingPlugInAndLeavesOutCountersByThread) {
  const std::string name(40, 'm');
  results::Results results{
      .cells = {testing::paused_cell("stw", 64, 1), testing::paused_cell(name, 64, 1)},
      .conformance = {testing::check("collector", name, "cycles", results::CheckResult::kFail)}};
  results.cells[0].metrics.push_back({.name = "mutator_page_faults", .value = 7, .coverage = 1});
  const std::string table = terminal_table(results);
  EXPECT_TRUE(has(table, "m (non-conforming)  64.0 MiB"));
  EXPECT_TRUE(has(table, "does not conform: it fails cycles."));
  EXPECT_FALSE(has(table, "faults"));
}

TEST(Terminal, ACountersEventTitlesItsColumnAndOtherEventsGetTheirOwn) {
  const auto counting = [](const char* batch, const char* note) {
    return testing::cell("packets", "null", "stw", {{"batch", batch}},
                         {{.name = "cache_misses",
                           .value = 7,
                           .unit = "count",
                           .source = Source::kHardware,
                           .note = note}});
  };
  const std::string table = terminal_table(
      {.cells = {counting("1", "event: L2 misses; more"), counting("2", "event: L1d refills")}});
  const std::size_t heading = table.find("L2 misses");
  EXPECT_LT(heading, table.find("cache_misses (L1d refills)")) << table;
  EXPECT_TRUE(has(table, "cache_misses (L1d refills)")) << table;
  EXPECT_FALSE(has(table, "cache misses")) << table;
}

TEST(Terminal, ChecksAgreeInAnyOrder) {
  results::Results results{
      .cells = {testing::paused_cell("stw", 64, 1), testing::paused_cell("go", 64, 1)}};
  results.cells[0].checks = {{"b", 2}, {"a", 1}};
  results.cells[1].checks = {{"a", 1}, {"b", 2}};
  EXPECT_TRUE(has(terminal_table(results), "checks (2 cells): b=2, a=1\n"));
}

TEST(Terminal, NamesCannotSteerTheTerminal) {
  const std::string name = "\x1b[2J\r\a";
  results::Results results{.cells = {testing::cell(name, name, name, {{name, name}},
                                                   {testing::metric("wall_ns", 1, name)}),
                                     testing::cell(name, "b", name, {{name, "2"}}, {})}};
  results.cells[0].metrics[0].note = name;
  results.cells[1].status = results::Status::kSkipped;
  results.cells[1].reason = name;
  const std::string table = terminal_table(results);
  EXPECT_TRUE(has(table, "�[2J"));
  EXPECT_EQ(table.find_first_of("\x1b\r\a"), std::string::npos);
}

}  // namespace
}  // namespace tare::reports
