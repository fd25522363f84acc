// These run the real gnuplot.
#include "reports/page/report.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "reports/model/labels/display.h"
#include "reports/plots/testing.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/random.h"

namespace tare::reports {
namespace {

namespace fs = std::filesystem;
using testing::has;

class ReportFolder : public ::testing::Test {
 protected:
  void SetUp() override { make_folders(dir); }
  void TearDown() override { setenv("PATH", search_path.c_str(), 1); }

  std::string contents(const std::string& file) const { return read_file(dir + file, 1 << 26); }
  bool exists(const std::string& file) const { return fs::exists(dir + file); }

  ScratchFolder scratch;
  std::string dir = scratch / "tare's report";
  std::string search_path = std::getenv("PATH");
};

results::Results three_results(const std::string& tracer, const std::string& collector) {
  return {.command = "tare run",
          .cells = {testing::cell("packets", tracer, collector, {},
                                  {testing::metric("overhead_ratio", 1.05, "ratio")}),
                    testing::paused_cell("stw", 64, 3e7), testing::paused_cell("stw", 1024, 5e8),
                    testing::paused_cell(collector, 64, 2e4),
                    testing::paused_cell(collector, 1024, 1e6),
                    testing::retention_cell(tracer, 1, "0", 32),
                    testing::retention_cell(tracer, 4, "0", 32)}};
}

TEST_F(ReportFolder, HasFindingsPlotsAndSeries) {
  const Report report = write_report(three_results("compact", "concurrent"), dir + "/new/out");
  EXPECT_EQ(report.warnings, Strings{});
  EXPECT_EQ(report.plots.size(), 4U);
  for (const std::string stem : {"overhead", "pauses-garbage", "retention", "survival"}) {
    const std::string file = "/new/out/plots/" + stem;
    EXPECT_TRUE(contents(file + ".png").starts_with("\x89PNG"));
    EXPECT_TRUE(contents(file + ".pdf").starts_with("%PDF"));
    EXPECT_TRUE(exists(file + ".svg") && exists(file + ".gp") && exists(file + ".csv"));
  }
  EXPECT_TRUE(has(contents("/new/out/series/pauses.csv"), "stw,off,64MiB,30000000,67108864\n"));
  const std::string page = contents("/new/out/report.html");
  EXPECT_TRUE(has(page, "1.05× with compact (0.95–1.16×, within the noise)"));
  EXPECT_TRUE(has(page, "live=1024MiB, the longest pause of stw is 500× that of concurrent."));
  EXPECT_TRUE(has(page, "stw goes from 30.0 ms at 64.0 MiB live to 500 ms at 1.00 GiB live"));
  EXPECT_TRUE(has(page, "a budget of 4 MiB keeps an unbroken history of 131k events"));
  EXPECT_TRUE(has(page, "Conformance was not checked for compact, concurrent, null and stw."));
  EXPECT_FALSE(has(page, "✓"));
}

TEST_F(ReportFolder, PutsStallsBesidePausesAndSaysWhoseWordAPauseIs) {
  const Report report = write_report(testing::swept_collectors(), dir);
  EXPECT_EQ(report.warnings, Strings{});
  EXPECT_EQ(report.plots.size(), 12U);
  const std::string page = contents("/report.html");
  EXPECT_TRUE(has(page, "pause of go (by its own report) is 20.0× that of concurrent."));
  EXPECT_TRUE(has(page, "the program sees is 1.00 ms with concurrent and 20.0 ms with go."));
  EXPECT_TRUE(
      has(page, "(live=256MiB, headroom=100), the p99 stall is 100 µs with concurrent and"));
  EXPECT_TRUE(has(page, "With no collector, the machine's own worst is 500 µs."));
  EXPECT_TRUE(
      has(page, "the p99.9 request latency is 1.00 ms with concurrent and 20.0 ms with go."));
}

TEST_F(ReportFolder, UsersTextStaysText) {
  const std::string name = "=`>ran`\"'<script>@a_b\\n%s&#x";
  results::Results results = three_results(name, name);
  results.command = "</pre><script>";
  results.machine = {{name, name}};
  results.cells[0].workload = "../\n`>ran`\xff";
  results.cells[0].metrics[0].note = name;
  results.cells[1].series.push_back({"../../escaped", {name}, {{name}}});
  EXPECT_EQ(write_report(results, dir).warnings, Strings{});
  EXPECT_FALSE(exists("/plots/ran"));
  EXPECT_TRUE(has(contents("/series/escaped.csv"), ",\"'=`>ran`\"\"'<script>"));
  for (const std::string stem : {"overhead", "pauses-garbage", "retention"}) {
    EXPECT_FALSE(has(contents("/plots/" + stem + ".gp"), "`"));
    EXPECT_TRUE(
        has(contents("/plots/" + stem + ".svg"), "=`>ran`\"'&lt;script>@a_b\\n%s&amp;\u2060#x"));
  }
  EXPECT_FALSE(has(contents("/report.html"), "<script>@"));
  EXPECT_TRUE(has(contents("/report.html"), "&lt;/pre&gt;&lt;script&gt;"));
}

TEST_F(ReportFolder, NoNameMakesAnSvgMalformed) {
  const std::string name = "a]]>b]]]>\x01\xff\uFFFF";
  const Report report = write_report(three_results(name, name), dir);
  ASSERT_EQ(report.plots.size(), 4U);
  for (const std::string& plot : report.plots) {
    const std::string svg = read_file(plot, 1 << 26);
    for (const char* forbidden : {"]]>", "\x01", "\xff", "\uFFFF"})
      EXPECT_FALSE(has(svg, forbidden));
  }
  EXPECT_TRUE(has(contents("/plots/overhead.svg"), "a]]\u2060>b]]]\u2060>\uFFFD"));
}

TEST_F(ReportFolder, SaysWhatIsMissingAndWhichFiguresAreNoMedians) {
  results::Results results{.missing = {{"a<b", "1 of 5 repetitions ran"}}};
  results.cells = {testing::cell("events", "compact", "stw", {},
                                 {testing::metric("ns_per_event", 9),
                                  {.name = "events_lost",
                                   .value = 7,
                                   .unit = "count",
                                   .low = 0,
                                   .high = 7,
                                   .samples = {0, 7, 0}}})};
  write_report(results, dir);
  const std::string page = contents("/report.html");
  EXPECT_TRUE(has(page, "\"warning\">These results are incomplete. Missing: a&lt;b (1 of 5"));
  EXPECT_TRUE(has(page, "the worst repetition, not the median: 1 of 3 had any"));
}

TEST_F(ReportFolder, MarksANonConformingPlugInWhereverItHasAScore) {
  using results::CheckResult;
  results::Results results = three_results("mine", "my-gc");
  results.cells.push_back(testing::retention_cell("compact", 4, "0", 16));
  results.conformance = {testing::check("tracer", "mine", "order", CheckResult::kFail),
                         testing::check("collector", "my-gc", "cycles", CheckResult::kFail),
                         testing::check("tracer", "compact", "order", CheckResult::kPass),
                         testing::check("tracer", "compact", "fork", CheckResult::kFail),
                         testing::check("collector", "stw", "cycles", CheckResult::kSkipped)};
  results.conformance[0].detail = "7 came\n  before <6>";
  results.conformance[0].command = "tare conform --seed 3";
  results.conformance[3].promised = false;
  write_report(results, dir);
  const std::string page = contents("/report.html");
  const std::string scores = page.substr(0, page.find("<section id=\"conformance\""));
  for (const std::string name : {"mine", "my-gc"}) {
    for (std::size_t at = scores.find(name, scores.find("<section id=\"ranking\""));
         at != std::string::npos; at = scores.find(name, at + 1)) {
      EXPECT_EQ(scores.substr(at + name.size(), kNonConforming.size()), kNonConforming)
          << scores.substr(at - 80, 160);
    }
  }
  EXPECT_TRUE(has(contents("/plots/overhead.svg"), "(non-conforming)"));
  EXPECT_TRUE(has(contents("/plots/pauses-garbage.svg"), "my-gc (non-conforming)"));
  EXPECT_TRUE(has(page, "that of my-gc (non-conforming)"));
  EXPECT_FALSE(has(page, "compact (non-conforming)"));
  EXPECT_TRUE(has(page, "not checked for stw and null."));

  results.cells.clear();
  results.command = "tare conform";
  EXPECT_EQ(write_report(results, dir).plots.size(), 0U);
  EXPECT_TRUE(has(contents("/report.html"), "<pre>7 came\n  before &lt;6&gt;\n</pre>"));
  EXPECT_TRUE(has(contents("/report.html"), "<pre>tare conform --seed 3\n</pre>"));
  EXPECT_TRUE(
      has(contents("/report.html"), "<a href=\"#failure-3\">✗ fail</a><small>not promised"));
  EXPECT_FALSE(has(contents("/report.html"), "tare run"));
}

TEST_F(ReportFolder, OfLogsAloneSpeaksOnlyOfThem) {
  const Report report =
      write_report({.cells = {testing::log_cell("/var/log/gc.log", {1e8, 2e8, 3e8, 4e8})}}, dir);
  EXPECT_EQ(report.warnings, Strings{});
  EXPECT_EQ(report.plots.size(), 3U);
  const std::string page = contents("/report.html");
  EXPECT_TRUE(has(page, "<li>gc.log (jvm-g1) reports 2 pauses: their p99 is 8.00 ms"));
  for (const char* foreign : {"repetition", "Conformance", "Ranking", "tare run"})
    EXPECT_FALSE(has(page, foreign));
}

TEST_F(ReportFolder, OpensWithTheThreeCurvesAndExplainsItsNames) {
  results::Results results = three_results("compact", "concurrent");
  results.summaries = {{"collector stw", "Stops <the> world."}, {"collector unused", "Absent."}};
  write_report(results, dir);
  const std::string page = contents("/report.html");
  const std::string findings = page.substr(0, page.find("<section id=\"ranking\""));
  for (const char* stem : {"overhead", "pauses-garbage", "retention"}) {
    EXPECT_LT(findings.find(fmt::format("plots/{}.svg", stem)), findings.find("<h3>How")) << stem;
  }
  EXPECT_TRUE(has(findings, "<dt>collector stw</dt><dd>Stops &lt;the&gt; world.</dd>"));
  EXPECT_FALSE(has(page, "Absent."));
}

TEST_F(ReportFolder, DrawsACurveForAnyParameterOfAnOutsideSubject) {
  results::Results results;
  for (const int shards : {1, 4, 16}) {
    results.cells.push_back(testing::cell(
        "my-cache", "null", "mine", {{"shards", std::to_string(shards)}},
        {testing::metric("wall_ns", 16e6 / shards), testing::metric("hits", shards, "count")}));
  }
  EXPECT_EQ(write_report(results, dir).warnings, Strings{});
  EXPECT_TRUE(has(contents("/plots/sweep-my-cache-shards-wall_ns.csv"), "16,1000000,900000"));
  EXPECT_TRUE(has(contents("/plots/sweep-my-cache-shards-hits.svg"), "against shards: my-cache"));
}

TEST_F(ReportFolder, StaleFilesGoAndOthersStay) {
  write_report(three_results("compact", "concurrent"), dir);
  write_file_atomically(dir + "/plots/mine.svg", "");
  write_file_atomically(dir + "/results.json", "");
  write_file_atomically(dir + "/.tare-report",
                        contents("/.tare-report") + "results.json\nplots/../results.json\n");
  write_report({}, dir);
  EXPECT_EQ(std::distance(fs::directory_iterator(dir + "/plots"), {}), 1);
  EXPECT_FALSE(exists("/series/pauses.csv"));
  EXPECT_TRUE(exists("/plots/mine.svg") && exists("/results.json"));
  EXPECT_TRUE(has(contents("/report.html"), "These results hold nothing to report."));
  EXPECT_THROW(write_report({}, dir + "/results.json/out"), UsageError);
}

TEST_F(ReportFolder, ThePageOutlivesAMissingOrFailingGnuplot) {
  const results::Results results = three_results("compact", "concurrent");
  write_report(results, dir);
  setenv("PATH", dir.c_str(), 1);
  EXPECT_TRUE(has(write_report(results, dir).warnings.at(0), "apt install gnuplot-nox"));
  EXPECT_FALSE(exists("/plots/overhead.svg") || exists("/plots/overhead.png"));
  EXPECT_TRUE(has(contents("/report.html"), "1.05× (0.95–1.16×)"));  // The page's own plot.
  EXPECT_FALSE(has(contents("/report.html"), "plots/overhead.svg"));

  write_file_atomically(dir + "/gnuplot",
                        "#!/bin/sh\necho 'line 5: no such terminal' >&2\nexit 1\n");
  fs::permissions(dir + "/gnuplot", fs::perms::owner_all);
  EXPECT_EQ(write_report(results, dir).warnings,
            Strings{"plots/ lacks its pictures: gnuplot failed: line 5: no such terminal"});
  EXPECT_TRUE(has(contents("/report.html"), "500× that of concurrent"));
}

TEST_F(ReportFolder, GnuplotDrawsWhateverCellsThereAre) {
  Random random(1);
  for (int round = 0; round < 5; ++round) {
    results::Results results = three_results("compact", "concurrent");
    std::erase_if(results.cells, [&](const auto&) { return random.below(3) == 0; });
    for (results::Cell& cell : results.cells) {
      if (random.below(5) == 0) cell.status = results::Status::kOutOfMemory;
      if (random.below(4) == 0) cell.series.clear();
      for (Metric& metric : cell.metrics) {
        if (random.below(3) == 0) metric.low = metric.high = std::nullopt;
        if (random.below(5) == 0) metric.low = metric.value = 0;
        if (random.below(8) == 0) metric.value = std::nullopt;
      }
    }
    EXPECT_EQ(write_report(results, dir).warnings, Strings{}) << round;
  }
}

}  // namespace
}  // namespace tare::reports
