#include "reports/import/gbench/gbench.h"

#include <gmock/gmock.h>

#include "reports/import/formats.h"
#include "reports/import/gbench/threads.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/random.h"

namespace tare::gbench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string sample_text() {
  return read_file(TARE_SOURCE_DIR "/reports/import/gbench/fixtures/shapes.json", kMostBytes);
}

template <class T>
T named(const std::vector<T>& list, std::string_view name) {
  const T* found = results::find(list, name);
  if (found == nullptr) throw std::out_of_range(std::string(name));
  return *found;
}

results::Cell sample_cell(std::string_view name) {
  return named(from_json(sample_text(), "f").cells, name);
}

std::string complaint_about(const std::string& text) {
  try {
    from_json(text, "f");
  } catch (const UsageError& error) {
    return std::string(error.what()) + " | " + error.fix();
  }
  return "";
}

TEST(Gbench, BareNanAndInfinityAreReadAndNeverWritten) {
  const results::Cell cell = sample_cell("sort/8");
  EXPECT_FALSE(named(cell.metrics, "odd").value);
  EXPECT_THAT(named(cell.metrics, "odd").reason, HasSubstr("finite"));
  EXPECT_THAT(named(cell.metrics, "cpu_ns").samples, ElementsAre(1000));
  EXPECT_EQ(named(cell.params, "label").value, R"(NaN, "Infinity" \)");
  const results::Results results = from_json(sample_text(), "f");
  EXPECT_EQ(results::from_json(results::to_json(results), "strict"), results);
}

TEST(Gbench, UnitsAreNormalisedAndMetricsHaveDirections) {
  const results::Cell cell = sample_cell("sort/8");
  EXPECT_THAT(named(cell.metrics, "wall_ns").samples, ElementsAre(1500, 2500));
  EXPECT_EQ(named(sample_cell("running_mean").metrics, "wall_ns").value, 2e9);
  EXPECT_EQ(named(cell.metrics, "wall_ns").better, Better::kLower);
  EXPECT_EQ(named(cell.metrics, "items_per_second").better, Better::kHigher);
  EXPECT_EQ(named(cell.metrics, "odd").better, Better::kNeither);
}

TEST(Gbench, AggregatesAreKeptButAreNeverSamples) {
  const results::Cell cell = sample_cell("sort/8");
  EXPECT_EQ(named(cell.metrics, "wall_ns").value, 2000);
  EXPECT_THAT(named(cell.series, "aggregates").rows,
              ElementsAre(std::vector<results::Value>{"mean", "wall_ns", 99e3},
                          std::vector<results::Value>{"cv", "wall_ns", 0.25}));
  EXPECT_EQ(named(cell.series, "complexity").rows.at(0),
            (std::vector<results::Value>{"sort", "NlgN", "real_coefficient", 500.0}));
  const Metric alone = named(sample_cell("summary").metrics, "wall_ns");
  EXPECT_EQ(alone.value, 5);
  EXPECT_TRUE(alone.samples.empty());
}

TEST(Gbench, AnErrorOrASkipIsNeverAMeasurement) {
  for (const auto& [name, status, reason] :
       {std::tuple("flaky", results::Status::kFailed, "no input"),
        std::tuple("skips", results::Status::kSkipped, "no GPU"),
        std::tuple("idle", results::Status::kFailed, "it ran no iterations")}) {
    const results::Cell cell = sample_cell(name);
    EXPECT_EQ(cell.status, status);
    EXPECT_EQ(cell.reason, reason);
    EXPECT_TRUE(cell.metrics.empty());
  }
}

TEST(Gbench, WhatACrashLeavesIsRefused) {
  const std::string whole = sample_text();
  for (std::size_t size = 1; size < whole.rfind('}'); size += 7) {
    ASSERT_THAT(complaint_about(whole.substr(0, size)), HasSubstr("crashed")) << size;
  }
}

TEST(Gbench, NamesakesStayApart) {
  EXPECT_EQ(named(sample_cell("twin").metrics, "wall_ns").value, 1);
  EXPECT_EQ(named(sample_cell("twin #2").metrics, "wall_ns").value, 100);
}

TEST(Gbench, NamesakesKeepTheirNumbersUnderRandomInterleaving) {
  const results::Results results = from_json(R"({"benchmarks": [
      {"name": "twin", "family_index": 10, "real_time": 100},
      {"name": "twin", "family_index": 9, "real_time": 1}]})",
                                             "f");
  EXPECT_EQ(named(named(results.cells, "twin #2").metrics, "wall_ns").value, 100);
}

TEST(Gbench, WhatTheProgramPrintsAroundTheDocumentIsSkipped) {
  const std::string document =
      "{\n  \"context\": {\n  },\n  \"benchmarks\": [{\"name\": \"a\", \"real_time\": 2}]\n}\n";
  for (const char* chatter : {"demo 1.2\nhash abc\n", "no line break", "\"{[ NaN\n", "]}\r\n",
                              "{\"context\": {\"seed\": 1}}\n"}) {
    const std::string text = chatter + document + chatter;
    EXPECT_TRUE(import::is_document(text)) << text;
    EXPECT_EQ(import::read_document(text, "f"), from_json(document, "f")) << text;
  }
  EXPECT_EQ(complaint_about("demo\r\n{ \r" + document.substr(1)), "");
  EXPECT_THAT(complaint_about("demo\n" + document + document),
              HasSubstr("f:10: there are more results here"));
  EXPECT_THAT(complaint_about("demo\n" + document.substr(0, 30)), HasSubstr("crashed"));
}

// The factors are those of one program on 1.7.1, 1.8.4, 1.8.5, 1.9.4 and 1.9.5.
TEST(Gbench, ThreadedFiguresAreRestatedAsAnotherVersionGivesThem) {
  Strings unknown;
  const auto restated = [&](const std::string& options, const char* from, const char* to) {
    results::Cell cell = from_json(R"({"benchmarks": [{"name": "a/)" + options + R"(threads:4",
        "threads": 4, "real_time": 1, "cpu_time": 1, "items_per_second": 1, "own": 1}]})",
                                   "f")
                             .cells.at(0);
    unknown = restate_threaded(cell, from, to);
    return std::vector{cell.metrics.at(0).samples.at(0), cell.metrics.at(1).samples.at(0),
                       cell.metrics.at(2).value.value_or(0)};
  };
  EXPECT_THAT(restated("", "", "v1.8.5"), ElementsAre(1, 1, 1));
  EXPECT_THAT(restated("", "v1.8.4", "v1.9.4"), ElementsAre(4, 1, 1));
  EXPECT_EQ(unknown, Strings{});
  EXPECT_THAT(restated("real_time/", "", "v1.9.1-7-gf4f93b55"), ElementsAre(4, 1, 0.25));
  EXPECT_THAT(restated("process_time/", "", "v1.9.4-dirty"), ElementsAre(4, 4, 0.25));
  EXPECT_THAT(restated("manual_time/", "v1.9.5", ""), ElementsAre(0.25, 1, 1));
  EXPECT_THAT(restated("", "v1.9.4", "v1.10.0"), ElementsAre(1, 1, 4));
  EXPECT_EQ(unknown, Strings{"own"});
  for (const char* doubtful : {"v0.0.0", "v1.8.5-12-gabcdef12", "main"}) {
    EXPECT_THAT(restated("", doubtful, "v1.9.5"), ElementsAre(1, 1, 1));
    EXPECT_EQ(unknown.size(), 4U);
  }
}

TEST(Gbench, TheContextGivesTheMachineAndTheTime) {
  const results::Results results = from_json("\xef\xbb\xbf\r\n" + sample_text(), "f");
  EXPECT_EQ(results.started, "2026-02-01T01:30:00Z");
  EXPECT_EQ(results.command, R"(C:\users\Me\shapes.exe)");
  EXPECT_EQ(named(results.machine, "cpu_count").value, results::Value(2.0));
  EXPECT_EQ(named(results.machine, "l1d_cache_bytes").value, results::Value(32768.0));
  EXPECT_TRUE(is_gbench(sample_text()));
  EXPECT_FALSE(is_gbench(results::to_json({.machine = {{"benchmarks", 1.0}}})));
}

TEST(Gbench, IsToldFromTaresResultsByItsKeysAndNotItsValues) {
  const std::string theirs = R"({"context": {"out": "tare-results"}, "benchmarks": [{"name": "a",
      "iterations": 1, "real_time": 2, "cpu_time": 2, "time_unit": "ns"}]})";
  const std::string ours = results::to_json({.machine = {{"benchmarks", 1.0}}});
  EXPECT_EQ(import::read_document(theirs, "f").cells.size(), 1U);
  EXPECT_EQ(import::read_document(ours, "f").machine.size(), 1U);
  EXPECT_TRUE(import::is_document("\xef\xbb\xbf\r\n" + theirs.substr(0, 60)));
  EXPECT_TRUE(import::is_document(ours));
  EXPECT_FALSE(import::is_document(R"({"log": "gc 1 @0.1s 0%"})"));
}

TEST(Gbench, WhatIsNoDocumentIsRefusedWithTheFormatsThatAre) {
  EXPECT_THAT(
      [] { import::read_document("gc 1 @0.1s 0%: 1+2+3 ms clock\n", "f"); },
      testing::ThrowsMessage<UsageError>(HasSubstr("Google Benchmark's JSON, tare's results or")));
}

TEST(Gbench, BadInputIsNamed) {
  const auto entry = [](const std::string& members) {
    return complaint_about(R"({"benchmarks": [{"name": "a", )" + members + "}]}");
  };
  EXPECT_THAT(entry(R"("iterations": 1,234,567)"), HasSubstr("LC_ALL=C"));
  EXPECT_THAT(entry(R"("real_time": 1,5e+00)"), HasSubstr("line 1"));
  EXPECT_THAT(entry(R"("real_time": "3")"),
              HasSubstr("f: benchmarks[0].real_time: expected a number"));
  EXPECT_THAT(entry(R"("time_unit": "h")"), HasSubstr("'h' is not ns"));
  EXPECT_THAT(complaint_about(R"({"benchmarks": [7]})"), HasSubstr("with a name"));
  EXPECT_THAT(complaint_about("[]"), HasSubstr("not Google Benchmark's"));
  EXPECT_THAT(complaint_about(" \n"), HasSubstr("empty"));
  EXPECT_THAT(complaint_about(std::string(100000, '[')), HasSubstr("nested deeper"));
}

TEST(Gbench, DamageIsReadOrRefused) {
  const std::string whole = sample_text();
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string text = whole;
    const std::size_t from = random.below(whole.size());
    text.replace(random.below(text.size()), random.below(6), whole, from, random.below(6));
    if (const std::string complaint = complaint_about(text); !complaint.empty()) {
      ASSERT_THAT(complaint, testing::StartsWith("f:"));
    } else {
      ++accepted;
      ASSERT_NO_THROW(results::from_json(results::to_json(from_json(text, "f")), "strict")) << text;
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace tare::gbench
