#include "harness/measure/planning/shard.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "harness/cli/testing/fixture.h"
#include "harness/measure/merge.h"
#include "runtime/base/random.h"

namespace tare::cli {
namespace {

class Shards : public Tare {
 protected:
  // Three groups, each of a tracer, a sink and their baselines.
  static constexpr const char* kRun =
      "run --workload toy --tracer slow --probes tally --set size=1,2,3 --preset smoke";

  void make(const std::string& shard, const std::string& out, const std::string& more = "") {
    const Call call = tare(fmt::format("{} --shard {} --out {} {}", kRun, shard, out, more));
    ASSERT_EQ(call.exit_code, 0) << call.err;
  }

  void edit(const std::string& folder, const std::function<void(results::Results&)>& change) {
    results::Results results = saved(folder + "/results.json");
    change(results);
    results::write(results, path(folder + "/results.json"));
  }
};

TEST(DealShards, NoShardIsHeavierThanAnotherByMoreThanOneItem) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::uint64_t> weights(random.below(30));
    for (std::uint64_t& weight : weights) weight = 1 + random.below(50);
    std::vector<std::uint64_t> loads(1 + random.below(8));
    const auto dealt = measure::deal_shards(weights, static_cast<unsigned>(loads.size()));
    for (std::size_t item = 0; item < weights.size(); ++item)
      loads.at(dealt.at(item) - 1) += weights[item];
    for (std::size_t item = 0; item < weights.size(); ++item) {
      EXPECT_LE(loads[dealt[item] - 1] - weights[item], std::ranges::min(loads));
    }
  }
}

TEST_F(Shards, MergeIntoWhatOneRunGives) {
  ASSERT_EQ(tare(kRun).exit_code, 0);
  for (const char* index : {"1", "2"})
    make(fmt::format("{}/2", index), fmt::format("parts/{}", index));
  EXPECT_EQ(saved("parts/1/results.json").cells.size(), 6U);
  const Call call = tare("merge parts --json --out whole");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  results::Results merged = results::from_json(call.out, "stdout");
  EXPECT_EQ(merged, saved("whole/results.json"));
  EXPECT_FALSE(merged.shard);
  EXPECT_TRUE(path_exists(path("whole/report.html")));
  for (results::Cell& cell : merged.cells) {
    EXPECT_EQ(std::exchange(cell.shard, 0), has(cell.name, "size=2") ? 2U : 1U);
  }
  EXPECT_EQ(merged.cells, saved().cells);
}

TEST_F(Shards, AnEmptyOneIsFineAndAMissingOneIsNamed) {
  for (const char* index : {"1", "3", "4"}) make(fmt::format("{}/4", index), index);
  EXPECT_TRUE(saved("4/results.json").cells.empty());
  EXPECT_HAS(refusal("merge 1 3 4/results.json"), "cannot merge: shard 2/4 is missing\n");
  EXPECT_FALSE(path_exists(path("tare-results")));
  const Call partial = tare("merge 1 3 4 --partial");
  EXPECT_EQ(partial.exit_code, 1);
  EXPECT_HAS(partial.err, "shard 2/4 is missing");
  EXPECT_EQ(saved().cells.size(), 6U);
  EXPECT_HAS(partial.out, "Missing: shard 2/4");
  EXPECT_HAS(tare("compare tare-results tare-results").out, "Verdict: invalid");
  EXPECT_HAS(tare("import tare-results --out imported").out, "Missing: shard 2/4");
  make("2/4", "2");
  EXPECT_EQ(tare("merge 1 2 3 4").exit_code, 0);
  EXPECT_EQ(tare("compare tare-results tare-results").exit_code, 0);
}

TEST_F(Shards, AnEarlierMergeIsSkippedOnlyIfItsShardsAreGivenAgain) {
  make("1/2", "parts/1");
  make("2/2", "parts/2");
  ASSERT_EQ(tare("merge parts/1 --partial --out parts/whole").exit_code, 1);
  EXPECT_HAS(refusal("merge parts/whole parts/2 --partial --out parts/whole"),
             "parts/whole/results.json: these results are not a shard");
  EXPECT_EQ(tare("merge parts --out parts/whole").exit_code, 0);
  EXPECT_EQ(saved("parts/whole/results.json").merged.size(), 2U);
}

TEST_F(Shards, WhatDoesNotBelongIsNamed) {
  make("1/2", "a");
  make("2/2", "b");
  make("2/2", "seeded", "--seed 2");
  make("2/3", "third");
  EXPECT_HAS(refusal("merge a b b --partial"),
             "shard 2/2 is repeated: b/results.json and b/results.json");
  EXPECT_HAS(refusal("merge seeded a b"),
             "seeded/results.json (shard 2/2) is from another plan than a/");
  EXPECT_HAS(refusal("merge a third"), "third/results.json (shard 2/3) is from another split");
  EXPECT_HAS(refusal("merge a b --out b"), "would replace this shard");
  EXPECT_HAS(refusal("merge a nowhere"), "nowhere: there is no such file");
  EXPECT_HAS(refusal("merge"), "no shard is named");
  edit("b", [](results::Results& results) { results.cells.pop_back(); });
  EXPECT_HAS(refusal("merge a b"), "shard 2/2 is unfinished: b/results.json lacks 1 of its cells");
  edit("b", [](results::Results& results) { results.build.at(0).value = "9.9"; });
  EXPECT_HAS(refusal("merge a b"), "is from another build (version 9.9");
  edit("b", [](results::Results& results) { results.shard.reset(); });
  EXPECT_HAS(refusal("merge a b"), "b/results.json: these results are not a shard");
  for (const char* shard : {"0/2", "3/2", "2", "1/2/3", "a/b", "1/99999999999"}) {
    EXPECT_HAS(tare(fmt::format("{} --shard {}", kRun, shard)).err, "--shard cannot be");
  }
  EXPECT_HAS(tare(fmt::format("{} --shard 2/2 --out a --resume", kRun)).err, "cannot resume");
}

TEST_F(Shards, AnInputCountsByItsContents) {
  write("here", "same");
  write("there", "same");
  write("other", "different");
  make("1/2", "a", "--input here");
  make("2/2", "b", "--input there");
  make("2/2", "c", "--input other");
  EXPECT_EQ(tare("merge a b").exit_code, 0);
  EXPECT_HAS(refusal("merge a c"), "another plan");
}

TEST_F(Shards, MergingKeepsMachinesTracesAndFailedChecks) {
  make("1/2", "a");
  make("2/2", "b");
  const auto checked = [](results::CheckResult result) {
    return std::vector<results::ConformanceCheck>{{"tracer", "slow", "behaves", result}};
  };
  edit("a", [&](results::Results& results) {
    results.machine = {{"kernel", "k"}, {"cpu_model", "one"}};
    results.conformance = checked(results::CheckResult::kPass);
    results.cells[0].trace = "../log";
  });
  edit("b", [&](results::Results& results) {
    results.machine = {{"kernel", "k"}, {"cpu_model", "two"}};
    results.conformance = checked(results::CheckResult::kFail);
    results.cells[0].trace = "traces/kept.trace";
  });
  write("b/traces/kept.trace", "events");
  ASSERT_EQ(tare("merge b a").exit_code, 0);
  const results::Results merged = saved();
  EXPECT_EQ(merged.machine, (std::vector<results::Named<results::Value>>{{"kernel", "k"}}));
  EXPECT_EQ(results::machine_of(merged, merged.cells[0]).at(1).value, results::Value("one"));
  EXPECT_EQ(results::machine_of(merged, merged.cells[3]).at(1).value, results::Value("two"));
  EXPECT_EQ(merged.conformance, checked(results::CheckResult::kFail));
  EXPECT_EQ(merged.cells[0].trace, "");
  EXPECT_EQ(text_of("tare-results/" + merged.cells[3].trace), "events");
}

}  // namespace
}  // namespace tare::cli
