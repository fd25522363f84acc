#include "harness/gate/policy/renames.h"

#include "harness/gate/policy/names.h"
#include "harness/gate/verdict/testing.h"

namespace tare::gate {
namespace {

// The suggested lines, having checked that a policy of them lets the change pass.
std::string suggested(const Strings& before, const Strings& after) {
  std::string lines = join(policy_lines_for(match_names({}, before, after, {}).rows), "\n");
  const Matching declared = match_names(parse_policy(lines, "p.toml"), before, after, {});
  EXPECT_EQ(worst_of(declared.rows), Verdict::kPass) << lines;
  return lines;
}

TEST(Renames, BenchmarksThatWereRenamedAlikeShareALine) {
  EXPECT_EQ(suggested({"BM_Sort/8", "BM_Sort/64", "BM_Copy"},
                      {"BM_RadixSort/64", "BM_RadixSort/8", "BM_Copy", "BM_Hash/8"}),
            "[renamed]\n\"BM_Sort/*\" = \"BM_RadixSort/*\"");
  EXPECT_EQ(suggested({"events/a/stw", "json/a/moving"}, {"events/b/stw", "json/b/moving"}),
            "[renamed]\n\"*/a/*\" = \"*/b/*\"");
  EXPECT_EQ(suggested({"bin/sort:BM_A", "bin/sort:BM_B/1"}, {"bin/order:BM_A", "bin/order:BM_B/1"}),
            "[renamed]\n\"bin/sort:*\" = \"bin/order:*\"");
  EXPECT_EQ(suggested({"BM_A/8"}, {"BM_A/8/real_time"}),
            "[renamed]\n\"BM_A/8\" = \"BM_A/8/real_time\"");
  EXPECT_EQ(suggested({"before"}, {"after"}), "[renamed]\n\"before\" = \"after\"");
}

TEST(Renames, OtherWorkIsNoRename) {
  EXPECT_EQ(suggested({"BM_Sort/64"}, {"BM_Sort/640"}), "removed = [\"BM_Sort/64\"]");
  EXPECT_EQ(suggested({"BM_Sort"}, {"BM_Hash", "BM_Parse"}), "removed = [\"BM_Sort\"]");
  EXPECT_EQ(suggested({"BM_Copy", "BM_CopyFast"}, {"BM_CopyFaster"}),
            "removed = [\"BM_Copy\"]\n[renamed]\n\"BM_CopyFast\" = \"BM_CopyFaster\"");
  EXPECT_EQ(suggested({"a"}, {"a", "b"}), "");
}

TEST(Renames, TheLinesHoldAnyName) {
  EXPECT_THAT(suggested({"BM<\"a\\b\", int*>/é"}, {"BM<\"a\\c\", int*>/é"}),
              HasSubstr("[renamed]"));
  EXPECT_EQ(suggested({"BM<int*>"}, {"BM<int>"}), "removed = [\"BM<int*>\"]");
}

}  // namespace
}  // namespace tare::gate
