#include <clocale>
#include <cmath>
#include <cstdlib>
#include <locale>

#include "harness/gate/output/formats.h"
#include "harness/gate/policy/names.h"
#include "harness/gate/verdict/testing.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

constexpr const char* kVersionOneFile =
    TARE_SOURCE_DIR "/harness/gate/output/fixtures/version-1.json";

GateResult sample_result() {
  const Row timing{.name = "sort/64",
                   .metric = "wall_ns",
                   .verdict = Verdict::kInconclusive,
                   .unit = "ns",
                   .source = Source::kClock,
                   .old_value = 12000,
                   .new_value = 12750,
                   .estimate = Bounds{1.0625, 0.875, 1.25},
                   .limit = {.tolerance = 0.05},
                   .samples = 48,
                   .detectable = 0.25,
                   .seconds_to_decide = 39.5};
  const Row exact{.name = "events",
                  .metric = "events_lost",
                  .kind = Kind::kExact,
                  .verdict = Verdict::kRegression,
                  .unit = "count",
                  .source = Source::kSoftware,
                  .old_value = 0,
                  .new_value = 2500,
                  .scale = Scale::kDifference,
                  .estimate = Bounds{2500, 2500, 2500},
                  .samples = 2};
  const Row budget{.name = "events",
                   .metric = "instructions",
                   .kind = Kind::kBudget,
                   .unit = "count",
                   .source = Source::kSimulated,
                   .new_value = 1500,
                   .scale = Scale::kValue,
                   .estimate = Bounds{1500, 1500, 1500},
                   .threshold = 2000,
                   .samples = 1};
  const Row shown{.name = "sort/64",
                  .metric = "items_per_second",
                  .kind = Kind::kShown,
                  .unit = "1/s",
                  .source = Source::kReported,
                  .old_value = 4e6,
                  .new_value = 1e6,
                  .limit = {.better = Better::kHigher}};
  return {.command = "gate",
          .old_label = "old",
          .new_label = "new",
          .rows = {timing, exact, budget, shown, invalid_row("gone", "NEW lacks it")},
          .notices = {"A notice."},
          .details = {{"seconds", 10.5}}};
}

std::string every_form(const GateResult& result) {
  return gate_table(result) + gate_markdown(result) + gate_junit(result) + gate_json(result) +
         bencher_json(result, 0) + action_benchmark_json(result, Better::kLower);
}

TEST(Output, TheJsonIsThatOfVersionOne) {
  EXPECT_EQ(gate_json(sample_result()), read_file(kVersionOneFile, kMiB));
}

TEST(Output, WhatIsReadBackGivesEveryFormAgain) {
  const GateResult saved = gate_from_json(read_file(kVersionOneFile, kMiB), "fixture");
  EXPECT_EQ(every_form(saved), every_form(sample_result()));

  GateResult result = sample_result();
  result.on_inconclusive = OnInconclusive::kFail;
  result.other_details = {{"nested", R"({"a":[1,true]})"}};
  result.rows[0].estimate = Bounds{1.5, 0, kUnbounded};
  result.rows[2].kind = Kind::kPeerRatio;
  result.rows[2].peer = "lttng";
  result.rows[2].origin = "p.toml:3";
  result.rows[2].limit.better = Better::kHigher;
  result.rows[3].has_direction = false;
  std::ranges::copy(match_names({}, {"sort/8", "lost"}, {"sorted/8"}, {}).rows,
                    std::back_inserter(result.rows));
  EXPECT_EQ(every_form(gate_from_json(gate_json(result), "")), every_form(result));
}

TEST(Output, ADamagedVerdictIsRefusedOrRead) {
  const std::string text = gate_json(sample_result());
  const auto refusal = [&](const std::string& from, const std::string& to) {
    const std::string changed = std::string(text).replace(text.find(from), from.size(), to);
    return refusal_of([&] { gate_from_json(changed, "g.json"); });
  };
  EXPECT_THAT(refusal("\"invalid\"", "\"pass\""), HasSubstr("g.json: verdict: it is not"));
  EXPECT_THAT(refusal("timing", "timed"), HasSubstr("g.json: rows[0].kind: expected one of"));
  EXPECT_THAT(refusal("\"version\": 1", "\"version\": 2"), HasSubstr("newer tare"));
  EXPECT_THAT(refusal("\"rows\"", "\"other\""), HasSubstr("at least one row"));
  Random random(1);
  int read = 0;
  for (int turn = 0; turn < 300; ++turn) {
    std::string damaged = text;
    damaged[random.below(static_cast<std::uint32_t>(text.size()))] = "019-e\"x{ "[random.below(9)];
    read += refusal_of([&] { every_form(gate_from_json(damaged, "")); }) == "(accepted)" ? 1 : 0;
  }
  EXPECT_GT(read, 30);
  EXPECT_LT(read, 270);
}

TEST(Output, TheSummaryLeadsWithRegressionsAndShowsWhatElseChanged) {
  const auto timed = [](const char* name, Bounds ratio, Verdict verdict = Verdict::kPass) {
    return Row{.name = name,
               .metric = "wall_ns",
               .verdict = verdict,
               .old_value = 100,
               .new_value = 100 * ratio.value,
               .estimate = ratio,
               .limit = {.tolerance = 0.05}};
  };
  const auto counted = [&](const char* name, Bounds ratio) {
    Row row = timed(name, ratio);
    row.kind = Kind::kShown;
    row.source = Source::kReported;
    return row;
  };
  GateResult result{
      .rows = match_names({}, {"Sort/8", "Sort/64", "dropped"}, {"Sorted/8", "Sorted/64"}, {}).rows,
      .details = {{"longest_process_seconds", 2.13}}};
  result.rows.insert(result.rows.end(),
                     {timed("unsure", {0.8, 0.6, 1.01}), timed("slight", {0.98, 0.97, 0.99}),
                      timed("faster", {0.5, 0.4, 0.6}), counted("noisy", {1.5, 0.9, 2}),
                      counted("allocates", {1.01, 1.01, 1.01}), counted("steady", {1, 1, 1}),
                      timed("slower", {2, 1.9, 2.1}, Verdict::kRegression)});
  for (const std::string& text : {gate_table(result), gate_markdown(result)}) {
    EXPECT_THAT(text, HasSubstr("1 regressed, 3 vanished, 1 improved, 1 moved, 2 new, 2 passed, "
                                "2 shown only"));
    EXPECT_THAT(text, HasSubstr("; the longest process ran 2.1 s"));
    EXPECT_THAT(text, HasSubstr("\"Sort/*\" = \"Sorted/*\"\n"));
    EXPECT_THAT(text, HasSubstr("removed = [\"dropped\"]\n"));
    EXPECT_LT(text.find("slower"), text.find("dropped"));
  }
  const std::string summary = gate_markdown(result);
  const std::string open = summary.substr(0, summary.find("<details>"));
  for (const char* shown : {"improved | `faster`", "moved | `allocates`", "new | `Sorted/8`"}) {
    EXPECT_THAT(open, HasSubstr(shown));
  }
  EXPECT_THAT(open, Not(HasSubstr("unsure")));
}

TEST(Output, AnEmptyListIsNeverLeftForTheBenchmarkAction) {
  unsetenv("GITHUB_STEP_SUMMARY");
  const ScratchFolder scratch;
  GateResult result = sample_result();
  publish(result, scratch.path(), false);
  EXPECT_TRUE(path_exists(scratch.path() + "/benchmark-bigger.json"));
  result.rows.resize(1);
  publish(result, scratch.path(), false);
  EXPECT_FALSE(path_exists(scratch.path() + "/benchmark-bigger.json"));
  EXPECT_TRUE(path_exists(scratch.path() + "/benchmark-smaller.json"));
}

TEST(Output, WhatIsNotFiniteIsNull) {
  GateResult result = sample_result();
  result.rows[0].estimate = Bounds{std::nan(""), -kUnbounded, kUnbounded};
  result.rows[0].seconds_to_decide = kUnbounded;
  const Json row = parse_json(gate_json(result))["rows"][0];
  for (const char* key : {"ratio", "low", "high", "seconds_to_decide"}) {
    EXPECT_TRUE(row.at(key).is_null()) << key;
  }
}

TEST(Output, EachFormSaysWhatWasSimulatedAndWhatCouldBeDetected) {
  const GateResult result = sample_result();
  for (const auto form : {gate_table, gate_markdown, gate_junit}) {
    EXPECT_THAT(form(result), HasSubstr("instructions (simulated) budget"));
    EXPECT_THAT(form(result), HasSubstr("-12.5% to +25.0%"));
    EXPECT_THAT(form(result), HasSubstr("could detect +25.0%; about 40 s would decide it"));
  }
  EXPECT_THAT(
      gate_table(result),
      testing::EndsWith(
          "Verdict: invalid (1 invalid, 1 regressed, 1 inconclusive, 1 moved, 1 passed)\n"));
}

TEST(Output, JunitFailsAnInconclusiveRowOnlyIfThePolicyDoes) {
  GateResult result = sample_result();
  EXPECT_THAT(gate_junit(result), HasSubstr("<skipped message=\"inconclusive"));
  EXPECT_THAT(gate_junit(result), HasSubstr("<failure message=\"regression"));
  EXPECT_THAT(gate_junit(result), HasSubstr("<error message=\"invalid"));
  result.on_inconclusive = OnInconclusive::kFail;
  EXPECT_THAT(gate_junit(result), HasSubstr("<failure message=\"inconclusive"));
}

TEST(Output, TheHistoryServicesGetNewFiguresByDirection) {
  const GateResult result = sample_result();
  EXPECT_EQ(parse_json(bencher_json(result, 0)), parse_json(R"({
    "events": {"events_lost": {"value": 2500}, "simulated_instructions": {"value": 1500}},
    "sort/64": {"items_per_second": {"value": 1e6}, "wall_ns": {"value": 12750}}})"));
  EXPECT_EQ(parse_json(bencher_json(result, 1))["sort/64"], parse_json(R"(
    [{"measures": {"items_per_second": {"value": 1e6}, "wall_ns": {"value": 12750}}}])"));
  EXPECT_EQ(parse_json(action_benchmark_json(result, Better::kHigher)), parse_json(R"([
    {"name": "sort/64 items_per_second", "unit": "1/s", "value": 1e6,
     "extra": "source: reported; samples: 0"}])"));
  EXPECT_EQ(parse_json(action_benchmark_json(result, Better::kLower)).size(), 3);
}

TEST(Output, UsersTextStaysText) {
  const GateResult result{.rows = {invalid_row("a|`b`\n\x1b[2J\xff", "<img> *x* @team | [l](u)")}};
  EXPECT_THAT(gate_markdown(result), HasSubstr("| `` a\\|`b` \uFFFD[2J\uFFFD `` |"));
  EXPECT_THAT(gate_markdown(result), HasSubstr(R"(\<img\> \*x\* @&#8203;team \| \[l\](u))"));
  EXPECT_THAT(gate_junit(result), Not(HasSubstr("<img")));
  EXPECT_EQ(every_form(result).find_first_of("\x1b\xff"), std::string::npos);
  EXPECT_NO_THROW(parse_json(gate_json(result)));
}

TEST(Output, TheSummaryIsBoundedAndKeepsTheWorst) {
  GateResult result{
      .rows = Rows(2000, Row{.name = std::string(300, '|'), .notes = {std::string(900, '@')}}),
      .notices = Strings(50, std::string(900, '#'))};
  result.rows.push_back(match_names({}, {std::string(9000, 'x')}, {}, {}).rows.at(0));
  result.rows.push_back(invalid_row("the last", "it crashed"));
  const std::string text = gate_markdown(result);
  EXPECT_LE(text.size(), kMostMarkdownBytes);
  EXPECT_LT(text.find("the last"), text.find("<details>"));
  EXPECT_THAT(text, testing::EndsWith("are only in gate.json.\n\n</details>\n\n"));
}

TEST(Output, NoLocaleChangesAFile) {
  struct Continental : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::string plain = every_form(sample_result());
  const std::locale before = std::locale::global({std::locale::classic(), new Continental});
  const bool in_c_too = std::setlocale(LC_ALL, "de_DE.UTF-8") != nullptr;
  EXPECT_EQ(every_form(sample_result()), plain) << in_c_too;
  std::locale::global(before);
}

TEST(Output, PublishingWritesEachFileAndAppendsTheSummary) {
  const ScratchFolder scratch;
  const auto contents = [&](const std::string& name) {
    return read_file(scratch.path() + name, kMiB);
  };
  write_file_atomically(scratch.path() + "/step", "earlier");
  setenv("GITHUB_STEP_SUMMARY", (scratch.path() + "/step").c_str(), 1);
  const Published published = publish(sample_result(), scratch.path() + "/a/b", true);
  unsetenv("GITHUB_STEP_SUMMARY");
  EXPECT_EQ(published.exit_code, 1);
  EXPECT_EQ(contents("/a/b/gate.json"), published.text);
  EXPECT_EQ(contents("/step"), "earlier\n" + contents("/a/b/summary.md"));
  EXPECT_THAT(contents("/a/b/junit.xml"), HasSubstr("<testsuites"));
  for (const char* name : {"bencher", "bencher-v1", "benchmark-smaller", "benchmark-bigger"}) {
    EXPECT_FALSE(parse_json(contents("/a/b/" + std::string(name) + ".json")).empty()) << name;
  }
}

TEST(Output, AGateOfNothingDoesNotPass) {
  unsetenv("GITHUB_STEP_SUMMARY");
  const GateResult result{.rows = {Row{.kind = Kind::kShown}, Row{.kind = Kind::kConformance}}};
  EXPECT_EQ(publish(result, {}, false).exit_code, 3);
}

}  // namespace
}  // namespace tare::gate
