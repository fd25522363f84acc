// `tare doctor`, and --counters from the command line to the table.
#include "harness/cli/testing/fixture.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/process.h"

namespace tare::cli {
namespace {

using Doctor = Tare;

const std::string kRunEvents = "run --preset smoke --workload events ";

TEST_F(Doctor, GivesEachLackAFixAndAgreesWithTheResults) {
  const Call call = tare("doctor --json", "PATH=/nonexistent");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  const auto document = parse_json(call.out);
  Strings lacks;
  for (const auto& lack : document.at("lacks")) {
    lacks.push_back(lack.at("name").text());
    EXPECT_NE(lack.at("fix"), "") << lack;
  }
  EXPECT_TRUE(contains(lacks, "valgrind"));

  ASSERT_EQ(real(kRunEvents + "--tracer null").exit_code, 0);
  const results::Results run = saved();
  ASSERT_FALSE(run.machine.empty());
  EXPECT_EQ(run.machine.size(), document.at("machine").size());
  for (const auto& fact : run.machine) EXPECT_TRUE(document.at("machine").contains(fact.name));
  EXPECT_EQ(results::find(run.machine, "event_sources")->value,
            results::Value(document.at("machine").at("event_sources").text()));
}

TEST_F(Doctor, NeedsNoSymbols) {
  if (find_program("strip").empty()) GTEST_SKIP() << "strip is not installed";
  ASSERT_EQ(run_program({"strip", "-o", path("stripped"), TARE_BINARY_DIR "/tare"}).status.code, 0);
  EXPECT_EQ(
      run_program({"env", "TARE_PLUGINS=" TARE_BINARY_DIR, path("stripped"), "doctor"}).status.code,
      0);
}

TEST_F(Doctor, ACountersCommasSurviveASuiteAndAMisspeltOneIsRefused) {
  write("suite.toml", "counters = ['{faults,task-clock}', 'software/config=2,name=again/']\n");
  const Call call = real(kRunEvents + "--tracer compact-coarse --suite suite.toml --verbose");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  EXPECT_HAS(call.out, "again");
  const results::Cell cell = saved().cells.at(1);
  if (metric_of(cell, "again").value) {
    EXPECT_EQ(metric_of(cell, "task-clock").coverage, 1);
    EXPECT_EQ(metric_of(cell, "tracer_task-clock").unit, "ns");  // Its ticker is a thread.
  } else {
    // Only a kernel that refuses all events may refuse this one.
    EXPECT_NE(metric_of(cell, "again").reason, "");
    EXPECT_EQ(metric_of(cell, "task-clock").value, std::nullopt);
  }

  write("suite.toml", "\ncounters = ['cycles', 'cache_mises']\n");
  const Call refused = real(kRunEvents + "--suite suite.toml");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_HAS(refused.err, "suite.toml:2: there is no counter 'cache_mises'");
  EXPECT_HAS(refused.err, "are: cache_misses");
}

// No hardware counter is asked for, so a machine with a PMU has no figure to put in their place.
TEST_F(Doctor, NonTemporalStoresGetNoSimulatedMisses) {
  ASSERT_EQ(real(kRunEvents + "--tracer compact-nt --set events=5k --set budget=64KiB --simulate "
                              "--counters task-clock")
                .exit_code,
            0);
  const results::Cell cell = saved().cells.at(1);
  EXPECT_GT(metric_of(cell, "added_instructions_per_event").value, 5);
  for (const char* name : {"l1d_misses", "added_cache_misses_per_event"}) {
    const Metric& metric = metric_of(cell, name);
    EXPECT_EQ(metric.value, std::nullopt);
    EXPECT_HAS(metric.reason, "non-temporal stores");
  }
}

}  // namespace
}  // namespace tare::cli
