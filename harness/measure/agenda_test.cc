#include "harness/measure/agenda.h"

#include <gtest/gtest.h>

#include <cmath>

#include "reports/model/pairing.h"
#include "runtime/base/random.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

// Plays an agenda on a simulated machine, whose speed wanders by a factor of two, and which makes
// one process in twenty up to three times as slow.
class SimulatedRun final : public Study {
 public:
  struct Variant {
    double cost = 1;
    double noise = 0.05;
    double process_s = 0.1;
  };

  // The first variant is the others' baseline.
  SimulatedRun(std::vector<Variant> variants, std::uint64_t seed, TimeLimit limit = {1000})
      : variants_(std::move(variants)),
        plan_(plan_of(variants_.size())),
        random_(seed, 1),
        agenda_(plan_, measured_, limit) {
    open_ = agenda_.open_questions(play_rounds(*this, seed, [this] { return now_s_; }).costs);
    cells_ = summarise_group(plan_, plan_.groups.front(), measured_);
  }

  stats::Estimate ratio(std::size_t one, std::size_t other) const {
    return paired_ratio(cells_[one], cells_[other], metrics::kWallNs).value_or(stats::Estimate{});
  }
  std::size_t repetitions(std::size_t cell) const { return measured_[cell].rounds.size(); }
  double seconds() const { return now_s_; }
  const std::vector<results::OpenQuestion>& open() const { return open_; }

 private:
  static Plan plan_of(std::size_t cells) {
    Plan plan{.groups = {{}}};
    for (std::size_t cell = 0; cell < cells; ++cell) {
      plan.cells.push_back({.cell = {.name = std::to_string(cell), .is_sequential = true},
                            .repetitions = 1,
                            .precision = 0.03,
                            .baseline = cell > 0 ? std::optional<std::size_t>(0) : std::nullopt});
      plan.groups.front().push_back(cell);
    }
    return plan;
  }

  double uniform() { return random_.below(1'000'000) / 1e6; }

  std::vector<Round> useful_rounds(const Costs& costs) override {
    return agenda_.useful_rounds(costs, now_s_);
  }
  bool begin_block(const Block& /*block*/) override { return ++round_ != 0; }
  bool run(std::size_t cell) override {
    const Variant& variant = variants_[cell];
    if (random_.below(30) == 0) slowness_ = 1 + uniform();
    const double luck = std::exp(variant.noise * (uniform() + uniform() - 1));
    const double outlier = random_.below(20) == 0 ? 1 + 2 * uniform() : 1;
    measured_[cell].rounds.push_back(
        {.metrics = {metrics::kWallNs.of(variant.cost * slowness_ * luck * outlier)},
         .rounds = {round_}});
    now_s_ += variant.process_s;
    return true;
  }
  void end_block() override { agenda_.reconsider(0); }

  std::vector<Variant> variants_;
  Plan plan_;
  std::vector<Measurements> measured_{variants_.size()};
  Random random_;
  Agenda agenda_;
  double now_s_ = 0;
  double slowness_ = 1;
  unsigned round_ = 0;
  std::vector<results::OpenQuestion> open_;
  std::vector<results::Cell> cells_;
};

TEST(Agenda, IntervalsCoverTheTrueRatioThoughTheyDecideWhenToStop) {
  constexpr int kRuns = 300;
  for (const double truth : {1.0, 1.4}) {
    int covered = 0;
    for (std::uint64_t seed = 0; seed < kRuns; ++seed) {
      const stats::Estimate ratio = SimulatedRun({{}, {.cost = truth}}, seed).ratio(1, 0);
      covered += ratio.low <= truth && ratio.high >= truth ? 1 : 0;
    }
    std::printf("ratio %.1f: covered in %d of %d runs\n", truth, covered, kRuns);
    EXPECT_GE(covered, kRuns * 95 / 100);
  }
}

TEST(Agenda, OrdersVariantsThatDifferByFivePercent) {
  int ordered = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const SimulatedRun run({{}, {.cost = 1.4}, {.cost = 1.47}}, seed);
    ordered += run.ratio(2, 1).low > 1.0 ? 1 : 0;
  }
  EXPECT_GE(ordered, 38);
}

TEST(Agenda, SpendsRoundsWhereTheAnswerIsOpen) {
  const SimulatedRun run({{.noise = 0}, {.cost = 2, .noise = 0.3}, {.cost = 9, .noise = 0}}, 1);
  EXPECT_GT(run.repetitions(1), 2 * run.repetitions(2));
  EXPECT_EQ(run.open().size(), 0U);
}

TEST(Agenda, ASlowCellDoesNotHoldBackTheQuickOnes) {
  const SimulatedRun run(
      {{}, {.cost = 2, .noise = 0.15}, {.cost = 9, .noise = 0.9, .process_s = 5}}, 1, {120});
  EXPECT_LE(run.seconds(), 120.2);
  ASSERT_EQ(run.open().size(), 1U);
  EXPECT_EQ(run.open().front().cell, "2");
  EXPECT_GT(run.open().front().seconds_needed, 1000.0);
}

TEST(Agenda, OnlyADefaultLimitGivesWayToSixRounds) {
  const std::vector<SimulatedRun::Variant> slow{{.process_s = 50}, {.cost = 2, .process_s = 50}};
  EXPECT_EQ(SimulatedRun(slow, 1, {45, true}).repetitions(1), 6U);
  EXPECT_EQ(SimulatedRun(slow, 1, {45, false}).repetitions(1), 1U);
}

}  // namespace
}  // namespace tare::measure
