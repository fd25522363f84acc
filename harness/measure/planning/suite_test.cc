#include "harness/measure/planning/suite.h"

#include "harness/launch/testing/parsing.h"

namespace tare::measure {
namespace {

constexpr const char* kSuiteText = R"(seed = 7
cpus = [0, "2-3"]
out = "here"
[[run]]
workload = "garbage"
collector = "stw, concurrent"
set = { live = ["1MiB", "2MiB"], headroom = 50 }
[[run]]
workload = ["json"]
input = "/abs/doc.json"
set = ["b=1,2", "a=3"]
simulate = true
timeout = 1.5
)";

TEST(Suite, ReadsEveryFormOfValue) {
  std::string windows = "\xef\xbb\xbf";
  for (const std::string& line : split(kSuiteText, '\n')) windows += line + "\r\n";
  for (const std::string& text : {std::string(kSuiteText), windows}) {
    const Suite suite = parse_suite(text, "dir/s.toml");
    EXPECT_EQ(suite.defaults.selection.seed, 7U);
    EXPECT_EQ(suite.defaults.cpus, (std::vector<unsigned>{0, 2, 3}));
    EXPECT_EQ(suite.defaults.out, "dir/here");
    const Selection& first = suite.runs.at(0).selection;
    EXPECT_EQ(first.collectors.names, (Strings{"stw", "concurrent"}));
    EXPECT_EQ(first.collectors.origin, "dir/s.toml:6");
    EXPECT_EQ(first.sweeps.at(0).values, (Strings{"1MiB", "2MiB"}));
    EXPECT_EQ(first.sweeps.at(1).values, Strings{"50"});
    const Selection& second = suite.runs.at(1).selection;
    EXPECT_EQ(second.input, "/abs/doc.json");
    EXPECT_EQ(second.sweeps.at(0).values, (Strings{"1", "2"}));
    EXPECT_EQ(second.simulate, Simulate::kAlways);
    EXPECT_EQ(second.timeout_s, 1.5);
  }
}

TEST(Suite, NamesTheLineOfAFault) {
  const auto of = [](const char* text) {
    return complaint<UsageError>([&] { parse_suite(text, "s.toml"); });
  };
  EXPECT_EQ(of("\nworklod = 'a'"), "s.toml:2: there is no key 'worklod'");
  EXPECT_EQ(of("[[run]]\n\nrepetitions = -1"), "s.toml:3: repetitions cannot be '-1'");
  EXPECT_EQ(of("[[run]]\nout = 'a'"), "s.toml:2: 'out' holds for the whole suite");
  EXPECT_EQ(of("[run]"), "s.toml:1: 'run' must be a list of tables");
  EXPECT_EQ(of("tracer = []"), "s.toml:1: the list 'tracer' is empty");
  EXPECT_EQ(of("seed = [1]"), "s.toml:1: 'seed' takes a string, a number, true or false here");
  EXPECT_TRUE(of("\n\ntracer = compact").starts_with("s.toml:3: "));
}

TEST(Suite, SurvivesDamage) {
  expect_damage_is_survived<UsageError>(kSuiteText,
                                        [](const std::string& text) { parse_suite(text, "s"); });
}

TEST(Suite, EachPresetHasItsOwn) {
  for (const Preset preset : {Preset::kSmoke, Preset::kQuick, Preset::kFull}) {
    EXPECT_EQ(parse_suite(built_in_suite(preset), "built in").defaults.selection.preset, preset);
  }
}

TEST(Options, AFlagBeatsASuiteWhichBeatsThePresetsDefault) {
  Request flags;
  apply_option(flags, "seed", "8");
  apply_option(flags, "set", "a=3");
  const Suite suite =
      parse_suite("seed = 7\npreset = 'smoke'\ntimeout = 2\nset = {a = 1, b = 2}", "s");
  const Request merged = with_defaults(overlay(suite.defaults, flags));
  EXPECT_EQ(merged.selection.seed, 8U);
  EXPECT_EQ(merged.selection.timeout_s, 2);
  EXPECT_EQ(merged.selection.sweeps.at(0).values, Strings{"3"});
  EXPECT_EQ(merged.selection.sweeps.at(1).values, Strings{"2"});
  EXPECT_EQ(merged.conform, false);
  EXPECT_EQ(with_defaults(flags).selection.precision, 0.03);
  EXPECT_EQ(with_defaults(flags).conform, true);
  EXPECT_EQ(with_defaults(Selection{.preset = Preset::kFull}).timeout_s, 3600);
}

}  // namespace
}  // namespace tare::measure
