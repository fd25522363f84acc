// Files that Google Benchmark wrote: the samples in fixtures/, and those of TARE_TEST_DATA.
#include "harness/gate/compare/compare.h"
#include "harness/gate/compare/saved.h"
#include "harness/gate/verdict/testing.h"
#include "reports/formats/json_reader.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

// How much each test must find to check in a folder, so that none can pass by finding nothing.
struct BenchmarkFolder {
  const char* path;
  std::size_t files;
  int median_changes;
  int timed_benchmarks;  // In shapes_run2.json.
};

class BenchmarkFiles : public testing::TestWithParam<BenchmarkFolder> {
 protected:
  void SetUp() override {
    if (path("").starts_with(TARE_TEST_DATA) && !is_folder(path(""))) {
      GTEST_SKIP() << "TARE_TEST_DATA has no gbench/";
    }
  }
  static std::string path(const std::string& name) { return GetParam().path + name; }
  static Json document(const std::string& name) { return parse_json(read_file(path(name), kMiB)); }
  static results::Results saved(const std::string& name) { return read_saved(path(name)); }
};

INSTANTIATE_TEST_SUITE_P(Samples, BenchmarkFiles,
                         testing::Values(BenchmarkFolder{
                             TARE_SOURCE_DIR "/harness/gate/compare/fixtures/", 4, 4, 2}));
INSTANTIATE_TEST_SUITE_P(Real, BenchmarkFiles,
                         testing::Values(BenchmarkFolder{TARE_TEST_DATA "/gbench/", 18, 48, 11}));

TEST_P(BenchmarkFiles, EachIsReadWithItsMedians) {
  const Json expected = document("expected.json");
  ASSERT_GE(expected.size(), GetParam().files);
  for (const auto& entry : expected.members()) {
    SCOPED_TRACE(entry.key);
    const results::Results results = saved(entry.key);
    for (const auto& median : entry.value["median_real_time_ns_first_20"].members()) {
      const results::Cell* cell = results::find(results.cells, median.key);
      ASSERT_NE(cell, nullptr) << median.key;
      const auto wanted = median.value.number();
      EXPECT_NEAR(reports::value_of(*cell, "wall_ns").value_or(-1), wanted, wanted * 1e-9);
    }
    std::size_t samples = 0;
    for (const results::Cell& cell : results.cells) {
      if (const auto* time = results::find(cell.metrics, "wall_ns"))
        samples += time->samples.size();
    }
    if (!entry.value["time_units"].empty()) {
      EXPECT_EQ(samples, entry.value["iteration_rows"].whole());
    }
    for (const Row& row : compare_saved(results, results, {}).rows) {
      ASSERT_NE(row.verdict, Verdict::kRegression) << row.name;
    }
  }
}

// The expected changes have the form of the library's compare.py: for a benchmark with repetitions,
// the median's change is in the row "NAME_median".
TEST_P(BenchmarkFiles, MedianChangesAreAsExpected) {
  int checked = 0;
  for (const Json& comparison : document("expected_comparisons.json")) {
    if (comparison.contains("families")) continue;
    const results::Results before = saved(comparison["baseline"].text());
    const Rows rows = compare_saved(before, saved(comparison["contender"].text()), {}).rows;
    for (const Json& wanted : comparison["rows"]) {
      for (const Row& row : rows) {
        if (row.metric != "wall_ns" && row.metric != "cpu_ns") continue;
        const Metric* time = reports::measured(*results::find(before.cells, row.name), row.metric);
        if (wanted["name"] != row.name + (time->samples.size() == 1 ? "" : "_median")) continue;
        const Json& changes = wanted[row.metric == "wall_ns" ? "real_change" : "cpu_change"];
        EXPECT_NEAR(ratio_of(row).value_or(Bounds{}).value - 1, changes[0].number(), 1e-9)
            << row.name;
        ++checked;
      }
    }
  }
  EXPECT_GE(checked, GetParam().median_changes);
}

TEST_P(BenchmarkFiles, OneBinaryTwiceIsNoRegressionWholeOrABenchmarkAtATime) {
  const results::Results first = saved("shapes_run1.json");
  const results::Results second = saved("shapes_run2.json");
  Strings filters{"-BM_Error"};
  std::string failed;
  for (const results::Cell& cell : first.cells) {
    if (cell.name.starts_with("BM_Error")) failed = cell.name;
    if (cell.name != failed) filters.push_back("^" + cell.name + "$");
  }
  for (const std::string& filter : filters) {
    EXPECT_LE(worst_of(compare_saved(first, second, {.filter = filter}).rows),
              Verdict::kInconclusive)
        << filter;
    EXPECT_LE(worst_of(compare_saved(second, first, {.filter = filter}).rows),
              Verdict::kInconclusive)
        << filter;
  }
  EXPECT_EQ(row_in(compare_saved(first, second, {}).rows, failed, "presence").verdict,
            Verdict::kInvalid);
}

TEST_P(BenchmarkFiles, AThreefoldSlowdownIsCaughtThroughThatNoise) {
  const results::Results first = saved("shapes_run1.json");
  const results::Results second = saved("shapes_run2.json");
  int caught = 0;
  for (std::size_t at = 0; at < second.cells.size(); ++at) {
    results::Results slower = second;
    for (Metric& metric : slower.cells[at].metrics) {
      if (metric.unit != "ns") continue;
      for (double& sample : metric.samples) sample *= 3;
      metric = figure(metric.name, metric.samples);
    }
    if (worst_of(compare_saved(first, slower, {.filter = "-BM_Error"}).rows) ==
        Verdict::kRegression)
      ++caught;
  }
  EXPECT_EQ(caught, GetParam().timed_benchmarks);
}

TEST(RealCases, AProgramsBannerIsSkipped) {
  const std::string path = TARE_TEST_DATA "/../cases/banner_then_json.json";
  if (!path_exists(path)) GTEST_SKIP() << "there is no cases/ beside TARE_TEST_DATA";
  const results::Results saved = read_saved(path);
  const results::Cell* cell = results::find(saved.cells, "BM_Small");
  ASSERT_NE(cell, nullptr);
  EXPECT_EQ(reports::measured(*cell, "wall_ns")->samples.size(), 3U);
  EXPECT_NEAR(reports::value_of(*cell, "wall_ns").value_or(0), 2066.55, 0.005);
}

}  // namespace
}  // namespace tare::gate
