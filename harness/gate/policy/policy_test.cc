#include <fnmatch.h>

#include "harness/gate/policy/budgets.h"
#include "harness/gate/policy/defaults.h"
#include "harness/gate/policy/metrics.h"
#include "harness/gate/policy/names.h"
#include "harness/gate/verdict/testing.h"
#include "reports/model/amounts.h"
#include "runtime/base/files.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

Policy policy_of(const std::string& text) { return parse_policy(text, "p.toml"); }

Row started(const std::string& policy, const Metric& metric) {
  const results::Cell cell =
      cell_with("garbage/null/stw", {metric, figure("noise_p99_ns", {80e3})});
  return start_row(policy_of(policy), cell, cell, metric.name).value_or(Row{.name = "omitted"});
}

std::string documented_policy() {
  const std::string page = read_file(TARE_SOURCE_DIR "/docs/gate.md", kMiB);
  const std::size_t start = page.find("```toml\n") + 8;
  return page.substr(start, page.find("```", start) - start);
}

TEST(Policy, TheDocumentedOneIsReadAndEveryDefaultIsDocumented) {
  const Policy policy = policy_of(documented_policy());
  EXPECT_EQ(policy.on_inconclusive, OnInconclusive::kWarn);
  ASSERT_EQ(policy.budgets.size(), 2);
  EXPECT_EQ(policy.budgets[0].threshold.value, 1e6);
  EXPECT_EQ(policy.budgets[1].peer, "lttng");
  const std::string page = read_file(TARE_SOURCE_DIR "/docs/gate.md", kMiB);
  for (const std::string& key : default_metrics()) {
    EXPECT_NE(page.find("`" + key + "`"), std::string::npos) << key;
  }
}

TEST(Policy, NamesThePlaceAndCauseOfAMistake) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"\ntolerence = 5", "p.toml:2: there is no key 'tolerence' | choose from: tolerance"},
           {"[[budget]]\nmetric = 'a'\nmaxx = 1", "p.toml:3: there is no key 'maxx'"},
           {"[[budget]]\nmetric = 'a'\npeer = 'b'", "there is no key 'peer'"},
           {"[[budget]]\nmetric = 'a'", "needs either max or min"},
           {"[[budget]]\nmax = 1", "needs a metric"},
           {"[[budget]]\nmetric = 'a'\nmax = '1,5 ms'", "'1,5 ms' is not an amount"},
           {"[[ratio]]\nmetric = 'a'\nmax = 1", "needs a peer"},
           {"[[ratio]]\nmetric = 'a'\npeer = 'b'\nmax = '1 ms'", "has no unit"},
           {"[[rule]]\nmetric = 'a'", "changes nothing"},
           {"[[rule]]\nfloor = 1", "needs a metric"},
           {"[[rule]]\ngate = 'no'", "takes true or false"},
           {"tolerance = -1", "is not a percentage"},
           {"tolerance = nan", "is not a percentage"},
           {"tolerance = '0.5x'", "is not a percentage"},
           {"inconclusive = 'ignore'", "there is no choice 'ignore'"},
           {"[renamed]\n'a*' = 'b'", "as many * each"},
           {"[renamed]\na.b = 'c'", "in quotes"},
           {"added = [1]", "takes some text"},
           {"\n\ntolerance = 5%", "p.toml:3:"},
           {"\xff\xfet", "UTF-16"}}) {
    EXPECT_THAT(refusal_of([&source = text] { policy_of(source); }), HasSubstr(message)) << text;
  }
}

TEST(Policy, DamageIsReadOrRefused) {
  const std::string whole = documented_policy();
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string text = whole;
    text.replace(random.below(text.size()), random.below(8),
                 whole.substr(random.below(whole.size()), random.below(8)));
    const std::string refusal = refusal_of([&] { policy_of(text); });
    if (refusal == "(accepted)") continue;
    ++refused;
    EXPECT_THAT(refusal, testing::StartsWith("p.toml:")) << text;
  }
  EXPECT_GT(refused, 50);
  EXPECT_LT(refused, 450);
}

TEST(Policy, ReadsAmountsInTheirUnits) {
  for (const auto& [text, value, unit] :
       std::vector<std::tuple<std::string, double, std::string>>{{"1 ms", 1e6, "ns"},
                                                                 {"0.5ns", 0.5, "ns"},
                                                                 {"20 µs", 2e4, "ns"},
                                                                 {"2s", 2e9, "ns"},
                                                                 {"12.5 B", 12.5, "bytes"},
                                                                 {"64MiB", 64 << 20, "bytes"},
                                                                 {"1 kB", 1000, "bytes"},
                                                                 {"2.5M", 2.5e6, ""},
                                                                 {"50%", 0.5, ""},
                                                                 {"1.5x", 1.5, ""},
                                                                 {"1e3", 1000, ""}}) {
    EXPECT_EQ(parse_amount(text, "").value, value) << text;
    EXPECT_EQ(parse_amount(text, "").unit, unit) << text;
  }
  EXPECT_EQ(parse_tolerance("0.5", ""), 0.005);
  EXPECT_EQ(parse_tolerance("3 ×", ""), 2);
}

TEST(Policy, PatternsMatchAsTheShellsDo) {
  Random random(1);
  const auto word = [&](std::string_view letters) {
    std::string text(random.below(7), ' ');
    for (char& letter : text) letter = letters[random.below(letters.size())];
    return text;
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string pattern = word("ab/**");
    const std::string name = word("ab/");
    const bool expected = fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    ASSERT_EQ(matches(pattern, name), expected) << pattern << " " << name;
    ASSERT_EQ(renamed(pattern, pattern, name), expected ? std::optional(name) : std::nullopt);
  }
}

TEST(Metrics, AreNeverComparedAcrossMeanings) {
  const auto counting = [](const char* note) {
    results::Cell cell{.metrics = {counter("cache_misses", {9}, Source::kHardware)}};
    cell.metrics[0].note = note;
    return cell;
  };
  const results::Cell l2 = counting("event: L2 misses; perf's cache-misses");
  EXPECT_EQ(start_row({}, counting("event: L2 misses"), l2, "cache_misses")->old_value, 9);
  const Row apart = *start_row({}, counting("event: L1d refills"), l2, "cache_misses");
  EXPECT_EQ(apart.old_value, std::nullopt);
  EXPECT_EQ(apart.notes,
            Strings{"OLD counted another event: L1d refills, where NEW counted L2 misses"});
}

TEST(Metrics, HaveTheirDefaults) {
  EXPECT_EQ(started("", figure("wall_ns", {1e6})).limit.tolerance, 0.05);
  const Row tail = started("tolerance = 2", figure("pause_p99_ns", {30e3}));
  EXPECT_EQ(tail.limit.tolerance, 1);
  EXPECT_EQ(tail.limit.floor, 80e3);
  EXPECT_EQ(tail.scale, Scale::kDifference);
  EXPECT_EQ(started("", figure(metrics::kNetNsPerEvent, {2})).limit.floor, 0.5);
  EXPECT_EQ(started("", figure("pause_max_ns", {1e6})).kind, Kind::kShown);
  EXPECT_EQ(started("", figure("clock_ns", {7})).name, "omitted");
  EXPECT_EQ(started("", figure("retention_events", {9}, "count", Better::kHigher)).limit.better,
            Better::kHigher);
  EXPECT_EQ(started("", counter("cache_misses", {9}, Source::kHardware)).kind, Kind::kShown);
  EXPECT_EQ(started("", counter("cache_misses", {9}, Source::kSimulated)).kind, Kind::kTiming);
}

TEST(Metrics, TheLastRuleThatMatchesWins) {
  const std::string policy = R"(
    [tolerance]
    default = 1
    wall_ns = "3%"
    mmu_10ms = 20
    [[rule]]
    benchmark = "garbage/*"
    metric = "w*"
    tolerance = "2x"
    [[rule]]
    benchmark = "json/*"
    gate = false)";
  EXPECT_EQ(started(policy, figure("cpu_ns", {1e6})).limit.tolerance, 0.01);
  EXPECT_EQ(started(policy, figure("wall_ns", {1e6})).limit.tolerance, 1);
  EXPECT_EQ(started(policy, figure("mmu_10ms", {0.5}, "ratio", Better::kHigher)).limit.tolerance,
            0.2);
  EXPECT_EQ(started(policy, figure("working_set_bytes", {1}, "bytes", Better::kNeither)).name,
            "omitted");
  EXPECT_EQ(started("[[rule]]\ngate = false", figure("wall_ns", {1e6})).kind, Kind::kShown);
}

TEST(Metrics, LooseningAllTimesDoesNotGateThoseOfRetention) {
  results::Cell cell = cell_with("retention/compact/concurrent", {figure("wall_ns", {1e6})});
  cell.traits.names = {"takes_turns"};
  const auto kind = [&](const char* lines) {
    return start_rows(policy_of(lines), cell, cell).at(0).kind;
  };
  EXPECT_EQ(kind("tolerance.wall_ns = 10"), Kind::kShown);
  EXPECT_EQ(kind("[[rule]]\nbenchmark = 'ret*'\nmetric = 'wall_ns'\ntolerance = 9"), Kind::kTiming);
  EXPECT_EQ(kind("[[rule]]\nmetric = 'wall_ns'\ngate = true"), Kind::kTiming);
}

TEST(Metrics, NoneIsGatedWithoutADirection) {
  const Metric hits = figure("hits", {5}, "", Better::kNeither);
  EXPECT_THAT(refusal_of([&] { started("tolerance.hits = 5", hits); }),
              HasSubstr("better or worse"));
  const Row row = started("[[rule]]\nmetric = 'hits'\nbetter = 'higher'", hits);
  EXPECT_EQ(row.kind, Kind::kTiming);
  EXPECT_EQ(row.limit.better, Better::kHigher);
}

TEST(Metrics, OneThatVanishesIsInvalidUnlessThereWasNoPause) {
  const auto before = cell_with("a", {figure("bytes_per_event", {9}), figure("pause_p99_ns", {9})});
  const Rows rows = start_rows({}, before, cell_with("a", {figure("pause_count", {0})}));
  EXPECT_EQ(row_in(rows, "a", "bytes_per_event").verdict, Verdict::kInvalid);
  EXPECT_EQ(row_in(rows, "a", "pause_p99_ns").kind, Kind::kShown);
}

TEST(Names, AMissingOrRenamedBenchmarkFailsUnlessDeclared) {
  const Strings before{"kept", "gone", "sort/8", "sort/64"};
  const Strings after{"order/8", "order/64", "kept", "fresh"};
  const Matching undeclared = match_names({}, before, after, {});
  EXPECT_EQ(undeclared.pairs.size(), 1);
  ASSERT_EQ(undeclared.rows.size(), 6);
  for (const Row& row : undeclared.rows) {
    EXPECT_EQ(row.verdict, contains(after, row.name) ? Verdict::kPass : Verdict::kInvalid);
  }

  const Policy policy =
      policy_of("added = ['fresh']\nremoved = 'gone'\nrenamed.'sort/*' = 'order/*'");
  const Matching declared = match_names(policy, before, after, {});
  ASSERT_EQ(declared.pairs.size(), 3);
  EXPECT_EQ(before[declared.pairs[1].old_index], "sort/64");
  EXPECT_EQ(after[declared.pairs[1].new_index], "order/64");
  EXPECT_EQ(worst_of(declared.rows), Verdict::kPass);
  EXPECT_TRUE(match_names(policy, after, after, {}).rows.empty());  // Once the change has landed.
}

TEST(Names, AFilterChoosesAndMustLeaveSomething) {
  const Strings names{"sort/8", "sort/64", "copy"};
  EXPECT_EQ(match_names({}, names, names, "/(8|64)$").pairs.size(), 2);
  EXPECT_EQ(match_names({}, names, names, "-sort").pairs.size(), 1);
  EXPECT_EQ(match_names(policy_of("ignored = ['s*']"), names, names, {}).pairs.size(), 1);
  EXPECT_EQ(worst_of(match_names({}, names, {"copy"}, "copy").rows), Verdict::kPass);
  EXPECT_EQ(worst_of(match_names({}, names, names, "nothing").rows), Verdict::kInvalid);
  EXPECT_EQ(worst_of(match_names({}, {}, {}, {}).rows), Verdict::kInvalid);
  EXPECT_THAT(refusal_of([&] { match_names({}, names, names, "("); }), HasSubstr("--filter '('"));
}

TEST(Budgets, OneThatMatchesNothingOrHasTheWrongUnitIsRefused) {
  const std::vector cells{cell_with("garbage/null/stw", {figure("wall_ns", {1e6})})};
  const auto refusal = [&](const std::string& lines, Extent extent = Extent::kWhole) {
    return refusal_of([&] {
      const Policy policy = policy_of(lines);
      check_benchmark_patterns(policy, {cells[0].name});
      start_budget_rows(policy, cells, extent);
    });
  };
  const std::string pause = "[[budget]]\nmetric = 'pause_p99_ns'\nmax = '1 ms'\n";
  EXPECT_THAT(refusal(pause), HasSubstr("p.toml:1: no benchmark that matches '*' has the metric"));
  EXPECT_EQ(refusal(pause, Extent::kPart), "(accepted)");
  EXPECT_THAT(refusal(pause + "benchmark = 'garbage'"),
              HasSubstr("no benchmark matches 'garbage'"));
  EXPECT_THAT(refusal("tolerance.wal_ns = 1", Extent::kPart), HasSubstr("choose from: wall_ns"));
  EXPECT_THAT(refusal("tolerance.pause_p99 = 1", Extent::kPart), HasSubstr("pause_p99_ns"));
  EXPECT_THAT(refusal("tolerance.real_time = 1", Extent::kPart), HasSubstr("wall_ns"));
  EXPECT_THAT(start_budget_rows(policy_of(pause), cells, Extent::kPart).at(0).notes.at(0),
              HasSubstr("p.toml:1 is not applied"));
  EXPECT_THAT(refusal("[[budget]]\nmetric = 'wall_ns'\nmax = 1"), HasSubstr("has no unit"));
  EXPECT_THAT(refusal("[[budget]]\nmetric = 'wall_ns'\nmax = '1 MiB'"), HasSubstr("is a size"));
}

}  // namespace
}  // namespace tare::gate
