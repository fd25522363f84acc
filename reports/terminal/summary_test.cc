#include "reports/terminal/summary.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/testing.h"
#include "runtime/base/random.h"

namespace tare::reports {
namespace {

using testing::has;

results::Cell traced_cell(const std::string& workload, const std::string& tracer, double overhead) {
  return testing::cell(workload, tracer, "stw", {},
                       {testing::metric("overhead_ratio", overhead, "ratio"),
                        testing::metric("bytes_per_event", 40 / overhead, "bytes")});
}

TEST(TerminalSummary, GivesTheAnswerItsIntervalWhatWasGivenUpAndWhatIsOpen) {
  results::Results results{
      .cells = {traced_cell("packets", "b", 4), traced_cell("packets", "a", 2)}};
  results.stopping = {.precision = 0.03,
                      .open = {{.kind = results::OpenQuestion::Kind::kPrecision,
                                .cell = "packets/b/stw",
                                .seconds_needed = 130}}};
  const std::string summary = terminal_summary(results, 39);
  EXPECT_TRUE(has(summary, R"(How much does tracing slow a program? On packets:
  #  tracer  overhead            bytes/event
  1  a       2.00× (1.80–2.20×)  20 B
  2  b       4.00× (3.60–4.40×)  10 B
)"));
  EXPECT_TRUE(has(summary, "Not yet known to 3%: packets/b/stw (about 3 min more)."));
  EXPECT_TRUE(has(summary, "--resume"));
}

TEST(TerminalSummary, KeepsToItsLinesAndStillNamesAFailure) {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    results::Results results;
    for (std::uint64_t plugin = random.below(30) + 1; plugin > 0; --plugin) {
      const std::string name = std::to_string(plugin) + std::string(random.below(60), 'x') + "\x1b";
      results.cells.push_back(traced_cell("packets", name, 1 + random.below(9)));
      results.cells.push_back(traced_cell("json", name, 1 + random.below(9)));
      results.cells.push_back(testing::paused_cell(name, 64, 1e3 + random.below(1'000'000)));
      results.cells.push_back(testing::retention_cell(name, 1, "0", 8 + random.below(90)));
    }
    for (results::Cell& cell : results.cells) {
      if (random.below(8) == 0) cell.status = results::Status::kSkipped;
    }
    results.cells.back().status = results::Status::kFailed;
    results.cells.back().reason = "SIGSEGV";
    const std::string summary = terminal_summary(results, 39);
    EXPECT_LE(std::ranges::count(summary, '\n'), 39) << summary;
    EXPECT_TRUE(has(summary, "SIGSEGV"));
    EXPECT_FALSE(has(summary, "\x1b"));
    for (const std::string& line : split(summary, '\n'))
      EXPECT_LE(display_width(line), kLineWidth) << line;
  }
}

}  // namespace
}  // namespace tare::reports
