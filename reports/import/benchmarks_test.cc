// Other tools' benchmarks. fixtures/benchmarks/regenerate has the real tools write the samples.
#include <random>

#include "reports/formats/json_reader.h"
#include "reports/import/formats.h"
#include "reports/import/testing.h"

namespace tare::import {
namespace {

std::string benchmark_sample(const std::string& name) {
  return read_file(kSampleFolder + "benchmarks/" + name, kMiB);
}

std::vector<Cell> benchmarks_in(const std::string& text) {
  return read_document(text, "file").cells;
}

Strings cell_names(const std::vector<Cell>& cells) {
  Strings names;
  for (const Cell& cell : cells) names.push_back(cell.name);
  return names;
}

// JMH is not packaged, so this follows its JSONResultFormat.
constexpr const char* kJmh = R"([
  {"jmhVersion": "1.37", "benchmark": "shop.Cart.add", "mode": "avgt", "threads": 4,
   "primaryMetric": {"score": 2.5, "scoreError": "NaN", "scoreUnit": "us/op", "rawData": [[1, 2], [3, 4], [5]]},
   "secondaryMetrics": {"gc.alloc.rate.norm": {"score": 24, "scoreUnit": "B/op", "rawData": [[24]]}}},
  {"benchmark": "shop.Cart.add", "mode": "thrpt", "params": {"items": "8"},
   "primaryMetric": {"score": 3, "scoreUnit": "ops/ms", "rawData": [[3]]}},
  {"benchmark": "shop.Cart.pay", "mode": "sample",
   "primaryMetric": {"score": 2, "scoreUnit": "ms/op", "rawDataHistogram": [[[[1, 3], [5, 1]]]]}}])";

TEST(OtherTools, GoTest) {
  for (const char* name : {"go.txt", "go-verbose.txt"}) {
    const std::vector<Cell> cells = benchmarks_in(benchmark_sample(name));
    ASSERT_THAT(cell_names(cells),
                ElementsAre("BenchmarkRepeat/size=10-2", "BenchmarkRepeat/size=1000-2",
                            "BenchmarkPrints-2", "BenchmarkFails"))
        << name;
    for (const std::size_t at : {0U, 2U})
      EXPECT_EQ(results::find(cells[at].metrics, "wall_ns")->samples.size(), 3);
    EXPECT_EQ(figure(cells[1], "hits/op"), 0.5);
    EXPECT_EQ(cells[3].status, results::Status::kFailed);
  }
  EXPECT_EQ(figure(benchmarks_in(benchmark_sample("go.txt"))[1], "bytes_per_iter"), 1024);
  EXPECT_EQ(benchmarks_in("BenchmarkA 1 5 ns/op\nBenchmarkB-4 \tpanic: boom\n")[1].status,
            results::Status::kFailed);
  EXPECT_EQ(
      figure(benchmarks_in("BenchmarkFile/open \tloading /opt/a b\n 10 5 ns/op\n")[0], "wall_ns"),
      5);
  EXPECT_THAT([] { benchmarks_in("ok\nBenchmarkA 10 1,5 ns/op\n"); },
              ThrowsMessage<UsageError>(HasSubstr("file:2")));
}

TEST(OtherTools, Hyperfine) {
  const std::string text = benchmark_sample("hyperfine.json");
  const std::vector<Cell> cells = benchmarks_in(text);
  EXPECT_NEAR(figure(cells.at(0), "wall_ns").value_or(0),
              1e9 * parse_json(text)["results"][0]["median"].number(), 1);
  EXPECT_EQ(cells.at(0).params.at(0).value, "0");
  EXPECT_EQ(cells.at(1).reason, "a run exited with code 3");
}

TEST(OtherTools, PytestBenchmark) {
  const std::string text = benchmark_sample("pytest.json");
  const std::vector<Cell> cells = benchmarks_in(text);
  EXPECT_THAT(cell_names(cells),
              ElementsAre("test_shop.py::test_sum[100]", "test_shop.py::test_sum[10000]"));
  EXPECT_NEAR(figure(cells[1], "wall_ns").value_or(0),
              1e9 * parse_json(text)["benchmarks"][1]["stats"]["median"].number(), 1e-3);
}

TEST(OtherTools, Jmh) {
  const std::vector<Cell> cells = benchmarks_in(kJmh);
  ASSERT_THAT(cell_names(cells), ElementsAre("shop.Cart.add/avgt/threads:4",
                                             "shop.Cart.add/thrpt/items=8", "shop.Cart.pay"));
  EXPECT_EQ(figure(cells[0], "wall_ns"), 3000);
  EXPECT_EQ(figure(cells[0], "bytes_per_iter"), 24);
  EXPECT_EQ(figure(cells[1], "operations_per_second"), 3000);
  EXPECT_EQ(figure(cells[2], "wall_ns"), 2e6);
}

TEST(OtherTools, RealFiles) {
  const std::string folder = TARE_TEST_DATA "/results/";
  if (!path_exists(folder)) GTEST_SKIP() << "there is no " << folder;
  const Metric rate = benchmarks_in(read_text(folder + "jmh_params.json")).at(0).metrics.at(0);
  EXPECT_EQ(rate.value, 3.37651988895058e9);
  EXPECT_EQ(rate.better, Better::kHigher);
  std::vector<std::optional<double>> times;
  for (const Cell& cell : benchmarks_in(read_text(folder + "go_two_packages.txt")))
    times.push_back(figure(cell, "wall_ns"));
  EXPECT_THAT(times, ElementsAre(55.76, 174.0, 0.3733, 4.360));
}

TEST(OtherTools, ADamagedFileIsReadOrRefused) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const std::string& whole : {benchmark_sample("go.txt"), benchmark_sample("hyperfine.json"),
                                   benchmark_sample("pytest.json"), std::string(kJmh)}) {
    for (int trial = 0; trial < 200; ++trial) {
      std::string text = whole;
      text.erase(random() % text.size(), random() % 20);
      try {
        for (const Cell& cell : benchmarks_in(text)) EXPECT_FALSE(cell.family.empty());
      } catch (const UsageError& error) {
        EXPECT_THAT(error.what(), HasSubstr("file"));
      }
    }
  }
}

TEST_F(Import, EveryRuntimesStallsAreHolds) {
  const Cell shenandoah = cell_of(
      "[0.005s][info][gc,init] Heap Max Capacity: 67M\n[0.1s][info][gc] GC(1) Pause Init Mark "
      "0.003ms\n"
      "[0.145s][info][gc,stats]      90 of   140 ms ( 64.1%): main\n"
      "[0.145s][info][gc,stats]      95 of   140 ms ( 67.1%): <total>\n");
  EXPECT_EQ(figure(shenandoah, "hold_max_ns"), 90e6);
  EXPECT_EQ(figure(shenandoah, "allocation_stalls"), 1);
  EXPECT_EQ(figure(shenandoah, "heap_limit_bytes"), 67 * kMib);
  EXPECT_EQ(figure(cell_of(sample_log("jvm-shenandoah")), "hold_max_ns"), std::nullopt);
  EXPECT_EQ(figure(cell_of(kGoLine), "hold_max_ns"), 2e6);
  EXPECT_EQ(figure(cell_of(sample_log("java8-g1")), "heap_limit_bytes"), 24 * kMib);
  EXPECT_NEAR(figure(cell_of(sample_log("jvm-zgc")), "heap_limit_bytes").value_or(0), 64 * kMib,
              4 * kMib);
}

}  // namespace
}  // namespace tare::import
