#include <gtest/gtest.h>

#include "harness/launch/protocol.h"
#include "harness/measure/planning/suite.h"
#include "harness/measure/repetition/callgrind.h"
#include "runtime/base/cpu_list.h"
#include "runtime/base/random.h"

namespace tare::measure {
namespace {

constexpr const char* kResult = R"({"format": "tare-subject-result", "version": 1, "status": "ok",
 "checks": {"checksum": 9007199254740991},
 "metrics": {"pause_p99_ns": {"value": 9100, "unit": "ns", "better": "lower", "source": "clock", "count": 24},
             "cycles": {"value": null, "unit": "count", "reason": "no PMU"}},
 "series": {"pauses": {"columns": ["time_ns", "kind"], "rows": [[120000, "mark-start"]]}}})";

constexpr const char* kDescription = R"({"format": "tare-subject-description", "version": 1,
 "build": {"compiler": "GNU", "flags": "-O2"}, "collector": {"name": "stw"}, "probes": [{"name": "off"}],
 "tracer": {"name": "compact", "promises": {"records": true, "clock_resolution_ns": 1}},
 "workloads": [{"name": "garbage", "parameters": [{"name": "live", "default": "1", "smoke": "2"}]}]})";

constexpr const char* kProfile =
    "version: 1\nevents: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw\nsummary: 0\n\nfn=(1) main\n"
    "0 7\n\ntotals: 1000 300 200 1 20 30 2 4\n";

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

// Every damaged copy is read or refused with an Error: nothing else is thrown, and nothing crashes.
template <class Error, class Parse>
void expect_damage_is_survived(const std::string& original, Parse parse) {
  const Strings splices{"null", "[]",   "{}", "-1", "1e999", "\"\"", "true",
                        "\n",   "\xff", "=",  ",",  "[[",    "0.5"};
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = original;
    for (unsigned edits = 1 + random.below(2); edits > 0; --edits) {
      text.replace(random.below(static_cast<std::uint32_t>(text.size())), random.below(12),
                   splices[random.below(static_cast<std::uint32_t>(splices.size()))]);
    }
    try {
      parse(text);
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_LT(refused, 3000);
}

template <class Error, class Parse>
std::string complaint(Parse parse) {
  try {
    parse();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Protocol, ReadsAResult) {
  const launch::Repetition result = launch::parse_result(kResult);
  EXPECT_EQ(result.checks[0].value, 9007199254740991U);
  EXPECT_EQ(result.metrics[0].count, 24U);
  EXPECT_EQ(result.metrics[1].value, std::nullopt);
  EXPECT_EQ(result.metrics[1].reason, "no PMU");
  EXPECT_EQ(result.series[0].rows[0], (std::vector<results::Value>{120000.0, "mark-start"}));
}

TEST(Protocol, GivesASubjectThatPredatesTraitsThoseOfItsNames) {
  const auto described = [](const std::string& workload) {
    std::string text = kDescription;
    const std::string_view garbage = R"("garbage")";
    return launch::parse_description(text.replace(text.find(garbage), garbage.size(), workload));
  };
  EXPECT_EQ(described(R"("events")").collector.traits, Strings{"simulates_on_one_thread"});
  EXPECT_EQ(described(R"("events")").workloads[0].traits,
            (Strings{"microscope", "empty_baseline"}));
  EXPECT_EQ(described(R"("events", "traits": [])").workloads[0].traits, Strings{});
  EXPECT_EQ(described(R"("mine", "traits": ["microscope"])").workloads[0].traits,
            Strings{"microscope"});
}

TEST(Protocol, NamesThePlaceOfAFault) {
  const auto with = [](const std::string& from, const std::string& to) {
    std::string text = kResult;
    return complaint<launch::ProtocolError>(
        [&] { launch::parse_result(text.replace(text.find(from), from.size(), to)); });
  };
  EXPECT_EQ(with("991", "992"),
            "checks.checksum: expected a whole number below 2^53, found number");
  EXPECT_EQ(with("9100", "\"x\""), "metrics.pause_p99_ns.value: expected a number, found string");
  EXPECT_EQ(with("120000,", ""),
            "series.pauses.rows[0]: expected an array with one value for each column, found array");
  EXPECT_EQ(with("\"checks\"", "\"cheques\""),
            "checks: expected an object with at least one check, found nothing");
  EXPECT_EQ(with(": 1,", ": 2,"), "the document is version 2, and this tare reads version 1");
  EXPECT_TRUE(with("9100", std::string(100'000, '[')).ends_with("deeper than the limit of 16"));
}

TEST(Protocol, SurvivesDamage) {
  expect_damage_is_survived<launch::ProtocolError>(kResult, launch::parse_result);
  expect_damage_is_survived<launch::ProtocolError>(kDescription, launch::parse_description);
}

TEST(Callgrind, AddsUpTheTotals) {
  std::vector<double> values;
  for (const results::Metric& metric : parse_callgrind(kProfile)) values.push_back(*metric.value);
  EXPECT_EQ(values, (std::vector<double>{6, 50, 1000, 1000 + 10 * 51 + 100 * 6}));
  EXPECT_THROW(parse_callgrind("events: Ir\ntotals: 0\n"), launch::ProtocolError);
  expect_damage_is_survived<launch::ProtocolError>(kProfile, parse_callgrind);
}

TEST(Callgrind, NotesFrequentCallsThatItMadeSystemCallsOf) {
  const auto note = [](const std::string& cpu_calls) {
    return parse_callgrind(
               "events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw\n"
               "fn=(1) clock_gettime@@GLIBC_2.17\n0 9\nfn=(2) main\ncfn=(1)\ncalls=60 0\n0 5\n"
               "cfn=(3) memcpy\ncalls=900 0\n0 5\ncfn=(1)\ncalls=60 0\n0 5\n"
               "cfn=(4) sched_getcpu\ncalls=" +
               cpu_calls + " 0\n0 5\ntotals: 1000000\n")[2]
        .note;
  };
  EXPECT_NE(note("99").find("simulator clock_gettime made system calls"), std::string::npos);
  EXPECT_NE(note("100").find("clock_gettime and sched_getcpu made"), std::string::npos);
  EXPECT_EQ(parse_callgrind(kProfile)[2].note.find("system calls"), std::string::npos);
}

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

TEST(CpuList, ReadsBackWhatItWrites) {
  EXPECT_EQ(format_cpu_list(parse_cpu_list("5, 0-2,1,7-8")), "0-2,5,7-8");
  for (const char* bad : {"", "1,", "-1", "2-1", "1-2-3", "a", "0-99999999999"}) {
    EXPECT_THROW(parse_cpu_list(bad), UsageError) << bad;
  }
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<unsigned> cpus{random.below(3)};
    while (random.below(10) != 0) cpus.push_back(cpus.back() + 1 + random.below(2));
    EXPECT_EQ(parse_cpu_list(format_cpu_list(cpus)), cpus);
  }
}

TEST(Text, StaysText) {
  EXPECT_EQ(shell_line({"a=1,2", "it's $x", ""}), R"(a=1,2 'it'\''s $x' '')");
  EXPECT_EQ(without_controls("é\033[2J\xc2\x9b\r\n"), "é?[2J??\n");
}

}  // namespace
}  // namespace tare::measure
