#include "harness/measure/summary/summary.h"

#include <gtest/gtest.h>

#include "harness/measure/repetition/checks.h"

namespace tare::measure {
namespace {

using results::Status;

// One cell for each "TRACER COLLECTOR CHECKSUM"; gives '+' for each that stands and '-' otherwise.
std::string vote(const Strings& answers) {
  std::vector<results::Cell> group;
  for (const std::string& answer : answers) {
    const Strings words = split(answer, ' ');
    group.push_back({.tracer = words[0],
                     .collector = words[1],
                     .probes = "off",
                     .checks = {{"checksum", std::stoull(words[2])}}});
  }
  fail_odd_cells(group);
  std::string verdicts;
  for (const results::Cell& cell : group) verdicts += cell.status == Status::kOk ? '+' : '-';
  return verdicts;
}

TEST(Checks, FailTheOddCell) {
  EXPECT_EQ(vote({"null a 1", "text a 1"}), "++");
  EXPECT_EQ(vote({"text a 2", "null a 1"}), "-+");
  EXPECT_EQ(vote({"null a 2", "null b 1", "null c 1"}), "-++");
  EXPECT_EQ(vote({"null a 1", "swept a 2", "swept a 2", "swept a 2"}), "+---");
  EXPECT_EQ(vote({"null a 1", "null b 2"}), "--");
}

launch::Repetition round_with(const std::string& name, std::optional<double> value,
                              Source source = Source::kClock) {
  return {.checks = {{"checksum", 1}},
          .metrics = {{.name = name, .value = value, .source = source}}};
}

Measurements wall_times(const std::vector<std::optional<double>>& times) {
  Measurements measured;
  for (const auto& time : times) measured.rounds.push_back(round_with("wall_ns", time));
  return measured;
}

TEST(Summary, PairsEachRoundWithTheBaselines) {
  const Plan plan{.cells = {{.cell = {.name = "base"}, .repetitions = 3},
                            {.cell = {.name = "traced"}, .repetitions = 3, .baseline = 0}}};
  std::vector measured{wall_times({100, 200, 400}), wall_times({300, 220, 480})};
  const Metric ratio = summarise_group(plan, {0, 1}, measured).at(1).metrics.at(1);
  EXPECT_EQ(ratio.samples, (std::vector{3.0, 1.1, 1.2}));
  EXPECT_EQ(ratio.value, 1.2);  // The ratio of the medians is 1.5.

  measured[0].rounds[2] = {.status = Status::kFailed};
  EXPECT_EQ(summarise_group(plan, {0, 1}, measured).at(1).metrics.at(1).reason,
            "its baseline, base, has status failed");
}

TEST(Summary, SaysWhyACellWithNoBaselineHasNoOverhead) {
  const Plan plan{.cells = {{.cell = {.tracer = "text"}, .repetitions = 1}}};
  const Metric ratio = summarise_group(plan, {0}, {wall_times({1})}).at(0).metrics.at(1);
  EXPECT_EQ(ratio.value, std::nullopt);
  EXPECT_EQ(ratio.reason, "no subject runs this workload and collector with the null tracer");
}

TEST(Summary, SaysWhenSomeRepetitionsGaveNoValue) {
  const Metric wall = summarise_cell({}, wall_times({std::nullopt, 2, 4})).metrics.at(0);
  EXPECT_EQ(wall.value, 3);
  EXPECT_EQ(wall.note, "only 2 of 3 repetitions gave a value");
}

TEST(Summary, GivesTheWorstRepetitionOfALoss) {
  Measurements measured;
  for (const double lost : {0, 0, 120, 0})
    measured.rounds.push_back(round_with("events_lost", lost));
  EXPECT_EQ(summarise_cell({}, measured).metrics.at(0).value, 120);
}

// Each process has 100 pauses of 1 ms. Five of the first one's are of 9 ms instead.
results::Cell with_pauses(std::size_t processes) {
  Measurements measured;
  for (std::size_t at = 0; at < processes; ++at) {
    const double longest_ns = at == 0 ? 9e6 : 1e6;
    Series pauses{"pauses", {"duration_ns"}, {100, {1e6}}};
    std::fill_n(pauses.rows.begin(), 5, std::vector<results::Value>{longest_ns});
    measured.rounds.push_back(
        {.metrics = {{.name = "pause_p99_ns", .value = longest_ns, .count = 100},
                     {.name = "pause_max_ns", .value = longest_ns, .count = 100}},
         .series = {pauses}});
  }
  return summarise_cell({}, measured);
}

TEST(Summary, PoolsAPercentileAndGivesItOnlyWithEnoughObservations) {
  EXPECT_EQ(with_pauses(3).metrics.at(0).value, std::nullopt);
  EXPECT_TRUE(with_pauses(3).metrics.at(0).reason.starts_with("this percentile needs 368"));
  EXPECT_EQ(with_pauses(4).metrics.at(0).value, 9e6);
  EXPECT_EQ(with_pauses(4).metrics.at(0).count, 400U);
  EXPECT_EQ(with_pauses(6).metrics.at(0).value, 1e6);
  EXPECT_EQ(with_pauses(6).metrics.at(0).high, 9e6);
}

TEST(Summary, GivesTheGreatestOfAllAsAMaximum) {
  EXPECT_EQ(with_pauses(9).metrics.at(1).value, 9e6);
  EXPECT_EQ(with_pauses(9).metrics.at(1).low, std::nullopt);
}

TEST(Summary, BoundsOverheadByTheCheapestCellLessItsPauses) {
  Plan plan;
  std::vector<Measurements> measured;
  for (const auto& [collector, heap, wall_ns, paused_ns] :
       {std::tuple{"a", "1GiB", 300, 200}, {"a", "2GiB", 150, 40}, {"b", "1GiB", 120, 0}}) {
    plan.cells.push_back({.cell = {.tracer = "null",
                                   .collector = collector,
                                   .probes = "off",
                                   .params = {{"heap", heap}}}});
    measured.push_back({{{.metrics = {{"wall_ns", wall_ns}, {"pause_total_ns", paused_ns}}}}});
  }
  std::vector<std::optional<double>> bounds;
  for (const results::Cell& cell : summarise_group(plan, {0, 1, 2}, measured)) {
    bounds.push_back(results::find(cell.metrics, "lower_bound_wall_ratio")->value);
  }
  EXPECT_EQ(bounds, (std::vector<std::optional<double>>{3, 1.5, 1.2}));
}

TEST(Summary, ListsTheCellsThatLackARoundOrTheirSimulation) {
  const Plan plan{
      .cells = {{.cell = {.name = "done"}, .repetitions = 2},
                {.cell = {.name = "begun"}, .repetitions = 2},
                {.cell = {.name = "failed"}, .repetitions = 2},
                {.cell = {.name = "timed"}, .repetitions = 2, .simulate = Simulate::kAlways}}};
  std::vector measured{wall_times({1, 1}), wall_times({1}), wall_times({1}), wall_times({1, 1})};
  measured[2].rounds[0].status = Status::kFailed;
  EXPECT_EQ(unfinished_cells(plan, measured),
            (results::Missing{{"begun", "1 of 2 repetitions ran"},
                              {"timed", "it was timed, but not yet simulated"}}));
}

TEST(Summary, KeepsAHardwareCountBesideTheSimulatedOne) {
  const results::Cell cell = summarise_cell(
      {.simulate = Simulate::kAlways},
      {{round_with("cycles", 5, Source::kHardware)}, round_with("cycles", 8, Source::kSimulated)});
  EXPECT_EQ(results::find(cell.metrics, "cycles")->value, 8);
  EXPECT_EQ(results::find(cell.metrics, "hardware_cycles")->value, 5);
}

TEST(Summary, UnderAutoSimulatesOnlyTheNullsAmongTheFour) {
  const PlannedCell planned{.simulate = Simulate::kAuto};
  Measurements measured{{round_with("cycles", 5, Source::kHardware)}};
  std::vector<Metric>& timed = measured.rounds[0].metrics;
  timed.push_back({.name = "LLC-load-misses", .source = Source::kHardware});
  timed.push_back({.name = "collector_cycles", .source = Source::kHardware});
  EXPECT_FALSE(needs_simulation(planned, measured));
  timed.push_back({.name = "l1d_misses", .source = Source::kHardware});
  EXPECT_TRUE(needs_simulation(planned, measured));

  measured.simulation = round_with("cycles", 8, Source::kSimulated);
  for (const char* name : {"l1d_misses", "instructions"}) {
    measured.simulation->metrics.push_back(
        {.name = name, .value = 3, .source = Source::kSimulated});
  }
  const results::Cell cell = summarise_cell(planned, measured);
  EXPECT_EQ(results::find(cell.metrics, "cycles")->value, 5);
  EXPECT_EQ(results::find(cell.metrics, "l1d_misses")->value, 3);
  EXPECT_EQ(cell.metrics.size(), timed.size());
}

// A round for each count, of 10 operations and 100 events.
Measurements counted_misses(const std::vector<std::optional<double>>& counts, double simulated) {
  Measurements measured{.simulation = round_with("cache_misses", simulated, Source::kSimulated)};
  measured.simulation->metrics[0].samples = {simulated};
  for (const auto& count : counts) {
    launch::Repetition& round =
        measured.rounds.emplace_back(round_with("cache_misses", count, Source::kHardware));
    round.metrics[0].coverage = count == 1200 ? 0.5 : 1;
    round.metrics.insert(round.metrics.end(),
                         {{"wall_ns", 1}, {"operations", 10}, {"events_emitted", 100}});
  }
  return measured;
}

TEST(Summary, GivesMissesOverTheBaselinesInTheSameRound) {
  const Plan plan{.cells = {{.cell = {.name = "base"}, .repetitions = 3},
                            {.cell = {.name = "traced"}, .repetitions = 3, .baseline = 0}}};
  std::vector measured{counted_misses({1000, 2000, 3000}, 50),
                       counted_misses({1200, 1900, 3500}, 75)};
  const auto added = [&](const std::string& name) {
    return *results::find(summarise_group(plan, {0, 1}, measured).at(1).metrics, "added_" + name);
  };
  EXPECT_EQ(added("hardware_cache_misses_per_event").samples, (std::vector{2.0, -1.0, 5.0}));
  EXPECT_EQ(added("hardware_cache_misses_per_operation").value, 20);
  EXPECT_EQ(added("hardware_cache_misses_per_operation").coverage, 0.5);
  EXPECT_EQ(added("cache_misses_per_event").value, 0.25);
  EXPECT_EQ(added("cache_misses_per_event").source, Source::kSimulated);

  // Half covered, and not scaled up to make good the other half.
  measured[1].rounds[0].metrics[0].note = "counts only on cpu_core (CPUs 0-7), and is never scaled";
  EXPECT_EQ(added("hardware_cache_misses_per_event").value, std::nullopt);
  measured[1].rounds[0].metrics[0].coverage = 1;
  EXPECT_EQ(added("hardware_cache_misses_per_event").value, 2);

  measured[0] = counted_misses({std::nullopt, 2000, 3000}, 50);
  EXPECT_EQ(added("hardware_cache_misses_per_event").value, std::nullopt);
  measured[0].simulation.reset();
  EXPECT_EQ(added("cache_misses_per_event").reason, "its baseline has no simulated cache_misses");
}

}  // namespace
}  // namespace tare::measure
