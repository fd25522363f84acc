#include "harness/gate/sampling/sampler.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/gate/policy/metrics.h"
#include "harness/gate/sampling/outliers.h"
#include "harness/gate/sampling/slopes.h"
#include "runtime/base/random.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

// Planned figures on a clock of its own, on which each run takes a second.
class Sampled : public testing::Test {
 protected:
  using Figures = std::vector<results::Named<double>>;

  void add(const std::string& name, const std::function<Figures(Side, std::size_t)>& figures) {
    results::Cell identity{.name = name, .workload = "w"};
    if (const std::size_t at = name.find("live="); at != std::string::npos) {
      identity.params = {{"live", name.substr(at + 5)}};
    }
    const auto run = [this, name, figures](Side side, std::size_t pair) {
      if (now_s_ >= max_time_s_) throw OutOfTime();
      ++now_s_;
      runs_.emplace_back(name, side);
      results::Cell cell;
      for (const auto& [metric, value] : figures(side, pair)) {
        if (metric == "checksum") cell.checks = {{metric, static_cast<std::uint64_t>(value)}};
        cell.metrics.push_back(
            {.name = metric,
             .value = value,
             .unit = metric.ends_with("_ns") ? "ns" : "count",
             .better = metric == "retention_events" ? Better::kHigher : Better::kLower,
             .source = metric == "instructions" ? Source::kSimulated : Source::kClock});
      }
      return cell;
    };
    comparison_.trials.push_back({.benchmark = comparison_.benchmarks.size(), .run = run});
    comparison_.benchmarks.push_back({{identity, identity}});
  }

  // Each run is off by up to `noise`, and one in twenty takes ten times as long.
  void add_timing(const std::string& name, double change, double noise) {
    add(name, [this, change, noise](Side side, std::size_t) {
      const double luck = noise * (random_.below(2001) / 1000.0 - 1);
      const double outlier = noise > 0 && random_.below(20) == 0 ? 10 : 1;
      return Figures{{"wall_ns", 1e6 * (side == kNew ? 1 + change : 1) * (1 + luck) * outlier}};
    });
  }

  Verdict decide(const std::string& policy = "", Sampling sampling = {}) {
    now_s_ = 0;
    runs_.clear();
    sampling.max_time_s = max_time_s_;
    sampling.elapsed_s = [this] { return now_s_; };
    rows_ = sample(comparison_, parse_policy(policy, "policy.toml"), sampling);
    return worst_of(rows_);
  }

  const Row& row(const std::string& name, const std::string& metric, std::size_t skip = 0) const {
    for (const Row& one : rows_) {
      if (one.name == name && one.metric == metric && skip-- == 0) return one;
    }
    throw std::runtime_error("no row " + name + " " + metric);
  }

  std::ptrdiff_t pairs_of(const std::string& name) const {
    return std::ranges::count(runs_, std::pair(name, kNew));
  }

  Comparison comparison_;
  Rows rows_;
  std::vector<std::pair<std::string, Side>> runs_;
  Random random_{3};
  double now_s_ = 0;
  double max_time_s_ = 2000;
};

TEST_F(Sampled, SpendsPairsOnlyOnUndecidedRows) {
  add_timing("steady", 0, 0);
  add_timing("noisy", 0, 0.2);
  add_timing("slower", 0.3, 0.1);
  EXPECT_EQ(decide(), Verdict::kRegression);
  EXPECT_EQ(row("steady", "wall_ns").verdict, Verdict::kPass);
  EXPECT_EQ(row("noisy", "wall_ns").verdict, Verdict::kPass);
  EXPECT_NEAR(row("slower", "wall_ns").estimate.value_or(Bounds{}).value, 1.3, 0.1);
  EXPECT_EQ(pairs_of("steady"), kPairsToMeetFaults);
  EXPECT_GT(pairs_of("noisy"), kPairsToMeetFaults);
  EXPECT_LT(now_s_, max_time_s_);
}

TEST_F(Sampled, KeepsBothRisksAtTheVeryLimits) {
  constexpr int kGates = 300;
  max_time_s_ = 100;
  const auto count = [&](double change, Verdict verdict) {
    comparison_ = {};
    add_timing("b", change, 0.04);
    int found = 0;
    for (int gate = 0; gate < kGates; ++gate) found += decide() == verdict ? 1 : 0;
    return found;
  };
  EXPECT_LE(count(0.05, Verdict::kPass), kGates / 20);
  EXPECT_LE(count(0.025, Verdict::kRegression), kGates / 100);
  EXPECT_GE(count(0.10, Verdict::kRegression), kGates * 9 / 10);
}

TEST_F(Sampled, AsksMoreOfARegressionAmongManyRowsAndShardsButNoMoreOfAPass) {
  add_timing("slower", 0.2, 0);
  decide();
  const auto alone = pairs_of("slower");
  for (int other = 0; other < 49; ++other) add_timing(std::to_string(other), 0, 0);
  decide();
  const auto among_many = pairs_of("slower");
  EXPECT_GT(among_many, alone);
  max_time_s_ = 7 * 2 * 50;
  decide();
  EXPECT_EQ(row("0", "wall_ns").verdict, Verdict::kPass);
  max_time_s_ = 5000;
  decide("", {.shards = 20});
  EXPECT_GT(pairs_of("slower"), among_many);
}

TEST_F(Sampled, IsNotMisledByAMachineThatSlowsTheSecondRunOfEachPair) {
  add("b",
      [this](Side, std::size_t) { return Figures{{"wall_ns", runs_.size() % 2 ? 100. : 150.}}; });
  max_time_s_ = 400;
  EXPECT_NE(decide(), Verdict::kRegression);
  const auto order = runs_;
  decide();
  EXPECT_EQ(runs_, order);
  decide("", {.seed = 2});
  EXPECT_NE(runs_, order);
}

TEST_F(Sampled, TakesAgreeingRunsAsExactAndSamplesThoseThatDiffer) {
  add("exact", [](Side side, std::size_t) {
    return Figures{{"retention_events", side == kNew ? 900. : 1000.},
                   {"events_lost", side == kNew ? 1. : 0.},
                   {"bytes_per_event", 12}};
  });
  add("differs", [](Side, std::size_t pair) {
    return Figures{{"instructions", 1e6 + static_cast<double>(pair)}};
  });
  add("differs later", [](Side, std::size_t pair) {
    return Figures{{"wall_ns", 5}, {"bytes_per_event", pair < 2 ? 12. : 12.1}};
  });
  decide();
  EXPECT_EQ(pairs_of("exact"), 2);
  EXPECT_EQ(row("exact", "retention_events").kind, Kind::kExact);
  EXPECT_EQ(row("exact", "retention_events").verdict, Verdict::kRegression);
  EXPECT_EQ(row("exact", "events_lost").verdict, Verdict::kRegression);
  EXPECT_EQ(row("exact", "bytes_per_event").verdict, Verdict::kPass);
  EXPECT_EQ(row("differs", "instructions").kind, Kind::kTiming);
  EXPECT_EQ(row("differs", "instructions").verdict, Verdict::kPass);
  EXPECT_EQ(row("differs later", "bytes_per_event").kind, Kind::kTiming);
  EXPECT_EQ(row("differs later", "bytes_per_event").verdict, Verdict::kPass);
}

TEST_F(Sampled, CountsALossInAnyOneProcess) {
  const auto loses = [](std::size_t old_period, std::size_t new_period) {
    return [=](Side side, std::size_t pair) {
      const std::size_t period = side == kOld ? old_period : new_period;
      return Figures{{"events_lost", pair % period == period - 1 - side ? 9. : 0.}};
    };
  };
  add("a quarter", loses(1000, 4));
  add("once", [](Side side, std::size_t pair) {
    return Figures{{"events_lost", side == kNew && pair == 20 ? 1. : 0.}};
  });
  add("as before", loses(10, 10));
  add("more often", loses(40, 3));
  add("mended", loses(4, 1000));
  decide("[[budget]]\nbenchmark = 'as before'\nmetric = 'events_lost'\nmax = 0\n");
  EXPECT_EQ(row("a quarter", "events_lost").verdict, Verdict::kRegression);
  EXPECT_EQ(row("a quarter", "events_lost").new_value, 9);
  EXPECT_EQ(row("once", "events_lost").verdict, Verdict::kRegression);
  EXPECT_EQ(row("as before", "events_lost").verdict, Verdict::kPass);
  EXPECT_EQ(row("as before", "events_lost", 1).verdict, Verdict::kRegression);
  EXPECT_EQ(row("more often", "events_lost").verdict, Verdict::kRegression);
  EXPECT_EQ(row("mended", "events_lost").verdict, Verdict::kPass);
}

TEST_F(Sampled, CatchesAFaultInAQuarterOfTheProcessesButNotOutliersOnBothSides) {
  constexpr int kGates = 200;
  const auto regressions = [&](std::uint32_t old_percent, std::uint32_t new_percent) {
    comparison_ = {};
    add("b", [=, this](Side side, std::size_t) {
      const bool strikes = random_.below(100) < (side == kOld ? old_percent : new_percent);
      return Figures{{"wall_ns", strikes ? 300. : 100.}};
    });
    int found = 0;
    for (int gate = 0; gate < kGates; ++gate) found += decide() == Verdict::kRegression ? 1 : 0;
    return found;
  };
  EXPECT_GE(regressions(0, 25), kGates * 97 / 100);
  EXPECT_LE(regressions(25, 25), kGates / 100);
  EXPECT_LE(regressions(5, 5), kGates / 100);
}

TEST_F(Sampled, WeighsOutliersAgainstASpeedUpOfTheOtherProcesses) {
  const auto mostly_faster = [](double outlier_ns) {
    return [outlier_ns](Side side, std::size_t pair) {
      return Figures{{"wall_ns", side == kOld ? 100 : pair % 5 == 4 ? outlier_ns : 60}};
    };
  };
  add("slower on average", mostly_faster(1000));
  add("faster on average", mostly_faster(200));
  decide();
  EXPECT_EQ(row("slower on average", "wall_ns").verdict, Verdict::kRegression);
  EXPECT_EQ(row("faster on average", "wall_ns").verdict, Verdict::kPass);
}

TEST_F(Sampled, RunsLongProcessesOnlyToConfirmAPassAndNeverPassesWithoutThem) {
  const auto add_both = [&](const std::string& name, double short_change, double long_change) {
    add(name, [this, short_change](Side side, std::size_t) {
      now_s_ -= 0.9;
      return Figures{{"wall_ns", side == kNew ? 1 + short_change : 1}};
    });
    add_timing(name + " long", long_change, 0);
    const std::size_t short_one = comparison_.benchmarks.size() - 2;
    comparison_.benchmarks.back() = comparison_.benchmarks[short_one];
    comparison_.benchmarks.back().lengthens = short_one;
  };
  add_both("same", 0, 0);
  EXPECT_EQ(decide(), Verdict::kPass);
  EXPECT_EQ(pairs_of("same long"), 1);
  EXPECT_EQ(rows_.size(), 1U);
  const auto long_run = std::exchange(
      comparison_.trials.back().run, [](Side, std::size_t) -> results::Cell { throw OutOfTime(); });
  EXPECT_EQ(decide(), Verdict::kInconclusive);
  EXPECT_EQ(row("same", "presence").verdict, Verdict::kInconclusive);

  comparison_.trials.back().run = long_run;
  add_both("a little slower", 0.04, 0.04);
  add_both("rare cost", 0.04, 0.06);
  decide();
  EXPECT_EQ(rows_.size(), 3U);
  EXPECT_EQ(row("a little slower", "wall_ns").verdict, Verdict::kPass);
  EXPECT_EQ(row("rare cost", "wall_ns").verdict, Verdict::kRegression);
  comparison_ = {};
  add_both("slower", 0.2, 0.2);
  EXPECT_EQ(decide(), Verdict::kRegression);
  EXPECT_EQ(pairs_of("slower long"), 0);
}

TEST_F(Sampled, SimulatesFirstAndThenSharesTheTime) {
  add_timing("timed", 0.05, 0.1);
  add("simulated", [this](Side side, std::size_t pair) {
    now_s_ += 9;
    return Figures{
        {"instructions", side == kOld ? 1e6 : 1e6 + 4e4 * static_cast<double>(pair % 2)}};
  });
  comparison_.trials.back().is_simulated = true;
  comparison_.trials.back().notes = {"a fallback"};
  max_time_s_ = 200;
  decide();
  EXPECT_EQ(runs_[3].first, "simulated");
  EXPECT_EQ(runs_[4].first, "timed");
  EXPECT_EQ(pairs_of("timed"), 50);
  EXPECT_EQ(row("simulated", "instructions").notes.front(), "a fallback");
}

TEST_F(Sampled, SaysWhatItCouldHaveDetectedAndHowLongDecidingTakes) {
  add("b", [](Side side, std::size_t pair) {
    return Figures{{"wall_ns", side == kOld ? 100 : std::array{100., 120., 90.}[pair % 3]}};
  });
  max_time_s_ = 60;
  EXPECT_EQ(decide(), Verdict::kInconclusive);
  EXPECT_GT(row("b", "wall_ns").detectable, 0.05);
  const double forecast_s = row("b", "wall_ns").seconds_to_decide.value_or(0);
  max_time_s_ = forecast_s;
  EXPECT_EQ(decide(), Verdict::kPass);
  EXPECT_GT(now_s_, 0.7 * forecast_s);
}

TEST_F(Sampled, CallsALikelyRegressionOnlyWhenTheTimeIsUp) {
  add("b", [](Side side, std::size_t pair) {
    return Figures{{"wall_ns", side == kOld ? 100 : std::array{107., 104., 106.}[pair % 3]}};
  });
  max_time_s_ = 40;
  EXPECT_EQ(decide(), Verdict::kRegression);
  EXPECT_EQ(now_s_, 40);
}

TEST_F(Sampled, GatesAnEventsCostNetOfItsClock) {
  const auto tracer = [](double added_ns) {
    return [added_ns](Side side, std::size_t) {
      return Figures{{"ns_per_event", 30.1 + (side == kNew ? added_ns : 0)}, {"clock_ns", 30}};
    };
  };
  add("within the floor", tracer(0.4));
  add("over it", tracer(0.7));
  decide();
  EXPECT_EQ(row("within the floor", metrics::kNetNsPerEvent).verdict, Verdict::kPass);
  EXPECT_EQ(row("over it", "ns_per_event").verdict, Verdict::kPass);
  EXPECT_EQ(row("over it", metrics::kNetNsPerEvent).verdict, Verdict::kRegression);
}

TEST_F(Sampled, GatesTheSlopeOfATailAboveTheNoiseFloor) {
  for (const double live : {1, 16}) {
    add("w/live=" + std::to_string(static_cast<int>(live)) + "MiB", [live](Side side, std::size_t) {
      return Figures{{"pause_p99_ns", side == kNew ? 1e6 * live : 16e6},
                     {"stall_p99_ns", side == kNew ? 1e4 * live : 1e4},
                     {"noise_p99_ns", 2e4 * live}};
    });
  }
  EXPECT_EQ(decide(), Verdict::kRegression);
  EXPECT_EQ(row("w/live=16MiB", "pause_p99_ns").verdict, Verdict::kPass);
  EXPECT_EQ(row("w/live=16MiB", "stall_p99_ns").verdict, Verdict::kPass);
  const Row& pauses = row("w/live=1MiB,16MiB", "pause_p99_ns_slope");
  EXPECT_EQ(pauses.verdict, Verdict::kRegression);
  EXPECT_NEAR(pauses.new_value.value_or(0), 1, 1e-9);
  EXPECT_EQ(row("w/live=1MiB,16MiB", "stall_p99_ns_slope").new_value, 0);
}

TEST_F(Sampled, HoldsNewToBudgetsAndToItsPeer) {
  add_timing("own", 0, 0.01);
  add("peer", [](Side, std::size_t) { return Figures{{"wall_ns", 4e6}}; });
  comparison_.benchmarks.back().has_old = false;
  const auto policy = [](const std::string& budget, const std::string& ratio) {
    const std::string subject = "benchmark = 'own'\nmetric = 'wall_ns'\n";
    return "[[budget]]\n" + subject + "max = '" + budget + "'\n[[ratio]]\n" + subject +
           "peer = 'peer'\nmax = " + ratio;
  };
  EXPECT_EQ(decide(policy("2 ms", "0.3")), Verdict::kPass);
  EXPECT_EQ(std::ranges::count(runs_, std::pair(std::string("peer"), kOld)), 0);
  decide(policy("0.5 ms", "0.2"));
  EXPECT_EQ(row("own", "wall_ns", 1).verdict, Verdict::kRegression);
  EXPECT_EQ(row("own", "wall_ns", 2).verdict, Verdict::kRegression);
  EXPECT_NEAR(row("own", "wall_ns", 2).estimate.value_or(Bounds{}).value, 0.25, 0.01);
}

TEST_F(Sampled, VoidsABenchmarkWhoseChecksDifferOrWhoseMetricIsGone) {
  add("wrong",
      [](Side side, std::size_t) { return Figures{{"checksum", side == kNew ? 2. : 1.}}; });
  add("wavers", [](Side, std::size_t pair) {
    return Figures{{"wall_ns", 1}, {"checksum", pair < 3 ? 1. : 2.}};
  });
  add("silent", [](Side side, std::size_t) {
    return side == kOld ? Figures{{"events_lost", 0}} : Figures{};
  });
  decide();
  EXPECT_EQ(row("wrong", "presence").notes,
            Strings{"NEW's checks differ from OLD's: checksum is 2, not 1"});
  EXPECT_EQ(row("wavers", "presence").verdict, Verdict::kInvalid);
  EXPECT_EQ(row("silent", "events_lost").verdict, Verdict::kInvalid);
  EXPECT_EQ(rows_.size(), 3U);
}

TEST_F(Sampled, NeverPassesWhatItHadNoTimeFor) {
  add_timing("a", 0, 0);
  add_timing("b", 0, 0);
  max_time_s_ = 3;
  decide();
  ASSERT_EQ(rows_.size(), 2U);
  for (const Row& one : rows_) EXPECT_EQ(one.verdict, Verdict::kInconclusive);
}

}  // namespace
}  // namespace tare::gate
