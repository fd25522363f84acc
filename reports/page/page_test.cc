// The pages in a real browser, as the real `tare report` writes them.
#include <gtest/gtest.h>

#include "harness/launch/process.h"
#include "reports/page/testing/browser.h"
#include "reports/plots/testing.h"
#include "runtime/base/files.h"

namespace tare::reports {
namespace {

using testing::Browser;
using testing::has;

constexpr const char* kAwkward = "=`id`\"'</script><script>alert(1)</script>";

class Page : public ::testing::Test {
 protected:
  void SetUp() override {
    if (Browser::find().empty()) GTEST_SKIP() << "there is no chromium on PATH, nor TARE_CHROMIUM";
    browser.emplace(Browser::find());
  }

  void TearDown() override {
    if (browser) {
      EXPECT_EQ(browser->incidents(), Strings{});
    }
  }

  void report_on(const std::vector<results::Results>& runs) {
    Strings command{TARE_BINARY_DIR "/tare", "report", "--out", out};
    for (const results::Results& run : runs) {
      results::write(run, command.emplace_back(out + std::to_string(command.size()) + ".json"));
    }
    const launch::LaunchResult ended = launch::run_process({command, /*timeout_s=*/280}, folder);
    ASSERT_EQ(ended.exit_code, 0) << ended.errors;
    browser->open(out + "/report.html");
    browser->resize(1100, /*is_phone=*/false);
  }

  // The text of each element that reaches past the screen's sides, outside a box that scrolls.
  std::string overhang(int width, const std::string& scroller = ".scroll") {
    return browser
        ->evaluate("$$('body *').filter(e => !e.closest('svg') && !e.parentNode.closest('" +
                   scroller +
                   "') && e.checkVisibility()).filter(e => { const box = e.getBoundingClientRect();"
                   "return box.left < 0 || box.right > " +
                   std::to_string(width) + "; }).map(e => e.outerHTML.slice(0, 200)).join()")
        .text();
  }

  ScratchFolder folder;
  std::string out = folder.path() + "/out";
  std::optional<Browser> browser;
};

// Pauses of 900 µs, 30 ms and 2 s, which sort otherwise as text, as do the heaps' sizes.
results::Results paused_results(const std::string& tracer = "compact") {
  results::Results results{.cells = {testing::paused_cell("stw", 1024, 2e9),
                                     testing::paused_cell("stw", 64, 9e5),
                                     testing::paused_cell("stw", 256, 3e7),
                                     testing::paused_cell("concurrent", 64, 2e4)}};
  for (const auto& [name, ratio] : {std::pair{tracer, 1.2}, {"text", 3.0}}) {
    results.cells.push_back(testing::cell("packets", name, "stw", {},
                                          {testing::metric("overhead_ratio", ratio, "ratio")}));
  }
  results.conformance = {{.kind = "tracer",
                          .plugin = tracer,
                          .name = "order",
                          .result = results::CheckResult::kFail,
                          .detail = tracer + "\n  came second",
                          .command = "tare conform --tracer " + tracer}};
  return results;
}

TEST_F(Page, OpensWithAPlotAndFitsEveryTableInAWindow) {
  results::Results results = paused_results();
  for (results::Cell& cell : results.cells) {
    for (int index = 0; index < 30; ++index) {
      cell.metrics.push_back(testing::metric("own_figure_" + std::to_string(index), 123'456));
    }
  }
  report_on({results});
  browser->resize(1280, /*is_phone=*/false);
  EXPECT_LT(browser->evaluate("$$('figure')[0].getBoundingClientRect().top").number(), 500);
  browser->evaluate("$$('details').forEach(e => e.open = true)");
  EXPECT_EQ(browser->evaluate("$$('.scroll').filter(e => e.scrollWidth > e.clientWidth).length"),
            0);
  EXPECT_TRUE(has(browser->text_of("#run th"), "own_figure_29"));
}

TEST_F(Page, ShowsValuesTogglesSeriesAndSortsTables) {
  report_on({paused_results()});
  const std::string stw = "#plot-pauses-garbage .chart [data-name=stw]";
  browser->hover(stw + " use:nth-of-type(2)");
  EXPECT_EQ(browser->text_of("#tip"), "stw\n30.0 ms (27.0–33.0 ms) at 256 MiB");
  browser->hover(stw + " circle");
  EXPECT_EQ(browser->text_of("#tip"), "stw\n225 µs at 64.0 MiB");
  browser->hover("#plot-overhead .chart [data-name$=text] use");
  EXPECT_EQ(browser->text_of("#tip"), "packets, text\n3.00× (2.70–3.30×)");
  browser->hover("h1");
  EXPECT_EQ(browser->text_of("#tip"), "");
  browser->press("#plot-overhead .chart", "ArrowRight");
  EXPECT_TRUE(has(browser->text_of("#tip"), "compact (non-conforming)\n1.20×"));

  const std::string shown =
      "$$('#plot-pauses-garbage .chart .layer').filter(e => getComputedStyle(e).display != "
      "'none').map(e => e.dataset.name).join()";
  browser->click("#plot-pauses-garbage .legend button");
  EXPECT_EQ(browser->evaluate(shown), "concurrent,concurrent");
  browser->press("#plot-pauses-garbage .legend button", "Enter");
  EXPECT_EQ(browser->evaluate(shown), "stw,concurrent,stw,concurrent");
  browser->click("#plot-overhead .legend button");
  EXPECT_EQ(browser->text_of("#plot-overhead .row .name"), "text");

  const std::string sizes = "#pauses > .scroll tbody th:nth-child(2)";
  const std::string p99 = "#pauses > .scroll thead th:last-child button";
  browser->click(p99);
  EXPECT_EQ(browser->text_of(sizes), "64MiB|64MiB|256MiB|1024MiB");
  browser->press(p99, "Enter");
  EXPECT_EQ(browser->text_of(sizes), "1024MiB|256MiB|64MiB|64MiB");
  browser->click("#pauses > .scroll thead th:nth-child(2) button");
  EXPECT_EQ(browser->text_of(sizes), "64MiB|64MiB|256MiB|1024MiB");
  EXPECT_EQ(browser->text_of("[aria-sort=ascending]"), "live");
}

TEST_F(Page, ReadsOnAPhoneInPrintAndWithoutScripts) {
  results::Results results = testing::swept_collectors();
  for (const results::Cell& cell : paused_results(std::string(70, 'w')).cells)
    results.cells.push_back(cell);
  results.command = std::string(300, 'c');
  report_on({results});
  browser->evaluate("$$('details').forEach(e => e.open = true)");
  const std::string colliding_ticks = R"($$('.ticks').flatMap(axis => {
    const boxes = [...axis.children].filter(e => e.checkVisibility()).map(e => e.getBoundingClientRect());
    return boxes.filter((box, i) => i > 0 && box.left < boxes[i - 1].right);
  }).length)";
  for (const int width : {1100, 720, 390}) {
    browser->resize(width, /*is_phone=*/width == 390);
    EXPECT_LE(browser->evaluate("document.documentElement.scrollWidth").number(), width);
    EXPECT_EQ(overhang(width), "");
    EXPECT_EQ(browser->evaluate(colliding_ticks), 0) << width;
  }
  EXPECT_GE(
      browser
          ->evaluate(
              "Math.min(...$$('.chart span').map(e => parseFloat(getComputedStyle(e).fontSize)))")
          .number(),
      12);
  EXPECT_GE(
      browser->evaluate("Math.min(...$$('.canvas').map(e => e.getBoundingClientRect().width))")
          .number(),
      280);
  browser->tap("#plot-overhead .chart [data-name$=text] use");
  EXPECT_TRUE(has(browser->text_of("#tip"), "3.00×"));
  EXPECT_EQ(overhang(390), "");
  browser->tap("h1");
  EXPECT_EQ(browser->text_of("#tip"), "");

  constexpr int kA4 = 718;  // Within its margins. Paper can't scroll, so tables must fit too.
  browser->resize(kA4, /*is_phone=*/false);
  browser->call("Emulation.setEmulatedMedia", {{"media", "print"}});
  EXPECT_EQ(overhang(kA4, "#nothing"), "");
  EXPECT_EQ(browser->text_of("nav, .files"), "");
  EXPECT_TRUE(
      browser->call("Page.printToPDF", {{"pageRanges", "1"}})["data"].text().starts_with("JVBER"));

  browser->call("Emulation.setEmulatedMedia", {{"media", ""}});
  browser->call("Emulation.setScriptExecutionDisabled", {{"value", true}});
  write_file_atomically(folder.path() + "/forwarded.html",
                        read_file(out + "/report.html", 1 << 26));
  browser->open(folder.path() + "/forwarded.html");
  EXPECT_EQ(browser->evaluate("$$('button').length"), 0);
  EXPECT_EQ(browser->text_of("#plot-pauses-garbage .legend li"), "stw|concurrent");
  EXPECT_GT(
      browser->evaluate("$('#plot-pauses-garbage .chart polyline').getBoundingClientRect().width")
          .number(),
      200);
  EXPECT_TRUE(has(browser->text_of("#ranking"), "1.20×"));
}

TEST_F(Page, UsersTextStaysTextInAReportAndInAHistory) {
  results::Results results = paused_results(kAwkward);
  results.command = kAwkward;
  results.machine = {{"cpu_model", kAwkward}};
  report_on({results});
  for (const char* place : {".lead", "#findings", "#ranking th", ".legend", ".row .name",
                            "#conformance pre", "#run pre"}) {
    EXPECT_TRUE(has(browser->text_of(place), kAwkward)) << place;
  }
  browser->hover("#plot-overhead .chart use");
  EXPECT_TRUE(has(browser->text_of("#tip"), kAwkward));
  EXPECT_EQ(browser->evaluate("document.scripts.length"), 1);
  EXPECT_EQ(read_file(out + "/plots/overhead.gp", 1 << 20).find('`'), std::string::npos);
  EXPECT_TRUE(has(read_file(out + "/plots/overhead.svg", 1 << 20), "=`id`\"'&lt;"));

  std::vector<results::Results> runs;
  for (const double wall_ns : {100, 101, 99, 100, 102, 300, 301, 303, 299, 298}) {
    runs.push_back({.build = {{"commit", kAwkward + std::to_string(runs.size())}},
                    .cells = {testing::cell(kAwkward, kAwkward, "stw", {},
                                            {testing::metric("wall_ns", wall_ns)})}});
  }
  report_on(runs);
  EXPECT_TRUE(has(browser->text_of("#findings h3"), std::string("At run 6 (") + kAwkward + "5)"));
  browser->hover("#trends .chart .ring circle");
  EXPECT_TRUE(has(browser->text_of("#tip"),
                  std::string("a new level, 3.00×, changed\nrun 6 (") + kAwkward));
  EXPECT_EQ(browser->evaluate("document.scripts.length"), 1);
  EXPECT_TRUE(has(read_file(out + "/series/history.csv", 1 << 20), "\n1,\"'=`id`\"\"'</script>"));
  browser->resize(390, /*is_phone=*/true);
  EXPECT_EQ(overhang(390), "");
}

}  // namespace
}  // namespace tare::reports
