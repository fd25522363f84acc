#include <algorithm>

#include "harness/gate/testing/gate_fixture.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

class GateMerge : public GateCommand {
 protected:
  // Makes parts/1 and so on.
  void shards(int count, const std::string& arguments, const std::string& before = "") {
    for (int index = 1; index <= count; ++index) {
      const Call call = tare(fmt::format("gate {0} --min-time 0.01 --shard {1}/{2} --out parts/{1}",
                                         arguments, index, count),
                             before);
      ASSERT_NE(call.exit_code, 2) << call.err;
    }
  }

  // Returns the exit code.
  int merge(const std::string& arguments = "parts") {
    const Call call = tare("merge --json " + arguments);
    answer_ = parse_json(call.out, call.err);
    return call.exit_code;
  }

  std::size_t rows_named(const std::string& name) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        answer_.at("rows"), [&](const Json& one) { return one["name"] == name; }));
  }

  template <class Change>
  void edit(const std::string& name, Change change) const {
    Json document = parse_json(read_file(path(name), kMiB));
    change(document);
    write(name, document.dump());
  }
};

TEST_F(GateMerge, GivesOneVerdictWithEachRowOnce) {
  write_program("old", {"same", "slower", "gone"});
  write_program("new", {"same", "slower", "fresh"}, R"([ "$name" = slower ] && time=2000)");
  shards(4, "old new");
  for (const int index : {1, 2}) {
    edit(fmt::format("parts/{}/gate.json", index), [&](Json& document) {
      document["details"]["longest_process_seconds"] = 1000 / index;
      document["details"]["unknown"] = {{"kept", true}};
    });
  }
  EXPECT_EQ(merge("parts --out parts/whole"), 1);
  EXPECT_EQ(merge("parts --out parts/whole"), 1);
  EXPECT_EQ(answer_["verdict"], "invalid");
  EXPECT_EQ(row("slower", "wall_ns")["verdict"], "regression");
  EXPECT_EQ(row("same", "wall_ns")["verdict"], "pass");
  EXPECT_EQ(rows_named("gone"), 1);
  EXPECT_EQ(rows_named("fresh"), 1);
  EXPECT_EQ(rows_named("shard 4/4"), 0);
  EXPECT_EQ(answer_["details"]["longest_process_seconds"], 1000);
  EXPECT_EQ(answer_["details"]["unknown"]["kept"], true);
  for (const char* name : {"summary.md", "junit.xml", "bencher.json", "benchmark-smaller.json"}) {
    const std::string text = read_file(path("parts/whole/") + name, kMiB);
    EXPECT_HAS(text, "same");
    EXPECT_HAS(text, "slower");
  }
}

TEST_F(GateMerge, CanBeRepeatedWithItsOutputInsideItsInput) {
  write_program("old", {"a", "b"});
  shards(2, "old old");
  for (const char* shard : {"1", "2"}) {
    tare(fmt::format("run --workload toy --repetitions 1 --shard {0}/2 --out runs/{0}", shard));
  }
  for (const std::string arguments : {"parts --out parts", "runs --out runs/whole"}) {
    for (int turn = 0; turn < 3; ++turn) {
      const Call call = tare("merge " + arguments);
      EXPECT_EQ(call.exit_code, 0) << arguments << call.err;
    }
  }
}

TEST_F(GateMerge, NeverPassesAPartOrAMixture) {
  write_program("old", {"a", "b"});
  write_program("new", {"a", "b"});
  shards(2, "old new");
  EXPECT_EQ(merge("parts/2/gate.json parts/1"), 0);
  EXPECT_HAS(refusal("merge parts/1"), "shard 2/2 is missing");
  EXPECT_EQ(merge("parts/1 --partial"), 1);
  EXPECT_HAS(why_invalid("shard 2/2"), "missing");
  EXPECT_HAS(refusal("merge parts parts/1 --partial"), "shard 1/2 is repeated");
  EXPECT_HAS(refusal("merge parts --out parts/1"), "would replace this shard");

  const auto with_other = [&](const std::string& arguments, const std::string& before = "") {
    tare("gate old new --min-time 0.01 --out other " + arguments, before);
    return refusal("merge parts/1 other --partial");
  };
  EXPECT_HAS(with_other("--filter b"), "not a shard's");
  EXPECT_HAS(with_other("--shard 3/3"), "3 shards");
  EXPECT_HAS(with_other("--shard 2/2 --filter a"), "flags");
  EXPECT_HAS(with_other("--shard 2/2 --tolerance 50"), "flags");
  write_program("new", {"a", "b"}, "# Rebuilt.");
  EXPECT_HAS(with_other("--shard 2/2"), "OLD or NEW differ");
}

TEST_F(GateMerge, TakesSidesThatEachMachineBuiltFromTheSameSources) {
  write_program("old", {"a", "b"});
  write_program("rebuilt", {"a", "b"});
  write_program("fewer", {"a"});
  const auto second_shard = [&](const char* side, const char* sources) {
    tare(fmt::format("gate {0} {0} --min-time 0.01 --shard 2/2 --out parts/2", side),
         fmt::format("TARE_GATE_SOURCES={}", sources));
  };
  shards(2, "old old", "TARE_GATE_SOURCES=v1");
  second_shard("rebuilt", "v1");
  EXPECT_EQ(merge(), 0);
  second_shard("fewer", "v2");
  EXPECT_HAS(refusal("merge parts"), "OLD or NEW differ");
  second_shard("fewer", "v1");
  EXPECT_HAS(refusal("merge parts"), "list different benchmarks");
}

TEST_F(GateMerge, FailsABudgetThatNoShardApplied) {
  write_program("old", {"a", "b"}, R"([ "$name" = a ] && more=', "own": 1')");
  const std::string budget = "[[budget]]\nmetric = 'own'\nmax = 2\n";
  write("policy.toml", budget);
  shards(2, "old old --policy policy.toml");
  EXPECT_EQ(merge(), 0);
  EXPECT_FALSE(cli::has(answer_.dump(), "not applied"));

  write("policy.toml", budget + budget + "benchmark = 'b'\n");
  shards(2, "old old --policy policy.toml");
  EXPECT_EQ(merge(), 1);
  EXPECT_HAS(why_invalid("b", "own"), "policy.toml:4 is not applied");

  shards(2, "old old --policy policy.toml --filter b");
  EXPECT_EQ(merge(), 0);
  EXPECT_HAS(answer_["notices"].dump(), "applied by no shard");
}

TEST_F(GateMerge, ExitsAsThePolicySaysWhenInconclusive) {
  write_program("old", {"a"});
  const std::string ungated = "[[rule]]\ngate = false\n";
  write("policy.toml", ungated);
  write("strict.toml", "inconclusive = 'fail'\n" + ungated);
  shards(2, "old old --policy policy.toml");
  EXPECT_EQ(merge(), 3);
  EXPECT_EQ(merge("parts --policy strict.toml"), 1);
  shards(2, "old old --policy strict.toml");
  EXPECT_EQ(merge(), 1);
  EXPECT_EQ(answer_["verdict"], "inconclusive");
}

TEST_F(GateMerge, JoinsTheShardsOfTheFirstRelease) {
  for (const std::string name : {"shard-1-v1.json", "shard-2-v1.json"}) {
    write(name, read_file(TARE_SOURCE_DIR "/harness/gate/merge/fixtures/" + name, kMiB));
  }
  const std::string both = "shard-1-v1.json shard-2-v1.json";
  EXPECT_EQ(merge(both), 1);
  EXPECT_EQ(row("slower", "wall_ns")["ratio"], 2);
  EXPECT_EQ(row("gone")["presence"], "vanished");
  EXPECT_EQ(rows_named("gone"), 1);
  EXPECT_HAS(why_invalid("same", "absent"), "no shard applied it");
  edit("shard-2-v1.json", [](Json& document) { document["rows"][0]["name"] = "other"; });
  EXPECT_HAS(refusal("merge " + both), "list different benchmarks");
  edit("shard-2-v1.json", [](Json& document) { document["new"] = "/tmp/b/new/build/other"; });
  EXPECT_HAS(refusal("merge " + both), "another OLD or NEW");
}

}  // namespace
}  // namespace tare::gate
