// When `tare run` stops measuring.
#include "harness/cli/testing/fixture.h"

namespace tare::cli {
namespace {

results::Stopping stopping_of(const results::Results& results) {
  return results.stopping.value_or(results::Stopping{});
}

TEST_F(Tare, MeasuresUntilTheRatioHasThePrecisionAskedFor) {
  ASSERT_EQ(tare("run --workload toy --precision 5% --max-time 600", "FAKE_NOISE=0.15").exit_code,
            0);
  const results::Results results = saved();
  const Metric& ratio = metric_of(results.cells[1], "overhead_ratio");
  EXPECT_GE(ratio.samples.size(), 8U);
  EXPECT_LE(ratio.high, ratio.value.value_or(0) * 1.05);
  EXPECT_GE(ratio.low, ratio.value.value_or(0) / 1.05);
  EXPECT_EQ(ratio.confidence, 0.95);
  EXPECT_TRUE(results.cells[1].is_sequential);
  EXPECT_EQ(stopping_of(results).precision, 0.05);
  EXPECT_EQ(stopping_of(results).open.size(), 0U);
}

TEST_F(Tare, SaysWhatIsOpenWhenTheTimeEndsAndResumesFromThere) {
  const std::string command = "run --workload toy --max-time 0.000001 --precision 1";
  ASSERT_EQ(tare(command, "FAKE_NOISE=0.1").exit_code, 0);
  EXPECT_EQ(logged("run").size(), 2U);
  EXPECT_EQ(saved().missing.size(), 0U);
  const results::OpenQuestion open = stopping_of(saved()).open.at(0);
  EXPECT_EQ(open.cell, "toy/slow/concurrent");
  EXPECT_EQ(open.other, "toy/null/concurrent");
  EXPECT_GT(open.seconds_needed, 0.0);

  const double first_ns = metric_of(saved().cells[0], "wall_ns").samples.at(0);
  ASSERT_EQ(tare("run --workload toy --resume --precision 50", "FAKE_NOISE=0.1").exit_code, 0);
  EXPECT_EQ(logged("run").size(), 16U);
  EXPECT_EQ(metric_of(saved().cells[0], "wall_ns").samples.at(0), first_ns);
  EXPECT_EQ(metric_of(saved().cells[1], "overhead_ratio").samples.size(), 8U);
  EXPECT_EQ(stopping_of(saved()).open.size(), 0U);
}

TEST_F(Tare, RunsExactlyTheRepetitionsAskedForAtThePresetsSize) {
  const Call call = tare("run --workload toy --repetitions 3 --precision 0.1 --max-time 0.000001",
                         "FAKE_NOISE=0.1 FAKE_LATE_COST=1");
  ASSERT_EQ(call.exit_code, 0);
  EXPECT_HAS(call.err, "--max-time and --precision are not used");
  EXPECT_EQ(logged("run").size(), 6U);
  EXPECT_EQ(results::find(saved().cells[1].params, "size")->value, "10");
  EXPECT_EQ(metric_of(saved().cells[1], "overhead_ratio").confidence, 0.75);
  EXPECT_FALSE(saved().stopping);
}

TEST_F(Tare, ShortensTheWorkUnlessThatWouldHideACost) {
  const auto size = [&] { return results::find(saved().cells[0].params, "size")->value; };
  const auto overhead = [&] { return metric_of(saved().cells[1], "overhead_ratio").value; };
  ASSERT_EQ(tare("run --workload toy", "FAKE_LATE_COST=1").exit_code, 0);
  EXPECT_EQ(size(), "4");
  EXPECT_EQ(overhead(), 1.5);

  ASSERT_EQ(tare("run --workload toy --set size=7", "FAKE_LATE_COST=1").exit_code, 0);
  EXPECT_EQ(size(), "7");

  const Call call = tare("run --workload toy", "FAKE_LATE_COST=2");
  EXPECT_HAS(call.err, "in a longer process each operation takes 100% longer");
  EXPECT_EQ(size(), "10");
  EXPECT_EQ(overhead(), 3);
  ASSERT_EQ(tare("run --workload toy --resume", "FAKE_LATE_COST=2").exit_code, 0);
  EXPECT_EQ(size(), "10");
}

TEST_F(Tare, RefusesAPrecisionThatIsNoPercentage) {
  for (const char* precision : {"0", "101", "fine", "-1%"}) {
    EXPECT_HAS(refusal(std::string("run --workload toy --precision=") + precision), "a percentage");
  }
}

}  // namespace
}  // namespace tare::cli
